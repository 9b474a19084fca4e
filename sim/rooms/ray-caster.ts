// Exact depth of boxes and cylinders, for a camera that is not rolled. It is quicker than the product's renderer.
import type { Camera } from '../../src/core/geometry/camera.ts';
import { dot, minus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Rendering } from '../../src/evaluation/synthetic/render.ts';
import type { Volume } from '../solids.ts';
import type { Room } from './room.ts';

const NEAREST_M = 0.2;
const FARTHEST_M = 10;
const PIT_DEPTH_M = 0.6;

export type DepthImage = Pick<Rendering, 'depthM' | 'solidAt'>;

export interface Viewpoint {
  eye: Vec3;
  right: Vec3;
  down: Vec3;
  forward: Vec3;
}

export function viewpointAt(eye: Vec3, yawRad: number, pitchRad: number): Viewpoint {
  const cosYaw = Math.cos(yawRad);
  const sinYaw = Math.sin(yawRad);
  const cosPitch = Math.cos(pitchRad);
  const sinPitch = Math.sin(pitchRad);
  return {
    eye,
    right: [sinYaw, -cosYaw, 0],
    down: [-cosYaw * sinPitch, -sinYaw * sinPitch, -cosPitch],
    forward: [cosYaw * cosPitch, sinYaw * cosPitch, -sinPitch],
  };
}

function inFrameOf({ centre, yawRad = 0 }: Volume, { eye, right, down, forward }: Viewpoint): Viewpoint {
  const cos = Math.cos(yawRad);
  const sin = Math.sin(yawRad);
  const turn = ([x, y, z]: Vec3): Vec3 => [x * cos + y * sin, y * cos - x * sin, z];
  return { eye: turn(minus(eye, centre)), right: turn(right), down: turn(down), forward: turn(forward) };
}

/** The first and last column and row that the solid may cover. */
function pixelBounds({ size }: Volume, local: Viewpoint, { width, height, fx, cx, cy }: Camera): number[] {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => {
    const offset = size.map((length, axis) => (((i >> axis) & 1) - 0.5) * length - local.eye[axis]) as Vec3;
    return [local.right, local.down, local.forward].map((axis) => dot(axis, offset));
  });
  if (corners.every(([, , z]) => z <= 0)) return [0, 0, -1, -1];
  if (corners.some(([, , z]) => z <= 0.01)) return [0, 0, width - 1, height - 1];
  const us = corners.map(([x, , z]) => (fx * x) / z + cx);
  const vs = corners.map(([, y, z]) => (fx * y) / z + cy);
  const lowest = (values: number[]): number => Math.max(0, Math.ceil(Math.min(...values)));
  return [lowest(us), lowest(vs), Math.min(width - 1, Math.max(...us)), Math.min(height - 1, Math.max(...vs))];
}

/** Calls `meet` with where each pixel's ray enters and leaves a solid. */
function cast(
  solid: Volume,
  viewpoint: Viewpoint,
  camera: Camera,
  meet: (pixel: number, enterM: number, leaveM: number) => void,
): void {
  const local = inFrameOf(solid, viewpoint);
  const [rx, ry] = local.right;
  const [dx, dy, dz] = local.down;
  const [fx, fy, fz] = local.forward;
  const [ox, oy, oz] = local.eye;
  const [u0, v0, u1, v1] = pixelBounds(solid, local, camera);
  const [hx, hy, hz] = solid.size.map((length) => length / 2);
  const isRound = solid.shape === 'cylinder';
  for (let v = v0; v <= v1; v++) {
    const down = (v - camera.cy) / camera.fx;
    const z = dz * down + fz;
    const enterZ = (-Math.sign(z) * hz - oz) / z;
    const leaveZ = (Math.sign(z) * hz - oz) / z;
    if (leaveZ < 0) continue;
    for (let u = u0; u <= u1; u++) {
      const right = (u - camera.cx) / camera.fx;
      const x = rx * right + dx * down + fx;
      const y = ry * right + dy * down + fy;
      let enter, leave;
      if (isRound) {
        const a = x * x + y * y;
        const b = ox * x + oy * y;
        const root = Math.sqrt(b * b - a * (ox * ox + oy * oy - hx * hx));
        enter = Math.max(enterZ, (-b - root) / a);
        leave = Math.min(leaveZ, (-b + root) / a);
      } else {
        enter = Math.max(enterZ, ((x > 0 ? -hx : hx) - ox) / x, ((y > 0 ? -hy : hy) - oy) / y);
        leave = Math.min(leaveZ, ((x > 0 ? hx : -hx) - ox) / x, ((y > 0 ? hy : -hy) - oy) / y);
      }
      if (enter > 0 && enter < leave) meet(v * camera.width + u, enter, leave);
    }
  }
}

export function castRays(
  { camera, pits, ceilingM = Infinity }: Room,
  solids: Volume[],
  viewpoint: Viewpoint,
): DepthImage {
  const { width, height, fx, cy } = camera;
  const depthM = new Float32Array(width * height);
  const solidAt = new Int16Array(width * height).fill(-1);
  for (let v = 0; v < height; v++) {
    const z = (viewpoint.down[2] * (v - cy)) / fx + viewpoint.forward[2];
    depthM.fill(((z < 0 ? 0 : ceilingM) - viewpoint.eye[2]) / z, v * width, (v + 1) * width);
  }
  for (const pit of pits) {
    const hole: Volume = {
      ...pit,
      centre: [pit.centre[0], pit.centre[1], -PIT_DEPTH_M / 2],
      size: [pit.size[0], pit.size[1], PIT_DEPTH_M],
    };
    cast(hole, viewpoint, camera, (pixel, enterM, leaveM) => {
      if (Math.abs(enterM - depthM[pixel]) < 1e-3) depthM[pixel] = leaveM;
    });
  }
  for (const [index, solid] of solids.entries()) {
    cast(solid, viewpoint, camera, (pixel, enterM) => {
      if (enterM >= depthM[pixel]) return;
      depthM[pixel] = enterM;
      solidAt[pixel] = index;
    });
  }
  for (let pixel = 0; pixel < depthM.length; pixel++)
    if (!(depthM[pixel] > NEAREST_M && depthM[pixel] < FARTHEST_M)) depthM[pixel] = 0;
  return { depthM, solidAt };
}
