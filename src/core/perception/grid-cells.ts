// The cells of the occupancy grid, as sensors fill them in.
import type { Vec3 } from '../geometry/index.ts';
import type { SceneOptions } from './frame.ts';
import { PERCEPTION } from './thresholds.ts';

/**
 * `unseen` has never been in view. `hidden` was behind a thing, and `walled` behind a wall. `blank` gave no depth.
 * `missing` is a drop. A higher value is stronger evidence, and a lower one does not replace it.
 * `mapped` is known only from the robot's map, or from a lidar beside the camera.
 */
export const GROUND = { unseen: 0, hidden: 1, walled: 2, blank: 3, seen: 4, missing: 5, mapped: 6 } as const;
export type Ground = keyof typeof GROUND;
export const GROUNDS = Object.keys(GROUND) as Ground[];

/** The main sensor has never had it in view. */
export const isOutOfView = (ground: Ground): boolean => ground === 'unseen' || ground === 'mapped';

/** A square of ground. `cells` holds values of GROUND, row by row, from the cell with the least x and y. */
export interface GroundCells {
  readonly cellM: number;
  readonly side: number;
  /** The first cell's middle is at this many cells from the origin of the fixed frame. */
  readonly firstColumn: number;
  readonly firstRow: number;
  readonly cells: Uint8Array;
}

export function groundAt({ cellM, side, firstColumn, firstRow, cells }: GroundCells, x: number, y: number): Ground {
  const column = Math.round(x / cellM) - firstColumn;
  const row = Math.round(y / cellM) - firstRow;
  return column >= 0 && row >= 0 && column < side && row < side ? GROUNDS[cells[row * side + column]] : 'unseen';
}

export const occupiedCellM = ({ robot }: Pick<SceneOptions, 'robot'>): number =>
  Math.max(PERCEPTION.occupancy.minCellM, robot.radius / PERCEPTION.occupancy.cellsPerRobotRadius);

/** It wraps around, far beyond what is remembered, because a small integer is a much faster key. */
export const cellKey = (point: Vec3, sizeM: number): number =>
  ((Math.round(point[0] / sizeM) & 0x7fff) << 15) | (Math.round(point[1] / sizeM) & 0x7fff);

/** Which of so many equal sectors, anticlockwise from the x axis, holds a bearing. */
export const columnOf = (x: number, y: number, columns: number): number =>
  Math.floor((Math.atan2(y, x) / (2 * Math.PI) + 1) * columns) % columns;
