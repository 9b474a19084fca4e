// What a task is decided with, and what comes of it.
import type { Fault } from '../contracts/fault.ts';
import type { PassingSide, Side } from '../contracts/messages.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Closest, Search } from '../grounding/search.ts';
import type { SideAnswer, SideClaims } from '../prompts/side-question.ts';
import type { Memory, WorldModel } from '../tracking/tracker.ts';
import type { Cast } from './role-binder.ts';
import type { QueryScheduler } from '../prompts/query-scheduler.ts';
import type { EngineOptions } from '../options.ts';
import type { Headway } from '../planning/replanner.ts';

/** What outlives a task. */
export interface EngineContext {
  options: EngineOptions;
  memory: Memory;
  names: LabelStore;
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
  opinion?: SideAnswer;
  /** The target has no depth, so the route only leads past the obstacle. */
  shortOfTarget?: boolean;
}

export const usesEncoder = ({ options, hasEncoder }: EngineContext): boolean =>
  hasEncoder && options.model.profile.locator === 'embedding';

export function searchIn(
  scene: WorldModel,
  { options, names, memory, hasEncoder }: EngineContext,
): Omit<Search, 'image'> {
  const { profile } = options.model;
  const locator = profile.locator === 'embedding' && !hasEncoder ? 'crops' : profile.locator;
  return { scene, names, memory, profile: { ...profile, locator }, maxRangeM: options.depth.max_range };
}
