// What the node sends to MoveIt. The planning scene is kept by an rclpy peer, and needs the real moveit_msgs.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { angleBetween, compose, distance, fromPose, yawPose } from '../../src/core/geometry/rigid.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { prefixOf } from '../support/interfaces.js';
import { rosGraph } from '../support/ros.js';
import { ball, box } from '../../sim/world.ts';

const TASK = { target: 'red ball', obstacle: 'blue box' };
const THINGS = [box('blue box', 1.5, 0, [0.3, 0.3, 0.8]), ball('red ball', 2.2, 0.6)];

async function arm(peer, parameters) {
  const graph = rosGraph({ peer });
  const { url } = await fakeOllama();
  await graph.tell('listen', { topics: ['decision', 'goal'] });
  await graph.tell('static', { parent: 'base_link', child: 'tool', pose: yawPose([0.3, 0, 0.2], 0) });
  await graph.publishScene(THINGS);
  const words = [`model.url:=${url}`, 'robot.kind:=arm', 'frames.tool:=tool', ...parameters];
  return { graph, node: graph.node(words.flatMap((word) => ['-p', word])) };
}

test('~/goal puts the tool at the goal when Servo moves another link, and is absent until TF has that link', async () => {
  const { graph } = await arm('peer.py', ['frames.servo:=flange']);
  await graph.tell('task', TASK);
  await graph.next('decision', { status: 'no_transform', detail: expect.stringMatching(/flange/) });
  expect(graph.heard('goal')).toEqual([]);

  const toolFromFlange = yawPose([0, 0, -0.1], Math.PI / 4);
  await graph.tell('static', { parent: 'tool', child: 'flange', pose: toolFromFlange });
  const { vias, goal } = await graph.next('decision', { status: 'ok' });
  const wanted = compose(fromPose(vias[0] ?? goal), toolFromFlange);
  const sent = fromPose((await graph.next('goal')).pose);
  expect(distance(sent.translation, wanted.translation)).toBeLessThan(0.005);
  expect(angleBetween(sent, wanted)).toBeLessThan(0.01);
});

test.skipIf(!prefixOf('moveit_msgs'))(
  'the planning scene follows the things and the side, and keeps up with what others attach, release, replace or put there',
  async () => {
    const { graph, node } = await arm('moveit_peer.py', ['moveit.scene:=true', 'memory.coast:=1.0']);
    const own = `${graph.namespace}/sidewise/`;
    await graph.tell('servo');
    await graph.tell('serve', { ids: ['table', `${own}999`] });
    const holds = (...ids) =>
      vi.waitFor(
        async () => {
          const scene = await graph.tell('scene');
          expect(scene.map(({ id }) => id.replace(own, '')).sort()).toEqual(ids);
          return Object.fromEntries(scene.map((object) => [object.id.replace(own, ''), object]));
        },
        { timeout: 60_000, interval: 200 },
      );

    const things = Object.values(await holds('1', '2', 'table')).filter(({ id }) => id !== 'table');
    for (const { centre, size } of THINGS) {
      const found = things.find(({ pose }) => distance(fromPose(pose).translation, centre) < 0.2);
      expect(found).toMatchObject({ header: { frame_id: 'base_link' }, primitives: [{ type: 1 }] });
      expect(Math.abs(found.primitives[0].dimensions[2] - size[2])).toBeLessThan(0.1);
    }
    await graph.expectSilence('applied');

    await graph.tell('task', TASK);
    const { wall } = await holds('1', '2', 'table', 'wall');
    expect(graph.heard('decision').at(-1).side).toBe('left');
    expect(wall.pose.position.y).toBeCloseTo(-wall.primitives[0].dimensions[0] / 2, 1);
    await graph.tell('reset');
    await holds('1', '2', 'table', 'wall');
    await graph.tell('task', {});
    await holds('1', '2', 'table');

    await graph.tell('attach', { name: `${own}2` });
    await sleep(1500);
    await holds('1', 'table');
    await graph.tell('detach', { name: `${own}2` });
    await holds('1', '2', 'table');
    const { id: ballId } = things.find(({ pose }) => pose.position.x > 1.9);
    await graph.tell('attach', { name: ballId });

    await graph.tell('forget_camera');
    await graph.publishScene([{ ...THINGS[0], centre: [1.5, -0.15, 0.4] }]);
    await vi.waitFor(
      async () => {
        const [thing, ...others] = (await graph.tell('scene')).filter(({ id }) => id !== 'table');
        expect(others).toEqual([]);
        expect(thing.pose.position.y).toBeCloseTo(-0.15, 1);
      },
      { timeout: 30_000, interval: 200 },
    );

    expect(node.log).not.toMatch(/MoveIt refused a change/);
    await graph.tell('detach', { name: ballId });
    await vi.waitFor(async () => expect(await graph.tell('scene')).toHaveLength(2), { timeout: 30_000, interval: 200 });

    node.child.kill('SIGINT');
    await holds('table');
    for (const scene of graph.heard('applied')) {
      expect(scene.is_diff).toBe(true);
      expect(scene.robot_state.is_diff).toBe(true);
    }
  },
);
