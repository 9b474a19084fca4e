// A seeded sample of the closed loop in rooms. `./run bench --long` runs a thousand.
import { expect, test } from 'vitest';
import { FAMILIES } from '../support/rooms/families.js';
import { runRoom } from '../support/rooms/run.js';

const names = Object.keys(FAMILIES);
const seeds = Array.from({ length: 3 * names.length }, (_, seed) => [names[seed % names.length], seed]);

test.each(seeds)('the robot reaches its target by the asked side: %s, seed %i', async (_, seed) => {
  const { verdict, detour = 1 } = await runRoom(seed);
  expect(verdict).toBe('reached');
  expect(detour).toBeLessThan(1.5);
});

test.each([132, 134, 145, 158])('a model that draws boxes finds the things in room %i', async (seed) =>
  expect((await runRoom(seed, { parameters: { 'model.locator': 'boxes' } })).verdict).toBe('reached'),
);

test.each([
  ['a row of cartons that the picture cuts', 20806],
  ['a table that ends just inside the picture', 20594],
])('the robot goes round %s', async (_, seed) => expect((await runRoom(seed)).verdict).toBe('reached'));

test('a shortcut does not graze the corner of a table', async () =>
  expect((await runRoom(40064)).verdict).toBe('reached'));

test('a robot that stands on a via beside a wall moves on', async () =>
  expect((await runRoom(20466)).verdict).toBe('reached'));

test.each([0, 1, 2, 105, 128, 21011])('a camera with a scan reaches the target in room %i', async (seed) =>
  expect((await runRoom(seed, { parameters: { 'depth.source': 'scan' } })).verdict).toBe('reached'),
);

test.each([
  ['that a wall half hides is not placed at that wall’s corner', 22001],
  ['that stands at a wall does not slide onto a piece of that wall', 22007],
  ['is reached by its newest points, not by those that have drifted', 22134],
])('with a scan, a target %s', async (_, seed) =>
  expect((await runRoom(seed, { parameters: { 'depth.source': 'scan' } })).verdict).toBe('reached'),
);

test.each([0, 1, 2, 3, 4, 5, 6, 7])('a closed side ends blocked, at the thing that closes it: seed %i', async (seed) =>
  expect(await runRoom(seed, { kind: 'closed side' })).toMatchObject({
    verdict: 'gave up: blocked',
    wentWell: true,
    detail: expect.stringMatching(/\d m ahead/),
  }),
);

test.each([0, 1, 13, 14, 26, 27])(
  'a side that the words forbid is not taken when the other is closed: seed %i',
  async (seed) =>
    expect(await runRoom(seed, { kind: 'forbidden side' })).toMatchObject({
      verdict: 'gave up: blocked',
      wentWell: true,
    }),
);

test.each([0, 1, 13, 14, 26, 27])(
  'an end that is level with the obstacle is reached by the asked side: seed %i',
  async (seed) => expect((await runRoom(seed, { kind: 'level end' })).verdict).toBe('reached'),
);

test.each([25, 38])(
  'without search.enabled, a target that is not in view does not move the robot: seed %i',
  async (seed) => {
    const onStep = ({ decision }) => expect(decision).toMatchObject({ status: 'not_found', route: { poses: [] } });
    const { verdict } = await runRoom(seed, { parameters: { 'search.enabled': false }, onStep });
    expect(verdict).toBe('gave up: not_found');
  },
);
