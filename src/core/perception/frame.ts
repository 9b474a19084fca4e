import type { DepthGrid, ImageMessage, Rgb } from '../contracts/index.ts';
import { level, rotate, uprightOf } from '../geometry/index.ts';
import type { ImageSize, Leg, Rigid, Sight, Upright } from '../geometry/index.ts';
import { PERCEPTION } from './thresholds.ts';

/** Round a robot's footprint, from its base. */
export interface Rectangle {
  frontM: number;
  backM: number;
  halfWidthM: number;
}

/** The parameters that perception reads. */
export interface SceneOptions {
  robot: {
    kind: 'mobile' | 'arm';
    radius: number;
    height: number;
    step_height: number;
    max_slope: number;
    rectangle?: Rectangle;
  };
  depth: { max_range: number };
}

/** A frame without its colour. It stores its own poses, since TF may have dropped them when the model answers. */
export interface View extends Sight {
  stampNs: bigint;
  fixedFromBase: Rigid;
  /** The robot's own links, as pairs of ends in the fixed frame. Absent for a camera with no robot. */
  body?: Leg[];
}

export interface Frame extends View {
  color: ImageMessage;
}

/** A frame with its colours decoded. */
export interface Picture {
  frame: Frame;
  image: Rgb;
}

/** For a camera that looks straight down, the robot's front goes to the top of the picture. */
export const uprightOfFrame = ({ fixedFromOptical, fixedFromBase }: View): Upright =>
  uprightOf(fixedFromOptical, level(rotate(fixedFromBase, [1, 0, 0])));

/** Gives a test for whether a place, along the fixed frame's axes from the base, is inside the robot. */
export function ownBodyTest(
  { robot: { radius, rectangle } }: SceneOptions,
  fixedFromBase: Rigid,
): (x: number, y: number) => boolean {
  if (!rectangle) return (x, y) => x * x + y * y < radius * radius;
  const [cos, sin] = level(rotate(fixedFromBase, [1, 0, 0]));
  return (x, y) => {
    const aheadM = x * cos + y * sin;
    return aheadM < rectangle.frontM && aheadM > -rectangle.backM && Math.abs(y * cos - x * sin) < rectangle.halfWidthM;
  };
}

const { baseM, perM2 } = PERCEPTION.noise;
export const depthNoiseM = (depthM: number): number => baseM + perM2 * depthM * depthM;

export function emptyGrid({ width, height }: ImageSize): DepthGrid {
  const { minColumns, maxColumns, usualStridePx } = PERCEPTION.grid;
  const longer = Math.max(width, height);
  const stride = Math.max(Math.ceil(longer / maxColumns), Math.min(usualStridePx, Math.round(longer / minColumns)));
  const columns = Math.ceil(width / stride);
  const rows = Math.ceil(height / stride);
  return { stride, columns, rows, depthM: new Float32Array(columns * rows) };
}
