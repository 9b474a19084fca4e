// One remembered thing, in the fixed frame. Tracks are immutable, so a slow question can keep an old one.
import {
  atHeight,
  length,
  minus,
  nearBoxTest,
  plus,
  spanOf,
  spread,
  toSeconds,
  type Box,
  type Vec3,
} from '../geometry/index.ts';
import { pointAt, type Observation, type Probe, type Segment } from '../perception/index.ts';
import type { FloorFix } from './floor-fix.ts';
import { pastWith, type MotionEvidence, type Sampled } from './motion-evidence.ts';
import { followShape, growShape, shapeOf, slideOver, type Shape } from './shape.ts';
import { TRACKING } from './thresholds.ts';
import { resumeFilter, updateFilter, type VelocityFilter } from './velocity-filter.ts';

/** Its box is as at the time `lastSeenNs`. */
export interface Track extends Shape {
  id: number;
  /** Horizontal. Zero until the ranges have shown that it moves. */
  velocity: Vec3;
  firstSeenNs: bigint;
  lastSeenNs: bigint;
  /** When it last had a velocity. */
  lastMovedNs?: bigint;
  trajectory: { stampNs: bigint; centre: Vec3 }[];
  /** Frames that showed it, and frames since then that showed its place empty. */
  hits: number;
  misses: number;
  /** It has been seen clearly for long enough to be published. `clearSinceNs` is when the present clear view began. */
  isConfirmed: boolean;
  clearSinceNs?: bigint;
  /** Most of its edges have been seen, so it is not a piece of a neighbour. */
  isDistinct: boolean;
  /** The picture has set it apart, and the ranges alone might merge it with a neighbour again. */
  isPart: boolean;
  sensed?: Segment['sensed'];
  /** Until it moves, its box is fixed, and its segment is the points inside that box. */
  isCarved?: boolean;
  /** Until it moves: points of its surface, from all the pictures that have outlined it. Its box may hold more. */
  cells?: Vec3[];
  /** For a thing whose range is estimated: what its sightings add up to. */
  fix?: FloorFix;
  wallNormal?: Vec3;
  /** Points of its surface when last seen, and points from earlier views that were hidden then. */
  samples: Vec3[];
  hiddenSamples: Vec3[];
  /** Its samples in the last keyframes. */
  past: Sampled[];
  /** The point that the velocity filter follows: the centroid, or where that would be if a side is hidden. */
  anchor: Vec3;
  isCutAtSide: boolean;
  filter: VelocityFilter;
  /** The number of frames in a row with evidence of motion, and the time of the last one. */
  shifts: number;
  shiftedAtNs?: bigint;
}

export interface Tracks {
  readonly tracks: readonly Track[];
  readonly observation: Observation;
  /** The segment of each track that the observation shows, by track id. */
  readonly segments: ReadonlyMap<number, Segment>;
}

/** The part of a track that says where a thing was, is and will be. */
export type Motion = Pick<Track, 'box' | 'velocity' | 'trajectory' | 'firstSeenNs' | 'lastSeenNs' | 'lastMovedNs'>;

/** The present observation, as all tracks use it. */
export interface TrackingFrame {
  stampNs: bigint;
  observation: Observation;
  evidence: MotionEvidence;
  probe: Probe;
}

const { changedShare, minSpeedMps, slowMps, minAgeNs, errorShare, movableNs, heldNs } = TRACKING.motion;
const STILL: Vec3 = [0, 0, 0];

export const isMoving = (track: Motion): boolean => length(track.velocity) > 0;

/** It moves as people do, alone or in a group, and so is soon gone from where it is. */
export const isWalking = (track: Motion): boolean =>
  length(track.velocity) > TRACKING.walking.minSpeedMps && spanOf(track.box) < TRACKING.walking.maxSpanM;

/** It moves, or did a moment ago, so it is followed by its box and not by its surface. */
export const isMover = ({ shifts, lastMovedNs, lastSeenNs }: Track): boolean =>
  shifts > 0 || (lastMovedNs !== undefined && lastSeenNs - lastMovedNs < movableNs);

export const hasEverMoved = ({ shifts, lastMovedNs }: Track): boolean => shifts > 0 || lastMovedNs !== undefined;

export const isSpeedKnown = (track: Motion): boolean =>
  isMoving(track) || track.lastSeenNs - track.firstSeenNs > TRACKING.motion.knownAfterNs;

export function boxAt(track: Motion, stampNs: bigint): Box {
  if (!isMoving(track)) return track.box;
  return { ...track.box, centre: plus(track.box.centre, track.velocity, toSeconds(stampNs - track.lastSeenNs)) };
}

export function errorAt(track: Track, stampNs: bigint): number {
  return track.errorM + errorShare * length(track.velocity) * Math.abs(toSeconds(stampNs - track.lastSeenNs));
}

export const samplesOf = ({ cells, points }: Segment, count: number = TRACKING.samples): Vec3[] =>
  spread(cells.length, count).map((i) => pointAt(points, i));

export function isClearView({ exposure, cells, box, noiseM }: Segment, { observation }: TrackingFrame): boolean {
  const { minExposure, largeShare, minHeightSigmas } = TRACKING.confirmation;
  // Noise lifts patches of a far floor.
  if (box.size[2] < minHeightSigmas * noiseM) return false;
  return exposure > minExposure || cells.length > largeShare * observation.ranges.cellCount;
}

export function startTrack(id: number, segment: Segment, stampNs: bigint): Track {
  const samples = samplesOf(segment);
  return {
    id,
    ...shapeOf(segment),
    velocity: STILL,
    firstSeenNs: stampNs,
    lastSeenNs: stampNs,
    trajectory: [{ stampNs, centre: segment.box.centre }],
    hits: 1,
    misses: 0,
    isConfirmed: false,
    isDistinct: false,
    isPart: false,
    sensed: segment.sensed,
    wallNormal: segment.wallNormal,
    samples,
    hiddenSamples: [],
    past: [{ stampNs, samples }],
    anchor: segment.centroid,
    isCutAtSide: segment.isCutAtSide,
    filter: updateFilter(undefined, segment.centroid, segment.errorM, stampNs),
    shifts: 0,
  };
}

export function hasShifted(track: Track, samples: Vec3[], { short, long }: MotionEvidence): boolean {
  const inPart = spanOf(track.box) > TRACKING.division.maxMoverSpanM ? changedShare.large : changedShare.pieced;
  const minShare = isMoving(track) ? changedShare.moving : track.pieced ? inPart : changedShare.whole;
  const isSlow = length(track.filter.velocity) < slowMps;
  return [short, isSlow ? long : undefined].some((one) => one && one.changedShare(samples, track.past) > minShare);
}

function extended(trajectory: Track['trajectory'], centre: Vec3, stampNs: bigint): Track['trajectory'] {
  if (stampNs - trajectory.at(-1)!.stampNs < TRACKING.trajectory.stepNs) return trajectory;
  return [...trajectory.slice(1 - TRACKING.trajectory.points), { stampNs, centre }];
}

function confirmation(track: Track, segment: Segment, frame: TrackingFrame): Partial<Track> {
  const { afterNs, minDistinctExposure } = TRACKING.confirmation;
  if (!isClearView(segment, frame)) return { clearSinceNs: undefined };
  const clearSinceNs = track.clearSinceNs ?? frame.stampNs;
  const isSure = !segment.cut || track.shifts > 0;
  const isLong = frame.stampNs - clearSinceNs >= (isSure ? afterNs.whole : afterNs.cut);
  const isDistinct = track.isDistinct || (isLong && (!segment.cut || segment.exposure > minDistinctExposure));
  return { clearSinceNs, isConfirmed: track.isConfirmed || isLong, isDistinct };
}

function hiddenSamplesOf({ samples, hiddenSamples }: Track, probe: Probe): Vec3[] {
  const hidden = [...hiddenSamples, ...samples].filter((point) => probe.test(point) === 'unknown');
  return spread(hidden.length, TRACKING.hiddenSamples).map((i) => hidden[i]);
}

export function holds({ box, errorM }: Shape, cells: Vec3[]): boolean {
  const { minHeldShare, slackM } = TRACKING.outlined;
  return cells.filter(nearBoxTest(box, errorM + slackM)).length >= minHeldShare * cells.length;
}

function shapeAfter(track: Track, segment: Segment, isFollowed: boolean, frame: TrackingFrame): Shape {
  const expected = { box: boxAt(track, frame.stampNs), errorM: track.errorM, pieced: track.pieced };
  // The picture gave it its size, and the sensor may see only its legs.
  if (track.sensed) return { ...expected, box: slideOver(expected.box, segment.outline) };
  if (isFollowed) return followShape(expected, segment);
  const grown = growShape(expected, segment, frame.observation.ranges.fixedFromSensor.translation);
  // The ranges may split what the picture has outlined as one thing.
  return track.cells && !holds(grown, track.cells) ? expected : grown;
}

export function updateTrack(track: Track, segment: Segment, frame: TrackingFrame): Track {
  const { stampNs, evidence } = frame;
  const samples = samplesOf(segment);
  // A small piece of a thing that is known only in part may be something else that passes.
  const isTelling = isMover(track) || !track.pieced || spanOf(segment.box) > spanOf(track.box) / 2;
  const hasEvidence = isTelling && hasShifted(track, samples, evidence);
  const shiftedAtNs = hasEvidence ? stampNs : track.shiftedAtNs;
  // A mover that is mostly hidden gives little evidence either way.
  const isHeld = isMoving(track) && segment.isCutAtSide && stampNs - shiftedAtNs! < heldNs;
  const shifts = hasEvidence || isHeld ? track.shifts + 1 : 0;
  // One that has stopped out of view is not where it was expected, and its box must not grow to take in both places.
  const isFollowed = isMover({ ...track, shifts }) && (shifts > 0 || track.pieced !== undefined || isMoving(track));
  const shape = shapeAfter(track, segment, isFollowed, frame);

  const slid = isFollowed ? minus(shape.box.centre, track.box.centre) : STILL;
  const anchor = segment.isCutAtSide ? plus(track.anchor, slid) : segment.centroid;
  const errorM = segment.errorM * (segment.isCutAtSide && isMoving(track) ? TRACKING.filter.hiddenSideErrors : 1);
  const isRevealed = track.isCutAtSide && track.pieced !== undefined && !segment.isCutAtSide;
  const filter = isRevealed
    ? resumeFilter(track.filter, anchor, stampNs)
    : updateFilter(track.filter, anchor, errorM, stampNs);
  // Motion must show in two frames in a row, so that a single jump gives no velocity.
  const isShown = shifts > 1 && stampNs - track.firstSeenNs >= minAgeNs && (track.isConfirmed || track.isPart);
  const velocity = isShown && length(atHeight(filter.velocity, 0)) > minSpeedMps ? atHeight(filter.velocity, 0) : STILL;
  return {
    ...track,
    ...shape,
    ...confirmation(track, segment, frame),
    velocity,
    lastSeenNs: stampNs,
    lastMovedNs: velocity === STILL ? track.lastMovedNs : stampNs,
    trajectory: extended(track.trajectory, shape.box.centre, stampNs),
    hits: track.hits + 1,
    misses: 0,
    isCarved: false,
    cells: isFollowed ? undefined : track.cells,
    // One point at its edge would not tell whether a thing that is being hidden is still there.
    samples: segment.isFragment && !isFollowed ? track.samples : samples,
    hiddenSamples: isFollowed ? [] : hiddenSamplesOf(track, frame.probe),
    past: evidence.isKeyframe ? pastWith({ stampNs, samples }, track.past, evidence) : track.past,
    anchor,
    isCutAtSide: segment.isCutAtSide,
    filter,
    shifts,
    shiftedAtNs,
  };
}

/** For a frame that shows a carved track where it was. */
export function holdTrack(track: Track, stampNs: bigint): Track {
  const trajectory = extended(track.trajectory, track.box.centre, stampNs);
  return { ...track, lastSeenNs: stampNs, trajectory, hits: track.hits + 1, misses: 0 };
}

/** For a frame with no segment for this track. */
export function missTrack(track: Track, { stampNs, probe }: TrackingFrame): Track {
  const unseenS = toSeconds(stampNs - track.lastSeenNs);
  const results = track.samples.map((point) => probe.test(plus(point, track.velocity, unseenS)));
  const [empty, filled] = ['empty', 'filled'].map((kind) => results.filter((result) => result === kind).length);
  const isGone = empty > TRACKING.minEmptyShare * results.length && empty > filled;
  return isGone || track.clearSinceNs
    ? { ...track, misses: track.misses + Number(isGone), clearSinceNs: undefined }
    : track;
}
