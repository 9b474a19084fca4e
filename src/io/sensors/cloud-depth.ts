// A depth camera's cloud is turned back into a depth image, as the colour camera would see it.
import type { DepthGrid } from '../../core/contracts/index.ts';
import type { Sight, Vec3 } from '../../core/geometry/index.ts';
import { DepthProbe } from '../../core/perception/depth/index.ts';
import { emptyGrid } from '../../core/perception/index.ts';
import type { Beams } from '../../core/perception/lidar/index.ts';

/** A depth camera fills most cells between its first and its last row. A lidar leaves gaps between its rings. */
const MIN_DENSE = { imageShare: 0.1, neighbourShare: 0.8, inViewShare: 0.4 };

/** Undefined for a cloud that is too sparse to be an image, or that goes all round the robot, unless it is known to be one. */
export function depthOfCloud(
  { hits, origin }: Beams,
  { camera, fixedFromOptical }: Omit<Sight, 'depth'>,
  isImage = false,
): DepthGrid | undefined {
  const depth = emptyGrid(camera);
  const { depthM, columns } = depth;
  const probe = new DepthProbe({ camera, depth, fixedFromOptical }, {}, 0);
  // Of the points in a cell, the one nearest to its middle is taken, unless a nearer surface hides it.
  const offsets = new Float32Array(depthM.length);
  const point: Vec3 = [0.5, 0.5, 0.5];
  let inView = 0;
  for (let at = 0; at < hits.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) point[axis] = hits[at + axis] + origin[axis];
    const cell = probe.locate(point);
    if (cell < 0) continue;
    inView++;
    const { rangeM, offCentre } = probe;
    const isBetter =
      depthM[cell] === 0 || rangeM < 0.8 * depthM[cell] || (offCentre < offsets[cell] && rangeM < 1.25 * depthM[cell]);
    if (!isBetter) continue;
    depthM[cell] = rangeM;
    offsets[cell] = offCentre;
  }
  let known = 0;
  let linked = 0;
  for (let cell = 0; cell < depthM.length - columns; cell++) {
    known += Number(depthM[cell] > 0);
    linked += Number(depthM[cell] > 0 && depthM[cell + columns] > 0 && depthM[cell + 1] > 0);
  }
  const isDense =
    known > MIN_DENSE.imageShare * depthM.length &&
    linked > MIN_DENSE.neighbourShare * known &&
    3 * inView > MIN_DENSE.inViewShare * hits.length;
  return isImage || isDense ? depth : undefined;
}
