// What has been released keeps working. Lines and files may be added to test/released, but none changed or taken out.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readScene } from '../../src/evaluation/dataset.ts';
import { readReplies } from '../../src/runtime/recording.ts';
import { checkParameters } from '../../src/io/config/parameters.ts';
import { readParamsFile } from '../../src/io/config/params-file.ts';
import { readTasks } from '../../src/io/config/tasks.ts';
import { recordsOf, writeMcap } from '../support/bags.js';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratch, sidewise } from '../support/files.js';
import { exportsOf, flags, jsonFields, messages, parameters, promised, released } from '../support/surface.js';
import { ball, box, settingsWith, World } from '../support/world.js';

async function json() {
  const shots = [...new World().film(1, () => ({ solids: [box('blue box', 2, 0), ball('red ball', 3.2, 0.5, 0.5)] }))];
  return jsonFields((await fakeOllama()).url, await writeMcap(join(scratch(), 'a.mcap'), recordsOf(shots)), scratch());
}

test.each([
  ['message', messages],
  ['parameter', parameters],
  ['flag', flags],
  ['export', exportsOf],
  ['json', json],
])('every released %s is still there, and every new one is listed', async (kind, present) =>
  expect([...new Set(await present())].sort()).toEqual(promised(kind).sort()),
);

test('a released scene opens whole, and gives its side', async () => {
  const { set, things, history, swapped, baseFromOptical } = await readScene(released('scene'), settingsWith());
  expect([set, history.length, swapped.things.length, baseFromOptical.translation]).toEqual([
    'rendered',
    1,
    2,
    [0.15, 0, 0.7],
  ]);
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
  expect([replies.firstStampNs, await replies.answer(prompt, 0n)]).toEqual([
    1750000000000000001n,
    {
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
    },
  ]);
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
