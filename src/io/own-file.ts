// Keeps a command from writing over what sidewise did not write.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../core/contracts/index.ts';

const START_BYTES = 1024;

function startOf(path: string): string {
  if (!statSync(path).isFile()) return '';
  const file = openSync(path, 'r');
  const bytes = Buffer.alloc(START_BYTES);
  try {
    return bytes.toString('latin1', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** Refuses to overwrite a file unless it is empty, or sidewise wrote it: then `mark` matches near its start. */
export function requireOwnFile(path: string, mark: RegExp, fix: string): void {
  let start: string;
  try {
    start = startOf(path);
  } catch (error) {
    // Any other problem with the path is reported by the write.
    if ((error as { code?: string }).code !== 'EACCES') return;
    throw new InputError(`${path} cannot be read, so it is not replaced; ${fix}.`);
  }
  if (start && !mark.test(start))
    throw new InputError(`${path} already exists, and does not look like a file that sidewise wrote; ${fix}.`);
}

/** Throws if the folder contains anything except the names in `own`. A folder that does not exist yet is fine. */
export function requireEmptyFolder(folder: string, own: string[] = []): void {
  // As the files' paths will be read: "" and "missing/.." are the current folder.
  const path = resolve(folder);
  if (!existsSync(path)) return;
  if (!statSync(path).isDirectory() || readdirSync(path).some((name) => !own.includes(name)))
    throw new InputError(`${folder || path} is not an empty folder; give a new one.`);
}
