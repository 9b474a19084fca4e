// Decides when the robot has reached the end of its path.
import { distance, type Vec3 } from '../geometry/index.ts';
import type { Situation } from './goals.ts';
import { robotOf } from './plan.ts';
import { PLANNING } from './thresholds.ts';

const { keptTolerances, maxErrorTolerances, movedTolerances, restNs } = PLANNING.arrival;

export class Arrival {
  #isReached = false;
  /** Where the robot was when it last moved, and when that was, if it has. */
  #last?: { at: Vec3; movedNs?: bigint };

  /** A goal is as unsure as its target, so a robot that still moves must come that much nearer. One that rests need not. */
  isReached([start, ...rest]: Vec3[], situation: Situation): boolean {
    const { stampNs, target, options } = situation;
    const { tolerance } = options.goal;
    this.#last ??= { at: start };
    if (distance(start, this.#last.at) > movedTolerances * tolerance) this.#last = { at: start, movedNs: stampNs };
    const { movedNs } = this.#last;
    const isMoving = movedNs !== undefined && stampNs - movedNs < restNs;
    const errorM = isMoving ? Math.min(target?.errorM ?? 0, maxErrorTolerances * tolerance) : 0;
    const nearM = this.#isReached ? keptTolerances * tolerance : tolerance - errorM;
    const isNear = rest.length === 1 && distance(start, rest[0]) <= nearM;
    return (this.#isReached = isNear && robotOf(situation).knowsWhereItIs(situation));
  }
}
