// Everything that the path search needs, taken from a Situation.
import { getOrCreate } from '../geometry/arrays.ts';
import { distanceToPolygon, footprint, planarDistance, pointOffBox, reachAlong } from '../geometry/planar.ts';
import { atHeight, dot, level, minus, plus, type Vec3 } from '../geometry/rigid.ts';
import type { GroundCells } from '../mapping/ground-map.ts';
import { bodyOf, goalsOf, type Body, type Goal, type Situation } from './goals.ts';
import { obstaclesOf, roomAlong, type Obstacles } from './obstacles.ts';
import { directionOf, opposite, type PassingAxis, type SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Problem {
  start: Vec3;
  goals: Goal[];
  /** Whether the robot fits at a goal, and has done its task there. */
  isUsable(goal: Goal): boolean;
  obstacles: Obstacles;
  body: Body;
  /** The room that a path should leave, and the least that it must. */
  marginM: number;
  minRoomM: number;
  /** Absent if the ground does not matter: for an arm, and without depth. */
  ground?: GroundCells;
  /** Unseen ground this near to the start costs nothing, since the camera cannot see it. */
  blindRadiusM: number;
  /** A line from the obstacle outwards that may not be crossed. It closes the other side. */
  cut?: { from: Vec3; direction: Vec3; axis: PassingAxis };
  /** A long way through unseen space is allowed. */
  mayExplore: boolean;
}

/** How far the robot has come past the obstacle's centre, along the axis; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, axis: PassingAxis): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), axis) : -Infinity;
}

export function isAlongside(situation: Situation, axis: PassingAxis): boolean {
  return situation.obstacle !== undefined && progressPast(situation, axis) > -reachAlong(situation.obstacle.box, axis);
}

export const cutLine = ({ cut }: Problem): [Vec3, Vec3] | undefined =>
  cut && [cut.from, plus(cut.from, cut.direction, PLANNING.search.cutM)];

/** A goal is no good if a wall or a tall thing hides the target from it, or if it is short of an obstacle that must be passed. */
function sightTest(situation: Situation, obstacles: Obstacles, body: Body, mustPass: boolean): (goal: Goal) => boolean {
  const { target, obstacle, spec, options } = situation;
  if (!target || spec.end !== 'target') return () => true;
  const { box } = target;
  const { width, endGap } = PLANNING.goals.sightRadii;
  const sight = { ...body, radiusM: width * body.radiusM, halfHeightM: 0 };
  const solids = obstacles.solids.filter(({ id }) => id !== target.id);
  if (obstacle && mustPass && options.robot.kind === 'mobile')
    solids.push({ id: obstacle.id, outline: footprint(obstacle.box), bottom: -Infinity, top: Infinity });
  // What the target stands on, or in, does not hide it.
  const between = {
    points: obstacles.points,
    solids: solids.filter(({ outline }) => distanceToPolygon(box.centre, outline) > 0),
  };
  return ({ position }) => {
    if (planarDistance(position, box.centre) < 1e-3) return true;
    const nearTarget = pointOffBox(box, level(minus(position, box.centre)), endGap * body.radiusM);
    return roomAlong(between, [atHeight(position, box.centre[2]), atHeight(nearTarget, box.centre[2])], sight) >= 0;
  };
}

export function problemOf(situation: Situation, constraint: SideConstraint): Problem {
  const { spec, options, world, fixedFromBase, tool, obstacle } = situation;
  const { axis, side } = constraint;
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
  const isInSight = sightTest(situation, nearGoals, body, side !== undefined);
  // If the nearest free floor cannot be reached, a goal further out would give a false `reached`.
  const isUsable = (goal: Goal): boolean =>
    goal.penaltyM < Infinity &&
    roomAt(goal.position) >= minRoomM &&
    !goal.nearer?.some((point) => roomAt(point) >= marginM / 2) &&
    isInSight(goal);

  const isClosed = side && obstacle && progressPast(situation, axis) < 0;
  return {
    start,
    goals,
    isUsable,
    obstacles,
    body,
    marginM,
    minRoomM,
    ground: options.robot.kind === 'mobile' && (!world.assumed || world.sweep) ? world.ground : undefined,
    blindRadiusM: world.blindRadiusM,
    cut: isClosed ? { from: obstacle.box.centre, direction: directionOf(opposite(side), axis), axis } : undefined,
    mayExplore: spec.end === 'destination' && !isClosed,
  };
}
