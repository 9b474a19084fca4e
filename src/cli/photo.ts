// A lone photo as a frame: its camera comes from the flags.
import sharp from 'sharp';
import { InputError, isFault, reasonOf, type Rgb } from '../core/contracts/index.ts';
import { BODY_FROM_OPTICAL, compose, IDENTITY, nsToStamp, radians, turnAbout } from '../core/geometry/index.ts';
import type { Capture } from '../io/sensors/capture.ts';
import { decodeColor } from '../io/sensors/color.ts';

export interface PhotoFlags {
  fieldOfView?: string;
  height?: string;
  tilt?: string;
}

/** A phone's photo is far larger than the encoder and the model can use. */
const MAX_SIDE_PX = 1600;

function numberOf(flag: string, text: string | undefined, min: number, max: number): number {
  const value = text?.trim() ? Number(text) : NaN;
  if (value >= min && value <= max) return value;
  throw new InputError(
    `A photo needs ${flag}, from ${min} to ${max}, as in --field-of-view 70 --height 0.5 --tilt 10.`,
  );
}

export async function readPhoto(
  path: string,
  flags: PhotoFlags,
  usualFieldOfViewDeg: number,
): Promise<{ capture: Capture; image: Rgb }> {
  const fieldOfViewDeg = numberOf('--field-of-view', flags.fieldOfView ?? String(usualFieldOfViewDeg), 10, 160);
  const heightM = numberOf('--height', flags.height, 0.02, 20);
  const tiltDeg = numberOf('--tilt', flags.tilt, -45, 90);
  const data = await sharp(path)
    .autoOrient()
    .resize(MAX_SIDE_PX, MAX_SIDE_PX, { fit: 'inside', withoutEnlargement: true })
    .png({ compressionLevel: 0 })
    .toBuffer()
    .catch((error: unknown) => {
      throw new InputError(`Cannot read ${path} (${reasonOf(error)}); give a JPEG or a PNG, or a frame folder.`);
    });
  const color = { header: { stamp: nsToStamp(0n), frame_id: 'optical' }, format: '', data };
  const image = await decodeColor(color);
  if (isFault(image)) throw new InputError(`${path}: ${image.detail}`);
  const fixedFromOptical = compose(
    { translation: [0, 0, heightM], rotation: turnAbout([0, 1, 0], radians(tiltDeg)) },
    BODY_FROM_OPTICAL,
  );
  const placement = { fixedFromBase: IDENTITY, fixedFromOptical, body: [] };
  return { capture: { stampNs: 0n, color, fieldOfViewDeg, rectified: { color: true, depth: true }, placement }, image };
}
