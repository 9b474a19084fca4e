// Finds the nearest triangle in each pixel. In homogeneous coordinates (Olano and Greer), so that none needs clipping.
import { apply, axesOf, rayOf, scaled, type Camera, type Rigid, type Vec3 } from '../../core/geometry/index.ts';
import type { Body, Mesh } from './body.ts';

export interface Raster {
  camera: Camera;
  worldFromOptical: Rigid;
  /** Along the optical axis; Infinity where nothing is hit. */
  depthM: Float32Array;
  /** The index of the body in each pixel; -1 for none. */
  bodyAt: Int16Array;
  meshAt: Uint16Array;
  /** The position of its first corner in the mesh's indices. */
  triangleAt: Uint32Array;
}

const NEAR_M = 0.05;

/** What a pixel shows, in the world. */
export const pointIn = ({ camera, depthM, worldFromOptical }: Raster, u: number, v: number): Vec3 =>
  apply(worldFromOptical, scaled(rayOf(camera, u, v), depthM[v * camera.width + u]));

/** For each point: its pixel times its depth, and that depth. */
export function homogeneous(points: ArrayLike<number>, { camera, worldFromOptical }: Raster): Float64Array {
  const [right, down, ahead] = axesOf(worldFromOptical);
  const eye = worldFromOptical.translation;
  const result = new Float64Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i] - eye[0];
    const y = points[i + 1] - eye[1];
    const z = points[i + 2] - eye[2];
    const depthM = x * ahead[0] + y * ahead[1] + z * ahead[2];
    result[i] = camera.fx * (x * right[0] + y * right[1] + z * right[2]) + camera.cx * depthM;
    result[i + 1] = camera.fy * (x * down[0] + y * down[1] + z * down[2]) + camera.cy * depthM;
    result[i + 2] = depthM;
  }
  return result;
}

/**
 * Writes three linear functions of a pixel, as factors of u, v and 1. Each gives one corner's weight there, divided by
 * the depth. So all are positive inside the triangle, and their sum is the inverse of the depth.
 */
export function writeEdges(points: Float64Array, indices: Uint32Array, first: number, edges: Float64Array): void {
  for (let corner = 0; corner < 3; corner++) {
    const b = 3 * indices[first + ((corner + 1) % 3)];
    const c = 3 * indices[first + ((corner + 2) % 3)];
    edges[3 * corner] = points[b + 1] * points[c + 2] - points[b + 2] * points[c + 1];
    edges[3 * corner + 1] = points[b + 2] * points[c] - points[b] * points[c + 2];
    edges[3 * corner + 2] = points[b] * points[c + 1] - points[b + 1] * points[c];
  }
  const a = 3 * indices[first];
  const scale = 1 / (edges[0] * points[a] + edges[1] * points[a + 1] + edges[2] * points[a + 2]);
  for (let i = 0; i < 9; i++) edges[i] *= scale;
}

function isOutOfView({ low, high }: Body, raster: Raster): boolean {
  const { width, height } = raster.camera;
  const corners = [low, high].flatMap(([x]) => [low, high].flatMap(([, y]) => [x, y, low[2], x, y, high[2]]));
  const points = homogeneous(corners, raster);
  const allAre = (isBeyond: (u: number, v: number, w: number) => boolean): boolean =>
    points.every((u, i) => i % 3 > 0 || isBeyond(u, points[i + 1], points[i + 2]));
  return (
    allAre((_u, _v, w) => w < NEAR_M) ||
    allAre((u) => u < 0) ||
    allAre((_u, v) => v < 0) ||
    allAre((u, _v, w) => u > width * w) ||
    allAre((_u, v, w) => v > height * w)
  );
}

function draw({ positions, indices }: Mesh, body: number, mesh: number, raster: Raster): void {
  const { depthM, bodyAt, meshAt, triangleAt } = raster;
  const { width, height } = raster.camera;
  const points = homogeneous(positions, raster);
  const edges = new Float64Array(9);
  for (let first = 0; first < indices.length; first += 3) {
    let top = Infinity;
    let bottom = -Infinity;
    let behind = 0;
    for (let corner = 0; corner < 3; corner++) {
      const at = 3 * indices[first + corner];
      const v = points[at + 1] / points[at + 2];
      if (points[at + 2] < NEAR_M) behind++;
      if (v < top) top = v;
      if (v > bottom) bottom = v;
    }
    top = behind > 0 ? 0 : Math.max(0, Math.ceil(top));
    bottom = behind > 0 ? height - 1 : Math.min(height - 1, bottom);
    if (behind === 3 || top > bottom) continue;
    writeEdges(points, indices, first, edges);
    const perColumn = edges[0] + edges[3] + edges[6];
    for (let v = top; v <= bottom; v++) {
      let left = 0;
      let right = width - 1;
      let atLeftEdge = 0;
      for (let i = 0; i < 9; i += 3) {
        const offset = edges[i + 1] * v + edges[i + 2];
        if (edges[i] > 0) left = Math.max(left, -offset / edges[i]);
        else if (edges[i] < 0) right = Math.min(right, -offset / edges[i]);
        else if (!(offset >= 0)) right = -1;
        atLeftEdge += offset;
      }
      // The slack closes the cracks that rounding would leave between neighbours.
      for (let u = Math.ceil(left - 1e-6); u <= right + 1e-6; u++) {
        const metres = 1 / (atLeftEdge + perColumn * u);
        const pixel = v * width + u;
        if (!(metres > NEAR_M && metres < depthM[pixel])) continue;
        depthM[pixel] = metres;
        bodyAt[pixel] = body;
        meshAt[pixel] = mesh;
        triangleAt[pixel] = first;
      }
    }
  }
}

export function rasterise(bodies: Body[], camera: Camera, worldFromOptical: Rigid): Raster {
  const count = camera.width * camera.height;
  const raster = {
    camera,
    worldFromOptical,
    depthM: new Float32Array(count).fill(Infinity),
    bodyAt: new Int16Array(count).fill(-1),
    meshAt: new Uint16Array(count),
    triangleAt: new Uint32Array(count),
  };
  for (const [index, body] of bodies.entries())
    if (!isOutOfView(body, raster)) body.meshes.forEach((mesh, i) => draw(mesh, index, i, raster));
  return raster;
}
