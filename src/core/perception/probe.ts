// Tests a point against a depth image. If the camera sees a surface behind the point, the point is empty.
import { project } from '../geometry/camera.ts';
import { apply, invert, type Vec3 } from '../geometry/rigid.ts';
import { cellSpacingM, depthNoiseM, type Sight } from './cloud.ts';
import { PERCEPTION } from './thresholds.ts';

/** `blank`: no depth there. `unknown`: outside the image, too near for the sensor, or hidden by something nearer. */
export type ProbeResult = 'empty' | 'filled' | 'blank' | 'unknown';

/** `extraShare` widens the tolerance by that share of the range. */
export function probeOf(sight: Sight, extraShare = 0): (point: Vec3) => ProbeResult {
  const { toleranceM, sigmas, minRangeM, minCellsForEmpty } = PERCEPTION.probe;
  const { columns, rows, stride, depthM } = sight.depth;
  const opticalFromFixed = invert(sight.fixedFromOptical);
  return (point) => {
    const optical = apply(opticalFromFixed, point);
    const pixel = project(sight.camera, optical);
    if (!pixel) return 'unknown';
    const column = Math.round(pixel[0] / stride);
    const row = Math.round(pixel[1] / stride);
    if (column < 1 || row < 1 || column >= columns - 1 || row >= rows - 1) return 'unknown';
    // The neighbours count too, or every edge would look empty.
    let [nearest, farthest, known] = [Infinity, 0, 0];
    for (let i = 0; i < 9; i++) {
      const metres = depthM[(row - 1 + Math.floor(i / 3)) * columns + column - 1 + (i % 3)];
      if (metres > 0) [nearest, farthest, known] = [Math.min(nearest, metres), Math.max(farthest, metres), known + 1];
    }
    const rangeM = optical[2];
    const marginM = toleranceM + sigmas * depthNoiseM(rangeM) + cellSpacingM(sight, rangeM) + extraShare * rangeM;
    if (known === 0) return rangeM > minRangeM ? 'blank' : 'unknown';
    if (farthest < rangeM - marginM) return 'unknown';
    if (nearest <= rangeM + marginM) return 'filled';
    return known >= minCellsForEmpty ? 'empty' : 'unknown';
  };
}

export function shareOf(result: ProbeResult, points: Vec3[], sight: Sight): number {
  const probe = probeOf(sight);
  return points.filter((point) => probe(point) === result).length / points.length;
}
