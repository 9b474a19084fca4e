// Brings an encoder's checkpoint into the cache, in the form that `loadSiglip` reads.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Embedding } from '../../core/contracts/encoder.ts';
import type { Progress } from '../../core/contracts/progress.ts';
import { VOCABULARY } from '../../core/grounding/embedding/vocabulary.ts';
import { cacheFolder, downloadFiles, isHubId } from '../hub.ts';
import { PINS } from '../pins.ts';
import { listTensors } from '../safetensors.ts';
import { writeSiglipGraphs } from './siglip-graphs.ts';
import { loadSiglip } from './siglip.ts';

/** Increase it when the graphs or the prompt change: older conversions are then not used. */
const CONVERSION_VERSION = 1;
const SQLITE_BUSY = 5;
const LOCK_RETRY_MS = 250;
const WEIGHTS = 'model.safetensors';
const TOKENIZER_FILES = ['tokenizer.json', 'tokenizer_config.json'];

const Config = z.object({
  model_type: z.literal('siglip'),
  vision_config: z.object({ num_attention_heads: z.number().default(12), num_hidden_layers: z.number().default(12) }),
});

/** Where the converted encoder is, or will be. */
export async function folderOf(source: string): Promise<string> {
  if (!existsSync(source) && !isHubId(source)) throw new Error('it is neither a folder nor a hub id');
  const weights = existsSync(source) ? await stat(join(source, WEIGHTS)) : undefined;
  const origin = weights ? [resolve(source), weights.size, weights.mtimeMs] : [source, PINS[source]];
  const digest = createHash('sha256').update(JSON.stringify([origin, CONVERSION_VERSION, VOCABULARY]));
  return join(cacheFolder(), 'encoders', digest.digest('hex').slice(0, 16));
}

async function convert(checkpoint: string, out: string, progress: Progress): Promise<void> {
  const config = Config.safeParse(JSON.parse(await readFile(join(checkpoint, 'config.json'), 'utf8')));
  if (!config.success) throw new Error('its config.json is not that of a SigLIP with a fixed picture size');
  const stored = new Map((await listTensors(join(checkpoint, WEIGHTS))).map((tensor) => [tensor.name, tensor]));
  const used = new Set<string>();
  await rm(out, { recursive: true, force: true });
  await mkdir(out);
  const shape = await writeSiglipGraphs(
    (name) => {
      if (!stored.has(name)) throw new Error(`its ${WEIGHTS} has no tensor ${name}`);
      progress('converting the encoder', used.add(name).size, stored.size);
      return stored.get(name)!;
    },
    { heads: config.data.vision_config.num_attention_heads, depth: config.data.vision_config.num_hidden_layers },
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

/**
 * Waits for an exclusive lock, and returns its release. Node has no flock, so this uses SQLite's, which the kernel
 * also releases when its holder is killed. A plain lock file would stay, and hold up every node that shares the cache.
 */
async function lock(file: string): Promise<() => void> {
  const { DatabaseSync } = await import('node:sqlite');
  const database = new DatabaseSync(file);
  for (;;) {
    try {
      database.exec('BEGIN EXCLUSIVE');
      return () => database.close();
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
      await sleep(LOCK_RETRY_MS);
    }
  }
}

/** Downloads and converts. The folder is created atomically, and nodes that start together do the work only once. */
export async function installEncoder(source: string, folder: string, progress: Progress): Promise<void> {
  const download = `${folder}.download`;
  await mkdir(download, { recursive: true });
  const release = await lock(`${folder}.mutex`);
  try {
    if (!existsSync(folder)) {
      const files = ['config.json', ...TOKENIZER_FILES, WEIGHTS];
      if (!existsSync(source)) await downloadFiles(source, files, download, progress);
      await convert(existsSync(source) ? source : download, `${folder}.part`, progress);
      await rename(`${folder}.part`, folder);
    }
    await rm(download, { recursive: true, force: true });
  } finally {
    release();
  }
}

export async function readVocabulary(folder: string): Promise<Embedding[]> {
  const values = new Float32Array(new Uint8Array(await readFile(join(folder, 'vocabulary.f32'))).buffer);
  const width = values.length / VOCABULARY.length;
  return VOCABULARY.map((_, i) => values.subarray(i * width, (i + 1) * width));
}
