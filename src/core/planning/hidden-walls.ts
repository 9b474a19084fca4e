// A straight wall goes on where something hides it, until floor is seen in its place.
import { distanceToLeg, planarDistance } from '../geometry/planar.ts';
import { atHeight, level, minus, plus, yawOf, type Vec3 } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { PLANNING } from './thresholds.ts';

const { binRad, minLengthM, maxGapM, toleranceM, maxHiddenM, stepM, heightM } = PLANNING.hiddenWalls;

/** The farthest point on each bearing, from right to left. The list starts and ends behind the eye. */
function profileOf(points: readonly Vec3[], eye: Vec3, ahead: Vec3): Vec3[] {
  const byBin = new Map<number, Vec3>();
  for (const point of points) {
    const turnRad = yawOf(minus(point, eye)) - yawOf(ahead);
    const bin = Math.round(Math.atan2(Math.sin(turnRad), Math.cos(turnRad)) / binRad);
    const known = byBin.get(bin);
    if (!known || planarDistance(point, eye) > planarDistance(known, eye)) byBin.set(bin, point);
  }
  return [...byBin].sort(([a], [b]) => a - b).map(([, point]) => point);
}

/** The direction of the straight run of points that ends at this index, if that run is long enough for a wall. */
function runEndingAt(profile: Vec3[], last: number): Vec3 | undefined {
  let first = last;
  while (planarDistance(profile[first], profile[last]) < minLengthM) {
    if (first === 0 || planarDistance(profile[first - 1], profile[first]) > maxGapM) return undefined;
    first--;
  }
  const run = profile.slice(first, last);
  const isStraight = run.every((point) => distanceToLeg(point, profile[first], profile[last]) < toleranceM);
  return isStraight ? level(minus(profile[last], profile[first])) : undefined;
}

function continuationsOf(profile: Vec3[], world: WorldModel): Vec3[] {
  return profile.flatMap((end, index) => {
    const next = profile.at(index + 1);
    const along = next && planarDistance(end, next) <= maxGapM ? undefined : runEndingAt(profile, index);
    const points: Vec3[] = [];
    for (let awayM = maxGapM; along && awayM < maxHiddenM; awayM += stepM) {
      const point = plus(end, along, awayM);
      if (world.groundAt(point) === 'seen') break;
      points.push(atHeight(point, end[2] + heightM));
    }
    return points;
  });
}

/** Points on the hidden parts of the walls that lie in the direction `ahead` of `eye`. */
export function hiddenWallsOf(walls: readonly Vec3[], eye: Vec3, ahead: Vec3, world: WorldModel): Vec3[] {
  const profile = profileOf(walls, eye, ahead);
  return [profile, profile.toReversed()].flatMap((ordered) => continuationsOf(ordered, world));
}
