// Finds the sectors in which a 2D lidar does not measure. One scan cannot tell a cover from open space, so a beam that
// meets nothing is believed only once it has met a surface.
import { apply, compose, degrees, invert, planarDistance, radians, rotate } from '../../core/geometry/index.ts';
import { toSeconds, yawOf } from '../../core/geometry/index.ts';
import type { Rigid, Vec3 } from '../../core/geometry/index.ts';
import { columnOf } from '../../core/perception/lidar/index.ts';
import { odometryJumped } from '../../core/tracking/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import type { LaserScan, LidarCapture } from '../../io/sensors/lidar.ts';
import { finding, type Finding } from './finding.ts';

/**
 * A narrower sector is a post or a dark thing. One that comes this near to straight ahead hides the robot's way, which
 * may be `PLANNING.facingRad` off.
 */
export const SECTOR = { minRad: radians(30), aheadRad: radians(18) };
/** A lidar shows that it works by seeing surfaces over this angle. Lone returns may be noise. */
const MIN_SURFACE_RAD = radians(2.5);
/** Fewer beams between working ones are taken to work, since a turning robot skips as many from scan to scan. */
const MIN_GAP_RAD = radians(15);
/** What is known of the beams is kept by angle, since some drivers change their number in each turn. */
const BINS = 360;
const LINK = { baseM: 0.1, steps: 3, offLineShare: 0.02 };
/** A cover just outside the robot: an arc at nearly one range, which no flat thing gives. */
const COVER = { withinM: 0.25, minRad: radians(90), maxRatio: 1.2 };
/** A wall that is seen to this share of `range_max` is going out of range. */
const RECEDING_SHARE = 0.75;
/**
 * A gap has failed if it has swallowed more surface than a walker's, or had surfaces nearly all across it. Far beams
 * count as near ones, since a turn smears them. A surface within `walkedM` of one that has just arrived has walked there.
 */
const VANISHED = { withinS: 1, maxScans: 40, minWidthM: 1.5, minShare: 0.8, maxRangeM: 4, walkedM: 1.5, arrivedM: 0.2 };
/** A thing that stands alone in the robot's way, and how far beside it the beams are believed. */
const LONE = { minRad: radians(6.5), maxRad: radians(45), besideRad: radians(30) };

/** `speck` is a return with none like it beside it. `open` met nothing, and `silent` says nothing. */
type Reading = 'surface' | 'speck' | 'covered' | 'silent' | 'open';

/** The indices of neighbouring beams, in order. */
type Run = number[];

interface Turn {
  scan: LaserScan;
  stepRad: number;
  maxM: number;
  isAllRound: boolean;
  baseFromSensor: Rigid;
}

export interface Sectors {
  /** There are too few surfaces to show that the lidar works. */
  isBlind: boolean;
  /** The widest dead sector, or one that is ahead. */
  finding?: Finding;
  /** +Infinity where a beam is believed to have met nothing, and NaN where that is doubted. */
  ranges: Float32Array;
  /** If a turn would test the beams ahead: the direction of the nearest surface, in the fixed frame. */
  surfaceYawRad?: number;
}

function endOf({ scan }: Turn, beam: number, rangeM = scan.ranges[beam]): Vec3 {
  const angleRad = scan.angle_min + beam * scan.angle_increment;
  return [rangeM * Math.cos(angleRad), rangeM * Math.sin(angleRad), 0];
}

function runsOf({ scan, isAllRound }: Turn, isIn: (beam: number) => boolean): Run[] {
  const runs: Run[] = [];
  for (let beam = 0; beam < scan.ranges.length; beam++) {
    if (!isIn(beam)) continue;
    if (runs.at(-1)?.at(-1) !== beam - 1) runs.push([]);
    runs.at(-1)!.push(beam);
  }
  const wraps = isAllRound && runs.length > 1 && runs[0][0] === 0 && runs.at(-1)!.at(-1) === scan.ranges.length - 1;
  if (wraps) runs[0] = runs.pop()!.concat(runs[0]);
  return runs;
}

/** The beams just outside a run. A lidar that does not look all round may have only one. */
function edgesOf({ scan, isAllRound }: Turn, run: Run): number[] {
  const count = scan.ranges.length;
  const edges = [run[0] - 1, run.at(-1)! + 1];
  return isAllRound ? edges.map((beam) => (beam + count) % count) : edges.filter((beam) => beam >= 0 && beam < count);
}

function readingsOf(turn: Turn, radiusM: number): Reading[] {
  const { scan, stepRad, maxM, baseFromSensor } = turn;
  const { ranges } = scan;
  const minM = scan.range_min || 0;
  const fromBaseM = Array.from(ranges, (_, beam) =>
    planarDistance(apply(baseFromSensor, endOf(turn, beam)), [0, 0, 0]),
  );
  const readings = Array.from(ranges, (rangeM, beam): Reading => {
    if (rangeM === 0 || Number.isNaN(rangeM)) return 'silent';
    if (rangeM >= maxM) return 'open';
    return rangeM <= 1.02 * minM || fromBaseM[beam] < radiusM ? 'covered' : 'speck';
  });

  const isNear = (beam: number): boolean => readings[beam] === 'speck' && fromBaseM[beam] < radiusM + COVER.withinM;
  for (const run of runsOf(turn, isNear)) {
    if (run.length * stepRad < COVER.minRad) continue;
    const sortedM = run.map((beam) => ranges[beam]).sort((a, b) => a - b);
    const tenth = Math.floor(run.length / 10);
    if (sortedM.at(-1 - tenth)! < COVER.maxRatio * sortedM[tenth]) for (const beam of run) readings[beam] = 'covered';
  }

  const isReturn = (beam: number): boolean => readings[beam] === 'speck' || readings[beam] === 'surface';
  const after = (beam: number, steps: number): number =>
    turn.isAllRound ? (beam + steps) % ranges.length : beam + steps;
  for (const beam of [...readings.keys()].filter(isReturn)) {
    const next = after(beam, 1);
    const third = after(beam, 2);
    const linkM = LINK.baseM + LINK.steps * stepRad * ranges[beam];
    for (const other of [next, third].filter(isReturn))
      if (Math.abs(ranges[other] - ranges[beam]) < linkM) readings[beam] = readings[other] = 'surface';
    // A wall that is seen at a glancing angle has its returns far apart, but in a line.
    const offLineShare = Math.abs(ranges[next] / ranges[beam] + ranges[next] / ranges[third] - 2);
    if (isReturn(next) && isReturn(third) && offLineShare < LINK.offLineShare)
      readings[beam] = readings[next] = readings[third] = 'surface';
  }
  return readings;
}

const bearingOf = (turn: Turn, beam: number): number => yawOf(rotate(turn.baseFromSensor, endOf(turn, beam, 1)));
const binOf = ([x, y]: Vec3): number => columnOf(x, y, BINS);

const wideRunsOf = (turn: Turn, minRad: number, isIn: (beam: number) => boolean): Run[] =>
  runsOf(turn, isIn).filter((run) => run.length * turn.stepRad >= minRad);

/** Whether a wall runs out of range into beams that say nothing, which shows what the driver means by them. */
function recedesIntoSilence(turn: Turn, readings: Reading[]): boolean {
  return wideRunsOf(turn, MIN_GAP_RAD / 2, (beam) => readings[beam] === 'silent')
    .flatMap((run) => edgesOf(turn, run))
    .some((beam) => readings[beam] !== 'speck' && turn.scan.ranges[beam] > RECEDING_SHARE * turn.maxM);
}

/** A cover would need a window just there to show such a thing, so the robot may go round it without a test. */
function beamsBesideLoneThing(turn: Turn, gaps: Run[], radiusM: number): number[] {
  const inGaps = new Set(gaps.flat());
  const isInTheWay = (beam: number): boolean => {
    const [aheadM, leftM] = apply(turn.baseFromSensor, endOf(turn, beam));
    return aheadM > 0 && Math.abs(leftM) < radiusM;
  };
  const thing = wideRunsOf(turn, LONE.minRad, (beam) => !inGaps.has(beam)).find(
    (run) => run.length * turn.stepRad <= LONE.maxRad && run.some(isInTheWay),
  );
  if (!thing) return [];
  const middleRad = bearingOf(turn, thing[thing.length >> 1]);
  const reachRad = (thing.length * turn.stepRad) / 2 + LONE.besideRad;
  return [...inGaps].filter((beam) => Math.abs(bearingOf(turn, beam) - middleRad) < reachRad);
}

const isAhead = (turn: Turn, run: Run): boolean =>
  run.some((beam) => Math.abs(bearingOf(turn, beam)) < SECTOR.aheadRad);

function sectorFinding(topic: string, turn: Turn, readings: Reading[], sector: Run): Finding {
  const middleDeg = degrees(bearingOf(turn, sector[sector.length >> 1]));
  const where = isAhead(turn, sector)
    ? 'ahead of the robot'
    : `around ${Math.abs(middleDeg).toFixed(0)}° to the robot's ${middleDeg > 0 ? 'left' : 'right'}`;
  const has = (reading: Reading): boolean => sector.some((beam) => readings[beam] === reading);
  let advice = 'check that nothing covers it.';
  if (has('open')) advice += ' If that is open space, turn the robot so that those beams pass over something.';
  else if (has('silent')) advice += ' If its driver writes 0 or NaN for out of range, convert that to +Infinity.';
  return finding(
    isAhead(turn, sector) ? 'error' : 'warning',
    'lidar',
    `The lidar on ${topic} measures nothing over ${degrees(sector.length * turn.stepRad).toFixed(0)}° ${where}; ${advice}`,
  );
}

/** The surfaces that have come into space that was free. */
function arrivedAmong(now: { end: Vec3 }[], before: { end: Vec3 }[]): Vec3[] {
  const freeM = new Float32Array(BINS).fill(Infinity);
  for (const { end } of before)
    for (const offset of [-1, 0, 1]) {
      const bin = (binOf(end) + offset + BINS) % BINS;
      freeM[bin] = Math.min(freeM[bin], Math.hypot(...end));
    }
  return now.map(({ end }) => end).filter((end) => Math.hypot(...end) < freeM[binOf(end)] - VANISHED.arrivedM);
}

export class SectorWatch {
  /** By bin: true once its beams have met a surface, and false once they have missed one. */
  readonly #works = new Map<number, boolean>();
  /** The surfaces of the last scans, in the frame of each, oldest first. */
  #recent: { lidar: LidarCapture; surfaces: { end: Vec3; widthM: number }[] }[] = [];
  /** What the driver has been seen to write for a beam that met nothing. */
  #outOfRange?: 'infinity' | 'silence';

  sectorsOf(scan: LaserScan, lidar: LidarCapture, { robot }: Settings): Sectors {
    const stepRad = Math.abs(scan.angle_increment);
    const isAllRound = (scan.ranges.length + 1) * stepRad >= 2 * Math.PI;
    const maxM = scan.range_max > (scan.range_min || 0) ? scan.range_max : Infinity;
    const baseFromSensor = compose(invert(lidar.fixedFromBase), lidar.fixedFromSensor);
    const turn = { scan, stepRad, maxM, isAllRound, baseFromSensor };
    const readings = this.#inDriversTerms(turn, readingsOf(turn, robot.radius));
    const surfaces = [...readings.keys()].filter((beam) => readings[beam] === 'surface');
    const ranges = Float32Array.from(scan.ranges, (rangeM, beam) => (readings[beam] === 'open' ? Infinity : rangeM));

    // Learn which beams work.
    const bins = readings.map((_, beam) => binOf(endOf(turn, beam, 1)));
    const gaps = wideRunsOf(turn, MIN_GAP_RAD, (beam) => readings[beam] !== 'surface');
    const earlierM = this.#earlierWidthsM(turn, surfaces, lidar, robot.speed);
    for (const gap of gaps) {
      const gapBins = [...new Set(gap.map((beam) => bins[beam]))];
      const vanishedM = gapBins.reduce((sumM, bin) => sumM + earlierM[bin], 0);
      const share = gapBins.filter((bin) => earlierM[bin] > 0).length / gapBins.length;
      if (vanishedM > VANISHED.minWidthM || share > VANISHED.minShare)
        for (const bin of gapBins) this.#works.set(bin, false);
    }
    if (surfaces.length * stepRad < MIN_SURFACE_RAD) return { isBlind: true, ranges };
    for (const beam of surfaces) this.#works.set(bins[beam], true);
    for (const beam of beamsBesideLoneThing(turn, gaps, robot.radius))
      if (!this.#works.has(bins[beam])) this.#works.set(bins[beam], true);

    // Doubt the others.
    const isOpen = (beam: number): boolean => readings[beam] === 'open';
    const doubted = wideRunsOf(turn, MIN_GAP_RAD, (beam) => !this.#works.get(bins[beam])).filter((run) =>
      run.some(isOpen),
    );
    for (const beam of doubted.flat().filter(isOpen)) ranges[beam] = NaN;

    // Beams that are merely untried are worth a word only if they are ahead, or the one hole in the walls.
    const isOnlyHole = gaps.length === 1 && gaps[0].length * stepRad < Math.PI;
    const hasFailed = (run: Run): boolean => run.some((beam) => this.#works.get(bins[beam]) === false);
    const dead = wideRunsOf(turn, SECTOR.minRad, (beam) => readings[beam] !== 'surface' && !isOpen(beam)).filter(
      (run) => run.filter((beam) => readings[beam] === 'speck').length < run.length / 2,
    );
    const named = [...dead, ...doubted.filter((run) => isAhead(turn, run) || hasFailed(run) || isOnlyHole)];
    named.sort((a, b) => b.length - a.length);
    const sector = named.find((run) => isAhead(turn, run)) ?? named.at(0);
    const found = sector && sectorFinding(lidar.topic, turn, readings, sector);
    if (found?.level !== 'error' || !sector?.some(isOpen)) return { isBlind: false, ranges, finding: found };
    const offRad = (beam: number): number => Math.abs(bearingOf(turn, beam));
    const nearest = surfaces.reduce((best, beam) => (offRad(beam) < offRad(best) ? beam : best));
    const surfaceYawRad = yawOf(rotate(lidar.fixedFromSensor, endOf(turn, nearest)));
    return { isBlind: false, ranges, finding: found, surfaceYawRad };
  }

  /** Some drivers write 0 or NaN for out of range. A few such beams are still lost ones. */
  #inDriversTerms(turn: Turn, readings: Reading[]): Reading[] {
    if (Array.from(turn.scan.ranges).includes(Infinity)) this.#outOfRange = 'infinity';
    else if (!this.#outOfRange && recedesIntoSilence(turn, readings)) this.#outOfRange = 'silence';
    if (this.#outOfRange !== 'silence') return readings;
    const silent = new Set(wideRunsOf(turn, MIN_GAP_RAD / 2, (beam) => readings[beam] === 'silent').flat());
    return readings.map((reading, beam) => (silent.has(beam) ? 'open' : reading));
  }

  /** By bin: how much of the surfaces that were seen a moment ago should show there now. Remembers this scan's. */
  #earlierWidthsM(turn: Turn, surfaces: number[], lidar: LidarCapture, speed: number): Float32Array {
    const { scan, stepRad, maxM } = turn;
    const last = this.#recent.at(-1)?.lidar;
    if (last && (lidar.stampNs < last.stampNs || odometryJumped(last, lidar, speed))) this.#recent = [];
    this.#recent.push({
      lidar,
      surfaces: surfaces.map((beam) => ({
        end: endOf(turn, beam),
        widthM: stepRad * Math.min(scan.ranges[beam], VANISHED.maxRangeM),
      })),
    });
    const isOld = (one?: { lidar: LidarCapture }): boolean =>
      one !== undefined && toSeconds(lidar.stampNs - one.lidar.stampNs) >= VANISHED.withinS;
    while (isOld(this.#recent[1]) || this.#recent.length > VANISHED.maxScans) this.#recent.shift();

    const [earlier] = this.#recent;
    const nowFromEarlier = compose(invert(lidar.fixedFromSensor), earlier.lidar.fixedFromSensor);
    const before = earlier.surfaces.map(({ end, widthM }) => ({ end: apply(nowFromEarlier, end), widthM }));
    const arrived = arrivedAmong(this.#recent.at(-1)!.surfaces, before);
    const widthsM = new Float32Array(BINS);
    for (const { end, widthM } of before) {
      const hasWalkedOn = arrived.some((other) => planarDistance(other, end) < VANISHED.walkedM);
      if (!hasWalkedOn && Math.hypot(...end) < RECEDING_SHARE * maxM) widthsM[binOf(end)] += widthM;
    }
    return widthsM;
  }
}
