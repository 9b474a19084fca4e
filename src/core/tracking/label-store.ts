// The names ("labels") and the model's scores of each track, so that a known thing needs no second search.
import { likeness, type Palette } from '../perception/colors.ts';
import type { Segment } from '../perception/segment.ts';
import { TRACKING } from './thresholds.ts';

/** For each name, the log-odds that it describes the thing. */
export type Scores = Map<string, number>;

const { maxNames, minColorLikeness, newViewCellRatio } = TRACKING.labels;

function keepNewest<Value>(byName: Map<string, Value>): void {
  for (const name of byName.keys()) if (byName.size > maxNames) byName.delete(name);
}

export class LabelStore {
  readonly #idsByName = new Map<string, number>();
  readonly #scoredViews = new Map<number, { cells: number; scores: Scores }>();
  /** How each named track looked when it was named. */
  readonly #palettes = new Map<number, Palette>();
  readonly #doubted = new Set<number>();

  get namedIds(): Set<number> {
    return new Set(this.#idsByName.values());
  }

  idOf(name: string): number | undefined {
    return this.#idsByName.get(name);
  }

  labelOf(id: number): string {
    return [...this.#idsByName].findLast(([, bound]) => bound === id)?.[0] ?? '';
  }

  bind(name: string, id: number, palette?: Palette): void {
    if (palette) this.#palettes.set(id, palette);
    this.#idsByName.set(name, id);
    keepNewest(this.#idsByName);
  }

  /** Marks a track for a recheck: it was out of view for so long that it may be another thing now. */
  doubt(id: number): void {
    if (this.#palettes.has(id)) this.#doubted.add(id);
    else this.#scoredViews.delete(id);
  }

  doubted(visible: ReadonlyMap<number, Segment>): number[] {
    return [...this.#doubted].filter((id) => visible.has(id));
  }

  /** Whether the track still has its colours. If not, its labels are removed. */
  recheck(id: number, palette: Palette): boolean {
    this.#doubted.delete(id);
    const isSame = likeness(this.#palettes.get(id) ?? palette, palette) > minColorLikeness;
    if (!isSame) this.#keepOnly((other) => other !== id);
    return isSame;
  }

  forgetScores(): void {
    this.#scoredViews.clear();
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

  retain(ids: Set<number>): void {
    this.#keepOnly((id) => ids.has(id));
  }

  #keepOnly(isKept: (id: number) => boolean): void {
    for (const [name, id] of this.#idsByName) if (!isKept(id)) this.#idsByName.delete(name);
    for (const byId of [this.#scoredViews, this.#palettes, this.#doubted])
      for (const id of byId.keys()) if (!isKept(id)) byId.delete(id);
  }
}
