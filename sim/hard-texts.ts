// Texts that are made to be slow to read.
import * as fc from 'fast-check';
import type { Task } from '../src/core/contracts/index.ts';
import { readRules } from '../src/core/language/rules.ts';
import { readRequest } from '../src/core/tasks/request.ts';
import { taskSpecOf } from '../src/core/tasks/task-spec.ts';
import { sentencesOf } from './sentences.ts';
import { settingsWith, taskWith } from './world.ts';

const SENTENCES = sentencesOf('tuned').map(({ say }) => say);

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
const hardText = (maxChars: number): fc.Arbitrary<string> =>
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

const OPTIONS = settingsWith();

const readTask = (fields: Partial<Task>): unknown => {
  const { task } = readRequest(taskWith(fields), OPTIONS);
  return taskSpecOf(task, 'mobile');
};

/** Each kind of text that users give, with the longest that is taken. */
export const READERS: { kind: string; maxChars: number; read(this: void, text: string): unknown }[] = [
  { kind: 'sentence', maxChars: 500, read: (instruction) => readTask({ instruction }) },
  { kind: 'hint', maxChars: 1000, read: (hint) => readTask({ obstacle: 'box', hint }) },
  { kind: 'name', maxChars: 200, read: (target) => readTask({ target }) },
  { kind: 'list of rules', maxChars: 2000, read: readRules },
];

export const hardTexts = async (maxChars: number): Promise<string[]> => [
  '1'.repeat(maxChars),
  `pass ${'any person in front of any door, '.repeat(maxChars / 40)}any cart on the rigth`,
  ...(await fc.sample(hardText(maxChars), { seed: 1, numRuns: 1000 })),
];
