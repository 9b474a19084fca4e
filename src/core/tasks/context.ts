import type { Inquiry } from '../contracts/index.ts';
import { locatorFor, type Search } from '../grounding/index.ts';
import type { WorldMemory, WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import { pixelsOf, type Lane, type QueryScheduler, type SideClaims } from '../prompts/index.ts';
import type { LabelStore } from '../tracking/index.ts';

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
  return scheduler.start(decodeAndInquire(), frame, nowNs, laneOf(world, context));
}
