// The `embedding` locator: the encoder ranks the regions of the picture, and the VLM is asked only about close calls.
import type { Inquiry, RankedRegion, SearchFrame } from '../../contracts/question.ts';
import { median } from '../../geometry/arrays.ts';
import type { Pixel } from '../../geometry/camera.ts';
import { plus, type Vec3 } from '../../geometry/rigid.ts';
import { InquiryFailed } from '../../prompts/choice.ts';
import { judgeCrop, MATCH, type CropSearch } from '../crops/crop-question.ts';
import type { Scores } from '../../tracking/label-store.ts';
import type { Closest, Located } from '../search.ts';
import { placeInWords, withArticle } from '../../prompts/words.ts';
import { colorsAt, paletteOf } from '../../perception/colors.ts';
import { middleOf, rayThrough } from '../../perception/from-box.ts';
import type { Frame } from '../../perception/frame.ts';
import { segmentOf, trackOf } from './extent.ts';

/** On the encoder's score, which is in log-odds. */
const VERDICT = {
  /** Below the first a region is refused, and from the second on it is accepted. In between, the VLM decides. */
  refuse: -2,
  accept: 1.5,
  /** Another region this near to the best could as well be meant. */
  tie: 1.5,
  /** The worse the score, the firmer the VLM's yes must be: by this much for each unit below 0. */
  firmerYes: 1.5,
};
/** For drawing a region that has no depth. */
const UNKNOWN_RANGE_M = 5;

function rangeOf({ cells }: RankedRegion, { depth }: Frame): number | undefined {
  const known = Array.from(cells, (cell) => depth.depthM[cell]).filter((metres) => metres > 0);
  return known.length > 0 ? median(known) : undefined;
}

const pointAlong = (frame: Frame, pixel: Pixel, rangeM = UNKNOWN_RANGE_M): Vec3 =>
  plus(frame.fixedFromOptical.translation, rayThrough(frame, pixel), rangeM);

function closestOf(region: RankedRegion, frame: Frame): Closest {
  const [x0, y0, x1, y1] = region.box;
  const rangeM = rangeOf(region, frame);
  const place = rangeM
    ? `is ${placeInWords(pointAlong(frame, middleOf(region.box), rangeM), frame.fixedFromBase)}`
    : 'has no depth';
  const corners: Pixel[] = [
    [x0, y0],
    [x1, y0],
    [x1, y1],
    [x0, y1],
  ];
  return {
    corners: corners.map((pixel) => pointAlong(frame, pixel, rangeM)),
    description: `${place}, and looks like ${withArticle(region.resembles)}`,
  };
}

/** The second opinion. The VLM sees the region alone, so its answer does not depend on the rest of the task. */
function* vlmAgrees(region: RankedRegion, name: string, searched: SearchFrame, search: CropSearch): Inquiry<boolean> {
  const { frame } = search.world;
  const scores: Scores = new Map();
  const crop = {
    box: region.box,
    at: pointAlong(frame, middleOf(region.box), rangeOf(region, frame)),
    palette: paletteOf(colorsAt(region.cells, frame.depth, search.image)),
    segment: segmentOf(region, searched, search),
    hidden: [],
    scores,
  };
  yield* judgeCrop(crop, name, { ...search, alsoAsk: [] });
  return scores.get(name)! >= MATCH + VERDICT.firmerYes * Math.max(0, -region.score);
}

/** `taken` are the tracks that already play another role in the task. They change no verdict. */
export function* locateByEmbedding(
  name: string,
  searched: SearchFrame,
  taken: Set<number>,
  search: CropSearch,
): Inquiry<Located | 'no_encoder'> {
  const { world, labels } = search;
  const reply = yield { kind: 'search', name, frame: searched };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  if (reply.kind !== 'regions') return 'no_encoder';
  // The encoder has seen them all, so none is a reason to look again.
  for (const [id, segment] of world.visible) labels.scoresOf(id, segment);

  const best = reply.regions.find(({ score }) => score >= VERDICT.refuse);
  const tied = reply.regions.filter(({ score }) => best && score >= Math.max(VERDICT.refuse, best.score - VERDICT.tie));
  let matches = tied.filter(({ score }) => score >= VERDICT.accept);
  if (matches.length === 0 || tied.length > 1) {
    const confirmed: RankedRegion[] = [];
    for (const region of tied) if (yield* vlmAgrees(region, name, searched, search)) confirmed.push(region);
    if (confirmed.length > 0) matches = confirmed;
  }

  const closest = best ?? reply.regions.at(0);
  if (matches.length === 0) return { ids: [], closest: closest && closestOf(closest, world.frame) };
  const ids = new Set<number>();
  for (const thing of matches.flatMap((region) => segmentOf(region, searched, search) ?? []))
    ids.add(trackOf(thing, labels.namedIds.union(taken).union(ids), search));
  return { ids: [...ids], noRange: ids.size === 0 ? { box: matches[0].box } : undefined };
}
