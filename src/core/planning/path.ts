// Plans a path on one side, and keeps it while it is clear, so that its vias do not jump between frames.
import type { PassingSide } from '../contracts/messages.ts';
import { directionFromBase, distanceToPolygon, planarDistance, pointOffBox, reachAlong } from '../geometry/planar.ts';
import { atHeight, distance, dot, level, minus, plus, type Vec3 } from '../geometry/rigid.ts';
import { bodyOf, goalsOf, type Situation } from './goals.ts';
import { clearanceOf, obstaclesOf, roomTo, type Body, type Obstacle } from './obstacles.ts';
import { isPathClear, planAround, planOver, type Goal, type Path, type Problem } from './corner-search.ts';
import { directionOf, keepTo, opposite, type PassingAxis, type SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

const PASSING_SIDES = ['left', 'right'] as const;

/** How far the robot has come past the obstacle's centre, along the axis; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, axis: PassingAxis): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), axis) : -Infinity;
}

export function isAlongside(situation: Situation, axis: PassingAxis): boolean {
  return situation.obstacle !== undefined && progressPast(situation, axis) > -reachAlong(situation.obstacle.box, axis);
}

/** Rules out each goal from which a wall or another thing hides the target, or that is short of the task's obstacle. */
function inSightOfTarget(goals: Goal[], obstacles: Obstacle[], situation: Situation): Goal[] {
  const [{ id, box }, { kind, radius: radiusM }] = [situation.target!, situation.options.robot];
  const farM = Math.max(...goals.map(({ position }) => planarDistance(position, box.centre)));
  const near = obstacles.filter(
    (obstacle) =>
      obstacle.id !== id &&
      !obstacle.velocity &&
      planarDistance(obstacle.centre, box.centre) - obstacle.reachM < farM &&
      // What the target stands on, or in, does not hide it.
      distanceToPolygon(box.centre, obstacle.now) > 0,
  );
  const { width, endGap } = PLANNING.goals.sightRadii;
  const sightPast = (one: Obstacle): Body => {
    const mustBePassed = kind === 'mobile' && one.id !== undefined && one.id === situation.obstacle?.id;
    return { radiusM: width * radiusM, halfHeightM: mustBePassed ? Infinity : 0, speed: 1 };
  };
  return goals.map((goal) => {
    if (near.length === 0 || planarDistance(goal.position, box.centre) < 1e-3) return goal;
    const nearTarget = pointOffBox(box, level(minus(goal.position, box.centre)), endGap * radiusM);
    const [from, to] = [goal.position, nearTarget].map((end) => atHeight(end, box.centre[2]));
    return near.some((one) => roomTo(one, from, to, sightPast(one), 0) < 0) ? { ...goal, penaltyM: Infinity } : goal;
  });
}

export function problemOf(situation: Situation, constraint: SideConstraint): Problem {
  const { spec, options, world, stampNs, fixedFromBase, tool, target, obstacle } = situation;
  const { axis, side } = constraint;
  const carried = spec.end === 'placement' ? target : undefined;
  const obstacles = obstaclesOf(world, stampNs, options).filter(({ id }) => !carried || id !== carried.id);
  const allGoals = goalsOf(situation, constraint, obstacles);
  const goals = target && !carried ? inSightOfTarget(allGoals, obstacles, situation) : allGoals;
  const centre = obstacle?.box.centre;
  const isClosed = side && centre && progressPast(situation, axis) < 0;
  return {
    // With no tool frame, an arm's path starts over its base, at the height of the goal.
    start: tool ?? atHeight(fixedFromBase.translation, goals[0].position[2]),
    goals,
    obstacles,
    body: bodyOf(situation),
    barrier: isClosed ? [centre, plus(centre, directionOf(opposite(side), axis), PLANNING.search.barrierM)] : undefined,
    maxMarginM: spec.standoffM,
  };
}

/** Tries the goal that was chosen before, then the others. */
export function planPath(situation: Situation, constraint: SideConstraint, preferredGoal?: number): Path | undefined {
  const problem = problemOf(situation, constraint);
  const usable = [...problem.goals.keys()].filter((index) => problem.goals[index].penaltyM < Infinity);
  function plan(planner: typeof planAround, indices: number[]): Path | undefined {
    const path = planner({ ...problem, goals: indices.map((index) => problem.goals[index]) });
    return path && { ...path, goalIndex: indices[path.goalIndex] };
  }
  for (const indices of [usable.filter((index) => index === preferredGoal), usable].filter((some) => some.length > 0)) {
    const around = situation.spec.end === 'placement' ? undefined : plan(planAround, indices);
    const over = situation.options.robot.kind === 'arm' ? plan(planOver, indices) : undefined;
    if (around && over && lengthOf(around, problem) > PLANNING.over.maxDetour * lengthOf(over, problem)) return over;
    if (around ?? over) return around ?? over;
  }
  return undefined;
}

/** The path without the vias that are passed; undefined if it is no longer clear. */
export function keepPath(path: Path, given: Problem, toleranceM: number): Path | undefined {
  const problem = path.goesOver ? { ...given, barrier: undefined } : given;
  const { start } = problem;
  const { newShare, keptShare } = PLANNING.margin;
  // The list of goals gets shorter if the target leaves a table or a wall.
  const goal = problem.goals.at(path.goalIndex);
  if (!goal || goal.penaltyM === Infinity) return undefined;
  const points = [...path.vias, goal.position];
  const isClear = (ahead: Vec3[], share: number): boolean =>
    isPathClear(problem, [start, ...ahead], share * path.marginM);
  // A via is dropped as soon as the straight leg to the next pose is clear.
  while (points.length > 1 && isClear([points[1]], distance(start, points[0]) < toleranceM ? keptShare : newShare))
    points.shift();
  if (points.length > 1 && !path.goesOver && planarDistance(start, points[0]) < toleranceM) {
    // The robot's planner would stop at this via, before the corner, so the via is moved ahead.
    const leadM = PLANNING.viaLeadTolerances * toleranceM;
    const further = plus(atHeight(start, points[0][2]), level(minus(points[0], start)), leadM);
    if (isClear([further, points[1]], newShare)) points[0] = further;
  }
  return isClear(points, keptShare) ? { ...path, vias: points.slice(0, -1) } : undefined;
}

function lengthOf({ vias, goalIndex }: Path, { start, goals }: Problem): number {
  const points = [start, ...vias, goals[goalIndex].position];
  return points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);
}

export const openSides = (situation: Situation, axis: PassingAxis): PassingSide[] =>
  PASSING_SIDES.filter((side) => planPath(situation, keepTo(side, axis)));

/** The side with more room, or with the shorter path if both have enough. */
export function roomierSide(situation: Situation, axis: PassingAxis, ifEqual: PassingSide = 'left'): PassingSide {
  const { weight, enoughRadii, tieRadii } = PLANNING.room;
  const [left, right] = PASSING_SIDES.map((side) => {
    const [problem, path] = [problemOf(situation, keepTo(side, axis)), planPath(situation, keepTo(side, axis))];
    if (!path) return -Infinity;
    const { start, goals, obstacles, body } = problem;
    // Room is measured beside the obstacle, since the two ends are the same for both sides.
    const points = path.vias.length > 0 ? [path.vias[0], ...path.vias] : [start, goals[path.goalIndex].position];
    const others = obstacles.filter(({ id }) => id !== situation.obstacle?.id);
    const [roomM, enoughM] = [clearanceOf(points, others, body), enoughRadii * body.radiusM];
    return weight * (roomM < enoughM ? roomM : enoughM) - lengthOf(path, problem);
  });
  const tieM = tieRadii * situation.options.robot.radius;
  return Math.abs(left - right) > tieM ? (left > right ? 'left' : 'right') : ifEqual;
}

/** The id of the nearest track on the straight way to the target. */
export function firstInTheWay(situation: Situation): number | undefined {
  const { target, fixedFromBase } = situation;
  const axis = directionFromBase(target!.box.centre, fixedFromBase);
  const { start, goals, obstacles, body } = problemOf(situation, { axis, direction: axis });
  const [nearest] = obstacles
    .filter((one) => one.id !== undefined && one.id !== target!.id && roomTo(one, start, goals[0].position, body) < 0)
    .sort((a, b) => distance(a.centre, start) - distance(b.centre, start));
  return nearest?.id;
}
