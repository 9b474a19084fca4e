import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { fakeOllama } from '../../support/fake-ollama.js';
import { depthPng, frameFolder, ROOT, scratch, scratchFile, sidewise } from '../../support/files.js';
import { ball, box } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
const TASK = ['--target', 'red ball', '--obstacle', 'blue box'];

async function ask(folder, ...words) {
  return sidewise(['ask', folder, '--set', `model.url=${(await fakeOllama()).url}`, ...words]);
}

const fieldsOf = (message, kind = 'msg') =>
  [...readFileSync(join(ROOT, kind, `${message}.${kind}`), 'utf8').matchAll(/^[\w/[\]]+ ([a-z_]+)/gm)].map(
    ([, name]) => name,
  );

test('--json has exactly the fields of the messages, and NaN is null', async () => {
  const {
    code,
    messages: [decision],
  } = await ask(await frameFolder(SCENE), ...TASK, '--json');
  expect(code).toBe(0);
  expect(decision.status).toBe('ok');
  expect(decision.confidence).toBeNull();
  expect(Object.keys(decision)).toEqual(fieldsOf('Decision'));
  expect(Object.keys(decision.task)).toEqual(fieldsOf('Task'));
  expect(Object.keys(decision.objects[0])).toEqual(fieldsOf('TrackedObject'));
});

test('each --question gets the fields of the service, and one with no answer makes the exit code 1', async () => {
  const questions = ['--question', 'which side of the blue box is the red ball on?'];
  const folder = await frameFolder(SCENE);
  const { code, messages } = await ask(folder, ...questions, '--question', 'go to the red ball', '--json');
  expect(code).toBe(1);
  expect(messages).toMatchObject([
    { status: 'ok', side: 'left' },
    { status: 'bad_task', distance: null },
  ]);
  expect(['question', ...Object.keys(messages[0])]).toEqual(fieldsOf('Ask', 'srv'));
  expect(await ask(folder, ...questions)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^ok: The red ball/),
  });
});

test('each task gets a decision and a picture, and one without a goal makes the exit code 1', async () => {
  const tasks = scratchFile('t.jsonl', '{"target": "red ball"}\n{"target": "dog"}');
  const out = scratch();
  const { code, stdout } = await ask(await frameFolder(SCENE), '--tasks', tasks, '--picture', join(out, 'p.png'));
  expect(code).toBe(1);
  expect(stdout).toMatch(/\[task-1\] ok.*goal \(.*\[task-2\] not_found/s);
  expect(await sharp(join(out, 'p-2.png')).metadata()).toMatchObject({ format: 'png', width: 1120 });
});

test('without depth, the side is printed although there is no goal', async () => {
  const { code, stdout } = await ask(
    await frameFolder(SCENE),
    '--obstacle',
    'blue box',
    '--side',
    'right',
    '--set',
    'depth.source=none',
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/^no_depth: right of the obstacle/);
});

test('a run that asked the model nothing can be replayed from its record', async () => {
  const frame = await frameFolder(SCENE);
  const replies = join(scratch(), 'replies');
  const recorded = await ask(frame, '--target', 'green cup', '--record', replies);
  expect(recorded.stdout).toMatch(/No "green cup" is found.*check its colour/);
  expect(await ask(frame, '--target', 'green cup', '--replies', replies)).toMatchObject({
    code: 1,
    stdout: recorded.stdout,
  });
});

test('a frame with no pose gets a base under its camera', async () => {
  const { messages } = await ask(await frameFolder(SCENE, { base_from_optical: undefined }), ...TASK, '--json');
  expect(messages[0]).toMatchObject({ side: 'left', header: { frame_id: 'sidewise_base' } });
});

describe('bad input gets one line, never a stack trace', () => {
  test.each([
    ['a missing file', (folder) => rmSync(join(folder, 'color.png')), /color.png: there is no such file/],
    ['a missing folder', (folder) => rmSync(folder, { recursive: true }), /no folder/],
    [
      'depth of the wrong size',
      async (folder) => writeFileSync(join(folder, 'depth.png'), await depthPng(new Uint16Array(12), 4, 3)),
      /Depth is 4x3 but colour is 320x240/,
    ],
    [
      '8-bit depth',
      (folder) => writeFileSync(join(folder, 'depth.png'), readFileSync(join(folder, 'color.png'))),
      /not 16-bit/,
    ],
    [
      'a camera.json that is no JSON',
      (folder) => writeFileSync(join(folder, 'camera.json'), '{'),
      /camera.json is not JSON/,
    ],
    ['an unknown parameter', () => ['--set', 'robot.radios=1'], /did you mean robot.radius/],
    ['an unknown flag', () => ['--tagret', 'x'], /unknown option/],
  ])('%s', async (_, spoil, cause) => {
    const folder = await frameFolder(SCENE);
    const { code, stdout, stderr } = await ask(folder, ...TASK, ...((await Promise.resolve(spoil(folder))) ?? []));
    expect(code).toBe(2);
    expect(stdout).toBe('');
    expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(cause)]);
  });

  test('a dead model server, when the model must decide', async () => {
    const server = await fakeOllama();
    server.stop();
    const { code, stdout, stderr } = await sidewise([
      'ask',
      await frameFolder(SCENE),
      ...TASK,
      '--set',
      `model.url=${server.url}`,
      '--set',
      'side.source=model',
    ]);
    expect(code).toBe(1);
    expect((stdout + stderr).trim().split('\n')).toEqual([
      expect.stringMatching(/model_unavailable.*ECONNREFUSED.*model.url/),
    ]);
  });
});

test('a misspelt lens model is not taken for none', async () => {
  const { code, stderr } = await sidewise([
    'ask',
    await frameFolder([], { distorsion_model: 'equidistant' }),
    '--target',
    'id:1',
  ]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/did you mean "distortion_model"/);
});
