// One remembered thing, in the fixed frame. Tracks are immutable, so a slow question can keep an old one.
import { spread } from '../geometry/arrays.ts';
import { bottomOf, convexHull, enclose, footprint, planarDistance, spanOf, topOf } from '../geometry/planar.ts';
import type { Box, Polygon } from '../geometry/planar.ts';
import { atHeight, dot, heading, leftOf, length, lerp, minus, plus, scaled, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import { pointAt, type Sight } from '../perception/cloud.ts';
import { shareOf } from '../perception/probe.ts';
import { withUnseenSide, type Segment } from '../perception/segment.ts';
import { TRACKING } from './thresholds.ts';
import { updateFilter, type VelocityFilter } from './velocity-filter.ts';

export type TimedSight = Sight & { stampNs: bigint };

/** Leaves out the colour image, so that a track does not keep it in memory. */
export function sightOf({ stampNs, camera, depth, fixedFromOptical }: TimedSight): TimedSight {
  return { stampNs, camera, depth, fixedFromOptical };
}

export interface Track {
  id: number;
  /** At the time `lastSeenNs`. */
  box: Box;
  errorM: number;
  /** Horizontal. Zero until depth has shown that it moves. */
  velocity: Vec3;
  /** The velocity from only those frames that showed the whole thing. */
  measured: Vec3;
  lastSeenNs: bigint;
  trajectory: { stampNs: bigint; centre: Vec3 }[];
  /** Frames that showed it, and frames since then that showed its place empty. */
  hits: number;
  misses: number;
  /** Split off by colour or height: depth alone would merge it with its neighbour again. */
  isPart: boolean;
  placedBy?: Segment['placedBy'];
  /** Until it moves, its box is fixed, and its segment is the points inside that box. */
  isCarved?: boolean;
  wallNormal?: Vec3;
  /** Points of its surface when last seen. */
  samples: Vec3[];
  /** Set until it has been seen whole: the outline of all parts seen so far, and the width of the widest one. */
  pieced?: { outline: Polygon; widestM: number };
  filter?: VelocityFilter;
  /** Frames of about the last second, which are compared with a new one to detect motion. */
  recent: { sight: TimedSight; samples: Vec3[] }[];
  /** The newest comparison showed motion. */
  shifting: boolean;
}

const { shift, minSpeedMps, steady, errorShare } = TRACKING.motion;
const STILL: Vec3 = [0, 0, 0];

export const isMoving = (track: Track): boolean => length(track.velocity) > 0;

export function boxAt(track: Track, stampNs: bigint): Box {
  if (!isMoving(track)) return track.box;
  return { ...track.box, centre: plus(track.box.centre, track.velocity, toSeconds(stampNs - track.lastSeenNs)) };
}

export function errorAt(track: Track, stampNs: bigint): number {
  return track.errorM + errorShare * length(track.velocity) * Math.abs(toSeconds(stampNs - track.lastSeenNs));
}

const samplesOf = ({ cells, points }: Segment): Vec3[] =>
  spread(cells.length, TRACKING.samples).map((i) => pointAt(points, i));

export function startTrack(id: number, segment: Segment, sight: TimedSight, isPart = false): Track {
  const samples = samplesOf(segment);
  return {
    id,
    box: segment.box,
    errorM: segment.errorM,
    velocity: STILL,
    measured: STILL,
    lastSeenNs: sight.stampNs,
    trajectory: [{ stampNs: sight.stampNs, centre: segment.box.centre }],
    hits: 1,
    misses: 0,
    isPart,
    placedBy: segment.placedBy,
    isCarved: segment.isCarved,
    wallNormal: segment.wallNormal,
    samples,
    pieced: segment.cut ? { outline: segment.outline, widestM: spanOf(segment.box) } : undefined,
    filter: updateFilter(undefined, segment, sight.stampNs),
    recent: [{ sight, samples }],
    shifting: false,
  };
}

/**
 * Whether the thing has left a place that it filled, or fills one that was empty. The centroid is no test of motion,
 * since the visible surface of a still thing changes when the robot moves.
 */
function hasShifted(track: Track, samples: Vec3[], sight: TimedSight): boolean {
  const then = track.recent.findLast((past) => sight.stampNs - past.sight.stampNs >= shift.intervalNs);
  if (!then) return track.shifting;
  const share = Math.max(shareOf('empty', then.samples, sight), shareOf('empty', samples, then.sight));
  return share > (track.shifting ? shift.keepShare : shift.startShare);
}

/** Moves a box by the smallest distance that makes it cover an outline. */
function slideOver(box: Box, outline: Polygon): Box {
  const seen = enclose(outline, box.yawRad, 0, 0);
  const centre = [heading(box.yawRad), leftOf(heading(box.yawRad))].reduce((moved, axis, i) => {
    const offset = dot(minus(seen.centre, box.centre), axis);
    const slackM = Math.abs(box.size[i] - seen.size[i]) / 2;
    return plus(moved, axis, Math.sign(offset) * Math.max(0, Math.abs(offset) - slackM));
  }, box.centre);
  return { ...box, centre };
}

function blend(old: Box, seen: Box, share: number): Box {
  const quarters = Math.round((seen.yawRad - old.yawRad) / (Math.PI / 2));
  const size: Vec3 = quarters % 2 === 0 ? seen.size : [seen.size[1], seen.size[0], seen.size[2]];
  return {
    centre: lerp(old.centre, seen.centre, share),
    size: lerp(old.size, size, share),
    yawRad: old.yawRad + share * (seen.yawRad - (quarters * Math.PI) / 2 - old.yawRad),
  };
}

type Shape = Pick<Track, 'box' | 'errorM' | 'pieced'>;

/** A cut segment may move or grow a box, but never shrinks it. */
function reshape(track: Track, segment: Segment, sight: TimedSight, isShifting: boolean): Shape {
  const { blendShare, minWidthShareForPosition, minWidthShareForYaw } = TRACKING.box;
  const { box: seen, errorM } = segment;
  const expected = boxAt(track, sight.stampNs);
  if (!segment.cut) {
    const isSame = !track.pieced && !isShifting && planarDistance(expected.centre, seen.centre) < track.errorM + errorM;
    return { box: isSame ? blend(expected, seen, blendShare) : seen, errorM, pieced: undefined };
  }
  const bottom = Math.min(bottomOf(expected), bottomOf(seen));
  const top = Math.max(topOf(expected), topOf(seen));
  if (!track.pieced) {
    const box = isShifting
      ? slideOver(expected, segment.outline)
      : enclose([...footprint(expected), ...segment.outline], expected.yawRad, bottom, top);
    return { box, errorM: track.errorM, pieced: undefined };
  }
  const widestM = Math.max(track.pieced.widestM, spanOf(seen));
  if (isShifting) {
    const box = spanOf(seen) < minWidthShareForPosition * widestM ? slideOver(expected, segment.outline) : seen;
    return { box, errorM, pieced: { outline: segment.outline, widestM } };
  }
  const outline = convexHull([...track.pieced.outline, ...segment.outline]);
  const yawRad = spanOf(seen) > minWidthShareForYaw * widestM ? seen.yawRad : expected.yawRad;
  const box = withUnseenSide(enclose(outline, yawRad, bottom, top), sight.fixedFromOptical.translation);
  return { box, errorM, pieced: { outline, widestM } };
}

/** The velocity of the box if its last steps all went in the same direction, and otherwise zero. */
function steadyVelocity(trajectory: Track['trajectory'], centre: Vec3, stampNs: bigint): Vec3 {
  const points = trajectory.slice(-steady.points);
  const seconds = toSeconds(stampNs - points[0].stampNs);
  if (points.length < steady.points || seconds > steady.maxS) return STILL;
  const moved = atHeight(minus(centre, points[0].centre), 0);
  const steps = points.slice(1).map((point, i) => minus(point.centre, points[i].centre));
  const isSteady = steps.every((step) => dot(step, moved) > steady.minStepShare * dot(moved, moved));
  return isSteady ? scaled(moved, 1 / seconds) : STILL;
}

function extended(trajectory: Track['trajectory'], centre: Vec3, stampNs: bigint): Track['trajectory'] {
  if (stampNs - trajectory.at(-1)!.stampNs < TRACKING.trajectory.stepNs) return trajectory;
  return [...trajectory.slice(1 - TRACKING.trajectory.points), { stampNs, centre }];
}

export function updateTrack(track: Track, segment: Segment, sight: TimedSight): Track {
  const { stampNs } = sight;
  const samples = samplesOf(segment);
  const shifting = hasShifted(track, samples, sight);
  const filter = updateFilter(track.filter, segment, stampNs);
  const shape = reshape(track, segment, sight, shifting);
  let { recent } = track;
  if (recent.length === 0 || stampNs - recent.at(-1)!.sight.stampNs >= TRACKING.recent.stepNs)
    recent = [...recent, { sight, samples }].slice(-TRACKING.recent.count);
  const trajectory = extended(track.trajectory, shape.box.centre, stampNs);
  const measured = segment.cut ? track.measured : atHeight(filter!.velocity, 0);
  // The motion of a cut box is a poor estimate, but the only one for a thing that starts to move while partly hidden.
  const estimates = segment.cut ? [measured, steadyVelocity(trajectory, shape.box.centre, stampNs)] : [measured];
  // Motion must show in two frames in a row, so that a single jump gives no velocity.
  const velocity = shifting && track.shifting ? (estimates.find((one) => length(one) > minSpeedMps) ?? STILL) : STILL;
  return {
    ...track,
    ...shape,
    velocity,
    measured: segment.cut ? (shifting ? measured : STILL) : velocity,
    lastSeenNs: stampNs,
    trajectory,
    hits: track.hits + 1,
    isCarved: false,
    misses: 0,
    samples,
    filter,
    recent,
    shifting,
  };
}

/** For a frame that shows a carved track where it was. */
export function holdTrack(track: Track, { stampNs }: TimedSight): Track {
  const trajectory = extended(track.trajectory, track.box.centre, stampNs);
  return { ...track, lastSeenNs: stampNs, trajectory, hits: track.hits + 1, misses: 0 };
}

/** For a frame with no segment for this track. */
export function missTrack(track: Track, sight: TimedSight): Track {
  const unseenS = toSeconds(sight.stampNs - track.lastSeenNs);
  const expected = track.samples.map((point) => plus(point, track.velocity, unseenS));
  const empty = shareOf('empty', expected, sight);
  const isGone = empty > TRACKING.minEmptyShare && empty > shareOf('filled', expected, sight);
  const recent = unseenS > TRACKING.recent.maxUnseenS ? [] : track.recent;
  return { ...track, misses: isGone ? track.misses + 1 : track.misses, recent };
}
