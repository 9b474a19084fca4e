// The cells that one sensor has shown to be occupied. Each sensor has its own, so none clears what only another can see.
import { atHeight, distanceToLeg, surfaceZ, type Leg, type Vec3 } from '../geometry/index.ts';
import { cellKey, type Observation } from '../perception/index.ts';
import { MAPPING } from './thresholds.ts';

/**
 * A cell keeps one measured point, and is cleared only by a ray through that point. So a ray that passes under a table
 * top or over a book clears neither.
 */
export interface OccupiedCell {
  point: Vec3;
  /** Of the measured point, over the ground. */
  heightM: number;
  rangeM: number;
  /** On the grid's clock, on which a cell lives for one unit. */
  seenAt: number;
  hits: number;
  /** The frames since the last hit that have shown bare ground in its place. */
  misses: number;
  sinceNs: bigint;
  isTopSeen: boolean;
}

/** Where something that walks has just been. */
export interface Walker {
  way: Leg;
  radiusM: number;
}

/** Whether the sensor cannot check a place, so that nothing there may be forgotten. */
export type BlindArea = (x: number, y: number) => boolean;

export class OccupiedCells {
  /** By `cellKey`. */
  byKey = new Map<number, OccupiedCell>();
  #cellM = 0;

  update(observation: Observation, cellM: number, clock: number, isBlind: BlindArea): void {
    // From a new robot.radius.
    if (cellM !== this.#cellM) this.byKey = new Map(this.byKey.values().map((one) => [cellKey(one.point, cellM), one]));
    this.#cellM = cellM;
    this.#add(observation, clock);
    this.#clear(observation, clock, isBlind);
  }

  /** A walker's cells last only while they are measured, since its track stands for it from then on. */
  dropTrails(walkers: Walker[], clock: number, nowNs: bigint): void {
    this.byKey.forEach((cell, key, cells) => {
      if (cell.seenAt === clock || nowNs - cell.sinceNs > MAPPING.walkers.maxCellAgeNs) return;
      if (walkers.some(({ way, radiusM }) => distanceToLeg(cell.point, ...way) < radiusM)) cells.delete(key);
    });
  }

  markSeenTops(observation: Observation, clock: number): void {
    for (const cell of this.byKey.values())
      if (cell.seenAt === clock) cell.isTopSeen ||= observation.seesTopOf(cell.point);
  }

  #add({ occupied: { points, heightsM, rangesM }, ranges: { stampNs } }: Observation, seenAt: number): void {
    for (let i = 0; i < points.length; i++) {
      const point = points[i];
      const key = cellKey(point, this.#cellM);
      const heightM = heightsM[i];
      const rangeM = rangesM[i];
      const cell = this.byKey.get(key);
      if (!cell) {
        this.byKey.set(key, {
          point,
          heightM,
          rangeM,
          seenAt,
          hits: 1,
          misses: 0,
          sinceNs: stampNs,
          isTopSeen: false,
        });
        continue;
      }
      // The top of a tall thing leaves the view as the robot comes near.
      cell.point = cell.point[2] > point[2] ? [point[0], point[1], cell.point[2]] : point;
      cell.heightM = heightM;
      cell.rangeM = rangeM;
      cell.seenAt = seenAt;
      cell.hits++;
      cell.misses = 0;
    }
  }

  #clear(observation: Observation, clock: number, isBlind: BlindArea): void {
    this.byKey.forEach((cell, key, cells) => {
      const { point, heightM, rangeM, seenAt, hits } = cell;
      if (seenAt === clock) return;
      const isOld = clock - seenAt > 1 && !isBlind(point[0], point[1]);
      const mayBeNoise = hits <= MAPPING.noise.maxHits && rangeM > MAPPING.noise.minRangeM;
      const measured = atHeight(point, surfaceZ(observation.support, point) + heightM);
      const { maxHeightM, rangeShare, missesPerHit } = MAPPING.bumps;
      if (heightM < maxHeightM && observation.showsGroundAt(measured, rangeShare * rangeM)) cell.misses++;
      const isBump = cell.misses >= missesPerHit * hits;
      if (isOld || isBump || cells.size > MAPPING.maxOccupiedCells || observation.clears(measured, rangeM, mayBeNoise))
        cells.delete(key);
    });
  }
}
