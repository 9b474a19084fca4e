// Where the recordings and the labelled sets are.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
export const shared = (...parts: string[]): string => join(ROOT, '../shared', ...parts);
/** The recordings are not part of the repository; tests that read them are skipped without them. */
export const noShared = !existsSync(shared('simulated'));
/** These are in the repository, and are model-written. */
export const labelledSet = (...parts: string[]): string => join(ROOT, 'sim/sets', ...parts);

export const readJson = <Content>(path: string): Content => JSON.parse(readFileSync(path, 'utf8')) as Content;

export const parseJsonLines = <Line>(text: string): Line[] =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Line);

export const readJsonLines = <Line>(path: string): Line[] => parseJsonLines(readFileSync(path, 'utf8'));
