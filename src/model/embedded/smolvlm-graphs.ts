// SmolVLM as two ONNX graphs: the vision tower with its connector, and the language model with a cache of keys and values.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { OnnxGraph } from '../onnx/graph.ts';
import { Layers, type Precision, type TensorNamed } from '../onnx/layers.ts';
import { inFloat32, inInt8, inInt8Blocks, inInt8ByToken, rotated, type Multiply } from '../onnx/multiply.ts';
import type { StoredTensor } from '../safetensors.ts';
import type { SmolVlmConfig } from '../smolvlm-config.ts';
import { firstTokenCache } from './first-token.ts';
import { merged, type Changes } from './lora.ts';

/** The values that are needed to run the graphs. */
export interface SmolVlmShape {
  picturePx: number;
  patchPx: number;
  /** A picture becomes one token for each cell of a square grid with this many columns. */
  cellColumns: number;
  width: number;
  layers: number;
  cacheHeads: number;
  headSize: number;
  /** The language model has a LoRA, which each call turns on or off. */
  hasLora?: boolean;
}

/** Of a prompt and its answer together. */
export const MAX_TOKENS = 4096;

const FAST = rotated(64, inInt8(8));
/** In both towers, a few tokens have very large values after the activation function. */
const VISION: Precision = { qkv: FAST, out: FAST, up: FAST, down: rotated(16, inInt8ByToken) };
/** By token, so that an answer does not depend on how much of its prompt was read before. */
const TEXT = rotated(64, inInt8ByToken);
const TEXT_DOWN = rotated(512, inInt8ByToken);
const LOGITS = rotated(64, inInt8Blocks(32));

/** Input: the patches of a square picture. Output: one embedding for each cell. */
async function writeVision(layers: Layers, config: SmolVlmConfig, { cellColumns }: SmolVlmShape): Promise<void> {
  const { graph } = layers;
  const { vision_config: vision, scale_factor: cellPatches } = config;
  const tower = 'model.vision_model';
  const patches = graph.input('patches', [1, (cellColumns * cellPatches) ** 2, 3 * vision.patch_size ** 2]);
  const embedded = await layers.linear(patches, `${tower}.embeddings.patch_embedding`, inFloat32);
  let x = graph.op('Add', [embedded, await layers.constant(`${tower}.embeddings.position_embedding.weight`)]);
  for (let i = 0; i < vision.num_hidden_layers; i++)
    x = await layers.block(x, `${tower}.encoder.layers.${i}`, vision.num_attention_heads, VISION);
  const normed = await layers.norm(x, `${tower}.post_layernorm`);
  const byRow = graph.op('Reshape', [normed, graph.integers(cellColumns, cellPatches, cellColumns, -1)]);
  const byCell = graph.op('Transpose', [byRow], { perm: [0, 2, 1, 3] });
  const cells = graph.op('Reshape', [byCell, graph.integers(1, cellColumns ** 2, -1)]);
  graph.save({ features: await layers.project(cells, 'model.connector.modality_projection.proj', TEXT) });
}

/** The cosines and the sines of the rotary position embedding. */
function rotaryTables(graph: OnnxGraph, { text_config: text }: SmolVlmConfig, headSize: number): string[] {
  const theta = text.rope_parameters?.rope_theta ?? text.rope_theta;
  const pairs = headSize / 2;
  const angleAt = (i: number): number => Math.floor(i / pairs) * theta ** (-(i % pairs) / pairs);
  const angles = Float32Array.from({ length: MAX_TOKENS * pairs }, (_, i) => angleAt(i));
  return [Math.cos, Math.sin].map((wave) => graph.constant(angles.map(wave), [MAX_TOKENS, pairs]));
}

/**
 * Input: the embeddings of the new tokens, the count with the earlier ones, and a cache that starts with those.
 * Output: the logits of the next token, and the cache with the new ones.
 */
async function writeText(layers: Layers, config: SmolVlmConfig, shape: SmolVlmShape, changes?: Changes): Promise<void> {
  const { graph } = layers;
  const { num_attention_heads: heads, rms_norm_eps: epsilon } = config.text_config;
  const total = graph.input('total', [1], 'Int32Array');
  const lastIndex = graph.op('Sub', [total, graph.constant(Int32Array.of(1))]);
  const positions = [lastIndex, total, ...rotaryTables(graph, config, shape.headSize)];
  const caches: Record<string, string> = {};

  const norm = async (x: string, name: string): Promise<string> =>
    graph.op('SimplifiedLayerNormalization', [x, await layers.constant(`${name}.weight`)], { epsilon });

  // Merged into the weights, a LoRA would also change what the model says of a photo's things.
  const gain = changes && graph.input('lora_gain', [1]);
  const times = async (x: string, { shape: [outputs, inputs], ...weight }: StoredTensor): Promise<string> =>
    inFloat32(graph, x, { values: await weight.read(), outputs, inputs }, '');
  async function project(x: string, name: string, multiply: Multiply): Promise<string> {
    const plain = await layers.project(x, name, multiply);
    const change = changes?.(name);
    if (!gain || !change) return plain;
    return graph.op('Add', [plain, await times(graph.op('Mul', [await times(x, change.down), gain]), change.up)]);
  }

  async function attention(x: string, name: string, layer: number): Promise<string> {
    const query = await project(x, `${name}.q_proj`, TEXT);
    // These two are small, and every later token inherits their errors.
    const key = await project(x, `${name}.k_proj`, inFloat32);
    const value = await project(x, `${name}.v_proj`, inFloat32);
    const past = ['keys', 'values'].map((part) =>
      graph.input(`past.${part}.${layer}`, [1, shape.cacheHeads, 'past', shape.headSize]),
    );
    const sizes = { num_heads: heads, kv_num_heads: shape.cacheHeads, do_rotary: 1 };
    const inputs = [query, key, value, ...past, ...positions];
    const [attended, keys, values] = graph.contribOutputs('GroupQueryAttention', inputs, sizes, 3);
    caches[`keys.${layer}`] = keys;
    caches[`values.${layer}`] = values;
    return project(attended, `${name}.o_proj`, TEXT);
  }

  async function mlp(x: string, name: string): Promise<string> {
    const gate = await project(x, `${name}.gate_proj`, TEXT);
    const activated = graph.op('Mul', [gate, graph.op('Sigmoid', [gate])]);
    const hidden = graph.op('Mul', [activated, await project(x, `${name}.up_proj`, TEXT)]);
    return project(hidden, `${name}.down_proj`, TEXT_DOWN);
  }

  let x = graph.input('embeddings', [1, 'tokens', shape.width]);
  for (let i = 0; i < shape.layers; i++) {
    const layer = `model.text_model.layers.${i}`;
    x = graph.op('Add', [x, await attention(await norm(x, `${layer}.input_layernorm`), `${layer}.self_attn`, i)]);
    x = graph.op('Add', [x, await mlp(await norm(x, `${layer}.post_attention_layernorm`), `${layer}.mlp`)]);
  }
  const last = await norm(graph.op('Gather', [x, graph.integers(-1)], { axis: 1 }), 'model.text_model.norm');
  graph.save({ logits: await layers.project(last, 'lm_head', LOGITS), ...caches });
}

/** Writes vision.onnx, text.onnx, tokens.f32, and the first token's cache without and with a LoRA. */
export async function writeSmolVlmGraphs(
  tensor: TensorNamed,
  config: SmolVlmConfig,
  firstToken: number,
  folder: string,
  changes?: Changes,
): Promise<SmolVlmShape> {
  const { text_config: text, vision_config: vision } = config;
  const shape = {
    picturePx: vision.image_size,
    patchPx: vision.patch_size,
    cellColumns: vision.image_size / vision.patch_size / config.scale_factor,
    width: text.hidden_size,
    layers: text.num_hidden_layers,
    cacheHeads: text.num_key_value_heads ?? text.num_attention_heads,
    headSize: text.hidden_size / text.num_attention_heads,
    hasLora: changes && true,
  };
  await writeVision(new Layers(join(folder, 'vision.onnx'), tensor), config, shape);
  await writeText(new Layers(join(folder, 'text.onnx'), tensor), config, shape, changes);
  const table = await tensor('model.text_model.embed_tokens.weight').read();
  await writeFile(join(folder, 'tokens.f32'), table);
  const embedding = table.subarray(firstToken * shape.width, (firstToken + 1) * shape.width);
  await writeFile(join(folder, 'first-token.f32'), await firstTokenCache(tensor, config, embedding));
  if (changes)
    await writeFile(
      join(folder, 'first-token-lora.f32'),
      await firstTokenCache(merged(changes, tensor), config, embedding),
    );
  return shape;
}
