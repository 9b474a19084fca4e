// Runs a converted SigLIP on ONNX Runtime.
import { join } from 'node:path';
import type { Embedding, Encoder } from '../../core/contracts/index.ts';
import { dotOf } from '../../core/geometry/index.ts';
import { paintPicture } from '../../io/drawing/model-picture.ts';
import { joined, loadRuntime, openGraph, openRows, patchesOf, type Graph } from '../onnx/runtime.ts';
import { readJson } from '../worker/conversion.ts';
import { nameTokenizer, type NameTokenizer, type Vocabulary } from './name-tokens.ts';
import type { SiglipShape } from './siglip-graphs.ts';

/** Bounds the memory that one call of the pooling head needs. */
const MASKS_PER_CALL = 256;

export async function loadSiglip(folder: string, maxThreads = 0): Promise<Encoder & Pick<NameTokenizer, 'canRead'>> {
  const { Tensor } = loadRuntime();
  const { width, patchPx, textTokens, logitScale, logitBias } = (await readJson(folder, 'shape.json')) as SiglipShape;
  const tokenizerConfig = (await readJson(folder, 'tokenizer_config.json')) as { pad_token: string };
  const { idsOf, canRead } = nameTokenizer((await readJson(folder, 'tokenizer.json')) as Vocabulary, tokenizerConfig);
  const rowOf = openRows(join(folder, 'tokens.f32'), width);
  const open = (file: string): Promise<Graph> => openGraph(join(folder, file), maxThreads);
  const vision = await open('vision.onnx');
  const pooling = await open('pooling.onnx');
  const text = await open('text.onnx');

  return {
    patchPx,
    canRead,
    logit: (picture, name) => dotOf(picture, name) * logitScale + logitBias,
    async embedName(name) {
      const rows = idsOf(name, textTokens).map(rowOf);
      return (await text.run({ tokens: new Tensor(joined(rows), [1, textTokens, width]) })).embeddings.data;
    },
    async encode(picture) {
      const canvas = paintPicture(picture);
      const { columns, rows, tokens } = patchesOf(canvas.data(), canvas.width, patchPx);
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
            masks: new Tensor(joined(some), [some.length, columns * rows]),
          })
        ).embeddings;
        embeddings.push(...some.map((_, i) => data.subarray(i * width, (i + 1) * width)));
      }
      return embeddings;
    },
  };
}
