// The solids that a rendered scene is made of, and where a ray first meets each.
import type { Vec3 } from '../geometry/rigid.ts';

export interface Solid {
  /** Upright; a sphere's diameter is `size[0]`, and so is a cylinder's. */
  shape: 'box' | 'cylinder' | 'sphere';
  centre: Vec3;
  size: Vec3;
  yawRad?: number;
  color: Vec3;
}

/** Returns the multiple of the direction at which the ray hits, or Infinity, and writes the surface's normal. */
export type Caster = (x: number, y: number, z: number, normal: Vec3) => number;

function boxCaster({ size, yawRad = 0 }: Solid, [ox, oy, oz]: Vec3): Caster {
  const [cos, sin] = [Math.cos(yawRad), Math.sin(yawRad)];
  const origin = [ox * cos + oy * sin, oy * cos - ox * sin, oz];
  return (x, y, z, normal) => {
    let near = 0;
    let far = Infinity;
    let face = -1;
    for (let axis = 0; axis < 3; axis++) {
      const along = axis === 0 ? x * cos + y * sin : axis === 1 ? y * cos - x * sin : z;
      const a = (-size[axis] / 2 - origin[axis]) / along;
      const b = (size[axis] / 2 - origin[axis]) / along;
      if (Math.min(a, b) > near) face = axis;
      near = Math.max(near, Math.min(a, b));
      far = Math.min(far, Math.max(a, b));
      if (near > far) return Infinity;
    }
    if (face < 0) return Infinity;
    const sign = Math.sign(origin[face]);
    normal[0] = face === 0 ? sign * cos : face === 1 ? -sign * sin : 0;
    normal[1] = face === 0 ? sign * sin : face === 1 ? sign * cos : 0;
    normal[2] = face === 2 ? sign : 0;
    return near;
  };
}

/** A cylinder's side is a sphere's with the height left out. */
function roundCaster({ shape, size }: Solid, [ox, oy, oz]: Vec3): Caster {
  const radius = size[0] / 2;
  const withZ = shape === 'sphere' ? 1 : 0;
  const c = ox * ox + oy * oy + withZ * oz * oz - radius * radius;
  return (x, y, z, normal) => {
    const a = x * x + y * y + withZ * z * z;
    const b = ox * x + oy * y + withZ * oz * z;
    if (b * b < a * c) return Infinity;
    const side = (-b - Math.sqrt(b * b - a * c)) / a;
    if (side > 0 && (withZ || Math.abs(oz + side * z) <= size[2] / 2)) {
      normal[0] = (ox + side * x) / radius;
      normal[1] = (oy + side * y) / radius;
      normal[2] = (withZ * (oz + side * z)) / radius;
      return side;
    }
    const lid = (size[2] / 2 - oz) / z;
    if (withZ || !(lid > 0) || z > 0 || (ox + lid * x) ** 2 + (oy + lid * y) ** 2 > radius * radius) return Infinity;
    normal[0] = normal[1] = 0;
    normal[2] = 1;
    return lid;
  };
}

/** For rays from `eye`. */
export function casterOf(solid: Solid, eye: Vec3): Caster {
  const origin = eye.map((value, axis) => value - solid.centre[axis]) as Vec3;
  return solid.shape === 'box' ? boxCaster(solid, origin) : roundCaster(solid, origin);
}
