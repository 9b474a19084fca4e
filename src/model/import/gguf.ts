// Writes GGUF version 3. @huggingface/gguf can rewrite metadata, but cannot lay out tensors.
import { open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';

export type Metadata = Record<
  string,
  string | boolean | string[] | { u32: number } | { f32: number } | Float32Array | Int32Array
>;

export interface Tensor {
  name: string;
  /** Slowest axis first, as in PyTorch. */
  shape: number[];
  quantise: boolean;
  read(): Promise<Float32Array>;
}

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { f32: 0, q8_0: 8 };
const Q8_BLOCK = 32;
const PART_VALUES = Q8_BLOCK * 2 ** 13;

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const u32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const u64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (length: number): number => (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT;

function encodeValue(value: Metadata[string]): Buffer[] {
  if (typeof value === 'string') return [u32(VALUE.string), text(value)];
  if (typeof value === 'boolean') return [u32(VALUE.bool), Buffer.of(Number(value))];
  if ('u32' in value) return [u32(VALUE.u32), u32(value.u32)];
  if ('f32' in value) return [u32(VALUE.f32), bytesOf(Float32Array.of(value.f32))];
  if (Array.isArray(value)) return [u32(VALUE.array), u32(VALUE.string), u64(value.length), ...value.map(text)];
  return [
    u32(VALUE.array),
    u32(value instanceof Int32Array ? VALUE.i32 : VALUE.f32),
    u64(value.length),
    bytesOf(value),
  ];
}

/** The bits of a non-negative number as a half float. */
function halfBits(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return Math.min(0x7bff, (exponent + 14) * 1024 + Math.round((value / 2 ** exponent) * 1024));
}

/** Q8_0: blocks of 32 signed bytes, each preceded by its half-float scale. */
function quantise(values: Float32Array): Buffer {
  const out = Buffer.alloc((values.length / Q8_BLOCK) * (Q8_BLOCK + 2));
  for (let start = 0, at = 0; start < values.length; start += Q8_BLOCK) {
    let largest = 0;
    for (let i = start; i < start + Q8_BLOCK; i++) largest = Math.max(largest, Math.abs(values[i]));
    at = out.writeUInt16LE(halfBits(largest / 127), at);
    const scale = largest > 0 ? 127 / largest : 0;
    for (let i = start; i < start + Q8_BLOCK; i++) out[at++] = Math.round(values[i] * scale);
  }
  return out;
}

/** The node imports its model on the thread that also has to hear a stop. */
async function quantiseInParts(values: Float32Array): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (let start = 0; start < values.length; start += PART_VALUES) {
    parts.push(quantise(values.subarray(start, start + PART_VALUES)));
    await setImmediate();
  }
  return Buffer.concat(parts);
}

/** Holds one tensor in memory at a time. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: Tensor[],
  onTensor: () => void,
): Promise<void> {
  const isQ8 = (tensor: Tensor): boolean => tensor.quantise && tensor.shape.at(-1)! % Q8_BLOCK === 0;
  const entries = Object.entries(metadata);
  const parts = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) parts.push(text(key), Buffer.concat(encodeValue(value)));
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(text(tensor.name), u32(tensor.shape.length), ...tensor.shape.toReversed().map(u64));
    parts.push(u32(isQ8(tensor) ? TENSOR.q8_0 : TENSOR.f32), u64(offset));
    const count = tensor.shape.reduce((a, b) => a * b, 1);
    offset += isQ8(tensor) ? (count / Q8_BLOCK) * (Q8_BLOCK + 2) : count * 4;
    offset += padding(offset);
  }

  const file = await open(path, 'w');
  const append = (bytes: Buffer): Promise<void> => file.writeFile([bytes, Buffer.alloc(padding(bytes.length))]);
  try {
    await append(Buffer.concat(parts));
    for (const tensor of tensors) {
      const values = await tensor.read();
      await append(isQ8(tensor) ? await quantiseInParts(values) : bytesOf(values));
      onTensor();
    }
  } finally {
    await file.close();
  }
}
