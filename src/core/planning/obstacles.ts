// What a path must avoid, and the room that it leaves.
import { bottomOf, convexHull, footprint, spanOf, topOf, type Polygon } from '../geometry/planar.ts';
import { distanceToLeg, distanceToPolygon, legToPolygon, planarDistance } from '../geometry/planar.ts';
import { length, lerp, plus, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { isOfArm } from '../perception/own-body.ts';
import { surfaceZ } from '../perception/plane.ts';
import { boxAt, isMoving, type Track } from '../tracking/track.ts';
import type { Body, Situation } from './goals.ts';
import { slicesOf, type Prism } from './slices.ts';
import { tableTops } from './table-tops.ts';
import { PLANNING } from './thresholds.ts';

/** A moving thing that is avoided by timing, as a circle. */
export interface Mover {
  id: number;
  centre: Vec3;
  velocity: Vec3;
  radiusM: number;
}

export interface Obstacles {
  /** Points from the grid. Each stands for a column from the ground up to its z. */
  points: readonly Vec3[];
  prisms: Prism[];
  movers: Mover[];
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

export function obstaclesOf(situation: Situation): Obstacles {
  const { world, spec, fixedFromBase, target, obstacle, avoid } = situation;
  const { robot } = situation.options;
  const { horizonS, minTimedSpeed, maxSpanM, cellsAroundM } = PLANNING.movers;
  const base = fixedFromBase.translation;
  const roles = [target, obstacle, avoid].map((thing) => thing?.id);
  const found: Obstacles = {
    points: [
      ...world.occupied,
      ...world.drops,
      ...tableTops(situation).flatMap((top) => pointsAround(top, robot.radius / 2)),
    ],
    prisms: [],
    movers: [],
    guesses: [],
  };

  const isHidden = (point: Vec3): boolean => world.groundAt(point) === 'hidden';
  const isUnseen = (point: Vec3): boolean =>
    world.groundAt(point) !== 'seen' && planarDistance(point, base) > robot.radius;
  function guess(outline: Polygon, isLikely: (point: Vec3) => boolean): void {
    found.guesses.push(...pointsAround(outline, robot.radius / 3).filter(isLikely));
  }

  function add(track: Track): void {
    const { id, velocity } = track;
    const stampNs = predictionTime(track, situation.stampNs);
    const box = boxAt(track, stampNs);
    const now = footprint(box);
    const covered = isMoving(track) ? convexHull([...now, ...footprint(boxAt(track, stampNs + toNs(horizonS)))]) : now;
    const prism = { id, outline: covered, bottom: bottomOf(box), top: topOf(box) };
    if (robot.kind === 'arm') {
      if (isOfArm(track.samples, world.armVoxels)) return;
      return void found.prisms.push(...((!isMoving(track) && slicesOf(id, world)) || [prism]));
    }
    if (prism.bottom > surfaceZ(world.support, box.centre) + robot.height) return;
    // A large thing that seems to move, and is no part of the task, is a wall that is coming into view.
    if (!isMoving(track) || (spanOf(box) > maxSpanM && !roles.includes(id))) {
      // A lidar's own clusters are in the grid. A named table is not, apart from its legs.
      if (track.placedBy && track.isPart) found.prisms.push(prism);
      else if (id === obstacle?.id || spanOf(box) <= maxSpanM) guess(now, isUnseen);
      // The box of a large target may take in free floor in front of it.
      else if (roles.includes(id)) guess(now, isHidden);
      // The obstacle is passed closely, and its box is only an estimate where its shadow hides the floor.
      if (id === obstacle?.id)
        guess(footprint({ ...box, size: plus(box.size, [2, 2, 0], PLANNING.shadowRadii * robot.radius) }), isHidden);
      return;
    }
    // A thing that has long been out of view has gone or has stopped, so waiting for it would never end.
    if (stampNs < situation.stampNs && distanceToPolygon(base, covered) < 2 * robot.radius)
      return guess(now, (point) => planarDistance(point, base) > 2 * robot.radius);
    const isFast = length(velocity) > minTimedSpeed && !roles.includes(id) && stampNs === situation.stampNs;
    const isInItsWay = distanceToPolygon(base, covered) < robot.radius;
    if (isFast || isInItsWay) found.movers.push({ id, centre: box.centre, velocity, radiusM: spanOf(box) / 2 });
    if (!isFast) return void found.prisms.push(isInItsWay ? { ...prism, outline: now } : prism);
    // A wall or a drop that it walks along is not its own.
    const ownM = spanOf(box) / 2 + cellsAroundM;
    const own = new Set(world.fresh.filter((point) => planarDistance(point, track.box.centre) < ownM));
    found.points = found.points.filter((point) => !own.has(point));
  }
  for (const track of world.tracks) if (spec.end !== 'placement' || track.id !== target?.id) add(track);
  return found;
}

/** The part of a leg that is at the height of an obstacle. */
function partAtHeight(bottom: number, top: number, a: Vec3, b: Vec3, { halfHeightM }: Body): [Vec3, Vec3] | undefined {
  const [low, high] = [bottom - halfHeightM, top + halfHeightM];
  if (Math.max(a[2], b[2]) < low || Math.min(a[2], b[2]) > high) return undefined;
  const clamp = (end: Vec3): Vec3 =>
    end[2] >= low && end[2] <= high ? end : lerp(a, b, (Math.max(low, Math.min(high, end[2])) - a[2]) / (b[2] - a[2]));
  return [clamp(a), clamp(b)];
}

/**
 * The least room between the body and the obstacles along a leg. With `isLeaving`, what the leg only moves away from
 * does not count, so that a robot that is already too near a thing can leave it.
 */
export function roomAlong(
  { points, prisms }: Pick<Obstacles, 'points' | 'prisms'>,
  [a, b]: [Vec3, Vec3],
  body: Body,
  isLeaving = false,
): number {
  const slackM = PLANNING.escapeSlackRadii * body.radiusM;
  let minM = Infinity;
  const { 0: x, 1: y } = a;
  const [dx, dy] = [b[0] - x, b[1] - y];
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

/** The least room along a path. NaN if there are no obstacles. */
export function clearanceOf(path: Vec3[], obstacles: Pick<Obstacles, 'points' | 'prisms'>, body: Body): number {
  const minM = Math.min(...path.slice(1).map((point, i) => roomAlong(obstacles, [path[i], point], body)));
  return minM < Infinity ? minM : NaN;
}
