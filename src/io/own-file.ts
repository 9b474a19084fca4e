import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { InputError } from '../core/contracts/fault.ts';

const START_BYTES = 1024;

function startOf(path: string): string {
  if (!statSync(path).isFile()) return '';
  const [file, bytes] = [openSync(path, 'r'), Buffer.alloc(START_BYTES)];
  try {
    return bytes.toString('latin1', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** Refuses to write over a file unless it is empty, or has near its start the `mark` that sidewise leaves in such a file. */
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
    throw new InputError(`${path} is already there, and sidewise cannot tell that it wrote it; ${fix}.`);
}
