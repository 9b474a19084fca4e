// Tiny checkpoints with random weights, in the layout of the hub. They load and run, and know nothing.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { scratch } from './files.js';

/** Each tensor is a shape, or `{ shape, values }`. */
export function safetensorsOf(tensors, seed = 1) {
  const random = seededRandom(seed);
  const header = {};
  const data = [];
  let offset = 0;
  for (const [name, tensor] of Object.entries(tensors)) {
    const shape = tensor.shape ?? tensor;
    const length = shape.reduce((a, b) => a * b);
    const values = tensor.shape ? tensor.values : Float32Array.from({ length }, () => random() - 0.5);
    header[name] = { dtype: 'F32', shape, data_offsets: [offset, offset + values.byteLength] };
    offset += values.byteLength;
    data.push(Buffer.from(values.buffer));
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** Objects are written as JSON. */
export function folderWith(files) {
  const folder = scratch();
  for (const [name, contents] of Object.entries(files))
    writeFileSync(join(folder, name), contents.constructor === Object ? JSON.stringify(contents) : contents);
  return folder;
}

const CHATML =
  "{% for message in messages %}{{'<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + '\n'}}{% endfor %}" +
  "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}";

export const tinyLlama = (seed, { hasTemplate = true } = {}) =>
  folderWith({
    'model.safetensors': safetensorsOf({ 'model.embed_tokens.weight': [4, 32], 'lm_head.weight': [4, 32] }, seed),
    'config.json': { architectures: ['LlamaForCausalLM'], model_type: 'llama', vocab_size: 4, num_attention_heads: 2 },
    'tokenizer.json': { model: { vocab: { a: 0, b: 1, c: 2, d: 3 }, merges: [] } },
    'tokenizer_config.json': hasTemplate ? { chat_template: CHATML } : {},
  });
