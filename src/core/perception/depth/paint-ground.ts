// What a depth image shows of each cell of the ground.
import type { DepthGrid } from '../../contracts/index.ts';
import { apply, atHeight, invert, minus, projectRay, rayOf, rotate, surfaceZ, UP } from '../../geometry/index.ts';
import type { Camera, Pixel, Vec3 } from '../../geometry/index.ts';
import type { View } from '../frame.ts';
import { GROUND, type GroundCells } from '../grid-cells.ts';
import { terrainHeightM } from '../terrain.ts';
import { PERCEPTION } from '../thresholds.ts';
import type { DepthScene } from './find-things.ts';
import { SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';

/** The four planes that bound the view, a little outside it. None for a lens that is too wide to be bounded so. */
function edgesOf(camera: Camera): [number, number][] {
  const rays = [0, 0.5, 1].flatMap((u) => [0, 0.5, 1].map((v) => rayOf(camera, u * camera.width, v * camera.height)));
  const [x, y] = [0, 1].map((axis) => 0.98 / Math.max(...rays.map((ray) => Math.abs(ray[axis]))));
  if (!Number.isFinite(x + y)) return [];
  return [1, -1].flatMap((sign): [number, number][] => [
    [sign * x, 0],
    [0, sign * y],
  ]);
}

/** `at` is the depth cell that looks at a piece of ground, which is `rangeM` away. */
function groundShownBy(at: number, rangeM: number, { columns, depthM }: DepthGrid, surfaces: Uint8Array): number {
  let shown = at;
  // The foot of a thing looks like ground, so ground behind a neighbouring pixel's thing is not seen.
  for (let i = 0; i < 4 && surfaces[shown] === SURFACE.ground; i++) {
    const other = at + (i < 2 ? -1 : 1) * (i % 3 === 0 ? columns : 1);
    const isRaised = surfaces[other] === SURFACE.thing || surfaces[other] === SURFACE.wall;
    if (isRaised && depthM[other] < rangeM) shown = other;
  }
  const surface = surfaces[shown];
  if (surface === SURFACE.ground) return GROUND.seen;
  if (surface === SURFACE.wall) return GROUND.walled;
  if (surface === SURFACE.drop && rangeM < DEPTH.ground.drop.maxRangeM) return GROUND.missing;
  if (surface !== SURFACE.none || rangeM <= DEPTH.probe.minRangeM) return GROUND.hidden;
  const fromBorder = Math.min(at % columns, columns - (at % columns));
  return fromBorder > DEPTH.borderShare * columns ? GROUND.blank : GROUND.hidden;
}

/**
 * The top of a pit's far wall is level with the ground, and a flat ray meets it after crossing much of the pit. The wall's
 * lower part tells where the rim is.
 */
function isBeforeFarRim(at: number, rangeM: number, { columns, depthM }: DepthGrid, surfaces: Uint8Array): boolean {
  const { reachCells, sameWallShare } = DEPTH.ground.drop.farRim;
  const column = at % columns;
  for (let away = -reachCells; away <= reachCells; away++) {
    const beside = column + away >= 0 && column + away < columns ? at + away : at;
    for (const other of [at + away * columns, beside])
      if (surfaces[other] === SURFACE.drop && rangeM < depthM[other] && depthM[at] > sameWallShare * depthM[other])
        return true;
  }
  return false;
}

/** Looks up each cell's piece of ground in the image. */
export function paintSurfaces(ground: GroundCells, view: View, { support, surfaces, terrain }: DepthScene): void {
  const { cells, side, cellM, firstColumn, firstRow } = ground;
  const { camera, depth } = view;
  const { columns, rows, stride } = depth;
  const opticalFromFixed = invert(view.fixedFromOptical);
  function opticalAt(column: number, row: number): Vec3 {
    const point: Vec3 = [(firstColumn + column) * cellM, (firstRow + row) * cellM, 0];
    return apply(opticalFromFixed, atHeight(point, surfaceZ(support, point)));
  }
  const [stepX, stepY, stepZ] = minus(opticalAt(1, 0), opticalAt(0, 0));
  const [upX, upY, upZ] = rotate(opticalFromFixed, UP);
  const eyeColumn = view.fixedFromOptical.translation[0] / cellM - firstColumn;
  const eyeRow = view.fixedFromOptical.translation[1] / cellM - firstRow;
  const reach = PERCEPTION.maxGroundRangeM / cellM;
  const edges = edgesOf(camera);
  const dropRangeM = surfaces.includes(SURFACE.drop) ? DEPTH.ground.drop.maxRangeM : 0;
  const pixel: Pixel = [0.5, 0.5];

  for (let row = Math.max(0, Math.ceil(eyeRow - reach)); row < Math.min(side, eyeRow + reach); row++) {
    const half = Math.sqrt(reach ** 2 - (row - eyeRow) ** 2);
    const [x0, y0, z0] = opticalAt(0, row);
    let first = Math.max(0, eyeColumn - half);
    let last = Math.min(side - 1, eyeColumn + half);
    for (const [a, b] of edges) {
      // In view where a x + b y < z, which is linear along the row.
      const atFirst = a * x0 + b * y0 - z0;
      const perColumn = a * stepX + b * stepY - stepZ;
      if (perColumn > 0) last = Math.min(last, -atFirst / perColumn);
      else if (perColumn < 0) first = Math.max(first, -atFirst / perColumn);
    }
    for (let column = Math.ceil(first); column <= last; column++) {
      const rampM = terrainHeightM(terrain, (firstColumn + column) * cellM, (firstRow + row) * cellM);
      const x = x0 + column * stepX + rampM * upX;
      const y = y0 + column * stepY + rampM * upY;
      const z = z0 + column * stepZ + rampM * upZ;
      if (z <= 0 || !projectRay(camera, x / z, y / z, pixel)) continue;
      const u = Math.round(pixel[0] / stride);
      const v = Math.round(pixel[1] / stride);
      if (u < 0 || v < 0 || u >= columns || v >= rows) continue;
      const shown = groundShownBy(v * columns + u, z, depth, surfaces);
      const isPit = shown === GROUND.seen && z < dropRangeM && isBeforeFarRim(v * columns + u, z, depth, surfaces);
      cells[row * side + column] = isPit ? GROUND.missing : shown;
    }
  }
}
