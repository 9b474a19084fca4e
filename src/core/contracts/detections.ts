import type { PixelBox } from './images.ts';

/** How an image is brought to another size. `pad` centres it, and `pad-end` pads only the right or the bottom. */
export const RESIZINGS = ['stretch', 'pad', 'pad-end', 'crop'] as const;

export interface Detection {
  box: PixelBox;
  /** Likeliest first, and at least one. */
  classes: { name: string; probability: number }[];
}

/** What another node's detector has found in one image. */
export interface Detections {
  /** That of the image. */
  stampNs: bigint;
  found: Detection[];
  /** The picture that the boxes are in, if that is not the image itself. */
  resized?: { width: number; height: number; by: (typeof RESIZINGS)[number] };
}
