// A route by one side: planned once, then kept for as long as it stays clear, so that vias do not dance.
import type { PassingSide } from '../contracts/messages.ts';
import { directionFromBase, distanceToPolygon, planarDistance, pointOffBox, reachAlong } from '../geometry/planar.ts';
import { atHeight, distance, dot, level, minus, plus, type Vec3 } from '../geometry/rigid.ts';
import type { Track } from '../tracking/track.ts';
import { bodyOf, goalsOf, type Situation } from './goals.ts';
import { clearanceOf, obstaclesOf, roomTo, type Obstacle } from './obstacles.ts';
import {
  legIsClear,
  planAround,
  planOver,
  PLANNED_SHARE,
  type Goal,
  type Problem,
  type Route,
} from './corner-search.ts';
import { directionOf, keepTo, opposite, type PassingAxis, type Placed, type SideConstraint } from './sides.ts';

export interface Path extends Route {
  over: boolean;
}

/** A kept route may lose more of its margin than a new one, or noise would replan it at every frame. */
const KEPT_SHARE = 0.3;
/** An arm goes over when going round is this much longer. */
const MAX_DETOUR = 1.6;
const BARRIER_M = 1000;

/** How far the robot has come past the obstacle's centre, along the axis; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, axis: PassingAxis): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), axis) : -Infinity;
}

export function isAlongside(situation: Situation, axis: PassingAxis): boolean {
  return situation.obstacle !== undefined && progressPast(situation, axis) > -reachAlong(situation.obstacle.box, axis);
}

/** A spot beside the target is no goal if a wall or another thing stands between the two. */
function facingTarget(goals: Goal[], { id, box }: Placed, obstacles: Obstacle[], radiusM: number): Goal[] {
  const farM = Math.max(...goals.map(({ position }) => planarDistance(position, box.centre)));
  const near = obstacles.filter(
    (obstacle) =>
      obstacle.id !== id &&
      !obstacle.velocity &&
      planarDistance(obstacle.centre, box.centre) - obstacle.reachM < farM &&
      // What the target stands on, or in, does not hide it.
      distanceToPolygon(box.centre, obstacle.now) > 0,
  );
  // As wide as the gaps between a wall's cells.
  const sight = { radiusM: 0.3 * radiusM, halfHeightM: 0, speed: 1 };
  return goals.map((goal) => {
    if (near.length === 0 || planarDistance(goal.position, box.centre) < 1e-3) return goal;
    const [from, to] = [goal.position, pointOffBox(box, level(minus(goal.position, box.centre)), 0.5 * radiusM)].map(
      (end) => atHeight(end, box.centre[2]),
    );
    return near.some((obstacle) => roomTo(obstacle, from, to, sight, 0) < 0) ? { ...goal, penaltyM: Infinity } : goal;
  });
}

export function problemOf(situation: Situation, { axis, direction, side }: SideConstraint): Problem {
  const { spec, options, world, stampNs, fixedFromBase, tool, target, obstacle } = situation;
  const obstacles = obstaclesOf(world, stampNs, options).filter(
    ({ id }) => spec.end !== 'placement' || id !== target!.id,
  );
  const anyGoals = goalsOf(situation, axis, direction);
  const goals =
    target && spec.end !== 'placement' ? facingTarget(anyGoals, target, obstacles, options.robot.radius) : anyGoals;
  const centre = obstacle?.box.centre;
  const closed = side && centre && progressPast(situation, axis) < 0;
  return {
    // With no tool frame, an arm's route is drawn from its base, at the height of the work.
    start: tool ?? atHeight(fixedFromBase.translation, goals[0].position[2]),
    goals,
    obstacles,
    body: bodyOf(situation),
    barrier: closed ? [centre, plus(centre, directionOf(opposite(side), axis), BARRIER_M)] : undefined,
    maxMarginM: spec.standoffM,
  };
}

/** Tries the goal that was chosen before, then the others. */
export function planPath(situation: Situation, constraint: SideConstraint, preferredGoal?: number): Path | undefined {
  const problem = problemOf(situation, constraint);
  const usable = [...problem.goals.keys()].filter((index) => problem.goals[index].penaltyM < Infinity);
  function plan(planner: typeof planAround, indices: number[]): Path | undefined {
    const route = planner({ ...problem, goals: indices.map((index) => problem.goals[index]) });
    return route && { ...route, goalIndex: indices[route.goalIndex], over: planner === planOver };
  }
  for (const indices of [usable.filter((index) => index === preferredGoal), usable].filter((some) => some.length > 0)) {
    const around = situation.spec.end === 'placement' ? undefined : plan(planAround, indices);
    const over = situation.options.robot.kind === 'arm' ? plan(planOver, indices) : undefined;
    if (around && over) return lengthOf(around, problem) > MAX_DETOUR * lengthOf(over, problem) ? over : around;
    if (around ?? over) return around ?? over;
  }
  return undefined;
}

/** The path without the vias that are passed; undefined if it is no longer clear. */
export function keepPath(path: Path, given: Problem, toleranceM: number): Path | undefined {
  const problem = path.over ? { ...given, barrier: undefined } : given;
  const { start } = problem;
  const goal = problem.goals[path.goalIndex];
  const points = [...path.vias, goal.position];
  const clear = (a: Vec3, b: Vec3, share: number): boolean => legIsClear(problem, a, b, share * path.marginM);
  // A via is passed, for good, once the straight leg to the next pose is clear.
  while (
    points.length > 1 &&
    clear(start, points[1], distance(start, points[0]) < toleranceM ? KEPT_SHARE : PLANNED_SHARE)
  )
    points.shift();
  if (points.length > 1 && !path.over && planarDistance(start, points[0]) < toleranceM) {
    // A planner would call this via reached and stop short of the corner, so it moves on ahead of the robot.
    const further = plus(atHeight(start, points[0][2]), level(minus(points[0], start)), 1.5 * toleranceM);
    if (clear(start, further, PLANNED_SHARE) && clear(further, points[1], PLANNED_SHARE)) points[0] = further;
  }
  const holds =
    goal.penaltyM < Infinity && points.every((point, i) => clear(i === 0 ? start : points[i - 1], point, KEPT_SHARE));
  return holds ? { ...path, vias: points.slice(0, -1) } : undefined;
}

function lengthOf({ vias, goalIndex }: Path, { start, goals }: Problem): number {
  const points = [start, ...vias, goals[goalIndex].position];
  return points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);
}

export const openSides = (situation: Situation, axis: PassingAxis): PassingSide[] =>
  (['left', 'right'] as const).filter((side) => planPath(situation, keepTo(side, axis)));

/** The side with more room, or with the shorter path if both have enough. */
export function roomierSide(situation: Situation, axis: PassingAxis, ifEqual: PassingSide = 'left'): PassingSide {
  const [left, right] = (['left', 'right'] as const).map((side) => {
    const [problem, path] = [problemOf(situation, keepTo(side, axis)), planPath(situation, keepTo(side, axis))];
    if (!path) return -Infinity;
    const { start, goals, obstacles, body } = problem;
    // Room is measured beside the obstacle, since the two ends are the same for both sides.
    const points = path.vias.length > 0 ? [path.vias[0], ...path.vias] : [start, goals[path.goalIndex].position];
    const others = obstacles.filter(({ id }) => id !== situation.obstacle?.id);
    const [roomM, enoughM] = [clearanceOf(points, others, body), 4 * body.radiusM];
    return 4 * (roomM < enoughM ? roomM : enoughM) - lengthOf(path, problem);
  });
  return Math.abs(left - right) > situation.options.robot.radius / 10 ? (left > right ? 'left' : 'right') : ifEqual;
}

/** The nearest track on the straight way to the target. */
export function firstInTheWay(situation: Situation): Track | undefined {
  const { target, fixedFromBase, world } = situation;
  const axis = directionFromBase(target!.box.centre, fixedFromBase);
  const { start, goals, obstacles, body } = problemOf(situation, { axis, direction: axis });
  const [nearest] = obstacles
    .filter((one) => one.id !== undefined && one.id !== target!.id && roomTo(one, start, goals[0].position, body) < 0)
    .sort((a, b) => distance(a.centre, start) - distance(b.centre, start));
  return nearest && world.tracks.find(({ id }) => id === nearest.id);
}
