// The regions of a frame that could be a thing: every step of merging its superpixels, and its depth segments.
import type { PixelBox } from '../../contracts/images.ts';
import type { SearchFrame } from '../../contracts/question.ts';
import { areaOf, pixelBoxOf } from '../../perception/grid-regions.ts';
import { superpixelsOf, type Border, type Superpixel } from './superpixels.ts';

export interface Proposal {
  cells: Int32Array;
  box: PixelBox;
  /** How much it looks like one whole thing, whatever its name. In logits. */
  objectness: number;
  isSegment: boolean;
}

/** What keeps two regions apart. `sizePower` makes small regions merge first. */
interface MergeRule {
  shapeEdge: number;
  colorEdge: number;
  meanColor: number;
  sizePower: number;
}

interface Region extends Superpixel {
  /** By the index of the region on the other side. */
  borders: Map<number, Border & { cost: number }>;
}

/** No one rule suits all things: shape parts a person from a group, and only colour parts a calendar from its wall. */
const MERGE_RULES: MergeRule[] = [
  { shapeEdge: 1, colorEdge: 0.15, meanColor: 0.15, sizePower: 0.1 },
  { shapeEdge: 1, colorEdge: 0.3, meanColor: 0.3, sizePower: 0.2 },
  { shapeEdge: 0.3, colorEdge: 0.3, meanColor: 1, sizePower: 0.2 },
];

const PROPOSALS = {
  /** Shares of the picture. */
  minShare: 0.001,
  maxShare: 0.6,
  maxBareGroundShare: 0.05,
};

/** In logits: for edges of shape and of colour all round a region, and for a box that it fills. */
const OBJECTNESS = { shape: 8, color: 10, fill: 3.5 };

function costOf({ length, shape, color }: Border, a: Region, b: Region, rule: MergeRule): number {
  const smaller = Math.min(a.cells.length, b.cells.length);
  const colorsApart = Math.min(1, Math.hypot(...a.color.map((level, i) => level - b.color[i])) / 60);
  const groundApart = Math.abs(a.groundCells / a.cells.length - b.groundCells / b.cells.length);
  const apart =
    (rule.shapeEdge * shape + rule.colorEdge * color) / length + rule.meanColor * colorsApart + groundApart / 2;
  // Regions that touch along a short border are less likely to be one thing.
  return (0.03 + apart) * smaller ** rule.sizePower * (Math.sqrt(smaller) / length) ** 0.2;
}

function unionOf(a: Region, b: Region): Region {
  const cells = new Int32Array(a.cells.length + b.cells.length);
  cells.set(a.cells);
  cells.set(b.cells, a.cells.length);
  const color = a.color.map((level, i) => (level * a.cells.length + b.color[i] * b.cells.length) / cells.length);
  return { cells, color, groundCells: a.groundCells + b.groundCells, borders: new Map() };
}

/** Merges the cheapest pair until one region is left. Returns every region on the way, with the borders that it last had. */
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
  const { pieces } = superpixels;
  // Regions with the same size and box are one region, reached by different rules.
  const proposals = new Map<string, Proposal>();
  function propose(cells: Int32Array, borders: Border[], isSegment: boolean): void {
    const box = pixelBoxOf(cells, depth, image);
    const edges = borders.reduce(
      (sum, { shape, color }) => sum + OBJECTNESS.shape * shape + OBJECTNESS.color * color,
      0,
    );
    const outline =
      edges /
      Math.max(
        1,
        borders.reduce((sum, { length }) => sum + length, 0),
      );
    const fill = (cells.length * depth.stride ** 2) / areaOf(box);
    proposals.set(`${cells.length} ${box.join()}`, {
      cells,
      box,
      isSegment,
      objectness: outline + OBJECTNESS.fill * fill,
    });
  }
  for (const { cells, groundCells, borders } of MERGE_RULES.flatMap((rule) => mergeAll(superpixels, rule))) {
    const share = cells.length / depth.depthM.length;
    const maxShare = groundCells > 0.97 * cells.length ? PROPOSALS.maxBareGroundShare : PROPOSALS.maxShare;
    if (share >= PROPOSALS.minShare && share <= maxShare) propose(cells, [...borders.values()], false);
  }
  for (const cells of frame.segments) {
    const own = new Set(cells);
    const isIn = pieces.map((piece) => piece.cells.filter((cell) => own.has(cell)).length > piece.cells.length / 2);
    propose(
      cells,
      superpixels.borders.filter(({ a, b }) => isIn[a] !== isIn[b]),
      true,
    );
  }
  return [...proposals.values()];
}
