import sharp from 'sharp';
import { isFault, type Fault } from '../contracts/fault.ts';
import type { CompressedImage, ImageMessage, RawImage } from '../contracts/images.ts';
import { checkRaw, checkSize, damaged, encodedHeader, undecodable, type Size } from './image-limits.ts';
import { decodeRvl } from './rvl.ts';

/** Pixels are read on demand, since only one in sixteen is used. */
export interface DepthImage extends Size {
  /** Not finite or not positive where unknown. */
  metresAt: (column: number, row: number) => number;
}

const COMPRESSED_HEADER_BYTES = 12;
const PNG_FIRST_BYTE = 0x89;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function decodeRaw(image: RawImage, unitM: number): DepthImage | Fault {
  const { width, height, step, encoding } = image;
  const [bytes, littleEndian] = [viewOf(image.data), !image.is_bigendian];
  if (encoding === '32FC1') {
    return (
      checkRaw('depth', image, 4) ?? {
        width,
        height,
        metresAt: (u, v) => bytes.getFloat32(v * step + u * 4, littleEndian),
      }
    );
  }
  if (encoding === '16UC1' || encoding === 'mono16') {
    return (
      checkRaw('depth', image, 2) ?? {
        width,
        height,
        metresAt: (u, v) => bytes.getUint16(v * step + u * 2, littleEndian) * unitM,
      }
    );
  }
  return undecodable(`The depth encoding "${encoding}" is not known; publish 16UC1 millimetres or 32FC1 metres.`);
}

async function fromPng(bytes: Uint8Array): Promise<(Size & { values: Uint16Array }) | Fault> {
  const header = await encodedHeader('depth', bytes);
  if (isFault(header)) return header;
  if (header.depth !== 'ushort' || header.channels !== 1) {
    return undecodable(
      'The depth image is not 16-bit grey; use the compressedDepth transport, or a 16-bit PNG in millimetres.',
    );
  }
  try {
    // Without grey16, sharp reduces the values to 8 bits.
    const raw = await sharp(bytes, { ignoreIcc: true }).toColourspace('grey16').raw({ depth: 'ushort' }).toBuffer();
    return {
      width: header.width,
      height: header.height,
      values: new Uint16Array(raw.buffer, raw.byteOffset, raw.length / 2),
    };
  } catch (error) {
    return damaged('depth', error);
  }
}

function fromRvl(bytes: Uint8Array): (Size & { values: Uint16Array }) | Fault {
  if (bytes.length < 8) return damaged('depth', 'RVL data is cut short');
  const size = { width: viewOf(bytes).getUint32(0, true), height: viewOf(bytes).getUint32(4, true) };
  const refused = checkSize('depth', size);
  if (refused) return refused;
  const values = decodeRvl(viewOf(bytes.subarray(8)), size.width * size.height);
  return values ? { ...size, values } : damaged('depth', 'RVL data is cut short or overruns the image');
}

async function decodeCompressed({ format, data }: CompressedImage, unitM: number): Promise<DepthImage | Fault> {
  const hasHeader =
    data[0] !== PNG_FIRST_BYTE &&
    (format.includes('compressedDepth') || data[COMPRESSED_HEADER_BYTES] === PNG_FIRST_BYTE);
  const payload = hasHeader ? data.subarray(COMPRESSED_HEADER_BYTES) : data;
  const decoded = format.includes('rvl') ? fromRvl(payload) : await fromPng(payload);
  if (isFault(decoded)) return decoded;
  const { width, height, values } = decoded;
  if (!hasHeader || !format.startsWith('32FC1'))
    return { width, height, metresAt: (u, v) => values[v * width + u] * unitM };
  // Floats are stored as quantised inverse depth.
  const [a, b] = [viewOf(data).getFloat32(4, true), viewOf(data).getFloat32(8, true)];
  return { width, height, metresAt: (u, v) => (values[v * width + u] === 0 ? 0 : a / (values[v * width + u] - b)) };
}

/** `unitM` is the length of one count of an integer image. */
export async function decodeDepth(image: ImageMessage, unitM: number): Promise<DepthImage | Fault> {
  return 'format' in image ? decodeCompressed(image, unitM) : decodeRaw(image, unitM);
}
