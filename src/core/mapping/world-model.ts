// The world model: the tracks and the occupancy grid, with the newest picture.
import type { Fault, PixelBox } from '../contracts/index.ts';
import { type PlaneFit, type Vec3 } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import { groundAt, observeNothing } from '../perception/index.ts';
import type { Frame, Ground, Observation, Segment } from '../perception/index.ts';
import {
  isLostInPlace,
  isWalking,
  outlined,
  surfaceOf,
  Tracker,
  withAdoption,
  type Retention,
  type Track,
  type Tracks,
} from '../tracking/index.ts';
import { OccupancyGrid, type GridSnapshot, type OtherSources } from './occupancy-grid.ts';
import { MAPPING } from './thresholds.ts';

type Visible = Segment & { pixelBox: PixelBox };

/** Never changed, so a slow question can keep the model of the frame that it is about. */
export interface WorldModel extends Tracks, GridSnapshot {
  readonly frame: Frame;
  readonly support: PlaneFit;
  /** Those of `segments` whose place in the picture is known. */
  readonly visible: ReadonlyMap<number, Visible>;
  groundAt(point: Vec3): Ground;
}

type Measured = Tracks & GridSnapshot;

function worldOf(measured: Measured, frame: Frame): WorldModel {
  const isVisible = (entry: [number, Segment]): entry is [number, Visible] => entry[1].pixelBox !== undefined;
  return {
    ...measured,
    frame,
    support: measured.observation.support,
    visible: new Map(measured.segments.entries().filter(isVisible)),
    groundAt: ([x, y]) => groundAt(measured.ground, x, y),
  };
}

function withTrack(known: Measured, id: number, revise: (track: Track) => Track | undefined): Measured {
  return { ...known, tracks: known.tracks.flatMap((track) => (track.id === id ? (revise(track) ?? []) : track)) };
}

const walkersAmong = ({ tracks, segments }: Tracks): Vec3[] =>
  tracks.filter((track) => isWalking(track) && segments.has(track.id)).map(({ box }) => box.centre);

/** For a picture with no ranges, in which nothing has a position. */
export function worldOfPicture(frame: Frame, cause: Fault): WorldModel {
  const ground = { cellM: 1, side: 0, firstColumn: 0, firstRow: 0, cells: new Uint8Array() };
  const grid = {
    ground,
    occupied: [],
    amongPeople: [],
    passing: [],
    walls: [],
    barriers: [],
    inferred: [],
    drops: [],
    blindRadiusM: 0,
  };
  return worldOf({ ...grid, observation: observeNothing(frame, cause), tracks: [], segments: new Map() }, frame);
}

/** Feeds each observation to the tracker and the grid, and holds the newest world model. */
export class WorldMemory {
  #tracker = new Tracker();
  #grid = new OccupancyGrid();
  /** A sensor may measure before the first frame has come. */
  #measured?: Measured;
  #world?: WorldModel;
  /** They join the grid with the main sensor's next observation. */
  readonly others: OtherSources = {};

  get world(): WorldModel | undefined {
    return this.#world;
  }

  /** A copy to adopt things in, which leaves this memory as it is. Its new ids are not used here. */
  fork(): WorldMemory {
    const copy = new WorldMemory();
    copy.#tracker = this.#tracker;
    copy.#measured = this.#measured;
    copy.#world = this.#world;
    return copy;
  }

  clear(): void {
    this.#measured = undefined;
    this.#world = undefined;
    this.#grid = new OccupancyGrid();
    this.others.beside = this.others.map = undefined;
    this.#tracker.forgetFrames();
  }

  /** An observation that is no newer than the last adds only its frame, if it has one. */
  update(observation: Observation, keep: Omit<Retention, 'blindRadiusM'>, options: EngineOptions, frame?: Frame): void {
    const last = this.#measured;
    if (last && observation.ranges.stampNs <= last.observation.ranges.stampNs) return this.#set(last, frame);
    const { robot, memory } = options;
    const isBlind = robot.kind === 'mobile' && observation.blindRadiusM !== undefined;
    const blindRadiusM = isBlind ? Math.max(MAPPING.minBlindRadiusM, observation.blindRadiusM!) + robot.radius : 0;
    const tracks = this.#tracker.update(last?.tracks ?? [], observation, { ...keep, blindRadiusM }, memory);
    this.#set(
      {
        ...tracks,
        ...this.#grid.update(observation, blindRadiusM, options, {
          ...this.others,
          walkers: walkersAmong(tracks),
        }),
      },
      frame,
    );
  }

  /** Gives a thing that was found in `foundIn` a track, there and in the newest model. Tracks in `kept` do not change. */
  adopt(
    thing: Segment,
    foundIn: WorldModel,
    kept: Set<number>,
    cells = surfaceOf(thing),
  ): { id: number; world: WorldModel } {
    const newest = this.#measured!;
    // Noise may have ended the thing's track while the picture was searched. If the thing is still there, it gets another.
    const tracks = foundIn.tracks.filter((track) => !isLostInPlace(track, newest));
    const adoption = this.#tracker.adopt(thing, { ...foundIn, tracks }, kept);
    this.#set(withAdoption(newest, adoption, newest.observation === foundIn.observation));
    const adopted = worldOf(withAdoption(foundIn, adoption, true), foundIn.frame);
    return { id: adoption.id, world: this.outline(adoption.id, thing, cells, adopted) };
  }

  /** Gives a track to a thing of a much earlier view. All other tracks have moved on since, and stay as they are. */
  recall(thing: Segment, seenIn: WorldModel): number {
    const { tracks } = this.#measured!;
    return this.adopt(thing, { ...seenIn, tracks }, new Set(tracks.map(({ id }) => id))).id;
  }

  /** Also returns `foundIn` with that outline. */
  outline(id: number, thing: Segment, cells: Vec3[], foundIn: WorldModel): WorldModel {
    const withCells = (known: Measured): Measured => withTrack(known, id, (track) => outlined(track, thing, cells));
    this.#set(withCells(this.#measured!));
    return worldOf(withCells(foundIn), foundIn.frame);
  }

  /** For a thing that the sensor does not show. `revised` is what a new look makes of it; undefined if it has gone. */
  revise(id: number, revised: Track | undefined): void {
    this.#set(withTrack(this.#measured!, id, () => revised));
  }

  #set(measured: Measured, frame = this.#world?.frame): void {
    this.#measured = measured;
    this.#world = frame && worldOf(measured, frame);
  }
}
