// `sidewise model import`, against a stand-in that keeps models as Ollama does. test/model has the real one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { importModel } from '../../../src/model/import/import.ts';
import { folderWith, safetensorsOf, tinyLlama } from '../../support/checkpoints.js';
import { ROOT, scratch, sidewise } from '../../support/files.js';
import { sendFileOf, serve } from '../../support/http.js';

const USERS_MODEL = { files: { 'model.gguf': 'sha256:0123' }, template: 'mine' };

/** `models` has the create request of each name. Set `.before[path]` to act first, and to return true if that has replied. */
async function ollamaWith(models = {}) {
  const store = { models: { ...models }, blobs: {}, before: {} };
  const { url } = await serve(async (request, response) => {
    const { url: path, method } = request;
    const bytes = Buffer.concat(await request.toArray());
    const send = (status, json = {}) => response.writeHead(status).end(JSON.stringify(json));
    if (await store.before[path]?.(send)) return undefined;
    if (method === 'HEAD') return send(404);
    if (path.startsWith('/api/blobs')) {
      store.blobs[basename(path)] = bytes;
      return send(201);
    }
    const { model, source, destination, ...created } = JSON.parse(bytes);
    if (path === '/api/create') store.models[model] = created;
    if (path === '/api/copy') store.models[destination] = store.models[source];
    if (path === '/api/delete') delete store.models[model];
    if (path !== '/api/show') return send(200);
    if (!store.models[model]) return send(404, { error: `model '${model}' not found` });
    const { files, renderer, template: given } = store.models[model];
    const isKnown = store.blobs[files['tokenizer_config.json']]?.includes('chat_template');
    const template = given ?? (isKnown ? '<|im_start|>{{ .Prompt }}' : '{{ .Prompt }}');
    const lines = Object.values(files).map((digest) => `FROM /blobs/${digest.replace(':', '-')}`);
    const modelfile = [`# ${model}`, ...lines, `TEMPLATE ${template}`, renderer && `RENDERER ${renderer}`].join('\n');
    return send(200, { template, modelfile });
  });
  const env = { SIDEWISE_CACHE: scratch() };
  const wordsFor = (source, ...words) => ['model', 'import', source, '--set', `model.url=${url}`, ...words];
  return Object.assign(store, { url, env, wordsFor, import: (...words) => sidewise(wordsFor(...words), env) });
}

function tinySmolVlm() {
  const values = Float32Array.from({ length: 4 * 32 }, (_, i) => (i % 32 === 0 ? 127 : Math.floor(i / 32)));
  return folderWith({
    'model.safetensors': safetensorsOf({
      'model.text_model.layers.0.self_attn.q_proj.weight': { shape: [4, 32], values },
    }),
    'config.json': {
      model_type: 'idefics3',
      text_config: { hidden_size: 32, intermediate_size: 32, num_attention_heads: 8 },
      vision_config: {},
    },
    'tokenizer.json': { added_tokens: [], model: { vocab: { a: 0 }, merges: [] } },
  });
}

const checkpointOf = (modelType, more) =>
  folderWith({ 'model.safetensors': '', 'config.json': { model_type: modelType }, ...more });

const hubWith = (folder) => serve((request, response) => setTimeout(sendFileOf, 20, folder, request, response));

test('a SmolVLM becomes two GGUF files, with rotary rows interleaved and matrices quantised', async () => {
  const ollama = await ollamaWith();
  const folder = tinySmolVlm();
  const name = basename(folder).toLowerCase();
  expect(await ollama.import(folder)).toMatchObject({ code: 0, stdout: expect.stringContaining(`--model ${name}`) });
  expect(Object.keys(ollama.models)).toEqual([name]);
  const { files } = ollama.models[name];
  expect(Object.keys(files)).toEqual(['model.gguf', 'projector.gguf']);
  const blocks = [0, 1, 2, 3].map((row) => ollama.blobs[files['model.gguf']].subarray(-160 + 34 * row));
  expect(blocks.map((block) => [block.readUInt16LE(0), block[2], block[3]])).toEqual(
    [0, 2, 1, 3].map((row) => [0x3c00, 127, row]),
  );
});

test('--gguf replaces its own files, and leaves them whole if it fails', async () => {
  const folder = tinySmolVlm();
  const out = scratch();
  const exported = () => sidewise(['model', 'import', folder, '--gguf', out]);
  expect((await exported()).code).toBe(0);
  expect((await exported()).code).toBe(0);
  const before = readFileSync(join(out, 'model.gguf'));
  writeFileSync(join(folder, 'tokenizer.json'), '');
  expect((await exported()).code).toBe(2);
  expect(readdirSync(out)).toEqual(['model.gguf', 'projector.gguf']);
  expect(readFileSync(join(out, 'model.gguf'))).toEqual(before);
});

describe('other architectures', () => {
  async function imported(source, ollama, ifTaken = 'refuse') {
    const server = { url: ollama.url, getsKey: false };
    await importModel({ source, name: 'ours', ifTaken, server, progress() {}, signal: new AbortController().signal });
    return ollama.models.ours;
  }

  test.each([
    ['qwen3_vl', { renderer: 'qwen3-vl-instruct', parser: 'qwen3-vl-instruct' }],
    ['qwen3_5_moe', { renderer: 'qwen3.5' }],
    ['qwen2_5_vl', { template: expect.stringContaining('<|im_start|>assistant') }],
  ])('a %s model is given its chat markers', async (modelType, format) =>
    expect(await imported(checkpointOf(modelType), await ollamaWith())).toMatchObject(format),
  );

  test('a model that would get the bare text is refused, and one whose template Ollama knows is kept', async () => {
    const ollama = await ollamaWith();
    await expect(imported(tinyLlama(1, { hasTemplate: false }), ollama)).rejects.toThrow(/no chat template/);
    expect(ollama.models).toEqual({});
    expect(await imported(tinyLlama(1), ollama)).toBeDefined();
  });

  test('Gemma 3 takes its SentencePiece vocabulary from the hub to Ollama, and is refused without it', async () => {
    const ollama = await ollamaWith();
    const files = { 'model.safetensors': safetensorsOf({}), 'tokenizer.json': {}, 'tokenizer.model': 'pieces' };
    const env = { ...ollama.env, HF_ENDPOINT: (await hubWith(checkpointOf('gemma3', files))).url };
    expect((await sidewise(ollama.wordsFor('some/gemma'), env)).code).toBe(0);
    expect(String(ollama.blobs[ollama.models.gemma.files['tokenizer.model']])).toBe('pieces');
    await expect(imported(checkpointOf('gemma3'), ollama)).rejects.toThrow(/has no tokenizer.model/);
  });

  test('the import on first use keeps a model that got the name meanwhile', async () => {
    const ollama = await ollamaWith();
    ollama.before['/api/create'] = () => void (ollama.models.ours = USERS_MODEL);
    await imported(tinyLlama(1), ollama, 'keep');
    expect(ollama.models).toEqual({ ours: USERS_MODEL });
  });
});

describe('a model that already has the name', () => {
  const NAMED = ['--model', 'ours'];

  test('is replaced only with --replace', async () => {
    const ollama = await ollamaWith({ ours: USERS_MODEL });
    expect(await ollama.import(tinyLlama(1), ...NAMED)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/ours already exists.*--replace/),
    });
    expect(ollama.models).toEqual({ ours: USERS_MODEL });
    expect((await ollama.import(tinyLlama(1), ...NAMED, '--replace')).code).toBe(0);
    expect(Object.keys(ollama.models)).toEqual(['ours']);
    expect(ollama.models.ours.files).toHaveProperty(['model.safetensors']);
  });

  test.each([
    ['has no chat template', { hasTemplate: false }, {}],
    ['is refused by Ollama', {}, { '/api/create': (send) => send(200, { error: 'unsupported architecture' }) }],
    ['ends early', {}, { '/api/create': (send) => send(200, { status: 'converting model' }) }],
    ['cannot learn whether the name is taken', {}, { '/api/show': (send) => send(500) }],
  ])('stays as it was if an import with --replace %s', async (_, options, before) => {
    const ollama = Object.assign(await ollamaWith({ ours: USERS_MODEL }), { before });
    expect((await ollama.import(tinyLlama(1, options), ...NAMED, '--replace')).code).toBe(2);
    expect(ollama.models).toEqual({ ours: USERS_MODEL });
  });

  test('stays as it was if an import with --replace is interrupted, and no draft is left', async () => {
    const ollama = await ollamaWith({ ours: USERS_MODEL });
    const hasDraft = () => Object.keys(ollama.models).length > 1;
    const words = ollama.wordsFor(tinyLlama(1), ...NAMED, '--replace');
    const child = spawn(join(ROOT, 'bin/sidewise'), words, { env: { ...process.env, ...ollama.env } });
    const closed = once(child, 'close');
    ollama.before['/api/show'] = hasDraft;
    await vi.waitUntil(hasDraft, 30_000);
    child.kill('SIGINT');
    await closed;
    expect(ollama.models).toEqual({ ours: USERS_MODEL });
  });
});

test('two imports of one hub id at once take turns, and both succeed', async () => {
  const ollama = await ollamaWith();
  const env = { ...ollama.env, HF_ENDPOINT: (await hubWith(tinyLlama(1))).url };
  const runs = await Promise.all([0, 1].map(() => sidewise(ollama.wordsFor('some/llama'), env)));
  expect(runs).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(Object.keys(ollama.models)).toEqual(['llama']);
});
