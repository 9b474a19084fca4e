// Finds the floor in the points of a 3D lidar, since the base frame may be high above it.
import { length, median, type Vec3 } from '../../geometry/index.ts';
import type { SceneOptions } from '../frame.ts';
import { PERCEPTION } from '../thresholds.ts';
import { columnOf } from '../grid-cells.ts';
import type { Beams } from './beams.ts';
import { LIDAR } from './thresholds.ts';

const { bearings, maxRangeM, minDownSlope, upright, band, minPoints, minShare, minGradient } = LIDAR.floor;
const { baseHeightM, maxHighBaseM } = PERCEPTION;

/** The end of the steepest beam on one bearing. `z` is from the lidar. */
interface Lowest {
  planarM: number;
  z: number;
  /** Other points are right above it, so it is on a wall or a thing. */
  isUpright: boolean;
}

function lowestOnEachBearing({ hits, origin, fixedFromBase }: Beams, { robot }: SceneOptions): Lowest[] {
  const [baseX, baseY, baseZ] = fixedFromBase.translation.map((metres, axis) => metres - origin[axis]);
  const maxZ = baseZ - baseHeightM.min;
  const minZ = baseZ - (robot.kind === 'arm' ? baseHeightM.max : maxHighBaseM);
  const lowest = Array.from<Lowest | undefined>({ length: bearings });
  for (let at = 0; at < hits.length; at += 3) {
    const x = hits[at];
    const y = hits[at + 1];
    const z = hits[at + 2];
    if (z > maxZ || z < minZ || (x - baseX) ** 2 + (y - baseY) ** 2 < robot.radius ** 2) continue;
    const planarM = Math.sqrt(x * x + y * y);
    if (planarM > maxRangeM || z > -minDownSlope * planarM) continue;
    const column = columnOf(x, y, bearings);
    const known = lowest[column];
    if (!known || z / planarM < known.z / known.planarM) lowest[column] = { planarM, z, isUpright: false };
  }
  const found = lowest.filter((point) => point !== undefined);
  const farthestM = Math.max(0, ...found.map(({ planarM }) => planarM));
  for (let at = 0; at < hits.length; at += 3) {
    const planarM = Math.sqrt(hits[at] ** 2 + hits[at + 1] ** 2);
    if (planarM > farthestM + upright.withinM) continue;
    const below = lowest[columnOf(hits[at], hits[at + 1], bearings)];
    if (!below || Math.abs(planarM - below.planarM) > upright.withinM) continue;
    const riseM = hits[at + 2] - below.z;
    if (riseM > upright.minRiseM && riseM < upright.maxRiseM) below.isUpright = true;
  }
  return found;
}

/**
 * The floor's height in the fixed frame. The steepest beams land nearest to the robot, so they show the floor that
 * it stands on, and not a table top or the foot of a stair.
 */
function levelFloorOf(beams: Beams, options: SceneOptions): { floorZ?: number; roughnessM: number } {
  const lowest = lowestOnEachBearing(beams, options);
  const level = lowest.filter(({ isUpright }) => !isUpright).toSorted((a, b) => a.z - b.z);
  if (level.length < minPoints) return { roughnessM: Infinity };
  const floorZ = level[level.length >> 1].z;
  const bandM = ({ planarM }: Lowest): number => band.baseM + band.perM * planarM;
  const onIt = level.filter((point) => Math.abs(point.z - floorZ) < bandM(point));
  const underIt = lowest.filter((point) => point.z < floorZ - bandM(point));
  const isFloor = onIt.length >= minShare * level.length && underIt.length <= onIt.length;
  if (!isFloor) return { roughnessM: Infinity };
  return { floorZ: floorZ + beams.origin[2], roughnessM: median(level.map(({ z }) => Math.abs(z - floorZ))) };
}

/** The ends of beams as they would be if the floor were level. */
export function levelled(ends: Float32Array, [perX, perY]: Vec3): Float32Array {
  if (perX === 0 && perY === 0) return ends;
  const level = ends.slice();
  for (let at = 0; at < ends.length; at += 3) level[at + 2] -= perX * ends[at] + perY * ends[at + 1];
  return level;
}

/** A tilted base may stand on a slope, or lean over a level floor. Only a 3D lidar can tell which. */
export function floorOf(beams: Beams, ofBase: Vec3, options: SceneOptions): { floorZ?: number; gradient: Vec3 } {
  const flat: Vec3 = [0, 0, 0];
  const isTilted = length(ofBase) > minGradient;
  if (beams.stepRad) return { gradient: isTilted ? ofBase : flat };
  const floors = (isTilted ? [ofBase, flat] : [flat]).map((gradient) => ({
    ...levelFloorOf({ ...beams, hits: levelled(beams.hits, gradient) }, options),
    gradient,
  }));
  return floors.reduce((best, floor) => (floor.roughnessM < best.roughnessM ? floor : best));
}
