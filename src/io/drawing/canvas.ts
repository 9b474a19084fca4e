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

/** One number for each opaque pixel, with red in its first byte. */
export function pixelsOf({ width, height, data }: Rgb): Uint32Array {
  const pixels = new Uint32Array(width * height);
  for (let from = 0, to = 0; to < pixels.length; from += 3, to++)
    pixels[to] = data[from] | (data[from + 1] << 8) | (data[from + 2] << 16) | 0xff000000;
  return pixels;
}

export function canvasOf(image: Rgb, pixels = pixelsOf(image)): Canvas {
  const { width, height } = image;
  const canvas = createCanvas(width, height);
  canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width, height), 0, 0);
  return canvas;
}
