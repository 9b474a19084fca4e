// Drivers stamp the start or the end of a scan, and list its beams in the order of time or against it. A message does not
// say which, so scans that are taken in a turn are compared with one that was taken while the robot did not turn.
import { angleBetween, apply, compose, distance, heading, interpolate, invert } from '../../core/geometry/index.ts';
import { maxBy, radians, scaled, sumOf, yawOf, type Rigid } from '../../core/geometry/index.ts';
import type { LaserScan } from './lidar.ts';

/** The sensor's poses one scan's duration before the stamp, at the stamp, and as long after it. */
export type PosesAround = [before: Rigid, atStamp: Rigid, after: Rigid];

/** The places in `PosesAround` of the first beam and of the last. The first row is what LaserScan prescribes. */
const TIMINGS = [
  [1, 2],
  [2, 1],
  [0, 1],
  [1, 0],
];
/** Over two scans' duration. */
const TURN_RAD = { maxStill: radians(0.5), minTurning: radians(6) };
const COMPARED = { beams: 120, maxApartM: 1.5, toleranceM: 0.05 };
/** A score sums the shares of beams that agree, with older scans fading. */
const SCORE = { keptShare: 0.8, minLead: 0.2 };

interface StillScan {
  scan: LaserScan;
  fixedFromSensor: Rigid;
}

/** The share of the beams that end where the still scan has a surface, if they were taken between these poses. */
function agreementOf({ ranges, angle_min, angle_increment }: LaserScan, poses: Rigid[], still: StillScan): number {
  const [first, last] = poses.map((pose) => compose(invert(still.fixedFromSensor), pose));
  const beamsInATurn = Math.round((2 * Math.PI) / Math.abs(still.scan.angle_increment));
  function agrees(share: number): boolean {
    const beam = Math.round(share * (ranges.length - 1));
    const end = apply(
      interpolate(first, last, share),
      scaled(heading(angle_min + beam * angle_increment), ranges[beam]),
    );
    const stillBeam = Math.round((yawOf(end) - still.scan.angle_min) / still.scan.angle_increment);
    const stillM = still.scan.ranges[(stillBeam + 2 * beamsInATurn) % beamsInATurn];
    return ranges[beam] > 0 && Math.abs(Math.hypot(end[0], end[1]) - stillM) < COMPARED.toleranceM;
  }
  const shares = Array.from({ length: COMPARED.beams }, (_, i) => (i + 0.5) / COMPARED.beams);
  return sumOf(shares, (share) => Number(agrees(share))) / COMPARED.beams;
}

export class ScanTiming {
  #still?: StillScan;
  #scores = TIMINGS.map(() => 0);
  #chosen = 0;

  /** The sensor's poses at the scan's first beam and at its last. */
  posesOf(scan: LaserScan, around: PosesAround): [Rigid, Rigid] {
    const [before, atStamp, after] = around;
    const posesBy = (timing: number): [Rigid, Rigid] => [around[TIMINGS[timing][0]], around[TIMINGS[timing][1]]];
    const turnRad = angleBetween(before, atStamp) + angleBetween(atStamp, after);
    if (turnRad < TURN_RAD.maxStill) this.#still = { scan, fixedFromSensor: atStamp };
    const still = this.#still;
    const isNear = still && distance(still.fixedFromSensor.translation, atStamp.translation) < COMPARED.maxApartM;
    if (isNear && turnRad > TURN_RAD.minTurning) {
      this.#scores = this.#scores.map((score, i) => SCORE.keptShare * score + agreementOf(scan, posesBy(i), still));
      const best = maxBy([...TIMINGS.keys()], (i) => this.#scores[i]);
      if (this.#scores[best] > this.#scores[this.#chosen] + SCORE.minLead) this.#chosen = best;
    }
    return posesBy(this.#chosen);
  }
}
