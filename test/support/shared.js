import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const shared = (...parts) => join(ROOT, '../shared', ...parts);
/** The evaluation data is not part of the repository; tests that read it are skipped without it. */
export const noShared = !existsSync(shared('simulated'));
