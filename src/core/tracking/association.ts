// Which segment is which track.
import { munkres } from 'munkres';
import { spread } from '../geometry/arrays.ts';
import {
  bottomOf,
  distanceToPolygon,
  footprint,
  planarDistance,
  spanOf,
  topOf,
  type Box,
  type Polygon,
} from '../geometry/planar.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import { pointAt } from '../perception/cloud.ts';
import type { Plane } from '../perception/plane.ts';
import { partOf, type Segment } from '../perception/segment.ts';
import { boxAt, errorAt, type TimedSight, type Track } from './track.ts';

interface Association {
  matched: Map<number, Segment>;
  fresh: Segment[];
  /** Tracks that turn out to be a piece of another. */
  absorbed: Set<number>;
}

interface Expected {
  track: Track;
  box: Box;
  outline: Polygon;
  errorM: number;
  /** Known to be a thing of its own, even when depth merges it with a neighbour. */
  distinct: boolean;
}

const FASTEST_M_PER_S = 2;
const NO_MATCH = 1e6;
const MIN_SHARED_CELLS = 8;

function distanceTo({ box, outline }: Expected, point: Vec3): number {
  return Math.hypot(distanceToPolygon(point, outline), Math.max(0, point[2] - topOf(box), bottomOf(box) - point[2]));
}

/** Divides a segment that covers several known things among them. */
function share(segment: Segment, expected: Expected[], sight: TimedSight, support: Plane): Segment[] {
  const near = expected.filter(
    ({ distinct, box }) =>
      distinct && planarDistance(box.centre, segment.box.centre) < spanOf(box) + spanOf(segment.box),
  );
  if (near.length < 2) return [segment];
  const soleOwners = spread(segment.cells.length, 100).flatMap((i) => {
    const around = near.filter((one) => distanceTo(one, pointAt(segment.points, i)) < one.errorM / 2);
    return around.length === 1 ? around : [];
  });
  const owners = near.filter((one) => soleOwners.filter((owner) => owner === one).length >= 4);
  if (owners.length < 2) return [segment];
  const byOwner = Map.groupBy(segment.cells.keys(), (i) => {
    const point = pointAt(segment.points, i);
    const costs = owners.map((one) => distanceTo(one, point) + 0.01 * distance(point, one.box.centre));
    return costs.indexOf(Math.min(...costs));
  });
  return [...byOwner.values()]
    .filter((indices) => indices.length >= MIN_SHARED_CELLS)
    .map((indices) => partOf(segment, indices, sight, support));
}

function cost(one: Expected, segment: Segment, stampNs: bigint): number {
  const { track, box, errorM, distinct } = one;
  // A thing cannot be followed across a jump of more than its own size; a look-alike would take its name.
  const gateM =
    errorM +
    Math.min(
      FASTEST_M_PER_S * toSeconds(stampNs - track.lastSeenNs),
      0.75 * Math.min(Math.sqrt(box.size[0] * box.size[1]), 0.6),
    );
  if (planarDistance(box.centre, segment.centroid) > spanOf(box) + spanOf(segment.box) + gateM) return NO_MATCH;
  const offM = distanceTo(one, segment.centroid);
  const covered = track.pieced !== undefined && distanceToPolygon(track.samples[0], footprint(segment.box)) < errorM;
  if (offM > gateM && !covered) return NO_MATCH;
  const exceeds = (a: Box, b: Box): boolean => a.size[2] > 1.5 * b.size[2] + errorM;
  if ((!track.pieced && exceeds(segment.box, box)) || (!segment.cut && exceeds(box, segment.box))) return NO_MATCH;
  // A carved thing that is hidden or gone must not pass its name to what it stood on, or to what hides it.
  const isWider = (a: Box, b: Box): boolean => spanOf(a) > 1.5 * spanOf(b) + errorM;
  if (
    track.isCarved &&
    (exceeds(segment.box, box) || exceeds(box, segment.box) || isWider(segment.box, box) || isWider(box, segment.box))
  )
    return NO_MATCH;
  const misfitM = distance(box.centre, segment.box.centre) + Math.abs(spanOf(box) - spanOf(segment.box));
  return 3 * offM + (segment.cut ? 0.3 : 1) * misfitM + (distinct ? 0 : errorM);
}

export function associate(
  tracks: Track[],
  kept: Set<number>,
  segments: Segment[],
  sight: TimedSight,
  support: Plane,
): Association {
  const expected = tracks.map((track): Expected => {
    const box = boxAt(track, sight.stampNs);
    const distinct = track.isPart || kept.has(track.id) || (track.hits >= 3 && !track.pieced);
    return { track, box, outline: footprint(box), errorM: errorAt(track, sight.stampNs), distinct };
  });
  const pieces = segments.flatMap((segment) => share(segment, expected, sight, support));
  const costs = expected.map((one) => pieces.map((piece) => cost(one, piece, sight.stampNs)));
  // munkres also pairs what is left over, so the gate applies again.
  const pairs = (pieces.length > 0 ? munkres(costs) : []).filter(([row, column]) => costs[row][column] < NO_MATCH);
  const matched = new Map(pairs.map(([row, column]) => [tracks[row].id, pieces[column]]));
  const taken = new Set(matched.values());

  // Something in front can cut one thing in two; the second piece is no new thing.
  const isPieceOfKnown = (piece: Segment): boolean =>
    piece.cut &&
    pairs.some(
      ([row]) =>
        !tracks[row].pieced &&
        distanceTo(expected[row], piece.centroid) === 0 &&
        piece.box.size[2] > 0.7 * expected[row].box.size[2],
    );
  const isCovered = ({ track, distinct, errorM }: Expected): boolean =>
    !distinct &&
    !matched.has(track.id) &&
    [...taken].some(
      ({ outline, box }) =>
        distanceToPolygon(track.samples[0], outline) < errorM && track.samples[0][2] < topOf(box) + errorM,
    );
  return {
    matched,
    fresh: pieces.filter((piece) => !taken.has(piece) && !isPieceOfKnown(piece)),
    absorbed: new Set(expected.filter(isCovered).map(({ track }) => track.id)),
  };
}
