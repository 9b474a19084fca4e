// A served model that was taught a side question is asked that one.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeOllama, questionIn } from '../../support/fake-ollama.js';
import { frameFolder, scratch, sidewise } from '../../support/files.js';
import { ball, box } from '../../../sim/world.ts';

const TAUGHT = { offers: ['camera'], listed: { sidewise_side_question: 'from-base' } };
const TASK = ['--target', 'red ball', '--obstacle', 'blue box', '--json'];

async function asked(listing, ...words) {
  const server = await fakeOllama(listing);
  const folder = await frameFolder([box('blue box', 2, 0), ball('red ball', 3, 0.9)]);
  const served = ['--model', 'served-vlm', '--set', 'model.api=chat-completions', '--set', `model.url=${server.url}`];
  const run = await sidewise(['ask', folder, ...TASK, ...served, ...words]);
  const sides = server.chats().filter((body) => questionIn(body).text.includes('to the left or'));
  return { ...run, folder, sides };
}

test('it gets the taught wording after the memory block, with the pose, and the recording replays', async () => {
  const replies = join(scratch(), 'replies');
  const { folder, sides, messages } = await asked(TAUGHT, '--record', replies);
  expect(sides.map((body) => questionIn(body).text.split('\n').slice(1))).toEqual(
    [
      ['red ball', 'blue box'],
      ['blue box', 'red ball'],
    ].map(([a, b]) => [
      expect.stringMatching(`^${a}: `),
      expect.stringMatching(`^${b}: `),
      `As the robot sees it, is the ${a} to the left or to the right of the ${b}? Answer with one word.`,
    ]),
  );
  expect(sides[0].camera.base_from_optical.translation[2]).toBeGreaterThan(0);
  expect((await sidewise(['ask', folder, ...TASK, '--model', 'served-vlm', '--replies', replies])).messages).toEqual(
    messages,
  );
});

test("the user's choice of question comes first", async () => {
  const { sides } = await asked(TAUGHT, '--set', 'model.side_question=left-right');
  expect(questionIn(sides[0]).text).toMatch(/\nIs the red ball to the left/);
});

test('a model that takes no pose is not asked from the base', async () => {
  const { sides, messages } = await asked({}, '--set', 'model.side_question=from-base', '--set', 'side.source=model');
  expect(sides).toMatchObject([]);
  expect(messages).toMatchObject([{ status: 'model_unavailable', detail: expect.stringMatching(/no camera pose/) }]);
});
