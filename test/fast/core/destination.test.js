import { expect, test } from 'vitest';
import { Engine } from '../../../src/core/engine.ts';
import { footprint, legToPolygon } from '../../../src/core/geometry/planar.ts';
import { fromXyz, yawOf, rotate, fromPose, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { box, START_S, taskWith, wall, World } from '../../../sim/world.ts';
import { observe, OPTIONS } from './frames.js';

const BOX = box('blue box', 2, 0.1, [0.5, 0.7, 0.4]);
const to = (x, y) => ({ destination: parseDestination(`${x},${y},odom`) });

test('a destination alone is a task, and what is in the way is passed', async () => {
  expect(await new World().decide([], to(3, 0))).toMatchObject({ status: 'ok', side: 'none', vias: [] });
  const { status, side, vias, goal } = await new World().decide([BOX], to(4, 0));
  expect(status).toBe('ok');
  expect(side).toBe('right');
  expect(goal.position.x).toBe(4);
  const points = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
  for (const [i, point] of points.slice(1).entries())
    expect(legToPolygon(points[i], point, footprint(BOX))).toBeGreaterThan(0.3);
});

test.each([
  ['far beyond the camera’s range', 40, 3],
  ['behind the robot', -5, 0],
])('a destination %s is approached, no farther than the floor is known', async (_, x, y) => {
  const { status, vias, goal } = await new World().decide([BOX], to(x, y));
  expect(status).toBe('ok');
  expect(goal.position.x).toEqual(x);
  expect(Math.sign(vias[0].position.x)).toBe(Math.sign(x));
  expect(Math.abs(vias[0].position.x)).toBeLessThan(6.5);
});

test('a destination inside a thing is blocked, and the thing and its place are named', async () => {
  const decision = await new World().decide([BOX], to(1.9, 0));
  expect(decision).toMatchObject({
    status: 'blocked',
    detail: expect.stringMatching(/at the goal: id:1 .* 1\.\d m ahead/),
  });
});

test('a destination that a moving thing is about to cross is blocked by that thing’s path, not by a wall', async () => {
  const world = new World();
  const film = world.film(1.5, (t) => ({ solids: [box('green box', 2.5, 1.2 - 0.25 * t, [0.3, 0.3, 0.3])] }));
  expect((await world.decisions(film, to(2.5, -0.1))).at(-1)).toMatchObject({
    status: 'blocked',
    detail: expect.stringContaining('the predicted path of id:1 is in the way'),
  });
});

test('a gap that is too narrow is named by its two sides and its width', async () => {
  const solids = [BOX, wall(4, 0.85, 12, 0.1), box('red box', 4, -1, [0.4, 0.4, 0.8])];
  const { status, detail } = await new World().decide(solids, {
    target: 'red box',
    obstacle: 'blue box',
    side: 'left',
  });
  expect(status).toBe('blocked');
  expect(detail).toMatch(/between a wall.* and the blue box.* is 0\.3\d m wide/);
});

test('with search.enabled the robot turns once round on the spot, and only then says not_found', async () => {
  const world = new World();
  let yawRad = 0;
  let turnedRad = 0;
  function* shots() {
    for (let frame = 0; frame < 16; frame++) yield world.shoot(START_S + frame / 2, [BOX], yawPose([0, 0, 0], yawRad));
  }
  const statuses = [];
  for await (const { decision } of world.replay(
    shots(),
    { target: 'dog' },
    { parameters: { 'search.enabled': true } },
  )) {
    statuses.push(decision.status);
    if (decision.status !== 'ok') continue;
    expect(Math.hypot(...fromXyz(decision.goal.position))).toBeLessThan(1e-6);
    const stepRad = yawOf(rotate(fromPose(decision.goal), [1, 0, 0]));
    yawRad = yawRad + stepRad;
    turnedRad = turnedRad + stepRad;
  }
  expect(turnedRad).toBeGreaterThan(5);
  expect(statuses.filter((status, i) => status !== statuses[i - 1])).toEqual(['ok', 'not_found']);
});

test('the goal for an L-shaped sofa is beside the sofa, not beside the box around it', async () => {
  const sofa = [box('red sofa', 3.6, 0, [0.8, 2.4, 0.45]), box('red sofa', 2.6, 0.85, [1.3, 0.7, 0.45])];
  const world = new World({ mount: { position: [0.15, 0, 1.2], pitch: 20 } });
  const { status, goal } = await world.decide(sofa, { target: 'id:1' });
  const at = fromXyz(goal.position);
  expect(status).toBe('ok');
  expect(Math.min(...sofa.map((part) => legToPolygon(at, at, footprint(part))))).toBeLessThan(0.6);
});

test('a destination in odom is lost when the odometry restarts', async () => {
  const world = new World();
  const film = world.film(1, (t) => ({ solids: [], pose: yawPose([t < 0.5 ? 3 : 0, 0, 0], 0) }));
  const decisions = await world.decisions(film, to(4, 0));
  expect(decisions[0].status).toBe('ok');
  expect(decisions.at(-1)).toMatchObject({
    status: 'no_transform',
    detail: expect.stringContaining('send the task again'),
  });
});

test('a destination in the base frame is fixed when the task arrives, though the camera is not yet running', () => {
  const engine = new Engine(OPTIONS);
  const whereAt = (seconds, x) => ({
    stampNs: toNs(seconds),
    fixedFromBase: yawPose([x, 0, 0], 0),
    fixedFrom: new Map(),
  });
  const task = taskWith({ destination: parseDestination('3,0,base_link') });
  engine.step({ kind: 'task', task, atNs: toNs(1), where: whereAt(1, 0) });
  const seen = observe(7, [], { pose: yawPose([1, 0, 0], 0) });
  const { decision } = engine.step({ kind: 'seen', ...seen, atNs: seen.frame.stampNs, where: whereAt(7, 1) });
  expect(decision.status).toBe('ok');
  expect(decision.goal.position.x).toBeCloseTo(2);
});
