// A name is a belief that later views revise, and the memory knows things by name. The models are scripted.
import { describe, expect, test } from 'vitest';
import { labellingEncoder, say, scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, taskWith, World } from '../../../sim/world.ts';
import { fault } from '../../../src/core/contracts/fault.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { pixelBoxOf } from '../../../src/core/geometry/index.ts';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { Beliefs } from '../../../src/core/grounding/index.ts';
import { WorldMemory } from '../../../src/core/mapping/index.ts';
import { render } from '../../../src/evaluation/synthetic/render.ts';
import { settle } from '../../../src/runtime/answer.ts';
import { gapToAny } from '../../../sim/rooms/geometry.ts';
import { drive } from './driving.js';
import { observe, remember } from './frames.js';

const CAMERA = pinhole(160, 120, 85);
const worldWith = (scoreOf, options) => new World({ camera: CAMERA, encoder: scriptedEncoder(scoreOf), ...options });
const placeOf = ({ objects }, role) => objects.find((object) => object.role === role)?.pose.position;

describe('while the robot drives', () => {
  const MELON = ball('red melon', 4.5, 0.6, 0.5);
  const BALL = ball('red ball', 4.8, -0.6, 0.5);
  /** From afar, the melon is taken for the ball. */
  const farMistake = (_, { name, rangeM }) => ((name === 'red melon') === rangeM > 3.5 ? 2 : -3);

  test('a wrong name goes to the right thing', async () => {
    const { decisions, last, pose } = await drive(worldWith(farMistake), [MELON, BALL], { target: 'red ball' });
    expect(
      placeOf(
        decisions.find(({ status }) => status === 'ok'),
        'target',
      ).y,
    ).toBeCloseTo(0.6, 0);
    expect(last.status).toBe('reached');
    expect(Math.hypot(pose.x - 4.8, pose.y + 0.6)).toBeLessThan(1);
  });

  test('a doubtful thing is not reached while one beside it fits a little better', async () => {
    const scoreOf = (_, { name, rangeM }) =>
      rangeM > 3.5 ? (name === 'red melon' ? 2 : -3) : name === 'red melon' ? 0.5 : 1.5;
    const solids = [ball('red melon', 4.5, 0.35, 0.5), ball('red ball', 4.9, -0.35, 0.5)];
    const { last } = await drive(worldWith(scoreOf), solids, { target: 'red ball' }, { seconds: 25 });
    expect(last.status).toBe('reached');
    const { x, y } = last.objects.find(({ role }) => role === 'target').pose.position;
    expect(Math.hypot(x, y)).toBeLessThan(1.1);
    expect(last.objects.find(({ role }) => role === 'target').label_confidence).toBeGreaterThan(0.75);
  });

  test('a wrong name with no right thing is never reached', async () => {
    const { decisions, last } = await drive(worldWith(farMistake), [MELON], { target: 'red ball' }, { seconds: 18 });
    expect(decisions.some(({ status }) => status === 'ok')).toBe(true);
    expect(last.status).toBe('not_found');
  });

  test('nor is it reached if its track is lost, and known again by its looks', async () => {
    const comesBack = (t) => (t > 1.2 && t < 2.6 ? [] : [MELON]);
    const { last } = await drive(worldWith(farMistake), comesBack, { target: 'red ball' }, { seconds: 18 });
    expect(last.status).toBe('not_found');
  });

  test('nor after a change of side.source', async () => {
    const midway = { x: 0.3, event: { kind: 'options', options: settingsWith({ 'side.source': 'geometry' }) } };
    const { last } = await drive(worldWith(farMistake), [MELON], { target: 'red ball' }, { seconds: 18, midway });
    expect(last.status).toBe('not_found');
  });

  test('nor if the VLM is down when the encoder doubts it', async () => {
    const world = worldWith((_, { rangeM }) => (rangeM > 3.5 ? 3 : -2));
    const answer = (question) =>
      question.kind === 'model' ? fault('model_unavailable', 'Down.') : world.model(question);
    const { decisions } = await drive(world, [MELON], { target: 'red ball' }, { seconds: 18, answer });
    expect(decisions.map(({ status }) => status)).toContain('ok');
    expect(decisions.map(({ status }) => status)).not.toContain('reached');
  });

  test.each([
    ['is turned to, if the robot has turned away meanwhile', 5.2, true],
    ['is not turned to, if a later search has shown its place', 9, false],
  ])('a thing that the views have refuted %s', async (_, turnedAtS, isTurnedTo) => {
    const world = worldWith(farMistake);
    const ramp = (value, most) => Math.max(0, Math.min(most, value));
    const poseAt = (t) => yawPose([ramp(t - 2, 3.2), 0, 0], ramp(1.5 * (t - turnedAtS), 1.5));
    const shots = Array.from({ length: 100 }, (_, i) => world.shoot(START_S + i / 5, [MELON], poseAt(i / 5)));
    const decisions = await world.decisions(shots, { target: 'red ball' }, { delayS: 1 });
    const isTurnRight = ({ status, is_final, goal }) => status === 'ok' && !is_final && goal.orientation.z < -0.5;
    expect(decisions.some(isTurnRight)).toBe(isTurnedTo);
    expect(decisions.at(-1).status).toBe('not_found');
  });

  test('one poor view lowers the confidence, and does not take the name', async () => {
    const world = worldWith((_, { rangeM }) => (rangeM > 2 && rangeM < 3.5 ? -2 : 4));
    const { decisions, last } = await drive(world, [BALL], { target: 'red ball' });
    const going = decisions.slice(decisions.findIndex(({ status }) => status === 'ok'));
    expect(new Set(going.map(({ objects }) => objects[0].id)).size).toBe(1);
    expect(Math.min(...going.map(({ objects }) => objects[0].label_confidence))).toBeLessThan(0.8);
    expect(last.status).toBe('reached');
  });

  test('an encoder that dies on the way leaves the goal, but never says reached', async () => {
    const world = worldWith();
    let searches = 0;
    const answer = (question) =>
      question.kind === 'search' && searches++ > 0 ? fault('model_unavailable', 'It has died.') : world.model(question);
    const { last, pose } = await drive(world, [BALL], { target: 'red ball' }, { answer, seconds: 18 });
    expect(pose.x).toBeGreaterThan(3.8);
    expect(last).toMatchObject({ status: 'model_unavailable', detail: 'It has died.' });
  });
});

describe('a target that the obstacle hides on the way', () => {
  const SOLIDS = [box('blue box', 3.2, 0.9, [3, 0.3, 1.2]), box('red crate', 5.1, 0.55, [0.4, 0.4, 0.7])];
  const TASK = { target: 'red crate', obstacle: 'blue box', side: 'left' };
  async function statusWith(far, near) {
    const crateScoreAt = (rangeM) => (rangeM > 3 ? far : near);
    const scoreOf = (name, thing) => (thing.name !== name ? -6 : name === 'red crate' ? crateScoreAt(thing.rangeM) : 3);
    const world = new World({ encoder: scriptedEncoder(scoreOf) });
    const answer = (question) => (question.kind === 'model' ? say('Yes', 'No', [-0.7, -0.7]) : world.model(question));
    return (await drive(world, SOLIDS, TASK, { seconds: 40, answer })).last.status;
  }

  test('is turned to at the goal, and is reached if that view speaks for it', async () =>
    expect(await statusWith(0.6, 3)).toBe('reached'));

  test('is not reached on an unsure view from afar alone', async () =>
    expect(await statusWith(0.6, -4)).toBe('not_found'));

  test('is reached on a sure view from afar, if only a part of it shows from near', async () =>
    expect(await statusWith(3, -4)).toBe('reached'));
});

describe('an unsure candidate', () => {
  const CRATE = [box('red crate', 4, 0.3)];
  const SEARCH = { parameters: { 'search.enabled': true }, seconds: 45 };
  function unsureFromAfar(near) {
    const world = worldWith((_, { rangeM }) => (rangeM > 3 ? -1 : near));
    const { model } = world;
    world.model = (question) => (question.kind === 'model' ? say('Yes', 'No', [-0.7, -0.7]) : model(question));
    return world;
  }

  test('is refused with its chance, and with advice that is true', async () => {
    const { detail } = await unsureFromAfar(4).decide(CRATE, { target: 'crate' });
    expect(detail).toMatch(/^"crate" is at best 27% likely.*nearer view.*search\.enabled/);
  });

  test('is gone to with search.enabled, by a goal that is not final until it is confirmed', async () => {
    const { decisions, last } = await drive(unsureFromAfar(4), CRATE, { target: 'crate' }, SEARCH);
    expect(decisions.find(({ status, objects }) => status === 'ok' && objects.length > 0).is_final).toBe(false);
    expect(last).toMatchObject({ status: 'reached', is_final: true });
  });

  test('is not reached by sending the task again', async () => {
    const midway = { x: 3, event: { kind: 'task', task: taskWith({ target: 'crate' }) } };
    const { decisions } = await drive(unsureFromAfar(-1), CRATE, { target: 'crate' }, { ...SEARCH, midway });
    expect(decisions.some(({ is_final }) => is_final)).toBe(false);
  });

  test('that stays unsure from near is not reached', async () => {
    const { decisions, last, pose } = await drive(unsureFromAfar(-1), CRATE, { target: 'crate' }, SEARCH);
    expect(pose.x).toBeGreaterThan(2.5);
    expect(decisions.some(({ is_final }) => is_final)).toBe(false);
    expect(last.status).toBe('not_found');
  });

  describe('with an obstacle', () => {
    const SOLIDS = [box('blue box', 3.6, 0), ball('red ball', 5.2, -0.9, 0.5)];
    const TASK = { target: 'red ball', obstacle: 'blue box', side: 'left' };
    function unsureOf(names, near) {
      const scoreOf = (name, thing) =>
        thing.name !== name ? -6 : !names.includes(name) ? 4 : thing.rangeM > 3 ? -1.2 : near;
      const world = worldWith(scoreOf);
      const { model } = world;
      world.model = (question) => (question.kind === 'model' ? say('Yes', 'No', [-2, -0.15]) : model(question));
      return world;
    }

    test.each([[['blue box']], [['blue box', 'red ball']]])('is gone to, if unsure of %s', async (names) => {
      const { decisions, last } = await drive(unsureOf(names, 6), SOLIDS, TASK, SEARCH);
      expect(decisions.find(({ vias }) => vias.length > 0)).toMatchObject({ side: 'left', is_final: false });
      expect(last).toMatchObject({ status: 'reached', is_final: true });
    });

    test('that stays unsure is not passed', async () => {
      const { last, pose } = await drive(unsureOf(['blue box'], -1.2), SOLIDS, TASK, SEARCH);
      expect(pose.x).toBeGreaterThan(1);
      expect(pose.x).toBeLessThan(3.6);
      expect(last.status).toBe('not_found');
    });
  });
});

test('a refusal does not say that the closest match looks like the thing', async () => {
  const { detail } = await worldWith(() => -4).decide([box('trash can', 2, 0)], { target: 'trash can' });
  expect(detail).toMatch(/^No "trash can" is found/);
  expect(detail).not.toMatch(/looks like/);
});

test('if the model and depth are both sure of the side and differ, the names are looked at again, once', async () => {
  const encoder = scriptedEncoder();
  const world = new World({ encoder });
  const answer = async (question) => {
    const reply = await world.model(question);
    return ['left', 'right'].includes(reply.text) ? say(reply.text === 'left' ? 'right' : 'left', reply.text) : reply;
  };
  const parameters = { 'model.side_question': 'left-right' };
  const shots = world.film(2, () => ({ solids: [box('blue box', 2, 0), ball('red ball', 3, 0.9)] }));
  const decisions = await world.decisions(shots, { target: 'red ball', obstacle: 'blue box' }, { answer, parameters });
  expect(decisions.at(-1)).toMatchObject({ side: 'left', model_side: 'right' });
  expect(encoder.names).toEqual(['red ball', 'blue box', 'red ball', 'blue box']);
});

describe('of several things that fit a name', () => {
  test('the obstacle is the one in the way', async () => {
    const solids = [box('blue box', 3, -1.8), box('blue box', 2, 0.1), ball('red ball', 4, 0.9)];
    const decision = await worldWith().decide(solids, { target: 'red ball', obstacle: 'blue box', side: 'right' });
    expect(decision.status).toBe('ok');
    expect(placeOf(decision, 'obstacle').x).toBeCloseTo(2, 0);
  });

  test('a later task on the same frame has the obstacle of its own way', async () => {
    const world = worldWith();
    const solids = [
      box('blue box', 2, 0.9),
      box('blue box', 2, -0.9),
      ball('red ball', 4, 0.9),
      ball('green ball', 4, -0.9),
    ];
    const to = (target) => ({ target, obstacle: 'blue box', side: 'left' });
    const [{ decision, engine, capture }] = await Array.fromAsync(
      world.replay([world.shoot(START_S, solids)], to('red ball')),
    );
    const atNs = capture.stampNs;
    const later = await settle(
      engine,
      engine.step({ kind: 'task', task: taskWith(to('green ball')), atNs }),
      world.model,
      atNs,
    );
    expect(placeOf(decision, 'obstacle').y).toBeCloseTo(0.9, 0);
    expect(placeOf(later.decision, 'obstacle').y).toBeCloseTo(-0.9, 0);
  });

  test('a look-alike in the way is not taken for an obstacle that stands aside', async () => {
    const world = worldWith((name, thing) =>
      thing.name === name ? 1.8 : name === 'blue box' && thing.name === 'blue bin' ? 0.3 : -6,
    );
    const solids = [box('blue box', 3, -1.8), box('blue bin', 2, 0.1), ball('red ball', 4, 0.9)];
    const decision = await world.decide(solids, { target: 'red ball', obstacle: 'blue box' });
    expect(placeOf(decision, 'obstacle').y).toBeCloseTo(-1.8, 0);
  });

  test.each([
    ['left', 0.1],
    ['right', -1.4],
  ])(
    'a better match on the right is no reason to pass a good one in the way on the wrong side: %s',
    async (side, y) => {
      const scores = { 'red ball': { 'red ball': 5 }, box: { 'blue box': 1.2, 'green box': 3.4 } };
      const world = worldWith((name, thing) => scores[name][thing.name] ?? -6);
      const solids = [box('green box', 3, -1.4), box('blue box', 2, 0.1), ball('red ball', 4.5, 0.9)];
      const decision = await world.decide(solids, { target: 'red ball', obstacle: 'box', side });
      expect(placeOf(decision, 'obstacle').y).toBeCloseTo(y, 0);
    },
  );

  test('two obstacles on both sides of the way stay ambiguous', async () => {
    const solids = [box('blue box', 2.5, -1), box('blue box', 2.5, 1), ball('red ball', 4, 0)];
    const decision = await worldWith().decide(solids, { target: 'red ball', obstacle: 'blue box', side: 'right' });
    expect(decision.status).toBe('ambiguous');
  });

  test('a plural means the nearest', async () => {
    const decision = await worldWith().decide([ball('red ball', 4, 0.9), ball('red ball', 2.5, -0.5)], {
      target: 'red balls',
    });
    expect(placeOf(decision, 'target').x).toBeCloseTo(2.5, 0);
  });

  test('the two wings of a sofa are one thing, and two chairs that touch are two', async () => {
    const wings = [box('red sofa', 3.4, 0, [0.7, 2, 0.6]), box('red sofa', 2.5, 0.65, [1.1, 0.7, 0.6])];
    const chairs = [0.25, -0.25].map((y) => box('red chair', 3, y, [0.5, 0.5, 0.6]));
    expect((await worldWith().decide(wings, { target: 'red sofa' })).status).toBe('ok');
    expect((await worldWith().decide(chairs, { target: 'red chair' })).status).toBe('ambiguous');
  });
});

describe('the memory', () => {
  const SOLIDS = [box('blue table', 2.5, 0), ball('red ball', 0, 2.5)];
  const turningAway = (world, solidsAt = () => SOLIDS) =>
    world.film(4, (t) => ({ solids: solidsAt(t), pose: yawPose([0, 0, 0], Math.min(1.6, Math.max(0, t - 1))) }));
  const labelling = () => new World({ camera: CAMERA, encoder: labellingEncoder() });

  test('gives everyday labels to tracks with no task', async () => {
    const world = labelling();
    const { engine, capture } = (await Array.fromAsync(world.replay(turningAway(world), {}))).at(-1);
    expect(engine.objects(capture.stampNs).objects).toMatchObject([
      { label: 'blue table', label_confidence: expect.closeTo(0.88, 2) },
      { label: 'red ball' },
    ]);
  });

  test('finds a thing after the camera has turned away from it', async () => {
    const world = labelling();
    const last = (await world.decisions(turningAway(world), { target: 'blue table' }, { taskFromS: START_S + 3.5 })).at(
      -1,
    );
    expect(last.status).toBe('ok');
    expect(placeOf(last, 'target').y).toBeCloseTo(-2.5, 0);
  });

  test('finds a thing that a small turn has taken out of the picture', async () => {
    const world = labelling();
    const solids = [box('blue table', 2.5, -1.6), ball('red ball', 3, 1)];
    const film = world.film(3, (t) => ({ solids, pose: yawPose([0, 0, 0], Math.min(0.4, Math.max(0, t - 1))) }));
    expect((await world.decisions(film, { target: 'blue table' }, { taskFromS: START_S + 2.5 })).at(-1).status).toBe(
      'ok',
    );
  });

  test('does not find a thing that was seen to leave', async () => {
    const world = labelling();
    const film = turningAway(world, (t) => (t < 0.7 ? SOLIDS : SOLIDS.slice(1)));
    const last = (await world.decisions(film, { target: 'blue table' }, { taskFromS: START_S + 3.5 })).at(-1);
    expect(last.status).toBe('not_found');
  });

  test('asks nothing by itself with memory.labels off', async () => {
    const world = labelling();
    const asked = [];
    const answer = (question) => asked.push(question) && world.model(question);
    await world.decisions(turningAway(world), {}, { answer, parameters: { 'memory.labels': false } });
    expect(asked).toEqual([]);
  });

  test('tells the model the everyday labels', async () => {
    const world = labelling();
    const task = { target: 'red ball', obstacle: 'blue box' };
    const parameters = { 'model.side_question': 'left-right' };
    const solids = [box('blue box', 2, 0), ball('red ball', 3, 0.9), box('green bin', 2.5, -1.2)];
    await world.decide(solids, task, { parameters });
    expect(world.model.asked.at(-1).context).toMatch(/^object \d+ \(green bin\): /m);
  });
});

test('the goal at an L-shaped sofa is beside the sofa, and not beside the empty corner of its box', async () => {
  const wings = [box('red sofa', 4, 1, [0.7, 2.6, 0.45]), box('red sofa', 2.85, 1.95, [1.6, 0.7, 0.45])];
  const table = box('blue table', 3.2, 1.1, [0.9, 1, 0.4]);
  const exact = scriptedEncoder();
  function encoder(question, things) {
    const [a, b] = things;
    const around = a.box.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, b.box[i]));
    return exact(question, [{ ...a, box: around, shows: (pixel) => a.shows(pixel) || b.shows(pixel) }]);
  }
  const world = new World({ camera: pinhole(320, 240, 85), mount: { position: [0, 0, 1.2], pitch: 20 }, encoder });
  const { status, goal } = await world.decide([...wings, table], { target: 'red sofa' });
  expect(status).toBe('ok');
  expect(gapToAny(wings, goal.position.x, goal.position.y)).toBeLessThan(0.7);
});

test('a back and a seat that each look like a chair are one chair', async () => {
  const seat = box('red chair', 3, 0, [0.45, 0.45, 0.4]);
  const back = { ...box('red chair', 3.2, 0, [0.08, 0.5, 0.45]), centre: [3.2, 0, 0.625] };
  const world = worldWith(undefined, { mount: { position: [0.1, 0, 0.3], pitch: 0 } });
  expect(await world.decide([seat, back], { target: 'red chair' })).toMatchObject({ status: 'ok' });
});

test('a target whose outline has taken in the obstacle is not reached at the obstacle', async () => {
  const solids = [box('blue bin', 2, -0.3, [0.3, 0.3, 0.4]), box('red table', 2.7, 0.3, [0.6, 1.1, 0.5])];
  const search = scriptedEncoder();
  const encoder = async (question, shown) => {
    const reply = await search(question, shown);
    if (question.name !== 'red table' || reply.regions.length < 2) return reply;
    const [table, bin] = reply.regions;
    const both = table.box.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, bin.box[i]));
    return { ...reply, regions: [{ ...table, box: both, cells: Int32Array.from([...table.cells, ...bin.cells]) }] };
  };
  const task = { target: 'red table', obstacle: 'blue bin', side: 'right' };
  const { status, route } = await new World({ camera: CAMERA, encoder }).decide(solids, task);
  const { x, y } = route.poses.at(-1).pose.position;
  expect(status).toBe('ok');
  expect(gapToAny([solids[1]], x, y)).toBeLessThan(0.7);
});

test('a neighbour that a nearer view leaves out of the outline is left out whole, though its near end is out of view', () => {
  const solids = [box('red sofa', 4.4, 0, [0.8, 2, 0.8]), box('blue bench', 3.5, 0, [1, 1, 0.4])];
  const [memory, beliefs] = [new WorldMemory(), new Beliefs()];
  function nearestXAfterView(t, x, outlined) {
    const world = remember(
      memory,
      observe(t, solids, { pose: yawPose([x, 0, 0], 0), mount: { position: [0, 0, 1], pitch: 0 } }),
    );
    const { frame } = world;
    const { solidAt } = render(solids, frame.camera, frame.fixedFromOptical);
    const cells = Int32Array.from(solidAt.keys().filter((cell) => outlined.includes(solidAt[cell])));
    const regions = [{ cells, box: pixelBoxOf(cells, frame.depth, frame.camera), score: 3 }];
    const [{ points }] = beliefs.see('sofa', { regions, others: [] }, { world, frame });
    return Math.min(...points.map(([pointX]) => pointX));
  }
  expect(nearestXAfterView(0, 0, [0, 1])).toBeLessThan(3.1);
  expect(nearestXAfterView(1, 2, [0])).toBeGreaterThan(3.6);
});

describe('two matches with a small gap between them', () => {
  const HALVES = [box('red thing', 3, 0.35, [0.4, 0.4, 0.7]), box('red thing', 3, -0.35, [0.45, 0.4, 0.7])];
  const statusFor = async (maxSizeM) => {
    const search = scriptedEncoder();
    const encoder = async (...given) => {
      const reply = await search(...given);
      return { ...reply, regions: reply.regions.map((region) => ({ ...region, maxSizeM })) };
    };
    return (await new World({ camera: CAMERA, encoder }).decide(HALVES, { target: 'red thing' })).status;
  };

  test('are one thing if the name is of something as wide as a table', async () =>
    expect(await statusFor(3)).toBe('ok'));
  test('are two if it is as narrow as a chair', async () => expect(await statusFor(1.2)).toBe('ambiguous'));
});

describe('an encoder that stops at its first good match', () => {
  function worldOf(scores) {
    const search = scriptedEncoder((name, thing) => scores[name][thing.name] ?? -6);
    const order = ['blue crate', 'green crate', 'red bin'];
    async function encoder(question, shown) {
      const reply = await search(question, shown);
      const good = reply.regions.filter(({ score }) => score > 0);
      const first = good.sort((a, b) => order.indexOf(a.resembles) - order.indexOf(b.resembles)).slice(0, 1);
      return question.wantsAll ? reply : { ...reply, regions: first };
    }
    return new World({ camera: CAMERA, encoder });
  }
  const BIN = box('red bin', 4, 0.9);
  const TASK = { target: 'bin', obstacle: 'crate', side: 'right' };

  test.each([
    ['target', { bin: { 'blue crate': 3, 'red bin': 3 }, crate: { 'blue crate': 4 } }],
    ['obstacle', { crate: { 'blue crate': 3, 'red bin': 3 }, bin: { 'blue crate': 4 } }],
  ])('searches on if the %s has matched the thing that the other name fits better', async (role, scores) => {
    const [near, far] = role === 'target' ? ['blue crate', 'red bin'] : ['red bin', 'blue crate'];
    const decision = await worldOf(scores).decide([box(near, 2, 0), box(far, 4, 0.9)], TASK);
    expect(decision.status).toBe('ok');
    expect([placeOf(decision, 'obstacle').x, placeOf(decision, 'target').x].map(Math.round)).toEqual([2, 4]);
  });

  test.each([
    ['alone', {}, {}],
    ['far better than the target fits another', { 'red bin': 1.5 }, {}],
    ['far better than the obstacle fits another', {}, { 'red bin': 1.5 }],
  ])('says so if both names fit one thing %s', async (_, bin, crate) => {
    const world = worldOf({ bin: { 'blue crate': 3, ...bin }, crate: { 'blue crate': 4, ...crate } });
    expect(await world.decide([box('blue crate', 2, 0), BIN], TASK)).toMatchObject({
      status: 'ambiguous',
      detail: expect.stringContaining('fit the same object'),
    });
  });

  test('searches on if the obstacle that it has matched stands aside', async () => {
    const world = worldOf({ bin: { 'red bin': 4 }, crate: { 'blue crate': 4, 'green crate': 4 } });
    const decision = await world.decide([box('blue crate', 3, -1.8), box('green crate', 2, 0.1), BIN], TASK);
    expect(placeOf(decision, 'obstacle').y).toBeCloseTo(0.1, 0);
  });
});

test.each([0.6, 1.5])('a match of %f far from the way is not the obstacle while a likely one is on it', async (far) => {
  const scores = { 'red ball': { 'red ball': 5 }, crate: { 'blue box': -0.5, 'green box': far } };
  const world = worldWith((name, thing) => scores[name][thing.name] ?? -6);
  const answer = (question) => (question.kind === 'model' ? say('Yes', 'No', [-0.7, -0.7]) : world.model(question));
  const solids = [ball('red ball', 5, 0.6, 0.5), box('blue box', 2.5, 0), box('green box', 3.5, -2.4)];
  const { status } = await world.decide(solids, { target: 'red ball', obstacle: 'crate', side: 'left' }, { answer });
  expect(status).toBe('not_found');
});
