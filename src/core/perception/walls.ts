// Walls are taken out before grouping, so that what stands against one is still a thing of its own.
import { spread } from '../geometry/arrays.ts';
import { seededRandom } from '../geometry/random.ts';
import { depthNoiseM, type Cloud, type Sight } from './cloud.ts';

const SAMPLES = 300;
const TRIALS = 40;
const MIN_SAMPLES = 15;
const MAX_WALLS = 4;
const BIN_M = 0.25;
/** Longer than a sofa. */
const WALL_LENGTH_M = 3;
const MIN_PICTURE_SHARE = 0.08;

/** Seen from above: a point, and the unit vector along it. */
interface Line {
  x: number;
  y: number;
  cos: number;
  sin: number;
}

const offLine = ({ x, y, cos, sin }: Line, atX: number, atY: number): number => (atY - y) * cos - (atX - x) * sin;
const thicknessM = (depthM: number): number => 0.012 + 0.004 * depthM + 3 * depthNoiseM(depthM);

function binOf({ x, y, cos, sin }: Line, cloud: Cloud, cell: number): number {
  return Math.floor(((cloud[cell * 3] - x) * cos + (cloud[cell * 3 + 1] - y) * sin) / BIN_M);
}

function partition(cells: number[], line: Line, cloud: Cloud, depthM: Float32Array): { on: number[]; off: number[] } {
  const [on, off]: number[][] = [[], []];
  for (const cell of cells) {
    if (Math.abs(offLine(line, cloud[cell * 3], cloud[cell * 3 + 1])) < thicknessM(depthM[cell])) on.push(cell);
    else off.push(cell);
  }
  return { on, off };
}

/** By least squares. */
function lineThrough(cells: number[], cloud: Cloud): Line {
  const [x, y] = [0, 1].map((axis) => cells.reduce((sum, cell) => sum + cloud[cell * 3 + axis], 0) / cells.length);
  let xx = 0,
    xy = 0,
    yy = 0;
  for (const cell of cells) {
    xx += (cloud[cell * 3] - x) ** 2;
    xy += (cloud[cell * 3] - x) * (cloud[cell * 3 + 1] - y);
    yy += (cloud[cell * 3 + 1] - y) ** 2;
  }
  const angleRad = Math.atan2(2 * xy, xx - yy) / 2;
  return { x, y, cos: Math.cos(angleRad), sin: Math.sin(angleRad) };
}

const [xs, ys, limitsM] = [0, 1, 2].map(() => new Float64Array(SAMPLES));

/** The line with the most samples on it. */
function bestLine(samples: number[], cloud: Cloud, depthM: Float32Array, random: () => number): Line | undefined {
  for (let i = 0; i < samples.length; i++) {
    xs[i] = cloud[samples[i] * 3];
    ys[i] = cloud[samples[i] * 3 + 1];
    limitsM[i] = thicknessM(depthM[samples[i]]);
  }
  let best: Line | undefined;
  for (let trial = 0, most = MIN_SAMPLES - 1; trial < TRIALS; trial++) {
    const a = Math.floor(random() * samples.length);
    const b = Math.floor(random() * samples.length);
    const apartM = Math.sqrt((xs[b] - xs[a]) ** 2 + (ys[b] - ys[a]) ** 2);
    const line = { x: xs[a], y: ys[a], cos: (xs[b] - xs[a]) / apartM, sin: (ys[b] - ys[a]) / apartM };
    let count = 0;
    for (let i = 0; i < samples.length; i++) count += Number(Math.abs(offLine(line, xs[i], ys[i])) < limitsM[i]);
    if (count > most) [best, most] = [line, count];
  }
  return best && lineThrough(partition(samples, best, cloud, depthM).on, cloud);
}

/** The stretches of a line that are at least three bins long, as bin numbers. */
function stretches(cells: number[], line: Line, cloud: Cloud): Set<number> {
  const bins = new Set<number>();
  for (let i = 0, last = NaN; i < cells.length; i++) {
    const bin = binOf(line, cloud, cells[i]);
    if (bin !== last) bins.add((last = bin));
  }
  const inRun = (bin: number): boolean =>
    [-2, -1, 0].some((first) => [0, 1, 2].every((i) => bins.has(bin + first + i)));
  return new Set([...bins].filter(inRun));
}

function fillsPicture(cells: number[], { columns, rows }: Sight['depth']): boolean {
  if (cells.length <= MIN_PICTURE_SHARE * columns * rows) return false;
  // A few cells in from each edge, since depth is often missing at the very border.
  const edges = [0, 0, 0, 0];
  for (const cell of cells) {
    if (cell % columns < columns * 0.08) edges[0]++;
    if (cell % columns > columns * 0.92) edges[1]++;
    if (cell < 4 * columns) edges[2]++;
    if (cell >= (rows - 4) * columns) edges[3]++;
  }
  return edges.filter((count) => count > 10).length >= 3;
}

/** Whether the samples on a line leave it any chance to be a wall. Most lines are the face of a box. */
function mayBeWall(samples: number[], line: Line, cloud: Cloud, pictureShare: number): boolean {
  const bins = samples.map((cell) => binOf(line, cloud, cell));
  return (
    pictureShare > MIN_PICTURE_SHARE / 2 || (Math.max(...bins) - Math.min(...bins) + 1) * BIN_M > WALL_LENGTH_M / 2
  );
}

/**
 * Splits raised cells into walls, whose points are moved onto their plane, and the rest. A wall is an upright plane
 * that is longer than furniture, or that covers much of the picture and runs out of it on three sides.
 */
export function removeWalls(cloud: Cloud, { depth }: Sight, raised: number[]): { rest: number[]; walls: number[] } {
  const { depthM } = depth;
  const random = seededRandom(1);
  const walls: number[] = [];
  let rest = raised;
  let samples = spread(raised.length, SAMPLES).map((i) => raised[i]);
  const sharePerSample = raised.length / samples.length / depthM.length;
  for (let round = 0; round < MAX_WALLS && samples.length > 0; round++) {
    const line = bestLine(samples, cloud, depthM, random);
    if (!line) break;
    const { on, off } = partition(samples, line, cloud, depthM);
    samples = off;
    if (!mayBeWall(on, line, cloud, on.length * sharePerSample)) continue;
    const cells = partition(rest, line, cloud, depthM).on;
    const bins = stretches(cells, line, cloud);
    if (bins.size * BIN_M <= WALL_LENGTH_M && !fillsPicture(cells, depth)) continue;

    const wall = cells.filter((cell) => bins.has(binOf(line, cloud, cell)));
    const left: number[] = [];
    // Both lists are in the order of the grid.
    for (let i = 0, next = 0; i < rest.length; i++) {
      if (next < wall.length && rest[i] === wall[next]) next++;
      else left.push(rest[i]);
    }
    rest = left;
    for (const cell of wall) {
      const offM = offLine(line, cloud[cell * 3], cloud[cell * 3 + 1]);
      cloud[cell * 3] += offM * line.sin;
      cloud[cell * 3 + 1] -= offM * line.cos;
      walls.push(cell);
    }
  }
  return { rest, walls };
}
