// Turns the robot on the spot, so that the lidar's beams ahead pass over a known surface and show whether they work.
import type { Fault } from '../contracts/index.ts';
import { angleBetween, toSeconds, yawPose, type Rigid } from '../geometry/index.ts';
import { TASKS } from './thresholds.ts';

const { waitS, patienceS, retryS, swingRad, swings, turnedRad } = TASKS.lidarTrial;

export class LidarTrial {
  #startNs?: bigint;
  /** The poses still to turn to. The last is where the robot began, so that the camera has the task's things again. */
  #poses?: Rigid[];
  #lastTurn?: { atNs: bigint; fixedFromBase: Rigid };

  /** The pose to turn to, if any. `doubt` is why the lidar is not believed, and undefined once it is. */
  next(doubt: Fault | undefined, fixedFromBase: Rigid, nowNs: bigint): Rigid | undefined {
    const { translation } = fixedFromBase;
    if (doubt) {
      const { surfaceYawRad } = doubt;
      if (surfaceYawRad === undefined) return undefined;
      this.#startNs ??= nowNs;
      // The cause is told first, so that a passing hand on the lidar moves nothing.
      if (toSeconds(nowNs - this.#startNs) < waitS) return undefined;
      const swingTo = (_: unknown, i: number): Rigid => yawPose(translation, surfaceYawRad + (-1) ** i * swingRad);
      this.#poses ??= [...Array.from({ length: swings }, swingTo), fixedFromBase];
    } else this.#poses = this.#poses?.slice(-1);

    const poses = this.#poses ?? [];
    if (poses.length > 0 && angleBetween(poses[0], fixedFromBase) < TASKS.lookAround.toleranceRad) poses.shift();
    if (!this.#lastTurn || angleBetween(this.#lastTurn.fixedFromBase, fixedFromBase) > turnedRad)
      this.#lastTurn = { atNs: nowNs, fixedFromBase };
    // A robot that does not follow is parked, and is better served by the cause.
    const isAsked = toSeconds(nowNs - this.#lastTurn.atNs) % retryS < patienceS;
    return isAsked && poses.length > 0 ? { ...poses[0], translation } : undefined;
  }
}
