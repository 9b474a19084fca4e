// Reads the place in a name, such as "the bottle on the left" or "the mug next to the laptop".

export type Extreme = 'nearest' | 'farthest' | 'leftmost' | 'rightmost' | 'left' | 'right' | 'middle';
export type Relation =
  'next to' | 'nearest to' | 'farthest from' | 'on' | 'under' | 'behind' | 'in front of' | 'left of' | 'right of';

/** `head` is the name without its place. */
export type PlacedName = { head: string } & (
  { extreme: Extreme | 'on the floor' } | { relation: Relation; anchor: string }
);

const EXTREMES: [Extreme | 'on the floor', before: string, after: string][] = [
  ['nearest', 'nearest|closest|nearer|closer|near', '(?:nearest|closest)(?: to (?:you|the robot))?'],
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
  ['on the floor', '(?!)', 'on the (?:floor|ground)'],
];

const RELATIONS: [Relation, string][] = [
  ['left of', '(?:(?:on|to) the )?left(?: side)? of'],
  ['right of', '(?:(?:on|to) the )?right(?: side)? of'],
  ['nearest to', '(?:nearest|closest)(?: to)?'],
  ['farthest from', '(?:farthest|furthest) from'],
  ['next to', 'next to|near|beside|by|close to'],
  ['in front of', 'in front of'],
  ['behind', 'behind'],
  ['under', 'under|underneath|below|beneath'],
  ['on', 'on top of|on'],
];

/** Depth takes these for the room and not for things, so they cannot be an anchor. */
const ROOM = /^(?:wall|ceiling|floor|ground|wheels|legs)$/;

export function placeIn(name: string): PlacedName | undefined {
  const match = (pattern: string): string[] | undefined => new RegExp(`^${pattern}$`, 'u').exec(name)?.slice(1);
  for (const [extreme, , after] of EXTREMES) {
    const [head] = match(`(.+?) (?:${after})`) ?? [];
    if (head) return { head, extreme };
  }
  const [placed] = RELATIONS.flatMap(([relation, words]) => {
    const [head, anchor] = match(`(.+?) (?:${words}) (?:the|an?|my|your|that) (.+)`) ?? [];
    return head && !ROOM.test(anchor) ? { head, relation, anchor } : [];
  }).sort((a, b) => a.head.length - b.head.length);
  if (placed) return placed;
  const [extreme] = EXTREMES.flatMap(([kind, before]) => {
    const [head] = match(`(?:${before}) (.+)`) ?? [];
    return head ? { head, extreme: kind } : [];
  }).sort((a, b) => a.head.length - b.head.length);
  return extreme;
}
