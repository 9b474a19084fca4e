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

/** Each `variant` gives other pictures, so that a server cannot answer from its cache. */
export const threeThings = (variant = 0): Solid[] => [
  standing('box', 2 + 0.02 * variant, 0, 0.45, [40, 85, 225]),
  standing('sphere', 3, 0.9 - 0.02 * variant, 0.35, [225, 40, 35]),
  standing('cylinder', 2.8, -1.1, 0.3, [45, 170, 80]),
];
