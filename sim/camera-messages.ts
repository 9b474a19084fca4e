// The messages of a camera driver, for a rendered camera.
import type { RawImage } from '../src/core/contracts/images.ts';
import type { Header } from '../src/core/contracts/messages.ts';
import type { Camera } from '../src/core/geometry/camera.ts';
import type { Rendering } from '../src/evaluation/synthetic/render.ts';
import type { CameraInfo } from '../src/io/sensors/calibration.ts';

export type View = Pick<Rendering, 'color' | 'depthM'>;

export function asMessages(
  { color: { width, height, data }, depthM }: View,
  header: Header,
): { color: RawImage; depth: RawImage } {
  const shared = { header, width, height, is_bigendian: 0 };
  return {
    color: { ...shared, encoding: 'rgb8', step: 3 * width, data },
    depth: { ...shared, encoding: '32FC1', step: 4 * width, data: new Uint8Array(depthM.buffer) },
  };
}

export function infoOf({ width, height, fx, fy, cx, cy, lens }: Camera, header: Header): CameraInfo {
  return {
    header,
    width,
    height,
    distortion_model: !lens ? 'plumb_bob' : lens.model === 'fisheye' ? 'equidistant' : 'rational_polynomial',
    d: lens?.d ?? [],
    k: [fx, 0, cx, 0, fy, cy, 0, 0, 1],
    p: [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0],
    binning_x: 0,
    binning_y: 0,
    roi: { x_offset: 0, y_offset: 0, width: 0, height: 0 },
  };
}
