// What the words of a name say about a thing's colour and shape.
import { COLORS, type Color, type Palette } from '../../perception/index.ts';
import type { Primitive } from './shape.ts';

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

const EXACT_SHAPES: Record<string, Primitive> = { cone: 'cone', cylinder: 'cylinder', sphere: 'ball', cuboid: 'box' };
const GENERAL_SHAPES: Record<string, Primitive> = { ball: 'ball', box: 'box', block: 'box', cube: 'box' };

export const leadingColor = (name: string): Color | undefined =>
  COLORS.find((color) => name.replace(/^gray/, 'grey').startsWith(`${color} `));

export const shareOfColor = (palette: Palette, color: Color, nearWeight: number): number =>
  palette[color] + nearWeight * NEAR_COLORS[color].reduce((sum, near) => sum + palette[near], 0);

/** Only for a name that is one shape word, with or without a colour. */
export function shapeIn(name: string): { shape: Primitive; kind: 'exact' | 'general' } | undefined {
  const word = leadingColor(name) ? name.slice(name.indexOf(' ') + 1) : name;
  if (Object.hasOwn(EXACT_SHAPES, word)) return { shape: EXACT_SHAPES[word], kind: 'exact' };
  return Object.hasOwn(GENERAL_SHAPES, word) ? { shape: GENERAL_SHAPES[word], kind: 'general' } : undefined;
}
