// The regions of a frame that could be a thing: every step of merging its superpixels, and its depth segments.
import type { PixelBox, SearchFrame } from '../../contracts/index.ts';
import { getOrCreate, pixelBoxOf } from '../../geometry/index.ts';
import type { Features } from './regression.ts';
import { shapeReader, type Shape } from './region-shape.ts';
import { superpixelsOf, type Border, type Superpixel, type Superpixels } from './superpixels.ts';
import { EMBEDDING } from './thresholds.ts';

export interface Proposal extends Shape {
  cells: Int32Array;
  box: PixelBox;
}

type Joint = Omit<Border, 'aNearer' | 'bNearer'>;

/** The weights of what separates two regions. `sizePower` makes small regions merge first. */
type MergeRule = (typeof EMBEDDING.merge.rules)[number];

interface Region extends Superpixel {
  /** By the index of the region on the other side. */
  borders: Map<number, Joint & { cost: number }>;
  /** Of the merge that made it, and of the one that ended it. A thing lasts long between the two. */
  firstCost: number;
  lastCost?: number;
}

const { rules, fullColorStep, baseCost, borderPower } = EMBEDDING.merge;

function costOf({ length, shape, color }: Joint, a: Region, b: Region, rule: MergeRule): number {
  const smaller = Math.min(a.cells.length, b.cells.length);
  const colorsApart = Math.min(1, Math.hypot(...a.color.map((level, i) => level - b.color[i])) / fullColorStep);
  const groundApart = Math.abs(a.groundCells / a.cells.length - b.groundCells / b.cells.length);
  const apart =
    (rule.shapeEdge * shape + rule.colorEdge * color) / length + rule.meanColor * colorsApart + groundApart / 2;
  return (baseCost + apart) * smaller ** rule.sizePower * (Math.sqrt(smaller) / length) ** borderPower;
}

function unionOf(a: Region, b: Region, firstCost: number): Region {
  const cells = new Int32Array(a.cells.length + b.cells.length);
  cells.set(a.cells);
  cells.set(b.cells, a.cells.length);
  const color = a.color.map((level, i) => (level * a.cells.length + b.color[i] * b.cells.length) / cells.length);
  return { cells, color, groundCells: a.groundCells + b.groundCells, borders: new Map(), firstCost };
}

/** Merges the cheapest pair until one region is left. Returns all the regions. */
function mergeAll({ pieces, borders }: Superpixels, rule: MergeRule): Region[] {
  const regions: Region[] = pieces.map((piece) => ({ ...piece, borders: new Map(), firstCost: baseCost }));
  const open = new Set<Joint & { cost: number }>();
  function connect(border: Joint): void {
    const costed = { ...border, cost: costOf(border, regions[border.a], regions[border.b], rule) };
    regions[border.a].borders.set(border.b, costed);
    regions[border.b].borders.set(border.a, costed);
    open.add(costed);
  }
  borders.forEach(connect);
  while (open.size > 0) {
    const { a, b, cost } = open.values().reduce((best, one) => (one.cost < best.cost ? one : best));
    const merged = regions.push(unionOf(regions[a], regions[b], cost)) - 1;
    const joined = new Map<number, Joint>();
    for (const part of [a, b]) {
      regions[part].lastCost = cost;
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
  const shapeOf = shapeReader(frame, superpixels);
  // Regions with the same size and box are one region, reached by different rules.
  const proposals = new Map<string, Proposal>();
  function featuresOf(cells: Int32Array): Features {
    const box = pixelBoxOf(cells, depth, image);
    const proposal = getOrCreate(proposals, `${cells.length} ${box.join()}`, () => {
      const { features, counts } = shapeOf(cells, box);
      return { cells, box, counts, features: Object.assign(features, { rules: 0, lifetime: 0, isSegment: 0 }) };
    });
    return proposal.features;
  }
  for (const { cells, groundCells, firstCost, lastCost = firstCost } of rules.flatMap((rule) =>
    mergeAll(superpixels, rule),
  )) {
    const share = cells.length / depth.depthM.length;
    const isBare = groundCells > groundShare * cells.length;
    if (share < minShare || share > (isBare ? maxBareShare : maxShare)) continue;
    const features = featuresOf(cells);
    features.rules++;
    features.lifetime = Math.max(features.lifetime, Math.log(lastCost / firstCost));
  }
  for (const cells of frame.segments) featuresOf(cells).isSegment = 1;
  return [...proposals.values()];
}
