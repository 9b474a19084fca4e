// A thing that is in the picture but has no range.
import { describe, expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { heading, plus, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { say } from '../../../sim/scripted.ts';
import { ball, box, START_S, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0, [0.5, 0.7, 0.3]);
const TASK = { target: 'red ball', obstacle: 'blue box' };

function withoutDepthAtTarget(shot) {
  const { depth, things } = shot;
  const [x0, y0, x1, y1] = things[1].box ?? [];
  for (let row = y0; row < y1; row++)
    new Float32Array(depth.data.buffer).fill(0, row * depth.width + x0, row * depth.width + x1);
  return shot;
}

/** Drives to each next pose and turns to the goal's heading there, until the robot has rested for two seconds. */
async function drive(solids, task, { parameters, spoil = (shot) => shot }) {
  const world = new World();
  const robot = { position: [0, 0, 0], yawRad: 0, restingFrames: 0 };
  function* shots() {
    for (let frame = 0; frame < 400 && robot.restingFrames < 20; frame++)
      yield spoil(world.shoot(START_S + frame / 10, solids, yawPose(robot.position, robot.yawRad)));
  }
  const decisions = [];
  for await (const { decision } of world.replay(shots(), task, { parameters })) {
    decisions.push(decision);
    robot.restingFrames = decision.status === 'ok' ? 0 : robot.restingFrames + 1;
    if (decision.status !== 'ok') continue;
    const { x, y } = (decision.vias[0] ?? decision.goal).position;
    const bearing = Math.atan2(y, x);
    robot.yawRad += Math.max(-0.15, Math.min(0.15, bearing));
    if (Math.abs(bearing) < 0.5) robot.position = plus(robot.position, heading(robot.yawRad), 0.06);
  }
  return { decisions, position: robot.position };
}

test('a name with a place gives no goal without a range, since the place cannot be checked', async () => {
  const world = new World();
  const shot = withoutDepthAtTarget(world.shoot(START_S, [BOX, ball('red ball', 3.2, 1.2, 0.5)]));
  const statusFor = async (target) => (await world.decisions([shot], { ...TASK, target })).at(-1).status;
  expect(await statusFor('red ball')).toBe('ok');
  expect(await statusFor('red ball on the right')).toBe('no_depth');
});

describe.each(['embedding', 'boxes'])('with the %s locator', (locator) => {
  const parameters = { 'model.locator': locator };

  test.each([
    ['is 14 m off', ball('red ball', 14, -2.9, 1.8), undefined],
    ['gives no depth', ball('red ball', 5, -1.2, 0.7), withoutDepthAtTarget],
  ])('a target that %s is never reported as reached just past the obstacle', async (_, target, spoil) => {
    const { decisions, position } = await drive([BOX, target], TASK, { parameters, spoil });
    expect(decisions[0]).toMatchObject({ status: 'ok', side: 'right' });
    expect(position[0]).toBeGreaterThan(2);
    expect(decisions.map(({ status }) => status)).not.toContain('reached');
    expect(decisions.at(-1)).toMatchObject({ status: 'no_depth', detail: expect.stringMatching(/not reached/) });
  });

  test.each([9.5, 12])('a target %s m off comes into range on the way, and is reached on the same side', async (x) => {
    const target = ball('red ball', x, -0.2 * x, 1.6);
    const { decisions, position } = await drive([BOX, target], TASK, { parameters });
    expect(decisions[0].detail).toMatch(/target has no depth/);
    expect(decisions.at(-1).status).toBe('reached');
    expect(planarDistance(position, target.centre)).toBeLessThan(1.8);
    expect(new Set(decisions.map(({ side }) => side))).toEqual(new Set(['right']));
  });

  test('a viewpoint that is not in TF is reported, though the target has no range', async () => {
    const task = { ...TASK, side: 'left', viewpoint: 'operator' };
    const decision = await new World().decide([BOX, ball('red ball', 12, -2.5, 1.6)], task, { parameters });
    expect(decision).toMatchObject({ status: 'no_transform', detail: expect.stringMatching(/"operator"/) });
  });
});

describe('as the view changes', () => {
  const FAR = [BOX, ball('red ball', 12, -2.5, 1.6)];
  const NEAR = [BOX, ball('red ball', 3.6, -0.6, 0.5)];
  const isFirstFrame = ({ frameStampNs }) => frameStampNs === toNs(START_S);
  const isSideQuestion = ({ text }) => /left/.test(text ?? '');
  const reversed = async (question, world) =>
    (await world.model(question)).text === 'left' ? say('right', 'left') : say('left', 'right');
  const leftOrRight = { 'model.side_question': 'left-right' };
  const parameters = leftOrRight;

  function withoutDepth(shot) {
    shot.depth.data.fill(0);
    return shot;
  }

  test('a side that the model first got wrong is asked for again from a new place', async () => {
    const world = new World();
    const wrongAtFirst = (question) =>
      isSideQuestion(question) && isFirstFrame(question) ? reversed(question, world) : world.model(question);
    const film = world.film(2, (t) => ({ solids: FAR, pose: yawPose([0, -0.4 * t, 0], 0) }));
    const decisions = await world.decisions(film, TASK, { parameters, answer: wrongAtFirst });
    expect(decisions[0]).toMatchObject({ status: 'no_depth', side: 'none' });
    expect(decisions.at(-1)).toMatchObject({ status: 'ok', side: 'right' });
  });

  test('an answer about a picture without depth is not kept once there is depth', async () => {
    const world = new World();
    const shots = [withoutDepth(world.shoot(START_S, NEAR)), world.shoot(START_S + 0.1, NEAR)];
    const answer = (question) =>
      isSideQuestion(question) && isFirstFrame(question) ? say('left', 'right') : world.model(question);
    const decisions = await world.decisions(shots, TASK, {
      parameters: { 'side.source': 'model', ...leftOrRight },
      answer,
    });
    expect(decisions).toMatchObject([{ status: 'no_depth' }, { status: 'ok', side: 'right' }]);
  });

  test.each([
    ['search', () => true],
    ['side question', isSideQuestion],
  ])('without depth, an old side is not reported after a failed %s', async (_, fails) => {
    const world = new World();
    const answer = (question) =>
      question.kind === 'model' && !isFirstFrame(question) && fails(question)
        ? fault('model_unavailable', 'No server.')
        : world.model(question);
    const shots = [0, 11].map((t) => world.shoot(START_S + t, NEAR));
    expect(
      await world.decisions(shots, TASK, { parameters: { 'depth.source': 'none', ...leftOrRight }, answer }),
    ).toMatchObject([
      { status: 'no_depth', side: 'right' },
      { status: 'model_unavailable', side: 'none' },
    ]);
  });

  test('depth that stops after the robot was driven past the obstacle is reported', async () => {
    const world = new World();
    const answer = (question) => (isSideQuestion(question) ? reversed(question, world) : world.model(question));
    const film = world.film(6, (t) => ({ solids: FAR, pose: yawPose([Math.min(2.4, t), -Math.min(1, t), 0], 0) }));
    const shots = [...film].map((shot, i) => (i < 30 ? shot : withoutDepth(shot)));
    expect((await world.decisions(shots, TASK, { parameters, answer })).at(-1).status).toBe('no_depth');
  });
});
