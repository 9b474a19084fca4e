// Follows things from one observation to the next, in the fixed frame, and gives each an id.
import { distanceToPolygon, footprint, spanOf, toSeconds, widthOf } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import type { Observation, Segment } from '../perception/index.ts';
import { adoptionOf, type Adoption } from './adopt.ts';
import { associate } from './association.ts';
import { carveOut } from './carve.ts';
import { Keyframes } from './motion-evidence.ts';
import { TRACKING } from './thresholds.ts';
import { hasShifted, holdTrack, isClearView, isMoving, missTrack, startTrack, updateTrack } from './track.ts';
import type { Track, TrackingFrame, Tracks } from './track.ts';

/** Which tracks are kept for longer than usual. */
export interface Retention {
  /** These have a label. They are never merged into a neighbour, and are the last to be dropped. */
  labelled: Set<number>;
  /** The task uses these, so those that stand still stay while out of view. */
  inUse: Set<number>;
  /** These are predicted out of view for `memory.duration`, not only for `memory.coast`. */
  predicted: Set<number>;
  /** The sensor cannot see the floor this near to the base, so nothing there expires. */
  blindRadiusM: number;
}

type MemoryOptions = EngineOptions['memory'];

function hasExpired(
  track: Track,
  { stampNs, observation }: TrackingFrame,
  keep: Retention,
  { duration, coast }: MemoryOptions,
): boolean {
  const { misses, lateMisses, lateS, unconfirmedS } = TRACKING.expiry;
  const unseenS = toSeconds(stampNs - track.lastSeenNs);
  if (track.misses >= misses || (track.misses >= lateMisses && unseenS > lateS)) return true;
  if (isMoving(track)) return unseenS > (keep.predicted.has(track.id) ? duration : coast);
  // Only a new look at the picture confirms such a thing.
  if (track.sensed === 'not') return unseenS > duration;
  if (keep.inUse.has(track.id)) return false;
  if (!track.isConfirmed && !keep.labelled.has(track.id)) return unseenS > Math.min(coast, unconfirmedS);
  const fromBaseM = (): number => distanceToPolygon(observation.fixedFromBase.translation, footprint(track.box));
  return unseenS > duration && fromBaseM() >= keep.blindRadiusM;
}

function isMuchWider(segment: Segment | undefined, track: Track): boolean {
  const { times, plusM } = TRACKING.association.maxGrowth;
  if (!segment || isMoving(track)) return false;
  return [spanOf, widthOf].some((sizeOf, i) => sizeOf(segment.box) > times * sizeOf(track.box) + plusM[i]);
}

/** A first observation may be the only one, so what it shows clearly is not left waiting. */
function newTrackOf(id: number, segment: Segment, frame: TrackingFrame, isFirst: boolean): Track {
  const track = startTrack(id, segment, frame.stampNs);
  const isClear = isClearView(segment, frame);
  return {
    ...track,
    shifts: Number(hasShifted(track, track.samples, frame.evidence)),
    isConfirmed: isFirst && isClear,
    clearSinceNs: isClear ? frame.stampNs : undefined,
  };
}

export class Tracker {
  #lastId = 0;
  #keyframes = new Keyframes();

  /** For when earlier poses no longer hold. No id is used twice. */
  forgetFrames(): void {
    this.#keyframes = new Keyframes();
  }

  adopt(thing: Segment, known: Tracks, kept: Set<number>): Adoption {
    return adoptionOf(thing, known, kept, () => ++this.#lastId);
  }

  /** The tracks after one more observation. */
  update(known: readonly Track[], observation: Observation, keep: Retention, options: MemoryOptions): Tracks {
    const { ranges } = observation;
    const isFirst = this.#keyframes.isEmpty;
    const evidence = this.#keyframes.add(ranges);
    const frame = { stampNs: ranges.stampNs, observation, evidence, probe: ranges.probe(TRACKING.surfaceSlack) };
    const protectedIds = keep.labelled.union(keep.inUse);

    const { held, rest } = carveOut(known, observation);
    const matchable = known.filter(({ id, sensed, wallNormal }) => sensed !== 'not' && !wallNormal && !held.has(id));
    const { matched, unmatched, joined } = associate(matchable, protectedIds, rest, frame);
    // A named thing that is now joined to something much larger, such as its table, is carved out from here on.
    const swallowed = known.filter((track) => keep.labelled.has(track.id) && isMuchWider(matched.get(track.id), track));
    for (const { id } of swallowed) matched.delete(id);
    const tracks = known
      .filter(({ id }) => !joined.has(id))
      .map((track) => {
        if (swallowed.includes(track)) return { ...track, isCarved: !track.sensed };
        if (held.has(track.id)) return holdTrack(track, frame.stampNs);
        return matched.has(track.id) ? updateTrack(track, matched.get(track.id)!, frame) : missTrack(track, frame);
      })
      .filter((track) => !hasExpired(track, frame, keep, options));

    const segments = new Map([...matched, ...held]);
    for (const segment of unmatched) {
      segments.set(++this.#lastId, segment);
      tracks.push(newTrackOf(this.#lastId, segment, frame, isFirst));
    }
    const oldestFirst = tracks
      .filter(({ id }) => !protectedIds.has(id) && !segments.has(id))
      .sort((a, b) => Number(a.lastSeenNs - b.lastSeenNs));
    const surplus = new Set(oldestFirst.slice(0, Math.max(0, tracks.length - TRACKING.maxTracks)));
    return { tracks: tracks.filter((track) => !surplus.has(track)), observation, segments };
  }
}
