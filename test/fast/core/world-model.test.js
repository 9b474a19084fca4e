import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { WorldMemory } from '../../../src/core/mapping/world-model.ts';
import { partOf } from '../../../src/core/perception/observation.ts';
import { ball, box, wall } from '../../../sim/world.ts';
import { observe, remember } from './frames.js';

const sceneAt = (t) => [box('blue box', 2, -0.6), ball('red ball', 2.5, 1 - 0.5 * t), wall(4, 0, 0.1, 9)];
const idsOf = ({ tracks }) => tracks.map(({ id }) => id);
const copyOf = (world) => structuredClone({ ...world, groundAt: undefined, observation: world.observation.occupied });
/** Much faster than `toEqual` on depth images. */
const isUnchanged = (world, copy) => isDeepStrictEqual(copyOf(world), copy);

test('a world model is not changed by later frames, or by clearing the memory', () => {
  const memory = new WorldMemory();
  const world = remember(memory, observe(0, sceneAt(0)));
  const before = copyOf(world);
  for (const t of [0.3, 0.6, 0.9, 1.2]) remember(memory, observe(t, sceneAt(t), { pose: yawPose([t / 4, 0, 0], 0) }));
  for (const t of [1.5, 1.8, 2.1]) remember(memory, observe(t, []));
  expect(world.tracks).toHaveLength(2);
  expect(memory.world.tracks).toHaveLength(0);
  memory.clear();
  expect(isUnchanged(world, before)).toBe(true);
});

test('the ground of a world model is not changed by later frames', () => {
  const memory = new WorldMemory();
  const world = remember(memory, observe(0, []));
  const later = remember(memory, observe(1, [], { pose: yawPose([0, 0, 0], Math.PI) }));
  expect([world, later].map((model) => model.groundAt([-2, 0, 0]))).toEqual(['unseen', 'seen']);
});

test('a thing that is found in an older frame gets one track, there and in the newest model', () => {
  const memory = new WorldMemory();
  const [searched, newest] = [0, 0.1].map((t) => remember(memory, observe(t, sceneAt(t))));
  const before = copyOf(searched);
  const [host] = searched.visible.values();
  const top = partOf(host, [...host.cells.keys()].slice(0, host.cells.length / 2), searched.observation);
  const { id, world } = memory.adopt(top, searched, new Set());
  expect(idsOf(newest)).not.toContain(id);
  expect(idsOf(world)).toContain(id);
  expect(idsOf(memory.world)).toEqual(idsOf(world));
  expect(world.visible.get(id)).toBe(top);
  // The segment is from the older frame, so the newer one does not show it.
  expect(memory.world.visible.has(id)).toBe(false);
  expect(isUnchanged(searched, before)).toBe(true);
  expect(memory.adopt(top, world, new Set()).id).toBe(id);
});
