// Where a robot fits in a world, and how long its ways are. It shares no code with the planner.
import FlatQueue from 'flatqueue';
import type { Vec3 } from '../../core/geometry/index.ts';
import type { Body } from './body.ts';

const CELL_M = 0.1;
const STEPS = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [dx, dy, Math.hypot(dx, dy) * CELL_M]));

export class FloorPlan {
  readonly #low: number[];
  readonly #columns: number;
  readonly #rows: number;

  constructor(bodies: Body[]) {
    const [low, high] = (['low', 'high'] as const).map((end, i) =>
      [0, 1].map((axis) => [Math.min, Math.max][i](...bodies.map((body) => body[end][axis]))),
    );
    this.#low = low;
    [this.#columns, this.#rows] = high.map((metres, axis) => Math.ceil((metres - low[axis]) / CELL_M) + 1);
  }

  /** -1 outside the world. */
  cellAt(x: number, y: number): number {
    const column = Math.round((x - this.#low[0]) / CELL_M);
    const row = Math.round((y - this.#low[1]) / CELL_M);
    return column < 0 || row < 0 || column >= this.#columns || row >= this.#rows ? -1 : row * this.#columns + column;
  }

  pointOf(cell: number): Vec3 {
    return [
      this.#low[0] + (cell % this.#columns) * CELL_M,
      this.#low[1] + Math.floor(cell / this.#columns) * CELL_M,
      0,
    ];
  }

  /** 1 for each cell within `reachM` of a part of the bodies that is lower than `belowM`. */
  near(bodies: Body[], reachM: number, belowM = Infinity): Uint8Array {
    const covered = new Set<number>();
    for (const { columns } of bodies)
      for (let i = 0; i < columns.length; i += 3)
        if (columns[i + 2] < belowM) covered.add(this.cellAt(columns[i], columns[i + 1]));
    const isNear = new Uint8Array(this.#columns * this.#rows);
    const steps = Math.floor(reachM / CELL_M);
    for (const [x, y] of covered.values().map((cell) => this.pointOf(cell)))
      for (let dx = -steps; dx <= steps; dx++)
        for (let dy = -steps; dy <= steps; dy++)
          if (dx * dx + dy * dy <= (reachM / CELL_M) ** 2) isNear[this.cellAt(x + dx * CELL_M, y + dy * CELL_M)] = 1;
    return isNear;
  }

  /** The shortest way to an end, by Dijkstra's search; Infinity if it is longer than `maxM`. */
  wayM(start: Vec3, ends: Uint8Array, isClosed: (cell: number) => boolean, maxM: number): number {
    const reachedM = new Float32Array(ends.length).fill(maxM);
    const queue = new FlatQueue<number>();
    for (queue.push(this.cellAt(start[0], start[1]), 0); queue.length > 0;) {
      const soFarM = queue.peekValue()!;
      const cell = queue.pop()!;
      if (ends[cell]) return soFarM;
      const [x, y] = this.pointOf(cell);
      for (const [dx, dy, stepM] of STEPS) {
        const next = this.cellAt(x + dx * CELL_M, y + dy * CELL_M);
        if (next < 0 || soFarM + stepM >= reachedM[next] - 1e-3 || isClosed(next)) continue;
        reachedM[next] = soFarM + stepM;
        queue.push(next, soFarM + stepM);
      }
    }
    return Infinity;
  }
}
