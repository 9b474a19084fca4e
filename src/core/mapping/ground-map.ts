// What is known of the ground in each cell of a square around the robot.
import { surfaceZ, type Vec3 } from '../geometry/index.ts';
import { GROUND, type GroundCells, type Observation } from '../perception/index.ts';
import { MAPPING } from './thresholds.ts';

const { unseen: UNSEEN, blank: BLANK, seen: SEEN, missing: MISSING } = GROUND;
const SIDE = MAPPING.sideCells;

export class GroundMap implements GroundCells {
  readonly cellM: number;
  readonly side = SIDE;
  firstColumn = Infinity;
  firstRow = Infinity;
  cells = new Uint8Array(SIDE * SIDE);
  /** When each cell was last seen, on the grid's clock. */
  #seenAt = new Float32Array(SIDE * SIDE);
  #checkedAt = 0;
  /** What the newest observation shows. */
  readonly #shown = new Uint8Array(SIDE * SIDE);

  constructor(cellM: number) {
    this.cellM = cellM;
  }

  snapshot(): GroundCells {
    const { cellM, side, firstColumn, firstRow } = this;
    return { cellM, side, firstColumn, firstRow, cells: this.cells.slice() };
  }

  /** For another sensor's snapshot of the same square. A lidar shows no drop or low thing, so its floor is not `seen`. */
  fillUnseen({ cells }: GroundCells): void {
    for (let cell = 0; cell < cells.length; cell++)
      if (cells[cell] === UNSEEN) cells[cell] = this.cells[cell] === SEEN ? GROUND.mapped : this.cells[cell];
  }

  centreOn([x, y]: Vec3): void {
    const [firstColumn, firstRow] = [x, y].map((metres) => Math.round(metres / this.cellM) - SIDE / 2);
    const right = firstColumn - this.firstColumn;
    const up = firstRow - this.firstRow;
    if (Math.max(Math.abs(right), Math.abs(up)) <= MAPPING.maxOffCentreCells) return;
    const cells = new Uint8Array(SIDE * SIDE);
    const seenAt = new Float32Array(SIDE * SIDE);
    const width = SIDE - Math.abs(right);
    for (let row = Math.max(0, -up); width > 0 && row < Math.min(SIDE, SIDE - up); row++) {
      const from = (row + up) * SIDE + Math.max(0, right);
      const to = row * SIDE + Math.max(0, -right);
      cells.set(this.cells.subarray(from, from + width), to);
      seenAt.set(this.#seenAt.subarray(from, from + width), to);
    }
    this.cells = cells;
    this.#seenAt = seenAt;
    this.firstColumn = firstColumn;
    this.firstRow = firstRow;
  }

  /** A cell lives for one unit of `clock`. `isKept` says where the sensor cannot check it. */
  forget(clock: number, isKept: (x: number, y: number) => boolean): void {
    if (clock - this.#checkedAt < 1 / MAPPING.checksPerLife) return;
    this.#checkedAt = clock;
    const { cells, cellM, firstColumn, firstRow } = this;
    for (let cell = 0; cell < cells.length; cell++) {
      if (cells[cell] === UNSEEN || clock - this.#seenAt[cell] <= 1) continue;
      if (!isKept((firstColumn + (cell % SIDE)) * cellM, (firstRow + Math.floor(cell / SIDE)) * cellM))
        cells[cell] = UNSEEN;
    }
  }

  /** Returns the drops that the observation shows, and the distance from the base to the nearest ground that it could. */
  update(observation: Observation, clock: number): { drops: Vec3[]; nearestM: number } {
    const { cells, cellM, side, firstColumn, firstRow } = this;
    const shown = this.#shown.fill(GROUND.unseen);
    observation.paintGround({ cellM, side, firstColumn, firstRow, cells: shown });
    const [baseX, baseY] = observation.fixedFromBase.translation;
    const drops: Vec3[] = [];
    let nearestSquared = Infinity;
    for (let row = 0; row < SIDE; row++) {
      const y = (firstRow + row) * cellM;
      for (let cell = row * SIDE; cell < (row + 1) * SIDE; cell++) {
        const ground = shown[cell];
        if (ground === UNSEEN) continue;
        const x = (firstColumn + cell - row * SIDE) * cellM;
        if (ground >= BLANK) nearestSquared = Math.min(nearestSquared, (x - baseX) ** 2 + (y - baseY) ** 2);
        if (ground < cells[cell] && ground !== SEEN) continue;
        cells[cell] = ground;
        this.#seenAt[cell] = clock;
        if (ground === MISSING) drops.push([x, y, surfaceZ(observation.support, [x, y, 0])]);
      }
    }
    return { drops, nearestM: Math.sqrt(nearestSquared) };
  }
}
