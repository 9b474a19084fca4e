// A robot with a footprint. The judge of its runs shares no code with the planner.
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { between, seededRandom } from '../../../src/core/geometry/random.ts';
import { heading, IDENTITY, plus } from '../../../src/core/geometry/rigid.ts';
import { ownBodyTest } from '../../../src/core/perception/frame.ts';
import { spotAside } from '../../../src/core/planning/movers.ts';
import { roomToDrive } from '../../../src/core/planning/rectangle.ts';
import { settingsFrom } from '../../../src/io/config/settings.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { driveThrough } from '../../../sim/rooms/drive.ts';
import { gapFromBody } from '../../../sim/rooms/geometry.ts';
import { wall } from '../../../sim/world.ts';

const LONG = { frontM: 0.5, backM: 0.5, halfWidthM: 0.22 };
const roomWith = (solids, [x, y], more) => ({
  family: 'footprint',
  seed: 1,
  random: seededRandom(1),
  task: { destination: parseDestination(`${x}, ${y}, odom`) },
  destination: [x, y],
  bounds: [-3, -4, 7, 4],
  solids,
  pits: [],
  walkers: [],
  mount: { position: [0.3, 0, 0.5], pitch: 10 },
  camera: pinhole(160, 120, 87),
  rectangle: LONG,
  maxRestS: 6,
  ...more,
});
const BY_SCAN = { parameters: { 'depth.source': 'scan' } };
const doorAt = (y, widthM) => [-1, 1].map((sign) => wall(2.5, y + sign * (widthM / 2 + 4), 0.1, 8));

describe('a robot of 1 by 0.44 m', () => {
  test.each([0, 0.9, -1.4])('passes a door of 0.7 m that is %s m to the left', async (y) =>
    expect((await driveThrough(roomWith(doorAt(y, 0.7), [4.5, -y]), BY_SCAN)).verdict).toBe('reached'),
  );

  test('stops at a door that is narrower than it is', async () =>
    expect((await driveThrough(roomWith(doorAt(0, 0.42), [4.5, 0]), BY_SCAN)).verdict).toBe('gave up: blocked'));

  const corridorTo = (endX) => [-1, 1].map((sign) => wall(endX - 4, sign * 0.45, 8, 0.1));

  test('drives out of a narrow corridor before it turns', async () =>
    expect((await driveThrough(roomWith(corridorTo(1.5), [2.3, 2]), BY_SCAN)).verdict).toBe('reached'));

  test('is not sent back along a corridor in which it cannot turn', async () => {
    const run = await driveThrough(roomWith([...corridorTo(3), wall(3, 0, 0.1, 1)], [-2, 0]), BY_SCAN);
    expect(run.verdict).toBe('gave up: blocked');
  });

  test('is not turned there to look for a thing either', async () => {
    const looking = { task: { target: 'red ball' }, destination: undefined, needsSearch: true };
    const run = await driveThrough(roomWith([...corridorTo(3), wall(3, 0, 0.1, 1)], [0, 0], looking), BY_SCAN);
    expect(run.verdict).toBe('gave up: blocked');
    expect(run.decision.detail).toMatch(/corners would hit/);
  });
});

test('the room for a turn and a leg is the least that the body has on the way', () => {
  const random = seededRandom(3);
  for (let i = 0; i < 60; i++) {
    const point = [between(random, -1.2, 1.2), between(random, -1.2, 1.2), 0];
    const turnRad = between(random, -3, 3);
    const end = plus([0, 0, 0], heading(turnRad), between(random, 0.1, 1));
    const shares = Array.from({ length: 61 }, (_, step) => step / 60);
    const poses = [
      ...shares.map((share) => ({ x: 0, y: 0, yawRad: share * turnRad })),
      ...shares.map((share) => ({ x: share * end[0], y: share * end[1], yawRad: turnRad })),
    ];
    const pin = { shape: 'cylinder', centre: point, size: [0, 0, 1] };
    const trueM = Math.min(...poses.map((pose) => gapFromBody([pin], pose, { rectangle: LONG })));
    const roomM = roomToDrive([point], [[0, 0, 0], end], 0, LONG);
    if (roomM > 0) expect(Math.abs(roomM - trueM)).toBeLessThan(0.03);
    else expect(trueM).toBeLessThan(0.25);
  }
});

test('a long robot does not step aside for a walker if its tail would hit the wall', () => {
  const points = Array.from({ length: 40 }, (_, i) => [i / 20 - 1, -0.4, 1]);
  const walker = { centre: [2, -0.01, 0], velocity: [-1, 0, 0], radiusM: 0.2 };
  const spotFor = (rectangle) =>
    spotAside(
      {
        start: [0, 0, 0],
        startYawRad: 0,
        body: { radiusM: 0.22, halfHeightM: Infinity, rectangle },
        obstacles: { points, prisms: [] },
        minRoomM: 0.03,
      },
      walker,
      0.4,
    );
  expect(spotFor(undefined)[1]).toBeGreaterThan(0.4);
  expect(spotFor(LONG)).toBeUndefined();
});

describe('robot.footprint', () => {
  const robotWith = (footprint) => settingsFrom({ 'robot.footprint': footprint, 'robot.radius': 0.3 }).robot;

  test('is read as Nav2 writes it', () =>
    expect(robotWith('[ [0.4, 0.2], [0.4, -0.25], [-0.1, -0.2], [-0.1, 0.2] ]')).toMatchObject({
      radius: 0.25,
      rectangle: { frontM: 0.4, backM: 0.1, halfWidthM: 0.25 },
    }));

  test('hides only what is inside the polygon itself', () => {
    const isOwn = ownBodyTest({ robot: robotWith('[[0.4, 0.5], [0.4, -0.2], [-0.4, -0.2], [-0.4, 0.5]]') }, IDENTITY);
    expect(isOwn(0.3, 0.45)).toBe(true);
    expect(isOwn(0.3, -0.45)).toBe(false);
  });

  test("is none if it is Nav2's empty list", () => expect(robotWith('[]').radius).toBe(0.3));

  test.each(['0.4, 0.2', '[[0.4, 0.2], [0.4, -0.2]]', '[[400, 200], [400, -200], [-400, 0]]'])(
    '%s is refused',
    (text) => expect(() => robotWith(text)).toThrow(/robot.footprint must be three or more corners/),
  );
});

describe('someone who crosses open space', () => {
  test('leaves no trail, and the robot goes straight on', async () => {
    const crowdAt = (timeS) => (timeS < 6 ? [[3.2, 3 - timeS]] : []);
    const room = roomWith([], [4, 0], { rectangle: undefined, crowdAt, hasInertia: true });
    const run = await driveThrough({ ...room, mount: { position: [0.1, 0, 0.4], pitch: 5 } });
    expect(run.verdict).toBe('reached');
    expect(run.drivenM).toBeLessThan(4);
    expect(run.engine.world.occupied.filter(([, y]) => Math.abs(y) < 1.5)).toEqual([]);
  });
});
