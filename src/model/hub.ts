// Downloads a checkpoint from the Hugging Face hub with plain GETs, which also work through mirrors.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { InputError, reasonOf, type Progress } from '../core/contracts/index.ts';
import { authorizationFrom, isLoopback } from './http.ts';
import { PINS } from './pins.ts';
import { openSafetensors } from './safetensors.ts';

const OPTIONAL_FILES = [
  'tokenizer_config.json',
  'preprocessor_config.json',
  'generation_config.json',
  'chat_template.json',
  'chat_template.jinja',
  'tokenizer.model',
  'added_tokens.json',
  'special_tokens_map.json',
];
const INDEX = 'model.safetensors.index.json';

export const isHubId = (source: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(source);

export const cacheFolder = (): string =>
  process.env.SIDEWISE_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sidewise');

export async function sha256Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

function hubUrl(): string {
  const address = process.env.HF_ENDPOINT?.trim() || 'https://huggingface.co';
  if (/^https?:\/\/[^@?#]+$/.test(address) && URL.canParse(address)) return address.replace(/\/$/, '');
  throw new Error('HF_ENDPOINT must look like https://host, with no user, password or query; a token goes in HF_TOKEN');
}

/**
 * Node's own fetch ignores HTTPS_PROXY. A mirror on this machine is reached directly.
 * The hub redirects to its file servers, and fetch leaves the token out for another origin.
 */
async function hubGet(path: string, fromByte: number, signal?: AbortSignal): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const url = `${hubUrl()}/${path}`;
  return fetch(url, {
    signal,
    dispatcher: new EnvHttpProxyAgent({ proxyTunnel: false, ...(isLoopback(url) && { noProxy: '*' }) }),
    headers: {
      'accept-encoding': 'identity',
      ...(fromByte > 0 && { range: `bytes=${fromByte}-` }),
      ...authorizationFrom('HF_TOKEN'),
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
      progress(`downloading ${basename(id)}/${basename(path)}`, done, total);
      yield chunk;
    }
  }
  await pipeline(counted(response.body), createWriteStream(partial, { flags: resumed ? 'a' : 'w', flush: true }));
  await rename(partial, path);
  return true;
}

/** A network may answer any request with its login page. */
async function isOfItsKind(path: string): Promise<boolean> {
  try {
    if (path.endsWith('.safetensors')) await openSafetensors(path);
    else if (path.endsWith('.json')) JSON.parse(await readFile(path, 'utf8'));
    else return !/^\s*<(!doctype|html|head|body)/i.test(await readFile(path, 'utf8'));
    return true;
  } catch {
    return false;
  }
}

/** A file that is wrong is deleted, so that the next try downloads it again. */
async function downloadChecked(id: string, path: string, progress: Progress, signal?: AbortSignal): Promise<boolean> {
  if (!(await download(id, path, progress, signal))) return false;
  const pinned = PINS[id]?.sha256[basename(path)];
  if (pinned ? (await sha256Of(path, signal)) === pinned : await isOfItsKind(path)) return true;
  await rm(path);
  const problem = pinned ? 'does not have the pinned checksum' : 'is damaged, or is a page such as a network’s login';
  throw new Error(`${basename(path)} ${problem}`);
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

const RESUMING =
  'and the next try resumes it; behind a proxy set HTTPS_PROXY, and with no internet copy SIDEWISE_CACHE from a machine that has run `sidewise model fetch`';

export async function downloadFiles(id: string, files: string[], folder: string, progress: Progress): Promise<void> {
  for (const file of files) {
    const isServed = await downloadChecked(id, join(folder, file), progress).catch((error: unknown) => {
      throw new Error(`the download of ${file} stopped (${reasonOf(error)}), ${RESUMING}`);
    });
    if (!isServed) throw new Error(`it is not a folder, and the hub serves no ${file} for it`);
  }
}
