// States the problem for the robot at hand, and plans a path for it.
import { atHeight, distance, getOrCreate, headingRadOf, planarDistance, type Vec3 } from '../geometry/index.ts';
import { arm } from './arm.ts';
import { fenceOf, isShortOf, mustEndBeyond } from './fence.ts';
import type { Goal, Situation } from './goals.ts';
import { mobile } from './mobile/mobile.ts';
import { roomAlong } from './obstacles.ts';
import { sameGoalIn, type ChosenGoal } from './path.ts';
import type { Path, Problem, Robot } from './problem.ts';
import type { SideConstraint } from './sides.ts';
import { HORIZON_M, HORIZON_WITH_MAP_M, PLANNING } from './thresholds.ts';

export const robotOf = ({ options }: Situation): Robot => ({ mobile, arm })[options.robot.kind];

export function problemOf(situation: Situation, constraint: SideConstraint): Problem {
  const { spec, world, fixedFromBase, tool } = situation;
  const robot = robotOf(situation);
  const body = robot.bodyOf(situation);
  const goals = (situation.spots ?? robot.spotsOf(situation, constraint, body)).map((spot, index) => ({
    ...spot,
    index,
  }));
  // With no tool frame, an arm's path starts over its base, at the height of the goal.
  const start = tool ?? atHeight(fixedFromBase.translation, goals[0].position[2]);
  const obstacles = robot.obstaclesOf(situation);
  const horizonM = world.mapWalls ? HORIZON_WITH_MAP_M : HORIZON_M;
  obstacles.points = obstacles.points.filter((point) => planarDistance(point, start) < horizonM + 2 * body.radiusM);
  const marginM = Math.min(PLANNING.margin.radii * body.radiusM, spec.standoffM);
  const minRoomM = Math.min(PLANNING.margin.minRadii * body.radiusM, marginM / 2);

  const spreadM = Math.max(...goals.map(({ position }) => planarDistance(position, goals[0].position)));
  const reachM = spreadM + 2 * body.radiusM + spec.standoffM;
  const nearGoals = {
    ...obstacles,
    points: obstacles.points.filter((point) => planarDistance(point, goals[0].position) < reachM),
  };
  const rooms = new Map<Vec3, number>();
  const roomAt = (point: Vec3): number => getOrCreate(rooms, point, () => roomAlong(nearGoals, [point, point], body));
  const seesItsThing = robot.sightOf(situation, nearGoals, body, constraint);
  const fence = fenceOf(situation, constraint, robot.canGoOver);
  const mustPass = fence && mustEndBeyond(fence, situation, constraint, robot.canGoOver);
  // If the nearest free floor cannot be reached, a goal further out would give a false `reached`.
  const isUsable = (goal: Goal): boolean =>
    goal.penaltyM < Infinity &&
    !(mustPass && isShortOf(fence, goal.position)) &&
    roomAt(goal.position) >= minRoomM &&
    !goal.nearer?.some((point) => roomAt(point) >= marginM / 2) &&
    seesItsThing(goal);

  return {
    start,
    startYawRad: headingRadOf(fixedFromBase),
    goals,
    isUsable,
    seesItsThing,
    obstacles,
    body,
    marginM,
    minRoomM,
    ...robot.floorOf(situation),
    blindRadiusM: world.blindRadiusM,
    horizonM,
    fence,
    closedLines: situation.closedLines,
    maxUnseenPassM: PLANNING.costmap.maxUnseenPassRadii * body.radiusM,
    mayExplore: spec.end === 'destination' && (!fence || fence.isBehind),
  };
}

/** The goal that was chosen before is kept, unless another is much better, and more so if far from it. Pass `problem` if it is already built. */
export function planPath(
  situation: Situation,
  constraint: SideConstraint,
  chosen?: ChosenGoal,
  problem: Problem = problemOf(situation, constraint),
): Path | undefined {
  const kept = chosen && sameGoalIn(problem, chosen);
  const { changePenaltyRadii, changePenaltyPerM } = PLANNING.goals;
  const changeM = changePenaltyRadii * problem.body.radiusM;
  const changeToM = (goal: Goal): number =>
    !kept || goal === kept ? 0 : changeM + changePenaltyPerM * distance(goal.position, kept.position);
  const usable = problem.goals
    .filter((goal) => problem.isUsable(goal))
    .map((goal) => ({ ...goal, penaltyM: goal.penaltyM + changeToM(goal) }));
  return usable.length > 0 ? robotOf(situation).plan(problem, usable, situation, constraint) : undefined;
}
