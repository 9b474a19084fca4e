// Shows the model a part of the picture, and asks whether it is a named thing.
import type { PixelBox } from '../../contracts/images.ts';
import type { Inquiry, ModelQuestion, PictureSpec } from '../../contracts/question.ts';
import { level, minus, type Vec3 } from '../../geometry/rigid.ts';
import type { Palette } from '../../perception/colors.ts';
import type { Segment } from '../../perception/segment.ts';
import { shapesOf, type Shape } from './shape.ts';
import type { Track } from '../../tracking/track.ts';
import { leadingColor, shareOfColor, type CropCache } from './candidates.ts';
import { choose } from '../../prompts/choice.ts';
import { memoryBlock } from '../../prompts/memory-block.ts';
import type { Scores } from '../../tracking/label-store.ts';
import type { Search } from '../search.ts';
import { MEASURED, shapeEvidence } from './shape-words.ts';
import { uprightOf } from '../../prompts/upright.ts';
import { nameOf, withArticle } from '../../prompts/words.ts';

export interface Crop {
  box: PixelBox;
  at: Vec3;
  palette: Palette;
  track?: Track;
  /** Absent for a patch with no depth. */
  segment?: Segment;
  /** The cells of other things, which are greyed out. */
  hidden: ArrayLike<number>[];
  scores: Scores;
}

export interface CropSearch extends Search {
  /** Asked about every crop that is shown: a second question costs a fortieth of a second picture. */
  alsoAsk: string[];
  /** The name has been looked for in vain before, and something new has come into view. */
  isRetry: boolean;
  cache: CropCache;
}

type Shown = Pick<ModelQuestion, 'context' | 'picture'>;

/** Log-odds of "yes": 0.85 and 0.99. */
export const MATCH = 1.7;
export const SURE = 4.5;
/** Beyond these, a second question changes nothing. */
const PLAIN = { no: -1.5, yes: 5 };
/** About what the second question adds to a yes, so that a score without it compares with one that had it. */
const EASIER_YES = 1;
/** A noun alone is a little harder to recognise than a whole name. */
const NOUN_ALLOWANCE = 1.5;
const FIRM_PREFERENCE = 4;
const MIN_LOGPROB = -8;
const OWN_WORD_TOKENS = 5;
/** A thing with less of a colour than this is not called by it. */
const MIN_COLOR = 0.2;

function* yesOrNo(shown: Shown, question: string): Inquiry<number> {
  return (yield* choose({ ...shown, text: `${question} Answer yes or no.` }, ['yes', 'no'])).logOdds;
}

function* ownWordFor(shown: Shown): Inquiry<string> {
  const reply = yield {
    kind: 'model',
    ...shown,
    text: 'What kind of object is this? Answer briefly.',
    maxTokens: OWN_WORD_TOKENS,
  };
  return reply.kind === 'answer' ? nameOf(reply.text) : '';
}

/** A small model says yes to "book" for any carton, but given the choice it keeps to its own word. */
function* prefersOwnWord(shown: Shown, name: string): Inquiry<boolean> {
  const said = yield* ownWordFor(shown);
  const own = said.split(' ').at(-1)!;
  if (!/^[a-z]{3,}/.test(own) || own === 'yes' || said.includes(name) || name.includes(own) || !/^[a-z]+$/.test(name))
    return false;
  let forOwn = 0;
  for (const pair of [
    [own, name],
    [name, own],
  ]) {
    const choice = yield {
      kind: 'model',
      ...shown,
      text: `Is this ${pair.map(withArticle).join(' or ')}? Answer with one word.`,
      maxTokens: 1,
    };
    // A rare word starts with a token of one letter, which `choose` would not accept.
    const top = choice.kind === 'answer' ? (choice.tokens[0]?.top ?? []) : [];
    const [ownLog, nameLog] = [own, name].map((word) =>
      Math.max(
        MIN_LOGPROB,
        ...top
          .filter(({ token }) => token.trim() && word.startsWith(token.trim().toLowerCase()))
          .map(({ logprob }) => logprob),
      ),
    );
    forOwn += ownLog - nameLog;
  }
  return forOwn > FIRM_PREFERENCE;
}

function* scoreOf(shown: Shown, name: string, palette: Palette, byShape: number): Inquiry<number> {
  const color = leadingColor(name);
  const colorHolds = color !== undefined && palette[color] > 0.5;
  const first = yield* yesOrNo(shown, `Is this ${withArticle(name)}?`);
  // Depth has settled the noun, which is all that the further questions are about.
  if (byShape < 0 || (byShape === MEASURED && (colorHolds || !color) && first + byShape >= MATCH))
    return first + byShape;
  let score = first >= PLAIN.yes ? first + EASIER_YES : first;
  if (score > PLAIN.no && score < PLAIN.yes)
    score = (score + (yield* yesOrNo(shown, `Is there ${withArticle(name)} in the image?`))) / 2;

  const support = byShape < MEASURED ? byShape : 0;
  score += support;

  // The colour alone gets a yellow cup a yes for "yellow bottle", and a shade gets a red bowl a no. So the noun
  // must hold by itself, and counts for half where the pixels themselves have that colour.
  const noun = name
    .replace(/ (of|with|on|in) .*/, '')
    .split(' ')
    .at(-1)!;
  if (!color && score > MATCH - 0.5 && score < MATCH + 1) score += (yield* ownWordFor(shown)).includes(noun) ? 0.5 : -1;
  if (noun !== name && (colorHolds || (score >= MATCH && (color || score < PLAIN.yes)))) {
    const nounScore = yield* yesOrNo(shown, `Is this ${withArticle(noun)}?`);
    score = Math.min(
      colorHolds ? Math.max(score, (score + nounScore) / 2) : score,
      nounScore + NOUN_ALLOWANCE + support,
    );
    if (colorHolds && first >= MATCH && nounScore >= SURE) return score;
  }
  // "Is there" is the easier yes, so it may make a match, but must not end the search.
  if (first < SURE - 1) score = Math.min(score, SURE - 0.1);
  const isDoubtful = first < (noun === name ? PLAIN.yes + 0.5 : 1);
  return score >= MATCH && isDoubtful && (yield* prefersOwnWord(shown, noun)) ? 0 : score;
}

/** Puts the log-odds for `name`, and for the other names of the search, into the crop's scores. */
export function* judgeCrop(
  { box, at, palette, track, segment, hidden, scores }: Crop,
  name: string,
  search: CropSearch,
): Inquiry<void> {
  const { frame } = search.world;
  const upright = uprightOf(frame.fixedFromOptical, level(minus(at, frame.fixedFromBase.translation)));
  // Not its label: the model would take our word for it.
  const context = memoryBlock([{ name: 'this object', track }], upright, frame.stampNs);
  const { columns, stride } = frame.depth;
  const hide = { cells: Int32Array.from(hidden.flatMap((cells) => Array.from(cells))), columns, stride };
  const picture: PictureSpec = {
    image: search.image,
    format: search.profile.picture,
    turnRad: upright.turnRad,
    mirror: false,
    crop: box,
    hide,
  };
  function lacksColor(what: string): boolean {
    const color = leadingColor(what);
    return color !== undefined && shareOfColor(palette, color, 1) < MIN_COLOR;
  }

  let fitted: Shape[] | undefined;
  const shapes = (): Shape[] => (fitted ??= segment ? shapesOf(segment, frame.fixedFromOptical.translation) : []);

  if (lacksColor(name)) return void scores.set(name, -SURE);
  for (const each of new Set([name, ...search.alsoAsk])) {
    if (!scores.has(each) && !lacksColor(each))
      scores.set(
        each,
        yield* scoreOf({ context, picture }, each, palette, shapeEvidence(each, shapes, segment?.cut ?? true)),
      );
  }
}
