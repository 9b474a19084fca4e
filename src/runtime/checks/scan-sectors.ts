// Finds the sectors in which a 2D lidar does not measure, and tells them from open space.
import { planarDistance } from '../../core/geometry/planar.ts';
import {
  angleBetween,
  apply,
  compose,
  degrees,
  invert,
  radians,
  rotate,
  yawOf,
  type Rigid,
  type Vec3,
} from '../../core/geometry/rigid.ts';
import type { LaserScan, LidarCapture } from '../../io/sensors/lidar.ts';
import { finding, type Finding } from './finding.ts';

/** A narrower sector is a post or a dark thing. One that comes this near to straight ahead hides the robot's way. */
export const SECTOR = { minRad: radians(30), aheadRad: radians(15) };
/** A lidar shows that it works by seeing surfaces over this angle. Lone returns may be noise. */
const MIN_SURFACE_RAD = radians(3.5);
const LINK = { beams: 2, baseM: 0.1, steps: 3 };
/** A cover just outside the robot: an arc at nearly one range, which no flat thing gives. */
const COVER = { withinM: 0.25, minRad: radians(90), maxRatio: 1.2 };
/** A wall that is seen to this share of `range_max` goes out of range, so the silence beside it is no cover. */
const RECEDING_SHARE = 0.75;
/** See `isLoneGap`. */
const LONE = {
  minRestRad: radians(175),
  minRestShare: 0.75,
  minOtherRad: radians(6),

  minWidthM: 1.5,
};
/** A gap is a run of beams with no surface, of which at least this share met nothing. */
const MIN_OPEN_SHARE = 0.25;
/** Things do not vanish from so wide a sector between two scans. */
const SUDDEN = { minRad: radians(90), minShare: 0.8 };
/** A real opening changes its bearing as the robot moves. */
const MOVED = { edgeRad: radians(5), metres: 0.05, rad: radians(3) };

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
  /** Beams that claim to have met nothing, but are not believed. */
  doubted: Run;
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
  for (let beam = 0; beam < ranges.length; beam++) {
    const linkM = LINK.baseM + LINK.steps * stepRad * ranges[beam];
    for (let next = beam + 1; isReturn(beam) && next <= beam + LINK.beams; next++)
      if (isReturn(next) && Math.abs(ranges[next] - ranges[beam]) < linkM) readings[beam] = readings[next] = 'surface';
  }
  return readings;
}

const shareOf = (run: Run, test: (beam: number) => boolean): number => run.filter(test).length / run.length;

/**
 * Some drivers write +Infinity for a failed beam. Open space beside or between things is believed. One wide gap, cut
 * out of walls that are well in range and otherwise enclose the robot, is how a cover looks.
 */
function isLoneGap(turn: Turn, readings: Reading[], gap: Run): boolean {
  const { scan, stepRad } = turn;
  const edges = edgesOf(turn, gap);
  const surfaces = readings.filter((reading) => reading === 'surface').length;
  const otherOpenings = runsOf(turn, (beam) => readings[beam] === 'open').filter(
    (run) => run.length * stepRad >= LONE.minOtherRad && !gap.includes(run[0]),
  );
  return (
    gap.length > 2 * otherOpenings.flat().length &&
    2 * Math.PI - gap.length * stepRad >= LONE.minRestRad &&
    surfaces >= LONE.minRestShare * (readings.length - gap.length) &&
    edges.length === 2 &&
    edges.every((beam) => scan.ranges[beam] <= RECEDING_SHARE * turn.maxM) &&
    planarDistance(endOf(turn, edges[0]), endOf(turn, edges[1])) > LONE.minWidthM
  );
}

function sectorFinding(topic: string, turn: Turn, readings: Reading[], sector: Run): Finding {
  const { scan, stepRad, baseFromSensor } = turn;
  const bearingOf = (beam: number): number => yawOf(rotate(baseFromSensor, endOf(turn, beam, 1)));
  const isAhead = sector.some((beam) => Math.abs(bearingOf(beam)) < SECTOR.aheadRad);
  const isOutOfRange = edgesOf(turn, sector).some(
    (beam) => readings[beam] === 'surface' && scan.ranges[beam] > RECEDING_SHARE * turn.maxM,
  );
  const middleDeg = degrees(bearingOf(sector[sector.length >> 1]));
  const where = isAhead
    ? 'ahead of the robot'
    : `around ${Math.abs(middleDeg).toFixed(0)}° to the robot's ${middleDeg > 0 ? 'left' : 'right'}`;
  const mayBeOpen = sector.some((beam) => readings[beam] === 'open');
  const advice = `check that nothing covers it${mayBeOpen ? '. If that is open space, move or turn the robot a little' : ''}`;
  return finding(
    isAhead && !isOutOfRange ? 'error' : 'warning',
    'lidar',
    `The lidar on ${topic} measures nothing over ${degrees(sector.length * stepRad).toFixed(0)}° ${where}; ${advice}.`,
  );
}

export class SectorWatch {
  /** The readings of the last scan. A gap that was not believed counts as the surfaces that it may hide. */
  #last: Reading[] = [];
  /** A gap that is not believed, and where the robot was when it appeared. */
  #suspect?: { gap: Run; fixedFromBase: Rigid };

  sectorsOf(scan: LaserScan, { topic, fixedFromBase, fixedFromSensor }: LidarCapture, radiusM: number): Sectors {
    const stepRad = Math.abs(scan.angle_increment);
    const isAllRound = (scan.ranges.length + 1) * stepRad >= 2 * Math.PI;
    const maxM = scan.range_max > (scan.range_min || 0) ? scan.range_max : Infinity;
    const turn = { scan, stepRad, maxM, isAllRound, baseFromSensor: compose(invert(fixedFromBase), fixedFromSensor) };
    const readings = readingsOf(turn, radiusM);
    const surfaces = readings.filter((reading) => reading === 'surface').length;
    if (surfaces * stepRad < MIN_SURFACE_RAD) return { isBlind: true, doubted: [] };

    const wideRuns = (isIn: (reading: Reading) => boolean): Run[] =>
      runsOf(turn, (beam) => isIn(readings[beam])).filter((run) => run.length * stepRad >= SECTOR.minRad);
    const dead = wideRuns((reading) => reading !== 'surface' && reading !== 'open').filter(
      (run) => shareOf(run, (beam) => readings[beam] === 'speck') < 0.5,
    );
    const gap = wideRuns((reading) => reading !== 'surface')
      .filter((run) => shareOf(run, (beam) => readings[beam] === 'open') >= MIN_OPEN_SHARE)
      .find((run) => this.#isSudden(run, stepRad) || isLoneGap(turn, readings, run));
    const doubted = gap && !this.#isOpening(gap, stepRad, fixedFromBase) ? gap : undefined;
    this.#suspect = doubted && (this.#suspect ?? { gap: doubted, fixedFromBase });
    this.#last = [...readings];
    for (const beam of doubted ?? []) this.#last[beam] = 'surface';

    const findings = [...dead, ...(doubted ? [doubted] : [])]
      .toSorted((a, b) => b.length - a.length)
      .map((sector) => sectorFinding(topic, turn, readings, sector));
    return {
      isBlind: false,
      finding: findings.find(({ level }) => level === 'error') ?? findings.at(0),
      doubted: doubted?.filter((beam) => readings[beam] === 'open') ?? [],
    };
  }

  #isSudden(gap: Run, stepRad: number): boolean {
    const lostShare = shareOf(gap, (beam) => this.#last[beam] === 'surface');
    return gap.length * stepRad >= SUDDEN.minRad && lostShare > SUDDEN.minShare;
  }

  /** A cover appears at once, and moves with the lidar. An opening comes into view by degrees, and stays where it is. */
  #isOpening(gap: Run, stepRad: number, fixedFromBase: Rigid): boolean {
    if (shareOf(gap, (beam) => this.#last[beam] === 'open') > 0.5) return true;
    if (!this.#suspect) return false;
    const before = this.#suspect;
    const hasMoved =
      planarDistance(before.fixedFromBase.translation, fixedFromBase.translation) > MOVED.metres ||
      angleBetween(before.fixedFromBase, fixedFromBase) > MOVED.rad;
    const changedBeams = new Set(gap).symmetricDifference(new Set(before.gap)).size;
    return hasMoved && changedBeams * stepRad > 2 * MOVED.edgeRad;
  }
}
