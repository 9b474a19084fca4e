// Reads the place in a name, such as "the bottle on the left" or "the mug next to the laptop".
import { LRUCache } from 'lru-cache';
import * as p from 'peberminta';
import { NAMED_KIND, WORN } from './grammar/compounds.ts';
import { HALLS, ROOMS } from './grammar/lexicon.ts';
import { after, ahead, ANY_WORD, END, firstOf, means, not, opt, or, parse, seq } from './grammar/notation.ts';
import type { Rule } from './grammar/notation.ts';
import { AHEAD_OF_YOU, FARTHEST_FROM, IN, NEAREST_TO, NEXT_TO, ON, ON_A_SIDE, ORDINAL } from './grammar/relations.ts';
import { BETWEEN, OPPOSITE, SIDE, SIDE_OF, UNDER } from './grammar/relations.ts';
import { isPlural, singularOf } from './words.ts';

/** The `other` one is that which has no other role in the task. */
type Extreme = 'nearest' | 'farthest' | 'leftmost' | 'rightmost' | 'left' | 'right' | 'middle' | 'ahead' | 'other';
export type Relation =
  | ('left of' | 'right of' | 'in front of' | 'behind')
  | ('nearest to' | 'farthest from' | 'next to' | 'under' | 'on' | 'in')
  | ('above' | 'opposite' | 'at the end of');

type ByTheRoom =
  'on the floor' | 'on the wall' | 'by the wall' | 'in the corner' | 'across the room' | 'at the end of the hall';

/** `head` is the name without its place. */
export type PlacedName = { head: string } & (
  | { extreme: Extreme | ByTheRoom }
  | { relation: Relation; anchor: string }
  /** The anchors are equal for "between the sinks". */
  | { relation: 'between'; anchor: string; secondAnchor: string }
  /** From 1. Counted outwards from the robot, `along` one side or on any, or else across the view `from` one side. */
  | { ordinal: number; along?: 'left' | 'right'; from?: 'left' | 'right' }
);

const wordsUntil = (rule: Rule<unknown>): Rule<string> =>
  p.ab(ANY_WORD, p.takeUntilP(ANY_WORD, rule), (first, more) => [first, ...more].join(' '));
const REST = wordsUntil(END);

const A_SIDE = p.map(ON_A_SIDE, ({ lean }) => lean!);
const FAR_SIDE = or(seq('on|to|at', 'the far|your far'), seq('farthest|furthest', opt('to the')));

const THE_ROOM = seq(opt('the|this'), ROOMS);

const EXTREME_AFTER: Rule<Extreme | ByTheRoom> = p.left(
  firstOf<Extreme | ByTheRoom>(
    means('leftmost', FAR_SIDE, 'left', opt('side')),
    means('rightmost', FAR_SIDE, 'right', opt('side')),
    means('nearest', 'nearest|closest', opt('to you|you|to the robot')),
    means('farthest', 'farthest|furthest', opt('away|from you|from the robot')),
    p.left(A_SIDE, opt('of', THE_ROOM)),
    means('middle', 'in the', 'middle|centre|center'),
    means('ahead', or(AHEAD_OF_YOU, 'straight ahead')),
    means('on the floor', 'on the floor|on the ground'),
    means('in the corner', 'in|at', opt('the|a'), 'corner', opt('of', THE_ROOM)),
    means(
      'across the room',
      or('across', seq('on|at', 'the', 'other|far|opposite', 'side|end', 'of'), 'at the end of'),
      THE_ROOM,
    ),
    means('at the end of the hall', 'at the', opt('far|other'), 'end of', 'the|this', HALLS),
  ),
  END,
);

const EXTREME_BEFORE: Rule<Extreme> = p.left(
  firstOf<Extreme>(
    means('leftmost', 'leftmost|left-most|far left'),
    means('rightmost', 'rightmost|right-most|far right'),
    means('nearest', 'nearest|closest|nearer|closer|near|nearby'),
    means('farthest', 'farthest|furthest|farther|further|far|most distant'),
    SIDE,
    means('middle', 'middle|centre|center|central'),
    means('other', 'other', not('side|end')),
  ),
  not('of'),
);

const ARTICLE = 'the|a|an|my|your|that';
const BY_SIDE = { left: 'left of', right: 'right of', front: 'in front of', behind: 'behind' } as const;

/** Depth takes the first few for the room and not for things, and the others are part of the thing itself. */
const NO_ANCHOR = seq(
  'wall|ceiling|floor|ground|corner|wheels|legs|it|them|top',
  or(END, 'next|near|by|beside|behind|in|under|on|of it|between|and|across|opposite|above|to'),
);

const BEFORE_ANCHOR = seq(opt(ARTICLE), not(NO_ANCHOR), not(END));

const RELATION: Rule<Relation> = p.left(
  firstOf<Relation>(
    p.map(SIDE_OF, (side) => BY_SIDE[side as keyof typeof BY_SIDE]),
    means('nearest to', NEAREST_TO, or(after('to'), ahead('the'))),
    means('farthest from', FARTHEST_FROM),
    means('at the end of', or('at', NEXT_TO), opt('the'), 'end|foot', 'of'),
    means('next to', or(NEXT_TO, seq('at|against', ahead('the')))),
    means('above', or('above', seq('over', ahead(ARTICLE)))),
    means('opposite', OPPOSITE),
    means('under', UNDER),
    means('on', ON),
    means('in', IN, ahead(ARTICLE, not(WORN))),
  ),
  BEFORE_ANCHOR,
);

type ByAnchors = { relation: Relation; anchor: string } | { relation: 'between'; anchor: string; secondAnchor: string };

const PAIR = firstOf<string[]>(
  p.all(p.right(BEFORE_ANCHOR, wordsUntil(or('and'))), p.right(seq('and', BEFORE_ANCHOR), REST)),
  p.map(p.filter(p.right(seq(BEFORE_ANCHOR, opt('two|2')), REST), isPlural), (both) => [both, both].map(singularOf)),
);

const BY_ANCHORS = firstOf<ByAnchors>(
  p.ab(BETWEEN, PAIR, (_, [anchor, secondAnchor]) => ({ relation: 'between', anchor, secondAnchor })),
  p.ab(RELATION, REST, (relation, anchor) => ({ relation, anchor })),
);

const WALL: Rule<ByTheRoom> = p.left(
  p.eitherOr(means('on the wall', 'on|in'), means('by the wall', or(NEXT_TO, 'against|along|at'))),
  seq(opt('the|a'), 'wall', END),
);

const COUNTED_WHERE: Rule<object> = p.left(
  firstOf<object>(
    p.map(A_SIDE, (along) => ({ along })),
    p.map(p.right(seq('from the'), SIDE), (from) => ({ from })),
    means({}, opt(AHEAD_OF_YOU)),
  ),
  END,
);

const withExtremeAfter = (extreme: Rule<Extreme | ByTheRoom>): Rule<PlacedName> =>
  p.ab(wordsUntil(extreme), extreme, (head, extreme) => ({ head, extreme }));

/** The outermost place comes first. The wall belongs to the noun before it, and "nearest" chooses among the things on it. */
const PLACED_NAME: Rule<PlacedName> = firstOf<PlacedName>(
  p.abc(
    p.right(not(NAMED_KIND), ORDINAL),
    p.right(not('to|of'), wordsUntil(COUNTED_WHERE)),
    COUNTED_WHERE,
    (ordinal, head, where) => ({
      head,
      ordinal,
      ...where,
    }),
  ),
  withExtremeAfter(EXTREME_AFTER),
  p.ab(wordsUntil(p.eitherOr(BETWEEN, RELATION)), BY_ANCHORS, (head, place) => ({ head, ...place })),
  p.ab(EXTREME_BEFORE, REST, (extreme, head) => ({ head, extreme })),
  withExtremeAfter(WALL),
);

/** The same few names are asked about on every frame. */
const KNOWN = new LRUCache<string, { place?: PlacedName }>({
  max: 256,
  memoMethod: (name) => ({ place: parse(PLACED_NAME, name.replace(/\b(left|right)[- ]hand /g, '$1 ').split(' ')) }),
});

export const placeIn = (name: string): PlacedName | undefined => KNOWN.memo(name).place;

export const anchorsOf = (place: PlacedName): string[] =>
  'secondAnchor' in place ? [place.anchor, place.secondAnchor] : 'anchor' in place ? [place.anchor] : [];

/** The names that a locator is asked for: a name's head and its anchors, if it has a place in it. */
export function plainNamesIn(name: string): string[] {
  const place = placeIn(name);
  return place ? [place.head, ...anchorsOf(place)].flatMap(plainNamesIn) : [name];
}
