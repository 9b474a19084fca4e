// Reads JSON that was written by hand.
import { parse, printParseErrorCode, visit } from 'jsonc-parser';
import { z } from 'zod';
import { InputError } from '../../core/contracts/index.ts';
import { decimalOf, readText } from './text-file.ts';

/** A number, in quotes or not. */
export const jsonNumber = z.preprocess(
  (value) => (typeof value === 'string' && Number.isFinite(decimalOf(value)) ? Number(value) : value),
  z.number({
    error: ({ input }) =>
      input === undefined ? 'it is missing' : `${JSON.stringify(input).slice(0, 60)} is not a plain number such as 0.5`,
  }),
);

const LENIENT = { allowTrailingComma: true };
/** The parser recurses. */
const MAX_DEPTH = 100;

/** JSON with comments and trailing commas. `place` names the text in a message, and `fix` is the advice. */
export function parseHandwrittenJson(
  text: string,
  place: string,
  fix = 'correct it, and put names in straight double quotes',
): unknown {
  const keysByLevel: Set<string>[] = [];
  function enter(): void {
    if (keysByLevel.push(new Set()) > MAX_DEPTH) throw new InputError(`${place} has over ${MAX_DEPTH} levels; ${fix}.`);
  }
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: () => keysByLevel.pop(),
      onArrayEnd: () => keysByLevel.pop(),
      onObjectProperty(key) {
        const keys = keysByLevel.at(-1)!;
        if (keys.has(key)) throw new InputError(`${place} has "${key.slice(0, 60)}" twice; keep one.`);
        keys.add(key);
      },
      onError(code, offset, _length, line) {
        const found = text.slice(offset, offset + 20).split('\n')[0] || 'its end';
        const where = text.includes('\n') ? `in line ${line + 1}, at ${found}` : `at ${found}`;
        throw new InputError(`${place} is not JSON (${printParseErrorCode(code)} ${where}); ${fix}.`);
      },
    },
    LENIENT,
  );
  return parse(text, [], LENIENT);
}

export const readJson = (path: string, advice: string): unknown => parseHandwrittenJson(readText(path, advice), path);
