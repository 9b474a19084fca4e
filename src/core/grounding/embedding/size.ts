// Depth gives a region's size, which tells a bin from the cup that it looks like.
import { sumOf } from '../../geometry/index.ts';
import type { Features } from './regression.ts';
import { EMBEDDING } from './thresholds.ts';
import { USUAL_SIZES, type SizeRange } from './vocabulary.ts';

const { slack, maxMisfit, kinshipScale, knownKinship, wideningPerKinship } = EMBEDDING.size;

export const ANY_SIZE: SizeRange = { low: -Infinity, high: Infinity };

/** `maxM` errs on the small side. */
export type UsualSize = SizeRange & { maxM: number };

/** That of the everyday things which a name is most akin to. The less akin they are, the wider it is. */
export function usualSizeOf(kinships: number[]): UsualSize {
  const weights = kinships.map((kinship) => Math.exp(kinship / kinshipScale));
  const total = sumOf(weights, (weight) => weight);
  const meanOf = (end: keyof SizeRange): number =>
    weights.reduce((sum, weight, i) => sum + weight * USUAL_SIZES[i][end], 0) / total;
  const widening = wideningPerKinship * Math.max(0, knownKinship - Math.max(...kinships));
  return { low: meanOf('low') - widening, high: meanOf('high') + widening, maxM: Math.exp(meanOf('high') - widening) };
}

/** By how much a region lies outside the range, as logarithms. One that the picture cuts may be larger than it shows. */
export function misfitOf(
  { hasDepth, width, height, cutSides }: Features,
  { low, high }: SizeRange,
): { tooLarge: number; tooSmall: number } {
  if (hasDepth < EMBEDDING.size.minDepthShare) return { tooLarge: 0, tooSmall: 0 };
  const size = Math.max(width, height);
  return {
    tooLarge: Math.max(0, size - high - slack.larger),
    tooSmall: cutSides > 0 ? 0 : Math.max(0, low - slack.smaller - size),
  };
}

export function boundedMisfitOf(shape: Features, range: SizeRange): Features {
  const { tooLarge, tooSmall } = misfitOf(shape, range);
  return { tooLarge: Math.min(maxMisfit.larger, tooLarge), tooSmall: Math.min(maxMisfit.smaller, tooSmall) };
}
