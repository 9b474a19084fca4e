// The cost of driving through each cell of the area that a path is searched in.
import { lerp, planarDistance, plus, type Vec3 } from '../geometry/index.ts';
import { groundAt } from '../perception/index.ts';
import { pointsAround } from './obstacles.ts';
import { barriersOf, type Problem } from './problem.ts';
import { PLANNING } from './thresholds.ts';

const FAR = 1e7;
const { nearCost, groundCosts, walledBeforeFenceCost } = PLANNING.costmap;

export class Costmap {
  readonly cellM: number;
  readonly columns: number;
  readonly rows: number;
  /** The room between the robot, standing in the cell, and the nearest obstacle. */
  readonly roomM: Float32Array;
  readonly points: Vec3[];
  readonly #origin: Vec3;
  readonly #problem: Problem;
  /** 0 until it is needed, since a search visits few of the cells. */
  readonly #costs: Float32Array;

  /** It covers `inside` with a margin, at the height `z`. */
  constructor(problem: Problem, inside: Vec3[], z: number) {
    const { body, obstacles } = problem;
    const { paddingRadii, cellsPerRadius, maxCells, coarsest } = PLANNING.costmap;
    const [xs, ys] = [0, 1].map((axis) => inside.map((point) => point[axis]));
    const paddingM = paddingRadii * body.radiusM;
    const [widthM, heightM] = [xs, ys].map((values) => Math.max(...values) - Math.min(...values) + 2 * paddingM);
    const coarsestM = Math.max(coarsest.radii * body.radiusM, coarsest.leastM);
    const affordableM = Math.min(coarsestM, Math.sqrt((widthM * heightM) / maxCells));
    const cellM = (this.cellM = Math.max(body.radiusM / cellsPerRadius, affordableM));
    this.columns = Math.ceil(widthM / cellM);
    this.rows = Math.ceil(heightM / cellM);
    // The start is in the middle of a cell.
    const [x0, y0] = [xs, ys].map(
      (values) => values[0] - Math.round((values[0] - Math.min(...values) + paddingM) / cellM) * cellM,
    );
    this.#origin = [x0, y0, z];

    const isAtHeight = (bottom: number, top: number): boolean =>
      top + body.halfHeightM >= z && bottom - body.halfHeightM <= z;
    this.points = [
      ...obstacles.points.filter((point) => isAtHeight(-Infinity, point[2])),
      ...obstacles.prisms.flatMap(({ outline, bottom, top }) =>
        isAtHeight(bottom, top) ? pointsAround(outline, cellM) : [],
      ),
    ];
    this.roomM = this.#rooms(body.radiusM);
    this.#problem = problem;
    this.#costs = new Float32Array(this.roomM.length);
    this.#closeBeyondEdges(problem);
    for (const barrier of barriersOf(problem)) this.#closeLine(...barrier);
  }

  /** For each metre of driving; at least 1. Infinite on a barrier. */
  costAt(cell: number): number {
    return this.#costs[cell] || (this.#costs[cell] = this.#costOf(cell));
  }

  raiseCost(cell: number, cost: number): void {
    if (cell >= 0) this.#costs[cell] = Math.max(this.costAt(cell), cost);
  }

  /** Adds obstacles. Room beyond the margin costs nothing, so it is left as it was. */
  addPoints(points: Vec3[]): void {
    const { columns, rows, cellM, roomM } = this;
    const { body, marginM } = this.#problem;
    const reach = (body.radiusM + marginM) / cellM;
    for (const point of points) {
      const x = (point[0] - this.#origin[0]) / cellM;
      const y = (point[1] - this.#origin[1]) / cellM;
      for (let row = Math.max(0, Math.ceil(y - reach)); row < Math.min(rows, y + reach); row++) {
        for (let column = Math.max(0, Math.ceil(x - reach)); column < Math.min(columns, x + reach); column++) {
          const cell = row * columns + column;
          const leftM = Math.sqrt((column - x) * (column - x) + (row - y) * (row - y)) * cellM - body.radiusM;
          if (leftM >= roomM[cell]) continue;
          roomM[cell] = leftM;
          if (this.#costs[cell] < Infinity) this.#costs[cell] = 0;
        }
      }
    }
  }

  /** The points that were added since `roomM` was copied no longer close a cell, and still make it costly. */
  restoreRoom(roomM: Float32Array): void {
    for (let cell = 0; cell < roomM.length; cell++) if (roomM[cell] !== this.roomM[cell]) this.costAt(cell);
    this.roomM.set(roomM);
  }

  /** -1 outside the map, or on its border. */
  cellAt(x: number, y: number): number {
    const column = Math.round((x - this.#origin[0]) / this.cellM);
    const row = Math.round((y - this.#origin[1]) / this.cellM);
    return column > 0 && row > 0 && column < this.columns - 1 && row < this.rows - 1 ? row * this.columns + column : -1;
  }

  pointOf(cell: number): Vec3 {
    return plus(this.#origin, [cell % this.columns, Math.floor(cell / this.columns), 0], this.cellM);
  }

  distanceFrom(cell: number, point: Vec3): number {
    const row = (cell / this.columns) | 0;
    const dx = this.#origin[0] + (cell - row * this.columns) * this.cellM - point[0];
    const dy = this.#origin[1] + row * this.cellM - point[1];
    return Math.sqrt(dx * dx + dy * dy);
  }

  /** Two passes hand each cell's nearest point on to its neighbours, so distances are to the points, not to cells. */
  #rooms(radiusM: number): Float32Array {
    const { columns, rows, cellM } = this;
    const [x0, y0] = this.#origin;
    // In cells. Number 0 stands for no point.
    const [xs, ys] = [0, 1].map(() => new Float64Array(this.points.length + 1).fill(FAR));
    const nearest = new Int32Array(columns * rows);
    const roomM = new Float32Array(columns * rows);
    this.points.forEach((point, i) => {
      xs[i + 1] = (point[0] - x0) / cellM;
      ys[i + 1] = (point[1] - y0) / cellM;
      const cell = this.cellAt(point[0], point[1]);
      if (cell >= 0) nearest[cell] = i + 1;
    });
    for (const step of [1, -1]) {
      for (let row = step > 0 ? 1 : rows - 2; row > 0 && row < rows - 1; row += step) {
        for (let column = step > 0 ? 1 : columns - 2; column > 0 && column < columns - 1; column += step) {
          const cell = row * columns + column;
          let best = nearest[cell];
          let bestSquared = (xs[best] - column) ** 2 + (ys[best] - row) ** 2;
          for (let i = -1; i < 3; i++) {
            const other = nearest[i < 2 ? cell - step * columns + i : cell - step];
            if (other === best) continue;
            const squared = (xs[other] - column) ** 2 + (ys[other] - row) ** 2;
            if (squared >= bestSquared) continue;
            best = other;
            bestSquared = squared;
          }
          nearest[cell] = best;
          if (step < 0) roomM[cell] = Math.sqrt(bestSquared) * cellM - radiusM;
        }
      }
    }
    return roomM;
  }

  /** A drop or a wall beside the obstacle is taken to go on out of view, so the robot may pass beyond it only on seen floor. */
  #closeBeyondEdges({ fence, ground, body, maxUnseenPassM }: Problem): void {
    if (!fence || fence.isBehind || !ground) return;
    for (let outM = 0, isBeyond = false; ; outM += this.cellM / 2) {
      const [x, y] = plus(fence.from, fence.open, outM);
      const cell = this.cellAt(x, y);
      if (cell < 0) return;
      const kind = groundAt(ground, x, y);
      // A low camera does not see the top of a chair, whose own shadow is then like a wall's.
      const isWall = kind === 'walled' && outM > fence.reachM + body.radiusM;
      isBeyond = kind === 'missing' || isWall || (isBeyond && kind !== 'seen' && kind !== 'mapped');
      const isFarGuess = kind === 'unseen' && outM > maxUnseenPassM;
      if (isBeyond || isFarGuess) this.#close(cell);
    }
  }

  #closeLine(from: Vec3, to: Vec3): void {
    const lengthM = planarDistance(from, to);
    const farthestM = planarDistance(from, this.#origin) + Math.hypot(this.columns, this.rows) * this.cellM;
    let hasEntered = false;
    for (let alongM = 0; alongM < Math.min(lengthM, farthestM); alongM += this.cellM / 2) {
      const [x, y] = lerp(from, to, alongM / lengthM);
      const cell = this.cellAt(x, y);
      if (cell < 0 && hasEntered) return;
      if (cell < 0) continue;
      hasEntered = true;
      this.#close(cell);
    }
  }

  /** With two of its neighbours, or a diagonal step could slip through a line of such cells. */
  #close(cell: number): void {
    for (const offset of [0, 1, this.columns]) this.#costs[cell + offset] = Infinity;
  }

  #costOf(cell: number): number {
    const { start, marginM, ground, blindRadiusM, fence, avoidsBlank } = this.#problem;
    const { columns, cellM } = this;
    const row = (cell / columns) | 0;
    const column = cell - row * columns;
    if (column === 0 || row === 0 || column === columns - 1 || row === this.rows - 1) return Infinity;
    const x = this.#origin[0] + column * cellM;
    const y = this.#origin[1] + row * cellM;
    const pastM = fence ? (x - fence.from[0]) * fence.axis[0] + (y - fence.from[1]) * fence.axis[1] : Infinity;
    const nearness = Math.max(0, 1 - this.roomM[cell] / marginM);
    const cost = 1 + nearCost * nearness * nearness;
    const kind = ground ? groundAt(ground, x, y) : 'seen';
    if (kind === 'blank' && avoidsBlank) return Infinity;
    if (kind === 'unseen' && (x - start[0]) ** 2 + (y - start[1]) ** 2 < blindRadiusM ** 2) return cost;
    return cost + (kind === 'walled' && pastM < 0 ? walledBeforeFenceCost : groundCosts[kind]);
  }
}
