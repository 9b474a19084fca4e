// The phrases that a command is made of: verbs, what follows them, and links. They may come in any order, and
// `steps.ts` says what they mean together. A sentence with any other words is refused, so nothing in it is ignored.
import * as p from 'peberminta';
import { CUPBOARDS, OPENINGS, SURFACES, VERBS } from './lexicon.ts';
import { BY_A_SIDE, BY_NEARNESS, BY_THE_ROBOT, DESCRIPTION, GOAL, isOneOf, MEASURE, NAME, nameWith } from './names.ts';
import { NOUN_AHEAD, PAIR, PASSED, PLAIN_NAME } from './names.ts';
import { after, ahead, ANY_WORD, as, becomes, END, meaning, memoised, not, opt, or, parse, seq } from './notation.ts';
import { START, textOf, upTo, words, wordThat, type Part, type Rule } from './notation.ts';
import { ANGLE, ANGLE_COUNT, COORDINATES, isNumber, LENGTH } from './numbers.ts';
import { AHEAD_OF_YOU, BETWEEN, IN, NEXT_TO, ON, ON_A_SIDE, SIDE, SIDE_OF } from './relations.ts';
import type { Name, Side, Slots, Verb, Way } from './slots.ts';

const some = (rule: Rule<Name>, test: (name: Name) => boolean): Rule<Name> => p.filter(rule, test);
const unread = (rule: Rule<unknown>): Rule<string> => p.map(rule, () => '');
const PHRASE_ENDS = ahead(or(',|and|then', END));

// Verbs.

const TOOL = seq('your|the', 'gripper|hand|arm|tool|end effector');
const MOVE = memoised(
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
const STAND = or(VERBS.stand, 'be|i need you|i want you|i need you over|i want you over');

/** "To get to" gives an aim, and "passing" adds to the verb before it. */
const FORM = or(
  seq(opt(or(START, after(',')), { isAside: true }), 'to|in order to', { isPurpose: true }),
  seq('keep|continue|start|begin', opt('to|on|by'), ahead(or(MOVE, VERBS.turn))),
  seq('you', not('are')),
  seq(ahead(wordThat((word) => word.endsWith('ing') && word !== 'swing' && word !== 'bring')), { isAside: true }),
);
const verb = (kind: Verb, ...parts: Part[]): Rule =>
  or(seq(FORM, ...parts, { verb: kind }), seq(...parts, { verb: kind })) as Rule;

// Corrections, prohibitions and stops.

const DO_NOT = 'do not|not|never';
const VIA = 'on|to|by|via|from|along|toward|using';
const PASS = or(seq(VERBS.pass, opt('by|around|round')), seq(GO, 'around|round|past|by'), 'around|round|past');
const theSide = (slot: 'notSide' | 'side' | 'lean'): Rule => seq(opt('the|its|their'), as(slot, SIDE), opt('side'));

const CORRECTIONS = [
  seq(
    'stop|quit|cease|cancel|abort',
    ahead(wordThat((word) => word.endsWith('ing'))),
    or(MOVE, VERBS.turn, 'approaching|passing|following|facing|backing|reversing'),
    upTo(12, not(',|and|then'), ANY_WORD),
    { halts: true },
  ),
  seq(',', upTo(9, 'stop|halt|freeze', opt(',')), after('stop|halt|freeze'), END, { halts: true }),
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

const PROHIBITIONS = [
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

const STOP = as(
  'stop',
  textOf(
    or(
      'never mind|nevermind|never mind that|forget it|forget that|forget about it|do not move|emergency stop|come to a stop',
      seq(
        'stop|halt|freeze|cancel|abort|pause|hold|stay|stand|wait|remain',
        upTo(
          6,
          or(
            seq(opt('for'), 'a moment|a second|a minute|a bit'),
            `it|that|this|moving|driving|everything|the task|the robot|on|still|put|here|there|position|down|right there
            right here|where you are|in place|what you are doing|quickly|right now|right away|that command|the last command`,
          ),
        ),
      ),
    ),
  ),
);

// Sides.

const KEPT = seq('on|to|at', 'your', as('keptSide', SIDE), opt('side'));
const BESIDE: Rule<Side> = p.first(
  p.right(opt('around|round|over'), SIDE_OF),
  becomes('behind', opt('to|at'), 'the far end of') as Rule<Side>,
  becomes('above', or('above|right above', seq('over', ahead('the|it')))) as Rule<Side>,
);
const HINT_ENDS = or(',|and|then|when|as|to get|to reach', END);
const TAKE = 'take|taking|use|using|choose|pick';

const ANY_SIDE = seq(
  opt('on|take|pick|choose'),
  or(
    seq(
      'whichever|whatever|either|any',
      'side|way',
      opt(
        or(
          seq('you', 'like|want|prefer|choose'),
          seq('is', 'fine|easier|best|wider'),
          'is',
          'has more room|has more space',
        ),
      ),
    ),
    seq('the side with', 'more|the most', 'room|space'),
    seq(
      'i do not care|i do not mind|it does not matter|you choose|you pick|you decide',
      opt('which|the'),
      opt('side|way'),
    ),
    'your choice',
  ),
);

export const CAMERA = seq(
  or(
    seq(
      opt('as', 'seen|shown|viewed|it appears|it looks|you see it'),
      'from|in|by|according to|relative to|going by',
      opt('the|your'),
      "camera|picture|image|photo|camera's",
      opt('point of view|view|viewpoint|perspective|image|frame|picture'),
    ),
    seq('as', 'the|your', 'camera|picture|image', 'sees it|shows it'),
  ),
  { viewpoint: 'camera' },
);

const SIDES = [
  seq(or(PASS, GO), as('obstacle', PASSED), 'with it', KEPT),
  seq(
    'keep|keeping|leave|leaving|with|have|having',
    as('obstacle', PASSED),
    'on|to|at',
    'your|the',
    as('keptSide', SIDE),
    opt('side'),
    not('of'),
  ),
  seq(
    opt('so|so that'),
    as('obstacle', PASSED),
    or('stays|remains|ends up', seq('should|must|needs to', 'be|stay')),
    KEPT,
  ),
  seq('so|so that', as('obstacle', PASSED), 'is', KEPT),
  // In "go right past the box", "right" may only mean "straight".
  seq(
    not(after(VERBS.go), 'right', 'past|by'),
    opt(VIA),
    theSide('side'),
    opt('way|route|path'),
    'around|round|past|by',
    as('obstacle', PASSED),
  ),
  seq(opt('via|from|along|toward|using|around|round'), theSide('side'), 'of', as('obstacle', NAME)),
  seq(
    verb('steer', 'pass|passing|cross|crossing'),
    as(
      'side',
      p.filter(SIDE_OF, (side) => side === 'front' || side === 'behind'),
    ),
    as('crossed', NAME),
  ),
  seq(as('side', BESIDE), as('obstacle', NAME)),
  ANY_SIDE,
  seq('take|use|pass on|go around|go round', 'the', 'roomier|wider|clearer|easier', 'side of', as('obstacle', PASSED)),
  as(
    'hint',
    textOf(
      opt(VIA),
      'the|whichever|whatever',
      opt('same'),
      'side',
      'with|without|where|that|which|has|is|as|near|nearest|nearer|closest|closer|next to|by|facing|toward',
      not(HINT_ENDS),
      upTo(30, not(HINT_ENDS), ANY_WORD),
    ),
  ),
  as(
    'hint',
    textOf(VIA, 'the', not('left|right|other|far|same|opposite|wrong|near'), unread(PLAIN_NAME), 'side', not('of')),
  ),
  CAMERA,
];

const PAST = or('past', seq(not(after(VERBS.stand)), after(`${VERBS.go}|${VERBS.steer}`), 'by'));
const onTheSide = (name: Name, side: string): Name => ({ ...name, text: `${name.text} on the ${side}` });

const PASSING = [
  seq(PAST, as('obstacle', PASSED), 'on the', as('side', SIDE), opt('side'), not('of'), { mayPlaceObstacle: true }),
  as(
    'obstacle',
    p.abc(
      seq(PAST),
      some(PASSED, ({ isPronoun }) => !isPronoun),
      seq(ahead(ANY_WORD, 'your'), ON_A_SIDE),
      (_, name, { lean }) => onTheSide(name, lean!),
    ),
  ),
  seq('reach|reaching', 'around|round|past', as('obstacle', PASSED), 'for', as('target', NAME)),
  seq(or(verb('steer', VERBS.pass, opt('by|around|round')), 'around|round', PAST), as('obstacle', PASSED)),
];

// Places in coordinates, and lengths.

const FRAME = as('frame', 'map|odom|base|base_link');
const IN_FRAME = seq('in|on|using', opt('the'), FRAME, opt('frame|coordinates'));
const POINT = seq(
  opt(opt('the'), FRAME),
  opt(opt('the'), 'coordinate|coordinates|point|position|location|spot|waypoint|pose'),
  as('point', COORDINATES),
);
const GOAL_IS = seq(opt('your|the'), opt('new'), 'goal|destination|target', opt('is'), opt(','));

const way = (value: Way, ...parts: Part[]): Rule<Way> => becomes(value, ...parts) as Rule<Way>;
const AHEAD = or(AHEAD_OF_YOU, seq('in front', not('of')), 'straight on|straight|forward|ahead|onward|onwards');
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
const WAY = as('way', ONE_WAY);

/** In "2 m past the chair", the length is from the chair. */
const FROM_A_THING = or(
  seq(opt('away|short|back'), 'from|of|before'),
  'past|beyond|through|into|away|short',
  seq(BESIDE, not('you')),
);
const FAR = seq(
  opt('by|for'),
  opt(ahead(or(seq(opt('about'), 'another'), seq(upTo(4, not('more'), ANY_WORD), 'more'))), { isMore: true }),
  as('metres', LENGTH),
  opt('more|further|farther', { isMore: true }),
);
/** Verbs that hold a way. */
const GO_A_WAY = or(
  seq(verb('go', 'back up|backing up|reverse|reversing|back off|back away|retreat'), { way: 'back' }),
  seq(verb('go', 'raise|lift', opt(TOOL)), { way: 'up' }),
  seq(verb('go', 'lower', opt(TOOL)), { way: 'down' }),
);

const THE_ROOM = seq('the|this', 'room|hall|hallway|corridor|aisle|floor');

const LEG = or(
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

const STANDOFF = seq(opt(opt('a'), 'distance|gap|standoff', 'of'), as('standoffM', LENGTH));
const FROM_WHAT = seq(
  opt('gap|distance|clearance|standoff|of space|of clearance|of distance|of room'),
  opt('away|back|short|clear'),
  opt('from|of|before|to', as('from', NAME)),
  not('past|around|round'),
);

const LENGTHS = [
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
  LEG,
];

// Turns.

const TURN_SIDE = or(
  seq(
    opt('to|toward|on'),
    opt('the|your'),
    as('turnSide', SIDE),
    opt('side'),
    not('of'),
    not(after('the', 2), NOUN_AHEAD),
  ),
  seq('clockwise', { turnSide: 'right' }),
  seq('counterclockwise', { turnSide: 'left' }),
);
const TURN_ANGLE = seq(opt(','), opt('by|for|through'), as('degrees', ANGLE));
const HALF_A_TURN = seq(
  or(
    'around|round|back around|halfway around|the other way|the opposite way|the opposite direction|the other direction|backward|behind you',
    seq('back', not('to|toward|left|right')),
  ),
  { degrees: 180 },
);
const TURN_WORD = or(
  TURN_ANGLE,
  TURN_SIDE,
  seq('around|round', ahead(MEASURE)),
  seq('back', ahead(or(MEASURE, TURN_SIDE))),
  HALF_A_TURN,
  'in place|on the spot|your body',
);
const NO_UNIT = seq(
  as(
    'degrees',
    p.filter(ANGLE_COUNT, (degrees) => degrees >= 10),
  ),
  ahead(or(TURN_SIDE, PHRASE_ENDS)),
);
/** "Spin around" may be a whole turn. */
const SPIN_AROUND = seq('spin|spinning', 'around|round', not(MEASURE));

/** "Turn left at the door" goes there first. */
const TURNS_AT = opt(
  'at|before|in front of|when you reach|when you get to|once you reach|once you get to',
  as(
    'target',
    some(NAME, ({ isBare }) => !isBare),
  ),
);

const TURNS = [
  seq(not(SPIN_AROUND), verb('turn', VERBS.turn), or(TURN_WORD, NO_UNIT), upTo(3, or(TURN_WORD, NO_UNIT)), TURNS_AT),
  seq(
    verb('turn', VERBS.turn),
    opt('back', ahead('to|toward')),
    ahead(or(',|and|then|to|toward|so|until you are facing|facing|slightly|a bit|a little', END)),
  ),
  seq(
    verb('turn', 'face|look|turn to face'),
    ahead(
      or(TURN_SIDE, 'backward|behind you|the other way|the opposite way|the opposite direction|the other direction'),
    ),
    upTo(2, TURN_WORD),
  ),
  seq(
    verb('turn', 'make|take|hang|do'),
    or(
      seq('a u-turn|an about face', { degrees: 180 }, opt(TURN_SIDE)),
      seq(opt('a|another'), upTo(2, or(TURN_ANGLE, as('turnSide', SIDE))), 'turn', upTo(2, TURN_WORD)),
      seq('a|another', or(as('turnSide', SIDE), NO_UNIT), not(NOUN_AHEAD)),
      seq(TURN_ANGLE, opt(TURN_SIDE)),
    ),
    TURNS_AT,
  ),
  seq(opt(MOVE), or(seq(TURN_SIDE, TURN_ANGLE), seq(TURN_ANGLE, opt('turn'), opt(TURN_SIDE))), { verb: 'turn' }),
  seq(as('turnSide', SIDE), 'turn', PHRASE_ENDS, { verb: 'turn' }),
  seq('u-turn|about face', { verb: 'turn', degrees: 180 }),
];

const FACE = seq(
  or(
    seq(opt('to'), 'face|look at|look toward|point at|point toward', opt('toward')),
    seq('so|so that|until', 'you are facing|you face|you are looking at'),
    seq(opt('to be'), 'facing', opt('toward')),
  ),
  opt('the side of|the front of'),
  as('faced', GOAL),
);

// Gaps, doors and people.

const OPENING = some(GOAL, (name) => isOneOf(OPENINGS)(name) || name.isPronoun === true);
const GAP = seq('the|that', 'gap|space|opening|spot|area');
const BEHIND_BY = seq(
  opt(','),
  opt('and|but'),
  or('at|from|by', VERBS.keep),
  STANDOFF,
  opt('away|back|behind|distance'),
  opt(opt('from'), 'it|him|her|them|me'),
);
const SPEAKER: Rule<Name> = p.map(words('me|us|him|her'), () => ({ text: 'person', noun: 'person', isBare: true }));

const ROUTES = [
  seq('through', GAP, BETWEEN, as('pair', PAIR), { passes: true }),
  seq(or(seq('to|into|in', opt(GAP)), GAP), BETWEEN, as('pair', PAIR), { passes: false }),
  seq(BETWEEN, as('pair', PAIR)),
  seq(or(seq(opt('in|out'), 'through'), 'out|out of'), as('opening', OPENING)),
  seq(
    verb('go', 'enter|entering|exit|exiting|leave'),
    opt(unread(PLAIN_NAME)),
    'through|by|via|using',
    as('opening', OPENING),
  ),
  seq(verb('go', 'take'), as('opening', some(GOAL, isOneOf(OPENINGS)))),
  seq(verb('go', 'enter|entering'), opt('into|in'), as('anchor', GOAL), { relation: 'in' }),
  seq(or(verb('go', 'exit|exiting|leave'), 'out of'), as('anchor', some(NAME, isOneOf(`${OPENINGS}|room`))), {
    relation: 'out of',
  }),
  seq(
    verb(
      'go',
      or('follow|following|go after|come after|tail', seq('come with|walk with|come along with', ahead('me|us'))),
    ),
    opt('behind|after'),
    as('followed', p.first(p.left(SPEAKER, opt('to|into', unread(NAME))), GOAL)),
    opt(BEHIND_BY),
  ),
];

// An arm.

const NO_TOOL = not(TOOL);
/** The first place after the thing is where it goes, unless that is "next to" and a side follows. */
const CARRIED = nameWith([
  DESCRIPTION,
  p.left(BY_THE_ROBOT, not(ahead(MEASURE))),
  p.left(BY_NEARNESS, ahead(BY_A_SIDE)),
]);
const SURFACE = some(PLAIN_NAME, isOneOf(SURFACES));
const NO_SURFACE = ahead(unread(some(NAME, (name) => !isOneOf(SURFACES)(name))));

const CARRYING = [
  seq('do not', VERBS.put, NO_TOOL, as('carried', CARRIED), unread(BESIDE), unread(NAME)),
  seq(
    verb('put', VERBS.put),
    opt('down'),
    NO_TOOL,
    or(seq(as('carried', NAME), ahead(or('down|into|onto|so', LEG))), as('carried', CARRIED)),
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
const ON_A_SURFACE = seq(
  or(ON, 'onto|on to'),
  unread(SURFACE),
  opt(','),
  opt('so that it is|so it is'),
  ahead(or(seq(or(SIDE_OF, NEXT_TO), NO_SURFACE), BETWEEN)),
);
/** The left side of a table is a part of it. In "in the sink to the left of the cup", either may be on the left. */
const UNCLEAR_PLACE = memoised(
  or(
    seq('on', 'the', SIDE, 'side of', unread(SURFACE)),
    seq(or(IN, 'into|in to'), unread(some(PLAIN_NAME, isOneOf(CUPBOARDS))), opt(','), SIDE_OF, not('you')),
  ),
);

// Going to a thing.

const TO = or(
  seq('toward|for|closer to|nearer to|in the direction of', { relation: 'toward' }),
  seq(not(after('on'), after('down', 2)), 'to', { relation: 'to' }),
);
const NEAR = or(
  seq(opt('to|right'), NEXT_TO, { relation: 'next to' }),
  seq(or('into|in to', seq(opt('to'), IN)), { relation: 'in' }),
  seq(or('onto', seq(after('down'), 'on to'), ON), { relation: 'on' }),
  seq('at|before|short of', { relation: 'at' }),
);
const REACHES = 'reach|get to|come to|see|hit|are at|arrive at|are near|are next to|are close to|are in front of';

const GOALS = [
  seq(
    not('for', not(after('go|head|heading|straight|reach|reaching|out', 2))),
    TO,
    opt('the side of'),
    as('target', GOAL),
  ),
  seq(opt('to'), 'where', as('target', NAME), 'is|are|stands', { relation: 'to' }),
  seq(verb('go', 'approach|approaching|reach|reaching|find|locate|visit|aim for|make for'), as('target', GOAL)),
  seq(or('until you', seq(verb('stand', STAND), 'when you|once you')), REACHES, as('target', GOAL)),
  seq(GOAL_IS, after('is|,'), as('target', NAME)),
  seq(
    as('target', NAME),
    'is',
    or(seq('where', opt('i want you to|you'), 'go|be|are going'), seq('your|the', 'goal|target|destination')),
  ),
  seq(
    after(`${VERBS.go}|over`),
    as(
      'target',
      some(NAME, ({ text }) => text === 'there'),
    ),
  ),
  seq(NEAR, as('anchor', GOAL)),
  seq(after(`${VERBS.go}|back`), ahead('home'), as('anchor', PLAIN_NAME), { relation: 'at' }),
];

const TOPICS = [
  seq('when you|once you', 'get to|reach|come to|see', as('topic', NAME)),
  seq(as('topic', NAME), 'is|are', opt('very'), 'fragile|delicate|hot|wet|sharp|asleep|sleeping|close|ahead'),
  seq('there is|there are|see|you see|do you see|notice', as('topic', NAME), opt('there')),
];

const A_LITTLE = or(
  seq(
    opt('a|one|a few|a couple|a couple of|few|several|some'),
    opt(wordThat(isNumber)),
    opt('small|more|big'),
    'step|steps',
  ),
  'a bit|a little|a little bit|slightly|some more|further|farther|more',
);

/** Ways with no end. A goal must follow them. */
const HEADINGS = [
  seq(
    or(
      seq('across|through|down|up|along', THE_ROOM),
      'across the kitchen|across the living room|across the bedroom|across the bathroom',
    ),
    { heading: 'ahead' },
  ),
  seq(verb('go', 'cross'), or(THE_ROOM, 'the kitchen|the living room|the bedroom|the bathroom'), { heading: 'ahead' }),
  seq(A_LITTLE, { isVague: true }),
  seq('right', ahead('up to|over to|next to'), { heading: 'ahead' }),
  seq(
    opt(VIA),
    or(seq('your', { isOwn: true }, as('lean', SIDE), opt('side')), theSide('lean')),
    not(after(VERBS.go, 2), 'past|by'),
  ),
  seq(
    or(
      seq('back', after(`${VERBS.go}|around|round|left|right|over|on|way`, 2)),
      seq('back|backward', { isReversing: true }),
    ),
    { heading: 'back' },
  ),
  seq(or(AHEAD, 'on|over|up|down|across|along|all the way|closer|around|round|past|by|through'), { heading: 'ahead' }),
];

const VERB_ALONE = [
  // "Go face the door" and "go and wait".
  seq('go|go and', ahead(or('face|stand|wait|find|turn|look|park')), { verb: 'go' }),
  seq(verb('go', MOVE), opt('with', ahead('the|your'), unread(PLAIN_NAME), not(ON_A_SIDE), not('in'))),
  seq(verb('go', 'take|taking'), ahead(A_LITTLE)),
  seq(verb('go', 'veer|bear'), ahead(SIDE, 'to|toward')),
  seq(GO_A_WAY, { heading: 'back', isReversing: true }),
  seq(verb('stand', 'stay|staying'), ahead(or(NEXT_TO, 'at'))),
  verb('steer', or(VERBS.steer, VERBS.keep, 'pass|passing|do it|do so', TAKE)),
  seq(verb('stand', STAND), not(PHRASE_ENDS)),
];

const LINKS = [
  seq(or('then|afterwards|after that|from there|finally|once there', seq('next', ahead(or(',', MOVE, VERBS.turn)))), {
    link: 'then',
  }),
  seq(',', { link: 'pause' }),
  seq('and', { link: 'and' }),
  seq('first', opt(','), { link: 'first' }),
  seq('instead', { link: 'instead' }),
  seq('when you|as you|while you', or('pass|go by|go past|pass by'), PHRASE_ENDS, { link: 'other' }),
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
      seq('so|so that', 'it is|you are|it sits|it ends up'),
      'until you are|so|also',
    ),
    { link: 'other' },
  ),
];

/** A name or a number alone must stand between pauses, or it could be any unknown words. */
const AFTER_A_PAUSE = or(START, after(',|mean|meant|sorry|wait|no|rather|that|actually|but|then'));
const ALONE = [seq(AFTER_A_PAUSE, POINT), seq(AFTER_A_PAUSE, as('bare', NAME))];

/** A phrase with its words. */
export interface Phrase {
  says: Slots;
  words: string[];
}

interface Phrases {
  first?: Phrase;
  rest?: Phrases;
}

/** Of the ways to read the most words, the one that starts with the earliest phrase is taken. */
function sentenceOf(phrases: Part[]): Rule<Phrases> {
  const starts = phrases.map((phrase) =>
    p.map(seq(phrase), (says, { tokens }, from, to): Phrase => ({ says, words: tokens.slice(from, to) })),
  );
  const later = p.recursive(() => sentence);
  const readings = starts.map((start) => p.ab(start, later, (first, rest): Phrases => ({ first, rest })));
  const sentence: Rule<Phrases> = memoised(p.longest(p.emit({}), ...readings));
  return sentence;
}

const BEFORE_PLACES = [...CORRECTIONS, ...PROHIBITIONS, ...TURNS, FACE];
const PLACES = [...LENGTHS, ...ROUTES, ...PASSING, ...SIDES];
const AFTER_PLACES = [...GOALS, ...TOPICS, ...VERB_ALONE, STOP, ...LINKS, ...HEADINGS, ...ALONE];

const FOR_ROBOT = {
  mobile: sentenceOf([...BEFORE_PLACES, ...PLACES, ...AFTER_PLACES, ...CARRYING]),
  arm: sentenceOf([
    ...BEFORE_PLACES,
    ...CARRYING,
    ON_A_SURFACE,
    // "Put the pen, no, the pencil to the left of the ruler".
    seq(not(START), AFTER_A_PAUSE, as('bare', CARRIED), ahead(or(BESIDE, NEAR))),
    ...[...PLACES, ...AFTER_PLACES].map((phrase) => seq(not(UNCLEAR_PLACE), phrase)),
  ]),
};

/** `rest` is what could not be read, after the most phrases that could. */
export function phrasesOf(tokens: string[], robot: 'mobile' | 'arm'): { phrases: Phrase[]; rest: string[] } {
  const withRest = p.ab(FOR_ROBOT[robot], p.many(ANY_WORD), (read, rest) => ({ read, rest }));
  const { read, rest } = parse(withRest, tokens)!;
  const phrases: Phrase[] = [];
  for (let next = read; next.first; next = next.rest!) phrases.push(next.first);
  return { phrases, rest };
}

const COMMAND = seq(
  or(
    seq(
      'go|get|move|drive|head|come|navigate|walk',
      'to|toward|around|round|past|behind|left of|right of|over to|through|between',
    ),
    seq('pass|approach|put|keep|reach|find|follow|face', 'the'),
  ),
  ANY_WORD,
);
const STARTS_AS_A_COMMAND = meaning(p.left(COMMAND, p.many(ANY_WORD)), () => true);

export const startsAsCommand = (tokens: string[]): boolean => parse(STARTS_AS_A_COMMAND, tokens) ?? false;
