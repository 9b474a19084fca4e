// Painted textures, and a way to put one on a plain mesh.
import { createCanvas, type SKRSContext2D } from '@napi-rs/canvas';
import { seededRandom, type Random } from '../../src/core/geometry/random.ts';
import { vertexAt, type Body, type Mesh, type Mipmaps } from '../../src/evaluation/worlds/body.ts';

/** `paint` draws on a square of side 1. */
function painted(sizePx: number, ground: string, paint: (pen: SKRSContext2D, random: Random) => void): Mipmaps {
  const full = createCanvas(sizePx, sizePx);
  const pen = full.getContext('2d');
  pen.scale(sizePx, sizePx);
  fill(pen, ground, 0, 0, 1, 1);
  paint(pen, seededRandom(1));
  return Array.from({ length: Math.log2(sizePx) + 1 }, (_, level) => {
    const levelPx = sizePx >> level;
    const small = createCanvas(levelPx, levelPx);
    small.getContext('2d').imageSmoothingQuality = 'high';
    small.getContext('2d').drawImage(full, 0, 0, levelPx, levelPx);
    return { sizePx: levelPx, data: Uint8Array.from(small.data()).filter((_, byte) => byte % 4 < 3) };
  });
}

function fill(pen: SKRSContext2D, color: string, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = color;
  pen.fillRect(x, y, width, height);
}

/** Darker towards the edges, which makes a flat face look soft. */
function shadeEdges(pen: SKRSContext2D): void {
  pen.strokeStyle = '#0000000e';
  for (let width = 0.03; width < 0.25; width += 0.04) {
    pen.lineWidth = width;
    pen.strokeRect(0, 0, 1, 1);
  }
}

function boundsOf({ positions }: Mesh): { low: number[]; high: number[] } {
  const byAxis = [0, 1, 2].map((axis) => positions.filter((_, i) => i % 3 === axis));
  return { low: byAxis.map((values) => Math.min(...values)), high: byAxis.map((values) => Math.max(...values)) };
}

/** Stretches the texture over each face of the mesh, upright. On a level face, it runs along x and y. */
export function textured(mesh: Mesh, texture: Mipmaps): Mesh {
  const { low, high } = boundsOf(mesh);
  const uvs = mesh.uvs.map((_, i) => {
    const normal = vertexAt(mesh.normals, i >> 1).map(Math.abs);
    const facing = normal.indexOf(Math.max(...normal));
    const axis = [0, 1, 2].filter((each) => each !== facing)[i % 2];
    const share = (vertexAt(mesh.positions, i >> 1)[axis] - low[axis]) / (high[axis] - low[axis]);
    return axis === 2 ? 1 - share : share;
  });
  return { ...mesh, uvs, texture };
}

/** Planks, with the shadow of each thing that stands on them, since the shader casts none. */
export const parquet = (floor: Mesh, things: Body[]): Mipmaps =>
  painted(1024, '#6b4e33', (pen, random) => {
    const [width, length] = [1 / 34, 1 / 5];
    for (let y = 0; y < 1; y += width)
      for (let x = -length * random(); x < 1; x += length) {
        fill(pen, `hsl(31, ${34 + 8 * random()}%, ${58 + 9 * random()}%)`, x, y, length - 0.001, width - 0.001);
        for (let grain = 0; grain < 6; grain++) fill(pen, '#5a3a1a18', x, y + width * random(), length, 0.001);
      }
    const edges = boundsOf(floor);
    const shareOf = (metres: number, axis: number): number =>
      (metres - edges.low[axis]) / (edges.high[axis] - edges.low[axis]);
    pen.filter = 'blur(9px)';
    for (const { meshes } of things) {
      const { low, high } = boundsOf(meshes[0]);
      const [x, y, endX, endY] = [low, high].flatMap((corner) => [shareOf(corner[0], 0), shareOf(corner[1], 1)]);
      fill(pen, '#00000080', x, y, endX - x, endY - y);
    }
  });

export const wallpaper = (): Mipmaps =>
  painted(512, '#e9e4d8', (pen) => {
    for (let x = 0; x < 1; x += 1 / 32) fill(pen, '#dfd9c9', x, 0, 1 / 80, 1);
    fill(pen, '#fbfaf7', 0, 0.955, 1, 0.045);
  });

export const fabric = (color: string): Mipmaps =>
  painted(128, color, (pen, random) => {
    for (let i = 0; i < 1500; i++)
      fill(pen, random() < 0.5 ? '#ffffff12' : '#00000012', random(), random(), 0.03, 0.01);
    shadeEdges(pen);
  });

export const cardboard = (): Mipmaps =>
  painted(256, '#c0925a', (pen) => {
    for (let x = 0; x < 1; x += 1 / 48) fill(pen, '#00000009', x, 0, 1 / 96, 1);
    fill(pen, '#e2c28c', 0.43, 0, 0.14, 0.4);
    fill(pen, '#f6f4ee', 0.62, 0.55, 0.28, 0.27);
    for (let x = 0.65; x < 0.87; x += 0.025) fill(pen, '#222222', x, 0.68, 0.012, 0.1);
    pen.fillStyle = '#3a2a18';
    for (const x of [0.14, 0.27]) {
      pen.fillRect(x - 0.012, 0.66, 0.024, 0.15);
      pen.beginPath();
      for (const [dx, y] of [
        [-0.045, 0.67],
        [0, 0.56],
        [0.045, 0.67],
      ])
        pen.lineTo(x + dx, y);
      pen.fill();
    }
    pen.strokeStyle = '#00000040';
    pen.lineWidth = 0.02;
    pen.strokeRect(0, 0, 1, 1);
  });

export const books = (): Mipmaps =>
  painted(128, '#3b2a1c', (pen, random) => {
    for (let x = 0, width = 0; x < 0.92; x += width + 0.004) {
      width = 0.03 + 0.035 * random();
      fill(pen, `hsl(${360 * random()}, 35%, ${35 + 35 * random()}%)`, x, 0.1 + 0.3 * random(), width, 1);
    }
  });

export const seascape = (): Mipmaps =>
  painted(256, '#f3d9b1', (pen) => {
    pen.fillStyle = '#e58b45';
    pen.ellipse(0.65, 0.5, 0.1, 0.17, 0, 0, 2 * Math.PI);
    pen.fill();
    for (const [i, color] of ['#7fa9c0', '#5585a5', '#38658a'].entries()) fill(pen, color, 0, 0.55 + 0.13 * i, 1, 1);
    pen.strokeStyle = '#33261a';
    pen.lineWidth = 0.08;
    pen.strokeRect(0, 0, 1, 1);
  });
