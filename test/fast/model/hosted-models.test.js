// A local server that is as strict as hosted models are.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openModel } from '../../../src/model/model.ts';
import { openOracle } from '../../../src/runtime/answer.ts';
import { recordsOf, writeMcap } from '../../../sim/bags.ts';
import { fakeOllama, replyWith } from '../../support/fake-ollama.js';
import { scratch, sidewise } from '../../support/files.js';
import { serve } from '../../support/http.js';
import { SCENE } from '../../support/live.js';
import { settingsWith, World } from '../../../sim/world.ts';

async function hosted(chat, given) {
  const server = Object.assign(await fakeOllama(), { chat });
  const parameters = { 'model.url': server.url, 'model.api': 'chat-completions', 'model.name': 'hosted', ...given };
  const model = openModel(settingsWith(parameters).model, () => {});
  const ask = (more) => model.ask({ context: '', text: 'Hello', maxTokens: 1, ...more }, new AbortController().signal);
  return { server, parameters, ask };
}

const refuse = (response, message, status = 400, headers = {}) =>
  response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));

test.each([
  ['names it', (field) => `Unsupported parameter: '${field}' is not supported with this model.`, 5],
  ['does not say why', () => 'Bad request.', 8],
])('a reasoning model that refuses a field and %s is asked in a form that it takes', async (_, messageOf, most) => {
  const { server, ask } = await hosted((response, body, url) => {
    const field = ['max_tokens', 'temperature', 'logprobs', 'chat_template_kwargs'].find((name) => name in body);
    return field ? refuse(response, messageOf(field)) : response.end(replyWith(url, 'Yes'));
  });
  expect(await ask()).toMatchObject({ text: 'Yes' });
  const tries = server.chats().length;
  expect(tries).toBeLessThanOrEqual(most);
  await ask();
  expect(server.chats().slice(tries)).toMatchObject([
    { max_completion_tokens: expect.any(Number), reasoning_effort: 'none' },
  ]);
});

test('a 403 that names a field drops that field, and any other shows what the server said', async () => {
  const { server, ask } = await hosted((response, body, url) =>
    body.logprobs
      ? refuse(response, 'You are not allowed to request logprobs from this model', 403)
      : response.end(replyWith(url, 'Yes')),
  );
  expect(await ask()).toMatchObject({ text: 'Yes' });
  expect(server.chats()).toHaveLength(2);
  server.chat = (response) => refuse(response, 'Country not supported', 403);
  expect((await ask()).detail).toMatch(/Country not supported.*SIDEWISE_API_KEY/);
  expect(server.chats()).toHaveLength(3);
});

test('a refusal that is about no field is reported after a few tries, and no field is lost', async () => {
  const { server, ask } = await hosted((response) => refuse(response, 'The picture is too large'));
  expect((await ask()).detail).toMatch(/picture is too large/);
  expect(server.chats()).toHaveLength(3);
  server.chat = undefined;
  await ask();
  expect(server.chats().at(-1)).toMatchObject({ logprobs: true, temperature: 0, seed: 0, max_tokens: 1 });
});

/** `listed` answers the request for the models. */
async function hostedWithList(listed, chat) {
  const bodies = [];
  const { url } = await serve(async (request, response) => {
    if (request.url.endsWith('/models')) return listed(response);
    bodies.push(JSON.parse(Buffer.concat(await request.toArray())));
    return chat(response, bodies.at(-1), request.url);
  });
  return { ...(await hosted(undefined, { 'model.url': url })), url, bodies };
}

test.each([400, 401, 403])(
  'a list of models that is refused with %i leaves it to the first question',
  async (status) => {
    const { ask } = await hostedWithList(
      (response) => refuse(response, 'x-api-key header is required', status),
      (response, _, url) => response.end(replyWith(url, 'Yes')),
    );
    expect(await ask()).toMatchObject({ text: 'Yes' });
  },
);

test('doctor asks a question if the list is refused, and so finds a wrong key', async () => {
  const refusal = (response) => refuse(response, 'Invalid key', 401);
  const { url } = await hostedWithList(refusal, refusal);
  const bag = await writeMcap(join(scratch(), 'a.mcap'), recordsOf([new World().shoot(1, SCENE)]));
  const flags = ['--json', '--set', `model.url=${url}`, '--set', 'model.api=chat-completions'];
  const { messages } = await sidewise(['doctor', bag, ...flags]);
  expect(messages.find(({ check }) => check === 'model')).toMatchObject({
    level: 'error',
    text: expect.stringMatching(/Invalid key.*SIDEWISE_API_KEY/),
  });
});

test('a model that is listed with a prefix, refuses a seed and cannot stop thinking answers at temperature 0', async () => {
  function chat(response, body, url) {
    const unknown = ['chat_template_kwargs', 'seed'].filter((field) => field in body);
    if (unknown.length > 0) return refuse(response, unknown.map((field) => `Unknown name "${field}".`).join('\n'));
    if (body.reasoning_effort === 'none') return refuse(response, 'This model only works in thinking mode.');
    return response.end(body.max_tokens > 1000 ? replyWith(url, 'Yes') : replyWith(url, '', { finish: 'length' }));
  }
  const list = (response) => response.end(JSON.stringify({ data: [{ id: 'models/hosted' }] }));
  const { ask, bodies } = await hostedWithList(list, chat);
  expect(await ask()).toMatchObject({ text: 'Yes' });
  expect(bodies.length).toBeLessThanOrEqual(6);
  bodies.length = 0;
  expect(await ask()).toMatchObject({ text: 'Yes' });
  expect(bodies).toMatchObject([{ temperature: 0, reasoning_effort: 'low', logprobs: true }]);
});

test('a schema is strict, unless the server refuses that', async () => {
  const { server, ask } = await hosted((response, _, url) => response.end(replyWith(url, '{}')));
  const lastSchema = () => server.chats().at(-1).response_format.json_schema;
  await ask({ schema: { type: 'object' } });
  expect(lastSchema().strict).toBe(true);
  server.chat = (response, _, url) =>
    lastSchema().strict ? refuse(response, 'Not supported.') : response.end(replyWith(url, '{}'));
  expect(await ask({ schema: { type: 'object' } })).toMatchObject({ text: '{}' });
  await ask({ schema: { type: 'object' } });
  expect(lastSchema()).toEqual({ name: 'reply', schema: { type: 'object' } });
  expect(server.chats().at(-1).temperature).toBe(0);
});

test('boxes work with a server that takes only an object at the root of a schema', async () => {
  const items = [{ label: 'red ball', bbox_2d: [100, 100, 200, 200] }];
  const { parameters } = await hosted(
    (response, { response_format }, url) =>
      response_format.json_schema.schema.type === 'object'
        ? response.end(replyWith(url, JSON.stringify({ items })))
        : refuse(response, 'schema must be of type "object"'),
    { 'model.locator': 'boxes' },
  );
  const world = new World();
  const [x0, y0, x1, y1] = world.shoot(0, SCENE).things.find(({ name }) => name === 'red ball').box;
  items[0].bbox_2d = [x0 / 0.16, y0 / 0.12, x1 / 0.16, y1 / 0.12].map(Math.round);
  const { answer } = openOracle(
    settingsWith(parameters).model,
    () => {},
    () => {},
  );
  expect((await world.decide(SCENE, { target: 'red ball' }, { parameters, answer })).status).toBe('ok');
});

test.each(['ollama', 'chat-completions'])('a short rate limit of %s is waited out', async (api) => {
  const askedAtMs = [];
  const { ask } = await hosted(
    (response, _, url) =>
      askedAtMs.push(performance.now()) === 1
        ? refuse(response, 'Slow down', 429, { 'retry-after': '1' })
        : response.end(replyWith(url, 'Yes')),
    { 'model.api': api },
  );
  expect(await ask()).toMatchObject({ text: 'Yes' });
  expect(askedAtMs[1] - askedAtMs[0]).toBeGreaterThan(990);
});

test.each([
  ['seconds', () => '120'],
  ['a date', () => new Date(Date.now() + 120_000).toUTCString()],
])('a long rate limit, given as %s, is named, and nothing is sent until it is over', async (_, retryAfter) => {
  const { server, ask } = await hosted((response) =>
    refuse(response, 'Slow down', 429, { 'retry-after': retryAfter() }),
  );
  const refusal = await ask();
  expect(refusal.detail).toMatch(/rate limit.* after 1(19|20) s/);
  const sent = server.requests.length;
  expect(await ask()).toEqual(refusal);
  expect(server.requests).toHaveLength(sent);

  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 121_000);
  onTestFinished(() => vi.restoreAllMocks());
  server.chat = undefined;
  expect(await ask()).toMatchObject({ kind: 'answer' });
});
