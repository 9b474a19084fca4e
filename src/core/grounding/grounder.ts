// The one path from a name to tracks: locate regions, keep those that match, measure them, and adopt the things.
import type { Inquiry, PixelBox } from '../contracts/index.ts';
import { cornersOf, medianDepthM, middleOf, planarDistance, pointAlong, widthOf } from '../geometry/index.ts';
import type { Pixel, Vec3 } from '../geometry/index.ts';
import { placeIn, placeInWords, plainNamesIn, withArticle, type PlacedName } from '../language/index.ts';
import { WorldMemory } from '../mapping/index.ts';
import type { Frame, Region, Segment } from '../perception/index.ts';
import type { Locate, ScoredRegion, Search } from './locator.ts';
import { locatorFor } from './locators.ts';
import { thingsAt, viewpointOf } from './places.ts';
import { GROUNDING } from './thresholds.ts';
import { allMatchesOf, bestMatchesOf } from './verify/matches.ts';
import { VERIFY } from './verify/thresholds.ts';

export interface Located {
  /** The tracks that a name may mean, each with the probability that it does: none, one, or several. */
  confidences: Map<number, number>;
  /** Set if the thing is in the picture but has no range. The box is absent if it is not known where. */
  noRange?: { box?: PixelBox };
  /** If nothing is found: the region that fitted best. */
  closest?: Closest;
  /** For a name with a place in it: the things that fit the rest of the name. */
  elsewhere?: { name: string; ids: number[] };
  /** For a name with a place in it: the thing that gives the place, if that is not found. */
  missingAnchor?: string;
}

export interface Closest {
  /** The corners of its box in the picture, at its range, in the fixed frame. */
  corners: Vec3[];
  /** Where it is and what it looks like, for a message. */
  description: string;
}

function closestOf(region: ScoredRegion, frame: Frame): Closest {
  const rangeM = medianDepthM(region.cells ?? [], frame.depth);
  const pointOf = (pixel: Pixel): Vec3 => pointAlong(frame, pixel, rangeM ?? GROUNDING.unknownRangeM);
  const place = rangeM ? `is ${placeInWords(pointOf(middleOf(region.box)), frame.fixedFromBase)}` : 'has no depth';
  const looks = region.resembles ? `, and looks like ${withArticle(region.resembles)}` : '';
  return { corners: cornersOf(region.box).map(pointOf), description: place + looks };
}

/** Outlines that stand in one place are parts of one thing, such as a head and a body. The widest is the thing. */
function isPartOf(thing: Segment, other: Segment): boolean {
  if (thing.pixels || widthOf(other.box) <= widthOf(thing.box)) return false;
  return planarDistance(other.centroid, thing.centroid) <= widthOf(other.box) / 2;
}

/** For the names of one task, in one frame. */
export class Grounder {
  /** Its world gains a track for each thing that is found. */
  search: Search;
  readonly #memory: WorldMemory;
  readonly #locate: Locate;
  readonly #isCameraView: boolean;

  /** With `isCameraView`, left and right in a name are those of the picture. */
  constructor(names: string[], search: Search, memory: WorldMemory, isCameraView: boolean) {
    this.search = search;
    this.#memory = memory;
    this.#locate = locatorFor(search.profile, search.world).open([...new Set(names.flatMap(plainNamesIn))]);
    this.#isCameraView = isCameraView;
  }

  /** `taken` are the tracks that already have another role in the task. They may be found again, but never change. */
  *find(name: string, taken: Set<number>, wantsAll = false): Inquiry<Located> {
    const place = placeIn(name);
    if (place) return yield* this.#findByPlace(name, place, taken);

    const { regions, others } = yield* this.#locate(name, this.search, wantsAll);
    const matches = yield* (wantsAll ? allMatchesOf : bestMatchesOf)(regions, name, this.search);
    const [best, second] = matches;
    if (!best) return { confidences: new Map(), closest: regions[0] && closestOf(regions[0], this.search.frame) };
    const confidences = this.#adopt(matches, others, taken);
    if (confidences.size > 0) return { confidences };
    const isAnywhere = best.isVague || best.score === second?.score;
    return { confidences, noRange: { box: isAnywhere ? undefined : best.box } };
  }

  #adopt(matches: ScoredRegion[], others: Region[], taken: Set<number>): Located['confidences'] {
    const { world, labels } = this.search;
    const measured = matches.flatMap((region) => {
      const around = [...others, ...matches.filter((other) => other !== region && !other.cells)];
      const thing = world.observation.measure(region, around, this.search);
      // One that the VLM has confirmed counts like the least that needs no second opinion.
      return thing ? { thing, score: Math.max(region.score, VERIFY.verdict.accept) } : [];
    });
    const confidences = new Map<number, number>();
    for (const { thing, score } of measured) {
      if (measured.some((other) => isPartOf(thing, other.thing))) continue;
      const adopted = this.#memory.adopt(thing, this.search.world, labels.namedIds.union(taken).union(confidences));
      this.search = { ...this.search, world: adopted.world };
      if (!confidences.has(adopted.id))
        confidences.set(adopted.id, score < Infinity ? 1 / (1 + Math.exp(-score)) : NaN);
    }
    return confidences;
  }

  *#findByPlace(name: string, place: PlacedName, taken: Set<number>): Inquiry<Located> {
    const heads = yield* this.find(place.head, taken, true);
    const headIds = new Set(heads.confidences.keys());
    if (headIds.size === 0) return heads;
    const anchorIds = 'anchor' in place ? yield* this.#anchorsOf(place.anchor, headIds, taken) : new Set<number>();
    if ('anchor' in place && anchorIds.size === 0) return { confidences: new Map(), missingAnchor: place.anchor };

    const { world, labels } = this.search;
    const things = world.tracks.filter(({ id }) => headIds.has(id));
    const anchors = world.tracks.filter(({ id }) => anchorIds.has(id));
    const lost = labels.lost.get(name)?.track;
    // The robot has moved since the name was given, so the same words could now fit another thing.
    const found = lost
      ? things.filter(({ box }) => planarDistance(box.centre, lost.box.centre) < GROUNDING.places.maxMovedM)
      : thingsAt(place, things, anchors, viewpointOf(things, world, this.#isCameraView), world);
    return {
      confidences: new Map(found.map(({ id }) => [id, heads.confidences.get(id)!])),
      elsewhere: { name: place.head, ids: [...headIds] },
    };
  }

  *#anchorsOf(name: string, heads: Set<number>, taken: Set<number>): Inquiry<Set<number>> {
    const known = this.search.labels.idOf(name);
    const ids = known === undefined ? (yield* this.find(name, heads.union(taken), true)).confidences.keys() : [known];
    return new Set(ids).difference(heads);
  }
}
