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

/** The pose that the robot turns to, and the number of views after that one. */
export interface Turn {
  view: Rigid;
  viewsLeft: number;
}

export const isAtView = ({ view }: Turn, { fixedFromBase }: Frame): boolean =>
  angleBetween(fixedFromBase, view) < TASKS.lookAround.toleranceRad;

/** The present view counts as the first. */
export const startTurn = (frame: Frame): Turn => ({ view: frame.fixedFromBase, viewsLeft: viewsAround(frame) - 1 });

/** Undefined when the turn is complete. */
export function nextView({ view, viewsLeft }: Turn, frame: Frame): Turn | undefined {
  if (viewsLeft === 0) return undefined;
  const yawRad = headingRadOf(view) + (2 * Math.PI) / viewsAround(frame);
  return { view: yawPose(view.translation, yawRad), viewsLeft: viewsLeft - 1 };
}

export const facing = (point: Vec3, { translation }: Rigid): Rigid =>
  yawPose(translation, yawOf(minus(point, translation)));

export function turnOnTheSpot({ rotation }: Rigid, { translation }: Rigid): Route {
  return { goal: { translation, rotation }, waypoints: [], clearanceM: NaN, isReached: false, isVetoed: false };
}
