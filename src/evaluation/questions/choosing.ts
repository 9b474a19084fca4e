// What the questions of every level share: which pairs are asked about, and how the answers are kept in balance.
import type { Vec3 } from '../../core/geometry/rigid.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import type { EvalQuestion } from '../question.ts';

export type Pair = [TrueThing, TrueThing];
/** How many of each kind have had each answer so far, over all scenes. */
export type Tally = Map<string, number>;

export const MAX_COUNT = { pairs: 8, moves: 16, ordered: 4, styled: 4 };
/** A question is asked only if its answer is clear by these margins. */
export const MARGINS = { pictureShare: 0.05, angleShare: 0.3, ratio: 1.3, rangeShare: 0.15 };
export const SIDES = ['left', 'right'];

export const pairsOf = (things: TrueThing[]): Pair[] =>
  things.flatMap((a, i) => things.slice(i + 1).map((b): Pair => [a, b]));
export const bothWays = (pairs: Pair[]): Pair[] =>
  pairs.flatMap(([a, b]): Pair[] => [
    [a, b],
    [b, a],
  ]);
/** At most `count` items, evenly spaced through the list. */
export const evenlySpaced = <Item>(items: Item[], count: number): Item[] =>
  items.filter((_, i) => (i * count) % items.length < count);
export const cameraPositionOf = ({ baseFromOptical }: TrueScene): Vec3 => baseFromOptical?.translation ?? [0, 0, 0];

/** Of several ways to ask, the one whose answer has been used least often. */
export function balanced(
  ways: (EvalQuestion | undefined)[],
  tally: Tally,
  keyOf = (one: EvalQuestion): string => `${one.measure} ${one.truth}`,
): EvalQuestion[] {
  const countOf = (one: EvalQuestion): number => tally.get(keyOf(one)) ?? 0;
  const rarest = ways
    .filter((one) => one !== undefined)
    .sort((a, b) => countOf(a) - countOf(b))
    .slice(0, 1);
  for (const one of rarest) tally.set(keyOf(one), countOf(one) + 1);
  return rarest;
}
