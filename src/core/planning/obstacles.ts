// What a path must avoid, and the room that it leaves.
import { bottomOf, convexHull, distanceToLeg, distanceToPolygon, footprint, legToPolygon } from '../geometry/index.ts';
import { getOrCreate, lerp, planarDistance, toNs, topOf } from '../geometry/index.ts';
import type { Leg, Polygon, Vec3 } from '../geometry/index.ts';
import { boxAt, isMoving, type Track } from '../tracking/index.ts';
import type { Body, Situation } from './goals.ts';
import { roomToDrive } from './rectangle.ts';
import { PLANNING } from './thresholds.ts';

/** A thing that is avoided by its box: all that an arm must avoid, and what the grid cannot hold. */
export interface Prism {
  id: number;
  /** For a moving thing, everywhere that it will be within the horizon. */
  outline: Polygon;
  bottom: number;
  top: number;
}

/** What is avoided by timing, and not by a way round it. */
export interface Mover {
  id: number;
  centre: Vec3;
  velocity: Vec3;
  radiusM: number;
}

interface Solids {
  /** Points from the grid. Each stands for a column from the ground up to its z. */
  points: readonly Vec3[];
  prisms: Prism[];
}

export interface Obstacles extends Solids {
  movers: Mover[];
  /** Cells that will soon be free again. The robot stops short of them. */
  passing: readonly Vec3[];
  /** Points where the unseen back of a thing is likely to be. They are avoided if there is a way. */
  guesses: Vec3[];
}

export const pointsAround = (outline: Polygon, spacingM: number): Vec3[] =>
  outline.flatMap((from, i) => {
    const to = outline[(i + 1) % outline.length];
    const count = Math.ceil(planarDistance(from, to) / spacingM);
    return Array.from({ length: count }, (_, step) => lerp(from, to, step / count));
  });

/** A thing that is out of view for long may have stopped, and a path around its prediction would run away with it. */
export function predictionTime({ lastSeenNs }: Track, stampNs: bigint): bigint {
  const latestNs = lastSeenNs + toNs(PLANNING.movers.horizonS);
  return stampNs < latestNs ? stampNs : latestNs;
}

/** Takes in where a moving thing will be. */
export function prismOf(track: Track, nowNs: bigint): Prism {
  const stampNs = predictionTime(track, nowNs);
  const box = boxAt(track, stampNs);
  const later = boxAt(track, stampNs + toNs(PLANNING.movers.horizonS));
  const outline = isMoving(track) ? convexHull([...footprint(box), ...footprint(later)]) : footprint(box);
  return { id: track.id, outline, bottom: bottomOf(box), top: topOf(box) };
}

export function gridPointsOf({ world, options }: Pick<Situation, 'world' | 'options'>): Vec3[] {
  const tops = world.inferred.flatMap((top) => pointsAround(top, options.robot.radius / 2));
  return [...world.occupied, ...world.drops, ...tops, ...(world.mapWalls ?? [])];
}

/** The part of a leg that is at the height of an obstacle. */
function partAtHeight(bottom: number, top: number, a: Vec3, b: Vec3, { halfHeightM }: Body): Leg | undefined {
  const low = bottom - halfHeightM;
  const high = top + halfHeightM;
  if (Math.max(a[2], b[2]) < low || Math.min(a[2], b[2]) > high) return undefined;
  const clamp = (end: Vec3): Vec3 =>
    end[2] >= low && end[2] <= high ? end : lerp(a, b, (Math.max(low, Math.min(high, end[2])) - a[2]) / (b[2] - a[2]));
  return [clamp(a), clamp(b)];
}

/**
 * The least room between the body and the obstacles along a leg. With `isLeaving`, what the leg only moves away from
 * does not count, so that a robot that is already too near a thing can leave it.
 */
export function roomAlong({ points, prisms }: Solids, [a, b]: Leg, body: Body, isLeaving = false): number {
  const slackM = PLANNING.escapeSlackRadii * body.radiusM;
  let minM = Infinity;
  const { 0: x, 1: y } = a;
  const dx = b[0] - x;
  const dy = b[1] - y;
  const perLength2 = 1 / (dx * dx + dy * dy || 1);
  for (let i = 0; i < points.length; i++) {
    // As `distanceToLeg`, which is too slow for every cell of the grid.
    const point = points[i];
    const along = ((point[0] - x) * dx + (point[1] - y) * dy) * perLength2;
    const share = along < 0 ? 0 : along > 1 ? 1 : along;
    const offX = x + share * dx - point[0];
    const offY = y + share * dy - point[1];
    if (offX * offX + offY * offY >= minM * minM) continue;
    let awayM = Math.sqrt(offX * offX + offY * offY);
    if (body.halfHeightM < Infinity) {
      const part = partAtHeight(-Infinity, point[2], a, b, body);
      awayM = part ? distanceToLeg(point, ...part) : Infinity;
    }
    if (awayM < minM && !(isLeaving && awayM > planarDistance(point, a) - slackM)) minM = awayM;
  }
  for (const { outline, bottom, top } of prisms) {
    const part = partAtHeight(bottom, top, a, b, body);
    const awayM = part ? legToPolygon(...part, outline) : Infinity;
    const isLeft = isLeaving && part?.[0] === a && awayM > Math.max(0, distanceToPolygon(a, outline) - slackM);
    if (!isLeft) minM = Math.min(minM, awayM);
  }
  return minM - body.radiusM;
}

const allPoints = new WeakMap<Solids, Vec3[]>();

/** With the outlines of the prisms, for a robot that has a footprint. Every leg of every path asks for them. */
const allPointsOf = (solids: Solids, { radiusM }: Body): readonly Vec3[] =>
  getOrCreate(allPoints, solids, () =>
    solids.points.concat(solids.prisms.flatMap(({ outline }) => pointsAround(outline, radiusM / 4))),
  );

/** The least room on a leg for either shape of robot. One with a footprint first turns to the leg from `fromYawRad`. */
export function roomOnLeg(
  solids: Solids,
  leg: Leg,
  fromYawRad: number | undefined,
  body: Body,
  isLeaving: boolean,
): number {
  if (!body.rectangle) return roomAlong(solids, leg, body, isLeaving);
  return roomToDrive(allPointsOf(solids, body), leg, fromYawRad, body.rectangle, isLeaving);
}

/** The least room along a path. NaN if there are no obstacles. */
export function clearanceOf(path: Vec3[], obstacles: Solids, body: Body): number {
  const minM = Math.min(...path.slice(1).map((point, i) => roomAlong(obstacles, [path[i], point], body)));
  return minM < Infinity ? minM : NaN;
}
