// The node's loop, on a clock that the test turns.
import { setTimeout as sleep } from 'node:timers/promises';
import { toNs } from '../../src/core/geometry/time.ts';
import { LiveLoop } from '../../src/runtime/live.ts';
import { ball, box, settingsWith, taskWith, tfInput, TOPICS, World } from '../../sim/world.ts';

export const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];

export function robot(parameters, world = new World()) {
  const live = { world, nowS: 100, answer: world.model, warnings: [] };
  live.loop = new LiveLoop(TOPICS, settingsWith(parameters), {
    nowNs: () => toNs(live.nowS),
    answer: (question, signal) => live.answer(question, signal),
    onDecision: (decision) => (live.decision = decision),
    onFrame() {},
    onQuestion() {},
    warn: (text) => live.warnings.push(text),
  });
  /** Moves the clock and publishes one frame. The static transform is sent only once. */
  live.frameAt = async (seconds, { stampS = seconds, keep = () => true } = {}) => {
    live.nowS = seconds;
    for (const input of world.shoot(stampS, SCENE).inputs.slice(1).filter(keep)) live.loop.receive(input);
    await sleep(0);
    live.loop.tick();
    return live.decision;
  };
  live.loop.receive(tfInput('base_link', 'optical', world.baseFromOptical));
  live.loop.setActive(true);
  live.loop.take(live.loop.read(taskWith({ target: 'red ball', obstacle: 'blue box' })));
  return live;
}
