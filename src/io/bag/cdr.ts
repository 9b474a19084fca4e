// Decodes the few message types that sidewise reads, whose definitions have not changed since Humble, and encodes any.
import { MessageReader, MessageWriter } from '@foxglove/rosmsg2-serialization';
import type { Header, ImageMessage, PoseStamped } from '../../core/contracts/index.ts';
import { getOrCreate, type TransformStamped } from '../../core/geometry/index.ts';
import type { CameraInfo } from '../sensors/calibration.ts';
import type { Detection2DArray } from '../sensors/detections.ts';
import type { LidarMessage } from '../sensors/lidar.ts';
import type { GridMessage } from '../sensors/map.ts';
import { definitionsOf } from './definitions.ts';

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
  detections: 'vision_msgs/msg/Detection2DArray',
} as const;

interface GoalStatus {
  goal_info: { goal_id: { uuid: Uint8Array } };
  status: number;
}

const READERS: ReadonlyMap<string, MessageReader> = new Map(
  Object.values(TYPES).map((type) => [type, new MessageReader(definitionsOf(type))]),
);
const writers = new Map<string, MessageWriter>();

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
export const decodeDetections = (bytes: Uint8Array): Detection2DArray | undefined => decode(TYPES.detections, bytes);
export const decodePath = (bytes: Uint8Array): { header: Header; poses: PoseStamped[] } | undefined =>
  decode(TYPES.path, bytes);
export const decodeGoalStatuses = (bytes: Uint8Array): GoalStatus[] | undefined =>
  decode<{ status_list: GoalStatus[] }>(TYPES.goalStatuses, bytes)?.status_list;
export const decodeTf = (bytes: Uint8Array): TransformStamped[] | undefined =>
  decode<{ transforms: TransformStamped[] }>(TYPES.tf, bytes)?.transforms;

/** The writer gives a string one byte for each character, and so would cut one that is not ASCII. */
function withRoomForUtf8(value: unknown): unknown {
  if (typeof value === 'string') return value.padEnd(Buffer.byteLength(value));
  if (typeof value !== 'object' || !value || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(withRoomForUtf8);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withRoomForUtf8(field)]));
}

export function encode(type: string, message: object): Buffer {
  const writer = getOrCreate(writers, type, () => new MessageWriter(definitionsOf(type)));
  const { buffer, byteOffset, byteLength } = writer.writeMessage(withRoomForUtf8(message));
  return Buffer.from(buffer, byteOffset, byteLength);
}
