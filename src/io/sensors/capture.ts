// A colour and a depth message that belong together, and their conversion to a depth grid and a camera.
import { fault, isFault, type DepthGrid, type Fault, type ImageMessage } from '../../core/contracts/index.ts';
import { IDENTITY, invert, pinhole } from '../../core/geometry/index.ts';
import type { Camera, ImageSize, Rigid, Workspace } from '../../core/geometry/index.ts';
import { emptyGrid, type View } from '../../core/perception/index.ts';
import { cameraFromInfo, rectifiedFromRaw, rectifyingMatters, type CameraInfo } from './calibration.ts';
import { colorSize } from './color.ts';
import { decodeDepth, summaryOf, type DepthSummary } from './depth.ts';
import type { LidarCapture } from './lidar.ts';
import { downsample, register } from './registration.ts';

export type Placement = Pick<View, 'fixedFromOptical' | 'fixedFromBase' | 'body'>;

export interface Capture {
  stampNs: bigint;
  color: ImageMessage;
  /** Absent if the user has set a field of view, which wins over a calibration. */
  colorInfo?: CameraInfo;
  /** 0 if it is not set. */
  fieldOfViewDeg: number;
  depth?: ImageMessage;
  depthInfo?: CameraInfo;
  /** Only when the two images name different frames. */
  colorFromDepth?: Rigid;
  rectified: { color: boolean; depth: boolean };
  /** Absent for a camera with no robot. */
  placement?: Placement;
  /** The scan or the cloud that is nearest in time. */
  lidar?: LidarCapture;
}

function sameOptics(a: CameraInfo, b: CameraInfo, rectified: boolean): boolean {
  const agree = (field: 'k' | 'p' | 'd', terms: number[], within: number): boolean =>
    terms.every((i) => Math.abs((a[field][i] ?? 0) - (b[field][i] ?? 0)) < within);
  if (a.width !== b.width || a.height !== b.height) return false;
  if (rectified && a.p[0] !== 0 && b.p[0] !== 0) return agree('p', [0, 2, 5, 6], 0.5);
  return agree('k', [0, 2, 4, 5], 0.5) && (rectified || agree('d', [0, 1, 2, 3, 4, 5, 6, 7], 1e-3));
}

/** One camera's two images, of which only one has been rectified. */
export const isHalfRectified = ({ colorInfo, colorFromDepth, rectified }: Capture): boolean =>
  !colorFromDepth && rectified.color !== rectified.depth && colorInfo !== undefined && rectifyingMatters(colorInfo);

/** Images of equal size may still have different frames or intrinsics. */
export function isRegistered(capture: Capture, depth: ImageSize, color: ImageSize): boolean {
  const { colorInfo, depthInfo, colorFromDepth, rectified } = capture;
  if (colorFromDepth || depth.width !== color.width || depth.height !== color.height) return false;
  return !isHalfRectified(capture) && (!depthInfo || !colorInfo || sameOptics(colorInfo, depthInfo, rectified.color));
}

function colorFromDepthOf(capture: Capture): Rigid {
  if (!isHalfRectified(capture)) return capture.colorFromDepth ?? IDENTITY;
  const rotation = rectifiedFromRaw(capture.colorInfo!);
  return capture.rectified.color ? rotation : invert(rotation);
}

export interface Decoded {
  camera: Camera;
  depth: DepthGrid;
  /** Absent for a camera without depth. */
  summary?: DepthSummary;
  workspace?: Workspace;
}

export async function decodeCapture(
  capture: Capture,
  depthUnitM: number,
  workspace: Workspace = new Map(),
): Promise<Decoded | Fault> {
  const { colorInfo, colorFromDepth, rectified, fieldOfViewDeg } = capture;
  const size = await colorSize(capture.color);
  if (isFault(size)) return size;
  const camera = colorInfo
    ? cameraFromInfo(colorInfo, size, rectified.color)
    : pinhole(size.width, size.height, fieldOfViewDeg);
  if (isFault(camera)) return camera;
  if (!capture.depth) return { camera, depth: emptyGrid(camera) };
  const depth = await decodeDepth(capture.depth, depthUnitM);
  if (isFault(depth)) return depth;

  const summary = summaryOf(depth);
  if (isRegistered(capture, depth, size)) return { camera, depth: downsample(depth), summary, workspace };
  const sharesInfo = !colorFromDepth && depth.width === size.width && depth.height === size.height;
  const depthInfo = capture.depthInfo ?? (sharesInfo ? colorInfo : undefined);
  if (!depthInfo) {
    const sizes = `Depth is ${depth.width}x${depth.height} but colour is ${size.width}x${size.height}`;
    return fault('bad_calibration', `${sizes}; use depth that is registered to colour, or give its own camera info.`);
  }
  const depthCamera = cameraFromInfo(depthInfo, depth, rectified.depth, 'depth camera info');
  if (isFault(depthCamera)) return depthCamera;
  const registered = register(depth, { depthCamera, colorFromDepth: colorFromDepthOf(capture), camera, workspace });
  return { camera, depth: registered, summary, workspace };
}
