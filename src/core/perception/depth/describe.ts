// Fits an upright box to some cells of a depth image.
import { cached, convexHull, distance, enclose, pixelBoxOf, plus, surfaceZ } from '../../geometry/index.ts';
import type { Plane, Polygon, Sight, Vec3 } from '../../geometry/index.ts';
import { depthNoiseM } from '../frame.ts';
import { withUnseenSide, type Cloud, type Group, type Segment } from '../segment.ts';
import { PERCEPTION } from '../thresholds.ts';
import { cellSpacingM } from './cloud.ts';
import { DEPTH } from './thresholds.ts';

/** The sensor's cells are the picture's. */
export type DepthSegment = Segment & Required<Pick<Segment, 'pixels' | 'pixelBox'>>;

const { error } = PERCEPTION;
const { yaw, outline: trimming, groundGap, minHeightM } = DEPTH.segment;

/** The yaw that puts the points closest to a rectangle's edges. Minimum area is ambiguous with two visible faces. */
function fitYaw(points: Cloud, { workspace }: Sight): number {
  const { steps, coarseSteps, areaWeight } = yaw;
  const count = Math.min(points.length / 3, yaw.points);
  const [xs, ys, givenXs, givenYs] = cached(workspace, 'yaw fit', () =>
    [0, 1, 2, 3].map(() => new Float64Array(yaw.points)),
  );
  for (let i = 0; i < count; i++) {
    const at = 3 * Math.floor(((i + 0.5) * points.length) / 3 / count);
    givenXs[i] = points[at];
    givenYs[i] = points[at + 1];
  }
  const best = { step: 0, cost: Infinity };
  function consider(step: number): void {
    const yawRad = (step * Math.PI) / 2 / steps;
    const cos = Math.cos(yawRad);
    const sin = Math.sin(yawRad);
    let x0 = Infinity;
    let x1 = -Infinity;
    let y0 = Infinity;
    let y1 = -Infinity;
    for (let i = 0; i < count; i++) {
      const x = (xs[i] = givenXs[i] * cos + givenYs[i] * sin);
      const y = (ys[i] = givenYs[i] * cos - givenXs[i] * sin);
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
    if (cost < best.cost) {
      best.step = step;
      best.cost = cost;
    }
  }
  for (let step = 0; step < steps; step += coarseSteps) consider(step);
  const coarse = best.step;
  for (let off = 1 - coarseSteps; off < coarseSteps; off++) if (off !== 0) consider((coarse + off + steps) % steps);
  return (best.step * Math.PI) / 2 / steps;
}

/** The hull of the points without the few outermost in each direction, which are noise or mixed pixels. */
function trimmedOutline(points: Cloud, yawRad: number, { workspace }: Sight): Polygon {
  const total = points.length / 3;
  const count = Math.min(total, trimming.points);
  const last = Math.floor(count / trimming.pointsPerOutlier);
  const [xs, ys, reaches, outermost] = cached(workspace, 'outline', () =>
    [0, 1, 2, 3].map(() => new Float64Array(trimming.points)),
  );
  // Shuffled order is faster: along a row, every point would be further out than the one before.
  const stride = count % 97 === 0 ? 89 : 97;
  for (let i = 0; i < count; i++) {
    const at = 3 * Math.floor(((((i * stride) % count) + 0.5) * total) / count);
    xs[i] = points[at];
    ys[i] = points[at + 1];
  }
  const extremes: Vec3[] = [];
  for (let direction = 0; direction < 16; direction++) {
    const cos = Math.cos(yawRad + (direction * Math.PI) / 8);
    const sin = Math.sin(yawRad + (direction * Math.PI) / 8);
    let minReach = -Infinity;
    for (let at = 0; at <= last; at++) reaches[at] = minReach;
    for (let i = 0; i < count; i++) {
      const reach = xs[i] * cos + ys[i] * sin;
      if (reach <= minReach) continue;
      let at = last;
      for (; at > 0 && reach > reaches[at - 1]; at--) {
        reaches[at] = reaches[at - 1];
        outermost[at] = outermost[at - 1];
      }
      reaches[at] = reach;
      outermost[at] = i;
      minReach = reaches[last];
    }
    extremes.push([xs[outermost[last]], ys[outermost[last]], 0]);
  }
  return convexHull(extremes);
}

/** Copies the points at `indices` into `points`. */
function gather(cloud: Cloud, indices: Int32Array, points: Cloud): { centroid: Vec3; low: number; top: number } {
  let x = 0;
  let y = 0;
  let z = 0;
  let low = Infinity;
  let top = -Infinity;
  for (let i = 0; i < indices.length; i++) {
    const at = indices[i] * 3;
    x += points[i * 3] = cloud[at];
    y += points[i * 3 + 1] = cloud[at + 1];
    z += points[i * 3 + 2] = cloud[at + 2];
    if (cloud[at + 2] < low) low = cloud[at + 2];
    if (cloud[at + 2] > top) top = cloud[at + 2];
  }
  return { centroid: [x / indices.length, y / indices.length, z / indices.length], low, top };
}

/** `indices` are the positions of the group's cells in `cloud`, if that is not the whole grid. */
export function describeSegment(
  group: Group,
  cloud: Cloud,
  sight: Sight,
  support: Plane,
  indices?: number[],
): DepthSegment {
  const { cut, isCutAtSide = cut, exposure = cut ? 0 : 1 } = group;
  const cells = new Int32Array(group.cells);
  const points = new Float64Array(cells.length * 3);
  const { centroid, low, top } = gather(cloud, indices ? new Int32Array(indices) : cells, points);

  const camera = sight.fixedFromOptical.translation;
  const rangeM = distance(centroid, camera);
  const spacingM = cellSpacingM(sight, rangeM);
  const groundZ = surfaceZ(group.level ?? support, centroid);
  const maxGapM = Math.max(groundGap.heightShare * (top - groundZ), groundGap.perM * rangeM + groundGap.baseM);
  const bottom = low - groundZ < maxGapM ? groundZ : low;
  const yawRad = fitYaw(points, sight);
  const outline = trimmedOutline(points, yawRad, sight);
  const seen = enclose(outline, yawRad, bottom, Math.max(top, bottom + minHeightM));
  // The true edge lies between the last cell on the thing and the first one off it.
  const box = withUnseenSide({ ...seen, size: plus(seen.size, [spacingM, spacingM, 0]) }, camera);
  const sizeM = Math.min(Math.hypot(box.size[0], box.size[1]), error.maxSizeM);
  return {
    cells,
    pixels: cells,
    points,
    pixelBox: pixelBoxOf(cells, sight.depth, sight.camera),
    centroid,
    outline,
    box,
    errorM: spacingM + depthNoiseM(rangeM) + (cut ? error.cutShare : error.wholeShare) * sizeM,
    noiseM: depthNoiseM(sight.depth.depthM[cells[cells.length >> 1]]),
    cut,
    isCutAtSide,
    exposure,
    isOnLevel: group.level !== undefined,
  };
}
