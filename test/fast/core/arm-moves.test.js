// An arm puts a thing in, on, next to or between others, and moves it or the tool by a distance.
import { describe, expect, test } from 'vitest';
import { ball, box, START_S, tfInput, World } from '../../../sim/world.ts';
import { distanceToPolygon, footprint, fromXyz, lerp, pinhole, yawPose } from '../../../src/core/geometry/index.ts';

const CUBE = box('red cube', 0.4, -0.25, [0.05, 0.05, 0.05]);
const BLOCK = box('blue block', 0.55, 0.1, [0.16, 0.16, 0.08]);
const TOOL = [0.3, 0, 0.3];
const PARAMETERS = { 'robot.kind': 'arm', 'frames.tool': 'tool' };
const goalOf = ({ goal }) => fromXyz(goal.position);
const near = (point, digits = 1.5) => point.map((metres) => expect.closeTo(metres, digits));

/** An open tray, 0.22 m square and 0.06 m high. */
const trayAt = (x, y) =>
  [
    box('green tray', x, y, [0.22, 0.22, 0.015]),
    ...[-0.1, 0.1].map((dx) => box('green tray', x + dx, y, [0.02, 0.22, 0.06])),
    ...[-0.1, 0.1].map((dy) => box('green tray', x, y + dy, [0.22, 0.02, 0.06])),
  ].map((part) => ({ ...part, joins: true }));

/** One decision for each moment, which gives its solids and the tool's place. */
function decisionsFor(instruction, moments, parameters = PARAMETERS) {
  const world = new World({ mount: { position: [1, 0, 0.8], yaw: 180, pitch: 58 }, camera: pinhole(320, 240) });
  const shots = moments.map(({ solids, tool = TOOL }, i) => {
    const shot = world.shoot(START_S + i / 10, solids);
    shot.inputs.unshift(
      tfInput('base_link', 'shoulder', yawPose([0, 0, 0], 0)),
      tfInput('shoulder', 'tool', yawPose(tool, 0.7), shot.seconds),
    );
    return shot;
  });
  return world.decisions(shots, { instruction }, { parameters });
}

const decide = async (instruction, solids, parameters) =>
  (await decisionsFor(instruction, [{ solids }], parameters))[0];

describe('a thing is put', () => {
  test('on the middle of the top of another', async () => {
    const decision = await decide('put the red cube on the blue block', [CUBE, BLOCK]);
    expect(decision).toMatchObject({ status: 'ok', side: 'above', is_final: true });
    expect(goalOf(decision)).toEqual(near([0.55, 0.1, 0.11]));
  });

  test('on a seat, and not at the height of its back', async () => {
    const chair = [BLOCK, { ...box('blue block', 0.48, 0.1, [0.02, 0.16, 0.2]), joins: true }];
    const decision = await decide('put the red cube on the blue block', [CUBE, ...chair]);
    expect(decision.status).toBe('ok');
    expect(goalOf(decision)[2]).toBeCloseTo(0.11, 1.5);
  });

  test('in a container, below its rim', async () => {
    const decision = await decide('put the red cube in the green tray', [CUBE, ...trayAt(0.55, 0.1)]);
    expect(decision.status).toBe('ok');
    expect(goalOf(decision)).toEqual(near([0.55, 0.1, 0.045]));
  });

  test('not in a thing that is closed', async () => {
    const decision = await decide('put the red cube in the blue block', [CUBE, BLOCK]);
    expect(decision).toMatchObject({ status: 'blocked', detail: expect.stringContaining('no opening') });
  });

  test('not in a container that is too small', async () => {
    const solids = [ball('red ball', 0.4, -0.25, 0.28), ...trayAt(0.55, 0.15)];
    const decision = await decide('put the red ball in the green tray', solids);
    expect(decision).toMatchObject({ status: 'blocked', detail: expect.stringContaining('wide') });
  });

  test('next to another, on the table and clear of it', async () => {
    const decision = await decide('put the red cube next to the blue block', [CUBE, BLOCK]);
    expect(decision).toMatchObject({ status: 'ok', side: 'none' });
    expect(distanceToPolygon(goalOf(decision), footprint(BLOCK))).toBeGreaterThan(0.04);
    expect(distanceToPolygon(goalOf(decision), footprint(BLOCK))).toBeLessThan(0.12);
    expect(goalOf(decision)[2]).toBeCloseTo(0.025, 1.7);
  });

  test('in the middle of the gap between two', async () => {
    const solids = [CUBE, box('blue block', 0.6, 0.25, [0.1, 0.2, 0.08]), ball('green ball', 0.6, -0.1, 0.1)];
    const decision = await decide('put the red cube between the blue block and the green ball', solids);
    expect(decision.status).toBe('ok');
    expect(goalOf(decision)).toEqual(near([0.6, 0.05, 0.025]));
  });

  test('between two of a kind', async () => {
    const solids = [CUBE, ...[-0.05, 0.25].map((y) => box('blue block', 0.6, y, [0.1, 0.1, 0.08]))];
    expect(goalOf(await decide('put the red cube between the two blue blocks', solids))).toEqual(
      near([0.6, 0.1, 0.025]),
    );
  });

  test('not between two that leave no room', async () => {
    const solids = [CUBE, box('blue block', 0.6, 0.14, [0.1, 0.1, 0.08]), box('green block', 0.6, 0, [0.1, 0.1, 0.08])];
    const decision = await decide('put the red cube between the blue block and the green block', solids);
    expect(decision.status).toBe('blocked');
  });
});

describe('the thing must go with the tool', () => {
  test.each([
    ['put the red cube on the blue block', [0.55, 0.1, 0.11]],
    ['move the red cube 10 cm up', [0.4, -0.25, 0.125]],
  ])('"%s" is not reached by an empty tool at the goal', async (instruction, tool) => {
    const [decision] = await decisionsFor(instruction, [{ solids: [CUBE, BLOCK], tool }]);
    expect(decision.status).toBe('ok');
    expect(goalOf(decision)).toEqual(near(tool));
  });

  const stops = [CUBE.centre, CUBE.centre, [0.4, -0.25, 0.18], [0.55, 0.1, 0.18], [0.55, 0.1, 0.11], [0.55, 0.1, 0.11]];
  const tools = stops.slice(1).flatMap((to, i) => [1, 2, 3, 4, 5].map((k) => lerp(stops[i], to, k / 5)));

  test.each([
    ['shows it', 'reached', (tool) => [{ ...CUBE, centre: tool }]],
    ['hides it', 'reached', (_, i) => (i < 3 ? [CUBE] : [])],
    ['misses it', 'ok', () => [CUBE]],
  ])('a gripper that %s keeps the goal, and ends with %s', async (_, last, cubesAt) => {
    const moments = tools.map((tool, i) => ({ tool, solids: [...cubesAt(tool, i), BLOCK] }));
    const decisions = await decisionsFor('put the red cube on the blue block', moments);
    for (const decision of decisions) expect(goalOf(decision)).toEqual(near([0.55, 0.1, 0.11]));
    expect(decisions.at(-1).status).toBe(last);
  });

  test('so several steps are refused without its frame', async () => {
    const steps = 'put the red cube on the blue block, then move the red cube 10 cm up';
    const decision = await decide(steps, [CUBE, BLOCK], { 'robot.kind': 'arm' });
    expect(decision).toMatchObject({ status: 'bad_task', detail: expect.stringContaining('frames.tool') });
  });
});

describe('a move by a distance', () => {
  test('takes the tool from where it was, and keeps its orientation', async () => {
    const moments = [TOOL, [0.3, 0, 0.35], [0.3, 0, 0.4]].map((tool) => ({ solids: [CUBE], tool }));
    const decisions = await decisionsFor('move up 10 cm', moments);
    expect(decisions.map(({ status }) => status)).toEqual(['ok', 'ok', 'reached']);
    for (const decision of decisions) expect(goalOf(decision)).toEqual(near([0.3, 0, 0.4], 5));
    expect(decisions[0].goal.orientation.z).toBeCloseTo(Math.sin(0.35));
  });

  test('never takes the tool into the table', async () => {
    expect(await decide('move down 40 cm', [CUBE])).toMatchObject({ status: 'blocked', route: { poses: [] } });
  });

  test('of the tool needs its frame', async () => {
    const decision = await decide('move up 10 cm', [CUBE], { 'robot.kind': 'arm' });
    expect(decision).toMatchObject({ status: 'bad_task', detail: expect.stringContaining('frames.tool') });
  });

  test('of a thing ends at one place, though the thing is on its way there', async () => {
    const moments = [0, 0.01, 0.02, 0.03].map((dy) => ({ solids: [{ ...CUBE, centre: [0.4, dy - 0.25, 0.025] }] }));
    const decisions = await decisionsFor('move the red cube 10 cm to the left', moments);
    expect(goalOf(decisions[0])).toEqual(near([0.4, -0.15, 0.025], 1.7));
    expect(goalOf(decisions.at(-1))).toEqual(near(goalOf(decisions[0]), 2.5));
  });

  test('of a thing is blocked if another stands there', async () => {
    expect(
      (await decide('move the red cube 35 cm to the left', [CUBE, { ...BLOCK, centre: [0.42, 0.1, 0.04] }])).status,
    ).toBe('blocked');
  });
});
