// A thing's colours at each height, which tell one person from another even if only their legs are in view.
import { sumOf } from '../geometry/index.ts';
import { COLORS, colorsAt, likeness, paletteOf, type Palette, type Segment } from '../perception/index.ts';
import type { Search } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

const { bandM, minCells, gain } = GROUNDING.looks;

export class Looks {
  /** By the number of the band, from the floor up. */
  readonly #bands: Map<number, Palette>;

  private constructor(bands: Map<number, Palette>) {
    this.#bands = bands;
  }

  /** Undefined if the picture shows too little of the thing. */
  static of({ pixels, points }: Segment, { frame, image }: Search): Looks | undefined {
    const floorZ = frame.fixedFromBase.translation[2];
    const colors = pixels ? colorsAt(pixels, frame.depth, image) : [];
    const byBand = Map.groupBy(colors, (_, i) => Math.floor((points[3 * i + 2] - floorZ) / bandM));
    const bands = [...byBand].filter(([, some]) => some.length >= minCells);
    return bands.length > 0 ? new Looks(new Map(bands.map(([band, some]) => [band, paletteOf(some)]))) : undefined;
  }

  /** From 0 to 1. Trousers are much alike, so the band that differs most counts as much as all together. */
  likenessTo(other: Looks): number {
    const shared = [...this.#bands].filter(([band]) => other.#bands.has(band));
    const each = shared.map(([band, palette]) => likeness(palette, other.#bands.get(band)!));
    return each.length > 0 ? (sumOf(each, Number) / each.length + Math.min(...each)) / 2 : 0;
  }

  /** Light changes, and a person turns, so each new view counts a little. */
  add(view: Looks): void {
    for (const [band, palette] of view.#bands) {
      const known = this.#bands.get(band) ?? palette;
      const shares = COLORS.map((color) => [color, known[color] + gain * (palette[color] - known[color])]);
      this.#bands.set(band, Object.fromEntries(shares) as Palette);
    }
  }
}
