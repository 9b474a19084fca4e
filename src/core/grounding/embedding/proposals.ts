// The regions of a frame that could be a thing: every step of merging its superpixels, and its depth segments.
import type { PixelBox, SearchFrame } from '../../contracts/index.ts';
import { areaOf, cellSetOf, countShared, pixelBoxOf } from '../../geometry/index.ts';
import { superpixelsOf, type Border, type Superpixel } from './superpixels.ts';
import { EMBEDDING } from './thresholds.ts';

export interface Proposal {
  cells: Int32Array;
  box: PixelBox;
  /** How much it looks like one whole thing, whatever its name. In logits. */
  objectness: number;
  isSegment: boolean;
}

/** The weights of what separates two regions. `sizePower` makes small regions merge first. */
type MergeRule = (typeof EMBEDDING.merge.rules)[number];

interface Region extends Superpixel {
  /** By the index of the region on the other side. */
  borders: Map<number, Border & { cost: number }>;
}

const { rules, fullColorStep, baseCost, borderPower } = EMBEDDING.merge;

function costOf({ length, shape, color }: Border, a: Region, b: Region, rule: MergeRule): number {
  const smaller = Math.min(a.cells.length, b.cells.length);
  const colorsApart = Math.min(1, Math.hypot(...a.color.map((level, i) => level - b.color[i])) / fullColorStep);
  const groundApart = Math.abs(a.groundCells / a.cells.length - b.groundCells / b.cells.length);
  const apart =
    (rule.shapeEdge * shape + rule.colorEdge * color) / length + rule.meanColor * colorsApart + groundApart / 2;
  return (baseCost + apart) * smaller ** rule.sizePower * (Math.sqrt(smaller) / length) ** borderPower;
}

function unionOf(a: Region, b: Region): Region {
  const cells = new Int32Array(a.cells.length + b.cells.length);
  cells.set(a.cells);
  cells.set(b.cells, a.cells.length);
  const color = a.color.map((level, i) => (level * a.cells.length + b.color[i] * b.cells.length) / cells.length);
  return { cells, color, groundCells: a.groundCells + b.groundCells, borders: new Map() };
}

/** Merges the cheapest pair until one region is left. Returns all the regions, each with its last borders. */
function mergeAll({ pieces, borders }: ReturnType<typeof superpixelsOf>, rule: MergeRule): Region[] {
  const regions: Region[] = pieces.map((piece) => ({ ...piece, borders: new Map() }));
  const open = new Set<Border & { cost: number }>();
  function connect(border: Border): void {
    const costed = { ...border, cost: costOf(border, regions[border.a], regions[border.b], rule) };
    regions[border.a].borders.set(border.b, costed);
    regions[border.b].borders.set(border.a, costed);
    open.add(costed);
  }
  borders.forEach(connect);
  while (open.size > 0) {
    const { a, b } = open.values().reduce((best, one) => (one.cost < best.cost ? one : best));
    const merged = regions.push(unionOf(regions[a], regions[b])) - 1;
    const joined = new Map<number, Border>();
    for (const part of [a, b]) {
      for (const [other, border] of regions[part].borders) {
        open.delete(border);
        if (other === a || other === b) continue;
        regions[other].borders.delete(part);
        const { length = 0, color = 0, shape = 0 } = joined.get(other) ?? {};
        const sums = { length: length + border.length, color: color + border.color, shape: shape + border.shape };
        joined.set(other, { a: merged, b: other, ...sums });
      }
    }
    joined.forEach(connect);
  }
  return regions;
}

export function proposalsOf(frame: SearchFrame): Proposal[] {
  const { depth, image } = frame;
  const superpixels = superpixelsOf(frame);
  const { minShare, maxShare, maxBareShare, groundShare } = EMBEDDING.proposals;
  const weights = EMBEDDING.objectness;
  // Regions with the same size and box are one region, reached by different rules.
  const proposals = new Map<string, Proposal>();
  function propose(cells: Int32Array, borders: Border[], isSegment: boolean): void {
    const box = pixelBoxOf(cells, depth, image);
    const edges = borders.reduce((sum, { shape, color }) => sum + weights.shape * shape + weights.color * color, 0);
    const outlineCells = borders.reduce((sum, { length }) => sum + length, 0);
    const fill = (cells.length * depth.stride ** 2) / areaOf(box);
    const objectness = edges / Math.max(1, outlineCells) + weights.fill * fill;
    proposals.set(`${cells.length} ${box.join()}`, { cells, box, isSegment, objectness });
  }
  for (const { cells, groundCells, borders } of rules.flatMap((rule) => mergeAll(superpixels, rule))) {
    const share = cells.length / depth.depthM.length;
    const isBare = groundCells > groundShare * cells.length;
    if (share >= minShare && share <= (isBare ? maxBareShare : maxShare)) propose(cells, [...borders.values()], false);
  }
  for (const cells of frame.segments) {
    const own = cellSetOf(cells, depth.depthM.length);
    const isIn = superpixels.pieces.map((piece) => countShared(piece.cells, own) > piece.cells.length / 2);
    const outline = superpixels.borders.filter(({ a, b }) => isIn[a] !== isIn[b]);
    propose(cells, outline, true);
  }
  return [...proposals.values()];
}
