// With search.enabled, the robot turns on the spot, view by view, to look for a thing that is not found.
import { angleBetween, headingRadOf, minus, rotate, yawOf, yawPose, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { Frame } from '../perception/index.ts';
import type { Route } from '../planning/index.ts';
import { TASKS } from './thresholds.ts';

/** How many views of this camera cover a full turn, with some overlap. */
function viewsAround({ camera: { width, height, fx }, fixedFromOptical }: Frame): number {
  const isOnItsSide = Math.abs(rotate(fixedFromOptical, [1, 0, 0])[2]) > Math.SQRT1_2;
  const halfViewRad = Math.atan((isOnItsSide ? height : width) / 2 / fx);
  return Math.ceil(Math.PI / ((1 - TASKS.lookAround.overlapShare) * halfViewRad));
}

/** One full turn. The view at its start counts as the first. */
export class LookRound {
  /** The pose that the robot turns to; undefined once the turn is complete. */
  #view?: Rigid;
  #viewsLeft: number;

  constructor(frame: Frame) {
    this.#view = frame.fixedFromBase;
    this.#viewsLeft = viewsAround(frame) - 1;
  }

  /** What to do now, given the frame of the last search, which found nothing. */
  next(searched: Frame, frame: Frame): Route | 'search' | 'done' {
    const isSearched = this.#isAtView(searched);
    if (isSearched) this.#advance(frame);
    if (!this.#view) return 'done';
    return !isSearched && this.#isAtView(frame) ? 'search' : turnOnTheSpot(this.#view, frame.fixedFromBase);
  }

  #isAtView({ fixedFromBase }: Frame): boolean {
    return this.#view !== undefined && angleBetween(fixedFromBase, this.#view) < TASKS.lookAround.toleranceRad;
  }

  #advance(frame: Frame): void {
    const view = this.#view!;
    const yawRad = headingRadOf(view) + (2 * Math.PI) / viewsAround(frame);
    this.#view = this.#viewsLeft-- > 0 ? yawPose(view.translation, yawRad) : undefined;
  }
}

export const facing = (point: Vec3, { translation }: Rigid): Rigid =>
  yawPose(translation, yawOf(minus(point, translation)));

export function turnOnTheSpot({ rotation }: Rigid, { translation }: Rigid): Route {
  return { goal: { translation, rotation }, waypoints: [], clearanceM: NaN, isReached: false, isVetoed: false };
}
