// Depth's say in names that are only a colour and a shape.
import { expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { doubtfulEncoder } from '../../../sim/scripted.ts';
import { box, World } from '../../../sim/world.ts';

const OVERHEAD = { position: [1.2, 0, 2], pitch: 80 };
const solid = (shape, y) => ({ ...box('blue thing', 1.6, y, [0.4, 0.4, 0.45]), shape });

/** A model that gives every yes-or-no question the same log-odds. */
async function decide(solids, target, logOdds, mount) {
  const world = new World({ mount, camera: pinhole(320, 240), random: seededRandom(1), encoder: doubtfulEncoder() });
  const top = [
    { token: 'Yes', logprob: -7 + logOdds },
    { token: 'No', logprob: -7 },
  ].sort((a, b) => b.logprob - a.logprob);
  const reply = { kind: 'answer', text: top[0].token, tokens: [{ token: top[0].token, top }] };
  return world.decide(
    solids,
    { target },
    { answer: (question) => (question.kind === 'model' ? reply : world.model(question)) },
  );
}

test.each([['ahead'], ['from above', OVERHEAD]])(
  'depth tells a cone from a cylinder, seen %s, for a model that cannot',
  async (_, mount) => {
    for (const [name, y] of [
      ['blue cone', 0.45],
      ['blue cylinder', -0.45],
    ]) {
      const { objects } = await decide([solid('cone', 0.45), solid('cylinder', -0.45)], name, -1, mount);
      expect(objects.find(({ role }) => role === 'target').pose.position.y).toBeCloseTo(y, 1);
    }
  },
);

test.each([
  ['a name of another colour', 'cone', 'red cone', -1],
  ['a name that says more than the shape', 'cone', 'ice cream cone', -1],
  ['a box that the model doubts, since a book is square too', 'box', 'blue box', -1],
  ['a box where depth shows a cylinder, whatever the model says', 'cylinder', 'blue box', 5],
])('%s is not found', async (_, shape, name, logOdds) =>
  expect((await decide([solid(shape, 0)], name, logOdds)).status).toBe('not_found'),
);

test.each([0.3, 0.7])('an arm with its camera at %s m does not take a half-hidden thing for a bin', async (height) => {
  const far = { ...box('blue thing', 3, 0, [0.45, 0.45, 0.55]), shape: 'cylinder' };
  const near = box('red box', 2.2, 0.25, [0.3, 0.35, 0.45]);
  const world = new World({
    mount: { position: [0, 0, height], pitch: 3 },
    camera: pinhole(640, 480),
    random: seededRandom(1),
  });
  const { objects } = await world.decide(
    [far, near],
    { target: 'blue thing' },
    { parameters: { 'robot.kind': 'arm' } },
  );
  expect(objects.find(({ role }) => role === 'target').pose.position.x).toBeCloseTo(3, 0);
});
