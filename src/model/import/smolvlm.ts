// Ollama cannot import SmolVLM (Idefics3) from safetensors, but runs it as a llama model with a clip projector.
import { z } from 'zod';
import { InputError } from '../../core/contracts/index.ts';
import type { StoredTensor } from '../safetensors.ts';
import { SmolVlmConfig } from '../smolvlm-config.ts';
import type { Metadata, Tensor } from './gguf.ts';

export const STOP_TOKEN = '<end_of_utterance>';
export const TEMPLATE =
  '<|im_start|>{{ range .Messages }}{{ if eq .Role "assistant" }}Assistant: {{ else }}User:{{ end }}' +
  `{{ .Content }}${STOP_TOKEN}\n{{ end }}Assistant:`;

const Tokenizer = z.object({
  added_tokens: z.array(z.object({ id: z.number(), content: z.string() })),
  model: z.object({
    vocab: z.record(z.string(), z.number()),
    merges: z.array(z.union([z.string(), z.array(z.string())])),
  }),
});

const RENAMES: [RegExp, string][] = [
  [/^lm_head/, 'output'],
  [/^model\.text_model\.embed_tokens/, 'token_embd'],
  [/^model\.text_model\.norm/, 'output_norm'],
  [/^model\.text_model\.layers/, 'blk'],
  [/^model\.vision_model\.embeddings\.(patch|position)_embedding/, 'v.$1_embd'],
  [/^model\.vision_model\.post_layernorm/, 'v.post_ln'],
  [/^model\.vision_model\.encoder\.layers/, 'v.blk'],
  [/^model\.connector\.modality_projection\.proj/, 'mm.model.fc'],
  [/self_attn\.o_proj/, 'attn_output'],
  [/self_attn\.(q|k|v|out)_proj/, 'attn_$1'],
  [/mlp\.(gate|up|down)_proj/, 'ffn_$1'],
  [/mlp\.fc1/, 'ffn_up'],
  [/mlp\.fc2/, 'ffn_down'],
  [/input_layernorm/, 'attn_norm'],
  [/post_attention_layernorm/, 'ffn_norm'],
  [/layer_norm(\d)/, 'ln$1'],
];

/** llama.cpp rotates neighbouring rows of a head; the checkpoint pairs row i with row i + half. */
function interleaveHeads(values: Float32Array, rowLength: number, headSize: number): Float32Array {
  const out = new Float32Array(values.length);
  for (let row = 0; row < values.length / rowLength; row++) {
    const inHead = row % headSize;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headSize / 2);
    out.set(values.subarray(from * rowLength, (from + 1) * rowLength), row * rowLength);
  }
  return out;
}

function tokenizerMetadata({ added_tokens, model }: z.infer<typeof Tokenizer>): Metadata {
  const normal = 1;
  const control = 3;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  for (const { id, content } of added_tokens) tokens[id] = content;
  const types = new Int32Array(tokens.length).fill(normal);
  for (const { id } of added_tokens) types[id] = control;
  return {
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': model.merges.map((merge) => (typeof merge === 'string' ? merge : merge.join(' '))),
    'tokenizer.ggml.bos_token_id': { u32: tokens.indexOf('<|im_start|>') },
    'tokenizer.ggml.eos_token_id': { u32: tokens.indexOf(STOP_TOKEN) },
    'tokenizer.ggml.add_bos_token': false,
  };
}

function parse<T>(schema: z.ZodType<T>, value: unknown, file: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InputError(
    `${file} has no usable ${result.error.issues[0].path.join('.')}; it is not a SmolVLM checkpoint.`,
  );
}

/** The two GGUF files that hold a checkpoint, by file name. */
export function smolVlmFiles(
  configJson: unknown,
  tokenizerJson: unknown,
  stored: StoredTensor[],
): Record<string, { metadata: Metadata; tensors: Tensor[] }> {
  const { text_config: text, vision_config: vision, scale_factor } = parse(SmolVlmConfig, configJson, 'config.json');
  const headSize = text.hidden_size / text.num_attention_heads;
  const tensors = stored.map((tensor): Tensor => {
    const name = RENAMES.reduce((partly, [from, to]) => partly.replace(from, to), tensor.name);
    const rotary = /^blk\.\d+\.attn_[qk]\./.test(name);
    return {
      name,
      shape: tensor.shape,
      quantise: tensor.shape.length === 2 && !name.startsWith('v.position_embd'),
      read: async () => (rotary ? interleaveHeads(await tensor.read(), tensor.shape[1], headSize) : tensor.read()),
    };
  });
  const isVision = (tensor: Tensor): boolean => /^(v|mm)\./.test(tensor.name);
  const mostlyQ8 = { u32: 7 };

  return {
    'model.gguf': {
      tensors: tensors.filter((tensor) => !isVision(tensor)),
      metadata: {
        'general.architecture': 'llama',
        'general.file_type': mostlyQ8,
        'llama.block_count': { u32: text.num_hidden_layers },
        'llama.context_length': { u32: text.max_position_embeddings },
        'llama.embedding_length': { u32: text.hidden_size },
        'llama.feed_forward_length': { u32: text.intermediate_size },
        'llama.attention.head_count': { u32: text.num_attention_heads },
        'llama.attention.head_count_kv': { u32: text.num_key_value_heads ?? text.num_attention_heads },
        'llama.attention.layer_norm_rms_epsilon': { f32: text.rms_norm_eps },
        'llama.rope.freq_base': { f32: text.rope_parameters?.rope_theta ?? text.rope_theta },
        'llama.rope.dimension_count': { u32: headSize },
        ...tokenizerMetadata(parse(Tokenizer, tokenizerJson, 'tokenizer.json')),
      },
    },
    // No clip.vision.preproc_image_size: with it, every picture is encoded as tiles and again as an overview.
    'projector.gguf': {
      tensors: tensors.filter(isVision),
      metadata: {
        'general.architecture': 'clip',
        'general.type': 'projector',
        'general.file_type': mostlyQ8,
        'clip.has_vision_encoder': true,
        'clip.use_gelu': true,
        'clip.projector_type': 'idefics3',
        'clip.vision.image_size': { u32: vision.image_size },
        'clip.vision.patch_size': { u32: vision.patch_size },
        'clip.vision.embedding_length': { u32: vision.hidden_size },
        'clip.vision.feed_forward_length': { u32: vision.intermediate_size },
        'clip.vision.block_count': { u32: vision.num_hidden_layers },
        'clip.vision.attention.head_count': { u32: vision.num_attention_heads },
        'clip.vision.attention.layer_norm_epsilon': { f32: vision.layer_norm_eps },
        'clip.vision.projection_dim': { u32: text.hidden_size },
        'clip.vision.projector.scale_factor': { u32: scale_factor },
        'clip.vision.image_mean': Float32Array.of(0.5, 0.5, 0.5),
        'clip.vision.image_std': Float32Array.of(0.5, 0.5, 0.5),
      },
    },
  };
}
