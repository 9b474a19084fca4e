// Makes a track of a thing that was found in the picture.
import {
  bottomOf,
  cellOverlapOf,
  distanceToPolygon,
  enclose,
  footprint,
  overlapOf,
  topOf,
  type Vec3,
} from '../geometry/index.ts';
import type { Observation, Segment } from '../perception/index.ts';
import { remainderOf } from './carve.ts';
import { firstFix } from './floor-fix.ts';
import { TRACKING } from './thresholds.ts';
import { hasEverMoved, holds, isMoving, samplesOf, startTrack, type Track, type Tracks } from './track.ts';

export interface Adoption {
  /** Of the thing's track, which may be a known one. */
  id: number;
  removed: number[];
  added: Track[];
  /** By track id. */
  segments: [number, Segment][];
}

const { still, loose, pixelBox: sameBoxIou } = TRACKING.sameThingIou;

function isSameThing(thing: Segment, track: Track, segment: Segment, overlap: number): boolean {
  if (thing.sensed !== track.sensed) return false;
  if (thing.sensed && segment.pixelBox && overlapOf(segment.pixelBox, thing.pixelBox!) > sameBoxIou) return true;
  if (thing.sensed || isMoving(track)) return overlap >= loose;
  return overlap >= still && (!track.isPart || Boolean(track.isCarved));
}

export function partTrackOf(id: number, segment: Segment, { ranges }: Observation): Track {
  return {
    ...startTrack(id, segment, ranges.stampNs),
    isPart: true,
    isConfirmed: true,
    fix: segment.isRangeEstimated ? firstFix(segment, ranges.fixedFromSensor.translation) : undefined,
  };
}

/** A known track, or a new one cut out of the tracks that contain the thing. Tracks in `kept` are never changed. */
export function adoptionOf(thing: Segment, known: Tracks, kept: Set<number>, newId: () => number): Adoption {
  const { observation } = known;
  const own = new Set(thing.cells);
  const inView = known.tracks.flatMap((track) => {
    const segment = known.segments.get(track.id);
    return segment ? { track, segment, overlap: cellOverlapOf(segment.cells, own) } : [];
  });
  const same = inView.find(({ track, segment, overlap }) => isSameThing(thing, track, segment, overlap));
  if (same) {
    // A sensor may have followed it without knowing where the picture shows it.
    const segment = { pixelBox: thing.pixelBox, ...same.segment };
    return { id: same.track.id, removed: [], added: [], segments: [[same.track.id, segment]] };
  }

  const hosts = inView.filter(({ track, overlap }) => overlap > 0 && !track.isCarved && !kept.has(track.id));
  const remains = hosts.flatMap((host) =>
    remainderOf(host.segment, (cell) => own.has(cell), observation).map((segment, i) => ({
      track: partTrackOf(i === 0 ? host.track.id : newId(), segment, observation),
      segment,
    })),
  );
  const track = { ...partTrackOf(newId(), thing, observation), isCarved: !thing.sensed };
  const parts = [...remains, { track, segment: thing }];
  return {
    id: track.id,
    removed: hosts.map((host) => host.track.id),
    added: parts.map((part) => part.track),
    segments: parts.map((part) => [part.track.id, part.segment]),
  };
}

/** `isSameView` if these tracks are from the observation in which the thing was found, whose segments still hold. */
export function withAdoption<Known extends Tracks>(known: Known, adoption: Adoption, isSameView: boolean): Known {
  const { removed, added } = adoption;
  const tracks = [...known.tracks.filter(({ id }) => !removed.includes(id)), ...added];
  const others = [...known.segments].filter(([id]) => !removed.includes(id));
  return { ...known, tracks, segments: new Map([...others, ...(isSameView ? adoption.segments : [])]) };
}

/** Points of a thing, without the noise around its box. */
export function surfaceOf(thing: Segment): Vec3[] {
  const outline = footprint(thing.box);
  return samplesOf(thing, TRACKING.outlined.samples).filter((point) => distanceToPolygon(point, outline) === 0);
}

/** A still track after the picture has outlined it again. `cells` are from all views, and `thing` from this one. */
export function outlined(track: Track, thing: Segment, cells: Vec3[]): Track {
  if (hasEverMoved(track) || thing.sensed) return track;
  if (!track.isCarved && holds(track, cells)) return { ...track, cells };
  const heights = [...cells.map(([, , z]) => z), bottomOf(thing.box), topOf(thing.box)];
  const box = enclose(
    [...cells, ...footprint(thing.box)],
    thing.box.yawRad,
    Math.min(...heights),
    Math.max(...heights),
  );
  return {
    ...track,
    isCarved: true,
    isPart: true,
    cells,
    box,
    errorM: thing.errorM,
    samples: samplesOf(thing),
    wallNormal: thing.wallNormal,
  };
}
