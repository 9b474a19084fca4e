// Colours a raster: textures with mipmaps, ambient light, one lamp far away and one at the camera. There are no shadows.
import type { Rgb } from '../../core/contracts/index.ts';
import { axesOf, getOrCreate, type Vec3 } from '../../core/geometry/index.ts';
import type { Body, Mesh, Mipmaps } from './body.ts';
import { homogeneous, writeEdges, type Raster } from './rasteriser.ts';

export interface Light {
  /** Towards the lamp. */
  direction: Vec3;
  ambient: number;
  lamp: number;
  headlamp: number;
  color: Vec3;
}

export const DAYLIGHT: Light = {
  direction: [0.35, 0.5, 0.8],
  ambient: 0.6,
  lamp: 0.3,
  headlamp: 0.2,
  color: [1, 1, 1],
};
const SKY: Vec3 = [205, 215, 228];

/** Bilinear, and repeating. */
function sample({ sizePx, data }: Mipmaps[number], s: number, t: number, color: Float64Array): void {
  const x = s * sizePx - 0.5;
  const y = t * sizePx - 0.5;
  const left = Math.floor(x);
  const top = Math.floor(y);
  color.fill(0);
  for (let corner = 0; corner < 4; corner++) {
    const weight = (corner & 1 ? x - left : 1 - x + left) * (corner & 2 ? y - top : 1 - y + top);
    const at = 3 * (((top + (corner >> 1)) & (sizePx - 1)) * sizePx + ((left + (corner & 1)) & (sizePx - 1)));
    for (let channel = 0; channel < 3; channel++) color[channel] += weight * data[at + channel];
  }
}

export function shade(bodies: Body[], raster: Raster, light: Light): Rgb {
  const { width, height } = raster.camera;
  const [, , ahead] = axesOf(raster.worldFromOptical);
  const data = new Uint8ClampedArray(3 * width * height);
  const projected = new Map<Mesh, Float64Array>();
  const edges = new Float64Array(9);
  const color = new Float64Array(3);
  let mesh!: Mesh;
  let first = -1;

  /** One component of a vertex attribute, at a pixel. */
  function valueAt(values: Float32Array, size: number, component: number, u: number, v: number): number {
    let sum = 0;
    let weights = 0;
    for (let corner = 0; corner < 3; corner++) {
      const weight = edges[3 * corner] * u + edges[3 * corner + 1] * v + edges[3 * corner + 2];
      sum += weight * values[size * mesh.indices[first + corner] + component];
      weights += weight;
    }
    return sum / weights;
  }

  function brightnessAt(u: number, v: number): number {
    const x = valueAt(mesh.normals, 3, 0, u, v);
    const y = valueAt(mesh.normals, 3, 1, u, v);
    const z = valueAt(mesh.normals, 3, 2, u, v);
    const length = Math.sqrt(x * x + y * y + z * z) || 1;
    const toLamp = Math.abs(x * light.direction[0] + y * light.direction[1] + z * light.direction[2]);
    const toCamera = Math.abs(x * ahead[0] + y * ahead[1] + z * ahead[2]);
    return light.ambient + (light.lamp * toLamp + light.headlamp * toCamera) / length;
  }

  for (let pixel = 0; pixel < width * height; pixel++) {
    const here = bodies[raster.bodyAt[pixel]]?.meshes[raster.meshAt[pixel]];
    if (!here) {
      data.set(SKY, 3 * pixel);
      continue;
    }
    if (here !== mesh || raster.triangleAt[pixel] !== first) {
      mesh = here;
      first = raster.triangleAt[pixel];
      writeEdges(
        getOrCreate(projected, here, () => homogeneous(here.positions, raster)),
        here.indices,
        first,
        edges,
      );
    }
    const { uvs, texture, tint } = mesh;
    const u = pixel % width;
    const v = (pixel - u) / width;
    const s = valueAt(uvs, 2, 0, u, v);
    const t = valueAt(uvs, 2, 1, u, v);
    const across = Math.abs(valueAt(uvs, 2, 0, u + 1, v + 1) - s) + Math.abs(valueAt(uvs, 2, 1, u + 1, v + 1) - t);
    sample(texture[Math.min(texture.length - 1, 32 - Math.clz32((across * texture[0].sizePx) / 3))], s, t, color);
    const brightness = brightnessAt(u, v);
    for (let i = 0; i < 3; i++) data[3 * pixel + i] = color[i] * tint[i] * light.color[i] * brightness;
  }
  return { width, height, data: new Uint8Array(data.buffer) };
}
