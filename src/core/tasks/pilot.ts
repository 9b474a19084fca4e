// A replanner for a manoeuvre, which has no obstacle to pass and so no side.
import { directionFromBase, level, rotate, UP } from '../geometry/index.ts';
import { Replanner, type Blocked, type Route, type SideConstraint, type Situation } from '../planning/index.ts';
import type { LabelStore } from '../tracking/index.ts';

/** An arm goes over what is in the way. */
function constraintIn({ fixedFromBase, spots, options }: Situation): SideConstraint {
  if (options.robot.kind === 'arm')
    return { axis: directionFromBase(spots![0].position, fixedFromBase), direction: UP };
  const axis = level(rotate(fixedFromBase, [1, 0, 0]));
  return { axis, direction: axis };
}

export class Pilot {
  readonly #labels: LabelStore;
  #replanner?: Replanner;

  constructor(labels: LabelStore) {
    this.#labels = labels;
  }

  /** That of the last route. */
  get constraint(): SideConstraint | undefined {
    return this.#replanner?.constraint;
  }

  routeIn(now: Situation): Route | Blocked {
    this.#replanner ??= new Replanner(constraintIn(now), now, false, this.#labels);
    return this.#replanner.advance(now, this.#replanner.constraint);
  }

  /** The next route owes nothing to the last. */
  restart(): void {
    this.#replanner = undefined;
  }
}
