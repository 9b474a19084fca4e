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

/** An array that is kept from one call to the next, since a new one costs more than filling it. It may hold anything. */
export function reusable<Values extends { length: number }>(Kind: new (length: number) => Values): (length: number) => Values {
  let kept = new Kind(0);
  return (length) => (kept.length === length ? kept : (kept = new Kind(length)));
}

export function backProject({ camera, depth: { depthM, stride }, fixedFromOptical }: Sight, maxRangeM: number, cloud: Cloud = new Float64Array(depthM.length * 3)): Cloud {
  const rays = rayTable(camera, stride);
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = axesOf(fixedFromOptical);
  const [ox, oy, oz] = fixedFromOptical.translation;
  for (let cell = 0; cell < depthM.length; cell++) {
    const metres = depthM[cell] > 0 && depthM[cell] <= maxRangeM ? depthM[cell] : NaN;
    const right = rays[cell * 2];
    const down = rays[cell * 2 + 1];
    cloud[cell * 3] = (xx * right + yx * down + zx) * metres + ox;
    cloud[cell * 3 + 1] = (xy * right + yy * down + zy) * metres + oy;
    cloud[cell * 3 + 2] = (xz * right + yz * down + zz) * metres + oz;
  }
  return cloud;
}

/** At most `count` items, evenly spread. */
export function spread(total: number, count: number): number[] {
  const taken = Math.min(total, count);
  const indices: number[] = [];
 for (let i = 0; i < taken; i++) indices.push(Math.floor(((i + 0.5) * total) / taken));
 return indices;
}

/** Reorders `values`, by Hoare's selection: a sort would be most of the cost of finding the ground. 0 if there are none. */
export function median(values: number[] | Float64Array, count = values.length): number {
  const middle = count >> 1;
  for (let low = 0, high = count - 1; low < high; ) {
    const pivot = values[middle];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (pivot < values[j]) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
  return count > 0 ? values[middle] : 0;
}
