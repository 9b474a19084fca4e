// The colours of a segment, in the words that people use for them.
import type { DepthGrid, Rgb } from '../contracts/index.ts';
import type { Picture } from './frame.ts';
import { PERCEPTION } from './thresholds.ts';

const { maxHueDeg, maxValue, minSaturation, minChroma } = PERCEPTION.colors;
const HUES = ['red', 'orange', 'yellow', 'green', 'cyan', 'blue', 'purple', 'pink'] as const;
export const COLORS = [...HUES, 'brown', 'black', 'grey', 'white'] as const;
export type Color = (typeof COLORS)[number];
/** The share of a surface that has each colour. */
export type Palette = Record<Color, number>;

function hueDegOf(red: number, green: number, blue: number, chroma: number): number {
  if (red >= green && red >= blue) return (((green - blue) / chroma + 6) * 60) % 360;
  return (green >= blue ? (blue - red) / chroma + 2 : (red - green) / chroma + 4) * 60;
}

function colorOf(red: number, green: number, blue: number): Color {
  const value = Math.max(red, green, blue);
  const chroma = value - Math.min(red, green, blue);
  if (value < maxValue.anyHueBlack) return 'black';
  if (chroma < minSaturation * value || chroma < minChroma)
    return value < maxValue.black ? 'black' : value < maxValue.grey ? 'grey' : 'white';
  const hueDeg = hueDegOf(red, green, blue, chroma);
  const color = HUES.find((hue) => hueDeg < maxHueDeg[hue]) ?? 'red';
  return color === 'orange' && value < maxValue.brown ? 'brown' : color;
}

export function rgbAt(cell: number, { columns, stride }: DepthGrid, { width, data }: Rgb): [number, number, number] {
  const at = (Math.floor(cell / columns) * width + (cell % columns)) * stride * 3;
  return [data[at], data[at + 1], data[at + 2]];
}

export const colorsAt = (cells: Int32Array, grid: DepthGrid, image: Rgb): Color[] =>
  Array.from(cells, (cell) => colorOf(...rgbAt(cell, grid, image)));

export function paletteOf(colors: Color[]): Palette {
  const palette = Object.fromEntries(COLORS.map((color) => [color, 0])) as Palette;
  for (const color of colors) palette[color] += 1 / colors.length;
  return palette;
}

/** 1 for the same colours in the same shares, 0 for none in common. */
export const likeness = (a: Palette, b: Palette): number =>
  COLORS.reduce((sum, color) => sum + Math.min(a[color], b[color]), 0);

export const paletteAt = (cells: Int32Array, { frame, image }: Picture): Palette =>
  paletteOf(colorsAt(cells, frame.depth, image));
