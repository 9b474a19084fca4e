// One turn of a 2D or 3D lidar, in the fixed frame: where things are, and how far each beam went.
import { planarDistance } from '../geometry/planar.ts';
import type { Rigid, Vec3 } from '../geometry/rigid.ts';
import { cellKey, occupiedCellM, type SceneOptions } from './perceive.ts';
import { PERCEPTION } from './thresholds.ts';

/** What a lidar measured. Each has x, y and z from `origin`, along the axes of the fixed frame. */
export interface Beams {
  stampNs: bigint;
  origin: Vec3;
  fixedFromBase: Rigid;
  hits: Float32Array;
  /** The ends of beams that met nothing. */
  misses?: Float32Array;
  /** For a 2D lidar: the angle between its beams. */
  stepRad?: number;
}

export interface Sweep extends Omit<Beams, 'misses'> {
  floorZ: number;
  /** One point for each occupied cell: the one nearest to the lidar's height, which is easiest to see again. */
  occupied: Vec3[];
  /** The same points, in groups that are linked. */
  clusters: Vec3[][];
  /** For each bearing, the distance from above up to which it is free; 0 if there was no beam. */
  freeM: Float32Array;
  /** The same for each row of elevation, from straight down, and the slope of that beam. */
  rangesM: Float32Array;
  slopes: Float32Array;
}

const { bearings, rowRad, minHeight, floor, pass, link } = PERCEPTION.sweep;
const ROWS = Math.ceil(Math.PI / rowRad) + 1;

/** The range image has no more columns than the lidar has beams, or some would be empty. */
const columnsOf = ({ stepRad }: Pick<Beams, 'stepRad'>): number =>
  stepRad ? Math.max(8, Math.min(bearings, Math.floor((2 * Math.PI) / stepRad / 1.05))) : bearings / 2;
export const columnOf = (x: number, y: number, columns: number): number =>
  Math.floor((Math.atan2(y, x) / (2 * Math.PI) + 1) * columns) % columns;
/** The sine of the elevation serves for the angle, since beams are nearly level. */
const rowOf = (z: number, planarM: number): number =>
  Math.round((z / Math.sqrt(z * z + planarM * planarM) + Math.PI / 2) / rowRad);

/** The commonest height near the base's, if enough points have it. */
function floorOf({ hits, origin, fixedFromBase, stepRad }: Beams): number {
  const baseZ = fixedFromBase.translation[2];
  if (stepRad) return baseZ;
  const { min, max } = PERCEPTION.support.baseHeightM;
  const counts = new Int32Array(Math.ceil((max - min) / floor.binM));
  let sampled = 0;
  for (let at = 0; at < hits.length; at += 3 * 7, sampled++)
    if (hits[at] ** 2 + hits[at + 1] ** 2 < floor.maxRangeM ** 2)
      counts[Math.floor((hits[at + 2] + origin[2] - baseZ + max) / floor.binM)]++;
  const most = Math.max(...counts);
  return most > floor.minShare * sampled ? baseZ - max + (counts.indexOf(most) + 0.5) * floor.binM : baseZ;
}

export function sweepOf(beams: Beams, options: SceneOptions): Sweep {
  const { misses = new Float32Array(), ...kept } = beams;
  const { hits, origin, stepRad } = beams;
  const { radius, height } = options.robot;
  const [columns, cellM, floorZ, maxM] = [
    columnsOf(beams),
    occupiedCellM(options),
    floorOf(beams),
    options.depth.max_range,
  ];
  const [baseX, baseY] = [0, 1].map((axis) => beams.fixedFromBase.translation[axis] - origin[axis]);
  const [rangesM, slopes] = [new Float32Array(columns * ROWS), new Float32Array(columns * ROWS)];
  const [nearestM, farthestM] = [new Float32Array(columns).fill(Infinity), new Float32Array(columns)];
  const cells = new Map<number, Vec3>();
  const point: Vec3 = [0.5, 0.5, 0.5];
  for (const ends of [hits, misses]) {
    for (let at = 0; at < ends.length; at += 3) {
      const x = ends[at];
      const y = ends[at + 1];
      const z = ends[at + 2];
      // The robot's own mast is no obstacle, and says nothing about what is behind it.
      if ((x - baseX) ** 2 + (y - baseY) ** 2 < radius * radius) continue;
      const planarM = Math.sqrt(x * x + y * y);
      const column = columnOf(x, y, columns);
      const index = rowOf(z, planarM) * columns + column;
      if (rangesM[index] === 0 || planarM < rangesM[index]) {
        rangesM[index] = planarM;
        slopes[index] = z / planarM;
      }
      if (planarM > farthestM[column]) farthestM[column] = planarM;
      const heightM = z + origin[2] - floorZ;
      // A level 2D lidar cannot see the floor, and may be at or below `base_link`.
      const isFloor = stepRad
        ? heightM < minHeight.baseM && z < -minHeight.baseM
        : heightM < minHeight.baseM + minHeight.perM * planarM;
      if (ends === misses || planarM > maxM || isFloor || (heightM > height && !stepRad)) continue;
      if (planarM < nearestM[column]) nearestM[column] = planarM;
      point[0] = x + origin[0];
      point[1] = y + origin[1];
      const key = cellKey(point, cellM);
      const known = cells.get(key);
      if (!known || Math.abs(z) < Math.abs(known[2] - origin[2])) cells.set(key, [point[0], point[1], z + origin[2]]);
    }
  }
  const freeM = nearestM.map((metres, column) => Math.min(metres, farthestM[column], maxM));
  const occupied = [...cells.values()];
  return { ...kept, floorZ, occupied, clusters: clustersOf(occupied, origin), freeM, rangesM, slopes };
}

/** A lidar that is covered or has failed must not pass for one in an empty room. */
export const isBlind = ({ freeM }: Sweep): boolean =>
  freeM.filter((metres) => metres > 0).length < PERCEPTION.minDepthShare * freeM.length;

/** Whether the beams on both sides of a point went past it, at its height. */
export function seesThrough({ origin, freeM, rangesM, slopes }: Sweep, point: Vec3): boolean {
  const [x, y, z] = [point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]];
  const [planarM, columns] = [Math.sqrt(x * x + y * y), freeM.length];
  const [column, row] = [columnOf(x, y, columns), rowOf(z, planarM)];
  let passing = 0;
  for (let across = -1; across <= 1; across++) {
    for (let up = -1; up <= 1; up++) {
      const index = (row + up) * columns + ((column + across + columns) % columns);
      if (!(rangesM[index] > 0) || Math.abs(slopes[index] * planarM - z) > pass.baseM + pass.perM * planarM) continue;
      if (rangesM[index] < planarM + pass.beyondM) return false;
      passing++;
    }
  }
  return passing >= 2;
}

function clustersOf(occupied: Vec3[], origin: Vec3): Vec3[][] {
  const linkM = (point: Vec3): number => link.baseM + link.perM * planarDistance(point, origin);
  const bucketM = occupied.reduce((maxM, point) => Math.max(maxM, linkM(point)), 0);
  const buckets = new Map(
    [...Map.groupBy(occupied, (point) => cellKey(point, bucketM))].map(([key, points]) => [key, new Set(points)]),
  );
  const take = (point: Vec3): boolean => buckets.get(cellKey(point, bucketM))!.delete(point);
  const clusters: Vec3[][] = [];
  for (const seed of occupied) {
    if (!take(seed)) continue;
    const cluster = [seed];
    for (const point of cluster) {
      const reachM = linkM(point);
      for (let i = 0; i < 9; i++) {
        const near = buckets.get(
          cellKey([point[0] + ((i % 3) - 1) * bucketM, point[1] + (Math.floor(i / 3) - 1) * bucketM, 0], bucketM),
        );
        for (const other of near ?? [])
          if (planarDistance(point, other) < reachM && near!.delete(other)) cluster.push(other);
      }
    }
    clusters.push(cluster);
  }
  return clusters;
}
