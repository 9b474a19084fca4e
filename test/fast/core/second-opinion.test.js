// The VLM's second opinion on a region that the encoder doubts.
import { describe, expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { say, doubtfulEncoder } from '../../../sim/scripted.ts';
import { box, START_S, World } from '../../../sim/world.ts';

describe('a crop that gets a weak yes, and so more questions', () => {
  const SCENE = [box('red book', 2, 0)];
  const TASK = { target: 'book' };
  const doubtfulWorld = () => new World({ encoder: doubtfulEncoder() });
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
    const world = doubtfulWorld();
    const answer = modelOf(world, 3, () => false);
    expect((await world.decide(SCENE, TASK, { answer })).status).toBe('ok');
  });

  test.each([
    ['Is there a book in the image?', 3],
    // This is asked to adjust a score near the threshold, and to check a score above it.
    [OWN_WORD, 2],
    [OWN_WORD, 3],
    ['Is this a carton or a book?', 3],
    ['Is this a book or a carton?', 3],
  ])('gives model_unavailable and no match if the model fails at "%s" (log-odds %i)', async (failing, logOdds) => {
    const world = doubtfulWorld();
    const answer = modelOf(world, logOdds, ({ text }) => text.startsWith(failing));
    // The second frame comes after the wait for a retry, and would use a score that was stored too early.
    const shots = [0, 5].map((t) => world.shoot(START_S + t, SCENE));
    const failed = { status: 'model_unavailable', objects: [], route: { poses: [] } };
    expect(await world.decisions(shots, TASK, { answer })).toMatchObject([failed, failed]);
  });
});
