// What the questions of every level share: which pairs are asked about, and how the answers are kept in balance.
import type { Vec3 } from '../../core/geometry/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import type { EvalQuestion, Measure, Subject } from '../question.ts';

export type Pair = [TrueThing, TrueThing];
/** How many of each kind have had each answer so far, over all scenes. */
export type Tally = Map<string, number>;

export const MAX_COUNT = { pairs: 8, moves: 16, ordered: 4, styled: 4 };
/** A question is asked only if its answer is clear by these margins. */
export const MARGINS = { pictureShare: 0.05, angleShare: 0.3, ratio: 1.3, rangeShare: 0.15 };
export const SIDES = ['left', 'right'];

export const pairsOf = (things: TrueThing[]): Pair[] =>
  things.flatMap((a, i) => things.slice(i + 1).map((b): Pair => [a, b]));
export const bothWays = (pairs: Pair[]): Pair[] => pairs.flatMap((pair) => [pair, pair.toReversed() as Pair]);
/** At most `count` items, evenly spaced through the list. */
export const evenlySpaced = <Item>(items: Item[], count: number): Item[] =>
  items.filter((_, i) => (i * count) % items.length < count);
export const cameraPositionOf = ({ baseFromOptical }: TrueScene): Vec3 => baseFromOptical?.translation ?? [0, 0, 0];

/** A question with two possible answers. */
export function either(
  measure: Measure,
  subject: Subject,
  text: string,
  words: string[],
  isFirst: boolean,
): EvalQuestion {
  return { measure, subject, text, words, truth: words[isFirst ? 0 : 1] };
}

/** The question about a pair, in the order whose answer has been used least often. */
export function balanced([a, b]: Pair, ask: (pair: Pair) => EvalQuestion | undefined, tally: Tally): EvalQuestion[] {
  const keyOf = ({ measure, truth }: EvalQuestion): string => `${measure} ${truth}`;
  const countOf = (one: EvalQuestion): number => tally.get(keyOf(one)) ?? 0;
  const ways = [ask([a, b]), ask([b, a])].filter((one) => one !== undefined);
  const rarest = ways.sort((one, other) => countOf(one) - countOf(other)).slice(0, 1);
  for (const one of rarest) tally.set(keyOf(one), countOf(one) + 1);
  return rarest;
}
