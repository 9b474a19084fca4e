// The `embedding` locator: the encoder ranks the regions of the picture, and the VLM decides unclear cases.
import type { Inquiry, RankedRegion, SearchFrame } from '../../contracts/question.ts';
import { backProject } from '../../perception/cloud.ts';
import type { Frame } from '../../perception/frame.ts';
import { middleOf } from '../../perception/from-box.ts';
import { splitGround } from '../../perception/ground.ts';
import { cornersOf } from '../../prompts/box-question.ts';
import { InquiryFailed } from '../../prompts/choice.ts';
import { placeInWords, withArticle } from '../../language/words.ts';
import { judgeCrop } from '../crops/crop-question.ts';
import { CROPS } from '../crops/thresholds.ts';
import { markAllSearched, paletteAt, pointAlong, uprightOfFrame } from '../search.ts';
import type { Closest, Located, Search } from '../search.ts';
import { oneForEachPlace, placeWithoutDepth, quadOfRegion, trackWithoutDepth } from '../without-depth.ts';
import { segmentOf, trackOf } from './extent.ts';
import { medianDepthM } from './proposals.ts';
import { EMBEDDING } from './thresholds.ts';

/** Uses the frame's segments and not the tracks, which earlier names may have changed. */
export function searchFrameOf({ world: { frame, support, segments }, image }: Search): SearchFrame {
  const { depth, camera } = frame;
  const { raised, sunken } = splitGround(backProject(frame, Infinity), frame, support);
  const ground = new Uint8Array(depth.depthM.map((metres) => Number(metres > 0)));
  for (const cells of [raised, sunken]) for (const cell of cells) ground[cell] = 0;
  const { turnRad } = uprightOfFrame(frame);
  return { image, turnRad, depth, focalPx: camera.fx, ground, segments: segments.map(({ cells }) => cells) };
}

function closestOf(region: RankedRegion, frame: Frame): Closest {
  const rangeM = medianDepthM(region.cells, frame.depth);
  const place = rangeM
    ? `is ${placeInWords(pointAlong(frame, middleOf(region.box), rangeM), frame.fixedFromBase)}`
    : 'has no depth';
  return {
    corners: cornersOf(region.box).map((pixel) => pointAlong(frame, pixel, rangeM ?? EMBEDDING.unknownRangeM)),
    description: `${place}, and looks like ${withArticle(region.resembles)}`,
  };
}

/** Its rivals are greyed out, or the VLM would say yes for one that shows at the edge of the crop. */
function* vlmLogOdds(
  region: RankedRegion,
  tied: RankedRegion[],
  name: string,
  searched: SearchFrame,
  search: Search,
): Inquiry<number> {
  const { frame } = search.world;
  const at = pointAlong(
    frame,
    middleOf(region.box),
    medianDepthM(region.cells, frame.depth) ?? EMBEDDING.unknownRangeM,
  );
  const segment = segmentOf(region, searched, search);
  const crop = {
    box: region.box,
    at,
    palette: paletteAt(region.cells, search),
    segment,
    hidden: [...new Set(tied.flatMap(({ cells }) => [...cells])).difference(new Set(region.cells))],
    scores: new Map(),
  };
  const margin = EMBEDDING.vlmMarginPerLogit * Math.max(0, -region.score);
  return (yield* judgeCrop(crop, name, search)) - margin;
}

/** `taken` tracks may be found again, but are never changed. */
export function* locateByEmbedding(
  name: string,
  searched: SearchFrame,
  taken: Set<number>,
  search: Search,
): Inquiry<Located | 'no_encoder'> {
  const { world, labels } = search;
  const reply = yield { kind: 'search', name, frame: searched, ...(search.wantsAll && { wantsAll: true }) };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  if (reply.kind !== 'regions') return 'no_encoder';
  markAllSearched(search);

  const { refuse, accept, tie } = EMBEDDING.verdict;
  const best = reply.regions.find(({ score }) => score >= refuse);
  const tied = reply.regions.filter(
    ({ score }) => best && score >= Math.max(refuse, search.wantsAll ? -Infinity : best.score - tie),
  );
  let matches = tied.filter(({ score }) => score >= accept);
  if (search.wantsAll) {
    for (const region of tied)
      if (region.score < accept && (yield* vlmLogOdds(region, tied, name, searched, search)) >= CROPS.logOdds.match)
        matches.push(region);
  } else if (matches.length === 0 || tied.length > 1) {
    const logOdds: number[] = [];
    for (const region of tied) logOdds.push(yield* vlmLogOdds(region, tied, name, searched, search));
    const confirmed = tied.filter((_, i) => logOdds[i] >= CROPS.logOdds.match);
    // A weak yes does not rule out a rival that the encoder likes as much.
    const isEqual = ({ score }: RankedRegion): boolean =>
      confirmed.every((one) => score > one.score - EMBEDDING.equalLogits);
    if (confirmed.length > 0)
      matches = tied.filter((region, i) => confirmed.includes(region) || (logOdds[i] >= 0 && isEqual(region)));
  }

  const closest = best ?? reply.regions.at(0);
  if (matches.length === 0) return { ids: [], closest: closest && closestOf(closest, world.frame) };
  const ids = new Set<number>();
  const things = world.assumed
    ? oneForEachPlace(matches.flatMap((region) => placeWithoutDepth(quadOfRegion(region, search), [], search) ?? []))
    : matches.flatMap((region) => segmentOf(region, searched, search) ?? []);
  const track = world.assumed ? trackWithoutDepth : trackOf;
  for (const thing of things) ids.add(track(thing, labels.namedIds.union(taken).union(ids), search));
  return { ids: [...ids], noRange: ids.size === 0 ? { box: matches[0].box } : undefined };
}
