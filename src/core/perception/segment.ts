// One thing as one frame shows it.
import { spread } from '../geometry/arrays.ts';
import type { PixelBox } from '../contracts/images.ts';
import { convexHull, enclose, type Box, type Polygon } from '../geometry/planar.ts';
import { distance, dot, heading, leftOf, level, minus, plus, radians, unit, type Vec3 } from '../geometry/rigid.ts';
import { cellSpacingM, depthNoiseM, type Cloud, type Sight } from './cloud.ts';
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
  /** It was found by its appearance, and the segments of a frame do not outline it. */
  isCarved?: boolean;
  /** For a thing in or on a wall: level, and pointing into the room. */
  wallNormal?: Vec3;
}

const FIT_POINTS = 160;
const YAW_STEPS = 30;
/** A sofa seen from the front is not two metres deep. */
export const MAX_ASSUMED_DEPTH_M = 0.6;

const [xs, ys] = [new Float64Array(FIT_POINTS), new Float64Array(FIT_POINTS)];
const [reaches, outermost] = [new Float64Array(FIT_POINTS / 20), new Int32Array(FIT_POINTS / 20)];

/** The yaw at which the points hug a rectangle's edges. Least area would be ambiguous for two visible faces. */
function fitYaw(points: Cloud): number {
  const indices = spread(points.length / 3, FIT_POINTS);
  let best = { yawRad: 0, cost: Infinity };
  for (let step = 0; step < YAW_STEPS; step++) {
    const yawRad = (step * Math.PI) / 2 / YAW_STEPS;
    const cos = Math.cos(yawRad);
    const sin = Math.sin(yawRad);
    let x0 = Infinity,
      x1 = -Infinity,
      y0 = Infinity,
      y1 = -Infinity;
    for (let i = 0; i < indices.length; i++) {
      const x = (xs[i] = points[indices[i] * 3] * cos + points[indices[i] * 3 + 1] * sin);
      const y = (ys[i] = points[indices[i] * 3 + 1] * cos - points[indices[i] * 3] * sin);
      if (x < x0) x0 = x;
      if (x > x1) x1 = x;
      if (y < y0) y0 = y;
      if (y > y1) y1 = y;
    }
    // The distance to the nearest edge, with no branch for the processor to guess wrongly.
    let twiceOff = 0;
    for (let i = 0; i < indices.length; i++) {
      const offX = (x1 - x0) / 2 - Math.abs(xs[i] - (x0 + x1) / 2);
      const offY = (y1 - y0) / 2 - Math.abs(ys[i] - (y0 + y1) / 2);
      twiceOff += offX + offY - Math.abs(offX - offY);
    }
    const cost = 0.05 * Math.sqrt((x1 - x0) * (y1 - y0)) + twiceOff / 2 / indices.length;
    if (cost < best.cost) best = { yawRad, cost };
  }
  return best.yawRad;
}

/** The hull of the points without the few outermost in each direction, which are noise or mixed pixels. */
function trimmedOutline(points: Cloud, yawRad: number): Polygon {
  const indices = spread(points.length / 3, 4 * FIT_POINTS);
  const last = Math.floor(indices.length / 100);
  const stride = [97, 89].find((prime) => indices.length % prime !== 0)!;
  const extremes: Vec3[] = [];
  for (let direction = 0; direction < 16; direction++) {
    const cos = Math.cos(yawRad + (direction * Math.PI) / 8);
    const sin = Math.sin(yawRad + (direction * Math.PI) / 8);
    let least = -Infinity;
    reaches.fill(least);
    // Out of order, since along a row each point would be a new record.
    for (let i = 0, next = 0, step = stride % indices.length; i < indices.length; i++) {
      const index = indices[next];
      next += next + step < indices.length ? step : step - indices.length;
      const reach = points[index * 3] * cos + points[index * 3 + 1] * sin;
      if (reach <= least) continue;
      let at = last;
      for (; at > 0 && reach > reaches[at - 1]; at--) {
        reaches[at] = reaches[at - 1];
        outermost[at] = outermost[at - 1];
      }
      reaches[at] = reach;
      outermost[at] = index;
      least = reaches[last];
    }
    extremes.push([points[outermost[last] * 3], points[outermost[last] * 3 + 1], 0]);
  }
  return convexHull(extremes);
}

/** Depth shows only the near surface. Unless the camera looks down on a thing, take it to be as deep as it is wide. */
export function withUnseenSide(box: Box, camera: Vec3): Box {
  const toTop = minus(plus(box.centre, [0, 0, box.size[2] / 2]), camera);
  const away = level(toTop);
  const axes = [heading(box.yawRad), leftOf(heading(box.yawRad))];
  const deep = Math.abs(dot(axes[0], away)) > Math.abs(dot(axes[1], away)) ? 0 : 1;
  const missingM = Math.min(box.size[1 - deep], MAX_ASSUMED_DEPTH_M) - box.size[deep];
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
  let x = 0,
    y = 0,
    z = 0,
    bottom = Infinity,
    top = -Infinity;
  for (let i = 0; i < cells.length; i++) {
    const at = indices[i] * 3;
    x += points[i * 3] = cloud[at];
    y += points[i * 3 + 1] = cloud[at + 1];
    z += points[i * 3 + 2] = cloud[at + 2];
    if (cloud[at + 2] < bottom) bottom = cloud[at + 2];
    if (cloud[at + 2] > top) top = cloud[at + 2];
  }
  const centroid: Vec3 = [x / cells.length, y / cells.length, z / cells.length];

  const camera = sight.fixedFromOptical.translation;
  const rangeM = distance(centroid, camera);
  const spacingM = cellSpacingM(sight, rangeM);
  const groundZ = surfaceZ(support, centroid);
  if (bottom - groundZ < Math.max(0.4 * (top - groundZ), 0.02 * rangeM + 0.01)) bottom = groundZ;
  const yawRad = fitYaw(points);
  const outline = trimmedOutline(points, yawRad);
  const seen = enclose(outline, yawRad, bottom, Math.max(top, bottom + 0.002));
  // The true edge lies between the last cell on the thing and the first one off it.
  const box = withUnseenSide({ ...seen, size: plus(seen.size, [spacingM, spacingM, 0]) }, camera);

  return {
    cells: new Int32Array(cells),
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
