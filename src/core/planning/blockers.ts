// Finds what closes a way, and where.
import { atHeight, distanceToPolygon, dot, footprint, minBy, minus, planarDistance } from '../geometry/index.ts';
import { legsCross, plus, spanOf } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import { isOutOfView } from '../perception/index.ts';
import { boxAt, isMoving, type Track } from '../tracking/index.ts';
import type { Costmap } from './costmap.ts';
import { isShortOf } from './fence.ts';
import type { Situation } from './goals.ts';
import { searchGrid } from './grid-search.ts';
import { pointsAround, type Obstacles } from './obstacles.ts';
import { pointsOf, searchAreaOf } from './path.ts';
import { planPath, problemOf } from './plan.ts';
import type { Problem } from './problem.ts';
import type { SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Blocker {
  at: Vec3;
  /** The track's id. A wall has none, and neither has a thing that is too small or too large to track. */
  what: number | 'drop' | 'fixed';
  /** The thing is not there yet, but is moving there. */
  isPredicted?: boolean;
}

export interface Blockage {
  /** One thing that is in the way, or the two between which the gap is too narrow. */
  blockers: Blocker[];
  isAtGoal: boolean;
  /** There is room for what an arm carries, but no surface has been seen under it. */
  isUnsupported?: boolean;
  /** A wall stands between the obstacle and the goal beside it. */
  isBehindWall?: boolean;
  /** There would be a way if all were free here, where the picture ends. */
  cutAt?: Vec3;
}

function blockerAt(at: Vec3, { world, stampNs, options, obstacle }: Situation, obstacles: Obstacles): Blocker {
  if (world.drops.includes(at)) return { at, what: 'drop' };
  const rankOf = ({ id, box }: Track): number => (id === obstacle?.id ? 0 : spanOf(box));
  const ownM = PLANNING.room.ownRadii * options.robot.radius;
  const owners = world.tracks.filter((one) => distanceToPolygon(at, footprint(boxAt(one, stampNs))) < ownM);
  if (owners.length > 0) return { at, what: minBy(owners, rankOf).id };
  if (obstacles.points.includes(at)) return { at, what: 'fixed' };
  // What is not from the grid is on a prism's outline, which for a moving thing takes in its path.
  const { id } = minBy(obstacles.prisms, ({ outline }) => distanceToPolygon(at, outline));
  return { at, what: id, isPredicted: world.tracks.some((one) => one.id === id && isMoving(one)) };
}

/** Where a way would first depend on what is out of view: a thing's cut end, or floor far beside the obstacle. */
function cutOnTheWay(situation: Situation, constraint: SideConstraint, problem: Problem): Vec3 | undefined {
  const { fence, unseenWalls, maxUnseenPassM } = problem;
  const { world } = situation;
  if (unseenWalls.length === 0 && !fence) return undefined;
  const path = planPath(situation, constraint, undefined, { ...problem, unseenWalls: [], maxUnseenPassM: Infinity });
  const points = path ? pointsOf(path, problem) : [];
  const barriers = world.barriers.filter(({ legs }) => unseenWalls.includes(legs[0]));
  const crossed = points
    .slice(1)
    .flatMap((point, i) => barriers.filter(({ legs }) => legs.some((leg) => legsCross(points[i], point, ...leg))));
  const isFarGuess = (point: Vec3): boolean =>
    fence !== undefined &&
    dot(minus(point, fence.from), fence.open) > maxUnseenPassM &&
    isOutOfView(world.groundAt(point));
  return crossed.at(0)?.end ?? points.find(isFarGuess);
}

const isOnAskedSide = (point: Vec3, { fence }: Problem): boolean =>
  !fence || dot(minus(point, fence.from), fence.open) > 0;

/** If the asked side is too tight, that is the cause, though the way may be tighter elsewhere. */
function tightestOf(cells: number[], map: Costmap, problem: Problem): number {
  const tooTight = cells.filter(
    (cell) => map.roomM[cell] < problem.minRoomM && isOnAskedSide(map.pointOf(cell), problem),
  );
  return minBy(tooTight.length > 0 ? tooTight : cells, (cell) => map.roomM[cell]);
}

/** The tightest place on the way that is least blocked. */
export function blockageOf(situation: Situation, constraint: SideConstraint): Blockage {
  const problem = problemOf(situation, constraint);
  const usable = problem.goals.filter((goal) => problem.isUsable(goal));
  const isAtGoal = usable.length === 0;
  if (isAtGoal && situation.spec.end === 'placement' && problem.isUsable({ ...problem.goals[0], penaltyM: 0 }))
    return { blockers: [], isAtGoal, isUnsupported: true };
  const beyondFence = problem.goals.filter(({ position }) => !problem.fence || !isShortOf(problem.fence, position));
  const { map, goals } = searchAreaOf(problem, isAtGoal ? [beyondFence.at(0) ?? problem.goals[0]] : usable);
  // The grid holds only the obstacle's surface, which would be the cheapest thing to squeeze through.
  if (situation.obstacle && constraint.side) {
    const { box } = situation.obstacle;
    for (const edge of pointsAround(footprint(box), map.cellM / 2))
      for (const point of pointsAround([box.centre, edge], map.cellM / 2))
        map.raiseCost(map.cellAt(point[0], point[1]), PLANNING.blockers.insideCost);
  }
  const cells = isAtGoal ? undefined : searchGrid(map, problem, goals, true)?.cells.slice(1);
  const tightest = cells?.length ? tightestOf(cells, map, problem) : undefined;
  const cutAt = cutOnTheWay(situation, constraint, problem);
  const { fence } = problem;
  // With no way at all, even a tight one, what stands at the goal is not the cause.
  const closedAt = isAtGoal ? undefined : (cutAt ?? (fence && plus(fence.from, fence.open, fence.reachM)));
  const place = tightest === undefined ? (closedAt ?? goals[0].position) : map.pointOf(tightest);

  const near = map.points
    .filter((point) => isAtGoal || !isOnAskedSide(place, problem) || isOnAskedSide(point, problem))
    .filter((point) => planarDistance(point, place) < PLANNING.blockers.nearRadii * problem.body.radiusM)
    .sort((a, b) => planarDistance(a, place) - planarDistance(b, place));
  const blockerOf = (point: Vec3): Blocker => blockerAt(point, situation, problem.obstacles);
  const isOwn = (point: Vec3): boolean => blockerOf(point).what === situation.obstacle?.id;
  const first = near.find((point) => isAtGoal || !isOwn(point)) ?? near.at(0);
  const across = near.find((point) => dot(atHeight(minus(point, place), 0), minus(first!, place)) < 0);
  const points = [first, tightest === undefined ? undefined : across].filter((point) => point !== undefined);
  const isBehindWall = isAtGoal && !situation.target && !problem.seesItsThing(goals[0]);
  return { blockers: points.map(blockerOf), isAtGoal, isBehindWall, cutAt };
}
