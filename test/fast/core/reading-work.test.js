// Text is read on the thread that sends goals and takes a stop, so no text may hold it up. `./run bench reading` times it.
import { expect, onTestFinished, test, vi } from 'vitest';
import { hardTexts, READERS } from '../../../sim/hard-texts.ts';
import { byNode } from '../../../sim/shells.ts';
import { settingsWith, START_S, taskWith, World } from '../../../sim/world.ts';
import { Plan } from '../../../src/core/language/steps/plan.ts';
import { readRequest } from '../../../src/core/tasks/request.ts';

const OPTIONS = settingsWith();
/** They take about 10 ms. A rule that read on to the end from each word would need several times as many. */
const MAX_LOOKUPS = 130_000;

/** Each rule looks its word up in a map, so this counts the rules that are tried. A spy would store every call. */
function lookupsIn(work) {
  const { value: get } = Object.getOwnPropertyDescriptor(Map.prototype, 'get');
  let count = 0;
  Map.prototype.get = function (key) {
    count++;
    return get.call(this, key);
  };
  try {
    work();
  } finally {
    Map.prototype.get = get;
  }
  return count;
}

test.each(READERS)(
  'no $kind of up to $maxChars characters makes the grammar try many rules',
  async ({ maxChars, read }) => {
    const counts = (await hardTexts(maxChars)).map((text) => lookupsIn(() => read(text)));
    expect(Math.max(...counts)).toBeGreaterThan(maxChars);
    expect(Math.max(...counts)).toBeLessThan(MAX_LOOKUPS);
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
