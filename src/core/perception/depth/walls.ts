// Walls are removed before grouping, so that a thing that touches a wall is still a separate segment.
import { cached, heightOver, seededRandom, spread } from '../../geometry/index.ts';
import type { Plane, Random, Sight, Vec3 } from '../../geometry/index.ts';
import { depthNoiseM } from '../frame.ts';
import { pointAt, type Cloud } from '../segment.ts';
import { DEPTH } from './thresholds.ts';

const { ransac, thickness, minLengthM, binM, minImageShare, border, tall, maxBehindShare, bend, minViewSin } =
  DEPTH.walls;

/** Seen from above: a point on the line, and its unit direction. */
interface Line {
  x: number;
  y: number;
  cos: number;
  sin: number;
}

/** The cells of walls, and the others. */
type Split = { walls: number[]; rest: number[] };

const offLine = ({ x, y, cos, sin }: Line, atX: number, atY: number): number => (atY - y) * cos - (atX - x) * sin;
const thicknessM = (depthM: number): number =>
  thickness.baseM + thickness.perM * depthM + thickness.sigmas * depthNoiseM(depthM);

const binOf = ({ x, y, cos, sin }: Line, cloud: Cloud, cell: number): number =>
  Math.floor(((cloud[cell * 3] - x) * cos + (cloud[cell * 3 + 1] - y) * sin) / binM);

function partition(cells: number[], line: Line, cloud: Cloud, depthM: Float32Array): { on: number[]; off: number[] } {
  const on: number[] = [];
  const off: number[] = [];
  for (const cell of cells) {
    if (Math.abs(offLine(line, cloud[cell * 3], cloud[cell * 3 + 1])) < thicknessM(depthM[cell])) on.push(cell);
    else off.push(cell);
  }
  return { on, off };
}

/** By least squares. */
function lineThrough(cells: number[], cloud: Cloud): Line {
  const [x, y] = [0, 1].map((axis) => cells.reduce((sum, cell) => sum + cloud[cell * 3 + axis], 0) / cells.length);
  let xx = 0;
  let xy = 0;
  let yy = 0;
  for (const cell of cells) {
    xx += (cloud[cell * 3] - x) ** 2;
    xy += (cloud[cell * 3] - x) * (cloud[cell * 3 + 1] - y);
    yy += (cloud[cell * 3 + 1] - y) ** 2;
  }
  const angleRad = Math.atan2(2 * xy, xx - yy) / 2;
  return { x, y, cos: Math.cos(angleRad), sin: Math.sin(angleRad) };
}

/** The line with the most samples on it. */
function bestLine(samples: number[], cloud: Cloud, { depth, workspace }: Sight, random: Random): Line | undefined {
  const [xs, ys, limitsM] = cached(workspace, 'line fit', () => [0, 1, 2].map(() => new Float64Array(ransac.samples)));
  for (let i = 0; i < samples.length; i++) {
    xs[i] = cloud[samples[i] * 3];
    ys[i] = cloud[samples[i] * 3 + 1];
    limitsM[i] = thicknessM(depth.depthM[samples[i]]);
  }
  let best: Line | undefined;
  for (let trial = 0, maxCount = ransac.minInliers - 1; trial < ransac.trials; trial++) {
    const a = Math.floor(random() * samples.length);
    const b = Math.floor(random() * samples.length);
    const apartM = Math.sqrt((xs[b] - xs[a]) ** 2 + (ys[b] - ys[a]) ** 2);
    const line = { x: xs[a], y: ys[a], cos: (xs[b] - xs[a]) / apartM, sin: (ys[b] - ys[a]) / apartM };
    let count = 0;
    for (let i = 0; i < samples.length; i++) count += Number(Math.abs(offLine(line, xs[i], ys[i])) < limitsM[i]);
    if (count > maxCount) {
      best = line;
      maxCount = count;
    }
  }
  return best && lineThrough(partition(samples, best, cloud, depth.depthM).on, cloud);
}

/** The occupied bins along a line that are in a run of at least three. */
function binsInRuns(cells: number[], line: Line, cloud: Cloud): Set<number> {
  const bins = new Set<number>();
  for (let i = 0, last = NaN; i < cells.length; i++) {
    const bin = binOf(line, cloud, cells[i]);
    if (bin !== last) bins.add((last = bin));
  }
  const isInRun = (bin: number): boolean =>
    [-2, -1, 0].some((first) => [0, 1, 2].every((i) => bins.has(bin + first + i)));
  return new Set([...bins].filter(isInRun));
}

/** Each of `cells` stands for `times` cells. */
function fillsImage(cells: number[], times: number, { columns, rows }: Sight['depth']): boolean {
  if (cells.length * times <= minImageShare * columns * rows) return false;
  const edges = [0, 0, 0, 0];
  for (const cell of cells) {
    if (cell % columns < columns * border.widthShare) edges[0]++;
    if (cell % columns > columns * (1 - border.widthShare)) edges[1]++;
    if (cell < border.rows * columns) edges[2]++;
    if (cell >= (rows - border.rows) * columns) edges[3]++;
  }
  return edges.filter((count) => count * times > border.minCells).length >= 3;
}

/** Whether the camera sees through the line between the ends of the samples that are `on` it. */
function isSeenThrough(
  line: Line,
  on: number[],
  all: number[],
  cloud: Cloud,
  { depth, fixedFromOptical }: Sight,
): boolean {
  const [eyeX, eyeY] = fixedFromOptical.translation;
  const eyeM = offLine(line, eyeX, eyeY);
  // Where the ray through a cell crosses the line, along the line.
  function crossingM(cell: number): number {
    const x = cloud[cell * 3] - eyeX;
    const y = cloud[cell * 3 + 1] - eyeY;
    return ((x * line.cos + y * line.sin) * eyeM) / (eyeM - offLine(line, x + eyeX, y + eyeY));
  }
  const ends = on.map(crossingM);
  const fromM = Math.min(...ends);
  const toM = Math.max(...ends);
  const behind = all.filter((cell) => {
    const behindM = -Math.sign(eyeM) * offLine(line, cloud[cell * 3], cloud[cell * 3 + 1]);
    return behindM > 3 * thicknessM(depth.depthM[cell]) && crossingM(cell) > fromM && crossingM(cell) < toM;
  });
  return behind.length > maxBehindShare * on.length;
}

/** A depth camera bends a wall, so a surface that is near to it and parallel with it is the wall too. */
function isParallel(cell: number, line: Line, cloud: Cloud, { depth: { columns, depthM } }: Sight): boolean {
  const offM = offLine(line, cloud[cell * 3], cloud[cell * 3 + 1]);
  const limitM = thicknessM(depthM[cell]);
  const isLevelWith = (step: number): boolean =>
    Math.abs(offLine(line, cloud[(cell + step) * 3], cloud[(cell + step) * 3 + 1]) - offM) < bend.stepShare * limitM;
  const { cells } = bend;
  return (isLevelWith(cells) || isLevelWith(-cells)) && (isLevelWith(cells * columns) || isLevelWith(-cells * columns));
}

/** Moves the wall's cells from `rest` to `walls`, and their points onto its plane. */
function takeWall({ walls, rest: cells }: Split, line: Line, bins: Set<number>, cloud: Cloud, sight: Sight): Split {
  const { depthM } = sight.depth;
  const rest: number[] = [];
  const flat: number[] = [];
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    const offM = Math.abs(offLine(line, cloud[cell * 3], cloud[cell * 3 + 1]));
    const limitM = thicknessM(depthM[cell]);
    if (offM > bend.maxThicknesses * limitM || !bins.has(binOf(line, cloud, cell))) rest.push(cell);
    else if (offM < limitM) flat.push(cell);
    else (isParallel(cell, line, cloud, sight) ? walls : rest).push(cell);
  }
  for (let i = 0; i < flat.length; i++) {
    const at = flat[i] * 3;
    const offM = offLine(line, cloud[at], cloud[at + 1]);
    cloud[at] += offM * line.sin;
    cloud[at + 1] -= offM * line.cos;
    walls.push(flat[i]);
  }
  return { walls, rest };
}

/** Such a line joins things that only stand behind one another. */
function isEdgeOn(line: Line, [x, y]: Vec3): boolean {
  return Math.abs(offLine(line, x, y)) < minViewSin * Math.hypot(line.x - x, line.y - y);
}

/** A quick test on the samples alone, since most lines are only the face of a box. */
function mayBeWall(samples: number[], line: Line, cloud: Cloud, imageShare: number): boolean {
  const bins = samples.map((cell) => binOf(line, cloud, cell));
  return imageShare > minImageShare / 2 || (Math.max(...bins) - Math.min(...bins) + 1) * binM > minLengthM / 2;
}

/**
 * Splits raised cells into walls, whose points are moved onto their plane, and the rest. A wall is an upright plane
 * that is longer or higher than furniture, or that covers much of the image and touches three of its borders.
 */
export function removeWalls(cloud: Cloud, sight: Sight, raised: number[], ground: Plane): Split {
  const { depthM } = sight.depth;
  const eye = sight.fixedFromOptical.translation;
  const random = seededRandom(1);
  let split: Split = { walls: [], rest: raised };
  const allSamples = spread(raised.length, ransac.samples).map((i) => raised[i]);
  let samples = allSamples;
  const checked = spread(raised.length, ransac.checkedCells).map((i) => raised[i]);
  const sharePerSample = raised.length / samples.length / depthM.length;
  for (let round = 0; round < ransac.maxWalls && samples.length > 0; round++) {
    const line = bestLine(samples, cloud, sight, random);
    if (!line) break;
    const { on, off } = partition(samples, line, cloud, depthM);
    samples = off;
    if (isEdgeOn(line, eye) || !mayBeWall(on, line, cloud, on.length * sharePerSample)) continue;
    const cells = partition(checked, line, cloud, depthM).on;
    const bins = binsInRuns(cells, line, cloud);
    const isHigh = (cell: number): boolean => heightOver(ground, pointAt(cloud, cell)) > tall.minHeightM;
    const isLarge = (): boolean =>
      (bins.size * binM > tall.minLengthM && on.some(isHigh)) ||
      fillsImage(cells, raised.length / checked.length, sight.depth);
    if ((bins.size * binM <= minLengthM && !isLarge()) || isSeenThrough(line, on, allSamples, cloud, sight)) continue;

    split = takeWall(split, line, bins, cloud, sight);
  }
  return split;
}
