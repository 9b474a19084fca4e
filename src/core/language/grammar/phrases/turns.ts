// Turning on the spot, by an angle or to a thing.
import * as p from 'peberminta';
import { LANGUAGE } from '../../thresholds.ts';
import { VERBS } from '../lexicon.ts';
import { MEASURE, NOUN_AHEAD } from '../names.ts';
import { GOAL, NAME } from '../placed-names.ts';
import { after, ahead, as, END, memoised, not, opt, or, seq, upTo } from '../notation.ts';
import { ANGLE, ANGLE_COUNT } from '../numbers.ts';
import { SIDE } from '../relations.ts';
import { A_BIT } from '../rough-amounts.ts';
import { MOVE, PHRASE_ENDS, verb } from './verbs.ts';

const TURN_SIDE = memoised(
  or(
    seq(
      opt('to|toward|on'),
      opt('the|your'),
      as('turnSide', SIDE),
      opt('side'),
      not('of', not(MEASURE)),
      not(after('the', 2), NOUN_AHEAD),
    ),
    seq('clockwise', { turnSide: 'right' }),
    seq('counterclockwise', { turnSide: 'left' }),
  ),
);
const TURN_ANGLE = seq(opt(','), opt('by|for|through|of'), as('degrees', ANGLE));
const A_KIND_OF_TURN = opt(or('sharp|hard|quick', seq('slight', { degrees: LANGUAGE.rough.bitDeg })));
const BACKWARD = or(seq('the', 'other|opposite', 'way|direction'), 'backward|behind you');
const HALF_A_TURN = seq(
  or(BACKWARD, 'around|round|back around|halfway around', seq('back', not('to|toward|left|right'))),
  { degrees: 180 },
);
const A_SMALL_TURN = { degrees: LANGUAGE.rough.bitDeg };
const TURN_WORD = or(
  TURN_ANGLE,
  seq(or(seq(A_BIT, ahead(TURN_SIDE)), seq(after('left|right|clockwise|counterclockwise'), A_BIT)), A_SMALL_TURN),
  seq('sharp|sharply|hard', ahead(TURN_SIDE)),
  TURN_SIDE,
  seq('around|round', ahead(MEASURE)),
  seq('back', ahead(or(MEASURE, TURN_SIDE))),
  HALF_A_TURN,
  'in place|on the spot|your body',
);
/** A smaller number may count turns. */
const MANY = p.filter(ANGLE_COUNT, (count) => count >= 10);
const NO_UNIT = seq(as('degrees', MANY), ahead(or(TURN_SIDE, 'turn', PHRASE_ENDS)));
/** "Spin around" may be a whole turn. */
const SPIN_AROUND = seq('spin|spinning', 'around|round', not(MEASURE));

/** "Turn left at the door" goes there first. */
const TURNS_AT = opt(
  'at|before|in front of|near|when you reach|when you get to|once you reach|once you get to',
  ahead('the|that'),
  as('target', NAME),
);

export const TURNS = [
  seq(
    not(SPIN_AROUND),
    verb('turn', VERBS.turn),
    or(TURN_WORD, NO_UNIT),
    upTo(3, or(TURN_WORD, NO_UNIT)),
    opt('twice|two times', { isTwice: true }),
    TURNS_AT,
  ),
  seq(
    verb('turn', VERBS.turn),
    opt('back', ahead('to|toward')),
    ahead(or(',|and|then|to|toward|so|until you|facing|slightly|a bit|a little', END)),
  ),
  seq(verb('turn', 'face|look|turn to face'), ahead(or(TURN_SIDE, BACKWARD)), upTo(2, TURN_WORD)),
  seq(
    verb('turn', 'make|take|hang|do'),
    or(
      seq('a u-turn|an about face', { degrees: 180 }, opt(TURN_SIDE)),
      seq(
        opt('a|another', not('hundred')),
        A_KIND_OF_TURN,
        upTo(2, or(TURN_ANGLE, NO_UNIT, as('turnSide', SIDE))),
        'turn',
        upTo(2, TURN_WORD),
      ),
      seq('a|another', A_KIND_OF_TURN, or(as('turnSide', SIDE), NO_UNIT), not(NOUN_AHEAD)),
      seq(after('hang'), as('turnSide', SIDE)),
      seq(TURN_ANGLE, opt(TURN_SIDE)),
    ),
    TURNS_AT,
  ),
  seq(opt(MOVE), or(seq(TURN_SIDE, TURN_ANGLE), seq(TURN_ANGLE, opt('turn'), opt(TURN_SIDE))), { verb: 'turn' }),
  seq(as('turnSide', SIDE), 'turn', PHRASE_ENDS, { verb: 'turn' }),
  seq(after('then|and'), 'a|another', A_KIND_OF_TURN, as('turnSide', SIDE), not(NOUN_AHEAD), { verb: 'turn' }),
  seq(after('then'), TURN_SIDE, ahead(or(PHRASE_ENDS, 'to face')), { verb: 'turn' }),
  seq('u-turn|about face', { verb: 'turn', degrees: 180 }),
];

export const FACE = seq(
  or(
    seq(opt('to'), 'face|look at|look toward|point at|point toward|center on', opt(opt('back'), 'toward')),
    seq(after('left|right|around'), 'to see'),
    seq('so|so that|until', 'you are facing|you face|you are looking at|you are standing facing'),
    seq(opt('to|to be'), 'facing|facing toward|looking at'),
  ),
  opt('the side of|the front of|the middle of|the center of|the centre of|the edge of'),
  as('faced', GOAL),
);
