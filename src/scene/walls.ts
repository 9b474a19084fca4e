// Walls are taken out before grouping, so that what stands against one is still a thing of its own.
import { seededRandom } from '../geometry/random.ts';
import { dot, leftOf, level, minus, plus, type Vec3 } from '../geometry/rigid.ts';
import { depthNoiseM, pointAt, spread, type Cloud, type Sight } from './cloud.ts';

const SAMPLES = 300;
const TRIALS = 40;
const MOST_WALLS = 4;
const BIN_M = 0.25;
/** Longer than a sofa. */
const WALL_LENGTH_M = 3;

interface Line {
  origin: Vec3;
  along: Vec3;
  across: Vec3;
}

/** The stretches of a line that are at least three bins long, as bin numbers. */
function stretches(bins: Set<number>): Set<number> {
  const inRun = (bin: number): boolean =>
    [-2, -1, 0].some((first) => [0, 1, 2].every((i) => bins.has(bin + first + i)));
  return new Set([...bins].filter(inRun));
}

/**
 * Splits raised cells into walls, whose points are moved onto their plane, and the rest. A wall is an upright plane
 * that is longer than furniture, or that covers much of the picture and runs out of it on three sides.
 */
export function removeWalls(cloud: Cloud, sight: Sight, raised: number[]): { rest: number[]; walls: number[] } {
  const { columns, rows, depthM } = sight.depth;
  const random = seededRandom(1);
  const near = ({ origin, across }: Line, cell: number): boolean =>
    Math.abs((cloud[cell * 3] - origin[0]) * across[0] + (cloud[cell * 3 + 1] - origin[1]) * across[1]) <
    0.012 + 0.004 * depthM[cell] + 3 * depthNoiseM(depthM[cell]);
  const binOf = ({ origin, along }: Line, cell: number): number =>
    Math.floor(((cloud[cell * 3] - origin[0]) * along[0] + (cloud[cell * 3 + 1] - origin[1]) * along[1]) / BIN_M);

  function bestLine(samples: number[]): Line | undefined {
    let inliers: number[] = [];
    for (let trial = 0; trial < TRIALS; trial++) {
      const [origin, other] = [0, 1].map(() => pointAt(cloud, samples[Math.floor(random() * samples.length)]));
      const along = level(minus(other, origin));
      const line = { origin, along, across: leftOf(along) };
      const found = dot(along, along) > 0 ? samples.filter((cell) => near(line, cell)) : [];
      if (found.length > inliers.length) inliers = found;
    }
    if (inliers.length < 15) return undefined;
    const points = inliers.map((cell) => pointAt(cloud, cell));
    const origin = points.reduce<Vec3>((sum, point) => plus(sum, point, 1 / points.length), [0, 0, 0]);
    let [xx, xy, yy] = [0, 0, 0];
    for (const [x, y] of points.map((point) => minus(point, origin)))
      [xx, xy, yy] = [xx + x * x, xy + x * y, yy + y * y];
    const angle = Math.atan2(2 * xy, xx - yy) / 2;
    const along: Vec3 = [Math.cos(angle), Math.sin(angle), 0];
    return { origin, along, across: leftOf(along) };
  }

  function fillsPicture(cells: number[]): boolean {
    // A few cells in from each edge, since depth is often missing at the very border.
    const edges = [0, 0, 0, 0];
    for (const cell of cells) {
      const [column, row] = [cell % columns, Math.floor(cell / columns)];
      if (column < columns * 0.08) edges[0]++;
      if (column > columns * 0.92) edges[1]++;
      if (row < 4) edges[2]++;
      if (row >= rows - 4) edges[3]++;
    }
    return cells.length > 0.08 * columns * rows && edges.filter((count) => count > 10).length >= 3;
  }

  let rest = raised;
  const walls: number[] = [];
  let samples = spread(raised.length, SAMPLES).map((i) => raised[i]);
  for (let round = 0; round < MOST_WALLS && samples.length > 0; round++) {
    const line = bestLine(samples);
    if (!line) break;
    samples = samples.filter((cell) => !near(line, cell));
    const cells = rest.filter((cell) => near(line, cell));
    const bins = stretches(new Set(cells.map((cell) => binOf(line, cell))));
    if (bins.size * BIN_M <= WALL_LENGTH_M && !fillsPicture(cells)) continue;
    const wall = new Set(cells.filter((cell) => bins.has(binOf(line, cell))));
    rest = rest.filter((cell) => !wall.has(cell));
    for (const cell of wall) {
      const point = pointAt(cloud, cell);
      cloud.set(plus(point, line.across, -dot(minus(point, line.origin), line.across)), cell * 3);
      walls.push(cell);
    }
  }
  return { rest, walls };
}
