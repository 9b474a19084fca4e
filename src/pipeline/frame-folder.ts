// A frame on disk: color.png, 16-bit millimetre depth.png, and camera.json.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { z } from 'zod';
import type { Settings } from '../config/settings.ts';
import { readBytes, readJson, suggestion } from '../config/text-file.ts';
import { InputError, isFault, reasonOf } from '../contracts/fault.ts';
import type { CompressedImage, Rgb } from '../contracts/images.ts';
import type { Camera } from '../geometry/camera.ts';
import { compose, IDENTITY, invert, normalised, type Rigid } from '../geometry/rigid.ts';
import { nsToStamp } from '../geometry/time.ts';
import { infoOf } from '../sensing/calibration.ts';
import { decodeCapture, isRegistered, type Capture } from '../sensing/capture.ts';
import { decodeColor } from '../sensing/color.ts';
import { decodeDepth, type DepthImage } from '../sensing/depth.ts';
import type { Frame } from '../sensing/frame.ts';
import { requireEmptyFolder } from './empty-folder.ts';

const MOST_IMAGE_BYTES = 250e6;
const HEADER = { stamp: nsToStamp(0n), frame_id: 'optical' };
const CONTENTS = 'a frame folder holds color.png, depth.png and camera.json';

const real = z.union([z.number(), z.string().trim().min(1).transform(Number)]).pipe(z.number());
const CameraJson = z.object({
  width: real,
  height: real,
  k: z.preprocess((value) => (Array.isArray(value) ? value.flat() : value), z.array(real).length(9)).optional(),
  distortion_model: z.string().default('plumb_bob'),
  d: z.array(real).default([]),
  base_from_optical: z
    .object({ translation: z.tuple([real, real, real]), rotation: z.tuple([real, real, real, real]) })
    .nullish(),
});

function readCameraJson(path: string): z.infer<typeof CameraJson> {
  const json = Object.fromEntries(
    Object.entries(readJson(path, CONTENTS) ?? {}).map(([key, value]) => [key.toLowerCase(), value]),
  );
  // A misspelt pose or lens would otherwise be taken for none, and the goal would be in another place.
  for (const key of Object.keys(json).filter((one) => !(one in CameraJson.shape))) {
    const meant = suggestion(key, ['base_from_optical', 'distortion_model', 'width', 'height']);
    if (meant && !(meant in json)) throw new InputError(`${path} has no field "${key}"; did you mean "${meant}"?`);
  }
  const result = CameraJson.safeParse(json);
  if (!result.success) {
    const wanted =
      'it needs width, height, nine numbers in k, and optionally base_from_optical with translation [x, y, z] and rotation [x, y, z, w]';
    throw new InputError(`${path} has no usable ${result.error.issues[0].path.join('.')}; ${wanted}.`);
  }
  const rotation = result.data.base_from_optical?.rotation ?? IDENTITY.rotation;
  if (Math.abs(Math.hypot(...rotation) - 1) > 0.05)
    throw new InputError(`${path} has a rotation that is no unit quaternion; give it as [x, y, z, w].`);
  return result.data;
}

/** Everything is decoded once here, so that a bad file is reported as one. */
export async function readFrameFolder(
  folder: string,
  { depth, input }: Pick<Settings, 'depth' | 'input'>,
): Promise<{ capture: Capture; image: Rgb }> {
  if (!existsSync(folder)) throw new InputError(`There is no folder ${folder}; ${CONTENTS}.`);

  function imageOf(names: string[]): CompressedImage {
    const paths = names.map((name) => join(folder, name));
    return {
      header: HEADER,
      format: '',
      data: readBytes(paths.find(existsSync) ?? paths[0], CONTENTS, MOST_IMAGE_BYTES),
    };
  }
  const {
    base_from_optical: pose,
    width,
    height,
    k,
    d,
    distortion_model,
  } = readCameraJson(join(folder, 'camera.json'));
  if (!k && input.field_of_view === 0)
    throw new InputError(`${join(folder, 'camera.json')} has no k; give its nine numbers, or set input.field_of_view.`);
  const capture: Capture = {
    stampNs: 0n,
    color: imageOf(['color.png', 'color.jpg', 'color.jpeg']),
    depth: depth.source === 'sensor' && existsSync(join(folder, 'depth.png')) ? imageOf(['depth.png']) : undefined,
    fieldOfViewDeg: input.field_of_view,
    colorInfo: k && {
      ...infoOf({ width, height, fx: k[0], fy: k[4], cx: k[2], cy: k[5] }, HEADER),
      d,
      distortion_model,
    },
    rectified: { color: false, depth: false },
    placement: pose
      ? { fixedFromBase: IDENTITY, fixedFromOptical: { ...pose, rotation: normalised(pose.rotation) }, body: [] }
      : undefined,
  };
  const decoded = await decodeCapture(capture, depth.unit);
  const image = isFault(decoded) ? decoded : await decodeColor(capture.color);
  if (isFault(image)) throw new InputError(`${folder}: ${image.detail}`);
  return { capture, image };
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

/** `frame` is `Engine.frame`, which there is with every `depth.source`. Without a depth image, no depth.png is written. */
export async function filesOf(frame: Frame, capture: Capture, depthUnitM: number): Promise<FrameFiles> {
  const { camera, body, fixedFromBase, fixedFromOptical } = frame;
  const image = await decodeColor(frame.color);
  if (isFault(image)) throw new InputError(image.detail);
  const metresAt = capture.depth && (await registeredDepth(frame, capture, depthUnitM));
  return { image, metresAt, camera, baseFromOptical: body && compose(invert(fixedFromBase), fixedFromOptical) };
}

/**
 * Refuses a folder that is not empty. `labels` go into objects.json, last, so that a folder that has them is whole;
 * the frames that they refer to are therefore there already.
 */
export async function writeFrameFolder(
  folder: string,
  { image, metresAt, camera, baseFromOptical }: FrameFiles,
  labels?: object,
): Promise<void> {
  requireEmptyFolder(folder, labels ? ['history', 'swapped'] : []);
  const { width, height } = camera;
  const { k, d, distortion_model } = infoOf(camera, HEADER);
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
      k,
      ...(camera.lens && { distortion_model, d }),
      base_from_optical: baseFromOptical,
    });
    if (labels) await writeJson('objects.json', labels);
  } catch (error) {
    throw new InputError(`Cannot write to ${folder} (${reasonOf(error)}); give a writable folder.`);
  }
}
