// The occupancy grid around the robot: where the ground is free, and where something is in the robot's way.
import { atHeight, lerp, planarDistance, surfaceZ, toSeconds, type Polygon, type Vec3 } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import { cellKey, groundAt, occupiedCellM, type GroundCells, type Observation } from '../perception/index.ts';
import { GroundMap } from './ground-map.ts';
import { barrierAt, openEndsAfter, type Barrier, type OpenEnd } from './open-ends.ts';
import { MAPPING } from './thresholds.ts';

/** The grid at one time. */
export interface GridSnapshot {
  /** A point in each occupied cell, at the height of the highest thing in it. */
  readonly occupied: readonly Vec3[];
  /** Those of `occupied` that have only just become so. */
  readonly fresh: readonly Vec3[];
  /** Those of `occupied` that are high, or have never been seen to the top. */
  readonly walls: readonly Vec3[];
  /** What observations have lately inferred. One alone may miss a leg, and the route would flicker with it. */
  readonly inferred: readonly Polygon[];
  /** Lines that stand for the unseen rest of walls and other large things. */
  readonly barriers: readonly Barrier[];
  /** The middle of each cell that has no ground. */
  readonly drops: readonly Vec3[];
  readonly ground: GroundCells;
  /** Nearer to the base than this, the sensor cannot see the ground. */
  readonly blindRadiusM: number;
}

/**
 * A cell keeps one measured point, and is cleared only by a ray through that point. So a ray that passes under a table
 * top or over a book clears neither.
 */
interface OccupiedCell {
  point: Vec3;
  /** Of the measured point, over the ground. */
  heightM: number;
  rangeM: number;
  seenAt: number;
  hits: number;
  /** The frames since the last hit that have shown bare ground in its place. */
  misses: number;
  sinceNs: bigint;
  isTopSeen: boolean;
}

type Floor = Omit<GridSnapshot, 'occupied' | 'fresh' | 'walls' | 'inferred'>;

export class OccupancyGrid {
  #ground?: GroundMap;
  #floor?: { stampNs: bigint; snapshot: Floor };
  #openEnds: OpenEnd[] = [];
  /** All three are by `cellKey`. */
  readonly #inferred = new Map<number, { outline: Polygon; stampNs: bigint }>();
  readonly #occupied = new Map<number, OccupiedCell>();
  readonly #drops = new Map<number, Vec3>();
  /** Advances with time or with driving, whichever is faster, so that a cell lives for one unit. */
  #clock = 0;
  #last?: { stampNs: bigint; base: Vec3 };

  /** Nothing is forgotten within `keptRadiusM` of the base, where the sensor cannot check it. */
  update(observation: Observation, keptRadiusM: number, options: EngineOptions): GridSnapshot {
    const { stampNs } = observation.ranges;
    const base = observation.fixedFromBase.translation;
    const isBlind = (x: number, y: number): boolean => (x - base[0]) ** 2 + (y - base[1]) ** 2 < keptRadiusM ** 2;
    this.#advanceClock(stampNs, base, options);
    const ground = this.#groundWith(occupiedCellM(options));
    this.#addOccupied(observation, ground.cellM);
    this.#clearOccupied(observation, isBlind);
    this.#updateInferred(observation);
    if (!this.#floor || stampNs - this.#floor.stampNs >= MAPPING.groundPeriodNs) {
      ground.centreOn(base);
      ground.forget(this.#clock, isBlind);
      this.#markSeenTops(observation);
      this.#floor = { stampNs, snapshot: this.#observeGround(ground, observation) };
    }
    return this.#snapshot();
  }

  #snapshot(): GridSnapshot {
    const occupied: Vec3[] = [];
    const fresh: Vec3[] = [];
    const freshFromNs = this.#last!.stampNs - MAPPING.freshNs;
    const walls: Vec3[] = [];
    const wallZ = this.#last!.base[2] + MAPPING.walls.minHeightM;
    for (const { point, sinceNs, isTopSeen } of this.#occupied.values()) {
      occupied.push(point);
      if (sinceNs > freshFromNs) fresh.push(point);
      if (!isTopSeen || point[2] > wallZ) walls.push(point);
    }
    const inferred = Array.from(this.#inferred.values(), ({ outline }) => outline);
    return { ...this.#floor!.snapshot, occupied, fresh, walls, inferred };
  }

  #updateInferred({ inferred, ranges: { stampNs } }: Observation): void {
    const { cellM, keptNs } = MAPPING.inferred;
    for (const outline of inferred)
      this.#inferred.set(cellKey(lerp(outline[0], outline[2], 0.5), cellM), { outline, stampNs });
    for (const [key, old] of this.#inferred) if (stampNs - old.stampNs > keptNs) this.#inferred.delete(key);
  }

  #markSeenTops(observation: Observation): void {
    for (const cell of this.#occupied.values())
      if (cell.seenAt === this.#clock) cell.isTopSeen ||= observation.seesTopOf(cell.point);
  }

  #advanceClock(stampNs: bigint, base: Vec3, { memory }: EngineOptions): void {
    const last = this.#last ?? { stampNs, base };
    const byTime = toSeconds(stampNs - last.stampNs) / memory.duration;
    this.#clock += Math.max(byTime, planarDistance(base, last.base) / MAPPING.maxDrivenM, Number.EPSILON * 1e3);
    this.#last = { stampNs, base };
  }

  #observeGround(ground: GroundMap, observation: Observation): Floor {
    const { drops, nearestM } = ground.update(observation, this.#clock);
    for (const point of drops) this.#drops.set(cellKey(point, ground.cellM), point);
    for (const [key, [x, y]] of this.#drops) if (groundAt(ground, x, y) !== 'missing') this.#drops.delete(key);
    this.#openEnds = openEndsAfter(this.#openEnds, observation)
      .filter(({ at }) => this.#occupied.has(cellKey(at, ground.cellM)))
      .filter((end) => barrierAt(end, ground));
    return {
      drops: [...this.#drops.values()],
      barriers: this.#openEnds.map((end) => barrierAt(end, ground)!),
      ground: ground.snapshot(),
      blindRadiusM: Math.min(nearestM, observation.blindRadiusM ?? 0),
    };
  }

  /** A new cell size, from a new robot.radius, keeps the occupied cells and starts the ground again. */
  #groundWith(cellM: number): GroundMap {
    if (this.#ground?.cellM === cellM) return this.#ground;
    const cells = [...this.#occupied.values()];
    this.#occupied.clear();
    this.#floor = undefined;
    for (const cell of cells) this.#occupied.set(cellKey(cell.point, cellM), cell);
    return (this.#ground = new GroundMap(cellM));
  }

  #addOccupied({ occupied: { points, heightsM, rangesM } }: Observation, cellM: number): void {
    const cells = this.#occupied;
    const seenAt = this.#clock;
    for (let i = 0; i < points.length; i++) {
      const point = points[i];
      const key = cellKey(point, cellM);
      const heightM = heightsM[i];
      const rangeM = rangesM[i];
      const cell = cells.get(key);
      if (!cell) {
        cells.set(key, {
          point,
          heightM,
          rangeM,
          seenAt,
          hits: 1,
          misses: 0,
          sinceNs: this.#last!.stampNs,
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

  #clearOccupied(observation: Observation, isBlind: (x: number, y: number) => boolean): void {
    this.#occupied.forEach((cell, key, cells) => {
      const { point, heightM, rangeM, seenAt, hits } = cell;
      if (seenAt === this.#clock) return;
      const isOld = this.#clock - seenAt > 1 && !isBlind(point[0], point[1]);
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
