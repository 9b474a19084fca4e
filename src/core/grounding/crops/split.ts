// Depth gives one segment for things that touch. This splits it by colour or by height.
import { spread } from '../../geometry/arrays.ts';
import { bottomOf, distanceToPolygon } from '../../geometry/planar.ts';
import { pointAt } from '../../perception/cloud.ts';
import { colorsAt } from '../../perception/colors.ts';
import { partOf, type Segment } from '../../perception/segment.ts';
import type { Search } from '../search.ts';
import { CROPS } from './thresholds.ts';

const { minCells, minShare, maxParts, band, apart } = CROPS.split;

/** Grows the large patches of each kind until they meet, so print and highlights join the patch around them. */
function partition(whole: Segment, kinds: unknown[], { frame, support }: Search['world']): Segment[] {
  const { columns } = frame.depth;
  const indexOf = new Map(Array.from(whole.cells, (cell, index) => [cell, index]));
  const steps = [1, -1, columns, -columns, 2, -2, 2 * columns, -2 * columns];
  const neighbours = (index: number): number[] => steps.flatMap((step) => indexOf.get(whole.cells[index] + step) ?? []);
  function largePatches(kindOf: (index: number) => unknown): number[][] {
    const visited = new Set<number>();
    return kinds.flatMap((_, seed) => {
      if (visited.has(seed)) return [];
      const patch = new Set([seed]);
      for (const index of patch)
        for (const next of neighbours(index)) if (kindOf(next) === kindOf(seed)) patch.add(next);
      for (const index of patch) visited.add(index);
      return patch.size >= Math.max(minCells, minShare * kinds.length) ? [[...patch]] : [];
    });
  }
  let patches = largePatches((index) => kinds[index]);
  if (patches.length === 1) {
    // One thing may have a single colour, and the other many.
    const plain = new Set(patches[0]);
    patches = largePatches((index) => plain.has(index));
  }

  const parts = patches.sort((a, b) => b.length - a.length).slice(0, maxParts);
  const owner = new Map(parts.flatMap((part) => part.map((index) => [index, part] as const)));
  for (const [index, part] of owner) {
    for (const next of neighbours(index).filter((other) => !owner.has(other))) {
      owner.set(next, part);
      part.push(next);
    }
  }
  for (const part of parts) part.sort((a, b) => a - b);
  return parts.length > 1 ? parts.map((part) => partOf(whole, part, frame, support)) : [];
}

export const splitByColor = (whole: Segment, { world, image }: Search): Segment[] =>
  partition(whole, colorsAt(whole.cells, world.frame.depth, image), world);

/** Cuts just above the level that holds the most points: the top of the lower thing. */
export function splitByHeight(whole: Segment, { world }: Search): Segment[] {
  const heights = Array.from(whole.cells, (_, i) => whole.points[i * 3 + 2]);
  const bandM = Math.max(band.minM, whole.box.size[2] / band.count);
  const bands = [...Map.groupBy(heights, (z) => Math.round(z / bandM))].sort((a, b) => b[1].length - a[1].length);
  if (bands[0][1].length < band.minShare * heights.length) return [];
  const above = heights.map((z) => z > (bands[0][0] + 1.5) * bandM);
  return partition(whole, above, world);
}

/** True for a cup and a bowl; false for a bottle and its label. */
export function areSideBySide(parts: Segment[], whole: Segment): boolean {
  const groundZ = bottomOf(whole.box);
  const overlap = (a: Segment, b: Segment): number => {
    const samples = spread(a.cells.length, apart.samples);
    return samples.filter((i) => distanceToPolygon(pointAt(a.points, i), b.outline) === 0).length / samples.length;
  };
  const stands = ({ box }: Segment): boolean => bottomOf(box) - groundZ < apart.maxLiftShare * whole.box.size[2];
  const beside = (a: Segment, b: Segment): boolean =>
    a === b || (overlap(a, b) < apart.maxOverlapShare && distanceToPolygon(a.centroid, b.outline) > a.errorM / 2);
  return parts.length > 1 && parts.every((a) => stands(a) && parts.every((b) => beside(a, b)));
}
