// Brings depth onto the colour image's grid.
import { project, rayTable, type Camera } from '../geometry/camera.ts';
import { axesOf, type Rigid, type Vec3 } from '../geometry/rigid.ts';
import type { DepthImage } from './depth.ts';
import { emptyGrid, type DepthGrid } from './frame.ts';

/** Beyond any depth camera, and short of 65535 mm, which some drivers use for "unknown". */
const FARTHEST_M = 60;

/** For depth that is already registered. */
export function thin(depth: DepthImage): DepthGrid {
  const grid = emptyGrid(depth);
  for (let v = 0, cell = 0; v < depth.height; v += grid.stride) {
    for (let u = 0; u < depth.width; u += grid.stride, cell++) {
      const metres = depth.metresAt(u, v);
      if (metres > 0 && metres < FARTHEST_M) grid.depthM[cell] = metres;
    }
  }
  return grid;
}

/** Reprojects depth into the colour camera. The nearest surface wins a cell. */
export function register(depth: DepthImage, depthCamera: Camera, colorFromDepth: Rigid, camera: Camera): DepthGrid {
  const grid = emptyGrid(camera);
  const cellsPerDepthPixel = camera.fx / depthCamera.fx / grid.stride;
  const step = Math.max(1, Math.floor(0.6 / cellsPerDepthPixel));
  // Each sample covers the cells under its own patch, so that coarse depth leaves no holes.
  const reach = 0.55 * step * cellsPerDepthPixel;
  const rays = rayTable(depthCamera, step);
  const [x, y, z] = axesOf(colorFromDepth);
  const point: Vec3 = [0, 0, 0];
  for (let v = 0, ray = 0; v < depth.height; v += step) {
    for (let u = 0; u < depth.width; u += step, ray += 2) {
      const metres = depth.metresAt(u, v);
      if (!(metres > 0 && metres < FARTHEST_M)) continue;
      for (let i = 0; i < 3; i++)
        point[i] = (x[i] * rays[ray] + y[i] * rays[ray + 1] + z[i]) * metres + colorFromDepth.translation[i];
      const pixel = project(camera, point);
      if (!pixel) continue;
      const atColumn = pixel[0] / grid.stride;
      const atRow = pixel[1] / grid.stride;
      for (let row = Math.max(0, Math.ceil(atRow - reach)); row <= atRow + reach && row < grid.rows; row++) {
        for (
          let column = Math.max(0, Math.ceil(atColumn - reach));
          column <= atColumn + reach && column < grid.columns;
          column++
        ) {
          const cell = row * grid.columns + column;
          if (grid.depthM[cell] === 0 || point[2] < grid.depthM[cell]) grid.depthM[cell] = point[2];
        }
      }
    }
  }
  return grid;
}
