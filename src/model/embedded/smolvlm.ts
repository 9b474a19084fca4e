// Runs a converted SmolVLM.
import { join } from 'node:path';
import sharp from 'sharp';
import { joined, loadRuntime, openGraph, openRows, patchesOf, type Tensor } from '../onnx/runtime.ts';
import { readJson } from '../worker/conversion.ts';
import { chatTokenizer, type ChatTokenizer, type Vocabulary } from './chat-tokens.ts';
import { loadPose, type Pose, type PoseInput } from './pose.ts';
import type { SmolVlmShape } from './smolvlm-graphs.ts';

/** The keys and values of the tokens that have been read. */
export type KvCache = Record<string, Tensor>;

export interface SmolVlm extends ChatTokenizer {
  shape: SmolVlmShape;
  pose: Pose;
  /** Of the first token, which every prompt starts with. */
  firstCache(withLora: boolean): KvCache;
  embed(token: number): Float32Array;
  tokensIn(cache: KvCache): number;
  /** One embedding for each cell of the picture, row by row. */
  see(this: void, picture: Uint8Array): Promise<Float32Array>;
  /** Reads on after the first `known` tokens of the cache, which stays as it is. */
  read(
    embeddings: Float32Array[],
    known: number,
    cache: KvCache,
    withLora: boolean,
  ): Promise<{ logits: Float32Array; cache: KvCache }>;
}

const GREY = '#808080';

export async function loadSmolVlm(folder: string, poseInput: PoseInput, maxThreads: number): Promise<SmolVlm> {
  const { Tensor } = loadRuntime();
  const shape = (await readJson(folder, 'shape.json')) as SmolVlmShape;
  const { picturePx, patchPx, width, cacheHeads, headSize } = shape;
  const vision = await openGraph(join(folder, 'vision.onnx'), maxThreads, true);
  const text = await openGraph(join(folder, 'text.onnx'), maxThreads);
  const cacheNames = Array.from({ length: shape.layers }, (_, i) => [`keys.${i}`, `values.${i}`]).flat();
  function cacheIn(file: string): KvCache {
    const row = openRows(join(folder, file), cacheHeads * headSize);
    return Object.fromEntries(cacheNames.map((name, i) => [name, new Tensor(row(i), [1, cacheHeads, 1, headSize])]));
  }
  const plainFirst = cacheIn('first-token.f32');
  const loraFirst = shape.hasLora ? cacheIn('first-token-lora.f32') : plainFirst;

  return {
    ...chatTokenizer((await readJson(folder, 'tokenizer.json')) as Vocabulary),
    shape,
    firstCache: (withLora) => (withLora ? loraFirst : plainFirst),
    pose: await loadPose(poseInput, shape, folder),
    tokensIn: (cache) => cache[cacheNames[0]].dims[2],
    embed: openRows(join(folder, 'tokens.f32'), width),
    async see(picture) {
      const square = sharp(picture).resize(picturePx, picturePx, { fit: 'contain', background: GREY, kernel: 'cubic' });
      const { columns, rows, tokens } = patchesOf(await square.ensureAlpha().raw().toBuffer(), picturePx, patchPx);
      return (await vision.run({ patches: new Tensor(tokens, [1, columns * rows, 3 * patchPx ** 2]) })).features.data;
    },
    async read(embeddings, known, past, withLora) {
      const { logits, ...cache } = await text.run({
        embeddings: new Tensor(joined(embeddings), [1, embeddings.length, width]),
        total: new Tensor(Int32Array.of(known + embeddings.length), [1]),
        ...(shape.hasLora && { lora_gain: new Tensor(Float32Array.of(Number(withLora)), [1]) }),
        ...Object.fromEntries(cacheNames.map((name) => [`past.${name}`, past[name]])),
      });
      return { logits: logits.data, cache };
    },
  };
}
