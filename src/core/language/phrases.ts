// The parts of the patterns that read sentences, hints and rules. They match text after `normalise`.
// A name has a bounded number of words, and can be split into them in only one way, so no pattern backtracks far.
import { NAME_ENDS, WORD } from './patterns.ts';

const DETERMINER = '(?:(?:the|an?|my|your|our|that|this|those|these|any|some) )?';
const COLOR = '(?:black|white|red|blue|green|yellow|grey|gray)';

/** Some words that are function words elsewhere may start a name: "first aid kit", "stop sign". */
const NOUN = `(?:(?:first(?= aid)|stop(?= sign)|moving(?= box| cart)|${COLOR} and(?= ${COLOR})) )?(?!(?:left|right|side|way|round|-?[\\d.]+)${NAME_ENDS})${WORD}(?: (?!(?:left|right|round)\\b(?! one))${WORD}){0,5}`;

export const SIDE = '(?:left|right)';
/** Such as "next to the laptop", or "in a green shirt". */
const TO_THING = `(?:next to|near|beside|close to|(?:closest|nearest) to|(?:farthest|furthest) from|by|on top of|on|under(?:neath)?|below|beneath|behind|in front of|(?:(?:on|to) the )?${SIDE} of|in|at|of|with(?! [^,]*\\b(?:on|to|at) your ${SIDE}))`;
const OF_THING = `(?: (?:(?:that|which) is )?${TO_THING} (?!(?:the |your |my |its )?(?:far |other )?(?:${SIDE}|side|way|camera|picture|image)\\b)${DETERMINER}${NOUN}(?! side))`;
const OF_ROBOT = `(?: (?:(?:that|which) is )?(?:(?:on|to|at) (?:the|your) (?:far )?${SIDE}(?: side)?(?! of| side)|(?:closest|nearest) to you|(?:farthest|furthest) (?:from you|away)|in front of you|ahead of you|(?:up |straight )?ahead|over there|in the (?:middle|centre|center)(?! of)))`;

const PRONOUN = '(?:it|them|him|her|there|that(?= ,|$))';
/** A name with any places in it. */
export const NAME = `(?:${PRONOUN}|${DETERMINER}${NOUN}${OF_THING}{0,2}${OF_ROBOT}?)`;
/** For a thing that is passed: "on the left" after it is the side to pass on. */
export const PASSED = `(?:${PRONOUN}|${DETERMINER}${NOUN}${OF_THING}{0,2}(?: in front of you| ahead of you| (?:up )?ahead| over there)?)`;

export const isPronoun = (name: string): boolean => new RegExp(`^${PRONOUN}$`).test(name);
export const withoutDeterminer = (name: string): string =>
  name
    .replace(new RegExp(`^${DETERMINER}`), '')
    .replace(/ (?:that|which) is /g, ' ')
    .replace(/ (?:in front of you|ahead of you|(?:up |straight )?ahead|over there)$/, '');

const IRREGULAR: Record<string, string> = {
  people: 'person',
  men: 'man',
  women: 'woman',
  children: 'child',
  shelves: 'shelf',
};

export function singularOf(name: string): string {
  return name.replace(/[^ ]+$/, (word) =>
    Object.hasOwn(IRREGULAR, word)
      ? IRREGULAR[word]
      : word.replace(/(?<=[^aeiou])ies$/, 'y').replace(/(?<=x|ch|sh|ss)es$|(?<![sui])s$/, ''),
  );
}

export const isPlural = (name: string): boolean => singularOf(name) !== name;
