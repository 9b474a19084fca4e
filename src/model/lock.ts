// Lets one process at a time work on an entry of the cache.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '../core/contracts/index.ts';

const SQLITE_BUSY = 5;
const RETRY_S = 0.25;

/**
 * Node has no flock, so this uses SQLite's, which the kernel also releases when its holder is killed.
 * A plain lock file would stay, and hold up every node that shares the cache.
 */
export async function withLock<T>(
  path: string,
  { progress, signal }: { progress: Progress; signal?: AbortSignal },
  work: () => Promise<T>,
): Promise<T> {
  const { DatabaseSync } = await import('node:sqlite');
  await mkdir(dirname(path), { recursive: true });
  const database = new DatabaseSync(`${path}.mutex`);
  function tryToLock(): boolean {
    try {
      database.exec('BEGIN EXCLUSIVE');
      return true;
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
      return false;
    }
  }
  try {
    for (let waitedS = 0; !tryToLock(); waitedS += RETRY_S) {
      progress('waiting for another sidewise to get this model', Math.ceil(waitedS + RETRY_S), 0);
      await sleep(1000 * RETRY_S, undefined, { signal });
    }
    return await work();
  } finally {
    database.close();
  }
}
