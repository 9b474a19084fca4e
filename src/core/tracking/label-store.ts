// The names ("labels") and the model's scores of each track, so that a known thing needs no second search.
import { likeness, type Palette } from '../perception/colors.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { Segment } from '../perception/segment.ts';
import type { Appearance } from './appearance.ts';
import { TRACKING } from './thresholds.ts';
import type { Track } from './track.ts';

/** For each name, the log-odds that it describes the thing. */
export type Scores = Map<string, number>;

/** A named thing whose track has ended, as it was last seen. `compared` are the tracks that do not look like it. */
export interface LostThing {
  track: Track;
  appearance?: Appearance;
  compared: Set<number>;
}

/** A sighting of a thing that has no range. The ray is in the fixed frame, and absent if the model draws no boxes. */
export interface BearingSighting {
  stampNs: bigint;
  ray?: Vec3;
}

const { maxNames, minColorLikeness, newViewCellRatio, maxBearings } = TRACKING.labels;

function keepNewest<Value>(byName: Map<string, Value>): void {
  for (const name of byName.keys()) if (byName.size > maxNames) byName.delete(name);
}

export class LabelStore {
  /** By name: things that were found once, and have no track now. */
  readonly lost = new Map<string, LostThing>();
  readonly bearings = new Map<string, BearingSighting[]>();
  readonly #lastTracks = new Map<number, Track>();
  readonly #idsByName = new Map<string, number>();
  /** The frame in which each name was found. A name without one must be looked for again before it is used. */
  readonly #foundAtNs = new Map<string, bigint>();
  readonly #scoredViews = new Map<number, { cells: number; scores: Scores }>();
  /** How each named track looked when it was named. */
  readonly #appearances = new Map<number, Appearance>();
  readonly #doubted = new Set<number>();

  get namedIds(): Set<number> {
    return new Set(this.#idsByName.values());
  }

  idOf(name: string): number | undefined {
    return this.#foundAtNs.has(name) ? this.#idsByName.get(name) : undefined;
  }

  /** Also for a name that must be looked for again. */
  lastIdOf(name: string): number | undefined {
    return this.#idsByName.get(name);
  }

  /** A name may have been given to the wrong thing, so a newer picture is searched for it again. */
  distrustBefore(stampNs: bigint): void {
    for (const [name, foundAtNs] of this.#foundAtNs) if (foundAtNs < stampNs) this.#foundAtNs.delete(name);
    for (const lost of this.lost.values()) lost.appearance = undefined;
  }

  labelOf(id: number): string {
    return [...this.#idsByName].findLast(([, bound]) => bound === id)?.[0] ?? '';
  }

  bind(name: string, id: number, stampNs: bigint, appearance?: Appearance): void {
    if (appearance) this.#appearances.set(id, appearance);
    this.#idsByName.set(name, id);
    keepNewest(this.#idsByName);
    this.#foundAtNs.set(name, stampNs);
    for (const other of this.#foundAtNs.keys()) if (!this.#idsByName.has(other)) this.#foundAtNs.delete(other);
    this.lost.delete(name);
    this.bearings.delete(name);
  }

  unbind(isUnbound: (name: string) => boolean): void {
    for (const byName of [this.#idsByName, this.lost, this.bearings])
      for (const name of byName.keys()) if (isUnbound(name)) byName.delete(name);
  }

  addBearing(name: string, sighting: BearingSighting): void {
    const earlier = (this.bearings.get(name) ?? []).filter(({ stampNs }) => stampNs < sighting.stampNs);
    this.bearings.set(name, [...earlier, sighting].slice(-maxBearings));
    keepNewest(this.bearings);
  }

  /** Marks a track for a recheck: it was out of view for so long that it may be another thing now. */
  doubt(id: number): void {
    if (this.#appearances.has(id)) this.#doubted.add(id);
    else this.#scoredViews.delete(id);
  }

  doubted(visible: ReadonlyMap<number, Segment>): number[] {
    return [...this.#doubted].filter((id) => visible.has(id));
  }

  /** Whether the track still has its colours. If not, its labels are removed. */
  recheck(id: number, palette: Palette): boolean {
    this.#doubted.delete(id);
    const isSame = likeness(this.#appearances.get(id)?.palette ?? palette, palette) > minColorLikeness;
    if (!isSame) this.#keepOnly((other) => other !== id);
    return isSame;
  }

  /** Whether the track has no scores yet, or now looks so much larger that it should be scored again. */
  isNewView(id: number, segment: Segment): boolean {
    return segment.cells.length > newViewCellRatio * (this.#scoredViews.get(id)?.cells ?? 0);
  }

  /** The scores of a track, which the caller may add to. A new view resets them. */
  scoresOf(id: number, segment?: Segment, initial: Scores = new Map()): Scores {
    if (segment && this.isNewView(id, segment))
      this.#scoredViews.set(id, { cells: segment.cells.length, scores: initial });
    const scores = this.#scoredViews.get(id)?.scores ?? initial;
    keepNewest(scores);
    return scores;
  }

  /** The names of tracks that have ended are kept as lost. */
  retain(tracks: readonly Track[]): void {
    const byId = new Map(tracks.map((track) => [track.id, track]));
    for (const [name, id] of this.#idsByName) {
      const track = byId.get(id) ?? this.#lastTracks.get(id);
      if (track) this.#lastTracks.set(id, track);
      const appearance = this.#foundAtNs.has(name) ? this.#appearances.get(id) : undefined;
      if (track && !byId.has(id)) this.lost.set(name, { track, appearance, compared: new Set() });
    }
    keepNewest(this.lost);
    this.#keepOnly((id) => byId.has(id));
  }

  clear(): void {
    this.#keepOnly(() => false);
    this.lost.clear();
    this.bearings.clear();
  }

  #keepOnly(isKept: (id: number) => boolean): void {
    for (const [name, id] of this.#idsByName) if (!isKept(id)) this.#idsByName.delete(name);
    for (const byId of [this.#scoredViews, this.#appearances, this.#doubted, this.#lastTracks])
      for (const id of byId.keys()) if (!isKept(id)) byId.delete(id);
  }
}
