// A seeded sample of the closed loop in rooms. `./run bench --long` runs the whole sets.
import { describe, expect, test } from 'vitest';
import { driveThrough } from '../../sim/rooms/drive.ts';
import { FAMILIES } from '../../sim/rooms/families.ts';
import { endOf, gapToAny } from '../../sim/rooms/geometry.ts';
import { familyOf, KINDS } from '../../sim/rooms/kinds.ts';
import { runRoom } from '../../sim/rooms/run.ts';

const firstSeeds = (count) => [...Array(count).keys()];
const verdictIn = async (seed, options) => (await runRoom(seed, options)).verdict;

/** Each of the three variants of a room, twice. */
const VARIANT_SEEDS = [0, 1, 13, 14, 26, 27];
const BLOCKED_AT_THE_BLOCKER = { verdict: 'gave up: blocked', wentWell: true };

test.each(firstSeeds(3 * Object.keys(FAMILIES).length).map((seed) => [familyOf(seed), seed]))(
  'the robot reaches its target by the asked side: %s, seed %i',
  async (_, seed) => {
    const { verdict, detour = 1 } = await runRoom(seed);
    expect(verdict).toBe('reached');
    expect(detour).toBeLessThan(1.5);
  },
);

test.each([
  ['goes round a row of cartons that the picture cuts', 20806],
  ['goes round a table that ends just inside the picture', 20594],
  ['takes no shortcut that grazes the corner of a table', 40064],
  ['moves on from a waypoint beside a wall', 20466],
])('the robot %s', async (_, seed) => expect(await verdictIn(seed)).toBe('reached'));

test.each([
  ['at a bin whose box has taken in a carton', 3113, {}],
  ['at a bin that a carton stands in', 3269, {}],
  ['at a bin that the edge of the picture has joined to a carton', 5037, { parameters: { 'lidar.source': 'scan' } }],
  ['behind a pit, whose far corner it does not cut', 4015, { kind: 'long robot' }],
  ['behind a pit that leaves little floor in the picture', 4210, { kind: 'long robot' }],
])('the robot ends %s', async (_, seed, options) => expect(await verdictIn(seed, options)).toBe('reached'));

test('the robot keeps off the unseen back of a carton, though another guess closes the way', async () =>
  expect((await runRoom(100093)).leastGapM).toBeGreaterThan(0.04));

test('the goal is measured from the newest cells, while the odometry drifts', async () => {
  const run = await driveThrough({ ...KINDS.usual(60107), hasInertia: false });
  expect(gapToAny(endOf(run.room), run.trail.at(-1).x, run.trail.at(-1).y)).toBeLessThan(0.75);
  expect(run.verdict).toBe('reached');
});

test.each([
  ['round a chair', 132],
  ['round a box and through a doorway', 134],
  ['round a coffee table to a sofa', 145],
  ['round a dining table with chairs', 158],
])('a model that draws boxes leads the robot %s', async (_, seed) =>
  expect(await verdictIn(seed, { parameters: { 'model.locator': 'boxes' } })).toBe('reached'),
);

test.each([
  ['on an open floor', 0],
  ['in an empty room', 1],
  ['in another empty room', 105],
  ['behind a dining table with chairs', 2],
  ['past a table of which only the legs are scanned', 128],
  ['in a corridor, whose walls are seen edge on', 21011],
  ['that a wall half hides, and does not place it at that wall’s corner', 22001],
  ['that stands at a wall, and does not slide it onto a piece of that wall', 22007],
  ['by its newest points, not by those that have drifted', 22134],
  ['that the obstacle has hidden while the odometry drifted', 22095],
  ['past a table whose legs come and go from sweep to sweep', 60140],
])('a camera with a scan reaches a target %s', async (_, seed) =>
  expect(await verdictIn(seed, { parameters: { 'depth.source': 'scan' } })).toBe('reached'),
);

test.each(firstSeeds(8))('a closed side ends blocked, at the thing that closes it: seed %i', async (seed) => {
  const result = await runRoom(seed, { kind: 'closed side' });
  expect(result).toMatchObject(BLOCKED_AT_THE_BLOCKER);
  expect(result.detail).toMatch(/\d m ahead/);
});

test.each(VARIANT_SEEDS)('a side that the words forbid is not taken when the other is closed: seed %i', async (seed) =>
  expect(await runRoom(seed, { kind: 'forbidden side' })).toMatchObject(BLOCKED_AT_THE_BLOCKER),
);

test.each(VARIANT_SEEDS)('an end that is level with the obstacle is reached by the asked side: seed %i', async (seed) =>
  expect(await verdictIn(seed, { kind: 'level end' })).toBe('reached'),
);

test.each([
  ['behind a tall box', 25],
  ['outside the picture', 38],
])('without search.enabled, a target %s does not move the robot', async (_, seed) => {
  const onStep = ({ decision }) => expect(decision).toMatchObject({ status: 'not_found', route: { poses: [] } });
  expect(await verdictIn(seed, { parameters: { 'search.enabled': false }, onStep })).toBe('gave up: not_found');
});

describe('with answers up to 15 s late, from any mount', () => {
  const kind = 'late answers';
  const halls = firstSeeds(18).map((seed) => KINDS[kind](seed));
  const { open, closed } = Object.groupBy(halls, ({ blocker }) => (blocker ? 'closed' : 'open'));
  const named = ({ family, seed }) => [`the ${family} of seed ${seed}`, seed];

  test.each([
    ...open.map(named),
    ['a hall whose floor the box hides', 88],
    ['a hall whose box stops out of view, on floor seen before', 49],
  ])('the robot crosses %s', async (_, seed) => expect(await verdictIn(seed, { kind })).toBe('reached'));

  test.each([...closed.map(named), ['a closed hall whose box is in line with a far corner', 159]])(
    'the robot ends blocked in %s',
    async (_, seed) => expect(await runRoom(seed, { kind })).toMatchObject(BLOCKED_AT_THE_BLOCKER),
  );
});
