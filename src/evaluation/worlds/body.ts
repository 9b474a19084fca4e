// One object of a furnished world: its triangles, and the floor that it covers.
import type { Vec3 } from '../../core/geometry/index.ts';
import { kindOfNode, type Kind } from './kinds.ts';

/** Square RGB images, each half as wide as the one before. */
export type Mipmaps = { sizePx: number; data: Uint8Array }[];

export interface Mesh {
  /** x, y, z for each vertex, in the world. */
  positions: Float32Array;
  normals: Float32Array;
  uvs: Float32Array;
  indices: Uint32Array;
  texture: Mipmaps;
  /** Multiplies the texture. */
  tint: Vec3;
}

export interface Body {
  node: string;
  kind: Kind;
  /** The name of the thing that this is a small copy of. */
  toyOf?: string;
  meshes: Mesh[];
  low: Vec3;
  high: Vec3;
  /** x, y, z of its lowest point over each small square of floor. What lies flat on the floor has none. */
  columns: Float32Array;
}

const COLUMN_M = 0.03;
const FLAT_M = 0.03;

export const PLAIN: Mipmaps = [{ sizePx: 1, data: Uint8Array.of(255, 255, 255) }];

export const vertexAt = (values: Float32Array, index: number): Vec3 => [
  values[3 * index],
  values[3 * index + 1],
  values[3 * index + 2],
];

export const middleOf = ({ low, high }: Body): Vec3 => low.map((metres, i) => (metres + high[i]) / 2) as Vec3;
export const spanOf = ({ low, high }: Body): number => Math.max(high[0] - low[0], high[1] - low[1]);

function columnsOf(meshes: Mesh[]): Float32Array {
  const lowest = new Map<number, Vec3>();
  function add(x: number, y: number, z: number): void {
    const key = Math.round(x / COLUMN_M) * 2 ** 15 + Math.round(y / COLUMN_M);
    if (z > FLAT_M && z < (lowest.get(key)?.[2] ?? Infinity)) lowest.set(key, [x, y, z]);
  }
  for (const { positions, indices } of meshes) {
    for (let first = 0; first < indices.length; first += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => vertexAt(positions, indices[first + corner]));
      if (Math.max(a[2], b[2], c[2]) <= FLAT_M) continue;
      const stepsTo = (end: Vec3): number =>
        Math.ceil(Math.hypot(end[0] - a[0], end[1] - a[1], end[2] - a[2]) / COLUMN_M) || 1;
      const toB = stepsTo(b);
      const toC = stepsTo(c);
      const at = (axis: number, u: number, v: number): number =>
        a[axis] + u * (b[axis] - a[axis]) + v * (c[axis] - a[axis]);
      for (let i = 0; i <= toB; i++) {
        const u = i / toB;
        const steps = Math.ceil((1 - u) * toC) || 1;
        for (let j = 0, v = 0; j <= steps; v = ((1 - u) * ++j) / steps) add(at(0, u, v), at(1, u, v), at(2, u, v));
      }
    }
  }
  return Float32Array.from([...lowest.values()].flat());
}

export function bodyOf(node: string, meshes: Mesh[], kind = kindOfNode(node), columns = columnsOf(meshes)): Body {
  const low: Vec3 = [Infinity, Infinity, Infinity];
  const high: Vec3 = [-Infinity, -Infinity, -Infinity];
  for (const { positions } of meshes) {
    for (let i = 0; i < positions.length; i++) {
      low[i % 3] = Math.min(low[i % 3], positions[i]);
      high[i % 3] = Math.max(high[i % 3], positions[i]);
    }
  }
  return { node, kind, meshes, low, high, columns };
}

/** Turns and scales about `from`, and then takes that point to `to`. */
export interface Move {
  from: Vec3;
  to: Vec3;
  turnRad: number;
  scale: number;
}

export function movedPoints(points: Float32Array, { from, to, turnRad, scale }: Move): Float32Array {
  const cos = scale * Math.cos(turnRad);
  const sin = scale * Math.sin(turnRad);
  const result = new Float32Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i] - from[0];
    const y = points[i + 1] - from[1];
    result[i] = to[0] + x * cos - y * sin;
    result[i + 1] = to[1] + x * sin + y * cos;
    result[i + 2] = to[2] + scale * (points[i + 2] - from[2]);
  }
  return result;
}

export function moved({ node, kind, meshes, columns }: Body, move: Move): Body {
  const turn: Move = { from: [0, 0, 0], to: [0, 0, 0], turnRad: move.turnRad, scale: 1 };
  const movedMesh = (mesh: Mesh): Mesh => ({
    ...mesh,
    positions: movedPoints(mesh.positions, move),
    normals: movedPoints(mesh.normals, turn),
  });
  return bodyOf(node, meshes.map(movedMesh), kind, movedPoints(columns, move));
}

/** Seen from above, to the parts of some bodies that are lower than `belowM`. */
export function gapM(bodies: Body[], x: number, y: number, belowM = Infinity): number {
  let leastM2 = Infinity;
  for (const { columns, low, high } of bodies) {
    if (Math.max(low[0] - x, x - high[0], low[1] - y, y - high[1], 0) ** 2 > leastM2) continue;
    for (let i = 0; i < columns.length; i += 3)
      if (columns[i + 2] < belowM) leastM2 = Math.min(leastM2, (columns[i] - x) ** 2 + (columns[i + 1] - y) ** 2);
  }
  return Math.sqrt(leastM2);
}
