// Questions about the scene. These rules read a whole sentence.
import * as p from 'peberminta';
import type { SceneQuestion } from '../utterance.ts';
import {
  BY_HEIGHT,
  BY_NEARNESS,
  BY_THE_ROBOT,
  DESCRIPTION,
  NAME,
  nameWith,
  PAIR,
  singularName,
} from './placed-names.ts';
import { after, ANY_WORD, as, END, firstOf, meaning, not, opt, or, seq, textOf, upTo, words } from './notation.ts';
import type { Part, Rule } from './notation.ts';
import { DURATION } from './numbers.ts';
import { CAMERA } from './phrases/sides.ts';
import { AHEAD_OF_YOU, BETWEEN, SIDE, SIDE_OF } from './relations.ts';
import type { Name, Slots } from './slots.ts';

const SOMEONE: Rule<Name> = p.map(words('he|she|him|her|anyone|anybody|someone|somebody'), () => ({
  text: 'person',
  noun: 'person',
  isBare: true,
}));
/** A question has no earlier words for "it" to refer to. */
const named = (rule: Rule<Name>): Rule<Name> =>
  p.first(
    SOMEONE,
    p.filter(rule, ({ isPronoun }) => !isPronoun),
  );

const THING = as('name', named(NAME));
const ANCHOR = as('anchor', named(NAME));
const ROBOT = 'you|the robot|here|us';
const OTHER = or(seq(ROBOT, not(p.map(NAME, String))), ANCHOR);
/** The side that is asked about is no part of the name. */
const SUBJECT = as(
  'name',
  named(
    nameWith([DESCRIPTION, BY_NEARNESS, BY_HEIGHT, p.left(BY_THE_ROBOT, seq(not(END), not('or|,|from|as|in the')))]),
  ),
);
const IS = 'is|are';
const THERE = upTo(
  3,
  'there|here|in view|in sight|visible|around|nearby|in the room|in this room|in here|located|at|right now',
);

const VIEWPOINT = or(
  seq(opt('as'), opt('seen|viewed'), or(CAMERA, seq('for the camera', { viewpoint: 'camera' }))),
  seq(
    opt('as'),
    opt('seen|viewed'),
    'from|in|for',
    or(
      seq("your|the robot's", 'point of view|view|viewpoint|perspective|frame|side', { viewpoint: 'robot' }),
      seq(opt('the'), opt('tf'), 'frame', opt('of'), as('viewpoint', ANY_WORD)),
      seq(opt('the'), as('viewpoint', ANY_WORD), 'frame'),
      seq(not(after('in')), or('the robot|you|where you are'), { viewpoint: 'robot' }),
      as(
        'viewpoint',
        p.filter(ANY_WORD, (word) => /[_/]|[a-z]\d/.test(word) || word === 'map' || word === 'odom'),
      ),
    ),
  ),
  seq('as you see it', { viewpoint: 'robot' }),
);

const ASKED_SIDE = or(
  seq(as('side', SIDE_OF), OTHER),
  seq(AHEAD_OF_YOU, { side: 'front' }),
  seq(opt('on|to', 'the|your'), as('side', SIDE), opt('side')),
);
const EITHER_SIDE = seq(
  or(seq(opt('on|to'), opt('the|your'), SIDE, opt('side'), opt('of')), 'in front|in front of|behind'),
  'or',
  or(seq(SIDE_OF, OTHER), seq(opt('on|to'), opt('the|your'), SIDE, opt('side'))),
);
const WHICH_SIDE = seq(opt('on|to'), 'which side|what side');
const LEFT_OR_RIGHT = opt(opt(','), SIDE, 'or', SIDE);

const SIDES = [
  seq(WHICH_SIDE, opt('of', OTHER), IS, THING, opt('on')),
  seq(WHICH_SIDE, 'of', OTHER, THING, IS, opt('on')),
  seq(WHICH_SIDE, IS, THING, opt('on'), 'relative to|compared to', OTHER),
  seq(THING, IS, WHICH_SIDE, opt('of', OTHER)),
  seq(
    or(seq('where', IS, THING), seq('where', THING, IS)),
    'relative to|compared to|in relation to|with respect to',
    OTHER,
  ),
  seq(or(seq(IS, SUBJECT), seq('if|whether', SUBJECT, IS)), or(EITHER_SIDE, ASKED_SIDE)),
];

const HOW_FAR = seq('how', 'far|close|near|distant|many meters|many metres|many feet', opt('away|apart|off'));
const DISTANCE = seq(opt('what is'), opt('the|your'), 'distance');
const BOTH = meaning(PAIR, ([name, anchor]): Slots => ({ name, anchor }));

const DISTANCES = [
  seq(HOW_FAR, IS, THING, opt('away'), opt('from|to', OTHER)),
  seq(HOW_FAR, THING, IS, opt('away'), opt('from|to', OTHER)),
  seq(HOW_FAR, 'from|to', OTHER, IS, THING),
  seq(or(seq(HOW_FAR, opt('is it')), DISTANCE), opt('from', OTHER), 'to', THING),
  seq(HOW_FAR, 'are you|am i|are we|is the robot', opt('away'), 'from|to', THING),
  seq(HOW_FAR, 'are', BOTH, opt('apart|from each other')),
  seq(or(seq(HOW_FAR, 'is it'), DISTANCE), BETWEEN, or(seq(ROBOT, 'and', THING), BOTH)),
];

const KIND = as(
  'name',
  p.map(named(NAME), (name) =>
    singularName({ ...name, text: name.text.replace(/ in (?:the room|this room|view|sight)$/, '') }),
  ),
);
const YOU_SEE = 'do you see|you see|see|have you seen|did you see|can be seen';
/** "How many cups are on the table" counts cups on the table. */
const KIND_THAT_IS = as(
  'name',
  p.abc(
    named(NAME),
    seq(or(IS, YOU_SEE), opt('there')),
    textOf(p.first(BY_THE_ROBOT, BY_HEIGHT, BY_NEARNESS, textOf(SIDE_OF, p.map(NAME, String)))),
    (name, _, place) => singularName({ ...name, text: `${name.text} ${place}` }),
  ),
);

const COUNTS = [
  seq('how many', KIND, opt(or(YOU_SEE, seq(opt('there'), IS))), THERE),
  seq('how many', KIND_THAT_IS),
  seq('count', KIND, THERE),
];

const PRESENCES = [
  seq(or('is there|are there|if there is|if there are|whether there is', YOU_SEE), KIND, THERE),
  seq(IS, KIND, 'there|here|in view|in sight|visible'),
];

const MOVING = 'going|moving|heading|headed|walking|running|driving|rolling|traveling|travelling';
/** Such a word may also be the end of a name, as in "the man walking". */
const MOVER = as(
  'name',
  p.map(named(NAME), (name) => ({
    ...name,
    text: name.text.replace(/ (?:headed|walking|running|rolling|travell?ing)$/, ''),
  })),
);
const MOVES = or(MOVING, after(MOVING));
const WHICH_WAY = seq(opt('in'), 'which way|what way|which direction|what direction|where|how fast');

const MOTIONS = [
  seq(WHICH_WAY, IS, MOVER, MOVES, opt('in|to')),
  seq(WHICH_WAY, MOVER, IS, MOVING),
  seq(IS, MOVER, or(MOVES, 'still'), opt('or not|or still|or standing still')),
];

const IN_A_WHILE = seq('in|after', as('seconds', DURATION), opt('time'));
const FUTURES = [
  seq(
    'where',
    or(seq('will', THING, 'be'), seq(THING, 'will be'), seq(IS, THING, 'going to be')),
    or(IN_A_WHILE, seq(as('seconds', DURATION), 'from|later')),
  ),
  seq(IN_A_WHILE, opt(','), 'where will', THING, 'be'),
];

const PLACES = [
  seq('where', IS, THING, THERE),
  seq('where', THING, IS, THERE),
  seq(
    or(
      'where did you see|where did you last see|where do you see|where was|which way is',
      seq('what is the', 'position|location', 'of'),
    ),
    THING,
  ),
];

const TELL_ME = opt(opt('so|and'), opt('tell me|do you know|let me know|know|i wonder|say'), opt(','));

type Fields = Omit<Slots, 'name' | 'anchor'> & { name: string; anchor?: string };

function asking(
  forms: Part[],
  questionOf: (fields: Fields) => SceneQuestion | undefined,
  around: Part = {},
): Rule<SceneQuestion> {
  const whole = forms.map((form) =>
    seq(TELL_ME, opt(around, opt(',')), form, LEFT_OR_RIGHT, opt(opt(','), around), END),
  );
  return meaning(firstOf(...whole), ({ name, anchor, ...slots }) =>
    questionOf({ ...slots, name: name!.text, anchor: anchor?.text }),
  );
}

const withAnchor = (anchor?: string): { anchor?: string } => (anchor ? { anchor } : {});

export const QUESTION = firstOf(
  asking(
    SIDES,
    ({ name, anchor, viewpoint = 'robot', side }) =>
      side === 'above'
        ? undefined
        : { kind: 'side', name, ...withAnchor(anchor), viewpoint, ...(side && { asked: side }) },
    VIEWPOINT,
  ),
  asking(DISTANCES, ({ name, anchor }) => ({ kind: 'distance', name, ...withAnchor(anchor) })),
  asking(FUTURES, ({ name, seconds }) => ({ kind: 'future', name, afterS: seconds! })),
  asking(MOTIONS, ({ name }) => ({ kind: 'motion', name })),
  asking(PLACES, ({ name }) => ({ kind: 'where', name })),
  asking(COUNTS, ({ name }) => ({ kind: 'count', name })),
  asking(PRESENCES, ({ name }) => ({ kind: 'count', name, asksIfAny: true })),
);
