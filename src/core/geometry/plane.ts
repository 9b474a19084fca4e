import { bottomOf, type Box } from './planar.ts';
import { dot, type Vec3 } from './rigid.ts';

/** The points p with normal · p = offset. The normal faces the camera. */
export interface Plane {
  normal: Vec3;
  offset: number;
}

export interface PlaneFit extends Plane {
  /** The fraction of the image that lies on it. */
  share: number;
  /** The surface's measured roughness, for each metre of range. */
  roughness: number;
}

export const heightOver = ({ normal, offset }: Plane, point: Vec3): number => dot(normal, point) - offset;
export const surfaceZ = ({ normal, offset }: Plane, point: Vec3): number =>
  (offset - normal[0] * point[0] - normal[1] * point[1]) / normal[2];

/** On a slope the floor is level with the robot, and not with the fixed frame, so the lesser of the two tilts counts. */
export const tiltRadOf = ({ normal }: Plane, baseUp: Vec3): number =>
  Math.acos(Math.min(1, Math.max(normal[2], dot(normal, baseUp))));

/** A box stands on a plane if the gap under it is smaller. */
const MAX_GAP_M = 0.01;

export const stands = (box: Box, support: Plane): boolean => bottomOf(box) - surfaceZ(support, box.centre) < MAX_GAP_M;
