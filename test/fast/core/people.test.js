import { expect, test } from 'vitest';
import { driveThrough } from '../../../sim/rooms/drive.ts';
import { box } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { between, seededRandom } from '../../../src/core/geometry/random.ts';
import { moverInTheWay } from '../../../src/core/planning/movers.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';

const ROUTE = [
  [0, 0, 0],
  [8, 0, 0],
];
const walker = (x, y, vx, vy) => ({ id: 1, centre: [x, y, 0], velocity: [vx, vy, 0], radiusM: 0.2 });
const mustWaitFor = (mover) =>
  moverInTheWay({ start: ROUTE[0], body: { radiusM: 0.25, speed: 0.3 }, obstacles: { movers: [mover] } }, ROUTE) ===
  mover;

test.each([
  ['waits for someone who is about to cross just ahead', walker(0.6, 1, 0, -1), true],
  ['does not stop in the path of someone who is coming', walker(0.6, 2, 0, -1), true],
  ['drives up to a place that someone will cross later', walker(1.1, 2.8, 0, -1), false],
  ['goes on as soon as they have passed', walker(0.6, -0.45, 0, -1), false],
  ['goes on when someone comes from behind', walker(-2, 0, 1, 0), false],
])('the robot %s', (_, mover, waits) => expect(mustWaitFor(mover)).toBe(waits));

test('the robot is never sent to touch a walker ahead within a second', () => {
  const random = seededRandom(1);
  const movers = Array.from({ length: 2000 }, () => walker(...[0, 1, 2, 3].map(() => between(random, -1.5, 1.5))));
  const isHit = ({ centre: [x, y], velocity: [vx, vy] }) =>
    [0.2, 0.4, 0.6, 0.8, 1].some((t) => x + (vx - 0.3) * t > 0 && Math.hypot(x + (vx - 0.3) * t, y + vy * t) < 0.45);
  const hit = movers.filter(isHit);
  expect(hit.length).toBeGreaterThan(100);
  expect(hit.filter((mover) => !mustWaitFor(mover))).toEqual([]);
});

/** Open space, with nothing behind the people. Returns the run, and each step's decision and occupied cells. */
async function among(crowdAt, { totalS, endX = 4, solids = [], parameters }) {
  const steps = [];
  const room = {
    random: seededRandom(1),
    task: { destination: parseDestination(`${endX},0,odom`) },
    destination: [endX, 0],
    solids,
    pits: [],
    walkers: [],
    crowdAt,
    mount: { position: [0.1, 0, 0.6], pitch: 10 },
    camera: pinhole(160, 120, 87),
    hasInertia: true,
    limits: { totalS },
  };
  const onStep = ({ engine, decision }) => steps.push({ decision, occupied: engine.world?.occupied });
  return { ...(await driveThrough(room, { parameters, onStep })), steps };
}

test('someone who stands and then strolls off leaves no cell behind', async () => {
  const { steps } = await among((t) => [[3.2, 1 - 0.5 * Math.max(0, t - 2)]], { totalS: 7, endX: 8 });
  expect(steps[19].occupied.length).toBeGreaterThan(5);
  expect(steps.at(-1).occupied.filter(([, y]) => y > -1)).toEqual([]);
});

test('the robot drives up to someone who stands at its destination, and stops short of them', async () => {
  const crowdAt = (t) => [
    [3, 0],
    [4 + Math.cos(t), 1.5 + Math.sin(t) / 2],
  ];
  const { trail, decision } = await among(crowdAt, { totalS: 10, endX: 3 });
  expect(trail.at(-1).x).toBeGreaterThan(1.3);
  expect(trail.at(-1).x).toBeLessThan(2.4);
  expect(decision.detail).toContain('no room at the goal');
});

test('a low thing below the view is remembered, however long people hold the robot up', async () => {
  const stream = (t) => (t < 16 ? [0, 1, 2, 3, 4].map((i) => [1.1, 2.5 - ((t + i) % 5)]) : []);
  const book = box('book', 0.85, 0.42, [0.2, 0.2, 0.08]);
  const { steps } = await among(stream, { totalS: 16, solids: [book] });
  expect(steps.at(-1).occupied.filter(([x, y]) => Math.hypot(x - 0.85, y - 0.42) < 0.15).length).toBeGreaterThan(5);
});
