// Tells when two matches of one name are one thing, and what the memory already knows of a match.
import {
  bottomOf,
  cellSetOf,
  countShared,
  distanceToPolygon,
  footprint,
  planarDistance,
  sharedArea,
  spanOf,
  widthOf,
  type Vec3,
} from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { partOf, type Segment } from '../perception/index.ts';
import type { Candidate } from './beliefs.ts';
import { GROUNDING } from './thresholds.ts';

const { minWholeM, minFurnitureM, maxGapShare, minLeftShare, sameSurfaceM, wideKind } = GROUNDING.parts;

/** Whether most of a candidate is the segment of a track for which the test holds. */
export function liesOn(
  { thing }: Pick<Candidate, 'thing'>,
  { segments, observation }: WorldModel,
  isIt: (id: number) => boolean,
): boolean {
  if (!thing || thing.sensed) return false;
  const own = cellSetOf(thing.cells, observation.ranges.cellCount);
  return segments.entries().some(([id, { cells }]) => isIt(id) && countShared(cells, own) > thing.cells.length / 2);
}

/** Outlines that stand in one place are parts of one thing, such as a head and a body, or a table's top and its legs. */
export function isPartOf(thing: Segment, other: Segment): boolean {
  if (!thing.pixels)
    return (
      widthOf(other.box) > widthOf(thing.box) &&
      planarDistance(other.centroid, thing.centroid) <= widthOf(other.box) / 2
    );
  // Small things may be stacked.
  const isLarger = spanOf(other.box) > Math.max(minWholeM, spanOf(thing.box));
  const isWithin = (a: Segment, b: Segment): boolean => distanceToPolygon(a.centroid, footprint(b.box)) < a.errorM;
  // A chair's back is over its seat, but the seat is in front of the back.
  const isOnTop = bottomOf(other.box) > thing.box.centre[2] && isWithin(other, thing);
  return isLarger && (isWithin(thing, other) || isOnTop);
}

/** Each wing of a corner sofa looks like a sofa. People and chairs, which may touch and still be two, are narrower. */
export function isWingOf(thing: Segment, other: Segment, maxSizeM = 0): boolean {
  if (!thing.pixels || spanOf(other.box) <= spanOf(thing.box)) return false;
  const isWide = spanOf(other.box) > Math.max(minFurnitureM, other.box.size[2]);
  // A chair in front of a table leaves two narrow pieces of it, and a sofa's near arm hides its middle.
  const mayHideIt = sharedArea(thing.pixelBox!, other.pixelBox!) > 0;
  const gapOfKindM = mayHideIt ? wideKind.hiddenShare * maxSizeM : wideKind.maxGapM;
  const gapOfFurnitureM = isWide ? maxGapShare * spanOf(other.box) : -Infinity;
  const maxGapM = Math.max(gapOfFurnitureM, maxSizeM > wideKind.minM ? gapOfKindM : -Infinity);
  const gapM = (a: Segment, b: Segment): number =>
    Math.min(...a.outline.map((point) => distanceToPolygon(point, footprint(b.box))));
  return Math.min(gapM(thing, other), gapM(other, thing)) < maxGapM;
}

/** What is left of an outline that has taken in a neighbour. Undefined if it has not, or if little else is in it. */
export function withoutNeighbour(whole: Segment, neighbour: Segment, { observation }: WorldModel): Segment | undefined {
  if (whole.sensed || neighbour.sensed) return undefined;
  const taken = new Set(neighbour.cells);
  const left = [...whole.cells.keys()].filter((index) => !taken.has(whole.cells[index]));
  const hasIt = whole.cells.length - left.length > taken.size / 2;
  return hasIt && left.length > minLeftShare * whole.cells.length ? partOf(whole, left, observation) : undefined;
}

/** Whether neither the grid nor a track still has a thing whose surface had these points. */
export function hasGone(points: Vec3[], { occupied, tracks }: WorldModel): boolean {
  const known = [...occupied, ...tracks.flatMap(({ samples }) => samples)];
  return !points.some((point) => known.some((other) => planarDistance(point, other) < sameSurfaceM));
}
