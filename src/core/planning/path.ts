// A route by one side: planned once, then kept for as long as it stays clear, so that vias do not dance.
import type { PassingSide } from '../contracts/messages.ts';
import { distanceToPolygon, planarDistance, pointOffBox, reachAlong } from '../geometry/planar.ts';
import { atHeight, distance, dot, level, minus, plus, type Vec3 } from '../geometry/rigid.ts';
import { bodyOf, goalsOf, type Situation } from './goals.ts';
import { hazardsOf, roomTo, type Obstacle } from './obstacles.ts';
import {
  legIsClear,
  planAround,
  planOver,
  PLANNED_SHARE,
  type Goal,
  type Problem,
  type Route,
} from './corner-search.ts';
import { directionOf, opposite, type Placed } from './sides.ts';

/** Which way round: the frozen line, the direction of the side, and the side to keep to, if any. */
export interface SideConstraint {
  line: Vec3;
  direction: Vec3;
  keepTo?: PassingSide;
}

export interface Path extends Route {
  over: boolean;
}

/** A kept route may lose more of its margin than a new one, or noise would replan it at every frame. */
const KEPT_SHARE = 0.3;
/** An arm goes over when going round is this much longer. */
const MAX_DETOUR = 1.6;
const BARRIER_M = 1000;

/** How far the robot has come past the obstacle's centre, along the line; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, line: Vec3): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), line) : -Infinity;
}

export function isAlongside(situation: Situation, line: Vec3): boolean {
  return situation.obstacle !== undefined && progressPast(situation, line) > -reachAlong(situation.obstacle.box, line);
}

/** A spot beside the target is no goal if a wall or another thing stands between the two. */
function facingTarget(goals: Goal[], { id, box }: Placed, hazards: Obstacle[], radiusM: number): Goal[] {
  const farM = Math.max(...goals.map(({ position }) => planarDistance(position, box.centre)));
  const near = hazards.filter(
    (hazard) =>
      hazard.id !== id &&
      !hazard.velocity &&
      planarDistance(hazard.centre, box.centre) - hazard.reachM < farM &&
      // What the target stands on, or in, does not hide it.
      distanceToPolygon(box.centre, hazard.now) > 0,
  );
  // As wide as the gaps between a wall's cells.
  const sight = { radiusM: 0.3 * radiusM, halfHeightM: 0, speed: 1 };
  return goals.map((goal) => {
    if (near.length === 0 || planarDistance(goal.position, box.centre) < 1e-3) return goal;
    const [from, to] = [goal.position, pointOffBox(box, level(minus(goal.position, box.centre)), 0.5 * radiusM)].map(
      (end) => atHeight(end, box.centre[2]),
    );
    return near.some((hazard) => roomTo(hazard, from, to, sight, 0) < 0) ? { ...goal, penaltyM: Infinity } : goal;
  });
}

export function problemOf(situation: Situation, { line, direction, keepTo }: SideConstraint): Problem {
  const { order, options, scene, stampNs, fixedFromBase, tool, target, obstacle } = situation;
  const hazards = hazardsOf(scene, stampNs, options).filter(({ id }) => order.kind !== 'place' || id !== target!.id);
  const anyGoals = goalsOf(situation, line, direction);
  const goals =
    target && order.kind !== 'place' ? facingTarget(anyGoals, target, hazards, options.robot.radius) : anyGoals;
  const centre = obstacle?.box.centre;
  const closed = keepTo && centre && progressPast(situation, line) < 0;
  return {
    // With no tool frame, an arm's route is drawn from its base, at the height of the work.
    start: tool ?? atHeight(fixedFromBase.translation, goals[0].position[2]),
    goals,
    hazards,
    body: bodyOf(situation),
    barrier: closed ? [centre, plus(centre, directionOf(opposite(keepTo), line), BARRIER_M)] : undefined,
    mostMarginM: order.standoffM,
  };
}

/** Tries the goal that was chosen before, then the others. */
export function planCourse(problem: Problem, { order, options }: Situation, preferredGoal?: number): Path | undefined {
  const usable = [...problem.goals.keys()].filter((index) => problem.goals[index].penaltyM < Infinity);
  function plan(planner: typeof planAround, indices: number[]): Path | undefined {
    const route = planner({ ...problem, goals: indices.map((index) => problem.goals[index]) });
    return route && { ...route, goalIndex: indices[route.goalIndex], over: planner === planOver };
  }
  for (const indices of [usable.filter((index) => index === preferredGoal), usable].filter((some) => some.length > 0)) {
    const around = order.kind === 'place' ? undefined : plan(planAround, indices);
    const over = options.robot.kind === 'arm' ? plan(planOver, indices) : undefined;
    if (around && over) return lengthOf(around, problem) > MAX_DETOUR * lengthOf(over, problem) ? over : around;
    if (around ?? over) return around ?? over;
  }
  return undefined;
}

/** The course without the vias that are passed; undefined if it is no longer clear. */
export function keepCourse(course: Path, given: Problem, toleranceM: number): Path | undefined {
  const problem = course.over ? { ...given, barrier: undefined } : given;
  const { start } = problem;
  const goal = problem.goals[course.goalIndex];
  const points = [...course.vias, goal.position];
  const clear = (a: Vec3, b: Vec3, share: number): boolean => legIsClear(problem, a, b, share * course.marginM);
  // A via is passed, for good, once the straight leg to the next pose is clear.
  while (
    points.length > 1 &&
    clear(start, points[1], distance(start, points[0]) < toleranceM ? KEPT_SHARE : PLANNED_SHARE)
  )
    points.shift();
  if (points.length > 1 && !course.over && planarDistance(start, points[0]) < toleranceM) {
    // A planner would call this via reached and stop short of the corner, so it moves on ahead of the robot.
    const further = plus(atHeight(start, points[0][2]), level(minus(points[0], start)), 1.5 * toleranceM);
    if (clear(start, further, PLANNED_SHARE) && clear(further, points[1], PLANNED_SHARE)) points[0] = further;
  }
  const holds =
    goal.penaltyM < Infinity && points.every((point, i) => clear(i === 0 ? start : points[i - 1], point, KEPT_SHARE));
  return holds ? { ...course, vias: points.slice(0, -1) } : undefined;
}

export function lengthOf({ vias, goalIndex }: Path, { start, goals }: Problem): number {
  const points = [start, ...vias, goals[goalIndex].position];
  return points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);
}
