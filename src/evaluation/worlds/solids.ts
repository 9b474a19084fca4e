// Simple things in plain colours, to strew about a world.
import { between, pick, type Random, type Vec3 } from '../../core/geometry/index.ts';
import { bodyOf, PLAIN, type Body, type Mipmaps } from './body.ts';
import type { Kind } from './kinds.ts';

/** Radius and height, from the bottom up. */
type Profile = number[][];

const BALL: Profile = Array.from({ length: 13 }, (_, i) => [
  Math.sin((i * Math.PI) / 12),
  1 - Math.cos((i * Math.PI) / 12),
]);
const PRISM: Profile = [
  [1, 0],
  [1, 2],
  [0, 2],
];

/** A larger one than `maxM` is no longer called so. */
const SOLIDS: (Kind & { profile: Profile; sides?: number; maxM?: number })[] = [
  { names: ['ball', 'sphere'], also: ['exercise ball', 'toy'], profile: BALL },
  { names: ['box', 'block'], also: ['cardboard box', 'crate', 'plastic box'], profile: PRISM, sides: 4 },
  { names: ['cylinder'], also: ['barrel', 'can', 'bin', 'trash can', 'bucket', 'cup'], profile: PRISM },
  {
    names: ['cone'],
    also: ['traffic cone'],
    profile: [
      [1, 0],
      [0, 2.5],
    ],
  },
  {
    names: ['bottle'],
    maxM: 0.4,
    also: ['vase'],
    profile: [
      [0.5, 0],
      [0.5, 2],
      [0.42, 2.3],
      [0.18, 2.7],
      [0.18, 3.2],
      [0.22, 3.2],
      [0.22, 3.4],
      [0, 3.4],
    ],
  },
  {
    names: ['bowl'],
    maxM: 0.35,
    also: ['cup', 'plate'],
    profile: [
      [0.6, 0],
      [1.1, 0.35],
      [1.4, 1],
      [1.3, 1],
      [1, 0.4],
      [0.5, 0.12],
      [0, 0.1],
    ],
  },
  {
    names: ['cup'],
    maxM: 0.17,
    also: ['bucket', 'bin', 'trash can', 'vase', 'cylinder'],
    profile: [
      [0.6, 0],
      [0.85, 2],
      [0.78, 2],
      [0.55, 0.15],
      [0, 0.15],
    ],
  },
];

export const PAINTS: Record<string, Vec3> = {
  red: [0.8, 0.15, 0.15],
  orange: [0.95, 0.5, 0.1],
  yellow: [0.92, 0.82, 0.15],
  green: [0.2, 0.62, 0.25],
  blue: [0.15, 0.3, 0.8],
  purple: [0.5, 0.22, 0.68],
  pink: [0.95, 0.55, 0.7],
  brown: [0.42, 0.26, 0.13],
  grey: [0.5, 0.5, 0.52],
  white: [0.92, 0.92, 0.9],
  black: [0.12, 0.12, 0.13],
};

/** Like a label on a bottle, or a person's clothes. */
function bandsOf(random: Random): Mipmaps {
  const sizePx = 64;
  const paints = [0, 1, 2].map(() => pick(random, Object.values(PAINTS)));
  const levelAt = (i: number): number => 255 * paints[Math.floor(i / sizePx ** 2)][i % 3];
  return [{ sizePx, data: Uint8Array.from({ length: 3 * sizePx ** 2 }, (_, i) => levelAt(i)) }];
}

/** Some have bands, or are printed with one of the `textures` like a packet, and then have no colour. */
export function solidOf(textures: Mipmaps[], random: Random): { body: Body; maxM: number } {
  const { profile, sides = 20, maxM = Infinity, ...kind } = pick(random, SOLIDS);
  const stretch = profile === BALL ? 1 : between(random, 0.7, 1.4);
  const depth = sides === 4 ? between(random, 0.4, 1) : 1;
  const [positions, normals, uvs]: number[][] = [[], [], []];
  for (const [ring, [radius, z]] of profile.slice(1).entries()) {
    const [lowRadius, lowZ] = profile[ring];
    for (let side = 0; side < sides; side++) {
      for (const corner of [0, 1, 2, 1, 3, 2]) {
        const angleRad = (2 * Math.PI * (side + (corner & 1) + 0.5)) / sides;
        const facingRad = sides === 4 ? (2 * Math.PI * (side + 1)) / sides : angleRad;
        const out = corner & 2 ? radius : lowRadius;
        const up = corner & 2 ? z : lowZ;
        positions.push(out * Math.cos(angleRad), depth * out * Math.sin(angleRad), stretch * up);
        normals.push((z - lowZ) * Math.cos(facingRad), (z - lowZ) * Math.sin(facingRad), lowRadius - radius);
        uvs.push(angleRad / Math.PI, up / 2 + out / 4);
      }
    }
  }
  const color = random() < 0.6 ? pick(random, Object.keys(PAINTS)) : undefined;
  const mesh = {
    positions: Float32Array.from(positions),
    normals: Float32Array.from(normals),
    uvs: Float32Array.from(uvs),
    indices: Uint32Array.from(Array(positions.length / 3).keys()),
    texture: color ? PLAIN : random() < 0.5 ? pick(random, textures) : bandsOf(random),
    tint: (color ? PAINTS[color] : [1, 1, 1]).map((level) => level + between(random, -0.06, 0.06)) as Vec3,
  };
  return { body: bodyOf(kind.names[0], [mesh], { ...kind, color }, new Float32Array()), maxM };
}
