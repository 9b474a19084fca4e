// `replay` and `doctor` with a detector's topic in the bag.
import { join } from 'node:path';
import { MessageReader } from '@foxglove/rosmsg2-serialization';
import { expect, test } from 'vitest';
import { openBag } from '../../../src/io/bag/bag.ts';
import { definitionsOf } from '../../../src/io/bag/definitions.ts';
import { DETECTIONS_3D } from '../../../src/ros/outputs/detections.ts';
import { recordsOf, writeMcap, writeSqlite } from '../../../sim/bags.ts';
import { trueBoxes, withDetector } from '../../../sim/detector.ts';
import { ball, box, World } from '../../../sim/world.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { scratch, sidewise } from '../../support/files.js';

const FILM = [...new World().film(0.8, () => ({ solids: [box('blue box', 2, -0.6), ball('red ball', 3, 0.9)] }))];
const renamed = (record) => ({ ...record, topic: record.topic.replace('/detections', '/yolo/boxes') });
const recordsWith = (habits) => recordsOf(withDetector(FILM, habits)).map(renamed);
const mcapOf = (records) => writeMcap(join(scratch(), 'a.mcap'), records);
const USE = ['--set', 'model.locator=detections', '--set', 'model.encoder=/no/encoder', '--json'];

test.each([
  ['a.mcap', writeMcap],
  ['a.db3', writeSqlite],
])('replay finds a name with the detections in %s', async (name, write) => {
  const bag = await write(join(scratch(), name), recordsWith({ lateBy: 2, every: 2 }));
  const { code, messages } = await sidewise(['replay', bag, '--target', 'red ball', ...USE]);
  expect(code).toBe(0);
  expect(messages.at(-1)).toMatchObject({
    status: 'ok',
    objects: [{ role: 'target', pose: { position: { x: expect.closeTo(3, 0), y: expect.closeTo(0.9, 0.5) } } }],
  });
});

test('replay --out gives the tracks as detections too', async () => {
  const out = join(scratch(), 'out.mcap');
  await sidewise(['replay', await mcapOf(recordsWith()), '--target', 'ball', '--out', out, ...USE]);
  const bag = await openBag(out, expect.unreachable);
  const records = await Array.fromAsync(bag.read(new Set(['/sidewise/detections']))).finally(() => bag.close());
  const { detections } = new MessageReader(definitionsOf(DETECTIONS_3D)).readMessage(records.at(-1).data);
  expect(detections.map(({ results }) => results[0].hypothesis.class_id).sort()).toEqual(['ball', 'box']);
});

test('replay refuses a bag with no detections', async () => {
  const { code, stderr } = await sidewise(['replay', await mcapOf(recordsOf(FILM)), '--target', 'ball', ...USE]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('The bag has no Detection2DArray')]);
});

const halved = (shot) => trueBoxes(shot).map((one) => ({ ...one, box: one.box.map((px) => px / 2) }));
const numbered = (shot) => trueBoxes(shot).map(({ box }) => ({ box, classes: { 3: 0.9 } }));

test.each([
  [
    'ok',
    { lateBy: 2, every: 2 },
    '/yolo/boxes: boxes for 3 of 8 images, 0.2 s behind the camera. It finds: box, ball.',
  ],
  ['warning', { detect: halved }, 'set detections.size'],
  ['error', { detect: numbered }, 'set detections.classes'],
])('doctor gives %s for a detector, and does not look for the encoder', async (level, habits, text) => {
  const server = ['--set', `model.url=${(await fakeOllama()).url}`];
  const bag = await mcapOf(recordsWith(habits));
  const { messages } = await sidewise(['doctor', bag, '--detections', 'yolo/boxes', '--json', ...server]);
  expect(messages).toContainEqual({ level, check: 'detections', text: expect.stringContaining(text) });
  expect(messages.map(({ check }) => check)).not.toContain('encoder');
  expect(messages.at(-1).text).toContain('detections:=/yolo/boxes');
});
