// What the commands write: nothing of the user's is replaced, and nothing stale is used again.
import { cpSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { recordsOf, writeMcap } from '../../sim/bags.ts';
import { fakeOllama, questionIn, replyWith } from '../support/fake-ollama.js';
import { readJson, scratch, scratchFile, sidewise } from '../support/files.js';
import { released } from '../support/surface.js';
import { box, World } from '../../sim/world.ts';

const SCENE = released('scene');
const TASK = ['--target', 'red ball', '--obstacle', 'blue box'];
const ALONE = ['--alone', '--measure', 'from the base'];

const using = ({ url }, api = 'ollama') =>
  ['model.name=served-vlm', `model.url=${url}`, `model.api=${api}`].flatMap((one) => ['--set', one]);

describe('a file that sidewise did not write is left as it is', () => {
  const twoTasks = () => scratchFile('t.jsonl', '{"target": "id:1"}\n{"target": "id:2"}');

  test.each([
    ['p.png', (out) => ['ask', SCENE, ...TASK, '--picture', join(out, 'p.png')], 2],
    ['p-2.png', (out) => ['ask', SCENE, '--tasks', twoTasks(), '--picture', join(out, 'p.png')], 2],
    ['out.mcap', (out) => ['replay', scratch(), '--out', join(out, 'out.mcap')], 2],
    ['p.gif', (out) => ['replay', scratch(), '--picture', join(out, 'p.gif')], 2],
    ['replies.jsonl', (out) => ['ask', SCENE, ...TASK, '--record', out], 0],
    ['report.json', (out) => ['eval', SCENE, ...ALONE, '--out', out], 2],
    ['report.html', (out) => ['eval', SCENE, ...ALONE, '--out', out], 2],
    ['first-impression/0000/color.png', (out) => ['eval', ...ALONE, '--out', out], 2],
    ['0000/color.png', (out) => ['synth', out], 2],
    ['train.jsonl', (out) => ['synth', out, '--export', SCENE], 2],
    ['projector.gguf', (out) => ['model', 'import', scratch(), '--gguf', out], 2],
  ])('%s', async (name, wordsFor, exitCode) => {
    const out = scratch();
    mkdirSync(dirname(join(out, name)), { recursive: true });
    writeFileSync(join(out, name), 'mine');
    const { code, stderr } = await sidewise([...wordsFor(out), ...using(await fakeOllama())]);
    expect(code).toEqual(exitCode);
    expect(stderr).toMatch(/already exists|not an empty folder/);
    expect(readFileSync(join(out, name), 'utf8')).toBe('mine');
  });
});

test('a text that mentions the command is not taken for its picture', async () => {
  const text = 'sidewise ask frame --target cup';
  const path = scratchFile('notes.txt', text);
  expect((await sidewise(['ask', SCENE, '--target', 'id:1', '--picture', path])).code).toBe(2);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test.each([
  ['train.jsonl', (out) => ['synth', out, '--export', SCENE]],
  ['p.png', (out) => ['ask', SCENE, '--target', 'id:1', '--picture', `${out}/p.png`]],
])('a path through a folder that does not exist yet does not hide %s', async (name, wordsFor) => {
  const path = scratchFile(name, 'mine');
  expect((await sidewise(wordsFor(`${dirname(path)}/missing/..`))).code).toBe(2);
  expect(readFileSync(path, 'utf8')).toBe('mine');
});

test('a report that appears while eval runs is left as it is', async () => {
  const out = scratch();
  const server = await fakeOllama();
  server.chat = (response, _, url) => {
    writeFileSync(join(out, 'report.html'), 'mine');
    response.end(replyWith(url, 'left'));
  };
  expect((await sidewise(['eval', SCENE, ...ALONE, '--out', out, ...using(server)])).code).toBe(2);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toBe('mine');
});

test.each(['p.png', 'p.jpg'])('ask replaces its own %s', async (name) => {
  const path = join(scratch(), name);
  const model = using(await fakeOllama());
  async function draw(target) {
    expect((await sidewise(['ask', SCENE, '--target', target, '--picture', path, ...model])).code).toBe(0);
    return readFileSync(path);
  }
  expect((await draw('id:1')).equals(await draw('id:2'))).toBe(false);
});

describe('saved replies', () => {
  /** The same picture, from a camera that looks backwards. */
  function turnedRound() {
    const folder = join(scratch(), 'behind');
    cpSync(SCENE, folder, { recursive: true });
    const camera = readJson(join(folder, 'camera.json'));
    const [x, y, z, w] = camera.base_from_optical.rotation;
    camera.base_from_optical = { translation: [-0.15, 0, 0.7], rotation: [-y, x, w, -z] };
    writeFileSync(join(folder, 'camera.json'), JSON.stringify(camera));
    const labels = readJson(join(folder, 'objects.json'));
    for (const thing of labels.objects) thing.centre_m = thing.centre_m.map((metres, i) => (i < 2 ? -metres : metres));
    writeFileSync(join(folder, 'objects.json'), JSON.stringify(labels));
    return folder;
  }

  async function evaluation(offers) {
    const server = await fakeOllama({ offers });
    const out = scratch();
    /** How many questions a run asks. */
    async function run(scene, api = 'chat-completions', flags = ['--resume']) {
      const before = server.chats().length;
      const words = ['eval', scene, '--alone', '--measure', 'from the base, pose untold', '--out', out, ...flags];
      expect(await sidewise([...words, ...using(server, api)])).toMatchObject({ code: 0 });
      return server.chats().length - before;
    }
    function forgetWhatWasSent() {
      const [path] = globSync(join(out, 'replies/*/replies.jsonl'));
      writeFileSync(path, readFileSync(path, 'utf8').replace(/,"sent":.*/g, '}'));
    }
    return { server, run, forgetWhatWasSent };
  }

  test('eval asks again for another pose or API, and not for an unchanged run', async () => {
    const { run } = await evaluation(['camera']);
    const behind = turnedRound();
    expect(await run(SCENE)).toBe(2);
    expect(await run(behind)).toBe(2);
    expect(await run(SCENE)).toBe(0);
    expect(await run(behind)).toBe(0);
    expect(await run(SCENE, 'ollama')).toBe(2);
  });

  test('with no revision, eval asks everything again, and --resume takes only the replies of the last run', async () => {
    const { server, run } = await evaluation();
    await run(SCENE);
    let answers = 1;
    server.chat = (response, _, url) => (answers-- > 0 ? response.end(replyWith(url, 'left')) : response.destroy());
    await expect(run(SCENE, 'chat-completions', []), 'a new run that is cut off').rejects.toThrow(/code/);
    server.chat = undefined;
    expect(await run(SCENE)).toBe(1);
    expect(await run(SCENE, 'chat-completions', [])).toBe(2);
  });

  test('one run asks for each pose of a picture', async () => {
    const server = await fakeOllama({ offers: ['camera'] });
    const words = ['--alone', '--measure', 'direction', '--out', scratch(), ...using(server, 'chat-completions')];
    await sidewise(['eval', SCENE, turnedRound(), ...words]);
    expect(new Set(server.chats().map(({ camera }) => JSON.stringify(camera))).size).toBe(2);
  });

  test('replies that do not say what was sent are asked again, once', async () => {
    const { run, forgetWhatWasSent } = await evaluation();
    await run(SCENE);
    forgetWhatWasSent();
    expect(await run(SCENE)).toBe(2);
    expect(await run(SCENE)).toBe(0);
  });

  test('--replies gives no reply that was for another pose', async () => {
    const model = using(await fakeOllama({ offers: ['camera'] }), 'chat-completions');
    const replies = scratch();
    const ask = async (scene, flag) =>
      (await sidewise(['ask', scene, ...TASK, '--json', flag, replies, ...model])).messages[0];
    const recorded = await ask(SCENE, '--record');
    expect(recorded.image_side).not.toBe('');
    expect(await ask(SCENE, '--replies')).toEqual(recorded);
    const turned = await ask(turnedRound(), '--replies');
    expect(turned.image_side).toBe('');
    expect(turned.detail).toMatch(/No reply to/);
  });

  test('--record beside --replies says that it records nothing', async () => {
    const { stderr } = await sidewise([
      'ask',
      SCENE,
      '--target',
      'id:1',
      '--replies',
      released('replies'),
      '--record',
      scratch(),
    ]);
    expect(stderr).toMatch(/Nothing is recorded/);
  });
});

describe('with depth.source none', () => {
  const depth = ['--set', 'depth.source=none'];

  test('ask draws, records and replays its tasks', async () => {
    const out = scratch();
    const tasks = scratchFile('t.jsonl', '{"target": "red ball", "obstacle": "blue box"}');
    const fake = await fakeOllama();
    fake.chat = (response, body, url) => {
      const { text } = questionIn(body);
      const side = text.includes('Is the red') ? 'left' : 'right';
      response.end(replyWith(url, text.includes('yes or no') ? 'Yes' : side));
    };
    const words = ['ask', SCENE, '--tasks', tasks, '--json', ...depth, ...using(fake)];
    const recorded = await sidewise([...words, '--picture', join(out, 'p.png'), '--record', join(out, 'replies')]);
    expect(recorded).toMatchObject({ stderr: '', messages: [{ status: 'no_depth', side: 'left' }] });
    expect(await sharp(join(out, 'p.png')).metadata()).toMatchObject({ format: 'png', height: 556 });
    expect(await sidewise([...words, '--replies', join(out, 'replies')])).toEqual(recorded);
  });

  test('eval has sidewise answer the side from the base', async () => {
    const out = scratch();
    const server = await fakeOllama();
    // It sees the ball on the left.
    server.chat = async (response, body, url) => {
      const { text, picture } = questionIn(body);
      const ballIsLeft = picture && (await redIsLeft(picture));
      const side = text.includes('Is the red ball') === ballIsLeft ? 'left' : 'right';
      response.end(replyWith(url, text.includes('yes or no') ? 'Yes' : side));
    };
    expect((await sidewise(['eval', SCENE, '--out', out, ...depth, ...using(server)])).code).toBe(0);
    const { answers } = readJson(join(out, 'report.json')).sheets[0];
    const { answer, truth } = answers.find(({ by, measure }) => by === 'sidewise' && measure === 'from the base');
    expect(answer).toBe(truth);
  });
});

describe.each(['floor', 'none'])('with depth.source %s', (source) => {
  const depth = ['--set', `depth.source=${source}`];

  test('synth exports, and says that it cannot label a recording', async () => {
    const exported = await sidewise(['synth', scratch(), '--export', SCENE, '--json', ...depth]);
    expect(exported.messages[0].rendered).toBeGreaterThan(0);
    const shots = [...new World().film(0.2, () => ({ solids: [box('blue box', 2, 0)] }))];
    const bag = await writeMcap(join(scratch(), 'a.mcap'), recordsOf(shots));
    expect(await sidewise(['synth', scratch(), '--from-bag', bag, ...depth])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`labels from depth, and depth.source is ${source}`),
    });
  });
});

async function redIsLeft(picture) {
  const { data, info } = await sharp(picture).raw().toBuffer({ resolveWithObject: true });
  const columnOf = (channel) => {
    const leadAt = (i) => 3 * data[3 * i + channel] - data[3 * i] - data[3 * i + 1] - data[3 * i + 2];
    let best = 0;
    for (let i = 0; i < data.length / 3; i++) if (leadAt(i) > leadAt(best)) best = i;
    return best % info.width;
  };
  return columnOf(0) < columnOf(2);
}
