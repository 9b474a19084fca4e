// Scripted models prove the measures. No accuracy figure comes from them.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkParameters } from '../../src/io/config/parameters.ts';
import { readScene } from '../../src/evaluation/dataset.ts';
import { evaluateScene } from '../../src/evaluation/evaluate-scene.ts';
import { askAlone } from '../../src/evaluation/model-alone.ts';
import { questionsAbout } from '../../src/evaluation/questions/question-set.ts';
import { contradictionsIn, score } from '../../src/evaluation/report/scores.ts';
import { wilson } from '../../src/evaluation/report/statistics.ts';
import { writeScene } from '../../src/evaluation/synthesis.ts';
import { decode } from '../../src/core/prompts/relations.ts';
import { randomScene } from '../../src/evaluation/synthetic/scenes.ts';
import { fakeOllama, replyWith } from '../support/fake-ollama.js';
import { readJson, scratch, sidewise } from '../support/files.js';
import { say, scriptedModel } from '../../sim/scripted.ts';
import { settingsWith } from '../../sim/world.ts';

const folder = mkdtempSync(join(tmpdir(), 'sidewise-test-'));
// A camera that faces the robot, one that looks ahead at something moving, and one upside down.
const INDICES = [0, 1, 2];
let questionSets;

beforeAll(async () => {
  const tally = new Map();
  questionSets = [];
  for (const index of INDICES) {
    await writeScene(join(folder, `${index}`), 5, index);
    const scene = await readScene(join(folder, `${index}`), settingsWith());
    questionSets.push({ scene, questions: questionsAbout(scene, tally) });
  }
}, 120_000);
afterAll(() => rmSync(folder, { recursive: true }));

/** `reply(question, scene)` is what the model says alone. */
async function rowsFor(reply) {
  const results = [];
  for (const { scene, questions } of questionSets) {
    const alone = async (_, question) => say(String(reply(question, scene)));
    results.push(
      ...(await evaluateScene(
        scene,
        questions,
        { parameters: checkParameters({}), alone, profile: {}, forEngine: scriptedModel(() => scene.things) },
        () => {},
      )),
    );
  }
  return Object.fromEntries(score(results).map((row) => [row.name, row]));
}

describe('the measures', () => {
  test('a perfect model scores 100%, and the engine does with true names', async () => {
    const rows = await rowsFor(({ truth }) => truth);
    for (const { name, unit, model } of Object.values(rows)) {
      expect(model.value, name).toBeCloseTo(['error', 'share'].includes(unit) ? 0 : 1, 6);
      expect(model.unanswered, name).toBe(0);
    }
    expect(Object.keys(rows)).toEqual(
      expect.arrayContaining([
        'occlusion',
        'from the gripper',
        'after a move',
        'in 1 s, with memory',
        'swapped: before',
      ]),
    );
    for (const name of ['direction', 'from the base', 'consistent across frames', 'in 1 s']) {
      expect(rows[name].sidewise.value, name).toBe(1);
    }
    expect(rows['distance: median error'].sidewise.value).toBeLessThan(0.05);
  });

  test('"always left" scores chance, fails the controls, and contradicts itself until it is decoded', async () => {
    const rows = await rowsFor(({ words }) => (words?.includes('left') ? 'left' : (words?.[0] ?? 1)));
    for (const name of ['direction', 'from the base', 'after a move'])
      expect(Math.abs(rows[name].model.value - 0.5)).toBeLessThan(0.1);
    expect(rows['swapped: right both times'].model.value).toBe(0);
    expect(rows['mirrored: right both times'].model.value).toBe(0);
    expect(rows.contradictions.model.value).toBe(0.5);
    expect(rows['contradictions, decoded'].model.value).toBe(0);
  });

  test('a model that knows only the picture passes level 1, and fails level 2 for turned cameras', async () => {
    const rows = await rowsFor(({ subject: { kind, a, b }, truth }, { things }) => {
      const [first, second] = [a, b].map((wanted) => things.find(({ name }) => name === wanted));
      return kind !== 'side' ? truth : first.pixel[0] < second.pixel[0] ? 'left' : 'right';
    });
    expect(rows.direction.model.value).toBe(1);
    expect(rows['from the base, turned cameras'].model.value).toBeLessThan(0.2);
    expect(rows['consistent across frames'].model.value).toBeLessThan(0.1);
  });

  test('an interval is the textbook one', () =>
    expect(wilson(0.5, 100)).toEqual([expect.closeTo(0.404, 3), expect.closeTo(0.596, 3)]));
});

describe('replies', () => {
  const SIDE = {
    subject: { kind: 'picture', a: 'cup', b: 'box' },
    words: ['left', 'right'],
    variant: { style: 'steps' },
  };
  const read = (question, text) => askAlone(question, { context: '' }, async () => say(text));

  test.each([
    ['About 35 cm.', 0.35],
    ['1,5 metres', 1.5],
    ['2.', 2],
    ['Far away', undefined],
  ])('"%s" is %s m', async (text, metres) =>
    expect((await read({}, text)).answer).toEqual(metres && expect.closeTo(metres)),
  );

  test.each([
    ['The cup is left of the box. Answer: left', 'left', false],
    ['The box is left of the cup. Answer: left', 'left', true],
    ['To answer this, look left. The box is to the left of the cup.', 'right', false],
  ])('the steps "%s" give %s', async (text, answer, contradictsSteps) =>
    expect(await read(SIDE, text)).toMatchObject({ answer, contradictsSteps }),
  );
});

test('decoding leaves no contradiction, and never turns the most confident claim', async () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd', 'e');
  const claim = fc.record({
    first: name,
    second: name,
    logOdds: fc.integer({ min: -50, max: 50 }).map((tenths) => tenths / 10 + 0.05),
  });
  const claims = fc.array(
    claim.filter(({ first, second }) => first !== second),
    { minLength: 1, maxLength: 20 },
  );
  await fc.assert(
    fc.property(claims, (given) => {
      const [surest] = given.toSorted((a, b) => Math.abs(b.logOdds) - Math.abs(a.logOdds));
      expect(contradictionsIn(decode(given))).toBe(0);
      expect(decode(given)).toContain(surest);
    }),
    { seed: 1 },
  );
});

test('a seed gives the same scene again, and another seed another', () => {
  expect(randomScene(3, 0)).toEqual(randomScene(3, 0));
  expect(randomScene(3, 0).things).not.toEqual(randomScene(4, 0).things);
});

describe('the commands', () => {
  test('eval stops when the server fails, resumes, and keeps names and replies as text in its page', async () => {
    const server = await fakeOllama();
    const scene = join(scratch(), 'scene');
    const out = scratch();
    cpSync(join(folder, '0'), scene, { recursive: true });
    const labels = readJson(join(scene, 'objects.json'));
    writeFileSync(
      join(scene, 'objects.json'),
      JSON.stringify({
        ...labels,
        objects: labels.objects.slice(0, 2).map((object, i) => ({ ...object, name: `"&${i}` })),
      }),
    );
    let limit = 10;
    server.chat = (response, body, url) =>
      server.chats().length > limit
        ? response.writeHead(500).end()
        : response.end(replyWith(url, JSON.stringify(body).includes('yes or no.') ? 'No' : '<script>left</script>'));
    const run = () =>
      sidewise([
        'eval',
        scene,
        '--resume',
        '--out',
        out,
        '--model',
        'some-vlm',
        '--parallel',
        '2',
        '--set',
        `model.url=${server.url}`,
      ]);
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringMatching(/again with --resume/) });
    limit = Infinity;
    expect(await run()).toMatchObject({ code: 0, stdout: expect.stringMatching(/Level 1.*distance/s) });
    const asked = server.chats().map((body) => JSON.stringify(body));
    expect(asked.length - new Set(asked).size).toBe(1);
    const page = readFileSync(join(out, 'report.html'), 'utf8');
    expect(page).toContain('&#60;script&#62;');
    expect(page).not.toContain('<script');
    expect(page).not.toContain('"&0');
    expect(readJson(join(out, 'report.json')).sheets[0]).toMatchObject({ model: 'some-vlm', set: 'rendered' });
  });

  test('synth overwrites nothing', async () => {
    expect((await sidewise(['synth', folder])).stderr).toMatch(/not an empty folder/);
  });
});
