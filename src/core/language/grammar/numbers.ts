// Numbers, lengths, angles and coordinates. What is written in no sure form is not read.
import * as p from 'peberminta';
import type { Vec3 } from '../../geometry/index.ts';
import {
  after,
  END,
  listOf,
  meaning,
  memoised,
  not,
  opt,
  or,
  seq,
  textOf,
  words,
  type Part,
  type Rule,
} from './notation.ts';

/** A comma with a digit close on each side, which may be a decimal comma. */
export const TIGHT_COMMA = ',,';

const ONES =
  listOf(`zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen
  seventeen|eighteen|nineteen`);
const TENS = listOf('twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety');
/** "050" is the end of a longer number. */
const DIGITS = /^-?(?!0\d)(?:\d+(?:\.\d+)?|\.\d+)$/;

const METRES_IN = {
  'mm|millimeter|millimeters|millimetre|millimetres': 0.001,
  'cm|centimeter|centimeters|centimetre|centimetres': 0.01,
  'm|meter|meters|metre|metres': 1,
  'inch|inches': 0.0254,
  'ft|foot|feet': 0.3048,
  'yard|yards': 0.9144,
};
const DEGREES = 'degrees|degree|deg|°';
const SECONDS_IN = { 's|sec|secs|second|seconds': 1, 'minute|minutes': 60 };
const UNITS = new Set([...Object.keys(METRES_IN), DEGREES, 's|sec'].flatMap(listOf));

export const isUnit = (word: string): boolean => UNITS.has(word);
export const isNumber = (word: string): boolean => DIGITS.test(word) || ONES.includes(word) || TENS.includes(word);

type Amount = Rule<number>;

const tidy = (value: number): number => Number(value.toPrecision(12));
const is = (value: number, ...parts: Part[]): Amount => p.map(seq(...parts), () => value);
const valuesOf = (table: Record<string, number>): Amount =>
  p.longest(...Object.entries(table).map(([choices, value]) => p.map(words(choices), () => value)));
const between = (before: Part, amount: Amount, behind: Part = {}): Amount => p.middle(seq(before), amount, seq(behind));
const sum = (first: Amount, second: Amount): Amount => p.ab(first, p.option(second, 0), (a, b) => tidy(a + b));
const times = (first: Amount, second: Amount): Amount => p.ab(first, second, (a, b) => tidy(a * b));
const within = (least: number, most: number, amount: Amount): Amount =>
  p.filter(amount, (value) => value >= least && value <= most);

const SMALL: Amount = p.token((word) => (ONES.includes(word) ? ONES.indexOf(word) : undefined));
const TEN: Amount = p.token((word) => (TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : undefined));
const WRITTEN: Amount = p.token((word) => (DIGITS.test(word) ? Number(word) : undefined));
const DIGIT = within(0, 9, SMALL);
const A = is(1, 'a|an');

const UNDER_100 = p.first(sum(TEN, within(1, 9, SMALL)), SMALL);
const HUNDREDS = sum(times(p.first(DIGIT, A), is(100, 'hundred')), between(opt('and'), UNDER_100));
const WHOLE = p.first(HUNDREDS, UNDER_100);

/** "One point five two point five" is two numbers. */
const DECIMALS: Amount = p.abc(
  words('point'),
  DIGIT,
  p.takeMinMax(between({}, DIGIT, not('point')), 0, 6),
  (_, first, more) => Number(`0.${first}${more.join('')}`),
);
const FRACTION = valuesOf({
  'half|a half|one half|1/2|½': 0.5,
  'quarter|a quarter|one quarter|1/4': 0.25,
  'three quarters|three quarter|3/4': 0.75,
});
const AND_A_FRACTION = between('and', FRACTION);

const UNSIGNED = p.first(
  sum(WHOLE, p.first(DECIMALS, AND_A_FRACTION)),
  sum(within(0, Infinity, WRITTEN), p.first(DECIMALS, AND_A_FRACTION)),
);
export const NUMBER: Amount = p.first(times(is(-1, 'minus|negative'), UNSIGNED), UNSIGNED, WRITTEN);

/** Before a unit: "half a", "three quarters of a", "a", "point five". */
const COUNT = p.first(between({}, FRACTION, seq(opt('of'), opt('a|an'))), UNSIGNED, A, DECIMALS);
const ROUGHLY = opt('about|around|roughly|approximately|almost|nearly|exactly|at least|maybe|like|say');
const ANOTHER = opt('another|an additional|an extra|a further');
const MORE = opt('more|additional|extra');
export const METRE = valuesOf(METRES_IN);

/** "1.200 mm" has a separator of thousands in much of Europe. */
const THOUSANDS = seq(
  p.satisfy((word: string) => /^-?[1-9]\d{0,2}\.\d{3}$/.test(word)),
  textOf(p.map(within(0, 0.01, METRE), String)),
);

const FEET_AND_INCHES = p.ab(
  times(COUNT, is(0.3048, 'ft|foot|feet')),
  times(between(opt('and'), COUNT), is(0.0254, 'inch|inches')),
  (feet, inches) => tidy(feet + inches),
);
const ONE_UNIT = p.abc(
  p.first(between({}, COUNT, MORE), is(1, after('another'))),
  METRE,
  p.option(AND_A_FRACTION, 0),
  (count, unitM, part) => tidy((count + part) * unitM),
);

/** In metres. */
export const LENGTH: Amount = memoised(
  between(
    seq(ROUGHLY, ANOTHER, ROUGHLY, not(THOUSANDS)),
    p.first(FEET_AND_INCHES, ONE_UNIT),
    seq(not('stick|rule|ruler|stool|rest'), opt(or('or so', seq('about', END)))),
  ),
);

/** "One eighty" and "three sixty". */
const SPOKEN_ANGLE = p.ab(within(1, 3, SMALL), within(10, 99, UNDER_100), (hundreds, rest) => 100 * hundreds + rest);
export const ANGLE_COUNT: Amount = between(
  seq(ROUGHLY, ANOTHER, ROUGHLY, opt('a full|a complete')),
  p.first(SPOKEN_ANGLE, UNSIGNED),
);
/** In degrees. */
export const ANGLE: Amount = memoised(
  p.first(
    between({}, ANGLE_COUNT, seq(MORE, DEGREES, MORE)),
    between(opt('a'), ANGLE_COUNT, seq(MORE, DEGREES)),
    times(
      p.first(is(1, opt('a|one'), 'full|complete|whole'), between({}, FRACTION, seq(opt('of'), opt('a')))),
      is(360, 'turn|circle|rotation'),
    ),
  ),
);

/** In seconds. */
export const DURATION: Amount = times(between(ROUGHLY, COUNT), valuesOf(SECONDS_IN));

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

interface Coordinate {
  /** As `mayBeTwoNumbers` takes it. */
  separator: string;
  axis: string;
  count: number;
  unitM?: number;
}

const SEPARATOR = p.map(textOf(or(TIGHT_COMMA, seq(opt(','), opt('and')))), (text) =>
  text === TIGHT_COMMA ? ',' : `${text} `,
);
const COORDINATE: Rule<Omit<Coordinate, 'separator'>> = p.abc(
  p.option(p.left(words('x|y|z'), opt('equals|is')), ''),
  between(not(THOUSANDS), NUMBER),
  p.option(METRE, undefined),
  (axis, count, unitM) => ({ axis, count, unitM }),
);
const NEXT_COORDINATE = p.ab(SEPARATOR, COORDINATE, (separator, one): Coordinate => ({ ...one, separator }));

/** Undefined unless the numbers have only one reading. */
function positionOf(coordinates: Coordinate[]): Vec3 | undefined {
  const axes = coordinates.map(({ axis }) => axis).join('');
  const units = coordinates.map(({ unitM }) => unitM);
  const separators = coordinates.slice(1).map(({ separator }) => separator);
  const counts = coordinates.map(({ count }) => String(count));

  const isLabelled = axes.length === coordinates.length && ['xy', 'yx', 'xyz', 'yxz'].includes(axes);
  const endsInMetres = units.findIndex(Boolean) === units.length - 1 && units.at(-1) === 1;
  const hasOneUnit =
    new Set(units).size === 1 ||
    (isLabelled && units.every(Boolean)) ||
    (endsInMetres && (isLabelled || separators.at(-1) === ', '));
  if (!hasOneUnit || (axes && !isLabelled)) return undefined;
  if (coordinates.length === 3 && !isLabelled && mayBeTwoNumbers(counts, separators)) return undefined;
  const inOrder = coordinates.toSorted((a, b) => Number(a.axis > b.axis) - Number(a.axis < b.axis));
  const [x, y, z = 0] = inOrder.map(({ count, unitM = 1 }) => tidy(count * unitM));
  return [x, y, z];
}

/** Two or three numbers, such as "x 3, y -1" or "30 cm, 40 cm". One with no unit is in metres. */
export const COORDINATES: Rule<Vec3> = meaning(
  p.ab(COORDINATE, p.takeMinMax(NEXT_COORDINATE, 1, 2), (first, more) => [{ ...first, separator: '' }, ...more]),
  positionOf,
);
