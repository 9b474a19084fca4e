// Keeps a command from writing over what sidewise did not write.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError, reasonOf } from '../core/contracts/index.ts';

const SEARCHED_BYTES = 1024;

/** What shows that sidewise wrote a file. A plain pattern matches near the start. */
export type Mark = RegExp | { nearEnd: RegExp };

function isEmptyOrMarked(path: string, mark: Mark): boolean {
  const stats = statSync(path);
  if (!stats.isFile()) return true;
  const [pattern, offset] = 'nearEnd' in mark ? [mark.nearEnd, Math.max(0, stats.size - SEARCHED_BYTES)] : [mark, 0];
  const file = openSync(path, 'r');
  const bytes = Buffer.alloc(SEARCHED_BYTES);
  try {
    const text = bytes.toString('latin1', 0, readSync(file, bytes, 0, SEARCHED_BYTES, offset));
    return text === '' || pattern.test(text);
  } finally {
    closeSync(file);
  }
}

/** Refuses to overwrite a file unless it is empty, or sidewise wrote it. */
export function requireOwnFile(path: string, mark: Mark, fix: string): void {
  try {
    if (isEmptyOrMarked(path, mark)) return;
  } catch (error) {
    // Any other problem with the path is reported by the write.
    if ((error as { code?: string }).code !== 'EACCES') return;
    throw new InputError(`${path} cannot be read, so it is not replaced; ${fix}.`);
  }
  throw new InputError(`${path} already exists, and does not look like a file that sidewise wrote; ${fix}.`);
}

/** The file that a flag names. Constructing it already refuses one that `mark` does not match. */
export class OutputFile {
  readonly #path: string;
  readonly #flag: string;
  readonly #mark: Mark;

  constructor(path: string, flag: string, mark: Mark) {
    this.#path = path;
    this.#flag = flag;
    this.#mark = mark;
    this.#requireOwn();
  }

  create<Result>(open: (path: string) => Promise<Result>): Promise<Result> {
    return this.write(async () => {
      await mkdir(dirname(this.#path), { recursive: true });
      // The model may have taken minutes, and the path may lead elsewhere now that its folder exists.
      this.#requireOwn();
      return open(this.#path);
    });
  }

  /** Reports a failure as one of this file. */
  async write<Result>(action: () => Promise<Result>): Promise<Result> {
    try {
      return await action();
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(
        `Cannot write ${this.#path} (${reasonOf(error)}); give ${this.#flag} a file in a writable folder.`,
      );
    }
  }

  #requireOwn(): void {
    requireOwnFile(this.#path, this.#mark, `give ${this.#flag} another name, or delete that file`);
  }
}

/** Throws if the folder contains anything except the names in `own`. A folder that does not exist yet is fine. */
export function requireEmptyFolder(folder: string, own: string[] = []): void {
  // As the files' paths will be read: "" and "missing/.." are the current folder.
  const path = resolve(folder);
  if (!existsSync(path)) return;
  if (!statSync(path).isDirectory() || readdirSync(path).some((name) => !own.includes(name)))
    throw new InputError(`${folder || path} is not an empty folder; give a new one.`);
}
