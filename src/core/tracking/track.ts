// One remembered thing, in the fixed frame. Tracks are immutable, so an inquiry keeps the world that it asked about.
import { spread } from '../geometry/arrays.ts';
import {
  bottomOf,
  convexHull,
  enclose,
  footprint,
  planarDistance,
  spanOf,
  topOf,
  type Box,
  type Polygon,
} from '../geometry/planar.ts';
import { atHeight, dot, heading, leftOf, length, lerp, minus, plus, scaled, type Vec3 } from '../geometry/rigid.ts';
import { toNs, toSeconds } from '../geometry/time.ts';
import { pointAt, type Sight } from '../perception/cloud.ts';
import { shareOf } from '../perception/probe.ts';
import { withUnseenSide, type Segment } from '../perception/segment.ts';
import { startFilter, updateFilter, type VelocityFilter } from './velocity-filter.ts';

export type TimedSight = Sight & { stampNs: bigint };

/** Leaves out the colour image, so that a track does not keep it in memory. */
export const sightOf = ({ stampNs, camera, depth, fixedFromOptical }: TimedSight): TimedSight => ({
  stampNs,
  camera,
  depth,
  fixedFromOptical,
});

export interface Track {
  id: number;
  /** As at `lastSeenNs`. */
  box: Box;
  errorM: number;
  /** Over the ground. Zero until depth has shown that it moves. */
  velocity: Vec3;
  /** The same, from whole views alone. */
  measured: Vec3;
  lastSeenNs: bigint;
  trajectory: { stampNs: bigint; centre: Vec3 }[];
  /** Frames that showed it, and frames since then that showed its place empty. */
  hits: number;
  misses: number;
  /** Split off by colour or height: depth alone would merge it with its neighbour again. */
  isPart: boolean;
  placedBy?: Segment['placedBy'];
  /** Until it moves, its box is fixed, and what a frame shows inside that is the thing. */
  isCarved?: boolean;
  wallNormal?: Vec3;
  /** Points of its surface when last seen. */
  samples: Vec3[];
  /** Until it has been seen whole: all of it that has shown, and the widest single view of it. */
  pieced?: { outline: Polygon; widestM: number };
  filter?: VelocityFilter;
  /** The last second or so, to compare the next frame with. */
  recent: { sight: TimedSight; samples: Vec3[] }[];
  shifting: boolean;
}

const SAMPLES = 48;
const TRAJECTORY = { stepNs: toNs(0.2), points: 50 };
const RECENT_STEP_NS = toNs(0.19);
const EVIDENCE_NS = toNs(0.75);
/** Slower than this cannot be told from a changing point of view. */
const MIN_SPEED = 0.08;
const STILL: Vec3 = [0, 0, 0];

export const isMoving = (track: Track): boolean => length(track.velocity) > 0;

export function boxAt(track: Track, stampNs: bigint): Box {
  if (!isMoving(track)) return track.box;
  return { ...track.box, centre: plus(track.box.centre, track.velocity, toSeconds(stampNs - track.lastSeenNs)) };
}

export function errorAt(track: Track, stampNs: bigint): number {
  return track.errorM + 0.2 * length(track.velocity) * Math.abs(toSeconds(stampNs - track.lastSeenNs));
}

const samplesOf = ({ cells, points }: Segment): Vec3[] => spread(cells.length, SAMPLES).map((i) => pointAt(points, i));
const sigmaOf = (segment: Segment): number => segment.errorM / 5;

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
    filter: segment.cut ? undefined : startFilter(segment.centroid, sigmaOf(segment), sight.stampNs),
    recent: [{ sight, samples }],
    shifting: false,
  };
}

/**
 * Whether it has left a place that it filled, or fills one that was empty. Its visible surface moves whenever
 * the robot does, but a still thing can do neither of these.
 */
function hasShifted(track: Track, samples: Vec3[], sight: TimedSight): boolean {
  const then = track.recent.findLast((past) => sight.stampNs - past.sight.stampNs >= EVIDENCE_NS);
  if (!then) return track.shifting;
  const share = Math.max(shareOf('empty', then.samples, sight), shareOf('empty', samples, then.sight));
  return share > (track.shifting ? 0.02 : 0.08);
}

/** Moves a box as little as will bring it around an outline. */
function slideOver(box: Box, outline: Polygon): Box {
  const seen = enclose(outline, box.yawRad, 0, 0);
  const centre = [heading(box.yawRad), leftOf(heading(box.yawRad))].reduce((moved, axis, i) => {
    const offset = dot(minus(seen.centre, box.centre), axis);
    const play = Math.abs(box.size[i] - seen.size[i]) / 2;
    return plus(moved, axis, Math.sign(offset) * Math.max(0, Math.abs(offset) - play));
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

/** A cut segment may move or grow a box, but never shrinks it. */
function reshape(
  track: Track,
  segment: Segment,
  sight: TimedSight,
  shifting: boolean,
): Pick<Track, 'box' | 'errorM' | 'pieced'> {
  const expected = boxAt(track, sight.stampNs);
  if (!segment.cut) {
    const same =
      !track.pieced && !shifting && planarDistance(expected.centre, segment.box.centre) < track.errorM + segment.errorM;
    return { box: same ? blend(expected, segment.box, 0.3) : segment.box, errorM: segment.errorM, pieced: undefined };
  }
  const [bottom, top] = [
    Math.min(bottomOf(expected), bottomOf(segment.box)),
    Math.max(topOf(expected), topOf(segment.box)),
  ];
  if (!track.pieced) {
    const box = shifting
      ? slideOver(expected, segment.outline)
      : enclose([...footprint(expected), ...segment.outline], expected.yawRad, bottom, top);
    return { box, errorM: track.errorM, pieced: undefined };
  }
  const widestM = Math.max(track.pieced.widestM, spanOf(segment.box));
  if (shifting) {
    const box = spanOf(segment.box) < 0.8 * widestM ? slideOver(expected, segment.outline) : segment.box;
    return { box, errorM: segment.errorM, pieced: { outline: segment.outline, widestM } };
  }
  const outline = convexHull([...track.pieced.outline, ...segment.outline]);
  const yawRad = spanOf(segment.box) > 0.95 * widestM ? segment.box.yawRad : expected.yawRad;
  const box = withUnseenSide(enclose(outline, yawRad, bottom, top), sight.fixedFromOptical.translation);
  return { box, errorM: segment.errorM, pieced: { outline, widestM } };
}

/** How fast the box has been going, if each of its last steps went the same way. */
function driftOf(trajectory: Track['trajectory'], centre: Vec3, stampNs: bigint): Vec3 {
  const points = trajectory.slice(-4);
  const seconds = toSeconds(stampNs - points[0].stampNs);
  if (points.length < 4 || seconds > 1.5) return STILL;
  const way = atHeight(minus(centre, points[0].centre), 0);
  const steady = points
    .slice(1)
    .every((point, i) => dot(minus(point.centre, points[i].centre), way) > 0.1 * dot(way, way));
  return steady ? scaled(way, 1 / seconds) : STILL;
}

function extended(trajectory: Track['trajectory'], centre: Vec3, stampNs: bigint): Track['trajectory'] {
  if (stampNs - trajectory.at(-1)!.stampNs < TRAJECTORY.stepNs) return trajectory;
  return [...trajectory.slice(1 - TRAJECTORY.points), { stampNs, centre }];
}

export function updateTrack(track: Track, segment: Segment, sight: TimedSight): Track {
  const { stampNs } = sight;
  const samples = samplesOf(segment);
  const shifting = hasShifted(track, samples, sight);
  let { filter, recent } = track;
  if (!segment.cut) {
    filter = filter
      ? updateFilter(filter, segment.centroid, sigmaOf(segment), stampNs)
      : startFilter(segment.centroid, sigmaOf(segment), stampNs);
  }
  const overGround = atHeight(filter?.velocity ?? STILL, 0);
  const shape = reshape(track, segment, sight, shifting);

  if (recent.length === 0 || stampNs - recent.at(-1)!.sight.stampNs >= RECENT_STEP_NS)
    recent = [...recent.slice(-5), { sight, samples }];
  const trajectory = extended(track.trajectory, shape.box.centre, stampNs);
  // A cut view says little about speed, but that is better than none for a thing that set off while half in view.
  const measured = segment.cut ? track.measured : overGround;
  const speedy = [measured, driftOf(trajectory, shape.box.centre, stampNs)].find((one) => length(one) > MIN_SPEED);
  // One jump is no speed.
  const velocity = shifting && track.shifting && (segment.cut || speedy === measured) ? (speedy ?? STILL) : STILL;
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
  const gone = empty > 0.3 && empty > shareOf('filled', expected, sight);
  // Old depth images are let go: they are large, and too old to show motion.
  return { ...track, misses: gone ? track.misses + 1 : track.misses, recent: unseenS > 2.5 ? [] : track.recent };
}
