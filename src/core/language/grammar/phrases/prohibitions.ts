// Corrections, prohibitions and stops.
import * as p from 'peberminta';
import { VERBS } from '../lexicon.ts';
import { NOUN_AHEAD } from '../names.ts';
import { NAME, PASSED } from '../placed-names.ts';
import { after, ahead, ANY_WORD, as, becomes, END, not, opt, or, seq, textOf, unread, upTo } from '../notation.ts';
import { words, wordThat, type Rule } from '../notation.ts';
import type { Side } from '../slots.ts';
import { GO, MOVE, PASS, PHRASE_ENDS, theSide, VIA } from './verbs.ts';

const DO_NOT = 'do not|not|never';
export const CORRECTIONS = [
  seq(
    'stop|quit|cease|cancel|abort',
    ahead(wordThat((word) => word.endsWith('ing'))),
    or(MOVE, VERBS.turn, 'approaching|passing|following|facing|backing|reversing'),
    upTo(12, not(',|and|then'), ANY_WORD),
    { stop: 'cancel' },
  ),
  seq(',', upTo(9, 'stop|halt|freeze', opt(',')), after('stop|halt|freeze'), END, { stop: 'cancel' }),
  as(
    'correction',
    textOf(
      or(
        seq('no', opt(','), 'wait'),
        seq('no', not(wordThat((word) => word.endsWith('ing')))),
        seq(not(after('and|then')), 'wait', not('on|at|by|near|next|behind|in|to the|between|for|until')),
        `sorry|i am sorry|actually|oops|rather|or rather|i mean|i meant|make that|make it|scratch that|correction
        on second thought|on second thoughts|change of plan|change of plans`,
      ),
    ),
  ),
];

const SHUN = or(
  seq('avoid|avoiding', VERBS.touch),
  seq(opt(or(VERBS.keep, 'steer|steering'), opt('well|far')), 'away from|clear of|far from'),
  seq(VERBS.keep, 'your distance from|a safe distance from|off|out of the way of'),
  seq(
    or(
      seq('without', opt('your', ANY_WORD)),
      seq(opt('be|being'), 'careful not to'),
      'take care not to|not to',
      DO_NOT,
    ),
    or(VERBS.touch, seq(MOVE, opt('anywhere'), 'near|close to|too close to')),
  ),
  seq(
    'on|take|taking|using|via',
    'the side|the far side',
    opt('that is'),
    or(
      seq(opt('facing|farthest|furthest'), 'away from'),
      'opposite|opposite to|opposite from|farthest from|furthest from',
    ),
  ),
  `avoiding|dodging|mind|minding|watch out for|watching out for|look out for|looking out for|watch|beware of|careful of
  careful with|be careful of|be careful with`,
);

const IN_THE_WAY = or(seq('in|blocking', 'the|your', 'way|path'), 'blocking you');

export const PROHIBITIONS = [
  seq(
    DO_NOT,
    opt(or(MOVE, VERBS.steer, VERBS.keep, 'pass|pass it|take|use')),
    opt(VIA),
    theSide('notSide'),
    opt('of', as('obstacle', PASSED)),
  ),
  seq(DO_NOT, PASS, as('obstacle', PASSED), VIA, ahead('the|its'), theSide('notSide')),
  seq('avoid|avoiding', ahead('the|its'), theSide('notSide'), not(NOUN_AHEAD), opt('of', as('obstacle', PASSED))),
  seq(theSide('notSide'), 'is', 'blocked|closed|too narrow'),
  seq(
    'not',
    as('excludedSide', p.first(becomes('front', 'in front'), words('behind|above')) as Rule<Side>),
    opt('it|of it'),
    PHRASE_ENDS,
  ),
  seq(opt('to'), 'avoid', as('shunned', NAME), { avoids: true }),
  seq(opt('to'), SHUN, as('shunned', NAME), opt('over')),
  seq('give', as('shunned', NAME), or('a wide berth', seq(opt('some|plenty of'), 'room|space'))),
  seq('there is|there are', as('shunned', NAME), opt('that is'), IN_THE_WAY),
  seq(as('shunned', NAME), 'is|are', IN_THE_WAY),
  seq('do not|never', GO, 'to|toward', as('prohibited', NAME)),
  as(
    'hint',
    textOf(
      or(DO_NOT, 'without'),
      opt(MOVE),
      'over|across|through|near|next to|by|under|past|in front of',
      unread(NAME),
    ),
  ),
  seq('not|not to|instead of|rather than|forget|forget about|ignore', as('excluded', NAME)),
];

const A_WHILE = seq(opt('for'), 'a moment|a second|a minute|a bit');
const AFTER_STOP = `it|that|this|moving|driving|everything|the task|the robot|on|still|put|here|there|position|down|right there
  right here|where you are|in place|what you are doing|quickly|right now|right away|that command|the last command`;

export const STOPS = [
  seq('cancel|abort', upTo(4, AFTER_STOP), { stop: 'cancel' }),
  seq('never mind|nevermind|never mind that|forget it|forget that|forget about it', { stop: 'cancel' }),
  seq('wait|pause', upTo(4, or(AFTER_STOP, A_WHILE)), { stop: 'wait' }),
  seq('stop|halt|hold|stay|stand', upTo(4, AFTER_STOP), A_WHILE, { stop: 'wait' }),
  seq('stop|halt|freeze|hold|stay|stand|remain', upTo(4, AFTER_STOP), { stop: 'halt' }),
  seq('do not move|emergency stop|come to a stop', { stop: 'halt' }),
];
