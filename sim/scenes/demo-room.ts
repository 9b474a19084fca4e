// The demo's furnished room, and the camera on its wall.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { heading, plus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { mountPose, render, type Rendering } from '../../src/evaluation/synthetic/render.ts';
import type { Solid } from '../../src/evaluation/synthetic/shapes.ts';
import { gapToAny } from '../rooms/geometry.ts';

export const CAMERA = pinhole(640, 480, 60);
export const ODOM_FROM_OPTICAL = mountPose({ position: [4.5, 0.25, 1.75], yaw: 180, pitch: 29 });

const PLASTER: Vec3 = [238, 234, 224];
const FABRIC: Vec3 = [185, 182, 175];
const WOOD: Vec3 = [205, 185, 155];

/** `z` is the height of its underside. */
function solid(shape: Solid['shape'], [x, y, z]: Vec3, size: Vec3, color: Vec3): Solid {
  return { shape, centre: [x, y, z + size[2] / 2], size, color };
}

const WALLS = [
  solid('box', [-0.95, 0, 0], [0.1, 4.4, 2.5], PLASTER),
  solid('box', [4.65, 0, 0], [0.1, 4.4, 2.5], PLASTER),
  ...[-2.15, 2.15].map((y) => solid('box', [1.85, y, 0], [5.7, 0.1, 2.5], PLASTER)),
];
const SOFA = [
  solid('box', [0.6, -1.65, 0], [1.5, 0.8, 0.42], FABRIC),
  solid('box', [0.6, -1.95, 0], [1.5, 0.2, 0.85], FABRIC),
  ...[-0.24, 1.44].map((x) => solid('box', [x, -1.65, 0], [0.18, 0.8, 0.6], FABRIC)),
];
const TABLE = [
  solid('box', [0.7, 1.72, 0.56], [1, 0.6, 0.04], WOOD),
  ...[0.26, 1.14].flatMap((x) => [1.48, 1.96].map((y) => solid('box', [x, y, 0], [0.06, 0.06, 0.56], WOOD))),
];
const SHELF = [
  ...[0.7, 1.7].map((y) => solid('box', [-0.73, y, 0], [0.3, 0.04, 1.04], WOOD)),
  ...[0.04, 0.52, 1].map((z) => solid('box', [-0.73, 1.2, z], [0.3, 1, 0.04], WOOD)),
];
const PLANT = [
  solid('cylinder', [-0.55, -0.75, 0], [0.28, 0.28, 0.28], [235, 235, 235]),
  solid('cone', [-0.55, -0.75, 0.28], [0.42, 0.42, 0.55], [45, 150, 75]),
];
// The box and the ball are large and the furniture is pale. Otherwise the default model is unsure of the side.
const THINGS: Solid[] = [
  { ...solid('box', [1.75, -0.15, 0], [0.5, 0.85, 0.5], [40, 85, 225]), yawRad: 0.15 },
  solid('sphere', [2.85, 0.9, 0], [0.5, 0.5, 0.5], [230, 40, 35]),
  ...[WALLS, SOFA, TABLE, SHELF, PLANT].flat(),
];

function robotAt(position: Vec3, yawRad: number): Solid[] {
  return [
    solid('cylinder', position, [0.4, 0.4, 0.2], [70, 75, 85]),
    solid('sphere', plus(plus(position, [0, 0, 0.15]), heading(yawRad), 0.11), [0.12, 0.12, 0.12], [250, 250, 250]),
  ];
}

let empty: Rendering | undefined;

/** The room is rendered once, since the camera is fixed. Only the robot is rendered for each frame. */
export function renderRoom(position: Vec3, yawRad: number): Rendering {
  empty ??= render(THINGS, CAMERA, ODOM_FROM_OPTICAL);
  const picture = render(robotAt(position, yawRad), CAMERA, ODOM_FROM_OPTICAL);
  const { color, depthM, solidAt } = picture;
  for (let pixel = 0; pixel < depthM.length; pixel++) {
    if (solidAt[pixel] >= 0 && depthM[pixel] < empty.depthM[pixel]) continue;
    depthM[pixel] = empty.depthM[pixel];
    for (let at = pixel * 3; at < pixel * 3 + 3; at++) color.data[at] = empty.color.data[at];
  }
  return picture;
}

/** The distance from a point on the floor to the nearest wall or thing. */
export const gapToRoomM = ([x, y]: Vec3): number => gapToAny(THINGS, x, y);
