// How a thing stands to the walls that are in view.
import { bottomOf, distanceToPolygon, dot, footprint, level, minBy, minus, stands, topOf } from '../geometry/index.ts';
import { planarDistance, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Track } from '../tracking/index.ts';
import type { Sited } from './relations.ts';
import { GROUNDING } from './thresholds.ts';

const { maxWallGapM, corner } = GROUNDING.places;

/** Only what rises above the thing counts, since depth takes long furniture for a wall. */
const wallPointsAbove = ({ box }: Sited, { observation }: WorldModel): Vec3[] =>
  observation.wallPoints().filter((point) => point[2] > topOf(box));

export function wallGapM(thing: Sited, world: WorldModel): number {
  if (thing.wallNormal) return 0;
  const outline = footprint(thing.box);
  return wallPointsAbove(thing, world).reduce(
    (leastM, point) => Math.min(leastM, distanceToPolygon(point, outline)),
    Infinity,
  );
}

/** On the floor, or on another thing. */
function rests({ id, box, errorM }: Sited, { support, visible, tracks }: WorldModel): boolean {
  const carries = (other: Track): boolean =>
    bottomOf(other.box) < bottomOf(box) &&
    topOf(other.box) > bottomOf(box) - errorM &&
    distanceToPolygon(box.centre, footprint(other.box)) < errorM;
  return stands(box, support) || Boolean(visible.get(id)?.isOnLevel) || tracks.some(carries);
}

/** Only a thing that is flush with its wall has a normal. A television may stand out on an arm. */
export const isOnWall = (thing: Sited, world: WorldModel): boolean =>
  thing.wallNormal !== undefined || (!rests(thing, world) && wallGapM(thing, world) < maxWallGapM);

/** Near two walls that meet. Those of a corridor face each other. */
export function isInCorner(thing: Sited, world: WorldModel): boolean {
  const { centre } = thing.box;
  const outline = footprint(thing.box);
  // Depth takes a short piece of wall for a thing, so all that is tall counts.
  const tallZ = Math.max(topOf(thing.box), world.frame.fixedFromBase.translation[2] + corner.minHeightM);
  const points = [...wallPointsAbove(thing, world), ...world.occupied.filter((cell) => cell[2] > tallZ)];
  const near = points.filter((point) => distanceToPolygon(point, outline) < corner.maxGapM);
  const nearestOf = (some: Vec3[]): Vec3 => minBy(some, (point) => planarDistance(point, centre));
  if (near.length === 0) return false;
  const first = nearestOf(near);
  const toFirst = level(minus(first, centre));
  const offFirst = near.filter((point) => dot(minus(first, point), toFirst) > corner.minOutM);
  return offFirst.length > 0 && dot(level(minus(nearestOf(offFirst), centre)), toFirst) > -corner.maxCosine;
}
