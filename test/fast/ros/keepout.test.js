import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { decodeGrid, TYPES } from '../../../src/io/bag/cdr.ts';
import { Keepout } from '../../../src/ros/nav2/keepout.ts';
import { headerAt } from '../../../sim/world.ts';

/** Closes the right of a thing at (2, 0), and the way under its left end. */
const WALL = {
  obstacleId: 1,
  box: { centre: [2, -3, 0], size: [6, 0.5, 1], yawRad: -Math.PI / 2 },
  spokes: [{ centre: [2, 0.6, 0], size: [1.2, 0.25, 1], yawRad: Math.PI / 2 }],
};

test('the mask opens at once under a robot that has driven into the wall, and at the mission’s goal', () => {
  let mask;
  const node = {
    createPublisher: (type) => ({ publish: (bytes) => type === TYPES.grid && (mask = decodeGrid(bytes)) }),
    createSubscription() {},
    resolveTopicName: (name) => name,
  };
  const keepout = new Keepout({ QoS: Object, require() {} }, node, 'odom', { guard: (callback) => callback });
  function closedWith(robotAt, missionGoal) {
    const robot = { fixedFromBase: yawPose(robotAt, 0), fixedFrom: new Map() };
    keepout.show(WALL, { route: { header: headerAt(1, 'odom'), poses: [] } }, robot, missionGoal);
    const { resolution, width, origin } = mask.info;
    const cellOf = (at, from) => Math.floor((at - from) / resolution);
    return [2, 1, -1, -2, -3].filter(
      (y) => mask.data[cellOf(y, origin.position.y) * width + cellOf(2, origin.position.x)] > 0,
    );
  }
  expect(closedWith([0, 0, 0])).toEqual([1, -1, -2, -3]);
  expect(closedWith([1.9, -1, 0])).toEqual([1, -2, -3]);
  expect(closedWith([0, 0, 0], [2, -3, 0])).toEqual([1, -1, -2]);
});
