// The real node beside an rclpy peer, in a namespace of their own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { loopbackOnly } from '../../sim/loopback.ts';
import { fakeOllama } from './fake-ollama.js';
import { ROOT, scratchFile } from './files.js';
import { ball, box, START_S, World } from '../../sim/world.ts';

export const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
export const TRANSITION = { configure: 1, cleanup: 2, activate: 3, deactivate: 4 };

let started = 0;

export const ROS_ENV = {
  // Test files run side by side, and some look at every topic in their domain.
  ...(process.env.VITEST_POOL_ID && { ROS_DOMAIN_ID: String(20 + Number(process.env.VITEST_POOL_ID)) }),
  ...loopbackOnly(),
  FASTRTPS_DEFAULT_PROFILES_FILE: join(ROOT, 'config/fastdds.xml'),
};

const ISOLATED = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && mount -t tmpfs tmpfs /dev/shm';

export const canIsolate = () => spawnSync('unshare', ['-rnm', 'sh', '-c', ISOLATED]).status === 0;

/** A network with only loopback, where ROS's default discovery reaches no other machine. Returns a command prefix. */
export async function isolatedNetwork() {
  const holder = spawn('unshare', ['-rnm', 'sh', '-c', `${ISOLATED} && echo ready && exec cat`]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  return ['nsenter', '--target', String(holder.pid), '--user', '--net', '--mount', '--preserve-credentials'];
}

/** Every process of the graph is started after `prefix`, and with `env`. */
export function rosGraph({
  prefix = [],
  env: sharedEnv = {},
  peer: peerFile = 'peer.py',
  namespace = `/test_${process.pid}_${started++}`,
} = {}) {
  const private_ = ['tf', 'tf_static', 'clock', 'diagnostics'].flatMap((topic) => ['-r', `/${topic}:=${topic}`]);
  function launch(words, env) {
    const [command, ...rest] = [...prefix, ...words];
    const child = spawn(command, rest, { env: { ...process.env, ...ROS_ENV, ...sharedEnv, ...env } });
    const run = { child, log: '', exited: once(child, 'close') };
    child.stderr.on('data', (chunk) => (run.log += chunk));
    onTestFinished(async () => {
      child.kill('SIGINT');
      await run.exited;
    });
    return run;
  }
  const start = (command, words, env) =>
    launch([command, ...words, '--ros-args', '-r', `__ns:=${namespace}`, ...private_], env);

  const peer = start('python3', [join(ROOT, 'test/support', peerFile)]);
  const heard = {};
  createInterface(peer.child.stdout).on('line', (line) => {
    const { topic, message } = JSON.parse(line);
    (heard[topic] ??= []).push(message);
  });

  const graph = {
    namespace,
    peer,
    start,
    heard: (topic) => (heard[topic] ??= []),
    node: (words = [], env = {}) => start(join(ROOT, 'bin/sidewise'), ['node', '--ros-args', ...words], env),
    /** A script of the test's own, in the graph's namespace. */
    script: (source) => start(process.execPath, [scratchFile('script.mjs', source)]),
    ros2(words) {
      const run = launch(['ros2', ...words], { PYTHONUNBUFFERED: '1' });
      run.child.stdout.on('data', (chunk) => (run.log += chunk));
      return run;
    },
    /** The first matching message from now on, or from the index `from`. */
    next(topic, shape = {}, { timeout = 30_000, from = graph.heard(topic).length } = {}) {
      function look() {
        const found = graph
          .heard(topic)
          .slice(from)
          .find((message) => expect.objectContaining(shape).asymmetricMatch(message));
        if (!found)
          throw new Error(
            `no ${JSON.stringify(shape)} on ${topic}; last: ${JSON.stringify(graph.heard(topic).at(-1))}\n${peer.log}`,
          );
        return found;
      }
      return vi.waitFor(look, { timeout, interval: 20 });
    },
    async tell(command, fields = {}) {
      const from = graph.heard('reply').length;
      peer.child.stdin.write(`${JSON.stringify([command, fields])}\n`);
      await vi.waitFor(() => expect(graph.heard('reply').length, peer.log).toBeGreaterThan(from), {
        timeout: 30_000,
        interval: 20,
      });
      return graph.heard('reply')[from];
    },
    /** Best-effort images. The static transforms come from two publishers, stamped 0. */
    async publish({ width, height, k }, baseFromOptical, images, options = {}) {
      await graph.tell('static', { parent: 'base_link', child: 'mount', pose: IDENTITY });
      await graph.tell('static', { parent: 'mount', child: options.frame ?? 'optical', pose: baseFromOptical });
      const files = Object.entries(images).map(([topic, [bytes, form]]) => [
        topic,
        [scratchFile('image', bytes), form],
      ]);
      await graph.tell('camera', { width, height, k, images: Object.fromEntries(files), ...options });
    },
    async publishScene(solids, options) {
      const world = new World();
      const { info, color, depth } = world.shoot(START_S, solids);
      const images = { image: [color.data, 'rgb8'], depth: [depth.data, '32FC1'] };
      await graph.publish(info, world.baseFromOptical, images, options);
    },
    async expectSilence(...topics) {
      await sleep(300);
      const counts = topics.map((topic) => graph.heard(topic).length);
      await sleep(700);
      expect(topics.map((topic) => graph.heard(topic).length)).toEqual(counts);
    },
  };
  return graph;
}

/** The node with a scripted model server, a camera that shows `scene`, and a listener on `topics`. */
export async function running(topics, words = [], scene = SCENE) {
  const graph = rosGraph();
  const server = await fakeOllama();
  await graph.tell('listen', { topics });
  if (scene) await graph.publishScene(scene);
  return { graph, server, node: graph.node(['-p', `model.url:=${server.url}`, ...words]) };
}
