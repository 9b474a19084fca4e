// The pieces that rooms are built from.
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Part } from '../solids.ts';
import type { Bounds, Dice, Layout } from './room.ts';

const CEILING_M = 2.5;

/** A layout that has no walls yet. */
export type Contents = Omit<Layout, 'bounds'>;

export const TASK = { target: 'red bin', obstacle: 'blue box' };

/** `z` is the height of its underside. */
export function solid(
  name: string,
  x: number,
  y: number,
  size: Vec3,
  { z = 0, yawRad = 0, shape = 'box' }: { z?: number; yawRad?: number; shape?: Part['shape'] } = {},
): Part {
  return { name, shape, centre: [x, y, z + size[2] / 2], size, yawRad };
}

export function wallBetween(x0: number, y0: number, x1: number, y1: number, z = 0): Part {
  const size: Vec3 = [Math.abs(x1 - x0) + 0.1, Math.abs(y1 - y0) + 0.1, CEILING_M - z];
  return solid('wall', (x0 + x1) / 2, (y0 + y1) / 2, size, { z });
}

export function walled(bounds: Bounds, contents: Contents): Layout {
  const [x0, y0, x1, y1] = bounds;
  const walls = [
    wallBetween(x0, y0, x1, y0),
    wallBetween(x0, y1, x1, y1),
    wallBetween(x0, y0, x0, y1),
    wallBetween(x1, y0, x1, y1),
  ];
  return { ...contents, bounds, ceilingM: CEILING_M, solids: [...contents.solids, ...walls] };
}

export const usualRoom = ({ between }: Dice, contents: Contents): Layout =>
  walled([-between(0.6, 1.2), -between(2.1, 2.9), between(5, 5.8), between(2.1, 2.9)], contents);

export function onLegs(name: string, x: number, y: number, [lengthM, widthM, heightM]: Vec3, legM: number): Part[] {
  const topM = 0.04;
  const legs = [-1, 1].flatMap((i) =>
    [-1, 1].map((j) =>
      solid(name, x + i * (lengthM / 2 - legM), y + j * (widthM / 2 - legM), [legM, legM, heightM - topM]),
    ),
  );
  return [solid(name, x, y, [lengthM, widthM, topM], { z: heightM - topM }), ...legs];
}

/** `back` is 1 or -1: the end along x that has the backrest. */
export const chair = (x: number, y: number, back: number): Part[] => [
  ...onLegs('chair', x, y, [0.44, 0.44, 0.46], 0.025),
  solid('chair', x + 0.2 * back, y, [0.04, 0.44, 0.42], { z: 0.46 }),
];

export const blueBox = ({ between }: Dice, x = between(1.8, 2.5), y = between(-0.3, 0.3)): Part =>
  solid('blue box', x, y, [between(0.35, 0.7), between(0.4, 0.9), between(0.25, 0.7)], { yawRad: between(-0.5, 0.5) });

export const redBin = ({ between }: Dice, x = between(3.8, 4.6), y = between(-1.4, 1.4)): Part =>
  solid('red bin', x, y, [0.36, 0.36, between(0.5, 1.1)], { shape: 'cylinder' });
