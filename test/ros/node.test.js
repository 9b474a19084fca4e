// Real ROS 2, with a scripted model server: these tests are about topics and faults.
import { readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { tinySiglip } from '../support/checkpoints.js';
import { fakeOllama, questionIn } from '../support/fake-ollama.js';
import { depthPng, workerOf, scratchFile, sidewise } from '../support/files.js';
import { ROS_ENV, rosGraph, running, SCENE, TRANSITION } from '../support/ros.js';
import { released } from '../support/surface.js';
import { box, START_S, World } from '../../sim/world.ts';

const TASK = { target: 'red ball', obstacle: 'blue box' };
/** The encoder doubts a name with no colour, so there is no goal without the VLM. */
const DOUBTFUL_TASK = { target: 'ball', obstacle: 'blue box' };
const AS_PARAMETERS = ['-p', 'task.target:=red ball', '-p', 'task.obstacle:=blue box'];
const ACTION = { succeeded: 4, cancelled: 5, aborted: 6 };

const diagnosed = (graph, part, level, message) =>
  graph.next('/diagnostics', {
    status: expect.arrayContaining([
      expect.objectContaining({ name: expect.stringMatching(part), level, message: expect.stringMatching(message) }),
    ]),
  });

test('a best-effort camera and static TF from before the start give every output', async () => {
  const { graph } = await running([
    'goal',
    'fixed_goal',
    'route',
    'decision',
    'objects',
    'prompt',
    'markers',
    'debug_image',
    '/diagnostics',
    '/rosout',
  ]);
  await diagnosed(graph, 'inputs', 0, /coming/);
  await graph.tell('task', { id: 'one', ...TASK });
  const decision = await graph.next('decision', { status: 'ok', image_side: 'unsure' });
  expect(decision).toMatchObject({
    side: 'left',
    task: { id: 'one' },
    confidence: null,
    route: { header: { frame_id: 'odom' } },
  });
  const goal = await graph.next('goal');
  expect(goal).toMatchObject({ header: { frame_id: 'base_link' }, pose: decision.vias[0] ?? decision.goal });
  expect(Math.abs(goal.header.stamp.sec - Date.now() / 1000)).toBeLessThan(3);
  expect((await graph.next('route')).poses).toHaveLength(decision.vias.length + 1);
  expect((await graph.next('objects')).objects).toMatchObject([
    { label: 'blue box', role: 'obstacle' },
    { label: 'red ball', role: 'target' },
  ]);
  expect(new Set((await graph.next('markers')).markers.map(({ ns }) => ns))).toEqual(
    new Set(['', 'boxes', 'names', 'sides', 'route']),
  );
  expect(await graph.next('debug_image')).toMatchObject({ encoding: 'rgba8', width: 1120, data: 1120 * 556 * 4 });
  expect(graph.heard('prompt').at(-1).data).toMatch(/red ball: .* (left|right); (still|speed not known yet)/);
  expect(graph.heard('/rosout').map(({ msg }) => msg)).toContainEqual(expect.stringMatching(/^ok: .*"side":"left"/));
  expect(graph.heard('fixed_goal')).toMatchObject([{ header: { frame_id: 'odom' } }]);

  await graph.tell('task', {});
  await graph.next('decision', { status: 'idle' });
  await graph.expectSilence('goal', 'fixed_goal');
  expect(graph.heard('fixed_goal').slice(1)).toMatchObject([{ pose: { position: { x: 0, y: 0 } } }]);
});

test('a served model that was taught with the pose is asked as it was taught', async () => {
  const graph = rosGraph();
  const server = await fakeOllama({ offers: ['camera'], listed: { sidewise_side_question: 'from-base' } });
  await graph.tell('listen', { topics: ['decision'] });
  await graph.publishScene(SCENE);
  const served = [`model.url:=${server.url}`, 'model.api:=chat-completions', 'model.name:=served-vlm'];
  graph.node([...served.flatMap((word) => ['-p', word]), ...AS_PARAMETERS]);
  await graph.next('decision', { status: 'ok', image_side: 'left' });
  const sides = server.chats().filter((body) => questionIn(body).text.includes('to the left or'));
  expect(sides).toHaveLength(1);
  expect(questionIn(sides[0]).text).toContain('\nAs the robot sees it');
  expect(sides[0]).toHaveProperty('camera');
});

test('a sentence on ~/instruction is followed, every prompt has the memory block, and "stop" ends it', async () => {
  const { graph } = await running(['decision', 'prompt']);
  await graph.tell('instruction', { data: 'Please go round the blue box to the red ball.' });
  await graph.next('decision', { status: 'ok', image_side: 'unsure', task: expect.objectContaining(TASK) });
  const prompts = graph.heard('prompt').map(({ data }) => data);
  expect(prompts.join()).toMatch(/Is there a.*in this picture.*to the left or/s);
  expect(prompts.filter((text) => !/: [\d.]+ ahead, .*; (still|speed not known yet)/.test(text))).toEqual([]);
  await graph.tell('instruction', { data: 'Stop!' });
  await graph.next('decision', { status: 'idle' });
});

test('the grid shows free, occupied and unseen floor, and the markers show what blocks the way', async () => {
  const { graph } = await running(['grid', 'markers', 'decision'], [], [box('blue box', 2, 0.5, [0.5, 1, 1])]);
  const { header, info, data } = await graph.next('grid');
  const { resolution, origin, width, height } = info;
  const valueAt = (x, y) =>
    data[Math.floor((y - origin.position.y) / resolution) * width + Math.floor((x - origin.position.x) / resolution)];
  expect(header.frame_id).toBe('odom');
  expect(data).toHaveLength(width * height);
  expect(valueAt(2, -0.5)).toBe(0);
  expect(valueAt(1.75, 0.5)).toBe(100);
  expect(valueAt(2.6, 0.7)).toBe(-1);
  expect(valueAt(-1, 0)).toBe(-1);

  await graph.tell('parameter', { name: 'task.destination', value: '1.8,0.5,odom' });
  await graph.next('decision', { status: 'blocked' });
  const { markers } = await graph.next('markers', {
    markers: expect.arrayContaining([expect.objectContaining({ ns: 'blockers' })]),
  });
  const { x, y } = markers.find(({ ns }) => ns === 'blockers').pose.position;
  expect(Math.hypot(x - 1.8, y - 0.5)).toBeLessThan(0.6);
});

test('an input that never arrives, and a publisher that cannot be heard, are named', async () => {
  const { graph, node } = await running(['decision', '/diagnostics'], AS_PARAMETERS, null);
  await diagnosed(graph, 'inputs', 2, `${graph.namespace}/image, which has 0 publishers`);
  expect(await graph.next('decision')).toMatchObject({
    status: 'no_input',
    detail: expect.stringMatching(/0 publishers/),
  });
  await graph.tell('static', { parent: 'base_link', child: 'optical', pose: IDENTITY, volatile: true });
  await vi.waitFor(() => expect(node.log).toMatch(/tf_static volatile.*durability/), 20_000);
});

test('the camera, TF and the model server each stop and come back, and no goal goes out meanwhile', async () => {
  const { graph, server, node } = await running(['goal', 'decision', '/diagnostics'], ['-p', 'input.timeout:=1.5']);
  await diagnosed(graph, 'inputs', 0, /coming/);
  server.stop();
  await graph.tell('task', DOUBTFUL_TASK);
  await graph.next('decision', { status: 'model_unavailable' });
  await diagnosed(graph, 'model', 2, /model server/);
  expect(graph.heard('goal')).toEqual([]);
  await server.start();
  await graph.next('goal');

  await graph.tell('set', { every: 6 });
  await diagnosed(graph, 'inputs', 1, /slowed/);
  for (const [input, status, part] of [
    ['camera', 'stale_input', 'inputs'],
    ['tf', 'no_transform', 'tf'],
  ]) {
    await graph.tell('set', { [input]: false, every: 1 });
    await graph.next('decision', { status });
    await diagnosed(graph, part, 2, /./);
    await graph.expectSilence('goal');
    await graph.tell('set', { [input]: true });
    await graph.next('goal');
    await vi.waitFor(() => expect(node.log).toContain(`The problem with the ${part} has cleared.`), 20_000);
  }
});

test('the action: decision only, pre-emption, cancel, timeout, a bad task and arrival', async () => {
  const { graph } = await running(['goal', 'decision']);
  async function resultOf(...commands) {
    const from = graph.heard('result').length;
    for (const command of commands) await (typeof command === 'function' ? command() : graph.tell(...command));
    const {
      status,
      result: { decision },
    } = await graph.next('result', {}, { from });
    return { action: status, status: decision.status, hasRoute: decision.route.poses.length > 0 };
  }
  const follow = (fields) => ['follow', { task: TASK, ...fields }];
  const underway = () => graph.next('feedback', { status: 'ok' });

  expect(await resultOf(follow({ stop_at_decision: true }))).toEqual({
    action: ACTION.succeeded,
    status: 'ok',
    hasRoute: true,
  });
  expect(graph.heard('goal')).toEqual([]);
  expect(await resultOf(follow(), underway, follow())).toEqual({
    action: ACTION.aborted,
    status: 'preempted',
    hasRoute: false,
  });
  expect(await resultOf(underway, ['cancel'])).toEqual({
    action: ACTION.cancelled,
    status: 'cancelled',
    hasRoute: false,
  });
  await graph.expectSilence('goal');
  expect(await resultOf(follow(), underway, ['task', TASK])).toEqual({
    action: ACTION.aborted,
    status: 'preempted',
    hasRoute: false,
  });
  expect(await resultOf(follow({ timeout: 0.5 }))).toEqual({
    action: ACTION.aborted,
    status: 'timeout',
    hasRoute: false,
  });
  expect(await resultOf(follow({ task: { side: 'left' } }))).toEqual({
    action: ACTION.aborted,
    status: 'bad_task',
    hasRoute: false,
  });
  expect(await resultOf(follow({ task: { obstacle: 'blue box', side: 'front', standoff: 1.4 } }))).toEqual({
    action: ACTION.succeeded,
    status: 'reached',
    hasRoute: true,
  });
});

test('a task that pre-empts an action and has a goal at once sends the planner no stop in between', async () => {
  const { graph } = await running(['decision', 'fixed_goal']);
  await graph.next('decision');
  await graph.tell('follow', { task: TASK });
  const { objects } = await graph.next('feedback', { status: 'ok' });
  // A name is looked for again by each task, so only an id gives a goal at once.
  await graph.tell('task', { obstacle: `id:${objects.find(({ role }) => role === 'obstacle').id}`, side: 'right' });
  await vi.waitFor(() => expect(graph.heard('fixed_goal').at(-1).pose.position.y).toBeLessThan(-0.2), 30_000);
  const ranges = graph.heard('fixed_goal').map(({ pose: { position } }) => Math.hypot(position.x, position.y));
  expect(Math.min(...ranges)).toBeGreaterThan(0.5);
});

test('parameters reach a named, namespaced node; a bad one is refused with a reason, at start and later', async () => {
  const graph = rosGraph();
  const server = await fakeOllama();
  const file = scratchFile(
    'p.yaml',
    `${graph.namespace}/sidewise: {ros__parameters: {robot.radius: 1, model.url: "${server.url}"}}\nother: {ros__parameters: {ids: [1]}}`,
  );
  const bad = graph.node(['-p', 'robot.raduis:=1', '-p', 'goal.rate:=0']);
  expect((await bad.exited)[0]).toBe(2);
  expect(bad.log.trim().split('\n')).toEqual([expect.stringMatching(/robot.radius.*goal.rate/)]);

  await graph.tell('listen', { topics: ['decision'] });
  await graph.publishScene(SCENE);
  graph.node(['-r', '__node:=sidewise', '--params-file', file]);
  const set = (name, value) => graph.tell('parameter', { name, value });
  expect(await set('robot.radius', -1.5)).toEqual({
    successful: false,
    reason: expect.stringMatching(/robot.radius must be a number from 0 to 5/),
  });
  expect(await set('robot.kind', 'arm')).toEqual({
    successful: false,
    reason: expect.stringMatching(/only at start-up/),
  });
  expect(await set('robot.radios', 1)).toEqual({ successful: false, reason: expect.stringMatching(/did you mean/) });
  expect((await set('robot.radius')).double_value).toBe(1);
  for (const change of [
    ['robot.radius', 0],
    ['goal.rate', 5],
    ['task.target', 'red ball'],
  ])
    expect((await set(...change)).successful).toBe(true);
  await graph.next('decision', { status: 'ok' });
});

test('the lifecycle survives illegal requests, and deactivating in mid-request cancels it and ends all output', async () => {
  const { graph, server } = await running(
    ['goal', 'decision', 'objects'],
    ['-p', 'autostart:=false', ...AS_PARAMETERS],
  );
  const go = (name) => graph.tell('transition', { number: TRANSITION[name] ?? 99 });
  server.chat = () => {};
  expect(await go('activate')).toEqual([false, 'unconfigured']);
  expect(await go('nonsense')).toEqual([false, 'unconfigured']);
  expect(await graph.tell('follow', { task: TASK })).toBe(false);
  expect(graph.heard('decision')).toEqual([]);
  expect(await go('configure')).toEqual([true, 'inactive']);
  expect(await go('activate')).toEqual([true, 'active']);
  await vi.waitFor(() => expect(server.chats()).toHaveLength(1), 20_000);
  expect(await go('deactivate')).toEqual([true, 'inactive']);
  await graph.expectSilence('goal', 'decision', 'objects');
  expect(server.abandoned).toBe(1);
  expect(graph.heard('decision').at(-1).status).toBe('cancelled');
  server.chat = undefined;
  await go('activate');
  await graph.next('goal');
});

test('a node that is stopped leaves no goal standing', async () => {
  const { graph, node } = await running(['fixed_goal', 'route', 'goal'], AS_PARAMETERS);
  await graph.next('goal');
  await sleep(1000);
  node.child.kill('SIGTERM');
  expect(await node.exited).toEqual([0, null]);
  await vi.waitFor(() => {
    expect(graph.heard('route').at(-1).poses).toEqual([]);
    expect(graph.heard('fixed_goal').at(-1).pose.position.x).toBe(0);
  }, 5000);
});

test('no stop goes to ~/fixed_goal while TF is out, and then it is where the robot has got to', async () => {
  const { graph } = await running(['fixed_goal', 'goal', 'decision'], AS_PARAMETERS);
  await graph.next('goal');
  await graph.tell('set', { tf: false, camera: false, x: 0.4 });
  await graph.next('decision', { status: expect.stringMatching(/no_transform|stale_input/) });
  await graph.expectSilence('fixed_goal');
  const from = graph.heard('fixed_goal').length;
  expect(graph.heard('fixed_goal').at(-1).pose.position.x).toBeGreaterThan(1);
  await graph.tell('set', { tf: true });
  expect((await graph.next('fixed_goal', {}, { from })).pose.position.x).toBeCloseTo(0.4);
});

test('a stop or a cancel ends a task while the model is still loading, and the last one sent wins', async () => {
  const graph = rosGraph();
  const slow = createServer(() => {});
  await once(slow.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => slow.close().closeAllConnections());
  await graph.tell('listen', { topics: ['decision'] });
  await graph.publishScene(SCENE);
  const url = `http://127.0.0.1:${slow.address().port}`;
  const node = graph.node(['-p', `model.url:=${url}`, '-p', 'goal.rate:=0.1', ...AS_PARAMETERS]);
  await graph.tell('instruction', { data: 'stop' });
  await graph.next('decision', { status: 'idle' }, { from: 0 });

  await graph.tell('follow', { task: TASK });
  await graph.next('decision', { status: 'thinking' });
  await graph.tell('cancel');
  expect((await graph.next('result', {}, { from: 0 })).result.decision.status).toBe('cancelled');

  // Both messages wait for the node, as they do while it starts.
  node.child.kill('SIGSTOP');
  await graph.tell('instruction', { data: 'go 1 m ahead' });
  await sleep(100);
  await graph.tell('task', { id: 'the stop' });
  await sleep(300);
  node.child.kill('SIGCONT');
  await graph.next('decision', { task: expect.objectContaining({ id: 'the stop' }) }, { from: 0 });
  await sleep(1000);
  expect(graph.heard('decision').at(-1)).toMatchObject({ status: 'idle', task: { id: 'the stop' } });
});

test('simulated time starts with a best-effort /clock, and diagnostics run before it', async () => {
  const { graph } = await running(['goal', '/diagnostics'], ['-p', 'use_sim_time:=true', ...AS_PARAMETERS]);
  await diagnosed(graph, 'output', 2, /\/clock/);
  await graph.tell('set', { simulated: true });
  const first = await graph.next('goal');
  await sleep(1200);
  expect(first.header.stamp.sec).toBeGreaterThanOrEqual(100);
  expect(first.header.stamp.sec).toBeLessThan(1000);
  expect(graph.heard('goal').at(-1).header.stamp.sec).toBeGreaterThan(first.header.stamp.sec);
});

test('compressed topics and a camera with no robot work live, and doctor finds them', async () => {
  const graph = rosGraph();
  const { url } = await fakeOllama();
  const world = new World();
  const { info, color, depth } = world.shoot(START_S, SCENE);
  const png = await depthPng(
    Uint16Array.from(new Float32Array(depth.data.buffer), (metres) => metres * 1000),
    160,
    120,
  );
  await graph.tell('listen', { topics: ['decision'] });
  await graph.publish(info, world.baseFromOptical, {
    'image/compressed': [
      await sharp(color.data, { raw: { width: 160, height: 120, channels: 3 } })
        .jpeg()
        .toBuffer(),
      'jpeg',
    ],
    'depth/compressedDepth': [Buffer.concat([Buffer.alloc(12), png]), '16UC1; compressedDepth png'],
  });
  const { code, stdout } = await sidewise(
    [
      'doctor',
      '--seconds',
      '3',
      '--tf',
      `${graph.namespace}/tf`,
      '--image',
      `${graph.namespace}/image`,
      '--set',
      `model.url=${url}`,
    ],
    ROS_ENV,
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(/best effort.*Level within.*depth:=\S+\/depth\/compressedDepth/s);

  graph.node([
    '-r',
    'image:=image/compressed',
    '-r',
    'depth:=depth/compressedDepth',
    '-p',
    'frames.base:=auto',
    '-p',
    `model.url:=${url}`,
    ...AS_PARAMETERS,
  ]);
  expect(await graph.next('decision', { status: 'ok' })).toMatchObject({
    side: 'left',
    header: { frame_id: 'sidewise_base' },
  });
});

test('the topics and services are those in test/released/topics.txt', async () => {
  const { graph } = await running(['decision']);
  await graph.next('decision');
  // Those of ROS itself differ between its releases, and nav2_msgs and vision_msgs are optional.
  const isOurs = (line) => !/rcl_interfaces|type_description|nav2_msgs|vision_msgs/.test(line);
  await vi.waitFor(
    async () =>
      expect((await graph.tell('endpoints')).filter(isOurs).sort()).toEqual(
        readFileSync(released('topics.txt'), 'utf8').trim().split('\n'),
      ),
    { timeout: 10_000, interval: 500 },
  );
});

test('a node in the graph cannot send the key or the pictures elsewhere, and no secret is published', async () => {
  const key = 'sk-live/4f9TqLm2Zx8Wc7Rb';
  const graph = rosGraph();
  const [first, second] = await Promise.all([fakeOllama(), fakeOllama()]);
  first.chat = (response) => response.writeHead(500).end(`{"error": "bad key ${key.replace('/', '\\/')}"}`);
  await graph.tell('listen', { topics: ['decision', '/rosout', '/diagnostics'] });
  await graph.publishScene(SCENE);
  const words = ['model.url:=http://bob:hunter2@127.0.0.1:1', `model.url:=${first.url}`];
  const node = graph.node([...words.flatMap((word) => ['-p', word]), ...AS_PARAMETERS], { SIDEWISE_API_KEY: key });
  await graph.next('decision', { detail: expect.stringContaining('bad key ***') });

  const set = (name, value) => graph.tell('parameter', { name, value });
  expect((await set('model.url', 'http://elsewhere.invalid')).reason).toMatch(/another machine only at start-up/);
  expect((await set('model.url', `${second.url}/?key=hunter2`)).reason).toMatch(/no user, password or query/);
  expect((await set('model.record', 'anywhere')).reason).toMatch(/only at start-up/);
  expect((await set('model.url', second.url)).successful).toBe(true);
  await graph.next('decision', { status: 'ok' });
  expect(first.requests.at(-1).headers.authorization).toBe(`Bearer ${key}`);
  expect(second.requests.filter(({ headers }) => headers.authorization)).toEqual([]);

  const published = JSON.stringify(['decision', '/rosout', '/diagnostics'].map(graph.heard));
  expect(node.log).toContain('http://***@127.0.0.1:1');
  expect(published + node.log).not.toMatch(/hunter2|4f9TqLm2/);
});

test('an encoder that is killed is an error in the diagnostics until it has been started again', async () => {
  const source = tinySiglip();
  const { graph, node } = await running(['/diagnostics'], ['-p', `model.encoder:=${source}`]);
  await diagnosed(graph, 'model', 0, /No request has failed/);
  // The first worker only converts, and is then replaced.
  const killing = setInterval(() => {
    const workerId = workerOf(node.child.pid, source);
    if (workerId) spawnSync('kill', ['-KILL', String(workerId)]);
  }, 300);
  await diagnosed(graph, 'model', 2, /encoder.*SIGKILL/).finally(() => clearInterval(killing));
  await diagnosed(graph, 'model', 0, /No request has failed/);
});
