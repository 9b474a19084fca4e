// Converts pixels between a camera image and the picture that is sent to a model.
import type { PictureSpec, PixelBox } from '../contracts/index.ts';
import type { Camera, Pixel } from './camera.ts';
import { clippedTo } from './pixels.ts';
import type { Rigid } from './rigid.ts';

interface Layout {
  width: number;
  height: number;
  /** The part of the image that is shown. It is centred in the picture, rotated, then scaled. */
  source: PixelBox;
  scale: [x: number, y: number];
}

const CROP_MARGIN = 0.15;
/** Model servers stretch or reject a narrower picture. */
const MAX_ASPECT = 4;

export function layoutOf({ image, format: { sizePx, gridPx }, turnRad, mirror, crop, isTight }: PictureSpec): Layout {
  const [x0, y0, x1, y1] = crop ?? [0, 0, image.width, image.height];
  const margin = crop && !isTight ? CROP_MARGIN * Math.max(x1 - x0, y1 - y0) : 0;
  const source = clippedTo(image, [x0 - margin, y0 - margin, x1 + margin, y1 + margin]);
  const cos = Math.abs(Math.cos(turnRad));
  const sin = Math.abs(Math.sin(turnRad));
  const across = source[2] - source[0];
  const down = source[3] - source[1];
  const turned = [across * cos + down * sin, across * sin + down * cos];
  const padded = turned.map((side) => Math.max(side, Math.max(...turned) / (gridPx ? MAX_ASPECT : 1)));
  const zoom = sizePx / Math.sqrt(padded[0] * padded[1]);
  const [width, height] = padded.map((side) => (gridPx ? Math.ceil((side * zoom) / gridPx - 1e-6) * gridPx : sizePx));
  return { width, height, source, scale: [((mirror ? -1 : 1) * width) / padded[0], height / padded[1]] };
}

/** From the picture to the image. In both, pixel edges are at integer coordinates. */
export function toImage(spec: PictureSpec, [u, v]: Pixel): Pixel {
  const { width, height, source, scale } = layoutOf(spec);
  const x = (u - width / 2) / scale[0];
  const y = (v - height / 2) / scale[1];
  const cos = Math.cos(spec.turnRad);
  const sin = Math.sin(spec.turnRad);
  return [(source[0] + source[2]) / 2 + x * cos + y * sin, (source[1] + source[3]) / 2 - x * sin + y * cos];
}

/** From the image to the picture. */
export function pictureMapping(spec: PictureSpec): (pixel: Pixel) => Pixel {
  const { width, height, source, scale } = layoutOf(spec);
  const cos = Math.cos(spec.turnRad);
  const sin = Math.sin(spec.turnRad);
  return (pixel) => {
    const x = pixel[0] - (source[0] + source[2]) / 2;
    const y = pixel[1] - (source[1] + source[3]) / 2;
    return [width / 2 + (x * cos - y * sin) * scale[0], height / 2 + (x * sin + y * cos) * scale[1]];
  };
}

/** As in camera.json, but `k` is for the picture: it includes the crop, the rotation and the mirroring. */
export interface PictureCamera {
  width: number;
  height: number;
  k: number[];
  base_from_optical: Rigid;
}

export function cameraOf(spec: PictureSpec, { fx, fy, cx, cy }: Camera, baseFromOptical: Rigid): PictureCamera {
  const { width, height } = layoutOf(spec);
  const toPicture = pictureMapping(spec);
  const centre = toPicture([cx + 0.5, cy + 0.5]);
  const right = toPicture([cx + 0.5 + fx, cy + 0.5]);
  const down = toPicture([cx + 0.5, cy + 0.5 + fy]);
  const rows = [0, 1].flatMap((axis) => [right[axis] - centre[axis], down[axis] - centre[axis], centre[axis] - 0.5]);
  return { width, height, k: [...rows, 0, 0, 1], base_from_optical: baseFromOptical };
}

/** For a picture that is neither rotated nor mirrored. */
export const boxInPicture = (spec: PictureSpec, [x0, y0, x1, y1]: PixelBox): PixelBox => [
  ...pictureMapping(spec)([x0, y0]),
  ...pictureMapping(spec)([x1, y1]),
];
