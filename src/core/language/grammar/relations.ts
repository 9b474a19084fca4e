// The words that place one thing by another, or by the robot. Names, commands, hints, rules and questions all use these.
import * as p from 'peberminta';
import type { PassingSide } from '../../contracts/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import { after, ahead, as, becomes, END, memoised, opt, or, seq, words, type Rule } from './notation.ts';
import type { Side, Way } from './slots.ts';

export const SIDE = words('left|right') as Rule<PassingSide>;

/** Of each way, in the base frame. */
export const UNIT: Record<Way, Vec3> = {
  ahead: [1, 0, 0],
  back: [-1, 0, 0],
  left: [0, 1, 0],
  right: [0, -1, 0],
  up: [0, 0, 1],
  down: [0, 0, -1],
};

const ON_THE = seq(opt('on|to|at|by'), opt('the'));

/** "On the left side of", "in front of", "behind". */
export const SIDE_OF: Rule<Side> = memoised(
  p.first(
    p.middle(ON_THE, SIDE, seq(opt('side'), 'of')),
    becomes(
      'front',
      or(seq(ON_THE, 'front', opt('side'), 'of'), seq(opt('to|on'), 'in front of|in the front of')),
    ) as Rule<Side>,
    becomes(
      'behind',
      or(
        seq(ON_THE, or(seq('back|rear', opt('side')), 'far side|other side|opposite side'), 'of'),
        seq(opt('to|in'), 'behind'),
      ),
    ) as Rule<Side>,
  ),
);

export const NEXT_TO = words('next to|near|near to|nearby|beside|by|close to|adjacent to');
export const NEAREST_TO = seq('nearest|closest', opt('to'));
export const FARTHEST_FROM = seq('farthest|furthest', opt('away'), 'from');
export const UNDER = words('under|underneath|below|beneath');
export const OPPOSITE = words('across from|opposite|opposite to|opposite of|opposite from');
export const ON = words('on|on top of|on the top of|atop|upon');
export const IN = words('in|inside|inside of');
export const BETWEEN = words('between|in between|in-between|inbetween');

/** "On the left", "to your right side". */
export const ON_A_SIDE = seq(
  'on|to|at',
  or(seq('your', { isOwn: true }), 'the', seq(after('on'), ahead(SIDE, or(',|and|then', END)))),
  opt('immediate'),
  as('lean', SIDE),
  opt('side'),
);
export const AHEAD_OF_YOU = seq(
  opt('straight|right'),
  'in front of you|ahead of you|in front of the robot|across from you|opposite you',
);

const ORDINALS = ['first|1st|next', 'second|2nd', 'third|3rd', 'fourth|4th', 'fifth|5th', 'sixth|6th'];
export const ORDINAL: Rule<number> = p.first(...ORDINALS.map((choices, i) => p.map(words(choices), () => i + 1)));
