// A planner stops within its own tolerance, so only its standing still shows that it has done what it can.
import { angleBetween, distance, type Rigid } from '../geometry/index.ts';
import { TASKS } from './thresholds.ts';

const { withinM, withinRad, forNs } = TASKS.rest;

export class RestWatch {
  #since?: { pose: Rigid; atNs: bigint };

  /** Call in each step. */
  isAtRest(pose: Rigid, nowNs: bigint): boolean {
    const since = this.#since;
    const isStill =
      since &&
      distance(since.pose.translation, pose.translation) < withinM &&
      angleBetween(since.pose, pose) < withinRad;
    if (!isStill) this.#since = { pose, atNs: nowNs };
    return nowNs - this.#since!.atNs >= forNs;
  }
}
