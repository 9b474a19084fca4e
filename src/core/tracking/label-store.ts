// The names ("labels") of the tracks, so that a known thing needs no second search.
import type { Vec3 } from '../geometry/index.ts';
import { likeness, type Palette, type Segment } from '../perception/index.ts';
import type { Appearance } from './appearance.ts';
import { TRACKING } from './thresholds.ts';
import type { Track } from './track.ts';

/** A named thing whose track has ended, as it was last seen. `compared` are the tracks that do not look like it. */
export interface LostThing {
  track: Track;
  confidence: number;
  appearance?: Appearance;
  compared: Set<number>;
}

/** A sighting of a thing that has no range. The ray is in the fixed frame, and absent if the model draws no boxes. */
export interface BearingSighting {
  stampNs: bigint;
  ray?: Vec3;
}

export interface Label {
  id: number;
  /** The probability that the name is right; NaN if the locator gives none. */
  confidence: number;
  /** The frame in which it was found. Without one, the name must be looked for again before it is used. */
  foundAtNs?: bigint;
  /** The way of one task chose the thing, so another task must look for the name again. */
  isOfOneTask?: boolean;
}

export interface EverydayLabel {
  label: string;
  confidence: number;
}

const { maxNames, minColorLikeness, maxBearings } = TRACKING.labels;

function keepNewest<Value>(byName: Map<string, Value>): void {
  for (const name of byName.keys()) if (byName.size > maxNames) byName.delete(name);
}

export class LabelStore {
  /** By name: things that were found once, and have no track now. */
  readonly lost = new Map<string, LostThing>();
  readonly bearings = new Map<string, BearingSighting[]>();
  readonly #lastTracks = new Map<number, Track>();
  readonly #byName = new Map<string, Label>();
  readonly #everyday = new Map<number, EverydayLabel>();
  /** How each named track looked when it was named. */
  readonly #appearances = new Map<number, Appearance>();
  readonly #doubted = new Set<number>();

  get namedIds(): Set<number> {
    return new Set(this.#byName.values().map(({ id }) => id));
  }

  idOf(name: string): number | undefined {
    const label = this.#byName.get(name);
    return label?.foundAtNs === undefined ? undefined : label.id;
  }

  /** Also for a name that must be looked for again. */
  lastLabelOf(name: string): Label | undefined {
    return this.#byName.get(name);
  }

  /** A name may have been given to the wrong thing, so a newer picture is searched for it again. */
  distrustBefore(stampNs: bigint): void {
    for (const label of this.#byName.values())
      if (label.isOfOneTask || (label.foundAtNs ?? 0n) < stampNs) label.foundAtNs = undefined;
    for (const lost of this.lost.values()) lost.appearance = undefined;
  }

  labelOf(id: number): string {
    return [...this.#byName].findLast(([, label]) => label.id === id)?.[0] ?? '';
  }

  /** A task's name for the track, or else its everyday label. */
  bestLabelOf(id: number): EverydayLabel | undefined {
    const label = this.labelOf(id);
    return label ? { label, confidence: this.#byName.get(label)!.confidence } : this.#everyday.get(id);
  }

  /** A track keeps the everyday label of its best view. */
  suggest(id: number, everyday: EverydayLabel): void {
    if (everyday.confidence > (this.#everyday.get(id)?.confidence ?? 0)) this.#everyday.set(id, everyday);
  }

  relabel(id: number, everyday: EverydayLabel): void {
    this.#everyday.set(id, everyday);
  }

  setConfidence(name: string, id: number | undefined, confidence: number): void {
    const label = this.#byName.get(name);
    if (label && label.id === id) label.confidence = confidence;
  }

  bind(name: string, label: Label & { foundAtNs: bigint }, appearance?: Appearance): void {
    if (appearance) this.#appearances.set(label.id, appearance);
    this.#byName.set(name, label);
    keepNewest(this.#byName);
    this.lost.delete(name);
    this.bearings.delete(name);
  }

  unbind(isUnbound: (name: string) => boolean): void {
    for (const byName of [this.#byName, this.lost, this.bearings])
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
  }

  doubted(visible: ReadonlyMap<number, Segment>): number[] {
    return [...this.#doubted].filter((id) => visible.get(id)?.pixels);
  }

  /** Whether the track still has its colours. If not, its labels are removed. */
  recheck(id: number, palette: Palette): boolean {
    this.#doubted.delete(id);
    const isSame = likeness(this.#appearances.get(id)?.palette ?? palette, palette) > minColorLikeness;
    if (!isSame) this.#keepOnly((other) => other !== id);
    return isSame;
  }

  /** The names of tracks that have ended are kept as lost. */
  retain(tracks: readonly Track[]): void {
    const byId = new Map(tracks.map((track) => [track.id, track]));
    for (const [name, { id, confidence, foundAtNs }] of this.#byName) {
      const track = byId.get(id) ?? this.#lastTracks.get(id);
      if (track) this.#lastTracks.set(id, track);
      const appearance = foundAtNs === undefined ? undefined : this.#appearances.get(id);
      if (track && !byId.has(id)) this.lost.set(name, { track, confidence, appearance, compared: new Set() });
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
    for (const [name, { id }] of this.#byName) if (!isKept(id)) this.#byName.delete(name);
    for (const byId of [this.#appearances, this.#everyday, this.#doubted, this.#lastTracks])
      for (const id of byId.keys()) if (!isKept(id)) byId.delete(id);
  }
}
