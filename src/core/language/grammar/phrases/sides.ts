// Passing a thing, and the side to pass it on.
import * as p from 'peberminta';
import { VERBS } from '../lexicon.ts';
import { PLAIN_NAME } from '../names.ts';
import { NAME, PASSED } from '../placed-names.ts';
import { after, ahead, ANY_WORD, as, becomes, END, not, opt, or, seq, textOf, unread, upTo } from '../notation.ts';
import type { Rule } from '../notation.ts';
import { ON_A_SIDE, SIDE, SIDE_OF } from '../relations.ts';
import type { Name, Side } from '../slots.ts';
import { GO, PASS, theSide, verb, VIA } from './verbs.ts';

const KEPT = seq('on|to|at', 'your', as('keptSide', SIDE), opt('side'));
export const BESIDE: Rule<Side> = p.first(
  p.right(opt('around|round|over'), SIDE_OF),
  becomes('above', or('above|right above', seq('over', ahead('the|it')))) as Rule<Side>,
);
const HINT_ENDS = or(',|and|then|when|as|to get|to reach', END);
export const TAKE = 'take|taking|use|using|choose|pick';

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

export const SIDES = [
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

export const PASSING = [
  seq(PAST, as('obstacle', PASSED), 'on|on the', as('side', SIDE), opt('side'), not('of'), { mayPlaceObstacle: true }),
  as(
    'obstacle',
    p.abc(
      seq(PAST),
      p.filter(PASSED, ({ isPronoun }) => !isPronoun),
      seq(ahead(ANY_WORD, 'your'), ON_A_SIDE),
      (_, name, { lean }) => onTheSide(name, lean!),
    ),
  ),
  seq('reach|reaching', 'around|round|past', as('obstacle', PASSED), 'for', as('target', NAME)),
  seq(or(verb('steer', VERBS.pass, opt('by|around|round')), 'around|round', PAST), as('obstacle', PASSED)),
];
