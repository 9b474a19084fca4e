import { existsSync, readdirSync, statSync } from 'node:fs';
import { InputError } from '../core/contracts/fault.ts';

/** Refuses to write among files that are already there, other than `own`. A folder that does not exist yet is fine. */
export function requireEmptyFolder(folder: string, own: string[] = []): void {
  if (!existsSync(folder)) return;
  if (!statSync(folder).isDirectory() || readdirSync(folder).some((name) => !own.includes(name)))
    throw new InputError(`${folder} is not an empty folder; give a new one.`);
}
