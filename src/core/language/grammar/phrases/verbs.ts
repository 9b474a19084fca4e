// Verbs of motion, in the forms that a command has them.
import * as p from 'peberminta';
import { VERBS } from '../lexicon.ts';
import { after, ahead, as, END, memoised, not, opt, or, seq, START, upTo, wordThat, type Part } from '../notation.ts';
import type { Rule } from '../notation.ts';
import { SIDE } from '../relations.ts';
import type { Verb } from '../slots.ts';

export const PHRASE_ENDS = ahead(or(',|and|then', END));

export const TOOL = seq('your|the', 'gripper|hand|arm|tool|end effector');
export const MOVE = memoised(
  or(
    seq(or(VERBS.put, 'take|get|extend'), TOOL),
    seq('plan|find|plot|take', 'a path|a route|a way'),
    seq('reach|reaching|stretch|extend', opt('out')),
    VERBS.go,
    'traveling|travelling',
  ),
);
/** A verb of motion with its particles. */
export const GO = seq(
  or(MOVE, VERBS.steer),
  upTo(3, 'on|over|up|back|straight|forward|across|down|right up|all the way'),
);
export const STAND = or(VERBS.stand, 'be|i need you|i want you|i need you over|i want you over');

/** "To get to" gives an aim, and "passing" adds to the verb before it. */
const FORM = memoised(
  or(
    seq(opt(or(START, after(',')), { isAside: true }), 'to|in order to', { isPurpose: true }),
    seq('keep|continue|start|begin', opt('to|on|by'), ahead(or(MOVE, VERBS.turn))),
    seq('you', not('are')),
    seq(ahead(wordThat((word) => word.endsWith('ing') && word !== 'swing' && word !== 'bring')), { isAside: true }),
  ),
);
export const verb = (kind: Verb, ...parts: Part[]): Rule => {
  const plain = seq(...parts, { verb: kind });
  return p.eitherOr(seq(FORM, plain), plain);
};

export const VIA = 'on|to|by|via|from|along|toward|using';
export const PASS = or(seq(VERBS.pass, opt('by|around|round')), seq(GO, 'around|round|past|by'), 'around|round|past');
export const theSide = (slot: 'notSide' | 'side' | 'lean'): Rule =>
  seq(opt('the|its|their'), as(slot, SIDE), opt('side'));
