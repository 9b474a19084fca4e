// Finds things that are too flat or thin for depth, such as scissors, as patches of another hue on the support.
import { median } from '../../geometry/arrays.ts';
import { topOf } from '../../geometry/planar.ts';
import { distance, lerp } from '../../geometry/rigid.ts';
import { backProject, pointAt, type Cloud } from '../../perception/cloud.ts';
import { areaOf, regionsOf, sharedArea } from '../../perception/grid-regions.ts';
import { heightOver, surfaceZ } from '../../perception/plane.ts';
import { describeSegment, type Segment } from '../../perception/segment.ts';
import type { Search } from '../search.ts';
import { CROPS } from './thresholds.ts';

const { maxHeightM, reachCells, minSamples, minHueStep, noiseFactor } = CROPS.flat;

function hueAt(rgb: Uint8Array, pixel: number): [red: number, blue: number] {
  // Adding 10 to each channel reduces the noise of dark pixels.
  const sum = rgb[pixel * 3] + rgb[pixel * 3 + 1] + rgb[pixel * 3 + 2] + 30;
  return [(rgb[pixel * 3] + 10) / sum, (rgb[pixel * 3 + 2] + 10) / sum];
}

/** Marks the cells on or just above the support. Small holes in the depth are filled in `cloud`, on the plane. */
function lowCells(cloud: Cloud, { frame, support }: Search['world']): Uint8Array {
  const { columns, depthM } = frame.depth;
  const low = Uint8Array.from(depthM, (_, cell) =>
    Number(Math.abs(heightOver(support, pointAt(cloud, cell)) - maxHeightM / 4) < maxHeightM * 0.75),
  );
  const eye = frame.fixedFromOptical.translation;
  const eyeM = heightOver(support, eye);
  const atOneMetre = backProject({ ...frame, depth: { ...frame.depth, depthM: depthM.map(() => 1) } }, 1);
  const hasLow = (cell: number, step: number): boolean => [1, 2, 3, 4].some((far) => low[cell + far * step] === 1);
  return low.map((isLow, cell) => {
    if (depthM[cell] > 0 || ![1, columns].some((step) => hasLow(cell, step) && hasLow(cell, -step))) return isLow;
    const point = pointAt(atOneMetre, cell);
    cloud.set(lerp(eye, point, eyeM / (eyeM - heightOver(support, point))), cell * 3);
    return 1;
  });
}

/** Marks the low cells whose hue differs from that of the support around them. */
function otherHueCells(low: Uint8Array, { world, image }: Search): Uint8Array {
  const { columns, rows, stride } = world.frame.depth;
  const marked = new Uint8Array(low.length);
  const tile = reachCells / 3;
  const pixelOf = (column: number, row: number): number => (row * image.width + column) * stride;
  const inCell = [0, stride >> 1].flatMap((down) => [0, stride >> 1].map((right) => down * image.width + right));
  for (let top = 0; top < rows; top += tile) {
    for (let left = 0; left < columns; left += tile) {
      const around: number[][] = [];
      for (let y = Math.max(0, top - reachCells); y < Math.min(rows, top + tile + reachCells); y += 3) {
        for (let x = Math.max(0, left - reachCells); x < Math.min(columns, left + tile + reachCells); x += 3)
          if (low[y * columns + x]) around.push(hueAt(image.data, pixelOf(x, y)));
      }
      if (around.length < minSamples) continue;
      const [red, blue] = [0, 1].map((channel) => median(around.map((hue) => hue[channel])));
      const offBy = (hue: number[]): number => Math.hypot(hue[0] - red, hue[1] - blue);
      const limit = Math.max(minHueStep, noiseFactor * median(around.map(offBy)));
      for (let y = top; y < Math.min(rows, top + tile); y++) {
        for (let x = left; x < Math.min(columns, left + tile); x++) {
          const differs = (step: number): boolean => offBy(hueAt(image.data, pixelOf(x, y) + step)) > limit;
          marked[y * columns + x] = Number(low[y * columns + x] === 1 && inCell.some(differs));
        }
      }
    }
  }
  return marked;
}

/** `ids` are the low tracks that are pieces of each thing. */
export function flatThings(search: Search): { segment: Segment; ids: number[] }[] {
  const { minCells, maxCount, maxRangeM, maxPictureShare, maxPieceShare, minDepthShare } = CROPS.flat;
  const { frame, support, visible } = search.world;
  const cloud = backProject(frame, Infinity);
  const low = lowCells(cloud, search.world);
  const isLow = ({ box }: Segment): boolean => topOf(box) - surfaceZ(support, box.centre) < maxHeightM;
  const pieces = [...visible].filter(([, segment]) => isLow(segment));
  const tall = [...visible.values()].filter((segment) => !isLow(segment));

  // Cells near a tall thing are left out, since colour and depth disagree along its edge.
  const heightAt = (cell: number): number => heightOver(support, pointAt(cloud, cell));
  const raised = low.map((_, cell) => Number(heightAt(cell) > maxHeightM / 3));
  const tallRegions = regionsOf(frame.depth, raised, 1).filter((cells) => cells.some((i) => heightAt(i) > maxHeightM));
  const steps = [0, 1, -1, 2, -2, 3, -3].flatMap((far) => [far, far * frame.depth.columns]);
  for (const cells of [...tallRegions, ...tall.map((segment) => segment.cells)])
    for (const cell of cells) for (const step of steps) low[cell + step] = 0;
  const marked = otherHueCells(low, search);
  for (const [, { cells }] of pieces) for (const cell of cells) marked[cell] = 1;

  return regionsOf(frame.depth, marked, 2)
    .filter((cells) => cells.length >= minCells)
    .slice(0, 2 * maxCount)
    .flatMap((cells) => {
      const segment = describeSegment({ cells, cut: false }, cloud, frame, support);
      const area = areaOf(segment.pixelBox);
      const inside = pieces.filter(([, piece]) => cells.includes(piece.cells[0]));
      const isKnown = inside.some(([, piece]) => areaOf(piece.pixelBox) > maxPieceShare * area);
      const isPattern = area > maxPictureShare * search.image.width * search.image.height;
      const isFar = distance(segment.centroid, frame.fixedFromOptical.translation) > maxRangeM;
      const isReflection =
        inside.length === 0 && tall.some(({ cut, pixelBox }) => !cut && sharedArea(pixelBox, segment.pixelBox) > 0);
      if (isKnown || isPattern || isFar || isReflection) return [];
      const hasDepth = inside.reduce((sum, [, piece]) => sum + piece.cells.length, 0) > minDepthShare * cells.length;
      return {
        segment: hasDepth ? segment : { ...segment, errorM: 2 * segment.errorM, placedBy: 'surface' as const },
        ids: inside.map(([id]) => id),
      };
    })
    .slice(0, maxCount);
}
