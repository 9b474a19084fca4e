// The occupancy grid around the robot: where the ground is free, and where something is in the robot's way.
import { lerp, planarDistance, plus, toSeconds, type Polygon, type Vec3 } from '../geometry/index.ts';
import type { EngineOptions, PlacedMap } from '../options.ts';
import { cellKey, groundAt, occupiedCellM, shareOf } from '../perception/index.ts';
import type { GroundCells, Observation } from '../perception/index.ts';
import { GroundMap } from './ground-map.ts';
import { isPassing, OccupiedCells, type BlindArea, type OccupiedCell } from './occupied-cells.ts';
import { barrierAt, openEndsAfter, type Barrier, type OpenEnd } from './open-ends.ts';
import { MapReader, paintMapped } from './robot-map.ts';
import { MAPPING } from './thresholds.ts';
import { Trails } from './trails.ts';

/** The grid at one time. */
export interface GridSnapshot {
  /** A point in each occupied cell, at the height of the highest thing in it. */
  readonly occupied: readonly Vec3[];
  /** Those of `occupied` that may be people, since someone has walked near them. */
  readonly amongPeople: readonly Vec3[];
  /** Those of `amongPeople` that have not stood there for long. */
  readonly passing: readonly Vec3[];
  /** Those of `occupied` that are high, or have never been seen to the top. */
  readonly walls: readonly Vec3[];
  /** With a map: those of its walls near the robot that no sensor has seen through. */
  readonly mapWalls?: readonly Vec3[];
  /** What observations have lately inferred. One alone may miss a leg, and the route would flicker with it. */
  readonly inferred: readonly Polygon[];
  /** Lines that stand for the unseen rest of walls and other large things. */
  readonly barriers: readonly Barrier[];
  /** The middle of each cell that has no ground, and of each next to one, since the rim is somewhere between the two. */
  readonly drops: readonly Vec3[];
  readonly ground: GroundCells;
  /** Nearer to the base than this, the sensor cannot see the ground. */
  readonly blindRadiusM: number;
}

/** What is known besides the main sensor's observation. */
export interface OtherSources {
  /** The newest from a lidar beside a depth camera. */
  beside?: Observation;
  map?: PlacedMap;
  /** Where people walk now. */
  walkers?: Vec3[];
}

type Floor = Omit<GridSnapshot, 'occupied' | 'amongPeople' | 'passing' | 'walls' | 'inferred'>;

const NOWHERE: BlindArea = () => false;

/** `cells` is by `cellKey`. */
function withNeighbours(cells: ReadonlyMap<number, Vec3>, cellM: number): Vec3[] {
  const all = new Map(cells);
  for (const point of cells.values()) {
    for (let i = 0; i < 9; i++) {
      const beside = plus(point, [(i % 3) - 1, Math.floor(i / 3) - 1, 0], cellM);
      all.set(cellKey(beside, cellM), beside);
    }
  }
  return [...all.values()];
}

export class OccupancyGrid {
  #grounds?: { main: GroundMap; beside?: GroundMap };
  #floor?: { stampNs: bigint; snapshot: Floor };
  #openEnds: OpenEnd[] = [];
  readonly #occupied = { main: new OccupiedCells(), beside: new OccupiedCells() };
  readonly #mapReader = new MapReader();
  readonly #trails = new Trails();
  /** Both are by `cellKey`. */
  readonly #inferred = new Map<number, { outline: Polygon; stampNs: bigint }>();
  readonly #drops = new Map<number, Vec3>();
  /** Advances with time or with driving, whichever is faster, so that a cell lives for one unit. */
  #clock = 0;
  #last?: { stampNs: bigint; base: Vec3; beside?: Observation };

  /** Nothing is forgotten within `keptRadiusM` of the base, where the sensor cannot check it. */
  update(
    observation: Observation,
    keptRadiusM: number,
    options: EngineOptions,
    others: OtherSources = {},
  ): GridSnapshot {
    const { stampNs } = observation.ranges;
    const { beside, walkers = [] } = others;
    const base = observation.fixedFromBase.translation;
    const within =
      (radiusM: number): BlindArea =>
      (x, y) =>
        (x - base[0]) ** 2 + (y - base[1]) ** 2 < radiusM ** 2;
    const isBlind = within(keptRadiusM);
    // Corners swing out where a camera does not look.
    const { rectangle, radius } = options.robot;
    const isInReach = rectangle ? within(Math.max(rectangle.frontM, rectangle.backM) + radius) : NOWHERE;
    const cellM = occupiedCellM(options);
    const isBesideNew = beside && beside !== this.#last?.beside;
    this.#advanceClock(stampNs, base, options);
    this.#last = { stampNs, base, beside };
    this.#occupied.main.update(observation, cellM, this.#clock, isBlind);
    this.#trails.noteWalkers(walkers, stampNs);
    this.#trails.dropFrom(this.#occupied.main.byKey, observation, { isBlind, isInReach });
    if (isBesideNew) {
      this.#occupied.beside.update(beside, cellM, this.#clock, NOWHERE);
      this.#trails.dropFrom(this.#occupied.beside.byKey, beside, { isBlind: NOWHERE, isInReach });
    }
    this.#updateInferred(observation);
    // A new cell size, from a new robot.radius, starts the ground again.
    if (this.#grounds?.main.cellM !== cellM) {
      this.#grounds = { main: new GroundMap(cellM) };
      this.#floor = undefined;
    }
    if (!this.#floor || stampNs - this.#floor.stampNs >= MAPPING.groundPeriodNs) {
      this.#occupied.main.markSeenTops(observation, this.#clock);
      this.#floor = { stampNs, snapshot: this.#observeFloor(observation, others, isBlind, options.robot.radius) };
    }
    return this.#snapshot();
  }

  #snapshot(): GridSnapshot {
    const { main, beside } = this.#occupied;
    const occupied: Vec3[] = [];
    const amongPeople: Vec3[] = [];
    const passing: Vec3[] = [];
    const walls: Vec3[] = [];
    const wallZ = this.#last!.base[2] + MAPPING.walls.minHeightM;
    function add(cell: OccupiedCell): void {
      occupied.push(cell.point);
      if (cell.isAmongPeople) amongPeople.push(cell.point);
      if (isPassing(cell)) passing.push(cell.point);
    }
    for (const cell of main.byKey.values()) {
      add(cell);
      if (!cell.isTopSeen || cell.point[2] > wallZ) walls.push(cell.point);
    }
    for (const [key, cell] of beside.byKey) if (!main.byKey.has(key)) add(cell);
    const inferred = Array.from(this.#inferred.values(), ({ outline }) => outline);
    return { ...this.#floor!.snapshot, occupied, amongPeople, passing, walls, inferred };
  }

  #updateInferred({ inferred, ranges }: Observation): void {
    const { cellM, keptNs, maxEmptyShare } = MAPPING.inferred;
    const { stampNs } = ranges;
    for (const outline of inferred)
      this.#inferred.set(cellKey(lerp(outline[0], outline[2], 0.5), cellM), { outline, stampNs });
    const probe = ranges.probe();
    for (const [key, old] of this.#inferred)
      if (stampNs - old.stampNs > keptNs || shareOf('empty', old.outline, probe) > maxEmptyShare)
        this.#inferred.delete(key);
  }

  #advanceClock(stampNs: bigint, base: Vec3, { memory }: EngineOptions): void {
    const last = this.#last ?? { stampNs, base };
    const byTime = toSeconds(stampNs - last.stampNs) / memory.duration;
    this.#clock += Math.max(byTime, planarDistance(base, last.base) / MAPPING.maxDrivenM, Number.EPSILON * 1e3);
  }

  #observeFloor(observation: Observation, { beside, map }: OtherSources, isBlind: BlindArea, radiusM: number): Floor {
    const grounds = this.#grounds!;
    const base = observation.fixedFromBase.translation;
    if (beside) grounds.beside ??= new GroundMap(grounds.main.cellM);
    for (const one of Object.values(grounds)) {
      one.centreOn(base);
      one.forget(this.#clock, isBlind);
    }
    const { drops, nearestM } = grounds.main.update(observation, this.#clock);
    const ground = grounds.main.snapshot();
    if (beside) {
      grounds.beside!.update(beside, this.#clock);
      grounds.beside!.fillUnseen(ground);
    }
    // What the sensors see wins over the map, and so does the place where the robot stands.
    const isFree = ({ 0: x, 1: y }: Vec3): boolean =>
      groundAt(grounds.main, x, y) === 'seen' ||
      (grounds.beside !== undefined && groundAt(grounds.beside, x, y) === 'seen') ||
      (x - base[0]) ** 2 + (y - base[1]) ** 2 < radiusM ** 2;
    const mapWalls = map && this.#mapReader.wallsNear(base, map, ground.cellM).filter((point) => !isFree(point));
    if (map) paintMapped(ground, map);

    for (const point of drops) this.#drops.set(cellKey(point, ground.cellM), point);
    for (const [key, [x, y]] of this.#drops) if (groundAt(ground, x, y) !== 'missing') this.#drops.delete(key);
    this.#openEnds = openEndsAfter(this.#openEnds, observation)
      .filter(({ at }) => this.#occupied.main.standsAt(at))
      .filter((end) => barrierAt(end, ground));
    return {
      drops: withNeighbours(this.#drops, ground.cellM),
      barriers: this.#openEnds.map((end) => barrierAt(end, ground)!),
      ground,
      mapWalls,
      blindRadiusM: Math.min(nearestM, observation.blindRadiusM ?? 0),
    };
  }
}
