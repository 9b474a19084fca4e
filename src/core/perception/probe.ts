// Asks a depth image about a place. What was seen through was empty, whatever the viewpoint.
import { project } from '../geometry/camera.ts';
import { apply, invert, type Vec3 } from '../geometry/rigid.ts';
import { cellSpacingM, depthNoiseM, type Sight } from './cloud.ts';

/** `blank`: without depth. `unknown`: outside the picture, too near for the sensor, or hidden by something nearer. */
export type Verdict = 'empty' | 'filled' | 'blank' | 'unknown';

const NEAREST_DEPTH_M = 0.6;

/** `extraShare` widens the tolerance by that share of the range. */
export function probeOf(sight: Sight, extraShare = 0): (point: Vec3) => Verdict {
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
    const toleranceM = 0.01 + 3 * depthNoiseM(optical[2]) + cellSpacingM(sight, optical[2]) + extraShare * optical[2];
    if (known === 0) return optical[2] > NEAREST_DEPTH_M ? 'blank' : 'unknown';
    if (farthest < optical[2] - toleranceM) return 'unknown';
    if (nearest <= optical[2] + toleranceM) return 'filled';
    return known >= 7 ? 'empty' : 'unknown';
  };
}

export function shareOf(verdict: Verdict, points: Vec3[], sight: Sight): number {
  const probe = probeOf(sight);
  return points.filter((point) => probe(point) === verdict).length / points.length;
}
