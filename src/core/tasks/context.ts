import type { Inquiry } from '../contracts/index.ts';
import { locatorFor, type PastViews, type Search } from '../grounding/index.ts';
import type { WorldMemory, WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import { pixelsOf, type Lane, type QueryScheduler, type SideClaims } from '../prompts/index.ts';
import type { LabelStore } from '../tracking/index.ts';

/** The parts of an engine that outlast a task. */
export interface EngineContext {
  options: EngineOptions;
  readonly memory: WorldMemory;
  readonly labels: LabelStore;
  views: PastViews;
  readonly scheduler: QueryScheduler;
  /** What the model has said about sides in each frame, so that a second task does not ask again. */
  sideClaims: SideClaims;
}

export const laneOf = (world: WorldModel, { options }: EngineContext): Lane =>
  locatorFor(options.model.profile, world).lane;

type Inquire = (search: Search) => Inquiry<void>;

function* withPicture(inquire: Inquire, world: WorldModel, { options, labels }: EngineContext): Inquiry<void> {
  const { frame } = world;
  yield* inquire({ world, frame, labels, profile: options.model.profile, image: yield* pixelsOf(frame) });
}

/** Starts an inquiry about a frame, in the locator's lane, and gives it the decoded picture. */
export function startSearch(inquire: Inquire, world: WorldModel, context: EngineContext, nowNs: bigint): Inquiry<void> {
  return context.scheduler.start(withPicture(inquire, world, context), world.frame, nowNs, laneOf(world, context));
}

/** For an inquiry that seldom needs more than the picture, and so does not disturb the encoder. Undefined if it must wait. */
export function startLook(
  inquire: Inquire,
  world: WorldModel,
  context: EngineContext,
  nowNs: bigint,
): Inquiry<void> | undefined {
  const { scheduler } = context;
  return scheduler.mayStart(nowNs)
    ? scheduler.start(withPicture(inquire, world, context), world.frame, nowNs)
    : undefined;
}

/** As `startSearch`, if the encoder has nothing else to do. A VLM that draws boxes is too slow, or too costly, to ask for this. */
export function startInBackground(
  inquire: Inquire,
  world: WorldModel,
  context: EngineContext,
  nowNs: bigint,
): Inquiry<void> | undefined {
  if (laneOf(world, context) !== 'encoder') return undefined;
  return context.scheduler.startInBackground(withPicture(inquire, world, context), world.frame, nowNs);
}
