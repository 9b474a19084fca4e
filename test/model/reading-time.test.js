// Text is read on the thread that sends goals and takes a stop, so no text may hold it up.
// These run with the real models' tests, since a test on the other core adds to the times.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { byNode } from '../../sim/shells.ts';
import { readRules } from '../../src/core/language/rules.ts';
import { Plan } from '../../src/core/language/steps/plan.ts';
import { readRequest } from '../../src/core/tasks/request.ts';
import { taskSpecOf } from '../../src/core/tasks/task-spec.ts';
import { ROOT } from '../support/files.js';
import { hardText, msOf } from '../support/hard-texts.js';
import { settingsWith, START_S, taskWith, World } from '../../sim/world.ts';

const OPTIONS = settingsWith();
const MAX_MS = 10;
/** V8 has then still to compile the functions that read it. */
const MAX_FIRST_MS = 25;

const readTask = (fields) => taskSpecOf(readRequest(taskWith(fields), OPTIONS).task, 'mobile');

/** A busy machine only ever adds time, so one quick run is proof. */
function bestMs(measure, enoughMs, runs) {
  let best = Infinity;
  for (let run = 0; run < runs && best >= enoughMs; run++) best = Math.min(best, measure());
  return best;
}

test.each([
  ['sentence', 500, (instruction) => readTask({ instruction })],
  ['hint', 1000, (hint) => readTask({ obstacle: 'box', hint })],
  ['name', 200, (target) => readTask({ target })],
  ['list of rules', 2000, readRules],
])('no %s of up to %i characters takes more than a few milliseconds', async (_, maxChars, read) => {
  const isQuick = (text) => {
    expect(bestMs(() => msOf(() => read(text)), MAX_MS, 10)).toBeLessThan(MAX_MS);
  };
  isQuick('1'.repeat(maxChars));
  isQuick(`pass ${'any person in front of any door, '.repeat(maxChars / 40)}any cart on the rigth`);
  await fc.assert(fc.property(hardText(maxChars), isQuick), { seed: 1, numRuns: 1000, endOnFailure: true });
});

test.each(['stop', 'go to the 椅子, but don’t pass left of the box'])(
  'the first sentence of a process is read at once: %s',
  (sentence) => {
    const script = `
      import { readUtterance } from ${JSON.stringify(join(ROOT, 'src/core/language/sentence.ts'))};
      import { msOf } from ${JSON.stringify(join(ROOT, 'test/support/hard-texts.js'))};
      const options = { frames: {}, map: { places: '' }, robot: { kind: 'mobile' } };
      console.log(msOf(() => readUtterance(${JSON.stringify(sentence)}, options)));`;
    // A user's process has no compiled code to start from.
    const env = { ...process.env, NODE_DISABLE_COMPILE_CACHE: '1' };
    const firstMs = () => Number(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { env }));
    expect(bestMs(firstMs, MAX_FIRST_MS, 4)).toBeLessThan(MAX_FIRST_MS);
  },
);

test('the live loop and its engine read a task once between them', async () => {
  const sentences = vi.spyOn(Plan.prototype, 'closeStep');
  onTestFinished(() => sentences.mockRestore());
  const task = { instruction: 'go to the red ball' };
  readRequest(taskWith(task), OPTIONS);
  const callsPerReading = sentences.mock.calls.length;
  sentences.mockClear();
  const { decisions } = await byNode([new World().shoot(START_S, [])], { task });
  expect(decisions[0].task.target).toBe('red ball');
  expect(callsPerReading).toBeGreaterThan(0);
  expect(sentences).toHaveBeenCalledTimes(callsPerReading);
});
