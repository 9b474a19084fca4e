// Follows things from frame to frame, in the fixed frame, and gives each an id.
import { distanceToPolygon, footprint } from '../geometry/planar.ts';
import { toSeconds } from '../geometry/time.ts';
import type { EngineOptions } from '../options.ts';
import type { Frame } from '../perception/frame.ts';
import type { Observation } from '../perception/perceive.ts';
import { DepthProbe } from '../perception/probe.ts';
import type { Segment } from '../perception/segment.ts';
import type { Sweep } from '../perception/sweep.ts';
import { associate } from './association.ts';
import { carveOut } from './carve.ts';
import { followSweep } from './lidar-tracks.ts';
import { Keyframes } from './motion-evidence.ts';
import { TRACKING } from './thresholds.ts';
import {
  hasShifted,
  holdTrack,
  isClearView,
  isMoving,
  missTrack,
  startTrack,
  updateTrack,
  type Track,
} from './track.ts';

export interface Tracks {
  readonly tracks: readonly Track[];
  /** The segment of each track that the frame shows, by track id. */
  readonly visible: ReadonlyMap<number, Segment>;
}

/** Which tracks are kept for longer than usual. */
export interface Retention {
  /** These have a label. They are never merged into a neighbour, and are the last to be dropped. */
  labelled: Set<number>;
  /** The task uses these, so those that stand still stay while out of view. */
  inUse: Set<number>;
  /** These are predicted out of view for `memory.duration`, not only for `memory.coast`. */
  predicted: Set<number>;
  /** The camera cannot see the floor this near to the base, so nothing there expires. */
  blindRadiusM: number;
}

type MemoryOptions = EngineOptions['memory'];

function hasExpired(track: Track, frame: Frame, keep: Retention, { duration, coast }: MemoryOptions): boolean {
  const { misses, lateMisses, lateS, unconfirmedS } = TRACKING.expiry;
  const unseenS = toSeconds(frame.stampNs - track.lastSeenNs);
  if (track.misses >= misses || (track.misses >= lateMisses && unseenS > lateS)) return true;
  if (isMoving(track)) return unseenS > (keep.predicted.has(track.id) ? duration : coast);
  // Depth does not show a thing with `placedBy`, so it expires unless a recheck confirms it.
  if (track.placedBy && track.placedBy !== 'lidar') return unseenS > duration;
  if (keep.inUse.has(track.id)) return false;
  if (!track.isConfirmed && !keep.labelled.has(track.id)) return unseenS > Math.min(coast, unconfirmedS);
  const fromBaseM = (): number => distanceToPolygon(frame.fixedFromBase.translation, footprint(track.box));
  return unseenS > duration && fromBaseM() >= keep.blindRadiusM;
}

function isMuchWider(segment: Segment | undefined, track: Track): boolean {
  const { times, plusM } = TRACKING.association.maxGrowth;
  if (!segment || isMoving(track)) return false;
  const [seen, known] = [segment.box, track.box].map(({ size: [length, width] }) =>
    [length, width].sort((a, b) => b - a),
  );
  return seen.some((sizeM, i) => sizeM > times * known[i] + plusM[i]);
}

export class Tracker {
  #lastId = 0;
  #keyframes = new Keyframes();
  #sweeps: Sweep[] = [];
  #frameNs?: bigint;

  /** For when earlier poses no longer hold. */
  forgetFrames(): void {
    [this.#keyframes, this.#sweeps] = [new Keyframes(), []];
  }

  /** The tracks after one more sweep of a lidar. Only a frame makes them expire, so none are added for long without one. */
  follow(known: readonly Track[], sweep: Sweep): Track[] {
    const oldest = this.#sweeps.findLastIndex(
      ({ stampNs }) => sweep.stampNs - stampNs >= TRACKING.evidence.intervalNs.short,
    );
    const earlier = oldest < 0 ? undefined : this.#sweeps[oldest];
    this.#sweeps = [...this.#sweeps.slice(Math.max(0, oldest)), sweep];
    const mayAdd = sweep.stampNs - (this.#frameNs ??= sweep.stampNs) < TRACKING.lidar.withoutFrameNs;
    return followSweep(known, sweep, earlier, () => this.newId()).slice(0, mayAdd ? undefined : known.length);
  }

  /** No id is used twice. */
  newId(): number {
    return ++this.#lastId;
  }

  /** The tracks after one more frame. */
  update(known: readonly Track[], frame: Frame, seen: Observation, keep: Retention, options: MemoryOptions): Tracks {
    const isFirst = this.#keyframes.isEmpty;
    const { stampNs } = frame;
    this.#frameNs = stampNs;
    const evidence = this.#keyframes.add(frame);
    const sight = { ...frame, evidence, probe: new DepthProbe(frame, TRACKING.surfaceSlack) };
    const protectedIds = keep.labelled.union(keep.inUse);
    const { held, rest } = carveOut(known, seen.segments, frame, seen.support);
    const matchable = known.filter(({ id, placedBy, wallNormal }) => !placedBy && !wallNormal && !held.has(id));
    const { matched, unmatched, joined } = associate(matchable, protectedIds, rest, sight, seen.support);
    // A named thing that depth now joins to something much larger, such as its table, is carved out from here on.
    const swallowed = known.filter((track) => keep.labelled.has(track.id) && isMuchWider(matched.get(track.id), track));
    for (const { id } of swallowed) matched.delete(id);
    const tracks = known
      .filter(({ id }) => !joined.has(id))
      .map((track) => {
        if (swallowed.includes(track)) return { ...track, isCarved: true };
        if (held.has(track.id)) return holdTrack(track, stampNs);
        return matched.has(track.id) ? updateTrack(track, matched.get(track.id)!, sight) : missTrack(track, sight);
      })
      .filter((track) => !hasExpired(track, frame, keep, options));
    const visible = new Map([...matched, ...held]);
    for (const segment of unmatched) {
      const id = this.newId();
      visible.set(id, segment);
      const track = startTrack(id, segment, stampNs);
      const isClear = isClearView(segment, frame);
      const shifts = Number(hasShifted(track, track.samples, evidence));
      // A first frame may be the only one, so what it shows clearly is not left waiting.
      tracks.push({ ...track, shifts, isConfirmed: isFirst && isClear, clearSinceNs: isClear ? stampNs : undefined });
    }
    const oldestFirst = tracks
      .filter(({ id }) => !protectedIds.has(id) && !visible.has(id))
      .sort((a, b) => Number(a.lastSeenNs - b.lastSeenNs));
    const surplus = new Set(oldestFirst.slice(0, Math.max(0, tracks.length - TRACKING.maxTracks)));
    return { tracks: tracks.filter((track) => !surplus.has(track)), visible };
  }
}
