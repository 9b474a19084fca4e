// A small ray caster: solids on a floor, with exact depth.
import type { Rgb } from '../../core/contracts/index.ts';
import { axesOf, BODY_FROM_OPTICAL, compose, radians, rayTable, turnAbout, unit } from '../../core/geometry/index.ts';
import type { Camera, Rigid, Vec3 } from '../../core/geometry/index.ts';
import { depthNoiseM } from '../../core/perception/index.ts';
import { casterOf, shadeAt, type Solid, type Texture } from './shapes.ts';

export interface Rendering {
  color: Rgb;
  /** 0 where nothing is hit. */
  depthM: Float32Array;
  /** The index of the solid in each pixel; -1 for the floor and the sky. */
  solidAt: Int16Array;
}

export interface Mount {
  position: Vec3;
  /** Degrees: to the left, down, and clockwise about the line of sight. */
  yaw?: number;
  pitch?: number;
  roll?: number;
}

export interface Room {
  light: Vec3;
  /** How much of the light comes from that one direction. */
  contrast: number;
  floor: { z: number; color: Vec3; texture: Texture };
}

const PLAIN_ROOM: Room = {
  light: unit([0.35, 0.5, 0.8]),
  contrast: 0.28,
  floor: { z: 0, color: [200, 186, 164], texture: { pattern: 'checks', sizeM: 0.5, contrast: 0.07 } },
};
const SKY: Vec3 = [205, 212, 220];
const ORIGIN: Vec3 = [0, 0, 0];
const MAX_RANGE_M = 20;

/** The optical frame of a camera, in the frame that it is mounted on. */
export function mountPose({ position, yaw = 0, pitch = 0, roll = 0 }: Mount): Rigid {
  const turn = (axis: Vec3, angle: number): Rigid => ({
    translation: [0, 0, 0],
    rotation: turnAbout(axis, radians(angle)),
  });
  return [
    { ...turn([0, 0, 1], yaw), translation: position },
    turn([0, 1, 0], pitch),
    turn([1, 0, 0], roll),
    BODY_FROM_OPTICAL,
  ].reduce(compose);
}

/** With `random`, depth gets a stereo camera's noise. */
export function render(
  solids: Solid[],
  camera: Camera,
  worldFromOptical: Rigid,
  random?: () => number,
  { light, contrast, floor }: Room = PLAIN_ROOM,
): Rendering {
  const { width, height } = camera;
  const rays = rayTable(camera, 1);
  const eye = worldFromOptical.translation;
  const [right, down, forward] = axesOf(worldFromOptical);
  const casters = solids.map((solid) => casterOf(solid, eye));
  const data = new Uint8Array(width * height * 3);
  const depthM = new Float32Array(width * height);
  const solidAt = new Int16Array(width * height);
  const normal: Vec3 = [0, 0, 0];

  for (let pixel = 0; pixel < depthM.length; pixel++) {
    const x = right[0] * rays[pixel * 2] + down[0] * rays[pixel * 2 + 1] + forward[0];
    const y = right[1] * rays[pixel * 2] + down[1] * rays[pixel * 2 + 1] + forward[1];
    const z = right[2] * rays[pixel * 2] + down[2] * rays[pixel * 2 + 1] + forward[2];
    let nearest = z < 0 ? (floor.z - eye[2]) / z : Infinity;
    let hit = -1;
    let shade = 1;
    for (let i = 0; i < casters.length; i++) {
      const far = casters[i](x, y, z, normal);
      if (far >= nearest) continue;
      nearest = far;
      hit = i;
      shade = 1 - contrast + contrast * (normal[0] * light[0] + normal[1] * light[1] + normal[2] * light[2]);
    }
    const { color, texture } =
      nearest > MAX_RANGE_M ? { color: SKY, texture: undefined } : hit < 0 ? floor : solids[hit];
    if (texture) {
      const origin = hit < 0 ? ORIGIN : solids[hit].centre;
      shade *= shadeAt(
        texture,
        eye[0] + nearest * x - origin[0],
        eye[1] + nearest * y - origin[1],
        eye[2] + nearest * z - origin[2],
      );
    }
    for (let channel = 0; channel < 3; channel++) data[pixel * 3 + channel] = color[channel] * shade;
    solidAt[pixel] = hit;
    // The sum of three uniform numbers is near enough to a normal one.
    if (nearest <= MAX_RANGE_M)
      depthM[pixel] = nearest + (random ? 2 * (random() + random() + random() - 1.5) * depthNoiseM(nearest) : 0);
  }
  return { color: { width, height, data }, depthM, solidAt };
}

/** The pixels that show the solid with this index. */
export function pixelsOf({ solidAt }: Rendering, solid: number): number[] {
  const pixels: number[] = [];
  for (let pixel = 0; pixel < solidAt.length; pixel++) if (solidAt[pixel] === solid) pixels.push(pixel);
  return pixels;
}
