// Ranks the regions of a frame for a name. The result depends on that frame and that name alone.
import type { Encoder, PixelBox, RankedRegion, SearchFrame, SearchReply, SeenThing } from '../../contracts/index.ts';
import { countShared, once, overlapOf, pixelBoxOf, spread, sumOf } from '../../geometry/index.ts';
import { colorsAt, paletteOf, type Color } from '../../perception/index.ts';
import type { Wanted } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { colorsIn, hasSecondNoun, shareOfColor, withoutColor } from '../verify/name-words.ts';
import { areOneThing, indexFrame, type FrameIndex, type IndexedRegion } from './frame-index.ts';
import { logOddsOf, type Features } from './regression.ts';
import { ANY_SIZE, boundedMisfitOf } from './size.ts';
import { EMBEDDING } from './thresholds.ts';
import { WEIGHTS } from './weights.ts';
import { resemblanceOf, type Vocabulary, type Wording } from './wording.ts';

type Expected = { cells: Set<number>; box: PixelBox };

/** A colour that fits lifts any noun, so the name is also compared without it. */
export interface Query {
  name: string;
  wording: Wording;
  noun: Wording;
}

export interface Candidate {
  region: IndexedRegion;
  features: Features;
}

const prefixed = (prefix: string, features: Features): Features =>
  Object.fromEntries(Object.entries(features).map(([name, value]) => [`${prefix}.${name}`, value]));

/** Whether a region has many of the cells at which a thing is expected, and is not far larger. */
function outlines({ cells, box }: IndexedRegion, { cells: some, box: around }: Expected): boolean {
  return (
    overlapOf(box, around) > EMBEDDING.expected.minBoxIou &&
    countShared(cells, some) > EMBEDDING.expected.minShare * some.size
  );
}

/** The best first, without those that show the same thing as a better one. */
export function distinctBy(feature: string, candidates: Candidate[], maxCount = Infinity): Candidate[] {
  const distinct: Candidate[] = [];
  for (const one of candidates.toSorted((a, b) => b.features[feature] - a.features[feature]))
    if (distinct.length < maxCount && distinct.every(({ region }) => !areOneThing(region, one.region)))
      distinct.push(one);
  return distinct;
}

async function cropped(
  { region, features: ranked }: Candidate,
  { wording, noun }: Query,
  offset: number,
): Promise<Candidate> {
  const { whole, own } = await region.crop();
  const features = {
    ...ranked,
    ...prefixed('crop', wording.fitOf(whole)),
    ...prefixed('own', wording.fitOf(own)),
    ...prefixed('noun', noun.fitOf(own)),
  };
  return {
    region,
    features: {
      ...features,
      fit: logOddsOf(WEIGHTS.fit, features),
      score: logOddsOf(WEIGHTS.score, features) + offset,
    },
  };
}

/** The everyday thing that an inspected region most resembles, or the name itself if that is akin to it. */
export async function resemblanceTo(name: string, { region, features }: Candidate): Promise<string> {
  return features['crop.kinship'] > EMBEDDING.minKinship ? name : resemblanceOf((await region.crop()).whole);
}

/** Another outline of a thing is only tried if the thing may be the named one, and once it surely is, only a rival. */
function isWorthACrop({ region, features }: Candidate, seen: Candidate[], wantsAll: boolean): boolean {
  const { sameCropIou, maxOutlines, sure, rivalLogits } = EMBEDDING.shortlist;
  const { hopeless } = GROUNDING.logOdds;
  if (seen.some((one) => overlapOf(one.region.box, region.box) > sameCropIou)) return false;
  const outlines = seen.filter((one) => areOneThing(region, one.region));
  const isLikeOneRefused = outlines.some(
    (one) => one.features.score < hopeless && overlapOf(one.region.box, region.box) > sameCropIou / 2,
  );
  if (isLikeOneRefused || outlines.length >= (wantsAll ? 1 : maxOutlines)) return false;
  return wantsAll || seen.every((one) => one.features.score < sure || features.rank > one.features.rank - rivalLogits);
}

export class Ranker {
  readonly #frame: SearchFrame;
  readonly #encoder: Encoder;
  readonly #vocabulary: Vocabulary;
  readonly #regions: IndexedRegion[];
  readonly #isRendering: boolean;

  static async of(frame: SearchFrame, encoder: Encoder, vocabulary: Vocabulary): Promise<Ranker> {
    return new Ranker(frame, encoder, vocabulary, await indexFrame(frame, encoder, vocabulary));
  }

  private constructor(frame: SearchFrame, encoder: Encoder, vocabulary: Vocabulary, index: FrameIndex) {
    this.#frame = frame;
    this.#encoder = encoder;
    this.#vocabulary = vocabulary;
    this.#regions = index.regions;
    this.#isRendering = index.isRendering;
  }

  /** A few regions that do not overlap, best first, and the things in the frame. An empty name gets only those. */
  async search(name: string, { wantsAll = false, expected: some }: Wanted = {}): Promise<SearchReply> {
    const things = this.things().map(({ region: { cells, embedding, pooled }, features }): SeenThing => ({
      cells: cells.toSorted(),
      embedding,
      label: resemblanceOf(pooled()),
      score: features.label,
    }));
    if (!name) return { kind: 'regions', regions: [], things };
    const expected = some && { cells: new Set(some), box: pixelBoxOf(some, this.#frame.depth, this.#frame.image) };
    const query = await this.queryFor(name);
    const inspected = await this.inspect(this.rank(query, expected), query, wantsAll, expected);
    const isRendering = this.#isRendering;
    const maxSizeM = hasSecondNoun(name) ? undefined : query.noun.usualSize.maxM;
    const regions: RankedRegion[] = [];
    for (const { region, features } of distinctBy('fit', inspected)) {
      const resembles = await resemblanceTo(name, { region, features });
      regions.push({
        cells: region.cells.toSorted(),
        box: region.box,
        score: features.score,
        resembles,
        isRendering,
        maxSizeM,
      });
    }
    return {
      kind: 'regions',
      regions: regions.sort((a, b) => b.score - a.score),
      things,
      nameEmbedding: query.wording.text,
    };
  }

  async queryFor(name: string): Promise<Query> {
    const wordingOf = async (text: string): Promise<Wording> =>
      this.#vocabulary.wordingOf(await this.#encoder.embedName(text));
    const wording = await wordingOf(name);
    const noun = withoutColor(name);
    return { name, wording, noun: noun === name ? wording : await wordingOf(noun) };
  }

  /** What most looks like whole things, each with the log-odds that its everyday name is right. */
  readonly things = once((): Candidate[] => {
    const all = this.#regions.map((region) => ({ region, features: region.features }));
    return distinctBy('objectness', all, EMBEDDING.maxThings).map(({ region, features: shape }) => {
      const wording = this.#vocabulary.everyday(region.pooled().best);
      const features = { ...shape, ...prefixed('pooled', wording.fitOf(region.pooled())) };
      return { region, features: { ...features, label: logOddsOf(WEIGHTS.label, features) } };
    });
  });

  /** The likeliest regions, by their shapes and by the patches of the whole picture that they cover. Best first. */
  rank({ name, wording, noun }: Query, expected?: Expected): Candidate[] {
    const { count, expectedCount, fitWeight } = EMBEDDING.ranked;
    const colors = colorsIn(name);
    const usualSize = hasSecondNoun(name) ? ANY_SIZE : noun.usualSize;
    const fits = this.#regions.map((region) => ({ region, fit: wording.aboveMean(region.embedding) }));
    const bestFit = Math.max(...fits.map(({ fit }) => fit));
    const promiseOf = ({ region, fit }: (typeof fits)[number]): number => region.features.objectness + fitWeight * fit;
    fits.sort((a, b) => promiseOf(b) - promiseOf(a));
    const holding = fits.filter(({ region }) => expected && outlines(region, expected)).slice(0, expectedCount);
    const likeliest = [...new Set([...fits.slice(0, count), ...holding])];
    const candidates = likeliest.map(({ region, fit }) => {
      const features = {
        ...region.features,
        ...prefixed('pooled', wording.fitOf(region.pooled())),
        ...this.#colorFitOf(region, colors),
        ...boundedMisfitOf(region.features, usualSize),
        belowBest: bestFit - fit,
        specificity: wording.specificity,
      };
      return { region, features: Object.assign(features, { rank: logOddsOf(WEIGHTS.rank, features) }) };
    });
    return candidates.sort((a, b) => b.features.rank - a.features.rank);
  }

  /** Encodes a crop of each of the best few, which tells how well it outlines the thing, and whether it is one. */
  async inspect(ranked: Candidate[], query: Query, wantsAll: boolean, expected?: Expected): Promise<Candidate[]> {
    const { maxCrops, maxLogitsBehind, minRank } = {
      ...EMBEDDING.shortlist,
      ...(wantsAll && EMBEDDING.shortlist.forAll),
      ...(expected && EMBEDDING.shortlist.forReview),
    };
    const least = Math.max(minRank, ranked[0]?.features.rank - maxLogitsBehind);
    const near = ranked.filter(({ features }, i) => i === 0 || features.rank > least);
    const known = ranked.find(({ region }) => expected && outlines(region, expected));
    if (known) near.unshift(known);
    const seen: Candidate[] = [];
    while (seen.length < maxCrops) {
      const next = near.find((candidate) => isWorthACrop(candidate, seen, wantsAll));
      if (!next) break;
      seen.push(await cropped(next, query, this.#isRendering ? 0 : EMBEDDING.realism.photoLogOdds));
    }
    return seen;
  }

  /**
   * The encoder gives a red cup a good score for "blue cup", so the pixels are checked too. `color` is from -1 if they
   * have nothing like the colour in the name, to 0 if they have enough or none is named.
   */
  #colorFitOf({ cells }: IndexedRegion, named: Color[]): Features {
    const { samples, nearWeight, fullShare } = EMBEDDING.color;
    if (named.length === 0) return { color: 0, exactColor: 0 };
    const some = Int32Array.from(spread(cells.length, samples), (i) => cells[i]);
    const palette = paletteOf(colorsAt(some, this.#frame.depth, this.#frame.image));
    const shareWith = (weight: number): number => sumOf(named, (color) => shareOfColor(palette, color, weight));
    return {
      color: Math.sqrt(Math.min(1, shareWith(nearWeight) / fullShare)) - 1,
      exactColor: Math.sqrt(shareWith(0)) - Math.sqrt(fullShare),
    };
  }
}
