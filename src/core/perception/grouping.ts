// Groups the raised cells of a depth grid into things.
import { reusable } from '../geometry/arrays.ts';
import { cellSpacingM, depthNoiseM, type Cloud, type Sight } from './cloud.ts';

export interface Group {
  cells: number[];
  /** The picture's edge or a nearer thing hides part of it. */
  cut: boolean;
}

/** Cells that are linked, and the heights that they span. */
interface Piece {
  cells: number[];
  low: number;
  high: number;
}

type Jump = [near: number, far: number];

/** Depth is often missing along edges, so a neighbour may be this many cells away. */
const REACH = 3;
const TOP_FACE_M = 1;
const [EDGE, NOTHING] = [-1, -2];

const forests = reusable(Int32Array);
const labelings = reusable(Int32Array);

export const linkDistanceM = (sight: Sight, depthM: number): number =>
  0.008 + 2.5 * cellSpacingM(sight, depthM) + 3 * depthNoiseM(depthM);

const squaredApart = (cloud: Cloud, a: number, b: number): number =>
  (cloud[a * 3] - cloud[b * 3]) ** 2 +
  (cloud[a * 3 + 1] - cloud[b * 3 + 1]) ** 2 +
  (cloud[a * 3 + 2] - cloud[b * 3 + 2]) ** 2;

/** The next cell with depth, by steps of `step`, with `room` cells left before the picture's edge. */
function neighbour(depthM: Float32Array, cell: number, step: number, room: number): number {
  for (let i = 1; i <= REACH; i++) {
    if (i > room) return EDGE;
    if (depthM[cell + i * step] > 0) return cell + i * step;
  }
  return NOTHING;
}

function rootOf(parent: Int32Array, cell: number): number {
  while (parent[cell] !== cell) cell = parent[cell] = parent[parent[cell]];
  return cell;
}

/** Joins neighbours that are near in space, and returns those that are not. */
function link(parent: Int32Array, raised: number[], cloud: Cloud, sight: Sight): Jump[] {
  const { columns, rows, depthM } = sight.depth;
  const jumps: Jump[] = [];
  for (let i = 0, row = 0; i < raised.length; i++) {
    const cell = raised[i];
    while (cell >= (row + 1) * columns) row++;
    for (let down = 0; down <= 1; down++) {
      const other = neighbour(depthM, cell, down ? columns : 1, down ? rows - 1 - row : (row + 1) * columns - 1 - cell);
      if (other < 0 || parent[other] < 0) continue;
      if (squaredApart(cloud, cell, other) < linkDistanceM(sight, Math.min(depthM[cell], depthM[other])) ** 2)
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

/** A face seen at a grazing angle falls into strips one cell wide, too far apart to link. They belong to the thing in front. */
function stripsAmong(jumps: Jump[], pieces: Piece[], labels: Int32Array, cloud: Cloud, sight: Sight): Jump[] {
  const { depthM } = sight.depth;
  const contacts = Map.groupBy(jumps, (jump) => labels[jump[0]] * pieces.length + labels[jump[1]]);
  return [...contacts.values()]
    .filter((pairs) => {
      if (pairs.length < 3) return false;
      const [near, far] = pairs[pairs.length >> 1];
      const [front, back] = [pieces[labels[near]], pieces[labels[far]]];
      const slackM = 1.5 * cellSpacingM(sight, depthM[far]) + depthNoiseM(depthM[far]);
      const isStrip = back.high - back.low < slackM || pairs.length > 0.6 * back.cells.length;
      return (
        isStrip &&
        Math.abs(back.high - front.high) < slackM &&
        squaredApart(cloud, near, far) < Math.min(TOP_FACE_M, 0.3 * depthM[near]) ** 2
      );
    })
    .map(([first]) => first);
}

function isCut({ cells, low }: Piece, labels: Int32Array, cloud: Cloud, sight: Sight): boolean {
  const { columns, rows, depthM } = sight.depth;
  const own = labels[cells[0]];
  function hides(cell: number, step: number, room: number): number {
    if (room > 0 && labels[cell + step] === own) return 0;
    const other = neighbour(depthM, cell, step, room);
    if (other < 0 || labels[other] === own) return Number(other === EDGE);
    // The ground just in front of a thing's foot is nearer too, but hides nothing.
    const isRaised = labels[other] >= 0 || cloud[other * 3 + 2] > low;
    return Number(isRaised && depthM[cell] - depthM[other] > linkDistanceM(sight, depthM[other]));
  }
  let hidden = 0;
  for (let i = 0, row = (cells[0] / columns) | 0; i < cells.length && hidden < 3; i++) {
    const cell = cells[i];
    while (cell >= (row + 1) * columns) row++;
    const column = cell - row * columns;
    hidden +=
      hides(cell, 1, columns - 1 - column) +
      hides(cell, -1, column) +
      hides(cell, columns, rows - 1 - row) +
      hides(cell, -columns, row);
  }
  return hidden >= 3;
}

/** `raised` must be in the order of the grid. Groups of fewer than `leastCells` are left out. */
export function groupCells(cloud: Cloud, sight: Sight, raised: number[], leastCells: number): Group[] {
  const [parent, labels] = [forests(cloud.length / 3).fill(-1), labelings(cloud.length / 3)];
  for (const cell of raised) parent[cell] = cell;
  const jumps = link(parent, raised, cloud, sight);
  let pieces = piecesOf(parent, labels, raised, cloud);
  const strips = stripsAmong(jumps, pieces, labels, cloud, sight);
  for (const [near, far] of strips) parent[rootOf(parent, far)] = rootOf(parent, near);
  if (strips.length > 0) pieces = piecesOf(parent, labels, raised, cloud);
  return pieces
    .filter(({ cells }) => cells.length >= leastCells)
    .map((piece) => ({ cells: piece.cells, cut: isCut(piece, labels, cloud, sight) }));
}
