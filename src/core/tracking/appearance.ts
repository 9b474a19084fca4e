// What a thing looks like: its size, and its colours from bottom to top.
import { spanOf } from '../geometry/index.ts';
import { colorsAt, likeness, paletteOf, type Palette, type Picture, type Segment } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';

export interface Appearance extends Pick<Segment, 'box' | 'errorM' | 'cut'> {
  palette: Palette;
  bands: Palette[];
}

const { bands: BANDS, minLikeness, maxSizeRatio } = TRACKING.appearance;

/** Undefined if the thing's own pixels are not known. */
export function appearanceOf(segment: Segment, { frame, image }: Picture): Appearance | undefined {
  const { pixels, points, box, errorM, cut } = segment;
  if (!pixels) return undefined;
  const colors = colorsAt(pixels, frame.depth, image);
  const lowestFirst = [...colors.keys()].sort((a, b) => points[a * 3 + 2] - points[b * 3 + 2]).map((i) => colors[i]);
  const size = colors.length / BANDS;
  const bands = Array.from({ length: BANDS }, (_, i) => paletteOf(lowestFirst.slice(i * size, (i + 1) * size)));
  return { box, errorM, cut, palette: paletteOf(colors), bands };
}

/** A cut view may be narrower than the thing, but it must show its height. */
export function looksTheSame(a: Appearance, b: Appearance): boolean {
  const exceeds = (aM: number, bM: number): boolean => aM > maxSizeRatio * bM + Math.min(a.errorM, b.errorM) / 2;
  const isLarger = (one: Appearance, other: Appearance): boolean =>
    exceeds(one.box.size[2], other.box.size[2]) || (!other.cut && exceeds(spanOf(one.box), spanOf(other.box)));
  return !isLarger(a, b) && !isLarger(b, a) && a.bands.every((band, i) => likeness(band, b.bands[i]) > minLikeness);
}
