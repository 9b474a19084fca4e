// A camera may be mounted sideways or upside down, so its picture is turned upright for the model.
import { invert, leftOf, level, radians, rotate, UP, type Rigid, type Vec3 } from './rigid.ts';

/** A camera this near to vertical looks straight down. */
const OVERHEAD_RAD = radians(20);
/** A turn this near to a quarter is rounded to it. */
const SNAP_RAD = radians(15);

export interface Upright {
  /** Clockwise. */
  turnRad: number;
  /** The camera's position, and the picture's horizontal directions, in the fixed frame. */
  eye: Vec3;
  ahead: Vec3;
  left: Vec3;
  overhead: boolean;
}

/** A camera that looks straight down has no "up", so `forward` goes to the top of the picture. */
export function uprightOf(fixedFromOptical: Rigid, forward: Vec3): Upright {
  const opticalAxis = rotate(fixedFromOptical, [0, 0, 1]);
  const isOverhead = -opticalAxis[2] > Math.cos(OVERHEAD_RAD);
  const [right, down] = rotate(invert(fixedFromOptical), isOverhead ? forward : UP);
  const exactRad = -Math.atan2(right, -down);
  const quarterRad = Math.round(exactRad / (Math.PI / 2)) * (Math.PI / 2);
  const ahead = level(isOverhead ? forward : opticalAxis);
  // Adding 0 turns -0 into 0.
  const turnRad = Math.abs(exactRad - quarterRad) < SNAP_RAD ? quarterRad + 0 : exactRad;
  return { turnRad, eye: fixedFromOptical.translation, ahead, left: leftOf(ahead), overhead: isOverhead };
}
