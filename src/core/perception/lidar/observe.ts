// A lidar's sweep as an Observation. Its cells are the sweep's occupied points.
import { atHeight, convexHull, enclose, level, minus, once, planarDistance, plus } from '../../geometry/index.ts';
import { dot, spanOf, unit, UP, yawOf } from '../../geometry/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import type { SceneOptions } from '../frame.ts';
import { columnOf, GROUND, occupiedCellM, type GroundCells } from '../grid-cells.ts';
import { emptyObservation, type Observation, type Probe, type Ranges, type Slack } from '../observation.ts';
import { segmentOfBox, withUnseenSide, type Segment } from '../segment.ts';
import { PERCEPTION } from '../thresholds.ts';
import { measureByLidar } from './measure.ts';
import { clustersOf, floorZAt, passOf, seesThrough, type Sweep } from './sweep.ts';
import { tableTops } from './table-tops.ts';
import { LIDAR } from './thresholds.ts';

const { minPoints, errorM } = LIDAR.things;

/** For each bearing of the range image: the nearest point that covers it, or -1. */
function nearestCellsOf({ occupied, origin, freeM }: Sweep, cellM: number): Int32Array {
  const columns = freeM.length;
  const cells = new Int32Array(columns).fill(-1);
  const rangesM = occupied.map((point) => planarDistance(point, origin));
  for (const [cell, [x, y]] of occupied.entries()) {
    const middle = columnOf(x - origin[0], y - origin[1], columns);
    const reach = Math.ceil((Math.atan(cellM / rangesM[cell]) * columns) / (2 * Math.PI));
    for (let offset = -reach; offset <= reach; offset++) {
      const column = (middle + offset + columns) % columns;
      if (cells[column] < 0 || rangesM[cell] < rangesM[cells[column]]) cells[column] = cell;
    }
  }
  return cells;
}

function rangesOf(sweep: Sweep, cellM: number): Ranges {
  const { stampNs, origin, occupied, freeM, fixedFromBase } = sweep;
  const nearestCells = once(() => nearestCellsOf(sweep, cellM));
  function probe({ angleRad = 0, rangeShare = 0 }: Slack = {}): Probe {
    const asideColumns = Math.ceil((angleRad * freeM.length) / (2 * Math.PI));
    const columns = Math.max(1, Math.min(LIDAR.maxSlackColumns, asideColumns));
    return {
      cell: -1,
      shows(this: { cell: number }, point) {
        this.cell = nearestCells()[columnOf(point[0] - origin[0], point[1] - origin[1], freeM.length)];
        const marginM = LIDAR.pass.beyondM + rangeShare * planarDistance(point, origin);
        return this.cell >= 0 && planarDistance(occupied[this.cell], point) < marginM;
      },
      test(point) {
        const pass = passOf(sweep, point, columns);
        return pass !== 'empty' && this.shows(point) ? 'filled' : pass;
      },
    };
  }
  return { stampNs, fixedFromSensor: { ...fixedFromBase, translation: origin }, cellCount: occupied.length, probe };
}

function segmentOf(cells: number[], sweep: Sweep): Segment {
  const { occupied, origin } = sweep;
  const points = cells.map((cell) => occupied[cell]);
  const floorZ = floorZAt(sweep, points[0]);
  const topZ = Math.max(floorZ + errorM, ...points.map((point) => point[2]));
  const seen = enclose(points, yawOf(level(minus(points[0], origin))), floorZ, topZ);
  return {
    ...segmentOfBox(withUnseenSide(seen, atHeight(origin, floorZ)), errorM),
    cells: Int32Array.from(cells),
    points: Float64Array.from(points.flat()),
    centroid: points.reduce((sum, point) => plus(sum, point, 1 / points.length), [0, 0, 0]),
    outline: convexHull(points),
    isFragment: cells.length < minPoints,
  };
}

/** The ground under the beams counts as seen, and what is beyond their ends as hidden. */
function paintBeams({ cells, side, cellM, firstColumn, firstRow }: GroundCells, sweep: Sweep): void {
  const { origin, freeM } = sweep;
  const x0 = origin[0] / cellM - firstColumn + 0.5;
  const y0 = origin[1] / cellM - firstRow + 0.5;
  const reach = PERCEPTION.maxGroundRangeM / cellM;
  // Enough rays to leave no cell out at the far end.
  const rays = Math.ceil(2.4 * Math.PI * reach);
  for (let ray = 0; ray < rays; ray++) {
    const free = freeM[Math.floor((ray / rays) * freeM.length)] / cellM;
    const cos = Math.cos((2 * Math.PI * ray) / rays);
    const sin = Math.sin((2 * Math.PI * ray) / rays);
    for (let step = 0; free > 0 && step < reach; step++) {
      const column = (x0 + step * cos) | 0;
      const cell = ((y0 + step * sin) | 0) * side + column;
      if (column < 0 || column >= side || cells[cell] === GROUND.seen) continue;
      cells[cell] = step < free ? GROUND.seen : GROUND.hidden;
    }
  }
  // A lidar on the robot's nose does not look back at the floor that the robot stands on.
  const base = sweep.fixedFromBase.translation;
  const middle = (Math.round(base[1] / cellM) - firstRow) * side + Math.round(base[0] / cellM) - firstColumn;
  const radius = Math.round(Math.min(planarDistance(origin, base), LIDAR.maxUnderRobotM) / cellM);
  for (let up = -radius; up <= radius; up++) {
    const half = Math.floor(Math.sqrt(radius ** 2 - up ** 2));
    cells.fill(GROUND.seen, middle + up * side - half, middle + up * side + half + 1);
  }
}

export function observeSweep(sweep: Sweep, options: SceneOptions): Observation {
  const { occupied, origin, floorZ, stepRad } = sweep;
  const ranges = rangesOf(sweep, occupiedCellM(options));
  const empty = emptyObservation(sweep.stampNs, ranges.fixedFromSensor, sweep.fixedFromBase);
  const normal = unit(minus(UP, sweep.gradient));
  const support = { ...empty.support, normal, offset: dot(normal, atHeight(origin, floorZ)) };
  const cellOf = new Map(occupied.map((point, cell) => [point, cell]));
  const cellsOf = (points: Vec3[]): number[] => points.map((point) => cellOf.get(point)!);
  const isThing = (points: Vec3[]): boolean => spanOf(enclose(points, 0, 0, 0)) < PERCEPTION.maxPersonSpanM;
  return {
    ...empty,
    ranges,
    support,
    caveat: stepRad ? 'What is above or below the scan is avoided only if it is named.' : '',
    segments: sweep.clusters.filter(isThing).map((points) => segmentOf(cellsOf(points), sweep)),
    minThingM: LIDAR.things.minSizeM,
    cloud: once(() => Float64Array.from(occupied.flat())),
    connect(cells, minCells) {
      const points = cells.map((cell) => occupied[cell]);
      const clusters = clustersOf(points, origin).filter(({ length }) => length >= minCells);
      return clusters.sort((a, b) => b.length - a.length).map((cluster) => ({ cells: cellsOf(cluster), cut: false }));
    },
    describe: ({ cells }) => segmentOf(cells, sweep),
    occupied: {
      points: occupied,
      heightsM: Float32Array.from(occupied, (point) => point[2] - floorZAt(sweep, point)),
      rangesM: Float32Array.from(occupied, (point) => planarDistance(point, origin)),
    },
    clears: (point) => seesThrough(sweep, point),
    paintGround: (ground) => paintBeams(ground, sweep),
    inferred: tableTops(sweep, options),
    measure: (region, others, { frame }) =>
      measureByLidar(region, others, { sight: frame, sweep, floor: support, maxRangeM: options.depth.max_range }),
    whyUnmeasured: 'the lidar does not reach it, and its bottom edge is hidden or too far away',
  };
}
