// Sentences, hints, places and rules, through the engine.
import { describe, expect, test } from 'vitest';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, wall, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0);
const BALL = ball('red ball', 3.2, 1);
const decide = (...given) => new World().decide(...given);
const targetOf = ({ objects }) => objects.find(({ role }) => role === 'target')?.pose.position;

describe('a sentence', () => {
  test('is echoed beside the fields that it was read into, and followed', async () => {
    const instruction = 'Please go to the red ball, keeping the blue box on your left.';
    expect(await decide([BOX, BALL], { instruction })).toMatchObject({
      status: 'ok',
      side: 'right',
      task: { instruction, target: 'red ball', obstacle: 'blue box', side: 'right' },
    });
  });

  test.each(['go to the red ball, passing left of the blue box', 'go 1 m ahead'])(
    '"%s" gives the same goal when its echo is sent back',
    async (instruction) => {
      const first = await decide([BOX, BALL], { instruction });
      expect(await decide([BOX, BALL], first.task)).toMatchObject({ status: 'ok', goal: first.goal });
    },
  );

  test('shows a thing that is "in front of you" by its name, and finds it by its place', async () => {
    const solids = [ball('red ball', 2.5, 0.1), ball('red ball', 2.2, 1.2)];
    const decision = await decide(solids, { instruction: 'go to the red ball in front of you' });
    expect(decision).toMatchObject({ task: { target: 'red ball' }, steps: ['go to the red ball in front of you'] });
    expect(targetOf(decision).y).toBeCloseTo(0.1, 0);
    expect(await decide(solids, decision.task)).toMatchObject({ status: 'ok', goal: decision.goal });
  });

  test('takes "the other" thing for the one that is not the target', async () => {
    const solids = [ball('red ball', 2, -0.4), ball('red ball', 3.6, 0.9)];
    const instruction = 'go to the farthest red ball, passing left of the other red ball';
    const { status, objects } = await decide(solids, { instruction });
    expect([status, objects.find(({ role }) => role === 'obstacle').pose.position.x]).toEqual([
      'ok',
      expect.closeTo(2, 0),
    ]);
    expect((await decide(solids.slice(1), { instruction })).status).toBe('ambiguous');
    expect((await decide(solids, { target: 'blue box', obstacle: 'other red ball' })).status).toBe('bad_task');
  });

  test.each([
    ['end', ({ y }) => Math.abs(y - 0.2) > 0.7],
    ['middle', ({ y }) => Math.abs(y - 0.2) < 0.15],
    ['corner', ({ x, y }) => Math.abs(y - 0.2) > 0.7 && x < 2.8],
  ])('sends the robot to the %s of a thing', async (part, isThere) => {
    const bench = box('green bench', 3, 0.2, [0.4, 1.8, 0.4]);
    const { task, route } = await decide([bench], { instruction: `go to the ${part} of the green bench` });
    expect(task.target).toBe(`${part} of the green bench`);
    expect(route.poses.at(-1).pose.position).toSatisfy(isThere);
  });

  test.each(['go to the red ball', 'find the red ball'])('"%s" as the target is refused', async (target) =>
    expect(await decide([BOX, BALL], { target })).toMatchObject({
      status: 'bad_task',
      detail: expect.stringContaining('give it as the instruction'),
    }),
  );

  test.each([
    [{ instruction: 'make me a coffee' }, 'bad_task'],
    [{ instruction: 'go to the red ball', obstacle: 'blue box' }, 'bad_task'],
    [{ instruction: 'stop' }, 'idle'],
  ])('%j gives no goal', async (task, status) =>
    expect(await decide([BOX, BALL], task)).toMatchObject({ status, route: { poses: [] } }),
  );
});

describe('the parts question', () => {
  const task = { target: 'red ball', obstacle: 'blue box' };
  const byModel = { 'side.source': 'model' };

  test('shows each side of the obstacle once, and does not tell the model where the name is', async () => {
    const world = new World();
    expect(await world.decide([BOX, BALL], task, { parameters: byModel })).toMatchObject({
      model_side: 'left',
      image_side: 'left',
    });
    expect(world.model.asked.map(({ text }) => text)).toEqual(
      Array(2).fill('Is there a red ball in this picture? Answer yes or no.'),
    );
    expect(world.model.asked[0].context).not.toContain('red ball');
  });

  test('gives way to left-or-right if the profile says so', async () => {
    const world = new World();
    const parameters = { ...byModel, 'model.side_question': 'left-right' };
    expect(await world.decide([BOX, BALL], task, { parameters })).toMatchObject({ status: 'ok', model_side: 'left' });
    expect(world.model.asked.filter(({ text }) => !text.includes('to the left or to the right'))).toEqual([]);
  });
});

describe('a hint', () => {
  test.each([
    ['the side with the ball', 'left'],
    ['not over the balls', 'right'],
    ['the left side is blocked', 'right'],
    ['the side with the door', 'none'],
    ['away from the dog', 'none'],
    ['behind the walker', 'none'],
  ])('"%s" gives the side %s', async (hint, side) =>
    expect(await decide([BOX, BALL], { obstacle: 'blue box', hint })).toMatchObject({
      side,
      status: side === 'none' ? 'ambiguous' : 'ok',
    }),
  );

  test('about the front of a thing that does not move says that it has none', async () =>
    expect((await decide([BOX, BALL], { obstacle: 'blue box', hint: 'in front of the walker' })).detail).toMatch(
      /has no front/,
    ));

  test.each([
    ['behind the walker', 'left'],
    ['in front of the walker', 'right'],
  ])('"%s" takes the way that it moves from the memory', async (hint, side) => {
    const world = new World();
    const film = world.film(1.5, (t) => ({ solids: [BOX, box('walker', 5, 2 - 0.7 * t, [0.4, 0.4, 1.2])] }));
    const decisions = await world.decisions(film, { obstacle: 'blue box', hint });
    expect(decisions[0].status).toBe('ambiguous');
    expect(decisions.at(-1).side).toEqual(side);
  });
});

describe.each(['embedding', 'boxes'])('a name with a place, by the %s locator', (locator) => {
  const table = [box('green table', 3.4, -1.2, [0.7, 1, 0.4])];
  const balls = [
    ball('red ball', 2, 0.1, 0.3),
    ball('red ball', 4.2, 1.6, 0.3),
    { ...ball('red ball', 0, 0, 0.3), centre: [3.3, -1.2, 0.55] },
  ];
  const scene = [...table, box('blue box', 4.2, 1, [0.4, 0.4, 0.4]), ...balls];
  const find = (target, solids = scene) =>
    new World({ mount: { position: [0.15, 0, 1.2], pitch: 20 } }).decide(
      solids,
      { target },
      { parameters: { 'model.locator': locator } },
    );

  test.each([
    ['the nearest red ball', 0],
    ['the farthest red ball', 1],
    ['the leftmost red ball', 1],
    ['the red ball on the right', 2],
    ['the red ball in the middle', 0],
    ['the red ball next to the blue box', 1],
    ['the red ball on the green table', 2],
    ['red ball on green table', 2],
  ])('finds %s', async (target, index) =>
    expect(targetOf(await find(target)).y).toBeCloseTo(balls[index].centre[1], 0),
  );

  test('finds the one that is in another thing', async () => {
    const tray = box('blue tray', 2.2, -0.8, [0.9, 0.9, 0.12]);
    const inTray = { ...ball('red ball', 0, 0, 0.3), centre: [2.2, -0.8, 0.2] };
    const decision = await find('the red ball in the blue tray', [tray, inTray, ball('red ball', 2, 0.6, 0.3)]);
    expect(targetOf(decision).y).toBeCloseTo(-0.8, 0);
  });

  const redAt = (x, y) => ball('red ball', x, y, 0.3);
  const blueAt = (x, y) => box('blue box', x, y, [0.4, 0.4, 0.4]);
  const bench = box('green bench', 3.4, -0.2, [0.4, 1.8, 0.4]);

  // The first ball is the one that is meant, and the second fits all of the name but its place.
  test.each([
    ['between the blue boxes', [redAt(3, 0.4), redAt(3, -1.3), blueAt(3, 1.3), blueAt(3, -0.5)]],
    ['between the blue box and the green bench', [redAt(3.4, 1.2), redAt(2, -0.5), blueAt(3.4, 1.9), bench]],
    ['at the end of the green bench', [redAt(3.4, 1.2), redAt(2.7, -0.2), bench]],
    ['across from the green bench', [redAt(1.9, -0.3), redAt(3.4, 1.6), bench]],
    ['across the room', [redAt(4, 1), redAt(1.8, -0.3)]],
    ['at the end of the hall', [redAt(4.2, 0.1), redAt(4, -1.4)]],
  ])('finds the ball %s, and no other in its stead', async (place, [meant, ...others]) => {
    const { x, y } = targetOf(await find(`the red ball ${place}`, [meant, ...others]));
    expect(Math.hypot(x - meant.centre[0], y - meant.centre[1])).toBeLessThan(0.3);
    expect((await find(`the red ball ${place}`, others)).status).toBe('not_found');
  });

  describe('by a wall', () => {
    const at = (solid, z) => ({ ...solid, centre: solid.centre.with(2, z) });
    const room = [wall(3.55, 0, 0.1, 8), box('green table', 3.15, -1, [0.6, 0.9, 0.5])];
    const hanging = at(box('red box', 3.38, 0.9, [0.24, 0.4, 0.3]), 0.9);
    const onTable = at(box('red box', 3.2, -1, [0.25, 0.3, 0.3]), 0.65);
    const onFloor = box('red box', 3.2, 0.1, [0.3, 0.3, 0.3]);
    const inTheOpen = box('red box', 2, -0.5, [0.3, 0.3, 0.3]);

    test('finds the one that hangs on it', async () =>
      expect(targetOf(await find('the red box on the wall', [...room, hanging, onTable, onFloor])).y).toBeCloseTo(
        0.9,
        0,
      ));

    test('does not take one on a table or the floor to be on it', async () =>
      expect((await find('the red box on the wall', [...room, onTable, onFloor])).status).toBe('not_found'));

    test('finds the one in the corner, and none where there is one wall', async () => {
      const inCorner = box('red box', 3.2, 1.1, [0.3, 0.3, 0.3]);
      const inLine = { ...onFloor, centre: onFloor.centre.with(1, -0.2) };
      const corner = [wall(3.55, 0, 0.1, 8), wall(2, 1.55, 3, 0.1)];
      expect(targetOf(await find('the red box in the corner', [...corner, inCorner, inLine])).y).toBeCloseTo(1.1, 0);
      expect((await find('the red box in the corner', [corner[0], inCorner, inLine])).status).toBe('not_found');
    });

    test('finds the one above another thing, and the one that it is above', async () => {
      const overTable = at(box('red box', 3.38, -1, [0.24, 0.4, 0.3]), 1);
      const found = await find('the red box above the green table', [...room, hanging, overTable, onFloor]);
      expect(targetOf(found).y).toBeCloseTo(-1, 0);
      expect((await find('the red box above the green table', [...room, hanging])).status).toBe('not_found');
      expect((await find('the green table below the red box', [...room, overTable])).status).toBe('ok');
    });

    test('finds the one that stands near it, and no other', async () => {
      expect(targetOf(await find('the red box by the wall', [...room, onFloor, inTheOpen])).x).toBeCloseTo(3.2, 0);
      expect((await find('the red box by the wall', [...room, inTheOpen])).status).toBe('not_found');
    });
  });

  test('is not found if the thing that gives the place is not, and names that', async () =>
    expect(await find('the red ball next to the laptop', [balls[0]])).toMatchObject({
      status: 'not_found',
      detail: expect.stringMatching(/^No "laptop" is found/),
    }));

  test('"on the right" is not found if all of its kind are on the left', async () => {
    const onTheLeft = [ball('red ball', 2.2, 0.9, 0.3), ball('red ball', 4, 0.9, 0.3)];
    expect((await find('the red ball on the right', onTheLeft)).status).toBe('not_found');
    expect(targetOf(await find('the rightmost red ball', onTheLeft)).x).toBeCloseTo(4, 0);
  });

  test.each([[[balls[1]]], [[balls[0], balls[1]]]])(
    '"in the middle" is not found with one that stands aside, or with two (%#)',
    async (solids) => expect((await find('the red ball in the middle', solids)).status).toBe('not_found'),
  );

  test('is not found if the thing is somewhere else, and says where', async () => {
    for (const target of ['the red ball under the green table', 'the red ball on the left'])
      expect(await find(target, [...table, balls[2]])).toMatchObject({
        status: 'not_found',
        detail: expect.stringMatching(/id:\d+ is .* to the right/),
      });
  });
});

describe('standing rules', () => {
  const destination = parseDestination('5,0,base_link');
  const person = box('green person', 2, -0.1, [0.4, 0.4, 1.2]);
  const by = (rules, solids, task = { destination }, more = {}) =>
    decide(solids, task, { parameters: { 'side.rules': rules, ...more } });

  test.each(['embedding', 'boxes'])(
    'give the side of a thing that they name, and detail says so (%s)',
    async (locator) => {
      const world = new World({ encoder: scriptedEncoder((name, thing) => (thing.name.endsWith(name) ? 6 : -6)) });
      const parameters = { 'side.rules': 'keep left of trolleys; pass people on the right', 'model.locator': locator };
      expect(await world.decide([person], { destination }, { parameters })).toMatchObject({
        side: 'right',
        detail: expect.stringContaining('follows the rule "pass people on the right"'),
      });
      expect((await world.decide([{ ...person, name: 'blue box' }], { destination }, { parameters })).side).toBe(
        'left',
      );
    },
  );

  test('do not change a side that the task gives', async () =>
    expect((await by('keep right', [BOX, BALL], { target: 'red ball', obstacle: 'blue box' })).side).toBe('left'));

  test('give way if their side has no room', async () =>
    expect(await by('keep right', [person, box('wall', 3, -0.55, [7, 0.1, 2])])).toMatchObject({
      side: 'left',
      detail: expect.stringMatching(/no room.*against the rule "keep right"/),
    }));
});
