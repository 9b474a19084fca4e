import { existsSync, readdirSync, statSync } from 'node:fs';
import { InputError } from '../core/contracts/fault.ts';

/** Throws if the folder contains anything except the names in `own`. A folder that does not exist yet is fine. */
export function requireEmptyFolder(folder: string, own: string[] = []): void {
  if (!existsSync(folder)) return;
  if (!statSync(folder).isDirectory() || readdirSync(folder).some((name) => !own.includes(name)))
    throw new InputError(`${folder} is not an empty folder; give a new one.`);
}
