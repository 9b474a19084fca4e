import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { OccupancyGrid } from '../../../src/core/mapping/occupancy-grid.ts';
import { groundAt } from '../../../src/core/perception/grid-cells.ts';
import { box, FORWARD, wall } from '../../../sim/world.ts';
import { observe, OPTIONS } from './frames.js';

const WALL = [wall(2.05, 0, 0.1, 9)];
const TURNED_AWAY = { pose: yawPose([0, 0, 0], Math.PI) };
const DURATION_S = 10;

function gridAfter(frames, keptRadiusM = 0) {
  const grid = new OccupancyGrid();
  const options = { ...OPTIONS, memory: { duration: DURATION_S } };
  const last = frames.map(({ observation }) => grid.update(observation, keptRadiusM, options)).at(-1);
  return { ...last, groundAt: ([x, y]) => groundAt(last.ground, x, y) };
}

const isOccupiedAt = (grid, x, y) => grid.occupied.some((cell) => Math.hypot(cell[0] - x, cell[1] - y) < 0.1);

test('a wall is occupied along its visible length, and the floor is not', () => {
  const grid = gridAfter([observe(0, WALL)]);
  expect([-1, -0.5, 0, 0.5, 1].filter((y) => !isOccupiedAt(grid, 2, y))).toEqual([]);
  expect(grid.occupied.filter(([x]) => Math.abs(x - 2) > 0.1)).toEqual([]);
});

test('ground is seen in front of a wall, walled behind it, and unseen out of view', () => {
  const grid = gridAfter([observe(0, WALL)]);
  expect([1.5, 3.5, -1.5].map((x) => grid.groundAt([x, 0, 0]))).toEqual(['seen', 'walled', 'unseen']);
});

/** Whether a wall is occupied while it is there, and after it is taken away. */
function beforeAndAfterRemoval(mount) {
  const frames = [observe(0, WALL, { mount }), observe(0.1, [box('tall wall', 4, 0, [0.1, 9, 4])], { mount })];
  return [frames.slice(0, 1), frames].map((some) => isOccupiedAt(gridAfter(some), 2, 0));
}

test('cells are cleared when the camera sees through them', () =>
  expect(beforeAndAfterRemoval({ ...FORWARD, pitch: 0 })).toEqual([true, false]));

test('cells that reach the top of the image are cleared when the camera sees through them', () =>
  expect(beforeAndAfterRemoval(FORWARD)).toEqual([true, false]));

test('cells and ground out of view are kept for the duration, and then forgotten', () => {
  const [kept, expired] = [DURATION_S - 1, DURATION_S + 1].map((t) =>
    gridAfter([observe(0, WALL), observe(t, [], TURNED_AWAY)]),
  );
  expect(isOccupiedAt(kept, 2, 0)).toBe(true);
  expect(kept.groundAt([1.5, 0, 0])).toBe('seen');
  expect(isOccupiedAt(expired, 2, 0)).toBe(false);
  expect(expired.groundAt([1.5, 0, 0])).toBe('unseen');
});

test('a cell that the camera cannot check does not expire', () => {
  const grid = gridAfter([observe(0, WALL), observe(DURATION_S + 1, [], TURNED_AWAY)], 2.1);
  expect(isOccupiedAt(grid, 2, 0)).toBe(true);
  expect(isOccupiedAt(grid, 2, 1)).toBe(false);
});

test.each([
  ['missing', 'is farther than the floor', 1.5],
  ['blank', 'has no value', 0],
])('ground is %s where depth %s, until a newer frame shows the floor', (ground, _, factor) => {
  const editDepth = (metres, pixel) =>
    metres > 1.5 && metres < 2.5 && Math.abs((pixel % 160) - 80) < 20 ? factor * metres : metres;
  const edited = observe(0, [], { editDepth });
  expect(gridAfter([edited]).groundAt([2, 0, 0])).toBe(ground);
  expect(gridAfter([edited, observe(0.1, [])]).groundAt([2, 0, 0])).toBe('seen');
});

test.each([
  ['a table top that has left the view', { ...box('table top', 2.2, 0, [0.6, 1, 0.05]), centre: [2.2, 0, 0.9] }],
  ['a book that is too near to see', box('book', 2, 0, [0.2, 0.3, 0.05])],
])('%s stays occupied', (_, solid) => {
  const mount = { position: [0.15, 0, 0.4], pitch: 5 };
  const frames = [0, 0.5, 1, 1.3, 1.5].map((x) =>
    observe(x, [solid, wall(5, 0, 0.1, 9)], { mount, pose: yawPose([x, 0, 0], 0) }),
  );
  expect(isOccupiedAt(gridAfter(frames), 1.9, 0)).toBe(true);
});

test('the grid follows the robot, and forgets what was seen many metres of driving ago', () => {
  const frames = [
    observe(0, WALL),
    ...[4, 8, 13].map((y) => observe(y / 10, [], { pose: yawPose([0, y, 0], Math.PI / 2) })),
  ];
  const grid = gridAfter(frames);
  expect(grid.occupied).toEqual([]);
  expect(grid.groundAt([0, 15, 0])).toBe('seen');
});

test('what one frame shows along the edge of a thing is soon cleared, and what many show is not', () => {
  const solids = [box('blue box', 1.5, 0.4, [0.3, 0.8, 2]), box('tall wall', 4, 0, [0.1, 9, 4])];
  function hasGhost(framesWithIt) {
    const { observation } = observe(0, solids);
    const ghost = { points: [[2.5, -0.01, 0.6]], heightsM: Float32Array.of(0.6), rangesM: Float32Array.of(2.5) };
    const shown = Array.from({ length: framesWithIt }, () => ({ observation: { ...observation, occupied: ghost } }));
    return isOccupiedAt(gridAfter([...shown, observe(0.1, solids)]), 2.5, 0);
  }
  expect(hasGhost(1)).toBe(false);
  expect(hasGhost(5)).toBe(true);
});

test('a bump that one frame shows on the floor beside a hole in the depth is cleared, and a low thing there is not', () => {
  const editDepth = (metres, pixel) => (pixel % 160 > 80 ? 0 : metres);
  const frames = (solids) => [0, 1, 2, 3, 4].map((i) => observe(i / 10, solids, { editDepth }));
  const [{ observation }, ...later] = frames([]);
  const bump = { points: [[2, -0.01, 0.025]], heightsM: Float32Array.of(0.025), rangesM: Float32Array.of(2) };
  const noisy = { observation: { ...observation, occupied: bump } };
  expect(isOccupiedAt(gridAfter([noisy, later[0]]), 2, 0)).toBe(true);
  expect(isOccupiedAt(gridAfter([noisy, ...later]), 2, 0)).toBe(false);
  expect(isOccupiedAt(gridAfter(frames([box('book', 2.1, 0, [0.2, 0.3, 0.04])])), 2, 0)).toBe(true);
});
