// The solids that a rendered scene is made of, and where a ray first meets each.
import type { Vec3 } from '../../core/geometry/index.ts';

/** Darker bands, squares or specks, `sizeM` apart. */
export interface Texture {
  pattern: 'stripes' | 'checks' | 'specks';
  sizeM: number;
  contrast: number;
}

export interface Solid {
  /** Upright; the diameter of a round one is `size[0]`. */
  shape: 'box' | 'cylinder' | 'sphere' | 'cone';
  centre: Vec3;
  size: Vec3;
  yawRad?: number;
  color: Vec3;
  texture?: Texture;
}

/** Returns the multiple of the direction at which the ray hits, or Infinity, and writes the surface's normal. */
type Caster = (x: number, y: number, z: number, normal: Vec3) => number;

function boxCaster({ size, yawRad = 0 }: Solid, [ox, oy, oz]: Vec3): Caster {
  const cos = Math.cos(yawRad);
  const sin = Math.sin(yawRad);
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

function coneCaster({ size }: Solid, [ox, oy, oz]: Vec3): Caster {
  const slope2 = (size[0] / 2 / size[2]) ** 2;
  const overTip = oz - size[2] / 2;
  const c = ox * ox + oy * oy - slope2 * overTip * overTip;
  return (x, y, z, normal) => {
    const a = x * x + y * y - slope2 * z * z;
    const b = ox * x + oy * y - slope2 * overTip * z;
    const far = (-b - Math.sqrt(b * b - a * c)) / a;
    const underTip = -(overTip + far * z);
    if (!(far > 0 && underTip > 0 && underTip <= size[2])) return Infinity;
    const length = Math.hypot(ox + far * x, oy + far * y, slope2 * underTip);
    normal[0] = (ox + far * x) / length;
    normal[1] = (oy + far * y) / length;
    normal[2] = (slope2 * underTip) / length;
    return far;
  };
}

/** The share of the light that a point of a surface reflects. */
export function shadeAt({ pattern, sizeM, contrast }: Texture, x: number, y: number, z: number): number {
  // The offsets avoid round numbers, where a flat face would flicker between two cells.
  const i = Math.floor(x / sizeM + 1e-4);
  const j = Math.floor(y / sizeM + 1e-4);
  const k = Math.floor(z / sizeM + 0.37);
  if (pattern === 'specks')
    return 1 - (contrast * (Math.imul((i * 73856093) ^ (j * 19349663) ^ (k * 83492791), 0x9e3779b1) >>> 24)) / 255;
  return 1 - contrast * ((pattern === 'checks' ? i + j + k : j + k) & 1);
}

/** For rays from `eye`. */
export function casterOf(solid: Solid, eye: Vec3): Caster {
  const origin = eye.map((value, axis) => value - solid.centre[axis]) as Vec3;
  return { box: boxCaster, cylinder: roundCaster, sphere: roundCaster, cone: coneCaster }[solid.shape](solid, origin);
}
