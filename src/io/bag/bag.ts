// A ROS 2 bag: a folder or one file, MCAP or sqlite3, intact or damaged.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createZstdDecompress, zstdDecompressSync } from 'node:zlib';
import { InputError, reasonOf } from '../../core/contracts/index.ts';
import { isZstdFrame } from '../sensors/zstd-transport.ts';
import { filesOfBag } from './bag-files.ts';
import { openMcap } from './mcap.ts';
import { openSqlite } from './sqlite.ts';
import { absoluteTopic, MAX_RECORD_BYTES } from './storage.ts';
import type { BagMessage, Storage, StoredTopic, Topic } from './storage.ts';

export interface Bag {
  topics: Topic[];
  read(wanted: Set<string>, onProgress?: (share: number) => void): AsyncGenerator<BagMessage>;
  close(): Promise<void>;
}

type Warn = (text: string) => void;

const CONVERT_ROS1 = 'convert it with `rosbags-convert --src FILE.bag --dst FOLDER`';

/** Files that users mistake for a ROS 2 bag, recognised by their first bytes. */
const OTHER_FILES: [RegExp, string][] = [
  [/^#ROSBAG/, `it is a ROS 1 bag; ${CONVERT_ROS1}`],
  [/^PK/, 'it is a zip archive; unpack it first'],
  [/^.\x8b/, 'it is a gzip archive; unpack it first'],
  [/^version https:/, 'it is a Git LFS pointer; fetch the bag with `git lfs pull`'],
  [/^$/, 'it is empty; give an intact ROS 2 bag'],
];

async function openZstdFile(path: string, warn: Warn): Promise<Storage> {
  const folder = await mkdtemp(join(tmpdir(), 'sidewise-'));
  const unpacked = join(folder, 'bag');
  const remove = (): Promise<void> => rm(folder, { recursive: true });
  try {
    // What was unpacked before any damage can still be read.
    await pipeline(createReadStream(path), createZstdDecompress(), createWriteStream(unpacked)).catch(
      (error: unknown) =>
        warn(`${path} could not be unpacked to its end (${reasonOf(error)}); the rest of that file is lost.`),
    );
    const storage = await openStorage(unpacked, warn);
    return { ...storage, close: () => Promise.resolve(storage.close()).then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

async function openStorage(path: string, warn: Warn): Promise<Storage> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(16), 0, 16, 0).finally(() => file.close());
  const start = buffer.toString('latin1', 0, bytesRead);
  if (start.includes('MCAP')) return openMcap(path);
  if (start.includes('SQLite format')) return openSqlite(path);
  if (isZstdFrame(buffer)) return openZstdFile(path, warn);
  const known = OTHER_FILES.find(([magic]) => magic.test(start));
  throw known ? new InputError(known[1]) : new Error('it is neither MCAP nor sqlite3');
}

/** Returns no bytes if unpacking fails, so that the decoder reports the message as damaged. */
function unpackedMessage(data: Uint8Array): Uint8Array {
  try {
    return isZstdFrame(data) ? zstdDecompressSync(data, { maxOutputLength: MAX_RECORD_BYTES }) : data;
  } catch {
    return new Uint8Array();
  }
}

/** Bags converted from ROS 1 keep its names: types have no `msg`, and topics may have no leading slash. */
const typeName = (type: string): string =>
  type.replace(/^(\w+)\/(\w+)$/, '$1/msg/$2').replace('tf/msg/tfMessage', 'tf2_msgs/msg/TFMessage');

function encodingProblem(path: string, topics: StoredTopic[]): string | undefined {
  const encodings = [...new Set(topics.map(({ encoding }) => encoding))];
  if (encodings.length === 0 || encodings.includes('cdr')) return undefined;
  return encodings.includes('ros1')
    ? `${path} holds ROS 1 messages (the encoding ros1); take the original .bag, and ${CONVERT_ROS1}.`
    : `${path} holds messages encoded as ${encodings.join(' and ')}; only ROS 2's cdr is read.`;
}

/** Calls `warn` for all data that cannot be read. */
export async function openBag(path: string, warn: Warn): Promise<Bag> {
  const paths = await filesOfBag(path, warn);
  const files: { path: string; storage: Storage }[] = [];
  for (const file of paths) {
    try {
      files.push({ path: file, storage: await openStorage(file, warn) });
    } catch (error) {
      const reason = reasonOf(error);
      if (files.length === 0 && file === paths.at(-1))
        throw new InputError(
          `Cannot read ${file}: ${reason}${error instanceof InputError ? '' : '; give an intact ROS 2 bag'}.`,
        );
      warn(`${file} is left out: ${reason}.`);
    }
  }
  async function close(): Promise<void> {
    for (const { storage } of files) await storage.close();
  }
  const stored = files.flatMap(({ storage }) => storage.topics);
  const problem = encodingProblem(path, stored);
  if (problem) {
    await close();
    throw new InputError(problem);
  }
  const topics = stored.map(({ name, type, encoding }) => ({
    name: absoluteTopic(name),
    type: encoding === 'cdr' ? typeName(type) : `${type} encoded as ${encoding}`,
  }));

  return {
    topics: [...new Map(topics.map((topic) => [topic.name, topic])).values()],
    async *read(wanted, onProgress) {
      const storedNames = new Set(stored.map(({ name }) => name).filter((name) => wanted.has(absoluteTopic(name))));
      for (const [index, file] of files.entries()) {
        let count = 0;
        const skipped = (reason: string): void => warn(`${file.path} is damaged: ${reason}.`);
        try {
          for await (const { topic, logTimeNs, data } of file.storage.read(
            storedNames,
            (share) => onProgress?.((index + share) / files.length),
            skipped,
          )) {
            count++;
            yield { topic: absoluteTopic(topic), logTimeNs, data: unpackedMessage(data) };
          }
        } catch (error) {
          warn(`${file.path} is damaged after ${count} messages (${reasonOf(error)}); the rest of that file is lost.`);
        }
      }
    },
    close,
  };
}
