// What is known of the ground in each cell of a square around the robot.
import { projectRay, rayOf, type Camera, type Pixel } from '../geometry/camera.ts';
import { planarDistance } from '../geometry/planar.ts';
import { apply, atHeight, invert, minus, type Vec3 } from '../geometry/rigid.ts';
import type { View } from '../perception/frame.ts';
import { surfaceZ, type Plane } from '../perception/plane.ts';
import { SURFACE } from '../perception/scan.ts';
import type { Sweep } from '../perception/sweep.ts';
import { PERCEPTION } from '../perception/thresholds.ts';
import { MAPPING } from './thresholds.ts';

/**
 * `unseen` has never been in view. `hidden` was behind a thing, and `walled` behind a wall. `blank` gave no depth.
 * `missing` is a drop. A later value in this list is stronger evidence, and an earlier one does not replace it.
 */
export const GROUNDS = ['unseen', 'hidden', 'walled', 'blank', 'seen', 'missing'] as const;
export type Ground = (typeof GROUNDS)[number];

const [UNSEEN, HIDDEN, WALLED, BLANK, SEEN, MISSING] = GROUNDS.keys();
const SIDE = MAPPING.sideCells;

/** The map at one time. `cells` holds indices into GROUNDS, row by row, from the cell with the least x and y. */
export interface GroundCells {
  readonly cellM: number;
  readonly side: number;
  /** The first cell's middle is at this many cells from the origin of the fixed frame. */
  readonly firstColumn: number;
  readonly firstRow: number;
  readonly cells: Uint8Array;
}

export function groundIndexAt(
  { cellM, side, firstColumn, firstRow, cells }: GroundCells,
  x: number,
  y: number,
): number {
  const column = Math.round(x / cellM) - firstColumn;
  const row = Math.round(y / cellM) - firstRow;
  return column >= 0 && row >= 0 && column < side && row < side ? cells[row * side + column] : UNSEEN;
}

/** The four planes that bound the view, a little outside it. None for a lens that is too wide to be bounded so. */
function edgesOf(camera: Camera): [number, number][] {
  const rays = [0, 0.5, 1].flatMap((u) => [0, 0.5, 1].map((v) => rayOf(camera, u * camera.width, v * camera.height)));
  const [x, y] = [0, 1].map((axis) => 0.98 / Math.max(...rays.map((ray) => Math.abs(ray[axis]))));
  return Number.isFinite(x + y)
    ? [
        [x, 0],
        [-x, 0],
        [0, y],
        [0, -y],
      ]
    : [];
}

export class GroundMap implements GroundCells {
  readonly cellM: number;
  readonly side = SIDE;
  firstColumn = Infinity;
  firstRow = Infinity;
  cells = new Uint8Array(SIDE * SIDE);
  /** When each cell was last seen, on the grid's clock. */
  #seenAt = new Float32Array(SIDE * SIDE);
  #sweptAt = 0;

  constructor(cellM: number) {
    this.cellM = cellM;
  }

  snapshot(): GroundCells {
    const { cellM, side, firstColumn, firstRow } = this;
    return { cellM, side, firstColumn, firstRow, cells: this.cells.slice() };
  }

  centreOn([x, y]: Vec3): void {
    const [firstColumn, firstRow] = [x, y].map((metres) => Math.round(metres / this.cellM) - SIDE / 2);
    const [right, up] = [firstColumn - this.firstColumn, firstRow - this.firstRow];
    if (Math.max(Math.abs(right), Math.abs(up)) <= MAPPING.maxOffCentreCells) return;
    const [cells, seenAt] = [new Uint8Array(SIDE * SIDE), new Float32Array(SIDE * SIDE)];
    const width = SIDE - Math.abs(right);
    for (let row = Math.max(0, -up); width > 0 && row < Math.min(SIDE, SIDE - up); row++) {
      const [from, to] = [(row + up) * SIDE + Math.max(0, right), row * SIDE + Math.max(0, -right)];
      cells.set(this.cells.subarray(from, from + width), to);
      seenAt.set(this.#seenAt.subarray(from, from + width), to);
    }
    [this.cells, this.#seenAt, this.firstColumn, this.firstRow] = [cells, seenAt, firstColumn, firstRow];
  }

  /** A cell lives for one unit of `clock`. `isKept` says where the camera cannot check it. */
  forget(clock: number, isKept: (x: number, y: number) => boolean): void {
    if (clock - this.#sweptAt < 1 / MAPPING.sweeps) return;
    this.#sweptAt = clock;
    const { cells, cellM, firstColumn, firstRow } = this;
    for (let cell = 0; cell < cells.length; cell++) {
      if (cells[cell] === UNSEEN || clock - this.#seenAt[cell] <= 1) continue;
      if (!isKept((firstColumn + (cell % SIDE)) * cellM, (firstRow + Math.floor(cell / SIDE)) * cellM))
        cells[cell] = UNSEEN;
    }
  }

  /** The ground under a lidar's beams counts as seen, and what is beyond their ends as hidden. */
  observeRays({ origin, freeM, fixedFromBase }: Sweep, clock: number): void {
    const { cells, cellM } = this;
    const [x0, y0] = [origin[0] / cellM - this.firstColumn + 0.5, origin[1] / cellM - this.firstRow + 0.5];
    const reach = MAPPING.maxGroundRangeM / cellM;
    // Enough rays to leave no cell out at the far end.
    const rays = Math.ceil(2.4 * Math.PI * reach);
    for (let ray = 0; ray < rays; ray++) {
      const free = freeM[Math.floor((ray / rays) * freeM.length)] / cellM;
      const [cos, sin] = [Math.cos((2 * Math.PI * ray) / rays), Math.sin((2 * Math.PI * ray) / rays)];
      for (let step = 0; free > 0 && step < reach; step++) {
        const column = (x0 + step * cos) | 0;
        const cell = ((y0 + step * sin) | 0) * SIDE + column;
        if (column < 0 || column >= SIDE || (step >= free && cells[cell] > HIDDEN)) continue;
        cells[cell] = step < free ? SEEN : HIDDEN;
        this.#seenAt[cell] = clock;
      }
    }
    // A lidar on the robot's nose does not look back at the floor that the robot stands on.
    this.#markSeen(fixedFromBase.translation, planarDistance(origin, fixedFromBase.translation), clock);
  }

  #markSeen([x, y]: Vec3, radiusM: number, clock: number): void {
    const middle = (Math.round(y / this.cellM) - this.firstRow) * SIDE + Math.round(x / this.cellM) - this.firstColumn;
    const radius = Math.round(Math.min(radiusM, MAPPING.minBlindRadiusM) / this.cellM);
    for (let up = -radius; up <= radius; up++) {
      const half = Math.floor(Math.sqrt(radius ** 2 - up ** 2));
      this.cells.fill(SEEN, middle + up * SIDE - half, middle + up * SIDE + half + 1);
      this.#seenAt.fill(clock, middle + up * SIDE - half, middle + up * SIDE + half + 1);
    }
  }

  /** Looks up each cell's piece of ground in the image. `nearestM` is from the base to the nearest that it could show. */
  observe(view: View, support: Plane, surfaces: Uint8Array, clock: number): { drops: Vec3[]; nearestM: number } {
    const { cells, cellM, firstColumn, firstRow } = this;
    const { camera } = view;
    const { columns, rows, stride, depthM } = view.depth;
    const neighbours = [-columns, -1, 1, columns];
    const opticalFromFixed = invert(view.fixedFromOptical);
    const pointOf = (column: number, row: number): Vec3 => {
      const point: Vec3 = [(firstColumn + column) * cellM, (firstRow + row) * cellM, 0];
      return atHeight(point, surfaceZ(support, point));
    };
    const [stepX, stepY, stepZ] = minus(apply(opticalFromFixed, pointOf(1, 0)), apply(opticalFromFixed, pointOf(0, 0)));
    const [eyeX, eyeY] = view.fixedFromOptical.translation;
    const [eyeColumn, eyeRow, reach] = [
      eyeX / cellM - firstColumn,
      eyeY / cellM - firstRow,
      MAPPING.maxGroundRangeM / cellM,
    ];
    const [baseX, baseY] = view.fixedFromBase.translation;
    const [baseColumn, baseRow] = [baseX / cellM - firstColumn, baseY / cellM - firstRow];
    let nearestSquared = Infinity;
    const edges = edgesOf(camera);
    const border = MAPPING.borderShare * columns;
    const [pixel, drops]: [Pixel, Vec3[]] = [[0.5, 0.5], []];

    for (let row = Math.max(0, Math.ceil(eyeRow - reach)); row < Math.min(SIDE, eyeRow + reach); row++) {
      const half = Math.sqrt(reach ** 2 - (row - eyeRow) ** 2);
      const [x0, y0, z0] = apply(opticalFromFixed, pointOf(0, row));
      let [first, last] = [Math.max(0, eyeColumn - half), Math.min(SIDE - 1, eyeColumn + half)];
      for (const [a, b] of edges) {
        // In view where a x + b y < z, which is linear along the row.
        const [atFirst, perColumn] = [a * x0 + b * y0 - z0, a * stepX + b * stepY - stepZ];
        if (perColumn > 0) last = Math.min(last, -atFirst / perColumn);
        else if (perColumn < 0) first = Math.max(first, -atFirst / perColumn);
      }
      for (let column = Math.ceil(first); column <= last; column++) {
        const z = z0 + column * stepZ;
        if (z <= 0 || !projectRay(camera, (x0 + column * stepX) / z, (y0 + column * stepY) / z, pixel)) continue;
        const u = Math.round(pixel[0] / stride);
        const v = Math.round(pixel[1] / stride);
        if (!(u >= 0 && v >= 0 && u < columns && v < rows)) continue;
        let at = v * columns + u;
        // The foot of a thing looks like ground, so ground behind a neighbouring pixel's thing is not seen.
        for (let i = 0; i < 4 && surfaces[at] === SURFACE.ground; i++) {
          const other = at + neighbours[i];
          if (surfaces[other] > SURFACE.ground && surfaces[other] <= SURFACE.wall && depthM[other] < z) at = other;
        }
        const surface = surfaces[at];
        let ground = surface === SURFACE.ground ? SEEN : surface === SURFACE.wall ? WALLED : HIDDEN;
        if (surface === SURFACE.drop && z < PERCEPTION.ground.drop.maxRangeM) ground = MISSING;
        if (surface === SURFACE.none && z > PERCEPTION.probe.minRangeM && u > border && u < columns - border)
          ground = BLANK;
        if (ground >= BLANK)
          nearestSquared = Math.min(nearestSquared, (column - baseColumn) ** 2 + (row - baseRow) ** 2);
        const cell = row * SIDE + column;
        if (ground < cells[cell] && ground !== SEEN) continue;
        cells[cell] = ground;
        this.#seenAt[cell] = clock;
        if (ground === MISSING) drops.push(pointOf(column, row));
      }
    }
    return { drops, nearestM: Math.sqrt(nearestSquared) * cellM };
  }
}
