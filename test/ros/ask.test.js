// The ~/ask service of the real node, with a scripted model server.
import { expect, test } from 'vitest';
import { running, TRANSITION } from '../support/ros.js';

test('~/ask answers during a task, refuses a command, and says when the node is not active', async () => {
  const { graph } = await running(['decision'], ['-p', 'task.instruction:=go to the red ball']);
  const ask = (question) => graph.tell('service', { name: 'ask', question });
  const { task } = await graph.next('decision', { status: 'ok' });

  const answer = await ask('which side of the blue box is the red ball on?');
  expect(answer).toMatchObject({
    header: { frame_id: 'base_link' },
    status: 'ok',
    side: 'left',
    geometry_side: 'left',
    objects: [{ label: 'red ball' }, { label: 'blue box' }],
  });
  expect(answer.distance).toBeCloseTo(Math.hypot(1, 0.9), 0);
  expect(await ask('藍色的箱子在紅球的哪一邊？')).toMatchObject({ status: 'ok', side: 'right' });
  expect(await ask('stop')).toMatchObject({ status: 'bad_task', distance: null, objects: [] });
  expect((await graph.next('decision', { status: 'ok' })).task).toEqual(task);

  await graph.tell('transition', { number: TRANSITION.deactivate });
  expect((await ask('where is the red ball?')).status).toBe('cancelled');
});
