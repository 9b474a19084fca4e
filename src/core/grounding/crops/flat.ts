// Things too flat or too thin for depth, such as scissors or a whisk, show as patches of another colour on the support.
import { median } from '../../geometry/arrays.ts';
import type { Rgb } from '../../contracts/images.ts';
import { topOf } from '../../geometry/planar.ts';
import { distance, lerp } from '../../geometry/rigid.ts';
import { backProject, pointAt, type Cloud, type Sight } from '../../perception/cloud.ts';
import { areaOf, regionsOf, sharedArea } from '../../perception/grid-regions.ts';
import { heightOver, surfaceZ, type Plane } from '../../perception/plane.ts';
import { describeSegment, type Segment } from '../../perception/segment.ts';

interface FlatThing {
  segment: Segment;
  /** The low tracks that are pieces of it. */
  pieces: number[];
}

const FLAT_M = 0.06;
const TILE = 24;
const MIN_CELLS = 30;
const MAX_THINGS = 8;
/** In shares of red and blue; a shadow changes neither. */
const OTHER_HUE = 0.045;

function hueAt({ data }: Rgb, pixel: number): [red: number, blue: number] {
  // The constant keeps the noise of dark pixels down.
  const sum = data[pixel * 3] + data[pixel * 3 + 1] + data[pixel * 3 + 2] + 30;
  return [(data[pixel * 3] + 10) / sum, (data[pixel * 3 + 2] + 10) / sum];
}

/** The cells on or just above the support. One without depth between two such gets its point on the plane. */
function lowCells(cloud: Cloud, sight: Sight, support: Plane): Uint8Array {
  const { columns, depthM } = sight.depth;
  const low = Uint8Array.from(depthM, (_, cell) =>
    Number(Math.abs(heightOver(support, pointAt(cloud, cell)) - FLAT_M / 4) < FLAT_M * 0.75),
  );
  const eye = sight.fixedFromOptical.translation;
  const atOneMetre = backProject({ ...sight, depth: { ...sight.depth, depthM: depthM.map(() => 1) } }, 1);
  const lowTowards = (cell: number, step: number): boolean => [1, 2, 3, 4].some((far) => low[cell + far * step] === 1);
  return low.map((isLow, cell) => {
    if (depthM[cell] > 0 || ![1, columns].some((step) => lowTowards(cell, step) && lowTowards(cell, -step)))
      return isLow;
    const [point, eyeM] = [pointAt(atOneMetre, cell), heightOver(support, eye)];
    cloud.set(lerp(eye, point, eyeM / (eyeM - heightOver(support, point))), cell * 3);
    return 1;
  });
}

/** The cells in which many pixels have another hue than the support around them. */
function oddCells(low: Uint8Array, { depth: { columns, rows, stride } }: Sight, image: Rgb): Uint8Array {
  const odd = new Uint8Array(low.length);
  const pixelOf = (column: number, row: number): number => (row * image.width + column) * stride;
  for (let top = 0; top < rows; top += TILE / 3) {
    for (let left = 0; left < columns; left += TILE / 3) {
      const around: [number, number][] = [];
      for (let row = Math.max(0, top - TILE); row < Math.min(rows, top + (4 * TILE) / 3); row += 3) {
        for (let column = Math.max(0, left - TILE); column < Math.min(columns, left + (4 * TILE) / 3); column += 3)
          if (low[row * columns + column]) around.push(hueAt(image, pixelOf(column, row)));
      }
      if (around.length < 20) continue;
      const [red, blue] = [0, 1].map((channel) => median(around.map((hue) => hue[channel])));
      const offBy = (hue: number[]): number => Math.hypot(hue[0] - red, hue[1] - blue);
      const limit = Math.max(OTHER_HUE, 3 * median(around.map(offBy)));
      const within = [0, stride >> 1].flatMap((down) => [0, stride >> 1].map((right) => down * image.width + right));
      for (let row = top; row < Math.min(rows, top + TILE / 3); row++) {
        for (let column = left; column < Math.min(columns, left + TILE / 3); column++) {
          const differs = (step: number): boolean => offBy(hueAt(image, pixelOf(column, row) + step)) > limit;
          odd[row * columns + column] = Number(low[row * columns + column] === 1 && within.some(differs));
        }
      }
    }
  }
  return odd;
}

export function flatThings(
  sight: Sight,
  image: Rgb,
  support: Plane,
  visible: ReadonlyMap<number, Segment>,
): FlatThing[] {
  const { columns } = sight.depth;
  const cloud = backProject(sight, Infinity);
  const low = lowCells(cloud, sight, support);
  const isLow = ({ box }: Segment): boolean => topOf(box) - surfaceZ(support, box.centre) < FLAT_M;
  const pieces = [...visible].filter(([, segment]) => isLow(segment));
  // The foot of a tall thing is low too, and colour and depth disagree along its edge.
  const heightAt = (cell: number): number => heightOver(support, pointAt(cloud, cell));
  const tall = regionsOf(
    sight.depth,
    low.map((_, cell) => Number(heightAt(cell) > FLAT_M / 3)),
    1,
  )
    .filter((cells) => cells.some((cell) => heightAt(cell) > FLAT_M))
    .flat();
  const steps = [0, 1, -1, 2, -2, 3, -3].flatMap((far) => [far, far * columns]);
  for (const cells of [
    tall,
    ...[...visible.values()].filter((segment) => !isLow(segment)).map((segment) => segment.cells),
  ])
    for (const cell of cells) for (const step of steps) low[cell + step] = 0;
  const odd = oddCells(low, sight, image);
  for (const [, { cells }] of pieces) for (const cell of cells) odd[cell] = 1;

  return regionsOf(sight.depth, odd, 2)
    .filter((cells) => cells.length >= MIN_CELLS)
    .slice(0, 2 * MAX_THINGS)
    .flatMap((cells) => {
      const segment = describeSegment({ cells, cut: false }, { cloud, indices: cells }, sight, support);
      const inside = pieces.filter(([, piece]) => cells.includes(piece.cells[0]));
      const hasNoMore = inside.some(([, piece]) => areaOf(piece.pixelBox) > 0.6 * areaOf(segment.pixelBox));
      const isPattern = areaOf(segment.pixelBox) > 0.2 * image.width * image.height;
      const isFar = distance(segment.centroid, sight.fixedFromOptical.translation) > 4;
      // Beside a tall thing, a patch is its reflection or its own floor.
      const isImage =
        inside.length === 0 &&
        [...visible.values()].some(
          (other) => !isLow(other) && !other.cut && sharedArea(other.pixelBox, segment.pixelBox) > 0,
        );
      const showsInDepth = inside.reduce((sum, [, piece]) => sum + piece.cells.length, 0) > 0.45 * cells.length;
      if (hasNoMore || isPattern || isFar || isImage) return [];
      return {
        segment: showsInDepth ? segment : { ...segment, errorM: 2 * segment.errorM, placedBy: 'surface' as const },
        pieces: inside.map(([id]) => id),
      };
    })
    .slice(0, MAX_THINGS);
}
