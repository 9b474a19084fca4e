// Tells whether a search of the present frame could give another result than the last one.
import { angleBetween, distance, toSeconds } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Segment } from '../perception/index.ts';
import type { Track } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { TASKS } from './thresholds.ts';

const { minHits, grownTimes, movedM, turnedRad, untrackedNs, pictureOnlyNs, detectorNs } = TASKS.retry;

function hasNewView({ frame: then }: WorldModel, { frame: now }: WorldModel): boolean {
  const awayM = distance(then.fixedFromOptical.translation, now.fixedFromOptical.translation);
  return awayM > movedM || angleBetween(then.fixedFromOptical, now.fixedFromOptical) > turnedRad;
}

export class SearchHistory {
  #last?: WorldModel;
  /** The first frame after the last search had ended, so that a slow one is not repeated at once. */
  #endedNs?: bigint;
  /** By track id: how many cells it had when it was searched. */
  readonly #sizes = new Map<number, number>();

  add(world: WorldModel): void {
    this.#last = world;
    this.#endedNs = undefined;
    for (const [id, segment] of world.visible) if (this.#isNew(id, segment)) this.#sizes.set(id, segment.cells.length);
  }

  /** `candidates` are the tracks of an ambiguous name, which stays so until one of them has gone. */
  isWorthRetrying(now: WorldModel, { detector }: EngineContext, candidates?: number[]): boolean {
    const last = this.#last;
    if (!last) return true;
    const { frame, observation } = now;
    this.#endedNs ??= frame.stampNs;
    if (frame.stampNs <= last.frame.stampNs) return false;
    if (candidates) return candidates.some((id) => !now.tracks.some((track) => track.id === id));
    if (detector && frame.stampNs - this.#endedNs >= detectorNs) return true;
    const periodNs = observation.fault ? pictureOnlyNs : untrackedNs;
    if (!observation.showsNewThings && frame.stampNs - this.#endedNs > periodNs) return true;
    this.#forgetUnseen(now);
    const isNews = ({ id, hits }: Track): boolean => hits >= minHits && this.#isNew(id, now.visible.get(id));
    return hasNewView(last, now) || now.tracks.some(isNews);
  }

  #isNew(id: number, segment?: Segment): boolean {
    return segment !== undefined && segment.cells.length > grownTimes * (this.#sizes.get(id) ?? 0);
  }

  /** A thing that comes back after a while may be another. */
  #forgetUnseen({ tracks, frame }: WorldModel): void {
    const recent = tracks.filter(({ lastSeenNs }) => toSeconds(frame.stampNs - lastSeenNs) <= TASKS.maxUnseenS);
    for (const id of this.#sizes.keys()) if (!recent.some((track) => track.id === id)) this.#sizes.delete(id);
  }
}
