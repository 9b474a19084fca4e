import type { PixelBox } from '../contracts/images.ts';
import type { DepthGrid, ImageSize } from './frame.ts';

/** The connected sets of the chosen cells, largest first. Cells up to `reach` apart are connected. */
export function regionsOf({ columns, rows }: DepthGrid, chosen: Uint8Array, reach: number): number[][] {
  const open = chosen.slice();
  const regions: number[][] = [];
  for (let seed = open.indexOf(1); seed >= 0; seed = open.indexOf(1, seed)) {
    const region = [seed];
    open[seed] = 0;
    for (const cell of region) {
      const [column, row] = [cell % columns, Math.floor(cell / columns)];
      for (let y = Math.max(0, row - reach); y <= Math.min(rows - 1, row + reach); y++) {
        for (let x = Math.max(0, column - reach); x <= Math.min(columns - 1, column + reach); x++) {
          if (open[y * columns + x]) region.push(y * columns + x);
          open[y * columns + x] = 0;
        }
      }
    }
    regions.push(region.sort((a, b) => a - b));
  }
  return regions.sort((a, b) => b.length - a.length);
}

export function pixelBoxOf(cells: ArrayLike<number>, grid: DepthGrid, image: ImageSize): PixelBox {
  const { columns, rows, stride } = grid;
  let left = columns,
    upper = rows,
    right = 0,
    lower = 0;
  for (let i = 0, first = -columns; i < cells.length; i++) {
    // Cells come in runs, so the row is seldom worked out again.
    if (cells[i] < first || cells[i] >= first + columns) {
      const row = (cells[i] / columns) | 0;
      first = row * columns;
      if (row < upper) upper = row;
      if (row > lower) lower = row;
    }
    if (cells[i] - first < left) left = cells[i] - first;
    if (cells[i] - first > right) right = cells[i] - first;
  }
  return [
    Math.max(0, (left - 1) * stride + 1),
    Math.max(0, (upper - 1) * stride + 1),
    Math.min(image.width, (right + 1) * stride),
    Math.min(image.height, (lower + 1) * stride),
  ];
}

export const areaOf = ([x0, y0, x1, y1]: PixelBox): number => Math.max(0, x1 - x0) * Math.max(0, y1 - y0);

export const sharedArea = (a: PixelBox, b: PixelBox): number =>
  areaOf([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);

/** Intersection over union. */
export const overlapOf = (a: PixelBox, b: PixelBox): number =>
  sharedArea(a, b) / (areaOf(a) + areaOf(b) - sharedArea(a, b));
