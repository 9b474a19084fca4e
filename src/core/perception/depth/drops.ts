// Tells where the ground really falls away.
import type { DepthGrid } from '../../contracts/index.ts';
import { heightOver, lerp, planarDistance, type PlaneFit } from '../../geometry/index.ts';
import { depthNoiseM, type View } from '../frame.ts';
import { pointAt, type Cloud } from '../segment.ts';
import { SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';

const { drop } = DEPTH.ground;

/** Whether the ground is missing within the range at which that can be told: stairs, pits, a loading dock. */
export function hasDropNear(sunken: number[], cloud: Cloud, { fixedFromOptical }: View, support: PlaneFit): boolean {
  const eye = fixedFromOptical.translation;
  const eyeM = heightOver(support, eye);
  return sunken
    .map((cell) => pointAt(cloud, cell))
    .map((point) => lerp(eye, point, eyeM / (eyeM - heightOver(support, point))))
    .some((point) => planarDistance(point, eye) < drop.maxRangeM);
}

/** Marks a sunken cell, with the low cells that it touches: the far wall of a stairwell rises to the level of the floor. */
function markDropFrom(seed: number, surfaces: Uint8Array, columns: number): number[] {
  const marked: number[] = [];
  const pending = [seed];
  for (let cell; (cell = pending.pop()) !== undefined;) {
    if (surfaces[cell] !== SURFACE.low) continue;
    surfaces[cell] = SURFACE.drop;
    marked.push(cell);
    pending.push(cell - columns, cell + columns);
    if (cell % columns > 0) pending.push(cell - 1);
    if (cell % columns < columns - 1) pending.push(cell + 1);
  }
  return marked;
}

/**
 * A dark or shiny floor returns little of a camera's own light, and seems to sink. But it sinks without an edge, and its
 * depths scatter far more than those of a surface do.
 */
function isWeakReturn(
  cells: number[],
  sunken: Set<number>,
  surfaces: Uint8Array,
  { columns, depthM }: DepthGrid,
): boolean {
  const { edgeCells, maxHoleCells, maxEdgeShare, minBorderCells, roughSigmas, minRoughShare } = drop.weakReturn;
  // A stereo camera has no depth along an edge.
  function leadsToGround(cell: number, step: number): boolean {
    let at = cell + edgeCells * step;
    for (let holes = 0; holes < maxHoleCells && surfaces[at] === SURFACE.none; holes++) at += step;
    return surfaces[at] === SURFACE.ground;
  }
  const border = cells.filter((cell) => [-1, 1, -columns, columns].some((step) => leadsToGround(cell, step)));
  const edge = border.filter((cell) => sunken.has(cell));
  const inner = cells.filter((cell) => depthM[cell - 1] > 0 && depthM[cell + 1] > 0);
  const rough = inner.filter(
    (cell) =>
      Math.abs(depthM[cell - 1] + depthM[cell + 1] - 2 * depthM[cell]) > roughSigmas * depthNoiseM(depthM[cell]),
  );
  const hasNoEdge = border.length >= minBorderCells && edge.length < maxEdgeShare * border.length;
  return hasNoEdge && rough.length > minRoughShare * inner.length;
}

export function markDrops(surfaces: Uint8Array, sunken: number[], depth: DepthGrid): void {
  const regions = sunken.map((seed) => markDropFrom(seed, surfaces, depth.columns)).filter(({ length }) => length > 0);
  const isSunken = new Set(sunken);
  for (const cells of regions) {
    const notADrop =
      cells.length < drop.minCells ? SURFACE.low : isWeakReturn(cells, isSunken, surfaces, depth) && SURFACE.ground;
    if (notADrop) for (const cell of cells) surfaces[cell] = notADrop;
  }
}
