// Counts the things of one name. A number is given only if the encoder and the VLM leave little doubt of it.
import type { Inquiry } from '../contracts/index.ts';
import { areaOf, sharedArea, spanOf, sumOf } from '../geometry/index.ts';
import { beliefIn, isWingOf, searchedNameOf, type Search } from '../grounding/index.ts';
import { isPlural, placeIn } from '../language/index.ts';
import { uprightOfFrame } from '../perception/index.ts';
import { answerTo } from '../prompts/index.ts';
import { areOne, isInView, isUnaccepted, lookUp, remembered, searchFor, shareAPlace } from './lookup.ts';
import type { Found, Lookup, Searched, Searcher } from './lookup.ts';
import { QUESTIONS } from './thresholds.ts';

const { sure, doubt, partShare, vlm, maxTokens, twins } = QUESTIONS.count;

/** Two searches may outline one thing differently, and a table's leg may look like a table. */
function isPartOf(one: Found, other: Found): boolean {
  const [part, whole] = [one, other].map(({ segment }) => segment?.pixelBox);
  if (!part || !whole || areaOf(part) >= areaOf(whole)) return false;
  return sharedArea(part, whole) > partShare * areaOf(part);
}

function mayBeTwo({ track: { box } }: Found, { track: { box: other } }: Found): boolean {
  const [lowM, highM] = [box.size[2], other.size[2]].sort((a, b) => a - b);
  return highM < twins.maxHeightRatio * lowM && spanOf(box) > twins.widerTimes * spanOf(other);
}

/** What the encoder alone is unsure of. */
function doubtAbout(count: number, { candidates }: Searched): string | undefined {
  const possible = candidates.filter((one) => beliefIn(one) > doubt);
  if (possible.length !== count || possible.some((one) => beliefIn(one) < sure)) return 'a match is unsure';
  if (possible.some(({ thing }) => !thing)) return 'a match has no depth';
  const arePieces = possible.some((one) => possible.some((other) => isWingOf(one.thing!, other.thing!)));
  return arePieces ? 'two matches may be one thing' : undefined;
}

/** "On the left" and "next to the door" pick out the best fit, and would leave the others uncounted. */
function picksOnlyOne(name: string): boolean {
  const place = placeIn(name);
  if (!place) return false;
  const where = 'relation' in place ? place.relation : 'extreme' in place ? place.extreme : '';
  const keepsAll = [
    'on',
    'in',
    'under',
    'above',
    'between',
    'opposite',
    'on the floor',
    'on the wall',
    'in the corner',
  ];
  return !keepsAll.includes(where) || picksOnlyOne(place.head);
}

/** The probability of each number; empty if the VLM gives none. There is no memory block, since a small model counts its lines too. */
function* countsByVlm(plural: string, mirror: boolean, search: Search): Inquiry<Map<string, number>> {
  const { frame, image, profile } = search;
  const picture = { image, format: profile.picture, turnRad: uprightOfFrame(frame).turnRad, mirror };
  const question = `How many ${plural} are in this picture? Answer with a number.`;
  const { text, tokens } = yield* answerTo({ context: '', picture, text: question, maxTokens });
  const [said] = /\d+/.exec(text) ?? [];
  if (!said) return new Map();
  const top = tokens.find(({ token }) => token.trim() === said)?.top ?? [];
  if (top.length < 2) return new Map([[said, 1]]);
  // Of two tokens for one number, the likelier counts.
  return new Map(top.toReversed().map(({ token, logprob }) => [token.trim(), Math.exp(logprob)]));
}

const pluralOf = (noun: string): string =>
  `${noun}${/(?:s|x|ch|sh)$/.test(noun) ? 'es' : 's'}`.replace(/\bpersons$/, 'people');

/** The encoder takes two things that touch for one, and misses some. The VLM errs too, but seldom in the same way. */
function* checkedDoubt(name: string, inView: Found[], all: Searched, search: Search): Inquiry<string | undefined> {
  const ofKind = all.located.elsewhere?.ids.length ?? inView.length;
  if (inView.some(isUnaccepted)) return 'a match is unsure';
  if (picksOnlyOne(name) && ofKind > inView.length) return 'its place picks out only the best fit';
  if (ofKind === 0) return undefined;
  if (inView.some((one) => inView.some((other) => mayBeTwo(one, other)))) return 'a match may be two that touch';
  const noun = searchedNameOf(name);
  const plural = isPlural(noun) ? noun : pluralOf(noun);
  const views = [yield* countsByVlm(plural, false, search), yield* countsByVlm(plural, true, search)];
  const probabilitiesOf = (count: string): number[] => views.map((view) => view.get(count) ?? (view.size ? 0 : NaN));
  const isFavoured = (count: string): boolean =>
    sumOf(probabilitiesOf(count), Number) / views.length > vlm.confirmsAbove;
  const byVlm = probabilitiesOf(String(ofKind));
  const hasRival = views[0].keys().some((count) => count !== String(ofKind) && isFavoured(count));
  if (hasRival || byVlm.some((probability) => probability < vlm.vetoBelow)) return 'the VLM counts another';
  if (byVlm.every((probability) => probability > vlm.confirmsAbove)) return undefined;
  return doubtAbout(ofKind, all);
}

/** It starts from `lookUp`, so that it never denies a thing that another question finds. */
export function* census(name: string | number, searcher: Searcher): Inquiry<Lookup> {
  const first = yield* lookUp(name, searcher);
  if (typeof name === 'number' || first.things.length === 0) return first;
  const all = yield* searchFor(name, 'all', searcher);
  const found = [...first.things, ...all.things.filter((one) => !first.things.some((other) => areOne(one, other)))];
  const shown = found.filter(isInView);
  const inView = shown.filter((one) => !shown.some((other) => isPartOf(one, other)));
  const earlier = remembered(name, searcher.search).filter((one) => !isInView(one));
  const outOfView = (earlier.length > 0 ? earlier : found.filter((one) => !isInView(one))).filter(
    (one, i, others) => ![...inView, ...others.slice(0, i)].some(({ track }) => shareAPlace(track, one.track)),
  );
  // A view that was not searched for every thing of the name may have shown more of them.
  const isOnlyGlimpsed = outOfView.some(({ track }) => !searcher.counted.has(track.id));
  const cause = isOnlyGlimpsed
    ? 'what is out of view was not counted'
    : yield* checkedDoubt(name, inView, all, searcher.search);
  return { name, things: [...inView, ...outOfView], doubt: cause };
}
