// Places in coordinates, moves by a length, and how near to stop.
import * as p from 'peberminta';
import { HALLS, VERBS } from '../lexicon.ts';
import { MEASURE, NOUN_AHEAD } from '../names.ts';
import { NAME } from '../placed-names.ts';
import { after, ahead, ANY_WORD, as, becomes, not, opt, or, seq, upTo, type Part } from '../notation.ts';
import type { Rule } from '../notation.ts';
import { COORDINATES, LENGTH } from '../numbers.ts';
import { AHEAD_OF_YOU, SIDE } from '../relations.ts';
import type { Way } from '../slots.ts';
import { BESIDE } from './sides.ts';
import { MOVE, STAND, TOOL, verb } from './verbs.ts';

const FRAME = as('frame', 'map|odom|base|base_link');
const IN_FRAME = seq('in|on|using', opt('the'), FRAME, opt('frame|coordinates'));
export const POINT = seq(
  opt(opt('the'), FRAME),
  opt(opt('the'), 'coordinate|coordinates|point|position|location|spot|waypoint|pose'),
  as('point', COORDINATES),
);
export const GOAL_IS = seq(opt('your|the'), opt('new'), 'goal|destination|target', opt('is'), opt(','));

const way = (value: Way, ...parts: Part[]): Rule<Way> => becomes(value, ...parts) as Rule<Way>;
export const AHEAD = or(AHEAD_OF_YOU, seq('in front', not('of')), 'straight on|straight|forward|ahead|onward|onwards');
const ONE_WAY: Rule<Way> = p.first(
  way('back', opt('straight'), or('back up|back|backward|in reverse|behind you')),
  p.middle(
    seq(opt('straight|over'), opt('to|on|toward', 'the|your')),
    SIDE,
    seq(opt('side'), not('of'), not(NOUN_AHEAD)),
  ),
  way('up', opt('straight'), 'up|upward|upwards|higher', not(AHEAD)),
  way('down', opt('straight'), 'down|downward|downwards|lower', not(AHEAD)),
  way('ahead', opt('up|down'), AHEAD, upTo(2, AHEAD)),
);
export const WAY = as('way', ONE_WAY);

/** In "2 m past the chair", the length is from the chair. */
const FROM_A_THING = or(
  seq(opt('away|short|back'), 'from|of|before'),
  'past|beyond|through|into|away|short',
  seq(BESIDE, not('you')),
);
export const FAR = seq(
  opt('by|for'),
  opt(ahead(or(seq(opt('about'), 'another'), seq(upTo(4, not('more'), ANY_WORD), 'more'))), { isMore: true }),
  as('metres', LENGTH),
  opt('more|further|farther', { isMore: true }),
);
/** Verbs that hold a way. */
export const GO_A_WAY = or(
  seq(verb('go', 'back up|backing up|reverse|reversing|back off|back away|retreat'), { way: 'back' }),
  seq(verb('go', 'raise|lift', opt(TOOL)), { way: 'up' }),
  seq(verb('go', 'lower', opt(TOOL)), { way: 'down' }),
);

export const THE_ROOM = seq(opt('the|this'), `room|floor|${HALLS}`, not(NOUN_AHEAD));

export const LEG = or(
  seq(FAR, 'down|up|along|across', THE_ROOM, { way: 'ahead' }),
  seq(FAR, not(FROM_A_THING), WAY, opt('down|up|along', THE_ROOM)),
  seq(
    or(GO_A_WAY, WAY),
    opt(WAY),
    opt(','),
    opt('further|farther'),
    FAR,
    not(FROM_A_THING),
    opt('down|up|along', THE_ROOM),
    opt(WAY, not(FAR)),
  ),
  seq(FAR, not(FROM_A_THING)),
);

export const STANDOFF = seq(opt(opt('a'), 'distance|gap|standoff', 'of'), as('standoffM', LENGTH));
const FROM_WHAT = seq(
  opt('gap|distance|clearance|standoff|of space|of clearance|of distance|of room'),
  opt('away|back|short|clear'),
  opt('from|of|before|to', as('from', NAME)),
  not('past|around|round'),
);

export const LENGTHS = [
  IN_FRAME,
  seq(
    or(seq('to|toward|at', { relation: 'to' }), seq('reach', { verb: 'go' }), seq(GOAL_IS, { relation: 'to' })),
    POINT,
  ),
  seq(
    or('no|not|not any', seq('do not', MOVE, opt('any'))),
    'closer than|nearer than',
    STANDOFF,
    opt('to|from', as('from', NAME)),
    { keepsAway: true },
  ),
  seq(or(VERBS.keep, 'leave|leaving|with'), opt('within|at|back'), opt('a', ahead(MEASURE)), STANDOFF, FROM_WHAT, {
    keepsAway: true,
  }),
  seq(
    or(
      seq(
        or(verb('stand', STAND), 'until|until you are|until you get|so you are|so that you are'),
        opt('when you are'),
        opt('within|at'),
      ),
      'to|to within|within',
      seq(after(`${VERBS.go}|it|down`), ahead(MEASURE, or('from|short|before', seq(BESIDE, not('you'))))),
      ahead(MEASURE, BESIDE, not('you')),
    ),
    STANDOFF,
    FROM_WHAT,
  ),
  seq(ahead(MEASURE, 'away|short|standoff'), STANDOFF, FROM_WHAT, { keepsAway: true }),
  seq(LEG),
];
