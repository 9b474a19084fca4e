// The words that rule something out. The grammar reads a few of them, and text that holds any other is refused.
import { standsBeforeNoun } from './grammar/lexicon.ts';
import { plainLetters, wordsOf } from './words.ts';

const AUXILIARY = 'do|does|did|ca|can|wo|sha|ai|is|are|was|were|has|have|had|must|should|would|could|might|need|ought';
/** With any mark for the apostrophe, or none, before or after the n: "don`t", "do'nt", "don t". */
export const CONTRACTION = new RegExp(`\\b(${AUXILIARY})(?:[^a-z\\d]{0,2}n[^a-z\\d]{0,3}t|not)(?![a-z\\d-])`, 'g');

const NEGATIONS = new Set(
  `no not never nor neither none nothing nowhere nope nah cannot without except excepting excluding besides unless
  instead than but avoid avoids avoiding avoided shun skip refrain refuse forbid forbids forbidden prohibited banned
  disallowed barred
  nt dnt dnot n0t d0nt nvr nevr neva witout wihout w/o
  nicht nie niemals kein keine keinen ohne ausser pas jamais sans sauf nunca sin excepto nao sem senza niet geen
  zonder inte ikke не нет без нельзя кроме`.split(/\s+/),
);
const NEGATING_SIGNS =
  /[¬≠❌✗✘🚫⛔]|不(?![锈鏽銹倒粘])|[别別](?![针針墅])|非(?!洲)|[没沒勿禁]|除了|以外|ない|아닌|말고|없는|ไม่/u;

const withSingleLetters = (word: string): string => word.replace(/(.)\1+/g, '$1');
const swappedAt = (word: string, i: number): string =>
  word.slice(0, i) + word.charAt(i + 1) + word[i] + word.slice(i + 2);

const COMMON = ['not', 'dont', 'never', 'avoid', 'without'];
/** With two neighbours swapped or a letter doubled, as in "nto" and "dontt", these make no other English word. */
const MISTYPED = new Set(COMMON.flatMap((word) => word.split('').map((_, i) => withSingleLetters(swappedAt(word, i)))));

/** `word` is in lower case, with no accents. */
export const isNegation = (word: string): boolean =>
  NEGATIONS.has(word) || NEGATING_SIGNS.test(word) || (word.length < 9 && MISTYPED.has(withSingleLetters(word)));

export const withoutContractions = (text: string): string => plainLetters(text).replace(CONTRACTION, '$1 not');

/** The first word of the text that rules something out. */
export const negationIn = (text: string): string | undefined => wordsOf(withoutContractions(text)).find(isNegation);

/** Some are also nouns or adjectives, as in "the yellow skip" and "refuse sack". The words around them tell which. */
export function negatesAt(words: string[], i: number): boolean {
  if (!isNegation(words[i])) return false;
  if (!/^(?:skip|refuse|barred|sin)$/.test(words[i])) return true;
  const next = words.at(i + 1) ?? ',';
  if (words[i] === 'skip' && next === ',') return false;
  const opensName = i === 0 || standsBeforeNoun(words[i - 1]);
  return !opensName || /^(?:the|an?|left|right)$/.test(next);
}

const withOneSlip = (word: string): string[] =>
  word.split('').map((letter, i) => `${word.slice(0, i)}(?:.?|.${letter}|${letter}.)${word.slice(i + 1)}`);
const LIKE_A_NEGATION = new RegExp(
  `^(?:${[...COMMON, 'cant', 'cannot', 'wont', 'mustnt', 'shouldnt'].flatMap(withOneSlip).join('|')}|n.{1,3}|d[aeiou]n.{0,3})$`,
);
const NOUNS_LIKE_A_NEGATION = /^(?:can|cane|cart|cat|ant|[bcdp]ot|knot|net|nut|nest|note|nail|nook|donut|lever|den)s?$/;

/** Whether it is one slip of the finger from a negation, or sounds like one, as "dunt" and "nae" do. */
export const mayBeNegation = (word: string): boolean => LIKE_A_NEGATION.test(word) && !NOUNS_LIKE_A_NEGATION.test(word);
