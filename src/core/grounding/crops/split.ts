// Touching things come out of depth as one segment. Colour and height take them apart again.
import { spread } from '../../geometry/arrays.ts';
import type { Rgb } from '../../contracts/images.ts';
import { bottomOf, distanceToPolygon } from '../../geometry/planar.ts';
import { pointAt, type Sight } from '../../perception/cloud.ts';
import { colorsAt } from '../../perception/colors.ts';
import type { Plane } from '../../perception/plane.ts';
import { partOf, type Segment } from '../../perception/segment.ts';

const MIN_CELLS = 20;
const MIN_SHARE = 0.12;
const MAX_PARTS = 4;

/** Grows the large patches of one kind until they meet, so that labels and highlights go to the patch around them. */
function partition<Kind>(whole: Segment, kinds: Kind[], columns: number): number[][] {
  const indexOf = new Map(Array.from(whole.cells, (cell, index) => [cell, index]));
  const neighbours = (index: number): number[] =>
    [1, -1, columns, -columns, 2, -2, 2 * columns, -2 * columns].flatMap(
      (step) => indexOf.get(whole.cells[index] + step) ?? [],
    );
  function largePatches(kindOf: (index: number) => unknown): number[][] {
    const visited = new Set<number>();
    return kinds.flatMap((_, seed) => {
      if (visited.has(seed)) return [];
      const patch = new Set([seed]);
      for (const index of patch)
        for (const next of neighbours(index)) if (kindOf(next) === kindOf(seed)) patch.add(next);
      for (const index of patch) visited.add(index);
      return patch.size >= Math.max(MIN_CELLS, MIN_SHARE * kinds.length) ? [[...patch]] : [];
    });
  }
  let patches = largePatches((index) => kinds[index]);
  if (patches.length === 1) {
    // A plain thing against a motley one.
    const plain = new Set(patches[0]);
    patches = largePatches((index) => plain.has(index));
  }

  const parts = patches.sort((a, b) => b.length - a.length).slice(0, MAX_PARTS);
  const owner = new Map(parts.flatMap((part) => part.map((index) => [index, part] as const)));
  for (const [index, part] of owner) {
    for (const next of neighbours(index).filter((other) => !owner.has(other))) {
      owner.set(next, part);
      part.push(next);
    }
  }
  return parts.length > 1 ? parts.map((part) => part.sort((a, b) => a - b)) : [];
}

export function splitByColor(whole: Segment, image: Rgb, sight: Sight, support: Plane): Segment[] {
  const parts = partition(whole, colorsAt(whole.cells, sight.depth, image), sight.depth.columns);
  return parts.map((indices) => partOf(whole, indices, sight, support));
}

/** Cuts just above the level that holds the most points: the top of the lower thing. */
export function splitByHeight(whole: Segment, sight: Sight, support: Plane): Segment[] {
  const heights = Array.from(whole.cells, (_, i) => whole.points[i * 3 + 2]);
  const bandM = Math.max(0.008, whole.box.size[2] / 20);
  const bands = [...Map.groupBy(heights, (z) => Math.round(z / bandM))].sort((a, b) => b[1].length - a[1].length);
  if (bands[0][1].length < 0.18 * heights.length) return [];
  const above = heights.map((z) => z > (bands[0][0] + 1.5) * bandM);
  return partition(whole, above, sight.depth.columns).map((indices) => partOf(whole, indices, sight, support));
}

/** Whether parts stand beside each other, as a cup and a bowl do and a bottle and its label do not. */
export function standApart(parts: Segment[], whole: Segment): boolean {
  const groundZ = bottomOf(whole.box);
  const overlap = (a: Segment, b: Segment): number => {
    const samples = spread(a.cells.length, 40);
    return samples.filter((i) => distanceToPolygon(pointAt(a.points, i), b.outline) === 0).length / samples.length;
  };
  const stands = ({ box }: Segment): boolean => bottomOf(box) - groundZ < 0.1 * whole.box.size[2];
  const beside = (a: Segment, b: Segment): boolean =>
    a === b || (overlap(a, b) < 0.25 && distanceToPolygon(a.centroid, b.outline) > a.errorM / 2);
  return parts.length > 1 && parts.every((a) => stands(a) && parts.every((b) => beside(a, b)));
}
