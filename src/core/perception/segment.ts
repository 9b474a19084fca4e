// A segment is the part of one thing that one frame shows.
import { cached, spread } from '../geometry/arrays.ts';
import type { PixelBox } from '../contracts/images.ts';
import { convexHull, enclose, type Box, type Polygon } from '../geometry/planar.ts';
import { distance, dot, heading, leftOf, level, minus, plus, unit, type Vec3 } from '../geometry/rigid.ts';
import { cellSpacingM, depthNoiseM, type Cloud, type Sight } from './cloud.ts';
import { pixelBoxOf } from './grid-regions.ts';
import type { Group } from './grouping.ts';
import { surfaceZ, type Plane } from './plane.ts';
import { PERCEPTION } from './thresholds.ts';

export interface Segment {
  /** Cells of the depth grid, and their points in the fixed frame. */
  cells: Int32Array;
  points: Cloud;
  pixelBox: PixelBox;
  /** The mean of the visible surface. */
  centroid: Vec3;
  /** The visible surface from above. */
  outline: Polygon;
  /** Includes an estimate of the side that is not seen. */
  box: Box;
  errorM: number;
  cut: boolean;
  /** Set if depth does not show it. Its position then comes from the surface behind it or the floor under it. */
  placedBy?: 'surface' | 'floor';
  /** It was found by its appearance, and matches no depth segment. */
  isCarved?: boolean;
  /** For a thing in or on a wall. It is horizontal, and points into the room. */
  wallNormal?: Vec3;
}

const { yaw, outline: trimming, unseenSide, groundGap, minHeightM, error } = PERCEPTION.segment;

/** The yaw that puts the points closest to a rectangle's edges. Minimum area is ambiguous with two visible faces. */
function fitYaw(points: Cloud, { workspace }: Sight): number {
  const { steps, areaWeight } = yaw;
  const indices = spread(points.length / 3, yaw.points);
  const count = indices.length;
  const [xs, ys] = cached(workspace, 'yaw fit', () => [new Float64Array(yaw.points), new Float64Array(yaw.points)]);
  let best = { yawRad: 0, cost: Infinity };
  for (let step = 0; step < steps; step++) {
    const yawRad = (step * Math.PI) / 2 / steps;
    const cos = Math.cos(yawRad);
    const sin = Math.sin(yawRad);
    let x0 = Infinity,
      x1 = -Infinity,
      y0 = Infinity,
      y1 = -Infinity;
    for (let i = 0; i < count; i++) {
      const at = indices[i] * 3;
      const x = (xs[i] = points[at] * cos + points[at + 1] * sin);
      const y = (ys[i] = points[at + 1] * cos - points[at] * sin);
      if (x < x0) x0 = x;
      if (x > x1) x1 = x;
      if (y < y0) y0 = y;
      if (y > y1) y1 = y;
    }
    // The distance to the nearest edge, without Math.min, whose branch is slow here.
    let twiceOff = 0;
    for (let i = 0; i < count; i++) {
      const offX = (x1 - x0) / 2 - Math.abs(xs[i] - (x0 + x1) / 2);
      const offY = (y1 - y0) / 2 - Math.abs(ys[i] - (y0 + y1) / 2);
      twiceOff += offX + offY - Math.abs(offX - offY);
    }
    const cost = areaWeight * Math.sqrt((x1 - x0) * (y1 - y0)) + twiceOff / 2 / count;
    if (cost < best.cost) best = { yawRad, cost };
  }
  return best.yawRad;
}

/** The hull of the points without the few outermost in each direction, which are noise or mixed pixels. */
function trimmedOutline(points: Cloud, yawRad: number): Polygon {
  const indices = spread(points.length / 3, trimming.points);
  const last = Math.floor(indices.length / trimming.pointsPerOutlier);
  const [reaches, outermost] = [new Float64Array(last + 1), new Int32Array(last + 1)];
  const stride = [97, 89].find((prime) => indices.length % prime !== 0)!;
  // Shuffled order is faster: along a row, every point would be further out than the one before.
  const shuffled = indices.map((_, i) => indices[(i * stride) % indices.length]);
  const extremes: Vec3[] = [];
  for (let direction = 0; direction < 16; direction++) {
    const cos = Math.cos(yawRad + (direction * Math.PI) / 8);
    const sin = Math.sin(yawRad + (direction * Math.PI) / 8);
    let minReach = -Infinity;
    reaches.fill(minReach);
    for (let i = 0; i < shuffled.length; i++) {
      const index = shuffled[i];
      const reach = points[index * 3] * cos + points[index * 3 + 1] * sin;
      if (reach <= minReach) continue;
      let at = last;
      for (; at > 0 && reach > reaches[at - 1]; at--) {
        reaches[at] = reaches[at - 1];
        outermost[at] = outermost[at - 1];
      }
      reaches[at] = reach;
      outermost[at] = index;
      minReach = reaches[last];
    }
    extremes.push([points[outermost[last] * 3], points[outermost[last] * 3 + 1], 0]);
  }
  return convexHull(extremes);
}

/** Depth shows only the near surface. Unless the top is in view, a thing is assumed to be as deep as it is wide. */
export function withUnseenSide(box: Box, camera: Vec3): Box {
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

/** `indices` are the positions of the group's cells in `cloud`, if that is not the whole grid. */
export function describeSegment(group: Group, cloud: Cloud, sight: Sight, support: Plane, indices?: number[]): Segment {
  const { cells, cut } = group;
  const points = new Float64Array(cells.length * 3);
  let [x, y, z, bottom, top] = [0, 0, 0, Infinity, -Infinity];
  for (let i = 0; i < cells.length; i++) {
    const at = (indices ?? cells)[i] * 3;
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
  const maxGapM = Math.max(groundGap.heightShare * (top - groundZ), groundGap.perM * rangeM + groundGap.baseM);
  if (bottom - groundZ < maxGapM) bottom = groundZ;
  const yawRad = fitYaw(points, sight);
  const outline = trimmedOutline(points, yawRad);
  const seen = enclose(outline, yawRad, bottom, Math.max(top, bottom + minHeightM));
  // The true edge lies between the last cell on the thing and the first one off it.
  const box = withUnseenSide({ ...seen, size: plus(seen.size, [spacingM, spacingM, 0]) }, camera);
  const sizeM = Math.min(Math.hypot(box.size[0], box.size[1]), error.maxSizeM);
  return {
    cells: new Int32Array(cells),
    points,
    pixelBox: pixelBoxOf(cells, sight.depth, sight.camera),
    centroid,
    outline,
    box,
    errorM: spacingM + depthNoiseM(rangeM) + (cut ? error.cutShare : error.wholeShare) * sizeM,
    cut,
  };
}

/** Some of a segment's points, as a segment of their own. */
export function partOf(whole: Segment, indices: number[], sight: Sight, support: Plane): Segment {
  const cells = indices.map((i) => whole.cells[i]);
  return describeSegment({ cells, cut: true }, whole.points, sight, support, indices);
}
