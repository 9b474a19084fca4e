// Matches the segments of a frame to the known tracks.
import { munkres } from 'munkres';
import { atHeight, bottomOf, distance, planarDistance, spanOf, topOf, toSeconds } from '../geometry/index.ts';
import { shareOf, type Segment } from '../perception/index.ts';
import { divide } from './division.ts';
import { expect, votesOf, type Expected } from './expected.ts';
import { TRACKING } from './thresholds.ts';
import { hasShifted, isMoving, isSpeedKnown, samplesOf, type Track, type TrackingFrame } from './track.ts';

interface Association {
  matched: Map<number, Segment>;
  unmatched: Segment[];
  /** Tracks that turn out to be a piece of another. */
  joined: Set<number>;
}

const { gate, cost, mover, minPieceHeightShare } = TRACKING.association;
const { maxMoverSpanM, maxMoverGrowthM } = TRACKING.division;
const NO_MATCH = 1e6;

/** The index of the segment that shows most of a track; -1 if none does. */
const mainSegmentOf = (votes: Uint16Array): number => votes.indexOf(Math.max(1, ...votes));

/** Such as the leg of a chair beside it. Piece by piece, the track would creep onto its neighbours. */
function isPieceOffOutline({ track, box, errorM }: Expected, segment: Segment): boolean {
  const { slackM, maxPieceShare } = TRACKING.outlined;
  if (!track.cells || spanOf(segment.box) > maxPieceShare * spanOf(box)) return false;
  return track.cells.every((cell) => planarDistance(cell, segment.centroid) > errorM + slackM);
}

function mayBeStill(one: Expected, segment: Segment, share: number): boolean {
  if (one.track.pieced && share > 0) return true;
  if (share === 0 && isPieceOffOutline(one, segment)) return false;
  // A thing that is known only in part is where its surface is. A near segment is more likely its neighbour.
  return !(one.track.pieced && isSpeedKnown(one.track)) && one.distanceTo(segment.centroid) <= one.reachM;
}

function mayBeMover(one: Expected, segment: Segment, { stampNs, evidence, probe }: TrackingFrame): boolean {
  const { track, reachM } = one;
  const hiddenM = Math.min(mover.maxHiddenM, mover.maxHiddenMps * toSeconds(stampNs - track.lastSeenNs));
  const isExpected = one.distanceTo(segment.centroid) <= reachM;
  if (!isExpected && planarDistance(track.box.centre, segment.centroid) > hiddenM + spanOf(track.box) / 2) return false;
  if (spanOf(segment.box) > Math.max(maxMoverSpanM, spanOf(one.box)) + maxMoverGrowthM) return false;
  const samples = samplesOf(segment);
  const hasArrived = [evidence.short, evidence.long].some(
    (old) => old && shareOf('empty', samples, old.earlier) > mover.minArrivedShare,
  );
  if (hasArrived || !isExpected) return hasArrived;
  // With no such evidence, it could be a still thing that has just come into view where the mover was expected.
  const shoulderZ = bottomOf(one.box) + mover.shoulderShare * one.box.size[2];
  if (topOf(segment.box) < shoulderZ && probe.test(atHeight(segment.centroid, shoulderZ)) === 'empty') return false;
  if (samples.filter((point) => one.distanceTo(point) <= reachM).length < mover.minInsideShare * samples.length)
    return false;
  const wasHere = track.trajectory.some(
    (past) =>
      stampNs - past.stampNs >= TRACKING.evidence.intervalNs.background &&
      planarDistance(past.centre, segment.box.centre) < spanOf(track.box),
  );
  if (wasHere || !isMoving(track)) return true;
  return samples.filter((point) => evidence.wasThere(point)).length < mover.maxOldShare * samples.length;
}

/**
 * A sensor may show a passer-by better than the legs of a table, which has not left until its place is empty.
 * After a longer time out of view, odometry may have drifted.
 */
function staysInPlace({ track, isMover }: Expected, { stampNs, probe }: TrackingFrame): boolean {
  if (!track.sensed || isMover || toSeconds(stampNs - track.lastSeenNs) > TRACKING.expiry.lateS) return false;
  return !track.samples.some((point) => probe.test(point) === 'empty');
}

/** While someone hides a carved thing, a patch of the wall beside it is a segment of about its size. */
function isBesideHidden({ track }: Expected, segment: Segment, { probe, evidence }: TrackingFrame): boolean {
  if (!track.isCarved || !segment.cut) return false;
  return (
    shareOf('empty', track.samples, probe) < TRACKING.minEmptyShare && !hasShifted(track, samplesOf(segment), evidence)
  );
}

/** `share` is the share of the track's votes that the segment has. */
function costOf(one: Expected, segment: Segment, share: number, frame: TrackingFrame): number {
  const { track, box, errorM, isMover } = one;
  const offM = one.distanceTo(segment.centroid);
  if (!(isMover ? mayBeMover(one, segment, frame) : mayBeStill(one, segment, share))) return NO_MATCH;
  if (offM >= errorM && staysInPlace(one, frame)) return NO_MATCH;
  const exceeds = (aM: number, bM: number): boolean => aM > gate.maxSizeRatio * bM + errorM;
  const isTaller = exceeds(segment.box.size[2], box.size[2]);
  const isLower = exceeds(box.size[2], segment.box.size[2]);
  if ((isTaller && !track.pieced) || (isLower && !segment.cut && !track.sensed)) return NO_MATCH;
  // A carved thing that is hidden or gone must not pass its label to what it stood on, or to what hides it.
  const hasOtherWidth = exceeds(spanOf(segment.box), spanOf(box)) || exceeds(spanOf(box), spanOf(segment.box));
  if (track.isCarved && (isTaller || isLower || hasOtherWidth)) return NO_MATCH;
  if (share === 0 && isBesideHidden(one, segment, frame)) return NO_MATCH;
  const misfitM = distance(box.centre, segment.box.centre) + Math.abs(spanOf(box) - spanOf(segment.box));
  const fitM = cost.offsetWeight * offM + (segment.cut ? cost.cutMisfitWeight : 1) * misfitM;
  return fitM + cost.unsharedM * (1 - share);
}

const isLimbOf = (body: Expected, { centroid, box }: Segment): boolean =>
  body.isMover &&
  box.size[2] < mover.limbShare * body.box.size[2] &&
  body.distanceTo(centroid) < mover.limbReachShare * body.box.size[2];

/** Of the still tracks that show in one segment, those that are not known to be separate are one thing. */
function joinedAmong(claimants: Expected[]): Expected[] {
  const rankOf = ({ track }: Expected): number => (track.isConfirmed ? track.id : Infinity);
  const still = claimants.filter(({ isMover }) => !isMover);
  const pieces = still.filter(({ isDistinct }) => !isDistinct).sort((a, b) => rankOf(a) - rankOf(b));
  const isHeldByLarger = still.some(
    (one) => one.isDistinct && pieces.every(({ box }) => spanOf(box) < spanOf(one.box) + one.errorM),
  );
  return isHeldByLarger ? pieces : pieces.slice(1);
}

/** Pairs of a row and a column of `costs`. Movers choose first, and unconfirmed tracks last. */
function assign(expected: Expected[], costs: number[][]): [row: number, column: number][] {
  const turnOf = ({ track, isMover, isDistinct }: Expected): number =>
    track.isConfirmed || isDistinct ? (isMover ? 0 : 1) : 2;
  const pairs: [number, number][] = [];
  for (const turn of [0, 1, 2]) {
    const taken = new Set(pairs.map(([, column]) => column));
    const isOpen = (one: number, column: number): boolean => one < NO_MATCH && !taken.has(column);
    const rows = [...expected.keys()].filter((row) => turnOf(expected[row]) === turn && costs[row].some(isOpen));
    // A poor match gains little, so that two of them do not beat one good match.
    const gains = rows.map((row) =>
      costs[row].map((one, column) => (isOpen(one, column) ? -1 / (cost.halfM + one) : 0)),
    );
    for (const [i, column] of rows.length > 0 ? munkres(gains) : [])
      if (gains[i][column] < 0) pairs.push([rows[i], column]);
  }
  return pairs;
}

export function associate(
  tracks: Track[],
  protectedIds: Set<number>,
  segments: Segment[],
  frame: TrackingFrame,
): Association {
  const all = tracks.map((track) => expect(track, protectedIds.has(track.id), frame));
  const allVotes = votesOf(all, segments, frame);
  const claimantsOf = Map.groupBy(all, (_, row) => mainSegmentOf(allVotes[row]));
  const joined = new Set(segments.flatMap((_, index) => joinedAmong(claimantsOf.get(index) ?? [])));
  const pieces = segments.flatMap((segment, index) => {
    const owners = (claimantsOf.get(index) ?? []).filter((one) => !joined.has(one) && (one.isDistinct || !one.isMover));
    return divide(segment, owners, frame);
  });

  const expected = all.filter((one) => !joined.has(one));
  const votes =
    pieces.length === segments.length
      ? allVotes.filter((_, row) => !joined.has(all[row]))
      : votesOf(expected, pieces, frame);
  const costs = expected.map((one, row) => {
    const total = votes[row].reduce((sum, count) => sum + count, 0) || 1;
    return pieces.map((piece, column) => costOf(one, piece, votes[row][column] / total, frame));
  });
  const assigned = assign(expected, costs);
  // A sensor can lose the link between an arm and its body for some frames.
  const isLimb = ([row, column]: [number, number]): boolean =>
    expected[row].isMover &&
    !protectedIds.has(expected[row].track.id) &&
    assigned.some(
      ([other]) =>
        other !== row &&
        isLimbOf(expected[other], pieces[column]) &&
        expected[row].box.size[2] < mover.limbShare * expected[other].box.size[2],
    );
  for (const [row] of assigned.filter(isLimb)) joined.add(expected[row]);
  const pairs = assigned.filter(([row]) => !joined.has(expected[row]));
  const matched = new Map(pairs.map(([row, column]) => [expected[row].track.id, pieces[column]]));
  const taken = new Set(matched.values());

  // Something in front can cut a thing into several segments. The others must not start tracks.
  function isPieceOfKnown(piece: Segment, column: number): boolean {
    const { cut, exposure, centroid, box } = piece;
    return pairs.some(([row]) => {
      const one = expected[row];
      if (one.track.sensed && one.distanceTo(centroid) < one.errorM) return true;
      if (one.isMover) return isLimbOf(one, piece) || (cut && one.distanceTo(centroid) < one.errorM);
      if (!cut) return false;
      if (one.track.pieced) return votes[row][column] > 0 && exposure < TRACKING.confirmation.minDistinctExposure;
      return one.distanceTo(centroid) === 0 && box.size[2] > minPieceHeightShare * one.box.size[2];
    });
  }
  return {
    matched,
    unmatched: pieces.filter(
      (piece, column) => !taken.has(piece) && !piece.isFragment && !isPieceOfKnown(piece, column),
    ),
    joined: new Set([...joined].map(({ track }) => track.id)),
  };
}
