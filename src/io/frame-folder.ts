// A frame on disk: color.png, 16-bit millimetre depth.png, and camera.json.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { InputError, isFault, reasonOf, type CompressedImage, type Rgb } from '../core/contracts/index.ts';
import { compose, IDENTITY, invert, normalised, nsToStamp } from '../core/geometry/index.ts';
import type { Camera, Rigid, Vec3 } from '../core/geometry/index.ts';
import type { Frame } from '../core/perception/index.ts';
import { readCameraJson } from './config/camera-json.ts';
import type { Settings } from './config/settings.ts';
import { readBytes } from './config/text-file.ts';
import { requireEmptyFolder } from './own-file.ts';
import { calibrationWarning } from './sensors/calibration.ts';
import { decodeCapture, isRegistered, type Capture } from './sensors/capture.ts';
import { decodeColor } from './sensors/color.ts';
import { decodeDepth, type DepthImage } from './sensors/depth.ts';

const MAX_IMAGE_BYTES = 250e6;
const HEADER = { stamp: nsToStamp(0n), frame_id: 'optical' };
const CONTENTS = 'a frame folder holds color.png, depth.png and camera.json';

/** Everything is decoded once here, so that the error for a bad file names its folder. */
export async function readFrameFolder(
  folder: string,
  { depth, input }: Pick<Settings, 'depth' | 'input'>,
  warn: (text: string) => void = () => {},
): Promise<{ capture: Capture; image: Rgb; camera: Camera }> {
  if (!existsSync(folder)) throw new InputError(`There is no folder ${folder}; ${CONTENTS}.`);

  function imageOf(names: string[]): CompressedImage {
    const paths = names.map((name) => join(folder, name));
    return {
      header: HEADER,
      format: '',
      data: readBytes(paths.find(existsSync) ?? paths[0], CONTENTS, MAX_IMAGE_BYTES),
    };
  }
  const { base_from_optical: pose, k, p, ...info } = readCameraJson(join(folder, 'camera.json'), CONTENTS, warn);
  if (!k && input.field_of_view === 0)
    throw new InputError(`${join(folder, 'camera.json')} has no k; give its nine numbers, or set input.field_of_view.`);
  const calibration = k && { ...info, header: HEADER, k, p: p.length === 12 ? p : Array<number>(12).fill(0) };
  const doubt = calibration && calibrationWarning(calibration, input.field_of_view);
  if (doubt) warn(doubt);
  const capture: Capture = {
    stampNs: 0n,
    color: imageOf(['color.png', 'color.jpg', 'color.jpeg']),
    depth: depth.source === 'sensor' && existsSync(join(folder, 'depth.png')) ? imageOf(['depth.png']) : undefined,
    fieldOfViewDeg: input.field_of_view,
    colorInfo: input.field_of_view > 0 ? undefined : calibration,
    rectified: { color: input.lens === 'rectified', depth: input.lens === 'rectified' },
    placement: pose && {
      fixedFromBase: IDENTITY,
      fixedFromOptical: {
        translation: pose.translation as Vec3,
        rotation: normalised(pose.rotation as Rigid['rotation']),
      },
      body: [],
    },
  };
  const decoded = await decodeCapture(capture, depth.unit);
  if (isFault(decoded)) throw new InputError(`${folder}: ${decoded.detail}`);
  const image = await decodeColor(capture.color);
  if (isFault(image)) throw new InputError(`${folder}: ${image.detail}`);
  return { capture, image, camera: decoded.camera };
}

/** Depth at every colour pixel: the image itself if it is registered, else the registered grid, enlarged. */
async function registeredDepth(
  { camera, depth: grid }: Frame,
  capture: Capture,
  depthUnitM: number,
): Promise<DepthImage['metresAt']> {
  const depth = capture.depth && (await decodeDepth(capture.depth, depthUnitM));
  if (depth && !isFault(depth) && isRegistered(capture, depth, camera)) return depth.metresAt;
  const cell = (pixel: number, cells: number): number => Math.min(cells - 1, Math.round(pixel / grid.stride));
  return (u, v) => grid.depthM[cell(v, grid.rows) * grid.columns + cell(u, grid.columns)];
}

export interface FrameFiles {
  image: Rgb;
  metresAt?: DepthImage['metresAt'];
  camera: Camera;
  baseFromOptical?: Rigid;
}

/** `frame` is `Engine.frame`, which exists with every `depth.source`. Without depth, no depth.png is written. */
export async function filesOf(frame: Frame, capture: Capture, depthUnitM: number): Promise<FrameFiles> {
  const { camera, body, fixedFromBase, fixedFromOptical } = frame;
  const image = await decodeColor(frame.color);
  if (isFault(image)) throw new InputError(image.detail);
  const metresAt = capture.depth && (await registeredDepth(frame, capture, depthUnitM));
  return { image, metresAt, camera, baseFromOptical: body && compose(invert(fixedFromBase), fixedFromOptical) };
}

/**
 * Refuses a folder that is not empty. `labels` go last into objects.json, so a folder with that file is complete.
 * The subfolders that the labels refer to may therefore exist already.
 */
export async function writeFrameFolder(
  folder: string,
  { image, metresAt, camera, baseFromOptical }: FrameFiles,
  labels?: object,
): Promise<void> {
  requireEmptyFolder(folder, labels ? ['history', 'swapped'] : []);
  const { width, height, fx, fy, cx, cy, lens } = camera;
  const writeJson = (name: string, json: object): Promise<void> =>
    writeFile(join(folder, name), `${JSON.stringify(json, undefined, 2)}\n`);
  try {
    await mkdir(folder, { recursive: true });
    await sharp(image.data, { raw: { width, height, channels: 3 } }).toFile(join(folder, 'color.png'));
    if (metresAt) {
      const millimetres = new Uint16Array(width * height).map((_, i) => {
        const metres = metresAt(i % width, Math.floor(i / width));
        return metres > 0 && metres < 65.535 ? Math.round(metres * 1000) : 0;
      });
      await sharp(millimetres, { raw: { width, height, channels: 1 } })
        .toColourspace('grey16')
        .png({ compressionLevel: 2 })
        .toFile(join(folder, 'depth.png'));
    }
    await writeJson('camera.json', {
      width,
      height,
      k: [fx, 0, cx, 0, fy, cy, 0, 0, 1],
      ...(lens && { distortion_model: lens.model === 'fisheye' ? 'equidistant' : 'rational_polynomial', d: lens.d }),
      base_from_optical: baseFromOptical,
    });
    if (labels) await writeJson('objects.json', labels);
  } catch (error) {
    throw new InputError(`Cannot write to ${folder} (${reasonOf(error)}); give a writable folder.`);
  }
}
