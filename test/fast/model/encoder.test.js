// Getting the encoder, doing without it, and recording it. test/model has the real one.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PINS, DEFAULT_ENCODER } from '../../../src/model/pins.ts';
import { openOracle } from '../../../src/runtime/answer.ts';
import { recordSearch } from '../../../src/runtime/recorded-searches.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { frameFolder, ROOT, scratch, scratchFile, sidewise } from '../../support/files.js';
import { scriptedEncoder } from '../../support/scripted.js';
import { ball, box, settingsWith, World } from '../../support/world.js';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];

async function askTwice(words, env = {}) {
  const tasks = scratchFile('tasks.jsonl', '{"target": "red ball"}\n{"target": "blue box"}');
  const url = (await fakeOllama()).url;
  const flags = ['--json', '--tasks', tasks, '--set', `model.url=${url}`, ...words];
  const { messages, stderr } = await sidewise(['ask', await frameFolder(SCENE), ...flags], env);
  return {
    statuses: messages.map(({ status }) => status),
    said: stderr.split('\n').filter((line) => /encoder/.test(line)),
  };
}

function folderWith(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test.each([
  ['a hub that cannot be reached', () => DEFAULT_ENCODER, /download of config.json stopped/],
  ['a path that does not exist', () => '/no/such/folder', /neither a folder nor a hub id/],
  ['a folder with no weights', () => folderWith({}), /model.safetensors/],
  [
    'another kind of model',
    () => folderWith({ 'config.json': '{"model_type": "clip"}', 'model.safetensors': '' }),
    /not that of a SigLIP/,
  ],
])('%s is reported once, and crops finds the things', async (_, source, cause) => {
  const { statuses, said } = await askTwice(['--set', `model.encoder=${source()}`]);
  expect([statuses, said]).toEqual([['ok', 'ok'], [expect.stringMatching(cause)]]);
  expect(said[0]).toMatch(/crops locator; set model.encoder/);
});

test('the crops locator needs no encoder', async () =>
  expect(await askTwice(['--set', 'model.locator=crops'])).toEqual({ statuses: ['ok', 'ok'], said: [] }));

test('the download asks for the pinned revision, and a file with another checksum is not kept', async () => {
  const urls = [];
  const hub = createServer(({ url }, response) => urls.push(url) && response.end('{}')).listen(0, '127.0.0.1');
  await once(hub, 'listening');
  onTestFinished(() => hub.close().closeAllConnections());
  const cache = scratch();
  const { said } = await askTwice([], { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`, SIDEWISE_CACHE: cache });
  expect(urls).toEqual([`/${DEFAULT_ENCODER}/resolve/${PINS[DEFAULT_ENCODER].revision}/config.json`]);
  expect(said).toEqual([expect.stringMatching(/pinned checksum/)]);
  expect(readdirSync(cache, { recursive: true }).filter((path) => path.endsWith('.json'))).toEqual([]);
});

test('one node downloads at a time, and the next takes over when it is killed', async () => {
  let requests = 0;
  const hub = createServer(() => requests++).listen(0, '127.0.0.1');
  await once(hub, 'listening');
  onTestFinished(() => hub.close().closeAllConnections());
  const env = { ...process.env, HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`, SIDEWISE_CACHE: scratch() };
  function startWorker() {
    const worker = fork(join(ROOT, 'src/model/encoder/worker.ts'), [DEFAULT_ENCODER], { env });
    onTestFinished(() => void worker.kill());
    return worker;
  }
  const first = startWorker();
  await vi.waitFor(() => expect(requests).toBe(1), 20_000);
  startWorker();
  await sleep(2000);
  expect(requests).toBe(1);
  first.kill('SIGKILL');
  await vi.waitFor(() => expect(requests).toBe(2), 20_000);
});

test('recorded searches give the same decision; a name that was not recorded, or a damaged reply, is said to be so', async () => {
  const folder = scratch();
  const world = new World({ encoder: scriptedEncoder() });
  async function recording(question) {
    const reply = await world.model(question);
    if (question.kind === 'search')
      await recordSearch(folder, 'scripted', question, question.frameStampNs, reply.regions);
    return reply;
  }
  const replaying = () => ({
    answer: openOracle(
      settingsWith({ 'model.replies': folder }).model,
      () => {},
      (why) => expect.fail(why),
    ).answer,
  });
  const recorded = await world.decide(SCENE, { target: 'red ball' }, { answer: recording });
  expect(recorded.status).toBe('ok');
  expect(await world.decide(SCENE, { target: 'red ball' }, replaying())).toEqual(recorded);
  expect((await world.decide(SCENE, { target: 'blue box' }, replaying())).detail).toMatch(
    /No reply to "Find: blue box"/,
  );

  const file = join(folder, 'replies.jsonl');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('runs', 'ruins'));
  expect((await world.decide(SCENE, { target: 'red ball' }, replaying())).detail).toMatch(
    /damaged; record the run again/,
  );
});

test('a folder that was recorded with no encoder replays with the default locator', async () => {
  const folder = scratch();
  expect((await askTwice(['--set', 'model.locator=crops', '--record', folder])).statuses).toEqual(['ok', 'ok']);
  expect(await askTwice(['--replies', folder])).toEqual({ statuses: ['ok', 'ok'], said: [] });
});
