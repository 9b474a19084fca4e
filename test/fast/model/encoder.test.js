// Getting the encoder, keeping it alive, and recording it, with a tiny one. test/model has the real one.
import { fork } from 'node:child_process';
import { existsSync, globSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { nameTokenizer } from '../../../src/model/encoder/name-tokens.ts';
import { encoderRecipe } from '../../../src/model/encoder/store.ts';
import { PINS, DEFAULT_ENCODER } from '../../../src/model/pins.ts';
import { supervise } from '../../../src/model/worker/supervisor.ts';
import { openOracle } from '../../../src/runtime/answer.ts';
import { folderWith, TINY_VOCABULARY, tinySiglip } from '../../support/checkpoints.js';
import { fakeOllama } from '../../support/fake-ollama.js';
import { workerOf, frameFolder, ROOT, scratch, scratchFile, sidewise } from '../../support/files.js';
import { sendFileOf, serve } from '../../support/http.js';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, World } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
const HUB_ID = 'some/siglip';
afterEach(() => vi.unstubAllEnvs());

async function askTwice(words, env = {}) {
  const tasks = scratchFile('tasks.jsonl', '{"target": "red ball"}\n{"target": "blue box"}');
  const url = (await fakeOllama()).url;
  const flags = ['--json', '--tasks', tasks, '--set', `model.url=${url}`, ...words];
  return (await sidewise(['ask', await frameFolder(SCENE), ...flags], env)).messages;
}
const statusesOf = (decisions) => decisions.map(({ status }) => status);

/** A hub that has a tiny encoder, and an empty cache. Set `.instead` to a function that may reply in its place. */
async function hubAndCache() {
  const checkpoint = tinySiglip();
  const hub = await serve((request, response) => hub.instead?.(response) ?? sendFileOf(checkpoint, request, response));
  const cache = scratch();
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('SIDEWISE_CACHE', cache);
  return Object.assign(hub, { converted: (file) => globSync(join(cache, 'encoders', '?'.repeat(16), file))[0] });
}

/** `search` gives the encoder's reply about one and the same frame. */
async function encoderFrom(source, parameters) {
  const warnings = [];
  const { model } = settingsWith({ 'model.encoder': source, ...parameters });
  const oracle = openOracle(model, () => {}, warnings.push.bind(warnings));
  onTestFinished(() => oracle.close());
  let question;
  const encoder = (asked, things) => scriptedEncoder()((question = asked), things);
  await new World({ encoder }).decide(SCENE, { target: 'red ball' });
  return { ...oracle, warnings, search: (name = 'red ball') => oracle.answer({ ...question, name }) };
}

async function searchOnce(source) {
  const encoder = await encoderFrom(source);
  return { reply: await encoder.search().finally(encoder.close), warnings: encoder.warnings };
}

test.each([
  ['a hub that cannot be reached', () => DEFAULT_ENCODER, /download of config.json stopped/],
  ['a path that does not exist', () => '/no/such/folder', /neither a folder nor a hub id/],
  ['a folder with no weights', () => folderWith({}), /model.safetensors/],
  [
    'another kind of model',
    () => folderWith({ 'config.json': { model_type: 'clip' }, 'model.safetensors': '' }),
    /not that of a SigLIP/,
  ],
])('%s gives no goal, with the cause and the fix', async (_, source, cause) => {
  const hub = await serve((_, response) => response.destroy());
  const env = { HF_ENDPOINT: hub.url, SIDEWISE_CACHE: scratch() };
  const decisions = await askTwice(['--set', `model.encoder=${source()}`], env);
  expect(statusesOf(decisions)).toEqual(['model_unavailable', 'model_unavailable']);
  expect(decisions[0].detail).toMatch(cause);
  expect(decisions[0].detail).toMatch(/check model.encoder/);
});

test('the default locator finds each name through the worker', async () =>
  expect(statusesOf(await askTwice([]))).toEqual(['ok', 'ok']));

test('the download asks for the pinned revision, and a file with another checksum is not kept', async () => {
  const hub = await hubAndCache();
  hub.instead = (response) => response.end('{}');
  expect((await searchOnce(DEFAULT_ENCODER)).reply.detail).toMatch(/pinned checksum/);
  expect(hub.urls).toEqual([`/${DEFAULT_ENCODER}/resolve/${PINS[DEFAULT_ENCODER].revision}/config.json`]);
  expect(globSync('**/*.json', { cwd: process.env.SIDEWISE_CACHE })).toEqual([]);
});

describe('a failure is a fault, and clears by itself', () => {
  const untilItWorks = (encoder) => vi.waitFor(() => expect(encoder.workerFaults()[0]).toBeUndefined(), 45_000);

  test.each([
    ['a connection that is reset', (response) => response.destroy()],
    ['a login page', (response) => response.end('<html>Log in</html>')],
    ['an error in JSON', (response) => response.end('{"error": "Log in"}')],
  ])('%s from the hub', async (_, instead) => {
    const hub = Object.assign(await hubAndCache(), { instead });
    const encoder = await encoderFrom(HUB_ID);
    expect(await encoder.search()).toMatchObject({ status: 'model_unavailable' });
    hub.instead = undefined;
    await untilItWorks(encoder);
    expect(await encoder.search()).toMatchObject({ kind: 'regions' });
  });

  test.each([
    ['SIGKILL', /worker ended with SIGKILL/],
    ['SIGSTOP', /no answer in 10 s.*model.timeout/],
  ])('a worker that gets %s', async (signal, cause) => {
    await hubAndCache();
    const encoder = await encoderFrom(HUB_ID, { 'model.timeout': 3 });
    const before = await encoder.search();
    const workerId = workerOf(process.pid, HUB_ID);
    process.kill(workerId, signal);
    expect(await encoder.search()).toMatchObject({ status: 'model_unavailable' });
    expect(encoder.workerFaults()[0].detail).toMatch(cause);
    await untilItWorks(encoder);
    expect(await encoder.search()).toEqual(before);
    expect(existsSync(`/proc/${workerId}`)).toBe(false);
  });
});

test('a worker that keeps failing is started again at growing intervals, of at most a minute', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => vi.useRealTimers());
  const supervisor = supervise({ file: scratchFile('worker.mjs', 'process.exit(1)'), answerLimitS: 10 });
  onTestFinished(supervisor.close);
  const pausesS = [];
  while (pausesS.length < 8) {
    await supervisor.prepare();
    const failedAtMs = Date.now();
    vi.advanceTimersToNextTimer();
    pausesS.push((Date.now() - failedAtMs) / 1000);
  }
  expect(pausesS).toEqual([1, 2, 4, 8, 16, 32, 60, 60]);
});

describe('a damaged cache', () => {
  const middleOf = (path) => Math.floor(readFileSync(path).length / 2);
  const zeroSecondHalf = (path) => writeFileSync(path, readFileSync(path).fill(0, middleOf(path)));
  const cutInHalf = (path) => truncateSync(path, middleOf(path));
  const offline = (response) => response.destroy();

  test('is named with no internet, and mended with it', async () => {
    const hub = await hubAndCache();
    const { reply } = await searchOnce(HUB_ID);
    const path = hub.converted('text.onnx.weights');
    const bytes = readFileSync(path);
    bytes[1000] ^= 1;
    writeFileSync(path, bytes);
    hub.instead = offline;
    expect((await searchOnce(HUB_ID)).reply.detail).toMatch(/its copy in \/.*text.onnx.weights is damaged/);
    hub.instead = undefined;
    expect(await searchOnce(HUB_ID)).toEqual({ reply, warnings: [expect.stringMatching(/prepared again/)] });
  });

  test('with no list of checksums is told from a sound one, which works with no internet', async () => {
    const hub = await hubAndCache();
    const sound = await searchOnce(HUB_ID);
    hub.instead = offline;
    rmSync(hub.converted('checksums.json'));
    const { checkWithoutList } = await encoderRecipe(HUB_ID, () => {});
    for (const file of readdirSync(hub.converted('.')))
      for (const damage of [zeroSecondHalf, cutInHalf, truncateSync, rmSync]) {
        const path = hub.converted(file);
        const bytes = readFileSync(path);
        damage(path);
        await expect(checkWithoutList(), `${damage.name} of ${file}`).rejects.toThrow(/./);
        writeFileSync(path, bytes);
      }
    expect(await searchOnce(HUB_ID)).toEqual(sound);
  });
});

test('the encoder leaves nothing in the home or the temporary folder, whatever the environment says of telemetry', async () => {
  const home = scratch();
  const temporary = scratch();
  const env = { HOME: home, XDG_CACHE_HOME: home, TMPDIR: temporary, SIDEWISE_CACHE: scratch() };
  const [{ status }] = await askTwice(['--set', `model.encoder=${tinySiglip()}`], {
    ...env,
    ORT_DISABLE_TELEMETRY: '0',
  });
  expect(status).not.toBe('model_unavailable');
  expect(readdirSync(home)).toEqual([]);
  expect(readdirSync(temporary)).toEqual([]);
});

describe('a name with letters that the vocabulary lacks', () => {
  test('is spelt in bytes, as the reference does', () => {
    const { idsOf } = nameTokenizer(TINY_VOCABULARY, { pad_token: '</s>' });
    const pieces = idsOf('Maß', 32).map((id) => TINY_VOCABULARY.model.vocab[id][0]);
    expect(pieces.join('')).toMatch(/^▁a▁photo▁of▁a▁ma<0xC3><0x9F>(<\/s>)+$/);
  });

  test('is refused by an encoder that has no bytes, which goes on working', async () => {
    const source = tinySiglip();
    const model = { ...TINY_VOCABULARY.model, byte_fallback: false };
    writeFileSync(join(source, 'tokenizer.json'), JSON.stringify({ ...TINY_VOCABULARY, model }));
    vi.stubEnv('SIDEWISE_CACHE', scratch());
    const encoder = await encoderFrom(source);
    expect(await encoder.search('red 沙发')).toMatchObject({
      status: 'bad_task',
      detail: expect.stringContaining('no tokens for some letters of "red 沙发"'),
    });
    expect(encoder.workerFaults()[0]).toBeUndefined();
    expect(await encoder.search('red sofa')).toMatchObject({ kind: 'regions' });
  });
});

test('one node downloads at a time, and the next takes over when it is killed', async () => {
  const hub = await serve(() => {});
  const env = { ...process.env, HF_ENDPOINT: hub.url, SIDEWISE_CACHE: scratch() };
  function startWorker() {
    const worker = fork(join(ROOT, 'src/model/encoder/worker.ts'), [DEFAULT_ENCODER], { env });
    onTestFinished(() => void worker.kill());
    return worker;
  }
  const first = startWorker();
  await vi.waitFor(() => expect(hub.urls).toHaveLength(1), 20_000);
  startWorker();
  await sleep(2000);
  expect(hub.urls).toHaveLength(1);
  first.kill('SIGKILL');
  await vi.waitFor(() => expect(hub.urls).toHaveLength(2), 20_000);
});

test('recorded searches give the same decision with no encoder, and a name that was not recorded is said to be so', async () => {
  const folder = scratch();
  function decide(target, parameters) {
    const { model } = settingsWith(parameters);
    const oracle = openOracle(
      model,
      () => {},
      (why) => expect.fail(why),
    );
    onTestFinished(() => oracle.close());
    return new World().decide(SCENE, { target }, { answer: oracle.answer });
  }
  const recorded = await decide('red ball', { 'model.record': folder, 'model.url': (await fakeOllama()).url });
  expect(recorded.status).toBe('ok');
  vi.stubEnv('SIDEWISE_CACHE', scratch());
  vi.stubEnv('HF_ENDPOINT', (await serve((_, response) => response.destroy())).url);
  expect(await decide('red ball', { 'model.replies': folder })).toEqual(recorded);
  expect((await decide('blue box', { 'model.replies': folder })).detail).toMatch(/No reply to a search for "blue box"/);
});
