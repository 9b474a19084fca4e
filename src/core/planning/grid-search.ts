// A* on the costmap, and the smoothing of its cells into a few waypoints.
import FlatQueue from 'flatqueue';
import { legsCross, planarDistance, type Vec3 } from '../geometry/index.ts';
import type { Costmap } from './costmap.ts';
import type { Goal } from './goals.ts';
import { barriersOf, type Problem } from './problem.ts';
import { PLANNING } from './thresholds.ts';

export interface Found {
  /** From the start to the goal, or to the horizon if the goal is beyond it. */
  cells: number[];
  /** The cost of reaching each cell of the map. */
  costsM: Float32Array;
  goal: Goal;
}

const { greed, squeezeCost, maxCost } = PLANNING.search;

/** The distance to a circle that holds every goal estimates the remaining cost. */
function circleRound(goals: Goal[]): { middle: Vec3; radiusM: number } {
  const mean = (axis: number): number => goals.reduce((sum, { position }) => sum + position[axis], 0) / goals.length;
  const middle: Vec3 = [mean(0), mean(1), 0];
  const radiusM = Math.max(...goals.map(({ position, penaltyM }) => planarDistance(position, middle) - penaltyM));
  return { middle, radiusM };
}

function maxCostOf({ start, body }: Problem, goals: Goal[], middle: Vec3): number {
  // The estimate includes a goal's penalty, but furniture that keeps a goal from its target makes the way no less sure.
  const outwardsM = Math.min(...goals.map(({ nearer, penaltyM }) => (nearer ? penaltyM : 0)));
  return maxCost.timesStraight * planarDistance(start, middle) + maxCost.radii * body.radiusM + outwardsM;
}

/** With `maySqueeze` the robot may overlap obstacles, at a high cost, which shows where a closed way is closed. */
export function searchGrid(map: Costmap, problem: Problem, goals: Goal[], maySqueeze = false): Found | undefined {
  const { start, minRoomM, body } = problem;
  const { columns, cellM, roomM } = map;
  const { middle, radiusM } = circleRound(goals);
  const maxCostM = problem.mayExplore || maySqueeze ? Infinity : maxCostOf(problem, goals, middle);
  const far = goals.find(({ position }) => planarDistance(position, start) > problem.horizonM);
  const cheapestLast = goals.toSorted((a, b) => b.penaltyM - a.penaltyM);
  const goalIn = new Map(cheapestLast.map((goal) => [map.cellAt(goal.position[0], goal.position[1]), goal]));
  const isGoal = new Uint8Array(roomM.length);
  for (const cell of goalIn.keys()) isGoal[cell] = 1;
  const costsM = new Float32Array(roomM.length).fill(Infinity);
  const cameFrom = new Int32Array(roomM.length);
  const isDone = new Uint8Array(roomM.length);
  const open = new FlatQueue<number>();
  let best: { cell: number; goal: Goal; totalM: number } | undefined;

  function arrive(cell: number, goal: Goal): void {
    const totalM = costsM[cell] + goal.penaltyM + greed * map.distanceFrom(cell, goal.position);
    if (!best || totalM < best.totalM) best = { cell, goal, totalM };
  }

  /** From the horizon the path goes straight, which must not take it round the back of a wall. */
  const leadsOn = (cell: number, { position }: Goal): boolean =>
    barriersOf(problem).every((barrier) => !legsCross(map.pointOf(cell), position, ...barrier));

  function costPerM(cell: number, next: number): number {
    const fits = roomM[next] >= minRoomM || (isGoal[next] && roomM[next] > -cellM / 2);
    if (fits) return map.costAt(next);
    if (maySqueeze) return map.costAt(next) + squeezeCost * ((minRoomM - roomM[next]) / body.radiusM) ** 2;
    // A robot that is too near a thing may move away from it.
    const isLeaving = roomM[next] > roomM[cell] && !isGoal[cell];
    return isLeaving ? map.costAt(next) : Infinity;
  }

  function step(cell: number, next: number, lengthM: number): void {
    const throughM = costsM[cell] + costPerM(cell, next) * lengthM;
    const isCheaper = throughM < costsM[next];
    if (!isCheaper) return;
    const remainingM = Math.max(0, map.distanceFrom(next, middle) - radiusM);
    if (throughM + remainingM > maxCostM) return;
    costsM[next] = throughM;
    cameFrom[next] = cell;
    open.push(next, throughM + greed * remainingM);
  }

  const neighbours = [1, -1, columns, -columns, columns + 1, columns - 1, 1 - columns, -1 - columns];
  const lengthsM = neighbours.map((_, i) => (i < 4 ? cellM : Math.SQRT2 * cellM));
  const first = map.cellAt(start[0], start[1]);
  costsM[first] = 0;
  open.push(first, 0);
  while (open.length > 0) {
    if (best && best.totalM <= open.peekValue()!) break;
    const cell = open.pop()!;
    if (isDone[cell]) continue;
    isDone[cell] = 1;
    const isAtHorizon = map.distanceFrom(cell, start) > problem.horizonM;
    if (isAtHorizon && far && leadsOn(cell, far)) arrive(cell, far);
    else if (isGoal[cell]) arrive(cell, goalIn.get(cell)!);
    if (isAtHorizon) continue;
    for (let i = 0; i < neighbours.length; i++) {
      const next = cell + neighbours[i];
      if (!isDone[next]) step(cell, next, lengthsM[i]);
    }
  }
  if (!best) return undefined;
  const cells = [best.cell];
  while (cells.at(-1) !== first) cells.push(cameFrom[cells.at(-1)!]);
  return { cells: cells.toReversed(), costsM, goal: best.goal };
}

/** Replaces each run of cells by one straight leg, if that costs about the same and leaves about as much room. */
export function smooth(map: Costmap, problem: Problem, { cells, costsM, goal }: Found): Vec3[] {
  const { roomShare, waypointCostRadii, maxTries } = PLANNING.smoothing;
  const points = cells.map((cell) => map.pointOf(cell));
  const barriers = barriersOf(problem);

  function mayJoin(from: number, to: number, wantedM: number): boolean {
    const a = points[from];
    const b = points[to];
    if (barriers.some((barrier) => legsCross(a, b, ...barrier))) return false;
    const lengthM = planarDistance(a, b);
    const count = Math.ceil(lengthM / map.cellM);
    let budgetM = costsM[cells[to]] - costsM[cells[from]] + waypointCostRadii * problem.body.radiusM;
    for (let step = 1; step <= count; step++) {
      const cell = map.cellAt(a[0] + ((b[0] - a[0]) * step) / count, a[1] + ((b[1] - a[1]) * step) / count);
      budgetM -= (map.costAt(cell) * lengthM) / count;
      if (map.roomM[cell] < wantedM || budgetM < 0) return false;
    }
    return true;
  }

  const waypoints: Vec3[] = [];
  for (let from = 0, last = cells.length - 1; from < last;) {
    let farthest = from + 1;
    for (let to = from + 1, roomM = Math.min(problem.marginM, map.roomM[cells[from]]); to <= last; to++) {
      roomM = Math.min(roomM, map.roomM[cells[to]]);
      // Far ends of a leg are tried more sparsely.
      if (to < last && (to - from) % Math.ceil((to - from) / maxTries) !== 0) continue;
      if (mayJoin(from, to, Math.max(roomShare * roomM, Math.min(roomM, problem.minRoomM)))) farthest = to;
    }
    from = farthest;
    waypoints.push(points[from]);
  }
  return planarDistance(points.at(-1)!, goal.position) < map.cellM ? waypoints.slice(0, -1) : waypoints;
}
