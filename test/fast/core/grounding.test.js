// The embedding locator with a scripted encoder: verdicts, extents, tracks, goals and lanes.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { say, scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, taskWith, wall, World } from '../../../sim/world.ts';
import { Engine } from '../../../src/core/engine.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { overlapOf } from '../../../src/core/geometry/pixels.ts';
import { seededRandom, shuffled } from '../../../src/core/geometry/random.ts';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { proposalsOf } from '../../../src/core/grounding/embedding/proposals.ts';
import { superpixelsOf } from '../../../src/core/grounding/embedding/superpixels.ts';
import { settle } from '../../../src/runtime/answer.ts';

const worldWith = (scoreOf) => new World({ camera: pinhole(320, 240), encoder: scriptedEncoder(scoreOf) });
const raised = (solid, bottom) => ({ ...solid, centre: solid.centre.with(2, bottom + solid.size[2] / 2) });
const inRole = ({ objects }, role) => objects.find((object) => object.role === role);
const offBy = ({ position }, [x, y]) => Math.hypot(position.x - x, position.y - y);

const PLAIN = [box('blue box', 2, 0), ball('red ball', 3, 0.8)];
const ROOM = [
  wall(4.05, 0, 0.1, 8),
  box('green door', 3.99, 1, [0.02, 0.8, 1.3]),
  box('yellow cabinet', 3.75, -0.8, [0.5, 0.8, 0.6]),
];
const DESK = [box('blue desk', 2.6, 0, [1.2, 1.6, 0.4]), raised(box('red mug', 2.5, 0.3, [0.12, 0.12, 0.15]), 0.4)];
const GROUP = ['red', 'green', 'blue'].map((color, i) => box(`${color} person`, 3, 0.4 * (i - 1), [0.4, 0.4, 1.1]));

/** An engine that has seen one frame, and a function that settles a task on it. */
async function onOneFrame(world, solids) {
  const [{ engine: source }] = await Array.fromAsync(world.replay([world.shoot(START_S, solids)], {}));
  const { frame, observation } = source.world;
  const engine = new Engine(settingsWith());
  const atNs = toNs(START_S);
  engine.step({ kind: 'seen', atNs, frame, observation });
  const decide = async (task, answer = world.model) =>
    (await settle(engine, engine.step({ kind: 'task', atNs, task: taskWith(task) }), answer, atNs)).decision;
  return { engine, decide };
}

describe('verdicts', () => {
  test('clear scores give a goal with no crop shown to the VLM', async () => {
    const world = worldWith();
    expect(await world.decide(PLAIN, { target: 'red ball', obstacle: 'blue box' })).toMatchObject({
      status: 'ok',
      side: 'left',
    });
    expect(world.model.asked.filter(({ text }) => text.startsWith('Is this'))).toEqual([]);
  });

  test('an absent name is refused without the VLM, and the closest match is described and outlined', async () => {
    const world = worldWith((_, { name }) => (name === 'red ball' ? -5 : -8));
    const { engine, decide } = await onOneFrame(world, PLAIN);
    const { status, detail } = await decide({ target: 'apple' });
    expect(status).toBe('not_found');
    expect(world.model.asked).toHaveLength(0);
    expect(detail).toMatch(/closest match is 2\.\d m ahead and 0\.\d m to the left, and looks like a red ball/);
    expect(engine.contenders).toMatchObject([{ name: 'closest match', points: { length: 4 } }]);
  });

  test.each([
    ['red ball', 'ok'],
    ['red kettle', 'not_found'],
  ])('on a doubtful score for "%s", the VLM decides: %s', async (target, status) => {
    const world = worldWith((_, { name }) => (name === 'red ball' ? 0 : -8));
    expect((await world.decide(PLAIN, { target })).status).toBe(status);
    expect(world.model.asked.length).toBeGreaterThan(0);
  });

  test('two of a kind are ambiguous, each with an id and a place', async () => {
    const decision = await worldWith().decide([ball('red ball', 3, 0.8), ball('red ball', 3, -0.8)], {
      target: 'red ball',
    });
    expect(decision.objects.map(({ role }) => role)).toEqual(['candidate', 'candidate']);
    expect(decision.detail).toMatch(/id:\d is 3\.0 m ahead and 0\.8 m to the left/);
    expect(decision.detail).toMatch(/id:\d is 3\.0 m ahead and 0\.8 m to the right/);
  });

  test('the VLM breaks a tie between different things', async () => {
    const decision = await worldWith(() => 4).decide(PLAIN, { target: 'red ball' });
    expect(offBy(inRole(decision, 'target').pose, [3, 0.8])).toBeLessThan(0.1);
  });

  test('a thing beyond the range of depth is no_depth, not not_found', async () => {
    const parameters = { 'depth.max_range': 2.5 };
    expect((await worldWith().decide(PLAIN, { target: 'red ball' }, { parameters })).status).toBe('no_depth');
  });
});

describe('extents and goals', () => {
  test('a door in a wall is thin, and its goal is on the floor in front of it', async () => {
    const decision = await worldWith().decide(ROOM, { target: 'green door' });
    const { pose, size } = inRole(decision, 'target');
    expect(offBy(pose, [3.98, 1])).toBeLessThan(0.06);
    expect(size.x).toBeLessThan(0.1);
    expect(Math.abs(size.y - 0.8)).toBeLessThan(0.08);
    expect(offBy(decision.goal, [3.5, 1])).toBeLessThan(0.25);
  });

  test('furniture against a wall has its own width', async () => {
    const { pose, size } = inRole(await worldWith().decide(ROOM, { target: 'yellow cabinet' }), 'target');
    expect(offBy(pose, [3.75, -0.8])).toBeLessThan(0.12);
    expect(Math.max(size.x, size.y)).toBeCloseTo(0.8, 0.7);
  });

  test('a mug on a desk is small, and its goal is the nearest free floor', async () => {
    const decision = await worldWith().decide(DESK, { target: 'red mug' });
    const { pose, size } = inRole(decision, 'target');
    expect(offBy(pose, [2.5, 0.3])).toBeLessThan(0.05);
    expect(Math.max(size.x, size.y, size.z)).toBeLessThan(0.22);
    expect(decision.status).toBe('ok');
    expect(decision.goal.position.x).toBeLessThan(2 - 0.25);
    expect(offBy(decision.goal, [2.5, 0.3])).toBeLessThan(1.1);
  });

  test.each([0.6, 1, 1.4])(
    'a sign over a bench that is %s m deep has its goal in front of the bench',
    async (deepM) => {
      const bench = box('blue bench', 3 - deepM / 2, 0, [deepM, 6, 0.25]);
      const solids = [wall(3.05, 0, 0.1, 8), bench, raised(box('red sign', 2.99, 0, [0.02, 0.4, 0.4]), 0.5)];
      const { status, goal } = await worldWith().decide(solids, { target: 'red sign' });
      expect(status).toBe('ok');
      expect(3 - deepM - goal.position.x).toBeGreaterThan(0.25);
      expect(3 - deepM - goal.position.x).toBeLessThan(0.75);
    },
  );

  test('a goal that a bench pushes outwards is not on the closed side of the obstacle', async () => {
    const solids = [
      wall(3.05, 0, 0.1, 8),
      box('blue bench', 2.3, 0, [1.4, 6, 0.25]),
      raised(box('red sign', 2.99, 0, [0.02, 0.4, 0.4]), 0.5),
      box('green box', 1.35, 0.5, [0.25, 0.25, 0.3]),
    ];
    const decide = (side) => worldWith().decide(solids, { target: 'red sign', obstacle: 'green box', side });
    expect(await decide('right')).toMatchObject({ status: 'ok', side: 'right' });
    const onTheLeft = await decide('left');
    expect(onTheLeft).toMatchObject({ status: 'ok', side: 'left' });
    expect(onTheLeft.goal.position.y).toBeGreaterThan(0.5);
  });

  test('a name gets the same thing whatever was asked before it', async () => {
    const solids = [
      ...GROUP,
      box('yellow desk', 2, -1, [0.6, 0.6, 0.4]),
      raised(box('red mug', 1.9, -0.9, [0.12, 0.12, 0.15]), 0.4),
    ];
    const names = solids.map(({ name }) => name);
    async function thingsFor(order) {
      const { decide } = await onOneFrame(worldWith(), solids);
      const things = {};
      for (const target of order) {
        const { pose, size } = inRole(await decide({ target }), 'target');
        things[target] = { pose, size };
      }
      return things;
    }
    const alone = Object.assign({}, ...(await Promise.all(names.map((name) => thingsFor([name])))));
    for (const { name, centre } of solids) expect(offBy(alone[name].pose, centre)).toBeLessThan(0.1);
    for (const seed of [1, 2, 3, 4]) expect(await thingsFor(shuffled(seededRandom(seed), names))).toEqual(alone);
  });
});

describe('carved tracks', () => {
  test.each([
    ['green door', ROOM, [3.98, 1]],
    ['green person', GROUP, [3, 0]],
  ])('the %s keeps its id, place and size while the robot drives, with one search', async (target, solids, place) => {
    const encoder = scriptedEncoder();
    const world = new World({ camera: pinhole(320, 240), encoder });
    const film = world.film(3, (t) => ({ solids, pose: yawPose([0.3 * t, 0, 0], 0.03 * t) }));
    const seen = [];
    for await (const { engine, capture } of world.replay(film, { target }, { delayS: 0.3 }))
      seen.push(engine.objects(capture.stampNs).objects.find(({ label }) => label === target));
    const first = seen.find(Boolean);
    const last = seen.at(-1);
    expect(last.id).toEqual(first.id);
    expect(last.size).toEqual(first.size);
    expect(encoder.names).toEqual([target]);
    expect(offBy(last.pose, place)).toBeLessThan(0.1);
    expect(last.last_seen.sec).toBe(START_S + 2);
  });

  test('a mug on a desk keeps its id and place while the robot drives', async () => {
    const world = new World({ camera: pinhole(320, 240) });
    const film = world.film(3, (t) => ({ solids: DESK, pose: yawPose([0.3 * t, 0, 0], 0.03 * t) }));
    const seen = [];
    for await (const { engine, capture } of world.replay(film, { target: 'red mug' }, { delayS: 0.3 }))
      seen.push(...engine.objects(capture.stampNs).objects.filter(({ label }) => label === 'red mug'));
    expect(seen.length).toBeGreaterThan(20);
    expect(new Set(seen.map(({ id }) => id)).size).toBe(1);
    expect(Math.max(...seen.map(({ pose }) => offBy(pose, [2.5, 0.3])))).toBeLessThan(0.05);
  });

  test.each([
    ['sideways', [0, 0.5]],
    ['towards the camera', [-0.5, 0.15]],
  ])('one who leaves a group %s takes the name along', async (_, [vx, vy]) => {
    const world = worldWith();
    const at = (t) => [3 + vx * Math.max(0, t - 1), 0.4 + vy * Math.max(0, t - 1)];
    const film = world.film(3, (t) => ({ solids: GROUP.with(2, box('blue person', ...at(t), GROUP[2].size)) }));
    const last = (await world.decisions(film, { target: 'blue person' })).at(-1);
    expect(offBy(inRole(last, 'target').pose, at(2.9))).toBeLessThan(0.2);
  });

  test('a mug that is taken away loses its goal, and the desk does not get its name', async () => {
    const world = worldWith();
    const decisions = await world.decisions(
      world.film(3, (t) => ({ solids: t < 1 ? DESK : [DESK[0]] })),
      { target: 'red mug' },
    );
    expect(decisions[5].status).toBe('ok');
    expect(decisions.at(-1).status).toBe('not_found');
  });

  test('someone who walks in front of a door does not take its name', async () => {
    const world = worldWith();
    const film = world.film(4, (t) => ({ solids: [...ROOM, box('red person', 3.7, 2.2 - 0.6 * t, [0.4, 0.7, 1.4])] }));
    const decisions = await world.decisions(film, { target: 'green door' });
    for (const decision of decisions) expect(offBy(inRole(decision, 'target').pose, [3.98, 1])).toBeLessThan(0.1);
  });
});

test('a search for a lost thing does not wait for a side question that is still open', async () => {
  const world = worldWith();
  const scenes = (t) => (t < 0.5 ? PLAIN : [PLAIN[0], ball('red ball', 3, -0.8)]);
  const engine = new Engine(settingsWith());
  const cancelled = [];
  let step;
  function send(event) {
    step = engine.step(event);
    if (step.cancel) cancelled.push(step.cancel);
  }
  for await (const { engine: source } of world.replay(
    world.film(2, (t) => ({ solids: scenes(t) })),
    {},
  )) {
    const { frame } = source.world;
    const atNs = frame.stampNs;
    const isFirst = !step;
    send({ kind: 'seen', atNs, frame, observation: source.world.observation });
    if (isFirst) send({ kind: 'task', atNs, task: taskWith({ target: 'red ball', obstacle: 'blue box' }) });
    // The VLM never answers.
    while (step.ask && step.ask.kind !== 'model')
      send({ kind: 'replied', atNs, id: step.ask.id, reply: await world.model(step.ask) });
  }
  expect(offBy(inRole(step.decision, 'target').pose, [3, -0.8])).toBeLessThan(0.1);
  expect(cancelled).toHaveLength(1);
  expect(
    engine.step({ kind: 'replied', atNs: toNs(START_S + 2), id: cancelled[0], reply: say('left') }).ask,
  ).toBeUndefined();
});

describe('proposals', () => {
  test('things that depth merges with a wall, a desk or each other are each proposed', async () => {
    for (const solids of [ROOM, DESK, GROUP]) {
      const world = new World({
        camera: pinhole(320, 240),
        encoder({ frame }, things) {
          const boxes = proposalsOf(frame).map((proposal) => proposal.box);
          for (const thing of things.filter(({ name }) => name !== 'wall'))
            expect(Math.max(...boxes.map((one) => overlapOf(one, thing.box))), thing.name).toBeGreaterThan(0.7);
          return { kind: 'regions', regions: [] };
        },
      });
      expect((await world.decide(solids, { target: 'anything' })).status).toBe('not_found');
    }
  });

  test('superpixels cover any grid once, and proposals have finite features', async () => {
    const frames = fc.tuple(fc.integer({ min: 1, max: 14 }), fc.integer({ min: 1, max: 14 })).chain(([columns, rows]) =>
      fc.record({
        image: fc
          .uint8Array({ minLength: 3 * columns * rows, maxLength: 3 * columns * rows })
          .map((data) => ({ width: columns, height: rows, data })),
        depth: fc
          .array(fc.constantFrom(0, 0.5, 1, 1.01, 7), { minLength: columns * rows, maxLength: columns * rows })
          .map((metres) => ({ columns, rows, stride: 1, depthM: new Float32Array(metres) })),
        ground: fc.uint8Array({ minLength: columns * rows, maxLength: columns * rows, max: 1 }),
      }),
    );
    await fc.assert(
      fc.property(frames, (given) => {
        const frame = {
          ...given,
          focalPx: 10,
          turnRad: 0,
          segments: [],
          walls: given.ground,
          heightsM: given.depth.depthM,
        };
        const cells = superpixelsOf(frame).pieces.flatMap((piece) => [...piece.cells]);
        expect(cells.sort((a, b) => a - b)).toEqual([...frame.ground.keys()]);
        expect(proposalsOf(frame).every(({ features }) => Object.values(features).every(Number.isFinite))).toBe(true);
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});

test('an absent name stays not_found while a moving camera searches again, until it comes into view', async () => {
  const world = worldWith();
  const shots = world.film(5, (t) => ({ solids: t < 3 ? [PLAIN[0]] : PLAIN, pose: yawPose([0, 0.6 * t - 1.5, 0], 0) }));
  const statuses = (await world.decisions(shots, { target: 'red ball' }, { delayS: 1 })).map(({ status }) => status);
  expect(statuses.filter((status, i) => status !== statuses[i - 1])).toEqual(['thinking', 'not_found', 'ok']);
});
