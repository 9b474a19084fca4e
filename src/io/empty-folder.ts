import { existsSync, readdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../core/contracts/index.ts';

/** Throws if the folder contains anything except the names in `own`. A folder that does not exist yet is fine. */
export function requireEmptyFolder(folder: string, own: string[] = []): void {
  // As the files' paths will be read: "" and "missing/.." are the current folder.
  const path = resolve(folder);
  if (!existsSync(path)) return;
  if (!statSync(path).isDirectory() || readdirSync(path).some((name) => !own.includes(name)))
    throw new InputError(`${folder || path} is not an empty folder; give a new one.`);
}
