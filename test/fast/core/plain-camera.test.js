// A colour camera alone, or beside a scan or a cloud.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { compose, fromXyz, IDENTITY, length, turnAbout, yawPose } from '../../../src/core/geometry/rigid.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { recordsOf, writeMcap } from '../../../sim/bags.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { scratch, sidewise } from '../../support/files.js';
import { cloudMessage, pointsOf, ringsOf, scanIn, scanMessage, withLidar } from '../../../sim/lidars.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, wall, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0);
const BALL = ball('red ball', 3.2, 1, 0.5);
const TASK = { target: 'red ball', obstacle: 'blue box' };
const LASER = yawPose([0, 0, 0.2], 0);
const newWorld = (more) => new World({ camera: pinhole(320, 240), ...more });
const thingOf = ({ objects }, role) => objects.find((object) => object.role === role);
const offM = (decision, role, { centre }) => planarDistance(fromXyz(thingOf(decision, role).pose.position), centre);
const from = (source, more) => ({ parameters: { 'depth.source': source, ...more } });

function scanned(world, seconds, solids, { pose = IDENTITY, laser = LASER, edit = (metres) => metres } = {}) {
  const message = scanMessage(seconds, scanIn(solids, compose(pose, laser)).map(edit));
  return withLidar(world.shoot(seconds, solids, pose), laser, message);
}

describe('depth.source floor, with the encoder', () => {
  test('places each thing within its error, and says what the robot cannot see', async () => {
    const decision = await newWorld().decide([BOX, BALL], TASK, from('floor'));
    expect(decision).toMatchObject({
      status: 'ok',
      side: 'left',
      detail: expect.stringMatching(/only the named things are avoided/),
    });
    expect(offM(decision, 'obstacle', BOX)).toBeLessThan(Math.min(0.2, thingOf(decision, 'obstacle').position_error));
    expect(offM(decision, 'target', BALL)).toBeLessThan(thingOf(decision, 'target').position_error);
  });

  test('follows a region that is only the top of a thing down to the floor', async () => {
    const shirt = { ...box('red shirt', 2.5, 0, [0.3, 0.4, 0.4]), centre: [2.5, 0, 0.6] };
    const decision = await newWorld().decide(
      [shirt, box('blue legs', 2.5, 0, [0.3, 0.4, 0.4])],
      { target: 'red shirt' },
      from('floor'),
    );
    expect(offM(decision, 'target', shirt)).toBeLessThan(0.25);
  });

  test('a head and a body that both fit a name are one thing, and two that stand apart are two', async () => {
    const encoder = scriptedEncoder(() => 6);
    const body = box('yellow body', 2.5, 0, [0.3, 0.5, 0.3]);
    const decide = (other) => newWorld({ encoder }).decide([body, other], { target: 'duck' }, from('floor'));
    const head = { ...box('yellow head', 2.5, 0, [0.2, 0.2, 0.3]), centre: [2.5, 0, 0.45] };
    expect((await decide(head)).status).toBe('ok');
    expect((await decide(box('yellow head', 2.5, 0.6, [0.2, 0.2, 0.3]))).status).toBe('ambiguous');
  });

  test('refines a place as the robot moves, but not while it stands', async () => {
    async function errorsM(speed) {
      const world = newWorld();
      const shots = [0, 2.1, 4.2, 6.3].map((t) => world.shoot(START_S + t, [BALL], yawPose([0, speed * t, 0], 0)));
      const decisions = await world.decisions(shots, { target: 'red ball' }, from('floor'));
      expect(offM(decisions.at(-1), 'target', { centre: [3.2, 1 - speed * 6.3] })).toBeLessThan(
        thingOf(decisions.at(-1), 'target').position_error,
      );
      return decisions.map((decision) => thingOf(decision, 'target').position_error);
    }
    const moving = await errorsM(0.3);
    const standing = await errorsM(0);
    expect(moving[3]).toBeLessThan(0.6 * moving[0]);
    expect(standing[3]).toBe(standing[0]);
  });
});

describe('depth.source scan', () => {
  const decide = async (solids, task, how, world = newWorld(), parameters = {}) =>
    (await world.decisions([scanned(world, START_S, solids, how)], task, from('scan', parameters))).at(-1);

  test.each([
    ['a level lidar', {}],
    ['a lidar that faces backwards', { laser: yawPose([-0.1, 0.05, 0.2], 3) }],
    [
      'a lidar upside down',
      { laser: compose(yawPose([0.1, 0, 0.2], 1), { ...IDENTITY, rotation: turnAbout([1, 0, 0], Math.PI) }) },
    ],
    ['beams that are zero, NaN or infinite', { edit: (metres, i) => [0, NaN, -Infinity][i % 7] ?? metres }],
  ])('gives the side and the places with %s', async (_, how) => {
    const decision = await decide([BOX, BALL], TASK, how);
    expect(decision).toMatchObject({ status: 'ok', side: 'left' });
    expect(Math.max(offM(decision, 'obstacle', BOX), offM(decision, 'target', BALL))).toBeLessThan(0.12);
  });

  const AHEAD = { destination: parseDestination('4,0,base_link') };

  test.each([0, NaN, -Infinity])('gives no goal if every beam is %f', async (metres) =>
    expect((await decide([BOX], AHEAD, { edit: () => metres })).status).toBe('no_depth'),
  );

  test('sees a far thing with a lidar that is tilted by a degree', async () => {
    const laser = { translation: [0, 0, 0.18], rotation: turnAbout([0, 1, 0], Math.PI / 180) };
    const task = { destination: parseDestination('5.5,0,base_link') };
    expect((await decide([box('blue box', 4, 0)], task, { laser })).vias).not.toEqual([]);
  });

  test.each([
    ['person', 'right'],
    ['crate', 'left'],
  ])('applies a rule about people to a %s by the picture', async (name, side) => {
    const thing = box(name, 2, -0.1, [0.4, 0.4, 1.2]);
    expect((await decide([thing], AHEAD, {}, newWorld(), { 'side.rules': 'pass people on the right' })).side).toBe(
      side,
    );
  });

  test('gives no goal if a rule cannot be checked, since the encoder has failed', async () => {
    const person = box('person', 2, -0.1, [0.4, 0.4, 1.2]);
    const world = newWorld({ encoder: () => fault('model_unavailable', 'The encoder has failed.') });
    const decision = await decide([person], AHEAD, {}, world, { 'side.rules': 'pass people on the right' });
    expect(decision.status).toBe('model_unavailable');
  });

  test('works with a model that draws boxes', async () =>
    expect(
      offM(await decide([BOX, BALL], TASK, {}, newWorld(), { 'model.locator': 'boxes' }), 'obstacle', BOX),
    ).toBeLessThan(0.12));

  test.each([0.1, 0.7])(
    'a thing under the scan does not get the range of the wall, for a camera %f m up',
    async (heightM) => {
      const low = box('red box', 1.6, 0, [0.3, 0.3, 0.16]);
      const world = newWorld({ mount: { position: [0.1, 0, heightM], pitch: 10 * heightM } });
      expect(
        offM(await decide([low, wall(3, 0, 0.1, 8)], { target: 'red box' }, {}, world), 'target', low),
      ).toBeLessThan(0.25);
    },
  );

  test('a thing on a wall, above the scan, is not put on the floor beyond the wall', async () => {
    const sign = { ...box('red sign', 2.9, 0, [0.05, 0.4, 0.2]), centre: [2.9, 0, 0.45] };
    expect((await decide([sign, wall(3, 0, 0.1, 8)], { target: 'red sign' })).status).toBe('no_depth');
  });

  test('avoids what is behind the robot, where the camera has never looked', async () => {
    const walls = [wall(3, 0, 0.1, 9), wall(-4, 0, 0.1, 9)];
    const decision = await decide([box('green box', -1.5, 0.1), ...walls], {
      destination: parseDestination('-3,0,base_link'),
    });
    expect(Math.abs(decision.vias[0].position.y)).toBeGreaterThan(0.4);
  });

  test('takes each scan at its own stamp, gives a walker a speed, and clears the cells that it leaves', async () => {
    const world = newWorld();
    const solidsAt = (t) => [box('person', -2, 1 - 0.8 * t, [0.4, 0.4, 1.7]), wall(-4, 0, 0.1, 9), wall(3, 0, 0.1, 30)];
    const shots = Array.from({ length: 21 }, (_, i) => {
      const shot = scanned(world, START_S + i / 10, solidsAt(i / 10), { pose: yawPose([0.02 * i, 0, 0], 0.05 * i) });
      return i % 10 === 0 ? shot : { ...shot, inputs: shot.inputs.filter(({ kind }) => kind !== 'image') };
    });
    const { engine, capture } = (await Array.fromAsync(world.replay(shots, {}, from('scan')))).at(-1);
    expect(engine.world.occupied.filter(([x, y]) => x > -3 && x < 2 && y > 0)).toEqual([]);
    expect(engine.objects(capture.stampNs).objects.map(({ velocity }) => length(fromXyz(velocity)))).toEqual([
      expect.closeTo(0.8, 0.5),
    ]);
  });

  test('a named person who starts to walk keeps the track and the size that the picture gave', async () => {
    const world = newWorld();
    const yAt = (t) => 0.6 - 0.8 * Math.max(0, t - 1);
    const shots = Array.from({ length: 26 }, (_, i) =>
      scanned(world, START_S + i / 10, [box('red person', 3, yAt(i / 10), [0.4, 0.4, 1.2]), wall(6, 0, 0.1, 30)]),
    );
    const people = (await world.decisions(shots, { target: 'red person' }, from('scan'))).map(
      ({ objects }) => objects[0],
    );
    expect(new Set(people.map(({ id }) => id)).size).toBe(1);
    expect(people.at(-1).size).toEqual(people[0].size);
    expect(people.at(-1).size.z).toBeGreaterThan(1);
    expect(people.at(-1).pose.position.y).toBeCloseTo(yAt(2.5), 0.7);
    expect(people.at(-1).velocity.y).toBeCloseTo(-0.8, 0.7);
  });

  const legsAt = (x, y, strideM) =>
    [1, -1].map((sign) => ({
      ...box('leg', x + 0.1 * sign, y + strideM * sign, [0.13, 0.13, 0.7]),
      shape: 'cylinder',
    }));
  const ROOM = [wall(6, 0, 0.1, 30), wall(-3, 0, 0.1, 30)];
  const film = (world, frames, solidsAt, poseAt = () => IDENTITY) =>
    Array.from({ length: frames }, (_, i) =>
      scanned(world, START_S + i / 10, [...solidsAt(i / 10), ...ROOM], { pose: poseAt(i / 10) }),
    );

  test('gives a speed to a walker of whom it sees only two thin legs', async () => {
    const world = new World();
    const shots = film(world, 25, (t) => legsAt(3.5, -2 + 1.1 * t, 0.28 * Math.sin(7 * t)));
    let frames = 0;
    for await (const { engine, capture } of world.replay(shots, {}, from('scan')))
      if (engine.objects(capture.stampNs).objects.some(({ velocity }) => velocity.y > 0.3)) frames++;
    expect(frames).toBeGreaterThanOrEqual(14);
  });

  test('a passer-by does not carry off the name of a table with thin legs', async () => {
    const legs = [2.6, 3.4].flatMap((x) => [-0.3, 0.3].map((y) => box('green table', x, y, [0.04, 0.04, 0.6])));
    const table = [...legs, { ...box('green table', 3, 0, [0.9, 0.7, 0.05]), centre: [3, 0, 0.62] }];
    const asOneThing = (question, things) => {
      const parts = things.filter(({ name, box }) => name === 'green table' && box);
      const whole = [Math.min, Math.min, Math.max, Math.max].map((end, i) => end(...parts.map((part) => part.box[i])));
      const shows = (pixel) => parts.some((part) => part.shows(pixel));
      return scriptedEncoder()(question, [{ name: 'green table', box: whole, shows }]);
    };
    const world = new World({ encoder: asOneThing });
    const shots = film(world, 50, (t) => [...table, ...legsAt(2.1, -2 + 0.7 * t, 0.15 * Math.sin(6 * t))]);
    const [first, ...later] = await world.decisions(shots, { target: 'green table' }, from('scan'));
    const centre = fromXyz(thingOf(first, 'target').pose.position);
    for (const decision of later) expect(offM(decision, 'target', { centre })).toBeLessThan(0.05);
  });

  test('the goal stays where it is while the obstacle hides more or less of the target', async () => {
    const world = new World();
    const solids = [BOX, box('red box', 4, 0.9)];
    const shots = film(
      world,
      30,
      () => solids,
      (t) => yawPose([0.4 * t, -0.3 * t, 0], 0),
    );
    const task = { target: 'red box', obstacle: 'blue box', side: 'left' };
    const goals = (await world.decisions(shots, task, from('scan'))).map(({ route }) =>
      fromXyz(route.poses.at(-1).pose.position),
    );
    for (const goal of goals) expect(planarDistance(goal, goals[0])).toBeLessThan(0.15);
  });

  test('withdraws the goal when the lidar stops', async () => {
    const world = newWorld();
    const shots = [0, 1, 2, 3, 4, 5].map((t) =>
      t < 1 ? scanned(world, START_S, [BOX, BALL]) : withLidar(world.shoot(START_S + t, [BOX, BALL]), LASER),
    );
    expect((await world.decisions(shots, TASK, from('scan'))).at(-1)).toMatchObject({
      status: 'stale_input',
      detail: expect.stringMatching(/\/scan/),
    });
  });
});

describe('depth.source points', () => {
  const LIDAR = yawPose([0.1, 0, 0.6], 0.7);
  async function decide(messageOf, world = newWorld()) {
    const shot = world.shoot(START_S, [BOX, BALL]);
    const metres = new Float32Array(shot.depth.data.buffer);
    const points = pointsOf(
      { camera: world.camera, baseFromOptical: world.baseFromOptical, metresAt: (u, v) => metres[v * 320 + u] },
      LIDAR,
    );
    return (await world.decisions([withLidar(shot, LIDAR, messageOf(points))], TASK, from('points'))).at(-1);
  }

  test.each([
    ['an organised cloud', (points) => cloudMessage(START_S, points, { height: 240 })],
    ['the rings of a lidar', (points) => cloudMessage(START_S, ringsOf(points))],
    [
      'big-endian doubles after other fields',
      (points) =>
        cloudMessage(START_S, ringsOf(points), {
          is_bigendian: true,
          point_step: 31,
          fields: [
            ['ring', 0, 4],
            ['z', 3, 8],
            ['x', 11, 8],
            ['y', 19, 8],
          ],
        }),
    ],
  ])('gives the side and the places with %s', async (_, messageOf) => {
    const decision = await decide(messageOf);
    expect(decision).toMatchObject({ status: 'ok', side: 'left' });
    expect(Math.max(offM(decision, 'obstacle', BOX), offM(decision, 'target', BALL))).toBeLessThan(0.12);
  });

  test.each([
    [{ width: 1e5, height: 1e3 }, /the limit is 4200000/],
    [{ fields: [] }, /lacks the fields/],
    [{ data: new Uint8Array(3) }, /fewer bytes/],
  ])('refuses a cloud with %j', async (damage, detail) =>
    expect((await decide(() => ({ ...cloudMessage(START_S, [[1, 0, 0]]), ...damage }))).detail).toMatch(detail),
  );
});

test.each([
  { 'depth.source': 'scan', 'frames.base': 'auto' },
  { 'depth.source': 'scan', 'robot.kind': 'arm' },
])('the settings %j are refused at start-up', (parameters) =>
  expect(() => settingsWith(parameters)).toThrow(/depth.source/),
);

test('doctor proposes the scan of a bag with no depth, and replay lists what it shows', async () => {
  const world = newWorld();
  const bag = await writeMcap(
    join(scratch(), 'a.mcap'),
    recordsOf([0, 0.1, 0.2].map((t) => scanned(world, START_S + t, [BOX]))),
  );
  const { code, messages } = await sidewise([
    'doctor',
    bag,
    '--json',
    '--model',
    'some-vlm',
    '--set',
    `model.url=${(await fakeOllama()).url}`,
  ]);
  expect(code).toBe(0);
  expect(messages.at(-1).text).toMatch(/scan:=\/scan .*depth_source:=scan/);
  expect((await sidewise(['replay', bag, '--objects'])).stderr).toMatch(/set depth.source to scan/);
  expect(
    (await sidewise(['replay', bag, '--objects', '--json', '--scan', '/scan'])).messages.at(-1).objects,
  ).toHaveLength(1);
});
