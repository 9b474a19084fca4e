// Decides which of the candidates in a view are the named thing. The VLM is asked where its answer could change that.
import type { Inquiry } from '../../contracts/index.ts';
import { beliefIn, rangeTo, unaided, type Shown } from '../beliefs.ts';
import type { Search } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { evidenceOn } from './opinion.ts';

/** `best` is the best match, with those that fit about as well; `likely` adds all that are sure; `all` searches harder. */
export type Wants = 'best' | 'likely' | 'all';

const { accept, tie, sure, believed } = GROUNDING.logOdds;

/** A detector's 0.99 and 0.8 are both chairs, so neither is the better match for "chair". */
const isPlainlyOne = (candidate: Shown): boolean =>
  candidate.region.isOfClass === true && beliefIn(candidate) >= believed;

/** `bars` are the log-odds at which something is decided. The VLM is not asked twice from about the same range. */
export function* getOpinion(
  candidate: Shown,
  rivals: Shown[],
  bars: number[],
  name: string,
  search: Search,
): Inquiry<void> {
  const { region, thing, byViews, opinion } = candidate;
  const rangeM = rangeTo(candidate, search.frame);
  if (byViews === Infinity || (opinion && rangeM > GROUNDING.views.nearerShare * opinion.rangeM)) return;
  const crop = { region, segment: thing, rivals: rivals.filter((one) => one !== candidate).map((one) => one.region) };
  const { evidence, wasAsked } = yield* evidenceOn(
    crop,
    bars.map((bar) => bar - unaided(candidate)),
    name,
    search,
  );
  candidate.opinion = { evidence, rangeM: wasAsked ? rangeM : Infinity };
}

/** Best first. */
export function* matchesAmong(shown: Shown[], name: string, search: Search, wants: Wants): Inquiry<Shown[]> {
  const bestFirst = (): Shown[] => shown.toSorted((a, b) => beliefIn(b) - beliefIn(a));
  const before = bestFirst();
  for (const candidate of before) {
    yield* getOpinion(candidate, shown, [accept], name, search);
    if (wants !== 'all' && beliefIn(candidate) >= accept) break;
  }
  // A yes for one would put it ahead of its twin, so those that the views like equally are all asked about.
  const accepted = before.find((candidate) => beliefIn(candidate) >= accept);
  const tied = shown.filter((candidate) => accepted && Math.abs(unaided(candidate) - unaided(accepted)) < tie);
  if (wants !== 'all' && tied.length > 1)
    for (const candidate of tied.filter((one) => !isPlainlyOne(one)))
      yield* getOpinion(candidate, shown, [unaided(candidate)], name, search);

  const least = { best: Infinity, likely: sure, all: accept }[wants];
  return bestFirst().filter(
    (one, _, [best]) => isPlainlyOne(one) || beliefIn(one) >= Math.max(accept, Math.min(beliefIn(best) - tie, least)),
  );
}
