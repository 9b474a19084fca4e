// The fields of release 0.2.0, as a Python client sends and gets them.
import { expect, test } from 'vitest';
import { running, TRANSITION } from '../support/ros.js';

const instruction = 'go to the red ball, passing left of the blue box';

test('the action and ~/task take a sentence, and the decision echoes it beside its fields', async () => {
  const { graph } = await running(['decision']);
  // The reply to a goal can be lost while the two ends are still being matched.
  await graph.next('decision');
  await graph.tell('follow', { task: { instruction }, stop_at_decision: true });
  expect((await graph.next('result')).result.decision).toMatchObject({
    status: 'ok',
    task: { instruction, target: 'red ball', obstacle: 'blue box', side: 'left' },
    side_reason: 'task',
    is_final: true,
    step: 1,
    step_count: 1,
  });
  await graph.tell('task', { id: 'again', instruction, target: 'red ball', obstacle: 'blue box', side: 'left' });
  await graph.next('decision', { status: 'ok', task: expect.objectContaining({ id: 'again', instruction }) });
});

test('model.locator crops is read as embedding with a warning, at start-up and at run time', async () => {
  const warning = /crops is gone, so embedding is used/g;
  const { graph, node } = await running(['decision'], ['-p', 'model.locator:=crops']);
  await graph.next('decision');
  expect(node.log.match(warning)).toHaveLength(1);
  const set = (value) => graph.tell('service', { name: 'set_parameters', parameters: [['model.locator', value]] });
  await set('boxes');
  expect((await set('crops')).results).toMatchObject([{ successful: true }]);
  const { values } = await graph.tell('service', { name: 'get_parameters', names: ['model.locator'] });
  expect(values).toMatchObject([{ string_value: 'embedding' }]);
});

test('the action shows each step, and neither a remark nor "wait" ends it', async () => {
  const { graph } = await running(['decision', 'goal']);
  await graph.next('decision');
  // The robot stands still, so the first step is one that it has already done.
  await graph.tell('follow', { task: { instruction: `face the blue box, then ${instruction}` } });
  await graph.next('feedback', { step: 1, step_count: 2, is_final: false }, { from: 0 });
  await graph.next('feedback', { status: 'ok', step: 2, is_final: true });
  await graph.tell('instruction', { data: 'thank you' });
  await graph.tell('instruction', { data: 'wait' });
  await graph.next('feedback', { status: 'paused', step: 2 });
  await graph.expectSilence('goal');
  await graph.tell('instruction', { data: 'continue' });
  await graph.next('feedback', { status: 'ok', step: 2, side: 'left' });
  await graph.next('goal');
  expect(graph.heard('result')).toEqual([]);
});

test('a robot that waits is not set off by a parameter, a goal for a decision only, or an activation', async () => {
  const { graph } = await running(['decision', 'goal'], ['-p', 'task.target:=red ball']);
  await graph.next('decision', { status: 'ok' });
  await graph.tell('instruction', { data: 'wait' });
  await graph.next('decision', { status: 'paused' });
  await graph.tell('service', { name: 'set_parameters', parameters: [['task.viewpoint', 'camera']] });
  await graph.tell('follow', { task: { instruction: 'continue' }, stop_at_decision: true });
  expect((await graph.next('result', {}, { from: 0 })).result.decision.status).toBe('bad_task');
  await graph.expectSilence('goal');
  await graph.tell('transition', { number: TRANSITION.deactivate });
  await graph.tell('transition', { number: TRANSITION.activate });
  await graph.next('decision', { status: 'idle' });
});
