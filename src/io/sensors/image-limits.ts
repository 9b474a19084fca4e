// Checks shared by the colour and depth decoders. They run before anything is allocated.
import sharp, { type Metadata } from 'sharp';
import { fault, reasonOf, type CompressedImage, type Fault, type RawImage } from '../../core/contracts/index.ts';
import type { ImageSize } from '../../core/geometry/index.ts';

/** Enough for 8K video. */
const MAX_PIXELS = 36_000_000;
/** At four 16-bit channels. */
export const MAX_IMAGE_BYTES = 8 * MAX_PIXELS;

// Every picture is new, so libvips's cache would only waste memory.
sharp.cache(false);

export const undecodable = (detail: string): Fault => fault('no_input', detail);

export function checkSize(what: string, { width, height }: ImageSize): Fault | undefined {
  if (!(width > 0 && height > 0))
    return undecodable(`The ${what} image is empty (${width}x${height}); check its publisher.`);
  if (width * height <= MAX_PIXELS) return undefined;
  return undecodable(
    `The ${what} image is ${width}x${height}, over the limit of ${MAX_PIXELS / 1e6} megapixels; scale it down.`,
  );
}

export function checkRaw(what: string, image: RawImage, bytesPerPixel: number, totalBytes?: number): Fault | undefined {
  const rowBytes = image.width * bytesPerPixel;
  const neededBytes = totalBytes ?? image.step * (image.height - 1) + rowBytes;
  const wrongSize = checkSize(what, image);
  if (wrongSize || (image.step >= rowBytes && image.data.length >= neededBytes)) return wrongSize;
  const shape = `${image.width}x${image.height} ${image.encoding} with step ${image.step}`;
  return undecodable(`The ${what} image has ${image.data.length} bytes, too few for ${shape}; check its publisher.`);
}

/** Reads only the header. Detects the format from the bytes, because `format` is often incomplete or empty. */
export async function encodedHeader(
  what: string,
  { format, data: bytes }: Omit<CompressedImage, 'header'>,
): Promise<Metadata | Fault> {
  const magic = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const jpeg = 'ffd8';
  const png = '8950';
  const tiff = ['4949', '4d4d'];
  if (![jpeg, png, ...tiff].includes(magic)) {
    const problem = bytes.length === 0 ? 'has no data' : 'is not JPEG, PNG or TIFF';
    const usable = what === 'depth' ? 'compressedDepth' : 'compressed';
    return undecodable(
      format
        ? `The ${what} image, of format "${format.slice(0, 80)}", ${problem}; use the raw topic, or its ${usable} or zstd transport.`
        : `The ${what} image ${problem}; check where it comes from.`,
    );
  }
  try {
    const header = await sharp(bytes, { limitInputPixels: false }).metadata();
    return checkSize(what, header) ?? header;
  } catch (error) {
    return damaged(what, error);
  }
}

export const damaged = (what: string, error: unknown): Fault =>
  undecodable(`The ${what} image is damaged (${reasonOf(error)}); check where it comes from.`);
