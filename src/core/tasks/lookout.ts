// With search.enabled, moves the robot to look for a thing that is not found: a turn on the spot, then past the named
// obstacle, and another turn there.
import { angleBetween, rotate, yawOf, yawPose, type Rigid } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { Frame } from '../perception/frame.ts';
import { TASKS } from './thresholds.ts';

/** How many views of this camera cover a full turn, with some overlap. */
function viewsAround({ camera: { width, height, fx }, fixedFromOptical }: Frame): number {
  const isOnItsSide = Math.abs(rotate(fixedFromOptical, [1, 0, 0])[2]) > Math.SQRT1_2;
  return Math.ceil(
    Math.PI / ((1 - TASKS.lookAround.overlapShare) * Math.atan((isOnItsSide ? height : width) / 2 / fx)),
  );
}

export class Lookout {
  phase: 'turning' | 'passing' | 'done' = 'turning';
  #hasPassed = false;
  #viewsLeft?: number;
  #view?: Rigid;

  /**
   * While turning: the pose to turn to, or `search` once the robot is there. Undefined when the turn has ended.
   * `searchedIn` is the frame in which the thing was last not found.
   */
  turn({ frame }: WorldModel, searchedIn: WorldModel, mayPass: boolean): Rigid | 'search' | undefined {
    const { translation } = frame.fixedFromBase;
    const isAtView = ({ fixedFromBase }: Frame): boolean =>
      angleBetween(fixedFromBase, this.#view!) < TASKS.lookAround.toleranceRad;
    if (this.#view && !isAtView(searchedIn.frame)) return isAtView(frame) ? 'search' : { ...this.#view, translation };
    this.#viewsLeft = (this.#viewsLeft ?? viewsAround(frame)) - 1;
    if (this.#viewsLeft === 0) {
      [this.#view, this.#viewsLeft] = [undefined, undefined];
      this.phase = mayPass && !this.#hasPassed ? 'passing' : 'done';
      return undefined;
    }
    const yawRad = yawOf(rotate(this.#view ?? frame.fixedFromBase, [1, 0, 0])) + (2 * Math.PI) / viewsAround(frame);
    return (this.#view = yawPose(translation, yawRad));
  }

  endPassing(): void {
    [this.phase, this.#hasPassed] = ['turning', true];
  }
}
