import type { DepthGrid, ImageMessage } from '../contracts/images.ts';
import type { Workspace } from '../geometry/arrays.ts';
import type { Camera } from '../geometry/camera.ts';
import type { Rigid, Vec3 } from '../geometry/rigid.ts';
import { PERCEPTION } from './thresholds.ts';

export type { DepthGrid };
export type ImageSize = Pick<Camera, 'width' | 'height'>;

/** A frame without its colour. It stores its own poses, since TF may have dropped them when the model answers. */
export interface View {
  stampNs: bigint;
  camera: Camera;
  depth: DepthGrid;
  fixedFromOptical: Rigid;
  fixedFromBase: Rigid;
  /** The robot's own links, as pairs of ends in the fixed frame. Absent for a camera with no robot. */
  body?: [Vec3, Vec3][];
  /** Give all frames of a camera the same `new Map()`. Without it, the lens model is inverted again for each. */
  workspace?: Workspace;
}

export interface Frame extends View {
  color: ImageMessage;
}

export function emptyGrid({ width, height }: ImageSize): DepthGrid {
  const { minColumns, maxColumns, usualStridePx } = PERCEPTION.grid;
  const longer = Math.max(width, height);
  const stride = Math.max(Math.ceil(longer / maxColumns), Math.min(usualStridePx, Math.round(longer / minColumns)));
  const [columns, rows] = [Math.ceil(width / stride), Math.ceil(height / stride)];
  return { stride, columns, rows, depthM: new Float32Array(columns * rows) };
}
