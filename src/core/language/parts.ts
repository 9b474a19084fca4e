// Reads the part of a thing that a robot is sent to, as in "the end of the table".
import * as p from 'peberminta';
import { HALLS, isFunctionWord, ROOMS } from './grammar/lexicon.ts';
import {
  ahead,
  ANY_WORD,
  END,
  firstOf,
  means,
  not,
  opt,
  or,
  parse,
  seq,
  upTo,
  wordThat,
  type Rule,
} from './grammar/notation.ts';

/** The `foot` of a bed is its free end. A robot that goes to a thing stops at its `edge` anyway. */
export type Part = 'end' | 'foot' | 'middle' | 'corner' | 'edge';

const PART = firstOf<Part>(
  means('end', or('end', seq('head', ahead('of the table')))),
  means('foot', 'foot'),
  means('middle', 'middle|center|centre'),
  means('corner', 'corner'),
  means('edge', 'edge'),
);

const SPACE = `${ROOMS}|${HALLS}|wall|floor|way|path|road|street|stairs|area|house`;
/** These have no box to take a part of. */
const NO_THING = seq(
  upTo(
    2,
    not(SPACE),
    wordThat((word) => !isFunctionWord(word)),
  ),
  SPACE,
  or(END, wordThat(isFunctionWord)),
);

const PART_OF: Rule<{ part: Part; whole: string }> = p.abc(
  PART,
  seq('of', opt('the|a|an|this|that'), not(NO_THING)),
  p.many1(ANY_WORD),
  (part, _, whole) => ({ part, whole: whole.join(' ') }),
);

export const partIn = (name: string): { part: Part; whole: string } | undefined => parse(PART_OF, name.split(' '));
