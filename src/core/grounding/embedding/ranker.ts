// Ranks the regions of a frame for a name. The result depends on that frame and that name alone.
import type { Embedding, Encoder } from '../../contracts/encoder.ts';
import type { RankedRegion, SearchFrame } from '../../contracts/question.ts';
import { spread } from '../../geometry/arrays.ts';
import { shareOfColor } from '../crops/candidates.ts';
import { COLORS, colorsAt, paletteOf } from '../../perception/colors.ts';
import { areaOf, overlapOf, sharedArea } from '../../perception/grid-regions.ts';
import { indexFrame, type IndexedRegion } from './frame-index.ts';
import { VOCABULARY } from './vocabulary.ts';

/** Returns a few regions that do not overlap, best first. */
export type Ranker = (name: string) => Promise<RankedRegion[]>;

interface Candidate {
  region: IndexedRegion;
  /** The name's logit for the pooled region, above that of an average name. */
  pooled: number;
  /** From -1 if the pixels have none of the colour in the name, to 0 if they have enough or no colour is named. */
  color: number;
  /** The logarithm of its percentage of the picture. */
  size: number;
  rank: number;
}

/** A candidate whose crop the encoder has seen. */
interface Inspected extends Pick<Candidate, 'region' | 'rank'>, Pick<RankedRegion, 'score' | 'resembles'> {}

/** Which region is the thing, and all of it. The weights are in logits, fitted as docs/measurements.md says. */
const RANK = { segment: 3.5, size: 2.4, sizeSquared: -0.28, color: 5, own: 1, whole: 0.6 };

/** From a part, such as a shirt, to the whole. What is joined to a thing from above or below is more often part of it. */
const GROWTH = { pooled: 0.35, wider: -2.4, taller: 1.6, maxTimes: 6, minBoxInside: 0.9, minCellsInside: 0.7 };

/** Whether the thing is there at all. `rival` is the logit of the everyday name that fits the crop best.
 * `specificity` is the name's distance from the average name: a general one, such as "person", gets lower logits. */
const PRESENCE = {
  siglip: { whole: 0.62, own: 0, rival: -0.48, pooled: 0.38, color: 3, size: 0.26, specificity: -7.1, bias: 1.95 },
  siglip2: { whole: 0.44, own: 0.44, rival: -0.16, pooled: 0.09, color: 2, size: 0.08, specificity: -7.6, bias: 1.69 },
};

const SHORTLIST = {
  /** Each crop costs as much as a third of the whole picture. */
  maxCrops: 4,
  /** A region that ranks this far behind before its crop is seen does not catch up. */
  maxBehind: 11,
  /** One that is still this far behind afterwards is no rival to the best. */
  maxBehindAfter: 6,
  /** Regions whose boxes overlap more are not both worth a crop. */
  sameRegion: 0.5,
  /** Regions with more of the smaller one's cells in common are not two things. Nor are those whose crops show much the same. */
  sameThing: 0.2,
  sameThingBox: 0.45,
};

/** A thing with this share of a colour, or more, is called by it. */
const ENOUGH_COLOR = 0.4;
const COLOR_SAMPLES = 100;

function weigh<Feature extends string>(weights: Record<Feature, number>, values: Record<Feature, number>): number {
  return (Object.keys(weights) as Feature[]).reduce((sum, feature) => sum + weights[feature] * values[feature], 0);
}

/** The share of `cells` that are among `others`. */
function sharedShare(cells: Int32Array, others: Int32Array): number {
  const set = new Set(cells);
  return others.filter((cell) => set.has(cell)).length / cells.length;
}

function areOneThing(a: IndexedRegion, b: IndexedRegion): boolean {
  const [smaller, larger] = [a, b].sort((x, y) => x.cells.length - y.cells.length);
  const inside = sharedArea(a.box, b.box) / Math.min(areaOf(a.box), areaOf(b.box));
  return (
    inside > SHORTLIST.sameThingBox || (inside > 0 && sharedShare(smaller.cells, larger.cells) > SHORTLIST.sameThing)
  );
}

/** `vocabulary` has the embedding of each name in VOCABULARY. */
export async function rankerFor(frame: SearchFrame, encoder: Encoder, vocabulary: Embedding[]): Promise<Ranker> {
  const regions = await indexFrame(frame, encoder);
  const average = vocabulary[0].map((_, i) => vocabulary.reduce((sum, text) => sum + text[i], 0) / vocabulary.length);
  const aboveAverage = (picture: Embedding, text: Embedding): number =>
    encoder.logit(picture, text) - encoder.logit(picture, average);

  /** The encoder binds colours to things loosely: a red cup is a fair "blue cup" to it. */
  function colorFit({ cells }: IndexedRegion, name: string): number {
    const words = name.replace(/\bgray\b/, 'grey').split(' ');
    const named = COLORS.filter((color) => words.includes(color) && name !== color);
    if (named.length === 0) return 0;
    const some = Int32Array.from(spread(cells.length, COLOR_SAMPLES), (i) => cells[i]);
    const palette = paletteOf(colorsAt(some, frame.depth, frame.image));
    const share = named.reduce((sum, color) => sum + shareOfColor(palette, color, 0.5), 0);
    return Math.sqrt(Math.min(1, share / ENOUGH_COLOR)) - 1;
  }

  function candidateOf(region: IndexedRegion, name: string, text: Embedding): Candidate {
    const [pooled, color] = [aboveAverage(region.pooled, text), colorFit(region, name)];
    const size = Math.log((100 * region.cells.length) / frame.depth.depthM.length);
    const prior =
      region.objectness + (region.isSegment ? RANK.segment : 0) + RANK.size * size + RANK.sizeSquared * size ** 2;
    return { region, pooled, color, size, rank: pooled + prior + RANK.color * color };
  }

  async function lookCloser(candidate: Candidate, text: Embedding): Promise<Inspected> {
    const crop = await candidate.region.crop();
    const [whole, own] = [encoder.logit(crop.whole, text), aboveAverage(crop.own, text)];
    const rivals = vocabulary.map((other) => encoder.logit(crop.whole, other));
    const rival = Math.max(...rivals);
    const specificity = Math.hypot(...text.map((value, i) => value - average[i]));
    const { pooled, color, size } = candidate;
    return {
      region: candidate.region,
      rank: candidate.rank + RANK.own * own + RANK.whole * whole,
      score: weigh(PRESENCE[encoder.family], { whole, own, rival, pooled, color, size, specificity, bias: 1 }),
      resembles: VOCABULARY[rivals.indexOf(rival)],
    };
  }

  function wholeOf(part: IndexedRegion, candidates: Candidate[]): IndexedRegion {
    const isOnSide = Math.abs(Math.sin(frame.turnRad)) > Math.SQRT1_2;
    const weights = isOnSide ? [GROWTH.taller, GROWTH.wider] : [GROWTH.wider, GROWTH.taller];
    const fitOf = ({ region: { box, objectness }, pooled }: Candidate): number =>
      objectness +
      GROWTH.pooled * pooled +
      weights[0] * Math.log(box[2] - box[0]) +
      weights[1] * Math.log(box[3] - box[1]);
    const isAround = ({ cells, box }: IndexedRegion): boolean =>
      cells.length >= part.cells.length &&
      cells.length < GROWTH.maxTimes * part.cells.length &&
      sharedArea(box, part.box) > GROWTH.minBoxInside * areaOf(part.box) &&
      sharedShare(part.cells, cells) > GROWTH.minCellsInside;
    return candidates.filter(({ region }) => isAround(region)).reduce((a, b) => (fitOf(b) > fitOf(a) ? b : a)).region;
  }

  return async (name) => {
    const text = await encoder.embedName(name);
    const candidates = regions.map((region) => candidateOf(region, name, text)).sort((a, b) => b.rank - a.rank);
    const near = candidates.filter(({ rank }) => rank > candidates[0].rank - SHORTLIST.maxBehind);
    const seen: (Inspected & { whole: IndexedRegion })[] = [];
    while (seen.length < SHORTLIST.maxCrops) {
      const unseen = near.filter(({ region }) =>
        seen.every((one) => overlapOf(one.region.box, region.box) < SHORTLIST.sameRegion),
      );
      // The last crop is kept for another thing than the best, which could be a second one of its kind.
      const next =
        seen.length === SHORTLIST.maxCrops - 1
          ? unseen.find(({ region }) => !areOneThing(region, seen[0].whole))
          : unseen.at(0);
      if (!next) break;
      seen.push({ ...(await lookCloser(next, text)), whole: wholeOf(next.region, candidates) });
      seen.sort((a, b) => b.rank - a.rank);
    }
    const distinct: typeof seen = [];
    for (const one of seen)
      if (
        one.rank > seen[0].rank - SHORTLIST.maxBehindAfter &&
        distinct.every(({ whole }) => !areOneThing(whole, one.whole))
      )
        distinct.push(one);
    return distinct.map(({ whole: { cells, box }, score, resembles }) => ({
      cells: cells.toSorted(),
      box,
      score,
      resembles,
    }));
  };
}
