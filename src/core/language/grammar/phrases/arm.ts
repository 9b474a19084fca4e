// What an arm takes, and where it puts it.
import * as p from 'peberminta';
import { placeIn } from '../../place.ts';
import { VERBS } from '../lexicon.ts';
import { isSurface, PLAIN_NAME } from '../names.ts';
import { BY_A_SIDE, BY_NEARNESS, BY_THE_ROBOT, DESCRIPTION, NAME, nameWith } from '../placed-names.ts';
import { ahead, as, not, opt, or, seq, START, unread, words } from '../notation.ts';
import { BETWEEN, NEXT_TO, ON, SIDE, SIDE_OF } from '../relations.ts';
import { A_LITTLE } from '../rough-amounts.ts';
import { NEAR } from './goals.ts';
import { FAR, LEG, WAY } from './lengths.ts';
import { AFTER_A_PAUSE } from './links.ts';
import { BESIDE } from './sides.ts';
import { TOOL, verb } from './verbs.ts';

const NO_TOOL = not(or(TOOL, A_LITTLE));
/** The first place after the thing is where it goes, unless that is "next to" and a side follows. */
const CARRIED = nameWith([DESCRIPTION, BY_THE_ROBOT, p.left(BY_NEARNESS, ahead(BY_A_SIDE))]);
const SURFACE = p.filter(PLAIN_NAME, (name) => isSurface(name) && !placeIn(name.text));
const NO_SURFACE = unread(p.filter(NAME, (name) => !isSurface(name)));

export const CARRYING = [
  seq('do not', VERBS.put, NO_TOOL, as('carried', CARRIED), unread(BESIDE), unread(NAME)),
  seq(
    verb('put', VERBS.put),
    opt('down'),
    NO_TOOL,
    or(seq(as('carried', NAME), ahead(or('down|into|onto|so', LEG))), as('carried', CARRIED)),
    opt(opt('that'), 'you are holding|you are carrying'),
    opt(opt('back'), 'down|over', not(FAR), not('the|it')),
    opt('back', not(FAR)),
  ),
  seq(
    or(seq('raise|lift', { way: 'up' }), seq('lower', { way: 'down' })),
    NO_TOOL,
    as('carried', NAME),
    opt(WAY),
    FAR,
    { verb: 'put' },
  ),
  seq('i want|i need|i would like', as('carried', CARRIED), opt('placed|put|moved|to be'), ahead(BESIDE), {
    verb: 'put',
  }),
  seq(as('carried', NAME), 'goes|should go|belongs|needs to go', { verb: 'put' }),
  seq(
    'pick up|take|grab|grasp|lift|carry',
    NO_TOOL,
    not(opt('a|another'), 'picture|photo|look'),
    as('carried', NAME),
    opt('from|off|off of|out of', as('from', NAME)),
  ),
  seq('pick', as('carried', NAME), 'up'),
];

/** In "on the table to the left of the cup", the cup says where, and the table only holds both. */
export const ON_A_SURFACE = seq(
  p.longest(ON, words('onto|on to')),
  unread(SURFACE),
  opt(','),
  opt('so that it is|so it is'),
  ahead(or(seq(or(SIDE_OF, NEXT_TO), NO_SURFACE), BETWEEN)),
);
/** The left side of a table, or the back of a sofa, is a part of it, and no place beside it. */
export const ON_A_PART = or(seq('on the', SIDE, 'side of', unread(SURFACE)), 'on the back of|on the front of');

/** "Put the pen, no, the pencil to the left of the ruler". */
export const OTHER_CARRIED = seq(not(START), AFTER_A_PAUSE, as('bare', CARRIED), ahead(or(BESIDE, NEAR)));
