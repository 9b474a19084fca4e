// A replay answers only what was asked.
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { toNs } from '../../../src/core/geometry/time.ts';
import { openOracle } from '../../../src/runtime/answer.ts';
import { readReplies, record, recordSearch } from '../../../src/runtime/recording.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { scratch } from '../../support/files.js';
import { say } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, World } from '../../../sim/world.ts';

const grey = (level) =>
  sharp({ create: { width: 32, height: 32, channels: 3, background: { r: level, g: level, b: level } } })
    .jpeg()
    .toBuffer();
const cameraAt = (x, rotation = [0, 0, 0, 1]) => ({ base_from_optical: { translation: [x, 0, 1], rotation } });

const BALL = 'ball: 2.1 ahead, 0.4 left; 2 s ago 2.1 ahead, 0.6 right; moving left at 0.5 m/s';
const BOX = 'box: 1.5 ahead, 0.0 left; still';
const CART = 'cart: not in view; 3 s ago 2.0 ahead, 1.0 left';
const MEMORY = [BALL, BOX, CART, 'object 3: 2.5 ahead, 0.8 right; still'].join('\n');
const changed = (from, to) => ({ context: MEMORY.replace(from, to) });

async function isAnswered({ level = 100, seconds = 50, ...changes }) {
  const folder = scratch();
  const asked = { context: MEMORY, text: 'Left?', picture: await grey(100), maxTokens: 1, camera: cameraAt(0) };
  await record(folder, 'any', asked, toNs(50), say('Yes'), { camera: asked.camera, schema: null });
  const replies = await readReplies(folder, (text) => expect.fail(text));
  const prompt = { ...asked, picture: await grey(level), ...changes };
  return (await replies.answer(prompt, toNs(seconds))) !== undefined;
}

test.each([
  ['nothing differs but the time', { seconds: 3650 }],
  ['the frame is a moment later', { level: 104, seconds: 50.3, camera: cameraAt(0.01) }],
  ['a place is rounded the other way', changed('0.0 left', '0.1 right')],
  ['a path was sampled at another moment', changed('2 s ago 2.1 ahead, 0.6 right', '1.2 s ago 2.1 ahead, 0.2 right')],
  ['a thing has an everyday label', changed('object 3', 'object 3 (office chair)')],
  ['a thing has another id', changed('object 3', 'object 4')],
  ['a still thing has been seen less often', changed('still', 'speed not known yet')],
  ['one more still thing with no name is listed', changed(BOX, `${BOX}\nobject 7: 3.0 ahead, 1.0 left; still`)],
])('a recorded reply is used if %s', async (_, changes) => expect(await isAnswered(changes)).toBe(true));

test.each([
  ['a thing moves the other way', changed('moving left', 'moving right')],
  ['a thing moves much faster', changed('0.5 m/s', '1.5 m/s')],
  ['a thing came from elsewhere', changed('0.6 right', '1.4 left')],
  ['a thing is on the other side', changed('0.4 left', '0.4 right')],
  ['a thing is farther away', changed('1.5 ahead', '2.5 ahead')],
  ['a lost thing was elsewhere', changed('3 s ago 2.0 ahead, 1.0 left', '4 s ago 2.0 ahead, 1.0 right')],
  ['a thing with no name is elsewhere', changed('0.8 right', '0.8 left')],
  ['a thing has another name', changed('box', 'dog')],
  ['a thing is missing', changed(`\n${BOX}`, '')],
  ['something else moves', changed(BOX, `${BOX}\nobject 7: 3.0 ahead, 1.0 left; moving closer at 1.0 m/s`)],
  ['the memory differs a little, an hour later', { ...changed('0.0 left', '0.1 right'), seconds: 3650 }],
  ['the camera is elsewhere', { camera: cameraAt(0.5) }],
  ['the camera is turned, in a similar picture', { level: 104, camera: cameraAt(0, [0, 0, 1, 0]) }],
  ['the reply must fit a schema', { schema: { type: 'array' } }],
  ['the picture is another', { level: 200 }],
])('no recorded reply is used if %s', async (_, changes) => expect(await isAnswered(changes)).toBe(false));

test('a run that skipped frames, as a node does, replays from all the frames', async () => {
  const folder = scratch();
  const world = new World();
  const solidsAt = (t) => [box('blue box', 2, 0), ball('red ball', 3, 1.4 - 0.3 * t)];
  const shots = [...world.film(3, (t) => ({ solids: solidsAt(t) }))];
  async function lastDecision(frames, parameters) {
    const settings = settingsWith(parameters);
    const { answer, close } = openOracle(settings.model, undefined, (text) => expect.fail(text));
    onTestFinished(close);
    const task = { target: 'red ball', obstacle: 'blue box' };
    const options = { answer, taskFromS: START_S + 2.1 };
    return (await world.decisions(frames, task, options)).at(-1);
  }
  const everyThird = shots.filter((_, i) => i % 3 === 0);
  const recorded = await lastDecision(everyThird, { 'model.url': (await fakeOllama()).url, 'model.record': folder });
  expect(recorded).toMatchObject({ status: 'ok', image_side: expect.stringMatching(/./) });
  const { status, side, image_side } = recorded;
  expect(await lastDecision(shots, { 'model.replies': folder })).toMatchObject({ status, side, image_side });
});

test('a search comes back with the things that it showed, and their embeddings', async () => {
  const folder = scratch();
  const image = { width: 4, height: 4, data: new Uint8Array(48) };
  const question = {
    name: '',
    frameStampNs: 0n,
    frame: { image, turnRad: 0, depth: { columns: 4, rows: 4, stride: 1 } },
  };
  const thing = { cells: Int32Array.of(1, 2, 6), label: 'chair', score: 1.5, embedding: Float32Array.of(0.6, -0.8) };
  await recordSearch(folder, 'any', question, { regions: [], things: [thing], nameEmbedding: Float32Array.of(-1, 0) });
  const { things, nameEmbedding } = await (await readReplies(folder, (text) => expect.fail(text))).search(question);
  expect(things).toMatchObject([{ cells: thing.cells, label: 'chair', score: 1.5 }]);
  expect([...things[0].embedding]).toEqual([expect.closeTo(0.6, 4), expect.closeTo(-0.8, 4)]);
  expect([...nameEmbedding]).toEqual([-1, 0]);
});
