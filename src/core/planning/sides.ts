// Sides are left and right of the passing axis, seen from above.
import type { PassingSide } from '../contracts/index.ts';
import { dot, heading, leftOf, maxBy, minus, scaled, UP, type Box, type Vec3 } from '../geometry/index.ts';
import { TRACKING } from '../tracking/index.ts';

/** The level direction from the base to the obstacle. It is frozen when the task's things are found. */
export type PassingAxis = Vec3;

export const SIDES = ['left', 'right', 'front', 'behind', 'above'] as const;
export type NamedSide = (typeof SIDES)[number];

export interface SideConstraint {
  axis: PassingAxis;
  /** From the obstacle to the side. */
  direction: Vec3;
  /** Set if the path must pass on this side. Otherwise `direction` only says where it ends. */
  side?: PassingSide;
  /** The user's words gave the side, so there is no goal rather than one on the other side. */
  isFixed?: boolean;
  /** The robot has passed the obstacle on this side. */
  isPassed?: boolean;
}

/** A track's position at one time. */
export interface Placed {
  id: number;
  box: Box;
  errorM: number;
  /** Points of its own surface, if the picture has outlined it. */
  cells?: Vec3[];
  /** It is on or among other things, so the floor right beside it may not be free. */
  isEnclosed?: boolean;
  isMoving?: boolean;
  wallNormal?: Vec3;
  /** Its bearing is measured, but its range, which is along its box's yaw, is an estimate. */
  isRangeEstimated?: boolean;
  /** The picture gave its box, and the grid holds only the part that the sensor shows. */
  isPartlySensed?: boolean;
}

/** What depth says about the side of the obstacle that a thing is on. */
export interface MeasuredSide {
  side: PassingSide;
  /** The offset across the axis is larger than its error. */
  isDecisive: boolean;
  /** The offset is under half of its error, so `side` means nothing. */
  isInLine: boolean;
  offset: Vec3;
  errorM: number;
}

export function directionOf(side: NamedSide, axis: PassingAxis): Vec3 {
  const left = leftOf(axis);
  return { left, right: scaled(left, -1), front: scaled(axis, -1), behind: axis, above: UP }[side];
}

export function keepTo(side: PassingSide, axis: PassingAxis): SideConstraint {
  return { axis, direction: directionOf(side, axis), side };
}

/** The side as the robot sees it, even if the task gave it from another viewpoint. */
export function nameOfSide({ axis, direction }: SideConstraint): NamedSide {
  return maxBy(SIDES, (side) => dot(directionOf(side, axis), direction));
}

export function measureSide(thing: Placed, obstacle: Placed, axis: PassingAxis): MeasuredSide {
  function errorAcross({ box, errorM, isRangeEstimated }: Placed): number {
    if (!isRangeEstimated) return errorM;
    return errorM * Math.abs(dot(heading(box.yawRad), leftOf(axis))) + TRACKING.floorFix.acrossShare * box.size[1];
  }
  const offset = minus(thing.box.centre, obstacle.box.centre);
  const acrossM = dot(offset, leftOf(axis));
  const errorM = Math.hypot(errorAcross(thing), errorAcross(obstacle));
  const isDecisive = Math.abs(acrossM) > errorM;
  const isInLine = Math.abs(acrossM) < errorM / 2;
  return { side: acrossM > 0 ? 'left' : 'right', isDecisive, isInLine, offset, errorM };
}
