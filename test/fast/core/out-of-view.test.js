// A robot turns on the spot to see what the picture cuts, if its task needs that. The models are scripted.
import { expect, test } from 'vitest';
import { drive } from './driving.js';
import { gapToAny } from '../../../sim/rooms/geometry.ts';
import { ROBOT } from '../../../sim/rooms/robot.ts';
import { ball, box, START_S, tfInput, wall, World } from '../../../sim/world.ts';
import { pinhole, rayOf } from '../../../src/core/geometry/camera.ts';
import { apply, compose, IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { cutBesideRobot } from '../../../src/core/planning/mobile/hidden-walls.ts';
import { mapInput } from '../../../sim/maps.ts';

const TASK = { target: 'red ball', obstacle: 'blue box', side: 'left' };
const BALL = ball('red ball', 4.5, -0.9, 0.5);
const BOX = box('blue box', 2.2, 0.2, [0.5, 0.5, 0.5]);
/** It stands against the box, and ends just out of view. */
const SHELF = box('green shelf', 2.2, 1.15, [0.4, 1.3, 1.2]);
const changesOf = (decisions) => decisions.map(({ status }) => status).filter((one, i, all) => one !== all[i - 1]);

test('a side that is closed up to the edge of the picture is looked at, and then driven', async () => {
  const { decisions, last } = await drive(new World(), [BOX, SHELF, BALL], TASK, { seconds: 40 });
  const turn = decisions.find(({ status }) => status === 'ok');
  expect(turn).toMatchObject({ is_final: false, vias: [], goal: { position: { x: 0, y: 0 } } });
  expect(turn.goal.orientation.z).toBeGreaterThan(0);
  expect(last).toMatchObject({ status: 'reached', side: 'left' });
});

test('a side that stays closed ends blocked, and the robot comes to rest where it began', async () => {
  const walls = [wall(2.2, 1.5, 0.2, 2), wall(0, 2.5, 4.6, 0.2), wall(-2.2, 0, 0.2, 5)];
  const { decisions, pose } = await drive(new World(), [BOX, ...walls, BALL], TASK, { seconds: 16 });
  expect(changesOf(decisions)).toContain('ok');
  expect(changesOf(decisions.slice(-20))).toEqual(['blocked']);
  expect(pose).toMatchObject({ x: 0, y: 0 });
});

test('a robot that does not follow the turn is asked once, and is then told what blocks it', async () => {
  const world = new World();
  const decisions = await world.decisions(
    world.film(8, () => ({ solids: [BOX, SHELF, BALL] })),
    TASK,
  );
  expect(changesOf(decisions)).toEqual(['blocked', 'ok', 'blocked']);
});

test('a side that is open only far from the obstacle, out of view, is looked at and then driven', async () => {
  const row = box('green bench', 2.2, 1.5, [0.4, 2, 0.3]);
  const { decisions, last } = await drive(new World(), [BOX, row, BALL], TASK, { seconds: 45 });
  expect(decisions.find(({ status }) => status === 'blocked').detail).toMatch(/turn the robot to see/);
  expect(last).toMatchObject({ status: 'reached', side: 'left' });
});

test('what is said to block a side is on that side, though the way is tighter on the other', async () => {
  const world = new World({ mount: { position: [0.15, 0, 1.6], pitch: 25 }, camera: pinhole(320, 240, 85) });
  const pen = [-1, 1].flatMap((sign) => [
    box('kerb', 4 + sign * 0.9, -1.4, [0.1, 1.9, 0.15]),
    box('kerb', 4, -1.4 + sign * 0.9, [1.9, 0.1, 0.15]),
  ]);
  const narrow = [box('blue box', 2, 0, [0.4, 0.4, 0.3]), box('green shelf', 2, 2.15, [0.4, 3, 1.2])];
  const shot = world.shoot(START_S, [...narrow, ...pen, ball('red ball', 4, -1.4, 0.3)]);
  const [{ decision, engine }] = await Array.fromAsync(world.replay([shot], TASK));
  expect(decision.status).toBe('blocked');
  expect(engine.blockers.map(([, y]) => y > 0)).toEqual([true, true]);
});

test('an obstacle in the blind band of a stereo camera is turned to, and then has a range', async () => {
  const world = new World();
  const shoot = world.shoot.bind(world);
  world.shoot = (...taken) => {
    const shot = shoot(...taken);
    const { data, step, height } = shot.depth;
    for (let row = 0; row < height; row++) data.fill(0, row * step, row * step + step / 16);
    return shot;
  };
  const solids = [box('blue box', 2.5, 1.72, [0.3, 0.4, 0.5]), ball('red ball', 4.5, 1.5, 0.5)];
  const { decisions, last } = await drive(world, solids, { ...TASK, side: 'right' }, { seconds: 30 });
  expect(changesOf(decisions)).toContain('no_depth');
  expect(last.status).toBe('reached');
});

test('a thing beside the start, whose foot is below the view, is passed with room for a wider foot', async () => {
  const world = new World({ mount: { position: [0.1, 0, 1.1], pitch: 20 }, camera: pinhole(160, 120, 80) });
  const stand = [box('post', 0.35, -0.55, [0.1, 0.1, 0.8]), box('foot', 0.35, -0.55, [0.4, 0.4, 0.06])];
  const solids = [...stand, box('blue box', 1.25, 0, [0.4, 0.7, 0.35]), ball('red ball', 2.9, 0.5, 0.5)];
  const { trail, last } = await drive(world, solids, { ...TASK, side: 'right' }, { seconds: 30 });
  expect(last.status).toBe('reached');
  expect(Math.min(...trail.map(({ x, y }) => gapToAny(stand, x, y)))).toBeGreaterThan(ROBOT.radiusM);
});

test('a far way round is looked at, though a map knows the floor before and after the pass', async () => {
  const solids = [BOX, box('green bench', 2.2, 1.5, [0.4, 2, 0.3]), BALL];
  const isBench = (x, y) => Math.abs(x - 2.2) < 0.2 && y > 0.5 && y < 2.5;
  const isAbreast = (x, y) => Math.abs(x - 2.2 + 0.09 * (y - 0.2)) < 0.05;
  const map = mapInput((x, y) => (isBench(x, y) ? 100 : isAbreast(x, y) ? -1 : 0));
  const world = new World();
  const shot = world.shoot(START_S, solids);
  const [decision] = await world.decisions(
    [{ ...shot, inputs: [tfInput('map', 'odom', IDENTITY), map, ...shot.inputs] }],
    TASK,
  );
  expect(decision).toMatchObject({ status: 'blocked', detail: expect.stringMatching(/turn the robot to see/) });
});

test.each([
  ['unseen', true],
  ['mapped', true],
  ['seen', false],
])('a cut end beside the robot, on %s ground, is worth a look: %s', (ground, isWorthIt) => {
  const world = { barriers: [{ end: [0.3, 0.5, 1] }], blindRadiusM: 1, groundAt: () => ground };
  expect(cutBesideRobot({ world, fixedFromBase: IDENTITY }) !== undefined).toBe(isWorthIt);
});

test('a robot that finds no way round a mat with no depth stays off it, and keeps saying why', async () => {
  const world = new World();
  const shoot = world.shoot.bind(world);
  world.shoot = (seconds, solids, pose) => {
    const shot = shoot(seconds, solids, pose);
    const { data, width } = shot.depth;
    const depthsM = new Float32Array(data.buffer, data.byteOffset, data.length / 4);
    const fixedFromOptical = compose(pose, world.baseFromOptical);
    depthsM.forEach((metres, pixel) => {
      const [right, down] = rayOf(world.camera, pixel % width, Math.floor(pixel / width));
      const [x, , z] = apply(fixedFromOptical, [right * metres, down * metres, metres]);
      if (z < 0.03 && x > 1.5 && x < 2.7) depthsM[pixel] = 0;
    });
    return shot;
  };
  const { decisions, pose } = await drive(world, [box('red box', 4.5, 0)], { target: 'red box' }, { seconds: 14 });
  expect(new Set(decisions.slice(-15).map(({ status }) => status))).toEqual(new Set(['no_depth']));
  expect(pose.x).toBeLessThan(1.5);
});
