// Tiny checkpoints in the layout of the hub. They load and run; those with random weights know nothing.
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
export function folderWith(files, folder = scratch()) {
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

/** The shape of each tensor of a SigLIP with one layer. */
function siglipShapes(pieces) {
  const layer = (name, ...shape) => ({ [`${name}.weight`]: shape, [`${name}.bias`]: [shape[0]] });
  const linears = (prefix, ...names) => names.map((name) => layer(`${prefix}.${name}`, WIDTH, WIDTH));
  const norms = (prefix, ...names) => names.map((name) => layer(`${prefix}.${name}`, WIDTH));
  const projections = ['q', 'k', 'v', 'out'].map((part) => `self_attn.${part}_proj`);
  const blockOf = (tower) => [
    ...linears(`${tower}.encoder.layers.0`, ...projections, 'mlp.fc1', 'mlp.fc2'),
    ...norms(`${tower}.encoder.layers.0`, 'layer_norm1', 'layer_norm2'),
  ];
  return Object.assign(
    {
      logit_scale: [1],
      logit_bias: [1],
      'vision_model.embeddings.position_embedding.weight': [4, WIDTH],
      'vision_model.head.probe': [1, 1, WIDTH],
      'vision_model.head.attention.in_proj_weight': [3 * WIDTH, WIDTH],
      'vision_model.head.attention.in_proj_bias': [3 * WIDTH],
      'text_model.embeddings.position_embedding.weight': [32, WIDTH],
      'text_model.embeddings.token_embedding.weight': [pieces, WIDTH],
    },
    layer('vision_model.embeddings.patch_embedding', WIDTH, 3, 16, 16),
    ...blockOf('vision_model'),
    ...blockOf('text_model'),
    ...linears('vision_model.head', 'attention.out_proj', 'mlp.fc1', 'mlp.fc2'),
    ...linears('text_model', 'head'),
    ...norms('vision_model', 'post_layernorm', 'head.layernorm'),
    ...norms('text_model', 'final_layer_norm'),
  );
}

const siglipFiles = (tensors, vocabulary) => ({
  'model.safetensors': safetensorsOf(tensors),
  'config.json': { model_type: 'siglip', vision_config: { num_attention_heads: 2, num_hidden_layers: 1 } },
  'tokenizer.json': vocabulary,
  'tokenizer_config.json': { pad_token: '</s>', eos_token: '</s>' },
});

export const tinySiglip = () => folderWith(siglipFiles(siglipShapes(PIECES.length), TINY_VOCABULARY));

const COLOR_WORDS = ['▁red', '▁green', '▁blue'];
/** The first three values of an embedding are the colours. */
const AXIS = { noColorWord: 3, picture: 4 };

/**
 * The files of a SigLIP whose weights are set by hand. A name that says red, green or blue fits what has that colour.
 * Any other name gets a doubtful score everywhere, so the VLM decides.
 */
export function colorSiglipFiles() {
  const pieces = [...PIECES, ...COLOR_WORDS];
  const tensors = {};
  for (const [name, shape] of Object.entries(siglipShapes(pieces.length))) {
    const isGain = /norm\d?\.weight$/.test(name);
    tensors[name] = { shape, values: new Float32Array(shape.reduce((a, b) => a * b)).fill(Number(isGain)) };
  }
  const valuesOf = (name) => tensors[name].values;
  function passThrough(name, firstRow = 0) {
    for (let i = 0; i < WIDTH; i++) valuesOf(name)[(firstRow + i) * WIDTH + i] = 1;
  }

  // A patch's value for a colour is how far that channel is above the mean of the three.
  const patchWeights = valuesOf('vision_model.embeddings.patch_embedding.weight');
  const pixels = 16 * 16;
  for (const color of COLOR_WORDS.keys())
    for (const channel of COLOR_WORDS.keys()) {
      const start = (3 * color + channel) * pixels;
      patchWeights.fill((Number(color === channel) - 1 / 3) / pixels, start, start + pixels);
    }
  // Without a constant part, normalising would turn the faintest tint into a full colour.
  valuesOf('vision_model.embeddings.patch_embedding.bias').set([0.2, -0.2], AXIS.picture);
  // With no queries and keys, attention takes the mean.
  passThrough('vision_model.head.attention.in_proj_weight', 2 * WIDTH);
  passThrough('vision_model.head.attention.out_proj.weight');

  const tokens = valuesOf('text_model.embeddings.token_embedding.weight');
  for (const [color, word] of COLOR_WORDS.entries())
    for (const channel of COLOR_WORDS.keys())
      tokens[pieces.indexOf(word) * WIDTH + channel] = Number(color === channel) - 1 / 3;
  passThrough('text_model.encoder.layers.0.self_attn.v_proj.weight');
  passThrough('text_model.encoder.layers.0.self_attn.out_proj.weight');
  passThrough('text_model.head.weight');
  valuesOf('text_model.head.bias')[AXIS.noColorWord] = 1;

  valuesOf('logit_scale')[0] = Math.log(40);
  valuesOf('logit_bias')[0] = -6;
  const model = { ...TINY_VOCABULARY.model, vocab: pieces.map((piece) => [piece, -1]) };
  return siglipFiles(tensors, { ...TINY_VOCABULARY, model });
}

const CONTROLS = ['<|im_start|>', '<fake_token_around_image>', '<global-img>', '<image>', '<end_of_utterance>'];
/** Printable ASCII, and how a byte-level vocabulary spells a space and a line break. */
const LETTERS = [...Array.from({ length: 94 }, (_, i) => String.fromCharCode(33 + i)), 'Ġ', 'Ċ'];

/** A SmolVLM with random weights, whose pictures have four cells and whose tokens are single letters. */
export function tinySmolVlm(seed = 1, folder = scratch()) {
  const width = 64;
  const tokens = LETTERS.length + CONTROLS.length;
  const weights = (prefix, shapes) => Object.entries(shapes).map(([name, shape]) => [`${prefix}${name}.weight`, shape]);
  const withBiases = (entries) => entries.flatMap((one) => [one, [one[0].replace(/weight$/, 'bias'), [width]]]);
  const square = (...names) => Object.fromEntries(names.map((name) => [name, [width, width]]));
  const tensors = Object.fromEntries([
    ...withBiases(weights('model.vision_model.', { 'embeddings.patch_embedding': [width, 3, 16, 16] })),
    ...withBiases(weights('model.vision_model.', { post_layernorm: [width] })),
    ...withBiases(
      weights('model.vision_model.encoder.layers.0.', {
        ...square(...['q', 'k', 'v', 'out'].map((part) => `self_attn.${part}_proj`), 'mlp.fc1', 'mlp.fc2'),
        layer_norm1: [width],
        layer_norm2: [width],
      }),
    ),
    ...weights('model.text_model.layers.0.', {
      ...square('self_attn.q_proj', 'self_attn.o_proj', 'mlp.gate_proj', 'mlp.up_proj', 'mlp.down_proj'),
      'self_attn.k_proj': [width / 2, width],
      'self_attn.v_proj': [width / 2, width],
      input_layernorm: [width],
      post_attention_layernorm: [width],
    }),
    ...weights('', {
      'model.vision_model.embeddings.position_embedding': [16, width],
      'model.connector.modality_projection.proj': [width, 4 * width],
      'model.text_model.embed_tokens': [tokens, width],
      'model.text_model.norm': [width],
      lm_head: [tokens, width],
    }),
  ]);
  const sizes = { hidden_size: width, intermediate_size: width, num_hidden_layers: 1, num_attention_heads: 4 };
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, use_regex: true };
  const files = {
    'model.safetensors': safetensorsOf(tensors, seed),
    'config.json': {
      model_type: 'idefics3',
      text_config: { ...sizes, num_key_value_heads: 2 },
      vision_config: { ...sizes, image_size: 64, patch_size: 16 },
    },
    'tokenizer.json': {
      added_tokens: CONTROLS.map((content, i) => ({ id: LETTERS.length + i, content, special: true })),
      normalizer: null,
      pre_tokenizer: byteLevel,
      post_processor: null,
      decoder: byteLevel,
      model: { type: 'BPE', vocab: Object.fromEntries(LETTERS.map((letter, id) => [letter, id])), merges: [] },
    },
  };
  return folderWith(files, folder);
}
