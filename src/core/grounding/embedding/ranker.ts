// Ranks the regions of a frame for a name. The result depends on that frame and that name alone.
import type { Embedding, Encoder, RankedRegion, SearchFrame } from '../../contracts/index.ts';
import { areaOf, cellSetOf, countShared, medianDepthM, overlapOf, sharedArea, spread } from '../../geometry/index.ts';
import { sumOf } from '../../geometry/index.ts';
import { COLORS, colorsAt, paletteOf } from '../../perception/index.ts';
import { shareOfColor } from '../verify/name-words.ts';
import { indexFrame, type IndexedRegion } from './frame-index.ts';
import { EMBEDDING } from './thresholds.ts';
import { VOCABULARY } from './vocabulary.ts';

/** Returns a few regions that do not overlap, best first. */
export type Ranker = (name: string, wantsAll?: boolean) => Promise<RankedRegion[]>;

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

/** A candidate whose crop has been encoded. `whole` is the region grown to the whole thing. */
type Inspected = Candidate & Pick<RankedRegion, 'score' | 'resembles'> & { whole: IndexedRegion };

const { rank: weights, growth, shortlist } = EMBEDDING;

const weigh = <Feature extends string>(factors: Record<Feature, number>, values: NoInfer<typeof factors>): number =>
  sumOf(Object.keys(factors) as Feature[], (feature) => factors[feature] * values[feature]);

function areOneThing(a: IndexedRegion, b: IndexedRegion, cellCount: number): boolean {
  const inside = sharedArea(a.box, b.box) / Math.min(areaOf(a.box), areaOf(b.box));
  const sharedShare = (): number =>
    countShared(a.cells, cellSetOf(b.cells, cellCount)) / Math.min(a.cells.length, b.cells.length);
  const { box, cells } = shortlist.sameThingShare;
  return inside > box || (inside > 0 && sharedShare() > cells);
}

/** `vocabulary` has the embedding of each name in VOCABULARY. */
export async function rankerFor(frame: SearchFrame, encoder: Encoder, vocabulary: Embedding[]): Promise<Ranker> {
  const regions = await indexFrame(frame, encoder);
  const cellCount = frame.depth.depthM.length;
  const average = vocabulary[0].map((_, i) => vocabulary.reduce((sum, text) => sum + text[i], 0) / vocabulary.length);
  const aboveAverage = (picture: Embedding, text: Embedding): number =>
    encoder.logit(picture, text) - encoder.logit(picture, average);

  /** The encoder gives a red cup a good score for "blue cup", so the pixels are checked too. */
  function colorFit({ cells }: IndexedRegion, name: string): number {
    const words = name.replace(/\bgray\b/, 'grey').split(' ');
    const named = COLORS.filter((color) => words.includes(color) && name !== color);
    if (named.length === 0) return 0;
    const some = Int32Array.from(spread(cells.length, EMBEDDING.color.samples), (i) => cells[i]);
    const palette = paletteOf(colorsAt(some, frame.depth, frame.image));
    const share = named.reduce((sum, color) => sum + shareOfColor(palette, color, EMBEDDING.color.nearWeight), 0);
    return Math.sqrt(Math.min(1, share / EMBEDDING.color.fullShare)) - 1;
  }

  function candidateOf(region: IndexedRegion, name: string, text: Embedding): Candidate {
    const pooled = aboveAverage(region.pooled, text);
    const color = colorFit(region, name);
    const size = Math.log((100 * region.cells.length) / cellCount);
    const objectness = region.objectness + (region.isSegment ? weights.segment : 0);
    const prior = objectness + weights.size * size + weights.sizeSquared * size ** 2;
    return { region, pooled, color, size, rank: pooled + prior + weights.color * color };
  }

  async function inspect(candidate: Candidate, all: Candidate[], text: Embedding): Promise<Inspected> {
    const crop = await candidate.region.crop();
    const whole = encoder.logit(crop.whole, text);
    const own = aboveAverage(crop.own, text);
    const rivals = vocabulary.map((other) => encoder.logit(crop.whole, other));
    const rival = Math.max(...rivals);
    // A general name, such as "person", is near the average name and gets lower logits.
    const specificity = Math.hypot(...text.map((value, i) => value - average[i]));
    return {
      ...candidate,
      whole: wholeOf(candidate.region, all),
      rank: candidate.rank + weights.own * own + weights.whole * whole,
      score: weigh(EMBEDDING.presence[encoder.family], { ...candidate, whole, own, rival, specificity, bias: 1 }),
      resembles: VOCABULARY[rivals.indexOf(rival)],
    };
  }

  const segmentAt = new Uint16Array(cellCount);
  for (const [index, cells] of frame.segments.entries()) for (const cell of cells) segmentAt[cell] = index + 1;

  /** Whether much of the region is a depth segment that the part has nothing of, such as the next person. */
  function takesInNeighbour({ cells }: IndexedRegion, part: IndexedRegion): boolean {
    const rangeOf = (some: Iterable<number>): number => medianDepthM(some, frame.depth) ?? NaN;
    // Depth may also cut one thing into an upper and a lower piece.
    const isApart = (some: number[]): boolean =>
      Math.abs(rangeOf(some) - rangeOf(part.cells)) > growth.neighbour.apartM;
    const bySegment = Map.groupBy(cells, (cell) => segmentAt[cell]);
    const isIn = (segment: number): boolean =>
      part.cells.filter((cell) => segmentAt[cell] === segment).length > growth.neighbour.ofPart * part.cells.length;
    return [...bySegment].some(
      ([segment, some]) =>
        segment > 0 && some.length > growth.neighbour.ofWhole * cells.length && !isIn(segment) && isApart(some),
    );
  }

  function wholeOf(part: IndexedRegion, candidates: Candidate[]): IndexedRegion {
    const isOnSide = Math.abs(Math.sin(frame.turnRad)) > Math.SQRT1_2;
    const [perWidth, perHeight] = isOnSide ? [growth.taller, growth.wider] : [growth.wider, growth.taller];
    const fitOf = ({ region: { box, objectness }, pooled }: Candidate): number =>
      objectness +
      growth.pooled * pooled +
      perWidth * Math.log(box[2] - box[0]) +
      perHeight * Math.log(box[3] - box[1]);
    const partCells = cellSetOf(part.cells, cellCount);
    const isAround = ({ cells, box }: IndexedRegion): boolean =>
      cells.length >= part.cells.length &&
      cells.length < growth.maxTimes * part.cells.length &&
      sharedArea(box, part.box) > growth.minBoxInside * areaOf(part.box) &&
      countShared(cells, partCells) / part.cells.length > growth.minCellsInside;
    const bestFirst = candidates.filter(({ region }) => isAround(region)).sort((a, b) => fitOf(b) - fitOf(a));
    return bestFirst.find(({ region }) => !takesInNeighbour(region, part))!.region;
  }

  return async (name, wantsAll = false) => {
    const { maxCrops, sameCropIou, maxLogitsBehind } = { ...shortlist, ...(wantsAll && shortlist.forAll) };
    const text = await encoder.embedName(name);
    const candidates = regions.map((region) => candidateOf(region, name, text)).sort((a, b) => b.rank - a.rank);
    const near = candidates.filter(({ rank }) => rank > candidates[0].rank - maxLogitsBehind.before);
    const seen: Inspected[] = [];
    while (seen.length < maxCrops) {
      const unseen = near.filter(({ region }) =>
        seen.every((one) => overlapOf(one.region.box, region.box) < sameCropIou),
      );
      // The last crop is kept for a different thing, which could make the name ambiguous.
      const others = wantsAll ? seen : seen.length === maxCrops - 1 ? [seen[0]] : [];
      const next = unseen.find(({ region }) => others.every(({ whole }) => !areOneThing(region, whole, cellCount)));
      if (!next) break;
      seen.push(await inspect(next, candidates, text));
      seen.sort((a, b) => b.rank - a.rank);
    }
    const distinct: Inspected[] = [];
    for (const one of seen.filter(({ rank }) => rank > seen[0].rank - maxLogitsBehind.after))
      if (distinct.every(({ whole }) => !areOneThing(whole, one.whole, cellCount))) distinct.push(one);
    return distinct.map(({ whole: { cells, box }, score, resembles }) => ({
      cells: cells.toSorted(),
      box,
      score,
      resembles,
    }));
  };
}
