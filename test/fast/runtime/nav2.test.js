import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { distanceToPolygon, footprint, legToPolygon } from '../../../src/core/geometry/planar.ts';
import { fromXyz, heading, leftOf, plus, toPose, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { keepoutOf } from '../../../src/core/planning/keepout.ts';
import { FixedGoal } from '../../../src/runtime/fixed-goal.ts';
import { Adviser } from '../../../src/runtime/nav2/adviser.ts';
import { areaFor, cellAt, cellsOf, resendPeriodMs } from '../../../src/runtime/nav2/mask.ts';
import { box, headerAt, settingsWith, taskWith } from '../../../sim/world.ts';

const poseAt = (x, y = 0) => toPose(yawPose([x, y, 0], 0));

test.each([
  ['far from both', [0, 0, 0], [5, 0, 0]],
  ['a goal beside the obstacle', [0, 0, 0], [2.05, -1.5, 0]],
  ['a robot beside the obstacle', [1.9, -0.9, 0], [5, 0, 0]],
])('the wall closes the right, and keeps off the robot and the goal: %s', (_, start, end) => {
  const fence = { from: [2, 0, 0], direction: [0, -1, 0], normal: [1, 0, 0] };
  const wall = keepoutOf({ fence, start, body: { radiusM: 0.25 } }, { id: 1, box: box('box', 2, 0) }, [start, end]);
  const outline = footprint(wall.box);
  expect(Math.min(...[start, end].map((point) => distanceToPolygon(point, outline)))).toBeGreaterThan(0.2);
  const by = (y) => Math.min(legToPolygon(start, [2, y, 0], outline), legToPolygon([2, y, 0], end, outline));
  expect(by(-1)).toBe(0);
  expect(distanceToPolygon([2, 0.5, 0], outline)).toBeGreaterThan(0.3);
});

test.each([
  [
    'stays while the way back round it is shorter',
    [
      [5, 1, 0],
      [5, -1, 0],
    ],
    true,
  ],
  ['goes once the way on is shorter', [[3, 0.5, 0]], false],
])('past the centre of a thing that goes on, the wall %s', (_, waypoints, isUp) => {
  const fence = { from: [2, 0, 0], direction: [0, -1, 0], normal: [1, 0, 0], isBehind: true };
  const route = [[2.1, 1, 0], ...waypoints, [3.5, -1.5, 0]];
  const wall = keepoutOf({ fence, start: route[0], body: { radiusM: 0.25 } }, { id: 1, box: box('box', 2, 0) }, route);
  expect(wall !== undefined).toBe(isUp);
});

test('a mask is never smaller than a costmap in another frame, and a wall off the map closes nothing', () => {
  const wall = { centre: [50, 50, 0], size: [6, 0.5, 1], yawRad: 1 };
  const costmap = { frame: 'map', cellM: 0.05, width: 400, height: 20, corner: [0, 0, 0] };
  expect(cellsOf(wall, areaFor('map', wall, [], costmap))).toEqual([]);
  const area = areaFor('odom', wall, [], costmap);
  expect(area).toMatchObject({ frame: 'odom', width: 400 });
  expect(cellsOf(wall, area).length * 0.05 ** 2).toBeCloseTo(3, 1);
});

test('no cell is closed under the robot, which can leave the wall from anywhere in it', async () => {
  const number = (min, max) => fc.double({ min, max, noNaN: true });
  const property = (yawRad, alongM, acrossShare, radiusM, cellM) => {
    const wall = { centre: [5, 5, 0], size: [6, 2 * radiusM, 1], yawRad };
    const area = { frame: 'map', cellM, width: 200, height: 200, corner: [0, 0, 0] };
    const across = leftOf(heading(yawRad));
    const robot = plus(plus(wall.centre, heading(yawRad), alongM), across, acrossShare * radiusM);
    const closed = new Set(cellsOf(wall, area, [{ centre: robot, radiusM }]));
    const wayOut = Array.from({ length: 41 }, (_, i) => plus(robot, across, (i / 40) * (radiusM + 2 * cellM)));
    expect(wayOut.filter((point) => closed.has(cellAt(point, area)))).toEqual([]);
    expect(closed.size).toBeGreaterThan(0.7 * cellsOf(wall, area).length);
  };
  const inputs = [number(-3.2, 3.2), number(-3, 3), number(0, 1), number(0.05, 0.5), fc.constantFrom(0.05, 0.1)];
  await fc.assert(fc.property(...inputs, property), { seed: 19, numRuns: 60 });
});

test('a moving wall is sent less often on a large map', () => {
  expect(resendPeriodMs({ width: 1000, height: 1700 })).toBe(500);
  expect(resendPeriodMs({ width: 4000, height: 4000 })).toBe(4000);
});

function advising(request, adviser = new Adviser()) {
  if (request) adviser.setRequest(taskWith(request));
  return (points, x = 0, isSideClosed = false, moment = {}) => {
    const plan = points && { header: headerAt(1, 'odom'), poses: points.map((point) => ({ pose: poseAt(...point) })) };
    const robot = { fixedFromBase: yawPose([x, 0, 0], 0), fixedFrom: new Map() };
    return adviser.next(plan, { decision: { status: 'ok' }, robot, isSideClosed, ...moment }, settingsWith());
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
  expect(next(undefined)).toEqual(taskWith({}));
  expect(next(undefined)).toBeUndefined();
});

test('advice ends short of a thing that Nav2 plans through, and is renewed at once if that is only seen later', () => {
  const world = { occupied: [[6, 0.1, 0]], tracks: [] };
  expect(endOf(advising()(straight(20), 0, false, { world }))).toEqual([5, 0]);
  expect(endOf(advising()(straight(6), 0, false, { world }))).toEqual([6, 0]);

  const next = advising();
  expect(endOf(next(straight(20)))).toEqual([6, 0]);
  expect(next(straight(20), 0, true, { world })).toBeUndefined();
  const blocked = { world, decision: { status: 'blocked' } };
  expect(endOf(next(straight(20), 0, true, blocked))).toEqual([5, 0]);
  expect(next(straight(20), 0, true, blocked)).toBeUndefined();
});

test('advice does not look far around a corner', () => {
  const [x, y] = endOf(advising()([...straight(3), ...straight(5).map(([along]) => [3, along])]));
  expect(x).toBe(3);
  expect(y).toBeLessThan(2);
});

test('a task about an obstacle gets the mission’s goal, and one with a goal of its own is left alone', () => {
  const task = advising({ instruction: 'go to the left of the chair' })(straight(20));
  expect(task.obstacle).toBe('chair');
  expect(task.side).toBe('left');
  expect(endOf(task)).toEqual([20, 0]);
  expect(advising({ target: 'sofa' })(straight(20))).toBeUndefined();
});

test('advice is the same for a plan of any density, which is read only once', () => {
  const corner = (stepM) => {
    const leg = Array.from({ length: Math.round(4 / stepM) }, (_, i) => i * stepM);
    return [...leg.map((x) => [x, 0]), ...leg.map((y) => [4, y])];
  };
  const [x, y] = endOf(advising()(corner(0.05)));
  expect(endOf(advising()(corner(0.0001)))).toEqual([expect.closeTo(x, 1), expect.closeTo(y, 0.5)]);

  const poses = vi.fn(() => corner(0.05).map((point) => ({ pose: poseAt(...point) })));
  const plan = Object.defineProperty({ header: headerAt(1, 'odom') }, 'poses', { get: poses });
  const moment = { decision: { status: 'ok' }, robot: { fixedFromBase: yawPose([0, 0, 0], 0) } };
  const adviser = new Adviser();
  for (let tick = 0; tick < 3; tick++) adviser.next(plan, moment, settingsWith());
  expect(poses).toHaveBeenCalledOnce();
});

/** Closes the right of a thing at (2, 0), for 6 m. */
const WALL = { obstacleId: 1, box: { centre: [2, -3, 0], size: [6, 0.5, 1], yawRad: -Math.PI / 2 } };
const through = (...corners) =>
  corners.slice(1).flatMap(([x, y], leg) => {
    const [fromX, fromY] = corners[leg];
    return Array.from({ length: 50 }, (_, i) => [fromX + ((x - fromX) * i) / 49, fromY + ((y - fromY) * i) / 49]);
  });

test.each([
  ['comes back through the next aisle', through([0, 0], [2, 0.7], [5, 0], [5, -3], [0, -3]), 2.5],
  ['passes on the closed side, and comes back', through([0, 0], [2, -0.7], [5, 0], [5, -3], [0, -3]), 2.5],
  ['passes on the closed side', through([0, 0], [2, -0.7], [5, 0]), 6],
  ['goes round the far end', through([1.2, 0], [1.2, -5.9], [3, -5.9], [5, 0]), 6],
  ['comes back on the open side', through([0, 0], [2, 0.7], [5, 0], [5, 3], [0, 3]), 6],
])('the wall leaves the rest of a mission open, and no more: a plan that %s', (_, points, lengthM) => {
  const adviser = new Adviser();
  advising(undefined, adviser)(points);
  const { centre, size } = adviser.allowed(WALL).box;
  expect(size[0]).toBeCloseTo(lengthM);
  expect(centre[1]).toBeCloseTo(-lengthM / 2);
});

test('a wall that left no way stays down for that mission, also if the thing gets another id', () => {
  const adviser = new Adviser();
  const next = advising(undefined, adviser);
  next(straight(20));
  adviser.giveUp(WALL);
  next(straight(20), 1);
  expect(adviser.allowed({ ...WALL, obstacleId: 2 })).toBeUndefined();
  expect(adviser.allowed({ obstacleId: 3, box: { ...WALL.box, centre: [8, -3, 0] } })).toBeDefined();
  next(straight(10), 1);
  expect(adviser.allowed(WALL)).toBeDefined();
});

test('the stop on the fixed goal is never a pose from before the goal was lost, and waits for TF', () => {
  const goal = new FixedGoal();
  const at = (seconds, x) => ({ header: headerAt(seconds, 'map'), pose: poseAt(x) });
  const sent = (seconds, poses, own) =>
    goal.next({ task: {}, route: { poses } }, own, 0.15, toNs(seconds))?.pose.position.x;
  expect(sent(1, [at(1, 5)], at(1, 0))).toBe(5);
  expect(sent(2.9, [], at(1, 0))).toBeUndefined();
  expect(sent(3.1, [], undefined)).toBeUndefined();
  expect(sent(6, [], at(5, 2))).toBe(2);
  expect(sent(6.1, [], at(6.1, 2))).toBeUndefined();
});

test('the fixed goal is sent again when the robot rests at an out-of-date pose', () => {
  const goal = new FixedGoal();
  function sent(seconds, robotX, wantedX) {
    const header = headerAt(seconds, 'map');
    const route = { poses: [{ header, pose: poseAt(wantedX) }] };
    return goal.next({ task: {}, header, route, status: 'ok' }, { header, pose: poseAt(robotX) }, 0.15, toNs(seconds))
      ?.pose.position.x;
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

test('the fixed goal is sent again when the robot rests at an out-of-date heading', () => {
  const goal = new FixedGoal();
  function isSent(seconds, wantedRad) {
    const header = headerAt(seconds, 'map');
    const route = { poses: [{ header, pose: toPose(yawPose([0, 0, 0], wantedRad)) }] };
    const decision = { task: {}, header, route, status: 'ok' };
    return goal.next(decision, { header, pose: poseAt(0) }, 0.15, toNs(seconds)) !== undefined;
  }
  expect([isSent(1, 0), isSent(1.1, 0.4), isSent(2.5, 0.4), isSent(4, 0.4)]).toEqual([true, false, true, false]);
});

test.each([
  [{ 'nav2.mode': 'drive', 'robot.kind': 'arm' }, /needs a mobile robot/],
  [{ 'frames.servo': 'flange' }, /name frames\.tool/],
])('settings that cannot work are refused: %j', (parameters, message) => {
  expect(() => settingsWith(parameters)).toThrow(message);
});
