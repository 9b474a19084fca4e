// The world model: the tracks and the occupancy grid as they were at one frame.
import type { Fault } from '../contracts/fault.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { EngineOptions } from '../options.ts';
import type { Frame } from '../perception/frame.ts';
import { bareFloor, type Observation } from '../perception/perceive.ts';
import type { Segment } from '../perception/segment.ts';
import type { Sweep } from '../perception/sweep.ts';
import { firstFix } from '../tracking/floor-fix.ts';
import { startTrack, type Track } from '../tracking/track.ts';
import { Tracker, type Retention, type Tracks } from '../tracking/tracker.ts';
import { groundIndexAt, GROUNDS, type Ground } from './ground-map.ts';
import { OccupancyGrid, type GridSnapshot } from './occupancy-grid.ts';
import { MAPPING } from './thresholds.ts';

/** Never changed, so a slow question can keep the model of the frame that it is about. */
export interface WorldModel extends Tracks, GridSnapshot, Readonly<Omit<Observation, keyof GridSnapshot>> {
  readonly frame: Frame;
  /** Set if the frame has no usable depth. Nothing then has a position. */
  readonly noDepth?: Fault;
  /** The newest sweep of a lidar, if there is one. It fills the grid in place of depth. */
  readonly sweep?: Sweep;
  groundAt(point: Vec3): Ground;
}

/** A search's own copy of a world model. Its changes also reach the newest model. */
export interface WorldDraft extends WorldModel {
  /** Replaces tracks by new ones, made from segments of this frame. Returns their ids. */
  replaceTracks(ids: number[], segments: Segment[], newIds?: number[]): number[];
  /** For a thing that depth does not show: this frame shows that it is still there. */
  confirmTrack(id: number, changes?: Partial<Track>): void;
}

export function worldOfPicture(frame: Frame, noDepth: Fault): WorldModel {
  const ground = { cellM: 1, side: 0, firstColumn: 0, firstRow: 0, cells: new Uint8Array() };
  const grid = { ground, fresh: [], walls: [], barriers: [] };
  return { ...bareFloor(frame), ...grid, frame, noDepth, tracks: [], visible: new Map(), groundAt: () => 'unseen' };
}

const groundIn =
  ({ ground }: GridSnapshot) =>
  ([x, y]: Vec3): Ground =>
    GROUNDS[groundIndexAt(ground, x, y)];

/** Feeds each frame to the tracker and the grid, and holds the newest world model. */
export class WorldMemory {
  readonly #tracker = new Tracker();
  #grid?: OccupancyGrid;
  #world?: WorldModel;
  /** Sweeps may come before the first frame. */
  #swept?: { sweep: Sweep; tracks: Track[] };

  get world(): WorldModel | undefined {
    return this.#world;
  }

  clear(): void {
    this.#world = this.#grid = this.#swept = undefined;
    this.#tracker.forgetFrames();
  }

  update(frame: Frame, observation: Observation, keep: Omit<Retention, 'blindRadiusM'>, options: EngineOptions): void {
    const { robot, memory } = options;
    const isMobile = robot.kind === 'mobile' && frame.body !== undefined;
    const blindRadiusM = isMobile ? Math.max(MAPPING.minBlindRadiusM, observation.blindRadiusM) + robot.radius : 0;
    const known = this.#world?.tracks ?? this.#swept?.tracks ?? [];
    const tracks = this.#tracker.update(known, frame, observation, { ...keep, blindRadiusM }, memory);

    const grid = (this.#grid ??= new OccupancyGrid()).update(frame, observation, blindRadiusM, options);

    const { assumed = false } = observation;
    const sweep = assumed ? this.#swept?.sweep : undefined;
    const support = sweep ? { ...observation.support, offset: sweep.floorZ } : observation.support;
    const groundAt = assumed && !sweep ? (): Ground => 'seen' : groundIn(grid);
    this.#world = { ...observation, ...tracks, ...grid, frame, assumed, sweep, support, groundAt };
  }

  /** One that is no newer than the last is ignored. */
  addSweep(sweep: Sweep, options: EngineOptions): void {
    if (this.#swept && sweep.stampNs <= this.#swept.sweep.stampNs) return;
    const tracks = this.#tracker.follow(this.#world?.tracks ?? [], sweep);
    const grid = (this.#grid ??= new OccupancyGrid()).addSweep(sweep, options);
    this.#swept = { sweep, tracks };
    this.#world &&= { ...this.#world, ...grid, tracks, sweep, groundAt: groundIn(grid) };
  }

  draftOf(world: WorldModel): WorldDraft {
    const { frame } = world;
    const change = (changed: (model: WorldModel) => Partial<Tracks>): void => {
      Object.assign(draft, changed(draft));
      this.#world &&= { ...this.#world, ...changed(this.#world) };
    };
    const draft: WorldDraft = {
      ...world,
      replaceTracks: (ids, segments, newIds = segments.map(() => this.#tracker.newId())) => {
        const added = segments.map((segment, i) => ({
          ...startTrack(newIds[i], segment, frame.stampNs),
          isPart: true,
          isConfirmed: true,
          fix: segment.placedBy === 'floor' ? firstFix(segment, frame.fixedFromOptical.translation) : undefined,
        }));
        change((model) => {
          const visible = new Map([...model.visible].filter(([id]) => !ids.includes(id)));
          if (model.frame === frame) for (const [i, id] of newIds.entries()) visible.set(id, segments[i]);
          return { tracks: [...model.tracks.filter(({ id }) => !ids.includes(id)), ...added], visible };
        });
        return newIds;
      },
      confirmTrack: (id, changes) =>
        change(({ tracks }) => ({
          tracks: tracks.map((track) =>
            track.id === id ? { ...track, lastSeenNs: frame.stampNs, misses: 0, ...changes } : track,
          ),
        })),
    };
    return draft;
  }
}
