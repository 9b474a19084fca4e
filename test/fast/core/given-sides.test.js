// A side that the user gave is kept, or there is no goal.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fromXyz, minus, yawPose } from '../../../src/core/geometry/rigid.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { windingRad } from '../../../sim/rooms/geometry.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, START_S, tfInput, wall, World } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';

const BOX = box('blue box', 2, 0);
const LEFT_WALL = wall(3, 0.6, 9, 0.1);
const WIDE = { mount: { position: [0.15, 0, 1], pitch: 20 }, camera: pinhole(160, 120, 110) };
const FACING = { position: [5.5, 0, 2], yaw: 180, pitch: 30 };
const byLastWord = () => scriptedEncoder((name, thing) => (thing.name.endsWith(name) ? 6 : -6));
const worldWith = (options) => new World({ encoder: byLastWord(), ...options });
const routeOf = ({ vias, goal }) => [{ x: 0, y: 0 }, ...[...vias, goal].map(({ position }) => position)];

describe('when the left has no room', () => {
  const scene = [BOX, LEFT_WALL, box('green dog', 3.5, -1.6, [0.5, 0.3, 0.5])];

  test.each([
    { hint: 'do not go right' },
    { hint: 'the right side is dangerous' },
    { hint: 'away from the dog' },
    { avoid: 'green dog' },
    { avoid: 'green dog', hint: 'keep left' },
  ])('%j is blocked there', async (words) =>
    expect(await worldWith().decide(scene, { obstacle: 'blue box', ...words })).toMatchObject({
      status: 'blocked',
      side: 'left',
      detail: expect.stringContaining('no room on the left'),
      route: { poses: [] },
    }),
  );

  test.each([
    ['never pass boxes on the right', 'blocked', 'left'],
    ['always keep left', 'blocked', 'left'],
    ['keep left', 'ok', 'right'],
  ])('the rule "%s" gives %s', async (rules, status, side) => {
    const task = { destination: parseDestination('4,0,odom') };
    const decision = await worldWith().decide(scene, task, { parameters: { 'side.rules': rules } });
    expect(decision).toMatchObject({ status, side });
  });

  test('a thing to avoid that is in line with the obstacle leaves the side free', async () => {
    const inLine = [BOX, LEFT_WALL, box('green dog', 4.5, 0, [0.3, 0.3, 1.2])];
    const decision = await worldWith().decide(inLine, { obstacle: 'blue box', avoid: 'green dog' });
    expect(decision).toMatchObject({ status: 'ok', side: 'right' });
  });
});

test('when the thing to avoid moves to the robot’s side and the other has no room, the goal is withdrawn', async () => {
  const world = worldWith();
  const bench = box('bench', 2, 1.75, [0.3, 2.2, 0.68]);
  const film = world.film(9, (t) => ({
    solids: [BOX, bench, box('green dog', 4.5, 1 - 0.6 * Math.min(t, 4), [0.3, 0.3, 1.2])],
  }));
  const decisions = await world.decisions(film, { obstacle: 'blue box', avoid: 'green dog' });
  const blocked = { status: 'blocked', detail: expect.stringContaining('no room on the left') };
  // The picture cuts the bench, so a turn to the left may show a way round it. This robot does not follow.
  const turn = {
    is_final: false,
    vias: [],
    goal: { position: { x: 0, y: 0 }, orientation: { z: expect.closeTo(0.29) } },
  };
  const phases = [
    [0, 21, { status: 'ok', side: 'right', is_final: true }],
    [21, 31, blocked],
    [31, 72, { status: 'ok', ...turn }],
    [72, 90, blocked],
  ];
  expect(decisions).toMatchObject(phases.flatMap(([from, to, wanted]) => Array(to - from).fill(wanted)));
});

describe('a hint', () => {
  const scene = [BOX, box('green dog', 3.5, 1.6, [0.5, 0.3, 0.5])];

  test('is not dropped beside a thing to avoid', async () => {
    const task = { obstacle: 'blue box', avoid: 'green dog', hint: 'do not go right' };
    expect(await worldWith().decide(scene, task)).toMatchObject({ status: 'ambiguous', route: { poses: [] } });
  });

  test('is not dropped with side.source geometry', async () => {
    const task = { obstacle: 'blue box', hint: 'away from the dog' };
    const decision = await worldWith().decide(scene, task, { parameters: { 'side.source': 'geometry' } });
    expect(decision).toMatchObject({ status: 'ok', side: 'right' });
  });

  test.each([
    ['', 'left'],
    ['camera', 'right'],
  ])(
    'that says "keep left", with a camera that faces the robot and the viewpoint "%s", gives %s',
    async (viewpoint, side) => {
      const decision = await worldWith({ mount: FACING }).decide([BOX], {
        obstacle: 'blue box',
        hint: 'keep left',
        viewpoint,
      });
      expect(decision).toMatchObject({ status: 'ok', side });
    },
  );

  test('with a side in other words is not left to a model whose left is not the robot’s', async () => {
    const world = worldWith({ mount: FACING, sideWord: ({ text }) => /told: .*(left|right)/.exec(text)[1] });
    const decision = await world.decide([BOX], { obstacle: 'blue box', hint: 'best to keep right' });
    expect(decision).toMatchObject({ status: 'ambiguous', detail: expect.stringContaining("picture's left") });
  });

  test('about a person who moves is not applied to a ball', async () => {
    const world = worldWith();
    const film = world.film(1.5, (t) => ({ solids: [BOX, ball('red ball', 4, 2 - 0.7 * t, 0.5)] }));
    const decisions = await world.decisions(film, { obstacle: 'blue box', hint: 'behind the person' });
    expect(decisions.at(-1)).toMatchObject({ status: 'ambiguous', detail: expect.stringContaining('No "person"') });
  });

  test('about a person picks that person from the things that move', async () => {
    const world = worldWith();
    const film = world.film(1.5, (t) => ({
      solids: [BOX, ball('red ball', 3.5, -2 + 0.7 * t, 0.5), box('green person', 5, 2 - 0.7 * t, [0.4, 0.4, 1.2])],
    }));
    const decisions = await world.decisions(film, { obstacle: 'blue box', hint: 'behind the person' });
    expect(decisions.at(-1).side).toBe('left');
  });
});

test.each([
  ['the target is on the other', { target: 'red ball', obstacle: 'green person' }],
  ['the thing to avoid is in line', { obstacle: 'green person', avoid: 'blue post' }],
])('a rule with "never" gives the side when %s', async (_, task) => {
  const scene = [
    box('green person', 2, 0, [0.4, 0.4, 0.6]),
    ball('red ball', 3.5, 1.2),
    box('blue post', 4.5, 0, [0.3, 0.3, 1.4]),
  ];
  const parameters = { 'side.rules': 'never pass people on the left' };
  expect(await worldWith().decide(scene, task, { parameters })).toMatchObject({ status: 'ok', side: 'right' });
});

describe('on the way', () => {
  const task = { obstacle: 'blue box', side: 'left', destination: parseDestination('5,0,odom') };

  test('a robot that is driven past the other side gets no more goals, and never `reached`', async () => {
    const world = worldWith();
    const film = world.film(5, (t) => ({ solids: [BOX], pose: yawPose([t, -Math.min(t, 1, 5 - t), 0], 0) }));
    const decisions = await world.decisions(film, task);
    expect(decisions[0].status).toBe('ok');
    expect(decisions.at(-1)).toMatchObject({ status: 'blocked', detail: expect.stringContaining('come to the right') });
  });

  test('a way that closes beyond the obstacle’s middle does not send the robot back and round the other side', async () => {
    const world = worldWith(WIDE);
    const room = [box('blue box', 2.6, 0, [2, 0.6, 0.5]), wall(3, 1.5, 12, 0.1)];
    const film = world.film(4, (t) => ({
      solids: t < 3.2 ? room : [...room, box('cart', 3.7, 0.85, [0.3, 1.2, 0.6])],
      pose: yawPose([Math.min(t, 2.8), Math.min(t, 0.85), 0], 0),
    }));
    const decisions = await world.decisions(film, task);
    expect(decisions[30].status).toBe('ok');
    expect(decisions.at(-1)).toMatchObject({ status: 'blocked', side: 'left' });
  });
});

test('a rule about dogs is not about a dog bowl', async () => {
  const world = new World();
  const scene = [box('dog bowl', 2, -0.1)];
  const parameters = { 'side.rules': 'pass dogs on the right' };
  const decision = await world.decide(scene, { obstacle: 'dog bowl' }, { parameters });
  expect(decision.status).toBe('ok');
  expect(decision.detail).not.toContain('rule');
});

describe('an end that is not beyond the obstacle', () => {
  test.each([1.4, 1.7, 2])('a target level with it, %f m ahead, is reached by going round it', async (x) => {
    const task = { target: 'red ball', obstacle: 'blue box', side: 'left' };
    const decision = await worldWith(WIDE).decide([BOX, ball('red ball', x, -1.7)], task);
    expect(decision).toMatchObject({ status: 'ok', side: 'left' });
    expect(windingRad(BOX.centre, routeOf(decision))).toBeGreaterThan(Math.PI);
  });

  test.each([-0.3, 0, 0.3])('a destination in front of it, at y = %f, is refused with the cause', async (y) => {
    const task = { obstacle: 'blue box', side: 'left', destination: parseDestination(`0.8,${y},odom`) };
    expect(await worldWith(WIDE).decide([BOX], task)).toMatchObject({
      status: 'blocked',
      detail: expect.stringContaining('in front of the obstacle'),
    });
  });

  test('wherever the destination is, the route never winds round the obstacle the other way', () => {
    const metres = (low, high) => fc.integer({ min: 10 * low, max: 10 * high }).map((dm) => dm / 10);
    const sides = fc.constantFrom('left', 'right');
    const property = fc.asyncProperty(metres(0.5, 3.5), metres(-2, 2), sides, async (x, y, side) => {
      const task = { obstacle: 'blue box', side, destination: parseDestination(`${x},${y},odom`) };
      const decision = await worldWith(WIDE).decide([BOX], task);
      if (x > 1.5 && Math.abs(y) > 1) expect(decision.status).toBe('ok');
      if (decision.status !== 'ok') return;
      const leftwardRad = windingRad(BOX.centre, routeOf(decision));
      expect(side === 'left' ? leftwardRad : -leftwardRad).toBeGreaterThan(-0.05);
    });
    return fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('an arm that was given a side', () => {
  async function decideFrom(tool, solids, destination) {
    const world = worldWith({ mount: { position: [1.3, 0, 0.8], yaw: 180, pitch: 45 }, camera: pinhole(320, 240) });
    const shot = world.shoot(START_S, solids);
    shot.inputs.unshift(
      tfInput('base_link', 'shoulder', yawPose([0, 0, 0.4], 0)),
      tfInput('shoulder', 'tool', yawPose(minus(tool, [0, 0, 0.4]), 0), START_S),
    );
    const task = { obstacle: 'blue box', side: 'left', destination: parseDestination(`${destination},base_link`) };
    const parameters = { 'robot.kind': 'arm', 'frames.tool': 'tool' };
    return (await world.decisions([shot], task, { parameters }))[0];
  }

  test('goes round on that side, however much shorter it is to go over', async () => {
    const decision = await decideFrom([0.3, -0.1, 0.07], [box('blue box', 0.5, 0, [0.1, 0.6, 0.06])], '0.7,-0.1,0.07');
    expect(decision).toMatchObject({ status: 'ok', side: 'left' });
    expect(Math.max(...decision.vias.map(({ position }) => fromXyz(position)[1]))).toBeGreaterThan(0.3);
  });

  test('never crosses over the obstacle, even if that side is shut', async () => {
    const solids = [box('blue box', 0.5, 0, [0.1, 0.3, 0.06]), box('green rail', 0.5, 0.7, [0.1, 1, 0.25])];
    expect(await decideFrom([0.3, 0.03, 0.07], solids, '0.7,0.03,0.07')).toMatchObject({ status: 'blocked' });
  });

  test('has no goal if its tool is already on the other', async () => {
    const decision = await decideFrom(
      [0.52, -0.25, 0.07],
      [box('blue box', 0.5, 0, [0.1, 0.1, 0.1])],
      '0.75,-0.1,0.07',
    );
    expect(decision.status).toBe('blocked');
  });
});
