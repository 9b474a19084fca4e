// The picture that the model sees.
import { createCanvas, type Canvas } from '@napi-rs/canvas';
import type { PictureSpec, Rgb } from '../../core/contracts/index.ts';
import { getOrCreate, layoutOf } from '../../core/geometry/index.ts';
import { canvasOf, pixelsOf } from './canvas.ts';

const GREY = '#808080';
const GREY_PIXEL = 0xff808080;
/** A search takes many crops of one image. */
const canvases = new WeakMap<Rgb, Canvas>();

/** A JPEG. */
export const renderPicture = (spec: PictureSpec): Promise<Buffer> => paintPicture(spec).encode('jpeg', 95);

function withCellsHidden(image: Rgb, { cells, columns, stride }: NonNullable<PictureSpec['hide']>): Canvas {
  const { width, height } = image;
  const pixels = pixelsOf(image);
  for (let i = 0; i < cells.length; i++) {
    const left = (cells[i] % columns) * stride - (stride >> 1);
    const top = Math.floor(cells[i] / columns) * stride - (stride >> 1);
    for (let y = Math.max(0, top); y < Math.min(height, top + stride); y++)
      for (let x = Math.max(0, left); x < Math.min(width, left + stride); x++) pixels[y * width + x] = GREY_PIXEL;
  }
  return canvasOf(image, pixels);
}

export function paintPicture(spec: PictureSpec): Canvas {
  const { image, turnRad, hide } = spec;
  const source = hide ? withCellsHidden(image, hide) : getOrCreate(canvases, image, () => canvasOf(image));
  const layout = layoutOf(spec);
  const [left, top, right, bottom] = layout.source;
  const width = right - left;
  const height = bottom - top;
  const canvas = createCanvas(layout.width, layout.height);
  const context = canvas.getContext('2d');
  context.fillStyle = GREY;
  context.fillRect(0, 0, layout.width, layout.height);
  context.translate(layout.width / 2, layout.height / 2);
  context.scale(...layout.scale);
  context.rotate(turnRad);
  context.imageSmoothingQuality = 'high';
  context.drawImage(source, left, top, width, height, -width / 2, -height / 2, width, height);
  return canvas;
}
