// What a Decision says about its own side, goal and labels.
import { describe, expect, test } from 'vitest';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, START_S, wall, World } from '../../../sim/world.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';

const BOX = box('blue box', 2, 0, [0.5, 0.5, 0.3]);
const BALL = ball('red ball', 3.5, 1.2);
const DOG = box('green dog', 3.5, -1.2, [0.5, 0.3, 0.5]);
const OBSTACLE = { obstacle: 'blue box' };
const PAIR = { ...OBSTACLE, target: 'red ball' };
const ONWARDS = { destination: parseDestination('4,0,odom') };

describe('side_reason', () => {
  test.each([
    ['task', 'right', { ...PAIR, side: 'right' }, {}],
    ['hint', 'right', { ...OBSTACLE, hint: 'keep right' }, {}],
    ['avoid', 'left', { ...OBSTACLE, avoid: 'green dog' }, {}],
    ['rule', 'right', ONWARDS, { 'side.rules': 'keep right' }],
    ['rule', 'right', PAIR, { 'side.rules': 'always keep right' }],
    ['depth', 'left', PAIR, { 'side.rules': 'keep right' }],
    ['depth', 'left', PAIR, {}],
    ['model', 'left', PAIR, { 'side.source': 'model' }],
    ['', 'none', { target: 'red ball' }, {}],
  ])('is "%s", with the side %s, for %j and %j', async (side_reason, side, task, parameters) =>
    expect(await new World().decide([BOX, BALL, DOG], task, { parameters })).toMatchObject({
      status: 'ok',
      side,
      side_reason,
    }),
  );

  test('is the model for a target in line with the obstacle', async () => {
    const inLine = [BOX, ball('red ball', 4, -0.06, 0.5)];
    expect(await new World().decide(inLine, PAIR)).toMatchObject({ side: 'right', side_reason: 'model' });
  });

  test.each([
    ['nothing else says', OBSTACLE, {}],
    ['the side of a rule has none', ONWARDS, { 'side.rules': 'keep left' }],
  ])('is the room, for as long as the side is kept, if %s', async (_, task, parameters) => {
    const world = new World();
    const film = world.film(0.5, () => ({ solids: [BOX, wall(3, 0.6, 9, 0.1)] }));
    for (const decision of await world.decisions(film, task, { parameters }))
      expect(decision).toMatchObject({ status: 'ok', side: 'right', side_reason: 'room' });
  });
});

describe('is_final', () => {
  test('is true for a goal at the target', async () =>
    expect(await new World().decide([BOX, BALL], PAIR)).toMatchObject({ status: 'ok', is_final: true }));

  test('is false while the robot looks round', async () => {
    const decision = await new World().decide([BOX], PAIR, { parameters: { 'search.enabled': true } });
    expect(decision).toMatchObject({ status: 'ok', is_final: false });
  });

  test('is false while the target is beyond the range of depth', async () => {
    const decision = await new World().decide([BOX, BALL], PAIR, { parameters: { 'depth.max_range': 2.8 } });
    expect(decision).toMatchObject({ status: 'ok', side: 'left', side_reason: 'model', is_final: false });
  });
});

describe('label_confidence', () => {
  const confidencesOf = ({ objects }) => Object.fromEntries(objects.map((one) => [one.label, one.label_confidence]));

  test('is the probability that the encoder gives to each name, and 0 for a thing with none', async () => {
    const scores = { 'red ball': 2, 'blue box': 3 };
    const world = new World({ encoder: scriptedEncoder((name, thing) => (thing.name === name ? scores[name] : -6)) });
    const [{ engine, capture }] = await Array.fromAsync(world.replay([world.shoot(START_S, [BOX, BALL, DOG])], PAIR));
    expect(confidencesOf(engine.objects(capture.stampNs))).toEqual({
      'red ball': expect.closeTo(0.881, 3),
      // It is in the way, as an obstacle is expected to be, which adds 1.
      'blue box': expect.closeTo(0.982, 3),
      '': 0,
    });
  });

  test('rises for a doubtful name that the VLM confirms, but stays doubtful', async () => {
    const decision = await new World({ encoder: scriptedEncoder(() => 0) }).decide([BALL], { target: 'red ball' });
    expect(confidencesOf(decision)).toEqual({ 'red ball': expect.closeTo(0.789, 3) });
  });

  test('is NaN for a drawn box, which comes with no probability', async () => {
    const decision = await new World().decide([BOX, BALL], PAIR, { parameters: { 'model.locator': 'boxes' } });
    expect(confidencesOf(decision)).toEqual({ 'red ball': NaN, 'blue box': NaN });
  });
});
