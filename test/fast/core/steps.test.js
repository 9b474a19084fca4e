// Tasks of several steps, turns, and what may be said while a task runs.
import { describe, expect, test } from 'vitest';
import { Chassis, move, rigidOf, START } from '../../../sim/rooms/robot.ts';
import { ball, box, settingsWith, START_S, taskWith, wall, World } from '../../../sim/world.ts';
import { fault } from '../../../src/core/contracts/index.ts';
import { fromXyz, radians, wrapAngle, yawPose } from '../../../src/core/geometry/index.ts';
import { EitherReading } from '../../../src/core/tasks/readings.ts';
import { readRequest } from '../../../src/core/tasks/index.ts';

const BALL = ball('red ball', 2.2, 0.3, 0.4);
const STEP_S = 0.2;
const yawOfGoal = ({ goal: { orientation } }) => 2 * Math.atan2(orientation.z, orientation.w);

/** A robot with inertia follows the goals. `said` maps a time to a sentence that is sent then. */
async function run(solids, instruction, { seconds = 40, said = {}, parameters, deadBandRad = 0 } = {}) {
  const world = new World();
  const chassis = new Chassis(STEP_S);
  const log = [];
  let pose = START;
  function* shots() {
    for (let i = 0; i * STEP_S < seconds && log.at(-1)?.decision.status !== 'reached'; i++)
      yield world.shoot(START_S + i * STEP_S, solids, rigidOf(pose));
  }
  for await (const { decision: own, engine, capture } of world.replay(shots(), { instruction }, { parameters })) {
    const sentence = said[(log.length * STEP_S).toFixed(1)];
    const task = sentence && { kind: 'task', atNs: capture.stampNs, task: taskWith({ instruction: sentence }) };
    const decision = task ? engine.step(task).decision : own;
    log.push({ decision, pose });
    const isThere =
      Math.hypot(...fromXyz(decision.goal.position)) < 0.05 && Math.abs(yawOfGoal(decision)) < deadBandRad;
    pose = move(pose, chassis.follow(isThere ? { status: 'idle' } : decision));
  }
  return { log, pose, last: log.at(-1).decision, decisions: log.map(({ decision }) => decision) };
}

describe('a turn', () => {
  test.each([
    ['turn left', 90],
    ['turn right 20 degrees', -20],
    ['turn around', 180],
    ['turn right 270 degrees', -270],
    ['turn left 360 degrees', 360],
  ])('"%s" turns %i° on the spot', async (sentence, turnDeg) => {
    const { pose, last } = await run([BALL], sentence);
    expect(last).toMatchObject({ status: 'reached', is_final: true });
    // Half a turn may go either way.
    const turnedRad = turnDeg === 180 ? Math.abs(pose.yawRad) : pose.yawRad;
    expect(Math.abs(turnedRad - radians(turnDeg))).toBeLessThan(radians(4));
    expect(Math.hypot(pose.x, pose.y)).toBe(0);
  });

  test('is reached where a planner with a wide tolerance stops', async () => {
    const { pose, last } = await run([BALL], 'turn left', { deadBandRad: 0.25 });
    expect(last.status).toBe('reached');
    expect(pose.yawRad).toBeGreaterThan(Math.PI / 2 - 0.3);
  });

  test('is never reached by a robot that has not moved', async () => {
    const world = new World();
    const shots = world.film(1.5, () => ({ solids: [BALL] }));
    const decisions = await world.decisions(shots, { instruction: 'turn left 10 degrees' });
    expect(decisions.at(-1).status).toBe('ok');
    expect(yawOfGoal(decisions.at(-1))).toBeCloseTo(radians(10));
  });

  test('is not given to a long robot whose corners would hit a wall', async () => {
    const parameters = { 'robot.footprint': '[[1.2, 0.2], [1.2, -0.2], [-0.2, -0.2], [-0.2, 0.2]]' };
    const decision = await new World().decide([wall(2, 0.5, 4, 0.1)], { instruction: 'turn left' }, { parameters });
    expect(decision).toMatchObject({ status: 'blocked', detail: expect.stringContaining('corners') });
  });

  test('to face a thing finds it behind the robot, and does not go there', async () => {
    const { pose, last } = await run([ball('red ball', -2, 1.5, 0.4)], 'face the red ball');
    expect(last.status).toBe('reached');
    expect(Math.abs(wrapAngle(pose.yawRad - Math.atan2(1.5, -2)))).toBeLessThan(radians(5));
    expect(Math.hypot(pose.x, pose.y)).toBe(0);
  });
});

describe('a move by a distance', () => {
  test('that is shorter than goal.tolerance is not reached at once', async () => {
    const decision = await new World().decide([BALL], { instruction: 'move forward 20 cm' });
    expect(decision).toMatchObject({ status: 'ok', goal: { position: { x: expect.closeTo(0.2) } } });
  });

  test.each(['go to 0, 0 in base', 'go to x 0, y 0, z 0.001 in base', 'turn left, then go to 0, 0 in base'])(
    'of no length is reached by a robot whose odometry creeps: %s',
    async (instruction) => {
      const world = new World();
      const poseAt = (t) => yawPose([0.002 * t, 0, 0], t > 0 ? Math.min(Math.PI / 2, 3 * t) : 0);
      const shots = world.film(3, (t) => ({ solids: [], pose: poseAt(t) }));
      expect((await world.decisions(shots, { instruction })).at(-1).status).toBe('reached');
    },
  );

  test('backwards keeps the heading', async () => {
    const decision = await new World().decide([BALL], { instruction: 'back up half a metre' });
    expect(decision).toMatchObject({ status: 'ok', goal: { position: { x: expect.closeTo(-0.5) } } });
    expect(yawOfGoal(decision)).toBeCloseTo(0);
  });
});

describe('several steps', () => {
  test('are shown one by one, and only the last is final or reached', async () => {
    const { decisions, pose } = await run([], 'go 1 m ahead, then turn left, then go 1.5 m ahead', {
      deadBandRad: 0.25,
    });
    expect([...new Set(decisions.map(({ step }) => step))]).toEqual([1, 2, 3]);
    expect(decisions[0]).toMatchObject({ step_count: 3, detail: expect.stringContaining('Step 1 of 3') });
    expect(decisions[0].steps).toHaveLength(3);
    const earlier = decisions.filter(({ step }) => step < 3);
    expect(earlier.filter(({ is_final, status }) => is_final || status === 'reached')).toEqual([]);
    expect(decisions.at(-1)).toMatchObject({ status: 'reached', is_final: true });
    const end = fromXyz(decisions.at(-1).route.poses.at(-1).pose.position);
    expect(end).toEqual([expect.closeTo(1, 1), expect.closeTo(1.5, 1), 0]);
    expect(Math.hypot(pose.x - 1, pose.y - 1.5)).toBeLessThan(0.35);
  });

  test('look round for a later thing that is out of view', async () => {
    const solids = [BALL, box('blue box', 0, -2.5)];
    const { log, pose, last } = await run(solids, 'go to the red ball, then go to the blue box', { seconds: 60 });
    const between = log.find(({ decision }) => decision.step === 2).pose;
    expect(Math.hypot(between.x - 2.2, between.y - 0.3)).toBeLessThan(0.85);
    expect(last).toMatchObject({ status: 'reached', task: { target: 'blue box' } });
    expect(Math.hypot(pose.x, pose.y + 2.5)).toBeLessThan(1.15);
  });

  test('are not needed for a thing behind the robot, which turns round before it looks', async () => {
    const { last, pose } = await run([BALL, ball('red ball', -2.5, 0.4, 0.4)], 'go to the red ball behind you');
    expect(last).toMatchObject({ status: 'reached', step_count: 1, task: { target: 'red ball behind you' } });
    expect(Math.hypot(pose.x + 2.5, pose.y - 0.4)).toBeLessThan(0.95);
  });

  test('keep their numbers while the robot turns round for a thing behind it', async () => {
    const { decisions, pose } = await run(
      [ball('red ball', -2, 0.4, 0.4)],
      'face the red ball behind you, then turn left',
    );
    expect([...new Set(decisions.map(({ step }) => step))]).toEqual([1, 2]);
    expect(decisions.filter(({ step, is_final }) => step === 1 && is_final)).toEqual([]);
    expect(decisions[0].task.target).toBe('red ball behind you');
    expect(wrapAngle(pose.yawRad - Math.atan2(0.4, -2))).toBeCloseTo(Math.PI / 2, 0);
  });

  test.each([
    ['go round the box behind you, away from the bin', true],
    ['go round the box behind you, away from the bin on the left', false],
    ['go round the box behind you, away from the bin in front of you', false],
    ['go to the left chair behind you', false],
    ['go to the left of the box behind you', false],
  ])('turn round only if no other word changes its meaning by that: %s', (instruction, isTaken) => {
    const { steps } = readRequest(taskWith({ instruction }), settingsWith());
    expect(steps.status).toBe(isTaken ? undefined : 'bad_task');
  });

  test('end a leg with no length level with the thing that the robot then turns to', async () => {
    const solids = [ball('red ball', 2.5, 1.2, 0.4)];
    const { last, pose } = await run(solids, 'go forward, then turn left to face the red ball');
    expect(last.status).toBe('reached');
    expect([pose.x, pose.y, pose.yawRad]).toEqual([2.5, 0, Math.PI / 2].map((value) => expect.closeTo(value, 0)));
    const decision = await new World().decide(solids, {
      instruction: 'go forward, then turn right to face the red ball',
    });
    expect(decision).toMatchObject({ status: 'not_found', detail: expect.stringContaining('to the right') });
  });

  test('do not start if a later one is refused', async () => {
    const decision = await new World().decide([BALL], {
      instruction: 'go to the red ball, then go above the blue box',
    });
    expect(decision).toMatchObject({ status: 'bad_task', route: { poses: [] } });
  });

  test.each(['wait, then go to the red ball', 'pause and then turn left'])(
    '"%s" does not move at once',
    async (instruction) =>
      expect(await new World().decide([BALL], { instruction })).toMatchObject({ status: 'bad_task' }),
  );

  test('a turn is lost when the odometry restarts', async () => {
    const world = new World();
    const shots = world.film(1, (t) => ({ solids: [], pose: yawPose([t < 0.5 ? 20 : 0, 0, 0], 0) }));
    const { decision, engine } = (await Array.fromAsync(world.replay(shots, { instruction: 'turn left' }))).at(-1);
    expect(decision).toMatchObject({ status: 'no_transform', route: { poses: [] } });
    expect(engine.isAtDeadEnd).toBe(true);
  });

  test.each([
    { instruction: 'from the camera, pass the box on its left, then pass the chair on its right' },
    { instruction: 'go to the ball, then follow the person' },
    { instruction: 'go to the ball, then turn left, then go to the box', standoff: 0.5 },
  ])("are the same when a Decision's task is sent back: %j", (given) => {
    const tasksOf = (task) => readRequest(task, settingsWith()).steps.map((step) => step.task);
    const tasks = tasksOf(taskWith(given));
    for (const task of tasks) expect(tasksOf(task)).toEqual(tasks);
  });
});

describe('while a task runs', () => {
  const GO = 'go to the red ball';

  test.each(['thank you', 'continue', 'where is the red ball?'])('"%s" leaves it running', async (sentence) => {
    const { decisions } = await run([BALL], GO, { said: { '1.0': sentence } });
    expect(new Set(decisions.map(({ task }) => task.id))).toEqual(new Set(['task-1']));
    expect(new Set(decisions.map(({ status }) => status))).toEqual(new Set(['ok', 'reached']));
  });

  test.each(['stop', 'no, not that one', 'wrong way', 'watch out', 'blorp the wug'])(
    '"%s" ends it',
    async (sentence) => {
      const { last } = await run([BALL], GO, { said: { '1.0': sentence }, seconds: 1.6 });
      expect(['idle', 'bad_task']).toContain(last.status);
    },
  );

  test('"wait" withdraws the goal until "continue", and the same step goes on', async () => {
    const said = { '1.0': 'wait', '2.0': 'thank you', '4.0': 'continue' };
    const { log, last } = await run([], 'go 1.5 m ahead, then turn left', { said });
    const waiting = log.slice(5, 20).map(({ decision }) => decision);
    for (const decision of waiting) expect(decision).toMatchObject({ status: 'paused', step: 1, route: { poses: [] } });
    expect(last).toMatchObject({ status: 'reached', step: 2, task: { id: 'task-1' } });
    expect(log.at(-1).pose.x).toBeCloseTo(1.5, 0.5);
  });

  test('the time of a wait does not count as the time for which a leader has stood', async () => {
    const said = { 0.4: 'wait', '16.0': 'continue' };
    const { last } = await run([box('blue box', 1.6, 0)], 'follow the blue box, then turn left', { said, seconds: 18 });
    expect(last).toMatchObject({ status: 'ok', step: 1 });
  });

  test('"continue" does not bring back a task that was stopped', async () => {
    const { last } = await run([BALL], GO, { said: { 0.4: 'wait', 0.8: 'stop', 1.2: 'continue' }, seconds: 1.6 });
    expect(last.status).toBe('idle');
  });
});

describe('"go past the blue box on the right"', () => {
  const decide = (solids) => new World().decide(solids, { instruction: 'go past the blue box on the right' });

  test('means the box that is on the right, if a wall is on its right', async () => {
    const decision = await decide([box('blue box', 2.5, -0.8), wall(3, -1.15, 6, 0.1)]);
    expect(decision).toMatchObject({
      status: 'ok',
      side: 'left',
      task: { obstacle: 'blue box on the right', side: '' },
    });
  });

  test.each([0, 0.8])('means the right of the box, if that is at y = %f', async (y) => {
    const decision = await decide([box('blue box', 2.5, y)]);
    expect(decision).toMatchObject({ status: 'ok', side: 'right', task: { obstacle: 'blue box', side: 'right' } });
  });

  test('offers a sentence for each reading', async () => {
    const solids = [box('blue box', 3, -0.7)];
    const offered = [...(await decide(solids)).detail.matchAll(/"(.*?)"/g)].map(([, instruction]) => ({ instruction }));
    expect(await Promise.all(offered.map((task) => new World().decide(solids, task)))).toMatchObject([
      { status: 'ok', side: 'right' },
      { status: 'ok', task: { obstacle: 'rightmost blue box', side: '' } },
    ]);
  });

  test.each([
    ['stands', 0, 'left'],
    ['walks', 1, undefined],
  ])('gives up the right side only for a thing that stays there: one that %s', (_, shifts, side) => {
    const readingWith = (outcome) => ({ task: taskWith(), executor: { step: () => outcome } });
    const blocked = { result: { ...fault('blocked', ''), blockers: [{ what: 7 }] } };
    const left = { result: { waypoints: [] }, purpose: 'task', constraint: { side: 'left' } };
    const outcome = new EitherReading([blocked, left].map(readingWith)).step({ tracks: [{ id: 7, shifts }] }, {}, 0n);
    expect(outcome.constraint?.side).toBe(side);
  });

  test('is as ambiguous if the box comes into view later', async () => {
    const world = new World();
    const shots = world.film(2, (t) => ({ solids: t < 0.6 ? [] : [box('blue box', 3, -0.7)] }));
    const decisions = await world.decisions(
      shots,
      { instruction: 'go past the blue box on the right' },
      { delayS: 0.15 },
    );
    expect([...new Set(decisions.map(({ status }) => status))]).toEqual(['thinking', 'not_found', 'ambiguous']);
  });

  test('is ambiguous if a box on the right has room on both sides', async () => {
    const decision = await decide([box('blue box', 3, -0.7)]);
    expect(decision).toMatchObject({ status: 'ambiguous', route: { poses: [] } });
  });
});
