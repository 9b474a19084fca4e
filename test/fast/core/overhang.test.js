// A robot that is lower than a table passes it, and does not drive under it.
import { expect, test } from 'vitest';
import { windingRad } from '../../../sim/rooms/geometry.ts';
import { box, World } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { distanceToPolygon, footprint, legToPolygon } from '../../../src/core/geometry/planar.ts';
import { heading, plus } from '../../../src/core/geometry/rigid.ts';
import { drive } from './driving.js';

const MIDDLE = [2.6, 0, 0];
const LOW = { parameters: { 'robot.height': 0.6, 'robot.radius': 0.2, 'robot.speed': 0.3 } };

/** Two trestles 1.8 m apart, so that the robot fits between them. The top is the first part. */
function tableAt(yawRad) {
  const part = (alongM, size) => ({
    ...box('blue table', ...plus(MIDDLE, heading(yawRad), alongM).slice(0, 2), size, yawRad),
    joins: true,
  });
  const top = { ...part(0, [2, 0.7, 0.05]), centre: [MIDDLE[0], 0, 0.725], joins: false };
  return [top, part(-0.9, [0.06, 0.5, 0.7]), part(0.9, [0.06, 0.5, 0.7])];
}

const lowWorld = () => new World({ mount: { position: [0.1, 0, 0.5], pitch: 5 }, camera: pinhole(120, 90, 87) });
const nearestM = (trail, top) => Math.min(...trail.map(({ x, y }) => distanceToPolygon([x, y, 0], footprint(top))));

test('a table that is seen aslant is passed on the asked side, and the keepout zone closes the way under it', async () => {
  const yawRad = 0.5;
  const table = tableAt(yawRad);
  const task = { target: 'red bin', obstacle: 'blue table', side: 'left' };
  const under = [1, -1].map((sign) => plus(plus(MIDDLE, heading(yawRad), 0.4), heading(yawRad + Math.PI / 2), sign));
  let closesUnder = false;
  const onFrame = ({ engine: { keepout } }) =>
    (closesUnder ||= keepout?.spokes.some((spoke) => legToPolygon(...under, footprint(spoke)) === 0));
  const bin = box('red bin', 4.3, -1.7, [0.4, 0.4, 0.6]);
  const { trail, last } = await drive(lowWorld(), [...table, bin], task, { ...LOW, seconds: 40, onFrame });
  expect(last.status).toBe('reached');
  expect(nearestM(trail, table[0])).toBeGreaterThan(0);
  expect(windingRad(MIDDLE, trail)).toBeGreaterThan(Math.PI / 2);
  expect(closesUnder).toBe(true);
});

test('going round a table ends at its far end', async () => {
  const table = tableAt(0);
  const task = { obstacle: 'blue table', hint: 'keep left' };
  const { trail, pose, last } = await drive(lowWorld(), table, task, { ...LOW, seconds: 40 });
  expect(last.status).toBe('reached');
  expect(nearestM(trail, table[0])).toBeGreaterThan(0);
  expect(pose.x).toBeGreaterThan(MIDDLE[0] + 0.8);
});
