// Finds the dominant flat surface in a cloud.
import { cross, dot, heightOver, minus, pick, plus, scaled, seededRandom, unit } from '../../geometry/index.ts';
import type { Plane, PlaneFit, Sight, Vec3 } from '../../geometry/index.ts';
import type { Cloud } from '../segment.ts';
import { DEPTH } from './thresholds.ts';

/** A small piece of surface. */
export interface Patch {
  point: Vec3;
  normal: Vec3;
  depthM: number;
  cell: number;
}

export interface Patches {
  patches: Patch[];
  sampled: number;
}

export function samplePatches(cloud: Cloud, { depth: { columns, rows, depthM } }: Sight): Patches {
  const step = Math.max(1, Math.round(Math.sqrt((columns * rows) / DEPTH.plane.patches)));
  const radius = Math.max(2, step >> 1);
  const patches: Patch[] = [];
  let sampled = 0;
  for (let row = radius; row < rows - radius; row += step) {
    for (let column = radius; column < columns - radius; column += step, sampled++) {
      const cell = row * columns + column;
      const at = cell * 3;
      const down = 3 * radius * columns;
      const across = 3 * radius;
      const ax = cloud[at + down] - cloud[at - down];
      const ay = cloud[at + down + 1] - cloud[at - down + 1];
      const az = cloud[at + down + 2] - cloud[at - down + 2];
      const bx = cloud[at + across] - cloud[at - across];
      const by = cloud[at + across + 1] - cloud[at - across + 1];
      const bz = cloud[at + across + 2] - cloud[at - across + 2];
      const nx = ay * bz - az * by;
      const ny = az * bx - ax * bz;
      const nz = ax * by - ay * bx;
      const size = Math.sqrt(nx * nx + ny * ny + nz * nz);
      if (!(size > 0) || Number.isNaN(cloud[at])) continue;
      const point: Vec3 = [cloud[at], cloud[at + 1], cloud[at + 2]];
      patches.push({ point, normal: [nx / size, ny / size, nz / size], depthM: depthM[cell], cell });
    }
  }
  return { patches, sampled };
}

/** Improves a plane that is nearly right, by least squares. Nearer patches have more weight. */
export function refine(plane: Plane, patches: Patch[]): Plane {
  const u = unit(cross(plane.normal, Math.abs(plane.normal[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
  const v = cross(plane.normal, u);
  let total = 0;
  let x = 0;
  let y = 0;
  let z = 0;
  for (const { point, depthM } of patches) {
    total += 1 / depthM;
    x += point[0] / depthM;
    y += point[1] / depthM;
    z += point[2] / depthM;
  }
  const mean: Vec3 = [x / total, y / total, z / total];
  const meanU = dot(mean, u);
  const meanV = dot(mean, v);
  const meanH = dot(mean, plane.normal);
  const [ux, uy, uz] = u;
  const [vx, vy, vz] = v;
  const [nx, ny, nz] = plane.normal;
  let uu = 1e-6;
  let uv = 0;
  let vv = 1e-6;
  let uh = 0;
  let vh = 0;
  for (const { point, depthM } of patches) {
    const a = point[0] * ux + point[1] * uy + point[2] * uz - meanU;
    const b = point[0] * vx + point[1] * vy + point[2] * vz - meanV;
    const h = point[0] * nx + point[1] * ny + point[2] * nz - meanH;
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

const { baseM, perM, minNormalCos } = DEPTH.inlier;

function inliersOf({ normal: { 0: x, 1: y, 2: z }, offset }: Plane, patches: Patch[]): Patch[] {
  const inliers: Patch[] = [];
  for (let i = 0; i < patches.length; i++) {
    const { point, normal, depthM } = patches[i];
    if (x * normal[0] + y * normal[1] + z * normal[2] <= minNormalCos) continue;
    if (Math.abs(x * point[0] + y * point[1] + z * point[2] - offset) < baseM + perM * depthM) inliers.push(patches[i]);
  }
  return inliers;
}

/** The allowed plane with the most patches on it. */
export function fitPlane({ patches, sampled }: Patches, isAllowed: (plane: Plane) => boolean): PlaneFit | undefined {
  const { trials, minInliers, refinements } = DEPTH.plane;
  const random = seededRandom(1);
  let best: { plane: Plane; inliers: Patch[] } | undefined;
  for (let draw = 0, used = 0; draw < trials * 8 && used < trials && patches.length > 0; draw++) {
    const seed = pick(random, patches);
    let plane = { normal: seed.normal, offset: dot(seed.normal, seed.point) };
    // A seed on the best plane suggests that there is no better one, so it uses up more trials.
    const isOnBest = best && inliersOf(best.plane, [seed]).length > 0;
    if (isOnBest) used += 5;
    if (isOnBest || !isAllowed(plane)) continue;
    used += 2;
    let inliers = inliersOf(plane, patches);
    // The normal of one patch is noisy, so each refinement finds more inliers.
    for (let round = 0; round < refinements && inliers.length >= minInliers / 2; round++) {
      plane = refine(plane, inliers);
      inliers = inliersOf(plane, patches);
    }
    if (inliers.length >= (best ? best.inliers.length + 1 : minInliers) && isAllowed(plane)) best = { plane, inliers };
  }
  if (!best) return undefined;
  const plane = refine(best.plane, best.inliers);
  const squares = best.inliers.reduce((sum, { point, depthM }) => sum + (heightOver(plane, point) / depthM) ** 2, 0);
  return { ...plane, share: best.inliers.length / sampled, roughness: Math.sqrt(squares / best.inliers.length) };
}
