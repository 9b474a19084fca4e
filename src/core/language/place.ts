// Reads the place in a name, such as "the bottle on the left" or "the mug next to the laptop".

export type Extreme = 'nearest' | 'farthest' | 'leftmost' | 'rightmost' | 'left' | 'right' | 'middle' | 'ahead';
export type Relation = (typeof RELATIONS)[number][0];

type ByTheRoom = 'on the floor' | 'on the wall' | 'by the wall';

/** `head` is the name without its place. */
export type PlacedName = { head: string } & (
  | { extreme: Extreme | ByTheRoom }
  | { relation: Relation; anchor: string }
  /** From 1. Counted outwards from the robot, `along` one side or on any, or else across the view `from` one side. */
  | { ordinal: number; along?: 'left' | 'right'; from?: 'left' | 'right' }
);

const EXTREMES: [Extreme | 'on the floor', before: string, after: string][] = [
  ['nearest', 'nearest|closest|nearer|closer|near|nearby', '(?:nearest|closest)(?: to (?:you|the robot))?'],
  [
    'farthest',
    'farthest|furthest|farther|further|far|most distant',
    '(?:farthest|furthest)(?: away| from (?:you|the robot))?',
  ],
  ['leftmost', 'left-?most|far left', '(?:on|to|at) (?:the|your) far left|(?:farthest|furthest) (?:to the )?left'],
  ['rightmost', 'right-?most|far right', '(?:on|to|at) (?:the|your) far right|(?:farthest|furthest) (?:to the )?right'],
  ['left', 'left(?:-hand)?', '(?:on|to|at) (?:the|your) left(?:[- ]hand)?(?: side)?'],
  ['right', 'right(?:-hand)?', '(?:on|to|at) (?:the|your) right(?:[- ]hand)?(?: side)?'],
  ['middle', 'middle|cent(?:re|er|ral)', 'in the (?:middle|cent(?:re|er))'],
  ['ahead', '(?!)', 'in front of you'],
  ['on the floor', '(?!)', 'on the (?:floor|ground)'],
];

const WALL = / (?:(?<on>on|in)|next to|near|beside|by|close to|against|along|at) (?:the |a )?wall$/;

const RELATIONS = [
  ['left of', '(?:(?:on|to) the )?left(?: side)? of'],
  ['right of', '(?:(?:on|to) the )?right(?: side)? of'],
  ['nearest to', '(?:nearest|closest)(?: to|(?= the ))'],
  ['farthest from', '(?:farthest|furthest) from'],
  ['next to', 'next to|near|beside|by|close to'],
  ['in front of', 'in front of'],
  ['behind', 'behind'],
  ['under', 'under|underneath|below|beneath'],
  ['on', 'on top of|on'],
  ['in', '(?:in|inside)(?= (?:the|an?|my|your|that) )'],
] as const;

/** After "in", these are a part of what a thing looks like: a person's clothes, or a plant's pot. */
export const WORN =
  '(?:(?!(?:with|of|near|next|by) )\\S+ ){0,4}(?:\\S*shirt|jacket|coat|dress|suit|jumper|sweater|hoodie|vest|top|blouse|trousers|pants|jeans|shorts|skirt|uniform|overalls|apron|hat|cap|helmet|glasses|mask|scarf|boots|shoes|clothes|scrubs|gown|robe|costume|heels|gloves|sunglasses|vis|wheelchair|pot|vase|frame)s?';

/** Depth takes the first few for the room and not for things, and the others are part of the thing itself. */
const NO_ANCHOR = new RegExp(
  `^(?:wall|ceiling|floor|ground|wheels|legs|it|them|top)(?:$| (?:next|near|by|beside|behind|in|under|on)\\b)`,
);
const IS_WORN = new RegExp(`^${WORN}\\b`);

const AFTER = EXTREMES.map(([extreme, , words]) => ({ extreme, pattern: new RegExp(` (?:${words})$`) }));
const BEFORE = EXTREMES.map(([extreme, words]) => ({ extreme, pattern: new RegExp(`^(?:${words}) (?!of )`) }));
const BETWEEN = RELATIONS.map(([relation, words]) => ({
  relation,
  pattern: new RegExp(` (?:${words}) (?:(?:the|an?|my|your|that) )?`),
}));

const byHead = (a: PlacedName, b: PlacedName): number => a.head.length - b.head.length;

function wallIn(name: string): PlacedName | undefined {
  const match = WALL.exec(name);
  if (!match) return undefined;
  return { head: name.slice(0, match.index), extreme: match.groups!.on ? 'on the wall' : 'by the wall' };
}

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const COUNTED =
  /^(?<word>next|first|second|third|fourth|fifth) (?!aid |responder|hand )(?<head>.+?)(?: (?:on|to) (?:the|your) (?<along>left|right)| from the (?<from>left|right))?$/;

export function placeIn(name: string): PlacedName | undefined {
  const counted = COUNTED.exec(name)?.groups;
  if (counted) {
    const { word, head, along, from } = counted as Record<string, 'left' | 'right'>;
    return { head, ordinal: Math.max(ORDINALS.indexOf(word), 0) + 1, ...(along && { along }), ...(from && { from }) };
  }
  for (const { extreme, pattern } of AFTER) {
    const match = pattern.exec(name);
    if (match) return { head: name.slice(0, match.index), extreme };
  }
  const related = BETWEEN.flatMap(({ relation, pattern }) => {
    const match = pattern.exec(name);
    if (!match) return [];
    const anchor = name.slice(match.index + match[0].length);
    if (NO_ANCHOR.test(anchor) || (relation === 'in' && IS_WORN.test(anchor))) return [];
    return { head: name.slice(0, match.index), relation, anchor };
  });
  const ranked = BEFORE.flatMap(({ extreme, pattern }) =>
    pattern.test(name) ? { head: name.replace(pattern, ''), extreme } : [],
  );
  // The wall comes last: it belongs to the noun before it, and "nearest" chooses among the things that are on it.
  return related.sort(byHead).at(0) ?? ranked.sort(byHead).at(0) ?? wallIn(name);
}

/** The names that a locator is asked for: a name's head and its anchor, if it has a place in it. */
export function plainNamesIn(name: string): string[] {
  const place = placeIn(name);
  return place ? [place.head, ...('anchor' in place ? [place.anchor] : [])].flatMap(plainNamesIn) : [name];
}
