// A colour and a depth message that belong together, and their conversion to a depth grid and a camera.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { ImageMessage } from '../contracts/images.ts';
import { pinhole, type Camera } from '../geometry/camera.ts';
import { IDENTITY, type Rigid } from '../geometry/rigid.ts';
import { cameraFromInfo, type CameraInfo } from './calibration.ts';
import { colorSize } from './color.ts';
import { decodeDepth } from './depth.ts';
import { emptyGrid, type DepthGrid, type View } from './frame.ts';
import type { Size } from './image-limits.ts';
import { register, thin } from './registration.ts';

export type Placement = Pick<View, 'fixedFromOptical' | 'fixedFromBase' | 'body'>;

export interface Capture {
  stampNs: bigint;
  color: ImageMessage;
  colorInfo?: CameraInfo;
  /** Stands in for a calibration that is missing or empty; 0 if there is none. */
  fieldOfViewDeg: number;
  depth?: ImageMessage;
  depthInfo?: CameraInfo;
  /** Only when the two images name different frames. */
  colorFromDepth?: Rigid;
  rectified: { color: boolean; depth: boolean };
  /** Absent for a camera with no robot. */
  placement?: Placement;
}

const sameOptics = (a: CameraInfo, b: CameraInfo): boolean =>
  a.width === b.width && a.height === b.height && [0, 2, 4, 5].every((i) => Math.abs(a.k[i] - b.k[i]) < 0.5);

/** Equal size alone proves nothing. */
export function isRegistered({ colorInfo, depthInfo, colorFromDepth }: Capture, depth: Size, color: Size): boolean {
  const sameSize = depth.width === color.width && depth.height === color.height;
  return !colorFromDepth && sameSize && (!depthInfo || !colorInfo || sameOptics(colorInfo, depthInfo));
}

export async function decodeCapture(
  capture: Capture,
  depthUnitM: number,
): Promise<{ camera: Camera; depth: DepthGrid } | Fault> {
  const { colorInfo, depthInfo, colorFromDepth, rectified, fieldOfViewDeg } = capture;
  const size = await colorSize(capture.color);
  if (isFault(size)) return size;
  const calibrated = colorInfo && (colorInfo.k[0] !== 0 || fieldOfViewDeg === 0);
  const camera = calibrated
    ? cameraFromInfo(colorInfo, size, rectified.color)
    : pinhole(size.width, size.height, fieldOfViewDeg);
  if (isFault(camera)) return camera;
  if (!capture.depth) return { camera, depth: emptyGrid(camera) };
  const depth = await decodeDepth(capture.depth, depthUnitM);
  if (isFault(depth)) return depth;

  if (isRegistered(capture, depth, size)) return { camera, depth: thin(depth) };
  if (!depthInfo) {
    const sizes = `Depth is ${depth.width}x${depth.height} but colour is ${size.width}x${size.height}`;
    return fault('bad_calibration', `${sizes}; use depth that is registered to colour, or give its own camera info.`);
  }
  const depthCamera = cameraFromInfo(depthInfo, depth, rectified.depth);
  if (isFault(depthCamera))
    return { ...depthCamera, detail: depthCamera.detail.replace('camera info', 'depth camera info') };
  return { camera, depth: register(depth, depthCamera, colorFromDepth ?? IDENTITY, camera) };
}
