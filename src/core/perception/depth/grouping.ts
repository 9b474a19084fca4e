// Groups the raised cells of a depth grid into things.
import { cached, rootOf, type Sight } from '../../geometry/index.ts';
import { depthNoiseM } from '../frame.ts';
import type { Cloud, Group } from '../segment.ts';
import { cellSpacingM } from './cloud.ts';
import { edgesOf, linkDistanceM, neighbour } from './edges.ts';
import { DEPTH } from './thresholds.ts';

/** Cells that are linked, and the heights that they span. */
interface Piece {
  cells: number[];
  low: number;
  high: number;
}

/** Cells that are neighbours in the image but far apart in space. */
type Jump = [near: number, far: number];

const { strip, reachCells } = DEPTH.grouping;

const squaredDistance = (cloud: Cloud, a: number, b: number): number =>
  (cloud[a * 3] - cloud[b * 3]) ** 2 +
  (cloud[a * 3 + 1] - cloud[b * 3 + 1]) ** 2 +
  (cloud[a * 3 + 2] - cloud[b * 3 + 2]) ** 2;

/** Joins neighbours that are near in space, and returns those that are not. */
function linkNeighbours(parent: Int32Array, raised: number[], cloud: Cloud, sight: Sight): Jump[] {
  const { columns, rows, depthM } = sight.depth;
  const jumps: Jump[] = [];
  // The link distance is a polynomial in the depth.
  const atZeroM = linkDistanceM(sight, 0);
  const perM2 = (linkDistanceM(sight, 1) + linkDistanceM(sight, -1)) / 2 - atZeroM;
  const perM = linkDistanceM(sight, 1) - perM2 - atZeroM;
  for (let i = 0, row = 0; i < raised.length; i++) {
    const cell = raised[i];
    while (cell >= (row + 1) * columns) row++;
    let root = -1;
    for (let down = 0; down <= 1; down++) {
      const step = down ? columns : 1;
      const room = down ? rows - 1 - row : (row + 1) * columns - 1 - cell;
      const isNextRaised = room > 0 && parent[cell + step] >= 0;
      const other = isNextRaised ? cell + step : neighbour(depthM, cell, step, room, reachCells);
      if (other < 0 || parent[other] < 0) continue;
      if (root < 0) root = rootOf(parent, cell);
      if (parent[other] === root) continue;
      const nearM = depthM[cell] < depthM[other] ? depthM[cell] : depthM[other];
      const linkM = atZeroM + (perM + perM2 * nearM) * nearM;
      if (squaredDistance(cloud, cell, other) < linkM * linkM) {
        const otherRoot = rootOf(parent, other);
        // The earlier root stays, which keeps the trees flat.
        if (otherRoot < root) root = parent[root] = otherRoot;
        else parent[otherRoot] = root;
      } else jumps.push(depthM[cell] < depthM[other] ? [cell, other] : [other, cell]);
    }
  }
  return jumps;
}

/** Also writes the index of each cell's piece into `labels`. */
function piecesOf(parent: Int32Array, labels: Int32Array, raised: number[], cloud: Cloud): Piece[] {
  const pieces: Piece[] = [];
  labels.fill(-1);
  for (let i = 0; i < raised.length; i++) {
    const cell = raised[i];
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
      if (pairs.length < strip.minContacts || labels[pairs[0][0]] === labels[pairs[0][1]]) return false;
      const [near, far] = pairs[pairs.length >> 1];
      const front = pieces[labels[near]];
      const back = pieces[labels[far]];
      const toleranceM = strip.toleranceCells * cellSpacingM(sight, depthM[far]) + depthNoiseM(depthM[far]);
      const isStrip = back.high - back.low < toleranceM || pairs.length > strip.minContactShare * back.cells.length;
      const isClose = squaredDistance(cloud, near, far) < Math.min(strip.maxGapM, strip.maxGapPerM * depthM[near]) ** 2;
      return isStrip && isClose && Math.abs(back.high - front.high) < toleranceM;
    })
    .map(([first]) => first);
}

/** The groups of at least `minCells`, largest first. `raised` must be in ascending order. */
export function groupCells(cloud: Cloud, sight: Sight, raised: number[], minCells: number): Group[] {
  const newArray = (): Int32Array => new Int32Array(cloud.length / 3);
  const parent = cached(sight.workspace, `parents ${cloud.length}`, newArray).fill(-1);
  const labels = cached(sight.workspace, `labels ${cloud.length}`, newArray);
  for (let i = 0; i < raised.length; i++) parent[raised[i]] = raised[i];
  const jumps = linkNeighbours(parent, raised, cloud, sight);
  let pieces = piecesOf(parent, labels, raised, cloud);
  const strips = stripsAmong(jumps, pieces, labels, cloud, sight);
  for (const [near, far] of strips) parent[rootOf(parent, far)] = rootOf(parent, near);
  if (strips.length > 0) pieces = piecesOf(parent, labels, raised, cloud);
  return pieces
    .filter(({ cells }) => cells.length >= minCells)
    .sort((a, b) => b.cells.length - a.cells.length)
    .map((piece) => ({ cells: piece.cells, ...edgesOf(piece, labels, cloud, sight) }));
}
