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

const WIDTH = 128;
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
const PIECES = ['<pad>', '</s>', '<unk>', ...BYTES, ...'▁abcdefghijklmnopqrstuvwxyz'.split('')];

/** English letters, and bytes for all else, as in SigLIP's own. */
export const TINY_VOCABULARY = {
  added_tokens: [],
  normalizer: null,
  decoder: null,
  pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' },
  post_processor: {
    type: 'TemplateProcessing',
    single: [{ Sequence: { id: 'A', type_id: 0 } }, { SpecialToken: { id: '</s>', type_id: 0 } }],
  },
  model: { type: 'Unigram', unk_id: 2, byte_fallback: true, vocab: PIECES.map((piece) => [piece, -1]) },
};

export function tinySiglip() {
  const layer = (name, ...shape) => ({ [`${name}.weight`]: shape, [`${name}.bias`]: [shape[0]] });
  const linears = (prefix, ...names) => names.map((name) => layer(`${prefix}.${name}`, WIDTH, WIDTH));
  const norms = (prefix, ...names) => names.map((name) => layer(`${prefix}.${name}`, WIDTH));
  const projections = ['q', 'k', 'v', 'out'].map((part) => `self_attn.${part}_proj`);
  const blockOf = (tower) => [
    ...linears(`${tower}.encoder.layers.0`, ...projections, 'mlp.fc1', 'mlp.fc2'),
    ...norms(`${tower}.encoder.layers.0`, 'layer_norm1', 'layer_norm2'),
  ];
  const tensors = Object.assign(
    {
      logit_scale: [1],
      logit_bias: [1],
      'vision_model.embeddings.position_embedding.weight': [4, WIDTH],
      'vision_model.head.probe': [1, 1, WIDTH],
      'vision_model.head.attention.in_proj_weight': [3 * WIDTH, WIDTH],
      'vision_model.head.attention.in_proj_bias': [3 * WIDTH],
      'text_model.embeddings.position_embedding.weight': [32, WIDTH],
      'text_model.embeddings.token_embedding.weight': [PIECES.length, WIDTH],
    },
    layer('vision_model.embeddings.patch_embedding', WIDTH, 3, 16, 16),
    ...blockOf('vision_model'),
    ...blockOf('text_model'),
    ...linears('vision_model.head', 'attention.out_proj', 'mlp.fc1', 'mlp.fc2'),
    ...linears('text_model', 'head'),
    ...norms('vision_model', 'post_layernorm', 'head.layernorm'),
    ...norms('text_model', 'final_layer_norm'),
  );
  return folderWith({
    'model.safetensors': safetensorsOf(tensors),
    'config.json': { model_type: 'siglip', vision_config: { num_attention_heads: 2, num_hidden_layers: 1 } },
    'tokenizer.json': TINY_VOCABULARY,
    'tokenizer_config.json': { pad_token: '</s>', eos_token: '</s>' },
  });
}
