// Numbers, lengths and coordinates. What is written in no sure form is left as it is, so that the grammar refuses it.
import type { Vec3 } from '../geometry/index.ts';

const ONES =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');

const UNITS = [
  { symbol: 'mm', words: /^(?:mm|millimet)/, metres: 0.001 },
  { symbol: 'cm', words: /^(?:cm|centimet)/, metres: 0.01 },
  { symbol: 'm', words: /^m/, metres: 1 },
  { symbol: 'inch', words: /^inch/, metres: 0.0254 },
  { symbol: 'ft', words: /^f/, metres: 0.3048 },
  { symbol: 'yard', words: /^yard/, metres: 0.9144 },
];
const UNIT_WORD = '(?:[mc]?m|(?:milli|centi)?met(?:re|er)s?|inch(?:es)?|ft|foot|feet|yards?)\\b';
/** After `withDigits`, a length is one word, such as `0.5m` or `2ft`. */
export const UNIT = `(?:${UNITS.map(({ symbol }) => symbol).join('|')})`;

/** "The red one" holds no number. */
const COUNTING_ONE = `one(?= (?:${UNIT_WORD}|and a half|point\\b))|(?<=(?:\\b(?:[xyz]|minus|negative|point|coordinates|to|odom|map)|[\\d,]) )one`;
const NUMBER_WORD = new RegExp(
  `\\b(?:(?:${TENS.join('|')})(?:[ -](?:${ONES.slice(1, 10).join('|')}))?|${ONES.filter((word) => word !== 'one').join('|')}|${COUNTING_ONE})\\b`,
  'g',
);
const ONE_AND_A_HALF = new RegExp(`(?<![^ ])(?:an?|1) (${UNIT_WORD}) and a half`, 'g');
const FRACTION = new RegExp(`\\b(?:a )?(half|quarter)(?: of)?(?: an?)? (?=${UNIT_WORD})`, 'g');
const ARTICLE_AS_ONE = new RegExp(`\\ban? (?=${UNIT_WORD}(?! stick| rule| stool))`, 'g');
const LENGTH = new RegExp(
  `(?:\\b(?:about|roughly|approximately|exactly|at least) )?(?<![\\d.])([\\d.]+) ?(${UNIT_WORD})`,
  'g',
);

const valueOf = (words: string): number =>
  words
    .split(/[ -]/)
    .reduce((sum, word) => sum + (ONES.includes(word) ? ONES.indexOf(word) : 20 + 10 * TENS.indexOf(word)), 0);

export function withDigits(text: string): string {
  return text
    .replace(NUMBER_WORD, (words) => String(valueOf(words)))
    .replace(/(?<=\d) point (\d+(?: \d\b(?! point))*)/g, (_, digits: string) => `.${digits.replaceAll(' ', '')}`)
    .replace(/\b(?:minus|negative) (?=\d)/g, '-')
    .replace(ONE_AND_A_HALF, '1.5 $1')
    .replace(/(?<=\d) and a half/g, '.5')
    .replace(FRACTION, (_, part: string) => (part === 'half' ? '0.5 ' : '0.25 '))
    .replace(ARTICLE_AS_ONE, '1 ')
    .replace(LENGTH, (_, count: string, unit: string) => count + UNITS.find(({ words }) => words.test(unit))!.symbol);
}

/** A number with no unit is in metres. NaN for one such as `1.2.3`, or `050`, which is the end of a longer number. */
export function metresOf(length: string): number {
  const [, count, symbol] = /^(-?(?!0\d)[\d.]+)([a-z]*)$/.exec(length) ?? [];
  // "1.200 mm" has a separator of thousands in much of Europe.
  if (/^-?[1-9]\d{0,2}\.\d{3}[mc]m$/.test(length)) return NaN;
  const metres = UNITS.find((unit) => unit.symbol === symbol)?.metres ?? 1;
  return Number((Number(count) * metres).toPrecision(12));
}

/**
 * Whether two of three numbers may be one, with a decimal comma or a separator of thousands: "1,5, 2" or "1,200,30".
 * `separators` are the two texts between them.
 */
export function mayBeTwoNumbers(numbers: string[], separators: string[]): boolean {
  const joins = (i: number): boolean =>
    /^[, ]$/.test(separators[i]) && /^[+-]?\d+$/.test(numbers[i]) && /^\d/.test(numbers[i + 1]);
  const isThousands = (i: number): boolean => /^\d{3}(?!\d)/.test(numbers[i + 1]) && Number(numbers[2]) !== 0;
  return [0, 1].some((i) => joins(i) && (separators[0] !== separators[1] || isThousands(i)));
}

/** Of two or three numbers, such as `x 3 , y -1` or `30cm , 40cm`. Undefined unless they have only one reading. */
export function coordinatesIn(text: string): Vec3 | undefined {
  const parts = text.split(/(-?[\d.]+[a-z]*)/);
  const numbers = parts.filter((_, i) => i % 2 === 1);
  const before = parts.filter((_, i) => i % 2 === 0).slice(0, -1);
  const separators = before.slice(1);
  const labels = before.filter((words) => /[xyz]/.test(words));
  const units = numbers.map((number) => number.replace(/[^a-z]/g, ''));

  const isLabelled = labels.length === numbers.length;
  const endsInMetres = units.join(' ').trimStart() === 'm' && (isLabelled || separators.at(-1) === ' , ');
  const hasOneUnit = new Set(units).size === 1 || endsInMetres || (isLabelled && !units.includes(''));
  if (!hasOneUnit || (labels.length > 0 && !isLabelled)) return undefined;
  if (numbers.length === 3 && mayBeTwoNumbers(numbers, separators)) return undefined;
  const [x, y, z = 0] = numbers.map(metresOf);
  return [x, y, z].every(Number.isFinite) ? [x, y, z] : undefined;
}
