// image_transport's `zstd` form: a raw image's fields, then its packed bytes.
import { promisify } from 'node:util';
import { unzip, zstdDecompress } from 'node:zlib';
import { isFault, type CompressedImage, type Fault, type RawImage } from '../../core/contracts/index.ts';
import { checkSize, damaged, MAX_IMAGE_BYTES } from './image-limits.ts';

/** Height, width, byte order, step, and the length of the encoding's name. */
const FIELD_BYTES = 17;
const MAX_ENCODING_BYTES = 64;

export const isZstdImage = ({ format }: CompressedImage): boolean => format === 'zstd';

export const isZstdFrame = (bytes: Uint8Array): boolean =>
  bytes[0] === 0x28 && bytes[1] === 0xb5 && bytes[2] === 0x2f && bytes[3] === 0xfd;

/** The image's fields, with `data` still packed. */
export function zstdFields(what: string, { header, data }: CompressedImage): RawImage | Fault {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  if (bytes.length < FIELD_BYTES || bytes.readUInt32LE(13) > MAX_ENCODING_BYTES)
    return damaged(what, 'it lacks the header of the zstd transport');
  const dataAt = FIELD_BYTES + bytes.readUInt32LE(13);
  const image = {
    header,
    height: bytes.readUInt32LE(0),
    width: bytes.readUInt32LE(4),
    is_bigendian: bytes[8],
    step: bytes.readUInt32LE(9),
    encoding: bytes.toString('utf8', FIELD_BYTES, dataAt),
    data: bytes.subarray(dataAt),
  };
  return checkSize(what, image) ?? image;
}

export async function unpackZstd(what: string, packed: CompressedImage): Promise<RawImage | Fault> {
  const image = zstdFields(what, packed);
  if (isFault(image)) return image;
  // Despite its name, the plugin writes gzip on Jazzy and Kilted.
  const unpack = promisify<Uint8Array, object, Buffer>(isZstdFrame(image.data) ? zstdDecompress : unzip);
  // An NV image has up to two more planes of that size.
  const planes = image.encoding.startsWith('nv') ? 3 : 1;
  const maxOutputLength = Math.min(planes * image.step * image.height, MAX_IMAGE_BYTES);
  try {
    // One large chunk, because each chunk waits for a turn of the event loop.
    return { ...image, data: await unpack(image.data, { maxOutputLength, chunkSize: maxOutputLength + 64 }) };
  } catch (error) {
    return damaged(what, error);
  }
}
