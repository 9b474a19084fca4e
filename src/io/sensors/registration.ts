// Brings depth onto the colour image's grid.
import type { DepthGrid } from '../../core/contracts/index.ts';
import { axesOf, invert, projectRay, rayTable } from '../../core/geometry/index.ts';
import type { Camera, Pixel, Rigid, Workspace } from '../../core/geometry/index.ts';
import { emptyGrid } from '../../core/perception/index.ts';
import type { DepthImage } from './depth.ts';

/** Beyond any depth camera, and below 65535 mm, which some drivers use for "unknown". */
const MAX_DEPTH_M = 60;
/** Neighbouring pixels whose depths differ by a greater factor lie on different surfaces. */
const SAME_SURFACE_RATIO = 1.04;

/** For depth that is already registered. */
export function downsample(depth: DepthImage): DepthGrid {
  const grid = emptyGrid(depth);
  for (let v = 0, cell = 0; v < depth.height; v += grid.stride) {
    for (let u = 0; u < depth.width; u += grid.stride, cell++) {
      const metres = depth.metresAt(u, v);
      if (metres > 0 && metres < MAX_DEPTH_M) grid.depthM[cell] = metres;
    }
  }
  return grid;
}

/** `camera` is the colour camera. */
type Rig = { depthCamera: Camera; colorFromDepth: Rigid; camera: Camera; workspace?: Workspace };

/** The nearest surface that lands on or beside each cell. It leaves no holes, but objects appear too wide and near. */
function nearestSurfaces(depth: DepthImage, { depthCamera, colorFromDepth, camera, workspace }: Rig): DepthGrid {
  const grid = emptyGrid(camera);
  const { stride, columns, rows, depthM } = grid;
  const cellsPerDepthPixel = camera.fx / depthCamera.fx / stride;
  const step = Math.max(1, Math.round(1 / cellsPerDepthPixel));
  // Includes a margin for a surface that faces the colour camera more directly than the depth camera.
  const reach = 0.75 * step * cellsPerDepthPixel;
  const rays = rayTable(depthCamera, step, workspace);
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = axesOf(colorFromDepth);
  const [ox, oy, oz] = colorFromDepth.translation;
  const pixel: Pixel = [0.5, 0.5];
  for (let v = 0, ray = 0; v < depth.height; v += step) {
    for (let u = 0; u < depth.width; u += step, ray += 2) {
      const metres = depth.metresAt(u, v);
      if (!(metres > 0 && metres < MAX_DEPTH_M)) continue;
      const x = (xx * rays[ray] + yx * rays[ray + 1] + zx) * metres + ox;
      const y = (xy * rays[ray] + yy * rays[ray + 1] + zy) * metres + oy;
      const z = (xz * rays[ray] + yz * rays[ray + 1] + zz) * metres + oz;
      if (!(z > 0 && projectRay(camera, x / z, y / z, pixel))) continue;
      const left = Math.max(0, Math.ceil(pixel[0] / stride - reach));
      const right = Math.min(columns - 1, pixel[0] / stride + reach);
      const bottom = Math.min(rows - 1, pixel[1] / stride + reach);
      for (let row = Math.max(0, Math.ceil(pixel[1] / stride - reach)); row <= bottom; row++) {
        for (let cell = row * columns + left; cell <= row * columns + right; cell++)
          if (depthM[cell] === 0 || z < depthM[cell]) depthM[cell] = z;
      }
    }
  }
  return grid;
}

/** On one surface, interpolates inverse depth, which is exact on a plane. Otherwise uses the nearest pixel. */
function sample({ width, height, metresAt }: DepthImage, u: number, v: number): number {
  if (!(u > -0.5 && v > -0.5 && u < width - 0.5 && v < height - 0.5)) return 0;
  const left = Math.floor(u);
  const top = Math.floor(v);
  if (left >= 0 && top >= 0 && left + 1 < width && top + 1 < height) {
    const a = metresAt(left, top);
    const b = metresAt(left + 1, top);
    const c = metresAt(left, top + 1);
    const d = metresAt(left + 1, top + 1);
    if (Math.max(a, b, c, d) < SAME_SURFACE_RATIO * Math.min(a, b, c, d)) {
      const across = u - left;
      const down = v - top;
      return 1 / ((1 - down) * ((1 - across) / a + across / b) + down * ((1 - across) / c + across / d));
    }
  }
  return metresAt(Math.round(u), Math.round(v));
}

/**
 * Reprojects depth into the colour camera. A first guess at each cell's depth tells where its own ray is in the depth
 * image, and the depth is read there. A cell that the depth camera cannot see stays unknown.
 */
export function register(depth: DepthImage, rig: Rig): DepthGrid {
  const { depthCamera, colorFromDepth, camera, workspace } = rig;
  const grid = nearestSurfaces(depth, rig);
  const { depthM } = grid;
  const rays = rayTable(camera, grid.stride, workspace);
  const depthFromColor = invert(colorFromDepth);
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = axesOf(depthFromColor);
  const [ox, oy, oz] = depthFromColor.translation;
  // A change of inverse depth, times this, is how many pixels the point moves in the depth image.
  const parallax = depthCamera.fx * Math.hypot(ox, oy, oz);
  const pixel: Pixel = [0.5, 0.5];
  for (let cell = 0; cell < depthM.length; cell++) {
    const x = xx * rays[cell * 2] + yx * rays[cell * 2 + 1] + zx;
    const y = xy * rays[cell * 2] + yy * rays[cell * 2 + 1] + zy;
    const z = xz * rays[cell * 2] + yz * rays[cell * 2 + 1] + zz;
    let guessM = depthM[cell];
    depthM[cell] = 0;
    // Next to an object's edge, the first guess is the object's depth. The next tries find the surface behind it.
    for (let tries = 0; tries < 3 && guessM > 0; tries++) {
      const aheadM = z * guessM + oz;
      if (!(aheadM > 0 && projectRay(depthCamera, (x * guessM + ox) / aheadM, (y * guessM + oy) / aheadM, pixel)))
        break;
      const metres = sample(depth, pixel[0], pixel[1]);
      const foundM = (metres - oz) / z;
      if (!(metres > 0 && metres < MAX_DEPTH_M && foundM > 0)) break;
      if (parallax * Math.abs(1 / foundM - 1 / guessM) < 0.5) {
        depthM[cell] = foundM;
        break;
      }
      guessM = foundM;
    }
  }
  return grid;
}
