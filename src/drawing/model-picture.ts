// The picture that the model sees.
import { createCanvas } from '@napi-rs/canvas';
import type { PictureSpec } from '../contracts/question.ts';
import { canvasOf } from './canvas.ts';

const SIDE_PX = 512;
const MARGIN = 0.15;
const GREY = '#808080';

/** A square JPEG: small models stretch or pad anything else in ways of their own. */
export function renderPicture({ image, turnRad, mirror, crop, hide }: PictureSpec): Promise<Buffer> {
  const source = canvasOf(image);
  if (hide) {
    const { cells, columns, stride } = hide;
    const paint = source.getContext('2d');
    paint.fillStyle = GREY;
    for (const cell of cells) {
      paint.fillRect(
        (cell % columns) * stride - (stride >> 1),
        Math.floor(cell / columns) * stride - (stride >> 1),
        stride,
        stride,
      );
    }
  }

  const [x0, y0, x1, y1] = crop ?? [0, 0, image.width, image.height];
  const margin = crop ? MARGIN * Math.max(x1 - x0, y1 - y0) : 0;
  const [left, top] = [Math.max(0, x0 - margin), Math.max(0, y0 - margin)];
  const [width, height] = [Math.min(image.width, x1 + margin) - left, Math.min(image.height, y1 + margin) - top];
  const [cos, sin] = [Math.abs(Math.cos(turnRad)), Math.abs(Math.sin(turnRad))];
  const scale = SIDE_PX / Math.max(width * cos + height * sin, width * sin + height * cos);

  const canvas = createCanvas(SIDE_PX, SIDE_PX);
  const paint = canvas.getContext('2d');
  paint.fillStyle = GREY;
  paint.fillRect(0, 0, SIDE_PX, SIDE_PX);
  paint.translate(SIDE_PX / 2, SIDE_PX / 2);
  paint.scale(mirror ? -scale : scale, scale);
  paint.rotate(turnRad);
  paint.imageSmoothingQuality = 'high';
  paint.drawImage(source, left, top, width, height, -width / 2, -height / 2, width, height);
  return canvas.encode('jpeg', 95);
}
