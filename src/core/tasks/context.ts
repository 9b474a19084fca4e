import type { Search } from '../grounding/search.ts';
import type { CropCache } from '../grounding/crops/candidates.ts';
import type { WorldMemory, WorldModel } from '../mapping/world-model.ts';
import type { EngineOptions } from '../options.ts';
import type { QueryScheduler } from '../prompts/query-scheduler.ts';
import type { SideClaims } from '../prompts/side-question.ts';
import type { LabelStore } from '../tracking/label-store.ts';

/** The parts of an engine that outlast a task. */
export interface EngineContext {
  options: EngineOptions;
  readonly memory: WorldMemory;
  readonly labels: LabelStore;
  readonly scheduler: QueryScheduler;
  /** What the model has said about each frame, so that a second task does not ask again. */
  answers: { crops: CropCache; sides: SideClaims };
  /** The shell answers `search` questions. */
  readonly hasEncoder: boolean;
}

export function searchIn(world: WorldModel, context: EngineContext): Omit<Search, 'image'> {
  const { options, labels, memory, hasEncoder } = context;
  const { profile } = options.model;
  const locator = profile.locator === 'embedding' && !hasEncoder ? 'crops' : profile.locator;
  return { world: memory.draftOf(world), labels, profile: { ...profile, locator }, maxRangeM: options.depth.max_range };
}

/** The lane in which a search for a name starts. */
export const laneOf = ({ hasEncoder, options }: EngineContext): 'encoder' | 'vlm' =>
  hasEncoder && options.model.profile.locator === 'embedding' ? 'encoder' : 'vlm';
