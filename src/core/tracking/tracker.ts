// The spatial memory: every thing and cell that has been seen, in the fixed frame.
import { distanceToPolygon, footprint, planarDistance } from '../geometry/planar.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import type { Frame } from '../perception/frame.ts';
import { associate } from './association.ts';
import { carveOut } from './carve.ts';
import { occupiedCellM, type Observation, type SceneOptions } from '../perception/perceive.ts';
import type { PlaneFit } from '../perception/plane.ts';
import type { Segment } from '../perception/segment.ts';
import { OccupancyGrid, type Ground } from '../mapping/occupancy-grid.ts';
import { holdTrack, isMoving, missTrack, startTrack, updateTrack, type TimedSight, type Track } from './track.ts';

interface MemoryOptions extends Pick<SceneOptions, 'robot'> {
  memory: { duration: number; coast: number };
}

/** The memory as it stood at one frame. */
export interface WorldModel {
  frame: Frame;
  support: PlaneFit;
  blindRadiusM: number;
  /** There is no depth: only named things are known, and the floor is taken to be free. */
  assumed: boolean;
  /** As perceived, before any was divided among tracks. */
  segments: Segment[];
  tracks: Track[];
  /** By track id, for the tracks that this frame shows. */
  visible: Map<number, Segment>;
  occupied: Vec3[];
  groundAt(point: Vec3): Ground;
}

interface Interest {
  /** Never merged into a neighbour, and last to be forgotten. */
  named: Set<number>;
  /** Part of the task: leaving the view does not end them. */
  inUse: Set<number>;
  /** Assumed to go on moving for as long as anything is remembered. */
  feared: Set<number | undefined>;
}

const MAX_TRACKS = 200;

const sightOf = ({ stampNs, camera, depth, fixedFromOptical }: Frame): TimedSight => ({
  stampNs,
  camera,
  depth,
  fixedFromOptical,
});

export class Memory {
  options: MemoryOptions;
  scene?: WorldModel;
  #space: OccupancyGrid;
  #nextId = 1;

  constructor(options: MemoryOptions) {
    this.options = options;
    this.#space = new OccupancyGrid(occupiedCellM(options));
  }

  /** Ids are not used again. */
  clear(): void {
    this.scene = undefined;
    this.#space = new OccupancyGrid(occupiedCellM(this.options));
  }

  update(frame: Frame, observation: Observation, interest: Interest): void {
    const { support, segments, blindRadiusM, assumed = false } = observation;
    const sight = sightOf(frame);
    const known = this.scene?.tracks ?? [];
    const kept = interest.named.union(interest.inUse);
    // The blind patch is taken to be free unless something is remembered there, so there nothing may be forgotten.
    const { kind, radius } = this.options.robot;
    const underfootM = kind === 'mobile' && frame.body ? Math.max(0.6, blindRadiusM) + radius : -1;
    const base = frame.fixedFromBase.translation;
    const isUnderfoot = ({ box }: Track): boolean => distanceToPolygon(base, footprint(box)) < underfootM;
    const { held, rest } = carveOut(known, segments, sight, support);
    const { matched, fresh, absorbed } = associate(
      known.filter(({ id, placedBy, wallNormal }) => !placedBy && !wallNormal && !held.has(id)),
      kept,
      rest,
      sight,
      support,
    );
    const tracks = known
      .filter(({ id }) => !absorbed.has(id))
      .map((track) => {
        if (held.has(track.id)) return holdTrack(track, sight);
        return matched.has(track.id) ? updateTrack(track, matched.get(track.id)!, sight) : missTrack(track, sight);
      })
      .filter((track) => !this.#hasEnded(track, frame.stampNs, interest, isUnderfoot));
    for (const [id, segment] of held) matched.set(id, segment);
    for (const segment of fresh) {
      matched.set(this.#nextId, segment);
      tracks.push(startTrack(this.#nextId++, segment, sight));
    }
    const dispensable = tracks
      .filter(({ id }) => !kept.has(id) && !matched.has(id))
      .sort((a, b) => Number(a.lastSeenNs - b.lastSeenNs));
    const surplus = new Set(dispensable.slice(0, Math.max(0, tracks.length - MAX_TRACKS)));

    const space = this.#space;
    space.resize(occupiedCellM(this.options));
    space.update(sight, observation, this.options.memory.duration, (point) => planarDistance(point, base) < underfootM);
    this.scene = {
      frame,
      support,
      blindRadiusM,
      assumed,
      segments,
      tracks: tracks.filter((track) => !surplus.has(track)),
      visible: matched,
      occupied: space.occupied,
      groundAt: (point) => (assumed ? 'seen' : space.groundAt(point)),
    };
  }

  /** Replaces tracks by what `seen` showed in their place: both there and in the present scene. Returns the new ids. */
  replace(seen: WorldModel, ids: number[], segments: Segment[], newIds = segments.map(() => this.#nextId++)): number[] {
    const tracks = segments.map((segment, i) => startTrack(newIds[i], segment, sightOf(seen.frame), true));
    for (const scene of new Set([seen, this.scene ?? seen])) {
      scene.tracks = [...scene.tracks.filter(({ id }) => !ids.includes(id)), ...tracks];
      for (const id of ids) scene.visible.delete(id);
    }
    for (const [i, id] of newIds.entries()) seen.visible.set(id, segments[i]);
    return newIds;
  }

  /** A thing that depth does not show is still where it was. */
  confirm(id: number, lastSeenNs: bigint): void {
    if (this.scene)
      this.scene.tracks = this.scene.tracks.map((track) => (track.id === id ? { ...track, lastSeenNs } : track));
  }

  #hasEnded(
    track: Track,
    nowNs: bigint,
    { named, inUse, feared }: Interest,
    isUnderfoot: (track: Track) => boolean,
  ): boolean {
    const { duration, coast } = this.options.memory;
    const unseenS = toSeconds(nowNs - track.lastSeenNs);
    if (track.misses >= 3 || (track.misses >= 2 && unseenS > 1)) return true;
    if (isMoving(track)) return unseenS > (feared.has(track.id) ? duration : coast);
    // Depth cannot show that it has gone, so it needs confirming.
    if (track.placedBy) return unseenS > duration;
    if (inUse.has(track.id)) return false;
    const glimpsed = track.hits === 1 && !track.isPart && !named.has(track.id);
    return glimpsed ? unseenS > coast : unseenS > duration && !isUnderfoot(track);
  }
}
