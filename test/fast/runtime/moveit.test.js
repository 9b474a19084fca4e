import { expect, test } from 'vitest';
import { changesOf, fullestOf } from '../../../src/runtime/moveit/scene-changes.ts';

const boxAt = (x) => new Map([['cup', { centre: [x, 0, 0], size: [0.1, 0.1, 0.1], yawRad: 0 }]]);
const NONE = new Map();
const IN_WORLD = { inWorld: ['cup'], attached: [] };
const ATTACHED = { inWorld: [], attached: ['cup'] };
const GONE = { inWorld: [], attached: [] };

test.each([
  ['a thing that has not moved is left alone', boxAt(1.005), boxAt(1), IN_WORLD, [], []],
  ['a thing that has moved is sent again', boxAt(1.1), boxAt(1), IN_WORLD, [], ['cup']],
  ['a thing in the gripper gets no copy as it moves', boxAt(1.1), boxAt(1), ATTACHED, [], []],
  ['a thing in the gripper is not removed when its track ends', NONE, boxAt(1), ATTACHED, [], []],
  [
    'a copy that was sent just as it was grasped is removed',
    boxAt(1),
    boxAt(1),
    { ...ATTACHED, inWorld: ['cup'] },
    ['cup'],
    [],
  ],
  ['a thing that is released after its track has ended is removed', NONE, NONE, IN_WORLD, ['cup'], []],
  ['a still thing comes back after the scene is replaced', boxAt(1), boxAt(1), GONE, [], ['cup']],
])('%s', (_, wanted, sent, held, removedIds, addedIds) => {
  const { removed, added } = changesOf(wanted, sent, held);
  expect(removed).toEqual(removedIds);
  expect(added.map(([id]) => id)).toEqual(addedIds);
});

test('of two servers of the scene, the one that has this node’s objects is believed, whichever answers first', () => {
  expect(fullestOf([GONE, IN_WORLD])).toBe(IN_WORLD);
  expect(fullestOf([ATTACHED, GONE])).toBe(ATTACHED);
});
