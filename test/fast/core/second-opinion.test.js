// The VLM's second opinion on a region is evidence, and no veto.
import { expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { say, scriptedEncoder } from '../../../sim/scripted.ts';
import { box, START_S, World } from '../../../sim/world.ts';

const SCENE = [box('red book', 2, 0)];
const TASK = { target: 'book' };

function worldThat(score, reply) {
  const world = new World({ encoder: scriptedEncoder(() => score) });
  const asked = [];
  function answer(question) {
    if (question.kind !== 'model') return world.model(question);
    asked.push(question.text);
    return reply;
  }
  return { world, answer, asked };
}

test.each([
  [0, 'Yes', 'ok', 1],
  [0, 'No', 'not_found', 1],
  [2, 'No', 'ok', 0],
  [-2, 'Yes', 'not_found', 0],
])('a score of %i, with a model that would say %s, gives %s after %i questions', async (score, word, status, count) => {
  const { world, answer, asked } = worldThat(score, say(word, word === 'Yes' ? 'No' : 'Yes'));
  expect((await world.decide(SCENE, TASK, { answer })).status).toBe(status);
  expect(asked).toHaveLength(count);
});

test('a model that fails on a doubtful region gives model_unavailable, and no match', async () => {
  const { world, answer } = worldThat(0.3, fault('model_unavailable', 'The server has stopped.'));
  // The second frame comes after the wait for a retry, and would use a score that was stored too early.
  const shots = [0, 5].map((t) => world.shoot(START_S + t, SCENE));
  const failed = { status: 'model_unavailable', objects: [], route: { poses: [] } };
  expect(await world.decisions(shots, TASK, { answer })).toMatchObject([failed, failed]);
});

test('the model is asked once from one place, however often the name is searched for there', async () => {
  const { world, answer, asked } = worldThat(0, say('No', 'Yes'));
  const shots = world.film(3, (t) => ({
    solids: SCENE,
    pose: { translation: [0, 0, 0], rotation: [0, 0, Math.sin(t / 12), Math.cos(t / 12)] },
  }));
  expect((await world.decisions(shots, TASK, { answer })).at(-1).status).toBe('not_found');
  expect(asked).toHaveLength(1);
});
