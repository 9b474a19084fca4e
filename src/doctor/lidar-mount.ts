// Compares a lidar with the depth camera beside it. If they put the same walls in different places, a transform is wrong.
import { apply, cellFinder, invert, plus, type Sight, type Vec3 } from '../core/geometry/index.ts';
import { beamsOf, type LidarCapture } from '../io/sensors/lidar.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';

const SAME_DEPTH = { baseM: 0.1, perM: 0.04 };
const MAX_RANGE_M = 5;
const MIN_POINTS = 15;
/** Some of the lidar's points are hidden from the camera, or on glass. */
const MIN_AGREEING_SHARE = 0.5;

export function mountDisagreement(lidar: LidarCapture, sight: Sight): Finding | undefined {
  const { hits, origin } = beamsOf(lidar);
  const cellOf = cellFinder(sight);
  const opticalFromFixed = invert(sight.fixedFromOptical);
  let shared = 0;
  let agreeing = 0;
  for (let at = 0; at < hits.length; at += 3) {
    const point: Vec3 = plus(origin, [hits[at], hits[at + 1], hits[at + 2]]);
    const shownM = sight.depth.depthM[cellOf(point)];
    const depthM = apply(opticalFromFixed, point)[2];
    if (!(shownM > 0) || Math.min(depthM, shownM) > MAX_RANGE_M) continue;
    shared++;
    if (Math.abs(shownM - depthM) < SAME_DEPTH.baseM + SAME_DEPTH.perM * depthM) agreeing++;
  }
  if (shared < MIN_POINTS || agreeing >= MIN_AGREEING_SHARE * shared) return undefined;
  const text = `Only ${agreeing} of ${shared} points of ${lidar.topic} lie where the depth camera sees a surface; check the lidar's yaw, whether it is upside down, and both mounts in TF.`;
  return finding('warning', 'lidar', text);
}
