// Everything that the path search needs, taken from a Situation.
import { getOrCreate } from '../geometry/arrays.ts';
import { planarDistance } from '../geometry/planar.ts';
import { atHeight, type Vec3 } from '../geometry/rigid.ts';
import type { GroundCells } from '../mapping/ground-map.ts';
import { fenceOf, isShortOf, linesOf, type Fence } from './fence.ts';
import { bodyOf, goalsOf, type Body, type Goal, type Situation } from './goals.ts';
import { unseenWallsOf } from './hidden-walls.ts';
import { obstaclesOf, roomAlong, type Obstacles } from './obstacles.ts';
import type { SideConstraint } from './sides.ts';
import { sightTest } from './sight.ts';
import { PLANNING } from './thresholds.ts';

export interface Problem {
  start: Vec3;
  goals: Goal[];
  /** Whether the robot fits at a goal, and has done its task there. */
  isUsable(goal: Goal): boolean;
  /** Whether no wall is between a goal and the thing that it belongs to. */
  seesItsThing(goal: Goal): boolean;
  obstacles: Obstacles;
  body: Body;
  /** The room that a path should leave, and the least that it must. */
  marginM: number;
  minRoomM: number;
  /** Absent if the ground does not matter: for an arm, and without depth. */
  ground?: GroundCells;
  /** Unseen ground this near to the start costs nothing, since the camera cannot see it. */
  blindRadiusM: number;
  fence?: Fence;
  /** Lines that stand for the unseen rest of walls. */
  unseenWalls: readonly [Vec3, Vec3][];
  /** A long way through unseen space is allowed. */
  mayExplore: boolean;
}

/** The lines that a path may not cross. */
export const barriersOf = ({ fence, unseenWalls }: Problem): readonly [Vec3, Vec3][] =>
  fence ? [...linesOf(fence), ...unseenWalls] : unseenWalls;

export function problemOf(situation: Situation, constraint: SideConstraint): Problem {
  const { spec, options, world, fixedFromBase, tool } = situation;
  const [body, goals] = [bodyOf(situation), goalsOf(situation, constraint)];
  // With no tool frame, an arm's path starts over its base, at the height of the goal.
  const start = tool ?? atHeight(fixedFromBase.translation, goals[0].position[2]);
  const obstacles = obstaclesOf(situation);
  obstacles.points = obstacles.points.filter(
    (point) => planarDistance(point, start) < PLANNING.search.horizonM + 2 * body.radiusM,
  );
  const marginM = Math.min(PLANNING.margin.radii * body.radiusM, spec.standoffM);
  const minRoomM = Math.min(PLANNING.margin.minRadii * body.radiusM, marginM / 2);

  const reachM =
    Math.max(...goals.map(({ position }) => planarDistance(position, goals[0].position))) +
    2 * body.radiusM +
    spec.standoffM;
  const nearGoals = {
    ...obstacles,
    points: obstacles.points.filter((point) => planarDistance(point, goals[0].position) < reachM),
  };
  const rooms = new Map<Vec3, number>();
  const roomAt = (point: Vec3): number => getOrCreate(rooms, point, () => roomAlong(nearGoals, [point, point], body));
  const seesItsThing = sightTest(situation, nearGoals, body, constraint.side !== undefined);
  const fence = fenceOf(situation, constraint);
  const mustPass = fence && !constraint.isPassed && (options.robot.kind === 'mobile' || constraint.isFixed);
  // If the nearest free floor cannot be reached, a goal further out would give a false `reached`.
  const isUsable = (goal: Goal): boolean =>
    goal.penaltyM < Infinity &&
    !(mustPass && isShortOf(fence, goal.position)) &&
    roomAt(goal.position) >= minRoomM &&
    !goal.nearer?.some((point) => roomAt(point) >= marginM / 2) &&
    seesItsThing(goal);

  return {
    start,
    goals,
    isUsable,
    seesItsThing,
    obstacles,
    body,
    marginM,
    minRoomM,
    ground: options.robot.kind === 'mobile' && (!world.assumed || world.sweep) ? world.ground : undefined,
    blindRadiusM: world.blindRadiusM,
    fence,
    unseenWalls: unseenWallsOf(situation),
    mayExplore: spec.end === 'destination' && (!fence || fence.isBehind),
  };
}
