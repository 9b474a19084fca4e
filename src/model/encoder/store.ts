// Brings an encoder's checkpoint into the cache, in the form that `loadSiglip` reads.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Embedding, Progress } from '../../core/contracts/index.ts';
import { VOCABULARY } from '../../core/grounding/index.ts';
import { cacheFolder, downloadFiles, isHubId } from '../hub.ts';
import { PINS } from '../pins.ts';
import { listTensors } from '../safetensors.ts';
import type { Recipe } from '../worker/checked-folder.ts';
import { writeSiglipGraphs } from './siglip-graphs.ts';
import { loadSiglip } from './siglip.ts';
import { checkConverted } from './soundness.ts';

/** Increase it when the graphs or the prompt change: older conversions are then not used. */
const CONVERSION_VERSION = 1;
const WEIGHTS = 'model.safetensors';
const TOKENIZER_FILES = ['tokenizer.json', 'tokenizer_config.json'];

const Config = z.object({
  model_type: z.literal('siglip'),
  vision_config: z.object({ num_attention_heads: z.number().default(12), num_hidden_layers: z.number().default(12) }),
});

/** Where the converted encoder is, or will be. */
async function folderOf(source: string): Promise<string> {
  if (!existsSync(source) && !isHubId(source)) throw new Error('it is neither a folder nor a hub id');
  const weights = existsSync(source) ? await stat(join(source, WEIGHTS)) : undefined;
  const origin = weights ? [resolve(source), weights.size, weights.mtimeMs] : [source, PINS[source]];
  const digest = createHash('sha256').update(JSON.stringify([origin, CONVERSION_VERSION, VOCABULARY]));
  return join(cacheFolder(), 'encoders', digest.digest('hex').slice(0, 16));
}

async function readConfig(checkpoint: string): Promise<z.infer<typeof Config>> {
  const { data } = Config.safeParse(JSON.parse(await readFile(join(checkpoint, 'config.json'), 'utf8')));
  if (!data) throw new Error('its config.json is not that of a SigLIP with a fixed picture size');
  return data;
}

async function convert(checkpoint: string, out: string, progress: Progress): Promise<void> {
  const { vision_config } = await readConfig(checkpoint);
  const stored = new Map((await listTensors(join(checkpoint, WEIGHTS))).map((tensor) => [tensor.name, tensor]));
  const used = new Set<string>();
  const shape = await writeSiglipGraphs(
    (name) => {
      if (!stored.has(name)) throw new Error(`its ${WEIGHTS} has no tensor ${name}`);
      progress('converting the encoder', used.add(name).size, stored.size);
      return stored.get(name)!;
    },
    { heads: vision_config.num_attention_heads, depth: vision_config.num_hidden_layers },
    out,
  );
  await writeFile(join(out, 'shape.json'), JSON.stringify(shape));
  for (const file of TOKENIZER_FILES) await copyFile(join(checkpoint, file), join(out, file));

  const encoder = await loadSiglip(out);
  const embeddings: Embedding[] = [];
  for (const name of VOCABULARY)
    progress('embedding everyday names', embeddings.push(await encoder.embedName(name)), VOCABULARY.length);
  await writeFile(join(out, 'vocabulary.f32'), embeddings);
}

async function downloadAndConvert(id: string, out: string, downloads: string, progress: Progress): Promise<void> {
  const smallFiles = ['config.json', ...TOKENIZER_FILES];
  /** They may be a proxy's error in JSON, so they are fetched again next time. */
  async function forgetSmallFiles(error: unknown): Promise<never> {
    for (const file of smallFiles) await rm(join(downloads, file), { force: true });
    throw error;
  }
  await downloadFiles(id, smallFiles, downloads, progress);
  await readConfig(downloads).catch(forgetSmallFiles);
  await downloadFiles(id, [WEIGHTS], downloads, progress);
  await convert(downloads, out, progress).catch(forgetSmallFiles);
}

export async function recipeFor(source: string, progress: Progress): Promise<Recipe> {
  const folder = await folderOf(source);
  const isFolder = existsSync(source);
  return {
    folder,
    build: (out, downloads) =>
      isFolder ? convert(source, out, progress) : downloadAndConvert(source, out, downloads, progress),
    checkWithoutList: async () => checkConverted(folder, await readVocabulary(folder), isFolder ? undefined : source),
  };
}

export async function readVocabulary(folder: string): Promise<Embedding[]> {
  const values = new Float32Array(new Uint8Array(await readFile(join(folder, 'vocabulary.f32'))).buffer);
  const width = values.length / VOCABULARY.length;
  return VOCABULARY.map((_, i) => values.subarray(i * width, (i + 1) * width));
}
