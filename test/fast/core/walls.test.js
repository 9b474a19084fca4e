// What is behind a wall, or was never measured, is no place for a route.
import { describe, expect, test } from 'vitest';
import { distanceToLeg } from '../../../src/core/geometry/planar.ts';
import { fromXyz, yawPose } from '../../../src/core/geometry/rigid.ts';
import { WorldMemory } from '../../../src/core/mapping/world-model.ts';
import { obstaclesOf } from '../../../src/core/planning/mobile/obstacles.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { scanIn, scanMessage, withLidar } from '../../../sim/lidars.ts';
import { ball, box, START_S, tfInput, wall, World } from '../../../sim/world.ts';
import { observe, OPTIONS, remember } from './frames.js';

const to = (x, y, frame = 'odom') => ({ destination: parseDestination(`${x},${y},${frame}`) });
const decide = (...given) => new World().decide(...given);
const NO_GOAL = { status: 'blocked', route: { poses: [] } };

describe('a wall that the picture cuts goes on', () => {
  test.each([
    ['just behind it', 3, 4],
    ['beyond the horizon', 3, 12],
    ['behind a wall that is near', 0.9, 2],
  ])('so a destination %s is blocked', async (_, wallX, x) =>
    expect(await decide([wall(wallX, 0, 0.1, 20)], to(x, 0.3))).toMatchObject({
      ...NO_GOAL,
      detail: expect.stringContaining('turn the robot'),
    }),
  );

  test('so there is no way past a chair that stands against it', async () => {
    const solids = [box('blue chair', 2.3, 0, [0.5, 0.5, 0.6]), wall(2.7, 0, 0.1, 20)];
    expect(await decide(solids, { obstacle: 'blue chair' })).toMatchObject(NO_GOAL);
  });

  test('and so does a desk, whose far side is no way past a chair', async () => {
    const solids = [
      box('blue chair', 2, 0, [0.5, 0.5, 0.6]),
      box('desk', 2, 1.9, [0.7, 3, 0.72]),
      ball('red ball', 4, -1),
    ];
    expect(await decide(solids, { target: 'red ball', obstacle: 'blue chair', side: 'left' })).toMatchObject(NO_GOAL);
  });

  test('until the robot has turned and seen its end', async () => {
    const world = new World();
    const film = world.film(2, (t) => ({ solids: [wall(2, -4, 0.1, 11.5)], pose: yawPose([0, 0, 0], 0.4 * t) }));
    const decisions = await world.decisions(film, to(3.5, 0));
    expect(decisions[0]).toMatchObject(NO_GOAL);
    expect(decisions.at(-1).status).toBe('ok');
  });

  test.each([
    ['behind the robot', -3, 0],
    ['to its side', 0.5, 3],
  ])('but does not keep the robot from a destination %s', async (_, x, y) =>
    expect(await decide([wall(3, 0, 0.1, 20)], to(x, y))).toMatchObject({
      status: 'ok',
      detail: expect.stringContaining('has not been seen'),
    }),
  );
});

test('past a chair is not behind the screen at its back, though there is a way round that', async () => {
  const solids = [box('blue chair', 2.3, 0, [0.4, 0.4, 0.4]), box('screen', 2.75, 0, [0.05, 1.6, 1.4])];
  expect(await decide(solids, { obstacle: 'blue chair' })).toMatchObject(NO_GOAL);
});

test('nor behind a wall whose top is above the picture', async () => {
  const world = new World({ mount: { position: [0.15, 0, 1.2], pitch: 42 } });
  const solids = [box('blue bin', 1.4, 0, [0.3, 0.3, 0.4]), wall(1.65, -0.2, 0.1, 1)];
  expect(await world.decide(solids, { obstacle: 'blue bin' })).toMatchObject({
    ...NO_GOAL,
    detail: expect.stringContaining('behind a wall'),
  });
});

test('a route does not leave a corridor round the near end of its wall', async () => {
  const solids = [wall(0, -0.6, 3.2, 0.1), wall(3, 0.9, 12, 0.1), box('blue box', 3, 0.5)];
  const { vias } = await decide(solids, { ...to(8, 0), obstacle: 'blue box', side: 'right' });
  expect(vias[0].position.y).toBeGreaterThan(-0.6);
  expect(await decide([...solids, box('bench', 1.5, 0.1, [0.2, 1.3, 0.3])], to(4, -1.5))).toMatchObject(NO_GOAL);
});

test.each([
  ['a cabinet', box('blue thing', 2, 0, [0.6, 1, 1.8])],
  ['a person', box('blue thing', 1.9, 0, [0.3, 0.5, 1.7])],
])('past %s is not behind the part of a wall that it hides', async (_, thing) =>
  expect(await decide([thing, wall(2.4, 0, 0.1, 20)], { obstacle: 'blue thing' })).toMatchObject(NO_GOAL),
);

test.each([
  ['box', box('blue thing', 2, 1.2)],
  ['sofa', box('blue thing', 1.8, 0, [0.8, 2, 0.8])],
  ['person', box('blue thing', 2, 1.2, [0.3, 0.45, 1.7])],
])('a %s that the picture cuts may still be passed on that side, if it is the obstacle', async (_, thing) =>
  expect(await decide([thing], { obstacle: 'blue thing', side: 'left', ...to(4, 1.5) })).toMatchObject({
    status: 'ok',
  }),
);

test('a sofa that stands against a wall is not passed at its cut end', async () => {
  const solids = [box('blue sofa', 1.8, 0, [0.8, 3, 0.5]), wall(2.3, 0, 0.1, 20)];
  expect(await decide(solids, { obstacle: 'blue sofa', ...to(4, 0) })).toMatchObject(NO_GOAL);
});

test('a piece of wall is not passed at its cut end, though it is what is in the way', async () =>
  expect(await decide([wall(3, -5, 0.1, 12), wall(-2, 1, 10, 0.1)], to(2.5, 2))).toMatchObject(NO_GOAL));

test('someone who walks along a wall or a drop leaves it in place', () => {
  const memory = new WorldMemory();
  const screen = box('screen', 3.35, 0, [0.05, 4, 0.3]);
  let world;
  for (let t = 0; t < 3.05; t += 0.1)
    world = remember(memory, observe(t, [screen, box('green person', 3, 1.6 - 0.6 * t, [0.4, 0.4, 1.5])]));
  const walker = world.tracks.find(({ velocity }) => velocity[1] < -0.4).box.centre;
  const drop = [walker[0] - 0.3, walker[1], 0];
  const situation = { ...world.frame, spec: {}, options: OPTIONS, world: { ...world, drops: [drop] } };
  const { points, movers } = obstaclesOf(situation);
  const isOfScreen = ([x, y]) => x > 3.28 && Math.abs(y - walker[1]) < 0.3;
  expect(movers).toHaveLength(1);
  expect(points).toContain(drop);
  expect(points.filter(isOfScreen).length).toBeGreaterThan(3);
  expect(points.filter(isOfScreen)).toEqual(world.occupied.filter(isOfScreen));
});

test('among people, a low thing below the view still gets room for its foot, and a person does not', () => {
  const world = remember(new WorldMemory(), observe(0, []));
  const guessesRound = (cell) => {
    const among = { ...world, occupied: [cell], amongPeople: [cell] };
    return obstaclesOf({ ...world.frame, spec: {}, options: OPTIONS, world: among }).guesses;
  };
  expect(guessesRound([0.5, 0.3, 0.7]).length).toBeGreaterThan(0);
  expect(guessesRound([0.5, 0.3, 1.4])).toEqual([]);
});

describe('with a lidar', () => {
  const LASER = yawPose([0, 0, 0.2], 0);
  const parameters = { 'depth.source': 'scan' };
  const roomAround = (x) => [
    box('blue box', x + 2, 0),
    ...[-1.5, 5.5].map((ahead) => wall(x + ahead, 0, 0.1, 7)),
    ...[-3, 3].map((y) => wall(x + 2, y, 7, 0.1)),
  ];
  const passesTheBox = ({ vias, goal }) => {
    const next = fromXyz((vias[0] ?? goal).position);
    return distanceToLeg([2, 0, 0], [0, 0, 0], next) > 0.45;
  };

  test('a thing on a table whose legs the scan passes between is not put on the floor behind it', async () => {
    const world = new World({ mount: { position: [0.15, 0, 1.3], pitch: 20 } });
    const legs = [1.5, 2.1].flatMap((x) => [-0.7, 0.7].map((y) => box('leg', x, y, [0.05, 0.05, 0.5])));
    const top = { ...box('table', 0, 0, [0.7, 1.5, 0.04]), centre: [1.8, 0, 0.52] };
    const vase = { ...box('red vase', 0, 0, [0.15, 0.15, 0.3]), centre: [1.8, 0, 0.69] };
    const solids = [...roomAround(0).slice(1), ...legs, top, vase];
    const shot = withLidar(world.shoot(START_S, solids), LASER, scanMessage(START_S, scanIn(solids, LASER)));
    const [decision] = await world.decisions([shot], { target: 'red vase' }, { parameters });
    expect(decision).toMatchObject({ status: 'no_depth', route: { poses: [] } });
  });

  test('that sees only ahead, the robot first turns to a destination behind it', async () => {
    const world = new World();
    const ahead = scanIn(roomAround(0), yawPose([0, 0, 0.2], -Math.PI / 2)).slice(0, 181);
    const fan = { angle_min: -Math.PI / 2, angle_max: Math.PI / 2, angle_increment: Math.PI / 180 };
    const shot = withLidar(world.shoot(START_S, roomAround(0)), LASER, scanMessage(START_S, ahead, fan));
    const [{ status, vias }] = await world.decisions([shot], to(-1, 0), { parameters });
    expect(status).toBe('ok');
    expect(Math.hypot(vias[0].position.x, vias[0].position.y)).toBeCloseTo(0);
    expect(Math.abs(vias[0].orientation.z)).toBeGreaterThan(0.95);
  });

  test('no goal leads into a sector in which nothing was measured', async () => {
    const world = new World();
    const ranges = scanIn(roomAround(0), LASER).map((metres, beam) => (beam < 20 || beam > 340 ? 0 : metres));
    const shot = withLidar(world.shoot(START_S, roomAround(0)), LASER, scanMessage(START_S, ranges));
    const [decision] = await world.decisions([shot], to(4, 0), { parameters });
    const { x, y } = (decision.vias[0] ?? decision.goal).position;
    if (decision.status === 'ok') expect(Math.abs(Math.atan2(y, x))).toBeGreaterThan(0.3);
    else expect(decision.status).toBe('no_depth');
  });

  test.each([
    ['goes on', true],
    ['stops too', false],
  ])('after the odometry restarts, there is no goal through the box if the lidar %s', async (_, goesOn) => {
    const world = new World();
    const shots = Array.from({ length: 10 }, (_unused, frame) => {
      const seconds = START_S + frame / 5;
      const x = frame < 5 ? 5 : 0;
      const ranges = scanIn(roomAround(x), yawPose([x, 0, 0.2], 0));
      const message = frame < 5 || (goesOn && frame > 5) ? scanMessage(seconds, ranges) : undefined;
      const shot = withLidar(world.shoot(seconds, roomAround(x), yawPose([x, 0, 0], 0)), LASER, message);
      shot.inputs.unshift(tfInput('map', 'odom', yawPose([-x, 0, 0], 0), seconds));
      return shot;
    });
    const decisions = await world.decisions(shots, to(4, 0, 'map'), { parameters });
    expect(decisions[4].status).toBe('ok');
    expect(decisions.filter((one) => one.status === 'ok' && !passesTheBox(one))).toEqual([]);
    expect(decisions.at(-1).status === 'ok').toBe(goesOn);
  });
});
