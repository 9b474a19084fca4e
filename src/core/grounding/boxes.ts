// The `boxes` locator: the model draws a box around each named thing, for all names in one question.
import type { Inquiry } from '../contracts/index.ts';
import { uprightOfFrame } from '../perception/index.ts';
import { askBoxes, memoryBlock, mostRelevant, type Boxes } from '../prompts/index.ts';
import type { Locator, Search } from './locator.ts';

function drawBoxes(names: string[], { world, frame, image, profile, labels }: Search): Inquiry<Boxes> {
  const upright = uprightOfFrame(frame);
  const named = names.map((name) => ({ name, track: world.tracks.find(({ id }) => id === labels.idOf(name)) }));
  const context = memoryBlock(mostRelevant(named, world, labels), upright, frame.stampNs);
  return askBoxes({ names, image, turnRad: upright.turnRad, context, profile });
}

export const boxLocator: Locator = {
  lane: 'vlm',
  open(names) {
    let boxes: Boxes | undefined;
    return function* (name, search) {
      boxes ??= yield* drawBoxes(names, search);
      const regions = (boxes.get(name) ?? []).map((region) => ({ ...region, score: Infinity }));
      return { regions, others: [...boxes].flatMap(([other, drawn]) => (other === name ? [] : drawn)) };
    };
  },
};
