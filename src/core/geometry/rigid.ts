// Immutable vectors and rigid transforms. gl-matrix always gets a plain array to write into,
// because its own arrays are 32-bit, which causes errors of centimetres far from the origin.
import { quat, vec3 } from 'gl-matrix';
import type { Pose, Xyz } from '../contracts/index.ts';

export type Vec3 = [number, number, number];
/** x, y, z, w, as in ROS. */
export type Quat = [number, number, number, number];

/** Named `aFromB`: it takes points from frame b to frame a, and is the pose of b in a. */
export interface Rigid {
  translation: Vec3;
  rotation: Quat;
}

const newVec = (): Vec3 => [0, 0, 0];
const newQuat = (): Quat => [0, 0, 0, 1];

export const IDENTITY: Rigid = { translation: newVec(), rotation: newQuat() };
export const UP: Vec3 = [0, 0, 1];
/** An optical frame (z forward, x right, y down) in its camera's body frame (x forward, y left, z up). */
export const BODY_FROM_OPTICAL: Rigid = { translation: newVec(), rotation: [-0.5, 0.5, -0.5, 0.5] };

// These are called most often, and the gl-matrix versions are several times slower on plain arrays.
export const plus = (a: Vec3, b: Vec3, times = 1): Vec3 => [
  a[0] + b[0] * times,
  a[1] + b[1] * times,
  a[2] + b[2] * times,
];
export const minus = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scaled = (a: Vec3, times: number): Vec3 => [a[0] * times, a[1] * times, a[2] * times];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => length(minus(b, a));
/** Zero stays zero. */
export const unit = (a: Vec3): Vec3 => scaled(a, 1 / length(a) < Infinity ? 1 / length(a) : 0);
export const lerp = (a: Vec3, b: Vec3, share: number): Vec3 => plus(a, minus(b, a), share);

export const atHeight = (a: Vec3, z: number): Vec3 => [a[0], a[1], z];
/** The unit vector of a direction as seen from above. */
export const level = (a: Vec3): Vec3 => unit(atHeight(a, 0));
export const leftOf = (ahead: Vec3): Vec3 => [-ahead[1], ahead[0], 0];
export const heading = (yawRad: number): Vec3 => [Math.cos(yawRad), Math.sin(yawRad), 0];
export const yawOf = (direction: Vec3): number => Math.atan2(direction[1], direction[0]);
export const radians = (degrees: number): number => (degrees * Math.PI) / 180;
export const degrees = (angleRad: number): number => (angleRad * 180) / Math.PI;

export const rotate = (aFromB: Rigid, direction: Vec3): Vec3 =>
  vec3.transformQuat(newVec(), direction, aFromB.rotation) as Vec3;
export const apply = (aFromB: Rigid, point: Vec3): Vec3 => plus(rotate(aFromB, point), aFromB.translation);

export function compose(aFromB: Rigid, bFromC: Rigid): Rigid {
  return {
    translation: apply(aFromB, bFromC.translation),
    rotation: quat.multiply(newQuat(), aFromB.rotation, bFromC.rotation) as Quat,
  };
}

export function invert(aFromB: Rigid): Rigid {
  const inverseRotation = { translation: newVec(), rotation: quat.conjugate(newQuat(), aFromB.rotation) as Quat };
  return { ...inverseRotation, translation: rotate(inverseRotation, scaled(aFromB.translation, -1)) };
}

export const normalised = (rotation: Quat): Quat => quat.normalize(newQuat(), rotation) as Quat;

export function interpolate(from: Rigid, to: Rigid, share: number): Rigid {
  return {
    translation: lerp(from.translation, to.translation, share),
    rotation: normalised(quat.slerp(newQuat(), from.rotation, to.rotation, share) as Quat),
  };
}

export function angleBetween(a: Rigid, b: Rigid): number {
  return 2 * Math.acos(Math.min(1, Math.abs(quat.dot(a.rotation, b.rotation))));
}

export const turnAbout = (axis: Vec3, angleRad: number): Quat => quat.setAxisAngle(newQuat(), axis, angleRad) as Quat;
export const yawPose = (translation: Vec3, yawRad: number): Rigid => ({ translation, rotation: turnAbout(UP, yawRad) });

/** The pose whose z axis is `z`, and whose x axis is as near to `x` as that allows. */
export function poseWithAxes(translation: Vec3, x: Vec3, z: Vec3): Rigid {
  const y = unit(cross(z, x));
  return { translation, rotation: normalised(quat.fromMat3(newQuat(), [...cross(y, z), ...y, ...z]) as Quat) };
}

/** The x, y and z axes of b, in a: for loops in which a call for each point is too slow. */
export function axesOf(aFromB: Rigid): [Vec3, Vec3, Vec3] {
  return [rotate(aFromB, [1, 0, 0]), rotate(aFromB, [0, 1, 0]), rotate(aFromB, UP)];
}

export const toXyz = ([x, y, z]: Vec3): Xyz => ({ x, y, z });
export const fromXyz = ({ x, y, z }: Xyz): Vec3 => [x, y, z];

/** To the centimetre, and never "-0.00". */
export const xyzText = ({ x, y, z }: Xyz): string =>
  `(${[x, y, z].map((value) => (Math.abs(value) < 0.005 ? 0 : value).toFixed(2)).join(', ')})`;

export function toPose({ translation, rotation: [x, y, z, w] }: Rigid): Pose {
  return { position: toXyz(translation), orientation: { x, y, z, w } };
}

export function fromPose({ position, orientation: { x, y, z, w } }: Pose): Rigid {
  return { translation: fromXyz(position), rotation: [x, y, z, w] };
}
