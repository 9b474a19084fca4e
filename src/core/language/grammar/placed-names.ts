// A name in a sentence, with the words after it that describe or place the thing.
import * as p from 'peberminta';
import { singularOf } from '../words.ts';
import { COLOR } from './compounds.ts';
import { DETERMINERS, PEOPLE, ROOMS } from './lexicon.ts';
import { after, ahead, becomes, meaning, memoised, not, opt, or, seq } from './notation.ts';
import { textOf, unread, words, wordThat, type Part, type Rule } from './notation.ts';
import { MEASURE, NOUN_AHEAD, PLAIN_NAME, PRONOUN } from './names.ts';
import { AHEAD_OF_YOU, BETWEEN, FARTHEST_FROM, IN, NEAREST_TO, NEXT_TO, ON, ON_A_SIDE, OPPOSITE } from './relations.ts';
import { SIDE, SIDE_OF, UNDER } from './relations.ts';
import type { Name } from './slots.ts';

const MAX_PLACES = 5;

/** These say nothing about which thing is meant. */
const THAT_IS = opt(
  or(
    seq('that|which|who', 'is|are', opt('sitting|standing|lying|hanging|located|situated')),
    seq(opt('that|which'), 'you see|you can see|i see|we see|i can see'),
    'that sits|located|situated',
  ),
);

/** "In the frame X" and "in the X frame" are about TF, but "in the wooden frame" is not. */
const FRAME = or(
  seq(opt('tf'), 'frame', or(NOUN_AHEAD, 'of')),
  seq('odom|map|base|camera|tool|world|robot', 'frame'),
  wordThat((word) => /[_/]/.test(word)),
);
const NO_ANCHOR = seq(
  opt('the|your|my|its'),
  or(
    seq(opt('far|other'), or(seq(SIDE, not(NOUN_AHEAD)), 'way|camera|picture|image|photo|map|odom'), not(NOUN_AHEAD)),
    seq("camera|camera's|robot's", 'image|picture|view|frame|perspective|point'),
    FRAME,
  ),
);
/** "On the window side" is a side to pass on. */
const ANCHOR = textOf(not(NO_ANCHOR), p.map(PLAIN_NAME, String), not('side'));

const HAVING = p.first(
  words('with|wearing'),
  // In "to the sink carrying the cup", it is the robot that carries.
  p.left(words('holding|carrying'), or(after(PEOPLE, 2), seq(after('holding'), not('the')))),
  becomes('with', 'that has|which has|containing|where there is|where there are'),
);
/** "With the lamp on your right" is a side to pass on, and "with the knife in hand" is how the robot goes. */
const HAD = textOf(
  ANCHOR,
  opt('of', ANCHOR),
  not('on|to|at', 'your', SIDE),
  not('in hand|in your hand|in your hands'),
  opt(opt('and', ANCHOR), or(ON, IN, UNDER, NEXT_TO, 'in front of|behind|above'), 'it|them'),
  opt('on top', not('of')),
);
const WITH = p.ab(HAVING, HAD, (having, had) => `${having} ${had}`);
const WHERE_IT_IS = p.map(
  p.middle(words('where'), ANCHOR, seq('is|are|sits', opt('located|sitting'))),
  (anchor) => `with ${anchor}`,
);

/** Words that describe a thing, and do not place it. */
export const DESCRIPTION: Rule<string> = p.first(
  WITH,
  textOf('of', ANCHOR),
  WHERE_IT_IS,
  textOf('in', COLOR, not(NOUN_AHEAD)),
);

/** "To the front of the desk" is where the robot goes, and not where a thing is. */
export const BY_A_SIDE: Rule<string> = textOf(not('to', not(opt('the'), SIDE)), SIDE_OF, ANCHOR);
export const BY_NEARNESS: Rule<string> = textOf(or(NEXT_TO, NEAREST_TO, FARTHEST_FROM), ANCHOR);
export const BY_HEIGHT: Rule<string> = textOf(or(ON, IN, UNDER, 'above|over'), ANCHOR);
const BY_OTHER_WORDS: Rule<string> = textOf(
  or(
    // In "at the door turn left", the door is where to turn.
    seq('at', ANCHOR, not('turn|make a|take a|hang a')),
    seq(or('against', OPPOSITE), ANCHOR),
    seq(BETWEEN, ANCHOR, opt('and', ANCHOR)),
    'behind you',
  ),
);

/** "To the left" may also start a way, as in "to the left 2 m", or another name. */
const ENDS_THE_SIDE = seq(not('of|side'), not(NOUN_AHEAD), not(after('to', 3), opt('by|for'), MEASURE));
const SIDE_OF_ROBOT = p.first(
  p.middle(seq(opt('on|to'), opt('the')), SIDE, seq(opt('side'), 'of you')),
  p.map(p.left(ON_A_SIDE, ENDS_THE_SIDE), ({ lean }) => lean!),
);

/** A side of the robot is said in one way, and "in front of you" adds nothing to it. */
export const BY_THE_ROBOT: Rule<string> = p.first(
  p.map(
    p.middle(
      opt(or(AHEAD_OF_YOU, 'ahead|up ahead'), opt(','), opt('and')),
      SIDE_OF_ROBOT,
      opt(opt('and'), AHEAD_OF_YOU),
    ),
    (side) => `on the ${side}`,
  ),
  becomes('in front of you', or(AHEAD_OF_YOU, 'straight ahead', seq('in front', not('of')))),
  textOf('on|to|at', 'the|your', 'far', SIDE, opt('side'), ENDS_THE_SIDE),
  textOf('from the', SIDE, ENDS_THE_SIDE),
  textOf(
    or('closest to you|nearest to you|nearest you|farthest from you|furthest from you|farthest away|furthest away'),
  ),
  textOf('in the', 'middle|centre|center', not('of')),
  textOf('across the', ROOMS, not(NOUN_AHEAD), not('to|toward')),
);

const POINTING = becomes('', 'ahead|up ahead|over there');

/** After a comma, only these are surely about the thing, and not about the way to it. */
const AFTER_A_COMMA = seq(
  ',',
  ahead(
    or(
      SIDE_OF,
      'next to|beside|under|above|on top of|across from',
      BETWEEN,
      unread(WHERE_IT_IS),
      seq('with', ANCHOR, 'on it'),
      seq('on|in|at', ANCHOR),
      seq('on|to|at', 'your'),
      'that is|which is',
    ),
  ),
);

/** A name with those kinds of place after it. */
export function nameWith(places: Rule<string>[], before: Part = {}): Rule<Name> {
  const place = p.right(seq(before, THAT_IS), p.first(...places));
  const said = p.takeMinMax(p.first(place, becomes('', opt('that'), 'you see|you can see|i see')), 0, MAX_PLACES);
  const placed = p.ab(PLAIN_NAME, said, (name, more) => ({
    ...name,
    text: [name.text, ...more].filter(Boolean).join(' '),
  }));
  return memoised(p.first(placed, PRONOUN));
}

const BY_A_THING = [DESCRIPTION, BY_A_SIDE, BY_NEARNESS, BY_HEIGHT, BY_OTHER_WORDS];

/** With all its places. */
export const NAME = nameWith([BY_THE_ROBOT, POINTING, ...BY_A_THING], opt(',', ahead('on the', ANCHOR)));
/** The end of a journey, whose place may come after a comma: "the counter, left of the sink". */
export const GOAL = nameWith(
  [BY_THE_ROBOT, POINTING, becomes('', 'here|over here|there', not('is|are')), ...BY_A_THING],
  opt(AFTER_A_COMMA),
);
/** For a thing that is passed: "on the left" after it is the side to pass on, and the one in the way is meant anyway. */
export const PASSED = nameWith([becomes('', AHEAD_OF_YOU), POINTING, ...BY_A_THING]);

const withText = (name: Name, text: string): Name => ({ ...name, text });

/** The two things of "between". */
export const PAIR: Rule<[Name, Name]> = p.first(
  // "The red and blue boxes".
  p.abc(
    p.right(opt('the'), textOf(COLOR)),
    seq('and', opt('the'), ahead(COLOR)),
    PLAIN_NAME,
    (color, _, name): [Name, Name] => [
      withText(name, `${color} ${singularOf(name.noun)}`),
      withText(name, singularOf(name.text)),
    ],
  ),
  p.abc(NAME, seq('and'), NAME, (first, _, second): [Name, Name] => [first, second]),
  meaning(p.right(opt(opt(DETERMINERS), 'two|2|both'), NAME), (name) => {
    const one = singularName(name);
    return one.text === name.text ? undefined : [one, one];
  }),
);

/** "Chairs by the door" becomes "chair by the door". */
export function singularName(name: Name): Name {
  const tokens = name.text.split(' ');
  const noun = singularOf(name.noun);
  return { ...name, noun, text: tokens.map((word) => (word === name.noun ? noun : word)).join(' ') };
}
