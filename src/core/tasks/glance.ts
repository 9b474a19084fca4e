// Turns the robot on the spot to what is out of view, if that is why there is no route, or only a poor one.
import { isFault, type Fault } from '../contracts/index.ts';
import { angleBetween, planarDistance, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { Route } from '../planning/index.ts';
import { facing, turnOnTheSpot } from './lookout.ts';
import { TASKS } from './thresholds.ts';

const { waitNs, patienceNs, turnedRad, maxTurns, sameSpotM } = TASKS.glance;
const { toleranceRad } = TASKS.lookAround;

/** `leftRad` is what remained of it at `sinceNs`. A turn that a route cuts short is not done. */
type Glance = { view: Rigid; leftRad: number; sinceNs: bigint; isDone?: boolean };

export class Glancer {
  /** Few are made at one spot, and none is done twice, so the robot cannot dither. */
  #made: Glance[] = [];
  #glance?: Glance;
  #stuckSinceNs?: bigint;

  /** Whether a fault with this point out of view would lead to a turn. */
  wouldTurnTo(point: Vec3, fixedFromBase: Rigid): boolean {
    const view = facing(point, fixedFromBase);
    const made = this.#madeAt(fixedFromBase);
    const isDone = made.some((glance) => glance.isDone && angleBetween(glance.view, view) < toleranceRad / 2);
    const isFacing = angleBetween(view, fixedFromBase) < toleranceRad;
    return this.#glance !== undefined || (!isDone && !isFacing && made.length < maxTurns);
  }

  /** The turn that takes the place of `result`, if any. */
  turnFor(result: Route | Fault, fixedFromBase: Rigid, nowNs: bigint): Route | undefined {
    const { outOfView } = result;
    if (!isFault(result) && !outOfView) return (this.#glance = this.#stuckSinceNs = undefined);
    // A fault is told first, so that one noisy frame moves nothing. A route would be driven meanwhile.
    if (outOfView) this.#stuckSinceNs ??= nowNs;
    const isDue = outOfView && (!isFault(result) || nowNs - this.#stuckSinceNs! >= waitNs);
    if (isDue && !this.#glance) this.#start(outOfView, fixedFromBase, nowNs);
    const glance = this.#glance;
    if (!glance) return undefined;
    const leftRad = angleBetween(glance.view, fixedFromBase);
    if (leftRad < glance.leftRad - turnedRad) Object.assign(glance, { leftRad, sinceNs: nowNs });
    // A robot that does not follow is parked, and is better served by the cause.
    glance.isDone = leftRad < toleranceRad || nowNs - glance.sinceNs > patienceNs;
    return glance.isDone ? (this.#glance = undefined) : turnOnTheSpot(glance.view, fixedFromBase);
  }

  #madeAt({ translation }: Rigid): Glance[] {
    return this.#made.filter(({ view }) => planarDistance(view.translation, translation) < sameSpotM);
  }

  #start(point: Vec3, fixedFromBase: Rigid, nowNs: bigint): void {
    if (!this.wouldTurnTo(point, fixedFromBase)) return;
    this.#glance = { view: facing(point, fixedFromBase), leftRad: Infinity, sinceNs: nowNs };
    this.#made = [...this.#madeAt(fixedFromBase), this.#glance];
  }
}
