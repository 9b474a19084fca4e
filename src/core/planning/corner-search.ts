// The shortest route by the corners of the things in the constraint. This is no global planner: it does not go round walls.
import { distanceToLeg, legsCross, planarDistance, type Polygon } from '../geometry/planar.ts';
import { atHeight, distance, leftOf, level, minus, plus, scaled, type Vec3 } from '../geometry/rigid.ts';
import { escapes, roomTo, type Body, type Obstacle } from './obstacles.ts';

export interface Goal {
  position: Vec3;
  /** Added to a route's length when goals are compared. */
  penaltyM: number;
}

export interface Problem {
  start: Vec3;
  goals: Goal[];
  obstacles: Obstacle[];
  body: Body;
  /** A axis that may not be crossed: it closes the other side of the obstacle. */
  barrier?: [Vec3, Vec3];
  /** The room beyond which there is no need to keep away: the task's standoff. */
  maxMarginM: number;
}

export interface Route {
  vias: Vec3[];
  goalIndex: number;
  /** The room that it was planned with. */
  marginM: number;
}

/** As shares of the radius: the widest that leaves a way is taken. */
const MARGINS = [0.8, 0.4, 0.15];
/** Legs may use up some of the margin, so that a corner can be passed without touching it exactly. */
export const PLANNED_SHARE = 0.6;
const MAX_THINGS = 10;

export function legIsClear({ start, obstacles, body, barrier }: Problem, a: Vec3, b: Vec3, wantedM: number): boolean {
  if (barrier && legsCross(a, b, ...barrier)) return false;
  return obstacles.every(
    (obstacle) =>
      roomTo(obstacle, a, b, body, wantedM) >= wantedM || (a === start && escapes(obstacle, a, b, body, wantedM)),
  );
}

/** Each corner of a rectangle grown by `gapM`, and the two ends of that corner cut off, for tight places. */
function cornersOf(rectangle: Polygon, gapM: number): Vec3[] {
  return rectangle.flatMap((corner, i) => {
    const first = scaled(leftOf(level(minus(rectangle[(i + 1) % 4], corner))), -gapM);
    const second = scaled(leftOf(first), -1);
    const cut = Math.SQRT2 - 1;
    return [
      plus(plus(corner, first), second),
      plus(plus(corner, first), second, cut),
      plus(plus(corner, second), first, cut),
    ];
  });
}

/** A* over the visibility graph; a leg is checked only when it would improve on a known constraint. */
function search(problem: Problem, marginM: number): Route | undefined {
  const { start, goals, obstacles, body } = problem;
  const wantedM = PLANNED_SHARE * marginM;
  const isFree = (point: Vec3): boolean =>
    obstacles.every((obstacle) => roomTo(obstacle, point, point, body, wantedM) >= wantedM);
  const ends = goals.map((goal, goalIndex) => ({ ...goal, goalIndex })).filter(({ position }) => isFree(position));
  if (ends.length === 0) return undefined;

  const offPath = (obstacle: Obstacle): number =>
    distanceToLeg(obstacle.centre, start, ends[0].position) - obstacle.reachM;
  const things = obstacles
    .filter(({ id }) => id !== undefined)
    .sort((a, b) => offPath(a) - offPath(b))
    .slice(0, MAX_THINGS);
  // Corners come from where a thing is now: going round the far end of its path would be racing it.
  const corners = things
    .flatMap(({ now }) => cornersOf(now, body.radiusM + marginM))
    .map((corner) => atHeight(corner, ends[0].position[2]));
  const nodes = [
    { position: start, penaltyM: 0, goalIndex: -1 },
    ...corners.filter(isFree).map((position) => ({ position, penaltyM: body.radiusM / 2, goalIndex: -1 })),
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
      if (throughM < costM[next] && legIsClear(problem, nodes[at].position, nodes[next].position, wantedM))
        [costM[next], cameFrom[next]] = [throughM, at];
    }
  }
}

function marginsOf({ body, maxMarginM }: Problem): number[] {
  return [...new Set(MARGINS.map((share) => Math.min(share * body.radiusM, maxMarginM)))];
}

export function planAround(problem: Problem): Route | undefined {
  for (const marginM of marginsOf(problem)) {
    const route = search(problem, marginM);
    if (route) return route;
  }
  return undefined;
}

/** For an arm: up, across and down. Going over an obstacle takes neither side, so the barrier does not apply. */
export function planOver(problem: Problem): Route | undefined {
  const { start, goals, obstacles, body } = problem;
  const open = { ...problem, barrier: undefined };
  const cost = ({ position, penaltyM }: Goal): number => planarDistance(start, position) + penaltyM;
  const flat = { ...body, halfHeightM: Infinity };
  for (const marginM of marginsOf(problem)) {
    for (const goal of goals.toSorted((a, b) => cost(a) - cost(b))) {
      const beneath = obstacles.filter((obstacle) => roomTo(obstacle, start, goal.position, flat, marginM) < marginM);
      // Lowest first: something that hangs overhead is passed under.
      const heights = [
        ...new Set(beneath.map(({ top }) => Math.ceil((top + body.halfHeightM + marginM) * 50) / 50)),
      ].sort((a, b) => a - b);
      for (const z of [-Infinity, ...heights].map((height) => Math.max(height, start[2], goal.position[2]))) {
        const vias = [start, goal.position].filter((end) => z - end[2] > 1e-3).map((end) => atHeight(end, z));
        const points = [start, ...vias, goal.position];
        const clear = points.slice(1).every((point, i) => legIsClear(open, points[i], point, PLANNED_SHARE * marginM));
        if (clear) return { vias, goalIndex: goals.indexOf(goal), marginM };
      }
    }
  }
  return undefined;
}
