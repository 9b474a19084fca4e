import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { Ollama } from 'ollama';
import { InputError, reasonOf } from '../../core/contracts/fault.ts';
import type { Progress } from '../../core/contracts/progress.ts';
import { chatFormatOf } from './chat-formats.ts';
import { writeGguf } from './gguf.ts';
import { cacheFolder, downloadCheckpoint, isHubId, sha256Of } from '../hub.ts';
import { listTensors } from '../safetensors.ts';
import { smolVlmFiles } from './smolvlm.ts';

interface ImportJob {
  /** A hub id or a folder of safetensors. */
  source: string;
  name: string;
  serverUrl: string;
  progress: Progress;
  signal: AbortSignal;
}

export const nameOfSource = (source: string): string =>
  basename(resolve(source))
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, '-');

export function checkSource(source: string): void {
  if (!existsSync(source) && !isHubId(source)) {
    throw new InputError(`${source} is neither a folder nor a hub id such as HuggingFaceTB/SmolVLM-500M-Instruct.`);
  }
}

async function readJson(path: string): Promise<unknown> {
  try {
    return JSON.parse(await readFile(path, 'utf8'));
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${reasonOf(error)}); give the folder of a Hugging Face checkpoint.`);
  }
}

async function convertSmolVlm(
  folder: string,
  config: unknown,
  weights: string[],
  out: string,
  job: Omit<ImportJob, 'serverUrl'>,
): Promise<string[]> {
  const stored = (await Promise.all(weights.map(listTensors))).flat();
  const files = smolVlmFiles(config, await readJson(join(folder, 'tokenizer.json')), stored);
  let done = 0;
  await mkdir(out, { recursive: true });
  for (const [file, { metadata, tensors }] of Object.entries(files)) {
    // `model import --gguf` overwrites only files that start with this entry.
    await writeGguf(join(out, file), { 'general.quantized_by': 'sidewise', ...metadata }, tensors, () => {
      job.signal.throwIfAborted();
      job.progress('converting', ++done, stored.length);
    });
  }
  return Object.keys(files).map((file) => join(out, file));
}

// The ollama package cannot create a model from local files.
async function post(job: ImportJob, path: string, body: RequestInit['body']): Promise<void> {
  let problem: string | undefined;
  try {
    // Unless redirects are refused, fetch keeps a copy of the whole upload in memory.
    const init = { method: 'POST', body, duplex: 'half', redirect: 'error', signal: job.signal } as const;
    const response = await fetch(job.serverUrl + path, init);
    problem =
      /"error":"(.*)"/.exec(await response.text())?.[1] ?? (response.ok ? undefined : `HTTP ${response.status}`);
  } catch (error) {
    problem = reasonOf(error);
  }
  if (problem) throw new InputError(`Ollama at ${job.serverUrl} did not accept ${job.name}: ${problem}.`);
}

async function upload(path: string, job: ImportJob): Promise<string> {
  const digest = `sha256:${await sha256Of(path, job.signal)}`;
  const { size } = await stat(path);
  async function* counted(): AsyncGenerator<Uint8Array> {
    let done = 0;
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      job.progress(`sending ${basename(path)}`, (done += chunk.length), size);
      yield chunk;
    }
  }
  const known = await fetch(`${job.serverUrl}/api/blobs/${digest}`, { method: 'HEAD', signal: job.signal }).catch(
    () => undefined,
  );
  if (!known?.ok) await post(job, `/api/blobs/${digest}`, counted());
  return digest;
}

/** The files of a checkpoint. SmolVLM is converted, into `out` if given; other architectures are left as they are. */
async function filesOf(
  job: Omit<ImportJob, 'serverUrl'>,
  out?: string,
): Promise<{ paths: string[]; isSmolVlm: boolean; modelType: string; work: string }> {
  const work = join(cacheFolder(), 'import', createHash('sha256').update(job.source).digest('hex').slice(0, 16));
  const folder = existsSync(job.source) ? job.source : work;
  if (folder === work) await downloadCheckpoint(job.source, work, job.progress, job.signal);

  const config = await readJson(join(folder, 'config.json'));
  if ((config as { sidewise_pose?: string } | null)?.sidewise_pose)
    throw new InputError(
      `${folder} needs the camera's pose with each question, which Ollama cannot give it; use \`./run train serve\`.`,
    );
  const present = (await readdir(folder)).map((file) => join(folder, file));
  const weights = present.filter((path) => path.endsWith('.safetensors'));
  if (weights.length === 0)
    throw new InputError(`${folder} holds no .safetensors file; save the model in that format.`);
  const modelType = String((config as { model_type?: string } | null)?.model_type);
  const isSmolVlm = ['idefics3', 'smolvlm'].includes(modelType);
  const paths = isSmolVlm
    ? await convertSmolVlm(folder, config, weights, out ?? work, job)
    : [...weights, ...present.filter((path) => /\.(json|jinja)$/.test(path))];

  return { paths, isSmolVlm, modelType, work };
}

/** For llama-server. */
export async function exportGguf(job: Omit<ImportJob, 'serverUrl'>, folder: string): Promise<string[]> {
  const { paths, isSmolVlm, work } = await filesOf(job, folder);
  if (!isSmolVlm) throw new InputError(`${job.source} is not a SmolVLM; use llama.cpp's own converter for it.`);
  await rm(work, { recursive: true, force: true });
  return paths;
}

/** With no chat markers a model continues the question's text instead of answering it. */
async function requireChatTemplate({ serverUrl, name }: ImportJob, modelType: string): Promise<void> {
  const ollama = new Ollama({ host: serverUrl });
  const { template, modelfile } = await ollama.show({ model: name });
  if (template !== '{{ .Prompt }}' || /^RENDERER /m.test(modelfile)) return;
  await ollama.delete({ model: name });
  throw new InputError(
    `Ollama knows no chat template for a ${modelType} model, so ${name} was not kept; use \`ollama create\` with a TEMPLATE, or serve it through chat completions.`,
  );
}

/** Imports a checkpoint into an Ollama server. */
export async function importModel(job: ImportJob): Promise<void> {
  const { paths, modelType, work } = await filesOf(job);
  const files: Record<string, string> = {};
  for (const path of paths) files[basename(path)] = await upload(path, job);
  const chat = chatFormatOf(modelType, job.source);
  await post(job, '/api/create', JSON.stringify({ model: job.name, files, ...chat }));
  await rm(work, { recursive: true, force: true });
  if (!chat) await requireChatTemplate(job, modelType);
}
