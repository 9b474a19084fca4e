// The tracker among the faults of real depth and odometry, and the memory that it gives the model.
import { describe, expect, test } from 'vitest';
import { replayBag } from '../../../sim/bags.ts';
import { addStereoFaults } from '../../../src/evaluation/worlds/depth-noise.ts';
import { noModel, scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, wall, World } from '../../../sim/world.ts';
import { Engine } from '../../../src/core/engine.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { compose, fromXyz, length, plus, radians, turnAbout, unit, yawPose } from '../../../src/core/geometry/rigid.ts';
import { perceive } from '../../../src/core/perception/depth/observe.ts';
import { tokensIn } from '../../../src/core/prompts/memory-block.ts';
import { noShared, readJson, shared } from '../../support/files.js';
import { observe, OPTIONS } from './frames.js';

const HEAD_HIGH = { position: [0, 0, 1.3], pitch: 20 };
const centreOf = ({ pose }) => fromXyz(pose.position);
const speedOf = ({ velocity }) => length(fromXyz(velocity));
const nearest = (objects, point) =>
  objects.toSorted((a, b) => planarDistance(centreOf(a), point) - planarDistance(centreOf(b), point))[0];
const raised = (solid, z) => ({ ...solid, centre: plus(solid.centre, [0, 0, z]) });
const person = (x, y) => ({ ...box('green person', x, y, [0.42, 0.42, 1.7]), shape: 'cylinder' });

/** The published objects of each frame, with holes, flying pixels, and a pose that is up to 1 cm and 0.5° off. */
function objectsWithFaults(durationS, at, seed = 1) {
  const random = seededRandom(seed);
  const engine = new Engine(OPTIONS);
  const anyWay = () => unit([random() - 0.5, random() - 0.5, random() - 0.5]);
  return Array.from({ length: 10 * durationS }, (_, i) => {
    const { solids, pose } = at(i / 10);
    const { frame } = observe(i / 10, solids, { pose, mount: HEAD_HIGH });
    addStereoFaults(frame.depth.depthM, frame.camera, random);
    const jitter = { translation: anyWay().map((value) => 0.01 * value), rotation: turnAbout(anyWay(), radians(0.5)) };
    frame.fixedFromOptical = compose(frame.fixedFromOptical, jitter);
    engine.step({ kind: 'seen', atNs: frame.stampNs, frame, observation: perceive(frame, OPTIONS) });
    return engine.objects(frame.stampNs).objects;
  });
}

describe('with the faults of real depth and odometry', () => {
  const table = [
    raised(box('table', 2, -0.5, [0.8, 1.2, 0.05]), 0.7),
    ...[1.7, 2.3].flatMap((x) => [0, -1].map((y) => box('leg', x, y, [0.06, 0.06, 0.7]))),
  ];
  const onTable = [
    raised(box('red mug', 1.85, -0.2, [0.12, 0.12, 0.14]), 0.75),
    raised(box('blue box', 2, -0.75, [0.15, 0.2, 0.25]), 0.75),
  ];
  const slats = [0.3, 0.45, 0.6, 0.75].map((z) => raised(box('slat', 1.9, 0.8, [0.03, 0.5, 0.07]), z));
  const chair = [...slats, ...[0.55, 1.05].map((y) => box('post', 1.9, y, [0.04, 0.04, 0.85]))];
  const room = [...table, ...onTable, ...chair, box('cabinet', 3, 1.2, [0.5, 1.4, 0.9]), wall(3.6, 0, 0.1, 8)];

  test.each([1, 2])(
    'a still room has few ids and no speeds, and the things on its table are apart from it (seed %i)',
    (seed) => {
      const frames = objectsWithFaults(
        4,
        (t) => ({ solids: room, pose: yawPose([0.1 * t, 0.3 * Math.sin(t), 0], 0.3 * Math.sin(1.5 * t)) }),
        seed,
      );
      expect(frames.flat().map(speedOf).filter(Boolean)).toEqual([]);
      expect(new Set(frames.flat().map(({ id }) => id)).size).toBeLessThanOrEqual(9);
      for (const { centre } of onTable)
        expect(
          frames
            .at(-1)
            .filter(
              (one) => planarDistance(centreOf(one), centre) < 0.12 && one.size.x < 0.4 && one.pose.position.z > 0.75,
            ),
        ).toHaveLength(1);
    },
  );

  test('a person who brushes along a counter is cut from it, and the counter does not move', () => {
    const at = (t) => [2.5, 1.6 - 0.8 * t, 0];
    const frames = objectsWithFaults(4, (t) => ({
      solids: [box('counter', 3, -0.6, [0.56, 2, 0.9]), person(...at(t))],
    }));
    const walker = frames
      .slice(12)
      .map((objects, i) => ({ ...nearest(objects, at(1.2 + i / 10)), truth: at(1.2 + i / 10) }));
    expect(new Set(walker.map(({ id }) => id)).size).toBe(1);
    for (const one of walker) {
      expect(planarDistance(centreOf(one), one.truth)).toBeLessThan(0.3);
      expect(Math.max(one.size.x, one.size.y)).toBeLessThan(1);
      expect(Math.abs(speedOf(one) - 0.8)).toBeLessThan(0.3);
    }
    expect(frames.flat().filter((one) => one.id !== walker[0].id && speedOf(one) > 0)).toEqual([]);
  });

  test.each([0.45, 0.9])('two people who cross %f m apart keep their ids', (apartM) => {
    const at = (t) => [
      [2.5, 1.3 - 0.8 * t, 0],
      [2.5 + apartM, 0.8 * t - 1.3, 0],
    ];
    const frames = objectsWithFaults(3.2, (t) => ({
      solids: [...at(t).map((place) => person(...place)), wall(5, 0, 0.1, 9)],
    }));
    const idsAt = (t) => at(t).map((place) => nearest(frames[10 * t], place).id);
    expect(idsAt(3)).toEqual(idsAt(0.5));
    expect(new Set(idsAt(3)).size).toBe(2);
  });
});

test('a thing is published only once it has been seen for a moment', () => {
  const frames = objectsWithFaults(1.5, (t) => ({
    solids: [box('blue box', 2, 0), ...(t === 0.5 || t >= 1 ? [ball('red ball', 2.5, 1)] : [])],
  }));
  expect([0, 5, 10, 14].map((i) => frames[i].length)).toEqual([1, 1, 1, 2]);
});

test('two pieces that turn out to be one thing become one track', () => {
  const bench = box('bench', 3, 0, [0.4, 6, 0.5]);
  const frames = objectsWithFaults(2, (t) => ({
    solids: [{ ...bench, size: [0.4, 2.6, 0.5] }, ...(t < 0.3 ? [box('screen', 1.5, 0, [0.05, 0.5, 1.3])] : [])],
  }));
  expect(frames.at(-1).map(({ size }) => Math.round(Math.max(size.x, size.y) * 2) / 2)).toEqual([2.5]);
});

describe('a named thing that has gone', () => {
  const BOX = box('blue box', 2, -0.6);
  const BALL = ball('red ball', 3, 1);
  async function afterReturn(returning, laterModel) {
    const world = new World();
    const film = world.film(3, (t) => ({ solids: t < 1 ? [BOX, BALL] : t < 2 ? [BOX] : [BOX, returning] }));
    const asked = [];
    function answer(question) {
      if (question.kind !== 'decode' && question.frameStampNs >= 102n * 10n ** 9n) asked.push(question.kind);
      return (asked.length > 0 && laterModel ? laterModel : world.model)(question);
    }
    const { status } = (await world.decisions(film, { target: 'red ball' }, { answer })).at(-1);
    return { status, asked };
  }

  test('is known again by its appearance, without the model, which is only asked to check it', async () =>
    expect(await afterReturn(ball('red ball', 2.6, 0.3), noModel)).toEqual({ status: 'ok', asked: ['search'] }));

  test.each([ball('green ball', 2.6, 0.3), box('red box', 2.6, 0.3, [0.6, 0.6, 0.8])])(
    'does not give its name to a $name',
    async (other) => expect((await afterReturn(other)).status).toBe('not_found'),
  );
});

describe('the memory block', () => {
  const MOVER = /^(object \d+|.* ball): [^;]+(; [\d.]+ s ago [^;]+){2}; moving (left|right) at 0\.[45] m\/s; in 1 s /m;
  const rolling = (t) => ball('red ball', 3, 1.6 - 0.5 * t);
  const boxes = [box('blue box', 2, -0.5), box('green box', 3, -1.5)];

  test.each([
    ['crop', {}, { target: 'blue box' }, /^Is this/],
    ['box', { 'model.locator': 'boxes' }, { target: 'blue box' }, /^Locate/],
    ['parts', {}, { target: 'green box', obstacle: 'blue box' }, /in this picture/],
    [
      'left-or-right',
      { 'model.side_question': 'left-right' },
      { target: 'green box', obstacle: 'blue box' },
      /to the left or/,
    ],
    ['hint', {}, { obstacle: 'blue box', hint: 'whatever looks safest' }, /^I am told/],
  ])('gives the path, speed and prediction of a mover in a %s question', async (_, parameters, task, kind) => {
    const doubtful = scriptedEncoder((name, thing) => (thing.name === name ? 0 : -6));
    const world = new World({ encoder: doubtful, sideWord: () => 'left' });
    await world.decisions(
      world.film(2.4, (t) => ({ solids: [rolling(t), ...(t < 2 ? [] : boxes)] })),
      task,
      { parameters },
    );
    expect(world.model.asked.findLast(({ text }) => kind.test(text)).context).toMatch(MOVER);
  });

  test('gives the bearings of things that have no depth', async () => {
    const world = new World();
    const parameters = { 'depth.source': 'none', 'model.locator': 'boxes' };
    await world.decisions(
      world.film(11, (t) => ({ solids: [ball('red ball', 3, 1 - 0.05 * t), boxes[0]] })),
      { target: 'red ball', obstacle: 'blue box' },
      { parameters },
    );
    expect(world.model.asked.at(-1).context).toMatch(
      /^(red ball|another object): [^\n]*\d+ degrees left; distance not known; speed not known yet$/m,
    );
  });

  test('keeps a name whose thing has gone, and stays within its budget among many things', async () => {
    const world = new World();
    const crowd = (t) => [0, 1, 2, 3, 4, 5].map((i) => ball('yellow ball', 3 + 0.6 * i, 1.8 - 0.4 * t, 0.3));
    const task = { target: 'green box', obstacle: 'blue box' };
    const parameters = { 'model.side_question': 'left-right' };
    await world.decisions(
      world.film(3, (t) => ({ solids: [boxes[0], ...crowd(t), ...(t > 2.5 ? [boxes[1]] : [])] })),
      task,
      { parameters },
    );
    const { context } = world.model.asked.at(-1);
    expect(
      context
        .split('\n')
        .slice(1, 3)
        .map((line) => line.split(':')[0]),
    ).toEqual(['blue box', 'green box']);
    expect(tokensIn(context)).toBeGreaterThan(250);
    expect(tokensIn(context)).toBeLessThanOrEqual(320);

    const lonely = new World();
    const film = lonely.film(2.5, (t) => ({
      solids: t < 1 ? boxes : t < 2 ? [boxes[1]] : [boxes[1], ball('red ball', 2, 0.6)],
    }));
    await lonely.decisions(film, task, { parameters: { 'model.locator': 'boxes' } });
    expect(lonely.model.asked.at(-1).context).toMatch(/^blue box: not in view; [\d.]+ s ago [\d.]+ ahead, 0.5 right$/m);
  });
});

describe.skipIf(noShared)('real recordings', () => {
  test('kitchen: few ids, nothing moves, and the things on the table are apart from it', async () => {
    const { frames } = await replayBag(shared('bags/kitchen'));
    const objects = frames.flatMap((frame) => frame.objects);
    expect(new Set(objects.map(({ id }) => id)).size).toBeLessThanOrEqual(25);
    expect(Math.max(...objects.map(speedOf))).toBe(0);
    const isOnTable = ({ pose, size }) =>
      Math.abs(pose.position.z - size.z / 2 - 0.75) < 0.06 && Math.max(size.x, size.y) < 0.45;
    expect(frames.at(-1).objects.filter(isOnTable).length).toBeGreaterThanOrEqual(3);
  });

  test('people: each keeps an id at a walking speed, and the furniture stands still', async () => {
    const { frames } = await replayBag(shared('bags/people'));
    const { people } = readJson(shared('bags/people/truth.json'));
    const ids = Object.values(people).map((sightings) => {
      const seen = sightings.map(({ frame, torso_m }) => ({ ...nearest(frames[frame].objects, torso_m), torso_m }));
      for (const one of seen) {
        expect(one.id).toBe(seen[0].id);
        expect(planarDistance(centreOf(one), one.torso_m)).toBeLessThan(0.3);
        expect(Math.max(one.size.x, one.size.y)).toBeLessThan(0.8);
        expect(speedOf(one)).toBeGreaterThan(0.1);
        expect(speedOf(one)).toBeLessThan(1);
      }
      return seen[1].id;
    });
    expect(new Set(ids).size).toBe(3);
    expect(
      frames
        .flatMap(({ objects }) => objects)
        .filter((one) => !ids.includes(one.id) && speedOf(one) > 0)
        .map(({ id }) => id),
    ).toEqual([]);
  });
});
