// Decides when the robot has reached the end of its path.
import { distance, yawPose, type Vec3 } from '../geometry/index.ts';
import type { Situation } from './goals.ts';
import { robotOf } from './plan.ts';
import { RestWatch } from './rest.ts';
import { PLANNING } from './thresholds.ts';

const { keptTolerances, maxErrorTolerances, movedTolerances } = PLANNING.arrival;

export class Arrival {
  readonly #rest = new RestWatch();
  #isReached = false;

  /** A goal is as unsure as its target, so a robot that still moves must come that much nearer. One that rests need not. */
  isReached([start, ...rest]: Vec3[], situation: Situation): boolean {
    const { stampNs, target, options } = situation;
    const { tolerance } = options.goal;
    const isAtRest = this.#rest.isAtRest(yawPose(start, 0), stampNs, movedTolerances * tolerance);
    const isMoving = this.#rest.hasMoved && !isAtRest;
    const errorM = isMoving ? Math.min(target?.errorM ?? 0, maxErrorTolerances * tolerance) : 0;
    const nearM = this.#isReached ? keptTolerances * tolerance : tolerance - errorM;
    const isNear = rest.length === 1 && distance(start, rest[0]) <= nearM;
    return (this.#isReached = isNear && robotOf(situation).knowsWhereItIs(situation));
  }
}
