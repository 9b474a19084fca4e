// Lidar messages for tests: cast into a scene, or cut from a depth image.
import { rayOf } from '../../src/core/geometry/camera.ts';
import { apply, compose, invert, radians, rotate, scaled, yawOf } from '../../src/core/geometry/rigid.ts';
import { scanOf } from './rooms/camera.js';
import { headerAt, tfInput } from './world.js';

export const scanMessage = (seconds, ranges, more = {}) => ({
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

/** For a lidar that is level, but may be turned or upside down. */
export function scanIn(solids, odomFromLaser) {
  const ranges = scanOf(solids, odomFromLaser.translation, yawOf(rotate(odomFromLaser, [1, 0, 0])));
  return rotate(odomFromLaser, [0, 0, 1])[2] > 0 ? ranges : ranges.map((_, i) => ranges[(360 - i) % 360]);
}

/** Where a ray enters a box that is not turned; Infinity if it does not. */
function rangeToBox({ centre, size }, origin, ray) {
  const crossings = [0, 1, 2].map((axis) =>
    [-0.5, 0.5].map((side) => (centre[axis] + side * size[axis] - origin[axis]) / ray[axis]),
  );
  const enterM = Math.max(...crossings.map((both) => Math.min(...both)));
  const leaveM = Math.min(...crossings.map((both) => Math.max(...both)));
  return enterM > 0 && enterM < leaveM ? enterM : Infinity;
}

export const SIXTEEN_RINGS_DEG = Array.from({ length: 16 }, (_, ring) => 2 * ring - 15);

/** The points of a 3D lidar, in its own frame, among boxes on a floor at z = 0. */
export function sweepIn(boxes, worldFromLaser, elevationsDeg = SIXTEEN_RINGS_DEG) {
  const origin = worldFromLaser.translation;
  return elevationsDeg.map(radians).flatMap((upRad) =>
    Array.from({ length: 360 }, (_, beam) => radians(beam + 0.5)).flatMap((yawRad) => {
      const own = [Math.cos(upRad) * Math.cos(yawRad), Math.cos(upRad) * Math.sin(yawRad), Math.sin(upRad)];
      const ray = rotate(worldFromLaser, own);
      const floorM = ray[2] < 0 ? -origin[2] / ray[2] : Infinity;
      const rangeM = Math.min(floorM, ...boxes.map((solid) => rangeToBox(solid, origin, ray)));
      return rangeM < 30 ? [scaled(own, rangeM)] : [];
    }),
  );
}

/** `fields` gives each one's name, offset and datatype, of which 8 is FLOAT64 and the rest are written as FLOAT32. */
export function cloudMessage(
  seconds,
  points,
  {
    height = 1,
    fields = [
      ['x', 0],
      ['y', 4],
      ['z', 8],
    ],
    point_step = 16,
    is_bigendian = false,
  } = {},
) {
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
export function pointsOf({ camera, metresAt, baseFromOptical }, baseFromLaser) {
  const laserFromOptical = compose(invert(baseFromLaser), baseFromOptical);
  return Array.from({ length: camera.width * camera.height }, (_, i) => {
    const [u, v] = [i % camera.width, Math.floor(i / camera.width)];
    return apply(laserFromOptical, scaled(rayOf(camera, u, v), metresAt(u, v) || NaN));
  });
}

/** The points that a lidar with a ring for every 2° would have. */
export function ringsOf(points) {
  const elevationDeg = ([x, y, z]) => (Math.atan2(z, Math.hypot(x, y)) * 180) / Math.PI;
  return points.filter(
    (point) => Math.abs(elevationDeg(point)) < 16 && Math.abs((Math.abs(elevationDeg(point)) % 2) - 1) < 0.12,
  );
}

/** The ranges that a lidar would have of the points in its plane; NaN on bearings that have no point at any height. */
export function rangesOf(points) {
  const ranges = new Float32Array(720).fill(NaN);
  for (const [x, y, z] of points) {
    const beam = Math.round((Math.atan2(y, x) / Math.PI + 2) * 360) % 720;
    const rangeM = Math.abs(z) < 0.015 ? Math.hypot(x, y) : Infinity;
    if (!(ranges[beam] < rangeM)) ranges[beam] = rangeM;
  }
  return ranges;
}

/** A shot of a World, with a lidar's message in place of its depth image. */
export const withLidar = (shot, baseFromLaser, message) => ({
  ...shot,
  inputs: [
    tfInput('base_link', 'laser', baseFromLaser),
    ...shot.inputs.filter(({ stream }) => stream !== 'depth'),
    ...(message ? [{ kind: 'lidar', message }] : []),
  ],
});
