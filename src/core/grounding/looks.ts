// A thing's colour at each height, which tells one person from another even if only their legs are in view.
import { distance, lerp, median, scaled, sumOf, type Vec3 } from '../geometry/index.ts';
import { rgbAt, type Segment } from '../perception/index.ts';
import type { Search } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

const { bandM, minCells, gain, darkLevel, chromaSpread, logBrightnessSpread } = GROUNDING.looks;

/** Shade changes a surface's brightness far more than its hue. */
function likenessOf(first: Vec3, second: Vec3): number {
  const [a, b] = [first, second].map((rgb) => rgb.map((level) => level + darkLevel) as Vec3);
  const [sumA, sumB] = [a, b].map((rgb) => sumOf(rgb, Number));
  const chroma = distance(scaled(a, 1 / sumA), scaled(b, 1 / sumB)) / chromaSpread;
  return Math.exp(-(chroma ** 2) - (Math.log(sumA / sumB) / logBrightnessSpread) ** 2);
}

export class Looks {
  /** The median red, green and blue, by the number of the band from the floor up. */
  readonly #bands: Map<number, Vec3>;

  private constructor(bands: Map<number, Vec3>) {
    this.#bands = bands;
  }

  /** Undefined if the picture shows too little of the thing. */
  static of({ pixels = new Int32Array(), points }: Segment, { frame, image }: Search): Looks | undefined {
    const floorZ = frame.fixedFromBase.translation[2];
    const colors = Array.from(pixels, (cell) => rgbAt(cell, frame.depth, image));
    const bands = [...Map.groupBy(colors, (_, i) => Math.floor((points[3 * i + 2] - floorZ) / bandM))]
      .filter(([, some]) => some.length >= minCells)
      .map(
        ([band, some]) => [band, [0, 1, 2].map((channel) => median(some.map((rgb) => rgb[channel]))) as Vec3] as const,
      );
    return bands.length > 0 ? new Looks(new Map(bands)) : undefined;
  }

  /** From 0 to 1, if they share a height. Trousers are much alike, so the least alike band counts as much as all. */
  likenessTo(other: Looks): number | undefined {
    const shared = [...this.#bands].filter(([band]) => other.#bands.has(band));
    const each = shared.map(([band, rgb]) => likenessOf(rgb, other.#bands.get(band)!));
    return each.length > 0 ? (sumOf(each, Number) / each.length + Math.min(...each)) / 2 : undefined;
  }

  /** Light changes, and a person turns, so each new view counts a little. */
  add(view: Looks): void {
    for (const [band, rgb] of view.#bands) this.#bands.set(band, lerp(this.#bands.get(band) ?? rgb, rgb, gain));
  }
}
