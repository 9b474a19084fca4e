// Someone who stands in the way may soon leave. So while the robot goes round people, it looks for the short way again.
import type { Situation } from './goals.ts';
import { lengthOf } from './path.ts';
import type { Path, Problem } from './problem.ts';
import { PLANNING } from './thresholds.ts';

const { shorterM, checkEveryNs, checkForNs } = PLANNING.detour;

export class Detour {
  #peopleSeenNs?: bigint;
  #checkedNs = 0n;

  /** The kept path, or a much shorter one that `plan` now finds. */
  shortened(kept: Path, problem: Problem, { stampNs }: Situation, plan: () => Path | undefined): Path {
    if (problem.obstacles.movers.length > 0) this.#peopleSeenNs = stampNs;
    const mayHaveOpened = this.#peopleSeenNs !== undefined && stampNs - this.#peopleSeenNs <= checkForNs;
    if (!mayHaveOpened || kept.waypoints.length === 0 || stampNs - this.#checkedNs < checkEveryNs) return kept;
    this.#checkedNs = stampNs;
    const other = plan();
    return other && lengthOf(other, problem) < lengthOf(kept, problem) - shorterM ? other : kept;
  }
}
