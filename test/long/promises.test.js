// Files that a release stored still open. The samples in test/released are never changed; its .txt files show the present surface.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readScene } from '../../src/evaluation/dataset.ts';
import { readReplies } from '../../src/runtime/recording.ts';
import { checkParameters } from '../../src/io/config/parameters.ts';
import { readParamsFile } from '../../src/io/config/params-file.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readTasks } from '../../src/io/config/tasks.ts';
import { recordsOf, writeMcap } from '../../sim/bags.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratch, sidewise } from '../support/files.js';
import { exportsOf, flags, jsonFields, messages, parameters, released } from '../support/surface.js';
import { ball, box, settingsWith, World } from '../../sim/world.ts';

async function json() {
  const shots = [...new World().film(1, () => ({ solids: [box('blue box', 2, 0), ball('red ball', 3.2, 0.5, 0.5)] }))];
  return jsonFields((await fakeOllama()).url, await writeMcap(join(scratch(), 'a.mcap'), recordsOf(shots)), scratch());
}

test('the public surface is as in its snapshot, which `vitest --update` renews', async () => {
  const kinds = [messages(), parameters(), await flags(), await exportsOf(), [...new Set(await json())].sort()];
  await expect(`${kinds.flat().join('\n')}\n`).toMatchFileSnapshot(released('surface.txt'));
});

test('a released scene opens whole, and gives its side', async () => {
  const { set, things, history, swapped, baseFromOptical } = await readScene(released('scene'), settingsWith());
  expect(set).toBe('rendered');
  expect(history).toHaveLength(1);
  expect(swapped.things).toHaveLength(2);
  expect(baseFromOptical.translation).toEqual([0.15, 0, 0.7]);
  expect(things[1]).toMatchObject({
    name: 'red ball',
    position: [3, 0.9, 0.25],
    size: [0.5, 0.5, 0.5],
    velocity: [0, 0, 0],
    occludedShare: 0,
  });
  const {
    messages: [decision],
  } = await sidewise(['ask', released('scene'), '--target', 'id:2', '--obstacle', 'id:1', '--json']);
  expect(decision).toMatchObject({ status: 'ok', side: 'left' });
});

test('released replies open whole', async () => {
  const replies = await readReplies(released('replies'), (text) => expect.fail(text));
  const prompt = {
    context: 'blue box: 1.5 ahead',
    text: 'Is this a blue box?',
    picture: readFileSync(released('scene/color.png')),
    maxTokens: 1,
  };
  expect(replies.firstStampNs).toBe(1750000000000000001n);
  expect(await replies.answer(prompt, 0n)).toEqual({
    kind: 'answer',
    text: 'Yes',
    tokens: [
      {
        token: 'Yes',
        top: [
          { token: 'Yes', logprob: -0.01 },
          { token: 'No', logprob: -6 },
        ],
      },
    ],
    attention: { columns: 2, weights: [0.1, 0.2, 0.3, 0.4] },
  });
});

test('a released parameter file and tasks file mean what they meant', () => {
  expect(checkParameters(readParamsFile(released('parameters.yaml')))).toMatchObject({
    'robot.kind': 'arm',
    'robot.radius': 1,
    'model.name': 'qwen3-vl',
  });
  expect(readTasks(released('tasks.jsonl'))).toMatchObject([
    { id: 'a', target: 'red ball', obstacle: 'blue box', side: 'left', viewpoint: 'camera', standoff: 0.3 },
    {
      avoid: 'id:2',
      hint: 'keep left',
      destination: { header: { frame_id: 'map' }, pose: { position: { x: 4, y: 0.5 } } },
    },
  ]);
});

test.each(['4179d28', 'e512b9e'])('every value of the sample parameter file of %s is read', (release) => {
  const written = readParamsFile(released(release, 'sidewise.yaml'), '/sidewise', (text) => expect.fail(text));
  expect(Object.keys(written).length).toBeGreaterThan(35);
  expect(checkParameters(written, (text) => expect.fail(text))).toMatchObject(written);
});

test('released files with a lidar and sentences mean what they meant', async () => {
  const file = released('e512b9e/lidar.yaml');
  expect(checkParameters(readParamsFile(file))).toMatchObject({ 'depth.source': 'scan', 'search.enabled': true });
  const words = ['ask', released('frame'), '--params', file, '--tasks', released('e512b9e/tasks.jsonl'), '--json'];
  const run = await sidewise([
    ...words,
    '--set',
    'depth.source=sensor',
    '--set',
    `model.url=${(await fakeOllama()).url}`,
  ]);
  expect(run.messages).toMatchObject([
    { status: 'ok', side: 'left', task: { target: 'red box', obstacle: 'blue box' } },
    { status: 'ok', side: 'right', task: { id: 'a' } },
    { task: { id: 'b', destination: { pose: { position: { x: 1 } } } } },
  ]);
});

test.each([
  ['a parameter file', ['--params', released('4179d28/crops.yaml')]],
  ['--set', ['--set', 'model.locator=Crops']],
])('crops in %s is read as embedding, with one warning', async (_, words) => {
  const run = await sidewise([
    'ask',
    released('frame'),
    '--target',
    'red box',
    '--replies',
    released('e512b9e/replies'),
    ...words,
  ]);
  expect(run.code).toBe(0);
  expect(run.stderr).toMatch(/^sidewise: model.locator crops is gone, so embedding is used[^\n]*\n$/);
});

test('crops in a program is read as embedding, with one warning, also for a model that draws boxes', () => {
  const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => emitWarning.mockRestore());
  expect(settingsFrom({ 'model.locator': 'crops', 'model.name': 'qwen3-vl' }).model.profile.locator).toBe('embedding');
  expect(emitWarning).toHaveBeenCalledOnce();
});
