// Notices when the fixed frame is no longer the one that the memory was built in.
import { angleBetween, distance, type Rigid } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';

interface Fix {
  stampNs: bigint;
  fixedFromBase: Rigid;
}

/** Faster than any robot that this is for. Over a longer gap, only a few times its own speed is believed. */
const BURST = { seconds: 0.25, speed: 4 };

export function odometryJumped(before: Fix, after: Fix, speed: number, unwatched = false): boolean {
  // While TF was silent the odometry may have started again, and no step can be told from that.
  const seconds = unwatched ? 0 : toSeconds(after.stampNs - before.stampNs);
  const burstS = Math.min(seconds, BURST.seconds);
  const mostM = 0.2 + BURST.speed * burstS + 3 * speed * (seconds - burstS);
  return (
    distance(before.fixedFromBase.translation, after.fixedFromBase.translation) > mostM ||
    angleBetween(before.fixedFromBase, after.fixedFromBase) > 0.3 + 6 * seconds
  );
}

export class OdometryWatch {
  /** Frames from before this are in the old fixed frame. */
  validFromNs = 0n;
  #last?: Fix;
  #unwatched = false;

  /** `fix` is absent while TF cannot place the robot. */
  jumps(fix: Fix | undefined, speed: number): boolean {
    if (!fix) this.#unwatched = true;
    if (!fix || (this.#last && fix.stampNs <= this.#last.stampNs)) return false;
    const jumped = this.#last !== undefined && odometryJumped(this.#last, fix, speed, this.#unwatched);
    [this.#last, this.#unwatched] = [fix, false];
    if (jumped) this.validFromNs = fix.stampNs;
    return jumped;
  }
}
