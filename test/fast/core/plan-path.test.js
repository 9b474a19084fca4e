import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { minBy } from '../../../src/core/geometry/index.ts';
import { footprint, legToPolygon, planarDistance } from '../../../src/core/geometry/planar.ts';
import { IDENTITY, lerp, yawPose } from '../../../src/core/geometry/rigid.ts';
import { WorldMemory } from '../../../src/core/mapping/world-model.ts';
import { GROUND, groundAt } from '../../../src/core/perception/index.ts';
import { keepPath, pointsOf } from '../../../src/core/planning/path.ts';
import { planPath, problemOf } from '../../../src/core/planning/plan.ts';
import { Replanner } from '../../../src/core/planning/replanner.ts';
import { keepTo } from '../../../src/core/planning/sides.ts';
import { placed } from '../../../src/core/tasks/situation.ts';
import { LabelStore } from '../../../src/core/tracking/index.ts';
import { box } from '../../../sim/world.ts';
import { observe, OPTIONS, remember } from './frames.js';

const AHEAD = [1, 0, 0];
const BOX = box('blue box', 2, 0, [0.5, 0.7, 0.3]);
// From above, nothing hides a part of the floor plan.
const OVERHEAD = { position: [2.2, 0, 4], yaw: 90, pitch: 90 };
const { radius } = OPTIONS.robot;

/** The points of the path from the origin to `end`. The first solid is the obstacle. */
function plan(solids, side, end = [4.2, 0, 0]) {
  const world = remember(new WorldMemory(), observe(0, solids, { mount: OVERHEAD }));
  const obstacle = world.tracks.find((track) => planarDistance(track.box.centre, solids[0].centre) < 0.2);
  const situation = {
    stampNs: world.frame.stampNs,
    fixedFromBase: IDENTITY,
    spec: { end: 'destination', standoffM: 0.2 },
    options: OPTIONS,
    world,
    obstacle: obstacle && placed(obstacle, world.frame),
    destination: yawPose(end, 0),
  };
  const path = planPath(situation, side ? keepTo(side, AHEAD) : { axis: AHEAD, direction: AHEAD });
  return path && [[0, 0, 0], ...path.waypoints, end];
}

const gapTo = (solid, points) =>
  Math.min(...points.slice(1).map((point, i) => legToPolygon(points[i], point, footprint(solid))));

/** The side on which a path first comes level with the solid's centre. */
function sidePassed({ centre }, points) {
  const after = points.findIndex(([x]) => x >= centre[0]);
  const a = points[after - 1];
  const b = points[after];
  return lerp(a, b, (centre[0] - a[0]) / (b[0] - a[0]))[1] > centre[1] ? 'left' : 'right';
}

test('a clear straight line needs no waypoint', () => expect(plan([box('blue box', 2, 1.2)])).toHaveLength(2));

test.each(['left', 'right'])(
  'a path passes on the %s, even if the straight line is clear on the other side',
  (side) => {
    const points = plan([BOX], side, [4.2, side === 'left' ? -1.8 : 1.8, 0]);
    expect(sidePassed(BOX, points)).toBe(side);
    expect(gapTo(BOX, points)).toBeGreaterThan(radius);
  },
);

test('a robot that has passed on a fixed side does not go back for the near end of a long target', () => {
  const solids = [BOX, box('sofa', 2.9, 1.1, [3, 0.6, 0.4])];
  const world = remember(new WorldMemory(), observe(0, solids, { mount: OVERHEAD }));
  const [obstacle, target] = solids.map(({ centre }) =>
    placed(
      minBy(world.tracks, (track) => planarDistance(track.box.centre, centre)),
      world.frame,
    ),
  );
  const situation = {
    stampNs: world.frame.stampNs,
    fixedFromBase: yawPose([2.05, -1.2, 0], 0),
    spec: { end: 'target', standoffM: 0.2 },
    options: OPTIONS,
    world,
    obstacle,
    target,
  };
  const passed = { ...keepTo('right', AHEAD), isFixed: true, isPassed: true };
  function usableXs(given) {
    const problem = problemOf(given, passed);
    return problem.goals.filter((goal) => problem.isUsable(goal)).map(({ position: [x] }) => x);
  }
  expect(usableXs(situation)).not.toEqual([]);
  expect(Math.min(...usableXs(situation))).toBeGreaterThan(obstacle.box.centre[0]);
  const moved = { ...target, box: { ...target.box, centre: [0, 2, 0.2] } };
  expect(Math.min(...usableXs({ ...situation, target: moved })), 'unless it has moved there').toBeLessThan(0);
});

describe('the goal at a target', () => {
  const world = remember(new WorldMemory(), observe(0, [BOX]));
  const constraint = { axis: AHEAD, direction: AHEAD };
  const situationWith = (isEnclosed) => ({
    stampNs: world.frame.stampNs,
    fixedFromBase: IDENTITY,
    spec: { end: 'target', standoffM: 0.2 },
    options: OPTIONS,
    world,
    target: { ...placed(world.tracks[0], world.frame), isEnclosed },
  });

  test.each([true, false])('stays where it is when the target gets another list of goals (%#)', (wasEnclosed) => {
    const path = planPath(situationWith(wasEnclosed), constraint);
    const now = situationWith(!wasEnclosed);
    const problem = problemOf(now, constraint);
    expect(problem.goals.length).not.toBe(path.goalCount);
    for (const next of [keepPath(path, problem, 0.1), planPath(now, constraint, path)])
      expect(planarDistance(pointsOf(next, problem).at(-1), path.goalAt)).toBeLessThan(0.1);
  });

  test('is replaced by one near to it, if it can no longer be used', () => {
    const situation = situationWith(false);
    const problem = problemOf(situation, constraint);
    const beside = minBy(problem.goals, ({ position }) => planarDistance(position, [2, 2, 0]));
    const chosen = { goalIndex: beside.index, goalCount: problem.goals.length, goalAt: beside.position };
    const isUsable = (goal) => goal !== beside && problem.isUsable(goal);
    const { goalAt } = planPath(situation, constraint, chosen, { ...problem, isUsable });
    expect(planarDistance(goalAt, beside.position)).toBeLessThan(0.5);
  });
});

test('a robot that has been brought to the edge of ground with no depth gets a way round it', () => {
  const seen = remember(new WorldMemory(), observe(0, [], { mount: OVERHEAD }));
  const { cellM, side, firstColumn, firstRow } = seen.ground;
  const isInPatch = (x, y) => x > 1.5 && x < 2.2 && Math.abs(y) < 0.9;
  const cells = seen.ground.cells.map((_, cell) =>
    isInPatch((firstColumn + (cell % side)) * cellM, (firstRow + Math.floor(cell / side)) * cellM)
      ? GROUND.blank
      : GROUND.seen,
  );
  const ground = { ...seen.ground, cells };
  const world = { ...seen, ground, blindRadiusM: 1.2, groundAt: ([x, y]) => groundAt(ground, x, y) };
  const at = (x, y) => ({
    stampNs: world.frame.stampNs,
    fixedFromBase: yawPose([x, y, 0], 0),
    spec: { end: 'destination', standoffM: 0.2 },
    options: OPTIONS,
    world,
    destination: yawPose([2.6, 0, 0], 0),
  });
  const constraint = { axis: AHEAD, direction: AHEAD };
  const replanner = new Replanner(constraint, at(2.6, 1.5), false, new LabelStore());
  const [first, second] = [0, 1].map(() => replanner.advance(at(1.45, 0), constraint));
  expect(first.status).toBe('no_depth');
  expect(Math.max(...second.waypoints.map(({ translation: [, y] }) => Math.abs(y)))).toBeGreaterThan(0.8);
});

test('a side that is narrower than the robot has no path, and the other side has one', () => {
  const solids = [BOX, box('bench', 2, 2.7, [0.4, 4, 0.4])];
  expect(plan(solids, 'left')).toBeUndefined();
  expect(sidePassed(BOX, plan(solids, 'right'))).toBe('right');
});

test('a goal inside a thing has no path', () => expect(plan([BOX], 'left', [2, 0, 0])).toBeUndefined());

test('among random boxes, a path keeps its side and leaves room for the robot', () => {
  const between = (low, high) => fc.integer({ min: low * 100, max: high * 100 }).map((cm) => cm / 100);
  const boxIn = (x, y) =>
    fc
      .tuple(x, y, between(0.25, 0.5), between(0.25, 0.5), between(0, 1.5))
      .map(([atX, atY, length, width, yawRad]) => box('box', atX, atY, [length, width, 0.3], yawRad));
  // Each box has a band of its own, so that none touches another and each side stays open.
  const solids = fc.tuple(
    boxIn(between(1.5, 2.5), fc.constant(0)),
    boxIn(between(1, 3), between(1, 1.5)),
    boxIn(between(1, 3), between(-1.5, -1)),
  );
  const property = fc.property(solids, fc.constantFrom('left', 'right'), between(-1, 1), (boxes, side, endY) => {
    const points = plan(boxes, side, [4.2, endY, 0]);
    expect(sidePassed(boxes[0], points)).toBe(side);
    // Depth places an edge to about one pixel.
    for (const solid of boxes) expect(gapTo(solid, points)).toBeGreaterThan(radius - 0.03);
  });
  return fc.assert(property, { seed: 1, numRuns: 40 });
});
