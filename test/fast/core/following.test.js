// Following a person, and passing behind one.
import { expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { box, wall, World } from '../../../sim/world.ts';
import { drive } from './driving.js';

const person = (color, x, y) => box(`${color} person`, x, y, [0.35, 0.45, 1.7]);
const FOLLOW = { instruction: 'follow the red person' };
const worldOf = () => new World({ camera: pinhole(120, 90, 80) });
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const walker = (t) => person('red', 2.2 + 0.28 * clamp(t, 0, 6), 0);

test('the robot keeps its standoff past someone who crosses, holds still behind them, and never ends', async () => {
  const scene = (t) => [walker(t), person('blue', 2.3, clamp(3 - 0.8 * t, -3, 3))];
  const { decisions, trail, pose, last } = await drive(worldOf(), scene, FOLLOW, { seconds: 15 });
  expect(decisions.some(({ status, is_final }) => status === 'reached' || is_final)).toBe(false);
  expect(last).toMatchObject({ status: 'ok', vias: [] });
  expect(last.objects[0].pose.position.x + pose.x).toBeCloseTo(3.9, 0);
  expect(3.7 - pose.x - 0.25).toBeGreaterThan(0.95);
  expect(3.7 - pose.x - 0.25).toBeLessThan(1.4);
  expect(trail.at(-5)).toEqual(pose);
});

test('the robot does not drive at someone who comes towards it', async () => {
  const { pose } = await drive(worldOf(), (t) => [person('red', 4.5 - 0.7 * clamp(t, 0, 4.5), 0)], FOLLOW, {
    seconds: 6,
  });
  expect(pose.x).toBeLessThan(0.35);
});

test('someone who goes round a corner is found again', async () => {
  const scene = (t) => [person('red', 3.2, 0.6 * clamp(t - 1, 0, 4)), wall(1.5, 0.9, 2, 0.1)];
  const { decisions, pose, last } = await drive(worldOf(), scene, FOLLOW, { seconds: 22 });
  expect(decisions.slice(10).some(({ objects }) => objects.length === 0)).toBe(true);
  expect(last.objects).toMatchObject([{ role: 'target' }]);
  expect(Math.hypot(pose.x - 3.2, pose.y - 2.4)).toBeLessThan(2);
});

test('before another step, following ends once they have stood for some seconds', async () => {
  const instruction = 'follow the red person, then turn left';
  const { decisions, last } = await drive(worldOf(), (t) => [walker(t)], { instruction }, { seconds: 16 });
  expect(0.2 * decisions.findIndex(({ step }) => step === 2)).toBeGreaterThan(8.5);
  expect(last).toMatchObject({ status: 'reached', step: 2 });
});

test.each([
  ['behind', 'left'],
  ['in front of', 'right'],
])('on the way to a target, %s someone who walks to the right is on the %s', async (where, side) => {
  const world = worldOf();
  const film = world.film(1.6, (t) => ({ solids: [person('red', 2.5, 1.2 - 0.6 * t), box('blue box', 5, -0.5)] }));
  const instruction = `go to the blue box, passing ${where} the red person`;
  expect((await world.decisions(film, { instruction })).at(-1)).toMatchObject({
    status: 'ok',
    side,
    side_reason: 'hint',
  });
});
