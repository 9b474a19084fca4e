// The examples that each regression of the scorer is fitted on. A stage uses the weights of the stages before it.
import { isFault } from '../../src/core/contracts/fault.ts';
import type { Encoder } from '../../src/core/contracts/encoder.ts';
import { cornersOf } from '../../src/core/geometry/pixels.ts';
import type { Random } from '../../src/core/geometry/random.ts';
import { searchFrameOf } from '../../src/core/grounding/embedding/locator.ts';
import type { Features } from '../../src/core/grounding/embedding/regression.ts';
import { proposalsOf } from '../../src/core/grounding/embedding/proposals.ts';
import { distinctBy, Ranker, resemblanceTo, type Candidate } from '../../src/core/grounding/embedding/ranker.ts';
import { resemblanceOf, type Vocabulary } from '../../src/core/grounding/embedding/wording.ts';
import type { Search } from '../../src/core/grounding/locator.ts';
import { GROUNDING } from '../../src/core/grounding/thresholds.ts';
import { lacksColorOf, opinionOn } from '../../src/core/grounding/verify/opinion.ts';
import { WorldMemory } from '../../src/core/mapping/world-model.ts';
import { perceive } from '../../src/core/perception/depth/observe.ts';
import { observeFloor } from '../../src/core/perception/floor/observe.ts';
import type { Asked } from '../../src/core/prompts/index.ts';
import { LabelStore } from '../../src/core/tracking/label-store.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import type { Answerer } from '../../src/runtime/answer.ts';
import { isCalled } from '../../src/evaluation/worlds/kinds.ts';
import { truthOf, type Truth } from './truth.ts';
import type { View } from './views.ts';

export interface Models {
  encoder: Encoder;
  vocabulary: Vocabulary;
  answer: Answerer;
}

/** `query` tells the names of one view apart. */
export type Example = { table: string; query?: string; features: Features };
export type Lesson = { view: View; search: Search; names: Map<string, Truth>; random: Random };
type Stage = (lesson: Lesson, models: Models) => Iterable<Example> | AsyncIterable<Example>;

/** Most regions are plainly not the thing, so only this share of those is kept, each with more weight. */
const EASY = { share: 0.25, belowBest: 2 };

/** Undefined if depth shows no floor or table. */
export function searchOf({ frame, image, robot, hasDepth }: View): Search | undefined {
  const settings = settingsFrom({ 'robot.kind': robot });
  const observation = hasDepth ? perceive(frame, settings) : observeFloor(frame, settings);
  if (isFault(observation)) return undefined;
  const memory = new WorldMemory();
  memory.update(observation, { labelled: new Set(), inUse: new Set(), predicted: new Set() }, settings, frame);
  return { world: memory.world!, frame, image, labels: new LabelStore(), profile: settings.model.profile };
}

const shapes: Stage = ({ view, search }) => {
  const truth = truthOf(
    view.things.filter(({ isStructure }) => !isStructure),
    view,
  );
  return proposalsOf(searchFrameOf(search)).map(({ cells, features }) => ({
    table: 'shapes',
    features: { ...features, ...truth(cells) },
  }));
};

const patches: Stage = async function* ({ view, search, names, random }, { encoder, vocabulary }) {
  const ranker = await Ranker.of(searchFrameOf(search), encoder, vocabulary);
  for (const [query, truth] of names) {
    for (const { region, features } of ranker.rank(await ranker.queryFor(query))) {
      const known = truth(region.cells);
      const share = known.trueFit === 0 && features.belowBest > EASY.belowBest ? EASY.share : 1;
      if (random() < share) yield { table: 'patches', query, features: { ...features, ...known, weight: 1 / share } };
    }
  }
  for (const { region, features } of ranker.things()) {
    const called = view.things.filter((thing) => isCalled(thing, resemblanceOf(region.pooled())));
    // What a building is made of has no mask of its own.
    if (!called.some(({ isStructure }) => isStructure))
      yield { table: 'labels', features: { ...features, ...truthOf(called, view)(region.cells) } };
  }
};

async function inspected(name: string, ranker: Ranker): Promise<Candidate[]> {
  const query = await ranker.queryFor(name);
  return ranker.inspect(ranker.rank(query), query, false);
}

const crops: Stage = async function* ({ search, names }, { encoder, vocabulary }) {
  const ranker = await Ranker.of(searchFrameOf(search), encoder, vocabulary);
  for (const [query, truth] of names) {
    for (const { region, features } of await inspected(query, ranker))
      yield { table: 'crops', query, features: { ...features, ...truth(region.cells) } };
  }
};

const opinions: Stage = async function* ({ search, names }, { encoder, vocabulary, answer }) {
  const { frame, world } = search;
  const { worthALook, sure } = GROUNDING.logOdds;
  const ranker = await Ranker.of(searchFrameOf(search), encoder, vocabulary);
  for (const [query, truth] of names) {
    const found = distinctBy('fit', await inspected(query, ranker));
    const [region, ...rivals] = found
      .filter(({ features }) => features.score > worthALook)
      .map(({ region, features }) => ({ ...region, features, corners: cornersOf(region.box) }));
    if (!region || region.features.score > sure || lacksColorOf(query, region, search)) continue;
    const resembles = await resemblanceTo(query, { region, features: region.features });
    const inquiry = opinionOn(
      { region: { ...region, resembles }, rivals, segment: world.observation.measure(region, [], search) },
      query,
      search,
    );
    const about = { id: 0, frameStampNs: 0n, camera: frame.camera, baseFromOptical: frame.fixedFromOptical };
    let next = inquiry.next();
    while (!next.done) next = inquiry.next(await answer({ ...next.value, ...about } as Asked));
    yield { table: 'opinions', query, features: { ...region.features, ...next.value, ...truth(region.cells) } };
  }
};

/** With the number of views of each world. */
export const STAGES: Record<string, { examplesOf: Stage; views: number }> = {
  shapes: { examplesOf: shapes, views: 150 },
  patches: { examplesOf: patches, views: 260 },
  crops: { examplesOf: crops, views: 260 },
  opinions: { examplesOf: opinions, views: 45 },
};
