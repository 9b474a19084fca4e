// The node's loop, on a clock that the test turns.

import { expect, test, vi } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { IDENTITY, toPose, yawPose } from '../../../src/core/geometry/rigid.ts';

import { FixedGoal } from '../../../src/runtime/fixed-goal.ts';

import { viewOf } from '../../../src/io/drawing/view.ts';
import { Displays } from '../../../src/ros/outputs/displays.ts';
import { robot } from '../../support/live.js';
import { headerAt, settingsWith, taskWith, tfInput, World } from '../../../sim/world.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';

test('the goal goes out as soon as depth is sure, while the model is still checking the side', async () => {
  const live = robot();
  live.answer = (question) =>
    question.text?.includes('in this picture') ? new Promise(() => {}) : live.world.model(question);
  expect(await live.frameAt(100)).toMatchObject({ status: 'ok', side: 'left', image_side: '' });
});

test('when the camera stops, the goal is withdrawn at the timeout and comes back with it', async () => {
  const live = robot();
  const onlyTf = { keep: ({ kind }) => kind === 'tf' };
  await live.frameAt(100);
  expect((await live.frameAt(101.9, onlyTf)).status).toBe('ok');
  expect(await live.frameAt(102.1, onlyTf)).toMatchObject({ status: 'stale_input', route: { poses: [] } });
  expect((await live.frameAt(103)).status).toBe('ok');
});

test('when TF stops, the goal is withdrawn at the timeout', async () => {
  const live = robot();
  await live.frameAt(100);
  for (const seconds of [101, 102.1]) await live.frameAt(seconds, { keep: ({ kind }) => kind !== 'tf' });
  expect(live.decision).toMatchObject({ status: 'no_transform', route: { poses: [] } });
});

test.each([
  [105, /5.0 s after.*synchronise/],
  [95, /5.0 s before.*synchronise/],
])('images stamped %i at time 100 are dropped, with the offset', async (stampS, detail) => {
  expect(await robot().frameAt(100, { stampS })).toMatchObject({
    status: 'stale_input',
    detail: expect.stringMatching(detail),
  });
});

test('simulated stamps on a wall clock name the clock mismatch', async () => {
  expect((await robot().frameAt(1.75e9, { stampS: 100 })).detail).toMatch(/use_sim_time/);
});

test('after the clock jumps back, static TF is kept, and tracks and pending answers are not', async () => {
  const live = robot();
  let signal;
  live.answer = (question, given) =>
    question.text?.includes('in this picture') ? new Promise(() => (signal ??= given)) : live.world.model(question);
  await live.frameAt(100);
  live.nowS = 5;
  live.loop.receive(tfInput('odom', 'base_link', IDENTITY, 100.1));
  expect(live.decision.route.poses).toEqual([]);
  expect(signal.aborted).toBe(true);
  expect(await live.frameAt(5)).toMatchObject({ status: 'ok', objects: [{ id: 3 }, { id: 4 }] });
});

test('without /clock there is no goal, and while it is paused nothing ages', async () => {
  const live = robot();
  expect(await live.frameAt(0, { stampS: 7 })).toMatchObject({
    status: 'no_input',
    detail: expect.stringMatching(/\/clock/),
  });
  await live.frameAt(8);
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);
  live.loop.tick();
  vi.restoreAllMocks();
  expect(live.decision).toMatchObject({ status: 'ok', header: { stamp: { sec: 8 } } });
});

test('a model that fails is tried again ever more rarely, and recovers unaided', async () => {
  const live = robot();
  let tries = 0;
  live.answer = async (question) =>
    question.kind === 'decode' ? live.world.model(question) : (tries++, fault('model_unavailable', 'down'));
  for (let t = 100; t < 120; t += 0.5) await live.frameAt(t);
  expect(live.decision.status).toBe('model_unavailable');
  expect(tries).toBe(5);
  live.answer = live.world.model;
  for (let t = 120; t < 133; t += 0.5) await live.frameAt(t);
  expect(live.decision.status).toBe('ok');
});

test('a late answer about an earlier task is discarded', async () => {
  const live = robot();
  const held = [];
  live.answer = (question) => new Promise((resolve) => held.push(() => resolve(live.world.model(question))));
  await live.frameAt(100);
  live.answer = live.world.model;
  live.loop.take(live.loop.read(taskWith({ id: 'newer', target: 'blue box' })));
  held[0]();
  expect(await live.frameAt(100.1)).toMatchObject({
    status: 'ok',
    task: { id: 'newer' },
    objects: [{ label: 'blue box', role: 'target' }],
  });
});

test('when drawing fails, it is reported and decisions go on', async () => {
  const live = robot();
  const decision = await live.frameAt(100);
  const full = {
    subscriptionCount: 1,
    publish: vi.fn(() => {
      throw new Error('no space left');
    }),
  };
  const displays = new Displays({ createPublisher: () => full }, (text) => live.warnings.push(text));
  await displays.showFrame(() => viewOf(decision, live.loop.engine, settingsWith()));
  expect((await live.frameAt(100.1)).status).toBe('ok');
  expect(live.warnings).toEqual([expect.stringMatching(/Drawing failed \(no space left\)/)]);
});

test('the fixed goal is sent when it changes, and the robot’s own pose once when it is lost', () => {
  const header = headerAt(1, 'map');
  const at = (x) => ({ header, pose: toPose(yawPose([x, 0, 0], 0)) });
  const goal = new FixedGoal();
  const sent = [[], [3], [3.1], [3.2], [], []].map(
    (xs) => goal.next({ task: {}, header, route: { poses: xs.map(at) } }, at(1), 0.15, 1_000_000_000n)?.pose.position.x,
  );
  expect(sent).toEqual([undefined, 3, undefined, 3.2, 1, undefined]);
});

test('the question about a doubtful thing says where the things that are already named are', async () => {
  const encoder = scriptedEncoder((name, thing) => (thing.name !== name ? -6 : name === 'blue box' ? -1 : 6));
  const live = robot({}, new World({ encoder }));
  await live.frameAt(100);
  const { context } = live.world.model.asked.findLast(({ text }) => text.startsWith('Is this a'));
  expect(context).toMatch(/^object \d+: [\d.]+ ahead/m);
});
