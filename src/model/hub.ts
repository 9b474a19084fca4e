// Downloads a checkpoint from the Hugging Face hub with plain GETs, which also work through mirrors.
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, reasonOf } from '../contracts/fault.ts';
import type { Progress } from '../contracts/progress.ts';

const OPTIONAL_FILES = ['tokenizer_config.json', 'preprocessor_config.json', 'generation_config.json'];
const INDEX = 'model.safetensors.index.json';

/** Resumes a partial download. Returns false if the hub does not serve the file. */
async function download(id: string, path: string, progress: Progress, signal: AbortSignal): Promise<boolean> {
  if (existsSync(path)) return true;
  const partial = `${path}.part`;
  const had = statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
  const { HF_ENDPOINT = 'https://huggingface.co', HF_TOKEN } = process.env;
  const response = await fetch(`${HF_ENDPOINT}/${id}/resolve/main/${basename(path)}`, {
    signal,
    headers: {
      'accept-encoding': 'identity',
      ...(had > 0 && { range: `bytes=${had}-` }),
      ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }),
    },
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if ([401, 403, 404].includes(response.status)) return false;
    if (response.status !== 416 || had === 0) throw new Error(`HTTP ${response.status}`);
    await rm(partial);
    return download(id, path, progress, signal);
  }

  const resumed = response.status === 206;
  let done = resumed ? had : 0;
  const total = done + Number(response.headers.get('content-length'));
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      done += chunk.length;
      if (path.endsWith('.safetensors')) progress(`downloading ${basename(path)}`, done, total);
      yield chunk;
    }
  }
  await pipeline(counted(response.body), createWriteStream(partial, { flags: resumed ? 'a' : 'w' }));
  await rename(partial, path);
  return true;
}

export async function downloadCheckpoint(
  id: string,
  folder: string,
  progress: Progress,
  signal: AbortSignal,
): Promise<void> {
  const get = (file: string): Promise<boolean> =>
    download(id, join(folder, basename(file)), progress, signal).catch((error: unknown) => {
      throw new InputError(`Downloading ${id} stopped (${reasonOf(error)}); run this again to resume.`);
    });
  const need = async (file: string): Promise<void> => {
    if (await get(file)) return;
    throw new InputError(`${id} is no folder, and the hub serves no ${file} for it; check the id, or set HF_TOKEN.`);
  };

  await mkdir(folder, { recursive: true });
  await need('config.json');
  await need('tokenizer.json');
  for (const file of OPTIONAL_FILES) await get(file);
  if (await get('model.safetensors')) return;
  await need(INDEX);
  const index = JSON.parse(await readFile(join(folder, INDEX), 'utf8')) as { weight_map: Record<string, string> };
  for (const shard of new Set(Object.values(index.weight_map))) await need(shard);
}
