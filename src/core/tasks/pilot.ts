// A replanner for a manoeuvre, which has no obstacle to pass and so no side.
import { level, rotate } from '../geometry/index.ts';
import { Replanner, type Blocked, type Route, type Situation } from '../planning/index.ts';
import type { LabelStore } from '../tracking/index.ts';

export class Pilot {
  readonly #labels: LabelStore;
  #replanner?: Replanner;

  constructor(labels: LabelStore) {
    this.#labels = labels;
  }

  routeIn(now: Situation): Route | Blocked {
    const axis = level(rotate(now.fixedFromBase, [1, 0, 0]));
    this.#replanner ??= new Replanner({ axis, direction: axis }, now, false, this.#labels);
    return this.#replanner.advance(now, this.#replanner.constraint);
  }

  /** The next route owes nothing to the last. */
  restart(): void {
    this.#replanner = undefined;
  }
}
