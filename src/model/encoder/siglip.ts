// Runs a converted SigLIP on ONNX Runtime. Each call blocks its thread, so this belongs in a worker.
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Embedding, Encoder, Patches, PictureSpec } from '../../core/contracts/index.ts';
import { paintPicture } from '../../io/drawing/model-picture.ts';
import { nameTokenizer, type NameTokenizer, type Vocabulary } from './name-tokens.ts';
import type { SiglipShape } from './siglip-graphs.ts';

/** The part of onnxruntime-node that is used. It is optional, so its own types may be absent. */
interface Runtime {
  Tensor: new (values: Float32Array | BigInt64Array, dims: number[]) => object;
  InferenceSession: { create(path: string, options: object): Promise<Graph> };
}

interface Graph {
  run(inputs: Record<string, object>): Promise<Record<string, { data: Float32Array }>>;
}

/** More threads gain little on a model of this size, and take cores from the robot. */
const MAX_THREADS = 4;
/** Bounds the memory that one call of the pooling head needs. */
const MASKS_PER_CALL = 256;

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

/** Each patch flattened, colour by colour, with levels from -1 to 1. */
function patchesOf(picture: PictureSpec, patchPx: number): Patches {
  const canvas = paintPicture(picture);
  const { width, height } = canvas;
  const rgba = canvas.data();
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

export async function loadSiglip(folder: string): Promise<Encoder & Pick<NameTokenizer, 'canRead'>> {
  const { Tensor, InferenceSession } = loadRuntime();
  const readJson = async (file: string): Promise<object> => JSON.parse(await readFile(join(folder, file), 'utf8'));
  const { width, patchPx, textTokens, logitScale, logitBias } = (await readJson('shape.json')) as SiglipShape;
  const tokenizerConfig = (await readJson('tokenizer_config.json')) as { pad_token: string };
  const { idsOf, canRead } = nameTokenizer((await readJson('tokenizer.json')) as Vocabulary, tokenizerConfig);
  const table = await openAsBlob(join(folder, 'tokens.f32'));
  const open = (file: string): Promise<Graph> =>
    InferenceSession.create(join(folder, file), {
      intraOpNumThreads: Math.min(MAX_THREADS, availableParallelism()),
      // Pictures and crops differ in size, and memory that is kept for each size adds up to 100 MB.
      enableCpuMemArena: false,
      enableMemPattern: false,
      // Idle threads would otherwise spin, on cores that tracking and the VLM need.
      extra: { session: { intra_op: { allow_spinning: '0' } } },
    });
  const vision = await open('vision.onnx');
  const pooling = await open('pooling.onnx');
  const text = await open('text.onnx');

  function stacked(rows: Float32Array[], dims: number[]): object {
    const values = new Float32Array(rows.length * rows[0].length);
    rows.forEach((row, i) => values.set(row, i * row.length));
    return new Tensor(values, dims);
  }
  const rowOf = async (id: number): Promise<Float32Array> =>
    new Float32Array(await table.slice(id * width * 4, (id + 1) * width * 4).arrayBuffer());

  return {
    // The two have the same layers and configuration. Only their tokens differ: SigLIP 2 is multilingual.
    family: tokenizerConfig.pad_token === '<pad>' ? 'siglip2' : 'siglip',
    patchPx,
    canRead,
    logit(picture, name) {
      let cosine = 0;
      for (let i = 0; i < width; i++) cosine += picture[i] * name[i];
      return cosine * logitScale + logitBias;
    },
    async embedName(name) {
      const rows = await Promise.all(idsOf(name, textTokens).map(rowOf));
      return (await text.run({ tokens: stacked(rows, [1, textTokens, width]) })).embeddings.data;
    },
    async encode(picture) {
      const { columns, rows, tokens } = patchesOf(picture, patchPx);
      const patches = new Tensor(tokens, [1, columns * rows, 3 * patchPx ** 2]);
      const grid = new Tensor(BigInt64Array.of(BigInt(rows), BigInt(columns)), [2]);
      return { columns, rows, tokens: (await vision.run({ patches, grid })).tokens.data };
    },
    async pool({ columns, rows, tokens }, masks) {
      const embeddings: Embedding[] = [];
      for (let first = 0; first < masks.length; first += MASKS_PER_CALL) {
        const some = masks.slice(first, first + MASKS_PER_CALL);
        const { data } = (
          await pooling.run({
            tokens: new Tensor(tokens, [1, columns * rows, width]),
            masks: stacked(some, [some.length, columns * rows]),
          })
        ).embeddings;
        embeddings.push(...some.map((_, i) => data.subarray(i * width, (i + 1) * width)));
      }
      return embeddings;
    },
  };
}
