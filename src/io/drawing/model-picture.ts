// The picture that the model sees.
import { createCanvas, type Canvas } from '@napi-rs/canvas';
import type { PictureSpec } from '../../core/contracts/index.ts';
import { layoutOf } from '../../core/geometry/index.ts';
import { canvasOf } from './canvas.ts';

const GREY = '#808080';

/** A JPEG. */
export const renderPicture = (spec: PictureSpec): Promise<Buffer> => paintPicture(spec).encode('jpeg', 95);

export function paintPicture(spec: PictureSpec): Canvas {
  const { image, turnRad, hide } = spec;
  const source = canvasOf(image);
  if (hide) {
    const { cells, columns, stride } = hide;
    const context = source.getContext('2d');
    context.fillStyle = GREY;
    for (const cell of cells) {
      context.fillRect(
        (cell % columns) * stride - (stride >> 1),
        Math.floor(cell / columns) * stride - (stride >> 1),
        stride,
        stride,
      );
    }
  }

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
