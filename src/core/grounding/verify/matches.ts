// Decides which of a locator's regions are the named thing. The VLM is asked where the scores leave that open.
import type { Inquiry } from '../../contracts/index.ts';
import type { Region } from '../../perception/index.ts';
import type { ScoredRegion, Search } from '../locator.ts';
import { judgeCrop } from './crop-question.ts';
import { VERIFY } from './thresholds.ts';

const { refuse, accept, tie, equalLogits, vlmMarginPerLogit } = VERIFY.verdict;

/** Its rivals are greyed out, or the VLM would say yes for one that shows at the edge of the crop. */
function* vlmLogOdds(region: ScoredRegion, rivals: Region[], name: string, search: Search): Inquiry<number> {
  const own = new Set(region.cells);
  const hidden = new Set(rivals.flatMap(({ cells = [] }) => [...cells])).difference(own);
  const segment = search.world.observation.measure(region, [], search);
  const margin = vlmMarginPerLogit * Math.max(0, -region.score);
  return (yield* judgeCrop({ region, segment, hidden: [...hidden] }, name, search)) - margin;
}

/** Every region that is the thing. */
export function* allMatchesOf(regions: ScoredRegion[], name: string, search: Search): Inquiry<ScoredRegion[]> {
  const possible = regions.filter(({ score }) => score >= refuse);
  const matches: ScoredRegion[] = [];
  for (const region of possible)
    if (region.score >= accept || (yield* vlmLogOdds(region, possible, name, search)) >= VERIFY.logOdds.match)
      matches.push(region);
  return matches;
}

/** The best region, or several that fit equally well. */
export function* bestMatchesOf(regions: ScoredRegion[], name: string, search: Search): Inquiry<ScoredRegion[]> {
  const tied = regions.filter(({ score }) => score >= Math.max(refuse, regions[0].score - tie));
  const accepted = tied.filter(({ score }) => score >= accept);
  const isAlone = tied.length === 1 && accepted.length === 1;
  if (isAlone || tied.every(({ score }) => score === Infinity)) return accepted;

  const logOdds: number[] = [];
  for (const region of tied) logOdds.push(yield* vlmLogOdds(region, tied, name, search));
  const confirmed = tied.filter((_, i) => logOdds[i] >= VERIFY.logOdds.match);
  if (confirmed.length === 0) return accepted;
  // A weak yes does not rule out a rival that the locator likes as much.
  const isEqual = ({ score }: ScoredRegion): boolean => confirmed.every((one) => score > one.score - equalLogits);
  return tied.filter((region, i) => confirmed.includes(region) || (logOdds[i] >= 0 && isEqual(region)));
}
