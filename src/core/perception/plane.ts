// Finds the dominant flat surface in a cloud.
import { bottomOf, type Box } from '../geometry/planar.ts';
import { seededRandom } from '../geometry/random.ts';
import { cross, dot, length, minus, plus, scaled, unit, type Vec3 } from '../geometry/rigid.ts';
import { pointAt, type Cloud, type Sight } from './cloud.ts';

/** The points p with normal · p = offset. The normal faces the camera. */
export interface Plane {
  normal: Vec3;
  offset: number;
}

export interface PlaneFit extends Plane {
  /** How much of the picture lies on it. */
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

const PATCHES = 700;
const TRIALS = 50;
const MIN_PATCHES = 12;
const SAME_FACING = Math.cos(Math.PI / 5);

export const heightOver = ({ normal, offset }: Plane, point: Vec3): number => dot(normal, point) - offset;
export const surfaceZ = ({ normal, offset }: Plane, point: Vec3): number =>
  (offset - normal[0] * point[0] - normal[1] * point[1]) / normal[2];

export const stands = (box: Box, support: Plane): boolean => bottomOf(box) - surfaceZ(support, box.centre) < 0.01;

export function samplePatches(cloud: Cloud, { depth: { columns, rows, depthM } }: Sight): Patches {
  const step = Math.max(1, Math.round(Math.sqrt((columns * rows) / PATCHES)));
  const arm = Math.max(2, step >> 1);
  const patches: Patch[] = [];
  let sampled = 0;
  for (let row = arm; row < rows - arm; row += step) {
    for (let column = arm; column < columns - arm; column += step, sampled++) {
      const cell = row * columns + column;
      const down = minus(pointAt(cloud, cell + arm * columns), pointAt(cloud, cell - arm * columns));
      const normal = cross(down, minus(pointAt(cloud, cell + arm), pointAt(cloud, cell - arm)));
      const point = pointAt(cloud, cell);
      if (length(normal) > 0 && !Number.isNaN(point[0]))
        patches.push({ point, normal: unit(normal), depthM: depthM[cell] });
    }
  }
  return { patches, sampled };
}

/** Weighted least squares of the heights over a plane that is already near. */
function refine(plane: Plane, patches: Patch[]): Plane {
  const u = unit(cross(plane.normal, Math.abs(plane.normal[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
  const v = cross(plane.normal, u);
  let total = 0,
    x = 0,
    y = 0,
    z = 0;
  for (const { point, depthM } of patches) {
    total += 1 / depthM;
    x += point[0] / depthM;
    y += point[1] / depthM;
    z += point[2] / depthM;
  }
  const mean: Vec3 = [x / total, y / total, z / total];
  const [meanU, meanV, meanH] = [dot(mean, u), dot(mean, v), dot(mean, plane.normal)];
  let uu = 1e-6,
    uv = 0,
    vv = 1e-6,
    uh = 0,
    vh = 0;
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

const on = (plane: Plane, patch: Patch): boolean =>
  Math.abs(heightOver(plane, patch.point)) < 0.003 + 0.005 * patch.depthM &&
  dot(plane.normal, patch.normal) > SAME_FACING;

/** The allowed plane with the most patches on it. */
export function fitPlane({ patches, sampled }: Patches, allowed: (plane: Plane) => boolean): PlaneFit | undefined {
  const random = seededRandom(1);
  let best: { plane: Plane; inliers: Patch[] } | undefined;
  for (let trial = 0, tested = 0; trial < TRIALS * 8 && tested < TRIALS && patches.length > 0; trial++) {
    const seed = patches[Math.floor(random() * patches.length)];
    let plane = { normal: seed.normal, offset: dot(seed.normal, seed.point) };
    if (best && on(best.plane, seed)) tested += 5;
    if ((best && on(best.plane, seed)) || !allowed(plane)) continue;
    tested += 2;
    let inliers = patches.filter((patch) => on(plane, patch));
    // One patch's normal is rough, so the plane grows outwards from it.
    for (let round = 0; round < 4 && inliers.length >= MIN_PATCHES / 2; round++) {
      plane = refine(plane, inliers);
      inliers = patches.filter((patch) => on(plane, patch));
    }
    if (inliers.length >= (best ? best.inliers.length + 1 : MIN_PATCHES) && allowed(plane)) best = { plane, inliers };
  }
  if (!best) return undefined;
  const plane = refine(best.plane, best.inliers);
  const squares = best.inliers.reduce((sum, { point, depthM }) => sum + (heightOver(plane, point) / depthM) ** 2, 0);
  return { ...plane, share: best.inliers.length / sampled, roughness: Math.sqrt(squares / best.inliers.length) };
}
