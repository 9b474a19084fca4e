// A local server that is as strict as hosted models are.
import { expect, onTestFinished, test, vi } from 'vitest';
import { openModel } from '../../../src/model/model.ts';
import { openOracle } from '../../../src/runtime/answer.ts';
import { fakeOllama, replyWith } from '../../support/fake-ollama.js';
import { SCENE } from '../../support/live.js';
import { settingsWith, World } from '../../support/world.js';

async function hosted(chat, given) {
  const server = Object.assign(await fakeOllama(), { chat });
  const parameters = { 'model.url': server.url, 'model.api': 'chat-completions', 'model.name': 'hosted', ...given };
  const model = openModel(settingsWith(parameters).model, () => {});
  const ask = () => model.ask({ context: '', text: 'Hello', maxTokens: 1 }, new AbortController().signal);
  return { server, parameters, ask };
}

const refuse = (response, message, status = 400, headers = {}) =>
  response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));

test.each([
  ['names it', (field) => `Unsupported parameter: '${field}' is not supported with this model.`, 5],
  ['does not say why', () => 'Bad request.', 32],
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
  expect([await ask(), server.requests.length]).toEqual([refusal, sent]);

  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 121_000);
  onTestFinished(() => vi.restoreAllMocks());
  server.chat = undefined;
  expect(await ask()).toMatchObject({ kind: 'answer' });
});
