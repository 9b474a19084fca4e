// A name that is on the wrong thing does not stay there.
import { expect, test } from 'vitest';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { settle } from '../../../src/runtime/answer.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, taskWith, World } from '../../../sim/world.ts';

const targetOf = ({ objects }) => objects.find(({ role }) => role === 'target')?.pose.position;

test.each([
  ['by its place', 'red ball on the left', 'red ball'],
  ['by its kind', 'red ball', 'red melon'],
])(
  'a thing that was named %s, and has gone, leaves no name to a look-alike elsewhere',
  async (_, target, lookAlike) => {
    const world = new World();
    const others = target === 'red ball' ? [] : [ball('red ball', 3.5, -0.8)];
    const comesAndGoes = (t) => (t < 1 ? [ball('red ball', 3.5, 1)] : t < 2 ? [] : [ball(lookAlike, 3.5, -1.9)]);
    const film = world.film(3, (t) => ({ solids: [...others, ...comesAndGoes(t)] }));
    const decisions = await world.decisions(film, { target });
    expect(targetOf(decisions[0]).y).toBeCloseTo(1, 0);
    expect(decisions.at(-1).status).toBe('not_found');
  },
);

/** The encoder takes the melon for the ball in the first frame only. `then` is sent after one more second. */
async function afterMistake(then, { scene = [ball('red ball', 3, -1)], turnRad = 0 } = {}) {
  let isMistaken = true;
  const encoder = scriptedEncoder((name, thing) => (thing.name === (isMistaken ? 'red melon' : name) ? 6 : -6));
  const world = new World({ encoder });
  const film = world.film(1, (t) => ({
    solids: [ball('red melon', 3, 1), ...scene],
    pose: yawPose([0, 0, 0], turnRad * t),
  }));
  const { engine, decision } = (await Array.fromAsync(world.replay(film, { target: 'red ball' }))).at(-1);
  expect(decision.objects.find(({ role }) => role === 'target').id).toBe(1);
  isMistaken = false;
  const atNs = toNs(START_S + 1);
  return (await settle(engine, engine.step({ ...then, atNs }), world.model, atNs)).decision;
}

const NEW_TASK = { kind: 'task', task: taskWith({ target: 'red ball' }) };
const NEW_MODEL = { kind: 'options', options: settingsWith({ 'model.encoder': 'another/encoder' }) };

test.each([
  ['a new task', NEW_TASK],
  ['a new encoder', NEW_MODEL],
])('%s looks for the name again', async (_, then) => expect(targetOf(await afterMistake(then)).y).toBeCloseTo(-1, 0));

test('a new task takes the name from a thing in full view that no longer fits it', async () =>
  expect((await afterMistake(NEW_TASK, { scene: [] })).status).toBe('not_found'));

test('a new task still knows a named thing that is out of view', async () =>
  expect((await afterMistake(NEW_TASK, { scene: [box('blue box', 1, -3)], turnRad: -1.5 })).status).toBe('ok'));
