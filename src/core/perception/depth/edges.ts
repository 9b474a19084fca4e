// What lies beyond the edges of a group of cells, which tells how much of a thing the group shows.
import { axesOf, type Sight } from '../../geometry/index.ts';
import { depthNoiseM } from '../frame.ts';
import type { Cloud, Edges } from '../segment.ts';
import { cellSpacingM } from './cloud.ts';
import { DEPTH } from './thresholds.ts';

const { reachCells, link } = DEPTH.grouping;
const { minHidden, minHiddenSideShare, borderShare } = DEPTH.edges;
const BORDER = -1;
const NO_DEPTH = -2;

/** Cells that are nearer to each other than this are one surface. */
export const linkDistanceM = (sight: Sight, depthM: number): number =>
  link.baseM + link.cells * cellSpacingM(sight, depthM) + link.sigmas * depthNoiseM(depthM);

/** The next cell with depth in the direction `step`, or a negative number. `room` is the number of cells up to the border. */
export function neighbour(depthM: Float32Array, cell: number, step: number, room: number, reach: number): number {
  for (let i = 1; i <= reach; i++) {
    if (i > room) return BORDER;
    if (depthM[cell + i * step] > 0) return cell + i * step;
  }
  return NO_DEPTH;
}

/** `cells` are in ascending order, and `low` is their least z. `labels` has a number for each raised cell's group. */
export function edgesOf(
  { cells, low }: { cells: number[]; low: number },
  labels: Int32Array,
  cloud: Cloud,
  sight: Sight,
): Edges {
  const { columns, rows, depthM } = sight.depth;
  const own = labels[cells[0]];
  const borderCells = borderShare * Math.max(columns, rows);
  const [isAcrossLevel, isDownLevel] = axesOf(sight.fixedFromOptical).map(([, , z]) => Math.abs(z) < 0.5);
  const count = { all: 0, exposed: 0, hidden: 0, sides: 0, hiddenSides: 0 };
  function look(cell: number, step: number, room: number, isSide: boolean): void {
    const other = neighbour(depthM, cell, step, room, room < borderCells ? Infinity : reachCells);
    if (other >= 0 && labels[other] === own) return;
    if (isSide) count.sides++;
    if (other === NO_DEPTH) return;
    count.all++;
    if (other >= 0) {
      const fartherM = depthM[other] - depthM[cell];
      const linkM = linkDistanceM(sight, depthM[other]);
      // The ground just in front of a thing is also nearer, but does not hide it.
      const isUnder = labels[other] < 0 && !(cloud[other * 3 + 2] > low);
      if (isUnder || fartherM > linkM) count.exposed++;
      if (isUnder || fartherM >= -linkM) return;
    }
    count.hidden++;
    if (isSide) count.hiddenSides++;
  }
  for (let i = 0, row = (cells[0] / columns) | 0; i < cells.length; i++) {
    const cell = cells[i];
    while (cell >= (row + 1) * columns) row++;
    const column = cell - row * columns;
    if (column === columns - 1 || labels[cell + 1] !== own) look(cell, 1, columns - 1 - column, isAcrossLevel);
    if (column === 0 || labels[cell - 1] !== own) look(cell, -1, column, isAcrossLevel);
    if (row === rows - 1 || labels[cell + columns] !== own) look(cell, columns, rows - 1 - row, isDownLevel);
    if (row === 0 || labels[cell - columns] !== own) look(cell, -columns, row, isDownLevel);
  }
  return {
    cut: count.hidden >= minHidden,
    isCutAtSide: count.hiddenSides >= Math.max(minHidden, minHiddenSideShare * count.sides),
    exposure: count.exposed / Math.max(1, count.all),
  };
}
