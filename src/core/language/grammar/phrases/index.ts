// The phrases that a command is made of: verbs, what follows them, and links. They may come in any order, and
// `steps/` says what they mean together. A sentence with any other words is refused, so nothing in it is ignored.
import * as p from 'peberminta';
import { ANY_WORD, meaning, memoised, or, parse, seq, type Rule } from '../notation.ts';
import type { Slots } from '../slots.ts';
import { CARRYING, ON_A_PART, ON_A_SURFACE, OTHER_CARRIED } from './arm.ts';
import { ENDS_OF_THINGS, GOALS, HEADINGS, TOPICS, VERB_ALONE } from './goals.ts';
import { LENGTHS } from './lengths.ts';
import { ALONE, LINKS } from './links.ts';
import { CORRECTIONS, PROHIBITIONS, STOPS } from './prohibitions.ts';
import { ROUTES } from './routes.ts';
import { PASSING, SIDES } from './sides.ts';
import { FACE, TURNS } from './turns.ts';

/** A phrase with its words. */
export interface Phrase {
  says: Slots;
  words: string[];
}

/** The phrases from one word on. */
interface Reading {
  from: number;
  says?: Slots;
  next?: Reading;
}

const NO_MORE: Rule<Reading> = p.make((_, from) => ({ from }));

/** Of the ways to read the most words, the one that starts with the earliest phrase is taken. */
function sentenceOf(phrases: Rule[], unless: Rule<unknown> = p.fail): Rule<Reading> {
  const later = p.recursive(() => sentence);
  const readings = phrases.map((phrase) => p.ab(phrase, later, (says, next, _, from) => ({ from, says, next })));
  const sentence: Rule<Reading> = memoised(p.longest(NO_MORE, p.right(p.not(unless), p.longest(...readings))));
  return sentence;
}

const BEFORE_PLACES = [...CORRECTIONS, ...PROHIBITIONS, ...TURNS, FACE];
const PLACES = [...LENGTHS, ...ROUTES, ...PASSING, ...SIDES, ...GOALS];
const AFTER_PLACES = [...TOPICS, ...VERB_ALONE, ...STOPS, ...LINKS, ...HEADINGS, ...ALONE];

/** An arm's phrases come last for a mobile robot, which reads them only to say why it refuses. */
const FOR_ROBOT = {
  mobile: sentenceOf([...BEFORE_PLACES, ...ENDS_OF_THINGS, ...PLACES, ...AFTER_PLACES, ...CARRYING]),
  arm: sentenceOf([...BEFORE_PLACES, ...CARRYING, ON_A_SURFACE, OTHER_CARRIED, ...PLACES, ...AFTER_PLACES], ON_A_PART),
};

/** `rest` is what could not be read, after the most phrases that could. */
export function phrasesOf(tokens: string[], robot: 'mobile' | 'arm'): { phrases: Phrase[]; rest: string[] } {
  let reading = parse(p.left(FOR_ROBOT[robot], p.many(ANY_WORD)), tokens)!;
  const phrases: Phrase[] = [];
  for (; reading.next; reading = reading.next)
    phrases.push({ says: reading.says!, words: tokens.slice(reading.from, reading.next.from) });
  return { phrases, rest: tokens.slice(reading.from) };
}

const COMMAND = seq(
  or(
    seq(
      'go|get|move|drive|head|come|navigate|walk',
      'to|toward|around|round|past|behind|left of|right of|over to|through|between',
    ),
    seq('pass|approach|put|keep|reach|find|follow|face', 'the'),
  ),
  ANY_WORD,
);
const STARTS_AS_A_COMMAND = meaning(p.left(COMMAND, p.many(ANY_WORD)), () => true);

export const startsAsCommand = (tokens: string[]): boolean => parse(STARTS_AS_A_COMMAND, tokens) ?? false;
