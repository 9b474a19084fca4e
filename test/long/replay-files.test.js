// `replay --out` and `replay --picture`. Another program, rosbags, reads the MCAP.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { recordsOf, writeMcap } from '../../sim/bags.ts';
import { ball, box, START_S, World } from '../../sim/world.ts';
import { yawPose } from '../../src/core/geometry/rigid.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { ROOT, scratch, scratchFile, sidewise } from '../support/files.js';

const SOLIDS = [box('blue box', 2, 0), ball('red ball', 3, 0.9, 0.5)];
const RECORDS = recordsOf(new World().film(0.5, (s) => ({ solids: SOLIDS, pose: yawPose([0.2 * s, 0, 0], 0) })));
const NO_LABELS = ['--set', 'memory.labels=false'];

const newBag = () => writeMcap(join(scratch(), 'in.mcap'), RECORDS);
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

async function readMcap(path) {
  const python = join(ROOT, '.deps/rosbags/bin/python');
  const options = { env: {}, maxBuffer: 1e8 };
  const { stdout } = await promisify(execFile)(python, [join(ROOT, 'test/support/read_mcap.py'), path], options);
  return Object.groupBy(linesOf(stdout), ({ topic }) => topic);
}

/** The messages hold some numbers as float32. */
const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'number' ? Math.fround(each) : each)));

test('another reader decodes all that the node would have published, and gets the decisions that were printed', async () => {
  const out = join(scratch(), 'new/why.mcap');
  const model = ['--model', 'served-vlm', '--set', `model.url=${(await fakeOllama()).url}`];
  const instruction = '绕过蓝色的箱子，走到红色的球那里';
  const run = await sidewise([
    'replay',
    await newBag(),
    '--instruction',
    instruction,
    '--json',
    '--out',
    out,
    ...model,
  ]);
  expect(run).toMatchObject({ code: 0, stderr: '' });
  const topics = await readMcap(out);
  const messagesOn = (topic) => topics[`/sidewise/${topic}`].map(({ message }) => message);

  const manual = readFileSync(join(ROOT, 'docs/interface.md'), 'utf8');
  const own = [
    'debug_image',
    'decision',
    'detections',
    'fixed_goal',
    'goal',
    'grid',
    'markers',
    'objects',
    'prompt',
    'route',
  ];
  expect(Object.keys(topics).sort()).toEqual([...own.map((name) => `/sidewise/${name}`), '/tf', '/tf_static']);
  for (const name of own)
    expect(manual).toMatch(new RegExp(`\`~/${name}\`.*\\b${topics[`/sidewise/${name}`][0].type.split('/').at(-1)}\``));

  expect(run.messages.at(-1)).toMatchObject({ status: 'ok', side: 'left', task: { instruction } });
  expect(rounded(messagesOn('decision'))).toEqual(rounded(run.messages));
  expect(messagesOn('goal').map(({ pose }) => pose)).toEqual(run.messages.map(({ vias, goal }) => vias[0] ?? goal));
  expect(messagesOn('markers')[0].markers).toContainEqual(
    expect.objectContaining({ text: 'red ball', lifetime: { sec: 2, nanosec: 0 } }),
  );
  expect(messagesOn('detections')[0].detections.map(({ results }) => results[0].hypothesis.class_id)).toContain(
    'red ball',
  );
  const [{ width, height, data }] = messagesOn('debug_image');
  expect(data.length).toBe(4 * width * height);
  expect(topics['/tf'].map(({ seconds }) => seconds)).toEqual([0, 0.1, 0.2, 0.3, 0.4].map((s) => START_S + s));
  expect(topics['/tf'][0].durability).toBe('VOLATILE');
  expect(topics['/tf_static'][0].durability).toBe('TRANSIENT_LOCAL');
});

test('with no robot, the base that was chosen is on /tf_static', async () => {
  const out = join(scratch(), 'why.mcap');
  const bag = await writeMcap(
    join(scratch(), 'in.mcap'),
    RECORDS.filter(({ topic }) => !topic.startsWith('/tf')),
  );
  await sidewise(['replay', bag, '--out', out, '--set', 'frames.base=auto', ...NO_LABELS]);
  const topics = await readMcap(out);
  expect(topics['/tf_static'][0].message.transforms).toMatchObject([
    { header: { frame_id: 'optical' }, child_frame_id: topics['/sidewise/decision'][0].message.header.frame_id },
  ]);
});

test.each(['gif', 'webp'])('a replay replaces its own MCAP and its own %s', async (format) => {
  const [out, picture] = ['why.mcap', `why.${format}`].map((name) => join(scratch(), name));
  const bag = await newBag();
  async function write(target) {
    const words = ['replay', bag, '--target', target, '--out', out, '--picture', picture, ...NO_LABELS];
    expect(await sidewise(words)).toMatchObject({ code: 0, stderr: '' });
    expect(await sharp(picture).metadata()).toMatchObject({ format, height: 556, delay: expect.any(Array) });
    return [out, picture].map((path) => readFileSync(path));
  }
  const [first, second] = [await write('id:1'), await write('id:2')];
  expect(first.map((bytes, i) => bytes.equals(second[i]))).toEqual([false, false]);
});

test('neither the recording nor another program’s animation is replaced', async () => {
  const bag = await newBag();
  const blank = { width: 8, height: 8, channels: 3, background: 'red' };
  const gif = scratchFile('mine.gif', await sharp({ create: blank }).gif().toBuffer());
  for (const [flag, path] of Object.entries({ '--out': bag, '--picture': gif })) {
    const before = readFileSync(path);
    expect((await sidewise(['replay', bag, flag, path])).stderr).toMatch(/already exists/);
    expect(readFileSync(path).equals(before)).toBe(true);
  }
});

test.each([
  ['--out', 'why.db3', /does not end in \.mcap/],
  ['--picture', 'why.png', /neither \.gif nor \.webp/],
  ['--picture', 'in.mcap/why.gif', /Cannot write .* give --picture a file in a writable folder/],
])('%s %s is refused before the replay', async (flag, name, message) => {
  const bag = await newBag();
  const path = join(bag, '..', name);
  const run = await sidewise(['replay', bag, '--objects', flag, path, ...NO_LABELS]);
  expect(run).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(existsSync(path)).toBe(false);
});
