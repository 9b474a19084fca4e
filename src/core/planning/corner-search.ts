// Finds the shortest path around the corners of nearby things. It does not go around walls.
import { distanceToLeg, legsCross, planarDistance, type Polygon } from '../geometry/planar.ts';
import { atHeight, distance, leftOf, level, minus, plus, scaled, type Vec3 } from '../geometry/rigid.ts';
import { canEscape, hasRoomAt, roomTo, type Body, type Obstacle } from './obstacles.ts';
import { PLANNING } from './thresholds.ts';

export interface Goal {
  position: Vec3;
  /** Added to a path's length when goals are compared. */
  penaltyM: number;
}

export interface Problem {
  start: Vec3;
  goals: Goal[];
  obstacles: Obstacle[];
  body: Body;
  /** A line that may not be crossed: it closes the other side of the obstacle. */
  barrier?: [Vec3, Vec3];
  /** The task's standoff. No wider margin is needed. */
  maxMarginM: number;
}

export interface Path {
  vias: Vec3[];
  goalIndex: number;
  marginM: number;
  /** An arm goes over the obstacles, not around them. */
  goesOver?: boolean;
}

const { margin, search, over } = PLANNING;

function isLegClear({ start, obstacles, body, barrier }: Problem, a: Vec3, b: Vec3, wantedM: number): boolean {
  if (barrier && legsCross(a, b, ...barrier)) return false;
  return obstacles.every(
    (obstacle) =>
      roomTo(obstacle, a, b, body, wantedM) >= wantedM || (a === start && canEscape(obstacle, a, b, body, wantedM)),
  );
}

export const isPathClear = (problem: Problem, points: Vec3[], wantedM: number): boolean =>
  points.slice(1).every((point, i) => isLegClear(problem, points[i], point, wantedM));

/** Each corner of a rectangle grown by `gapM`, and the two ends of that corner cut off, for tight places. */
function cornersOf(rectangle: Polygon, gapM: number): Vec3[] {
  return rectangle.flatMap((corner, i) => {
    const first = scaled(leftOf(level(minus(rectangle[(i + 1) % 4], corner))), -gapM);
    const second = scaled(leftOf(first), -1);
    const cut = Math.SQRT2 - 1;
    const [firstOut, secondOut] = [plus(corner, first), plus(corner, second)];
    return [plus(firstOut, second), plus(firstOut, second, cut), plus(secondOut, first, cut)];
  });
}

/** A* over the visibility graph; a leg is checked only if it would shorten a known path. */
function aStar(problem: Problem, marginM: number): Path | undefined {
  const { start, goals, obstacles, body } = problem;
  const wantedM = margin.newShare * marginM;
  const isFree = (point: Vec3): boolean => hasRoomAt(point, obstacles, body, wantedM);
  const ends = goals.map((goal, goalIndex) => ({ ...goal, goalIndex })).filter(({ position }) => isFree(position));
  if (ends.length === 0) return undefined;

  const offPath = (obstacle: Obstacle): number =>
    distanceToLeg(obstacle.centre, start, ends[0].position) - obstacle.reachM;
  const things = obstacles
    .filter(({ id }) => id !== undefined)
    .sort((a, b) => offPath(a) - offPath(b))
    .slice(0, search.maxThings);
  // Corners come from a thing's present position, so that the robot does not try to cross in front of it.
  const corners = things
    .flatMap(({ now }) => cornersOf(now, body.radiusM + marginM))
    .map((corner) => atHeight(corner, ends[0].position[2]));
  const viaPenaltyM = search.viaPenaltyRadii * body.radiusM;
  const nodes = [
    { position: start, penaltyM: 0, goalIndex: -1 },
    ...corners.filter(isFree).map((position) => ({ position, penaltyM: viaPenaltyM, goalIndex: -1 })),
    ...ends,
  ];
  const remainingM = nodes.map(({ position, goalIndex }) =>
    goalIndex >= 0 ? 0 : Math.min(...ends.map((end) => distance(position, end.position))),
  );
  const costM = nodes.map((_, i): number => (i === 0 ? 0 : Infinity));
  const cameFrom = nodes.map(() => 0);
  const open = new Set(nodes.keys());

  for (;;) {
    const at = [...open].reduce((a, b) => (costM[b] + remainingM[b] < costM[a] + remainingM[a] ? b : a));
    if (costM[at] === Infinity) return undefined;
    if (nodes[at].goalIndex >= 0) {
      const vias: Vec3[] = [];
      for (let via = cameFrom[at]; via !== 0; via = cameFrom[via]) vias.unshift(nodes[via].position);
      return { vias, goalIndex: nodes[at].goalIndex, marginM };
    }
    open.delete(at);
    for (const next of open) {
      const throughM = costM[at] + distance(nodes[at].position, nodes[next].position) + nodes[next].penaltyM;
      if (throughM < costM[next] && isLegClear(problem, nodes[at].position, nodes[next].position, wantedM))
        [costM[next], cameFrom[next]] = [throughM, at];
    }
  }
}

function marginsOf({ body, maxMarginM }: Problem): number[] {
  return [...new Set(margin.radii.map((share) => Math.min(share * body.radiusM, maxMarginM)))];
}

export function planAround(problem: Problem): Path | undefined {
  for (const marginM of marginsOf(problem)) {
    const path = aStar(problem, marginM);
    if (path) return path;
  }
  return undefined;
}

const roundUp = (z: number): number => Math.ceil(z * over.stepsPerM) / over.stepsPerM;

/** For an arm: up, across and down. Going over an obstacle takes neither side, so the barrier does not apply. */
export function planOver(problem: Problem): Path | undefined {
  const { start, goals, obstacles, body } = problem;
  const open = { ...problem, barrier: undefined };
  const cost = ({ position, penaltyM }: Goal): number => planarDistance(start, position) + penaltyM;
  const flat = { ...body, halfHeightM: Infinity };
  for (const marginM of marginsOf(problem)) {
    for (const goal of goals.toSorted((a, b) => cost(a) - cost(b))) {
      const beneath = obstacles.filter((obstacle) => roomTo(obstacle, start, goal.position, flat, marginM) < marginM);
      // Lowest first, so that the arm passes under what hangs overhead.
      const tops = beneath.map(({ top }) => roundUp(top + body.halfHeightM + marginM));
      const heights = [...new Set(tops)].sort((a, b) => a - b);
      for (const z of [-Infinity, ...heights].map((height) => Math.max(height, start[2], goal.position[2]))) {
        const vias = [start, goal.position].filter((end) => z - end[2] > 1e-3).map((end) => atHeight(end, z));
        const points = [start, ...vias, goal.position];
        if (isPathClear(open, points, margin.newShare * marginM))
          return { vias, goalIndex: goals.indexOf(goal), marginM, goesOver: true };
      }
    }
  }
  return undefined;
}
