// Finds the tracks that a name may mean, with the locator of the model's profile.
import type { Inquiry, SearchFrame } from '../contracts/question.ts';
import { planarDistance } from '../geometry/planar.ts';
import { placeIn, plainNamesIn } from '../language/place.ts';
import type { Track } from '../tracking/track.ts';
import type { Boxes } from '../prompts/box-question.ts';
import { drawBoxes, locateByBoxes } from './boxes.ts';
import type { CropSearch } from './crops/candidates.ts';
import { locateByCrops } from './crops/locator.ts';
import { locateByEmbedding, searchFrameOf } from './embedding/locator.ts';
import { locateByPresence } from './no-range.ts';
import { thingsAt, viewpointOf } from './places.ts';
import type { Located } from './search.ts';
import { GROUNDING } from './thresholds.ts';

/** For the names of one task, in one frame. */
export class Grounder {
  readonly #names: string[];
  readonly #isCameraView: boolean;
  #boxes?: Boxes;
  #searchFrame?: SearchFrame;

  /** With `isCameraView`, left and right in a name are those of the picture. */
  constructor(names: string[], isCameraView: boolean) {
    this.#names = [...new Set(names.flatMap(plainNamesIn))];
    this.#isCameraView = isCameraView;
  }

  /** `taken` are the tracks that already have another role in the task. */
  *locate(name: string, taken: Set<number>, search: CropSearch): Inquiry<Located> {
    const place = placeIn(name);
    if (!place) return yield* this.#locatePlain(name, taken, search);
    const all = { ...search, wantsAll: true, alsoAsk: search.alsoAsk.flatMap(plainNamesIn) };
    // The crops locator leaves out what is taken, but a thing with another role still has its place in the order.
    const heads = yield* this.locate(place.head, search.profile.locator === 'crops' ? new Set() : taken, all);
    if (heads.ids.length === 0) return heads;
    const anchors = 'anchor' in place ? yield* this.#anchorsOf(place.anchor, new Set(heads.ids), taken, all) : [];
    if ('anchor' in place && anchors.length === 0) return { ids: [], missingAnchor: place.anchor };

    const { world, labels } = search;
    const tracksOf = (ids: number[]): Track[] => world.tracks.filter(({ id }) => ids.includes(id));
    const [things, lost] = [tracksOf(heads.ids), labels.lost.get(name)?.track];
    // The robot has moved since the name was given, so the same words could now fit another thing.
    const found = lost
      ? things.filter(({ box }) => planarDistance(box.centre, lost.box.centre) < GROUNDING.places.maxMovedM)
      : thingsAt(place, things, tracksOf(anchors), viewpointOf(things, world, this.#isCameraView), world);
    return { ids: found.map(({ id }) => id), elsewhere: { name: place.head, ids: heads.ids } };
  }

  *#anchorsOf(name: string, heads: Set<number>, taken: Set<number>, search: CropSearch): Inquiry<number[]> {
    const known = search.labels.idOf(name);
    const ids = known === undefined ? (yield* this.locate(name, heads.union(taken), search)).ids : [known];
    return ids.filter((id) => !heads.has(id));
  }

  *#locatePlain(name: string, taken: Set<number>, search: CropSearch): Inquiry<Located> {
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
    return yield* search.world.assumed ? locateByPresence(name, search) : locateByCrops(name, taken, search);
  }
}
