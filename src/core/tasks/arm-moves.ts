// An arm puts a thing down, or moves it or the tool by an offset. No side is chosen, since it goes over what is in the way.
import { fault, isFault, type Fault } from '../contracts/index.ts';
import { length, plus, rotate, surfaceZ, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { carriedBodyOf, spotOnSupport, spotsToPut, surfacePointsOf } from '../planning/index.ts';
import type { PlaceRelation, Route, Situation, Spot } from '../planning/index.ts';
import type { EngineContext } from './context.ts';
import { DESTINATION_LOST, withToleranceFor } from './destination.ts';
import type { Manoeuvre, Motion } from './executor.ts';
import { Grip } from './grip.ts';
import { Pilot } from './pilot.ts';
import { hasMoved } from './situation.ts';

const NO_TOOL = fault('bad_task', 'A move by a distance starts at the tool; set frames.tool.');
const BELOW_SURFACE = fault('blocked', 'That move would end in the table; give a shorter distance.');

/** The route is the tool's, and an empty tool at its end has moved nothing. */
function routeBy(pilot: Pilot, now: Situation, grip: Grip): Route | Fault {
  const route = pilot.routeIn(now);
  return isFault(route) || !now.target || grip.isHolding ? route : { ...route, isReached: false };
}

export class Put implements Manoeuvre {
  readonly #relation: PlaceRelation;
  readonly #pilot: Pilot;
  readonly #grip = new Grip();
  /** Kept while the anchors stay where they are, since the arm will hide them. */
  #plan?: { anchors: Situation; place: Pick<Situation, 'spots' | 'hollow'> };

  constructor(relation: PlaceRelation, { labels }: EngineContext) {
    this.#relation = relation;
    this.#pilot = new Pilot(labels);
  }

  isOnItsOwn(world: WorldModel): boolean {
    return this.#grip.hidesTarget(world);
  }

  step(given: Situation): Motion {
    const now = this.#grip.update(given);
    const anchors = { ...now, target: undefined };
    const isOver = this.#relation === 'in' || this.#relation === 'on';
    if (!this.#plan || hasMoved(this.#plan.anchors, anchors)) {
      const { id } = now.obstacle!;
      const points = surfacePointsOf(id, now.world);
      const spots = spotsToPut(this.#relation, now, points);
      if (isFault(spots)) return { result: spots };
      this.#plan = { anchors, place: { spots, hollow: isOver ? { id, points } : undefined } };
      this.#pilot.restart();
    }
    const result = routeBy(this.#pilot, { ...now, ...this.#plan.place }, this.#grip);
    const { constraint } = this.#pilot;
    // A surface that had not been seen may come into view.
    if (isFault(result)) this.#plan = undefined;
    return isOver ? { result, constraint, reason: 'task' } : { result };
  }

  forgetPositions(): void {
    this.#plan = undefined;
    this.#grip.forget();
  }
}

export class Shift implements Manoeuvre {
  readonly #offsetInBase: Vec3;
  readonly #pilot: Pilot;
  readonly #grip = new Grip();
  /** Where the thing or the tool is to end. It is fixed at first sight, since that then moves. */
  #end?: Rigid | Fault;

  constructor(offsetInBase: Vec3, { labels }: EngineContext) {
    this.#offsetInBase = offsetInBase;
    this.#pilot = new Pilot(labels);
  }

  isOnItsOwn(world: WorldModel): boolean {
    return this.#grip.hidesTarget(world);
  }

  step(seen: Situation): Motion {
    const given = this.#grip.update(seen);
    const end = (this.#end ??= this.#endFor(given));
    if (isFault(end)) return { result: end };
    const spot = this.#spotAt(end.translation, given);
    if (isFault(spot)) return { result: spot };
    const options = withToleranceFor(length(this.#offsetInBase), given.options);
    const now = { ...given, options, spots: [spot], toolRotation: given.target ? undefined : end.rotation };
    return { result: routeBy(this.#pilot, now, this.#grip) };
  }

  forgetPositions(): void {
    this.#end &&= DESTINATION_LOST;
    this.#grip.forget();
  }

  #endFor({ target, fixedFrom, fixedFromBase, options }: Situation): Rigid | Fault {
    const start = target ? { ...fixedFromBase, translation: target.box.centre } : fixedFrom.get(options.frames.tool);
    if (!start) return NO_TOOL;
    return { ...start, translation: plus(start.translation, rotate(fixedFromBase, this.#offsetInBase)) };
  }

  #spotAt(position: Vec3, now: Situation): Spot | Fault {
    const { target, world, options } = now;
    const upM = this.#offsetInBase[2];
    if (target && upM === 0) return spotOnSupport(position, 0, carriedBodyOf(now), world);
    const belowM = target ? carriedBodyOf(now).halfHeightM - target.errorM : options.robot.radius;
    const isTooLow = upM < 0 && position[2] - belowM < surfaceZ(world.support, position);
    return isTooLow ? BELOW_SURFACE : { position, penaltyM: 0 };
  }
}
