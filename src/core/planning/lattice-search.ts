// A* over cells and headings, for a robot that fits a gap but cannot turn in it. It drives forwards, and turns on the spot.
import FlatQueue from 'flatqueue';
import { legsCross, minBy, planarDistance, type Vec3 } from '../geometry/index.ts';
import type { Rectangle } from '../perception/index.ts';
import type { Costmap } from './costmap.ts';
import type { Goal } from './goals.ts';
import { barriersOf, type Problem } from './problem.ts';
import { turnRadiusOf } from './rectangle.ts';
import { PLANNING } from './thresholds.ts';

/** The steps of a quarter turn, in cells. */
const QUARTER = [
  [1, 0],
  [2, 1],
  [1, 1],
  [1, 2],
];
const STEPS = [0, 1, 2, 3].flatMap((turns) =>
  QUARTER.map(
    ([x, y]) =>
      [
        [x, y],
        [-y, x],
        [-x, -y],
        [y, -x],
      ][turns],
  ),
);
const YAWS_RAD = STEPS.map(([x, y]) => Math.atan2(y, x));
const HEADINGS = STEPS.length;

const { greed, turnCostRadii, tightCost, maxStates } = PLANNING.lattice;

/** Circles that fill the rectangle: large ones along its middle, and small ones in its corners. */
function circlesOf({ frontM, backM, halfWidthM }: Rectangle): { x: number; y: number; radiusM: number }[] {
  const radiusM = Math.min(halfWidthM, (frontM + backM) / 2);
  const lengthM = frontM + backM - 2 * radiusM;
  const count = Math.ceil(lengthM / (radiusM / 2)) + 1;
  const sides = [...new Set([radiusM - halfWidthM, halfWidthM - radiusM])];
  const middle = Array.from({ length: count }, (_, i) => radiusM - backM + (lengthM * i) / (count - 1 || 1));
  const corners = [0, radiusM / 2].flatMap((insetM) =>
    [frontM - insetM, insetM - backM].flatMap((x) =>
      [-1, 1].map((sign) => ({ x, y: sign * (halfWidthM - insetM), radiusM: insetM })),
    ),
  );
  return [...middle.flatMap((x) => sides.map((y) => ({ x, y, radiusM }))), ...corners];
}

/** Gives the room of the robot in a cell, with a heading. Each half of a heading is one too, for the turns. */
function roomReader(map: Costmap, rectangle: Rectangle): (cell: number, halfHeading: number) => number {
  const circles = circlesOf(rectangle);
  const beyondM = turnRadiusOf(rectangle) - rectangle.halfWidthM;
  const offsets = Array.from({ length: 2 * HEADINGS }, (_, half) => {
    const [from, to] = [half >> 1, ((half + 1) >> 1) % HEADINGS].map((heading) => YAWS_RAD[heading]);
    const yawRad = Math.atan2(Math.sin(from) + Math.sin(to), Math.cos(from) + Math.cos(to));
    const cos = Math.cos(yawRad) / map.cellM;
    const sin = Math.sin(yawRad) / map.cellM;
    return circles.map(({ x, y }) => Math.round(x * sin + y * cos) * map.columns + Math.round(x * cos - y * sin));
  });
  return (cell, halfHeading) => {
    if (map.roomM[cell] > beyondM + rectangle.halfWidthM) return rectangle.halfWidthM;
    let roomM = Infinity;
    for (let i = 0; i < circles.length; i++)
      roomM = Math.min(roomM, map.roomM[cell + offsets[halfHeading][i]] + rectangle.halfWidthM - circles[i].radiusM);
    return roomM;
  };
}

/** The places at which the robot turns, and the goal. */
export function searchLattice(
  map: Costmap,
  problem: Problem,
  goals: Goal[],
): { corners: Vec3[]; goal: Goal } | undefined {
  const { start, startYawRad, minRoomM, marginM, body, horizonM } = problem;
  const roomAt = roomReader(map, body.rectangle!);
  const goalIn = new Map(
    goals
      .toSorted((a, b) => b.penaltyM - a.penaltyM)
      .map((goal) => [map.cellAt(goal.position[0], goal.position[1]), goal]),
  );
  const aim = minBy(goals, ({ penaltyM, position }) => penaltyM + planarDistance(position, start));
  const isFar = planarDistance(aim.position, start) > horizonM;
  const costsM = new Float32Array(map.roomM.length * HEADINGS).fill(Infinity);
  const cameFrom = new Int32Array(costsM.length);
  const isDone = new Uint8Array(costsM.length);
  const open = new FlatQueue<number>();

  function reach(from: number, cell: number, heading: number, roomM: number, lengthM: number): void {
    const state = cell * HEADINGS + heading;
    // A robot that is too near a thing may move so that it gains room.
    const fits = roomM >= minRoomM || roomM > roomAt((from / HEADINGS) | 0, 2 * (from % HEADINGS));
    const tightness = Math.max(0, 1 - roomM / marginM);
    const throughM = costsM[from] + lengthM * (map.costAt(cell) + tightCost * tightness ** 2);
    if (!fits || !(throughM < costsM[state])) return;
    costsM[state] = throughM;
    cameFrom[state] = from;
    open.push(state, throughM + greed * map.distanceFrom(cell, aim.position));
  }

  function goalAt(cell: number): Goal | undefined {
    if (map.distanceFrom(cell, start) <= horizonM) return goalIn.get(cell);
    const leadsOn = barriersOf(problem).every((barrier) => !legsCross(map.pointOf(cell), aim.position, ...barrier));
    return isFar && leadsOn ? aim : undefined;
  }

  const firstHeading = minBy([...YAWS_RAD.keys()], (heading) => -Math.cos(YAWS_RAD[heading] - startYawRad));
  const first = map.cellAt(start[0], start[1]) * HEADINGS + firstHeading;
  costsM[first] = 0;
  open.push(first, 0);
  for (let count = 0; open.length > 0 && count < maxStates; count++) {
    const state = open.pop()!;
    if (isDone[state]) continue;
    isDone[state] = 1;
    const cell = (state / HEADINGS) | 0;
    const heading = state % HEADINGS;
    const goal = goalAt(cell);
    if (goal)
      return { corners: [...cornersBefore(state, first, cameFrom, map), ...(isFar ? [map.pointOf(cell)] : [])], goal };
    const [x, y] = STEPS[heading];
    const next = cell + y * map.columns + x;
    const between = cell + Math.trunc(y / 2) * map.columns + Math.trunc(x / 2);
    if (map.costAt(between) < Infinity)
      reach(state, next, heading, roomAt(next, 2 * heading), Math.hypot(x, y) * map.cellM);
    for (const turn of [1, HEADINGS - 1]) {
      const turned = (heading + turn) % HEADINGS;
      const midway = turn === 1 ? 2 * heading + 1 : 2 * turned + 1;
      reach(
        state,
        cell,
        turned,
        Math.min(roomAt(cell, midway), roomAt(cell, 2 * turned)),
        turnCostRadii * body.radiusM,
      );
    }
  }
  return undefined;
}

function cornersBefore(last: number, first: number, cameFrom: Int32Array, map: Costmap): Vec3[] {
  const cellOf = (state: number): number => (state / HEADINGS) | 0;
  const cells = new Set<number>();
  for (let state = last; state !== first; state = cameFrom[state])
    if (cellOf(state) === cellOf(cameFrom[state]) && cellOf(state) !== cellOf(first)) cells.add(cellOf(state));
  return [...cells].reverse().map((cell) => map.pointOf(cell));
}
