import type { Inquiry } from '../contracts/question.ts';
import type { Search } from '../grounding/locator.ts';
import { locatorFor } from '../grounding/locators.ts';
import type { WorldMemory, WorldModel } from '../mapping/world-model.ts';
import type { EngineOptions } from '../options.ts';
import { pixelsOf } from '../prompts/choice.ts';
import type { Lane, QueryScheduler } from '../prompts/query-scheduler.ts';
import type { SideClaims } from '../prompts/side-question.ts';
import type { LabelStore } from '../tracking/label-store.ts';

/** The parts of an engine that outlast a task. */
export interface EngineContext {
  options: EngineOptions;
  readonly memory: WorldMemory;
  readonly labels: LabelStore;
  readonly scheduler: QueryScheduler;
  /** What the model has said about sides in each frame, so that a second task does not ask again. */
  sideClaims: SideClaims;
}

export const laneOf = (world: WorldModel, { options }: EngineContext): Lane =>
  locatorFor(options.model.profile, world).lane;

/** Starts an inquiry about a frame, in the locator's lane, and gives it the decoded picture. */
export function startSearch(
  inquire: (search: Search) => Inquiry<void>,
  world: WorldModel,
  context: EngineContext,
  nowNs: bigint,
): Inquiry<void> {
  const { frame } = world;
  const { options, labels, scheduler } = context;
  function* decodeAndInquire(): Inquiry<void> {
    yield* inquire({ world, frame, labels, profile: options.model.profile, image: yield* pixelsOf(frame) });
  }
  const inquiry = decodeAndInquire();
  scheduler.start(inquiry, frame, nowNs, laneOf(world, context));
  return inquiry;
}
