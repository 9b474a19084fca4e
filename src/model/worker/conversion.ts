// Brings a checkpoint, from the hub or a folder, into the cache as ONNX graphs.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { glob, readFile, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Progress } from '../../core/contracts/index.ts';
import { cacheFolder, downloadFiles, isHubId } from '../hub.ts';
import type { TensorNamed } from '../onnx/layers.ts';
import { PINS } from '../pins.ts';
import { listTensors } from '../safetensors.ts';
import type { Recipe } from './checked-folder.ts';

/** What is particular to one kind of model. */
export interface Conversion {
  /** The folder in the cache. */
  kind: string;
  /** Changes when the output does: older conversions are then not used. */
  version: unknown[];
  tokenizerFiles: string[];
  /** Throws if the configuration is of another kind of model. */
  weightFilesFor(config: unknown): string[];
  convert(checkpoint: { folder: string; config: unknown; tensor: TensorNamed }, out: string): Promise<void>;
}

export const WEIGHTS = 'model.safetensors';
const CONFIG = 'config.json';

const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

export const readJson = async (folder: string, file: string): Promise<unknown> =>
  JSON.parse(await readFile(join(folder, file), 'utf8'));

export function requireFiles(folder: string, files: string[]): void {
  const missing = files.filter((file) => !existsSync(join(folder, file)));
  if (missing.length > 0) throw new Error(`that folder has no ${missing.join(' and no ')}`);
}

/** The size and the time of each file that the conversion reads. */
async function stampsOf(folder: string, conversion: Conversion): Promise<number[][]> {
  requireFiles(folder, [CONFIG, WEIGHTS]);
  const weightFiles = conversion.weightFilesFor(await readJson(folder, CONFIG));
  const files = [CONFIG, ...conversion.tokenizerFiles, ...weightFiles];
  requireFiles(folder, files);
  const stats = await Promise.all(files.map((file) => stat(join(folder, file))));
  return stats.map(({ size, mtimeMs }) => [size, mtimeMs]);
}

async function convert(folder: string, out: string, conversion: Conversion, progress: Progress): Promise<void> {
  const stored = new Map((await listTensors(join(folder, WEIGHTS))).map((tensor) => [tensor.name, tensor]));
  const used = new Set<string>();
  function tensor(name: string): ReturnType<TensorNamed> {
    if (!stored.has(name)) throw new Error(`its ${WEIGHTS} has no tensor ${name}`);
    progress('converting', used.add(name).size, stored.size);
    return stored.get(name)!;
  }
  await conversion.convert({ folder, config: await readJson(folder, CONFIG), tensor }, out);
}

/** One version of a model replaces the last. One that is trained again and again would otherwise fill the disk. */
export function newestOf(model: string, version: unknown, kind: string): Omit<Recipe, 'build'> {
  const cache = join(cacheFolder(), kind);
  const name = `${digestOf(model)}-${digestOf(version)}`;
  return {
    folder: join(cache, name),
    async removeOlder() {
      for await (const older of glob(`${digestOf(model)}-*`, { cwd: cache }))
        if (!older.startsWith(name)) await rm(join(cache, older), { recursive: true, force: true });
    },
  };
}

async function fromFolder(source: string, conversion: Conversion, progress: Progress): Promise<Recipe> {
  return {
    ...newestOf(resolve(source), [await stampsOf(source, conversion), ...conversion.version], conversion.kind),
    build: (out) => convert(source, out, conversion, progress),
  };
}

function fromHub(id: string, conversion: Conversion, progress: Progress): Recipe {
  const smallFiles = [CONFIG, ...conversion.tokenizerFiles];
  return {
    folder: join(cacheFolder(), conversion.kind, digestOf([[id, PINS[id]], ...conversion.version])),
    async build(out, downloads) {
      /** They may be a proxy's error in JSON, so they are fetched again next time. */
      async function forgetSmallFiles(error: unknown): Promise<never> {
        for (const file of smallFiles) await rm(join(downloads, file), { force: true });
        throw error;
      }
      await downloadFiles(id, smallFiles, downloads, progress);
      const weightFiles = await readJson(downloads, CONFIG)
        .then((config) => conversion.weightFilesFor(config))
        .catch(forgetSmallFiles);
      await downloadFiles(id, weightFiles, downloads, progress);
      await convert(downloads, out, conversion, progress).catch(forgetSmallFiles);
    },
  };
}

export async function recipeOf(source: string, conversion: Conversion, progress: Progress): Promise<Recipe> {
  if (existsSync(source)) return fromFolder(source, conversion, progress);
  if (!isHubId(source)) throw new Error('it is neither a folder nor a hub id');
  return fromHub(source, conversion, progress);
}
