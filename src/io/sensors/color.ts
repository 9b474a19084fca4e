import sharp from 'sharp';
import { isFault } from '../../core/contracts/index.ts';
import type { CompressedImage, Fault, ImageMessage, RawImage, Rgb } from '../../core/contracts/index.ts';
import type { ImageSize } from '../../core/geometry/index.ts';
import { checkRaw, damaged, encodedHeader, undecodable } from './image-limits.ts';
import { isZstdImage, unpackZstd, zstdFields } from './zstd-transport.ts';

interface Format {
  bytesPerPixel: number;
  /** For a format with more than one plane: the bytes of all of them. */
  totalBytes?(image: RawImage): number;
  decode(image: RawImage, out: Uint8ClampedArray): void;
}

/** The offset of a sample's most significant byte. */
const highByte = (image: RawImage, sampleBytes: number): number => (image.is_bigendian ? 0 : sampleBytes - 1);

function packed(channels: number, [red, green, blue]: number[], sampleBytes = 1): Format {
  const bytesPerPixel = channels * sampleBytes;
  return {
    bytesPerPixel,
    decode(image, out) {
      const { width, height, step, data } = image;
      for (let row = 0, to = 0; row < height; row++) {
        for (
          let column = 0, from = row * step + highByte(image, sampleBytes);
          column < width;
          column++, from += bytesPerPixel
        ) {
          out[to++] = data[from + red * sampleBytes];
          out[to++] = data[from + green * sampleBytes];
          out[to++] = data[from + blue * sampleBytes];
        }
      }
    },
  };
}

/** BT.601 with video range, as cv_bridge reads it. */
function writeYuv(out: Uint8ClampedArray, to: number, y: number, u: number, v: number): void {
  const luma = 1.164 * (y - 16);
  out[to] = luma + 1.596 * (v - 128);
  out[to + 1] = luma - 0.392 * (u - 128) - 0.813 * (v - 128);
  out[to + 2] = luma + 2.017 * (u - 128);
}

/** Two pixels in four bytes. */
function yuv422(lumaAt: number, uAt: number, vAt: number): Format {
  return {
    bytesPerPixel: 2,
    decode({ width, height, step, data }, out) {
      for (let row = 0, to = 0; row < height; row++) {
        for (let column = 0; column < width; column++, to += 3) {
          const pair = row * step + Math.min(column >> 1, (width >> 1) - 1) * 4;
          writeYuv(out, to, data[row * step + column * 2 + lumaAt], data[pair + uAt], data[pair + vAt]);
        }
      }
    },
  };
}

/** A plane of luma, then one with a pair of chroma bytes for each square of `blockPx` pixels a side. */
function semiPlanar(blockPx: number, uAt: number, vAt: number): Format {
  const bytesPerLuma = 1 + 2 / blockPx ** 2;
  function planesOf({ width, height, step, data }: RawImage): { lumaStep: number; chromaStep: number } {
    // Some drivers count both planes in `step`, so that step times height is the size, as for other encodings.
    const countsBoth = data.length === step * height && step >= bytesPerLuma * width;
    const lumaStep = countsBoth ? Math.floor(step / bytesPerLuma) : step;
    return { lumaStep, chromaStep: 2 * Math.ceil(lumaStep / blockPx) };
  }
  return {
    bytesPerPixel: 1,
    totalBytes(image) {
      const { lumaStep, chromaStep } = planesOf(image);
      return lumaStep * image.height + chromaStep * Math.ceil(image.height / blockPx);
    },
    decode(image, out) {
      const { width, height, data } = image;
      const { lumaStep, chromaStep } = planesOf(image);
      for (let row = 0, to = 0; row < height; row++) {
        const chromaRow = height * lumaStep + Math.floor(row / blockPx) * chromaStep;
        for (let column = 0; column < width; column++, to += 3) {
          const pair = chromaRow + 2 * Math.floor(column / blockPx);
          writeYuv(out, to, data[row * lumaStep + column], data[pair + uAt], data[pair + vAt]);
        }
      }
    },
  };
}

/** Each pixel takes its colours from the 2x2 block that starts at it. `pattern` names the image's top left block. */
function bayer(pattern: string, sampleBytes: number): Format {
  const channelAt = pattern.split('').map((letter) => 'rgb'.indexOf(letter));
  return {
    bytesPerPixel: sampleBytes,
    decode(image, out) {
      const { width, height, step, data } = image;
      const sums = new Float32Array(3);
      for (let row = 0; row < height; row++) {
        for (let column = 0; column < width; column++) {
          sums.fill(0);
          for (let corner = 0; corner < 4; corner++) {
            const y = Math.min(row, height - 2) + (corner >> 1);
            const x = Math.min(column, width - 2) + (corner & 1);
            sums[channelAt[(y & 1) * 2 + (x & 1)]] += data[y * step + x * sampleBytes + highByte(image, sampleBytes)];
          }
          sums[1] /= 2;
          out.set(sums, (row * width + column) * 3);
        }
      }
    },
  };
}

const FORMATS = new Map<string, Format>([
  ...[1, 2].flatMap((bytes): [string, Format][] => [
    [`rgb${bytes * 8}`, packed(3, [0, 1, 2], bytes)],
    [`bgr${bytes * 8}`, packed(3, [2, 1, 0], bytes)],
    [`rgba${bytes * 8}`, packed(4, [0, 1, 2], bytes)],
    [`bgra${bytes * 8}`, packed(4, [2, 1, 0], bytes)],
    ...['rggb', 'bggr', 'gbrg', 'grbg'].map((pattern): [string, Format] => [
      `bayer_${pattern}${bytes * 8}`,
      bayer(pattern, bytes),
    ]),
  ]),
  ['mono8', packed(1, [0, 0, 0])],
  ['8UC1', packed(1, [0, 0, 0])],
  ['yuv422', yuv422(1, 0, 2)],
  ['uyvy', yuv422(1, 0, 2)],
  ['yuv422_yuy2', yuv422(0, 1, 3)],
  ['yuyv', yuv422(0, 1, 3)],
  ['nv12', semiPlanar(2, 0, 1)],
  ['nv21', semiPlanar(2, 1, 0)],
  ['nv24', semiPlanar(1, 0, 1)],
]);

/** Checks what can be checked without decoding. */
export async function colorSize(image: ImageMessage): Promise<ImageSize | Fault> {
  if ('format' in image && !isZstdImage(image)) return encodedHeader('colour', image);
  const raw = 'format' in image ? zstdFields('colour', image) : image;
  if (isFault(raw)) return raw;
  const format = FORMATS.get(raw.encoding);
  if (!format)
    return undecodable(
      `The colour encoding "${raw.encoding}" is not known; publish rgb8, bgr8, mono8, YUV 4:2:2, NV12, NV21, NV24, Bayer or JPEG.`,
    );
  if ('format' in image) return raw;
  return checkRaw('colour', raw, format.bytesPerPixel, format.totalBytes?.(raw)) ?? raw;
}

/**
 * The encoding that the `compressed` transport gave to OpenCV: the last word of "rgb8; jpeg compressed bgr8", or the
 * first of "rgb8; tiff compressed ". OpenCV treats all colour as BGR, and a Bayer mosaic as grey.
 */
function storedEncoding(format: string): string {
  const [, original = '', converted = ''] = /^(\w+); \w+ compressed ?(\w*)/.exec(format) ?? [];
  return converted || original;
}

async function decodeFile({ header, format, data }: CompressedImage): Promise<Rgb | Fault> {
  const stored = storedEncoding(format);
  const mosaic = /^bayer_[rgb]{4}/.exec(stored)?.[0];
  try {
    const { data: pixels, info } = await sharp(data)
      .removeAlpha()
      .toColourspace(mosaic ? 'b-w' : 'srgb')
      .raw()
      .toBuffer({ resolveWithObject: true });
    const image = { width: info.width, height: info.height, data: pixels };
    if (!mosaic && !stored.startsWith('rgb')) return image;
    const encoding = mosaic ? `${mosaic}8` : 'bgr8';
    return await decodeColor({ ...image, header, encoding, is_bigendian: 0, step: info.width * info.channels });
  } catch (error) {
    return damaged('colour', error);
  }
}

export async function decodeColor(image: ImageMessage): Promise<Rgb | Fault> {
  const size = await colorSize(image);
  if (isFault(size)) return size;
  if ('format' in image) {
    if (!isZstdImage(image)) return decodeFile(image);
    const raw = await unpackZstd('colour', image);
    return isFault(raw) ? raw : decodeColor(raw);
  }
  const { width, height } = size;
  const out = new Uint8ClampedArray(width * height * 3);
  FORMATS.get(image.encoding)!.decode(image, out);
  return { width, height, data: new Uint8Array(out.buffer) };
}
