// Tells the ground from what stands on it.
import { median, reusable } from '../geometry/arrays.ts';
import { planarDistance } from '../geometry/planar.ts';
import { lerp, type Vec3 } from '../geometry/rigid.ts';
import type { View } from './frame.ts';
import { pointAt, type Cloud } from './cloud.ts';
import { heightOver, type PlaneFit } from './plane.ts';

/** Ground lower than this is a stair or a table's edge. */
export const DROP_M = 0.08;
/** Further off, a small error in the plane's tilt would look like a drop. */
const DROP_RANGE_M = 4;
const MAX_BLIND_M = 2;
const TILE = 12;
/** A depth camera bends a flat table by up to this much for each metre of range. */
const MAX_WARP = 0.03;

const heights = reusable(Float32Array);

/** How high the ground itself reads in each tile of the grid: the median over the tile and those around it. */
function warpByTile(heightsM: Float32Array, { columns, rows, depthM }: View['depth']): Float64Array {
  const [across, down] = [Math.ceil(columns / TILE), Math.ceil(rows / TILE)];
  const values = new Float64Array(TILE * TILE);
  const own = new Float64Array(across * down).map((_, tile) => {
    const left = (tile % across) * TILE;
    const top = Math.floor(tile / across) * TILE;
    let count = 0;
    for (let row = top + 1; row < Math.min(rows, top + TILE); row += 3) {
      for (let cell = row * columns + left + 1; cell < row * columns + Math.min(columns, left + TILE); cell += 3) {
        if (Math.abs(heightsM[cell]) < MAX_WARP * depthM[cell]) values[count++] = heightsM[cell];
      }
    }
    return count >= 6 ? median(values, count) : NaN;
  });
  return own.map((_, tile) => {
    const column = tile % across;
    const row = (tile - column) / across;
    let count = 0;
    for (let y = Math.max(0, row - 1); y < Math.min(down, row + 2); y++) {
      for (let x = Math.max(0, column - 1); x < Math.min(across, column + 2); x++)
        if (!Number.isNaN(own[y * across + x])) values[count++] = own[y * across + x];
    }
    return count >= 3 ? Math.max(0, median(values, count)) : 0;
  });
}

function heightsOver({ normal: [nx, ny, nz], offset }: PlaneFit, cloud: Cloud): Float32Array {
  const heightsM = heights(cloud.length / 3);
  for (let cell = 0; cell < heightsM.length; cell++)
    heightsM[cell] = nx * cloud[cell * 3] + ny * cloud[cell * 3 + 1] + nz * cloud[cell * 3 + 2] - offset;
  return heightsM;
}

interface Ground {
  /** The cells above it by more than its noise, and those far below it. */
  raised: number[];
  sunken: number[];
  /** How near to the base it is first seen. */
  blindRadiusM: number;
}

export function splitGround(cloud: Cloud, view: View, support: PlaneFit): Ground {
  const { columns, rows, depthM } = view.depth;
  const [baseX, baseY] = view.fixedFromBase.translation;
  const heightsM = heightsOver(support, cloud);
  const warpM = warpByTile(heightsM, view.depth);
  const perMetre = Math.max(0.006, 2.5 * support.roughness);
  const [raised, sunken]: number[][] = [[], []];
  const isLow = (cell: number): boolean =>
    cell >= 0 && cell < depthM.length && heightsM[cell] < -DROP_M - 0.02 * depthM[cell];
  let nearestM2 = Infinity;
  for (let row = 0, cell = 0; row < rows; row++) {
    for (let tile = Math.floor(row / TILE) * Math.ceil(columns / TILE); cell < (row + 1) * columns; tile++) {
      const groundM = warpM[tile];
      for (const end = Math.min(cell + TILE, (row + 1) * columns); cell < end; cell++) {
        const heightM = heightsM[cell] - groundM;
        const noiseM = 0.004 + perMetre * depthM[cell];
        if (heightM > noiseM) raised.push(cell);
        else if (heightM > -noiseM) {
          if (cell % 7 === 0)
            nearestM2 = Math.min(nearestM2, (cloud[cell * 3] - baseX) ** 2 + (cloud[cell * 3 + 1] - baseY) ** 2);
        } else if (heightM < -DROP_M && isLow(cell)) {
          // Its neighbours too: a glossy floor gives single false depths.
          if (isLow(cell - 1) && isLow(cell + 1) && isLow(cell - columns) && isLow(cell + columns)) sunken.push(cell);
        }
      }
    }
  }
  return { raised, sunken, blindRadiusM: nearestM2 < Infinity ? Math.min(MAX_BLIND_M, Math.sqrt(nearestM2)) : 0 };
}

/** The points of the ground's plane that the camera sees through: stairs, pits, a loading dock. */
export function dropsOf(sunken: number[], cloud: Cloud, { fixedFromOptical }: View, support: PlaneFit): Vec3[] {
  const eye = fixedFromOptical.translation;
  const eyeM = heightOver(support, eye);
  return sunken
    .map((cell) => pointAt(cloud, cell))
    .map((point) => lerp(eye, point, eyeM / (eyeM - heightOver(support, point))))
    .filter((point) => planarDistance(point, eye) < DROP_RANGE_M);
}
