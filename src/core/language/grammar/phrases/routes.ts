// Going between things, through a door, or after a person.
import * as p from 'peberminta';
import { OPENINGS, VERBS } from '../lexicon.ts';
import { isOneOf, PLAIN_NAME } from '../names.ts';
import { GOAL, NAME, PAIR } from '../placed-names.ts';
import { ahead, as, opt, or, seq, unread, words, type Rule } from '../notation.ts';
import { BETWEEN } from '../relations.ts';
import type { Name } from '../slots.ts';
import { STANDOFF } from './lengths.ts';
import { verb } from './verbs.ts';

const OPENING = p.filter(GOAL, (name) => isOneOf(OPENINGS)(name) || name.isPronoun === true);
const GAP = seq('the|that', 'gap|space|opening|spot|area');
const BEHIND_BY = seq(
  opt(','),
  opt('and|but'),
  or('at|from|by', VERBS.keep),
  STANDOFF,
  opt('away|back|behind|distance'),
  opt(opt('from'), 'it|him|her|them|me'),
);
const SPEAKER: Rule<Name> = p.map(words('me|us'), () => ({ text: 'person', noun: 'person', isBare: true }));

export const ROUTES = [
  seq('through', GAP, BETWEEN, as('pair', PAIR), { passes: true }),
  seq(or(seq('to|into|in', opt(GAP)), GAP), BETWEEN, as('pair', PAIR), { passes: false }),
  seq(BETWEEN, as('pair', PAIR)),
  seq(or(seq(opt('in|out'), 'through'), 'out|out of'), as('opening', OPENING)),
  seq(
    verb('go', 'enter|entering|exit|exiting|leave'),
    opt(unread(PLAIN_NAME)),
    'through|by|via|using',
    as('opening', OPENING),
  ),
  seq(verb('go', 'take'), as('opening', p.filter(GOAL, isOneOf(OPENINGS)))),
  seq(verb('go', 'enter|entering'), opt('into|in'), as('anchor', GOAL), { relation: 'in' }),
  seq(or(verb('go', 'exit|exiting|leave'), 'out of'), as('anchor', p.filter(NAME, isOneOf(`${OPENINGS}|room`))), {
    relation: 'out of',
  }),
  seq(
    verb(
      'go',
      or('follow|following|go after|come after|tail', seq('come with|walk with|come along with', ahead('me|us'))),
    ),
    opt('behind|after'),
    as('followed', p.first(SPEAKER, GOAL)),
    // Where the person goes makes no difference.
    opt('to|into|in', unread(NAME)),
    opt(BEHIND_BY),
  ),
];
