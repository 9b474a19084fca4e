// The keepout mask: which cells it has, and which of them the wall covers.
import { dot, footprint, heading, leftOf, minus, planarDistance } from '../../core/geometry/index.ts';
import type { Box, Vec3 } from '../../core/geometry/index.ts';

/** A grid that is aligned with its frame's axes. Nav2 ignores the rotation of an origin. */
export interface MaskArea {
  frame: string;
  cellM: number;
  width: number;
  height: number;
  corner: Vec3;
}

/** Where the robot is or must get to. A planner can neither start nor end in a closed cell. */
export interface Opening {
  centre: Vec3;
  radiusM: number;
}

/** Nav2 logs a warning for each mask, by default reads it only once a second, and then redoes all of its layers. */
const RESEND = { minPeriodMs: 500, cellsPerMs: 4000 };
const OWN = { cellM: 0.05, paddingM: 2, maxSide: 1000 };
const CLOSED = 100;
/** A background of 0 would turn the costmap's unknown space into free space. */
const UNTOUCHED = -1;

/**
 * When a mask changes, Nav2 refreshes as many cells as the mask has, counted from the costmap's own corner. So the mask
 * has the size of the costmap if that is known, and otherwise covers the wall and the route.
 */
export function areaFor(frame: string, wall: Box, route: Vec3[], costmap?: MaskArea): MaskArea {
  if (costmap?.frame === frame) return costmap;
  const points = [...footprint(wall), ...route];
  const cellM = costmap?.cellM ?? OWN.cellM;
  const [[x, width], [y, height]] = [costmap?.width, costmap?.height].map((given, axis) => {
    const reachM = Math.max(...points.map((point) => Math.abs(point[axis] - wall.centre[axis]))) + OWN.paddingM;
    const cells = Math.max(given ?? 0, Math.min(OWN.maxSide, Math.ceil((2 * reachM) / cellM)));
    return [wall.centre[axis] - (cells * cellM) / 2, cells];
  });
  return { frame, cellM, width, height, corner: [x, y, 0] };
}

/** The least time between two masks that only move a wall. */
export const resendPeriodMs = ({ width, height }: MaskArea): number =>
  Math.max(RESEND.minPeriodMs, (width * height) / RESEND.cellsPerMs);

/** -1 outside the area. */
export function cellAt(point: Vec3, { cellM, width, height, corner }: MaskArea): number {
  const x = Math.floor((point[0] - corner[0]) / cellM);
  const y = Math.floor((point[1] - corner[1]) / cellM);
  return x >= 0 && x < width && y >= 0 && y < height ? y * width + x : -1;
}

/** The indices of the cells whose centres are in the wall, and in no opening. All are given in the area's frame. */
export function cellsOf(wall: Box, { cellM, width, height, corner }: MaskArea, openings: Opening[] = []): number[] {
  const along = heading(wall.yawRad);
  // A path could slip diagonally through a thinner wall.
  const halfThicknessM = Math.max(wall.size[1] / 2, cellM);
  const [[x0, x1], [y0, y1]] = [width, height].map((count, axis) => {
    const ends = footprint(wall).map((point) => Math.floor((point[axis] - corner[axis]) / cellM));
    return [Math.max(0, Math.min(...ends) - 1), Math.min(count - 1, Math.max(...ends) + 1)];
  });
  const cells: number[] = [];
  for (let y = y0; y <= y1; y++)
    for (let x = x0; x <= x1; x++) {
      const point: Vec3 = [corner[0] + (x + 0.5) * cellM, corner[1] + (y + 0.5) * cellM, 0];
      const offset = minus(point, wall.centre);
      const isInWall =
        Math.abs(dot(offset, along)) <= wall.size[0] / 2 && Math.abs(dot(offset, leftOf(along))) <= halfThicknessM;
      // The extra cell lets an opening on the wall's centre line reach its faces.
      const isIn = ({ centre, radiusM }: Opening): boolean =>
        planarDistance(point, centre) <= Math.max(radiusM, cellM) + cellM;
      if (isInWall && !openings.some(isIn)) cells.push(y * width + x);
    }
  return cells;
}

export function maskOf({ width, height }: MaskArea, closed: number[]): Int8Array {
  const data = new Int8Array(width * height).fill(UNTOUCHED);
  for (const cell of closed) data[cell] = CLOSED;
  return data;
}
