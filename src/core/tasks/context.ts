import type { Inquiry } from '../contracts/index.ts';
import { locatorFor, type Detector, type PastViews, type Search } from '../grounding/index.ts';
import type { WorldMemory, WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import { aboutFrame, pixelsOf, type Lane, type QueryScheduler, type SideClaims } from '../prompts/index.ts';
import type { LabelStore } from '../tracking/index.ts';

/** The parts of an engine that outlast a task. */
export interface EngineContext {
  options: EngineOptions;
  readonly memory: WorldMemory;
  readonly labels: LabelStore;
  views: PastViews;
  /** Only while the locator uses one. */
  detector?: Detector;
  readonly scheduler: QueryScheduler;
  /** What the model has said about sides in each frame, so that a second task does not ask again. */
  sideClaims: SideClaims;
}

export const laneOf = (world: WorldModel, { options }: EngineContext): Lane =>
  locatorFor(options.model.profile, world).lane;

type Inquire<Result = void> = (search: Search) => Inquiry<Result>;

export function* searchOf(world: WorldModel, { options, labels, detector }: EngineContext): Inquiry<Search> {
  const { frame } = world;
  return { world, frame, labels, detector, profile: options.model.profile, image: yield* pixelsOf(frame) };
}

function* withPicture<Result>(inquire: Inquire<Result>, world: WorldModel, context: EngineContext): Inquiry<Result> {
  return yield* inquire(yield* searchOf(world, context));
}

/** With a detector, the inquiry is about the first frame from this one on that gets boxes. */
function* withLocator<Result>(
  inquire: Inquire<Result>,
  world: WorldModel,
  context: EngineContext,
  isPatient = true,
): Inquiry<Result> {
  const searched = context.detector ? yield* context.detector.worldFrom(world, isPatient) : world;
  return yield* aboutFrame(searched.frame, withPicture(inquire, searched, context));
}

/** For a look that turns out to need the locator. It has other work too, so it does not wait for a silent detector. */
export const onceLocatable = <Result>(
  inquire: Inquire<Result>,
  search: Search,
  context: EngineContext,
): Inquiry<Result> => (context.detector ? withLocator(inquire, search.world, context, false) : inquire(search));

/** Starts an inquiry about a frame, in the locator's lane, and gives it the decoded picture. */
export function startSearch(
  inquire: Inquire,
  world: WorldModel,
  context: EngineContext,
  nowNs: bigint,
  locates = true,
): Inquiry<void> {
  const inquiry = (locates ? withLocator : withPicture)(inquire, world, context);
  return context.scheduler.start(inquiry, world.frame, nowNs, laneOf(world, context));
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
  return context.scheduler.startInBackground(withLocator(inquire, world, context), world.frame, nowNs);
}
