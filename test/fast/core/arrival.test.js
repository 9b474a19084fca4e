import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { box, World } from '../../../sim/world.ts';

test('a robot that still moves is `reached` only well within the tolerance, and one that has stopped anywhere in it', async () => {
  const world = new World();
  const task = { target: 'blue box' };
  const solids = [box('blue box', 1.8, 0, [0.5, 0.5, 0.6])];
  const goalX = (await world.decide(solids, task)).goal.position.x;
  const film = world.film(3, (t) => ({ solids, pose: yawPose([goalX - 0.29 - 0.4 * Math.max(0, 1.5 - t), 0, 0], 0) }));
  const decisions = await world.decisions(film, task);
  const stopsAt = decisions.findIndex(({ goal }) => goal.position.x < 0.3);
  expect(decisions.slice(stopsAt).map(({ status }) => status)).toEqual([
    ...Array(5).fill('ok'),
    ...Array(25 - stopsAt).fill('reached'),
  ]);
});
