// Runs the patterns of the grammar. Which words may be in a name is looked up here, once for each word of a text, so
// that a pattern needs no list of them and stays small.
import { negatesAt } from './negation.ts';
import { UNIT } from './numbers.ts';

/** No name holds one of these, so a name ends before it. */
const FUNCTION_WORDS = new Set(
  `a an the my your its his her our their this that these those any some it them him me you i we there here
  to toward into onto on at in by of from for with within via past around through over under above below behind beside
  near next between across along away up down off out and or then so if when while whilst until after before
  once as because do does did is are was be am will would could should must shall may might
  what where which who why how whichever either
  go going get getting move moving drive driving head heading come coming pass passing keep keeping stay staying stop stopping
  leave leaving take taking put make continue proceed wait sorry actually rather again twice first afterwards
  bring fetch grab follow tell ask say find steer steering dodging skirting using hitting touching mind
  ahead forward forwards backward backwards yonder placed moved still standoff distance sleep careful watch watching beware too also only has have goes stays remains
  provided whenever now later tomorrow seconds minutes hours maybe perhaps
  something anything somewhere anywhere everything`.split(/\s+/),
);

/** Nor does a name hold a length, a number that is not whole, or the start of a side, a place or coordinates. */
const NOT_IN_A_NAME = new RegExp(
  `[!-/:-@[-\`{-~]+(?![^ ])|(?!\\d+(?![^ ]))[-+.]?\\d[^ a-z]*(?:${UNIT}\\b|(?![^ ]))|(?:[xy]|point|position|coordinates?) -?\\d|side\\b(?! (?:table|door|board|entrance))|(?:left|right) (?:of|side)\\b|(?:closest|nearest|close|closer|farthest|furthest) (?:to|from)\\b`,
  'y',
);

const [SPACE, TAB, LETTER_BEYOND_ASCII] = [' ', '\t', 'ª'].map((char) => char.charCodeAt(0));

/** Any word that may be in a name. */
export const WORD = '(?<!\\t)\\S+(?!\\S)';
/** What follows is the end, a pause, or a word that no name holds. */
export const NAME_ENDS = '(?:$|\\t)';

export type Groups = Record<string, string>;

/** Text after `normalise`, ready to be matched. */
export class Phrase {
  readonly text: string;
  /**
   * The text with a space before each word that may be in a name, and a tab before each other. It has one byte for each
   * character, since V8 would compile every pattern again for a string that has two.
   */
  readonly #marked: string;

  constructor(text: string) {
    this.text = text;
    const codes = [SPACE];
    const words = text.split(' ');
    for (const [at, word] of words.entries()) {
      NOT_IN_A_NAME.lastIndex = codes.length - 1;
      if (FUNCTION_WORDS.has(word) || negatesAt(words, at) || NOT_IN_A_NAME.test(text)) codes[codes.length - 1] = TAB;
      for (let i = 0; i < word.length; i++) codes.push(Math.min(word.charCodeAt(i), LETTER_BEYOND_ASCII));
      codes.push(SPACE);
    }
    this.#marked = String.fromCharCode(...codes.slice(0, -1)).replace(/[\x80-\xa9]/g, 'ª');
  }

  /** The named groups that took part, and where the match ends. `pattern` comes from `compile`. */
  match(pattern: RegExp, start = 0): { groups: Groups; end: number } | undefined {
    pattern.lastIndex = start + 1;
    const match = pattern.exec(this.#marked);
    if (!match) return undefined;
    const groups: Groups = {};
    for (const [name, span] of Object.entries(match.indices!.groups ?? {}))
      if (span) groups[name] = this.text.slice(span[0] - 1, span[1] - 1);
    return { groups, end: pattern.lastIndex - 1 };
  }
}

/**
 * A space in the source stands for the gap between any two words. The pattern is made into machine code now, which V8
 * does for a text of over 1,000 characters, so that the first sentence does not wait for it.
 */
export function compile(source: string): RegExp {
  const pattern = new RegExp(source.replaceAll(' ', '\\s'), 'dy');
  pattern.test('\n'.repeat(1001));
  return pattern;
}
