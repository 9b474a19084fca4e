// Matches the segments of a frame to the known tracks.
import { munkres } from 'munkres';
import { spread } from '../geometry/arrays.ts';
import { bottomOf, distanceToPolygon, footprint, planarDistance, spanOf, topOf } from '../geometry/planar.ts';
import type { Box, Polygon } from '../geometry/planar.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import { pointAt } from '../perception/cloud.ts';
import type { Plane } from '../perception/plane.ts';
import { partOf, type Segment } from '../perception/segment.ts';
import { TRACKING } from './thresholds.ts';
import { boxAt, errorAt, type TimedSight, type Track } from './track.ts';

interface Association {
  matched: Map<number, Segment>;
  unmatched: Segment[];
  /** Tracks that turn out to be a piece of another. */
  absorbed: Set<number>;
}

/** A track as predicted for this frame. */
interface Expected {
  track: Track;
  box: Box;
  outline: Polygon;
  errorM: number;
  /** Known to be a separate thing, even when depth merges it with a neighbour. */
  isDistinct: boolean;
}

const { gate, cost, minDistinctHits, split, minPieceHeightShare } = TRACKING.association;
const NO_MATCH = 1e6;

function distanceTo({ box, outline }: Expected, point: Vec3): number {
  return Math.hypot(distanceToPolygon(point, outline), Math.max(0, point[2] - topOf(box), bottomOf(box) - point[2]));
}

/** Divides a segment that covers several tracks between them. */
function splitBetween(segment: Segment, expected: Expected[], sight: TimedSight, support: Plane): Segment[] {
  const isNear = ({ box }: Expected): boolean =>
    planarDistance(box.centre, segment.box.centre) < spanOf(box) + spanOf(segment.box);
  const near = expected.filter((one) => one.isDistinct && isNear(one));
  if (near.length < 2) return [segment];
  const soleOwners = spread(segment.cells.length, split.samples).flatMap((i) => {
    const around = near.filter((one) => distanceTo(one, pointAt(segment.points, i)) < one.errorM / 2);
    return around.length === 1 ? around : [];
  });
  const owners = near.filter((one) => soleOwners.filter((owner) => owner === one).length >= split.minSamples);
  if (owners.length < 2) return [segment];
  const byOwner = Map.groupBy(segment.cells.keys(), (i) => {
    const point = pointAt(segment.points, i);
    const costs = owners.map((one) => distanceTo(one, point) + split.centreWeight * distance(point, one.box.centre));
    return costs.indexOf(Math.min(...costs));
  });
  return [...byOwner.values()]
    .filter((indices) => indices.length >= split.minCells)
    .map((indices) => partOf(segment, indices, sight, support));
}

function costOf(one: Expected, segment: Segment, stampNs: bigint): number {
  const { track, box, errorM, isDistinct } = one;
  const sizeM = Math.min(Math.sqrt(box.size[0] * box.size[1]), gate.maxSizeM);
  const gateM = errorM + Math.min(gate.maxSpeedMps * toSeconds(stampNs - track.lastSeenNs), gate.sizeShare * sizeM);
  if (planarDistance(box.centre, segment.centroid) > spanOf(box) + spanOf(segment.box) + gateM) return NO_MATCH;
  const offM = distanceTo(one, segment.centroid);
  // The box of two walls that meet covers the room, so it is the segment's points that must be on the track.
  const isOn = (i: number): boolean => distanceTo(one, pointAt(segment.points, i)) < errorM;
  if (offM > gateM && !(track.pieced && spread(segment.cells.length, split.samples).some(isOn))) return NO_MATCH;
  const exceeds = (aM: number, bM: number): boolean => aM > gate.maxSizeRatio * bM + errorM;
  const [isTaller, isLower] = [exceeds(segment.box.size[2], box.size[2]), exceeds(box.size[2], segment.box.size[2])];
  if ((isTaller && !track.pieced) || (isLower && !segment.cut)) return NO_MATCH;
  // A carved thing that is hidden or gone must not pass its label to what it stood on, or to what hides it.
  const hasOtherWidth = exceeds(spanOf(segment.box), spanOf(box)) || exceeds(spanOf(box), spanOf(segment.box));
  if (track.isCarved && (isTaller || isLower || hasOtherWidth)) return NO_MATCH;
  const misfitM = distance(box.centre, segment.box.centre) + Math.abs(spanOf(box) - spanOf(segment.box));
  return cost.offsetWeight * offM + (segment.cut ? cost.cutMisfitWeight : 1) * misfitM + (isDistinct ? 0 : errorM);
}

export function associate(
  tracks: Track[],
  protectedIds: Set<number>,
  segments: Segment[],
  sight: TimedSight,
  support: Plane,
): Association {
  const expected = tracks.map((track): Expected => {
    const box = boxAt(track, sight.stampNs);
    const isDistinct = track.isPart || protectedIds.has(track.id) || (track.hits >= minDistinctHits && !track.pieced);
    return { track, box, outline: footprint(box), errorM: errorAt(track, sight.stampNs), isDistinct };
  });
  const pieces = segments.flatMap((segment) => splitBetween(segment, expected, sight, support));
  const costs = expected.map((one) => pieces.map((piece) => costOf(one, piece, sight.stampNs)));
  // munkres also returns pairs that failed the gate.
  const pairs = (pieces.length > 0 ? munkres(costs) : []).filter(([row, column]) => costs[row][column] < NO_MATCH);
  const matched = new Map(pairs.map(([row, column]) => [tracks[row].id, pieces[column]]));
  const taken = new Set(matched.values());

  // Something in front can cut a thing into two segments. The second one must not start a track.
  const whole = expected.filter(({ track }) => matched.has(track.id) && !track.pieced);
  const isPieceOfKnown = ({ cut, centroid, box }: Segment): boolean =>
    cut && whole.some((one) => distanceTo(one, centroid) === 0 && box.size[2] > minPieceHeightShare * one.box.size[2]);
  const isAbsorbed = ({ track, isDistinct, errorM }: Expected): boolean => {
    const [point] = track.samples;
    const covers = ({ outline, box }: Segment): boolean =>
      distanceToPolygon(point, outline) < errorM && point[2] < topOf(box) + errorM;
    return !isDistinct && !matched.has(track.id) && [...taken].some(covers);
  };
  return {
    matched,
    unmatched: pieces.filter((piece) => !taken.has(piece) && !isPieceOfKnown(piece)),
    absorbed: new Set(expected.filter(isAbsorbed).map(({ track }) => track.id)),
  };
}
