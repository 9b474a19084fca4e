// The smallest parts of the grammar. Chinese has no spaces, so each part reads the longest word of its own kind.
import { sify } from 'chinese-conv';
import * as p from 'peberminta';
import type { Rule } from '../grammar/notation.ts';
import { plainLetters } from '../words.ts';

export type Parser<Value> = Rule<Value>;

/** Simplified characters, one kind of pause, and a space only between Latin words or numbers. */
export const normalise = (text: string): string =>
  sify(plainLetters(text))
    .replace(/["「」『』]/g, '')
    .replace(/(?<![a-z\d]) | (?![a-z\d])/g, '')
    .replace(/(?:[,;!?。、…~]|(?<!id):|\.(?!\d))+/g, ',')
    .replace(/^,|,$/g, '');

/** Every word that some part reads, so that a refusal can name one that none does. */
const KNOWN = new Set<string>();
const MAX_WORD_CHARS = 6;

function longestAt(letters: string[], start: number, isWord: (text: string) => boolean): number {
  for (let count = Math.min(MAX_WORD_CHARS, letters.length - start); count > 0; count--)
    if (isWord(letters.slice(start, start + count).join(''))) return count;
  return 0;
}

export function wordIn<Value>(meanings: ReadonlyMap<string, Value>): Parser<Value> {
  for (const known of meanings.keys()) KNOWN.add(known);
  const firstLetters = new Set(meanings.keys().map(([first]) => first));
  return ({ tokens }, start) => {
    if (!firstLetters.has(tokens[start])) return { matched: false };
    const position = start + longestAt(tokens, start, (text) => meanings.has(text));
    if (position === start) return { matched: false };
    return { matched: true, position, value: meanings.get(tokens.slice(start, position).join(''))! };
  };
}

/** The words of each meaning are separated by spaces. */
export function meaning<Value extends string>(words: Record<Value, string>): Parser<Value> {
  const entries = Object.entries<string>(words);
  return wordIn(new Map(entries.flatMap(([value, all]) => all.split(/\s+/).map((one) => [one, value as Value]))));
}

export const word = (words: string): Parser<unknown> => meaning({ word: words });

export const maybe = <Value>(parser: Parser<Value>): Parser<Value | undefined> => p.option(parser, undefined);

type Part = string | Parser<unknown>;
type ValuesOf<Parts> = Parts extends [infer First, ...infer Rest]
  ? First extends Parser<infer Value>
    ? [Value, ...ValuesOf<Rest>]
    : ValuesOf<Rest>
  : [];

/**
 * Reads the parts in turn. A text stands for one of its words, and may be left out if it ends in "?". The values of the
 * other parts go to `make`, which may refuse them by giving undefined.
 */
export function phrase<const Parts extends Part[], Value>(
  parts: [...Parts],
  make: (...values: ValuesOf<Parts>) => Value | undefined,
): Parser<Value> {
  const parserOf = (words: string): Parser<unknown> =>
    words.endsWith('?') ? maybe(word(words.slice(0, -1))) : word(words);
  const all = p.all(...parts.map((part: Part) => (typeof part === 'string' ? parserOf(part) : part)));
  const made = p.map(all, (values) =>
    make(...(values.filter((_, i) => typeof parts[i] !== 'string') as ValuesOf<Parts>)),
  );
  return p.filter(made, (value) => value !== undefined) as Parser<Value>;
}

const run = (letters: RegExp): Parser<string> =>
  p.map(p.many1(p.satisfy((letter: string) => letters.test(letter))), (all) => all.join(''));

/** Such as a brand, a TF frame or "id:7". */
export const latin = p.filter(run(/[a-z\d_/: -]/), (text) => /^[a-z]/.test(text));

const DIGITS = '零一二三四五六七八九';
const digit = wordIn(new Map([...DIGITS.split('').map((one, value): [string, number] => [one, value]), ['两', 2]]));
const tens = phrase([maybe(digit), '十', maybe(digit)], (times = 1, ones = 0) => 10 * times + ones);
// In 一百八, the eight counts tens.
const belowHundred = p.first(
  tens,
  phrase(['零', digit], (ones) => ones),
  p.map(digit, (times) => 10 * times),
);
const whole = p.first(
  phrase([digit, '百', maybe(belowHundred)], (times, rest = 0) => 100 * times + rest),
  tens,
  digit,
);

export const number: Parser<number> = p.first(
  phrase([run(/[\d.]/)], (text) => (/^\d+(?:\.\d+)?$/.test(text) ? Number(text) : undefined)),
  phrase([whole, '点', p.many1(digit)], (ones, decimals) => Number(`${ones}.${decimals.join('')}`)),
  whole,
  phrase(['半'], () => 0.5),
);

const unitM = wordIn(
  new Map(Object.entries({ 米: 1, 公尺: 1, m: 1, 厘米: 0.01, 公分: 0.01, cm: 0.01, 毫米: 0.001, mm: 0.001 })),
);

/** In metres. 一米五 is one and a half, and 左右 after a length means "about". */
export const length: Parser<number> = phrase(
  [
    '大约 大概 约?',
    p.first(
      phrase(
        [
          whole,
          '米',
          p.first(
            phrase(['半'], () => 5),
            digit,
          ),
          p.not(word('十 厘米 公分')),
        ],
        (metres, tenths) => metres + tenths / 10,
      ),
      phrase([number, unitM], (count, metres) => Number((count * metres).toFixed(6))),
    ),
    '左右?',
  ],
  (metres) => metres,
);

/** The first run of characters that is in no word of the grammar. */
export function unknownWordIn(text: string): string | undefined {
  const letters = Array.from(text);
  const isCovered = letters.map((letter) => /[ -~]/.test(letter));
  for (const start of letters.keys())
    isCovered.fill(true, start, start + longestAt(letters, start, (one) => KNOWN.has(one)));
  const first = isCovered.indexOf(false);
  const end = isCovered.indexOf(true, first);
  return first < 0 ? undefined : letters.slice(first, end < 0 ? undefined : end).join('');
}
