// The words that rule something out. The grammar reads a few of them, and text that holds any other is refused.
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

const lettersOf = (word: string): string =>
  word
    .replace(/(.)\1+/g, '$1')
    .split('')
    .sort()
    .join('');
/** Letters that are swapped or doubled, as in "nto" and "dontt", still make these words. */
const MISTYPED = new Set(['not', 'dont', 'never', 'avoid', 'without'].map(lettersOf));

/** `word` is in lower case, with no accents. */
export const isNegation = (word: string): boolean =>
  NEGATIONS.has(word) || NEGATING_SIGNS.test(word) || (word.length < 9 && MISTYPED.has(lettersOf(word)));

/** The first word of the text that rules something out. */
export const negationIn = (text: string): string | undefined =>
  wordsOf(plainLetters(text).replace(CONTRACTION, '$1 not')).find(isNegation);
