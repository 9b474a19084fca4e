// Sunlight and dust end single beams of a scan in mid-air. Unlike a thin pole, they are elsewhere in the next scan.
import { apply, heading, planarDistance, scaled, type Vec3 } from '../../core/geometry/index.ts';
import { poseAtBeam, type LaserScan, type LidarCapture } from '../../io/sensors/lidar.ts';

/** A speck is no wider than this, and stands this far in front of the beams on both sides. */
const SPECK = { maxBeams: 2, maxWidthM: 0.05, minInFrontM: 0.12 };
/** A thin thing is real if so many of the last scans showed something within this distance of it. */
const CONFIRMED = { scans: 4, minScans: 3, baseM: 0.03, perM: 0.04 };

/** The beams of each run that could be a speck. */
function thinRunsIn(ranges: ArrayLike<number>, stepRad: number): number[][] {
  const isBehind = (beam: number, rangeM: number): boolean =>
    !(ranges[beam] > 0 && ranges[beam] < rangeM + SPECK.minInFrontM);
  const isApart = (beam: number, rangeM: number): boolean => !(Math.abs(ranges[beam] - rangeM) < SPECK.minInFrontM);
  const runs: number[][] = [];
  for (let first = 0; first < ranges.length; first++) {
    const rangeM = ranges[first];
    if (!(rangeM > 0) || !isApart(first - 1, rangeM)) continue;
    const run = [first];
    while (!isApart(first + run.length, rangeM) && run.length <= SPECK.maxBeams) run.push(first + run.length);
    const isThin = run.length <= SPECK.maxBeams && run.length * stepRad * rangeM < SPECK.maxWidthM;
    // Its other neighbour may be a nearer speck.
    if (isThin && (isBehind(first - 1, rangeM) || isBehind(first + run.length, rangeM))) runs.push(run);
  }
  return runs;
}

export class SpeckFilter {
  /** The ends of the near beams of each of the last scans, in the fixed frame. */
  #earlier: Vec3[][] = [];

  /** Until there are scans to compare with, every beam is believed. */
  withoutSpecks(scan: LaserScan, lidar: LidarCapture): LaserScan {
    const stepRad = Math.abs(scan.angle_increment);
    const ranges = Float32Array.from(scan.ranges);
    const endOf = (beam: number): Vec3 =>
      apply(
        poseAtBeam(lidar, beam / (ranges.length - 1)),
        scaled(heading(scan.angle_min + beam * scan.angle_increment), ranges[beam]),
      );
    const earlier = this.#earlier;
    function isConfirmed([beam]: number[]): boolean {
      const end = endOf(beam);
      const nearM = CONFIRMED.baseM + CONFIRMED.perM * ranges[beam];
      const showing = earlier.filter((ends) => ends.some((other) => planarDistance(other, end) < nearM));
      return showing.length >= Math.min(CONFIRMED.minScans, earlier.length);
    }
    const specks = thinRunsIn(ranges, stepRad).filter((run) => !isConfirmed(run));
    const near = ranges.keys().filter((beam) => ranges[beam] > 0 && ranges[beam] * stepRad < 2 * SPECK.maxWidthM);
    this.#earlier = [...earlier, Array.from(near, endOf)].slice(-CONFIRMED.scans);
    // The beams beside a speck would clear a pole that it hides.
    for (const beam of specks.flat()) ranges.fill(NaN, Math.max(0, beam - 1), beam + 2);
    return { ...scan, ranges };
  }
}
