// vision_msgs both ways, against rclpy.
import { readdirSync } from 'node:fs';
import { beforeAll, expect, test, vi } from 'vitest';
import { trueBoxes } from '../../sim/detector.ts';
import { prefixOf, withVisionMessages } from '../../sim/ros/interfaces.ts';
import { START_S, World } from '../../sim/world.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratch, sidewise } from '../support/files.js';
import { ROS_ENV, rosGraph, SCENE } from '../support/ros.js';

const USE = ['-p', 'model.locator:=detections'];
const found = trueBoxes(new World().shoot(START_S, SCENE));

let env;
beforeAll(() => void (env = withVisionMessages()), 600_000);

async function withCamera(topics) {
  const graph = rosGraph({ env, peer: 'detector_peer.py' });
  const { url } = await fakeOllama();
  await graph.tell('listen', { topics });
  await graph.publishScene(SCENE);
  return { graph, url };
}

test('a silent detector is reported, its boxes give a goal with no encoder, and the tracks come back', async () => {
  const { graph, url } = await withCamera(['decision', 'detections', '/diagnostics']);
  const cache = scratch();
  const words = [
    ...USE,
    '-r',
    'detections:=yolo',
    '-p',
    `model.url:=${url}`,
    '-p',
    'task.instruction:=go round the box to the red ball',
  ];
  graph.node(words, { SIDEWISE_CACHE: cache });
  // At its first start with a stand-in, rclnodejs generates the classes.
  await graph.next('decision', {}, { timeout: 90_000 });
  await graph.next('decision', { status: 'no_input', detail: expect.stringContaining('No detections have come') });
  const silent = expect.objectContaining({
    level: 2,
    message: expect.stringContaining('/yolo, which has 0 publishers'),
  });
  await graph.next('/diagnostics', { status: expect.arrayContaining([silent]) });

  await graph.tell('detect', { topic: 'yolo', found });
  const { objects } = await graph.next('decision', { status: 'ok', side: 'left' });
  const { header, detections } = await graph.next('detections');
  const near = (x, y) => ({ position: { x: expect.closeTo(x, 0.5), y: expect.closeTo(y, 0.5) } });
  expect(header.frame_id).toBe('odom');
  expect(detections.toSorted((a, b) => a.bbox.center.position.x - b.bbox.center.position.x)).toMatchObject([
    {
      header,
      results: [{ hypothesis: { class_id: 'box' } }],
      bbox: { size: { z: expect.closeTo(0.5, 1) } },
    },
    {
      id: String(objects.find(({ role }) => role === 'target').id),
      results: [{ hypothesis: { class_id: 'red ball', score: expect.closeTo(0.95) }, pose: { pose: near(3, 0.9) } }],
      bbox: { center: near(3, 0.9) },
    },
  ]);
  expect(readdirSync(cache)).toEqual([]);
});

test('the locator can be changed to a detector while the node runs, and doctor reports that detector', async () => {
  const { graph, url } = await withCamera(['decision']);
  const doctor = async () => {
    const topics = ['--image', `${graph.namespace}/image`, '--tf', `${graph.namespace}/tf`];
    const words = ['doctor', '--json', '--seconds', '2', '--detections', `${graph.namespace}/detections`, ...topics];
    const { messages } = await sidewise([...words, '--set', `model.url=${url}`], { ...ROS_ENV, ...env });
    return messages.find(({ check }) => check === 'detections');
  };
  expect(await doctor()).toMatchObject({ level: 'error', text: expect.stringContaining('Nothing came on') });
  await graph.tell('detect', { topic: 'detections', found });
  expect(await doctor()).toMatchObject({ level: 'ok', text: expect.stringContaining('It finds: box, ball.') });

  graph.node(['-p', 'model.locator:=boxes', '-p', `model.url:=${url}`]);
  await graph.next('decision');
  expect(await graph.tell('parameter', { name: 'model.locator', value: 'detections' })).toMatchObject({
    successful: true,
  });
  await graph.tell('task', { target: 'ball' });
  await graph.next('decision', { status: 'ok' });
  await graph.tell('parameter', { name: 'model.locator', value: 'boxes' });
  await vi.waitFor(async () => expect(await graph.tell('subscribers', { topic: 'detections' })).toBe(false), 10_000);
});

test.skipIf(prefixOf('vision_msgs'))('without vision_msgs, the locator says what to install', async () => {
  const node = rosGraph().node(USE);
  expect((await node.exited)[0]).toBe(2);
  expect(node.log).toMatch(/model.locator detections needs the package vision_msgs; install ros-\w+-vision-msgs/);
});
