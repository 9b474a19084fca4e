// A ROS 2 bag: a folder or one file, MCAP or sqlite3, whole or damaged.
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdtemp, open, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createZstdDecompress, zstdDecompressSync } from 'node:zlib';
import { parse } from 'yaml';
import { InputError, reasonOf } from '../contracts/fault.ts';
import { openMcap } from './mcap.ts';
import { openSqlite } from './sqlite.ts';
import { MAX_RECORD_BYTES, type BagMessage, type Storage, type Topic } from './storage.ts';

export interface Bag {
  topics: Topic[];
  read(wanted: Set<string>, onProgress?: (share: number) => void): AsyncGenerator<BagMessage>;
  close(): Promise<void>;
}

type Warn = (text: string) => void;

const isZstd = (bytes: Uint8Array): boolean =>
  bytes[0] === 0x28 && bytes[1] === 0xb5 && bytes[2] === 0x2f && bytes[3] === 0xfd;

/** The folder is trusted over metadata.yaml, which a recorder that crashed never wrote. */
async function filesOf(path: string, warn: Warn): Promise<string[]> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new InputError(`There is no ${path}; give a bag's folder, or one .mcap or .db3 file.`);
  if (basename(path) === 'metadata.yaml') return filesOf(dirname(path), warn);
  if (!found.isDirectory()) return [path];
  const present = await readdir(path);
  const isUnpacked = (name: string): boolean => name.endsWith('.zstd') && present.includes(name.slice(0, -5));
  const names = present.filter((name) => /^[^.].*\.(mcap|db3)(\.zstd)?$/.test(name) && !isUnpacked(name));
  if (names.length === 0) throw new InputError(`${path} holds no .mcap or .db3 file; give the folder of a ROS 2 bag.`);
  const listed = await readFile(join(path, 'metadata.yaml'), 'utf8')
    .then((text) =>
      (
        parse(text) as { rosbag2_bagfile_information: { relative_file_paths: string[] } }
      ).rosbag2_bagfile_information.relative_file_paths.map((file) => basename(file)),
    )
    .catch((): string[] => []);
  // A bag that was renamed lists none of its files, and has lost nothing.
  const missing = listed.length > names.length ? listed.filter((name) => !present.includes(name)) : [];
  if (missing.length > 0) warn(`${missing.join(', ')} of ${path} is missing; its messages are lost.`);
  return names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).map((name) => join(path, name));
}

async function openStorage(path: string): Promise<Storage> {
  const file = await open(path);
  const { buffer: magic } = await file.read(Buffer.alloc(16), 0, 16, 0).finally(() => file.close());
  if (magic.includes('MCAP')) return openMcap(path);
  if (magic.includes('SQLite format')) return openSqlite(path);
  if (magic.includes('#ROSBAG')) throw new Error('it is a ROS 1 bag, which rosbags-convert can convert');
  if (!isZstd(magic)) throw new Error('it is neither MCAP nor sqlite3');

  const folder = await mkdtemp(join(tmpdir(), 'sidewise-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true });
  try {
    await pipeline(createReadStream(path), createZstdDecompress(), createWriteStream(join(folder, 'bag')));
    const storage = await openStorage(join(folder, 'bag'));
    return { ...storage, close: () => Promise.resolve(storage.close()).then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** `warn` is told of everything that is lost. */
export async function openBag(path: string, warn: Warn): Promise<Bag> {
  const paths = await filesOf(path, warn);
  const files: { path: string; storage: Storage }[] = [];
  for (const file of paths) {
    try {
      files.push({ path: file, storage: await openStorage(file) });
    } catch (error) {
      if (files.length === 0 && file === paths.at(-1))
        throw new InputError(`Cannot read ${file}: ${reasonOf(error)}; give an intact ROS 2 bag.`);
      warn(`${file} is left out: ${reasonOf(error)}.`);
    }
  }

  return {
    topics: [...new Map(files.flatMap(({ storage }) => storage.topics).map((topic) => [topic.name, topic])).values()],
    async *read(wanted, onProgress) {
      for (const [index, file] of files.entries()) {
        let count = 0;
        const skipped = (reason: string): void => warn(`${file.path} is damaged: ${reason}.`);
        try {
          for await (const message of file.storage.read(
            wanted,
            (share) => onProgress?.((index + share) / files.length),
            skipped,
          )) {
            count++;
            yield isZstd(message.data)
              ? { ...message, data: zstdDecompressSync(message.data, { maxOutputLength: MAX_RECORD_BYTES }) }
              : message;
          }
        } catch (error) {
          warn(`${file.path} is damaged after ${count} messages (${reasonOf(error)}); the rest of that file is lost.`);
        }
      }
    },
    async close() {
      for (const { storage } of files) await storage.close();
    },
  };
}
