// Unusual and contradictory input on live topics.
import { expect, test } from 'vitest';
import { fakeOllama } from '../support/fake-ollama.js';
import { sidewise } from '../support/files.js';
import { ROS_ENV, rosGraph, running, SCENE } from '../support/ros.js';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { zstdImage } from '../../sim/bags.ts';
import { START_S, World } from '../../sim/world.ts';

/** Doctor looks at every topic of its domain, and so would find the cameras of other tests. */
const DOMAIN = { ROS_DOMAIN_ID: '87' };
const world = new World();
const { info, color, depth } = world.shoot(START_S, SCENE);

test('the diagnostics say that depth is not in metres, with no task', async () => {
  const { graph } = await running(['/diagnostics'], [], null);
  const millimetres = new Float32Array(depth.data.buffer).map((metres) => metres * 1000);
  await graph.publish(info, world.baseFromOptical, { image: [color.data, 'rgb8'], depth: [millimetres, '32FC1'] });
  const named = expect.objectContaining({
    name: expect.stringMatching(/inputs/),
    message: expect.stringMatching(/not in metres/),
  });
  const { status } = await graph.next('/diagnostics', { status: expect.arrayContaining([named]) });
  expect(status[0].level).toBe(2);
});

test('doctor reads the zstd transport, and says which of two cameras it took', async () => {
  const graph = rosGraph({ env: DOMAIN });
  const { url } = await fakeOllama();
  await graph.publish(info, world.baseFromOptical, {
    'image/zstd': [zstdImage(color).data, 'zstd'],
    'depth/zstd': [zstdImage(depth).data, 'zstd'],
    wide: [color.data, 'rgb8'],
  });
  const words = ['doctor', '--seconds', '3', '--tf', `${graph.namespace}/tf`, '--set', `model.url=${url}`];
  const { code, stdout } = await sidewise(words, { ...ROS_ENV, ...DOMAIN });
  expect(code).toBe(0);
  expect(stdout).toMatch(/image\/zstd is used, not \S+\/wide.*Level within/s);
});

test('a latched map leads the route round a wall that is out of view, to a named place', async () => {
  const words = ['-p', 'map.places:="dock: -4, 0"', '-p', 'task.target:=dock'];
  const graph = rosGraph();
  const row = Array.from({ length: 10 }, (_, x) => (x === 7 ? 100 : 0));
  await graph.tell('map', { resolution: 0.25, x: -3.75, y: -0.5, rows: Array(8).fill(row) });
  await graph.tell('listen', { topics: ['route'] });
  await graph.tell('static', { parent: 'map', child: 'odom', pose: IDENTITY });
  await graph.publishScene([]);
  graph.node(words);
  const beside = {
    pose: expect.objectContaining({ position: expect.objectContaining({ y: expect.toSatisfy((y) => y < -0.7) }) }),
  };
  await graph.next('route', { poses: expect.arrayContaining([expect.objectContaining(beside)]) });
});
