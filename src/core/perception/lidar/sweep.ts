// One turn of a 2D or 3D lidar, in the fixed frame: where things are, and how far each beam went.
import { dot, minus, planarDistance, type Vec3 } from '../../geometry/index.ts';
import { ownBodyTest, type SceneOptions } from '../frame.ts';
import { cellKey, columnOf, occupiedCellM } from '../grid-cells.ts';
import type { ProbeResult } from '../observation.ts';
import { terrainHeightM, TerrainSurvey, type Terrain } from '../terrain.ts';
import type { Beams } from './beams.ts';
import { floorOf, levelled } from './floor-height.ts';
import { LIDAR } from './thresholds.ts';

export interface Sweep extends Omit<Beams, 'misses'> {
  /** The floor's height under the lidar, and its rise for each metre along x and y. */
  floorZ: number;
  gradient: Vec3;
  /** A 3D lidar shows the floor, or has shown it. Otherwise `floorZ` is the base's height. */
  isFloorKnown: boolean;
  /** One point for each occupied cell: the one nearest to the lidar's height, which is easiest to see again. */
  occupied: Vec3[];
  /** The same points, in groups that are linked. */
  clusters: Vec3[][];
  /** For each bearing, the distance from above up to which a beam has shown it free; 0 if none has. */
  freeM: Float32Array;
  /** For each bearing and each row of elevation, from straight down: the shortest beam's length from above, and its slope. */
  rangesM: Float32Array;
  slopes: Float32Array;
  /** 1 where that beam met nothing. */
  isMiss: Uint8Array;
}

const { bearings, rowRad, minHeight, maxScanRiseM, maxGapRad, pass, link } = LIDAR;
const ROWS = Math.ceil(Math.PI / rowRad) + 1;

/** The range image has no more columns than the lidar has beams, or some would be empty. */
const columnsOf = ({ stepRad }: Pick<Beams, 'stepRad'>): number =>
  stepRad ? Math.max(8, Math.min(bearings, Math.floor((2 * Math.PI) / stepRad / 1.05))) : bearings / 2;
/** The sine of the elevation serves for the angle, since beams are nearly level. */
const rowOf = (z: number, planarM: number): number =>
  Math.round((z / Math.sqrt(z * z + planarM * planarM) + Math.PI / 2) / rowRad);

/** How far from above a beam runs between two heights. It says nothing of the robot's way once it is over or under it. */
function reachOf(planarM: number, z: number, bottomZ: number, topZ: number): number {
  if (z > topZ) return topZ > 0 ? (planarM * topZ) / z : 0;
  if (z < bottomZ) return bottomZ < 0 ? (planarM * bottomZ) / z : 0;
  return planarM;
}

/** A few beams that are lost, or that meet a post of the robot, are as free as the nearer of their neighbours. */
function bridgeGaps(freeM: Float32Array): void {
  const columns = freeM.length;
  const maxGap = Math.round((maxGapRad / (2 * Math.PI)) * columns);
  const seen = [...freeM.keys()].filter((column) => freeM[column] > 0);
  for (const [i, before] of seen.entries()) {
    const after = seen[i + 1] ?? seen[0] + columns;
    if (after - before - 1 > maxGap) continue;
    const metres = Math.min(freeM[before], freeM[after % columns]);
    for (let column = before + 1; column < after; column++) freeM[column % columns] = metres;
  }
}

export const floorZAt = ({ floorZ, gradient, origin }: Sweep, point: Vec3): number =>
  floorZ + dot(gradient, minus(point, origin));

function terrainUnder(hits: Float32Array, lidarHeightM: number, { robot }: SceneOptions): Terrain | undefined {
  const survey = new TerrainSurvey([0, 0, 0]);
  for (let at = 0; at < hits.length; at += 3)
    if (hits[at + 2] < 0) survey.add(hits[at], hits[at + 1], hits[at + 2] + lidarHeightM);
  return survey.terrain({ maxSlopeDeg: robot.max_slope, noiseAt: () => LIDAR.floor.noiseM });
}

/** What earlier sweeps and poses have shown of how the robot stands. */
export interface Stance {
  /** How far the base was above the floor when a 3D lidar last showed that. */
  baseHeightM?: number;
  /** Of the plane that the base has lately been parallel to. */
  gradient?: Vec3;
}

export function sweepOf(beams: Beams, options: SceneOptions, { baseHeightM, gradient: ofBase }: Stance = {}): Sweep {
  const { misses: givenMisses = new Float32Array(), ...kept } = beams;
  const { origin, stepRad } = beams;
  const isOwn = ownBodyTest(options, beams.fixedFromBase);
  const { height, kind, step_height: stepHeightM } = options.robot;
  const columns = columnsOf(beams);
  const cellM = occupiedCellM(options);
  const maxM = options.depth.max_range;
  const base = beams.fixedFromBase.translation;
  const [baseX, baseY] = minus(base, origin);

  const { floorZ: shownZ, gradient } = floorOf(beams, ofBase ?? [0, 0, 0], options);
  const hits = levelled(beams.hits, gradient);
  const misses = levelled(givenMisses, gradient);
  const isFloorKnown = !stepRad && (shownZ ?? baseHeightM) !== undefined;
  const floorZ = shownZ ?? base[2] - dot(gradient, [baseX, baseY, 0]) - (stepRad ? 0 : (baseHeightM ?? 0));
  const lidarHeightM = origin[2] - floorZ;
  // A point that is taken for floor is not avoided. So none is, if the floor may be lower than the base.
  const maySeeFloor = stepRad ? lidarHeightM > 2 * minHeight.baseM : isFloorKnown || kind === 'arm';
  const topZ = stepRad ? maxScanRiseM : height - lidarHeightM;
  const groundZ = stepRad ? Math.min(-lidarHeightM, -maxScanRiseM) : -lidarHeightM;
  const terrain = isFloorKnown && kind === 'mobile' ? terrainUnder(hits, lidarHeightM, options) : undefined;

  const rangesM = new Float32Array(columns * ROWS);
  const slopes = new Float32Array(columns * ROWS);
  const isMiss = new Uint8Array(columns * ROWS);
  const nearestM = new Float32Array(columns).fill(Infinity);
  const farthestM = new Float32Array(columns);
  const cells = new Map<number, Vec3>();
  const point: Vec3 = [0.5, 0.5, 0.5];
  for (const ends of [hits, misses]) {
    for (let at = 0; at < ends.length; at += 3) {
      const x = ends[at];
      const y = ends[at + 1];
      const z = ends[at + 2];
      // The robot's own mast is no obstacle, and says nothing about what is behind it.
      if (isOwn(x - baseX, y - baseY)) continue;
      const planarM = Math.sqrt(x * x + y * y);
      const column = columnOf(x, y, columns);
      const index = rowOf(z, planarM) * columns + column;
      if (rangesM[index] === 0 || planarM < rangesM[index]) {
        rangesM[index] = planarM;
        slopes[index] = z / planarM;
        isMiss[index] = Number(ends === misses);
      }
      const floorBandM = stepRad ? minHeight.baseM : Math.max(minHeight.baseM, stepHeightM) + minHeight.perM * planarM;
      const rampM = terrainHeightM(terrain, x, y);
      farthestM[column] = Math.max(farthestM[column], reachOf(planarM, z, groundZ + rampM - floorBandM, topZ));
      const heightM = z + lidarHeightM - rampM;
      const isFloor = maySeeFloor && heightM < floorBandM;
      if (ends === misses || planarM > maxM || isFloor || (heightM > height && !stepRad)) continue;
      if (planarM < nearestM[column]) nearestM[column] = planarM;
      point[0] = x + origin[0];
      point[1] = y + origin[1];
      const key = cellKey(point, cellM);
      const known = cells.get(key);
      const planeZ = origin[2] + gradient[0] * x + gradient[1] * y;
      if (!known || Math.abs(z) < Math.abs(known[2] - planeZ)) cells.set(key, [point[0], point[1], z + planeZ]);
    }
  }
  const freeM = nearestM.map((metres, column) => Math.min(metres, farthestM[column], maxM));
  bridgeGaps(freeM);
  const occupied = [...cells.values()];
  const clusters = clustersOf(occupied, origin);
  return { ...kept, floorZ, gradient, isFloorKnown, occupied, clusters, freeM, rangesM, slopes, isMiss };
}

/**
 * Whether the beams on both sides of a point went past it, at its height. A beam that met nothing may have failed, so
 * it counts only if there is a thing close by, which may be what has moved from there.
 */
export function passOf(
  { origin, gradient, freeM, rangesM, slopes, isMiss, occupied }: Sweep,
  point: Vec3,
  asideColumns = 1,
): Exclude<ProbeResult, 'filled'> {
  const x = point[0] - origin[0];
  const y = point[1] - origin[1];
  const z = point[2] - origin[2] - gradient[0] * x - gradient[1] * y;
  const planarM = Math.sqrt(x * x + y * y);
  const columns = freeM.length;
  const column = columnOf(x, y, columns);
  const row = rowOf(z, planarM);
  let passing = 0;
  let missing = 0;
  for (let across = -asideColumns; across <= asideColumns; across++) {
    for (let up = -1; up <= 1; up++) {
      const index = (row + up) * columns + ((column + across + columns) % columns);
      if (!(rangesM[index] > 0) || Math.abs(slopes[index] * planarM - z) > pass.baseM + pass.perM * planarM) continue;
      if (rangesM[index] < planarM + pass.beyondM) return 'unknown';
      passing++;
      missing += isMiss[index];
    }
  }
  if (passing < 2) return 'unknown';
  const counts = missing < passing || occupied.some((other) => planarDistance(other, point) < pass.maxMovedM);
  return counts ? 'empty' : 'blank';
}

export const seesThrough = (sweep: Sweep, point: Vec3): boolean => passOf(sweep, point) === 'empty';

export function clustersOf(occupied: Vec3[], origin: Vec3): Vec3[][] {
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
