// A planner stops within its own tolerance, so only its standing still shows that it has done what it can.
import { angleBetween, distance, type Rigid } from '../geometry/index.ts';
import { REST } from './thresholds.ts';

export class RestWatch {
  /** Since the first call. */
  hasMoved = false;
  #since?: { pose: Rigid; atNs: bigint };

  /** Call in each step. */
  isAtRest(pose: Rigid, nowNs: bigint, withinM = REST.withinM): boolean {
    const { pose: before } = (this.#since ??= { pose, atNs: nowNs });
    if (distance(before.translation, pose.translation) > withinM || angleBetween(before, pose) > REST.withinRad) {
      this.#since = { pose, atNs: nowNs };
      this.hasMoved = true;
    }
    return nowNs - this.#since.atNs >= REST.forNs;
  }
}
