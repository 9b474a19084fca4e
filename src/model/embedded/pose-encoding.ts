// The camera's pose as a fine-tuned model takes it. The weights were fitted to the values of training's pose.py.
import { mat3, vec3 } from 'gl-matrix';
import {
  cross,
  degrees,
  dot,
  minus,
  rotate,
  sumOf,
  unit,
  type PictureCamera,
  type Vec3,
} from '../../core/geometry/index.ts';

/** The ray through the middle of one cell of the picture, and where it meets the base's ground plane. */
interface Cell {
  ray: Vec3;
  rangeM: number;
  /** From the base to that point. */
  groundM: number;
  azimuthRad: number;
  /** The azimuth from the middle of the view, so that a camera that looks backwards has no seam at 180 degrees. */
  bearingRad: number;
  /** The bearing, scaled to a standard deviation of 1. */
  order: number;
  cameraHeightM: number;
  /** From the middle of the picture, as a share of its width. */
  leftShare: number;
  /** The sine of its bearing from the middle of the near cells, scaled like `order`. */
  baseLeft: number;
}

const FARTHEST_M = 8;
const NEAR_BASE_SHARE = 0.3;
const WAVES = [Math.sin, Math.cos];

/** A unit ray in the base frame, for a point given as shares of the picture's width and height. */
function rayAt({ k, width, height, base_from_optical }: PictureCamera, across: number, down: number): Vec3 {
  // gl-matrix stores columns, and `k` has rows.
  const opticalFromPixel = mat3.invert([], mat3.transpose([], k))!;
  const optical = vec3.transformMat3([], [across * width - 0.5, down * height - 0.5, 1], opticalFromPixel);
  return unit(rotate(base_from_optical, optical as Vec3));
}

export function poseInWords(camera: PictureCamera): string {
  const [left, middle, right] = [0, 0.5, 1].map((across) => rayAt(camera, across, 0.5));
  const yaw = Math.atan2(middle[1], middle[0]);
  const pitch = Math.atan2(-middle[2], Math.hypot(middle[0], middle[1]));
  const levelRight: Vec3 = [Math.sin(yaw), -Math.cos(yaw), 0];
  const rightward = minus(right, left);
  const roll = Math.atan2(dot(rightward, cross(middle, levelRight)), dot(rightward, levelRight));
  const view = Math.acos(Math.min(1, dot(left, right)));
  const [x, y, z] = camera.base_from_optical.translation.map((metres) => metres.toFixed(1));
  const angles = Object.entries({ yaw, pitch, roll, view }).map(([name, rad]) => `${name} ${Math.round(degrees(rad))}`);
  return `Camera from the robot: x ${x}, y ${y}, z ${z} m, ${angles.join(', ')}.`;
}

function withUnitSpread(values: number[]): number[] {
  const mean = sumOf(values, (value) => value) / values.length;
  const deviation = Math.sqrt(sumOf(values, (value) => (value - mean) ** 2) / (values.length - 1));
  return values.map((value) => value / (deviation + 1e-3));
}

type Hit = Pick<Cell, 'rangeM' | 'groundM' | 'azimuthRad'>;

function leftwardSines(hits: Hit[]): number[] {
  const nearSum = (valueOf: (hit: Hit) => number): number => sumOf(hits, (hit) => valueOf(hit) / hit.rangeM ** 2);
  const [y, x] = WAVES.map((wave) => nearSum(({ azimuthRad }) => wave(azimuthRad)));
  const nearBaseM = (NEAR_BASE_SHARE * nearSum(({ groundM }) => groundM)) / nearSum(() => 1);
  return hits.map(
    ({ azimuthRad, groundM }) => Math.sin(azimuthRad - Math.atan2(y, x)) * Math.min(1, groundM / nearBaseM),
  );
}

function cellsOf(camera: PictureCamera, columns: number): Cell[] {
  const [eyeX, eyeY, cameraHeightM] = camera.base_from_optical.translation;
  const hits = Array.from({ length: columns ** 2 }, (_, i) => {
    const across = ((i % columns) + 0.5) / columns;
    const ray = rayAt(camera, across, (Math.floor(i / columns) + 0.5) / columns);
    const rangeM = Math.min(FARTHEST_M, Math.max(0.01, Math.abs(cameraHeightM)) / Math.max(1e-6, -ray[2]));
    const x = eyeX + rangeM * ray[0];
    const y = eyeY + rangeM * ray[1];
    return {
      ray,
      rangeM,
      groundM: Math.hypot(x, y),
      azimuthRad: Math.atan2(y, x),
      cameraHeightM,
      leftShare: 0.5 - across,
    };
  });
  const azimuths = hits.map(({ azimuthRad }) => azimuthRad);
  const middleRad = Math.atan2(sumOf(azimuths, Math.sin), sumOf(azimuths, Math.cos));
  const bearings = azimuths.map((rad) => Math.atan2(Math.sin(rad - middleRad), Math.cos(rad - middleRad)));
  const [orders, baseLefts] = [bearings, leftwardSines(hits)].map(withUnitSpread);
  return hits.map((hit, i) => ({ ...hit, bearingRad: bearings[i], order: orders[i], baseLeft: baseLefts[i] }));
}

function forRays({ ray, rangeM, groundM, bearingRad, order, cameraHeightM, leftShare, baseLeft }: Cell): number[] {
  const far = Math.log(rangeM / 1.5);
  const across = 2 * bearingRad;
  return [
    1.5 * far,
    1.5 * (Math.asinh(cameraHeightM) - 0.7),
    across,
    0.7 * order,
    ...[1.5, 3, 6].flatMap((frequency) => WAVES.map((wave) => wave(frequency * far))),
    ...[1.5, 3].flatMap((frequency) => WAVES.map((wave) => 0.7 * wave(frequency * across))),
    2 * ray[2] + 1,
    Number(rangeM < FARTHEST_M) - 0.8,
    0.5 * Math.log((groundM + 0.05) / 1.5),
    0.5 * Math.sin(2 * order),
    3.5 * leftShare,
    baseLeft,
  ];
}

function forAdapter({ ray, rangeM, groundM, azimuthRad, bearingRad, order, cameraHeightM }: Cell): number[] {
  const plain = [
    ...ray,
    Math.log(rangeM),
    Math.log(groundM + 0.05),
    2 * bearingRad,
    order,
    Math.cos(azimuthRad),
    Math.sin(azimuthRad),
    Number(rangeM < FARTHEST_M),
    Math.asinh(cameraHeightM),
  ];
  const wavesAt = (frequency: number): number[] =>
    WAVES.flatMap((wave) => plain.map((value) => 0.3 * wave(frequency * value)));
  return [...plain, ...[1, 2, 4].flatMap(wavesAt)];
}

/** One row for each cell of a square grid over the picture. */
export const poseEncoding = (input: 'rays' | 'adapter', camera: PictureCamera, columns: number): Float32Array =>
  Float32Array.from(cellsOf(camera, columns).flatMap(input === 'rays' ? forRays : forAdapter));
