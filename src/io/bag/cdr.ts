// Decodes the few message types that sidewise reads, and encodes a grid. Their definitions have not changed since ROS 2 began.
import common from '@foxglove/rosmsg-msgs-common';
import { MessageReader, MessageWriter } from '@foxglove/rosmsg2-serialization';
import type { Header, ImageMessage, PoseStamped } from '../../core/contracts/index.ts';
import type { TransformStamped } from '../../core/geometry/index.ts';
import type { CameraInfo } from '../sensors/calibration.ts';
import type { LidarMessage } from '../sensors/lidar.ts';
import type { GridMessage } from '../sensors/map.ts';

export const TYPES = {
  image: 'sensor_msgs/msg/Image',
  compressed: 'sensor_msgs/msg/CompressedImage',
  info: 'sensor_msgs/msg/CameraInfo',
  scan: 'sensor_msgs/msg/LaserScan',
  points: 'sensor_msgs/msg/PointCloud2',
  tf: 'tf2_msgs/msg/TFMessage',
  grid: 'nav_msgs/msg/OccupancyGrid',
  path: 'nav_msgs/msg/Path',
  goalStatuses: 'action_msgs/msg/GoalStatusArray',
} as const;

interface GoalStatus {
  goal_info: { goal_id: { uuid: Uint8Array } };
  status: number;
}

type Definition = ConstructorParameters<typeof MessageReader>[0][number];

function definitionsOf(type: string): Definition[] {
  const all = common.ros2jazzy as Record<string, Definition>;
  return [all[type.replace('/msg/', '/')], ...Object.values(all)];
}

const READERS: ReadonlyMap<string, MessageReader> = new Map(
  Object.values(TYPES).map((type) => [type, new MessageReader(definitionsOf(type))]),
);
const GRID_WRITER = new MessageWriter(definitionsOf(TYPES.grid));

/** Undefined if the bytes are damaged, or the type is not in `TYPES`. */
function decode<Message>(type: string, bytes: Uint8Array): Message | undefined {
  try {
    const reader = READERS.get(type);
    const message = reader?.readMessage<Message>(bytes);
    // An array that claims too many items would be filled with the bytes that follow the message in its chunk.
    return reader && reader.lastReadByteLength() <= bytes.length ? message : undefined;
  } catch {
    return undefined;
  }
}

export const decodeImage = (type: string, bytes: Uint8Array): ImageMessage | undefined => decode(type, bytes);
export const decodeLidar = (type: string, bytes: Uint8Array): LidarMessage | undefined => decode(type, bytes);
export const decodeInfo = (bytes: Uint8Array): CameraInfo | undefined => decode(TYPES.info, bytes);
export const decodeGrid = (bytes: Uint8Array): GridMessage | undefined => decode(TYPES.grid, bytes);
export const decodePath = (bytes: Uint8Array): { header: Header; poses: PoseStamped[] } | undefined =>
  decode(TYPES.path, bytes);
export const decodeGoalStatuses = (bytes: Uint8Array): GoalStatus[] | undefined =>
  decode<{ status_list: GoalStatus[] }>(TYPES.goalStatuses, bytes)?.status_list;
export const decodeTf = (bytes: Uint8Array): TransformStamped[] | undefined =>
  decode<{ transforms: TransformStamped[] }>(TYPES.tf, bytes)?.transforms;

export function encodeGrid(grid: GridMessage): Buffer {
  const { buffer, byteOffset, byteLength } = GRID_WRITER.writeMessage(grid);
  return Buffer.from(buffer, byteOffset, byteLength);
}
