// Runs graphs on ONNX Runtime. Each call blocks its thread, so this belongs in a worker.
import { openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Patches } from '../../core/contracts/index.ts';
import { once } from '../../core/geometry/index.ts';
import { overflowProbe } from './overflow.ts';

export interface Tensor {
  data: Float32Array;
  dims: number[];
}

export interface Graph {
  run(inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
}

/** The part of onnxruntime-node that is used. It is optional, so its own types may be absent. */
interface Runtime {
  Tensor: new (values: Float32Array | Uint8Array | Int32Array | BigInt64Array, dims: number[]) => Tensor;
  InferenceSession: { create(model: string | Uint8Array, options: object): Promise<Graph> };
}

/** More threads gain little on models of this size, and take cores from the robot. */
const USUAL_MAX_THREADS = 4;

export function loadRuntime(): Runtime {
  // Official builds report to Microsoft and store a device id, unless this is set before the library loads.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  try {
    return createRequire(import.meta.url)('onnxruntime-node') as Runtime;
  } catch {
    const advice = 'install sidewise again with ONNXRUNTIME_NODE_INSTALL=skip in the environment';
    throw new Error(`onnxruntime-node did not load (${advice})`);
  }
}

/** ONNX Runtime's own test also fails processors that have VNNI, which would halve their speed. */
const overflowsEightBits = once(async (): Promise<boolean> => {
  const { InferenceSession, Tensor } = loadRuntime();
  const { model, input, dims, expected } = overflowProbe();
  const probe = await InferenceSession.create(model, { intraOpNumThreads: 1 });
  const { product } = await probe.run({ input: new Tensor(input, dims) });
  return product.data.some((value) => value !== expected);
});

/** `keepsMemory` is faster, but keeps memory for each size of input. */
export async function openGraph(path: string, maxThreads: number, keepsMemory = false): Promise<Graph> {
  return loadRuntime().InferenceSession.create(path, {
    intraOpNumThreads: Math.min(Math.floor(maxThreads) || USUAL_MAX_THREADS, availableParallelism()),
    enableCpuMemArena: keepsMemory,
    enableMemPattern: false,
    extra: {
      session: {
        // Idle threads would otherwise spin, on cores that tracking needs.
        intra_op: { allow_spinning: '0' },
        // Selects a slower kernel that cannot overflow.
        x64quantprecision: (await overflowsEightBits()) ? '1' : '0',
      },
    },
  });
}

/** A table stays on disk, since that of the tokens is large and a text needs only a few rows. */
export function openRows(path: string, width: number): (id: number) => Float32Array {
  const file = openSync(path, 'r');
  return (id) => {
    const row = new Float32Array(width);
    readSync(file, row, { position: id * row.byteLength });
    return row;
  };
}

/** Each patch flattened, colour by colour, with levels from -1 to 1. */
export function patchesOf(rgba: Uint8Array, width: number, patchPx: number): Patches {
  const height = rgba.length / 4 / width;
  const columns = width / patchPx;
  const rows = height / patchPx;
  const tokens = new Float32Array(width * height * 3);
  for (let patch = 0, at = 0; patch < columns * rows; patch++) {
    const corner = (Math.floor(patch / columns) * width + (patch % columns)) * patchPx;
    for (let channel = 0; channel < 3; channel++)
      for (let y = 0; y < patchPx; y++)
        for (let x = 0; x < patchPx; x++) tokens[at++] = rgba[(corner + y * width + x) * 4 + channel] / 127.5 - 1;
  }
  return { columns, rows, tokens };
}

export function joined(parts: Float32Array[]): Float32Array {
  const values = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let start = 0;
  for (const part of parts) {
    values.set(part, start);
    start += part.length;
  }
  return values;
}
