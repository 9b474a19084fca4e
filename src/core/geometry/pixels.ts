// Boxes in a picture, and the cells of the coarser grid that lies over it.
import type { DepthGrid, PixelBox } from '../contracts/index.ts';
import { median, type Workspace } from './arrays.ts';
import { project, rayOf, type Camera, type Pixel } from './camera.ts';
import { apply, invert, plus, rotate, unit, type Rigid, type Vec3 } from './rigid.ts';

export type ImageSize = Pick<Camera, 'width' | 'height'>;

/** A depth grid with its camera and pose. The grid is there, and empty, for a camera with no depth. */
export interface Sight {
  camera: Camera;
  depth: DepthGrid;
  fixedFromOptical: Rigid;
  /** Give all frames of a camera the same `new Map()`. Without it, the lens model is inverted again for each. */
  workspace?: Workspace;
}

export function clippedTo({ width, height }: ImageSize, [x0, y0, x1, y1]: PixelBox): PixelBox {
  return [Math.max(0, x0), Math.max(0, y0), Math.min(width, x1), Math.min(height, y1)];
}

export function pixelBoxOf(cells: ArrayLike<number>, grid: DepthGrid, image: ImageSize): PixelBox {
  const { columns, rows, stride } = grid;
  let left = columns;
  let upper = rows;
  let right = 0;
  let lower = 0;
  for (let i = 0, first = -columns; i < cells.length; i++) {
    // Cells come in runs, so the row is seldom worked out again.
    if (cells[i] < first || cells[i] >= first + columns) {
      const row = (cells[i] / columns) | 0;
      first = row * columns;
      if (row < upper) upper = row;
      if (row > lower) lower = row;
    }
    if (cells[i] - first < left) left = cells[i] - first;
    if (cells[i] - first > right) right = cells[i] - first;
  }
  const box: PixelBox = [(left - 1) * stride + 1, (upper - 1) * stride + 1, (right + 1) * stride, (lower + 1) * stride];
  return clippedTo(image, box);
}

export const areaOf = ([x0, y0, x1, y1]: PixelBox): number => Math.max(0, x1 - x0) * Math.max(0, y1 - y0);

export const sharedArea = (a: PixelBox, b: PixelBox): number =>
  areaOf([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);

/** Intersection over union. */
export const overlapOf = (a: PixelBox, b: PixelBox): number =>
  sharedArea(a, b) / (areaOf(a) + areaOf(b) - sharedArea(a, b));

export const rayThrough = ({ camera, fixedFromOptical }: Omit<Sight, 'depth'>, [u, v]: Pixel): Vec3 =>
  unit(rotate(fixedFromOptical, rayOf(camera, u - 0.5, v - 0.5)));

export const pointAlong = (sight: Sight, pixel: Pixel, rangeM: number): Vec3 =>
  plus(sight.fixedFromOptical.translation, rayThrough(sight, pixel), rangeM);

export const middleOf = ([x0, y0, x1, y1]: PixelBox): Pixel => [(x0 + x1) / 2, (y0 + y1) / 2];

export function isInside([x0, y0, x1, y1]: PixelBox, cell: number, { depth: { columns, stride } }: Sight): boolean {
  const u = (cell % columns) * stride;
  const v = Math.floor(cell / columns) * stride;
  return u >= x0 && u < x1 && v >= y0 && v < y1;
}

export const cornersOf = ([x0, y0, x1, y1]: PixelBox): Pixel[] => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** From the top left on, in a picture that is turned upright by this clockwise angle. */
export function uprightCornersOf(box: PixelBox, turnRad: number): Pixel[] {
  const quarters = (Math.round(turnRad / (Math.PI / 2)) + 4) % 4;
  return cornersOf(box).map((_, i, all) => all[(i + 4 - quarters) % 4]);
}

/** Gives the cell that shows a point of the fixed frame, or -1 if that is outside the picture. */
export function cellFinder({ camera, depth, fixedFromOptical }: Sight): (point: Vec3) => number {
  const opticalFromFixed = invert(fixedFromOptical);
  return (point) => {
    const pixel = project(camera, apply(opticalFromFixed, point));
    if (!pixel) return -1;
    const column = Math.round(pixel[0] / depth.stride);
    const row = Math.round(pixel[1] / depth.stride);
    const isInPicture = column >= 0 && row >= 0 && column < depth.columns && row < depth.rows;
    return isInPicture ? row * depth.columns + column : -1;
  };
}

/** Undefined if none of the cells has depth. */
export function medianDepthM(cells: Iterable<number>, { depthM }: DepthGrid): number | undefined {
  const known = Array.from(cells, (cell) => depthM[cell]).filter((metres) => metres > 0);
  return known.length > 0 ? median(known) : undefined;
}
