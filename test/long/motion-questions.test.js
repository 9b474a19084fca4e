// Questions that only the memory can answer. The models here are scripted, and prove the measure.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fakeOllama, questionIn, replyWith } from '../support/fake-ollama.js';
import { readJson, scratch, sidewise } from '../support/files.js';

const folder = mkdtempSync(join(tmpdir(), 'sidewise-test-'));
const scenes = join(folder, 'scenes');
const MEASURES = ['motion, no memory', 'motion, with memory', 'motion, wrong memory'];

beforeAll(() => sidewise(['synth', scenes, '--motion', '--count', '4', '--seed', '7']), 120_000);
afterAll(() => rmSync(folder, { recursive: true }));

/** The mover ends on the side that it moves to. */
function readBlock(text) {
  const [, mover, way] = /^(.*?): .*moving (left|right)/m.exec(text) ?? [];
  if (!mover) return 'Left';
  return text.includes(`will the ${mover} be`) === (way === 'left') ? 'Left' : 'Right';
}

/** For any number of movers: compares the bearings of the last places in the two things' lines. */
function readForecast(text) {
  const [, ...names] = /will the (.*) be to the left or to the right of the (.*)\?/.exec(text);
  const [first, second] = names.map((name) => {
    const line = text.split('\n').find((one) => one.startsWith(`${name}: `));
    const [, ahead, across, side] = [...line.matchAll(/([\d.]+) ahead, ([\d.]+) (left|right)/g)].at(-1);
    return (side === 'left' ? across : -across) / ahead;
  });
  return first > second ? 'Left' : 'Right';
}

async function evaluated(out, listed) {
  const server = await fakeOllama({ listed });
  server.chat = (response, body, url) => response.end(replyWith(url, readBlock(questionIn(body).text)));
  const served = ['--model', 'served-vlm', '--set', 'model.api=chat-completions', '--set', `model.url=${server.url}`];
  const measures = MEASURES.flatMap((measure) => ['--measure', measure]);
  const run = () => sidewise(['eval', scenes, '--alone', '--json', '--out', out, ...measures, ...served]);
  return { server, run };
}

test('the two scenes of a pair have one picture and opposite motions', () => {
  const [first, second] = ['0000', '0001'].map((name) => ({
    picture: readFileSync(join(scenes, name, 'color.png')),
    velocity: readJson(join(scenes, name, 'objects.json')).objects[0].velocity_mps,
  }));
  expect(first.picture.equals(second.picture)).toBe(true);
  expect(Math.hypot(...first.velocity)).toBeGreaterThan(0.1);
  expect(second.velocity).toEqual(first.velocity.map((value) => expect.closeTo(-value)));
});

test("a model that reads the tracker's block is always right, and right by half without it", async () => {
  const { server, run } = await evaluated(scratch());
  const [{ rows }] = (await run()).messages;
  expect(rows.map(({ name }) => name)).toEqual(MEASURES);
  const [noMemory, withMemory, wrongMemory] = rows.map(({ model }) => model.value);
  expect(noMemory).toBe(0.5);
  expect(withMemory).toBe(1);
  expect(wrongMemory).toBeLessThan(1);
  // A wrong block that named other things would be no test.
  for (const { text } of server.chats().map(questionIn))
    if (text.includes('\n')) expect(text).toContain(`\n${/will the (.*) be/.exec(text)[1]}: `);
});

test('a resumed run asks nothing again, unless the server has another revision of the model', async () => {
  const listed = { sidewise_revision: 'first' };
  const { server, run } = await evaluated(scratch(), listed);
  const counts = [];
  for (const revision of ['first', 'first', 'second']) {
    listed.sidewise_revision = revision;
    await run();
    counts.push(server.chats().length);
  }
  expect(counts).toEqual([counts[0], counts[0], 2 * counts[0]]);
});

test('the from-base question is refused for a model that takes no pose, before anything is asked', async () => {
  const server = await fakeOllama();
  const flags = ['--out', scratch(), '--measure', 'own side, from-base', '--set', `model.url=${server.url}`];
  const { code, stderr } = await sidewise(['eval', scenes, ...flags]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/takes no camera pose/);
  expect(server.chats()).toEqual([]);
});

test('training data has opposite answers for one picture, each as its memory block says', async () => {
  const out = join(scratch(), 'data');
  await sidewise(['synth', out, '--export', scenes, '--measure', 'motion, with memory', '--movers', '8']);
  const examples = readFileSync(join(out, 'train.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ measure }) => measure === 'motion, with memory')
    .map(({ messages: [asked, said], images }) => ({
      text: asked.content[1].text,
      answer: said.content[0].text,
      picture: readFileSync(join(out, images[0]), 'base64'),
    }));
  expect(examples.length).toBeGreaterThanOrEqual(24);
  expect(examples.map(({ answer }) => answer)).toEqual(examples.map(({ text }) => readForecast(text)));
  for (const alike of Map.groupBy(examples, ({ text, picture }) => picture + text.split('\n').at(-1)).values())
    expect(alike.filter(({ answer }) => answer === 'Left')).toHaveLength(alike.length / 2);
});
