// What one depth image adds to the occupancy grid.
import { cached, heightOver, type Plane, type Vec3 } from '../../geometry/index.ts';
import type { View } from '../frame.ts';
import type { Occupied } from '../observation.ts';
import type { Cloud } from '../segment.ts';
import { terrainHeightM, type Terrain } from '../terrain.ts';
import { DEPTH } from './thresholds.ts';

/** What a cell of the depth image shows. `low` is under the ground, but not clearly a drop. */
export const SURFACE = { none: 0, ground: 1, thing: 2, wall: 3, low: 4, drop: 5 } as const;

const TABLE_SIDE = 512;
const { flyingStepPerM } = DEPTH.occupied;

/** A flying pixel lies on an edge, at a depth between the surfaces on its two sides. */
function isFlying(depthM: Float32Array, cell: number, step: number): boolean {
  const before = depthM[cell - step] - depthM[cell];
  const after = depthM[cell + step] - depthM[cell];
  const minStepM = flyingStepPerM * depthM[cell];
  const isStep = Math.abs(before) > minStepM && Math.abs(after) > minStepM;
  // A hole counts as a nearer surface, since a stereo camera has its shadows at edges.
  return isStep && before * after < 0;
}

/** One point for each occupied cell of the grid, at the height of the highest thing in it. */
export function occupiedCells(
  groups: ArrayLike<number>[],
  { cloud, view, support, terrain }: { cloud: Cloud; view: View; support: Plane; terrain?: Terrain },
  cellM: number,
  [minM, maxM]: [number, number],
): Occupied {
  const { depthM, columns } = view.depth;
  const [nx, ny, nz] = support.normal;
  // A point at the camera's height stays in view longest as the robot comes near.
  const bestHeightM = Math.min(DEPTH.occupied.maxProbeHeightM, heightOver(support, view.fixedFromOptical.translation));
  // A table that wraps around is faster than a Map. One frame does not span it.
  const numbers = cached(view.workspace, 'cell numbers', () => new Int32Array(TABLE_SIDE ** 2));
  const keys: number[] = [];
  const perM = 1 / cellM;
  const occupied: Vec3[] = [];
  const heightsM: number[] = [];
  const rangesM: number[] = [];
  for (const cells of groups) {
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      const x = cloud[cell * 3];
      const y = cloud[cell * 3 + 1];
      const z = cloud[cell * 3 + 2];
      const heightM = nx * x + ny * y + nz * z - support.offset;
      const overGroundM = heightM - terrainHeightM(terrain, x, y);
      if (!(overGroundM > minM && overGroundM < maxM)) continue;
      const key =
        (Math.floor(x * perM + 0.5) & (TABLE_SIDE - 1)) * TABLE_SIDE + (Math.floor(y * perM + 0.5) & (TABLE_SIDE - 1));
      const known = numbers[key] - 1;
      const isBetter = known < 0 || Math.abs(heightM - bestHeightM) < Math.abs(heightsM[known] - bestHeightM);
      if (!isBetter && z <= occupied[known][2]) continue;
      if (isFlying(depthM, cell, 1) || isFlying(depthM, cell, columns)) continue;
      if (known < 0) {
        numbers[key] = occupied.push([x, y, z]);
        heightsM.push(Infinity);
        rangesM.push(0);
        keys.push(key);
      }
      const index = numbers[key] - 1;
      const point = occupied[index];
      point[2] = Math.max(point[2], z);
      if (!isBetter) continue;
      point[0] = x;
      point[1] = y;
      heightsM[index] = heightM;
      rangesM[index] = depthM[cell];
    }
  }
  for (const key of keys) numbers[key] = 0;
  return { points: occupied, heightsM: Float32Array.from(heightsM), rangesM: Float32Array.from(rangesM) };
}
