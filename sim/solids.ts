// The named solids that simulated worlds are made of.
import type { Vec3 } from '../src/core/geometry/rigid.ts';
import type { Solid } from '../src/evaluation/synthetic/shapes.ts';

/** The space that a solid takes up. */
export type Volume = Pick<Solid, 'shape' | 'centre' | 'size' | 'yawRad'>;

/** A thing, or one piece of it: the legs and the top of a table have the same name. */
export type Part = Volume & { name: string };

/** With `joins`, it is one thing with the first solid that has its name. */
export type NamedSolid = Part & Solid & { joins?: boolean };

const COLORS: Record<string, Vec3> = {
  red: [225, 40, 35],
  blue: [40, 85, 225],
  green: [45, 170, 80],
  yellow: [240, 210, 40],
};

/** Off-white, unless the name begins with a colour. */
export const colorOf = (name: string): Vec3 => COLORS[name.split(' ')[0]] ?? [230, 230, 225];

export function box(name: string, x: number, y: number, size: Vec3 = [0.5, 0.5, 0.5], yawRad = 0): NamedSolid {
  return { name, shape: 'box', centre: [x, y, size[2] / 2], size, yawRad, color: colorOf(name) };
}

export function ball(name: string, x: number, y: number, diameterM = 0.35): NamedSolid {
  const size: Vec3 = [diameterM, diameterM, diameterM];
  return { name, shape: 'sphere', centre: [x, y, diameterM / 2], size, color: colorOf(name) };
}

export const wall = (x: number, y: number, lengthX: number, lengthY: number): NamedSolid =>
  box('wall', x, y, [lengthX, lengthY, 2]);
