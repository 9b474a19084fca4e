// Checkpoints from a local stand-in for the hub, and models that Ollama pulls.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { downloadCheckpoint } from '../../../src/model/hub.ts';
import { pullModel } from '../../../src/model/ollama.ts';
import { PINS } from '../../../src/model/pins.ts';
import { scratch } from '../../support/files.js';

const { signal } = new AbortController();
const download = (folder, id = 'some/model') => downloadCheckpoint(id, folder, () => {}, signal);
afterEach(() => vi.unstubAllEnvs());

async function serve(respond) {
  const urls = [];
  const server = createServer((request, response) => urls.push(request.url) && respond(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, urls };
}

test('a download that was cut off resumes where it stopped, in the commit that it began with', async () => {
  const ranges = [];
  let main = 'aaaa';
  const hub = await serve(({ url, headers: { range } }, response) => {
    response.setHeader('x-repo-commit', main);
    if (!url.endsWith('.safetensors')) return response.end('{}');
    ranges.push(range);
    if (range) return response.writeHead(206).end('6789');
    return response
      .writeHead(200, { 'content-length': 10 })
      .write('012345', () => setTimeout(() => response.destroy(), 200));
  });
  vi.stubEnv('HF_ENDPOINT', hub.url);
  const folder = scratch();
  await expect(download(folder)).rejects.toThrow(/again to resume/);
  main = 'bbbb';
  await download(folder);
  expect([ranges, hub.urls.at(-1), readFileSync(join(folder, 'model.safetensors'), 'utf8')]).toEqual([
    [undefined, 'bytes=6-'],
    '/some/model/resolve/aaaa/model.safetensors',
    '0123456789',
  ]);
});

test.each(['HuggingFaceTB/SmolVLM-500M-Instruct', 'HuggingFaceTB/SmolVLM-256M-Instruct'])(
  '%s comes from its pinned commit, and other bytes are not kept',
  async (id) => {
    const [hub, folder] = [await serve((_, response) => response.end('{}')), scratch()];
    vi.stubEnv('HF_ENDPOINT', hub.url);
    await expect(download(folder, id)).rejects.toThrow(/pinned checksum/);
    expect([hub.urls, readdirSync(folder)]).toEqual([[`/${id}/resolve/${PINS[id].revision}/config.json`], []]);
  },
);

test("the hub is reached through the site's proxy, and a mirror on this machine is not", async () => {
  const [proxy, mirror] = await Promise.all([0, 1].map(() => serve((_, response) => response.end('{}'))));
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
  expect([ollama.urls, progress.mock.calls]).toEqual([['/api/pull'], [['pulling some-vlm', 3, 4]]]);
  lines = [{ error: 'pull model manifest: file does not exist' }];
  await expect(pullModel(ollama.url, 'typo', progress, signal)).rejects.toThrow(/does not exist.*model.name/);
});
