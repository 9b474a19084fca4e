// What the node sends to Nav2 and how it takes the replies, with an rclpy peer in Nav2's place.
import { getPriority } from 'node:os';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratchFile } from '../support/files.js';
import { prefixOf, withNav2Messages } from '../support/interfaces.js';
import { rosGraph, SCENE, TRANSITION } from '../support/ros.js';

const TASK = { target: 'red ball', obstacle: 'blue box' };
const STATUS = { executing: 2, succeeded: 4, aborted: 6 };
const CLOSED = { data: expect.arrayContaining([100]) };
const OPEN = { data: expect.not.arrayContaining([100]) };
const blocked = (detail) => ({ status: 'blocked', detail: expect.stringMatching(detail) });

let env;
beforeAll(() => void (env = withNav2Messages()), 600_000);

async function beside(mode, parts, words = []) {
  const graph = rosGraph({ env, peer: 'nav2_peer.py' });
  const server = await fakeOllama();
  await graph.tell('listen', { topics: ['decision', 'goal', 'fixed_goal'] });
  for (const part of parts) await graph.tell(part);
  await graph.publishScene(SCENE);
  const start = (more = [], nodeEnv = {}) =>
    graph.node(['-p', `model.url:=${server.url}`, '-p', `nav2.mode:=${mode}`, ...more], nodeEnv);
  const node = start(words);
  await graph.next('decision', { status: 'idle' }, { timeout: 90_000 });
  if (parts.includes('filter')) await graph.next('keepout', OPEN, { from: 0 });
  return { graph, node, start };
}

const valueAt = ({ info: { origin, resolution, width }, data }, x, y) =>
  data[Math.floor((y - origin.position.y) / resolution) * width + Math.floor((x - origin.position.x) / resolution)];

/** Waits until the newest message has this shape. */
const settles = (graph, topic, shape) =>
  vi.waitFor(() => expect(graph.heard(topic).at(-1)).toEqual(expect.objectContaining(shape)), 30_000);

const untilEnded = (graph, ...ends) => vi.waitFor(() => expect(graph.heard('ended')).toEqual(ends), 30_000);

async function driving(words) {
  const { graph, node, start } = await beside('drive', ['filter', 'navigator'], words);
  await graph.tell('task', TASK);
  return { graph, node, start, goal: await graph.next('navigate', {}, { from: 0 }) };
}

test('the mask closes only the other side, has the costmap’s size, and is cleared on each ending', async () => {
  const { graph, node } = await beside('off', ['filter']);
  expect(graph.heard('filter_info')).toMatchObject([
    { type: 0, base: 0, multiplier: 1, filter_mask_topic: `${graph.namespace}/sidewise/keepout` },
  ]);
  async function close() {
    await graph.tell('task', TASK);
    await settles(graph, 'keepout', CLOSED);
    return graph.heard('keepout').at(-1);
  }
  const own = await close();
  expect(own.header.frame_id).toBe('odom');
  expect(new Set(own.data)).toEqual(new Set([-1, 100]));
  const places = [
    [2, -0.5],
    [2, -5],
    [2, 0.6],
    [0, 0],
    [3, 0.9],
  ];
  expect(places.map(([x, y]) => valueAt(own, x, y))).toEqual([100, 100, -1, -1, -1]);
  await graph.expectSilence('keepout');

  await graph.tell('costmap', { frame: 'odom', width: 80, height: 64, x: -2, y: -4 });
  const info = { width: 80, height: 64, resolution: 0.125 };
  await settles(graph, 'keepout', { ...CLOSED, info: expect.objectContaining(info) });
  expect(valueAt(graph.heard('keepout').at(-1), 2, 0.6), 'left').toBe(-1);
  expect(valueAt(graph.heard('keepout').at(-1), 2, -0.6), 'right').toBe(100);

  const endings = [
    () => graph.tell('task', {}),
    () => graph.tell('set', { camera: false }),
    () => graph.tell('transition', { number: TRANSITION.deactivate }),
    () => node.child.kill('SIGINT'),
  ];
  for (const [index, end] of endings.entries()) {
    await graph.tell('set', { camera: true });
    if (index === 3) await graph.tell('transition', { number: TRANSITION.activate });
    await close();
    await end();
    await settles(graph, 'keepout', { ...OPEN, info: expect.objectContaining(info) });
  }
});

test('advise closes the side that the rule forbids, sends no goal, and opens it when the mission ends', async () => {
  const { graph } = await beside('advise', ['filter'], ['-p', 'side.rules:=pass blue boxes on the right']);
  const points = Array.from({ length: 51 }, (_, i) => [i / 10, 0.7 * Math.sin((i / 50) * Math.PI)]);
  await graph.tell('mission', { status: STATUS.executing });
  await graph.tell('plan', { points });
  await settles(graph, 'keepout', CLOSED);
  expect(valueAt(graph.heard('keepout').at(-1), 2, 0.7), 'left').toBe(100);
  expect(valueAt(graph.heard('keepout').at(-1), 2, -0.7), 'right').toBe(-1);
  // Nav2 would drive on, with the wall gone.
  await graph.tell('task', { instruction: 'wait' });
  // A tree may plan only once, and its mission still holds.
  await sleep(5000);
  expect(graph.heard('decision').at(-1)).toMatchObject({
    status: 'ok',
    side: 'right',
    detail: expect.stringMatching(/follows the rule/),
  });
  expect(graph.heard('keepout').at(-1)).toEqual(expect.objectContaining(CLOSED));

  await graph.tell('mission', { status: STATUS.succeeded });
  await settles(graph, 'keepout', OPEN);
  await settles(graph, 'decision', { status: 'idle' });

  await graph.tell('task', { obstacle: 'blue box', side: 'left' });
  await graph.tell('plan', { points });
  await settles(graph, 'keepout', CLOSED);
  expect(valueAt(graph.heard('keepout').at(-1), 2, 0.7), 'left').toBe(-1);
  expect(valueAt(graph.heard('keepout').at(-1), 2, -0.7), 'right').toBe(100);
  expect(graph.heard('goal')).toEqual([]);
  expect(graph.heard('fixed_goal')).toEqual([]);
});

test('drive sends the last pose after the wall, and cancels when the camera dies or the node stops', async () => {
  const { graph, node, goal } = await driving();
  expect(graph.heard('keepout').at(-1)).toEqual(expect.objectContaining(CLOSED));
  const { route } = graph.heard('decision').at(-1);
  expect(goal).toMatchObject({ behavior_tree: '', pose: { header: { frame_id: 'odom' } } });
  expect(goal.pose.pose.position.x).toBeCloseTo(route.poses.at(-1).pose.position.x, 1);
  expect(graph.heard('fixed_goal')).not.toEqual([]);
  await graph.expectSilence('navigate', 'ended');

  await graph.tell('set', { camera: false });
  await vi.waitFor(() => expect(graph.heard('ended')).toEqual(['canceled']), 10_000);
  await graph.tell('set', { camera: true });
  await graph.next('navigate', {}, { from: 1 });
  node.child.kill('SIGINT');
  await vi.waitFor(() => expect(graph.heard('ended')).toEqual(['canceled', 'canceled']), 10_000);
});

test('drive reports an abort, opens the side, and sends nothing more until the next task', async () => {
  const { graph } = await driving();
  await graph.tell('end', { how: 'abort', error_code: 208, error_msg: 'no path' });
  await graph.next('decision', blocked(/Nav2 has aborted the goal \(error 208: no path\)/));
  await settles(graph, 'keepout', OPEN);
  await graph.expectSilence('navigate', 'goal');
  await graph.tell('task', TASK);
  await graph.next('navigate', {}, { from: 1 });
  await settles(graph, 'decision', { status: 'ok' });
});

test('drive sends a goal again that Nav2 aborts with no error code, five times in a row, and then halts the controller', async () => {
  const { graph } = await driving();
  let droppedAtMs;
  // An abort before the first feedback is a refusal. The second goal lasts, so the count starts again.
  for (const [sent, lastsMs] of [500, 4000, 500, 500, 500, 500, 500].entries()) {
    await graph.next('navigate', {}, { from: sent });
    await sleep(lastsMs);
    expect(graph.heard('controller_cancel')).toEqual([]);
    droppedAtMs = Date.now();
    await graph.tell('end', { how: 'abort' });
  }
  await graph.next('decision', blocked(/keeps aborting.*default_server_timeout/));
  await graph.expectSilence('navigate');
  expect(graph.heard('navigate')).toHaveLength(7);
  const [stamp, ...more] = graph.heard('controller_cancel');
  // The cancel also covers a goal that the controller accepts a second after the drop.
  expect(1e3 * stamp.sec + stamp.nanosec / 1e6).toBeGreaterThan(droppedAtMs + 1000);
  expect(more).toEqual([]);
});

test('drive tries once more when Nav2 stops short, and then says so', async () => {
  const { graph } = await driving();
  await graph.tell('end', { how: 'succeed' });
  await graph.next('navigate', {}, { from: 1 });
  await graph.tell('end', { how: 'succeed' });
  await graph.next('decision', blocked(/stops short.*goal\.tolerance/));
});

test('drive leaves Nav2 its last turn when the action succeeds, and a stop still ends that', async () => {
  const { graph } = await beside('drive', ['filter', 'navigator']);
  await graph.tell('follow', { task: TASK });
  await graph.next('navigate', {}, { from: 0 });
  await graph.tell('parameter', { name: 'goal.tolerance', value: 4.5 });
  await graph.next('result', { status: STATUS.succeeded }, { from: 0 });
  await sleep(1000);
  expect(graph.heard('ended')).not.toContain('canceled');
  expect(graph.heard('fixed_goal').at(-1).pose.position.x).toBeGreaterThan(1);
  await graph.tell('task', {});
  await vi.waitFor(() => expect(graph.heard('ended').at(-1)).toBe('canceled'), 10_000);
});

test('drive says what Nav2 lacks: the filter, the navigator, or consent', async () => {
  const { graph } = await beside('drive', []);
  await graph.tell('set', { accepts: false });
  await graph.tell('task', TASK);
  await graph.next('decision', blocked(/No costmap reads .*filter_info.*nav2-keepout\.yaml/));
  await graph.tell('filter');
  await graph.next('decision', blocked(/Nothing serves .*navigate_to_pose/));
  await graph.tell('navigator');
  await graph.next('decision', blocked(/Nav2 refuses the goal/));
  await graph.tell('set', { accepts: true });
  await graph.next('navigate', {}, { from: 0 });
  await settles(graph, 'decision', { status: 'ok' });
});

/** Makes the node fail on SIGWINCH. */
const failing = (statement) => ({
  NODE_OPTIONS: `--import ${scratchFile('fail.mjs', `process.on('SIGWINCH', () => { ${statement} });`)}`,
});
/** Throws once inside rclnodejs, where no callback of ours could catch it. */
const FAILING_EXECUTOR = `const { filter } = Array.prototype;
Array.prototype.filter = function (...values) {
  if (!new Error().stack.includes('.execute ')) return filter.apply(this, values);
  Array.prototype.filter = filter;
  throw new Error('broken');
};`;

test('however the node ends, it cancels its goal, opens the side and says that it has stopped', async () => {
  const { graph, node, start } = await beside('drive', ['filter', 'navigator']);
  async function closeLog({ stdout, stderr }) {
    stdout.destroy();
    stderr.destroy();
    // This gets a warning, and leaves the task as it is.
    await graph.tell('parameter', { name: 'task.side', value: 'left' });
  }
  const fail = (child) => child.kill('SIGWINCH');
  const endings = [
    { end: (child) => child.kill('SIGHUP') },
    { end: (child) => child.kill('SIGQUIT') },
    { end: closeLog },
    { end: (child) => child.stdin.end(), env: { SIDEWISE_END_WITH_STDIN: '1' } },
    { end: fail, env: failing(`void Promise.reject(new Error('broken'))`), code: 2 },
    { end: fail, env: failing(FAILING_EXECUTOR), code: 2 },
  ];
  for (const [index, { end, env: nodeEnv, code = 0 }] of endings.entries()) {
    const run = index === 0 ? node : start([], nodeEnv);
    await settles(graph, 'decision', { status: 'idle' });
    await graph.tell('task', TASK);
    await graph.next('navigate', {}, { from: index });
    await end(run.child);
    await vi.waitFor(() => expect(run.child.exitCode, run.log).toBe(code), 30_000);
    await untilEnded(graph, ...Array(index + 1).fill('canceled'));
    await settles(graph, 'keepout', OPEN);
    await settles(graph, 'decision', { status: 'cancelled' });
    if (code) expect(run.log).toMatch(/Unexpected error \(broken\)/);
  }
}, 240_000);

test('Ctrl-Z cancels the goal before it suspends the node, which takes tasks again when it is continued', async () => {
  const { graph, node } = await driving();
  onTestFinished(() => void node.child.kill('SIGCONT'));
  node.child.kill('SIGTSTP');
  await untilEnded(graph, 'canceled');
  await settles(graph, 'keepout', OPEN);
  await vi.waitFor(() => expect(readFileSync(`/proc/${node.child.pid}/status`, 'utf8')).toMatch(/stopped/), 30_000);
  node.child.kill('SIGCONT');
  await settles(graph, 'decision', { status: 'idle' });
  await graph.tell('task', TASK);
  await graph.next('navigate', {}, { from: 1 });
});

test('after a kill, only a node of the same name cancels the goal that was left, and it leaves a mission’s alone', async () => {
  const { graph, node, start } = await driving();
  async function killAndStart(run, words) {
    run.child.kill('SIGKILL');
    await run.exited;
    const next = start(words);
    await vi.waitFor(() => expect(next.log).toMatch(/idle/), 60_000);
    return next;
  }
  const stranger = await killAndStart(node, ['-r', '__node:=other']);
  await sleep(1500);
  expect(graph.heard('ended')).toEqual([]);
  const second = await killAndStart(stranger, ['-p', 'nav2.mode:=off']);
  await untilEnded(graph, 'canceled');

  await graph.tell('own_goal');
  const third = await killAndStart(second);
  await sleep(1500);
  third.child.kill();
  await third.exited;
  expect(graph.heard('ended')).toEqual(['canceled']);
});

test('drive says when Nav2 has died, and gives the goal to the one that is started in its place', async () => {
  const { graph } = await beside('drive', ['filter']);
  async function startNav2() {
    const nav2 = rosGraph({ env, peer: 'nav2_peer.py', namespace: graph.namespace });
    await nav2.tell('set', { tf: false });
    await nav2.tell('navigator');
    await nav2.next('navigate', {}, { from: 0 });
    await settles(graph, 'decision', { status: 'ok' });
    await sleep(500);
    return nav2;
  }
  await graph.tell('task', TASK);
  (await startNav2()).peer.child.kill('SIGKILL');
  await graph.next('decision', blocked(/stopped answering/));
  const second = await startNav2();
  // With no feedback, only the graph shows that the server is another.
  await second.tell('set', { feedback: false });
  await graph.tell('task', TASK);
  await second.next('navigate', {}, { from: 1 });
  second.peer.child.kill('SIGKILL');
  const third = await startNav2();
  await graph.tell('task', {});
  await untilEnded(third, 'canceled');
});

test('drive sends the next task’s goal only when Nav2 has halted, drives on while its costmap is cleared, and stops if that has no wall', async () => {
  const { graph } = await driving();
  await graph.tell('set', { halt_s: 1 });
  // With no side there is no wall to wait for.
  await graph.tell('instruction', { data: 'go 1 m ahead' });
  await graph.next('navigate', {}, { from: 1 });
  expect(graph.heard('turned_down')).toEqual([]);

  await graph.tell('task', TASK);
  await graph.next('navigate', {}, { from: 2 });
  const from = graph.heard('decision').length;
  await graph.tell('reset_filter');
  await sleep(1000);
  const statuses = graph
    .heard('decision')
    .slice(from)
    .map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set(['ok']));
  expect(graph.heard('ended')).toEqual(['canceled', 'canceled']);
  await graph.tell('drop_filter');
  await graph.next('decision', blocked(/No costmap reads/));
  await graph.tell('filter');
  for (const width of [80, 81]) {
    // Furniture may close most of the wall's cells, and still leave a way.
    await graph.tell('costmap', { frame: 'odom', width, height: 64, x: -2, y: -4, closed_share: 0.6 });
    await settles(graph, 'keepout', { info: expect.objectContaining({ width }) });
  }
  await settles(graph, 'decision', blocked(/does not show the wall/));
});

test('drive waits until the robot is localised, but never takes it back from a mission', async () => {
  const { graph } = await beside('drive', ['filter', 'navigator']);
  await graph.tell('set', { localised: false, feedback: false });
  await graph.tell('task', TASK);
  await graph.next('decision', blocked(/refuses the goal.*localised/));
  await graph.tell('set', { localised: true });
  await graph.next('navigate', {}, { from: 0 });
  await settles(graph, 'decision', { status: 'ok' });

  await graph.tell('own_goal');
  await graph.next('decision', blocked(/Another node has replaced/));
  await graph.tell('end', { how: 'succeed' });
  await sleep(2500);
  expect(graph.heard('navigate').map(({ behavior_tree }) => behavior_tree)).toEqual(['', 'mission']);
  expect(graph.heard('ended')).toEqual(['abort', 'succeed']);
  expect(graph.heard('controller_cancel')).toEqual([]);
});

test('advise opens the side when Nav2 finds no way with it closed or is stuck, says so, and closes it in the next mission', async () => {
  const { graph, node } = await beside('advise', ['filter'], ['-p', 'side.rules:=pass blue boxes on the right']);
  const points = Array.from({ length: 51 }, (_, i) => [i / 10, 0.7 * Math.sin((i / 50) * Math.PI)]);
  async function beginMission() {
    await graph.tell('mission', { status: STATUS.executing });
    await graph.tell('plan', { points });
    await settles(graph, 'keepout', CLOSED);
  }
  await beginMission();
  await graph.tell('search', { status: STATUS.aborted });
  await settles(graph, 'keepout', OPEN);
  await settles(graph, 'decision', blocked(/Nav2 finds no way on the right/));
  await graph.tell('plan', { points });
  await graph.expectSilence('keepout');
  await graph.tell('mission', { status: STATUS.succeeded });
  await settles(graph, 'decision', { status: 'idle' });
  await beginMission();
  await graph.tell('recovery', { status: STATUS.executing });
  await settles(graph, 'keepout', OPEN);
  expect(getPriority(node.child.pid), 'Nav2 gets the processor first').toBe(Math.min(19, getPriority() + 5));
});

for (const [setting, name] of [
  ['nav2.mode:=advise', 'nav2_msgs'],
  ['nav2.mode:=drive', 'nav2_msgs'],
  ['moveit.scene:=true', 'moveit_msgs'],
])
  test.skipIf(prefixOf(name))(`${setting} without ${name} says what to install`, async () => {
    const node = rosGraph().node(['-p', setting]);
    const [code] = await node.exited;
    expect(code).toBe(2);
    expect(node.log).toMatch(new RegExp(`needs the package ${name}; install ros-\\w+-${name.replace('_', '-')}`));
  });
