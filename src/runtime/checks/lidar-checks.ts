// What one message shows about a lidar's units, its mount, and whether it measures at all.
import { compose, degrees, invert, length, radians, rotate, UP } from '../../core/geometry/index.ts';
import { PERCEPTION } from '../../core/perception/index.ts';
import { columnOf, type Beams, type Sweep } from '../../core/perception/lidar/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import type { LaserScan, LidarCapture } from '../../io/sensors/lidar.ts';
import { finding, type Finding } from './finding.ts';
import { SECTOR } from './scan-sectors.ts';

/** Some lidars overlap a little at the end of a turn. */
const MAX_SPAN_RAD = 1.1 * 2 * Math.PI;
const MAX_ANGLE_RAD = 4 * Math.PI;
/** If half of the ranges are beyond this and none is of use, they are not metres. */
const MAX_MEDIAN_M = 60;
const MOUNT = { maxAwayM: 10, maxOverRobotM: 0.3, warningTiltDeg: 10, errorTiltDeg: 30 };
/** Ranges that differ by less than this are one range and its noise. No wall looks so over a quarter turn. */
const ONE_RANGE = { baseM: 0.05, perM: 0.01, maxShare: 0.3, minSpanRad: Math.PI / 2, minPoints: 50 };
/** Points under the floor of a robot that stands on level ground; see `shareUnder`. */
const UNDER = { maxRangeM: 4, maxShare: 0.1 };
/** A cloud with a wider empty sector than this comes from a sensor that looks one way. */
const MAX_COVER_RAD = radians(240);
const SAMPLES = 2000;

export const lidarError = (text: string): Finding => finding('error', 'lidar', text);

export const blindFinding = (topic: string): Finding =>
  lidarError(
    `The lidar on ${topic} measures almost nothing beyond the robot; check that it turns, is not covered, and has something in range.`,
  );

/** Calls `visit` for an even sample of the points. The step is odd, so that it does not keep to one ring. */
function sample({ hits }: Pick<Beams, 'hits'>, visit: (x: number, y: number, z: number) => void): void {
  const step = 3 * (Math.floor(hits.length / 3 / SAMPLES) | 1);
  for (let at = 0; at < hits.length; at += step) visit(hits[at], hits[at + 1], hits[at + 2]);
}

/** Ranges in the wrong unit; or all the same one, if `isOneRangeWrong`. */
function rangesFinding(topic: string, sortedM: number[], isOneRangeWrong: boolean, maxM: number): Finding | undefined {
  const medianM = sortedM[sortedM.length >> 1];
  const nearM = sortedM[Math.floor(0.05 * sortedM.length)];
  if (medianM > MAX_MEDIAN_M && nearM > maxM)
    return lidarError(
      `The ranges of the lidar on ${topic} are probably not in metres: their median is ${medianM.toFixed(0)}; scale them in the driver.`,
    );
  const [firstM] = sortedM;
  const noiseM = Math.min(ONE_RANGE.maxShare * firstM, ONE_RANGE.baseM + ONE_RANGE.perM * firstM);
  const isStuck = isOneRangeWrong && sortedM.at(-1)! - firstM < noiseM;
  if (!isStuck) return undefined;
  return lidarError(
    `Every beam of the lidar on ${topic} reads ${firstM.toFixed(2)} m, so it is stuck or covered; check it, and in a simulator its renderer. In the very middle of a round room, move the robot a little.`,
  );
}

export function mountFinding(lidar: LidarCapture, { robot }: Settings): Finding | undefined {
  if (lidar.isOriginUnknown) return undefined;
  const baseFromSensor = compose(invert(lidar.fixedFromBase), lidar.fixedFromSensor);
  const byTf = `By TF the lidar on ${lidar.topic} is`;
  const awayM = length(baseFromSensor.translation);
  if (awayM > MOUNT.maxAwayM)
    return lidarError(`${byTf} ${awayM.toFixed(0)} m from the base; correct its transform, which is in metres.`);
  if (!('ranges' in lidar.message)) return undefined;
  const heightM = baseFromSensor.translation[2];
  if (heightM > robot.height + MOUNT.maxOverRobotM)
    return lidarError(
      `${byTf} ${heightM.toFixed(2)} m up, so it scans over all that the robot could hit; correct its transform, or robot.height.`,
    );
  if (heightM < -PERCEPTION.maxHighBaseM)
    return lidarError(`${byTf} ${(-heightM).toFixed(2)} m under the base; correct its transform.`);
  const tiltDeg = degrees(Math.acos(Math.min(1, Math.abs(rotate(baseFromSensor, UP)[2]))));
  if (tiltDeg <= MOUNT.warningTiltDeg) return undefined;
  const level = tiltDeg > MOUNT.errorTiltDeg ? 'error' : 'warning';
  return finding(level, 'lidar', `${byTf} ${tiltDeg.toFixed(0)}° off level, so it sees little; check its transform.`);
}

export function scanValuesFinding(topic: string, scan: LaserScan, settings: Settings): Finding | undefined {
  const stepRad = Math.abs(scan.angle_increment);
  const spanRad = stepRad * (scan.ranges.length - 1);
  if (spanRad > MAX_SPAN_RAD || Math.abs(scan.angle_min) > MAX_ANGLE_RAD)
    return lidarError(
      `The angles of the lidar on ${topic} are probably not in radians: they start at ${scan.angle_min.toFixed(1)} and span ${spanRad.toFixed(1)}; convert them in the driver.`,
    );
  const all = Array.from(scan.ranges);
  const finiteM = all.filter((metres) => metres > 0 && metres < Infinity).sort((a, b) => a - b);
  // Some drivers write one large number for a beam that met nothing.
  const noReturnM = finiteM.at(-1)! >= scan.range_max ? finiteM.at(-1) : undefined;
  const rangesM = finiteM.filter((metres) => metres !== noReturnM);
  return rangesFinding(topic, rangesM, rangesM.length * stepRad >= ONE_RANGE.minSpanRad, settings.depth.max_range);
}

export function cloudValuesFinding(topic: string, beams: Beams, settings: Settings): Finding | undefined {
  const rangesM: number[] = [];
  let highestZ = -Infinity;
  sample(beams, (x, y, z) => {
    rangesM.push(Math.hypot(x, y, z));
    highestZ = Math.max(highestZ, z);
  });
  rangesM.sort((a, b) => a - b);
  // One ring on an open floor also has one range.
  const isOneRangeWrong = rangesM.length >= ONE_RANGE.minPoints && highestZ > -ONE_RANGE.baseM;
  return rangesFinding(topic, rangesM, isOneRangeWrong, settings.depth.max_range);
}

/** The share of all points that are near the robot and lower than its base by more than `depthM`. */
function shareUnder(sweep: Sweep, depthM: number, maxRangeM: number): number {
  const limitZ = sweep.fixedFromBase.translation[2] - depthM - sweep.origin[2];
  let under = 0;
  let count = 0;
  sample(sweep, (x, y, z) => {
    count++;
    if (z < limitZ && Math.hypot(x, y) < maxRangeM) under++;
  });
  return under / count;
}

function emptyAheadRad({ freeM, fixedFromBase }: Sweep): number {
  const columns = freeM.length;
  const [x, y] = rotate(fixedFromBase, [1, 0, 0]);
  const isEmpty = (offset: number): boolean => freeM[(columnOf(x, y, columns) + offset + 2 * columns) % columns] === 0;
  const margin = Math.round((SECTOR.aheadRad / (2 * Math.PI)) * columns);
  let widest = 0;
  for (const start of [-margin, 0, margin].filter(isEmpty)) {
    let left = start;
    let right = start;
    while (left - right < columns && isEmpty(left + 1)) left++;
    while (left - right < columns && isEmpty(right - 1)) right--;
    widest = Math.max(widest, left - right + 1);
  }
  return (widest / columns) * 2 * Math.PI;
}

/** For the sweep of a 3D lidar. */
export function cloudSweepFinding(topic: string, sweep: Sweep, { robot, depth }: Settings): Finding | undefined {
  const { baseHeightM, maxHighBaseM } = PERCEPTION;
  const isMobile = robot.kind === 'mobile';
  const isFloorLost = sweep.isFloorKnown
    ? shareUnder(sweep, maxHighBaseM - baseHeightM.min, UNDER.maxRangeM) > UNDER.maxShare
    : shareUnder(sweep, -baseHeightM.min, depth.max_range) > PERCEPTION.minDepthShare;
  if (isMobile && isFloorLost)
    return lidarError(
      `The lidar on ${topic} shows points under the base, but no level floor that the robot stands on; set frames.base to a frame on the floor, or correct the lidar's transform.`,
    );
  const seenColumns = sweep.freeM.filter((metres) => metres > 0).length;
  if (seenColumns < PERCEPTION.minDepthShare * sweep.freeM.length) return blindFinding(topic);
  const emptyRad = isMobile ? emptyAheadRad(sweep) : 0;
  if (emptyRad < SECTOR.minRad || emptyRad > MAX_COVER_RAD) return undefined;
  return lidarError(
    `The lidar on ${topic} measures nothing over ${degrees(emptyRad).toFixed(0)}° ahead of the robot; check that nothing covers it.`,
  );
}
