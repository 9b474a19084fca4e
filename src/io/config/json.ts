// Reads JSON that was written by hand.
import { z } from 'zod';
import { InputError, reasonOf } from '../../core/contracts/fault.ts';
import { decimalOf, readText } from './text-file.ts';

/** A number, in quotes or not. */
export const jsonNumber = z.preprocess(
  (value) => (typeof value === 'string' && Number.isFinite(decimalOf(value)) ? Number(value) : value),
  z.number({
    error: ({ input }) =>
      input === undefined ? 'it is missing' : `${JSON.stringify(input).slice(0, 60)} is not a plain number such as 0.5`,
  }),
);

/** JSON.parse keeps the last value of a key, and drops the others. `json` must be valid. */
function repeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  for (const [token, key] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")\s*:?|[{}]/g)) {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (token.endsWith(':')) {
      if (open.at(-1)!.has(key)) return key;
      open.at(-1)!.add(key);
    }
  }
  return undefined;
}

/** Common mistakes, for which JSON.parse gives only a position. */
const COMMON_MISTAKES: [RegExp, string][] = [
  [/```/, 'remove the ``` lines'],
  [/[“”„]/, 'use straight quotes (") in place of curly ones'],
  [/[{,]\s*'/, 'use double quotes in place of single ones'],
  [/\/\/|\/\*|#/, 'remove the comment'],
  [/,\s*[}\]]/, 'remove the comma after the last value'],
  [/[\u00A0\u200B\u202F\uFEFF]/, 'remove the invisible character, or type a plain space in its place'],
];

/** `place` names the text in a message, and `fix` is the advice when no common mistake is found. */
export function parseHandwrittenJson(text: string, place: string, fix = 'correct it'): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const outsideStrings = text.replace(/"[^"\n]*"/g, '""');
    const advice = COMMON_MISTAKES.find(([mistake]) => mistake.test(outsideStrings))?.[1] ?? fix;
    throw new InputError(`${place} is not JSON (${text.trim() ? reasonOf(error) : 'it is empty'}); ${advice}.`);
  }
  const key = repeatedKey(text);
  if (key) throw new InputError(`${place} has ${key.slice(0, 60)} twice; keep one.`);
  return value;
}

export const readJson = (path: string, advice: string): unknown => parseHandwrittenJson(readText(path, advice), path);
