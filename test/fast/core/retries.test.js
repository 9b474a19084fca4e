// A search that has failed is repeated only if that could help.
import { expect, test } from 'vitest';
import { START_S, World } from '../../../sim/world.ts';
import { fromPose, rotate, yawOf, yawPose } from '../../../src/core/geometry/rigid.ts';

const BOXES = { 'model.locator': 'boxes' };

test('with depth, a slow model is asked once about an empty room', async () => {
  const world = new World();
  const shots = Array.from({ length: 40 }, (_, i) => world.shoot(START_S + i / 2, []));
  const decisions = await world.decisions(shots, { target: 'dog' }, { parameters: BOXES, delayS: 3.2 });
  expect(decisions.at(-1).status).toBe('not_found');
  expect(world.model.asked).toHaveLength(1);
});

test('after a look round, a name stays not_found while a slow model looks again', async () => {
  const world = new World();
  let yawRad = 0;
  function* shots() {
    for (let i = 0; i < 160; i++) yield world.shoot(START_S + i / 2, [], yawPose([0, 0, 0], yawRad));
  }
  const parameters = { ...BOXES, 'search.enabled': true, 'depth.source': 'floor' };
  const statuses = [];
  for await (const { decision } of world.replay(shots(), { target: 'dog' }, { parameters, delayS: 3.2 })) {
    statuses.push(decision.status);
    if (decision.status === 'ok') yawRad += yawOf(rotate(fromPose(decision.goal), [1, 0, 0]));
  }
  expect(new Set(statuses.slice(-40))).toEqual(new Set(['not_found']));
});
