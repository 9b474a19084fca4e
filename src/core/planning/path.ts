// Plans a path on one side, and keeps it while it is clear, so that its waypoints do not jump between frames.
import { atHeight, distance, legsCross, lerp, level, minBy, minus, planarDistance, plus } from '../geometry/index.ts';
import { sumOf } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import { groundAt, type Ground } from '../perception/index.ts';
import { heading, yawOf } from '../geometry/index.ts';
import { Costmap } from './costmap.ts';
import type { Goal } from './goals.ts';
import { searchGrid, smooth } from './grid-search.ts';
import { searchLattice } from './lattice-search.ts';
import { roomOnLeg } from './obstacles.ts';
import { barriersOf, type Path, type Problem } from './problem.ts';
import { turnRadiusOf } from './rectangle.ts';
import { HORIZON_WITH_MAP_M, PLANNING } from './thresholds.ts';

const { stepM, maxUnseenM } = PLANNING.ground;

const withGuesses = ({ obstacles, ...problem }: Problem): Problem => ({
  ...problem,
  obstacles: { ...obstacles, points: [...obstacles.points, ...obstacles.guesses] },
});

const onlyGuesses = ({ obstacles, ...problem }: Problem): Problem => ({
  ...problem,
  obstacles: { ...obstacles, points: obstacles.guesses, prisms: [] },
});

/** -Infinity if the leg crosses a barrier. A robot with a footprint must first turn to it, as it comes from `before`. */
function roomOn(problem: Problem, a: Vec3, b: Vec3, before?: Vec3): number {
  if (barriersOf(problem).some((barrier) => legsCross(a, b, ...barrier))) return -Infinity;
  // Beyond the horizon a path is not planned, so it is not checked.
  const { start, obstacles, body, marginM, horizonM } = problem;
  const fromM = planarDistance(start, a);
  const toM = planarDistance(start, b);
  if (fromM > horizonM) return marginM;
  const end = toM > horizonM ? lerp(a, b, (horizonM - fromM) / (toM - fromM)) : b;
  const fromYawRad = a === start ? problem.startYawRad : before && yawOf(minus(a, before));
  return Math.min(marginM, roomOnLeg(obstacles, [a, end], fromYawRad, body, a === start));
}

export type ChosenGoal = Pick<Path, 'goalIndex' | 'goalCount' | 'goalAt'>;

const chosenGoalOf = ({ index, position }: Goal, { goals }: Problem): ChosenGoal => ({
  goalIndex: index,
  goalCount: goals.length,
  goalAt: position,
});

/** A target has other goals on a table or a wall than in the open, and an index of one list means nothing in another. */
export const sameGoalIn = ({ goals }: Problem, { goalIndex, goalCount, goalAt }: ChosenGoal): Goal =>
  goals.length === goalCount ? goals[goalIndex] : minBy(goals, ({ position }) => distance(position, goalAt));

export function pathBy(problem: Problem, waypoints: Vec3[], goal: Goal): Omit<Path, 'avoidsGuesses'> {
  const points = [problem.start, ...waypoints, goal.position];
  const { penaltyM } = problem.goals[goal.index];
  const roomsM = points.slice(1).map((point, i) => roomOn(problem, points[i], point, points[i - 1]));
  return { waypoints, ...chosenGoalOf(goal, problem), penaltyM, roomsM };
}

/** Goals beyond the horizon count only if there is no other, and then only the best one. The area also takes in the points of `wider`. */
export function searchAreaOf(problem: Problem, usable: Goal[], wider: Vec3[] = []): { map: Costmap; goals: Goal[] } {
  const { start, fence, horizonM } = problem;
  const awayM = ({ position }: Goal): number => planarDistance(position, start);
  const near = usable.filter((goal) => awayM(goal) <= horizonM);
  const goals = near.length > 0 ? near : [minBy(usable, (goal) => awayM(goal) + goal.penaltyM)];
  const clipped = (point: Vec3): Vec3 => lerp(start, point, Math.min(1, horizonM / planarDistance(point, start)));
  const inside = [start, ...goals.map(({ position }) => position), ...(fence ? [fence.from] : []), ...wider].map(
    clipped,
  );
  return { map: new Costmap(problem, inside, goals[0].position[2]), goals };
}

/** The usual area is small for the sake of speed. A row of things beside the obstacle, or a map's wall, may reach beyond it. */
export function planAround(problem: Problem, usable: Goal[]): Path | undefined {
  const { start, fence, ground, body, horizonM } = problem;
  const path = planWithin(problem, usable, []);
  if (path || !ground) return path;
  const allRound = [0, 1, 2, 3].map((quarter) => plus(start, heading((quarter * Math.PI) / 2), horizonM));
  if (horizonM === HORIZON_WITH_MAP_M) return planWithin(problem, usable, allRound);
  if (!fence || fence.isBehind) return undefined;
  return planWithin(problem, usable, [plus(fence.from, fence.open, PLANNING.costmap.widerRadii * body.radiusM)]);
}

type Found = Omit<Path, 'avoidsGuesses'> | undefined;

/** The search is in one plane and on cells, so its result is checked against the obstacles themselves. */
const hasRoom = (path: Found): boolean => path !== undefined && Math.min(...path.roomsM) >= 0;

/** A robot with a footprint gets room to turn anywhere on this path. */
function pathOnGrid(map: Costmap, problem: Problem, goals: Goal[]): Found {
  const { body, minRoomM, marginM } = problem;
  const cornersM = body.rectangle ? turnRadiusOf(body.rectangle) - body.radiusM : 0;
  const asCircle = { ...problem, minRoomM: minRoomM + cornersM, marginM: marginM + cornersM };
  const found = searchGrid(map, asCircle, goals);
  return found && pathBy(problem, smooth(map, asCircle, found), found.goal);
}

/** The lattice has few headings, so each corner that a straight leg can replace is dropped. */
function pathOnLattice(map: Costmap, problem: Problem, goals: Goal[]): Found {
  // If not even a circle as narrow as the robot has a way, the grid tells that from a sixteenth of the states.
  const found = problem.body.rectangle && searchGrid(map, problem, goals) && searchLattice(map, problem, goals);
  if (!found) return undefined;
  let path = pathBy(problem, found.corners, found.goal);
  for (let i = 0; i < path.waypoints.length;) {
    const shorter = pathBy(problem, path.waypoints.toSpliced(i, 1), found.goal);
    const wantedM = Math.min(...path.roomsM.slice(i, i + 3));
    if (Math.min(...shorter.roomsM.slice(i, i + 2)) >= Math.min(wantedM, PLANNING.margin.shortcutShare * wantedM))
      path = shorter;
    else i++;
  }
  return path;
}

function planWithin(problem: Problem, usable: Goal[], wider: Vec3[]): Path | undefined {
  const z = usable[0].position[2];
  const level = usable.filter(({ position }) => Math.abs(position[2] - z) < problem.body.radiusM);
  const { map, goals } = searchAreaOf(problem, level, wider);
  function search(posed: Problem, avoidsGuesses: boolean): Path | undefined {
    const path = [pathOnGrid, pathOnLattice]
      .values()
      .map((find) => find(map, posed, goals))
      .find(hasRoom);
    return path && { ...path, avoidsGuesses };
  }
  const path = search(problem, false);
  if (!path) return undefined;
  const { roomsM } = pathBy(onlyGuesses(problem), path.waypoints, problem.goals[path.goalIndex]);
  if (roomsM.every((roomM, i) => roomM >= PLANNING.margin.shortcutShare * path.roomsM[i]))
    return { ...path, avoidsGuesses: true };
  const knownRoomM = map.roomM.slice();
  map.addPoints(problem.obstacles.guesses);
  const avoiding = search(withGuesses(problem), true);
  if (avoiding) return avoiding;
  // A guess that closes the way in one place is no reason to graze the others.
  map.restoreRoom(knownRoomM);
  return search(problem, false) ?? path;
}

/** From the start to the goal. */
export function pointsOf({ waypoints, goalIndex }: Path, { start, goals }: Problem): Vec3[] {
  return [start, ...waypoints, goals[goalIndex].position];
}

export const lengthAlong = (points: Vec3[]): number =>
  points.slice(1).reduce((sum, point, i) => sum + distance(points[i], point), 0);

export const lengthOf = (path: Path, problem: Problem): number => lengthAlong(pointsOf(path, problem));

/** The kind of ground at each step along the legs, leaving out what is too near for the camera to see. */
function groundsAlong({ ground, start, blindRadiusM, horizonM }: Problem, points: Vec3[]): Ground[] {
  if (!ground) return [];
  const kinds: Ground[] = [];
  for (let leg = 1; leg < points.length; leg++) {
    const lengthM = planarDistance(points[leg - 1], points[leg]);
    for (let alongM = stepM / 2; alongM < Math.min(lengthM, horizonM); alongM += stepM) {
      const point = lerp(points[leg - 1], points[leg], alongM / lengthM);
      const kind = groundAt(ground, point[0], point[1]);
      if (kind !== 'unseen' || planarDistance(point, start) > blindRadiusM) kinds.push(kind);
    }
  }
  return kinds;
}

/** How much of the legs lies on ground that has not been seen, weighted as in the costmap. */
const unseenCostOf = (problem: Problem, points: Vec3[]): number =>
  sumOf(groundsAlong(problem, points), (kind) => stepM * PLANNING.costmap.groundCosts[kind]);

export function crossesUnseenFloor(problem: Problem, points: Vec3[]): boolean {
  const kinds = groundsAlong(problem, points);
  const lengthOnM = (...some: Ground[]): number => kinds.filter((kind) => some.includes(kind)).length * stepM;
  return lengthOnM('unseen', 'walled') > maxUnseenM || lengthOnM('hidden') > PLANNING.maxHiddenM;
}

/** Whether going straight to `next` leaves less room to the likely backs of things than going by `waypoint` does. */
function nearsGuesses(problem: Problem, waypoint: Vec3, next: Vec3): boolean {
  const { start, marginM } = problem;
  const guessed = onlyGuesses(problem);
  const presentM = Math.min(roomOn(guessed, start, waypoint), roomOn(guessed, waypoint, next));
  return roomOn(guessed, start, next) < presentM - (1 - PLANNING.margin.shortcutShare) * marginM;
}

/** The path without the waypoints that are passed; undefined if it is no longer clear. */
export function keepPath(path: Path, given: Problem, toleranceM: number): Path | undefined {
  const problem = {
    ...(path.avoidsGuesses ? withGuesses(given) : given),
    fence: path.ignoresSide ? undefined : given.fence,
  };
  const { start } = problem;
  const { keptShare, shortcutShare } = PLANNING.margin;
  const goal = sameGoalIn(problem, path);
  if (!problem.isUsable(goal)) return undefined;
  if (goal.penaltyM > path.penaltyM + PLANNING.goals.changePenaltyRadii * problem.body.radiusM) return undefined;
  const points = [...path.waypoints, goal.position];
  const roomsM = [...path.roomsM];

  // A waypoint is dropped as soon as the straight leg to the next pose is about as good.
  while (points.length > 1) {
    const wantedM = Math.min(roomsM[0], roomsM[1]);
    const isAtWaypoint = distance(start, points[0]) < toleranceM;
    const share = isAtWaypoint ? keptShare : shortcutShare;
    if (roomOn(problem, start, points[1]) < share * wantedM) break;
    if (problem.body.rectangle && points.length > 2 && roomOn(problem, points[1], points[2], start) < share * roomsM[2])
      break;
    // The planned room may have been to a guess, and says nothing of how near the shortcut comes to what is seen.
    const seen = { ...problem, obstacles: given.obstacles };
    const presentM = Math.min(roomOn(seen, start, points[0]), roomOn(seen, points[0], points[1]));
    if (!isAtWaypoint && roomOn(seen, start, points[1]) < keptShare * presentM) break;
    if (!isAtWaypoint && !path.avoidsGuesses && nearsGuesses(problem, points[0], points[1])) break;
    const addedM = unseenCostOf(problem, [start, points[1]]) - unseenCostOf(problem, [start, points[0], points[1]]);
    if (!isAtWaypoint && addedM > problem.body.radiusM) break;
    points.shift();
    roomsM.splice(0, 2, wantedM);
  }
  if (points.length > 1 && !path.goesOver && planarDistance(start, points[0]) < toleranceM) {
    // The robot's planner would stop at this waypoint, before the corner, so the waypoint is moved ahead.
    const leadM = Math.min(PLANNING.waypointLeadTolerances * toleranceM, PLANNING.maxWaypointLeadM);
    const further = plus(atHeight(start, points[0][2]), level(minus(points[0], start)), leadM);
    const roomM = Math.min(roomOn(problem, start, further), roomOn(problem, further, points[1], start));
    if (roomM >= shortcutShare * Math.min(roomsM[0], roomsM[1])) points[0] = further;
    else if (planarDistance(start, points[0]) < PLANNING.onWaypointRadii * problem.body.radiusM) {
      // A robot that stands on the waypoint gains no room by keeping it, and would never move on.
      const onwardsM = roomOn(problem, start, points[1]);
      if (onwardsM >= problem.minRoomM) {
        points.shift();
        roomsM.splice(0, 2, onwardsM);
      }
    }
  }
  const all = [start, ...points];
  const isClear = points.every((point, i) => roomOn(problem, all[i], point, all[i - 1]) >= keptShare * roomsM[i]);
  return isClear ? { ...path, ...chosenGoalOf(goal, problem), waypoints: points.slice(0, -1), roomsM } : undefined;
}
