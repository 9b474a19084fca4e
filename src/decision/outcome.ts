// What a task is decided with, and what comes of it.
import type { Fault } from '../contracts/fault.ts';
import type { PassingSide, Side } from '../contracts/messages.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { Names } from '../language/names.ts';
import type { Closest, Search } from '../language/search.ts';
import type { Opinion, SideClaims } from '../language/side-question.ts';
import type { Memory, Scene } from '../scene/memory.ts';
import type { Cast } from './casting.ts';
import type { QueryScheduler } from './query-scheduler.ts';
import type { DecisionOptions } from './options.ts';
import type { Headway } from './pursuit.ts';

/** What outlives a task. */
export interface Faculties {
  options: DecisionOptions;
  memory: Memory;
  names: Names;
  sideClaims: SideClaims;
  scheduler: QueryScheduler;
  /** The shell answers `search` questions. */
  hasEncoder: boolean;
}

/** A decision, still in the fixed frame. */
export interface Outcome {
  result: Headway | Fault;
  cast?: Cast;
  candidates?: number[];
  closest?: Closest;
  side?: { name: Side; direction: Vec3 };
  geometrySide?: PassingSide;
  opinion?: Opinion;
  /** The target has no depth, so the route only leads past the obstacle. */
  shortOfTarget?: boolean;
}

export const usesEncoder = ({ options, hasEncoder }: Faculties): boolean =>
  hasEncoder && options.model.profile.locator === 'embedding';

export function searchIn(scene: Scene, { options, names, memory, hasEncoder }: Faculties): Omit<Search, 'image'> {
  const { profile } = options.model;
  const locator = profile.locator === 'embedding' && !hasEncoder ? 'crops' : profile.locator;
  return { scene, names, memory, profile: { ...profile, locator }, maxRangeM: options.depth.max_range };
}
