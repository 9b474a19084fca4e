// What the model has said about each track, so that a known thing costs no second search.
import type { Segment } from '../scene/segment.ts';

/** Log-odds that a thing is what each name says. */
export type Scores = Map<string, number>;

const MOST_NAMES = 64;

function keepNewest<Value>(byName: Map<string, Value>): void {
  for (const name of byName.keys()) if (byName.size > MOST_NAMES) byName.delete(name);
}

export class Names {
  readonly #bound = new Map<string, number>();
  readonly #looks = new Map<number, { cells: number; scores: Scores }>();

  get namedIds(): Set<number> {
    return new Set(this.#bound.values());
  }

  idOf(name: string): number | undefined {
    return this.#bound.get(name);
  }

  labelOf(id: number): string {
    return [...this.#bound].findLast(([, bound]) => bound === id)?.[0] ?? '';
  }

  bind(name: string, id: number): void {
    this.#bound.set(name, id);
    keepNewest(this.#bound);
  }

  unbind(name: string): void {
    this.#bound.delete(name);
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
    for (const [name, id] of this.#bound) if (!ids.has(id)) this.#bound.delete(name);
    for (const id of this.#looks.keys()) if (!ids.has(id)) this.#looks.delete(id);
  }
}
