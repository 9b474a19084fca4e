// Finds the tracks that a name may mean, with the locator of the model's profile.
import type { Inquiry, SearchFrame } from '../contracts/question.ts';
import type { Boxes } from '../prompts/box-question.ts';
import { drawBoxes, locateByBoxes } from './boxes.ts';
import type { CropSearch } from './crops/candidates.ts';
import { locateByCrops } from './crops/locator.ts';
import { locateByEmbedding, searchFrameOf } from './embedding/locator.ts';
import { locateByPresence } from './no-range.ts';
import type { Located } from './search.ts';

/** For the names of one task, in one frame. */
export class Grounder {
  readonly #names: string[];
  #boxes?: Boxes;
  #searchFrame?: SearchFrame;

  constructor(names: string[]) {
    this.#names = names;
  }

  /** `taken` are the tracks that already have another role in the task. */
  *locate(name: string, taken: Set<number>, search: CropSearch): Inquiry<Located> {
    const { locator } = search.profile;
    if (locator === 'boxes') {
      this.#boxes ??= yield* drawBoxes(this.#names, search);
      return locateByBoxes(name, this.#boxes, search);
    }
    if (search.world.noDepth) return yield* locateByPresence(name, search);
    if (locator === 'embedding') {
      this.#searchFrame ??= searchFrameOf(search);
      const located = yield* locateByEmbedding(name, this.#searchFrame, taken, search);
      if (located !== 'no_encoder') return located;
    }
    return yield* locateByCrops(name, taken, search);
  }
}
