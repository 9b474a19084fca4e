// Names that count.
import { expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { Count } from '../../../src/core/grounding/count.ts';
import { box, World } from '../../../sim/world.ts';

const bin = (x, y) => box('bin', x, y, [0.3, 0.3, 0.5]);
const AISLE = [bin(2, 1), bin(4, 1), bin(3, -1)];
const ROW = [bin(3, 1.2), bin(3, 0), bin(3, -1.2)];
const worldOf = () => new World({ camera: pinhole(160, 120, 90) });

test.each([
  ['second bin on the left', AISLE, [4, 1]],
  ['first bin on the right', AISLE, [3, -1]],
  ['second bin', AISLE, [3, -1]],
  ['third bin from the left', ROW, [3, -1.2]],
  ['bin in front of you', ROW, [3, 0]],
])('"%s" is the one at that place', async (target, scene, [x, y]) => {
  const { position } = (await worldOf().decide(scene, { target })).objects.find(({ role }) => role === 'target').pose;
  expect(Math.hypot(position.x - x, position.y - y)).toBeLessThan(0.2);
});

test.each([
  ['second bin on the right', AISLE, 'not_found'],
  ['second bin', ROW, 'ambiguous'],
  ['bin in front of you', [bin(2, 1)], 'not_found'],
])('"%s" is refused where the count fails or is in doubt', async (target, scene, status) =>
  expect(await worldOf().decide(scene, { target })).toMatchObject({ status }),
);

test('a thing that the robot has driven past still counts', () => {
  const count = new Count({ at: [0, 0, 0], ahead: [1, 0, 0] });
  const [first, second, third] = [2, 4, 6].map((x) => ({ id: x, errorM: 0.1, box: bin(x, 1) }));
  const place = { head: 'bin', ordinal: 2, along: 'left' };
  expect(count.pick(place, [first, second])).toEqual([second]);
  expect(count.pick(place, [{ ...second, id: 9 }, third])).toMatchObject([{ id: 9 }]);
  expect(count.pick(place, [third])).toEqual([]);
});

test.each([
  [2, true],
  [4, false],
  [6, false],
])('an unsure candidate at x = %d puts the count in doubt: %s', (x, isInDoubt) => {
  const count = new Count({ at: [0, 0, 0], ahead: [1, 0, 0] });
  const place = { head: 'bin', ordinal: 1, along: 'left' };
  count.pick(place, [{ id: 1, errorM: 0.1, box: bin(4, 1) }]);
  const candidate = { errorM: 0.1, box: bin(x, 1) };
  expect(count.doubtAbout(place, [candidate]) !== undefined).toBe(isInDoubt);
});
