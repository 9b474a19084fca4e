// QoS, the middlewares, and the Fast DDS profile for large images.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { POLICY } from '../../src/ros/client/rcl.ts';
import { mismatchesOf } from '../../src/ros/inputs/subscriptions.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { ROOT, scratchFile } from '../support/files.js';
import { canIsolate, isolatedNetwork, rosGraph, SCENE } from '../support/ros.js';
import { TOPICS } from '../../sim/world.ts';

const GO_RIGHT = ['-p', 'task.obstacle:=id:1', '-p', 'task.side:=right'];

// SUBNET is ROS's default, and LOCALHOST the container's.
test.skipIf(!canIsolate()).each(['SUBNET', 'LOCALHOST'])(
  'a camera with our profile, at the default range, is heard by a node without it at %s',
  async (range) => {
    const graph = rosGraph({ prefix: await isolatedNetwork(), env: { ROS_AUTOMATIC_DISCOVERY_RANGE: 'SUBNET' } });
    await graph.tell('listen', { topics: ['decision'] });
    await graph.publishScene(SCENE);
    graph.node([...GO_RIGHT, '-p', 'model.url:=http://127.0.0.1:1'], {
      FASTRTPS_DEFAULT_PROFILES_FILE: undefined,
      ROS_AUTOMATIC_DISCOVERY_RANGE: range,
    });
    expect((await graph.next('decision', { status: 'ok' })).side).toBe('right');
  },
);

async function withOverrides(camera, overridesIn) {
  const graph = rosGraph();
  const { url } = await fakeOllama();
  await graph.tell('listen', { topics: ['decision'] });
  await graph.publishScene(SCENE, camera);
  const lines = overridesIn(graph.namespace).map((override) => `    qos_overrides.${override}`);
  const file = scratchFile('qos.yaml', ['/**:', '  ros__parameters:', ...lines].join('\n'));
  return { graph, node: graph.node([...GO_RIGHT, '-p', `model.url:=${url}`, '--params-file', file]) };
}

test('qos_overrides makes an image reliable, and one that fits no input is warned of', async () => {
  const { graph, node } = await withOverrides({ reliable: true }, (space) => [
    `${space}/image.subscription.reliability: reliable`,
    `${space}/image.subscription.depth: 2`,
    '/imgae.subscription.reliability: reliable',
  ]);
  await graph.next('decision', { status: 'ok' });
  const qosOf = (topic) => graph.tell('subscribers', { topic: `${graph.namespace}/${topic}` });
  expect(await qosOf('image')).toEqual([['RELIABLE', 'VOLATILE']]);
  expect(await qosOf('depth')).toEqual([['BEST_EFFORT', 'VOLATILE']]);
  expect(node.log).toMatch(/: qos_overrides.\/imgae.subscription.reliability has no effect/);
});

test('a best-effort camera that an override shuts out is named', async () => {
  const { node } = await withOverrides({}, (space) => [`${space}/depth.subscription.reliability: reliable`]);
  await vi.waitFor(() => expect(node.log).toMatch(/depth best effort, so its messages are not received/), 30_000);
});

test('an override with a bad value stops the start-up', async () => {
  const { node } = await withOverrides({}, (space) => [`${space}/tf.subscription.reliability: always`]);
  expect((await node.exited)[0]).toBe(2);
  expect(node.log).toMatch(/must be one of reliable, best_effort/);
});

test.each([
  ['rmw_fastrtps_cpp', 1],
  ['rmw_cyclonedds_cpp', 1],
  ['rmw_zenoh_cpp', 0],
])('under %s, a best-effort publisher of TF makes %i mismatches', (middleware, count) => {
  const onTf = (node_name, reliability) => (topic) =>
    topic === '/tf' ? [{ node_name, node_namespace: '/', qos_profile: { reliability } }] : [];
  const node = {
    getRMWImplementationIdentifier: () => middleware,
    countPublishers: (topic) => Number(topic === '/tf'),
    getFullyQualifiedName: () => '/sidewise',
    resolveTopicName: (name) => name,
    getPublishersInfoByTopic: onTf('odometry', POLICY.bestEffort),
    getSubscriptionsInfoByTopic: onTf('sidewise', POLICY.reliable),
  };
  expect(mismatchesOf(node, TOPICS)).toHaveLength(count);
});

test('the container speaks the host’s middleware, and gets an Ollama only for the GPUs', () => {
  const read = (name) => readFileSync(join(ROOT, name), 'utf8');
  const [plain, gpu] = ['compose.yaml', 'compose.gpu.yaml'].map((name) => parse(read(name)).services);
  expect(plain.sidewise.environment.RMW_IMPLEMENTATION).toMatch(/^\$\{RMW_IMPLEMENTATION:-/);
  const stages = read('Dockerfile').split('\nFROM ');
  const [base] = stages.at(-1).split('\n');
  expect(stages.find((stage) => stage.includes(` AS ${base}\n`))).toMatch(/rmw-cyclonedds-cpp.*rmw-zenoh-cpp/);
  expect(Object.keys(plain)).toEqual(['sidewise']);
  expect(gpu.sidewise.command).toEqual([...plain.sidewise.command, expect.stringMatching(/^model_url:=/)]);
  expect(gpu.ollama.deploy.resources.reservations.devices[0].capabilities).toEqual(['gpu']);
});
