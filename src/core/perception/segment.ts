// A segment is the part of one thing that one observation shows.
import type { PixelBox } from '../contracts/index.ts';
import { dot, footprint, heading, leftOf, level, minus, plus, unit } from '../geometry/index.ts';
import type { Box, Plane, Polygon, Vec3 } from '../geometry/index.ts';
import { PERCEPTION } from './thresholds.ts';

/** x, y, z for each of a sensor's cells, in the fixed frame; NaN where it has measured nothing. */
export type Cloud = Float64Array;

export interface Edges {
  /** The image border or a nearer thing hides part of it. */
  cut: boolean;
  /** Its left or right is hidden, so its middle is not known. Hidden feet do not count. */
  isCutAtSide: boolean;
  /** The share of its edges at which the thing itself ends. It is near 0 for what shows through a gap. */
  exposure: number;
}

/** Some of a sensor's cells that belong together. */
export interface Group extends Partial<Edges> {
  cells: number[];
  cut: boolean;
  /** The level surface that it stands on, if that is not the ground. */
  level?: Plane;
}

export interface Segment extends Edges {
  /** The sensor's cells, and their points. */
  cells: Int32Array;
  points: Cloud;
  /** Where the picture shows it, as far as that is known: its box, and its cells in the picture's grid. */
  pixelBox?: PixelBox;
  pixels?: Int32Array;
  /** The mean of the visible surface. */
  centroid: Vec3;
  /** The visible surface from above. */
  outline: Polygon;
  /** Includes an estimate of the side that is not seen. */
  box: Box;
  errorM: number;
  /** The standard deviation of one point. */
  noiseM: number;
  /** It stands on a table, a shelf or a seat. */
  isOnLevel?: boolean;
  /** It is a share of a larger segment, and may hold a little of its neighbour. */
  isShared?: boolean;
  /** It is too little to be a thing by itself, but may show one that is known. */
  isFragment?: boolean;
  /** Set if it takes the picture to tell its extent: the ranges show only a part of it, or do not set it apart at all. */
  sensed?: 'partly' | 'not';
  /** Its bearing is measured, but its range, which is along its box's yaw, is an estimate. */
  isRangeEstimated?: boolean;
  /** For a thing in or on a wall. It is horizontal, and points into the room. */
  wallNormal?: Vec3;
}

export const pointAt = (cloud: Cloud, index: number): Vec3 => [
  cloud[index * 3],
  cloud[index * 3 + 1],
  cloud[index * 3 + 2],
];

/** A box that is taken to be the whole thing, with none of the sensor's cells. */
export function segmentOfBox(box: Box, errorM: number): Segment {
  return {
    cells: new Int32Array(),
    points: new Float64Array(),
    centroid: box.centre,
    outline: footprint(box),
    box,
    errorM,
    noiseM: 0,
    cut: false,
    isCutAtSide: false,
    exposure: 1,
  };
}

/** A sensor shows only the near surface. Unless the top is in view, a thing is assumed to be as deep as it is wide. */
export function withUnseenSide(box: Box, camera: Vec3): Box {
  const { unseenSide } = PERCEPTION;
  const toTop = minus(plus(box.centre, [0, 0, box.size[2] / 2]), camera);
  const away = level(toTop);
  const axes = [heading(box.yawRad), leftOf(heading(box.yawRad))];
  const deep = Math.abs(dot(axes[0], away)) > Math.abs(dot(axes[1], away)) ? 0 : 1;
  const missingM = Math.min(box.size[1 - deep], unseenSide.maxDepthM) - box.size[deep];
  if (missingM <= 0 || -unit(toTop)[2] > Math.sin(unseenSide.maxViewRad)) return box;
  return {
    ...box,
    centre: plus(box.centre, axes[deep], (Math.sign(dot(axes[deep], away)) * missingM) / 2),
    size: box.size.with(deep, box.size[deep] + missingM) as Vec3,
  };
}
