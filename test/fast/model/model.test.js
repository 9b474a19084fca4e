import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { asPromptText } from '../../../src/core/language/words.ts';
import { importModel } from '../../../src/model/import/import.ts';
import { serverUrl } from '../../../src/model/server.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { scratch, sidewise } from '../../support/files.js';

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
    const toFiles = ['model', 'import', folder, '--gguf', scratch()];
    expect([(await sidewise(toFiles)).code, (await sidewise(toFiles)).code], 'it replaces its own files').toEqual([
      0, 0,
    ]);
    expect(Object.keys(server.requests.at(-1).body.files)).toEqual(['model.gguf', 'projector.gguf']);
    const gguf = server.requests.find(({ body }) => body.includes?.('blk.0.attn_q.weight')).body;
    const blocks = [0, 1, 2, 3].map((row) => gguf.subarray(-160 + 34 * row));
    expect(blocks.map((block) => [block.readUInt16LE(0), block[2], block[3]])).toEqual(
      [0, 2, 1, 3].map((row) => [0x3c00, 127, row]),
    );
  });

  async function importOf(modelType, options) {
    const [folder, server] = [scratch(), await fakeOllama(options)];
    writeFileSync(join(folder, 'model.safetensors'), '');
    writeFileSync(join(folder, 'config.json'), JSON.stringify({ model_type: modelType }));
    const { signal } = new AbortController();
    const problem = await importModel({
      source: folder,
      name: 'mine',
      serverUrl: server.url,
      progress() {},
      signal,
    }).catch(({ message }) => message);
    return { problem, requests: server.requests };
  }

  test.each([
    ['qwen3_vl', { renderer: 'qwen3-vl-instruct', parser: 'qwen3-vl-instruct' }],
    ['qwen3_5_moe', { renderer: 'qwen3.5' }],
    ['qwen2_5_vl', { template: expect.stringContaining('<|im_start|>assistant') }],
  ])('a %s model is given its chat markers', async (modelType, format) =>
    expect((await importOf(modelType)).requests.at(-1).body).toMatchObject(format),
  );

  test('a model that would get the bare text is refused, and one whose template Ollama knows is kept', async () => {
    const { problem, requests } = await importOf('other', { template: '{{ .Prompt }}' });
    expect([problem, requests.at(-1).url]).toEqual([expect.stringMatching(/no chat template/), '/api/delete']);
    expect((await importOf('other', { template: '[INST]{{ .Prompt }}[/INST]' })).problem).toBeUndefined();
  });
});
