// Recordings of both releases, and filling the gaps of a recording.
// test/released/*/replies are what each release wrote for TASK about test/released/frame, with its default models.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readReplies } from '../../src/runtime/recording.ts';
import { recordsOf, writeMcap } from '../../sim/bags.ts';
import { fakeOllama, replyWith } from '../support/fake-ollama.js';
import { ROOT, scratch, sidewise } from '../support/files.js';
import { released } from '../support/surface.js';
import { box, World } from '../../sim/world.ts';

const TASK = ['--target', 'red box', '--obstacle', 'blue box', '--json'];
const ASK = ['ask', released('frame'), ...TASK];

const textOf = (folder) => readFileSync(join(folder, 'replies.jsonl'), 'utf8');
const linesOf = (folder) => textOf(folder).split('\n').filter(Boolean);
const exchangesOf = async (folder) => (await readReplies(folder, (text) => expect.fail(text))).exchanges;
const filling = (folder, { url }) => ['--replies', folder, '--record', folder, '--set', `model.url=${url}`];

function countsIn(stderr) {
  const [, taken, added] = /taken from .*: (\d+)\. Asked for and added to it: (\d+)\./.exec(stderr);
  return { taken: Number(taken), added: Number(added) };
}

function copyOf(release) {
  const folder = scratch();
  cpSync(released(release, 'replies'), folder, { recursive: true });
  return folder;
}

describe.each(['4179d28', 'e512b9e'])('a real run of %s', (release) => {
  const folder = released(release, 'replies');

  test('opens with every exchange, and gives each answer for its question', async () => {
    const lines = linesOf(folder).map((line) => JSON.parse(line));
    const replies = await readReplies(folder, (text) => expect.fail(text));
    expect(replies.exchanges).toHaveLength(lines.length);
    for (const { context, text, picture, max_tokens, reply, tokens } of lines.filter((line) => line.max_tokens > 0)) {
      const prompt = { context, text, picture: readFileSync(join(folder, picture)), maxTokens: max_tokens };
      expect(await replies.answer(prompt, 0n)).toEqual({ kind: 'answer', text: reply, tokens });
    }
  });

  test('keeps its lines when its gaps are filled, and then replays with no model', async () => {
    const copy = copyOf(release);
    const filled = await sidewise([...ASK, ...filling(copy, await fakeOllama())]);
    expect(filled.messages).toMatchObject([{ status: 'ok', side: 'left' }]);
    expect(textOf(copy).slice(0, textOf(folder).length)).toBe(textOf(folder));
    expect(linesOf(copy)).toHaveLength(linesOf(folder).length + countsIn(filled.stderr).added);
    expect((await sidewise([...ASK, '--replies', copy])).messages).toEqual(filled.messages);
  });
});

test('the searches of e512b9e are read as searches, and find the things', async () => {
  const folder = released('e512b9e/replies');
  expect((await exchangesOf(folder)).slice(0, 2)).toMatchObject([
    { kind: 'search', name: 'red box', regions: JSON.parse(JSON.parse(linesOf(folder)[0]).reply) },
    { kind: 'search', name: 'blue box' },
  ]);
  const { messages } = await sidewise([...ASK, '--replies', folder]);
  expect(messages).toMatchObject([{ status: 'ok', side: 'left' }]);
});

test('a run of 4179d28, which had no encoder, says how to get the searches that it lacks', async () => {
  const { messages } = await sidewise([...ASK, '--replies', released('4179d28/replies')]);
  expect(messages).toMatchObject([
    { status: 'model_unavailable', detail: expect.stringMatching(/a search for .* both --replies and --record/) },
  ]);
});

describe('one folder as --replies and --record', () => {
  async function recorded() {
    const folder = scratch();
    const server = await fakeOllama();
    const { messages } = await sidewise([...ASK, '--record', folder, '--set', `model.url=${server.url}`]);
    server.requests.length = 0;
    return { folder, server, messages, lines: linesOf(folder) };
  }

  test('asks nothing if nothing is missing, under any name of the folder', async () => {
    const { folder, server, messages, lines } = await recorded();
    const link = join(scratch(), 'link');
    symlinkSync(folder, link);
    const run = await sidewise([
      ...ASK,
      '--replies',
      `${folder}/`,
      '--record',
      link,
      '--set',
      `model.url=${server.url}`,
    ]);
    expect(run.messages).toEqual(messages);
    expect(countsIn(run.stderr)).toEqual({ taken: lines.length, added: 0 });
    expect(server.requests).toEqual([]);
  });

  test('asks only for a last line that is torn, and leaves the torn one as it is', async () => {
    const { folder, server, messages, lines } = await recorded();
    const torn = textOf(folder).slice(0, -20);
    writeFileSync(join(folder, 'replies.jsonl'), torn);
    const run = await sidewise([...ASK, ...filling(folder, server)]);
    expect(run.messages).toEqual(messages);
    expect(run.stderr).toMatch(/1 of the lines .* are damaged/);
    expect(countsIn(run.stderr)).toEqual({ taken: lines.length - 1, added: 1 });
    expect(server.chats()).toHaveLength(1);
    expect(textOf(folder)).toBe(`${torn}\n${lines.at(-1)}`);
  });

  test('loses nothing when it is killed halfway, and the next run goes on from there', async () => {
    const folder = copyOf('4179d28');
    const old = await exchangesOf(folder);
    const server = await fakeOllama();
    const child = spawn(join(ROOT, 'bin/sidewise'), [...ASK, ...filling(folder, server)], { stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    server.chat = (response, _, url) =>
      server.chats().length === 1 ? response.end(replyWith(url, 'Yes')) : child.kill('SIGKILL');
    await once(child, 'close');
    const kept = await exchangesOf(folder);
    expect(kept.slice(0, old.length)).toEqual(old);
    expect(kept.at(-1)).toMatchObject({ kind: 'model', reply: 'Yes' });

    server.chat = undefined;
    const [answered, cutOff] = server.chats();
    server.requests.length = 0;
    expect((await sidewise([...ASK, ...filling(folder, server)])).code).toBe(0);
    expect(server.chats()).toContainEqual(cutOff);
    expect(server.chats()).not.toContainEqual(answered);
  });

  test('begins a folder that is not there yet, in a replay too', async () => {
    const shots = [...new World().film(0.5, () => ({ solids: [box('blue box', 2, 0), box('red box', 3, 1)] }))];
    const bag = await writeMcap(join(scratch(), 'a.mcap'), recordsOf(shots));
    const words = ['replay', bag, ...TASK, ...filling(join(scratch(), 'new'), await fakeOllama())];
    const first = await sidewise(words);
    const second = await sidewise(words);
    expect(first.messages.at(-1)).toMatchObject({ status: 'ok', side: 'left' });
    expect(countsIn(first.stderr).added).toBeGreaterThan(0);
    expect(second.messages).toEqual(first.messages);
    expect(countsIn(second.stderr).added).toBe(0);
  });

  test('writes format 2, in which a search has a kind of its own', async () => {
    const { lines } = await recorded();
    expect(JSON.parse(lines[0])).toMatchObject({
      format: 2,
      kind: 'search',
      name: 'red box',
      regions: expect.any(Array),
    });
    expect(JSON.parse(lines.at(-1))).toMatchObject({ format: 2, kind: 'model', reply: expect.any(String) });
  });
});

test('a search whose regions are damaged is left out, with a warning', async () => {
  const folder = copyOf('e512b9e');
  const whole = await exchangesOf(folder);
  appendFileSync(join(folder, 'replies.jsonl'), `\n${linesOf(folder)[0].replaceAll('runs', 'ruins')}`);
  const warnings = [];
  expect((await readReplies(folder, (text) => warnings.push(text))).exchanges).toEqual(whole);
  expect(warnings).toEqual([expect.stringMatching(/1 of the lines/)]);
});
