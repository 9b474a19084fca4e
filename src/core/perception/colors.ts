// The colours of a segment, in the words that people use for them.
import type { Rgb } from '../contracts/images.ts';
import type { DepthGrid } from './frame.ts';

export const COLORS = [
  'red',
  'orange',
  'yellow',
  'green',
  'cyan',
  'blue',
  'purple',
  'pink',
  'brown',
  'black',
  'grey',
  'white',
] as const;
export type Color = (typeof COLORS)[number];
/** The share of a surface that has each colour. */
export type Palette = Record<Color, number>;

const HUE_ENDS: [number, Color][] = [
  [16, 'red'],
  [38, 'orange'],
  [70, 'yellow'],
  [160, 'green'],
  [195, 'cyan'],
  [255, 'blue'],
  [295, 'purple'],
  [340, 'pink'],
];

function colorOf(red: number, green: number, blue: number): Color {
  const value = Math.max(red, green, blue);
  const chroma = value - Math.min(red, green, blue);
  if (value < 40) return 'black';
  if (chroma < 0.3 * value || chroma < 22) return value < 70 ? 'black' : value < 140 ? 'grey' : 'white';
  const sixths =
    value === red
      ? (green - blue) / chroma + 6
      : value === green
        ? (blue - red) / chroma + 2
        : (red - green) / chroma + 4;
  const color = HUE_ENDS.find(([end]) => (sixths * 60) % 360 < end)?.[1] ?? 'red';
  return color === 'orange' && value < 150 ? 'brown' : color;
}

export function colorsAt(cells: Int32Array, { columns, stride }: DepthGrid, { width, data }: Rgb): Color[] {
  return Array.from(cells, (cell) => {
    const at = (Math.floor(cell / columns) * width + (cell % columns)) * stride * 3;
    return colorOf(data[at], data[at + 1], data[at + 2]);
  });
}

export function paletteOf(colors: Color[]): Palette {
  const palette = Object.fromEntries(COLORS.map((color) => [color, 0])) as Palette;
  for (const color of colors) palette[color] += 1 / colors.length;
  return palette;
}

/** 1 for the same colours in the same shares, 0 for none in common. */
export const likeness = (a: Palette, b: Palette): number =>
  COLORS.reduce((sum, color) => sum + Math.min(a[color], b[color]), 0);
