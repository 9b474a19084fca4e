import sharp from 'sharp';
import { isFault } from '../../core/contracts/index.ts';
import type { CompressedImage, Fault, ImageMessage, RawImage } from '../../core/contracts/index.ts';
import { spread, type ImageSize } from '../../core/geometry/index.ts';
import { checkRaw, checkSize, damaged, encodedHeader, undecodable } from './image-limits.ts';
import { decodeRvl } from './rvl.ts';
import { isZstdImage, unpackZstd } from './zstd-transport.ts';

/** Pixels are read on demand, since only one in sixteen is used. */
export interface DepthImage extends ImageSize {
  /** Floats are in metres, whatever `depth.unit` says. */
  isFloat: boolean;
  /** Not finite or not positive where unknown. */
  metresAt: (column: number, row: number) => number;
}

type Samples = ImageSize & { values: Uint16Array | Float32Array };

const COMPRESSED_HEADER_BYTES = 12;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function decodeRaw(image: RawImage, unitM: number): DepthImage | Fault {
  const { width, height, step, encoding } = image;
  const isFloat = encoding === '32FC1';
  if (!isFloat && encoding !== '16UC1' && encoding !== 'mono16')
    return undecodable(`The depth encoding "${encoding}" is not known; publish 16UC1 millimetres or 32FC1 metres.`);
  const bytes = viewOf(image.data);
  const littleEndian = !image.is_bigendian;
  const metresAt: DepthImage['metresAt'] = isFloat
    ? (u, v) => bytes.getFloat32(v * step + u * 4, littleEndian)
    : (u, v) => bytes.getUint16(v * step + u * 2, littleEndian) * unitM;
  return checkRaw('depth', image, isFloat ? 4 : 2) ?? { width, height, isFloat, metresAt };
}

/** A 16-bit PNG or TIFF, or a TIFF of floats. */
async function fromFile(format: string, data: Uint8Array): Promise<Samples | Fault> {
  const header = await encodedHeader('depth', { format, data });
  if (isFault(header)) return header;
  const { width, height, depth, channels } = header;
  if ((depth !== 'ushort' && depth !== 'float') || channels !== 1) {
    const found = `${depth === 'uchar' ? 'an 8-bit' : `a ${depth}`} ${channels === 1 ? 'grey' : 'colour'} ${header.format.toUpperCase()}`;
    return undecodable(
      `The depth image is not 16-bit grey but ${found}; use the compressedDepth transport, or a 16-bit PNG in millimetres.`,
    );
  }
  try {
    // In any colour space but the file's own, sharp rescales the values.
    const raw = await sharp(data, { ignoreIcc: true }).toColourspace(header.space).raw({ depth }).toBuffer();
    const Values = depth === 'float' ? Float32Array : Uint16Array;
    return { width, height, values: new Values(raw.buffer, raw.byteOffset, width * height) };
  } catch (error) {
    return damaged('depth', error);
  }
}

function fromRvl(bytes: Uint8Array): Samples | Fault {
  if (bytes.length < 8) return damaged('depth', 'RVL data is cut short');
  const size = { width: viewOf(bytes).getUint32(0, true), height: viewOf(bytes).getUint32(4, true) };
  const refused = checkSize('depth', size);
  if (refused) return refused;
  const values = decodeRvl(viewOf(bytes.subarray(8)), size.width * size.height);
  return values ? { ...size, values } : damaged('depth', 'RVL data is cut short or overruns the image');
}

const isPngAt = (bytes: Uint8Array, at: number): boolean =>
  Buffer.from(bytes.subarray(at, at + 4)).toString('latin1') === '\x89PNG';

async function decodeCompressed({ format, data }: CompressedImage, unitM: number): Promise<DepthImage | Fault> {
  const hasHeader = !isPngAt(data, 0) && (format.includes('compressedDepth') || isPngAt(data, COMPRESSED_HEADER_BYTES));
  const payload = hasHeader ? data.subarray(COMPRESSED_HEADER_BYTES) : data;
  const decoded = format.includes('rvl') ? fromRvl(payload) : await fromFile(format, payload);
  if (isFault(decoded)) return decoded;
  const { width, height, values } = decoded;
  if (values instanceof Float32Array)
    return { width, height, isFloat: true, metresAt: (u, v) => values[v * width + u] };
  if (!hasHeader || !format.startsWith('32FC1'))
    return { width, height, isFloat: false, metresAt: (u, v) => values[v * width + u] * unitM };
  // Floats are stored as quantised inverse depth.
  const a = viewOf(data).getFloat32(4, true);
  const b = viewOf(data).getFloat32(8, true);
  const metresAt = (u: number, v: number): number =>
    values[v * width + u] === 0 ? 0 : a / (values[v * width + u] - b);
  return { width, height, isFloat: true, metresAt };
}

/** `unitM` is the length of one unit of an integer image. */
export async function decodeDepth(image: ImageMessage, unitM: number): Promise<DepthImage | Fault> {
  if (!('format' in image)) return decodeRaw(image, unitM);
  if (!isZstdImage(image)) return decodeCompressed(image, unitM);
  const raw = await unpackZstd('depth', image);
  return isFault(raw) ? raw : decodeRaw(raw, unitM);
}

/** What the sensor reports, before the range limit is applied. */
export interface DepthSummary {
  isFloat: boolean;
  /** The fraction of pixels that have a depth. */
  knownShare: number;
  /** The 5th percentile of the known depths, or 0 if there are none. */
  nearM: number;
  medianM: number;
}

export function summaryOf({ width, height, isFloat, metresAt }: DepthImage): DepthSummary {
  const columns = spread(width, 40);
  const rows = spread(height, 30);
  const values = Float64Array.from(rows.flatMap((v) => columns.map((u) => metresAt(u, v))));
  const known = values.filter((metres) => metres > 0 && metres < Infinity).sort();
  const at = (share: number): number => known[Math.floor(share * known.length)] ?? 0;
  return { isFloat, knownShare: known.length / values.length, nearM: at(0.05), medianM: at(0.5) };
}
