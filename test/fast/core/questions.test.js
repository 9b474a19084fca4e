// Questions about the scene. The models are scripted.
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { QuestionDesk } from '../../../src/core/questions/desk.ts';
import { drive } from './driving.js';
import { robot } from '../../support/live.js';
import { labellingEncoder, noModel, say, scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, START_S, taskWith, tfInput, World } from '../../../sim/world.ts';
import { fault } from '../../../src/core/contracts/fault.ts';
import { leftOf, dot, level, minus, radians, yawPose } from '../../../src/core/geometry/index.ts';
import { relationBetween } from '../../../src/core/questions/viewpoint.ts';

const BOX = box('blue box', 2, 0);
const BALL = ball('red ball', 3, 0.9);
const WHICH_SIDE = 'which side of the blue box is the red ball on?';
const OPPOSITE = { left: 'right', right: 'left', front: 'behind', behind: 'front' };

/** Gives a function that asks about the last frame. */
async function after(world, shots, { task = {}, ...options } = {}) {
  let last;
  for await (last of world.replay(shots, task, options));
  return last.answerTo;
}

const about = (solids, { world = new World(), ...options } = {}) =>
  after(world, [world.shoot(START_S, solids)], options);

describe('a side', () => {
  test('is given by depth and by the model, and swaps with the two things', async () => {
    const ask = await about([BOX, BALL]);
    const answer = await ask(WHICH_SIDE);
    expect(answer).toMatchObject({
      header: { frame_id: 'base_link' },
      status: 'ok',
      answer: 'The red ball is to the left of the blue box and behind it, as the robot sees it.',
      side: 'left',
      model_side: 'left',
      geometry_side: 'left',
      objects: [{ label: 'red ball' }, { label: 'blue box' }],
    });
    expect(await ask('which side of the red ball is the blue box on?')).toMatchObject({
      side: 'right',
      model_side: 'right',
      distance: answer.distance,
    });
  });

  test('is the opposite for a camera that faces the robot', async () => {
    const world = new World({ mount: { position: [5.5, 0, 1], yaw: 180, pitch: 15 } });
    const ask = await about([BOX, BALL], { world });
    expect(await ask(WHICH_SIDE)).toMatchObject({ side: 'left', model_side: 'left' });
    expect(await ask(`from the camera, ${WHICH_SIDE}`)).toMatchObject({ side: 'right', model_side: 'right' });
  });

  test('can be seen from a TF frame, which must exist', async () => {
    const world = new World();
    const shot = world.shoot(START_S, [BOX, BALL]);
    shot.inputs.unshift(tfInput('odom', 'tool0', yawPose([5, 0, 0], Math.PI)));
    const ask = await after(world, [shot]);
    expect(await ask(`from tool0, ${WHICH_SIDE}`)).toMatchObject({ side: 'right', model_side: 'right' });
    expect(await ask(`from tool1, ${WHICH_SIDE}`)).toMatchObject({ status: 'no_transform', side: 'none' });
  });

  test('is neither left nor right for a thing in line', async () => {
    const ask = await about([box('blue box', 2, 0, [0.4, 0.4, 0.2]), ball('red ball', 3.5, 0, 0.5)]);
    expect(await ask(WHICH_SIDE)).toMatchObject({ status: 'ok', side: 'behind', geometry_side: '' });
    expect(await ask('is the red ball left of the blue box?')).toMatchObject({ status: 'ambiguous', side: 'none' });
  });

  test('can be asked as yes or no', async () => {
    const ask = await about([BOX, BALL]);
    expect((await ask('is the red ball left of the blue box?')).answer).toMatch(/^Yes, /);
    expect((await ask('is the red ball right of the blue box?')).answer).toMatch(/^No, the red ball is to the left/);
    expect((await ask('is the blue box behind the red ball?')).answer).toMatch(/^No, the blue box is in front/);
  });

  test.each([
    ['checked', 'left', 'right'],
    ['model', 'right', 'right'],
    ['geometry', 'left', ''],
  ])('with side.source %s and a wrong model is %s, as for a task', async (source, side, model_side) => {
    const sideWord = ({ text, picture }) => (text.includes('Is the red ball') === picture.mirror ? 'left' : 'right');
    const parameters = { 'side.source': source };
    const ask = await about([BOX, BALL], { world: new World({ sideWord }), parameters });
    expect(await ask(WHICH_SIDE)).toMatchObject({ status: 'ok', side, model_side, geometry_side: 'left' });
    const task = { target: 'red ball', obstacle: 'blue box' };
    expect((await new World({ sideWord }).decide([BOX, BALL], task, { parameters })).side).toBe(side);
  });

  test('comes from the picture alone if there is no depth', async () => {
    const ask = await about([BOX, BALL], { parameters: { 'depth.source': 'none' } });
    expect(await ask(WHICH_SIDE)).toMatchObject({ status: 'no_depth', side: 'left', geometry_side: '', distance: NaN });
    expect((await ask('where is the red ball?')).status).toBe('no_depth');
  });

  test('of any two things, from any viewpoint, is opposite when they are swapped, and is never against a task', async () => {
    const metres = fc.integer({ min: -500, max: 500 }).map((cm) => cm / 100);
    const thing = fc.record({
      box: fc.record({
        centre: fc.tuple(metres, metres, fc.constant(0.3)),
        size: fc.constant([0.3, 0.3, 0.6]),
        yawRad: metres,
      }),
      errorM: fc.constantFrom(0.02, 0.1, 0.3),
    });
    const level_ = { at: [0, 0, 0], ahead: [1, 0, 0] };
    const viewpoint = fc.constantFrom(
      { ...level_, turnsToThings: true },
      { ...level_, turnsToThings: false },
      { at: [0, 0, 1], ahead: [1, 0, 0], turnsToThings: true, opticalAxis: [0.8, 0, -0.6] },
    );
    await fc.assert(
      fc.property(thing, thing, viewpoint, (a, b, from) => {
        const [one, swapped] = [relationBetween(a, b, from), relationBetween(b, a, from)];
        expect([swapped.across, swapped.along]).toEqual([OPPOSITE[one.across], OPPOSITE[one.along]]);
        const leftM = dot(minus(a.box.centre, b.box.centre), leftOf(level(b.box.centre)));
        if (one.across && from.turnsToThings && !from.opticalAxis)
          expect(one.across).toBe(leftM > 0 ? 'left' : 'right');
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

test('a distance and a place are measured, and the thing gets a track that a task can use', async () => {
  const ask = await about([BOX, BALL]);
  const where = await ask('where is the red ball?');
  expect(where).toMatchObject({
    status: 'ok',
    side: 'left',
    answer: 'The red ball is 3.0 m ahead and 0.9 m to the left.',
  });
  expect(where.distance).toBeCloseTo(Math.hypot(3, 0.9), 1);
  expect((await ask('how far away is the red ball?')).distance).toBe(where.distance);
  expect((await ask(`where is id:${where.objects[0].id}?`)).distance).toBe(where.distance);
  expect((await ask('how far is the red ball from the blue box?')).distance).toBeCloseTo(Math.hypot(1, 0.9), 0);
});

describe('a name', () => {
  const TWO_BALLS = [BOX, BALL, ball('red ball', 2.5, -1)];

  test('that fits two things is counted as two, and has no one place', async () => {
    const ask = await about(TWO_BALLS);
    const count = await ask('how many red balls are there?');
    expect(count).toMatchObject({ status: 'ok', objects: [{ label: 'red ball' }, { label: 'red ball' }] });
    const where = await ask('where is the red ball?');
    expect(where).toMatchObject({ status: 'ambiguous', objects: [{ role: 'candidate' }, { role: 'candidate' }] });
    const idsOf = ({ objects }) => new Set(objects.map(({ id }) => id));
    expect(idsOf(where)).toEqual(idsOf(count));
    expect((await ask('is there a red ball?')).answer).toMatch(/^Yes, a red ball is/);
    expect((await ask('where is the nearest red ball?')).side).toBe('right');
  });

  test('has no count if the encoder and the VLM count differently', async () => {
    const missesOne = scriptedEncoder((name, thing) => (thing.name === name && thing.rangeM > 2.9 ? 6 : -6));
    const ask = await about(TWO_BALLS, { world: new World({ encoder: missesOne }) });
    const answer = expect.stringMatching(/not certain, since the VLM counts another/);
    expect(await ask('how many red balls are there?')).toMatchObject({ status: 'ambiguous', answer });
  });

  test('has no count if the VLM leans to another number in both pictures', async () => {
    const world = new World();
    const isCount = ({ text }) => text?.startsWith('How many');
    const answer = (question) => (isCount(question) ? say('3', '2', [-0.5, -1]) : world.model(question));
    const ask = await about(TWO_BALLS, { world, answer });
    expect((await ask('how many red balls are there?')).status).toBe('ambiguous');
  });

  test('has no count if one match is as wide as two of the other', async () => {
    const ask = await about([box('blue box', 2.5, 0.7, [0.3, 0.9, 0.5]), box('blue box', 2.5, -0.7, [0.3, 0.35, 0.5])]);
    const answer = expect.stringContaining('two that touch');
    expect(await ask('how many blue boxes are there?')).toMatchObject({ status: 'ambiguous', answer });
  });

  test('that a task would not quite accept is answered with its probability, and is neither counted nor kept', async () => {
    const world = new World({ encoder: scriptedEncoder((_, { name }) => (name === 'red ball' ? 0 : -6)) });
    const answer = (question) => (question.kind === 'model' ? say('Yes', 'No', [-0.7, -0.7]) : world.model(question));
    const ask = await about([BOX, BALL], { world, answer });
    for (const _ of [1, 2])
      expect((await ask('where is the orb?')).answer).toMatch(/3.0 m ahead.* only 50% likely that this is the orb/);
    expect((await ask('how many orbs are there?')).status).toBe('ambiguous');
  });

  test('that fits nothing is not found by any question', async () => {
    const ask = await about([BOX, BALL]);
    for (const text of ['where is the dog?', 'how many dogs are there?', 'how far is the red ball from the dog?'])
      expect(await ask(text)).toMatchObject({ status: 'not_found', side: 'none', distance: NaN });
  });

  test('that fits the same thing as the other is refused', async () => {
    const world = new World({ encoder: scriptedEncoder((_, { name }) => (name === 'blue box' ? 6 : -6)) });
    expect(await (await about([BOX, BALL], { world }))(WHICH_SIDE)).toMatchObject({
      status: 'ambiguous',
      side: 'none',
    });
  });
});

test('a thing that is now out of view is answered from memory, which gives no sure count', async () => {
  const world = new World({ encoder: labellingEncoder() });
  const turning = (seconds) => ({
    solids: [BOX, BALL],
    pose: yawPose([0, 0, 0], -radians(Math.min(90, 60 * Math.max(0, seconds - 1)))),
  });
  const ask = await after(world, world.film(3.5, turning));
  const where = await ask('where is the red ball?');
  expect(where).toMatchObject({ status: 'ok', side: 'left', answer: expect.stringMatching(/out of view/) });
  expect(where.objects[0].pose.position.y).toBeCloseTo(3, 0);
  const objects = [{ id: where.objects[0].id }];
  expect(await ask('how many red balls are there?')).toMatchObject({ status: 'ambiguous', objects });
  expect(await ask(WHICH_SIDE)).toMatchObject({ status: 'ok', side: 'left', model_side: '' });
});

test.each(['sensor', 'floor'])(
  'with depth.source %s, a count stays the same from frame to frame, and after a turn',
  async (source) => {
    const world = new World();
    const solids = [BALL, ball('red ball', 2.5, -1)];
    const shots = world.film(1.6, (seconds) => ({
      solids,
      pose: yawPose([0, 0, 0], radians(Math.max(0, seconds - 1) * 90)),
    }));
    const answers = [];
    for await (const { answerTo } of world.replay(shots, {}, { parameters: { 'depth.source': source } }))
      answers.push(await answerTo('how many red balls are there?'));
    expect(answers.map(({ status, objects }) => `${status} ${objects.length}`)).toEqual(Array(16).fill('ok 2'));
    expect(answers.at(-1).answer).toMatch(/One is out of view/);
  },
);

test('a motion is told, and predicted, once it has been watched', async () => {
  const world = new World();
  const crossing = (seconds) => ({ solids: [BOX, ball('red ball', 3.2, 1.6 - 0.4 * seconds, 0.4)] });
  const ask = await after(world, world.film(2, crossing));
  expect(await ask('which way is the red ball moving?')).toMatchObject({
    side: 'right',
    answer: "The red ball is moving to the robot's right at 0.4 m/s.",
  });
  const later = await ask('where will the red ball be in 4 seconds?');
  expect(later).toMatchObject({ status: 'ok', side: 'right', header: { stamp: { sec: START_S + 5 } } });
  expect(later.objects[0].pose.position.y).toBeCloseTo(1.6 - 0.4 * 5.9, 0);
  expect(await ask('which way is the blue box moving?')).toMatchObject({
    side: 'none',
    answer: 'The blue box is not moving.',
  });
  expect((await ask('where will the red ball be in 60 seconds?')).status).toBe('bad_task');
  expect((await (await about([BOX, BALL]))('which way is the red ball moving?')).status).toBe('ambiguous');
});

test('a motion is not known without depth', async () => {
  const world = new World();
  const shots = world.film(1.5, (seconds) => ({ solids: [ball('red ball', 3, 1 - 0.4 * seconds)] }));
  const ask = await after(world, shots, { task: { target: 'red ball' }, parameters: { 'depth.source': 'floor' } });
  expect((await ask('which way is the red ball moving?')).answer).toMatch(/its motion is not known/);
});

test('questions on the way change no decision of the task, and get its side to the end', async () => {
  const scene = [BOX, BALL, box('green box', 3, -1.2)];
  const task = { target: 'red ball', obstacle: 'blue box' };
  const sides = [];
  const questions = ['where is the green box?', 'how many blue boxes are there?', WHICH_SIDE];
  async function onFrame({ answerTo, decision }, frame) {
    if (decision.status !== 'ok' || frame % 4 > 0) return;
    for (const text of questions) sides.push((await answerTo(text)).geometry_side);
  }
  const asked = await drive(new World(), scene, task, { onFrame });
  const motionsOf = ({ decisions }) => decisions.map(({ status, side, goal, vias }) => ({ status, side, goal, vias }));
  expect(asked.last).toMatchObject({ status: 'reached', side: 'left' });
  expect(motionsOf(asked)).toEqual(motionsOf(await drive(new World(), scene, task)));
  expect(new Set(sides.filter((_, i) => i % 3 === 2))).toEqual(new Set(['left']));
});

describe('in the live loop', () => {
  const never = () => new Promise(() => {});

  async function following() {
    const live = robot();
    await live.frameAt(100);
    await vi.waitFor(() => expect(live.decision.status).toBe('ok'));
    return live;
  }

  test('a command is refused, and the task goes on', async () => {
    const live = await following();
    const { task } = live.decision;
    for (const text of ['stop', 'go to the blue box', '停', '', 'x'.repeat(1e6)])
      expect((await live.loop.answer(text)).status).toBe('bad_task');
    expect(live.decision).toMatchObject({ status: 'ok', task });
  });

  test('callers each get their own answer, also across a new task, and too many are told to wait', async () => {
    const live = await following();
    const answers = Array.from({ length: 17 }, (_, i) =>
      live.loop.answer(`where is the ${i % 2 ? 'blue box' : 'red ball'}?`),
    );
    live.loop.take(live.loop.read(taskWith({ target: 'blue box' })));
    const labels = (await Promise.all(answers)).map(({ objects, status }) => objects[0]?.label ?? status);
    expect(labels).toEqual([...Array(8).fill(['red ball', 'blue box']).flat(), 'thinking']);
    await vi.waitFor(() => expect(live.decision.status).toBe('ok'));
  });

  test('a question that the model never answers stalls no task, and times out', async () => {
    const live = await following();
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    live.answer = (question) => (question.name === 'dog' ? never() : live.world.model(question));
    const answer = live.loop.answer('where is the dog?');
    live.loop.take(live.loop.read(taskWith({ target: 'blue box' })));
    await vi.waitFor(() => expect(live.decision).toMatchObject({ status: 'ok', task: { target: 'blue box' } }));
    vi.advanceTimersByTime(30_000);
    expect((await answer).status).toBe('timeout');
    expect((await live.loop.answer('where is the red ball?')).status).toBe('ok');
  });

  test("a dead model is the answer's status and not the task's, and a dead VLM leaves the side to depth", async () => {
    const live = await following();
    live.answer = (question) => (question.kind === 'search' ? noModel() : live.world.model(question));
    expect((await live.loop.answer('where is the dog?')).status).toBe('model_unavailable');
    expect(live.decision.detail).not.toMatch(/No model/);
    live.answer = async (question) =>
      question.kind === 'model' ? fault('model_unavailable', 'It is down.') : live.world.model(question);
    await live.frameAt(100.1);
    expect(await live.loop.answer(WHICH_SIDE)).toMatchObject({
      side: 'left',
      model_side: '',
      answer: expect.stringMatching(/It is down/),
    });
  });

  test('no input, old input and an inactive node each give a status', async () => {
    expect((await robot().loop.answer(WHICH_SIDE)).status).toMatch(/no_input|no_transform/);
    const live = await following();
    live.answer = never;
    const open = live.loop.answer(WHICH_SIDE);
    live.loop.setActive(false);
    expect((await open).status).toBe('cancelled');
    expect((await live.loop.answer(WHICH_SIDE)).status).toBe('cancelled');
    const stale = await following();
    stale.nowS += 10;
    expect((await stale.loop.answer(WHICH_SIDE)).status).toBe('stale_input');
  });
});

test('a frame costs nothing for questions while none is open', async () => {
  const update = vi.spyOn(QuestionDesk.prototype, 'update');
  onTestFinished(() => update.mockRestore());
  const ask = await about([BOX, BALL], { task: { target: 'red ball' } });
  expect(update).not.toHaveBeenCalled();
  expect((await ask(WHICH_SIDE)).side).toBe('left');
  expect(update).toHaveBeenCalled();
});
