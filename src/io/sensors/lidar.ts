// Reads LaserScan and PointCloud2 messages.
import { fault, type Fault, type Header } from '../../core/contracts/index.ts';
import { apply, axesOf, compose, heading, interpolate, invert } from '../../core/geometry/index.ts';
import { minus, plus, scaled, UP, type Rigid, type Vec3 } from '../../core/geometry/index.ts';
import type { Beams } from '../../core/perception/lidar/index.ts';

export interface LaserScan {
  header: Header;
  angle_min: number;
  angle_increment: number;
  time_increment?: number;
  range_min: number;
  range_max: number;
  ranges: ArrayLike<number>;
}

export interface PointCloud2 {
  header: Header;
  height: number;
  width: number;
  fields: { name: string; offset: number; datatype: number }[];
  is_bigendian: boolean;
  point_step: number;
  row_step: number;
  data: Uint8Array;
}

export type LidarMessage = LaserScan | PointCloud2;

/** A message with the poses at its stamp. */
export interface LidarCapture {
  stampNs: bigint;
  topic: string;
  message: LidarMessage;
  fixedFromSensor: Rigid;
  /** At the first beam and at the last, for a scan that gives the times of its beams. */
  fixedFromSensorAtEnds?: [Rigid, Rigid];
  fixedFromBase: Rigid;
  /** The points of a cloud are in another frame than the sensor's, such as odom or the base. */
  isOriginUnknown?: boolean;
}

const MAX = { beams: 100_000, points: 4_200_000 };
/** A larger cloud is thinned to about this many points, which is several for each cell of the depth grid. */
const USED_POINTS = 320_000;
/** How far a beam that met nothing is taken to have gone, if the scan does not say. */
const MAX_MISS_M = 30;
const MAX_SCAN_S = 0.4;
/** Where a sensor is taken to be if its cloud does not say. Beams from too high clear no low thing by mistake. */
const ASSUMED_HEIGHT_M = 1;

/** By PointField's datatype: the size in bytes, and how to read it. */
const FLOATS: Record<number, [number, (view: DataView, at: number, isLittle: boolean) => number]> = {
  7: [4, (view, at, isLittle) => view.getFloat32(at, isLittle)],
  8: [8, (view, at, isLittle) => view.getFloat64(at, isLittle)],
};

export const OWN_CLOCK_ADVICE =
  'If the lidar stamps with its own clock, have its driver use ROS time (Ouster: timestamp_mode TIME_FROM_ROS_TIME).';
export const LIVOX_ADVICE = 'A Livox sends a PointCloud2 only with xfer_format 0.';

const bad = (detail: string): Fault => fault('no_depth', detail);
const fieldsOf = ({ fields }: PointCloud2): (PointCloud2['fields'][number] | undefined)[] =>
  ['x', 'y', 'z'].map((axis) => fields.find(({ name }) => name.toLowerCase() === axis));
/** Some drivers leave `row_step` at 0. */
const rowStepOf = ({ row_step, width, point_step }: PointCloud2): number => Math.max(row_step, width * point_step);

/** Looks only at the sizes and the layout, so it is quick. */
export function lidarProblem(message: LidarMessage, topic: string): Fault | undefined {
  if ('ranges' in message) {
    if (message.ranges.length > MAX.beams)
      return bad(`A scan on ${topic} has ${message.ranges.length} beams; the limit is ${MAX.beams}, so thin it.`);
    const hasAngles =
      Number.isFinite(message.angle_min) &&
      Math.abs(message.angle_increment) > 0 &&
      Number.isFinite(message.angle_increment);
    return hasAngles && message.ranges.length > 0
      ? undefined
      : bad(`A scan on ${topic} has no beams or no angles; check its driver.`);
  }
  const { width, height, point_step, data } = message;
  if (width * height === 0)
    return bad(`A cloud on ${topic} has no points; check its driver, and that nothing covers the sensor.`);
  if (width * height > MAX.points)
    return bad(
      `A cloud on ${topic} has ${width * height} points; the limit is ${MAX.points}, so thin it with a voxel filter.`,
    );
  if (
    !fieldsOf(message).every((field) => field && field.offset + (FLOATS[field.datatype]?.[0] ?? Infinity) <= point_step)
  )
    return bad(
      `A cloud on ${topic} lacks the fields x, y and z as FLOAT32 or FLOAT64; convert it, or choose another topic.`,
    );
  if (data.length < (height - 1) * rowStepOf(message) + width * point_step)
    return bad(`A cloud on ${topic} has fewer bytes than its ${width}x${height} points need; check its driver.`);
  return undefined;
}

/** Collects points of the sensor's frame, turned to the axes of the fixed frame, and moved by `shift`. */
function collector(
  fixedFromSensor: Rigid,
  most: number,
  [shiftX, shiftY, shiftZ]: Vec3 = [0, 0, 0],
): { add(x: number, y: number, z: number): void; points(): Float32Array } {
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = axesOf(fixedFromSensor);
  const points = new Float32Array(3 * most);
  let at = 0;
  return {
    add(x, y, z) {
      points[at++] = xx * x + yx * y + zx * z + shiftX;
      points[at++] = xy * x + yy * y + zy * z + shiftY;
      points[at++] = xz * x + yz * y + zz * z + shiftZ;
    },
    points: () => points.subarray(0, at),
  };
}

/** From a scan's first beam to its last. 0 if its driver gives no times, or none that can be right. */
export function scanDurationS(message: LidarMessage): number {
  const seconds = 'ranges' in message ? (message.time_increment ?? 0) * (message.ranges.length - 1) : 0;
  return Math.abs(seconds) < MAX_SCAN_S ? seconds : 0;
}

/** `share` is from 0 for the first beam to 1 for the last. */
export const poseAtBeam = ({ fixedFromSensor, fixedFromSensorAtEnds }: LidarCapture, share: number): Rigid =>
  fixedFromSensorAtEnds ? interpolate(...fixedFromSensorAtEnds, share) : fixedFromSensor;

/** As REP 117 has it: +Infinity met nothing, and -Infinity a thing too near. NaN and too short a range tell nothing. */
function scanBeams(scan: LaserScan, lidar: LidarCapture): Pick<Beams, 'hits' | 'misses' | 'stepRad'> {
  const { ranges, angle_min, angle_increment } = scan;
  const { fixedFromSensor, fixedFromSensorAtEnds } = lidar;
  const [first, last] = fixedFromSensorAtEnds?.map((pose) => compose(invert(fixedFromSensor), pose)) ?? [];
  const minM = scan.range_min || 0;
  const maxM = scan.range_max > minM ? scan.range_max : Infinity;
  const hits = collector(fixedFromSensor, ranges.length);
  const misses = collector(fixedFromSensor, ranges.length);
  for (let i = 0; i < ranges.length; i++) {
    const measuredM = ranges[i] === -Infinity ? minM : ranges[i];
    if (!(measuredM > 0 && measuredM >= minM)) continue;
    const [into, rangeM] = measuredM < maxM ? [hits, measuredM] : [misses, Math.min(maxM, MAX_MISS_M)];
    const end = scaled(heading(angle_min + i * angle_increment), rangeM);
    into.add(...(first ? apply(interpolate(first, last, i / (ranges.length - 1)), end) : end));
  }
  return { hits: hits.points(), misses: misses.points(), stepRad: Math.abs(angle_increment) };
}

function cloudBeams(cloud: PointCloud2, fixedFromSensor: Rigid, origin: Vec3): Pick<Beams, 'hits'> {
  const { width, height, point_step, data } = cloud;
  const [[xAt, readX], [yAt, readY], [zAt, readZ]] = fieldsOf(cloud).map(
    (field) => [field!.offset, FLOATS[field!.datatype][1]] as const,
  );
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const isLittle = !cloud.is_bigendian;
  const rowStep = rowStepOf(cloud);
  const excess = (width * height) / USED_POINTS;
  const step = Math.max(1, Math.ceil(height > 1 ? Math.sqrt(excess) : excess));
  const most = Math.ceil(width / step) * Math.ceil(height / step);
  const hits = collector(fixedFromSensor, most, minus(fixedFromSensor.translation, origin));
  for (let row = 0; row < height; row += step) {
    for (let column = 0; column < width; column += step) {
      const at = row * rowStep + column * point_step;
      const x = readX(view, at + xAt, isLittle);
      const y = readY(view, at + yAt, isLittle);
      const z = readZ(view, at + zAt, isLittle);
      // Drivers write NaN or zeros for a point that is missing.
      const squared = x * x + y * y + z * z;
      if (squared > 1e-6 && squared < 1e16) hits.add(x, y, z);
    }
  }
  return { hits: hits.points() };
}

/** The message must have passed `lidarProblem`. */
export function beamsOf(lidar: LidarCapture): Beams {
  const { stampNs, message, fixedFromSensor, fixedFromBase, isOriginUnknown } = lidar;
  const origin = isOriginUnknown ? plus(fixedFromBase.translation, UP, ASSUMED_HEIGHT_M) : fixedFromSensor.translation;
  const ends = 'ranges' in message ? scanBeams(message, lidar) : cloudBeams(message, fixedFromSensor, origin);
  return { stampNs, origin, fixedFromBase, ...ends };
}

export function hasSameValues(a: LidarMessage, b: LidarMessage): boolean {
  if ('data' in a && 'data' in b) return Buffer.compare(a.data, b.data) === 0;
  if (!('ranges' in a && 'ranges' in b) || a.ranges.length !== b.ranges.length) return false;
  return Array.from(a.ranges).every((metres, beam) => Object.is(metres, b.ranges[beam]));
}
