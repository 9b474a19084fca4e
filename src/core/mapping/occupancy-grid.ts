// The occupancy grid around the robot: where the ground is free, and where something is in the robot's way.
import { planarDistance } from '../geometry/planar.ts';
import { plus, UP, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import type { EngineOptions } from '../options.ts';
import type { View } from '../perception/frame.ts';
import { cellKey, occupiedCellM, type Observation } from '../perception/perceive.ts';
import { surfaceZ } from '../perception/plane.ts';
import { DepthProbe } from '../perception/probe.ts';
import { SURFACE } from '../perception/scan.ts';
import { seesThrough, type Sweep } from '../perception/sweep.ts';
import { groundIndexAt, GroundMap, GROUNDS, type GroundCells } from './ground-map.ts';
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
  /** Lines that stand for the unseen rest of walls and other large things. */
  readonly barriers: readonly Barrier[];
  /** The middle of each cell that has no ground. */
  readonly drops: readonly Vec3[];
  readonly ground: GroundCells;
  /** Nearer to the base than this, the camera cannot see the ground. */
  readonly blindRadiusM: number;
}

/**
 * A cell keeps one measured point, and is cleared only by a ray through that point. So a ray that passes under a table
 * top or over a book clears neither.
 */
interface OccupiedCell {
  point: Vec3;
  /** Of the measured point: above the floor for a camera, and in the fixed frame for a lidar. */
  heightM: number;
  rangeM: number;
  seenAt: number;
  sinceNs: bigint;
  isTopSeen: boolean;
}

type Floor = Omit<GridSnapshot, 'occupied' | 'fresh' | 'walls'>;

type Measured = [heightM: number, rangeM: number];

/** Whether the frame shows that a cell's point is no longer there. */
function clearingTest(view: View, { support, scan }: Observation): (cell: OccupiedCell) => boolean {
  const probe = new DepthProbe(view);
  const around = [0, -1, 1, -view.depth.columns, view.depth.columns];
  const isGround = (offset: number): boolean => scan?.surfaces[probe.cell + offset] === SURFACE.ground;
  return ({ point, heightM, rangeM }) => {
    if (probe.test([point[0], point[1], surfaceZ(support, point) + heightM]) === 'empty') return true;
    // Behind a low point the ground is too near to tell by depth.
    return probe.cell >= 0 && probe.rangeM < MAPPING.clearingRangeShare * rangeM && around.every(isGround);
  };
}

export class OccupancyGrid {
  #ground?: GroundMap;
  #floor?: { stampNs: bigint; snapshot: Floor };
  #openEnds: OpenEnd[] = [];
  /** Both are by `cellKey`. */
  readonly #occupied = new Map<number, OccupiedCell>();
  readonly #drops = new Map<number, Vec3>();
  /** Advances with time or with driving, whichever is faster, so that a cell lives for one unit. */
  #clock = 0;
  #last?: { stampNs: bigint; base: Vec3 };

  /** Nothing is forgotten within `keptRadiusM` of the base, where the camera cannot check it. */
  update(view: View, observation: Observation, keptRadiusM: number, options: EngineOptions): GridSnapshot {
    const base = view.fixedFromBase.translation;
    this.#advanceClock(view.stampNs, base, options);
    const isBlind = (x: number, y: number): boolean => (x - base[0]) ** 2 + (y - base[1]) ** 2 < keptRadiusM ** 2;

    const ground = this.#groundWith(occupiedCellM(options));
    const { occupied, scan, support } = observation;
    const measured = (i: number): Measured =>
      scan ? [scan.heightsM[i], scan.rangesM[i]] : [occupied[i][2] - surfaceZ(support, occupied[i]), 0];
    if (!observation.assumed)
      this.#updateOccupied(occupied, measured, ground.cellM, clearingTest(view, observation), isBlind);
    if (!this.#floor || (!observation.assumed && view.stampNs - this.#floor.stampNs >= MAPPING.groundPeriodNs)) {
      ground.centreOn(base);
      ground.forget(this.#clock, isBlind);
      this.#markSeenTops(view);
      this.#floor = { stampNs: view.stampNs, snapshot: this.#observeGround(ground, view, observation) };
    }
    return this.#snapshot();
  }

  /** A lidar looks all round, so it keeps nothing that it cannot check. */
  addSweep(sweep: Sweep, options: EngineOptions): GridSnapshot {
    const base = sweep.fixedFromBase.translation;
    this.#advanceClock(sweep.stampNs, base, options);
    const ground = this.#groundWith(occupiedCellM(options));
    const isCleared = ({ point, heightM }: OccupiedCell): boolean => seesThrough(sweep, [point[0], point[1], heightM]);
    this.#updateOccupied(
      sweep.occupied,
      (i) => [sweep.occupied[i][2], 0],
      ground.cellM,
      isCleared,
      () => false,
    );
    ground.centreOn(base);
    ground.forget(this.#clock, () => false);
    ground.observeRays(sweep, this.#clock);
    this.#floor = {
      stampNs: sweep.stampNs,
      snapshot: { drops: [], barriers: [], ground: ground.snapshot(), blindRadiusM: 0 },
    };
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
    return { ...this.#floor!.snapshot, occupied, fresh, walls };
  }

  #markSeenTops(view: View): void {
    const probe = new DepthProbe(view);
    for (const cell of this.#occupied.values()) {
      if (cell.isTopSeen || cell.seenAt !== this.#clock) continue;
      cell.isTopSeen = probe.locate(plus(cell.point, UP, MAPPING.walls.aboveM)) >= 0;
    }
  }

  #advanceClock(stampNs: bigint, base: Vec3, { memory }: EngineOptions): void {
    const last = this.#last ?? { stampNs, base };
    if (stampNs < last.stampNs) return;
    const byTime = toSeconds(stampNs - last.stampNs) / memory.duration;
    this.#clock += Math.max(byTime, planarDistance(base, last.base) / MAPPING.maxDrivenM, Number.EPSILON * 1e3);
    this.#last = { stampNs, base };
  }

  #observeGround(ground: GroundMap, view: View, { scan, support, blindRadiusM, occupied }: Observation): Floor {
    const { drops = [], nearestM = 0 } = scan ? ground.observe(view, support, scan.surfaces, this.#clock) : {};
    for (const point of drops) this.#drops.set(cellKey(point, ground.cellM), point);
    for (const [key, [x, y]] of this.#drops)
      if (GROUNDS[groundIndexAt(ground, x, y)] !== 'missing') this.#drops.delete(key);
    this.#openEnds = openEndsAfter(this.#openEnds, view, occupied)
      .filter(({ at }) => this.#occupied.has(cellKey(at, ground.cellM)))
      .filter((end) => barrierAt(end, ground));
    return {
      drops: [...this.#drops.values()],
      barriers: this.#openEnds.map((end) => barrierAt(end, ground)!),
      ground: ground.snapshot(),
      blindRadiusM: Math.min(nearestM, blindRadiusM),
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

  #updateOccupied(
    occupied: Vec3[],
    measured: (index: number) => Measured,
    cellM: number,
    isCleared: (cell: OccupiedCell) => boolean,
    isBlind: (x: number, y: number) => boolean,
  ): void {
    const [cells, seenAt] = [this.#occupied, this.#clock];
    for (let i = 0; i < occupied.length; i++) {
      const point = occupied[i];
      const key = cellKey(point, cellM);
      const { 0: heightM, 1: rangeM } = measured(i);
      const cell = cells.get(key);
      if (!cell) {
        cells.set(key, { point, heightM, rangeM, seenAt, sinceNs: this.#last!.stampNs, isTopSeen: false });
        continue;
      }
      // The top of a tall thing leaves the view as the robot comes near.
      cell.point = cell.point[2] > point[2] ? [point[0], point[1], cell.point[2]] : point;
      cell.heightM = heightM;
      cell.rangeM = rangeM;
      cell.seenAt = seenAt;
    }
    cells.forEach((cell, key) => {
      if (cell.seenAt === seenAt) return;
      const isOld = seenAt - cell.seenAt > 1 && !isBlind(cell.point[0], cell.point[1]);
      if (isOld || cells.size > MAPPING.maxOccupiedCells || isCleared(cell)) cells.delete(key);
    });
  }
}
