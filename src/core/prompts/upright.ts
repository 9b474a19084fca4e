// Cameras are mounted sideways and upside down. The model is shown the picture as a person would hold it.
import { invert, leftOf, level, radians, rotate, UP, type Rigid, type Vec3 } from '../geometry/rigid.ts';

export interface Upright {
  /** Clockwise. */
  turnRad: number;
  /** The camera's position, and the picture's own directions over the ground, in the fixed frame. */
  eye: Vec3;
  ahead: Vec3;
  left: Vec3;
  overhead: boolean;
}

const OVERHEAD = Math.cos(radians(20));
const SNAP_RAD = radians(15);

/** A camera that looks straight down has no upright, so `forward` is put at the top. */
export function uprightOf(fixedFromOptical: Rigid, forward: Vec3): Upright {
  const axis = rotate(fixedFromOptical, UP);
  const overhead = -axis[2] > OVERHEAD;
  const [right, down] = rotate(invert(fixedFromOptical), overhead ? forward : UP);
  const exactRad = -Math.atan2(right, -down);
  const quarterRad = Math.round(exactRad / (Math.PI / 2)) * (Math.PI / 2);
  const ahead = level(overhead ? forward : axis);
  return {
    turnRad: Math.abs(exactRad - quarterRad) < SNAP_RAD ? quarterRad + 0 : exactRad,
    eye: fixedFromOptical.translation,
    ahead,
    left: leftOf(ahead),
    overhead,
  };
}
