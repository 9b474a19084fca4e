// The world model: the tracks and the occupancy grid as they were at one frame.
import type { Fault } from '../contracts/fault.ts';
import { planarDistance } from '../geometry/planar.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { EngineOptions } from '../options.ts';
import type { Frame } from '../perception/frame.ts';
import { bareFloor, occupiedCellM, type Observation } from '../perception/perceive.ts';
import type { Segment } from '../perception/segment.ts';
import { sightOf, startTrack } from '../tracking/track.ts';
import { Tracker, type Retention, type Tracks } from '../tracking/tracker.ts';
import { OccupancyGrid, type Ground } from './occupancy-grid.ts';
import { MAPPING } from './thresholds.ts';

/** Never changed, so a slow question can keep the model of the frame that it is about. */
export interface WorldModel extends Tracks, Readonly<Omit<Observation, 'drops'>> {
  readonly frame: Frame;
  /** Set if the frame has no usable depth. Nothing then has a position. */
  readonly noDepth?: Fault;
  groundAt(point: Vec3): Ground;
}

/** A search's own copy of a world model. Its changes also reach the newest model. */
export interface WorldDraft extends WorldModel {
  /** Replaces tracks by new ones, made from segments of this frame. Returns their ids. */
  replaceTracks(ids: number[], segments: Segment[], newIds?: number[]): number[];
  /** For a thing that depth does not show: this frame shows that it is still there. */
  confirmTrack(id: number): void;
}

export function worldOfPicture(frame: Frame, noDepth: Fault): WorldModel {
  return { ...bareFloor(frame), frame, noDepth, tracks: [], visible: new Map(), groundAt: () => 'unseen' };
}

/** Feeds each frame to the tracker and the grid, and holds the newest world model. */
export class WorldMemory {
  readonly #tracker = new Tracker();
  #grid?: OccupancyGrid;
  #world?: WorldModel;

  get world(): WorldModel | undefined {
    return this.#world;
  }

  clear(): void {
    this.#world = this.#grid = undefined;
  }

  update(frame: Frame, observation: Observation, keep: Omit<Retention, 'blindRadiusM'>, options: EngineOptions): void {
    const { robot, memory } = options;
    const isMobile = robot.kind === 'mobile' && frame.body !== undefined;
    const blindRadiusM = isMobile ? Math.max(MAPPING.minBlindRadiusM, observation.blindRadiusM) + robot.radius : 0;
    const known = this.#world?.tracks ?? [];
    const tracks = this.#tracker.update(known, frame, observation, { ...keep, blindRadiusM }, memory);

    const grid = (this.#grid ??= new OccupancyGrid());
    const isHidden = (point: Vec3): boolean => planarDistance(point, frame.fixedFromBase.translation) < blindRadiusM;
    grid.resize(occupiedCellM(options));
    grid.update(sightOf(frame), observation, memory.duration, isHidden);

    const { assumed = false } = observation;
    const groundAt = (point: Vec3): Ground => (assumed ? 'seen' : grid.groundAt(point));
    this.#world = { ...observation, ...tracks, frame, assumed, occupied: grid.occupied, groundAt };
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
        const added = segments.map((segment, i) => startTrack(newIds[i], segment, sightOf(frame), true));
        change((model) => {
          const visible = new Map([...model.visible].filter(([id]) => !ids.includes(id)));
          if (model.frame === frame) for (const [i, id] of newIds.entries()) visible.set(id, segments[i]);
          return { tracks: [...model.tracks.filter(({ id }) => !ids.includes(id)), ...added], visible };
        });
        return newIds;
      },
      confirmTrack: (id) =>
        change(({ tracks }) => ({
          tracks: tracks.map((track) => (track.id === id ? { ...track, lastSeenNs: frame.stampNs } : track)),
        })),
    };
    return draft;
  }
}
