import sharp from 'sharp';
import { isFault, type Fault } from '../contracts/fault.ts';
import type { ImageMessage, RawImage, Rgb } from '../contracts/images.ts';
import { checkRaw, damaged, encodedHeader, undecodable, type Size } from './image-limits.ts';

interface Format {
  bytesPerPixel: number;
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

/** Two pixels in four bytes, BT.601 with video range, as cv_bridge reads them. */
function yuv422(lumaAt: number, uAt: number, vAt: number): Format {
  return {
    bytesPerPixel: 2,
    decode({ width, height, step, data }, out) {
      for (let row = 0, to = 0; row < height; row++) {
        for (let column = 0; column < width; column++) {
          const pair = row * step + Math.min(column >> 1, (width >> 1) - 1) * 4;
          const luma = 1.164 * (data[row * step + column * 2 + lumaAt] - 16);
          const u = data[pair + uAt] - 128;
          const v = data[pair + vAt] - 128;
          out[to++] = luma + 1.596 * v;
          out[to++] = luma - 0.392 * u - 0.813 * v;
          out[to++] = luma + 2.017 * u;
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
]);

/** Checks what can be checked without decoding. */
export async function colorSize(image: ImageMessage): Promise<Size | Fault> {
  if ('format' in image) return encodedHeader('colour', image.data);
  const format = FORMATS.get(image.encoding);
  if (!format)
    return undecodable(
      `The colour encoding "${image.encoding}" is not known; publish rgb8, bgr8, mono8, YUV 4:2:2, Bayer or JPEG.`,
    );
  return checkRaw('colour', image, format.bytesPerPixel) ?? image;
}

export async function decodeColor(image: ImageMessage): Promise<Rgb | Fault> {
  const size = await colorSize(image);
  if (isFault(size)) return size;
  const { width, height } = size;
  if ('format' in image) {
    try {
      return { width, height, data: await sharp(image.data).removeAlpha().toColourspace('srgb').raw().toBuffer() };
    } catch (error) {
      return damaged('colour', error);
    }
  }
  const out = new Uint8ClampedArray(width * height * 3);
  FORMATS.get(image.encoding)!.decode(image, out);
  return { width, height, data: new Uint8Array(out.buffer) };
}
