// Between two things, and through an opening.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { narrowsAmong } from '../../../src/core/grounding/gaps.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { mapInput } from '../../../sim/maps.ts';
import { box, tfInput, wall, World } from '../../../sim/world.ts';
import { drive } from './driving.js';

const worldOf = () =>
  new World({
    camera: pinhole(160, 120, 90),
    encoder: scriptedEncoder((name, thing) => (thing.name.endsWith(name) ? 6 : -6)),
  });
const decide = (scene, instruction) => worldOf().decide(scene, { instruction });
const routeOf = ({ vias, goal }) => [...vias, goal].map(({ position }) => position);
const passesBy = (decision, x, y) => routeOf(decision).some((point) => Math.hypot(point.x - x, point.y - y) < 0.3);

/** Across the way at x = 3, with an opening of this width at each y. */
function wallWith(middles, widthM = 1) {
  const edges = [-5, ...middles.flatMap((y) => [y - widthM / 2, y + widthM / 2]), 5];
  return middles
    .concat(0)
    .map((_, i) => wall(3, (edges[2 * i] + edges[2 * i + 1]) / 2, 0.1, edges[2 * i + 1] - edges[2 * i]));
}

describe('between', () => {
  const PAIR = [box('blue box', 3, 2), box('red bin', 3, 0.4)];

  test('the route has a pose in the gap, and ends beyond it', async () => {
    const decision = await decide(PAIR, 'pass between the blue box and the red bin');
    expect(decision).toMatchObject({ status: 'ok', is_final: true });
    expect(passesBy(decision, 2.9, 1.2)).toBe(true);
    expect(decision.goal.position.x).toBeGreaterThan(3.5);
  });

  test('the route ends beyond all of a long thing of which only one end is outlined', async () => {
    const rest = box('rack', 3.6, 1.8, [0.7, 0.2, 0.4]);
    const decision = await decide([...PAIR, rest], 'pass between the blue box and the red bin');
    expect(decision.goal.position.x).toBeGreaterThan(3.95 + 0.25);
  });

  test('the robot is in the gap when it has reached that', async () => {
    const { last, pose } = await drive(worldOf(), PAIR, { instruction: 'stop between the blue box and the red bin' });
    expect(last.status).toBe('reached');
    expect(Math.hypot(pose.x - 3, pose.y - 1.2)).toBeLessThan(0.3);
  });

  test('a gap that is too narrow is blocked, though there is a way round', async () =>
    expect(
      await decide([box('blue box', 3, 0.45), box('red bin', 3, -0.45)], 'pass between the blue box and the red bin'),
    ).toMatchObject({ status: 'blocked', detail: expect.stringMatching(/is 0\.[34]\d m wide, and the robot 0.50 m/) }));

  test('a look-alike beside one of the two does not make the pair', async () => {
    const encoder = scriptedEncoder((_, { name }) => (name === 'blue box' ? 3 : 1.4));
    const scene = [box('blue box', 3, 0.4), box('blue box', 3, -1.8), box('red bin', 3, 1.8)];
    const world = new World({ camera: pinhole(160, 120, 90), encoder });
    expect(passesBy(await world.decide(scene, { instruction: 'stop between the boxes' }), 2.9, -0.7)).toBe(true);
  });

  test.each([
    [[1, -1], 'ok'],
    [[1], 'not_found'],
    [[1.6, 0, -1.6], 'ambiguous'],
  ])('"between the boxes" with boxes at %j is %s', async (ys, status) =>
    expect(
      await decide(
        ys.map((y) => box('blue box', 3, y)),
        'go between the boxes',
      ),
    ).toMatchObject({ status }),
  );
});

describe('through', () => {
  test('the robot drives through a doorway, and only then has it reached it', async () => {
    const { last, pose, trail, decisions } = await drive(worldOf(), wallWith([1]), {
      instruction: 'go through the door',
    });
    expect(
      passesBy(
        decisions.find(({ status }) => status === 'ok'),
        3,
        1,
      ),
    ).toBe(true);
    expect(last.status).toBe('reached');
    expect(pose.x).toBeGreaterThan(3.3);
    expect(Math.abs(trail.find(({ x }) => x > 3).y - 1)).toBeLessThan(0.25);
  });

  test('the next door is not the one that the robot has just come through', async () => {
    const instruction = 'go through the door, then go through the next door';
    const { pose, last } = await drive(worldOf(), wallWith([0]), { instruction });
    expect(last).toMatchObject({ step: 2, status: 'not_found' });
    expect(pose.x).toBeGreaterThan(3.3);
  });

  test('in a corridor, the second door on the left is counted along it', async () => {
    const left = [wall(0.5, 0.9, 2, 0.1), wall(3, 0.9, 1, 0.1), wall(6, 0.9, 3, 0.1)];
    const instruction = 'go through the second door on the left';
    const { trail, last } = await drive(
      worldOf(),
      [...left, wall(3.5, -0.9, 8, 0.1)],
      { instruction },
      { seconds: 30 },
    );
    expect(last.status).toBe('reached');
    expect(trail.find(({ y }) => y > 0.9).x).toBeCloseTo(4, 0);
  });

  test.each([
    ['door on the left', 1.2],
    ['doorway on the right', -1.2],
    ['second door from the left', -1.2],
  ])('"%s" picks one of two', async (name, y) =>
    expect(passesBy(await decide(wallWith([-1.2, 1.2]), `go through the ${name}`), 3, y)).toBe(true),
  );

  test('a gap may be among low things', async () =>
    expect(
      passesBy(await decide([box('blue box', 3, 1.5), box('red bin', 3, 0)], 'go through the gap'), 2.9, 0.75),
    ).toBe(true));

  test.each([
    ['two equal doors', wallWith([-1.2, 1.2]), 'door', 'ambiguous', /fits 2 places/],
    ['a closed door', [...wallWith([0]), box('green door', 3, 0, [0.05, 1, 2])], 'door', 'blocked', /is closed/],
    ['a narrow opening', wallWith([0], 0.45), 'doorway', 'blocked', /m wide/],
    ['a recess', [...wallWith([0]), wall(3.6, 0, 0.1, 2)], 'doorway', 'not_found', /floor seen through/],
    ['a colour that no door has', wallWith([0]), 'red door', 'not_found', /red door/],
  ])('%s gives no goal', async (_, scene, name, status, detail) =>
    expect(await decide(scene, `go through the ${name}`)).toMatchObject({
      status,
      detail: expect.stringMatching(detail),
    }),
  );
});

test('no point lies in the circle of a narrow, and the two nearest points that are far enough apart make one', () => {
  const point = fc
    .tuple(fc.integer({ min: 0, max: 8 }), fc.integer({ min: 0, max: 8 }))
    .map(([x, y]) => [x / 2, y / 2, 0]);
  void fc.assert(
    fc.property(fc.uniqueArray(point, { minLength: 2, selector: String }), (points) => {
      const narrows = narrowsAmong(points, Infinity);
      const leastM = Math.min(...points.flatMap((a, i) => points.slice(0, i).map((b) => planarDistance(a, b))));
      expect(narrows[0].widthM).toBe(leastM);
      for (const { ends, widthM } of narrows) {
        const middle = [0, 1].map((axis) => (ends[0][axis] + ends[1][axis]) / 2);
        expect(Math.min(...points.map((one) => planarDistance(one, middle)))).toBeCloseTo(widthM / 2);
      }
    }),
    { seed: 1 },
  );
});

test.each(['the doorway', 'the doorway on the right'])(
  '"%s" is the one in view, and not one that the map has behind the wall',
  async (name) => {
    const isWall = (x, y, wallX, doorY) => Math.abs(x - wallX) < 0.06 && Math.abs(y - doorY) > 0.5;
    const map = mapInput((x, y) => (isWall(x, y, 3, -0.9) || isWall(x, y, 4.4, -2.8) ? 100 : 0));
    const world = worldOf();
    const shots = [
      ...world.film(1, () => ({ solids: [...wallWith([-0.9]), wall(4.4, 1.2, 0.1, 7), wall(4.4, -4.3, 0.1, 2)] })),
    ];
    for (const shot of shots) shot.inputs.unshift(tfInput('map', 'odom', IDENTITY, shot.seconds), map);
    const decision = (await world.decisions(shots, { instruction: `go through ${name}` })).at(-1);
    expect(decision.status).toBe('ok');
    expect(Math.hypot(decision.goal.position.x - 3.5, decision.goal.position.y + 0.9)).toBeLessThan(0.6);
  },
);
