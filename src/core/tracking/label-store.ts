// What the model has said about each track, so that a known thing costs no second search.
import { likeness, type Palette } from '../perception/colors.ts';
import type { Segment } from '../perception/segment.ts';

/** Log-odds that a thing is what each name says. */
export type Scores = Map<string, number>;

const MAX_NAMES = 64;
const MIN_LIKENESS = 0.3;

function keepNewest<Value>(byName: Map<string, Value>): void {
  for (const name of byName.keys()) if (byName.size > MAX_NAMES) byName.delete(name);
}

export class LabelStore {
  readonly #bound = new Map<string, number>();
  readonly #looks = new Map<number, { cells: number; scores: Scores }>();

  /** How each named track looked when it was named. */
  readonly #palettes = new Map<number, Palette>();
  readonly #doubted = new Set<number>();

  get namedIds(): Set<number> {
    return new Set(this.#bound.values());
  }

  idOf(name: string): number | undefined {
    return this.#bound.get(name);
  }

  labelOf(id: number): string {
    return [...this.#bound].findLast(([, bound]) => bound === id)?.[0] ?? '';
  }

  bind(name: string, id: number, palette?: Palette): void {
    if (palette) this.#palettes.set(id, palette);
    this.#bound.set(name, id);
    keepNewest(this.#bound);
  }

  /** The track was out of sight for long enough to be something else now. */
  doubt(id: number): void {
    if (this.#palettes.has(id)) this.#doubted.add(id);
    else this.#looks.delete(id);
  }

  doubted(visible: ReadonlyMap<number, Segment>): number[] {
    return [...this.#doubted].filter((id) => visible.has(id));
  }

  /** Whether it looks as it did. If not, its names are taken off. */
  recheck(id: number, palette: Palette): boolean {
    this.#doubted.delete(id);
    const fits = likeness(this.#palettes.get(id) ?? palette, palette) > MIN_LIKENESS;
    if (!fits) this.#keepOnly((other) => other !== id);
    return fits;
  }

  forgetScores(): void {
    this.#looks.clear();
  }

  /** Whether this view is the first, or so much larger than the last one judged that it deserves another look. */
  isNewView(id: number, segment: Segment): boolean {
    return segment.cells.length > 2.5 * (this.#looks.get(id)?.cells ?? 0);
  }

  /** The scores of a track, to read and to add to. They start afresh with a new view. */
  scoresOf(id: number, segment?: Segment, initial: Scores = new Map()): Scores {
    if (segment && this.isNewView(id, segment)) this.#looks.set(id, { cells: segment.cells.length, scores: initial });
    const scores = this.#looks.get(id)?.scores ?? initial;
    keepNewest(scores);
    return scores;
  }

  retain(ids: Set<number>): void {
    this.#keepOnly((id) => ids.has(id));
  }

  #keepOnly(kept: (id: number) => boolean): void {
    for (const [name, id] of this.#bound) if (!kept(id)) this.#bound.delete(name);
    for (const byId of [this.#looks, this.#palettes, this.#doubted])
      for (const id of byId.keys()) if (!kept(id)) byId.delete(id);
  }
}
