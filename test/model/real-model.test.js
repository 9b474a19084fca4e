// The real SmolVLM-500M and SigLIP, and a real Ollama. `./run bench sides names` runs the full sets.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { pinhole } from '../../src/core/geometry/camera.ts';
import { distance } from '../../src/core/geometry/rigid.ts';
import { cacheFolder } from '../../src/model/hub.ts';
import { freePort, startServer } from '../../src/model/server.ts';
import { openOracle } from '../../src/runtime/answer.ts';
import { decodeColor } from '../../src/io/sensors/color.ts';
import { replayBag } from '../../sim/bags.ts';
import { tinyLlama } from '../support/checkpoints.js';
import { frameFolder, noShared, readJson, ROOT, scratch, scratchFile, shared, sidewise } from '../support/files.js';
import { rosGraph } from '../support/ros.js';
import { picturesIn } from '../../sim/scripted.ts';
import { bagTruth, frankaPairs, mountTruth, objectsIn, spreadOf } from '../../sim/truth.ts';
import { ball, box, FORWARD, settingsWith, START_S, World } from '../../sim/world.ts';

// With that set, the default would be its Ollama.
delete process.env.OLLAMA_HOST;

const model = openOracle(settingsWith({ 'model.timeout': 120 }).model, () => {}, console.error);
beforeAll(async () => expect((await sidewise(['model', 'fetch'])).code).toBe(0));
afterAll(() => model.close());

const ask = (folder, ...words) => sidewise(['ask', folder, '--json', ...words]);
const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
const TASK = { target: 'red ball', obstacle: 'blue box' };

describe('in a real Ollama', () => {
  let server;
  beforeAll(async () => {
    server = await startServer(new AbortController().signal);
    const { messages } = await sidewise(['model', 'fetch', '--json', '--set', `model.url=${server.url}`]);
    expect(messages.at(-1)).toEqual({ model: 'smolvlm-500m-instruct', place: server.url });
  });
  afterAll(() => server.stop());

  test.each(['ollama', 'chat-completions'])('the model chooses the side through the API %s', async (api) => {
    const settings = [`model.url=${server.url}`, `model.api=${api}`, 'side.source=model'];
    const words = ['--target', TASK.target, '--obstacle', TASK.obstacle, ...settings.flatMap((one) => ['--set', one])];
    const [decision] = (await ask(await frameFolder(SCENE), ...words)).messages;
    expect(decision).toMatchObject({ status: 'ok', side: 'left', side_reason: 'model' });
    expect(decision.confidence).toBeGreaterThan(0.7);
  });
});

test('the demo passes the box on the side that the camera sees mirrored, remembers the walker, and takes both steps', async () => {
  const folder = scratch();
  const { stdout } = await promisify(execFile)(join(ROOT, 'run'), ['demo', folder]);
  expect(stdout).toMatch(/~\/prompt .*moving left at 0\.\d m\/s.*ok: left of the cardboard box.*chosen by the model/s);
  expect(stdout).toMatch(/~\/goal +x [\d.]+, y 0\.\d+ in base_link.*reached: [^\n]*Step 2 of 2.*to spare/s);
  expect((await sharp(join(folder, 'demo.gif')).metadata()).pages).toBeGreaterThan(5);
});

test.each([
  ['SIGINT', 'embedded'],
  ['SIGTERM', 'embedded'],
  ['SIGINT', 'ollama'],
  ['SIGTERM', 'ollama'],
])('%s in mid-request, with %s, exits 0 within 2 s and leaves no child process', async (signal, api) => {
  const graph = rosGraph();
  await graph.tell('listen', { topics: ['prompt', 'objects'] });
  await graph.publishScene([box('blue box', 2, 0), ball('red ball', 3, 0.9)]);
  // Nothing listens there, so for Ollama the node starts one of its own.
  const node = graph.node(['-p', `model.api:=${api}`], { OLLAMA_HOST: `127.0.0.1:${await freePort()}` });
  await graph.next('objects');
  await graph.tell('task', { target: 'red ball', obstacle: 'blue box' });
  await graph.next('prompt', {}, { from: 0, timeout: 120_000 });
  await sleep(api === 'ollama' ? 2500 : 200);
  const processes = () =>
    execFileSync('ps', ['-eo', 'pid=,ppid=,pgid=,stat='])
      .toString()
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/));
  const children = processes().filter(([, parent]) => Number(parent) === node.child.pid);
  expect(children, 'the VLM and the encoder').toHaveLength(2);
  node.child.kill(signal);
  expect(await Promise.race([node.exited, sleep(2000, 'still running')])).toEqual([0, null]);
  await sleep(100);
  const ids = children.map(([pid]) => pid);
  const isLeft = ([pid, , group, state]) => (ids.includes(pid) || ids.includes(group)) && !state.startsWith('Z');
  expect(processes().filter(isLeft)).toEqual([]);
});

describe('on a rendered scene', () => {
  test('things are found, a dog is not, and a recording gives the same with no model', async () => {
    const folder = await frameFolder(SCENE);
    const replies = scratch();
    const tasks = scratchFile('tasks.json', JSON.stringify([TASK, { target: 'dog' }]));
    const { messages } = await ask(folder, '--tasks', tasks, '--record', replies);
    expect(messages).toMatchObject([{ status: 'ok', side: 'left' }, { status: 'not_found' }]);
    const offline = { SIDEWISE_CACHE: scratch(), HF_ENDPOINT: 'http://127.0.0.1:1' };
    expect(
      (await sidewise(['ask', folder, '--json', '--tasks', tasks, '--replies', replies], offline)).messages,
    ).toEqual(messages);
  });

  test.each(['embedded', 'ollama'])('with the hub out of reach, %s answers and leaves no stray file', async (api) => {
    const home = scratch();
    const temporary = scratch();
    const env = {
      HOME: home,
      XDG_CACHE_HOME: home,
      TMPDIR: temporary,
      SIDEWISE_CACHE: cacheFolder(),
      OLLAMA_MODELS: process.env.OLLAMA_MODELS ?? join(homedir(), '.ollama/models'),
      OLLAMA_HOST: `127.0.0.1:${await freePort()}`,
      HF_ENDPOINT: 'http://127.0.0.1:1',
      ORT_DISABLE_TELEMETRY: undefined,
    };
    const words = ['ask', await frameFolder(SCENE), '--json', '--target', 'red ball', '--obstacle', 'blue box'];
    const { messages } = await sidewise([...words, '--set', `model.api=${api}`], env);
    expect(messages).toMatchObject([{ status: 'ok', image_side: expect.stringMatching(/./) }]);
    expect(readdirSync(home)).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test.each([
    ['left', 0.6],
    ['right', -0.6],
  ])('for one picture, a ball that the memory sends to the %s gets that side from the model', async (side, leftMps) => {
    const world = new World();
    const shots = world.film(1.7, (seconds) => ({
      solids: [box('blue box', 2, 0, [0.3, 0.3, 0.12]), ball('red ball', 3.5, leftMps * (seconds - 1.5))],
    }));
    const parameters = { 'model.side_question': 'from-base' };
    const decisions = await world.decisions(shots, TASK, {
      answer: model.answer,
      parameters,
      taskFromS: START_S + 1.5,
    });
    expect(decisions.find(({ status }) => status === 'ok')).toMatchObject({ side, side_reason: 'model' });
  });

  test('a camera on its side finds the things and gives the right side', async () => {
    const world = new World({ mount: { ...FORWARD, roll: 90 }, camera: pinhole(640, 480) });
    expect(await world.decide(SCENE, TASK, { answer: model.answer })).toMatchObject({ status: 'ok', side: 'left' });
  });
});

describe.skipIf(noShared)('on the evaluation data', () => {
  test('a rolled camera gives the right side and a clear route', async () => {
    const mount = 'rolled';
    const { task, side, gapOf } = mountTruth(mount);
    const {
      code,
      messages: [decision],
    } = await ask(shared('simulated', mount), '--target', task.target, '--obstacle', task.obstacle);
    expect(code).toBe(0);
    expect(decision.side).toEqual(side);
    expect(gapOf(decision)).toBeGreaterThan(0.25);
  });

  test('the Franka table: the pairs, a dog, two viewpoints, and a place for the ketchup', async () => {
    const pairs = frankaPairs('00');
    const others = [
      { target: 'A dog' },
      ...['robot', 'camera'].map((viewpoint) => ({ obstacle: 'the red bowl', side: 'left', viewpoint })),
      { target: 'ketchup bottle', obstacle: 'Cheez-It box', side: 'right' },
    ];
    const tasks = scratchFile('tasks.jsonl', JSON.stringify([...others, ...pairs]));
    const { messages } = await ask(
      shared('real/franka-table/00'),
      '--robot',
      'arm',
      '--tasks',
      tasks,
      '--set',
      'side.source=geometry',
    );
    const [dog, forRobot, forCamera, place, ...sides] = messages;
    expect(dog.status).toBe('not_found');
    expect(sides.filter(({ side }) => side !== 'none').length).toBeGreaterThan(0.7 * pairs.length);
    expect(sides.filter(({ side, task }) => side !== 'none' && side !== task.id).length).toBeLessThanOrEqual(
      0.02 * pairs.length,
    );
    const fromObstacle = ({ goal, objects }) =>
      goal.position.y - objects.find(({ role }) => role === 'obstacle').pose.position.y;
    for (const decision of [forRobot, forCamera, place]) expect(decision.status, decision.detail).toBe('ok');
    expect(fromObstacle(forRobot)).toBeGreaterThan(0);
    expect(fromObstacle(forCamera)).toBeLessThan(0);
    expect(fromObstacle(place)).toBeLessThan(0);
    expect(place.clearance).toBeGreaterThan(0);
  });

  /** How far each named thing's box is from its labelled point, on the floor plan. */
  function missesOf(folder, objects) {
    const labels = readJson(join(folder, 'objects.json')).objects;
    return objects.map(({ label, pose: { position }, size }) => {
      const [x, y] = labels.find(({ name }) => name.toLowerCase() === label).point_m;
      return Math.max(0, Math.hypot(position.x - x, position.y - y) - Math.hypot(size.x, size.y) / 2);
    });
  }

  test('the lounge: a sofa against a wall is found, a dog is not, and a recording gives the same with no model', async () => {
    const folder = shared('real/rooms/lounge');
    const replies = scratch();
    const tasks = scratchFile(
      'tasks.json',
      JSON.stringify([{ target: 'sofa', obstacle: 'coffee table' }, { target: 'dog' }]),
    );
    const { messages } = await ask(folder, '--tasks', tasks, '--record', replies);
    expect(messages).toMatchObject([
      { status: 'ok', side: 'right' },
      { status: 'not_found', detail: expect.stringMatching(/closest/i) },
    ]);
    expect(
      missesOf(
        folder,
        messages[0].objects.filter(({ role }) => role),
      ),
    ).toEqual([0, 0]);
    const offline = { SIDEWISE_CACHE: scratch(), HF_ENDPOINT: 'http://127.0.0.1:1' };
    expect(
      (await sidewise(['ask', folder, '--json', '--tasks', tasks, '--replies', replies], offline)).messages,
    ).toEqual(messages);
  });

  test('the lounge: names in Chinese are told apart', async () => {
    const tasks = scratchFile('tasks.json', JSON.stringify(['沙发', '日历', '狗'].map((target) => ({ target }))));
    const folder = shared('real/rooms/lounge');
    const [sofa, calendar, dog] = (await ask(folder, '--tasks', tasks)).messages;
    const targetOf = ({ objects }, label) => ({ ...objects.find(({ role }) => role === 'target'), label });
    expect(Math.max(...missesOf(folder, [targetOf(sofa, 'sofa'), targetOf(calendar, 'calendar')]))).toBeLessThan(0.1);
    expect(dog.status).toBe('not_found');
  });

  test.each([
    ['lab-empty', 'go past the chair'],
    ['office-door', 'go to the door, passing left of the chair'],
  ])('%s: "%s" gets no route round the outside of the room', async (room, instruction) => {
    const { messages } = await ask(shared('real/rooms', room), '--instruction', instruction);
    expect(messages).toMatchObject([{ status: 'blocked', route: { poses: [] } }]);
  });

  test('of five people who stand together, each is found, in either order of tasks', async () => {
    const folder = shared('real/rooms/five-people');
    const tasks = readJson(join(folder, 'objects.json')).objects.map(({ name }) => ({ target: name }));
    const replies = scratch();
    const decide = async (order, ...flags) =>
      (await ask(folder, '--tasks', scratchFile('tasks.json', JSON.stringify(order)), ...flags)).messages;
    const targetsOf = (decisions) =>
      decisions.flatMap(({ objects }) => objects.filter(({ role }) => role === 'target'));

    const decisions = await decide(tasks, '--record', replies);
    const people = targetsOf(decisions);
    expect(people).toHaveLength(5);
    expect(Math.max(...missesOf(folder, people))).toBeLessThan(0.1);
    expect(Math.max(...people.flatMap(({ size }) => [size.x, size.y]))).toBeLessThan(1.2);

    const recorded = () => readFileSync(join(replies, 'replies.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
    const first = recorded();
    const reversed = targetsOf(await decide(tasks.toReversed(), '--replies', replies, '--record', replies));
    expect(reversed.toReversed().map(({ pose }) => pose)).toEqual(people.map(({ pose }) => pose));
    // The other order asks nothing new. Only the memory block differs, since it lists those who were named before.
    const questionsIn = (exchanges) =>
      new Set(exchanges.map(({ name, text, picture }) => [name, text, picture].join()));
    expect(questionsIn(recorded())).toEqual(questionsIn(first));
  });

  test('drive-past: one side, one goal, and at most eight pictures', async () => {
    const asked = [];

    const answer = (question) => (question.kind === 'model' && asked.push(question), model.answer(question));
    const { frames } = await replayBag(shared('bags/drive-past'), {
      task: { target: 'yellow duck', obstacle: 'blue box' },
      answer,
    });
    const decisions = frames.map(({ decision }) => decision);
    expect(new Set(decisions.map(({ side }) => side))).toEqual(new Set(['right']));
    expect(spreadOf(bagTruth('drive-past').goalsOf(decisions))).toBeLessThan(0.15);
    expect(picturesIn(asked)).toBeLessThanOrEqual(8);
  });

  test('rclpy publishes a Franka frame and gets a base-frame goal', async () => {
    const graph = rosGraph();
    const folder = shared('real/franka-table/00');
    const camera = readJson(join(folder, 'camera.json'));
    const color = await decodeColor({ format: 'png', data: readFileSync(join(folder, 'color.png')) });
    const depth = await sharp(join(folder, 'depth.png')).toColourspace('grey16').raw({ depth: 'ushort' }).toBuffer();
    await graph.tell('set', { every: 5 });
    await graph.tell('listen', { topics: ['goal', 'decision'] });
    await graph.publish(camera, camera.base_from_optical, { image: [color.data, 'rgb8'], depth: [depth, '16UC1'] });
    graph.node(['-p', 'robot.kind:=arm']);
    await graph.tell('task', { target: 'toy aeroplane', obstacle: 'Cheez-It box' });
    const decision = await graph.next('decision', { image_side: expect.stringMatching(/./) }, { timeout: 400_000 });
    // The camera faces the robot, so whatever the model says of the picture is turned round.
    const model_side = { left: 'right', right: 'left', closer: 'left', farther: 'right', unsure: '' }[
      decision.image_side
    ];
    expect(decision).toMatchObject({ status: 'ok', side: 'left', model_side });
    expect((await graph.next('goal')).header.frame_id).toBe('base_link');
    expect(Math.hypot(decision.goal.position.x - 0.787, decision.goal.position.y - 0.315)).toBeLessThan(0.35);
  });
});

test('an import takes the name of a model in Ollama only with --replace, and a failed one changes nothing', async () => {
  const store = scratch();
  const env = { OLLAMA_MODELS: store, OLLAMA_HOST: `127.0.0.1:${await freePort()}`, SIDEWISE_CACHE: scratch() };
  const importAs = (name, folder, ...words) => sidewise(['model', 'import', folder, '--model', name, ...words], env);
  const manifests = () =>
    globSync('manifests/*/*/*/*', { cwd: store }).map((path) => ({ path, ...readJson(join(store, path)) }));
  const weightsOf = ({ layers }) => join(store, 'blobs', layers[0].digest.replace(':', '-'));
  const mine = tinyLlama(1);
  const other = tinyLlama(2);
  const bare = tinyLlama(3, { hasTemplate: false });

  expect((await importAs('ours', mine)).code).toBe(0);
  const before = manifests();
  expect(before).toHaveLength(1);
  expect((await importAs('ours', mine)).code, 'the same model again').toBe(0);
  expect((await importAs('library/OURS:latest', other)).stderr).toMatch(/already exists.*--replace/);
  expect((await importAs('ours', bare, '--replace')).stderr).toMatch(/no chat template/);
  expect(manifests()).toEqual(before);
  expect(existsSync(weightsOf(before[0]))).toBe(true);

  expect((await importAs('ours', other, '--replace')).code).toBe(0);
  expect(manifests().map(({ path }) => path)).toEqual([before[0].path]);
  expect(existsSync(weightsOf(manifests()[0]))).toBe(true);
  expect(existsSync(weightsOf(before[0])), 'the old weights are freed').toBe(false);
});

test.skipIf(noShared)('synth names the things of a recording by itself', async () => {
  const out = join(scratch(), 'scenes');
  const flags = ['--from-bag', shared('bags/franka-realsense'), '--count', '1', '--set', 'robot.kind=arm'];
  expect((await sidewise(['synth', out, ...flags])).code).toBe(0);
  const { objects } = readJson(join(out, '0000/objects.json'));
  const bowl = objectsIn('real/franka-table/00').find(({ name }) => name === 'red bowl');
  expect(distance(objects.find(({ name }) => name.endsWith('bowl')).centre_m, bowl.surface_m)).toBeLessThan(0.06);
});
