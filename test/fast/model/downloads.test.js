// Checkpoints from a local stand-in for the hub, and models that Ollama pulls.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { downloadCheckpoint } from '../../../src/model/hub.ts';
import { pullModel } from '../../../src/model/ollama.ts';
import { PINS } from '../../../src/model/pins.ts';
import { safetensorsOf } from '../../support/checkpoints.js';
import { scratch } from '../../support/files.js';
import { serve } from '../../support/http.js';

const { signal } = new AbortController();
const download = (folder, id = 'some/model') => downloadCheckpoint(id, folder, () => {}, signal);
afterEach(() => vi.unstubAllEnvs());

const WEIGHTS = safetensorsOf({ weight: [2] });
const checkpoint = ({ url }, response) => response.end(url.endsWith('.safetensors') ? WEIGHTS : '{}');

test('a download that was cut off resumes where it stopped, in the commit that it began with', async () => {
  const ranges = [];
  let main = 'aaaa';
  const hub = await serve(({ url, headers: { range } }, response) => {
    response.setHeader('x-repo-commit', main);
    if (!url.endsWith('.safetensors')) return response.end('{}');
    ranges.push(range);
    if (range) return response.writeHead(206).end(WEIGHTS.subarray(6));
    return response
      .writeHead(200, { 'content-length': WEIGHTS.length })
      .write(WEIGHTS.subarray(0, 6), () => setTimeout(() => response.destroy(), 200));
  });
  vi.stubEnv('HF_ENDPOINT', hub.url);
  const folder = scratch();
  await expect(download(folder)).rejects.toThrow(/again to resume/);
  main = 'bbbb';
  await download(folder);
  expect(ranges).toEqual([undefined, 'bytes=6-']);
  expect(hub.urls.at(-1)).toBe('/some/model/resolve/aaaa/model.safetensors');
  expect(readFileSync(join(folder, 'model.safetensors'))).toEqual(WEIGHTS);
});

test.each(['config.json', 'tokenizer.model', 'chat_template.jinja', 'model.safetensors'])(
  'a login page that comes in place of %s is not kept',
  async (file) => {
    let isLoggedIn = false;
    const hub = await serve((request, response) =>
      !isLoggedIn && request.url.endsWith(file) ? response.end('<!DOCTYPE html>Log in') : checkpoint(request, response),
    );
    vi.stubEnv('HF_ENDPOINT', hub.url);
    const folder = scratch();
    await expect(download(folder)).rejects.toThrow(/login/);
    isLoggedIn = true;
    await download(folder);
    expect(readFileSync(join(folder, file), 'utf8')).not.toContain('Log in');
  },
);

test('the token goes to the hub, and not to the server that the hub redirects to', async () => {
  const files = await serve(checkpoint);
  const hub = await serve(({ url }, response) => response.writeHead(302, { location: files.url + url }).end());
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('HF_TOKEN', 'hf_sesame\n');
  await download(scratch());
  expect(new Set(hub.authorizations)).toEqual(new Set(['Bearer hf_sesame']));
  expect(new Set(files.authorizations)).toEqual(new Set([undefined]));
});

test.each(['HuggingFaceTB/SmolVLM-500M-Instruct', 'HuggingFaceTB/SmolVLM-256M-Instruct'])(
  '%s comes from its pinned commit, and other bytes are not kept',
  async (id) => {
    const hub = await serve((_, response) => response.end('{}'));
    const folder = scratch();
    vi.stubEnv('HF_ENDPOINT', hub.url);
    await expect(download(folder, id)).rejects.toThrow(/pinned checksum/);
    expect(hub.urls).toEqual([`/${id}/resolve/${PINS[id].revision}/config.json`]);
    expect(readdirSync(folder)).toEqual([]);
  },
);

test("the hub is reached through the site's proxy, and a mirror on this machine is not", async () => {
  const [proxy, mirror] = await Promise.all([serve(checkpoint), serve(checkpoint)]);
  vi.stubEnv('http_proxy', proxy.url);
  vi.stubEnv('no_proxy', '');
  vi.stubEnv('HF_ENDPOINT', mirror.url);
  await download(scratch());
  expect(proxy.urls).toEqual([]);
  vi.stubEnv('HF_ENDPOINT', 'http://hub.invalid');
  await download(scratch());
  expect(proxy.urls).toEqual(mirror.urls.map((path) => `http://hub.invalid${path}`));
});

test('a pull shows its progress, and a name that the registry lacks is said to be so', async () => {
  let lines = [{ status: 'pulling', completed: 3, total: 4 }, { status: 'success' }];
  const ollama = await serve((_, response) => response.end(lines.map((line) => JSON.stringify(line)).join('\n')));
  const progress = vi.fn();
  await pullModel(ollama.url, 'some-vlm', progress, signal);
  expect(ollama.urls).toEqual(['/api/pull']);
  expect(progress.mock.calls).toEqual([['pulling some-vlm', 3, 4]]);
  lines = [{ error: 'pull model manifest: file does not exist' }];
  await expect(pullModel(ollama.url, 'typo', progress, signal)).rejects.toThrow(/does not exist.*model.name/);
});
