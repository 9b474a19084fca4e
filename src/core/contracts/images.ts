import type { Header } from './messages.ts';

/** sensor_msgs/Image */
export interface RawImage {
  header: Header;
  width: number;
  height: number;
  encoding: string;
  is_bigendian: number | boolean;
  step: number;
  data: Uint8Array;
}

/** sensor_msgs/CompressedImage */
export interface CompressedImage {
  header: Header;
  format: string;
  data: Uint8Array;
}

export type ImageMessage = RawImage | CompressedImage;

/** Three bytes a pixel, rows unpadded. */
export interface Rgb {
  width: number;
  height: number;
  data: Uint8Array;
}

/** Left, top, right, bottom; right and bottom are exclusive. */
export type PixelBox = [number, number, number, number];

/** Depth at every `stride`th pixel of the colour image: metres along the optical axis, 0 where unknown. */
export interface DepthGrid {
  stride: number;
  columns: number;
  rows: number;
  depthM: Float32Array;
}
