// sensor_msgs/CameraInfo to a camera model. Intrinsics are never guessed.
import { fault, type Fault, type Header } from '../../core/contracts/index.ts';
import { angleBetween, degrees, IDENTITY, poseWithAxes, rayOf, unit } from '../../core/geometry/index.ts';
import type { Camera, Rigid } from '../../core/geometry/index.ts';

export interface CameraInfo {
  header: Header;
  width: number;
  height: number;
  distortion_model: string;
  d: ArrayLike<number>;
  k: ArrayLike<number>;
  /** The rotation from the raw image's frame to the rectified image's frame. */
  r?: ArrayLike<number>;
  p: ArrayLike<number>;
  binning_x: number;
  binning_y: number;
  roi: { x_offset: number; y_offset: number; width: number; height: number };
}

const LENS_MODELS = new Map<string, 'radial' | 'fisheye'>([
  ['plumb_bob', 'radial'],
  ['rational_polynomial', 'radial'],
  ['equidistant', 'fisheye'],
  ['fisheye', 'fisheye'],
]);
const LENS_TERMS = 8;
/** fx, cx, fy and cy of the calibration that usb_cam's launch file publishes for any camera. */
const USB_CAM_SAMPLE = [438.783, 305.593, 437.303, 243.738];
const SAME_FIELD_DEG = 2;
const NO_CALIBRATION_FIX = 'calibrate the camera, or set input.field_of_view';

const isUsbCamSample = ({ k }: CameraInfo): boolean =>
  [0, 2, 4, 5].every((inK, i) => Math.abs(k[inK] - USB_CAM_SAMPLE[i]) < 0.06);

export function cameraFromInfo(
  info: CameraInfo,
  image: { width: number; height: number },
  rectified: boolean,
  title = 'camera info',
): Camera | Fault {
  const badCalibration = (problem: string, fix = 'calibrate the camera'): Fault =>
    fault('bad_calibration', `The ${title} ${problem}; ${fix}.`);
  if (isUsbCamSample(info))
    return badCalibration('is the sample that comes with usb_cam, and not that of this camera', NO_CALIBRATION_FIX);
  const usesP = rectified && info.p[0] !== 0;
  const [fx, cx, fy, cy] = usesP ? [0, 2, 5, 6].map((i) => info.p[i]) : [0, 2, 4, 5].map((i) => info.k[i]);
  const matrix = usesP ? 'p' : 'k';
  if (![fx, fy, cx, cy].every(Number.isFinite) || fx <= 0 || fy <= 0)
    return badCalibration(`has no focal length in ${matrix} (fx ${fx}, fy ${fy})`, NO_CALIBRATION_FIX);
  if (cx <= 0 || cy <= 0 || cx >= info.width || cy >= info.height) {
    return badCalibration(
      `puts the principal point in ${matrix} (${cx}, ${cy}) outside its ${info.width}x${info.height} image`,
    );
  }
  // Fields of view from about 1 to 160 degrees.
  if (fx < info.width / 12 || fx > info.width * 60 || fx > 2.5 * fy || fy > 2.5 * fx) {
    return badCalibration(`has an impossible focal length in ${matrix} (fx ${fx}, fy ${fy}); it must be in pixels`);
  }

  const binX = info.binning_x || 1;
  const binY = info.binning_y || 1;
  const width = Math.floor((info.roi.width || info.width) / binX);
  const height = Math.floor((info.roi.height || info.height) / binY);
  if (width !== image.width || height !== image.height) {
    return badCalibration(
      `is for ${width}x${height} but the image is ${image.width}x${image.height}`,
      'use the info of this stream and resolution',
    );
  }
  const camera = {
    width,
    height,
    fx: fx / binX,
    fy: fy / binY,
    cx: (cx - info.roi.x_offset) / binX,
    cy: (cy - info.roi.y_offset) / binY,
  };

  const d = Array.from(info.d);
  const model = LENS_MODELS.get(info.distortion_model);
  if (rectified || (model !== 'fisheye' && d.every((term) => term === 0))) return camera;
  if (!model || d.slice(LENS_TERMS).some((term) => term !== 0)) {
    return badCalibration(
      `has a distortion_model that is not known ("${info.distortion_model}", ${d.length} terms)`,
      'subscribe to the rectified image',
    );
  }
  const withLens = { ...camera, lens: { model, d: Array.from({ length: LENS_TERMS }, (_, i) => d[i] ?? 0) } };
  return Number.isNaN(rayOf(withLens, width * 0.65, height * 0.65)[0])
    ? badCalibration('has impossible distortion terms in d')
    : withLens;
}

/** A warning for a calibration that is valid but unlikely: typically one made for another resolution. */
export function calibrationWarning(info: CameraInfo, setFieldOfViewDeg = 0): string | undefined {
  const { k, p, d, width, height } = info;
  if (k[0] === 0 || isUsbCamSample(info)) return undefined;
  if (setFieldOfViewDeg > 0) {
    const fieldDeg = degrees(2 * Math.atan(width / 2 / k[0]));
    if (Math.abs(fieldDeg - setFieldOfViewDeg) < SAME_FIELD_DEG) return undefined;
    return `input.field_of_view (${setFieldOfViewDeg}°) is used in place of the calibration (${fieldDeg.toFixed(0)}°); set it to 0 if the calibration is right.`;
  }
  if (!(Math.abs(k[2] / width - 0.5) < 0.15 && Math.abs(k[5] / height - 0.5) < 0.15))
    return `The principal point (${k[2]}, ${k[5]}) is far from the middle of the ${width}x${height} image; check the calibration.`;
  if (p[0] > 0 && Math.abs(Math.log(p[0] / k[0])) > 0.2 && Array.from(d).every((term) => term === 0))
    return `The camera info has no distortion, yet its focal length is ${k[0].toFixed(0)} in k and ${p[0].toFixed(0)} in p; check the calibration.`;
  return undefined;
}

/** Whether rectifying moves any part of the picture by about a pixel or more. */
export function rectifyingMatters(info: CameraInfo): boolean {
  const { k, p, d, distortion_model } = info;
  const pairs = [0, 2, 4, 5].map((inK, i) => [k[inK], p[[0, 2, 5, 6][i]]]);
  return (
    LENS_MODELS.get(distortion_model) === 'fisheye' ||
    Array.from(d).some((term) => Math.abs(term) > 1e-3) ||
    (p[0] !== 0 && pairs.some(([raw, rectified]) => Math.abs(raw - rectified) > 0.5)) ||
    angleBetween(rectifiedFromRaw(info), IDENTITY) > 1e-3
  );
}

/** Only a camera of a stereo pair is rotated. Other cameras give the identity in `r`, or zeros. */
export function rectifiedFromRaw({ r }: CameraInfo): Rigid {
  return r?.[0] && r[8] ? poseWithAxes([0, 0, 0], [r[0], r[3], r[6]], unit([r[2], r[5], r[8]])) : IDENTITY;
}
