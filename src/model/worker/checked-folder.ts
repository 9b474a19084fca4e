// A folder of the cache that is checked at every load, and built again if it is missing or damaged.
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { reasonOf, type Progress } from '../../core/contracts/index.ts';
import { sha256Of } from '../hub.ts';
import { withLock } from '../lock.ts';

export interface Reporter {
  /** Also shows that a worker is alive. */
  progress: Progress;
  warn(this: void, text: string): void;
}

export interface Recipe {
  folder: string;
  /** Fills `out`. What it puts into `downloads` stays after a failure, so that the next try resumes. */
  build(out: string, downloads: string): Promise<void>;
  /** Called once the new folder is whole. */
  removeOlder?(): Promise<void>;
  /** For a folder whose list of checksums is missing. Throws if it is not sound. */
  checkWithoutList?(this: void): Promise<void>;
}

/** The size and the CRC-32 of each file. That finds damage as well as a hash does, in a fraction of the time. */
const Checksums = z.record(z.string(), z.string()).refine((list) => Object.keys(list).length > 0);
export type Checksums = z.infer<typeof Checksums>;

const LIST = 'checksums.json';

async function checksumOf(path: string): Promise<string> {
  let bytes = 0;
  let crc = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 18 }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    crc = crc32(chunk, crc);
  }
  return `${bytes} ${crc.toString(16)}`;
}

export async function requireChecksums(folder: string, checksums: Checksums): Promise<void> {
  for (const [file, checksum] of Object.entries(checksums))
    if ((await checksumOf(join(folder, file)).catch(() => '')) !== checksum) throw new Error(`${file} is damaged`);
}

async function writeList(folder: string): Promise<void> {
  const checksums: Checksums = {};
  for (const file of await readdir(folder)) if (file !== LIST) checksums[file] = await checksumOf(join(folder, file));
  await writeFile(join(folder, LIST), JSON.stringify(checksums));
}

async function check(recipe: Recipe): Promise<void> {
  const { folder } = recipe;
  const listed = await readFile(join(folder, LIST), 'utf8')
    .then((text) => Checksums.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (listed) return requireChecksums(folder, listed);
  if (!recipe.checkWithoutList) throw new Error(`${LIST} is damaged`);
  await recipe.checkWithoutList();
  // The cache may be read-only.
  await writeList(folder).catch(() => {});
}

/** Undefined if the folder is sound. */
export const problemIn = (recipe: Recipe): Promise<string | undefined> => check(recipe).then(() => undefined, reasonOf);

/** Changes when any file of a sound folder does. */
export const revisionOf = async (folder: string): Promise<string> => (await sha256Of(join(folder, LIST))).slice(0, 16);

/** Without this, a power cut can leave the renamed folder with empty files. */
async function flush(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const file = await open(join(folder, name));
    await file.sync().finally(() => file.close());
  }
}

async function rebuild(recipe: Recipe): Promise<void> {
  const { folder } = recipe;
  const unfinished = `${folder}.part`;
  const downloads = `${folder}.download`;
  await rm(unfinished, { recursive: true, force: true });
  for (const path of [unfinished, downloads]) await mkdir(path, { recursive: true });
  await recipe.build(unfinished, downloads);
  await writeList(unfinished);
  await flush(unfinished);
  await rm(folder, { recursive: true, force: true });
  await rename(unfinished, folder);
  await rm(downloads, { recursive: true, force: true });
  await recipe.removeOlder?.();
}

/** Returns whether the folder was sound as it was. Processes that start together build it only once. */
export async function ensureFolder(recipe: Recipe, reporter: Reporter): Promise<boolean> {
  const { folder } = recipe;
  const problem = await problemIn(recipe);
  if (!problem) return true;
  const damage = existsSync(folder) && `its copy in ${folder} is not sound (${problem})`;
  try {
    await withLock(folder, reporter, async () => {
      if (await problemIn(recipe)) await rebuild(recipe);
    });
  } catch (error) {
    throw damage ? new Error(`${damage}, and ${reasonOf(error)}`) : error;
  }
  if (damage) reporter.warn(`A model was prepared again, because ${damage}.`);
  return false;
}
