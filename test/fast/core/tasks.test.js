import { describe, expect, test } from 'vitest';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { Engine } from '../../../src/core/engine.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { distanceToPolygon, footprint, legToPolygon } from '../../../src/core/geometry/planar.ts';
import { dot, fromPose, fromXyz, minus, rotate, unit, UP, yawPose } from '../../../src/core/geometry/rigid.ts';
import { settle } from '../../../src/runtime/answer.ts';
import { readFrameFolder } from '../../../src/io/frame-folder.ts';
import { Observer } from '../../../src/runtime/observer.ts';
import { noShared, shared } from '../../support/files.js';
import { say, scriptedEncoder, scriptedModel } from '../../../sim/scripted.ts';
import { MOUNTS, mountTruth } from '../../../sim/truth.ts';
import { ball, box, settingsWith, START_S, taskWith, tfInput, wall, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0, [0.5, 0.7, 0.3]);
const SCENE = [BOX, ball('red ball', 3.6, 0.35, 0.5)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const FACING = { position: [5.5, 0, 2], yaw: 180, pitch: 30 };
const BY_MODEL = { parameters: { 'side.source': 'model' } };
const goalOf = ({ goal }) => fromXyz(goal.position);
const decide = (...given) => new World().decide(...given);

function gapTo(solid, { vias, goal }) {
  const points = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
  return Math.min(...points.slice(1).map((point, i) => legToPolygon(points[i], point, footprint(solid))));
}

describe('target and obstacle', () => {
  test('the route passes on the target’s side and ends facing it, a standoff away', async () => {
    const decision = await decide(SCENE, { ...TASK, standoff: 0.4 });
    expect(decision).toMatchObject({
      status: 'ok',
      side: 'left',
      image_side: 'left',
      model_side: 'left',
      geometry_side: 'left',
      task: { id: 'task-1' },
    });
    expect(decision.side_direction.y).toBeCloseTo(1, 2);
    expect(decision.vias.every(({ position }) => position.y > 0.5)).toBe(true);
    expect(gapTo(BOX, decision)).toBeGreaterThan(0.3);
    const toTarget = minus([3.6, 0.35, 0], goalOf(decision));
    expect(Math.abs(Math.hypot(...toTarget) - (0.25 + 0.25 + 0.4))).toBeLessThan(0.12);
    expect(dot(rotate(fromPose(decision.goal), [1, 0, 0]), unit(toTarget))).toBeGreaterThan(0.98);
  });

  test.each([
    ['faces the robot', FACING, 'right'],
    ['looks across the line from the right', { position: [2.6, -3, 2], yaw: 90, pitch: 35 }, 'farther'],
    ['looks across the line from the left', { position: [2.6, 3.4, 2], yaw: -90, pitch: 35 }, 'closer'],
    ['looks straight down, turned', { position: [2.6, 0, 4], yaw: 130, pitch: 90 }, 'left'],
  ])('a camera that %s has its answer turned into the robot’s terms', async (_, mount, image_side) => {
    const decision = await new World({ mount }).decide([BOX, ball('red ball', 3.1, 0.8)], TASK, BY_MODEL);
    expect(decision).toMatchObject({ status: 'ok', side: 'left', model_side: 'left', image_side });
  });

  test('who decides is set by side.source', async () => {
    const world = new World({ sideWord: ({ text }) => (text.includes('Is the red') ? 'right' : 'left') });
    const by = (source) => world.decide(SCENE, TASK, { parameters: { 'side.source': source } });
    expect(await by('checked')).toMatchObject({
      side: 'left',
      model_side: 'right',
      detail: expect.stringMatching(/overrules/),
      confidence: NaN,
    });
    expect(await by('model')).toMatchObject({ side: 'right', geometry_side: 'left' });
    expect(await by('geometry')).toMatchObject({ side: 'left', image_side: '' });
  });

  test('dead behind the obstacle the model decides, and if it cannot, the room does', async () => {
    const scene = [BOX, ball('red ball', 3.6, 0.01, 0.5)];
    const right = new World({ sideWord: ({ text }) => (text.includes('Is the red') ? 'right' : 'left') });
    expect(await right.decide(scene, TASK)).toMatchObject({ status: 'ok', side: 'right', geometry_side: '' });
    expect(await new World({ sideWord: () => 'left' }).decide([...scene, wall(3, 1.4, 6, 0.1)], TASK)).toMatchObject({
      image_side: 'unsure',
      side: 'right',
    });
  });

  test('every prompt carries the memory, and a mirrored picture a mirrored one', async () => {
    const world = new World({ sideWord: () => 'left' });
    await world.decide(SCENE, TASK);
    const { asked } = world.model;
    expect(asked.every(({ context }) => /^Distances are in metres.*\n.+: \d\.\d+ ahead/.test(context))).toBe(true);
    expect(
      [asked.at(-3), asked.at(-1)].map(({ picture, context }) => [
        picture.mirror,
        /red ball: .* (left|right); speed not known yet/.exec(context)[1],
      ]),
    ).toEqual([
      [false, 'left'],
      [true, 'right'],
    ]);
  });

  test('touching things of different colours are told apart', async () => {
    const decision = await decide([box('blue box', 2, 0), box('red ball', 2, -0.45, [0.4, 0.4, 0.4])], TASK);
    expect(decision).toMatchObject({ status: 'ok', side: 'right' });
    const yOf = (role) => decision.objects.find((object) => object.role === role).pose.position.y;
    expect(decision.objects).toHaveLength(2);
    expect(Math.abs(yOf('obstacle'))).toBeLessThan(0.1);
    expect(Math.abs(yOf('target') + 0.4)).toBeLessThan(0.1);
  });

  test('two of a kind are ambiguous, and an id picks one', async () => {
    const scene = [BOX, ball('red ball', 3, 1), ball('red ball', 3, -1.2)];
    const decision = await decide(scene, TASK);
    expect(decision).toMatchObject({ status: 'ambiguous', objects: [{ role: 'candidate' }, { role: 'candidate' }] });
    const { id } = decision.objects.find(({ pose }) => pose.position.y < 0);
    expect(await decide(scene, { ...TASK, target: `id:${id}` })).toMatchObject({ status: 'ok', side: 'right' });
    expect(await decide(scene, { ...TASK, target: 'id:99' })).toMatchObject({
      status: 'not_found',
      detail: expect.stringMatching(/id:99/),
    });
  });

  test('a missing name is looked for again only when something new appears', async () => {
    const encoder = scriptedEncoder();
    const world = new World({ encoder });
    const decisions = await world.decisions(
      world.film(3, (t) => ({ solids: t < 2 ? [BOX] : SCENE })),
      TASK,
    );
    expect([19, 29].map((i) => decisions[i].status)).toEqual(['not_found', 'ok']);
    expect(encoder.names.filter((name) => name === 'red ball')).toHaveLength(2);
  });

  test('a target that is taken away takes the goal with it', async () => {
    const world = new World();
    const decisions = await world.decisions(
      world.film(1.5, (t) => ({ solids: t < 1 ? SCENE : [BOX] })),
      TASK,
    );
    expect([9, 13].map((i) => decisions[i].status)).toEqual(['ok', 'not_found']);
  });

  test.each(["It isn't on the left.", 'I cannot tell, is that right?'])('"%s" is no side', async (said) =>
    expect(await new World({ sideWord: () => said }).decide(SCENE, TASK, BY_MODEL)).toMatchObject({
      status: 'bad_answer',
    }),
  );

  test('an answer that is neither word gets one longer try, and never a default', async () => {
    const world = new World({ sideWord: () => 'Perhaps' });
    expect(await world.decide(SCENE, TASK, BY_MODEL)).toMatchObject({ status: 'bad_answer', side: 'none' });
    expect(world.model.asked.slice(-3).map(({ maxTokens }) => maxTokens)).toEqual([1, 1, 24]);
  });
});

describe('the other rows of the task table', () => {
  test('no task is idle', async () =>
    expect(await decide(SCENE, {})).toMatchObject({ status: 'idle', route: { poses: [] } }));

  test('a target alone has no side if the way is clear, and goes round what blocks it', async () => {
    expect(await decide([SCENE[1]], { target: 'The Red  Ball' })).toMatchObject({
      status: 'ok',
      side: 'none',
      vias: [],
    });
    const decision = await decide(SCENE, { target: 'red ball' });
    expect(decision).toMatchObject({ status: 'ok', side: 'left', objects: [{ role: 'obstacle' }, { role: 'target' }] });
    expect(gapTo(BOX, decision)).toBeGreaterThan(0.3);
  });

  test.each([
    ['left', [2, 0.8]],
    ['Right', [2, -0.8]],
    ['front', [1.3, 0]],
    ['behind', [2.8, 0]],
  ])('an obstacle and the side %s lead to that side of it', async (side, [x, y]) => {
    const decision = await decide([BOX], { obstacle: 'blue box', side });
    expect(decision.side).toBe(side.toLowerCase());
    expect(Math.hypot(goalOf(decision)[0] - x, goalOf(decision)[1] - y)).toBeLessThan(0.12);
    expect(gapTo(BOX, decision)).toBeGreaterThan(0.25);
  });

  test('a viewpoint says whose left is meant, and the decision is in the robot’s terms', async () => {
    const world = new World({ mount: FACING });
    const shot = world.shoot(START_S, [BOX]);
    shot.inputs.unshift(tfInput('odom', 'person', yawPose([2, -3, 0], Math.PI / 2)));
    const from = async (viewpoint) =>
      (await world.decisions([shot], { obstacle: 'blue box', side: 'left', viewpoint }))[0];
    expect((await from('robot')).side).toBe('left');
    expect((await from('camera')).side).toBe('right');
    expect((await from('person')).side).toBe('front');
    expect(await from('nobody')).toMatchObject({ status: 'no_transform', detail: expect.stringMatching(/nobody/) });
  });

  test('a target can be reached by a given side', async () => {
    const decision = await decide(SCENE, { ...TASK, side: 'right' });
    expect(decision).toMatchObject({ status: 'ok', side: 'right', geometry_side: 'left' });
    expect(decision.vias[0].position.y).toBeLessThan(-0.5);
  });

  test('an obstacle alone is passed by the roomier side, to just beyond it', async () => {
    const decision = await decide([BOX, wall(3, 1.3, 6, 0.1)], { obstacle: 'blue box' });
    expect(decision).toMatchObject({ status: 'ok', side: 'right' });
    expect(goalOf(decision)[0]).toBeGreaterThan(2.5);
  });

  test.each([
    ['left', 1],
    ['right', -1],
  ])('an obstacle is passed on the %s as told, and on to the destination', async (side, sign) => {
    const destination = parseDestination('4.5,0.3,odom');
    const decision = await decide([BOX], { obstacle: 'blue box', side, destination });
    expect(decision).toMatchObject({ status: 'ok', side, goal: { position: { x: 4.5, y: 0.3 } } });
    expect(sign * decision.vias[0].position.y).toBeGreaterThan(0.5);
    expect(gapTo(BOX, decision)).toBeGreaterThan(0.25);
    expect((await decide([BOX], { obstacle: 'blue box', side: 'front', destination })).status).toBe('bad_task');
  });

  test('an obstacle is passed away from what to avoid, and on to the destination', async () => {
    const task = { obstacle: 'blue box', avoid: 'red ball', destination: parseDestination('5,0,base_link') };
    const world = new World();
    const decisions = await world.decisions(
      world.film(1, (t) => ({ solids: [BOX, ball('red ball', 3.5, -1.8)], pose: yawPose([t / 2, 0, 0], 0) })),
      task,
    );
    expect(decisions.at(-1)).toMatchObject({ side: 'left', objects: [{ role: 'obstacle' }, { role: 'avoid' }] });
    expect(decisions.at(-1).route.poses.at(-1).pose.position).toMatchObject({ x: 5, y: 0 });
  });

  /** Answers the questions about sides with `wordFor(text)`, at that probability. */
  const leaning = (world, probability, wordFor) => async (question) => {
    if (!question.text?.includes('right')) return world.model(question);
    const word = wordFor(question.text);
    return say(word, word === 'left' ? 'right' : 'left', [probability, 1 - probability].map(Math.log));
  };

  const told = (text) => /told: .*(left|right)/.exec(text)[1];
  const contrary = (text) => (told(text) === 'left' ? 'right' : 'left');
  test.each([
    ['other words, from a model that reads a known hint', 'I would rather have it right', 0.9, told, 'right'],
    ['other words, read faintly', 'I would rather have it right', 0.58, told, 'none'],
    ['other words, from a model that turns a known hint round', 'I would rather have it right', 0.9, contrary, 'none'],
  ])(
    'a hint in unknown words counts only when something bears the model out: %s',
    async (_, hint, probability, wordFor, side) => {
      const world = new World();
      expect(
        await world.decide([BOX], { obstacle: 'blue box', hint }, { answer: leaning(world, probability, wordFor) }),
      ).toMatchObject({ status: side === 'none' ? 'ambiguous' : 'ok', side });
    },
  );

  test('when room decides against a faint answer, the detail says why', async () => {
    const world = new World();
    const scene = [BOX, ball('red ball', 3.6, 0.01, 0.5)];
    const answer = leaning(world, 0.65, (text) => (text.includes('Is the red') ? 'right' : 'left'));
    expect(
      await world.decide(scene, TASK, { answer, parameters: { 'model.side_question': 'left-right' } }),
    ).toMatchObject({
      model_side: 'right',
      side: 'left',
      detail: expect.stringMatching(/nearly in line/),
    });
  });

  test('a hint is read by the model, and one that it cannot read gives no goal', async () => {
    const task = { obstacle: 'blue box', hint: 'best to keep right' };
    expect(await new World({ sideWord: ({ text }) => told(text) }).decide([BOX], task)).toMatchObject({
      status: 'ok',
      side: 'right',
    });
    expect(await new World({ sideWord: () => 'left' }).decide([BOX], task)).toMatchObject({ status: 'ambiguous' });
  });

  test.each([
    [{ target: 'cup', side: 'left' }, /obstacle/],
    [{ obstacle: 'box', side: 'port' }, /left, right/],
    [{ obstacle: 'box', side: 'above' }, /arm/],
    [{ target: 'The cup', obstacle: 'cup' }, /same name/],
    [{ target: 'id:seven' }, /id:7/],
    [{ target: 'cup '.repeat(99) }, /characters/],
    [{ target: 'cup', standoff: NaN }, /standoff/],
    [{ ...TASK, avoid: 'dog' }, /no target/],
    [{ ...TASK, side: 'left', hint: 'be quick' }, /hint with no side/],
  ])('%o is a bad task', async (task, detail) =>
    expect(await decide(SCENE, task)).toMatchObject({ status: 'bad_task', detail: expect.stringMatching(detail) }),
  );
});

describe('geometry’s veto', () => {
  const corridor = (leftM, rightM) => [...SCENE, wall(3, 0.4 + leftM, 9, 0.1), wall(3, -0.4 - rightM, 9, 0.1)];

  test('a side with no room is vetoed, even against the model, and detail says so', async () => {
    expect(await decide(corridor(0.4, 1.3), TASK, BY_MODEL)).toMatchObject({
      status: 'ok',
      side: 'right',
      model_side: 'left',
      detail: expect.stringMatching(/left side has no room/),
    });
  });

  test('no way through is blocked, which is not "nothing there", and a given side is never swapped', async () => {
    expect(await decide(corridor(0.4, 0.4), TASK)).toMatchObject({
      status: 'blocked',
      side: 'left',
      route: { poses: [] },
    });
    expect(await decide(corridor(0.4, 1.3), { ...TASK, side: 'left' })).toMatchObject({ status: 'blocked' });
  });

  test('a destination inside the obstacle is blocked, and one that is not finite is refused', async () => {
    const destination = parseDestination('2,0,odom');
    expect((await decide([BOX], { obstacle: 'blue box', destination })).status).toBe('blocked');
    destination.pose.position.x = Infinity;
    expect((await decide([BOX], { obstacle: 'blue box', destination })).status).toBe('bad_task');
  });

  test('evidence that flickers does not flip the side; half a second of it does', async () => {
    const world = new World();
    const targetY = (t) => (t < 2 ? (Math.round(t * 10) % 4 < 2 ? 0.16 : -0.16) : -0.16);
    const film = world.film(3, (t) => ({
      solids: [box('blue box', 1.5, 0, [0.3, 0.3, 0.2]), ball('red ball', 2.6, targetY(t), 0.5)],
    }));
    const sides = (await world.decisions(film, TASK)).map(({ side }) => side);
    expect(new Set(sides.slice(0, 22))).toEqual(new Set(['left']));
    expect(sides.at(-1)).toBe('right');
  });

  const closing = (fromS) => (t) => [
    ...SCENE,
    wall(3, 1.5, 9, 0.1),
    ...(t < fromS ? [] : [box('green box', 2.6, 0.9, [0.2, 0.9, 0.25])]),
  ];

  test('a side that closes loses its goal at once, and the other is taken after half a second', async () => {
    const world = new World();
    const decisions = await world.decisions(
      world.film(2, (t) => ({ solids: closing(1)(t) })),
      TASK,
    );
    expect([9, 10, 14, 16].map((i) => [decisions[i].status, decisions[i].side])).toEqual([
      ['ok', 'left'],
      ['blocked', 'left'],
      ['blocked', 'left'],
      ['ok', 'right'],
    ]);
  });

  test('once alongside, a side that closes is blocked and never switched', async () => {
    const world = new World({ mount: { position: [0, 0, 0.7], pitch: 20 }, camera: pinhole(160, 120, 100) });
    const film = world.film(4, (t) => ({
      solids: closing(2.5)(t),
      pose: yawPose([Math.min(1.9, t), Math.min(0.85, t), 0], 0),
    }));
    expect((await world.decisions(film, TASK)).at(-1)).toMatchObject({ status: 'blocked', side: 'left' });
  });

  test('the route keeps out of a moving thing’s path over the next three seconds', async () => {
    const world = new World();
    const rolling = (t) => box('green box', 2, 1.35 - 0.3 * t, [0.3, 0.3, 0.3]);
    const decisions = await world.decisions(
      world.film(1.2, (t) => ({ solids: [ball('red ball', 4, 0), rolling(t)] })),
      { target: 'red ball' },
    );
    expect(decisions[5].vias).toEqual([]);
    expect(decisions.at(-1).status).toBe('ok');
    for (const t of [1.1, 2.5, 4.1]) expect(gapTo(rolling(t), decisions.at(-1))).toBeGreaterThan(0.25);
  });

  test('the goal is reached within the tolerance', async () => {
    const world = new World();
    const decisions = await world.decisions(
      world.film(2, (t) => ({ solids: [ball('red ball', 2, 0)], pose: yawPose([0.7 * t, 0, 0], 0) })),
      { target: 'red ball' },
    );
    expect([12, 19].map((i) => decisions[i].status)).toEqual(['ok', 'reached']);
  });
});

describe('an arm', () => {
  const BLOCK = box('blue box', 0.5, 0, [0.1, 0.2, 0.12]);
  const TABLE = [BLOCK, box('red cup', 0.75, -0.12, [0.06, 0.06, 0.1])];
  const ARM_TASK = { target: 'red cup', obstacle: 'blue box' };
  async function decideWithTool(solids, task, tool = [0.25, 0, 0.07]) {
    const world = new World({ mount: { position: [1.3, 0, 0.8], yaw: 180, pitch: 45 }, camera: pinhole(320, 240) });
    const shot = world.shoot(START_S, solids);
    shot.inputs.unshift(
      tfInput('base_link', 'shoulder', yawPose([0, 0, 0.4], 0)),
      tfInput('shoulder', 'tool', yawPose(minus(tool, [0, 0, 0.4]), 0), START_S),
    );
    return (await world.decisions([shot], task, { parameters: { 'robot.kind': 'arm', 'frames.tool': 'tool' } }))[0];
  }
  const approachOf = ({ goal }) => rotate(fromPose(goal), UP);

  test('it stops beside the target with the tool’s z towards it, and has reached when the tool is there', async () => {
    const decision = await decideWithTool(TABLE, ARM_TASK);
    expect(decision).toMatchObject({
      status: 'ok',
      side: 'right',
      image_side: 'left',
      route: { header: { frame_id: 'base_link' } },
    });
    expect(dot(approachOf(decision), unit(minus(TABLE[1].centre, goalOf(decision))))).toBeGreaterThan(0.98);
    const above = await decideWithTool(TABLE, { obstacle: 'blue box', side: 'above', standoff: 0.1 });
    expect(
      (await decideWithTool(TABLE, { obstacle: 'blue box', side: 'above', standoff: 0.1 }, goalOf(above))).status,
    ).toBe('reached');
  });

  test('it does not stop on the other side of a thin wall from its target', async () => {
    const { goal } = await decideWithTool([TABLE[1], box('fence', 0.675, 0, [0.005, 4, 0.09])], {
      target: 'red cup',
      standoff: 0.1,
    });
    expect(goal.position.x).toBeGreaterThan(0.7);
  });

  test('above is over the obstacle’s top, pointing down', async () => {
    const decision = await decideWithTool(TABLE, { obstacle: 'blue box', side: 'above' });
    expect(decision.side).toBe('above');
    expect(Math.hypot(...minus(goalOf(decision), [0.5, 0, 0.22]))).toBeLessThan(0.02);
    expect(approachOf(decision)[2]).toBeCloseTo(-1);
  });

  test('its own links in view are no obstacle', async () => {
    const gripper = { ...ball('gripper', 0.25, 0, 0.12), centre: [0.25, 0, 0.1] };
    expect((await decideWithTool([...TABLE, gripper], ARM_TASK)).vias).toHaveLength(
      (await decideWithTool(TABLE, ARM_TASK)).vias.length,
    );
    expect((await decideWithTool([...TABLE, gripper], { target: 'id:3' })).status).toBe('not_found');
  });

  test('it goes over what closes its side, and keeps the side', async () => {
    const decision = await decideWithTool([...TABLE, box('fence', 0.5, -2.15, [0.04, 4, 0.1])], ARM_TASK);
    expect(decision).toMatchObject({ status: 'ok', side: 'right' });
    expect(Math.max(...decision.vias.map(({ position }) => position.z))).toBeGreaterThan(0.15);
  });

  test('it is told where to put the target, with room for its size', async () => {
    const decision = await decideWithTool(TABLE, { ...ARM_TASK, side: 'left' });
    expect(decision.side).toBe('left');
    expect(distanceToPolygon(goalOf(decision), footprint(BLOCK))).toBeGreaterThan(0.05 + 0.04);
    expect(goalOf(decision)[1]).toBeGreaterThan(0.1);
    expect(Math.abs(goalOf(decision)[2] - 0.05)).toBeLessThan(0.01);
  });

  test('where the surface has not been seen, it says so, and blames no thing', async () => {
    const decision = await decideWithTool(TABLE, { ...ARM_TASK, side: 'left', standoff: 2 });
    expect(decision).toMatchObject({ status: 'blocked', detail: expect.stringContaining('No surface has been seen') });
  });
});

describe.skipIf(noShared)('the six simulated mounts, with side.source model', () => {
  async function decideMount(mount, answer) {
    const settings = settingsWith({ 'side.source': 'model' });
    const engine = new Engine(settings);
    engine.step({
      kind: 'seen',
      atNs: 0n,
      ...(await new Observer().observe(
        (await readFrameFolder(shared('simulated', mount), settings)).capture,
        settings,
      )),
    });
    return (
      await settle(engine, engine.step({ kind: 'task', atNs: 0n, task: taskWith(mountTruth(mount).task) }), answer, 0n)
    ).decision;
  }

  test.each(MOUNTS)(
    '%s: a model that is right about the picture gives the right side and a clear route',
    async (mount) => {
      const truth = mountTruth(mount);
      const decision = await decideMount(
        mount,
        scriptedModel(() => truth.things),
      );
      expect(decision).toMatchObject({ status: 'ok', side: truth.side, model_side: truth.side });
      expect(truth.gapOf(decision)).toBeGreaterThan(0.25);
    },
  );

  test.each(MOUNTS)('%s: no decision follows a model that always says left', async (mount) => {
    const naming = scriptedModel(() => mountTruth(mount).things);
    const toParts = (question) => (question.picture?.isTight ? say('Yes', 'No') : naming(question));
    const answer = (question) => (question.text?.includes('left or') ? say('Left', 'Right') : toParts(question));
    expect(await decideMount(mount, answer)).toMatchObject({ status: 'ambiguous', side: 'none', route: { poses: [] } });
  });
});
