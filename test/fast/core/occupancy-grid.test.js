import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { OccupancyGrid } from '../../../src/core/mapping/occupancy-grid.ts';
import { occupiedCellM } from '../../../src/core/perception/perceive.ts';
import { box, FORWARD, wall } from '../../support/world.js';
import { observe, OPTIONS } from './frames.js';

const WALL = [wall(2.05, 0, 0.1, 9)];
const TURNED_AWAY = { pose: yawPose([0, 0, 0], Math.PI) };
const DURATION_S = 10;

function gridAfter(frames, isHidden = () => false) {
  const grid = new OccupancyGrid();
  grid.resize(occupiedCellM(OPTIONS));
  for (const { frame, observation } of frames) grid.update(frame, observation, DURATION_S, isHidden);
  return grid;
}

const isOccupiedAt = (grid, x, y) => grid.occupied.some((cell) => Math.hypot(cell[0] - x, cell[1] - y) < 0.1);

test('a wall is occupied along its visible length, and the floor is not', () => {
  const grid = gridAfter([observe(0, WALL)]);
  expect([-1, -0.5, 0, 0.5, 1].filter((y) => !isOccupiedAt(grid, 2, y))).toEqual([]);
  expect(grid.occupied.filter(([x]) => Math.abs(x - 2) > 0.1)).toEqual([]);
});

test('ground is seen in front of a wall, and unseen behind it and out of view', () => {
  const grid = gridAfter([observe(0, WALL)]);
  expect([1.5, 3.5, -1.5].map((x) => grid.groundAt([x, 0, 0]))).toEqual(['seen', 'unseen', 'unseen']);
});

/** Whether a wall is occupied while it is there, and after it is taken away. */
function beforeAndAfterRemoval(mount) {
  const frames = [observe(0, WALL, { mount }), observe(0.1, [box('tall wall', 4, 0, [0.1, 9, 4])], { mount })];
  return [frames.slice(0, 1), frames].map((some) => isOccupiedAt(gridAfter(some), 2, 0));
}

test('cells are cleared when the camera sees through them', () =>
  expect(beforeAndAfterRemoval({ ...FORWARD, pitch: 0 })).toEqual([true, false]));

// Known fault: a cell is checked only at its highest point, and the top row of the image cannot be probed.
test.fails('cells that reach the top of the image are cleared when the camera sees through them', () =>
  expect(beforeAndAfterRemoval(FORWARD)).toEqual([true, false]),
);

test('cells and ground out of view are kept for the duration, and then forgotten', () => {
  const [kept, expired] = [DURATION_S - 1, DURATION_S + 1].map((t) =>
    gridAfter([observe(0, WALL), observe(t, [], TURNED_AWAY)]),
  );
  expect([isOccupiedAt(kept, 2, 0), kept.groundAt([1.5, 0, 0])]).toEqual([true, 'seen']);
  expect([isOccupiedAt(expired, 2, 0), expired.groundAt([1.5, 0, 0])]).toEqual([false, 'unseen']);
});

test('a cell that the camera cannot check does not expire', () => {
  const grid = gridAfter([observe(0, WALL), observe(DURATION_S + 1, [], TURNED_AWAY)], ([, y]) => y > 0);
  expect([isOccupiedAt(grid, 2, 0.5), isOccupiedAt(grid, 2, -0.5)]).toEqual([true, false]);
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
