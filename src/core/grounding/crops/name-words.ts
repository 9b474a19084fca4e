// What the words of a name say about a thing's colour, size and shape.
import { spanOf, type Box } from '../../geometry/planar.ts';
import { length } from '../../geometry/rigid.ts';
import { COLORS, type Color, type Palette } from '../../perception/colors.ts';
import type { Shape } from './shape.ts';

/** Lighting can turn a colour into one of these. */
const NEAR_COLORS: Record<Color, Color[]> = {
  red: ['pink', 'orange', 'brown'],
  orange: ['red', 'yellow', 'brown'],
  yellow: ['orange'],
  green: ['cyan'],
  cyan: ['green', 'blue'],
  blue: ['cyan', 'purple'],
  purple: ['pink', 'blue'],
  pink: ['red', 'purple'],
  brown: ['orange', 'red'],
  black: ['grey'],
  grey: ['white', 'black'],
  white: ['grey'],
};

const SLENDER = /\b(bottle|flask|thermos|vase|candle|pole|post|bollard|extinguisher|person|man|woman)$|\btall\b/;
const SQUAT = /\b(bowl|plate|dish|pan|tray|lid|keyboard|phone|sponge|pallet)$|\b(flat|low)\b/;
const LARGE = /\b(big|large|huge|long)(g?est|st)?\b/;
const SMALL = /\b(small|little|tiny|short)(est)?\b/;

const EXACT_SHAPES: Record<string, Shape> = { cone: 'cone', cylinder: 'cylinder', sphere: 'ball', cuboid: 'box' };
const GENERAL_SHAPES: Record<string, Shape> = { ball: 'ball', box: 'box', block: 'box', cube: 'box' };

export const leadingColor = (name: string): Color | undefined =>
  COLORS.find((color) => name.replace(/^gray/, 'grey').startsWith(`${color} `));

export const shareOfColor = (palette: Palette, color: Color, nearWeight: number): number =>
  palette[color] + nearWeight * NEAR_COLORS[color].reduce((sum, near) => sum + palette[near], 0);

/** From -1 to 1 for proportions, and the same for size. `medianM` is the median diagonal of the things in view. */
export function sizeFit(name: string, box: Box, medianM: number): number {
  const fit = (more: RegExp, less: RegExp, ratio: number): number =>
    (Number(more.test(name)) - Number(less.test(name))) * Math.max(-1, Math.min(1, Math.log2(ratio)));
  return fit(SLENDER, SQUAT, box.size[2] / spanOf(box)) + fit(LARGE, SMALL, length(box.size) / medianM);
}

/** Only for a name that is one shape word, with or without a colour. */
export function shapeIn(name: string): { shape: Shape; kind: 'exact' | 'general' } | undefined {
  const word = leadingColor(name) ? name.slice(name.indexOf(' ') + 1) : name;
  if (Object.hasOwn(EXACT_SHAPES, word)) return { shape: EXACT_SHAPES[word], kind: 'exact' };
  return Object.hasOwn(GENERAL_SHAPES, word) ? { shape: GENERAL_SHAPES[word], kind: 'general' } : undefined;
}
