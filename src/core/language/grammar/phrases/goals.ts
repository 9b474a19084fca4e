// Going to a thing, and ways that have no end.
import { ROOMS, VERBS } from '../lexicon.ts';
import { NOUN_AHEAD, PLAIN_NAME } from '../names.ts';
import { GOAL, NAME, PASSED } from '../placed-names.ts';
import { after, ahead, as, not, opt, or, seq, unread } from '../notation.ts';
import { IN, NEXT_TO, ON, ON_A_SIDE, SIDE } from '../relations.ts';
import { A_LITTLE } from '../rough-amounts.ts';
import { AHEAD, GO_A_WAY, GOAL_IS, THE_ROOM } from './lengths.ts';
import { TAKE } from './sides.ts';
import { MOVE, PHRASE_ENDS, STAND, theSide, verb, VIA } from './verbs.ts';

const TO = or(
  seq(
    or(
      'toward|closer to|nearer to|in the direction of',
      seq(after('go|head|heading|straight|reach|reaching|out'), 'for'),
    ),
    { relation: 'toward' },
  ),
  seq('as close as', 'you can|possible', opt('get'), 'to', { relation: 'to' }),
  // "Down on to the table" is "onto".
  seq(not(after('on'), after('down', 2)), 'to', { relation: 'to' }),
);
export const NEAR = or(
  seq(opt('to|right'), NEXT_TO, { relation: 'next to' }),
  seq(or('into|in to', seq(opt('to'), IN)), { relation: 'in' }),
  seq(or('onto', seq(after('down'), 'on to'), ON), { relation: 'on' }),
  seq('at|before|short of', { relation: 'at' }),
);
const REACHES =
  'reach|get to|come to|see|hit|are at|arrive at|are near|are next to|are close to|are in front of|are in|are inside|run into';

export const GOALS = [
  seq(TO, opt('the side of'), as('target', GOAL)),
  seq(opt('to'), 'where', as('target', NAME), 'is|are|stands', { relation: 'to' }),
  seq(
    verb('go', 'approach|approaching|reach|reaching|find|locate|look for|search for|visit|aim for|make for'),
    as('target', GOAL),
  ),
  seq('until you see|until you can see', as('target', GOAL), { relation: 'to' }),
  seq(or('until you', seq(verb('stand', STAND), 'when you|once you')), REACHES, as('target', GOAL)),
  seq('until', ahead('the'), as('target', GOAL), PHRASE_ENDS),
  seq(
    'until',
    as('abreast', NAME),
    'is|are',
    'on|to|at',
    opt('your|the'),
    as('keptSide', SIDE),
    opt('side'),
    not('of'),
  ),
  seq(GOAL_IS, after('is|,'), as('target', NAME)),
  seq(
    as('target', NAME),
    'is',
    or(seq('where', opt('i want you to|you'), 'go|be|are going'), seq('your|the', 'goal|target|destination')),
  ),
  seq(after(`${VERBS.go}|over`), ahead('there'), as('target', NAME)),
  seq(NEAR, as('anchor', GOAL)),
  seq(after(`${VERBS.go}|back`), ahead('home'), as('anchor', PLAIN_NAME), { relation: 'at' }),
];

/** For an arm, the end of a table is a place on it. */
export const ENDS_OF_THINGS = [
  seq('to|at', 'the', opt('far'), as('side', SIDE), 'end of|edge of', as('obstacle', NAME)),
  seq('to|at', 'the far', as('side', SIDE), opt('side'), 'of', as('obstacle', NAME)),
  seq(opt('to|at'), 'the far end of|the other end of|the opposite end of', as('obstacle', NAME), { side: 'behind' }),
  seq(
    'around|round',
    as('obstacle', PASSED),
    'to',
    'the|its',
    'other|far|opposite',
    'side|end',
    opt('of it'),
    not('of'),
    { side: 'behind' },
  ),
];

export const TOPICS = [
  seq('when you|once you', 'get to|reach|come to|see', as('topic', NAME)),
  seq(as('topic', NAME), 'is|are', opt('very'), 'fragile|delicate|hot|wet|sharp|asleep|sleeping|close|ahead'),
  seq('there is|there are|see|you see|do you see|notice', as('topic', NAME), opt('there')),
];

const A_ROOM = seq('the', ROOMS, not(NOUN_AHEAD));
const BACKS_UP = { heading: 'back', isReversing: true } as const;

/** Ways with no end. A goal must follow them. */
export const HEADINGS = [
  seq(or(seq('across|through|down|up|along', THE_ROOM), seq('across', A_ROOM)), { heading: 'ahead' }),
  seq(verb('go', 'cross'), or(THE_ROOM, A_ROOM), { heading: 'ahead' }),
  A_LITTLE,
  seq(or(seq('right', ahead('up to|over to|next to')), seq('out', ahead('to the'))), { heading: 'any' }),
  seq(or('back up', seq(after('step|move|scoot|roll'), 'back')), PHRASE_ENDS, BACKS_UP),
  seq('back up', ahead(A_LITTLE), BACKS_UP),
  seq(
    opt(VIA),
    or(seq('your', { isOwn: true }, as('lean', SIDE), opt('side')), theSide('lean')),
    not(after(VERBS.go, 2), 'past|by'),
    opt(ahead('to|toward'), { leadsOn: true }),
  ),
  seq(or(seq(after(VERBS.go), 'back'), seq('back', ahead('to|over|across|around|round'))), { heading: 'back' }),
  seq('back|backward', BACKS_UP),
  seq(or(AHEAD, 'up'), { heading: 'ahead' }),
  seq('on|over|down|across|along|all the way|closer|around|round|past|by|through', { heading: 'any' }),
];

export const VERB_ALONE = [
  // "Go face the door" and "go and wait".
  seq('go|go and', ahead(or('face|stand|wait|find|turn|look|park')), { verb: 'go' }),
  seq(verb('go', 'step'), { isStep: true }),
  seq(verb('go', MOVE), opt('with', ahead('the|your'), unread(PLAIN_NAME), not(ON_A_SIDE), not('in'))),
  seq(verb('go', 'take|taking'), ahead(A_LITTLE)),
  seq(verb('go', 'veer|bear'), ahead(SIDE, 'to|toward')),
  seq(not('raise|lift|lower'), GO_A_WAY, BACKS_UP),
  seq(
    or(
      seq(not('raise|lift|lower'), GO_A_WAY),
      seq(verb('go', or(MOVE, 'take')), opt(A_LITTLE), opt('further|farther'), 'back|backward|back up'),
    ),
    opt('away'),
    'from',
    as('backedFrom', NAME),
    BACKS_UP,
  ),
  seq(verb('stand', 'stay|staying'), ahead(or(NEXT_TO, 'at'))),
  verb('keep', VERBS.keep),
  verb('steer', or(VERBS.steer, 'pass|passing|do it|do so', seq(TAKE, ahead('the|its|whichever|whatever|left|right')))),
  seq(verb('stand', STAND), not(opt(A_LITTLE), PHRASE_ENDS)),
];
