// A robot with only a destination and a standing rule, in the closed loop.
import { expect, test } from 'vitest';
import { driveThrough } from '../../sim/rooms/drive.ts';
import { roomOnTheWay } from '../../sim/rooms/kinds.ts';

const parameters = { 'side.rules': 'pass people on the right' };

test.each([
  ['passes a person on the right, though the left is roomier', 'person'],
  ['passes an oncoming walker on the right', 'walker'],
  ['passes on the left of a person who has no room on the right', 'person by a wall'],
  ['takes the roomier side of a box', 'box'],
])('the robot %s', async (_, encounter) => {
  const verdicts = [];
  for (let seed = 0; seed < 10; seed++)
    verdicts.push((await driveThrough(roomOnTheWay(seed, encounter), { parameters })).verdict);
  expect(verdicts).toEqual(Array(10).fill('reached'));
});
