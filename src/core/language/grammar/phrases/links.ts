// What stands between the other phrases.
import { VERBS } from '../lexicon.ts';
import { PLAIN_NAME } from '../names.ts';
import { NAME } from '../placed-names.ts';
import { after, ahead, as, opt, or, seq, START, unread, wordThat } from '../notation.ts';
import { POINT } from './lengths.ts';
import { MOVE, PHRASE_ENDS } from './verbs.ts';

export const LINKS = [
  seq(or('then|afterwards|after that|from there|finally|once there', seq('next', ahead(or(',', MOVE, VERBS.turn)))), {
    link: 'then',
  }),
  seq(',', { link: 'pause' }),
  seq('and', { link: 'and' }),
  seq('first', opt(','), { link: 'first' }),
  seq('instead', { link: 'instead' }),
  seq('when you|as you|while you|once you', 'pass|go by|go past|pass by|get there|arrive', PHRASE_ENDS, {
    link: 'other',
  }),
  seq(
    or(
      seq('when|as|while|whilst', 'you|you are'),
      seq('on|along', 'the way|your way'),
      seq('after', ahead(wordThat((word) => word.endsWith('ing')))),
      'but|while|whilst|by',
    ),
    { link: 'other', isAside: true },
  ),
  seq(
    or(
      seq('with|holding|carrying', unread(PLAIN_NAME), 'in hand|in your hand|in your hands'),
      seq(opt('while'), opt('still'), 'carrying|holding', unread(PLAIN_NAME), PHRASE_ENDS),
      seq('so|so that', 'it is|you are|it sits|it ends up'),
      'until you are|so|also|make sure|make sure that',
    ),
    { link: 'other' },
  ),
];

/** A name or a number alone must stand between pauses, or it could be any unknown words. */
export const AFTER_A_PAUSE = or(START, after(',|mean|meant|sorry|wait|no|rather|that|actually|but|then'));
export const ALONE = [seq(AFTER_A_PAUSE, POINT), seq(AFTER_A_PAUSE, as('bare', NAME))];
