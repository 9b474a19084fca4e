import { expect, test } from 'vitest';
import { distanceToPolygon, footprint, legToPolygon } from '../../../src/core/geometry/planar.ts';
import { fromXyz, toPose, yawPose } from '../../../src/core/geometry/rigid.ts';
import { sideWallOf } from '../../../src/core/planning/side-wall.ts';
import { FixedGoal } from '../../../src/runtime/fixed-goal.ts';
import { Adviser } from '../../../src/runtime/nav2/adviser.ts';
import { areaFor, cellsOf } from '../../../src/runtime/nav2/mask.ts';
import { box, headerAt, settingsWith, taskWith } from '../../support/world.js';

const poseAt = (x, y = 0) => toPose(yawPose([x, y, 0], 0));

test.each([
  ['far from both', [0, 0, 0], [5, 0, 0]],
  ['a goal beside the obstacle', [0, 0, 0], [2.05, -1.5, 0]],
  ['a robot beside the obstacle', [1.9, -0.9, 0], [5, 0, 0]],
])('the wall closes the right, and keeps off the robot and the goal: %s', (_, start, end) => {
  const cut = { from: [2, 0, 0], direction: [0, -1, 0], axis: [1, 0, 0] };
  const wall = sideWallOf({ cut, start, body: { radiusM: 0.25 } }, { id: 1, box: box('box', 2, 0) }, end);
  const outline = footprint(wall.box);
  expect(Math.min(...[start, end].map((point) => distanceToPolygon(point, outline)))).toBeGreaterThan(0.2);
  const by = (y) => Math.min(legToPolygon(start, [2, y, 0], outline), legToPolygon([2, y, 0], end, outline));
  expect(by(-1)).toBe(0);
  expect(distanceToPolygon([2, 0.5, 0], outline)).toBeGreaterThan(0.3);
});

test('a mask is never smaller than a costmap in another frame, and a wall off the map closes nothing', () => {
  const wall = { centre: [50, 50, 0], size: [6, 0.5, 1], yawRad: 1 };
  const costmap = { frame: 'map', cellM: 0.05, width: 400, height: 20, corner: [0, 0, 0] };
  expect(cellsOf(wall, areaFor('map', wall, [], costmap))).toEqual([]);
  const area = areaFor('odom', wall, [], costmap);
  expect(area).toMatchObject({ frame: 'odom', width: 400 });
  expect(cellsOf(wall, area).length * 0.05 ** 2).toBeCloseTo(3, 1);
});

function advising(request) {
  const adviser = new Adviser();
  if (request) adviser.setRequest(taskWith(request));
  return (points, x = 0, isSideClosed = false) => {
    const plan = points && { header: headerAt(1, 'odom'), poses: points.map((point) => ({ pose: poseAt(...point) })) };
    const robot = { fixedFromBase: yawPose([x, 0, 0], 0), fixedFrom: new Map() };
    return adviser.next(plan, { decision: { status: 'ok' }, robot, isSideClosed }, settingsWith());
  };
}
const straight = (metres) => Array.from({ length: 2 * metres + 1 }, (_, i) => [i / 2, 0]);
const endOf = (task) => task && fromXyz(task.destination.pose.position).slice(0, 2);

test('advice looks six metres along the plan, and is not renewed while a side is closed, unless the mission changes', () => {
  const next = advising();
  expect(endOf(next(straight(20)))).toEqual([6, 0]);
  expect(next(straight(20), 0.5)).toBeUndefined();
  expect(next(straight(20), 2, true)).toBeUndefined();
  expect(endOf(next(straight(20), 3))).toEqual([9, 0]);
  expect(endOf(next(straight(5), 3, true))).toEqual([5, 0]);
  expect([next(undefined), next(undefined)]).toEqual([taskWith({}), undefined]);
});

test('advice does not look far around a corner', () => {
  const [x, y] = endOf(advising()([...straight(3), ...straight(5).map(([along]) => [3, along])]));
  expect(x).toBe(3);
  expect(y).toBeLessThan(2);
});

test('a task about an obstacle gets the mission’s goal, and one with a goal of its own is left alone', () => {
  const task = advising({ instruction: 'go to the left of the chair' })(straight(20));
  expect([task.obstacle, task.side, endOf(task)]).toEqual(['chair', 'left', [20, 0]]);
  expect(advising({ target: 'sofa' })(straight(20))).toBeUndefined();
});

test('the fixed goal is sent again when the robot rests at an out-of-date pose', () => {
  const goal = new FixedGoal();
  function sent(seconds, robotX, wantedX) {
    const header = headerAt(seconds, 'map');
    const route = { poses: [{ header, pose: poseAt(wantedX) }] };
    return goal.next({ header, route, status: 'ok' }, { header, pose: poseAt(robotX) }, 0.15)?.pose.position.x;
  }
  const steps = [
    [1, 0, 3],
    [3, 0, 3.1],
    [9, 2.76, 3.1],
    [10.5, 2.76, 3.1],
    [12, 2.76, 3.1],
  ];
  expect(steps.map((step) => sent(...step))).toEqual([3, undefined, undefined, 3.1, undefined]);
});

test.each([
  [{ 'nav2.mode': 'drive', 'robot.kind': 'arm' }, /needs a mobile robot/],
  [{ 'frames.servo': 'flange' }, /name frames\.tool/],
])('settings that cannot work are refused: %j', (parameters, message) => {
  expect(() => settingsWith(parameters)).toThrow(message);
});
