// The crops locator: parts of a segment, and a model that fails between the questions about one crop.
import { describe, expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { distance, fromXyz } from '../../../src/core/geometry/rigid.ts';
import { say } from '../../support/scripted.js';
import { box, START_S, World } from '../../support/world.js';

const CROPS = { 'model.locator': 'crops' };

test('a thing that is held by a gripper at the edge of the picture is found without the gripper', async () => {
  const world = new World({ mount: { position: [1.3, 0, 0.6], yaw: 180, pitch: 35 }, camera: pinhole(320, 240) });
  const held = { ...box('red carton', 0, 0, [0.08, 0.12, 0.12]), centre: [0.6, 0, 0.25] };
  const gripper = { ...box('blue gripper', 0, 0, [0.08, 0.08, 0.5]), centre: [0.6, 0, 0.56] };
  const parameters = { ...CROPS, 'robot.kind': 'arm' };
  const { objects } = await world.decide([held, gripper], { target: 'red carton' }, { parameters });
  const { pose, size } = objects.find(({ role }) => role === 'target');
  expect(distance(fromXyz(pose.position), held.centre)).toBeLessThan(0.04);
  expect(size.z).toBeLessThan(0.16);
});

describe('a crop that gets a weak yes, and so more questions', () => {
  const SCENE = [box('red book', 2, 0)];
  const TASK = { target: 'book' };
  const OWN_WORD = 'What kind of object is this?';

  /** Says yes with these log-odds, and calls the thing a carton. `fails(question)` makes the server fail. */
  function modelOf(world, logOdds, fails) {
    return async (question) => {
      if (question.kind !== 'model') return world.model(question);
      if (fails(question)) return fault('model_unavailable', 'The server has stopped.');
      return question.text.startsWith(OWN_WORD) ? say('Carton') : say('Yes', 'No', [0, -logOdds]);
    };
  }

  test('is a match if the model answers them all', async () => {
    const world = new World();
    const answer = modelOf(world, 3, () => false);
    expect((await world.decide(SCENE, TASK, { parameters: CROPS, answer })).status).toBe('ok');
  });

  test.each([
    ['Is there a book in the image?', 3],
    // This is asked to adjust a score near the threshold, and to check a score above it.
    [OWN_WORD, 2],
    [OWN_WORD, 3],
    ['Is this a carton or a book?', 3],
    ['Is this a book or a carton?', 3],
  ])('gives model_unavailable and no match if the model fails at "%s" (log-odds %i)', async (failing, logOdds) => {
    const world = new World();
    const answer = modelOf(world, logOdds, ({ text }) => text.startsWith(failing));
    // The second frame comes after the wait for a retry, and would use a score that was stored too early.
    const shots = [0, 5].map((t) => world.shoot(START_S + t, SCENE));
    const failed = { status: 'model_unavailable', objects: [], route: { poses: [] } };
    expect(await world.decisions(shots, TASK, { parameters: CROPS, answer })).toMatchObject([failed, failed]);
  });
});
