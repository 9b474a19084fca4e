import { expect, onTestFinished, test, vi } from 'vitest';
import { IDENTITY, toPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { Driver } from '../../../src/ros/nav2/driver.ts';
import { headerAt } from '../../../sim/world.ts';

test('a robot gets time to come to rest after Nav2’s success, also on a slow clock, before Nav2 is said to stop short', () => {
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const navigator = { isAvailable: true, stop() {}, send: () => (navigator.navigation = { phase: 'succeeded' }) };
  let rosS = 0;
  const driver = new Driver(navigator, { hasOtherSince: () => false }, () => toNs(rosS));
  const decision = {
    status: 'ok',
    step: 1,
    route: { poses: [{ header: headerAt(0, 'odom'), pose: toPose(IDENTITY) }] },
  };
  let problem;
  for (; !problem && rosS < 10; rosS += 0.1) {
    clock.mockReturnValue(4000 * rosS);
    problem = driver.update(decision, { isSettled: true }, 0.1);
  }
  expect(problem.detail).toMatch('stops short');
  expect(rosS).toBeGreaterThan(3);
  expect(rosS).toBeLessThan(4);
});
