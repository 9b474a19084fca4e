// The example planner, demo/follower.py.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ROOT } from '../support/files.js';
import { rosGraph } from '../support/ros.js';

test.each([
  ['Twist', false, 'SIGINT'],
  ['TwistStamped', true, 'SIGHUP'],
])('the follower drives a base that takes %s, and stops it when it ends', async (_, stamped, signal) => {
  const graph = rosGraph();
  await graph.tell('base', { stamped });
  const { child, exited } = graph.start('python3', [join(ROOT, 'demo/follower.py')]);
  await graph.next('speed', { x: 0.4 });
  child.kill(signal);
  expect(await exited).toEqual([0, null]);
  await vi.waitFor(() => expect(graph.heard('speed').at(-1).x).toBe(0), 10_000);
});
