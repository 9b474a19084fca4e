// Sunlight and dust end single beams of a scan in mid-air. Unlike a thin pole, they are elsewhere in the next scan.
import { apply, heading, planarDistance, scaled, type Vec3 } from '../../core/geometry/index.ts';
import { poseAtBeam, type LaserScan, type LidarCapture } from '../../io/sensors/lidar.ts';

/** A speck is no wider than this, and stands this far from the beams on both sides. */
const SPECK = { maxBeams: 2, maxLostBeams: 3, maxWidthM: 0.05, minInFrontM: 0.12 };
/** A thin thing is real if so many of the last scans showed something within this distance of it. */
const CONFIRMED = { scans: 6, minScans: 3, baseM: 0.03, perM: 0.04, maxOtherBeams: 1000 };

/** The beams of each run that could be a speck. A dark thing loses beams, so those that tell nothing are skipped. */
function thinRunsIn(ranges: Float32Array, stepRad: number): number[][] {
  const runs: number[][] = [];
  for (const beam of ranges.keys().filter((one) => ranges[one] > 0)) {
    const last = runs.at(-1)?.at(-1) ?? -Infinity;
    if (beam - last <= SPECK.maxLostBeams + 1 && Math.abs(ranges[beam] - ranges[last]) < SPECK.minInFrontM)
      runs.at(-1)!.push(beam);
    else runs.push([beam]);
  }
  return runs.filter((run, i) => {
    const rangeM = ranges[run[0]];
    const beams = run.at(-1)! - run[0] + 1;
    // One of its neighbours may be a nearer speck.
    const isInFront = [runs[i - 1]?.at(-1), runs[i + 1]?.[0]].some((beam) => !(ranges[beam!] < rangeM));
    return beams <= SPECK.maxBeams && beams * stepRad * rangeM < SPECK.maxWidthM && isInFront;
  });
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
    const thin = thinRunsIn(ranges, stepRad);
    const specks = thin.filter((run) => !isConfirmed(run));
    const stride = Math.ceil(ranges.length / CONFIRMED.maxOtherBeams);
    const isNear = (beam: number): boolean => ranges[beam] > 0 && ranges[beam] * stepRad < 2 * SPECK.maxWidthM;
    const kept = new Set([...thin.flat(), ...ranges.keys().filter((beam) => beam % stride === 0 && isNear(beam))]);
    this.#earlier = [...earlier, Array.from(kept, endOf)].slice(-CONFIRMED.scans);
    // The beams beside a speck would clear a pole that it hides.
    for (const beam of specks.flat()) ranges.fill(NaN, Math.max(0, beam - 1), beam + 2);
    return { ...scan, ranges };
  }
}
