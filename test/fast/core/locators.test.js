// Finding things by boxes, by colour, and with no depth.
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { BOX_FORMATS } from '../../../src/core/contracts/profile.ts';
import { Engine } from '../../../src/core/engine.ts';
import { renderPicture } from '../../../src/io/drawing/model-picture.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { distance, fromXyz, yawPose } from '../../../src/core/geometry/rigid.ts';
import { askBoxes } from '../../../src/core/prompts/box-question.ts';
import { settle } from '../../../src/runtime/answer.ts';
import { readFrameFolder } from '../../../src/io/frame-folder.ts';
import { eventOf, Observer } from '../../../src/runtime/observer.ts';
import { noShared, readJson, shared } from '../../support/files.js';
import { picturesIn, say, doubtfulEncoder, scriptedModel } from '../../../sim/scripted.ts';
import { MOUNTS, mountTruth } from '../../../sim/truth.ts';
import { ball, box, settingsWith, START_S, taskWith, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0, [0.5, 0.7, 0.3]);
const SCENE = [BOX, ball('red ball', 3.2, 0.9, 0.5)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const BOXES = { 'model.name': 'qwen3-vl' };
const FLOOR = { ...BOXES, 'depth.source': 'floor' };
const FACING = { position: [5.5, 0, 2], yaw: 180, pitch: 30 };
const centreOf = ({ objects }, role) => fromXyz(objects.find((object) => object.role === role).pose.position);

test.each([
  ['HuggingFaceTB/SmolVLM-500M-Instruct', 'embedding', 'xyxy_1000'],
  ['qwen2.5vl:3b', 'boxes', 'xyxy_pixels'],
  ['Qwen/Qwen2.5-VL-7B-Instruct', 'boxes', 'xyxy_pixels'],
  ['qwen3.5:2b', 'boxes', 'xyxy_1000'],
  ['gemma3:4b', 'embedding', 'yxyx_1000'],
  ['gemma4:e4b', 'boxes', 'yxyx_1000'],
  ['LiquidAI/LFM2.5-VL-450M', 'boxes', 'xyxy_1'],
  ['medgemma-4b-it', 'embedding', 'xyxy_1000'],
  ['llava', 'embedding', 'xyxy_1000'],
])('%s uses %s', (name, locator, boxFormat) =>
  expect(settingsWith({ 'model.name': name }).model.profile).toMatchObject({ locator, boxFormat }),
);

test('a profile can be built in the parameters', () => {
  const given = {
    'model.name': 'ours',
    'model.profile': 'gemma4',
    'model.box_format': 'xyxy_1',
    'model.picture_size': 600,
  };
  expect(settingsWith(given).model.profile).toMatchObject({
    locator: 'boxes',
    boxKey: 'box_2d',
    boxFormat: 'xyxy_1',
    picture: { sizePx: 600, gridPx: 48 },
  });
});

describe.each(BOX_FORMATS)('a box in %s', (format) => {
  const TRUE_BOX = [410, 90, 530, 170];
  const image = { width: 640, height: 360, data: new Uint8Array(640 * 360 * 3) };
  for (let row = TRUE_BOX[1]; row < TRUE_BOX[3]; row++)
    image.data.fill(255, (row * 640 + TRUE_BOX[0]) * 3, (row * 640 + TRUE_BOX[2]) * 3);

  test.each([
    [0, 'qwen2.5-vl'],
    [1, 'lfm2.5-vl'],
    [2, 'qwen2.5-vl'],
    [-1, 'smolvlm'],
  ])('lands within 2 pixels after %i quarter turns, in a picture for %s', async (quarters, family) => {
    const { profile } = settingsWith({ 'model.profile': family, 'model.box_format': format }).model;
    const inquiry = askBoxes({ names: ['card'], image, turnRad: (quarters * Math.PI) / 2, context: '', profile });
    // The box is read off the very picture that would be sent.
    const { data, info } = await sharp(await renderPicture(inquiry.next().value.picture))
      .greyscale()
      .raw()
      .toBuffer({ resolveWithObject: true });
    const first = data.findIndex((level) => level > 190);
    const last = data.findLastIndex((level) => level > 190);
    const row = data.subarray(info.width * Math.floor((first + last) / 2 / info.width)).subarray(0, info.width);
    const pixels = [
      row.findIndex((level) => level > 190),
      Math.floor(first / info.width),
      row.findLastIndex((level) => level > 190) + 1,
      Math.floor(last / info.width) + 1,
    ];
    const [order, scale] = format.split('_');
    const [x0, y0, x1, y1] = pixels.map((px, i) =>
      scale === 'pixels' ? px : (Math.round((1000 * px) / (i % 2 ? info.height : info.width)) * scale) / 1000,
    );
    const { value } = inquiry.next(
      say(
        JSON.stringify([{ label: 'Card', [profile.boxKey]: order === 'xyxy' ? [x0, y0, x1, y1] : [y0, x0, y1, x1] }]),
      ),
    );
    expect(Math.max(...value.get('card')[0].box.map((edge, i) => Math.abs(edge - TRUE_BOX[i])))).toBeLessThanOrEqual(2);
  });
});

describe('boxes with depth', () => {
  const decide = (solids, world = new World()) => world.decide(solids, TASK, { parameters: BOXES });

  test('one request finds both things', async () => {
    const world = new World();
    expect(await decide(SCENE, world)).toMatchObject({ status: 'ok', side: 'left', model_side: 'left' });
    expect(world.model.asked.filter(({ schema }) => schema)).toHaveLength(1);
    expect(picturesIn(world.model.asked)).toBe(1);
  });

  test('a name that is not found is not looked for again until something new appears', async () => {
    const world = new World();
    const decisions = await world.decisions(
      world.film(1, (t) => ({ solids: t < 0.5 ? [BOX] : SCENE })),
      TASK,
      { parameters: BOXES },
    );
    expect(decisions[4].status).toBe('not_found');
    expect(decisions[9].status).toBe('ok');
    expect(world.model.asked.filter(({ schema }) => schema)).toHaveLength(2);
  });

  test('things that touch are cut apart', async () => {
    const decision = await decide([box('blue box', 2, 0), box('red ball', 2, -0.45, [0.4, 0.4, 0.4])]);
    expect(decision.side).toBe('right');
    expect(Math.round(centreOf(decision, 'target')[1] * 10)).toBeCloseTo(-4.5, -0.5);
  });

  test('two of a kind are ambiguous', async () =>
    expect(await decide([...SCENE, ball('red ball', 3, -1.2)])).toMatchObject({
      status: 'ambiguous',
      objects: [{ role: 'candidate' }, { role: 'candidate' }],
    }));
});

describe.each([
  ['embedding', {}],
  ['boxes', BOXES],
])('with %s', (_, parameters) => {
  test('a flat thing is found, and loses its goal when it is taken away', async () => {
    const world = new World({ camera: pinhole(320, 240) });
    const mat = box('red mat', 1.8, 0.3, [0.4, 0.4, 0.003]);
    const shots = [0, 2.1, 4.2].map((t) => world.shoot(START_S + t, t < 4 ? [mat] : []));
    const decisions = await world.decisions(shots, { target: 'red mat' }, { parameters });
    expect(decisions.map(({ status }) => status)).toEqual(['ok', 'ok', 'not_found']);
    expect(planarDistance(centreOf(decisions[0], 'target'), mat.centre)).toBeLessThan(0.1);
  });

  test('a target with no depth gets a route past the obstacle on its side, and its own once it has depth', async () => {
    const world = new World();
    const shots = [...world.film(0.6, () => ({ solids: [BOX, ball('red ball', 4.2, -1.2, 0.6)] }))];
    const { depth, things } = shots[0];
    const [x0, y0, x1, y1] = things[1].box;
    for (let row = y0; row < y1; row++)
      new Float32Array(depth.data.buffer).fill(0, row * depth.width + x0, row * depth.width + x1);
    const decisions = await world.decisions(shots, TASK, { parameters });
    expect(decisions[0]).toMatchObject({
      status: 'ok',
      side: 'right',
      model_side: 'right',
      detail: expect.stringMatching(/just past/),
    });
    expect(decisions[0].goal.position.x).toBeLessThan(3);
    expect(decisions[0].vias[0].position.y).toBeLessThan(-0.5);
    expect(decisions.at(-1).goal.position.x).toBeGreaterThan(3);
  });

  test.each([
    ['looks ahead', undefined, 'left'],
    ['faces the robot', FACING, 'right'],
    ['faces the robot, and looks past it', { position: [5, 0, 1], yaw: 180, pitch: 8 }, 'right'],
  ])('a camera without depth that %s gives the side, and no goal', async (__, mount, image_side) => {
    const decide = (task) =>
      new World({ mount }).decide(SCENE, task, { parameters: { ...parameters, 'depth.source': 'none' } });
    const decision = await decide(TASK);
    expect(decision).toMatchObject({ status: 'no_depth', side: 'left', image_side, route: { poses: [] } });
    expect(decision.side_direction.y).toBeGreaterThan(0.95);
    expect(await decide({ ...TASK, target: 'dog' })).toMatchObject({ status: 'not_found', side: 'none' });
  });
});

test('a thing that is held by a gripper at the edge of the picture is found without the gripper', async () => {
  const world = new World({ mount: { position: [1.3, 0, 0.6], yaw: 180, pitch: 35 }, camera: pinhole(320, 240) });
  const held = { ...box('red carton', 0, 0, [0.08, 0.12, 0.12]), centre: [0.6, 0, 0.25] };
  const gripper = { ...box('blue gripper', 0, 0, [0.08, 0.08, 0.5]), centre: [0.6, 0, 0.56] };
  const parameters = { 'robot.kind': 'arm' };
  const { objects } = await world.decide([held, gripper], { target: 'red carton' }, { parameters });
  const { pose, size } = objects.find(({ role }) => role === 'target');
  expect(distance(fromXyz(pose.position), held.centre)).toBeLessThan(0.04);
  expect(size.z).toBeLessThan(0.16);
});

test.skipIf(noShared)('a thing in a gripper that reaches into the picture can be named', async () => {
  const folder = shared('real/franka-table/01');
  const settings = settingsWith({ 'robot.kind': 'arm' });
  const things = readJson(`${folder}/objects.json`).objects.map(({ name, box_xyxy }) => ({ name, box: box_xyxy }));
  const engine = new Engine(settings);
  engine.step({
    ...eventOf(await new Observer().observe((await readFrameFolder(folder, settings)).capture, settings)),
    atNs: 0n,
  });
  const task = taskWith({ target: 'granola box' });
  const { decision } = await settle(
    engine,
    engine.step({ kind: 'task', atNs: 0n, task }),
    scriptedModel(() => things),
    0n,
  );
  expect(centreOf(decision, 'target')[2]).toBeGreaterThan(0.2);
});

test('a doubtful look-alike without the named colour is not taken, whatever the model says', async () => {
  const world = new World({ encoder: doubtfulEncoder() });
  const answer = (question) => (question.kind === 'model' ? say('Yes', 'No') : world.model(question));
  const decide = (target) => world.decide([box('white robot', 2, 0)], { target }, { answer });
  expect(await decide('box')).toMatchObject({ status: 'ok' });
  expect(await decide('blue box')).toMatchObject({ status: 'not_found', objects: [] });
});

test('a camera with no calibration can be given a field of view', async () => {
  const world = new World();
  const shot = world.shoot(START_S, SCENE);
  const [calibrated] = await world.decisions([shot], TASK, { parameters: FLOOR });
  shot.inputs = shot.inputs.filter(({ kind }) => kind !== 'info');
  expect((await world.decisions([shot], TASK, { parameters: FLOOR }))[0].detail).toMatch(/input.field_of_view/);
  expect((await world.decisions([shot], TASK, { parameters: { ...FLOOR, 'input.field_of_view': 70 } }))[0]).toEqual(
    calibrated,
  );
});

test('things placed by the floor are looked at again: one that moves is followed, and one that goes takes the goal', async () => {
  const world = new World({ camera: pinhole(320, 240) });
  const solidsAt = (t) => [BOX, ...(t < 4 ? [ball('red ball', 3.2, t < 2 ? 0.9 : 1.4, 0.5)] : [])];
  const shots = [0, 1, 2.1, 4.2].map((t) => world.shoot(START_S + t, solidsAt(t), yawPose([t / 20, 0, 0], 0)));
  const decisions = await world.decisions(shots, TASK, { parameters: FLOOR });
  expect(decisions.slice(0, 3).map((decision) => centreOf(decision, 'target')[1])).toEqual(
    [0.9, 0.9, 1.4].map((y) => expect.closeTo(y, 0.5)),
  );
  expect(decisions[3].status).toBe('not_found');
});

test.skipIf(noShared).each(MOUNTS)(
  '%s: true boxes and no depth give the side, and places within 15 percent of their range',
  async (mount) => {
    const { task, side, things, gapOf } = mountTruth(mount);
    const settings = settingsWith(FLOOR);
    const engine = new Engine(settings);
    const { capture } = await readFrameFolder(shared('simulated', mount), settings);
    engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });
    const { decision } = await settle(
      engine,
      engine.step({ kind: 'task', atNs: 0n, task: taskWith(task) }),
      scriptedModel(() => things),
      0n,
    );
    expect(decision.status).toBe('ok');
    expect(decision.side).toEqual(side);
    expect(decision.objects).toHaveLength(2);
    expect(gapOf(decision)).toBeGreaterThan(0.25);
    for (const { label, pose, position_error } of decision.objects) {
      const { centre } = things.find(({ name }) => name === label);
      const offM = planarDistance(fromXyz(pose.position), centre);
      expect(offM).toBeLessThan(Math.min(position_error, 0.15 * Math.hypot(centre[0], centre[1])));
    }
  },
);

test.each([
  ['the wall behind it', []],
  ['a thing in front of it', [box('blue box', 1.3, 0.1, [0.15, 0.15, 0.4])]],
])('a drawn box round a thing with no depth is not put on %s', async (_, others) => {
  const world = new World();
  const shot = world.shoot(START_S, [ball('red ball', 3, 0, 0.9), box('wall', 5, 0, [0.1, 6, 2]), ...others]);
  const depthM = new Float32Array(shot.depth.data.buffer);
  for (const pixel of depthM.keys()) if (shot.things[0].shows(pixel)) depthM[pixel] = 0;
  const [decision] = await world.decisions(
    [shot],
    { target: 'red ball' },
    { parameters: { 'model.locator': 'boxes' } },
  );
  expect(decision).toMatchObject({ status: 'no_depth', route: { poses: [] } });
});
