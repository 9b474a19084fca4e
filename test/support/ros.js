// The real node beside an rclpy peer, in a namespace of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, vi } from 'vitest';
import { IDENTITY } from '../../src/geometry/rigid.ts';
import { ROOT, scratchFile } from './files.js';
import { START_S, World } from './world.js';

let started = 0;

export const ROS_ENV = {
  ROS_AUTOMATIC_DISCOVERY_RANGE: 'LOCALHOST',
  FASTRTPS_DEFAULT_PROFILES_FILE: join(ROOT, 'config/fastdds.xml'),
};

export function rosGraph() {
  const namespace = `/test_${process.pid}_${started++}`;
  const private_ = ['tf', 'tf_static', 'clock', 'diagnostics'].flatMap((topic) => ['-r', `/${topic}:=${topic}`]);
  function start(command, words, env) {
    const child = spawn(command, [...words, '--ros-args', '-r', `__ns:=${namespace}`, ...private_], {
      env: { ...process.env, ...ROS_ENV, ...env },
    });
    const run = { child, log: '', exited: once(child, 'close') };
    child.stderr.on('data', (chunk) => (run.log += chunk));
    onTestFinished(async () => {
      child.kill('SIGINT');
      await run.exited;
    });
    return run;
  }

  const peer = start('python3', [join(ROOT, 'test/support/peer.py')]);
  const heard = {};
  createInterface(peer.child.stdout).on('line', (line) => {
    const { topic, message } = JSON.parse(line);
    (heard[topic] ??= []).push(message);
  });

  const graph = {
    namespace,
    heard: (topic) => (heard[topic] ??= []),
    node: (words = [], env = {}) => start(join(ROOT, 'bin/sidewise'), ['node', '--ros-args', ...words], env),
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
    async publish({ width, height, k }, baseFromOptical, images) {
      await graph.tell('static', { parent: 'base_link', child: 'mount', pose: IDENTITY });
      await graph.tell('static', { parent: 'mount', child: 'optical', pose: baseFromOptical });
      const files = Object.entries(images).map(([topic, [bytes, form]]) => [
        topic,
        [scratchFile('image', bytes), form],
      ]);
      await graph.tell('camera', { width, height, k, images: Object.fromEntries(files) });
    },
    async publishScene(solids) {
      const world = new World();
      const { info, color, depth } = world.shoot(START_S, solids);
      await graph.publish(info, world.baseFromOptical, { image: [color.data, 'rgb8'], depth: [depth.data, '32FC1'] });
    },
  };
  return graph;
}
