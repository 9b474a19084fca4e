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
const LEAST_PATCHES = 12;
const SAME_FACING = Math.cos(Math.PI / 5);

export const heightOver = ({ normal, offset }: Plane, point: Vec3): number => dot(normal, point) - offset;
export const surfaceZ = ({ normal, offset }: Plane, [x, y]: Vec3): number =>
  (offset - normal[0] * x - normal[1] * y) / normal[2];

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
  const weights = patches.map(({ depthM }) => 1 / depthM);
  const total = weights.reduce((a, b) => a + b);
  const mean = patches.reduce<Vec3>((sum, { point }, i) => plus(sum, point, weights[i] / total), [0, 0, 0]);
  let [uu, uv, vv, uh, vh] = [1e-6, 0, 1e-6, 0, 0];
  for (const [i, { point }] of patches.entries()) {
    const offset = minus(point, mean);
    const [a, b, h] = [dot(offset, u), dot(offset, v), dot(offset, plane.normal)];
    uu += weights[i] * a * a;
    uv += weights[i] * a * b;
    vv += weights[i] * b * b;
    uh += weights[i] * a * h;
    vh += weights[i] * b * h;
  }
  const determinant = uu * vv - uv * uv;
  const slope = plus(scaled(u, (uh * vv - vh * uv) / determinant), v, (vh * uu - uh * uv) / determinant);
  const normal = unit(minus(plane.normal, slope));
  return { normal, offset: dot(normal, mean) };
}

/** The allowed plane with the most patches on it. */
export function fitPlane({ patches, sampled }: Patches, allowed: (plane: Plane) => boolean): PlaneFit | undefined {
  const on = (plane: Plane, patch: Patch): boolean =>
    Math.abs(heightOver(plane, patch.point)) < 0.003 + 0.005 * patch.depthM &&
    dot(plane.normal, patch.normal) > SAME_FACING;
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
    for (let round = 0; round < 4 && inliers.length >= LEAST_PATCHES / 2; round++) {
      plane = refine(plane, inliers);
      inliers = patches.filter((patch) => on(plane, patch));
    }
    if (inliers.length >= (best ? best.inliers.length + 1 : LEAST_PATCHES) && allowed(plane)) best = { plane, inliers };
  }
  if (!best) return undefined;
  const plane = refine(best.plane, best.inliers);
  const squares = best.inliers.reduce((sum, { point, depthM }) => sum + (heightOver(plane, point) / depthM) ** 2, 0);
  return { ...plane, share: best.inliers.length / sampled, roughness: Math.sqrt(squares / best.inliers.length) };
}
