// The robot's camera in a room, and what a model would see in its pictures.
import type { PixelBox, Rgb } from '../../src/core/contracts/images.ts';
import { compose, radians, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { mountPose, render } from '../../src/evaluation/synthetic/render.ts';
import { addFineNoise, addStereoFaults } from '../../src/evaluation/worlds/depth-noise.ts';
import type { ShownThing } from '../scripted.ts';
import { colorOf, type Part } from '../solids.ts';
import { gapToAny, partsOf } from './geometry.ts';
import { castRays, viewpointAt, type DepthImage } from './ray-caster.ts';
import { rigidOf, type FloorPose } from './robot.ts';
import type { Room } from './room.ts';

const MIN_PIXELS = 50;
const FLOOR_COLOR: Vec3 = [200, 186, 164];

/** The truth about one frame. */
export interface Photo {
  solids: Part[];
  solidAt: Int16Array;
  eye: Vec3;
}

export function exactPhoto(room: Room, solids: Part[], { x, y, yawRad }: FloorPose): Photo & DepthImage {
  const { position, pitch = 0 } = room.mount;
  const eye: Vec3 = [x + position[0] * Math.cos(yawRad), y + position[0] * Math.sin(yawRad), position[2]];
  const pitchRad = radians(pitch + (room.tiltErrorDeg ?? 0));
  return { ...castRays(room, solids, viewpointAt(eye, yawRad, pitchRad)), solids, eye };
}

/** The product's renderer also takes balls and any mount, and has noise of its own. */
function renderedPhoto({ camera, mount, random }: Room, solids: Part[], pose: FloorPose): Photo & DepthImage {
  const roomFromOptical = compose(rigidOf(pose), mountPose(mount));
  const painted = solids.map((solid) => ({ ...solid, color: colorOf(solid.name) }));
  const { depthM, solidAt } = render(painted, camera, roomFromOptical, random);
  return { depthM, solidAt, solids, eye: roomFromOptical.translation };
}

/** With the noise of the room's depth camera. */
export function photograph(room: Room, solids: Part[], pose: FloorPose): Photo & DepthImage {
  if (room.depthCamera === 'rendered') return renderedPhoto(room, solids, pose);
  const photo = exactPhoto(room, solids, pose);
  if (room.depthCamera === 'stereo') addStereoFaults(photo.depthM, room.camera, room.random);
  else addFineNoise(photo.depthM, room.random);
  return photo;
}

/** The task's things as a model would see them. */
export function thingsIn({ solidAt, solids, eye }: Photo, { task, camera: { width } }: Room): ShownThing[] {
  const named = [task.target, task.obstacle, task.avoid].flatMap((name) => name || []);
  return (named.length > 0 ? named : ['person', 'blue box']).flatMap((name) => {
    const shows = (pixel: number): boolean => solids[solidAt[pixel]]?.name === name;
    const pixels = [...solidAt.keys()].filter(shows);
    if (pixels.length < MIN_PIXELS) return [];
    const us = pixels.map((pixel) => pixel % width);
    const vs = pixels.map((pixel) => Math.floor(pixel / width));
    const box: PixelBox = [Math.min(...us), vs[0], Math.max(...us) + 1, vs.at(-1)! + 1];
    return { name, box, shows, rangeM: gapToAny(partsOf(solids, name), eye[0], eye[1]) };
  });
}

/** Each thing has one flat colour. */
export function colorImageOf({ solidAt, solids }: Photo, { camera: { width, height } }: Room): Rgb {
  const colors = solids.map(({ name }) =>
    /^(red|blue|wall)\b/.test(name) ? colorOf(name) : [60 + 12 * name.length, 150, 90],
  );
  const data = new Uint8Array(3 * solidAt.length);
  for (const [pixel, index] of solidAt.entries()) data.set(colors[index] ?? FLOOR_COLOR, 3 * pixel);
  return { width, height, data };
}
