import type { DepthGrid, ImageMessage } from '../contracts/images.ts';
import type { Camera } from '../geometry/camera.ts';
import type { Rigid, Vec3 } from '../geometry/rigid.ts';

export type { DepthGrid };

/** What geometry needs of a frame. The poses are frozen at capture, since an answer may outlast the TF buffer. */
export interface View {
  stampNs: bigint;
  camera: Camera;
  depth: DepthGrid;
  fixedFromOptical: Rigid;
  fixedFromBase: Rigid;
  /** The robot's own links, as pairs of ends in the fixed frame. Absent for a camera with no robot. */
  body?: [Vec3, Vec3][];
}

export interface Frame extends View {
  color: ImageMessage;
}

/** An empty grid, 160 to 320 cells wide: fine enough for a cup at arm's length, and cheap enough for every frame. */
export function emptyGrid({ width, height }: Pick<Camera, 'width' | 'height'>): DepthGrid {
  const longer = Math.max(width, height);
  const stride = Math.max(Math.ceil(longer / 320), Math.min(4, Math.round(longer / 160)));
  const [columns, rows] = [Math.ceil(width / stride), Math.ceil(height / stride)];
  return { stride, columns, rows, depthM: new Float32Array(columns * rows) };
}
