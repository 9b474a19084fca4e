// Converts a task's destination to the fixed frame once, so that one given in the base frame does not move with it.
import { fault, type Fault } from '../contracts/index.ts';
import { compose, IDENTITY, invert, type Rigid } from '../geometry/index.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import { TASKS } from './thresholds.ts';

export const DESTINATION_LOST: Fault = {
  ...fault('no_transform', 'The odometry or the clock has restarted, so the destination is lost; send the task again.'),
  isDeadEnd: true,
};
const notInTf = (frame: string, fixed: string): Fault =>
  fault(
    'no_transform',
    `The destination's frame "${frame}" is not connected to ${fixed} in TF; correct or publish it.`,
  );

/** A short move would otherwise count as reached before it has begun. One of no length has nothing to begin. */
export function withToleranceFor(moveM: number, options: EngineOptions): EngineOptions {
  const isShort = moveM >= TASKS.minMoveM && moveM / 2 < options.goal.tolerance;
  return isShort ? { ...options, goal: { ...options.goal, tolerance: moveM / 2 } } : options;
}

export class Destination {
  readonly #given: { frame: string; pose: Rigid };
  #inFixed?: Rigid;
  /** Used if TF has a map, so that the destination follows corrections to the robot's localisation. */
  #inMap?: Rigid;
  #wasPlaced = false;

  constructor(given: { frame: string; pose: Rigid }) {
    this.#given = given;
  }

  /** In the fixed frame. */
  poseFor({ fixedFromBase, fixedFrom }: RobotState, { frames }: EngineOptions): Rigid | Fault {
    const { frame, pose } = this.#given;
    const fixedFromMap = frame === frames.fixed ? undefined : fixedFrom.get(frames.map);
    if (this.#inMap && fixedFromMap) this.#inFixed = compose(fixedFromMap, this.#inMap);
    if (this.#inFixed) return this.#inFixed;
    if (this.#inMap) return notInTf(frames.map, frames.fixed);
    if (this.#wasPlaced) return DESTINATION_LOST;

    const fixedFromFrame =
      frame === frames.base ? fixedFromBase : frame === frames.fixed ? IDENTITY : fixedFrom.get(frame);
    if (!fixedFromFrame) return notInTf(frame, frames.fixed);
    this.#inFixed = compose(fixedFromFrame, pose);
    this.#wasPlaced = true;
    this.#inMap = fixedFromMap && compose(invert(fixedFromMap), this.#inFixed);
    return this.#inFixed;
  }

  /** Called when the odometry or the clock has jumped, which makes positions in the fixed frame wrong. */
  forgetPosition(): void {
    this.#inFixed = undefined;
  }
}
