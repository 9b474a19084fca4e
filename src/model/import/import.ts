// Gets a checkpoint, and converts it for Ollama or llama-server.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError, reasonOf, type Progress } from '../../core/contracts/index.ts';
import { cacheFolder, downloadCheckpoint, isHubId } from '../hub.ts';
import { withLock } from '../lock.ts';
import { listTensors } from '../safetensors.ts';
import { SMOLVLM_TYPES } from '../smolvlm-config.ts';
import { createModel, modelNamed, type Destination } from './create.ts';
import { writeGguf } from './gguf.ts';
import { smolVlmFiles } from './smolvlm.ts';

interface Job {
  /** A hub id or a folder of safetensors. */
  source: string;
  progress: Progress;
  signal: AbortSignal;
}

interface Checkpoint {
  folder: string;
  config: unknown;
  modelType: string;
  weights: string[];
  /** Its configuration, vocabulary and chat template. */
  others: string[];
}

const SENTENCEPIECE_FILE = 'tokenizer.model';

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

async function checkpointIn(folder: string): Promise<Checkpoint> {
  const config = (await readJson(join(folder, 'config.json'))) as Record<string, unknown> | null;
  if (config?.sidewise_pose)
    throw new InputError(
      `${folder} needs the camera's pose with each question, which Ollama cannot give it; give that folder to --model instead.`,
    );
  const files = await readdir(folder);
  const weights = files.filter((file) => file.endsWith('.safetensors'));
  if (weights.length === 0)
    throw new InputError(`${folder} holds no .safetensors file; save the model in that format.`);
  const modelType = String(config?.model_type);
  // Without that file, Ollama takes the vocabulary for GPT-2's, and splits every prompt into the wrong tokens.
  if (modelType.startsWith('gemma3') && !files.includes(SENTENCEPIECE_FILE))
    throw new InputError(`${folder} has no ${SENTENCEPIECE_FILE}, which Ollama needs; copy it from the base model.`);
  const others = files.filter((file) => /\.(json|jinja)$/.test(file) || file === SENTENCEPIECE_FILE);
  const pathOf = (file: string): string => join(folder, file);
  return { folder, config, modelType, weights: weights.map(pathOf), others: others.map(pathOf) };
}

async function convertSmolVlm({ folder, config, weights }: Checkpoint, out: string, job: Job): Promise<string[]> {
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

/** Lends the source's folder in the cache. After a failure the folder stays, so that a download resumes. */
function withWorkFolder<T>(job: Job, use: (work: string) => Promise<T>): Promise<T> {
  const work = join(cacheFolder(), 'import', createHash('sha256').update(job.source).digest('hex').slice(0, 16));
  return withLock(work, job, async () => {
    const result = await use(work);
    await rm(work, { recursive: true, force: true });
    return result;
  });
}

async function getCheckpoint({ source, progress, signal }: Job, work: string): Promise<Checkpoint> {
  if (existsSync(source)) return checkpointIn(source);
  await downloadCheckpoint(source, work, progress, signal);
  return checkpointIn(work);
}

/** For llama-server. Earlier files are replaced only once both new ones are whole, and `checkFolder` has not thrown. */
export function exportGguf(job: Job, folder: string, checkFolder: () => void): Promise<string[]> {
  return withWorkFolder(job, async (work) => {
    const checkpoint = await getCheckpoint(job, work);
    if (!SMOLVLM_TYPES.includes(checkpoint.modelType))
      throw new InputError(`${job.source} is not a SmolVLM; use llama.cpp's own converter for it.`);
    await mkdir(resolve(folder), { recursive: true });
    const unfinished = await mkdtemp(join(folder, '.unfinished-'));
    try {
      const paths = await convertSmolVlm(checkpoint, unfinished, job);
      checkFolder();
      for (const path of paths) await rename(path, join(folder, basename(path)));
      return paths.map((path) => join(folder, basename(path)));
    } finally {
      await rm(unfinished, { recursive: true, force: true });
    }
  });
}

/** Imports a checkpoint into an Ollama server. SmolVLM is converted here, other architectures by Ollama. */
export function importModel(job: Job & Destination): Promise<void> {
  return withWorkFolder(job, async (work) => {
    // Another process may have imported it while this one waited. This also finds a bad name before the download.
    const existing = await modelNamed(job.name, job);
    if (existing && job.ifTaken === 'keep') return;
    const checkpoint = await getCheckpoint(job, work);
    const { modelType, weights, others } = checkpoint;
    const isSmolVlm = SMOLVLM_TYPES.includes(modelType);
    const paths = isSmolVlm ? await convertSmolVlm(checkpoint, work, job) : [...weights, ...others];
    await createModel({ source: job.source, modelType, paths }, job);
  });
}
