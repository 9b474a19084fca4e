// Shows the model a part of the picture, and asks whether it is a named thing.
import type { PixelBox } from '../../contracts/images.ts';
import type { Inquiry } from '../../contracts/question.ts';
import { level, minus, type Vec3 } from '../../geometry/rigid.ts';
import { answerTo, askYesNo, type Shown } from '../../prompts/choice.ts';
import { forYesOrNo, memoryBlock, mostRelevant } from '../../prompts/memory-block.ts';
import { uprightOf } from '../../prompts/upright.ts';
import { nameOf, withArticle } from '../../language/words.ts';
import { pictureOf, type Search } from '../search.ts';
import type { Candidate } from './candidates.ts';
import { leadingColor, shapeIn, shareOfColor } from './name-words.ts';
import { shapesOf, type Shape } from './shape.ts';
import { CROPS } from './thresholds.ts';

export interface Crop extends Pick<Candidate, 'track' | 'palette' | 'scores'> {
  box: PixelBox;
  at: Vec3;
  /** Absent for a region without depth. */
  segment?: Candidate['segment'];
  /** The cells of other things, which are greyed out. */
  hidden: number[];
}

const { match, sure, clearNo, clearYes, skipBonus, nounBonus, weakFirst, shape } = CROPS.logOdds;
const { maxTokens, nearMatch, doubtBelow, minPreference, minLogprob } = CROPS.ownWord;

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
function shapeEvidence(name: string, possible: Shape[], { segment }: Crop): number {
  const named = shapeIn(name);
  if (!named || possible.length === 0) return 0;
  if (!possible.includes(named.shape)) return segment?.cut ? 0 : -shape.exact;
  return possible.length === 1 ? shape[named.kind] : 0;
}

function* askScore(shown: Shown, name: string, { palette }: Crop, byShape: number): Inquiry<number> {
  const color = leadingColor(name);
  const hasColor = color !== undefined && palette[color] > CROPS.color.clearShare;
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

/** Returns the log-odds for `name`. Stores them in the crop's scores, with those for `alsoAsk`. */
export function* judgeCrop(crop: Crop, name: string, search: Search, alsoAsk: string[] = []): Inquiry<number> {
  const { box, at, palette, track, segment, hidden, scores } = crop;
  const { fixedFromOptical, fixedFromBase, stampNs, depth } = search.world.frame;
  const upright = uprightOf(fixedFromOptical, level(minus(at, fixedFromBase.translation)));
  const things = mostRelevant([{ name: 'this object', track }], search.world, search.labels);
  const context = memoryBlock(forYesOrNo(things, [name, ...alsoAsk], 1), upright, stampNs);
  const hide = { cells: Int32Array.from(hidden), columns: depth.columns, stride: depth.stride };
  const shown = { context, picture: { ...pictureOf(search, upright), crop: box, hide } };
  function lacksColor(description: string): boolean {
    const color = leadingColor(description);
    return color !== undefined && shareOfColor(palette, color, 1) < CROPS.color.minShare;
  }

  if (lacksColor(name)) return scores.set(name, -sure).get(name)!;
  const names = new Set([name, ...alsoAsk].filter((each) => !scores.has(each) && !lacksColor(each)));
  const shapes = segment && [...names].some(shapeIn) ? shapesOf(segment, upright.eye) : [];
  for (const each of names) scores.set(each, yield* askScore(shown, each, crop, shapeEvidence(each, shapes, crop)));
  return scores.get(name)!;
}
