// Counts things for a name such as "second door on the left". The count is from where the robot was when the task began.
import { distanceToPolygon, footprint, type Vec3 } from '../geometry/index.ts';
import type { PlacedName } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { thingsAt, type Viewpoint } from './places.ts';
import type { Sited } from './relations.ts';
import { GROUNDING } from './thresholds.ts';

/** Two views of one thing, or a thing and a part of it, such as a door and its frame. */
const isSamePlace = (a: Sited, b: Sited): boolean =>
  Math.min(distanceToPolygon(a.box.centre, footprint(b.box)), distanceToPolygon(b.box.centre, footprint(a.box))) <
  Math.max(GROUNDING.parts.sameSurfaceM, Math.min(a.errorM, b.errorM));

export class Count {
  readonly #viewpoint: Viewpoint;
  /** Also those that the robot has since driven past. */
  #counted: Sited[] = [];

  constructor(viewpoint: Viewpoint) {
    this.#viewpoint = viewpoint;
  }

  /** Adds the things of one view, and returns those of them that the place means. */
  pick(place: PlacedName, shown: Sited[], world: WorldModel): Sited[] {
    const earlier = this.#counted.filter(
      (one) => !shown.some((thing) => thing.id === one.id || isSamePlace(one, thing)),
    );
    this.#counted = [...earlier, ...shown];
    return thingsAt(place, this.#counted, [], this.#viewpoint, world).filter((thing) => shown.includes(thing));
  }

  /** Where a candidate is that was too unsure to be counted, and would change the result. */
  doubtAbout(place: PlacedName, candidates: Omit<Sited, 'id'>[], world: WorldModel): Vec3 | undefined {
    const firstOf = (things: Sited[]): Sited | undefined => thingsAt(place, things, [], this.#viewpoint, world).at(0);
    return candidates
      .map(({ box, errorM }) => ({ id: -1, box, errorM }))
      .filter((unsure) => !this.#counted.some((thing) => isSamePlace(unsure, thing)))
      .find((unsure) => firstOf([...this.#counted, unsure]) !== firstOf(this.#counted))?.box.centre;
  }
}
