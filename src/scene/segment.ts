// One thing as one frame shows it.
import type { PixelBox } from '../contracts/images.ts';
import { convexHull, enclose, type Box, type Polygon } from '../geometry/planar.ts';
import {
  atHeight,
  distance,
  dot,
  heading,
  leftOf,
  level,
  minus,
  plus,
  radians,
  unit,
  type Vec3,
} from '../geometry/rigid.ts';
import { cellSpacingM, depthNoiseM, pointAt, spread, type Cloud, type Sight } from './cloud.ts';
import { pixelBoxOf } from './grid-regions.ts';
import { surfaceZ, type Plane } from './plane.ts';

export interface Segment {
  /** Cells of the depth grid, and their points in the fixed frame. */
  cells: Int32Array;
  points: Cloud;
  pixelBox: PixelBox;
  /** The mean of the visible surface. */
  centroid: Vec3;
  /** The visible surface from above. */
  outline: Polygon;
  /** With an allowance for the side that is not seen. */
  box: Box;
  errorM: number;
  cut: boolean;
  /** Depth does not show it: it was found in the picture, and placed by the surface behind it or the floor under it. */
  placedBy?: 'surface' | 'floor';
}

const FIT_POINTS = 160;
const YAW_STEPS = 30;
/** A sofa seen from the front is not two metres deep. */
export const MOST_ASSUMED_DEPTH_M = 0.6;

/** The yaw at which the points hug a rectangle's edges. Least area would be ambiguous for two visible faces. */
function fitYaw(points: Vec3[]): number {
  let best = { yawRad: 0, cost: Infinity };
  const [xs, ys] = [new Float64Array(points.length), new Float64Array(points.length)];
  for (let step = 0; step < YAW_STEPS; step++) {
    const yawRad = (step * Math.PI) / 2 / YAW_STEPS;
    const [cos, sin] = heading(yawRad);
    let [x0, x1, y0, y1] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let i = 0; i < points.length; i++) {
      xs[i] = points[i][0] * cos + points[i][1] * sin;
      ys[i] = points[i][1] * cos - points[i][0] * sin;
      x0 = Math.min(x0, xs[i]);
      x1 = Math.max(x1, xs[i]);
      y0 = Math.min(y0, ys[i]);
      y1 = Math.max(y1, ys[i]);
    }
    let cost = 0.05 * Math.sqrt((x1 - x0) * (y1 - y0));
    for (let i = 0; i < points.length; i++)
      cost += Math.min(xs[i] - x0, x1 - xs[i], ys[i] - y0, y1 - ys[i]) / points.length;
    if (cost < best.cost) best = { yawRad, cost };
  }
  return best.yawRad;
}

/** The hull of the points without the few outermost in each direction, which are noise or mixed pixels. */
function trimmedOutline(points: Cloud, yawRad: number): Polygon {
  const indices = spread(points.length / 3, 4 * FIT_POINTS);
  const kept = 1 + Math.floor(indices.length / 100);
  const extremes = Array.from({ length: 16 }, (_, i) => {
    const [cos, sin] = heading(yawRad + (i * Math.PI) / 8);
    const outermost: { reach: number; index: number }[] = [];
    for (const index of indices) {
      const reach = points[index * 3] * cos + points[index * 3 + 1] * sin;
      if (outermost.length === kept && reach <= outermost[kept - 1].reach) continue;
      const at = outermost.findIndex((other) => reach > other.reach);
      outermost.splice(at < 0 ? outermost.length : at, 0, { reach, index });
      outermost.length = Math.min(outermost.length, kept);
    }
    return atHeight(pointAt(points, outermost.at(-1)!.index), 0);
  });
  return convexHull(extremes);
}

/** Depth shows only the near surface. Unless the camera looks down on a thing, take it to be as deep as it is wide. */
export function withUnseenSide(box: Box, camera: Vec3): Box {
  const toTop = minus(plus(box.centre, [0, 0, box.size[2] / 2]), camera);
  const away = level(toTop);
  const axes = [heading(box.yawRad), leftOf(heading(box.yawRad))];
  const deep = Math.abs(dot(axes[0], away)) > Math.abs(dot(axes[1], away)) ? 0 : 1;
  const missingM = Math.min(box.size[1 - deep], MOST_ASSUMED_DEPTH_M) - box.size[deep];
  if (missingM <= 0 || -unit(toTop)[2] > Math.sin(radians(25))) return box;
  return {
    ...box,
    centre: plus(box.centre, axes[deep], (Math.sign(dot(axes[deep], away)) * missingM) / 2),
    size: box.size.with(deep, box.size[deep] + missingM) as Vec3,
  };
}

/** `cloud` is indexed by `indices`, which run parallel to `cells`. */
export function describeSegment(
  { cells, cut }: { cells: number[]; cut: boolean },
  { cloud, indices }: { cloud: Cloud; indices: number[] },
  sight: Sight,
  support: Plane,
): Segment {
  const points = new Float64Array(cells.length * 3);
  const centroid: Vec3 = [0, 0, 0];
  let [bottom, top] = [Infinity, -Infinity];
  for (let i = 0; i < cells.length; i++) {
    for (let axis = 0; axis < 3; axis++)
      centroid[axis] += (points[i * 3 + axis] = cloud[indices[i] * 3 + axis]) / cells.length;
    bottom = Math.min(bottom, points[i * 3 + 2]);
    top = Math.max(top, points[i * 3 + 2]);
  }

  const camera = sight.fixedFromOptical.translation;
  const rangeM = distance(centroid, camera);
  const spacingM = cellSpacingM(sight, rangeM);
  const groundZ = surfaceZ(support, centroid);
  if (bottom - groundZ < Math.max(0.4 * (top - groundZ), 0.02 * rangeM + 0.01)) bottom = groundZ;
  const yawRad = fitYaw(spread(cells.length, FIT_POINTS).map((i) => pointAt(points, i)));
  const outline = trimmedOutline(points, yawRad);
  const seen = enclose(outline, yawRad, bottom, Math.max(top, bottom + 0.002));
  // The true edge lies between the last cell on the thing and the first one off it.
  const box = withUnseenSide({ ...seen, size: plus(seen.size, [spacingM, spacingM, 0]) }, camera);

  return {
    cells: Int32Array.from(cells),
    points,
    pixelBox: pixelBoxOf(cells, sight.depth, sight.camera),
    centroid,
    outline,
    box,
    errorM: spacingM + depthNoiseM(rangeM) + (cut ? 0.15 : 0.05) * Math.min(Math.hypot(box.size[0], box.size[1]), 1),
    cut,
  };
}

/** Some of a segment's points, as a segment of their own. */
export function partOf(whole: Segment, indices: number[], sight: Sight, support: Plane): Segment {
  return describeSegment(
    { cells: indices.map((i) => whole.cells[i]), cut: true },
    { cloud: whole.points, indices },
    sight,
    support,
  );
}
