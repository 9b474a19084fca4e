// What the words of a name say about a thing's colour and shape.
import { singularOf } from '../../language/index.ts';
import { COLORS, type Color, type Palette } from '../../perception/index.ts';
import { VOCABULARY } from '../embedding/vocabulary.ts';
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

const SHAPES: Record<string, Primitive> = {
  cone: 'cone',
  cylinder: 'cylinder',
  sphere: 'ball',
  ball: 'ball',
  cuboid: 'box',
  box: 'box',
  block: 'box',
  cube: 'box',
};

export const leadingColor = (name: string): Color | undefined =>
  COLORS.find((color) => name.replace(/^gray/, 'grey').startsWith(`${color} `));

/** A name that is only a colour word, such as "orange", is a thing. */
export function colorsIn(name: string): Color[] {
  const words = name.replace(/\bgray\b/, 'grey').split(' ');
  return COLORS.filter((color) => words.includes(color) && name !== color);
}

export const shareOfColor = (palette: Palette, color: Color, nearWeight: number): number =>
  palette[color] + nearWeight * NEAR_COLORS[color].reduce((sum, near) => sum + palette[near], 0);

export const withoutColor = (name: string): string => (leadingColor(name) ? name.slice(name.indexOf(' ') + 1) : name);

/** Such as "person in jeans", whose last word is not what it is. */
export const hasSecondNoun = (name: string): boolean => / (?:in|with|of|wearing|holding|for) /.test(name);

/** A region shows one thing, so "cushions" is looked for as "cushion". "Glasses" and "person in jeans" stay as they are. */
export function nounOf(name: string): string {
  const isOneThing = hasSecondNoun(name) || VOCABULARY.includes(name.replace(/.* /, ''));
  return isOneThing ? name : singularOf(name);
}

/** Only for a name that is one shape word, with or without a colour. */
export function shapeIn(name: string): Primitive | undefined {
  const word = withoutColor(name);
  return Object.hasOwn(SHAPES, word) ? SHAPES[word] : undefined;
}
