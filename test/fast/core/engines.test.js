// What one engine has learnt stays with it, and follows its options.
import { describe, expect, test } from 'vitest';
import { picturesIn } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, taskWith, wall, World } from '../../../sim/world.ts';
import { Engine } from '../../../src/core/engine.ts';
import { perceive } from '../../../src/core/perception/depth/observe.ts';
import { readRequest } from '../../../src/core/tasks/request.ts';
import { settle, withSideQuestion } from '../../../src/runtime/answer.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3.6, 0.9, 0.5)];
const TASK = taskWith({ target: 'red ball', obstacle: 'blue box' });
const BY_MODEL = { 'side.source': 'model' };

async function frameOf(world, solids) {
  const [{ engine }] = await Array.fromAsync(world.replay([world.shoot(START_S, solids)], {}));
  return engine.world.frame;
}

function see(engine, frame, settings) {
  engine.step({ kind: 'seen', atNs: frame.stampNs, frame, observation: perceive(frame, settings) });
  return engine;
}

/** A model that takes `word` for the side of the ball. */
function modelThatSays(word) {
  const sideWord = ({ text, picture }) =>
    (text.includes('Is the red ball') !== picture.mirror) === (word === 'left') ? 'left' : 'right';
  const world = new World({ sideWord });
  world.shoot(START_S, SCENE);
  return world.model;
}

async function sideBy(engine, model) {
  const atNs = engine.world.frame.stampNs;
  return (await settle(engine, engine.step({ kind: 'task', atNs, task: TASK }), model, atNs)).decision.model_side;
}

test('two engines that are shown one frame each ask their own model', async () => {
  const frame = await frameOf(new World(), SCENE);
  const settings = settingsWith(BY_MODEL);
  const sides = [];
  for (const word of ['left', 'right'])
    sides.push(await sideBy(see(new Engine(settings), frame, settings), modelThatSays(word)));
  expect(sides).toEqual(['left', 'right']);
});

test('an engine asks about a frame once, and again when the model changes', async () => {
  const frame = await frameOf(new World(), SCENE);
  const settings = settingsWith(BY_MODEL);
  const engine = see(new Engine(settings), frame, settings);
  const unasked = modelThatSays('right');
  expect(await sideBy(engine, modelThatSays('left'))).toBe('left');
  expect(await sideBy(engine, unasked)).toBe('left');
  expect(picturesIn(unasked.asked)).toBe(0);
  engine.step({ kind: 'options', atNs: frame.stampNs, options: settingsWith({ ...BY_MODEL, 'model.name': 'other' }) });
  expect(await sideBy(engine, modelThatSays('right'))).toBe('right');
});

describe('a task that has its things', () => {
  const GIVEN = { ...TASK, side: 'left' };
  async function onItsWay() {
    const frame = await frameOf(new World(), SCENE);
    const settings = settingsWith();
    const engine = see(new Engine(settings), frame, settings);
    const atNs = frame.stampNs;
    await settle(engine, engine.step({ kind: 'task', atNs, task: GIVEN }), modelThatSays('left'), atNs);
    see(engine, { ...frame, stampNs: atNs + 1n }, settings);
    return { statusAfter: (event) => engine.step({ ...event, atNs: atNs + 1n }).decision.status, settings };
  }

  test('keeps its goal when the model has loaded, and tells its side question', async () => {
    const { statusAfter, settings } = await onItsWay();
    expect(statusAfter({ kind: 'options', options: withSideQuestion(settings, 'from-base') })).toBe('ok');
  });

  test.each([
    ['keeps them when it is renewed', true, 'ok'],
    ['looks for them again when it is sent again', false, 'thinking'],
  ])('%s', async (_, isRenewal, status) => {
    const { statusAfter, settings } = await onItsWay();
    expect(statusAfter({ kind: 'request', request: { ...readRequest(GIVEN, settings), isRenewal } })).toBe(status);
  });
});

test.each([
  [1, 0.1],
  [0.1, 1],
])('after robot.radius goes from %s to %s, a wall has cells of the new size', async (...radii) => {
  const frame = await frameOf(new World(), [wall(2, 0, 0.1, 4)]);
  const [before, after] = radii.map((radius) => settingsWith({ 'robot.radius': radius }));
  const engine = see(new Engine(before), frame, before);
  engine.step({ kind: 'options', atNs: frame.stampNs, options: after });
  see(engine, { ...frame, stampNs: frame.stampNs + 1n }, after);
  const ratio = engine.world.occupied.length / see(new Engine(after), frame, after).world.occupied.length;
  expect(ratio).toBeCloseTo(1, 1);
});

test('a change of robot.radius forgets no wall that is out of view', async () => {
  const [before, after] = [0.25, 0.3].map((radius) => settingsWith({ 'robot.radius': radius }));
  const frame = await frameOf(new World(), [wall(2, 0, 0.1, 4)]);
  const behind = await frameOf(new World({ mount: { position: [0, 0, 0.7], pitch: 15, yaw: 180 } }), []);
  const engine = see(new Engine(before), frame, before);
  engine.step({ kind: 'options', atNs: frame.stampNs, options: after });
  see(engine, { ...behind, stampNs: frame.stampNs + 1n }, after);
  expect(engine.world.occupied.filter(([x]) => Math.abs(x - 2) < 0.1).length).toBeGreaterThan(30);
});
