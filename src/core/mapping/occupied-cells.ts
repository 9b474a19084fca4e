// The cells that one sensor has shown to be occupied. Each sensor has its own, so none clears what only another can see.
import { atHeight, once, planarDistance, plus, surfaceZ, type Vec3 } from '../geometry/index.ts';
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
  isOfHighThing?: boolean;
  /** Since when the sensor has looked there and got no return. */
  blankSinceNs?: bigint;
}

const { nearM, standsNs, missedNs, blankNs, minHeightM, columnM } = MAPPING.people;
const columnKey = (point: Vec3): number => cellKey(point, columnM);

/** It may be a person who has not stopped there, even one whose motion no track has shown yet. */
export const isPassing = ({ isAmongPeople, firstSeenNs, lastSeenNs }: OccupiedCell): boolean =>
  isAmongPeople && lastSeenNs - firstSeenNs < standsNs;

const measuredPointOf = ({ point, heightM }: OccupiedCell, { support }: Observation): Vec3 =>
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

  /**
   * In open space nothing is seen behind the place that a person has left, and a camera soon looks elsewhere. So a cell
   * among people takes less to clear.
   */
  dropTrails(walked: Vec3[], observation: Observation, isBlind: BlindArea): void {
    const { stampNs, fixedFromSensor } = observation.ranges;
    const probe = observation.ranges.probe();
    const floorZ = observation.fixedFromBase.translation[2];
    const highThings = once(
      () => new Set(observation.occupied.points.filter((point) => point[2] > floorZ + minHeightM).map(columnKey)),
    );
    this.byKey.forEach((cell, key, cells) => {
      const { point, lastSeenNs, rangeM } = cell;
      cell.isAmongPeople ||= walked.some((place) => planarDistance(place, point) < nearM);
      if (!cell.isAmongPeople) return;
      cell.isOfHighThing ||= lastSeenNs === stampNs && highThings().has(columnKey(point));
      // A dark thing may give a return only from near.
      const isInRange = planarDistance(point, fixedFromSensor.translation) < MAPPING.people.rangeShare * rangeM;
      const isBlank = lastSeenNs < stampNs && isInRange && probe.test(measuredPointOf(cell, observation)) === 'blank';
      cell.blankSinceNs = isBlank ? (cell.blankSinceNs ?? stampNs) : undefined;
      const hasLeft = isBlank && stampNs - cell.blankSinceNs! >= blankNs;
      const hasPassed = isPassing(cell) && stampNs - lastSeenNs > missedNs;
      // A low thing that is too near would not show again, so it is taken to stand.
      if (hasPassed && isBlind(point[0], point[1]) && !cell.isOfHighThing) cell.firstSeenNs = lastSeenNs - standsNs;
      else if (hasLeft || hasPassed) cells.delete(key);
    });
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
