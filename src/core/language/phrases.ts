// The parts of the patterns that read sentences, hints and rules. They match text after `normalise`.

/** No name holds one of these, so a name ends before it. */
const FUNCTION_WORDS = `a an the my your its his her our their this that these those it them him me you i we there here
  to toward into onto on at in by of from for with without within via past around through over under above below behind beside
  near next between across along away up down off out and or but then so if when while whilst unless until after before
  once as because not no never nor do does did is are was be am will would could should what where which who why how whichever either
  go going get getting move moving drive driving head heading come coming pass passing keep keeping stay staying stop stopping
  avoid avoiding leave leaving take taking put make continue proceed wait sorry actually instead rather again twice first afterwards
  bring fetch grab follow tell ask say find steer steering dodging skirting using hitting touching mind
  ahead forward forwards backward backwards yonder placed moved still standoff distance sleep careful watch watching beware than too also only has have goes stays remains
  except provided whenever later tomorrow seconds minutes hours
  something anything somewhere anywhere everything nothing`.split(/\s+/);

const WORD = `(?!(?:${FUNCTION_WORDS.join('|')})(?![^ ])|-?[\\d.]+m(?![^ ])|[xy] -?\\d|side(?! (?:table|door|board|entrance))\\b|(?:left|right) (?:of|side)\\b|(?:closest|nearest|close|closer|farthest|furthest) (?:to|from)\\b|(?:point|position|coordinates?) -?\\d)[^ ,]+(?![^ ])`;
const DETERMINER = '(?:(?:the|an?|my|your|our|that|this|those|these|any|some) )?';
const COLOR = '(?:black|white|red|blue|green|yellow|grey|gray)';

/** Some words that are function words elsewhere may start a name: "first aid kit", "stop sign". */
const NOUN = `(?:(?:first(?= aid)|stop(?= sign)|moving(?= box| cart)|${COLOR} and(?= ${COLOR})) )?(?!(?:left|right|side|way|round|-?[\\d.]+)(?: ,|$| (?:${FUNCTION_WORDS.join('|')})\\b))${WORD}(?: (?!(?:left|right|round)\\b(?! one))${WORD}){0,5}`;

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

/**
 * Compiles the patterns at their first use. V8 takes seconds to make bytecode of such large ones, but makes machine
 * code ten times faster, and does that at once for a text of over 1,000 characters.
 */
export function lazyPatterns(sources: string[]): () => RegExp[] {
  let patterns: RegExp[] | undefined;
  function compile(source: string): RegExp {
    const pattern = new RegExp(source);
    pattern.test('\n'.repeat(1001));
    return pattern;
  }
  return () => (patterns ??= sources.map(compile));
}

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
