// No password, token or key is shown, and the key goes only where it was meant to go.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openModel } from '../../../src/model/model.ts';
import { withoutSecrets } from '../../../src/model/secrets.ts';
import { plainTextWarning, requireKnownHost } from '../../../src/model/server.ts';
import { fakeOllama, replyWith } from '../../support/fake-ollama.js';
import { scratch, scratchFile, sidewise } from '../../support/files.js';
import { released } from '../../support/surface.js';
import { settingsWith } from '../../../sim/world.ts';

const KEY = 'sk-live/4f9TqLm2+Zx8Wc7Rb"Hn3';
const PARTS = /4f9TqLm2|Zx8Wc7Rb|hunter2/;
afterEach(() => vi.unstubAllEnvs());

const eachAs = (write) => (key) => key.replace(/\W/g, (character) => write(character.charCodeAt(0)));
const SPELLINGS = {
  'as it is': (key) => key,
  'in JSON': (key) => JSON.stringify(key).slice(1, -1).replaceAll('/', '\\/'),
  'in JSON twice': (key) => JSON.stringify(JSON.stringify(key).slice(1, -1)).slice(1, -1),
  'with Unicode escapes': eachAs((code) => `\\u${code.toString(16).padStart(4, '0')}`),
  'in a URL': encodeURIComponent,
  'in HTML': eachAs((code) => `&#${code};`),
  'in hexadecimal': (key) => Buffer.from(key).toString('hex'),
  'in Base64': (key) => btoa(key).replace(/=+$/, ''),
  'in capitals': (key) => key.toUpperCase(),
  'over two lines': (key) => `${key.slice(0, 9)}\n${key.slice(9)}`,
  'cut off': (key) => key.slice(0, -3),
};

test.each(Object.entries(SPELLINGS))('a key is hidden %s', (_, spell) => {
  const keys = fc.stringMatching(/^[A-Za-z0-9]{8}[-_/+=."][A-Za-z0-9]{4}[-_/+=."][A-Za-z0-9]{8,30}$/);
  function isHidden(key) {
    vi.stubEnv('SIDEWISE_API_KEY', key);
    expect(withoutSecrets(`— ${spell(key)} —`)).toMatch(/^— \*\*\* —$/);
  }
  return fc.assert(fc.property(keys, isHidden), { seed: 1, numRuns: 50 });
});

test.each([
  ['http://bob:hunter2@host/v1', 'http://***@host/v1'],
  ['http://bob:hun@ter/2#@host', 'http://***@host'],
  ['http://bob:my hunter2@host', 'http://***@host'],
  ['http://bob:1234@host', 'http://***@host'],
  ['https://hunter2@host', 'https://***@host'],
  ['is "bob:hunter2@host:80"', 'is "***@host:80"'],
  ['"http://bob:hunter2', '"http://bob:***'],
  ['"https://host/v1?key=hunter2"', '"https://host/v1?***"'],
])('%s is shown as %s', (text, shown) => expect(withoutSecrets(text)).toBe(shown));

test.each([
  'The model server at http://127.0.0.1:11434 failed; ask ops@example.org.',
  'http://[::1]:8000/v1 has no model qwen3-vl:4b',
  'The robot uses a mesh of id:3 at 30 Hz',
])('ordinary text stays: %s', (text) => {
  vi.stubEnv('SIDEWISE_API_KEY', 'sesame');
  expect(withoutSecrets(text)).toBe(text);
});

describe('the commands show no secret', () => {
  const ASK = ['ask', released('scene'), '--target', 'red ball', '--obstacle', 'blue box'];
  const importing = async () => ['model', 'import', 'a/b', '--set', `model.url=${await emptyOllama()}`];
  const emptyOllama = async () => (await fakeOllama({ hasModel: false })).url;
  const overridden = (url) => async () => [
    ...ASK,
    '--params',
    scratchFile('p.yaml', `/**: {ros__parameters: {model.url: "${url}"}}`),
    '--set',
    `model.url=${await emptyOllama()}`,
  ];

  test.each([
    ['a hub with a password', importing, { HF_ENDPOINT: 'http://bob:hunter2@127.0.0.1:1' }, /HF_ENDPOINT must/],
    ['a token with a line break', importing, { HF_TOKEN: 'hf_4f9TqLm2\nZx8Wc7Rb' }, /HF_TOKEN holds/],
    ['an overridden address', overridden('http://bob:hunter2@host'), {}, /model.url is/],
    ['a long overridden address', overridden(`bob:${'hunter2'.repeat(20)}@host`), {}, /model.url is/],
    ['an address with a key', () => [...ASK, '--set', 'model.url=http://127.0.0.1:1/?key=hunter2'], {}, /query/],
  ])('%s', async (_, wordsOf, env, cause) => {
    const { stdout, stderr } = await sidewise(await wordsOf(), { ...env, SIDEWISE_DEBUG: '1' });
    expect(stderr).toMatch(cause);
    expect(stdout + stderr).not.toMatch(PARTS);
  });

  const echoes = {
    'an error': (response) => response.writeHead(500).end(`{"error": "key ${SPELLINGS['in JSON'](KEY)}"}`),
    'an answer': (response, _, url) => response.end(replyWith(url, `Your key is ${KEY}`)),
  };
  test.each(Object.entries(echoes))('a server that repeats the key in %s', async (_, chat) => {
    const server = Object.assign(await fakeOllama(), { chat });
    const out = scratch();
    const model = ['--model', 'any', '--set', `model.url=${server.url}`];
    const runs = await Promise.all(
      [
        [...ASK, '--json', '--record', out],
        ['eval', released('scene'), '--alone', '--measure', 'direction', '--out', out],
      ].map((words) => sidewise([...words, ...model], { SIDEWISE_API_KEY: KEY })),
    );
    const files = readdirSync(out, { recursive: true }).filter((path) => /\.(jsonl?|html)$/.test(path));
    const written = JSON.stringify(runs) + files.map((path) => readFileSync(join(out, path), 'utf8')).join();
    expect(runs[0].stdout).toContain('***');
    expect(written).not.toMatch(PARTS);
  });
});

describe.each(['ollama', 'chat-completions'])('with %s', (api) => {
  function ask(url, urlAtStart) {
    vi.stubEnv('SIDEWISE_API_KEY', 'sesame');
    const { model } = settingsWith({ 'model.url': url, 'model.api': api, 'model.name': 'any' });
    const prompt = { context: '', text: 'Hello', maxTokens: 1 };
    return openModel({ ...model, urlAtStart }, () => {}).ask(prompt, new AbortController().signal);
  }
  const keysSentTo = ({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))];

  test('the key goes only to the address that was given at start-up', async () => {
    const [first, second] = await Promise.all([fakeOllama(), fakeOllama()]);
    await ask(first.url, first.url);
    await ask(second.url, first.url);
    await ask(`${second.url}/theirs`, `${second.url}/ours`);
    expect(keysSentTo(first)).toEqual(['Bearer sesame']);
    expect(keysSentTo(second)).toEqual([undefined]);
  });

  test('a redirect is not followed', async () => {
    const [first, second] = await Promise.all([fakeOllama(), fakeOllama()]);
    first.chat = (response, _, url) => response.writeHead(307, { location: second.url + url }).end();
    expect(await ask(first.url)).toMatchObject({ status: 'model_unavailable' });
    expect(second.requests).toEqual([]);
  });
});

test('a running node may change to a server on its own machine or on the one that it began with, and to no other', () => {
  vi.stubEnv('OLLAMA_HOST', '');
  for (const url of ['', 'localhost:8000', 'http://gpu.invalid:8000']) requireKnownHost(url, 'gpu.invalid');
  for (const url of ['other.invalid', 'http://127.0.0.1.invalid', 'http://gpu.invalid.invalid'])
    expect(() => requireKnownHost(url, 'gpu.invalid')).toThrow(/only at start-up/);
});

test('a key that would cross the network unencrypted is warned of', () => {
  expect(plainTextWarning('http://gpu.invalid')).toBeUndefined();
  vi.stubEnv('SIDEWISE_API_KEY', 'sesame');
  expect(plainTextWarning('http://gpu.invalid')).toMatch(/without encryption/);
  expect(plainTextWarning('https://gpu.invalid')).toBeUndefined();
  expect(plainTextWarning('http://127.0.0.1:8000')).toBeUndefined();
});
