import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { asPromptText } from '../../src/language/words.ts';
import { downloadCheckpoint } from '../../src/model/hub.ts';

import { serverUrl } from '../../src/model/server.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratch, sidewise } from '../support/files.js';

test.each([
  ['box', 'http://box:11434'],
  ['box:80', 'http://box'],
  ['0.0.0.0:9000', 'http://127.0.0.1:9000'],
  ['https://box/ollama/', 'https://box/ollama'],
])('the address %s is %s', (address, url) => expect(serverUrl(address)).toBe(url));

test('a description cannot hold a control token, a picture marker or a new line', () => {
  expect(asPromptText('cup\n[img-0]<end_of_utterance> 杯子')).toBe('cup img-0 end_of_utterance 杯子');
});

describe('import', () => {
  test('a folder becomes two GGUF files, with rotary rows interleaved and matrices quantised', async () => {
    const [folder, server] = [join(scratch(), 'My Model'), await fakeOllama()];
    const rows = Float32Array.from({ length: 4 * 32 }, (_, i) => (i % 32 === 0 ? 127 : Math.floor(i / 32)));
    const header = Buffer.from(
      JSON.stringify({
        'model.text_model.layers.0.self_attn.q_proj.weight': { dtype: 'F32', shape: [4, 32], data_offsets: [0, 512] },
      }),
    );
    mkdirSync(folder);
    writeFileSync(
      join(folder, 'model.safetensors'),
      Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, Buffer.from(rows.buffer)]),
    );
    writeFileSync(
      join(folder, 'config.json'),
      JSON.stringify({
        model_type: 'idefics3',
        text_config: { hidden_size: 32, intermediate_size: 32, num_attention_heads: 8 },
        vision_config: {},
      }),
    );
    writeFileSync(
      join(folder, 'tokenizer.json'),
      JSON.stringify({ added_tokens: [], model: { vocab: { a: 0 }, merges: [] } }),
    );

    const { code, stdout } = await sidewise(['model', 'import', folder, '--set', `model.url=${server.url}`], {
      SIDEWISE_CACHE: scratch(),
    });
    expect([code, stdout]).toEqual([0, expect.stringMatching(/--model my-model/)]);
    expect(Object.keys(server.requests.at(-1).body.files)).toEqual(['model.gguf', 'projector.gguf']);
    const gguf = server.requests.find(({ body }) => body.includes?.('blk.0.attn_q.weight')).body;
    const blocks = [0, 1, 2, 3].map((row) => gguf.subarray(-160 + 34 * row));
    expect(blocks.map((block) => [block.readUInt16LE(0), block[2], block[3]])).toEqual(
      [0, 2, 1, 3].map((row) => [0x3c00, 127, row]),
    );
  });

  test('a download that was cut off resumes where it stopped', async () => {
    const ranges = [];
    const hub = createServer(({ url, headers: { range } }, response) => {
      if (!url.endsWith('.safetensors')) return response.end('{}');
      ranges.push(range);
      if (range) return response.writeHead(206).end('6789');
      return response
        .writeHead(200, { 'content-length': 10 })
        .write('012345', () => setTimeout(() => response.destroy(), 200));
    }).listen(0, '127.0.0.1');
    await once(hub, 'listening');
    vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}`);
    onTestFinished(() => {
      vi.unstubAllEnvs();
      hub.close().closeAllConnections();
    });
    const folder = scratch();
    const download = () => downloadCheckpoint('some/model', folder, () => {}, new AbortController().signal);
    await expect(download()).rejects.toThrow(/again to resume/);
    await download();
    expect([ranges, readFileSync(join(folder, 'model.safetensors'), 'utf8')]).toEqual([
      [undefined, 'bytes=6-'],
      '0123456789',
    ]);
  });
});
