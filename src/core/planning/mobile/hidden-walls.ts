// The parts of walls that have not been seen: behind something that hides them, or beyond the picture's edge.
import { atHeight, distanceToLeg, distanceToPolygon, footprint, level, minus } from '../../geometry/index.ts';
import { planarDistance, plus, spanOf, topOf, wrapAngle, yawOf } from '../../geometry/index.ts';
import type { Leg, Vec3 } from '../../geometry/index.ts';
import { MAPPING, type WorldModel } from '../../mapping/index.ts';
import { isOutOfView } from '../../perception/index.ts';
import type { Situation } from '../goals.ts';
import type { Placed } from '../sides.ts';
import { PLANNING } from '../thresholds.ts';

const { binRad, minLengthM, maxGapM, toleranceM, maxHiddenM, stepM, heightM, aboveOwnM, againstM } =
  PLANNING.hiddenWalls;

/** The farthest point on each bearing, from right to left. The list starts and ends behind the eye. */
function profileOf(points: readonly Vec3[], eye: Vec3, ahead: Vec3): Vec3[] {
  const byBin = new Map<number, Vec3>();
  for (const point of points) {
    const turnRad = yawOf(minus(point, eye)) - yawOf(ahead);
    const bin = Math.round(wrapAngle(turnRad) / binRad);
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

/** A straight wall goes on until floor is seen in its place. These are its points in the direction `ahead` of `eye`. */
export function hiddenWallsOf(walls: readonly Vec3[], eye: Vec3, ahead: Vec3, world: WorldModel): Vec3[] {
  const profile = profileOf(walls, eye, ahead);
  return [profile, profile.toReversed()].flatMap((ordered) => continuationsOf(ordered, world));
}

/** The wall points that are not the thing's own. */
export function wallsBesides({ box, errorM }: Placed, { walls }: WorldModel): Vec3[] {
  const outline = footprint(box);
  return walls.filter((point) => point[2] > topOf(box) + aboveOwnM || distanceToPolygon(point, outline) > errorM);
}

/** Neither a wall, nor on one, nor against one. */
function standsFree(thing: Placed, world: WorldModel): boolean {
  const { box, wallNormal } = thing;
  if (wallNormal || (box.size[2] > MAPPING.walls.minHeightM && spanOf(box) > minLengthM)) return false;
  const outline = footprint(box);
  const isHigh = (point: Vec3): boolean => point[2] > topOf(box) + aboveOwnM;
  return !world.walls.some((point) => isHigh(point) && distanceToPolygon(point, outline) < againstM);
}

/** The lines that close the cut ends of things. The robot may go and look for the end of an obstacle that stands free. */
export function unseenWallsOf({ world, obstacle }: Situation): Leg[] {
  const mayExplore = (end: Vec3): boolean =>
    obstacle !== undefined &&
    distanceToPolygon(end, footprint(obstacle.box)) < obstacle.errorM &&
    standsFree(obstacle, world);
  return world.barriers.filter(({ end }) => !mayExplore(end)).flatMap(({ legs }) => legs);
}

/** The cut end of a thing that is too near for its foot to be seen. Its barrier may be all that closes the way round it. */
export function cutBesideRobot({ world, fixedFromBase }: Situation): Vec3 | undefined {
  const isNear = (end: Vec3): boolean => planarDistance(end, fixedFromBase.translation) < world.blindRadiusM;
  return world.barriers.map(({ end }) => end).find((end) => isNear(end) && isOutOfView(world.groundAt(end)));
}
