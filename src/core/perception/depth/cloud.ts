import { axesOf, rayTable, type Sight } from '../../geometry/index.ts';
import type { Cloud } from '../segment.ts';

/** The distance between neighbouring cells on a surface that faces the camera. */
export const cellSpacingM = ({ camera, depth }: Sight, depthM: number): number => (depthM * depth.stride) / camera.fx;

export function backProject(
  { camera, depth: { depthM, stride }, fixedFromOptical, workspace }: Sight,
  maxRangeM: number,
  cloud: Cloud = new Float64Array(depthM.length * 3),
): Cloud {
  const rays = rayTable(camera, stride, workspace);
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
