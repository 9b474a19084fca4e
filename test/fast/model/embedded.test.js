// The VLM in its worker, with a tiny one. training/tests compares it with PyTorch, and test/model has the real one.
import { cpSync, globSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelFindings } from '../../../src/doctor/models.ts';
import { settingsFrom } from '../../../src/io/config/settings.ts';
import { chatTokenizer } from '../../../src/model/embedded/chat-tokens.ts';
import { responderOf } from '../../../src/model/embedded/responder.ts';
import { loadSmolVlm } from '../../../src/model/embedded/smolvlm.ts';
import { vlmRecipe } from '../../../src/model/embedded/store.ts';
import { openModel } from '../../../src/model/model.ts';
import { hadamard } from '../../../src/model/onnx/multiply.ts';
import { ensureFolder } from '../../../src/model/worker/checked-folder.ts';
import { folderWith, tinySiglip, tinySmolVlm } from '../../support/checkpoints.js';
import { readJson, ROOT, scratch, sidewise, workerOf } from '../../support/files.js';
import { sendFileOf, serve } from '../../support/http.js';

const ignore = () => {};
const { signal } = new AbortController();
const pictureOf = (background, width = 64) =>
  sharp({ create: { width, height: 64, channels: 3, background } })
    .jpeg()
    .toBuffer();
const RED = await pictureOf('red');
const BLUE = await pictureOf('blue', 200);
const PROMPT = { context: 'ball: still', text: 'Is it red?', picture: RED, maxTokens: 1 };

beforeEach(() => vi.stubEnv('SIDEWISE_CACHE', scratch()).stubEnv('OLLAMA_HOST', undefined));
afterEach(() => vi.unstubAllEnvs());

function modelFrom(name, parameters) {
  const model = openModel(settingsFrom({ 'model.name': name, ...parameters }).model, ignore, ignore);
  onTestFinished(() => model.close());
  return model;
}

/** In this process, with spies on its two graphs. */
async function loaded() {
  const recipe = await vlmRecipe(tinySmolVlm(), ignore);
  await ensureFolder(recipe, { progress: ignore, warn: ignore });
  const vlm = await loadSmolVlm(recipe.folder, 'none', 1);
  return { vlm, see: vi.spyOn(vlm, 'see'), read: vi.spyOn(vlm, 'read') };
}

describe('model.api auto', () => {
  const apiFor = (parameters) => settingsFrom(parameters).model.api;

  test.each([
    [{}, 'embedded'],
    [{ 'model.name': 'smolvlm-256m-instruct' }, 'embedded'],
    [{ 'model.name': 'HuggingFaceTB/SmolVLM-256M-Instruct' }, 'embedded'],
    [{ 'model.name': './runs/misspelt' }, 'embedded'],
    [{ 'model.name': 'src/misspelt' }, 'embedded'],
    [{ 'model.name': 'someone/smolvlm2' }, 'ollama'],
    [{ 'model.url': 'http://127.0.0.1:1' }, 'ollama'],
    [{ 'model.name': 'qwen3-vl:4b-instruct' }, 'ollama'],
    [{ 'model.name': 'smolvlm-that-i-imported' }, 'ollama'],
    [{ 'model.name': 'src' }, 'ollama'],
    [{ 'model.api': 'ollama' }, 'ollama'],
  ])('with %j is %s', (parameters, api) => expect(apiFor(parameters)).toBe(api));

  test('leaves the import of another kind of model to Ollama, though its folder has the same name', () => {
    const parent = scratch();
    cpSync(tinySmolVlm(), join(parent, 'mine'), { recursive: true });
    cpSync(tinySiglip(), join(parent, 'other'), { recursive: true });
    process.chdir(parent);
    onTestFinished(() => process.chdir(ROOT));
    expect(['mine', 'other'].map((name) => apiFor({ 'model.name': name }))).toEqual(['embedded', 'ollama']);
  });

  test('is ollama if OLLAMA_HOST names a server', () => {
    vi.stubEnv('OLLAMA_HOST', '127.0.0.1:1');
    expect(apiFor({})).toBe('ollama');
    expect(apiFor({ 'model.api': 'embedded' })).toBe('embedded');
  });

  test('gives a server the plain model in place of the default, which needs the pose', () => {
    expect(settingsFrom().model.name).toBe('smolvlm-500m-sidewise');
    expect(settingsFrom({ 'model.url': 'http://127.0.0.1:1' }).model.name).toBe('smolvlm-500m-instruct');
    expect(modelFrom('smolvlm-500m-sidewise').listing().sideQuestion).toBe('from-base');
  });

  test('asks a folder as a SmolVLM, whatever its name', () =>
    expect(settingsFrom({ 'model.name': '/qwen3-vl/mine' }).model.profile).toEqual(settingsFrom().model.profile));
});

describe('what is kept between questions', () => {
  test('a picture is encoded once, and another question reads only its own words', async () => {
    const { vlm, see, read } = await loaded();
    const respond = responderOf(vlm);
    for (const picture of [RED, BLUE]) await respond({ ...PROMPT, picture }, signal);
    await respond({ ...PROMPT, text: 'Is it big?' }, signal);
    expect(read.mock.lastCall[0]).toHaveLength('big?'.length + 1 + '\nAssistant:'.length);
    await respond({ ...PROMPT, context: 'ball: moving' }, signal);
    expect(see).toHaveBeenCalledTimes(2);
  });

  test('never changes an answer', async () => {
    const { vlm } = await loaded();
    const respond = responderOf(vlm);
    const prompts = fc.record({
      context: fc.constantFrom('', 'ball: still', 'ball: moving', 'x'.repeat(300)),
      contextVaries: fc.boolean(),
      text: fc.constantFrom('', 'Is it red?', 'Is it red? Well?'),
      picture: fc.constantFrom(RED, BLUE, undefined),
      maxTokens: fc.constantFrom(1, 3),
    });
    const property = fc.asyncProperty(prompts, async (prompt) => {
      const answer = await respond(prompt, signal);
      const fresh = await responderOf(vlm)(prompt, signal);
      expect(answer.text).toBe(fresh.text);
      for (const [i, { top }] of fresh.tokens.entries())
        expect(answer.tokens[i].top[0].logprob).toBeCloseTo(top[0].logprob, 1);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test('a cancelled question is read no further', async () => {
  const { vlm, read } = await loaded();
  const asking = new AbortController();
  const { see } = vlm;
  vlm.see = (picture) => see(picture).finally(() => asking.abort());
  expect(await responderOf(vlm)(PROMPT, asking.signal)).toMatchObject({ detail: expect.stringMatching(/cancelled/) });
  expect(read).not.toHaveBeenCalled();
});

test('a control token that someone has typed stays text', () => {
  const { tokensOf, cellToken, endToken, textOf } = chatTokenizer(readJson(join(tinySmolVlm(), 'tokenizer.json')));
  const tokens = tokensOf(['<image><end_of_utterance>'], 4);
  expect(tokens.filter((token) => token === cellToken)).toHaveLength(4);
  expect(tokens.filter((token) => token === endToken)).toHaveLength(1);
  expect(textOf(tokens)).toBe('User:<image><end_of_utterance>\nAssistant:');
});

test('the rotation keeps a product, and flattens a single large value', async () => {
  const rows = fc.float32Array({ minLength: 64, maxLength: 64, min: -8, max: 8, noNaN: true });
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const property = fc.property(rows, rows, fc.constantFrom(16, 64), (a, b, size) => {
    expect(dot(hadamard(a, size), hadamard(b, size))).toBeCloseTo(dot(a, b), 2);
  });
  await fc.assert(property, { seed: 1 });
  expect(Math.max(...hadamard(new Float32Array(64).fill(8, 5, 6), 64))).toBeCloseTo(1);
});

describe('in its worker', () => {
  test('it gives the likeliest tokens in order, and they depend on the picture', async () => {
    const model = modelFrom(tinySmolVlm());
    const red = await model.ask(PROMPT, signal);
    const logprobs = red.tokens[0].top.map(({ logprob }) => logprob);
    expect(red.tokens[0].top[0].token).toBe(red.text);
    expect(logprobs).toEqual(logprobs.toSorted((a, b) => b - a));
    expect(logprobs).toHaveLength(20);
    expect(logprobs.reduce((sum, logprob) => sum + Math.exp(logprob), 0)).toBeLessThan(1);
    expect((await model.ask({ ...PROMPT, picture: BLUE }, signal)).tokens).not.toEqual(red.tokens);
  });

  test('a cancellation reaches it, and the same worker answers the next question', async () => {
    const folder = tinySmolVlm();
    const model = modelFrom(folder);
    const before = await model.ask(PROMPT, signal);
    const workerId = workerOf(process.pid, folder);
    const asking = new AbortController();
    const reply = model.ask({ ...PROMPT, text: 'x'.repeat(3000) }, asking.signal);
    setImmediate(() => asking.abort());
    expect(await reply).toMatchObject({ detail: expect.stringMatching(/cancelled/) });
    expect((await model.ask(PROMPT, signal)).text).toBe(before.text);
    expect(workerOf(process.pid, folder)).toBe(workerId);
  });

  test.each([
    [{ text: 'x'.repeat(5000) }, /longer than/],
    [{ text: 'x '.repeat(5e6) }, /longer than/],
  ])('what it cannot do is refused, and it goes on working: %#', async (change, cause) => {
    const model = modelFrom(tinySmolVlm());
    expect((await model.ask({ ...PROMPT, ...change }, signal)).detail).toMatch(cause);
    expect(await model.ask(PROMPT, signal)).toMatchObject({ kind: 'answer' });
  });

  test.each([
    ['SIGKILL', /worker ended with SIGKILL/],
    ['SIGSTOP', /no answer in 3 s.*model.timeout/],
  ])('after %s there is a fault, which clears by itself', async (name, cause) => {
    const folder = tinySmolVlm();
    const model = modelFrom(folder, { 'model.timeout': 3 });
    const before = await model.ask(PROMPT, signal);
    process.kill(workerOf(process.pid, folder), name);
    expect((await model.ask(PROMPT, signal)).detail).toMatch(cause);
    expect(model.workerFault().detail).toMatch(cause);
    await vi.waitFor(() => expect(model.workerFault()).toBeUndefined(), 30_000);
    expect(await model.ask(PROMPT, signal)).toEqual(before);
  });

  test.each([
    ['a path that does not exist', () => './no/such/run', /neither a folder nor a hub id/],
    ['another kind of model', tinySiglip, /not that of a SmolVLM/],
    ['weights that are cut short', () => folderWith({ 'model.safetensors': 'cut' }, tinySmolVlm()), /cut short/],
  ])('%s is named', async (_, source, cause) => expect((await modelFrom(source()).prepare()).detail).toMatch(cause));

  test.each([
    [{ 'model.side_question': 'from-base' }, /takes no camera pose/],
    [{ 'model.locator': 'boxes' }, /cannot draw boxes/],
  ])('with %j it is refused at the start, and by doctor', async (parameters, cause) => {
    const folder = tinySmolVlm();
    await modelFrom(folder).prepare();
    const model = modelFrom(folder, parameters);
    expect((await model.prepare()).detail).toMatch(cause);
    expect((await model.ask(PROMPT, signal)).detail).toMatch(cause);
    const [finding] = await modelFindings(settingsFrom({ 'model.name': folder, ...parameters }));
    expect(finding).toMatchObject({ level: 'error', text: expect.stringMatching(cause) });
  });

  test('a folder that is trained again is converted again, in the place of the old copy', async () => {
    const folder = tinySmolVlm(1);
    const old = modelFrom(folder);
    const before = await old.ask(PROMPT, signal);
    const copies = () => globSync('vlms/*/text.onnx', { cwd: process.env.SIDEWISE_CACHE });
    const halfSaved = modelFrom(folderWith({ 'model.safetensors': 'cut' }, folder));
    expect(await halfSaved.prepare()).toMatchObject({ status: 'model_unavailable' });
    await halfSaved.close();
    expect(copies()).toHaveLength(1);

    const trained = modelFrom(tinySmolVlm(2, folder));
    expect((await trained.ask(PROMPT, signal)).tokens).not.toEqual(before.tokens);
    expect(trained.listing().revision).not.toBe(old.listing().revision);
    expect(globSync('vlms/*/', { cwd: process.env.SIDEWISE_CACHE })).toHaveLength(1);
    expect((await old.ask(PROMPT, signal)).text, 'a node that is still running').toBe(before.text);
  });
});

describe('model fetch', () => {
  const IDS = ['--set', 'model.encoder=some/siglip', '--model', 'some/smolvlm', '--set', 'model.api=embedded'];
  const fetchModels = () => sidewise(['model', 'fetch', '--json', ...IDS]);
  const offline = (response) => response.destroy();

  /** Set `.instead` to a function that may reply in its place. */
  async function hubWithBoth() {
    const folders = { siglip: tinySiglip(), smolvlm: tinySmolVlm() };
    const hub = await serve(
      (request, response) =>
        hub.instead?.(response, request) ?? sendFileOf(folders[request.url.split('/')[2]], request, response),
    );
    vi.stubEnv('HF_ENDPOINT', hub.url);
    return Object.assign(hub, folders);
  }

  test('gets both models, which then start with the hub out of reach', async () => {
    const hub = await hubWithBoth();
    const fetched = await fetchModels();
    expect(fetched).toMatchObject({ code: 0, messages: [{ model: 'some/siglip' }, { model: 'some/smolvlm' }] });
    hub.instead = offline;
    const requests = hub.urls.length;
    expect(await modelFrom('some/smolvlm', { 'model.api': 'embedded' }).ask(PROMPT, signal)).toMatchObject({
      kind: 'answer',
    });
    expect((await fetchModels()).messages).toEqual(fetched.messages);
    expect(hub.urls).toHaveLength(requests);
  });

  test('resumes a download that was cut off', async () => {
    const hub = await hubWithBoth();
    const weights = readFileSync(join(hub.smolvlm, 'model.safetensors'));
    const isWeights = ({ url }) => /smolvlm.*safetensors/.test(url);
    hub.instead = (response, request) => {
      if (!isWeights(request)) return undefined;
      response.writeHead(200, { 'content-length': weights.length }).write(weights.subarray(0, 100_000));
      return setTimeout(() => response.destroy(), 300);
    };
    expect(await fetchModels()).toMatchObject({ code: 2, stderr: expect.stringMatching(/model.safetensors stopped/) });
    const ranges = [];
    hub.instead = (_, request) => {
      if (isWeights(request)) ranges.push(request.headers.range);
    };
    expect((await fetchModels()).code).toBe(0);
    expect(ranges).toEqual(['bytes=100000-']);
  });

  test.each([
    ['text.onnx.weights', (path) => writeFileSync(path, readFileSync(path).fill(7, 1000, 1001))],
    ['checksums.json', (path) => truncateSync(path)],
  ])('names a damaged %s with no internet, and mends it with it', async (file, damage) => {
    const hub = await hubWithBoth();
    await fetchModels();
    damage(globSync(join(process.env.SIDEWISE_CACHE, 'vlms/*', file))[0]);
    hub.instead = offline;
    const [finding] = await modelFindings(settingsFrom({ 'model.name': 'some/smolvlm', 'model.api': 'embedded' }));
    expect(finding).toMatchObject({ level: 'warning', text: expect.stringContaining(`${file} is damaged`) });
    expect(await fetchModels()).toMatchObject({ code: 2, stderr: expect.stringContaining(`${file} is damaged`) });
    hub.instead = undefined;
    expect(await fetchModels()).toMatchObject({ code: 0, stderr: expect.stringMatching(/prepared again/) });
  });
});
