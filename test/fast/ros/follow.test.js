// How the action ends, for decisions of the real engine.
import { expect, test } from 'vitest';
import { toNs } from '../../../src/core/geometry/time.ts';
import { Follow } from '../../../src/ros/follow.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0);
const TASK = { target: 'red ball', obstacle: 'blue box' };
const decide = (...given) => new World({ encoder: scriptedEncoder() }).decide(...given);

/** Starts a goal on an action server with no ROS under it. */
function started(goal) {
  const action = { ending: undefined, nowNs: toNs(1) };
  let execute;
  const rcl = {
    ActionServer: function (_node, _type, _name, onGoal) {
      execute = onGoal;
    },
  };
  const follow = new Follow(rcl, {}, { nowNs: () => action.nowNs, read() {}, takeAside() {}, begin() {}, end() {} });
  void execute({
    request: { toPlainObject: () => ({ timeout: 0, stop_at_decision: false, ...goal }) },
    succeed: () => (action.ending = 'succeeded'),
    abort: () => (action.ending = 'aborted'),
    publishFeedback() {},
  });
  return Object.assign(action, { follow });
}

test('stop_at_decision succeeds with the goal at which the task ends', async () => {
  const action = started({ stop_at_decision: true });
  action.follow.onDecision(await decide([BOX, ball('red ball', 3.2, 1)], TASK), false);
  expect(action.ending).toBe('succeeded');
});

test('stop_at_decision aborts when the goal only turns the robot to look round', async () => {
  const decision = await decide([BOX], { target: 'red ball' }, { parameters: { 'search.enabled': true } });
  expect(decision).toMatchObject({ status: 'ok', is_final: false });
  const action = started({ stop_at_decision: true });
  action.follow.onDecision(decision, false);
  expect(action.ending).toBe('aborted');
});

test('stop_at_decision aborts when the target has no range, so that the goal is short of it', async () => {
  const parameters = { 'model.locator': 'boxes' };
  const decision = await decide([box('blue box', 2, 0, [0.5, 0.7, 0.3]), ball('red ball', 14, -2.9, 1.8)], TASK, {
    parameters,
  });
  expect(decision).toMatchObject({ status: 'ok', is_final: false });
  const action = started({ stop_at_decision: true });
  action.follow.onDecision(decision, false);
  expect(action.ending).toBe('aborted');
});

test.each([
  [true, 'aborted'],
  [false, undefined],
])('after ten seconds with no depth, a dead end of %s leaves the goal %s', (isAtDeadEnd, ending) => {
  const action = started({});
  action.follow.onDecision({ status: 'no_depth' }, isAtDeadEnd);
  action.nowNs += toNs(11);
  action.follow.onDecision({ status: 'no_depth' }, isAtDeadEnd);
  expect(action.ending).toBe(ending);
});
