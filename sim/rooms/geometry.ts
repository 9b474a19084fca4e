// The true geometry of a room, from above. It shares no code with the planner, so that it can judge it.
import type { PassingSide } from '../../src/core/contracts/messages.ts';
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Part, Volume } from '../solids.ts';
import { ROBOT, type FloorPose } from './robot.ts';
import type { Room } from './room.ts';

const CELL_M = 0.05;
const OUTLINE_STEPS = 40;

/** From a point to the outline of a solid or a pit; 0 inside. */
function gapTo({ shape, centre, size, yawRad = 0 }: Volume, x: number, y: number): number {
  const dx = x - centre[0];
  const dy = y - centre[1];
  if (shape !== 'box') return Math.max(0, Math.sqrt(dx * dx + dy * dy) - size[0] / 2);
  const along = Math.max(0, Math.abs(dx * Math.cos(yawRad) + dy * Math.sin(yawRad)) - size[0] / 2);
  const across = Math.max(0, Math.abs(dy * Math.cos(yawRad) - dx * Math.sin(yawRad)) - size[1] / 2);
  return Math.sqrt(along * along + across * across);
}

export const gapToAny = (solids: Volume[], x: number, y: number): number =>
  solids.reduce((gapM, solid) => Math.min(gapM, gapTo(solid, x, y)), Infinity);

/** From the robot's outline to the nearest solid; negative if they touch. */
export function gapFromBody(solids: Volume[], { x, y, yawRad }: FloorPose, { rectangle }: Room): number {
  if (!rectangle) return gapToAny(solids, x, y) - ROBOT.radiusM;
  const { frontM, backM, halfWidthM } = rectangle;
  const reachM = gapToAny(solids, x, y) + frontM + backM + halfWidthM;
  const near = solids.filter((solid) => gapTo(solid, x, y) < reachM);
  const shares = Array.from({ length: OUTLINE_STEPS + 1 }, (_, i) => i / OUTLINE_STEPS);
  const outline = shares.flatMap((share) => [
    ...[frontM, -backM].map((ahead) => [ahead, (2 * share - 1) * halfWidthM]),
    ...[halfWidthM, -halfWidthM].map((left) => [share * (frontM + backM) - backM, left]),
  ]);
  const cos = Math.cos(yawRad);
  const sin = Math.sin(yawRad);
  const gapM = Math.min(
    ...outline.map(([ahead, left]) => gapToAny(near, x + ahead * cos - left * sin, y + ahead * sin + left * cos)),
  );
  return gapM > 0 ? gapM : -Number.EPSILON;
}

/** What the body can touch: anything over 2 cm high that it cannot pass under. */
export const inBodyBand = ({ centre, size }: Volume): boolean =>
  centre[2] + size[2] / 2 > 0.02 && centre[2] - size[2] / 2 < ROBOT.heightM;

export const partsOf = (solids: Part[], name?: string): Part[] => solids.filter((solid) => solid.name === name);

/** A point's place relative to the line from the start to the obstacle: past it, and to its left. */
export function relativeToObstacle([ox, oy]: Vec3, x: number, y: number): { pastM: number; leftM: number } {
  const rangeM = Math.hypot(ox, oy);
  return { pastM: (x * ox + y * oy) / rangeM - rangeM, leftM: (y * ox - x * oy) / rangeM };
}

/** How far a trail winds round the obstacle. It is positive for a robot that passes on the left. */
export function windingRad([ox, oy]: Vec3, trail: { x: number; y: number }[]): number {
  const bearings = trail.map(({ x, y }) => Math.atan2(y - oy, x - ox));
  const turns = bearings.slice(1).map((bearing, i) => bearings[i] - bearing);
  return turns.reduce((sum, turn) => sum + Math.atan2(Math.sin(turn), Math.cos(turn)), 0);
}

/** The target's parts, or the destination as a point. */
export const endOf = ({ destination, solids, task }: Room): Volume[] =>
  destination ? [{ shape: 'cylinder', centre: [...destination, 0], size: [0, 0, 0] }] : partsOf(solids, task.target);

export function isWallBetween(room: Room, x: number, y: number): boolean {
  const [{ centre }] = endOf(room);
  const walls = partsOf(room.solids, 'wall').filter(inBodyBand);
  return Array.from({ length: 50 }, (_, i) => i / 50).some(
    (share) => gapToAny(walls, x + share * (centre[0] - x), y + share * (centre[1] - y)) === 0,
  );
}

/** A line from the obstacle that closes the other side. It is turned forwards if the way would not pass the obstacle. */
function fenceOf(room: Room, side: PassingSide, nearM: number): (x: number, y: number) => boolean {
  const obstacleAt = room.obstacleAt!;
  const sign = side === 'left' ? 1 : -1;
  const [endX, endY] = endOf(room)[0].centre;
  const end = relativeToObstacle(obstacleAt, endX, endY);
  const isLevel = sign * end.leftM < 0 && end.pastM < 0.5;
  const slope = isLevel ? (end.pastM - nearM - 0.5) / Math.abs(end.leftM) : 0;
  return (x, y) => {
    const { pastM, leftM } = relativeToObstacle(obstacleAt, x, y);
    return sign * leftM < 0 && Math.abs(pastM - slope * Math.abs(leftM)) < 2 * CELL_M * Math.hypot(1, slope);
  };
}

const STEPS = [-2, -1, 0, 1, 2]
  .flatMap((i) => [-2, -1, 0, 1, 2].map((j) => [i, j, Math.hypot(i, j) * CELL_M]))
  .filter(([i, j]) => i % 2 !== 0 || j % 2 !== 0);

/** The length of the shortest way on the room's side to within `nearM` of the end, for a disc of this radius. */
export function shortestWayM(room: Room, radiusM: number, nearM: number): number {
  const [minX, minY, maxX, maxY] = room.bounds;
  const columns = Math.ceil((maxX - minX) / CELL_M);
  const rows = Math.ceil((maxY - minY) / CELL_M);
  const blocking = [...room.solids.filter(inBodyBand), ...room.pits];
  const end = endOf(room);
  const isFenced = room.side && fenceOf(room, room.side, nearM);
  const isOpen = (x: number, y: number): boolean =>
    !isFenced?.(x, y) && blocking.every((solid) => gapTo(solid, x, y) >= radiusM);

  // Dijkstra's search, with one bucket for each cell's length of way.
  const open = new Int8Array(columns * rows);
  const costM = new Float32Array(columns * rows).fill(Infinity);
  const start = Math.round(-minY / CELL_M) * columns + Math.round(-minX / CELL_M);
  const buckets = [[start]];
  costM[start] = 0;
  for (let at = 0; at < buckets.length; at++) {
    for (const cell of buckets[at] ?? []) {
      const column = cell % columns;
      const x = minX + column * CELL_M;
      const y = minY + Math.floor(cell / columns) * CELL_M;
      if (gapToAny(end, x, y) <= nearM && !isWallBetween(room, x, y)) return costM[cell];
      for (const [i, j, stepM] of STEPS) {
        const next = cell + j * columns + i;
        if (column + i < 0 || column + i >= columns || !(costM[cell] + stepM < costM[next] - 1e-4)) continue;
        open[next] ||= isOpen(x + i * CELL_M, y + j * CELL_M) ? 1 : -1;
        if (open[next] < 0) continue;
        costM[next] = costM[cell] + stepM;
        (buckets[Math.max(at + 1, Math.floor(costM[next] / CELL_M))] ??= []).push(next);
      }
    }
  }
  return Infinity;
}
