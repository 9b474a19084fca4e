// Someone who closes the way is soon gone. So the robot waits a little before it goes far round them, and while it
// does go round, it looks for the short way again.
import { distanceToLeg } from '../geometry/index.ts';
import { isMoving } from '../tracking/index.ts';
import type { Situation } from './goals.ts';
import type { Passer } from './obstacles.ts';
import { lengthOf, pointsOf } from './path.ts';
import type { Path, Problem } from './problem.ts';
import { PLANNING } from './thresholds.ts';

const { nearM, longerM, waitNs, shorterM, checkEveryNs, checkForNs } = PLANNING.detour;

export class Detour {
  readonly #closedLengthM: number;
  readonly #sinceNs: bigint;
  #checkedNs: bigint;
  #awaited?: Passer;

  /** Undefined if nothing moves near the path that is no longer clear. */
  static round(closed: Path, problem: Problem, situation: Situation): Detour | undefined {
    const { world, target, obstacle, stampNs } = situation;
    if (closed.goalIndex >= problem.goals.length) return undefined;
    const points = pointsOf(closed, problem);
    const passer = world.tracks
      .filter((track) => isMoving(track) && track.id !== target?.id && track.id !== obstacle?.id)
      .find(({ box }) => points.slice(1).some((point, i) => distanceToLeg(box.centre, points[i], point) < nearM));
    return passer && new Detour({ id: passer.id, centre: passer.box.centre }, lengthOf(closed, problem), stampNs);
  }

  private constructor(awaited: Passer, closedLengthM: number, stampNs: bigint) {
    this.#awaited = awaited;
    this.#closedLengthM = closedLengthM;
    this.#sinceNs = this.#checkedNs = stampNs;
  }

  /** Whom to wait for instead of taking this path. Once a path is taken, the waiting is over. */
  awaitedBefore(path: Path, problem: Problem, nowNs: bigint): Passer | undefined {
    const isFarRound = lengthOf(path, problem) > this.#closedLengthM + longerM;
    if (!isFarRound || nowNs - this.#sinceNs >= waitNs) this.#awaited = undefined;
    return this.#awaited;
  }

  /** The kept path, or a much shorter one that `plan` now finds. */
  shortened(kept: Path, problem: Problem, nowNs: bigint, plan: () => Path | undefined): Path {
    if (nowNs - this.#sinceNs > checkForNs || nowNs - this.#checkedNs < checkEveryNs) return kept;
    this.#checkedNs = nowNs;
    const other = plan();
    return other && lengthOf(other, problem) < lengthOf(kept, problem) - shorterM ? other : kept;
  }
}
