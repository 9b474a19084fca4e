import { createRequire } from 'node:module';
import { createCanvas, GlobalFonts, ImageData, type Canvas } from '@napi-rs/canvas';
import type { Rgb } from '../../core/contracts/index.ts';

/** Shipped with the package, so that pictures look the same on every machine. */
export function font(sizePx: number): string {
  const family = 'sidewise sans';
  if (!GlobalFonts.has(family)) {
    GlobalFonts.registerFromPath(createRequire(import.meta.url).resolve('dejavu-fonts-ttf/ttf/DejaVuSans.ttf'), family);
  }
  return `${sizePx}px "${family}"`;
}

export function canvasOf({ width, height, data }: Rgb): Canvas {
  const rgba = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let from = 0, to = 0; to < rgba.length; from += 3, to += 4) {
    rgba[to] = data[from];
    rgba[to + 1] = data[from + 1];
    rgba[to + 2] = data[from + 2];
  }
  const canvas = createCanvas(width, height);
  canvas.getContext('2d').putImageData(new ImageData(rgba, width, height), 0, 0);
  return canvas;
}
