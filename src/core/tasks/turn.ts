// Turns on the spot that a task asks for: by an angle, or to face a thing.
import { headingRadOf, wrapAngle, yawPose, type Rigid } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import { REST, RestWatch, type Route } from '../planning/index.ts';
import { DESTINATION_LOST } from './destination.ts';
import { noTracks, type Executor, type Manoeuvre } from './executor.ts';
import { facing, turnOnTheSpot } from './lookout.ts';
import type { Outcome } from './report.ts';
import { TASKS } from './thresholds.ts';

const { exactRad, stageRad } = TASKS.turn;
const { toleranceRad } = TASKS.lookAround;

/** A turn to one heading, by the shorter way. */
class Turner {
  readonly #rest = new RestWatch();
  readonly #toleranceRad: number;
  #onHeadingSinceNs?: bigint;
  #isReached = false;

  /** A robot that has not begun a small turn is not within its tolerance. */
  constructor(turnRad = Infinity) {
    this.#toleranceRad = Math.min(toleranceRad, Math.abs(turnRad) / 2);
  }

  turnTo(view: Rigid, fixedFromBase: Rigid, nowNs: bigint): Route {
    const leftRad = Math.abs(wrapAngle(headingRadOf(view) - headingRadOf(fixedFromBase)));
    // A robot that only swings through the heading has not reached it, and one that hunts about it never rests.
    this.#onHeadingSinceNs = leftRad < exactRad ? (this.#onHeadingSinceNs ?? nowNs) : undefined;
    const staysOnHeading = nowNs - (this.#onHeadingSinceNs ?? nowNs) >= REST.forNs;
    const hasStopped = this.#rest.isAtRest(fixedFromBase, nowNs) || staysOnHeading || this.#isReached;
    this.#isReached = hasStopped && leftRad < this.#toleranceRad;
    return { ...turnOnTheSpot(view, fixedFromBase), isReached: this.#isReached };
  }
}

export function faceTarget(): Manoeuvre {
  const turner = new Turner();
  return {
    step: ({ target, fixedFromBase }, nowNs) => ({
      result: turner.turnTo(facing(target!.box.centre, fixedFromBase), fixedFromBase, nowNs),
      isTurn: true,
    }),
  };
}

/** A pose cannot say which way to turn, so a turn of more than half a circle is given in stages. */
export class TurnExecutor implements Executor {
  readonly canUsePicture = false;
  readonly retention = noTracks();
  readonly #turnRad: number;
  readonly #turner: Turner;
  /** These headings are not wrapped, so they count whole turns. */
  #headings?: { nowRad: number; stageRad: number; endRad: number };
  #isLost = false;

  constructor(turnRad: number) {
    this.#turnRad = turnRad;
    this.#turner = new Turner(turnRad);
  }

  placeDestination({ fixedFromBase }: RobotState): void {
    const nowRad = headingRadOf(fixedFromBase);
    this.#headings ??= { nowRad, stageRad: nowRad, endRad: nowRad + this.#turnRad };
  }

  step(_: WorldModel, { fixedFromBase }: RobotState, nowNs: bigint): Outcome {
    if (this.#isLost) return { result: DESTINATION_LOST };
    const headings = this.#headings!;
    const sign = Math.sign(this.#turnRad);
    headings.nowRad += wrapAngle(headingRadOf(fixedFromBase) - headings.nowRad);
    const aheadRad = (headingRad: number): number => sign * (headingRad - headings.nowRad);
    if (aheadRad(headings.endRad) <= Math.PI + 1e-6) headings.stageRad = headings.endRad;
    else if (aheadRad(headings.stageRad) < 2 * toleranceRad) headings.stageRad = headings.nowRad + sign * stageRad;

    const view = yawPose(fixedFromBase.translation, headings.stageRad);
    const goesOn = headings.stageRad !== headings.endRad;
    const result = goesOn ? turnOnTheSpot(view, fixedFromBase) : this.#turner.turnTo(view, fixedFromBase, nowNs);
    return { result, purpose: 'task', isTurn: true, goesOn };
  }

  forgetAnswers(): void {}

  forgetPositions(): void {
    this.#isLost = this.#headings !== undefined;
  }
}
