// The rendered scene that the node is timed on.
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import type { Solid } from '../../src/evaluation/synthetic/shapes.ts';

export const BASE_FROM_OPTICAL = mountPose({ position: [0.15, 0, 0.8], pitch: 18 });
export const TASK = { target: 'red ball', obstacle: 'blue box' };

export const standing = (shape: Solid['shape'], x: number, y: number, sizeM: number, color: Vec3): Solid => ({
  shape,
  centre: [x, y, sizeM / 2],
  size: [sizeM, sizeM, sizeM],
  yawRad: 0.4,
  color,
});

const block = (centre: Vec3, size: Vec3, color: Vec3): Solid => ({ shape: 'box', centre, size, color });
const PLASTER: Vec3 = [238, 234, 224];
const FABRIC: Vec3 = [150, 146, 140];
const WOOD: Vec3 = [205, 185, 155];

/** Walls, a sofa, a table and a shelf, all in view. */
export const FURNISHED_ROOM: Solid[] = [
  block([4.85, 0, 1.25], [0.1, 5, 2.5], PLASTER),
  ...[-2.45, 2.45].map((y) => block([2, y, 1.25], [5.6, 0.1, 2.5], PLASTER)),
  block([4.35, -0.3, 0.21], [0.8, 1.8, 0.42], FABRIC),
  block([4.65, -0.3, 0.43], [0.2, 1.8, 0.86], FABRIC),
  block([3.6, -2, 0.72], [1.2, 0.7, 0.04], WOOD),
  ...[3.05, 4.15].flatMap((x) => [-2.3, -1.7].map((y) => block([x, y, 0.35], [0.06, 0.06, 0.7], WOOD))),
  ...[1.3, 2.3].map((y) => block([4.6, y, 0.6], [0.3, 0.04, 1.2], WOOD)),
  ...[0.05, 0.6, 1.18].map((z) => block([4.6, 1.8, z], [0.3, 1, 0.04], WOOD)),
];

/** Each `variant` gives other pictures, so that a server cannot answer from its cache. */
export const threeThings = (variant = 0): Solid[] => [
  standing('box', 2 + 0.02 * variant, 0, 0.45, [40, 85, 225]),
  standing('sphere', 3, 0.9 - 0.02 * variant, 0.35, [225, 40, 35]),
  standing('cylinder', 2.8, -1.1, 0.3, [45, 170, 80]),
];
