// Every example on the manual's page on tasks is read from that page, and run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ball, box, settingsWith, START_S, taskWith, World } from '../../../sim/world.ts';
import { Engine } from '../../../src/core/engine.ts';
import { readHint, readRules, readUtterance } from '../../../src/core/language/index.ts';
import { readPlaces } from '../../../src/core/language/named-places.ts';
import { ROOT } from '../../support/files.js';

const PAGE = readFileSync(join(ROOT, 'docs/tasks.md'), 'utf8');
const [, PLACES] = /^map\.places: "(.*)"$/m.exec(PAGE);
const [, RULES] = /^side\.rules: (.*)$/m.exec(PAGE);
const OPTIONS = settingsWith({ 'map.places': PLACES });

function rowsUnder(heading) {
  const [, , ...rows] = PAGE.slice(PAGE.indexOf(`| ${heading} |`))
    .split('\n\n')[0]
    .split('\n');
  return rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

const decide = (fields, options = OPTIONS) =>
  new Engine(options).step({ kind: 'task', atNs: 0n, task: taskWith(fields) }).decision;

test.each([
  ...rowsUnder('Sentence').map((row) => [...row, 'mobile']),
  ...rowsUnder('For an arm').map((row) => [...row, 'arm']),
])('"%s" is read as "%s"', (instruction, steps, kind) =>
  expect(decide({ instruction }, settingsWith({ 'robot.kind': kind })).steps).toEqual(steps.split('; ')),
);

/** The ball is 3 m ahead, and rolls to the left from 0.2 m to 0.96 m. The box is 2 m ahead. */
const ANSWERS = {
  'Which side of the box is the ball on?': { side: 'left' },
  'From the camera, is the ball left of the box?': { side: 'left', answer: expect.stringMatching(/^Yes/) },
  '球在箱子的哪一边？': { side: 'left' },
  'How far is the ball from the box?': { distance: expect.closeTo(1.7, 0.3) },
  'Where is the ball?': { side: 'left', distance: expect.closeTo(3.15, 0.3) },
  'How many balls are there?': { objects: [expect.anything()] },
  'Which way is the ball moving?': { side: 'left' },
  'Where will the ball be in 2 seconds?': { side: 'left', distance: expect.closeTo(3.5, 0.3) },
};

test('each question is answered', async () => {
  const world = new World();
  const shots = world.film(2, (t) => ({ solids: [box('box', 2, -0.4), ball('ball', 3, 0.2 + 0.4 * t)] }));
  const { answerTo } = (await Array.fromAsync(world.replay(shots, {}, { taskFromS: START_S }))).at(-1);
  const questions = rowsUnder('Question').map(([question]) => question);
  expect(questions).toEqual(Object.keys(ANSWERS));
  for (const question of questions)
    expect(await answerTo(question), question).toMatchObject({ status: 'ok', ...ANSWERS[question] });
});

const said = (shape) => (text) => expect(readUtterance(text, OPTIONS)).toMatchObject(shape);
const decided = (field, shape, others) => (text) => expect(decide({ ...others, [field]: text })).toMatchObject(shape);
const hinted = (shape) => (text) => expect(readHint(text, 'box')).toMatchObject(shape);
const strict = (word) => expect(readRules(`${word} pass people on the left`)).toMatchObject([{ isStrict: true }]);
const REFUSED = { status: 'bad_task' };

const QUOTED = {
  'pass the chair on the left': decided('instruction', { task: { obstacle: 'chair', side: 'left' } }),
  'Go past the rack on the right': said({
    commands: [{ fields: { obstacle: 'rack', side: 'right' }, otherwise: { obstacle: 'rack on the right' } }],
  }),
  'turn left': decided('instruction', { steps: ['turn left 90 degrees'] }),
  'back up': decided('instruction', { steps: ['go 0.5 m back'] }),
  'move forward a bit': decided('instruction', { steps: ['go 0.3 m ahead'] }),
  'go forward, then turn left to the sink': said({
    commands: [{ kind: 'abreast', name: 'sink', side: 'left' }, { kind: 'turn' }, expect.anything()],
  }),
  wait: said({ kind: 'wait' }),
  continue: said({ kind: 'continue' }),
  'thank you': said({ kind: 'remark' }),
  Stop: said({ kind: 'stop' }),
  'not that one': said(REFUSED),
  'go slowly to the door': said(REFUSED),
  [PLACES]: (text) => expect([...readPlaces(text).keys()]).toEqual(['kitchen', 'dock']),
  'go to the kitchen, keeping right of people': decided('instruction', {
    task: { obstacle: '', destination: { pose: { position: { x: 4, y: 2.5 } } } },
    steps: [expect.stringContaining('keeping right of people')],
  }),
  'third chair from the left': decided('target', { status: 'no_input', step: 1 }),
  'biggest box': decided('target', REFUSED),
  always: strict,
  never: strict,
  'keep left': hinted({ kind: 'side', side: 'left' }),
  'the right side is blocked': hinted({ kind: 'side', side: 'left' }),
  'the side with the door': hinted({ kind: 'thing', name: 'door', isWanted: true }),
  'away from the people': hinted({ kind: 'thing', isWanted: false }),
  'behind the person': hinted({ kind: 'mover', name: 'person', isBehind: true }),
  'away from the nearest door': decided('hint', REFUSED, { obstacle: 'box' }),
};

test.each([...new Set(PAGE.matchAll(/"([^"]+)"/g).map(([, text]) => text))])('"%s" does what the page says', (text) =>
  QUOTED[text](text),
);

test('the standing rules are read', () =>
  expect(readRules(RULES)).toMatchObject([
    { name: 'person', side: 'right' },
    { name: 'trolley', side: 'left' },
    { side: 'right' },
  ]));
