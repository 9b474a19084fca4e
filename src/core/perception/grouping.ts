// Groups the raised cells of a depth grid into things.
import { cached } from '../geometry/arrays.ts';
import { cellSpacingM, depthNoiseM, type Cloud, type Sight } from './cloud.ts';
import { PERCEPTION } from './thresholds.ts';

export interface Group {
  cells: number[];
  /** The image border or a nearer thing hides part of it. */
  cut: boolean;
}

/** Cells that are linked, and the heights that they span. */
interface Piece {
  cells: number[];
  low: number;
  high: number;
}

/** Cells that are neighbours in the image but far apart in space. */
type Jump = [near: number, far: number];

const { reachCells, link, strip, minHiddenEdges } = PERCEPTION.grouping;
const [BORDER, NO_DEPTH] = [-1, -2];

export const linkDistanceM = (sight: Sight, depthM: number): number =>
  link.baseM + link.cells * cellSpacingM(sight, depthM) + link.sigmas * depthNoiseM(depthM);

const squaredDistance = (cloud: Cloud, a: number, b: number): number =>
  (cloud[a * 3] - cloud[b * 3]) ** 2 +
  (cloud[a * 3 + 1] - cloud[b * 3 + 1]) ** 2 +
  (cloud[a * 3 + 2] - cloud[b * 3 + 2]) ** 2;

/** The next cell with depth in the direction `step`. `room` is the number of cells up to the image border. */
function neighbour(depthM: Float32Array, cell: number, step: number, room: number): number {
  for (let i = 1; i <= reachCells; i++) {
    if (i > room) return BORDER;
    if (depthM[cell + i * step] > 0) return cell + i * step;
  }
  return NO_DEPTH;
}

/** `parent` is a union-find forest. */
function rootOf(parent: Int32Array, cell: number): number {
  while (parent[cell] !== cell) cell = parent[cell] = parent[parent[cell]];
  return cell;
}

/** Joins neighbours that are near in space, and returns those that are not. */
function linkNeighbours(parent: Int32Array, raised: number[], cloud: Cloud, sight: Sight): Jump[] {
  const { columns, rows, depthM } = sight.depth;
  const jumps: Jump[] = [];
  for (let i = 0, row = 0; i < raised.length; i++) {
    const cell = raised[i];
    while (cell >= (row + 1) * columns) row++;
    for (let down = 0; down <= 1; down++) {
      const other = neighbour(depthM, cell, down ? columns : 1, down ? rows - 1 - row : (row + 1) * columns - 1 - cell);
      if (other < 0 || parent[other] < 0) continue;
      if (squaredDistance(cloud, cell, other) < linkDistanceM(sight, Math.min(depthM[cell], depthM[other])) ** 2)
        parent[rootOf(parent, other)] = rootOf(parent, cell);
      else jumps.push(depthM[cell] < depthM[other] ? [cell, other] : [other, cell]);
    }
  }
  return jumps;
}

/** Also writes the index of each cell's piece into `labels`. */
function piecesOf(parent: Int32Array, labels: Int32Array, raised: number[], cloud: Cloud): Piece[] {
  const pieces: Piece[] = [];
  labels.fill(-1);
  for (const cell of raised) {
    const root = rootOf(parent, cell);
    const z = cloud[cell * 3 + 2];
    if (labels[root] < 0) labels[root] = pieces.push({ cells: [], low: z, high: z }) - 1;
    const piece = pieces[(labels[cell] = labels[root])];
    piece.cells.push(cell);
    if (z < piece.low) piece.low = z;
    if (z > piece.high) piece.high = z;
  }
  return pieces;
}

/** A top face seen at a low angle breaks into strips too far apart to link. They belong to the thing in front. */
function stripsAmong(jumps: Jump[], pieces: Piece[], labels: Int32Array, cloud: Cloud, sight: Sight): Jump[] {
  const { depthM } = sight.depth;
  const contacts = Map.groupBy(jumps, (jump) => labels[jump[0]] * pieces.length + labels[jump[1]]);
  return [...contacts.values()]
    .filter((pairs) => {
      if (pairs.length < strip.minContacts) return false;
      const [near, far] = pairs[pairs.length >> 1];
      const [front, back] = [pieces[labels[near]], pieces[labels[far]]];
      const toleranceM = strip.toleranceCells * cellSpacingM(sight, depthM[far]) + depthNoiseM(depthM[far]);
      const isStrip = back.high - back.low < toleranceM || pairs.length > strip.minContactShare * back.cells.length;
      const isClose = squaredDistance(cloud, near, far) < Math.min(strip.maxGapM, strip.maxGapPerM * depthM[near]) ** 2;
      return isStrip && isClose && Math.abs(back.high - front.high) < toleranceM;
    })
    .map(([first]) => first);
}

function isCut({ cells, low }: Piece, labels: Int32Array, cloud: Cloud, sight: Sight): boolean {
  const { columns, rows, depthM } = sight.depth;
  const own = labels[cells[0]];
  function hides(cell: number, step: number, room: number): number {
    if (room > 0 && labels[cell + step] === own) return 0;
    const other = neighbour(depthM, cell, step, room);
    if (other < 0 || labels[other] === own) return Number(other === BORDER);
    // The ground just in front of a thing is also nearer, but does not hide it.
    const isRaised = labels[other] >= 0 || cloud[other * 3 + 2] > low;
    return Number(isRaised && depthM[cell] - depthM[other] > linkDistanceM(sight, depthM[other]));
  }
  let hidden = 0;
  for (let i = 0, row = (cells[0] / columns) | 0; i < cells.length && hidden < minHiddenEdges; i++) {
    const cell = cells[i];
    while (cell >= (row + 1) * columns) row++;
    const column = cell - row * columns;
    hidden +=
      hides(cell, 1, columns - 1 - column) +
      hides(cell, -1, column) +
      hides(cell, columns, rows - 1 - row) +
      hides(cell, -columns, row);
  }
  return hidden >= minHiddenEdges;
}

/** The groups of at least `minCells`, largest first. `raised` must be in ascending order. */
export function groupCells(cloud: Cloud, sight: Sight, raised: number[], minCells: number): Group[] {
  const newArray = (): Int32Array => new Int32Array(cloud.length / 3);
  const parent = cached(sight.workspace, `parents ${cloud.length}`, newArray).fill(-1);
  const labels = cached(sight.workspace, `labels ${cloud.length}`, newArray);
  for (const cell of raised) parent[cell] = cell;
  const jumps = linkNeighbours(parent, raised, cloud, sight);
  let pieces = piecesOf(parent, labels, raised, cloud);
  const strips = stripsAmong(jumps, pieces, labels, cloud, sight);
  for (const [near, far] of strips) parent[rootOf(parent, far)] = rootOf(parent, near);
  if (strips.length > 0) pieces = piecesOf(parent, labels, raised, cloud);
  return pieces
    .filter(({ cells }) => cells.length >= minCells)
    .sort((a, b) => b.cells.length - a.cells.length)
    .map((piece) => ({ cells: piece.cells, cut: isCut(piece, labels, cloud, sight) }));
}
