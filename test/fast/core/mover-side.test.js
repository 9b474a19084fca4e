// A model that reads the memory says which side a moving thing will be on, and the tracker checks it.
import { expect, test } from 'vitest';
import { ball, box, START_S, World } from '../../../sim/world.ts';

const TASK = { target: 'red ball', obstacle: 'blue box' };
const FROM_BASE = { 'model.side_question': 'from-base' };

/** The ball is left of the box when the task comes, and will be right of it a second later. */
async function firstGoal(sideWord, parameters, taskFromS = 1.5, task = TASK) {
  const asked = [];
  const world = new World({ sideWord: (question) => (asked.push(question), sideWord) });
  const shots = world.film(1.7, (seconds) => ({
    solids: [box('blue box', 2, 0, [0.3, 0.3, 0.12]), ball('red ball', 3.5, 1.9 - seconds)],
  }));
  const decisions = await world.decisions(shots, task, { parameters, taskFromS: START_S + taskFromS });
  return { decision: decisions.find(({ status }) => status === 'ok'), asked };
}

test('one question, about a second from now, gives the side', async () => {
  const { decision, asked } = await firstGoal('right', FROM_BASE);
  expect(decision).toMatchObject({ side: 'right', side_reason: 'model', model_side: 'right' });
  expect(asked).toMatchObject([
    {
      text: expect.stringMatching(/^One second from now, will the red ball be/),
      context: expect.stringMatching(
        /I face the blue box\.\nred ball: .*moving right.*in 1 s [\d.]+ ahead, [\d.]+ right\n/,
      ),
      needsPose: true,
    },
  ]);
});

test('the robot faces where a moving obstacle will be, so the side in the block is that of a second later', async () => {
  const { asked } = await firstGoal('left', FROM_BASE, 1.5, { target: 'blue box', obstacle: 'red ball' });
  expect(asked[0].context).toMatch(/I face where the red ball will be\.\nblue box: [\d.]+ ahead, 0\.[1-9] left;/);
});

test('a thing that sets off after the first question is asked about again', async () => {
  const { asked } = await firstGoal('left', FROM_BASE, 0);
  expect(asked.slice(0, 2).map(({ text }) => text.split(',')[0])).toEqual([
    'As the robot sees it',
    'One second from now',
  ]);
});

test("an answer that the tracker's forecast contradicts does not choose the side", async () => {
  const { decision } = await firstGoal('left', FROM_BASE);
  expect(decision).toMatchObject({ side_reason: 'depth', model_side: 'left' });
});

test('a model that does not read the memory leaves a mover to depth', async () => {
  const { decision } = await firstGoal('right', { 'model.side_question': 'left-right' });
  expect(decision).toMatchObject({ side: 'left', side_reason: 'depth' });
});
