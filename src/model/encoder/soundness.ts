// Checks a converted encoder that has no list of checksums, as release 0.1.0 wrote it.
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Embedding } from '../../core/contracts/index.ts';
import { DEFAULT_ENCODER } from '../pins.ts';
import { requireChecksums, type Checksums } from '../worker/checked-folder.ts';
import type { SiglipShape } from './siglip-graphs.ts';
import { loadSiglip } from './siglip.ts';

/** The files that are the same on every machine. The vocabulary is not, since the processor computes it. */
const CONVERTED: Record<string, Checksums | undefined> = {
  [DEFAULT_ENCODER]: {
    'pooling.onnx': '27675 6e7f73d4',
    'pooling.onnx.weights': '12566528 9746a1cc',
    'text.onnx': '514509 bcabcb85',
    'text.onnx.weights': '86921216 d7a207b8',
    'tokenizer.json': '2399357 6f41af62',
    'tokenizer_config.json': '711 3e8b57fe',
    'tokens.f32': '98304000 7db27e3c',
    'vision.onnx': '549950 44343f4c',
    'vision.onnx.weights': '88190976 e259a65d',
  },
  'google/siglip2-base-patch16-224': {
    'pooling.onnx': '27675 4c71584d',
    'pooling.onnx.weights': '12566528 c7a09bd1',
    'text.onnx': '514509 9ac3da82',
    'text.onnx.weights': '86921216 fed8cdf8',
    'tokenizer.json': '34363039 2bd1b96d',
    'tokenizer_config.json': '47164 dbe9444e',
    'tokens.f32': '786432000 3a4b4dac',
    'vision.onnx': '549950 2ae5ed1d',
    'vision.onnx.weights': '88190976 5b7bbc60',
  },
};

/** Trained weights never hold this many zeros in a row, and their padding is shorter. */
const HOLE = Buffer.alloc(8192);
const MAX_LENGTH_ERROR = 1e-3;

async function requireNoHole(folder: string, file: string): Promise<void> {
  for await (const chunk of createReadStream(join(folder, file)) as AsyncIterable<Buffer>)
    if (chunk.includes(HOLE)) throw new Error(`${file} is damaged`);
}

/** For any other encoder: what an interrupted copy leaves is files that are too short, or that hold zeros. */
async function requireWhole(folder: string, width: number): Promise<void> {
  for (const file of ['vision.onnx.weights', 'pooling.onnx.weights', 'text.onnx.weights', 'tokens.f32'])
    await requireNoHole(folder, file);
  const { vocab } = JSON.parse(await readFile(join(folder, 'tokenizer.json'), 'utf8')).model as { vocab: object };
  const { size } = await stat(join(folder, 'tokens.f32'));
  if (size < Object.keys(vocab).length * width * 4) throw new Error('tokens.f32 is damaged');
  await loadSiglip(folder);
}

export async function checkConverted(folder: string, vocabulary: Embedding[], hubId = ''): Promise<void> {
  const { width } = JSON.parse(await readFile(join(folder, 'shape.json'), 'utf8')) as SiglipShape;
  const isUnit = (row: Embedding): boolean =>
    row.length === width && Math.abs(Math.hypot(...row) - 1) < MAX_LENGTH_ERROR;
  if (!vocabulary.every(isUnit)) throw new Error('vocabulary.f32 is damaged');
  const known = CONVERTED[hubId];
  await (known ? requireChecksums(folder, known) : requireWhole(folder, width));
}
