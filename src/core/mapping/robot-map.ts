// The robot's own map, as one more source for the grid. Only the part near the robot is ever read.
import { apply, atHeight, invert, minus, planarDistance, type Vec3 } from '../geometry/index.ts';
import type { PlacedMap, RobotMap } from '../options.ts';
import { cellKey, GROUND, type GroundCells } from '../perception/index.ts';
import { MAPPING } from './thresholds.ts';

const { minOccupied, reachM, rereadM } = MAPPING.map;

/** The occupied cells round `centre` that border on others, in the grid's frame, and no closer together than `spacingM`. */
function outlinesIn({ cellM, columns, rows, cells }: RobotMap, centre: Vec3, spacingM: number): Vec3[] {
  const firstOf = (metres: number): number => Math.max(0, Math.floor((metres - reachM - rereadM) / cellM));
  const endOf = (metres: number, count: number): number => Math.min(count, (metres + reachM + rereadM) / cellM);
  const endColumn = endOf(centre[0], columns);
  const neighbours = [-1, 1, -columns, columns];
  const outlines = new Map<number, Vec3>();
  for (let row = firstOf(centre[1]); row < endOf(centre[1], rows); row++) {
    for (let column = firstOf(centre[0]); column < endColumn; column++) {
      const cell = row * columns + column;
      if (cells[cell] < minOccupied || neighbours.every((step) => cells[cell + step] >= minOccupied)) continue;
      // A coarse map's cell is a block, and its middle alone would leave gaps in a wall.
      const parts = Math.ceil(cellM / spacingM / 1.01);
      for (let part = 0; part < parts ** 2; part++) {
        const across = ((part % parts) + 0.5) / parts;
        const up = (Math.floor(part / parts) + 0.5) / parts;
        const point: Vec3 = [(column + across) * cellM, (row + up) * cellM, 0];
        outlines.set(cellKey(point, spacingM), point);
      }
    }
  }
  return [...outlines.values()];
}

/** Keeps what it has read in the map's own frame, so a jump of the localisation moves the walls at once. */
export class MapReader {
  #read?: { map: RobotMap; centre: Vec3; spacingM: number; outlines: Vec3[] };

  /** In the fixed frame, at the height of `centre`. */
  wallsNear(centre: Vec3, { map, fixedFromGrid }: PlacedMap, spacingM: number): Vec3[] {
    const inGrid = apply(invert(fixedFromGrid), centre);
    const last = this.#read;
    const isCurrent = last?.map === map && last.spacingM === spacingM && planarDistance(last.centre, inGrid) < rereadM;
    if (!isCurrent) this.#read = { map, centre: inGrid, spacingM, outlines: outlinesIn(map, inGrid, spacingM) };
    return this.#read!.outlines.map((point) => atHeight(apply(fixedFromGrid, point), centre[2]));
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
