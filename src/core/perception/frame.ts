import type { DepthGrid, ImageMessage, Rgb } from '../contracts/index.ts';
import { length, level, rotate, uprightOf } from '../geometry/index.ts';
import type { ImageSize, Leg, Polygon, Rigid, Sight, Upright } from '../geometry/index.ts';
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
    outline?: Polygon;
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
  { robot: { radius, outline } }: SceneOptions,
  fixedFromBase: Rigid,
): (x: number, y: number) => boolean {
  if (!outline) return (x, y) => x * x + y * y < radius * radius;
  const reachM = Math.max(...outline.map(length));
  const turned = outline.map((corner) => rotate(fixedFromBase, corner));
  return (x, y) => x * x + y * y < reachM * reachM && isInPolygon(x, y, turned);
}

/** By counting crossings, since a footprint need not be convex. */
function isInPolygon(x: number, y: number, corners: Polygon): boolean {
  const crossed = corners.filter(([x0, y0], i) => {
    const [x1, y1] = corners.at(i - 1)!;
    return y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
  });
  return crossed.length % 2 === 1;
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
