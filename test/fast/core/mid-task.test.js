// Things that change under a task that is already running.
import { expect, test } from 'vitest';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { fault } from '../../../src/core/contracts/fault.ts';
import { OdometryWatch } from '../../../src/core/tracking/odometry.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { fromPose, rotate, UP, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { ball, box, settingsWith, START_S, tfInput, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0, [0.5, 0.7, 0.3]);
const SCENE = [BOX, ball('red ball', 3.6, 0.35, 0.5)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const at = (x, y = 0, yawRad = 0) => yawPose([x, y, 0], yawRad);

test('a target that is put down on the way to where it was is no obstacle, once it is found again', async () => {
  const world = new World();
  const shots = world.film(4, (seconds) => ({
    solids: [ball('red ball', seconds < 1 ? 4 : 2.2, seconds < 1 ? 0 : 0.1, 0.5)],
  }));
  const last = (await world.decisions(shots, { target: 'red ball' })).at(-1);
  expect(last).toMatchObject({ status: 'ok', side: 'none' });
});

/** Changes the depth of every pixel that shows the floor inside a rectangle. */
function withFloor(world, shot, [x0, x1, y0, y1], change) {
  const { camera, baseFromOptical } = world;
  const depthM = new Float32Array(shot.depth.data.buffer);
  depthM.forEach((metres, pixel) => {
    const ray = [
      ((pixel % camera.width) - camera.cx) / camera.fx,
      (Math.floor(pixel / camera.width) - camera.cy) / camera.fy,
      1,
    ];
    const [x, y, z] = rotate(baseFromOptical, ray).map(
      (step, axis) => baseFromOptical.translation[axis] + metres * step,
    );
    if (z < 0.005 && x > x0 && x < x1 && y > y0 && y < y1) depthM[pixel] = change(metres);
  });
  return shot;
}

test('odometry that comes back elsewhere after a silence counts as restarted', () => {
  const jumpsAfterSilence = (x) => {
    const watch = new OdometryWatch();
    watch.jumps({ stampNs: toNs(1), fixedFromBase: at(1) }, 0.3);
    watch.jumps(undefined, 0.3);
    return watch.jumps({ stampNs: toNs(9), fixedFromBase: at(x) }, 0.3);
  };
  expect([0, 1.05].map(jumpsAfterSilence)).toEqual([true, false]);
});

test('a destination given in the base frame is not pinned again after the odometry restarts', async () => {
  const world = new World();
  const film = world.film(1, (t) => (t < 0.5 ? { solids: [box('blue box', 11, 0)], pose: at(9) } : { solids: [BOX] }));
  const decisions = await world.decisions(film, {
    obstacle: 'blue box',
    destination: parseDestination('4,0,base_link'),
  });
  expect([4, 9].map((i) => decisions[i].status)).toEqual(['ok', 'no_transform']);
});

test('after the clock and the odometry restart, a destination in the map waits for the map', async () => {
  const world = new World();
  const shots = [0, -30, -29.9, -29.8].map((t) =>
    t >= 0 ? world.shoot(START_S + t, [box('blue box', 101, 0)], at(99)) : world.shoot(START_S + t, [BOX]),
  );
  for (const [i, x] of [0, undefined, undefined, 99].entries())
    if (x !== undefined) shots[i].inputs.unshift(tfInput('map', 'odom', at(x), shots[i].seconds));
  const decisions = await world.decisions(shots, { obstacle: 'blue box', destination: parseDestination('103,0,map') });
  expect([0, 2, 3].map((i) => decisions[i].status)).toEqual(['ok', 'no_transform', 'ok']);
  expect(decisions[3].goal.position.x).toBeCloseTo(4);
});

test('a thing in the blind patch is not forgotten, and one further off is', async () => {
  const world = new World();
  const solids = [box('green box', 1.6, 0, [0.2, 0.2, 0.15]), box('blue box', 3.5, 1)];
  const film = world.film(4, (t) => ({ solids, pose: at(Math.min(1.05, t), 0, Math.min(3, 3 * Math.max(0, t - 1))) }));
  const frames = await Array.fromAsync(world.replay(film, {}, { parameters: { 'memory.duration': 1 } }));
  expect(frames.at(-1).engine.world.tracks.map(({ box: { centre } }) => Math.round(centre[0]))).toEqual([2]);
});

test('a pit closes its side, and no goal is put in one', async () => {
  const world = new World();
  const decide = async (pit, task) =>
    (await world.decisions([withFloor(world, world.shoot(START_S, SCENE), pit, (metres) => 1.5 * metres)], task))[0];
  expect(await decide([1.5, 2.5, 0.6, 3], TASK)).toMatchObject({ status: 'ok', side: 'right' });
  expect(await decide([0.9, 3.2, 0.4, 3], { obstacle: 'blue box', side: 'left' })).toMatchObject({ status: 'blocked' });
});

test('ground without depth is not taken for the blind patch', async () => {
  const world = new World();
  const shot = withFloor(world, world.shoot(START_S, [ball('red ball', 3.6, 0)]), [0, 2, -9, 9], () => 0);
  const [{ vias }] = await world.decisions([shot], { target: 'red ball' });
  expect(vias[0].position.x).toBeLessThan(1);
});

test('an arm’s destination is above the table, with the tool pointing down', async () => {
  const world = new World({ mount: { position: [1.3, 0, 0.8], yaw: 180, pitch: 45 }, camera: pinhole(320, 240) });
  const { goal } = await world.decide(
    [box('blue box', 0.5, 0, [0.1, 0.2, 0.12])],
    { obstacle: 'blue box', destination: parseDestination('0.8,0,base_link') },
    { parameters: { 'robot.kind': 'arm' } },
  );
  expect(goal.position.z).toBeCloseTo(0.05, 2);
  expect(rotate(fromPose(goal), UP)[2]).toBeCloseTo(-1);
});

test('a goal beside a thing goes with that thing, also once the robot is past it', async () => {
  const world = new World({ mount: { position: [0, 0, 0.7], pitch: 15 } });
  const pose = (t) => at(Math.min(3.5, 2 * t), Math.min(1, 2 * t), -Math.min(2.6, 1.5 * t));
  const film = world.film(3, (t) => ({ solids: t < 2.3 ? [BOX] : [], pose: pose(t) }));
  const decisions = await world.decisions(film, { obstacle: 'blue box', side: 'behind' });
  expect([22, 29].map((i) => decisions[i].status)).toEqual(['ok', 'not_found']);
});

test('a goal does not follow a moving thing for long out of view', async () => {
  const world = new World();
  const film = world.film(5, (t) => ({
    solids: [box('blue box', 2.5, 0.4 * t - 0.8)],
    pose: at(0, 0, t < 2 ? 0 : -Math.min(2, 4 * (t - 2))),
  }));
  const decisions = await world.decisions(
    film,
    { obstacle: 'blue box', side: 'front' },
    { parameters: { 'memory.coast': 1 } },
  );
  expect([25, 49].map((i) => decisions[i].status)).toEqual(['ok', 'not_found']);
});

test('a thing that was swapped unseen does not inherit the name', async () => {
  const world = new World();
  const statusWith = async (name) => {
    const shots = [0, 0.1, 5, 5.1].map((t) => world.shoot(START_S + t, [ball(t < 1 ? 'red ball' : name, 3, 0)]));
    return (await world.decisions(shots, { target: 'red ball' }))[2].status;
  };
  expect(await statusWith('red ball')).toBe('ok');
  expect(await statusWith('green ball')).toBe('not_found');
});

test('an ambiguous side is decided once the robot has moved', async () => {
  const knowsLater = ({ frameStampNs, text }) =>
    frameStampNs === toNs(START_S) || text.includes('Is the red') ? 'left' : 'right';
  const world = new World({ sideWord: knowsLater });
  const film = world.film(1, (t) => ({ solids: SCENE, pose: at(t / 2) }));
  const decisions = await world.decisions(film, TASK, { parameters: { 'side.source': 'model' } });
  expect(decisions[0].status).toBe('ambiguous');
  expect(decisions.at(-1).side).toBe('left');
});

test('a change of side.source keeps the destination, and stale input keeps the side', async () => {
  const world = new World();
  const film = world.film(1, (t) => ({ solids: [BOX], pose: at(t / 2) }));
  const task = { obstacle: 'blue box', destination: parseDestination('5,0,base_link') };
  const { engine, decision } = (await Array.fromAsync(world.replay(film, task))).at(-1);
  const options = settingsWith({ 'side.source': 'geometry' });
  expect(engine.step({ kind: 'options', atNs: toNs(START_S + 0.9), options }).decision.goal).toEqual(decision.goal);
  const later = { kind: 'tick', atNs: toNs(START_S + 9) };
  expect(engine.step(later).decision).toMatchObject({
    status: 'stale_input',
    side: decision.side,
    objects: [{ role: 'obstacle' }],
  });
  expect(engine.step({ ...later, where: fault('no_transform', '') }).decision).toMatchObject({
    side: decision.side,
    objects: [],
  });
});

test('a target that is predicted across the line is not asked about again in the same frame', async () => {
  const world = new World();
  const shots = [...world.film(3, (t) => ({ solids: [BOX, ball('red ball', 3.6, 1.1 - 0.6 * t, 0.5)] }))];
  for (const { depth } of shots.slice(14)) depth.encoding = 'broken';
  let questions = 0;
  const answer = (question) => (++questions > 50 ? Promise.reject(new Error('no end')) : world.model(question));
  expect((await world.decisions(shots, TASK, { answer })).at(-1).side).toBe('right');
});
