// Reads the robot's map from a nav_msgs/OccupancyGrid.
import type { Header, Pose } from '../../core/contracts/index.ts';
import { frameName, fromPose, IDENTITY, normalised, type Rigid } from '../../core/geometry/index.ts';
import type { RobotMap } from '../../core/options.ts';

export interface GridMessage {
  header: Header;
  info: { resolution: number; width: number; height: number; origin: Pose };
  data: Int8Array;
}

export interface FramedMap {
  map: RobotMap;
  /** Empty if the message names none. */
  frame: string;
  frameFromGrid: Rigid;
}

const MAX_CELLS = 100_000_000;
const CELL_M = { min: 0.005, max: 1 };

/** Why a map is not used. It looks at no cell, so it is quick. */
export function mapProblem({ info: { resolution, width, height, origin }, data }: GridMessage): string | undefined {
  const { translation, rotation } = fromPose(origin);
  if (width * height > MAX_CELLS) return `it has ${width}x${height} cells, and the limit is 100 million; crop it`;
  if (data.length !== width * height)
    return `it has ${data.length} cells, and not ${width}x${height}; check its publisher`;
  if (!(resolution >= Math.fround(CELL_M.min) && resolution <= CELL_M.max))
    return `its resolution is ${resolution}; give metres for each cell, from ${CELL_M.min} to ${CELL_M.max}`;
  if (![...translation, ...rotation].every(Number.isFinite)) return 'its origin is not finite; check its publisher';
  return undefined;
}

/** The message must have passed `mapProblem`. Some mappers leave the origin's orientation all zero. */
export function mapOf({ header, info, data }: GridMessage): FramedMap {
  const { translation, rotation } = fromPose(info.origin);
  return {
    map: { cellM: info.resolution, columns: info.width, rows: info.height, cells: data },
    frame: frameName(header.frame_id),
    frameFromGrid: { translation, rotation: rotation.some(Boolean) ? normalised(rotation) : IDENTITY.rotation },
  };
}
