// Reads the files that people write by hand.
import { readFileSync, statSync } from 'node:fs';
import { closest, distance } from 'fastest-levenshtein';
import { InputError, reasonOf } from '../../core/contracts/index.ts';

const MAX_TEXT_BYTES = 16e6;

export function readBytes(path: string, advice: string, maxBytes: number): Buffer {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / 1e6} MB`);
    return readFileSync(path);
  } catch (error) {
    const reason = { ENOENT: 'there is no such file', ENOTDIR: 'there is no such file', EISDIR: 'it is a folder' }[
      (error as { code: string }).code
    ];
    throw new InputError(`Cannot read ${path}: ${reason ?? reasonOf(error)}; ${advice}.`);
  }
}

const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8, unless a byte order mark says UTF-16; any line ending. */
export function readText(path: string, advice: string): string {
  const bytes = readBytes(path, advice, MAX_TEXT_BYTES);
  const encoding = ENCODING_BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (text.includes('\0')) throw new TypeError('UTF-16 with no mark, or no text at all');
    return text.replace(/\r\n?/g, '\n');
  } catch {
    throw new InputError(`Cannot read ${path}: it is not ${encoding.toUpperCase()} text; save it as UTF-8.`);
  }
}

/** NaN unless the text is a decimal number. `Number` alone also takes "" and "0x10". */
export const decimalOf = (text: string): number => (/^[\d.e+-]+$/i.test(text.trim()) ? Number(text) : NaN);

/** The known word that differs from this one by a few letters, if any does. */
export function spelledLike(word: string, known: string[]): string | undefined {
  const short = word.slice(0, 100).toLowerCase();
  const nearest = closest(short, known);
  return distance(short, nearest) <= Math.max(2, short.length / 4) ? nearest : undefined;
}

/** The known word that may be meant: one that is spelt alike, or that has the same last part. */
export function suggestion(word: string, known: string[]): string | undefined {
  const lastPart = word.toLowerCase().split('.').at(-1);
  return spelledLike(word, known) ?? known.find((one) => one.endsWith(`.${lastPart}`));
}

/** The first few distinct words, for a message. */
export function listOf(words: string[]): string {
  const distinct = [...new Set(words)];
  const shown = distinct.slice(0, 8).map((word) => word.slice(0, 60));
  return shown.join(', ') + (distinct.length > shown.length ? ` and ${distinct.length - shown.length} more` : '');
}
