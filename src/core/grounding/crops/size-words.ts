// What a name suggests about a thing's size and proportions. It only orders the search; the model still decides.
import { spanOf, type Box } from '../../geometry/planar.ts';
import { length } from '../../geometry/rigid.ts';

const SLENDER = /\b(bottle|flask|thermos|vase|candle|pole|post|bollard|extinguisher|person|man|woman)$|\btall\b/;
const SQUAT = /\b(bowl|plate|dish|pan|tray|lid|keyboard|phone|sponge|pallet)$|\b(flat|low)\b/;
const LARGE = /\b(big|large|huge|long)(g?est|st)?\b/;
const SMALL = /\b(small|little|tiny|short)(est)?\b/;

const within = (value: number): number => Math.max(-1, Math.min(1, value));

/** From -1 to 1 for each word that says something. `usualM` is the diagonal of a middling thing in view. */
export function sizeFit(name: string, box: Box, usualM: number): number {
  const says = (more: RegExp, less: RegExp): number => Number(more.test(name)) - Number(less.test(name));
  return (
    says(SLENDER, SQUAT) * within(Math.log2(box.size[2] / spanOf(box))) +
    says(LARGE, SMALL) * within(Math.log2(length(box.size) / usualM))
  );
}
