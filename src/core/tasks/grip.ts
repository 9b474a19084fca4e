// Whether an arm holds its target. No sensor tells, so a thing is held from when the tool is at it until it is seen elsewhere.
import { distanceToPolygon, footprint, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Placed, Situation } from '../planning/index.ts';
import type { Track } from '../tracking/index.ts';

function isAt(tool: Vec3, { box, errorM }: Placed, toleranceM: number): boolean {
  const aboveM = Math.abs(tool[2] - box.centre[2]) - box.size[2] / 2;
  return Math.max(aboveM, distanceToPolygon(tool, footprint(box))) < errorM + toleranceM;
}

const hasTrack = ({ tracks }: WorldModel, thing?: Placed): boolean => tracks.some(({ id }) => id === thing?.id);

export class Grip {
  /** As the thing was last seen, with what it is to be put at. */
  #held?: { target: Placed; track: Track; anchors: Placed[] };

  get isHolding(): boolean {
    return this.#held !== undefined;
  }

  /** The gripper has hidden the thing for so long that its track has ended, and all else is still there. */
  hidesTarget(world: WorldModel): boolean {
    if (!this.#held) return false;
    const { target, anchors } = this.#held;
    return !hasTrack(world, target) && anchors.every((anchor) => hasTrack(world, anchor));
  }

  /** Call in each step. Returns the situation, in which a hidden target is at the tool. */
  update(now: Situation): Situation {
    const { target, obstacle, avoid, tool, world, options } = now;
    if (!tool) return now;
    const isInSight = target && world.segments.has(target.id);
    if (target && (isInSight || !this.#held)) {
      const track = world.tracks.find(({ id }) => id === target.id)!;
      const anchors = [obstacle, avoid].filter((anchor) => anchor !== undefined);
      this.#held = isAt(tool, target, options.goal.tolerance) ? { target, track, anchors } : undefined;
    }
    const held = this.#held;
    if (isInSight || !held) return now;
    const tracks = hasTrack(world, held.target) ? world.tracks : [...world.tracks, held.track];
    return {
      ...now,
      target: { ...held.target, box: { ...held.target.box, centre: tool } },
      world: { ...world, tracks },
    };
  }

  forget(): void {
    this.#held = undefined;
  }
}
