// Where a name starts and ends in a sentence. Its nouns are an open class, and every other word in it is a known one.
import * as p from 'peberminta';
import { negatesAt } from '../negation.ts';
import { NAMED_KIND, PARTICIPLE } from './compounds.ts';
import {
  ADJECTIVES,
  ADVERBS,
  DETERMINERS,
  isFunctionWord,
  MOSTLY_VERBS,
  NO_NAMES,
  SURFACES,
  TRANSITIVE_VERBS,
  VERBS_OR_NOUNS,
} from './lexicon.ts';
import { after, ahead, END, listOf, meaning, memoised, not, opt, or, seq } from './notation.ts';
import { textOf, upTo, wordThat, type Rule } from './notation.ts';
import { ANGLE, isNumber, LENGTH } from './numbers.ts';
import { SIDE } from './relations.ts';
import type { Name } from './slots.ts';

const MAX_NOUNS = 7;

export const MEASURE = memoised(or(p.map(LENGTH, String), p.map(ANGLE, String)));
const NUMBER_WORD = wordThat(isNumber);

/** Marks alone, and numbers that are not whole, are in no name. */
const OPEN_WORD = wordThat(
  (word, tokens, at) =>
    !isFunctionWord(word) && !negatesAt(tokens, at) && !/^[!-/:-@[-`{-~]+$|^(?!\d+$)[-+.]?\d[^a-z]*$/.test(word),
);

const STARTS_OTHER_WORDS = or(
  MEASURE,
  seq('x|y|point|position|coordinate|coordinates', or(NUMBER_WORD, 'minus|negative')),
  seq(SIDE, 'of|side'),
  seq('left|right|back|straight', NUMBER_WORD),
  seq(or(NUMBER_WORD, 'few|couple|several'), 'step|steps|paces|times'),
  seq('closest|nearest|close|closer|nearer|farthest|furthest|adjacent', 'to|from'),
  seq(
    not(after(`${DETERMINERS}|${ADJECTIVES}`)),
    VERBS_OR_NOUNS,
    or('the|a|an|it|left|right|around|forward|back|straight|up', MEASURE),
  ),
  seq(not(after(DETERMINERS)), 'turn|walk|look|return', 'to|toward|at|and|then'),
  seq('another', SIDE),
  seq(not(after(DETERMINERS)), 'head', 'for|toward|to', not(opt('the|your'), SIDE)),
  seq(after('a|little'), 'bit'),
  'side',
);

/** After an article, these are adjectives: "the holding tank", "the outside bin". */
const ADJECTIVAL = seq(after('the|a|an'), or(PARTICIPLE, 'inside|outside|opposite|direction'), ahead(OPEN_WORD));
const FIRST_NOUN = memoised(or(NAMED_KIND, ADJECTIVAL, seq(not(STARTS_OTHER_WORDS), OPEN_WORD)));
/** Such as the "door" of "the right door". */
export const NOUN_AHEAD = ahead(not(NO_NAMES), not(ADVERBS), not(MOSTLY_VERBS), not(NUMBER_WORD), FIRST_NOUN);

const LATER_NOUN = or(
  seq(after(ADJECTIVES), ',|and', ahead(or(ADJECTIVES, 'orange'))),
  NAMED_KIND,
  seq('left|right|round|back|front|straight', NOUN_AHEAD),
  seq(not('left|right|round|back|straight'), not(not(after(ADJECTIVES)), TRANSITIVE_VERBS, OPEN_WORD), FIRST_NOUN),
);

/** Alone, such a word would be one of the sentence. */
const NO_NAME = seq(not(after('the'), 'step|steps'), or(NO_NAMES, NUMBER_WORD), not(LATER_NOUN));
const PART = seq('middle|center|centre', ahead('of'));

const NOUNS = textOf(
  opt('first|next|very first|very next', ahead(FIRST_NOUN)),
  or(PART, seq(after('first|next|very'), 'one'), seq(not(NO_NAME), FIRST_NOUN)),
  upTo(MAX_NOUNS, LATER_NOUN),
);

/** As in "keep traveling to the right". */
const isVerb = ({ isBare, text }: Name): boolean => isBare && /^\w{3,}ing$/.test(text) && text !== 'ceiling';
const endsInAdverb = isOneOf(ADVERBS);

const POSTURES = listOf('sitting|standing|lying|hanging');
const LOOKS_LIKE = seq('what', 'looks like|appears to be|seems to be');

/** With no place in it. */
export const PLAIN_NAME: Rule<Name> = memoised(
  meaning(
    p.ab(textOf(opt(LOOKS_LIKE), or(DETERMINERS, not(MOSTLY_VERBS))), NOUNS, (determiner, nouns) => ({
      text: nouns.replaceAll(' , ', ' ').replace(/^very /, ''),
      noun: nouns.split(' ').findLast((word, at) => at === 0 || !POSTURES.includes(word))!,
      isBare: determiner === '',
    })),
    (name) => (isVerb(name) || endsInAdverb(name) ? undefined : name),
  ),
);

export const PRONOUN: Rule<Name> = p.map(
  textOf(or('it|them|him|her', seq('there', not('is|are')), seq('that', ahead(or(',', END))))),
  (text) => ({ text, noun: text, isBare: true, isPronoun: true }),
);

export function isOneOf(nouns: string): (name: Name) => boolean {
  const known = new Set(listOf(nouns));
  return ({ noun }) => known.has(noun);
}

export const isSurface = isOneOf(SURFACES);
