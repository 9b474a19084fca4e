// A served model that was taught a side question is asked that one.
import { readFileSync, writeFileSync } from 'node:fs';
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
  expect(sides.map((body) => questionIn(body).text.split('\n'))).toEqual([
    [
      'Distances are in metres from me. I face the blue box.',
      expect.stringMatching(/^red ball: (2.9|3.0) ahead, 0.9 left/),
      expect.stringMatching(/^blue box: (1.9|2.0) ahead, 0.0/),
      'As the robot sees it, is the red ball to the left or to the right of the blue box? Answer with one word.',
    ],
  ]);
  expect(sides[0].camera.base_from_optical.translation[2]).toBeGreaterThan(0);
  expect((await sidewise(['ask', folder, ...TASK, '--model', 'served-vlm', '--replies', replies])).messages).toEqual(
    messages,
  );
});

test("a recording of format 1, whose block has the picture's directions, still gives the side", async () => {
  const replies = join(scratch(), 'replies');
  const { folder, messages } = await asked(TAUGHT, '--record', replies);
  const path = join(replies, 'replies.jsonl');
  const asReleased = ({ sent: { side_question, ...sent }, ...line }) => ({
    ...line,
    kind: undefined,
    format: 1,
    context: 'Distances are in metres from me. Ahead and left are as in this picture.\nred ball: 2.8 ahead, 0.9 left',
    sent: { ...sent, taught_side_question: side_question },
  });
  const lines = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
  const older = lines.map((line) => (line.text?.includes('robot sees') ? asReleased(line) : line));
  writeFileSync(path, older.map((line) => JSON.stringify(line)).join('\n'));
  expect(messages[0].image_side).not.toBe('');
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
