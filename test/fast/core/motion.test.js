// Moving things: what the model is told about them, and how tracks and sides follow them.
import { describe, expect, test } from 'vitest';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { apply, distance, fromXyz, length, plus, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toSeconds } from '../../../src/core/geometry/time.ts';
import { spreadOf } from '../../../sim/truth.ts';
import { ball, box, FORWARD, START_S, World } from '../../../sim/world.ts';

const TASK = { target: 'red ball', obstacle: 'blue box' };
const PLACE = String.raw`([\d.]+) ahead, ([\d.]+) (left|right)`;
const MOVING_BALL = new RegExp(
  String.raw`^(?:red ball|object \d+): ${PLACE}; ([\d.]+) s ago ${PLACE}(?:; [\d.]+ s ago [^;]*)?; moving (\w+) at ([\d.]+) m/s; in 1 s ${PLACE}$`,
  'm',
);

/** The ball's line of a memory block. Places are [ahead, left]. */
function readBall(context) {
  expect(context).toMatch(MOVING_BALL);
  const words = MOVING_BALL.exec(context).slice(1);
  const place = (at) => [Number(words[at]), Number(words[at + 1]) * (words[at + 2] === 'left' ? 1 : -1)];
  const agoS = Number(words[3]);
  const direction = words[7];
  const speed = Number(words[8]);
  return { now: place(0), agoS, past: place(4), direction, speed, predicted: place(9) };
}

describe('the memory block of a side question', () => {
  test.each([
    ['right', 'left', [2.8, 1.5], [0, -0.5]],
    ['left', 'right', [2.8, -1.5], [0, 0.5]],
    ['away', 'away', [2.4, 0.9], [0.5, 0]],
    ['closer', 'closer', [3.4, 0.9], [-0.5, 0]],
  ])(
    'gives the past place, speed and prediction of a thing that moves %s, which is "%s" in the mirrored picture',
    async (direction, mirroredDirection, start, velocity) => {
      // A model that always says "left" is also shown the mirrored picture.
      const world = new World({ sideWord: () => 'left' });
      const ballAt = (t) => start.map((metres, axis) => metres + velocity[axis] * t);
      // The obstacle appears last, so the side is asked about once the motion is known.
      const solidsAt = (t) => [ball('red ball', ...ballAt(t)), ...(t < 1.5 ? [] : [box('blue box', 2, 0)])];
      await world.decisions(
        world.film(1.8, (t) => ({ solids: solidsAt(t), pose: yawPose([0.2 * t, 0, 0], 0) })),
        TASK,
      );
      const questions = world.model.asked.filter(({ text }) => text.includes('to the left or to the right'));
      expect(questions.map(({ picture }) => picture.mirror)).toEqual([false, false, true, true]);

      for (const { context, picture, frameStampNs } of questions) {
        const t = toSeconds(frameStampNs) - START_S;
        const said = readBall(context);
        // Every place, also a past one, is measured from where the camera is now.
        function errorOf(place, at) {
          const [x, y] = ballAt(at);
          return planarDistance(place, [x - 0.2 * t - FORWARD.position[0], picture.mirror ? -y : y]);
        }
        expect(said.direction).toBe(picture.mirror ? mirroredDirection : direction);
        expect(Math.abs(said.speed - 0.5)).toBeLessThan(0.11);
        expect(said.agoS).toBeGreaterThan(1);
        expect(errorOf(said.now, t)).toBeLessThan(0.15);
        expect(errorOf(said.past, t - said.agoS)).toBeLessThan(0.15);
        expect(errorOf(said.predicted, t + 1)).toBeLessThan(0.2);
        expect(context).toMatch(/^blue box: [^;]*; speed not known yet$/m);
      }
    },
  );
});

test('a ball that rolls behind the obstacle keeps its id and velocity, and the side changes once', async () => {
  const world = new World({ random: seededRandom(2) });
  const ballAt = (t) => ball('red ball', 3.2, 1.4 - 0.5 * t);
  const obstacle = box('blue box', 2, 0, [0.4, 0.5, 0.7]);
  const shots = [...world.film(5.5, (t) => ({ solids: [obstacle, ballAt(t)], pose: yawPose([0.1 * t, 0, 0], 0) }))];
  expect(shots.filter(({ things }) => things[1].pixels === 0).length).toBeGreaterThan(4);

  const ids = new Set();
  const sides = [];
  for await (const { engine, capture, decision } of world.replay(shots, TASK)) {
    const t = toSeconds(capture.stampNs) - START_S;
    const { objects } = engine.objects(capture.stampNs);
    const target = objects.find(({ role }) => role === 'target');
    const centre = fromXyz(target.pose.position);
    const velocity = fromXyz(target.velocity);
    ids.add(target.id);
    if (decision.side !== sides.at(-1)) sides.push(decision.side);
    expect(planarDistance(centre, ballAt(t).centre)).toBeLessThan(0.15);
    expect(objects.filter((other) => other !== target && length(fromXyz(other.velocity)) > 0)).toEqual([]);
    if (t < 1.2) continue;
    expect(distance(velocity, [0, -0.5, 0])).toBeLessThan(0.08);
    expect(planarDistance(plus(centre, velocity), ballAt(t + 1).centre)).toBeLessThan(0.2);
  }
  expect(ids.size).toBe(1);
  expect(sides).toEqual(['left', 'right']);
  expect(readBall(world.model.asked.at(-1).context).direction).toBe('right');
});

test('the side and the goal stay the same while the robot drives past the obstacle and it leaves the picture', async () => {
  const world = new World({ random: seededRandom(2) });
  const solids = [box('blue box', 1.8, 0), ball('red ball', 4, -0.9)];
  const poseAt = (t) => yawPose([0.6 * t, -Math.min(0.8, 0.5 * t), 0], 0);
  const shots = [...world.film(3.5, (t) => ({ solids, pose: poseAt(t) }))];
  expect(shots.at(-10).things[0].pixels).toBe(0);
  const decisions = await world.decisions(shots, TASK);
  expect(decisions.map(({ status, side }) => [status, side])).toEqual(shots.map(() => ['ok', 'right']));
  expect(spreadOf(decisions.map(({ goal }, i) => apply(poseAt(i / 10), fromXyz(goal.position))))).toBeLessThan(0.15);
});
