// The parameter and lifecycle services, and what they do to a task that has been stopped.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ROOT, scratchFile } from '../support/files.js';
import { rosGraph, running, TRANSITION } from '../support/ros.js';

const GO_RIGHT = ['-p', 'task.obstacle:=id:1', '-p', 'task.side:=right'];

const go = (graph, name) => graph.tell('transition', { number: TRANSITION[name] });
const call = (graph, name, fields) => graph.tell('service', { name, ...fields });
const set = async (graph, values) =>
  (await call(graph, 'set_parameters', { parameters: Object.entries(values) })).results;

async function expectIdle(graph) {
  await graph.next('decision', { status: 'idle' });
  await graph.expectSilence('goal');
  expect(graph.heard('decision').at(-1).status).toBe('idle');
}

test('a value of any type is taken or refused with a reason by both services, and the goal goes on', async () => {
  const { graph } = await running(['goal'], GO_RIGHT);
  await graph.next('goal');
  const refused = [
    ['task.destination', [0, 0, 1], /must be text, not \[0,0,1\]/],
    ['task.destination', [0.5, 1.5], /must be text/],
    ['robot.radius', [true], /must be a number/],
    ['robot.radius', ['a'], /must be a number/],
    ['robot.radius', { type: 5 }, /must be a number/],
    ['robot.radius', { type: 7 }, /must be a number/],
    ['robot.radius', { type: 200 }, /unknown type 200/],
    ['robot.radius', true, /must be a number/],
    ['', 1, /no parameter ""/],
    ['use_sim_time', true, /only at start-up/],
    ['start_type_description_service', false, /only at start-up/],
    ['qos_overrides./tf.subscription.depth', 5, /only at start-up/],
  ];
  const parameters = refused.map(([name, value]) => [name, value]);
  const results = refused.map(([, , reason]) => ({ successful: false, reason: expect.stringMatching(reason) }));
  expect(await call(graph, 'set_parameters', { parameters: [...parameters, ['robot.height', 2]] })).toEqual({
    results: [...results, { successful: true, reason: '' }],
  });
  expect(await call(graph, 'set_parameters_atomically', { parameters: [['robot.height', 3], parameters[0]] })).toEqual({
    result: results[0],
  });

  const names = ['', 'robot.height', 'unknown'];
  expect((await call(graph, 'get_parameters', { names })).values).toMatchObject([
    { type: 0 },
    { double_value: 2 },
    { type: 0 },
  ]);
  expect((await call(graph, 'get_parameter_types', { names })).types).toEqual([0, 3, 0]);
  expect((await call(graph, 'describe_parameters', { names })).descriptors).toMatchObject([
    { type: 0 },
    { name: 'robot.height', type: 3, description: expect.stringMatching(/metres/) },
    { type: 0 },
  ]);
  expect((await call(graph, 'list_parameters', { prefixes: ['memory'] })).result).toEqual({
    names: ['memory.duration', 'memory.coast', 'memory.labels'],
    prefixes: ['memory'],
  });
  await graph.next('goal');
});

test('a sentence and fields replace each other, and the older parameters are emptied', async () => {
  const { graph } = await running(['decision'], ['-p', 'task.instruction:=go to the red ball']);
  const runs = (task) => graph.next('decision', { status: 'ok', task: expect.objectContaining(task) });
  const texts = async (...names) =>
    (await call(graph, 'get_parameters', { names })).values.map(({ string_value }) => string_value);
  await runs({ target: 'red ball' });
  await set(graph, { 'task.obstacle': 'blue box', 'task.side': 'right' });
  await runs({ target: '', side: 'right' });
  expect(await texts('task.instruction')).toEqual(['']);
  await set(graph, { 'task.instruction': 'go to the blue box' });
  await runs({ target: 'blue box' });
  expect(await texts('task.obstacle', 'task.side')).toEqual(['', '']);
});

test('the fields of one request start one task, with none in between', async () => {
  const { graph } = await running(['decision', 'objects']);
  await graph.next('objects');
  await set(graph, { 'task.obstacle': 'id:1', 'task.side': 'right' });
  await graph.next('decision', { status: 'ok' });
  const tasks = graph.heard('decision').map(({ task }) => `${task.obstacle} ${task.side}`.trim());
  expect(new Set(tasks)).toEqual(new Set(['', 'id:1 right']));
});

test('a stopped task stays stopped through other fields, a loaded file and the lifecycle, until it is given anew', async () => {
  const { graph, node } = await running(['goal', 'decision'], [...GO_RIGHT, '-p', 'task.obstacle:=blue box']);
  await graph.next('goal');
  await graph.tell('task', {});
  await expectIdle(graph);
  const goals = graph.heard('goal').length;
  await set(graph, { 'task.standoff': 0.3 });
  await set(graph, { 'task.side': 'left' });
  await set(graph, { 'task.obstacle': 'blue box', 'task.side': 'left', 'robot.radius': 0.3 });
  await expectIdle(graph);
  for (const name of ['deactivate', 'activate', 'deactivate', 'cleanup', 'configure', 'activate'])
    await go(graph, name);
  await expectIdle(graph);
  expect(graph.heard('goal')).toHaveLength(goals);
  expect(node.log).toMatch(/set task.obstacle again/);

  await set(graph, { 'task.obstacle': 'blue box' });
  expect((await graph.next('decision', { status: 'ok' })).side).toBe('left');
});

test.each([
  [
    'a stop that comes while the node is inactive',
    async (graph) => {
      await go(graph, 'deactivate');
      await graph.tell('task', {});
      await go(graph, 'activate');
    },
  ],
  [
    'an action that is then cancelled',
    async (graph) => {
      await graph.tell('follow', { task: { obstacle: 'id:1', side: 'left' } });
      await graph.tell('cancel');
    },
  ],
  [
    'another task, and then a deactivation',
    async (graph) => {
      await graph.tell('task', { obstacle: 'id:1', side: 'left' });
      await set(graph, { 'task.standoff': 0.4 });
      expect((await graph.next('decision', { status: 'ok' })).side).toBe('left');
      await go(graph, 'deactivate');
      await go(graph, 'activate');
    },
  ],
  [
    'another task, and then an emptied name',
    async (graph) => {
      await graph.tell('task', { obstacle: 'id:1', side: 'left' });
      await graph.next('decision', { side: 'left' });
      await set(graph, { 'task.target': '' });
    },
  ],
])('the parameters’ task does not come back after %s', async (_, end) => {
  const { graph } = await running(['goal', 'decision'], GO_RIGHT);
  await graph.next('goal');
  await end(graph);
  await expectIdle(graph);
  await set(graph, { 'task.standoff': 0.3 });
  await expectIdle(graph);
});

test('the lifecycle lists its transitions with their states, and its whole graph', async () => {
  const { graph } = await running([], [], null);
  const edges = async (service) =>
    (await call(graph, service)).available_transitions.map(({ start_state, transition, goal_state }) =>
      [start_state, transition, goal_state].map(({ label }) => label).join(' '),
    );
  expect(await edges('get_available_transitions')).toEqual([
    'active deactivate deactivating',
    'active shutdown shuttingdown',
  ]);
  expect(await edges('get_transition_graph')).toEqual(
    expect.arrayContaining(['unconfigured configure configuring', 'activating transition_failure inactive']),
  );
  expect((await call(graph, 'get_available_states')).available_states).toContainEqual({ id: 3, label: 'active' });
});

test('a transition that fails is undone and reported, and leaves no active state', async () => {
  const graph = rosGraph();
  const source = (file) => JSON.stringify(join(ROOT, 'src/ros', file));
  const run = graph.script(`
    import { serveLifecycle } from ${source('lifecycle.ts')};
    import { logOf } from ${source('client/log.ts')};
    import { startRos } from ${source('client/rcl.ts')};
    const rcl = await startRos(process.argv.slice(2));
    const node = new rcl.lifecycle.LifecycleNode('sidewise', '', undefined, {}, false);
    let calls = 0;
    const step = (name) => () => {
      console.error('called', name);
      if ([1, 4].includes(++calls)) throw new Error('out of order');
    };
    serveLifecycle(rcl, node, { activate: step('activate'), deactivate: step('deactivate') }, logOf(node));
    process.on('SIGINT', () => rcl.shutdown());
    node.configure();
    node.spin();`);
  expect(await go(graph, 'activate')).toEqual([false, 'inactive']);
  await vi.waitFor(() => expect(run.log).toMatch(/could not activate: out of order\s+called deactivate/));
  expect(await go(graph, 'activate')).toEqual([true, 'active']);
  expect(await go(graph, 'deactivate')).toEqual([false, 'unconfigured']);
});

test('a use_sim_time that is neither true nor false stops the start-up', async () => {
  const { node } = await running([], ['-p', 'use_sim_time:=ture'], null);
  expect((await node.exited)[0]).toBe(2);
  expect(node.log).toMatch(/use_sim_time must be true or false/);
});

test('other nodes’ keys under a wildcard are skipped, and a near miss of ours reaches the log', async () => {
  const file = scratchFile(
    'robot.yaml',
    '/**:\n  ros__parameters:\n    wheel_radius: 0.1\n    robot.raduis: 0.4\n    robot.radius: 0.25\n',
  );
  const { graph, node } = await running(['goal'], ['--params-file', file, ...GO_RIGHT]);
  await graph.next('goal');
  expect(node.log).toMatch(/WARN.*robot\.raduis.*robot\.radius/);
});
