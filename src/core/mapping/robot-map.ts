// The robot's own map, as one more source for the grid. Only the part near the robot is ever read.
import { apply, axesOf, invert, minus, planarDistance, type Vec3 } from '../geometry/index.ts';
import type { PlacedMap, RobotMap } from '../options.ts';
import { cellKey, GROUND, type GroundCells } from '../perception/index.ts';
import { MAPPING } from './thresholds.ts';

const { minOccupied, reachM, rereadM, minSpacingM } = MAPPING.map;

/** Whether any of four cells is from 64 to 127. Unknown is -1, which has its highest bit set. */
const mayHoldWall = (word: number): boolean => (word & ~(word >>> 1) & 0x40404040) !== 0;

/** Calls `visit` for each occupied cell within `radiusM` of `centre`. A fine map has millions of free cells there. */
function visitWalls(map: RobotMap, centre: Vec3, radiusM: number, visit: (column: number, row: number) => void): void {
  const { cellM, columns, rows, cells } = map;
  const words = new DataView(cells.buffer, cells.byteOffset, cells.length);
  const [x, y, radius] = [centre[0] / cellM, centre[1] / cellM, radiusM / cellM];
  for (let row = Math.max(0, Math.ceil(y - radius)); row < Math.min(rows, y + radius); row++) {
    const half = Math.sqrt(radius ** 2 - (row - y) ** 2);
    const end = Math.min(columns, Math.ceil(x + half));
    for (let column = Math.max(0, Math.floor(x - half)); column < end; column++) {
      while (column + 4 < end && !mayHoldWall(words.getUint32(row * columns + column))) column += 4;
      if (cells[row * columns + column] >= minOccupied) visit(column, row);
    }
  }
}

/** Points along the faces of the walls round `centre`, in the grid's frame, about `spacingM` apart. */
function outlinesIn(map: RobotMap, centre: Vec3, spacingM: number): Vec3[] {
  const { cellM, columns, cells } = map;
  // A coarse map's cell is a block, and its middle alone would leave gaps in a wall.
  const parts = Math.ceil(cellM / spacingM / 1.01);
  const outlines = new Map<number, Vec3>();
  function add(column: number, row: number, across: number, up: number): void {
    const point: Vec3 = [(column + (across + 0.5) / parts) * cellM, (row + (up + 0.5) / parts) * cellM, 0];
    outlines.set(cellKey(point, spacingM), point);
  }
  visitWalls(map, centre, reachM + rereadM, (column, row) => {
    const cell = row * columns + column;
    for (let part = 0; part < parts; part++) {
      if (!(cells[cell - 1] >= minOccupied)) add(column, row, 0, part);
      if (!(cells[cell + 1] >= minOccupied)) add(column, row, parts - 1, part);
      if (!(cells[cell - columns] >= minOccupied)) add(column, row, part, 0);
      if (!(cells[cell + columns] >= minOccupied)) add(column, row, part, parts - 1);
    }
  });
  return [...outlines.values()];
}

/** Keeps what it has read in the map's own frame, so a jump of the localisation moves the walls at once. */
export class MapReader {
  #read?: { map: RobotMap; centre: Vec3; spacingM: number; outlines: Vec3[] };

  /** In the fixed frame, at the height of `centre`. */
  wallsNear(centre: Vec3, { map, fixedFromGrid }: PlacedMap, cellM: number): Vec3[] {
    const spacingM = Math.max(cellM, minSpacingM);
    const inGrid = apply(invert(fixedFromGrid), centre);
    const last = this.#read;
    const isCurrent = last?.map === map && last.spacingM === spacingM && planarDistance(last.centre, inGrid) < rereadM;
    if (!isCurrent) this.#read = { map, centre: inGrid, spacingM, outlines: outlinesIn(map, inGrid, spacingM) };
    const [[xx, xy], [yx, yy]] = axesOf(fixedFromGrid);
    const [x0, y0] = fixedFromGrid.translation;
    return this.#read!.outlines.map(({ 0: x, 1: y }) => [x0 + xx * x + yx * y, y0 + xy * x + yy * y, centre[2]]);
  }
}

/** Marks the ground that the map knows, and that no sensor has shown more of than a wall's shadow. */
export function paintMapped(ground: GroundCells, { map, fixedFromGrid }: PlacedMap): void {
  const { cells, side, cellM, firstColumn, firstRow } = ground;
  const gridFromFixed = invert(fixedFromGrid);
  const inGrid = (column: number, row: number): Vec3 =>
    apply(gridFromFixed, [(firstColumn + column) * cellM, (firstRow + row) * cellM, 0]);
  const [stepX, stepY] = minus(inGrid(1, 0), inGrid(0, 0));
  for (let row = 0; row < side; row++) {
    const [x, y] = inGrid(0, row);
    for (let column = 0, cell = row * side; column < side; column++, cell++) {
      if (cells[cell] !== GROUND.unseen && cells[cell] !== GROUND.walled) continue;
      const mapColumn = Math.floor((x + column * stepX) / map.cellM);
      const mapRow = Math.floor((y + column * stepY) / map.cellM);
      const isKnown = mapColumn >= 0 && mapColumn < map.columns && map.cells[mapRow * map.columns + mapColumn] >= 0;
      if (isKnown) cells[cell] = GROUND.mapped;
    }
  }
}
