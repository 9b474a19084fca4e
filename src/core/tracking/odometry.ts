// Detects a jump in odometry, after which all remembered positions are wrong.
import { angleBetween, distance, toSeconds } from '../geometry/index.ts';
import type { View } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';

type StampedPose = Pick<View, 'stampNs' | 'fixedFromBase'>;

export function odometryJumped(before: StampedPose, after: StampedPose, speed: number, wasTfLost = false): boolean {
  const { toleranceM, burstS, burstMps, timesSpeed, toleranceRad, maxTurnRadPerS } = TRACKING.odometry;
  // Odometry may have restarted while TF was missing, so any motion during that time counts as a jump.
  const seconds = wasTfLost ? 0 : toSeconds(after.stampNs - before.stampNs);
  const fastS = Math.min(seconds, burstS);
  const maxM = toleranceM + burstMps * fastS + timesSpeed * speed * (seconds - fastS);
  const from = before.fixedFromBase;
  const to = after.fixedFromBase;
  const maxRad = toleranceRad + maxTurnRadPerS * seconds;
  return distance(from.translation, to.translation) > maxM || angleBetween(from, to) > maxRad;
}

export class OdometryWatch {
  /** Frames from before this are in the old fixed frame. */
  validFromNs = 0n;
  #last?: StampedPose;
  #wasTfLost = false;

  /** `pose` is undefined while TF has no pose for the robot. */
  jumps(pose: StampedPose | undefined, speed: number): boolean {
    if (!pose) this.#wasTfLost = true;
    if (!pose || (this.#last && pose.stampNs <= this.#last.stampNs)) return false;
    const jumped = this.#last !== undefined && odometryJumped(this.#last, pose, speed, this.#wasTfLost);
    this.#last = pose;
    this.#wasTfLost = false;
    if (jumped) this.validFromNs = pose.stampNs;
    return jumped;
  }
}
