// Texts that are made to be slow to read, and the time that reading takes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { ROOT } from './files.js';

const SENTENCES = readFileSync(join(ROOT, 'sim/sets/sentences/tuned.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line).say);

/** Pieces that the grammar can read in several ways, or nearly can. */
const PIECES =
  `any person in front of any door|any trolley|some|black and white|box of|box on the|box with a|left|nearest|next to the
  on|up|go|go to|go to the box|pass|pass left of a box|keep left|on the right|on the rigth|the side with|stop|no|not|do not|and|or|always
  one|point|1|1.|0.5|1,|1 m|minus|and a half|x 1|–|-|.|,|;|"|(|'|don't|please|could you|right now|椅子|左|é|я|😀|\u200B|\u0301`.split(
    /\||\n +/,
  );

const runOfWords = fc
  .tuple(fc.constantFrom(...SENTENCES), fc.nat(12), fc.integer({ min: 1, max: 6 }))
  .map(([sentence, start, count]) => {
    const words = sentence.split(' ');
    return words.slice(start % words.length, (start % words.length) + count).join(' ');
  });
const piece = fc.oneof(fc.constantFrom(...PIECES), runOfWords);

/** A start, a few pieces that repeat until the text has `maxChars`, and an end that may spoil it. */
export const hardText = (maxChars) =>
  fc
    .record({
      start: fc.constantFrom('', 'go to ', 'pass ', 'put the ', 'keep left of ', 'on the side with ', 'box '),
      pieces: fc.array(piece, { minLength: 1, maxLength: 4 }),
      gap: fc.constantFrom(' ', ' ', ', ', ' and ', ''),
      end: fc.oneof(fc.constant(''), piece),
    })
    .map(({ start, pieces, gap, end }) => {
      const repeated = pieces.join(gap) + gap;
      const times = Math.floor((maxChars - start.length - end.length - 1) / repeated.length);
      return `${start}${repeated.repeat(Math.max(1, times))} ${end}`.slice(0, maxChars);
    });

/** Other programs add to the clock's time, and V8's helper threads to the processor's, so the lesser is nearer. */
export function msOf(work) {
  const startMs = performance.now();
  const startUsage = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(startUsage);
  return Math.min(performance.now() - startMs, (user + system) / 1000);
}
