// Shows the model a part of the picture, and asks whether it is a named thing.
import type { Inquiry } from '../../contracts/index.ts';
import { isInside, level, medianDepthM, middleOf, minus, pointAlong, uprightOf } from '../../geometry/index.ts';
import { nameOf, withArticle } from '../../language/index.ts';
import { paletteAt, type Palette, type Region, type Segment } from '../../perception/index.ts';
import { answerTo, askYesNo, forYesOrNo, memoryBlock, mostRelevant, type Shown } from '../../prompts/index.ts';
import type { Track } from '../../tracking/index.ts';
import type { Search } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { leadingColor, shapeIn, shareOfColor } from './name-words.ts';
import { shapesOf } from './shape.ts';
import { VERIFY } from './thresholds.ts';

export interface Crop {
  region: Region;
  /** Absent for a region that has no range, or no track yet. */
  segment?: Segment;
  track?: Track;
  /** The cells of other things, which are greyed out. */
  hidden: number[];
}

const { match, sure, clearNo, clearYes, skipBonus, nounBonus, weakFirst, shape } = VERIFY.logOdds;
const { maxTokens, nearMatch, doubtBelow, minPreference, minLogprob } = VERIFY.ownWord;

function* askOwnWord(shown: Shown): Inquiry<string> {
  return nameOf((yield* answerTo({ ...shown, text: 'What kind of object is this? Answer briefly.', maxTokens })).text);
}

/** Log-odds for `first`. A rare word can start with a one-letter token, which `choose` would refuse. */
function* askEitherOr(shown: Shown, first: string, second: string): Inquiry<number> {
  const text = `Is this ${withArticle(first)} or ${withArticle(second)}? Answer with one word.`;
  const top = (yield* answerTo({ ...shown, text, maxTokens: 1 })).tokens[0]?.top ?? [];
  function logprobOf(word: string): number {
    const starts = top.filter(({ token }) => token.trim() && word.startsWith(token.trim().toLowerCase()));
    return Math.max(minLogprob, ...starts.map(({ logprob }) => logprob));
  }
  return logprobOf(first) - logprobOf(second);
}

/** A small model says yes to "book" for any carton, but picks its own word when it is offered both. */
function* prefersOwnWord(shown: Shown, noun: string): Inquiry<boolean> {
  const said = yield* askOwnWord(shown);
  const own = said.split(' ').at(-1)!;
  const areWords = /^[a-z]{3,}/.test(own) && own !== 'yes' && /^[a-z]+$/.test(noun);
  if (!areWords || said.includes(noun) || noun.includes(own)) return false;
  return (yield* askEitherOr(shown, own, noun)) - (yield* askEitherOr(shown, noun, own)) > minPreference;
}

/** The log-odds that depth adds to a name that is a shape. */
function shapeEvidence(name: string, segment?: Segment): number {
  const named = shapeIn(name);
  const possible = named && segment ? shapesOf(segment) : [];
  if (!named || possible.length === 0) return 0;
  if (!possible.includes(named.shape)) return segment?.cut ? 0 : -shape.exact;
  return possible.length === 1 ? shape[named.kind] : 0;
}

function* askScore(shown: Shown, name: string, palette: Palette, byShape: number): Inquiry<number> {
  const color = leadingColor(name);
  const hasColor = color !== undefined && palette[color] > VERIFY.color.clearShare;
  const first = yield* askYesNo(shown, `Is this ${withArticle(name)}?`);
  // The other questions are only about the noun, which depth may have decided.
  const isExactShape = byShape === shape.exact;
  if (byShape < 0 || (isExactShape && (hasColor || !color) && first + byShape >= match)) return first + byShape;

  let score = first >= clearYes ? first + skipBonus : first;
  if (first > clearNo && first < clearYes)
    score = (first + (yield* askYesNo(shown, `Is there ${withArticle(name)} in the image?`))) / 2;
  const shapeBonus = isExactShape ? 0 : byShape;
  score += shapeBonus;

  const noun = name.replace(/ (of|with|on|in) .*/, '').replace(/.* /, '');
  if (!color && score > match - nearMatch.below && score < match + nearMatch.above)
    score += (yield* askOwnWord(shown)).includes(noun) ? nearMatch.ifSame : nearMatch.ifOther;
  // A model says yes to "yellow bottle" for a yellow cup, and no to "red bowl" for another shade of red.
  // So the noun is also asked alone. It can raise the score only if the pixels have the colour.
  if (noun !== name && (hasColor || (score >= match && (color || score < clearYes)))) {
    const nounScore = yield* askYesNo(shown, `Is this ${withArticle(noun)}?`);
    if (hasColor) score = Math.max(score, (score + nounScore) / 2);
    score = Math.min(score, nounScore + nounBonus + shapeBonus);
    if (hasColor && first >= match && nounScore >= sure) return score;
  }
  if (first < weakFirst.below) score = Math.min(score, weakFirst.maxScore);
  const isDoubtful = first < (noun === name ? doubtBelow.oneWord : doubtBelow.phrase);
  return score >= match && isDoubtful && (yield* prefersOwnWord(shown, noun)) ? 0 : score;
}

/** The log-odds that the crop shows the named thing. */
export function* judgeCrop({ region, segment, track, hidden }: Crop, name: string, search: Search): Inquiry<number> {
  const { world, frame, image, profile, labels } = search;
  const { depth } = frame;
  const cells =
    region.cells ?? Int32Array.from(depth.depthM.keys().filter((cell) => isInside(region.box, cell, frame)));
  const palette = paletteAt(cells, search);
  const color = leadingColor(name);
  if (color && shareOfColor(palette, color, 1) < VERIFY.color.minShare) return -sure;

  const at = pointAlong(frame, middleOf(region.box), medianDepthM(cells, depth) ?? GROUNDING.unknownRangeM);
  const upright = uprightOf(frame.fixedFromOptical, level(minus(at, frame.fixedFromBase.translation)));
  const things = mostRelevant([{ name: 'this object', track }], world, labels);
  const context = memoryBlock(forYesOrNo(things, [name], 1), upright, frame.stampNs);
  const hide = { cells: Int32Array.from(hidden), columns: depth.columns, stride: depth.stride };
  const picture = { image, format: profile.picture, turnRad: upright.turnRad, mirror: false, crop: region.box, hide };
  return yield* askScore({ context, picture }, name, palette, shapeEvidence(name, segment));
}
