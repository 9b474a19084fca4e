import { describe, expect, test } from 'vitest';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { apply, distance, fromXyz, length, plus, yawPose } from '../../../src/core/geometry/rigid.ts';
import { tokensIn } from '../../../src/core/prompts/memory-block.ts';
import { replayBag } from '../../../sim/bags.ts';
import { noShared, readJson, shared } from '../../support/files.js';
import { doubtfulEncoder, picturesIn, scriptedModel } from '../../../sim/scripted.ts';
import { bagTruth, spoken, spreadOf } from '../../../sim/truth.ts';
import { ball, box, START_S, tfInput, wall, World } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2.5, 0), ball('red ball', 4, 1)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const centreOf = ({ pose }) => fromXyz(pose.position);
const speedOf = ({ velocity }) => length(fromXyz(velocity));
const nearest = (objects, point) =>
  objects.toSorted((a, b) => distance(centreOf(a), point) - distance(centreOf(b), point))[0];

async function objectsIn(durationS, at, parameters) {
  const world = new World({ random: seededRandom(3) });
  const frames = [];
  for await (const { engine, capture } of world.replay(world.film(durationS, at), {}, { parameters }))
    frames.push(engine.objects(capture.stampNs).objects);
  return frames;
}

describe('tracks', () => {
  test('a still box has no speed while the robot swerves past it and it leaves the picture', async () => {
    const frames = await objectsIn(6, (t) => ({
      solids: [box('blue box', 2.2, 0.3, [0.5, 0.9, 0.6], 0.4)],
      pose: yawPose([0.4 * t, -0.15 * t, 0], -0.3 * Math.sin(t)),
    }));
    expect(frames.flat().map((object) => [object.id, speedOf(object)])).toEqual(frames.map(() => [1, 0]));
  });

  test('a moving ball gets its speed over the ground, free of the robot’s own', async () => {
    const frames = await objectsIn(2, (t) => ({
      solids: [ball('red ball', 3 + 0.3 * t, 0.8 - 0.6 * t)],
      pose: yawPose([0.5 * t, 0, 0], 0.1 * t),
    }));
    expect(speedOf(frames[5][0])).toBe(0);
    expect(distance(fromXyz(frames.at(-1)[0].velocity), [0.3, -0.6, 0])).toBeLessThan(0.06);
  });

  test('a ball that rolls against a box stays a thing of its own', async () => {
    const frames = await objectsIn(4, (t) => ({
      solids: [box('blue box', 2, 0), ball('red ball', 1.9, Math.max(0.43, 1 - 0.3 * t))],
    }));
    expect(frames.at(-1).map((object) => [object.id, speedOf(object)])).toEqual([
      [1, 0],
      [2, 0],
    ]);
  });

  test('a box against a wall is a thing, and the wall is not', async () => {
    const [objects] = await objectsIn(0.1, () => ({ solids: [box('blue box', 2.7, 0), wall(3, 0, 0.1, 9)] }));
    expect(objects.map((object) => planarDistance(centreOf(object), [2.7, 0, 0]) < 0.1)).toEqual([true]);
  });

  test('a thing seen to be gone goes at once, and its id is not used again', async () => {
    const frames = await objectsIn(2, (t) => ({ solids: t < 1 || t > 1.6 ? [SCENE[0]] : [] }));
    expect([9, 13, 19].map((frame) => frames[frame].map(({ id }) => id))).toEqual([[1], [], [2]]);
  });

  test('a hidden track coasts, then expires', async () => {
    const solids = (t) => [box('blue box', 2, -1, [0.3, 2, 1]), ball('red ball', 3.5, 1.2 - 0.5 * t)];
    const frames = await objectsIn(6.5, (t) => ({ solids: solids(t) }), { 'memory.coast': 3 });
    expect(planarDistance(centreOf(frames[45][1]), solids(4.5)[1].centre)).toBeLessThan(0.15);
    expect(frames.at(-1)).toHaveLength(1);
  });

  test('memory and prompts stay bounded on a long drive past ever new things', async () => {
    const encoder = doubtfulEncoder();
    const world = new World({ encoder });
    const solids = (t) => [0, 1, 2, 3].map((i) => ball('green ball', 1.5 * (Math.floor(t) + i), 0.8));
    const sizes = [];
    const drive = world.film(25, (t) => ({ solids: solids(t), pose: yawPose([1.5 * t, 0, 0], 0) }));
    for await (const { engine } of world.replay(drive, { target: 'dog' }, { parameters: { 'memory.duration': 3 } }))
      sizes.push(engine.world.tracks.length);
    expect(Math.max(...sizes)).toBeLessThan(10);
    expect(world.model.asked).not.toEqual([]);
    expect(Math.max(...world.model.asked.map(({ context }) => tokensIn(context)))).toBeLessThanOrEqual(320);
    expect(encoder.names.length).toBeLessThan(sizes.length / 2);
  });
});

describe('a robot that moves while the model thinks', () => {
  test.each([12, 15])('an answer %i s late, past the TF cache, still lands on the objects', async (delayS) => {
    const world = new World({ random: seededRandom(1) });
    const poseAt = (t) => yawPose([t / 12, t / 30, 0], t / 60);
    const shots = [...world.film(delayS + 1, (t) => ({ solids: SCENE, pose: poseAt(t) }))];
    const drive = (delay) => world.decisions(shots, TASK, { delayS: delay });
    const inOdom = (decision, i) => apply(poseAt(i / 10), fromXyz(decision.goal.position));
    const late = await drive(delayS);
    expect(picturesIn(world.model.asked)).toBeLessThanOrEqual(8);
    const prompt = await drive(0);
    expect(late.map(({ status }) => status).lastIndexOf('thinking')).toBe(delayS * 10 - 1);
    expect(spreadOf(prompt.map(inOdom))).toBeLessThan(0.15);
    for (let i = delayS * 10; i < late.length; i++)
      expect(distance(inOdom(late[i], i), inOdom(prompt[i], i))).toBeLessThan(0.1);
    expect(late.at(-1)).toMatchObject({
      side: 'left',
      asked_at: { sec: START_S },
      header: { stamp: { sec: START_S + delayS }, frame_id: 'base_link' },
    });
    expect(distance(apply(poseAt(delayS + 0.9), centreOf(late.at(-1).objects[0])), SCENE[0].centre)).toBeLessThan(0.1);
  });

  test('a jump of localisation moves the route in the map, but not the memory', async () => {
    const world = new World();
    const shots = [...world.film(1, () => ({ solids: SCENE }))];
    shots.forEach((shot, i) =>
      shot.inputs.unshift(tfInput('map', 'odom', yawPose([i < 5 ? 0 : 3, 0, 0], 0), shot.seconds)),
    );
    const [before, after] = (await world.decisions(shots, TASK)).slice(4, 6);
    expect(after.objects.map(({ id }) => id)).toEqual([1, 2]);
    expect(after.route.header.frame_id).toBe('map');
    expect(after.route.poses.at(-1).pose.position.x - before.route.poses.at(-1).pose.position.x).toBeCloseTo(3);
  });

  test('an implausible step of the odometry clears the memory', async () => {
    const shifted = (x) => SCENE.map((solid) => ({ ...solid, centre: plus(solid.centre, [x, 0, 0]) }));
    const frames = await objectsIn(1, (t) =>
      t < 0.5 ? { solids: shifted(9), pose: yawPose([9, 0, 0], 0) } : { solids: SCENE },
    );
    expect(frames[5].map(({ id }) => id)).toEqual([3, 4]);
  });
});

describe.skipIf(noShared)('recorded bags', () => {
  test('crossing: the ball keeps its id through its hiding, with a true velocity and prediction', async () => {
    const { frames: truth, thingsIn } = bagTruth('crossing');
    const { frames } = await replayBag(shared('bags/crossing'));
    const { id } = nearest(frames[0].objects, truth[0].objects[1].centre_m);
    for (const [i, { objects }] of frames.entries()) {
      const seen = objects.find((object) => object.id === id);
      const real = truth[i].objects[1];
      expect(planarDistance(centreOf(seen), real.centre_m)).toBeLessThan(0.15);
      expect(
        objects
          .filter((object) => object !== seen)
          .map(speedOf)
          .filter(Boolean),
      ).toEqual([]);
      if (i < 10) continue;
      expect(distance(fromXyz(seen.velocity), real.velocity_mps)).toBeLessThan(0.06);
      expect(
        planarDistance(plus(centreOf(seen), fromXyz(seen.velocity)), plus(real.centre_m, real.velocity_mps)),
      ).toBeLessThan(0.1);
    }

    const answer = scriptedModel(thingsIn);
    const sides = (
      await replayBag(shared('bags/crossing'), { task: { target: 'soccer ball', obstacle: 'green box' }, answer })
    ).frames.map(({ decision }) => decision.side);
    expect(sides.filter((side, i) => side !== sides[i - 1])).toEqual(['left', 'right']);
    expect(answer.asked.at(-1).context).toMatch(
      /object \d+: [\d.]+ ahead, [\d.]+ right(; [\d.]+ s ago [\d.]+ ahead, [\d.]+ (left|right))+; moving right at 0.[34] m\/s; in 1 s/,
    );
  });

  test('drive-past: nothing moves, and the goal is the same however late the answer', async () => {
    const { thingsIn, goalsOf } = bagTruth('drive-past');
    const runs = [];
    for (const delayS of [0, 6]) {
      const { frames } = await replayBag(shared('bags/drive-past'), {
        task: { target: 'yellow duck', obstacle: 'blue box' },
        answer: scriptedModel(thingsIn),
        delayS,
      });
      expect(frames.flatMap(({ objects }) => objects.map(speedOf)).filter(Boolean)).toEqual([]);
      expect(frames.slice(delayS * 10).map(({ decision }) => decision.side)).toEqual(
        frames.slice(delayS * 10).map(() => 'right'),
      );
      runs.push(goalsOf(frames.map(({ decision }) => decision)));
    }
    expect(spreadOf(runs[0])).toBeLessThan(0.15);
    expect(Math.max(...runs[1].slice(60).map((goal, i) => distance(goal, runs[0][60 + i])))).toBeLessThan(0.1);
  });

  test('the three Franka bags give the same sides and places, and unmoved things keep their ids', async () => {
    const objects = readJson(shared('real/franka-table/00/objects.json')).objects;
    const unmoved = objects.filter(({ name }) => /Cheez|bowl|cup|ketchup|spray/.test(name));
    const things = objects.map(({ name, box_xyxy }) => ({ name: spoken(name), box: box_xyxy }));
    const runs = [];
    for (const style of ['realsense', 'zed', 'compressed']) {
      const options = {
        task: { target: 'yellow cup', obstacle: 'ketchup bottle' },
        parameters: { 'robot.kind': 'arm' },
        answer: scriptedModel(() => things),
      };
      const { frames } = await replayBag(shared('bags', `franka-${style}`), options);
      expect(frames.map(({ decision }) => [decision.status, decision.side])).toEqual(
        Array.from({ length: 6 }, () => ['ok', 'right']),
      );
      const found = frames.map((frame) => unmoved.map(({ surface_m }) => nearest(frame.objects, surface_m)));
      expect(new Set(found.flat().map(({ id }) => id)).size).toBe(5);
      runs.push(found.flat().map(centreOf));
    }
    expect(Math.max(...runs.flatMap((run) => run.map((centre, i) => distance(centre, runs[0][i]))))).toBeLessThan(0.02);
  });
});
