// The pinhole model with lens distortion. Pixel centres are at integer coordinates, as in ROS.
import { cached, type Workspace } from './arrays.ts';
import { radians, type Vec3 } from './rigid.ts';

export interface Camera {
  width: number;
  height: number;
  fx: number;
  fy: number;
  cx: number;
  cy: number;
  /** `radial`: k1, k2, p1, p2, k3, k4, k5, k6. `fisheye`: k1 to k4. Absent for a rectified image. */
  lens?: { model: 'radial' | 'fisheye'; d: number[] };
}

type Lens = NonNullable<Camera['lens']>;
export type Pixel = [number, number];

export function pinhole(width: number, height: number, fieldOfViewDeg = 70): Camera {
  const focal = width / 2 / Math.tan(radians(fieldOfViewDeg) / 2);
  return { width, height, fx: focal, fy: focal, cx: (width - 1) / 2, cy: (height - 1) / 2 };
}

/** Writes into `out`, since registration calls this for every cell of every frame. */
function distort({ model, d }: Lens, x: number, y: number, out: Pixel = [0, 0]): Pixel {
  const r2 = x * x + y * y;
  if (model === 'fisheye') {
    const angle = Math.atan(Math.sqrt(r2));
    const a2 = angle * angle;
    const scale = r2 < 1e-16 ? 1 : (angle * (1 + a2 * (d[0] + a2 * (d[1] + a2 * (d[2] + a2 * d[3]))))) / Math.sqrt(r2);
    out[0] = x * scale;
    out[1] = y * scale;
    return out;
  }
  const scale = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) / (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));
  out[0] = x * scale + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x);
  out[1] = y * scale + d[2] * (r2 + 2 * y * y) + 2 * d[3] * x * y;
  return out;
}

/** Puts the pixel of the ray (x, y, 1) into `out`. False beyond the angle up to which the lens model is valid. */
export function projectRay(camera: Camera, x: number, y: number, out: Pixel): boolean {
  if (camera.lens) {
    // The model is valid while a ray further from the axis also lands further from the centre.
    distort(camera.lens, x * 1.01, y * 1.01, out);
    const further = out[0] * x + out[1] * y;
    distort(camera.lens, x, y, out);
    const here = out[0] * x + out[1] * y;
    if (further < here || here < 0) return false;
    x = out[0];
    y = out[1];
  }
  out[0] = camera.fx * x + camera.cx;
  out[1] = camera.fy * y + camera.cy;
  return true;
}

/** Undefined behind the camera, and where the lens model is not valid. The pixel may be outside the image. */
export function project(camera: Camera, [x, y, z]: Vec3): Pixel | undefined {
  const pixel: Pixel = [0, 0];
  return z > 1e-6 && projectRay(camera, x / z, y / z, pixel) ? pixel : undefined;
}

/** The point of a pixel at depth 1; NaN where the lens model has no inverse. */
export function rayOf(camera: Camera, u: number, v: number): Vec3 {
  const x = (u - camera.cx) / camera.fx;
  const y = (v - camera.cy) / camera.fy;
  return camera.lens ? undistort(camera, camera.lens, x, y) : [x, y, 1];
}

function undistort(camera: Camera, lens: Lens, wantX: number, wantY: number): Vec3 {
  // Newton's method: the usual fixed-point iteration does not converge in the corners of wide lenses.
  const step = 1e-6;
  let x = wantX;
  let y = wantY;
  for (let i = 0; i < 30; i++) {
    const [atX, atY] = distort(lens, x, y);
    const errorX = wantX - atX;
    const errorY = wantY - atY;
    if (Math.abs(errorX) + Math.abs(errorY) < 1e-9) return project(camera, [x, y, 1]) ? [x, y, 1] : [NaN, NaN, 1];
    const [xx, yx] = distort(lens, x + step, y);
    const [xy, yy] = distort(lens, x, y + step);
    const a = (xx - atX) / step;
    const b = (xy - atX) / step;
    const c = (yx - atY) / step;
    const d = (yy - atY) / step;
    x += (d * errorX - b * errorY) / (a * d - b * c);
    y += (a * errorY - c * errorX) / (a * d - b * c);
  }
  return [NaN, NaN, 1];
}

/** The x and y of `rayOf` for every `stride`th pixel, row by row. Pass a workspace: undistortion is slow. */
export function rayTable(camera: Camera, stride: number, workspace?: Workspace): Float32Array {
  return cached(workspace, JSON.stringify([camera, stride]), () => {
    const table = new Float32Array(Math.ceil(camera.width / stride) * Math.ceil(camera.height / stride) * 2);
    for (let v = 0, at = 0; v < camera.height; v += stride) {
      for (let u = 0; u < camera.width; u += stride) {
        const ray = rayOf(camera, u, v);
        table[at++] = ray[0];
        table[at++] = ray[1];
      }
    }
    return table;
  });
}
