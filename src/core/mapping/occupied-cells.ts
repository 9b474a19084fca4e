// The cells that one sensor has shown to be occupied. Each sensor has its own, so none clears what only another can see.
import { atHeight, plus, surfaceZ, type Vec3 } from '../geometry/index.ts';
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
  firstSeenNs: bigint;
  lastSeenNs: bigint;
  isTopSeen: boolean;
  /** Someone has walked near it, so it may be a person too. */
  isAmongPeople: boolean;
  /** It would show again from any distance, once the robot faces it. */
  showsFromNear?: boolean;
  /** It could be hit before it shows again, so it counts as standing, however briefly it was seen. */
  isKept?: boolean;
  /** Since when the sensor has looked there and got no return. */
  blankSinceNs?: bigint;
}

/** It may be a person who has not stopped there, even one whose motion no track has shown yet. */
export const isPassing = ({ isAmongPeople, isKept, firstSeenNs, lastSeenNs }: OccupiedCell): boolean =>
  isAmongPeople && !isKept && lastSeenNs - firstSeenNs < MAPPING.people.standsNs;

export const measuredPointOf = ({ point, heightM }: OccupiedCell, { support }: Observation): Vec3 =>
  atHeight(point, surfaceZ(support, point) + heightM);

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

  /** Whether the point's cell is occupied by something that stands. Noise adds new cells beside such a thing. */
  standsAt(point: Vec3): boolean {
    const cellAt = (i: number): OccupiedCell | undefined =>
      this.byKey.get(cellKey(plus(point, [(i % 3) - 1, Math.floor(i / 3) - 1, 0], this.#cellM), this.#cellM));
    const around = Array.from({ length: 9 }, (_, i) => cellAt(i));
    return around[4] !== undefined && around.some((cell) => cell && !isPassing(cell));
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
          firstSeenNs: stampNs,
          lastSeenNs: stampNs,
          isAmongPeople: false,
          isTopSeen: false,
        });
        continue;
      }
      // The top of a tall thing leaves the view as the robot comes near.
      cell.point = cell.point[2] > point[2] ? [point[0], point[1], cell.point[2]] : point;
      cell.heightM = heightM;
      cell.rangeM = rangeM;
      cell.seenAt = seenAt;
      cell.lastSeenNs = stampNs;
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
      const measured = measuredPointOf(cell, observation);
      const { maxHeightM, rangeShare, missesPerHit } = MAPPING.bumps;
      if (heightM < maxHeightM && observation.showsGroundAt(measured, rangeShare * rangeM)) cell.misses++;
      const isBump = cell.misses >= missesPerHit * hits;
      if (isOld || isBump || cells.size > MAPPING.maxOccupiedCells || observation.clears(measured, rangeM, mayBeNoise))
        cells.delete(key);
    });
  }
}
