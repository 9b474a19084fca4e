// Downloads a checkpoint from the Hugging Face hub with plain GETs, which also work through mirrors.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { InputError, reasonOf } from '../core/contracts/fault.ts';
import type { Progress } from '../core/contracts/progress.ts';
import { PINS } from './pins.ts';

const OPTIONAL_FILES = [
  'tokenizer_config.json',
  'preprocessor_config.json',
  'generation_config.json',
  'chat_template.json',
  'chat_template.jinja',
];
const INDEX = 'model.safetensors.index.json';

export const isHubId = (source: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(source);

export const cacheFolder = (): string =>
  process.env.SIDEWISE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'sidewise');

export async function sha256Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** Node's own fetch ignores HTTPS_PROXY. A mirror on this machine is reached directly. */
async function hubGet(path: string, fromByte: number, signal?: AbortSignal): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const { HF_ENDPOINT = 'https://huggingface.co', HF_TOKEN } = process.env;
  const url = new URL(`${HF_ENDPOINT}/${path}`);
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  return fetch(url, {
    signal,
    dispatcher: new EnvHttpProxyAgent({ proxyTunnel: false, ...(isLoopback && { noProxy: '*' }) }),
    headers: {
      'accept-encoding': 'identity',
      ...(fromByte > 0 && { range: `bytes=${fromByte}-` }),
      ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }),
    },
  });
}

/** Resumes a partial download. Returns false if the hub does not serve the file. */
async function download(id: string, path: string, progress: Progress, signal?: AbortSignal): Promise<boolean> {
  if (existsSync(path)) return true;
  const partial = `${path}.part`;
  const existingBytes = statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
  // The main branch moves, so all files in a folder are downloaded from the same commit as its first file.
  const revisionFile = join(dirname(path), 'revision');
  const revision = PINS[id]?.revision ?? (existsSync(revisionFile) ? await readFile(revisionFile, 'utf8') : 'main');
  const response = await hubGet(`${id}/resolve/${revision}/${basename(path)}`, existingBytes, signal);
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if ([401, 403, 404].includes(response.status)) return false;
    if (response.status !== 416 || existingBytes === 0) throw new Error(`HTTP ${response.status}`);
    await rm(partial);
    return download(id, path, progress, signal);
  }
  if (revision === 'main') await writeFile(revisionFile, response.headers.get('x-repo-commit') ?? revision);

  const resumed = response.status === 206;
  let done = resumed ? existingBytes : 0;
  const total = done + Number(response.headers.get('content-length'));
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      done += chunk.length;
      if (path.endsWith('.safetensors')) progress(`downloading ${basename(id)}`, done, total);
      yield chunk;
    }
  }
  await pipeline(counted(response.body), createWriteStream(partial, { flags: resumed ? 'a' : 'w' }));
  await rename(partial, path);
  return true;
}

/** A file with the wrong checksum is deleted, so that the next try downloads it again. */
async function downloadChecked(id: string, path: string, progress: Progress, signal?: AbortSignal): Promise<boolean> {
  if (!(await download(id, path, progress, signal))) return false;
  const pinned = PINS[id]?.sha256[basename(path)];
  if (!pinned || (await sha256Of(path, signal)) === pinned) return true;
  await rm(path);
  throw new Error(`${basename(path)} does not have the pinned checksum`);
}

export async function downloadCheckpoint(
  id: string,
  folder: string,
  progress: Progress,
  signal: AbortSignal,
): Promise<void> {
  const get = (file: string): Promise<boolean> =>
    downloadChecked(id, join(folder, basename(file)), progress, signal).catch((error: unknown) => {
      throw new InputError(
        `Downloading ${id} stopped (${reasonOf(error)}); run this again to resume. Behind a proxy, set HTTPS_PROXY.`,
      );
    });
  const need = async (file: string): Promise<void> => {
    if (await get(file)) return;
    throw new InputError(`${id} is not a folder, and the hub serves no ${file} for it; check the id, or set HF_TOKEN.`);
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

export async function downloadFiles(id: string, files: string[], folder: string, progress: Progress): Promise<void> {
  for (const file of files) {
    const isServed = await downloadChecked(id, join(folder, file), progress).catch((error: unknown) => {
      throw new Error(`the download of ${file} stopped (${reasonOf(error)})`);
    });
    if (!isServed) throw new Error(`it is not a folder, and the hub serves no ${file} for it`);
  }
}
