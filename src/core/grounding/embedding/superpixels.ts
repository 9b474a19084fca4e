// Cuts the depth grid into small pieces that cross no edge of colour or of shape (Felzenszwalb and Huttenlocher).
import type { SearchFrame } from '../../contracts/index.ts';
import { getOrCreate, rootOf, sumOf } from '../../geometry/index.ts';
import { depthNoiseM } from '../../perception/index.ts';
import { EMBEDDING } from './thresholds.ts';

/** Where two superpixels touch. `color` and `shape` are sums of edge strengths, each from 0 to 1, over `length` cells. */
export interface Border {
  a: number;
  b: number;
  length: number;
  color: number;
  shape: number;
  /** Sums of the jumps in depth at which each is the nearer. */
  aNearer: number;
  bNearer: number;
}

export interface Superpixel {
  cells: Int32Array;
  /** The mean: lightness, red against green, yellow against blue. */
  color: number[];
  /** How many of its cells lie on the floor or the table. */
  groundCells: number;
}

export interface Superpixels {
  pieces: Superpixel[];
  borders: Border[];
  /** The index of the piece in each cell. */
  pieceAt: Int32Array;
}

const { minShare, scale, lightnessWeight, fullColorStep, fullJumpCells, fullFold, fold, holeEdge } =
  EMBEDDING.superpixels;
const { armCells, maxSlope } = fold;

/** More than the edges of any grid, so that a weight and an edge fit in one sortable number. */
const EDGE_IDS = 2 ** 24;

function cellColors({ image: { width, height, data }, depth: { columns, rows, stride } }: SearchFrame): Float32Array {
  const colors = new Float32Array(columns * rows * 3);
  for (let cell = 0; cell < columns * rows; cell++) {
    const left = (cell % columns) * stride - (stride >> 1);
    const top = Math.floor(cell / columns) * stride - (stride >> 1);
    let red = 0;
    let green = 0;
    let blue = 0;
    let count = 0;
    for (let y = Math.max(0, top); y < Math.min(height, top + stride); y++) {
      for (let x = Math.max(0, left); x < Math.min(width, left + stride); x++, count++) {
        red += data[(y * width + x) * 3];
        green += data[(y * width + x) * 3 + 1];
        blue += data[(y * width + x) * 3 + 2];
      }
    }
    colors[cell * 3] = (lightnessWeight * (red + green + blue)) / 3 / count;
    colors[cell * 3 + 1] = (red - green) / count;
    colors[cell * 3 + 2] = ((red + green) / 2 - blue) / count;
  }
  return colors;
}

/** How far a cell lies behind the line between its neighbours. Things are convex, so a concave fold separates two. */
function foldAt(cell: number, step: number, { depth: { depthM, stride }, focalPx }: SearchFrame): number {
  const beforeM = depthM[cell - armCells * step];
  const afterM = depthM[cell + armCells * step];
  if (!(beforeM > 0 && afterM > 0)) return 0;
  const behindM = depthM[cell] - 2 / (1 / beforeM + 1 / afterM) - depthNoiseM(depthM[cell]);
  const acrossM = (2 * armCells * stride * depthM[cell]) / focalPx;
  const chordM = Math.sqrt(acrossM ** 2 + (afterM - beforeM) ** 2);
  return chordM < maxSlope * acrossM ? Math.max(0, behindM / chordM / fullFold) : 0;
}

/** A step in depth that the slopes on both sides do not explain. */
function jumpAt(cell: number, step: number, { depth: { depthM, stride }, focalPx }: SearchFrame): number {
  const stepM = depthM[cell + step] - depthM[cell];
  const beforeM = depthM[cell - step] > 0 ? depthM[cell] - depthM[cell - step] : 0;
  const afterM = depthM[cell + 2 * step] > 0 ? depthM[cell + 2 * step] - depthM[cell + step] : 0;
  const unexplainedM = Math.min(Math.abs(stepM), Math.abs(stepM - beforeM), Math.abs(stepM - afterM));
  const nearM = Math.min(depthM[cell], depthM[cell + step]);
  // A depth camera blurs a jump into a steep, even slope ("flying pixels").
  const jumpM = Math.max(unexplainedM, Math.abs(stepM) / 4) - 2 * depthNoiseM(nearM);
  return (Math.max(0, jumpM) * focalPx) / (fullJumpCells * stride * nearM);
}

function shapeEdgeAt(a: number, b: number, colorEdge: number, frame: SearchFrame): number {
  const { ground, depth } = frame;
  if (depth.depthM[a] > 0 !== depth.depthM[b] > 0) return Math.min(holeEdge.max, holeEdge.min + colorEdge);
  if (ground[a] !== ground[b]) return 1;
  if (ground[a] || !(depth.depthM[a] > 0)) return 0;
  return Math.min(1, Math.max(jumpAt(a, b - a, frame), foldAt(a, b - a, frame)));
}

export function superpixelsOf(frame: SearchFrame): Superpixels {
  const { columns, rows, depthM } = frame.depth;
  const count = columns * rows;
  const colors = cellColors(frame);

  // Edge 2n joins cell n to the one on its right, and edge 2n + 1 to the one below.
  const farEnd = (edge: number): number => (edge >> 1) + (edge & 1 ? columns : 1);
  const colorEdge = new Float32Array(2 * count);
  const shapeEdge = new Float32Array(2 * count);
  const weightOf = (edge: number): number => colorEdge[edge] + shapeEdge[edge];
  const keys: number[] = [];
  for (let edge = 0; edge < 2 * count; edge++) {
    const a = edge >> 1;
    const b = farEnd(edge);
    if (edge & 1 ? b >= count : b % columns === 0) continue;
    let squared = 0;
    for (let axis = 0; axis < 3; axis++) squared += (colors[a * 3 + axis] - colors[b * 3 + axis]) ** 2;
    colorEdge[edge] = Math.sqrt(squared) / fullColorStep;
    shapeEdge[edge] = shapeEdgeAt(a, b, colorEdge[edge], frame);
    keys.push(Math.round(weightOf(edge) * 1e4) * EDGE_IDS + edge);
  }
  const edges = new Int32Array(new Float64Array(keys).sort().map((key) => key % EDGE_IDS));

  const parent = new Int32Array(count).map((_, cell) => cell);
  const size = new Int32Array(count).fill(1);
  const inner = new Float32Array(count);
  function joinWhere(belong: (a: number, b: number, edge: number) => boolean): void {
    for (let i = 0; i < edges.length; i++) {
      const a = rootOf(parent, edges[i] >> 1);
      const b = rootOf(parent, farEnd(edges[i]));
      if (a === b || !belong(a, b, edges[i])) continue;
      parent[b] = a;
      size[a] += size[b];
      inner[a] = weightOf(edges[i]);
    }
  }
  const limitOf = (root: number): number => inner[root] + scale / size[root];
  joinWhere((a, b, edge) => weightOf(edge) <= Math.min(limitOf(a), limitOf(b)));
  joinWhere((a, b) => Math.min(size[a], size[b]) < minShare * count);

  const groups = [...Map.groupBy(depthM.keys(), (cell) => rootOf(parent, cell)).values()];
  const labels = new Int32Array(count);
  groups.forEach((cells, label) => cells.forEach((cell) => (labels[cell] = label)));
  const borders = new Map<number, Border>();
  for (const edge of edges.filter((one) => labels[one >> 1] !== labels[farEnd(one)])) {
    const [a, b] = [labels[edge >> 1], labels[farEnd(edge)]].sort((x, y) => x - y);
    const border = getOrCreate(borders, a * count + b, () => ({
      a,
      b,
      length: 0,
      color: 0,
      shape: 0,
      aNearer: 0,
      bNearer: 0,
    }));
    border.length++;
    border.color += Math.min(1, colorEdge[edge]);
    border.shape += shapeEdge[edge];
    const first = edge >> 1;
    const second = farEnd(edge);
    if (!(depthM[first] > 0 && depthM[second] > 0)) continue;
    const nearer = labels[depthM[first] < depthM[second] ? first : second];
    border[nearer === a ? 'aNearer' : 'bNearer'] += Math.min(1, jumpAt(first, second - first, frame));
  }
  const pieces = groups.map((cells) => ({
    cells: new Int32Array(cells),
    color: [0, 1, 2].map((axis) => sumOf(cells, (cell) => colors[cell * 3 + axis]) / cells.length),
    groundCells: sumOf(cells, (cell) => frame.ground[cell]),
  }));
  return { pieces, borders: [...borders.values()], pieceAt: labels };
}
