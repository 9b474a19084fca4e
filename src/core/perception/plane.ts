// Finds the dominant flat surface in a cloud.
import { bottomOf, type Box } from '../geometry/planar.ts';
import { seededRandom } from '../geometry/random.ts';
import { cross, dot, length, minus, plus, scaled, unit, type Vec3 } from '../geometry/rigid.ts';
import { pointAt, type Cloud, type Sight } from './cloud.ts';
import { PERCEPTION } from './thresholds.ts';

/** The points p with normal · p = offset. The normal faces the camera. */
export interface Plane {
  normal: Vec3;
  offset: number;
}

export interface PlaneFit extends Plane {
  /** The fraction of the image that lies on it. */
  share: number;
  /** The surface's measured roughness, for each metre of range. */
  roughness: number;
}

/** A small piece of surface. */
export interface Patch {
  point: Vec3;
  normal: Vec3;
  depthM: number;
}

export interface Patches {
  patches: Patch[];
  sampled: number;
}

export const heightOver = ({ normal, offset }: Plane, point: Vec3): number => dot(normal, point) - offset;
export const surfaceZ = ({ normal, offset }: Plane, point: Vec3): number =>
  (offset - normal[0] * point[0] - normal[1] * point[1]) / normal[2];

export const stands = (box: Box, support: Plane): boolean =>
  bottomOf(box) - surfaceZ(support, box.centre) < PERCEPTION.ground.maxGapM;

export function samplePatches(cloud: Cloud, { depth: { columns, rows, depthM } }: Sight): Patches {
  const step = Math.max(1, Math.round(Math.sqrt((columns * rows) / PERCEPTION.plane.patches)));
  const radius = Math.max(2, step >> 1);
  const patches: Patch[] = [];
  let sampled = 0;
  for (let row = radius; row < rows - radius; row += step) {
    for (let column = radius; column < columns - radius; column += step, sampled++) {
      const cell = row * columns + column;
      const down = minus(pointAt(cloud, cell + radius * columns), pointAt(cloud, cell - radius * columns));
      const normal = cross(down, minus(pointAt(cloud, cell + radius), pointAt(cloud, cell - radius)));
      const point = pointAt(cloud, cell);
      if (length(normal) > 0 && !Number.isNaN(point[0]))
        patches.push({ point, normal: unit(normal), depthM: depthM[cell] });
    }
  }
  return { patches, sampled };
}

/** Improves a plane that is nearly right, by least squares. Nearer patches have more weight. */
function refine(plane: Plane, patches: Patch[]): Plane {
  const u = unit(cross(plane.normal, Math.abs(plane.normal[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
  const v = cross(plane.normal, u);
  let [total, x, y, z] = [0, 0, 0, 0];
  for (const { point, depthM } of patches) {
    total += 1 / depthM;
    x += point[0] / depthM;
    y += point[1] / depthM;
    z += point[2] / depthM;
  }
  const mean: Vec3 = [x / total, y / total, z / total];
  const [meanU, meanV, meanH] = [dot(mean, u), dot(mean, v), dot(mean, plane.normal)];
  let [uu, uv, vv, uh, vh] = [1e-6, 0, 1e-6, 0, 0];
  for (const { point, depthM } of patches) {
    const a = dot(point, u) - meanU;
    const b = dot(point, v) - meanV;
    const h = dot(point, plane.normal) - meanH;
    const weight = 1 / depthM;
    uu += weight * a * a;
    uv += weight * a * b;
    vv += weight * b * b;
    uh += weight * a * h;
    vh += weight * b * h;
  }
  const determinant = uu * vv - uv * uv;
  const slope = plus(scaled(u, (uh * vv - vh * uv) / determinant), v, (vh * uu - uh * uv) / determinant);
  const normal = unit(minus(plane.normal, slope));
  return { normal, offset: dot(normal, mean) };
}

const { baseM, perM, minNormalCos } = PERCEPTION.inlier;
const isInlier = (plane: Plane, patch: Patch): boolean =>
  Math.abs(heightOver(plane, patch.point)) < baseM + perM * patch.depthM &&
  dot(plane.normal, patch.normal) > minNormalCos;

/** The allowed plane with the most patches on it. */
export function fitPlane({ patches, sampled }: Patches, isAllowed: (plane: Plane) => boolean): PlaneFit | undefined {
  const { trials, minInliers, refinements } = PERCEPTION.plane;
  const random = seededRandom(1);
  let best: { plane: Plane; inliers: Patch[] } | undefined;
  for (let draw = 0, used = 0; draw < trials * 8 && used < trials && patches.length > 0; draw++) {
    const seed = patches[Math.floor(random() * patches.length)];
    let plane = { normal: seed.normal, offset: dot(seed.normal, seed.point) };
    // A seed on the best plane suggests that there is no better one, so it uses up more trials.
    const isOnBest = best && isInlier(best.plane, seed);
    if (isOnBest) used += 5;
    if (isOnBest || !isAllowed(plane)) continue;
    used += 2;
    let inliers = patches.filter((patch) => isInlier(plane, patch));
    // The normal of one patch is noisy, so each refinement finds more inliers.
    for (let round = 0; round < refinements && inliers.length >= minInliers / 2; round++) {
      plane = refine(plane, inliers);
      inliers = patches.filter((patch) => isInlier(plane, patch));
    }
    if (inliers.length >= (best ? best.inliers.length + 1 : minInliers) && isAllowed(plane)) best = { plane, inliers };
  }
  if (!best) return undefined;
  const plane = refine(best.plane, best.inliers);
  const squares = best.inliers.reduce((sum, { point, depthM }) => sum + (heightOver(plane, point) / depthM) ** 2, 0);
  return { ...plane, share: best.inliers.length / sampled, roughness: Math.sqrt(squares / best.inliers.length) };
}
