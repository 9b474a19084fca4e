// Lidar messages: cast into a scene, or cut from a depth image.
import { rayOf, type Camera } from '../src/core/geometry/camera.ts';
import {
  apply,
  compose,
  invert,
  radians,
  rotate,
  scaled,
  yawOf,
  type Rigid,
  type Vec3,
} from '../src/core/geometry/rigid.ts';
import type { LaserScan, LidarMessage, PointCloud2 } from '../src/io/sensors/lidar.ts';
import type { Volume } from './solids.ts';
import { headerAt, tfInput, type Shot } from './world.ts';

type ScanMessage = LaserScan & {
  angle_max: number;
  time_increment: number;
  scan_time: number;
  intensities: Float32Array;
};

interface CloudLayout {
  height?: number;
  /** A datatype of 8 is FLOAT64, and the rest are written as FLOAT32. */
  fields?: [name: string, offset: number, datatype?: number][];
  point_step?: number;
  is_bigendian?: boolean;
}

interface DepthView {
  camera: Camera;
  metresAt: (u: number, v: number) => number;
  baseFromOptical: Rigid;
}

export const scanMessage = (
  seconds: number,
  ranges: ArrayLike<number>,
  more: Partial<ScanMessage> = {},
): ScanMessage => ({
  header: headerAt(seconds, 'laser'),
  angle_min: 0,
  angle_max: 2 * Math.PI,
  angle_increment: (2 * Math.PI) / ranges.length,
  time_increment: 0,
  scan_time: 0.1,
  range_min: 0.12,
  range_max: 12,
  ranges: Float32Array.from(ranges),
  intensities: new Float32Array(),
  ...more,
});

/** Where a level beam enters a solid; Infinity if it does not. */
function levelRangeTo({ shape, centre, size, yawRad = 0 }: Volume, [x, y]: Vec3, bearingRad: number): number {
  const dx = Math.cos(bearingRad - yawRad);
  const dy = Math.sin(bearingRad - yawRad);
  const ox = (x - centre[0]) * Math.cos(yawRad) + (y - centre[1]) * Math.sin(yawRad);
  const oy = (y - centre[1]) * Math.cos(yawRad) - (x - centre[0]) * Math.sin(yawRad);
  if (shape === 'cylinder') {
    const along = ox * dx + oy * dy;
    const rangeM = -along - Math.sqrt(along ** 2 - ox ** 2 - oy ** 2 + size[0] ** 2 / 4);
    return rangeM > 0 ? rangeM : Infinity;
  }
  const ends = (offset: number, step: number, length: number): number[] =>
    [-1, 1].map((end) => ((end * Math.sign(step) * length) / 2 - offset) / step);
  const [enterX, leaveX] = ends(ox, dx, size[0]);
  const [enterY, leaveY] = ends(oy, dy, size[1]);
  const rangeM = Math.max(enterX, enterY);
  return rangeM > 0 && rangeM < Math.min(leaveX, leaveY) ? rangeM : Infinity;
}

/** The ranges of a level lidar with a beam for each degree, from its heading anticlockwise. */
export function scanOf(solids: Volume[], origin: Vec3, headingRad: number): Float32Array {
  const crossing = solids.filter(({ centre, size }) => Math.abs(centre[2] - origin[2]) < size[2] / 2);
  return Float32Array.from({ length: 360 }, (_, beam) =>
    Math.min(...crossing.map((solid) => levelRangeTo(solid, origin, headingRad + radians(beam)))),
  );
}

/** For a lidar that is level, but may be turned or upside down. */
export function scanIn(solids: Volume[], odomFromLaser: Rigid): Float32Array {
  const ranges = scanOf(solids, odomFromLaser.translation, yawOf(rotate(odomFromLaser, [1, 0, 0])));
  return rotate(odomFromLaser, [0, 0, 1])[2] > 0 ? ranges : ranges.map((_, i) => ranges[(360 - i) % 360]);
}

/** Where a ray enters a box that is not turned; Infinity if it does not. */
function rangeToBox({ centre, size }: Volume, origin: Vec3, ray: Vec3): number {
  const crossings = [0, 1, 2].map((axis) =>
    [-0.5, 0.5].map((side) => (centre[axis] + side * size[axis] - origin[axis]) / ray[axis]),
  );
  const enterM = Math.max(...crossings.map((both) => Math.min(...both)));
  const leaveM = Math.min(...crossings.map((both) => Math.max(...both)));
  return enterM > 0 && enterM < leaveM ? enterM : Infinity;
}

const SIXTEEN_RINGS_DEG = Array.from({ length: 16 }, (_, ring) => 2 * ring - 15);

/** The points of a 3D lidar, in its own frame, among boxes on a floor at z = 0. */
export function sweepIn(boxes: Volume[], worldFromLaser: Rigid, elevationsDeg = SIXTEEN_RINGS_DEG): Vec3[] {
  const origin = worldFromLaser.translation;
  return elevationsDeg.map(radians).flatMap((upRad) =>
    Array.from({ length: 360 }, (_, beam) => radians(beam + 0.5)).flatMap((yawRad) => {
      const own: Vec3 = [Math.cos(upRad) * Math.cos(yawRad), Math.cos(upRad) * Math.sin(yawRad), Math.sin(upRad)];
      const ray = rotate(worldFromLaser, own);
      const floorM = ray[2] < 0 ? -origin[2] / ray[2] : Infinity;
      const rangeM = Math.min(floorM, ...boxes.map((solid) => rangeToBox(solid, origin, ray)));
      return rangeM < 30 ? [scaled(own, rangeM)] : [];
    }),
  );
}

export function cloudMessage(
  seconds: number,
  points: Vec3[],
  {
    height = 1,
    fields = [
      ['x', 0],
      ['y', 4],
      ['z', 8],
    ],
    point_step = 16,
    is_bigendian = false,
  }: CloudLayout = {},
): PointCloud2 & { is_dense: boolean } {
  const view = new DataView(new ArrayBuffer(points.length * point_step));
  for (const [name, offset, datatype] of fields.filter(([one]) => 'xyz'.includes(one)))
    for (const [i, point] of points.entries())
      view[datatype === 8 ? 'setFloat64' : 'setFloat32'](
        i * point_step + offset,
        point['xyz'.indexOf(name)],
        !is_bigendian,
      );
  const width = points.length / height;
  return {
    header: headerAt(seconds, 'laser'),
    height,
    width,
    fields: fields.map(([name, offset, datatype = 7]) => ({ name, offset, datatype, count: 1 })),
    is_bigendian,
    point_step,
    row_step: width * point_step,
    data: new Uint8Array(view.buffer),
    is_dense: false,
  };
}

/** Every pixel of a depth image as a point in the lidar's frame; NaN where it has no depth. */
export function pointsOf({ camera, metresAt, baseFromOptical }: DepthView, baseFromLaser: Rigid): Vec3[] {
  const laserFromOptical = compose(invert(baseFromLaser), baseFromOptical);
  return Array.from({ length: camera.width * camera.height }, (_, i) => {
    const u = i % camera.width;
    const v = Math.floor(i / camera.width);
    return apply(laserFromOptical, scaled(rayOf(camera, u, v), metresAt(u, v) || NaN));
  });
}

/** The points that a lidar with a ring for every 2° would have. */
export function ringsOf(points: Vec3[]): Vec3[] {
  const elevationDeg = ([x, y, z]: Vec3): number => (Math.atan2(z, Math.hypot(x, y)) * 180) / Math.PI;
  return points.filter(
    (point) => Math.abs(elevationDeg(point)) < 16 && Math.abs((Math.abs(elevationDeg(point)) % 2) - 1) < 0.12,
  );
}

/** The ranges that a lidar would have of the points in its plane; NaN on bearings that have no point at any height. */
export function rangesOf(points: Vec3[]): Float32Array {
  const ranges = new Float32Array(720).fill(NaN);
  for (const [x, y, z] of points) {
    const beam = Math.round((Math.atan2(y, x) / Math.PI + 2) * 360) % 720;
    const rangeM = Math.abs(z) < 0.015 ? Math.hypot(x, y) : Infinity;
    if (!(ranges[beam] < rangeM)) ranges[beam] = rangeM;
  }
  return ranges;
}

/** A shot of a World, with a lidar's message in place of its depth image. */
export const withLidar = (shot: Shot, baseFromLaser: Rigid, message?: LidarMessage): Shot => ({
  ...shot,
  inputs: [
    tfInput('base_link', 'laser', baseFromLaser),
    ...shot.inputs.filter((input) => !('stream' in input && input.stream === 'depth')),
    ...(message ? [{ kind: 'lidar' as const, message }] : []),
  ],
});
