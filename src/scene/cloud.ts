import { rayTable } from '../geometry/camera.ts';
import { axesOf, type Vec3 } from '../geometry/rigid.ts';
import type { View } from '../sensing/frame.ts';

/** x, y, z for each cell of a depth grid; NaN where there is no depth. */
export type Cloud = Float64Array;

export type Sight = Pick<View, 'camera' | 'depth' | 'fixedFromOptical'>;

export const pointAt = (cloud: Cloud, index: number): Vec3 => [
  cloud[index * 3],
  cloud[index * 3 + 1],
  cloud[index * 3 + 2],
];

/** The standard deviation of a stereo camera's depth, which grows with the square of the range. */
export const depthNoiseM = (depthM: number): number => 0.001 + 0.002 * depthM * depthM;

/** The distance between neighbouring cells on a surface that faces the camera. */
export const cellSpacingM = ({ camera, depth }: Sight, depthM: number): number => (depthM * depth.stride) / camera.fx;

export function backProject({ camera, depth, fixedFromOptical }: Sight, maxRangeM: number): Cloud {
  const rays = rayTable(camera, depth.stride);
  const [x, y, z] = axesOf(fixedFromOptical);
  const origin = fixedFromOptical.translation;
  const cloud = new Float64Array(depth.depthM.length * 3);
  for (let cell = 0; cell < depth.depthM.length; cell++) {
    const metres = depth.depthM[cell] > 0 && depth.depthM[cell] <= maxRangeM ? depth.depthM[cell] : NaN;
    const right = rays[cell * 2];
    const down = rays[cell * 2 + 1];
    cloud[cell * 3] = (x[0] * right + y[0] * down + z[0]) * metres + origin[0];
    cloud[cell * 3 + 1] = (x[1] * right + y[1] * down + z[1]) * metres + origin[1];
    cloud[cell * 3 + 2] = (x[2] * right + y[2] * down + z[2]) * metres + origin[2];
  }
  return cloud;
}

/** At most `count` items, evenly spread. */
export function spread(total: number, count: number): number[] {
  const taken = Math.min(total, count);
  return Array.from({ length: taken }, (_, i) => Math.floor(((i + 0.5) * total) / taken));
}

/** Sorts `values` in place. 0 if there are none. */
export const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? 0;
