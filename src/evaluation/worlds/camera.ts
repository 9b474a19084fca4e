// A robot's camera in a furnished world.
import type { DepthGrid, Rgb } from '../../core/contracts/index.ts';
import { type Camera, type Random, type Rigid } from '../../core/geometry/index.ts';
import { emptyGrid } from '../../core/perception/index.ts';
import { addStereoFaults } from './depth-noise.ts';
import type { Scene } from './arrange.ts';
import type { Body } from './body.ts';
import { rasterise, type Raster } from './rasteriser.ts';
import { shade } from './shader.ts';

const RANGE_M = { min: 0.2, max: 10 };

/** Only the pixels of the depth grid, which is all that most frames need. */
export function gridRasterOf(bodies: Body[], camera: Camera, worldFromOptical: Rigid): Raster {
  const { columns, rows, stride } = emptyGrid(camera);
  const [fx, fy, cx, cy] = [camera.fx, camera.fy, camera.cx, camera.cy].map((pixels) => pixels / stride);
  return rasterise(bodies, { width: columns, height: rows, fx, fy, cx, cy }, worldFromOptical);
}

/** 0 outside the camera's range. */
export const measuredM = (metres: number): number => (metres > RANGE_M.min && metres < RANGE_M.max ? metres : 0);

export const exactDepthOf = (raster: Raster, camera: Camera): DepthGrid => ({
  ...emptyGrid(camera),
  depthM: raster.depthM.map(measuredM),
});

export function stereoDepthOf(raster: Raster, camera: Camera, random: Random): DepthGrid {
  const depth = exactDepthOf(raster, camera);
  addStereoFaults(depth.depthM, raster.camera, random);
  return depth;
}

export const photoOf = ({ bodies, light }: Scene, camera: Camera, worldFromOptical: Rigid): Rgb =>
  shade(bodies, rasterise(bodies, camera, worldFromOptical), light);

/** The cells that show each body. */
export function masksIn({ bodyAt }: Raster, bodies: Body[]): Map<Body, number[]> {
  const cells = bodyAt.keys().filter((cell) => bodyAt[cell] >= 0);
  return Map.groupBy(cells, (cell) => bodies[bodyAt[cell]]);
}

/** How many cells a body would fill with nothing in front of it, in a picture so many times as wide and high. */
export function cellsAlone(body: Body, { camera, worldFromOptical }: Raster, times: [number, number]): number {
  const [width, height] = [times[0] * camera.width, times[1] * camera.height];
  const [cx, cy] = [camera.cx + (width - camera.width) / 2, camera.cy + (height - camera.height) / 2];
  const wider = { ...camera, width, height, cx, cy };
  return rasterise([body], wider, worldFromOptical).bodyAt.filter((index) => index === 0).length;
}
