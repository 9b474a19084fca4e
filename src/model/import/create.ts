// Makes a model in Ollama. Ollama itself replaces a model of the same name without asking, and deletes its weights.
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ShowResponse } from 'ollama';
import { InputError, reasonOf, type Progress } from '../../core/contracts/index.ts';
import { fetchText, request, type Endpoint } from '../http.ts';
import { sha256Of } from '../hub.ts';
import { isNoSuchModel, ollamaAt, revisionOf } from '../ollama.ts';
import { chatFormatOf } from './chat-formats.ts';

export interface Destination {
  server: Endpoint;
  name: string;
  /** What happens if another model has that name. */
  ifTaken: 'refuse' | 'keep' | 'replace';
  progress: Progress;
  signal: AbortSignal;
}

interface Parts {
  source: string;
  modelType: string;
  paths: string[];
}

const CLEAN_UP_LIMIT_MS = 10_000;

const refusalOf = ({ server, name }: Destination, error: unknown): InputError =>
  new InputError(`Ollama at ${server.url} did not accept ${name}: ${reasonOf(error)}.`);

/** Ollama resolves the name, so another case or a `:latest` finds the same model. Only its own word means "none". */
export async function modelNamed(model: string, to: Destination): Promise<ShowResponse | undefined> {
  try {
    return await ollamaAt(to.server, to.signal).show({ model });
  } catch (error) {
    if (isNoSuchModel(error)) return undefined;
    throw refusalOf(to, error);
  }
}

/** The ollama package cannot create a model from local files. */
async function post(path: string, body: RequestInit['body'], to: Destination): Promise<void> {
  try {
    const reply = await fetchText(to.server, path, { body, duplex: 'half', signal: to.signal });
    // A reply that is streamed has the status 200 even if it ends with an error.
    const problem = /"error":"(.*)"/.exec(reply)?.[1];
    if (problem) throw new Error(problem);
  } catch (error) {
    throw refusalOf(to, error);
  }
}

async function upload(path: string, to: Destination): Promise<string> {
  const { server, progress, signal } = to;
  const digest = `sha256:${await sha256Of(path, signal)}`;
  const { size } = await stat(path);
  async function* counted(): AsyncGenerator<Uint8Array> {
    let done = 0;
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      progress(`sending ${basename(path)}`, (done += chunk.length), size);
      yield chunk;
    }
  }
  const known = await request(server, `/api/blobs/${digest}`, { method: 'HEAD', signal }).catch(() => undefined);
  if (!known?.ok) await post(`/api/blobs/${digest}`, counted(), to);
  return digest;
}

async function createDraft(draft: string, { source, modelType, paths }: Parts, to: Destination): Promise<ShowResponse> {
  const files: Record<string, string> = {};
  for (const path of paths) files[basename(path)] = await upload(path, to);
  await post('/api/create', JSON.stringify({ model: draft, files, ...chatFormatOf(modelType, source) }), to);
  const created = await modelNamed(draft, to);
  if (!created) throw refusalOf(to, 'it stopped before the model was whole');
  // With no chat markers a model continues the question's text instead of answering it.
  if (created.template === '{{ .Prompt }}' && !/^RENDERER /m.test(created.modelfile))
    throw new InputError(
      `Ollama knows no chat template for a ${modelType} model, so nothing was imported; use \`ollama create\` with a TEMPLATE, or serve it through chat completions.`,
    );
  return created;
}

function isSameModel(a: ShowResponse, b: ShowResponse): boolean {
  const revision = revisionOf(a.modelfile);
  return revision !== undefined && revision === revisionOf(b.modelfile);
}

/** The model is made and checked under a name of its own, so the wanted name is touched only by the last step. */
export async function createModel(parts: Parts, to: Destination): Promise<void> {
  const { server, name, ifTaken } = to;
  const draft = `sidewise-unfinished-${randomUUID().slice(0, 8)}`;
  const replaced = `${draft}-replaced`;
  const copy = (source: string, destination: string): Promise<void> =>
    post('/api/copy', JSON.stringify({ source, destination }), to);
  try {
    const created = await createDraft(draft, parts, to);
    const existing = await modelNamed(name, to);
    if (existing && (ifTaken === 'keep' || isSameModel(existing, created))) return;
    if (existing && ifTaken === 'refuse')
      throw new InputError(
        `Another model named ${name} already exists in Ollama, and is left as it is; give --model a new name, or add --replace.`,
      );
    // Ollama frees a model's weights only when its last name is deleted.
    if (existing) await copy(name, replaced);
    await copy(draft, name);
  } finally {
    const signal = AbortSignal.timeout(CLEAN_UP_LIMIT_MS);
    for (const model of [draft, replaced])
      await fetchText(server, '/api/delete', { method: 'DELETE', body: JSON.stringify({ model }), signal }).catch(
        () => {},
      );
  }
}
