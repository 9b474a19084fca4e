// The occupancy grid as one value for each cell, for the pictures and for RViz.
import type { Vec3 } from '../../core/geometry/index.ts';
import type { GridSnapshot } from '../../core/mapping/index.ts';
import { GROUNDS } from '../../core/perception/index.ts';

/** `unknown` is all ground that has not been seen: out of view, behind something, or without depth. */
export type CellKind = 'unknown' | 'free' | 'occupied' | 'drop';

/** Fills `cells` with the value of each cell's kind, in the order of `ground.cells`. */
export function fillCells<Cells extends Int8Array | Uint32Array>(
  cells: Cells,
  { ground, occupied, drops }: GridSnapshot,
  valueOf: (kind: CellKind) => number,
): Cells {
  const { cellM, side, firstColumn, firstRow, cells: grounds } = ground;
  const seen = GROUNDS.indexOf('seen');
  const free = valueOf('free');
  cells.fill(valueOf('unknown'));
  for (let cell = 0; cell < grounds.length; cell++) if (grounds[cell] === seen) cells[cell] = free;
  function mark(points: readonly Vec3[], value: number): void {
    for (const point of points) {
      const column = Math.round(point[0] / cellM) - firstColumn;
      const row = Math.round(point[1] / cellM) - firstRow;
      if (column >= 0 && row >= 0 && column < side && row < side) cells[row * side + column] = value;
    }
  }
  mark(drops, valueOf('drop'));
  mark(occupied, valueOf('occupied'));
  return cells;
}

/** The x and y of the first cell's outer corner, in the fixed frame. */
export const gridCornerOf = ({ ground: { cellM, firstColumn, firstRow } }: GridSnapshot): [number, number] => [
  (firstColumn - 0.5) * cellM,
  (firstRow - 0.5) * cellM,
];
