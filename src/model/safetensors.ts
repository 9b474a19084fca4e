import { openAsBlob } from 'node:fs';
import { InputError } from '../core/contracts/index.ts';

export interface StoredTensor {
  name: string;
  shape: number[];
  read(): Promise<Float32Array>;
}

type Entry = { dtype: string; shape: number[]; data_offsets: [number, number] };

const MAX_HEADER_BYTES = 100e6;
const PART_BYTES = 2 ** 21;

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const size = exponent === 0 ? (bits & 1023) * 2 ** -24 : (1024 + (bits & 1023)) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

const DECODERS: Record<string, (bytes: ArrayBuffer) => Float32Array> = {
  F32: (bytes) => new Float32Array(bytes),
  F16: (bytes) => new Float32Array(new Uint16Array(bytes)).map(fromHalf),
  BF16: (bytes) => {
    const wide = new Uint32Array(new Uint16Array(bytes));
    for (let i = 0; i < wide.length; i++) wide[i] <<= 16;
    return new Float32Array(wide.buffer);
  },
};

/** The entries of the header, and the bytes that their offsets refer to. Throws if the file is not whole. */
export async function openSafetensors(path: string): Promise<{ entries: [string, Entry][]; data: Blob }> {
  const damaged = new InputError(`${path} is cut short or is not a safetensors file; download it again.`);
  const file = await openAsBlob(path);
  if (file.size < 8) throw damaged;
  const start = 8 + Number(new DataView(await file.slice(0, 8).arrayBuffer()).getBigUint64(0, true));
  if (start > Math.min(file.size, MAX_HEADER_BYTES)) throw damaged;
  const header = await new Response(file.slice(8, start)).json().catch(() => Promise.reject(damaged));
  const entries = Object.entries(header as Record<string, Entry>).filter(([name]) => name !== '__metadata__');
  if (entries.some(([, { data_offsets }]) => start + data_offsets[1] > file.size)) throw damaged;
  return { entries, data: file.slice(start) };
}

/** The node imports its model on the thread that also has to hear a stop. */
async function readInParts(bytes: Blob, dtype: string): Promise<Float32Array> {
  const valueBytes = dtype === 'F32' ? 4 : 2;
  const values = new Float32Array(bytes.size / valueBytes);
  for (let start = 0; start < bytes.size; start += PART_BYTES) {
    const part = await bytes.slice(start, start + PART_BYTES).arrayBuffer();
    values.set(DECODERS[dtype](part), start / valueBytes);
  }
  return values;
}

/** Lists a file's tensors without loading them. */
export async function listTensors(path: string): Promise<StoredTensor[]> {
  const { entries, data } = await openSafetensors(path);
  return entries.map(([name, { dtype, shape, data_offsets }]) => {
    if (!DECODERS[dtype]) throw new InputError(`${path} stores ${name} as ${dtype}; import the unquantised model.`);
    return { name, shape, read: () => readInParts(data.slice(...data_offsets), dtype) };
  });
}
