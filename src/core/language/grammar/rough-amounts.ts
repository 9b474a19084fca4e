// Amounts with no number or no unit, such as "a bit" and "two steps".
import * as p from 'peberminta';
import { LANGUAGE } from '../thresholds.ts';
import { as, firstOf, means, not, opt, or, seq, type Rule } from './notation.ts';
import { METRE, NUMBER } from './numbers.ts';

const { bitM, stepM, couple, few } = LANGUAGE.rough;

const MORE = opt('more|further|farther');
const SOME = p.left(
  firstOf<number>(means(couple, opt('a'), 'couple', opt('of')), means(few, 'a few|few|several|some')),
  MORE,
);
const HOW_MANY = firstOf<number>(
  SOME,
  p.filter(NUMBER, (count) => count > 0),
  means(0.5, 'half a|a half'),
  means(1, opt('a|another')),
);
const STEP = p.right(
  opt('more'),
  firstOf<number>(
    means(bitM, 'small|little|short|tiny', 'step|steps'),
    means(stepM, opt('big'), 'step|steps|pace|paces'),
  ),
);
const times = (count: Rule<number>, unitM: Rule<number>): Rule<number> => p.ab(count, unitM, (a, b) => a * b);

export const A_BIT = seq(
  opt('only|ever so|very'),
  'a bit|a little|a little bit|a tiny bit|a tad|a touch|a smidge|slightly',
  MORE,
);

const ROUGH_LENGTH = firstOf<number>(
  // In "two steps past the door", the length is from the door.
  p.middle(opt('about|around'), firstOf(times(HOW_MANY, STEP), times(SOME, METRE)), not('past|beyond')),
  means(bitM, or(A_BIT, 'a short distance|a little way|a short way|a little ways')),
);

export const A_LITTLE = seq(
  or(seq(opt('by|for'), as('roughM', ROUGH_LENGTH), MORE), 'some more|further|farther|more'),
  { isVague: true },
);
