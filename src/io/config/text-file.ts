// Reads the files that people write by hand.
import { readFileSync, statSync } from 'node:fs';
import { closest, distance } from 'fastest-levenshtein';
import { InputError, reasonOf } from '../../core/contracts/fault.ts';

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

/** UTF-8 or UTF-16, with or without a byte order mark, else Windows-1252; any line ending. */
export function readText(path: string, advice: string): string {
  const bytes = readBytes(path, advice, MAX_TEXT_BYTES);
  const encoding = bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder('windows-1252').decode(bytes);
  }
  return text.replace(/\r\n?/g, '\n');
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
