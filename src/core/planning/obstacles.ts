// What a path must avoid, and the room that it leaves.
import { bottomOf, convexHull, footprint, topOf, type Polygon } from '../geometry/planar.ts';
import { distanceToLeg, distanceToPolygon, legToPolygon, planarDistance } from '../geometry/planar.ts';
import { lerp, plus, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { surfaceZ } from '../perception/plane.ts';
import { boxAt, isMoving } from '../tracking/track.ts';
import type { EngineOptions } from '../options.ts';
import { PLANNING } from './thresholds.ts';

export interface Obstacle {
  /** Absent for an occupied cell. */
  id?: number;
  now: Polygon;
  /** Everywhere it will be over the horizon; the same as `now` for a still thing. */
  swept: Polygon;
  velocity?: Vec3;
  bottom: number;
  top: number;
  /** A circle around `swept`, to skip it quickly. */
  centre: Vec3;
  reachM: number;
}

/** The robot as an upright cylinder that moves along the path. */
export interface Body {
  radiusM: number;
  halfHeightM: number;
  speed: number;
}

export function obstaclesOf(world: WorldModel, stampNs: bigint, { robot }: EngineOptions): Obstacle[] {
  const laterNs = stampNs + toNs(PLANNING.horizonS);
  const things = world.tracks.flatMap((track): Obstacle[] => {
    const box = boxAt(track, stampNs);
    if (robot.kind === 'mobile' && bottomOf(box) > surfaceZ(world.support, box.centre) + robot.height) return [];
    const now = footprint(box);
    const velocity = isMoving(track) ? track.velocity : undefined;
    const swept = velocity ? convexHull([...now, ...footprint(boxAt(track, laterNs))]) : now;
    const reachM = Math.max(...swept.map((corner) => planarDistance(corner, box.centre)));
    return [{ id: track.id, now, swept, velocity, bottom: bottomOf(box), top: topOf(box), centre: box.centre, reachM }];
  });
  const cells = world.occupied.map((centre) => ({
    now: [centre],
    swept: [centre],
    bottom: -Infinity,
    top: centre[2],
    centre,
    reachM: 0,
  }));
  return [...things, ...cells];
}

/** The part of a leg that is at the height of an obstacle. */
function partAtHeightOf(obstacle: Obstacle, a: Vec3, b: Vec3, { halfHeightM }: Body): [Vec3, Vec3] | undefined {
  const [low, high] = [obstacle.bottom - halfHeightM, obstacle.top + halfHeightM];
  if (Math.max(a[2], b[2]) < low || Math.min(a[2], b[2]) > high) return undefined;
  const clamp = (end: Vec3): Vec3 =>
    end[2] >= low && end[2] <= high ? end : lerp(a, b, (Math.max(low, Math.min(high, end[2])) - a[2]) / (b[2] - a[2]));
  return [clamp(a), clamp(b)];
}

/** The room between the body and an obstacle along a leg. Not exact once it is above `enoughM`. */
export function roomTo(obstacle: Obstacle, a: Vec3, b: Vec3, body: Body, enoughM = Infinity): number {
  const atLeastM = distanceToLeg(obstacle.centre, a, b) - obstacle.reachM - body.radiusM;
  if (atLeastM >= enoughM) return atLeastM;
  const part = partAtHeightOf(obstacle, a, b, body);
  return part ? legToPolygon(...part, obstacle.swept) - body.radiusM : Infinity;
}

export const hasRoomAt = (point: Vec3, obstacles: Obstacle[], body: Body, wantedM: number): boolean =>
  obstacles.every((obstacle) => roomTo(obstacle, point, point, body, wantedM) >= wantedM);

/** A robot that is already too near a thing, or in its path, may take a leg that brings it no nearer. */
export function canEscape(obstacle: Obstacle, start: Vec3, end: Vec3, body: Body, wantedM: number): boolean {
  if (roomTo(obstacle, start, start, body) >= wantedM) return false;
  const startM = distanceToPolygon(start, obstacle.now);
  // The leg is checked relative to the moving thing.
  const relativeEnd = obstacle.velocity ? plus(end, obstacle.velocity, -planarDistance(start, end) / body.speed) : end;
  const minM = Math.min(startM - PLANNING.escapeSlackRadii * body.radiusM, body.radiusM + wantedM);
  return startM > 0 && legToPolygon(start, relativeEnd, obstacle.now) >= minM && roomTo(obstacle, end, end, body) >= 0;
}

/** The minimum room along a path. NaN if there are no obstacles. */
export function clearanceOf(points: Vec3[], obstacles: Obstacle[], body: Body): number {
  let minM = Infinity;
  for (let leg = 1; leg < points.length; leg++)
    for (const obstacle of obstacles) minM = Math.min(minM, roomTo(obstacle, points[leg - 1], points[leg], body, minM));
  return minM < Infinity ? minM : NaN;
}
