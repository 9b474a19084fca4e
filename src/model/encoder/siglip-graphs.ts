// SigLIP and SigLIP 2 as three ONNX graphs. The usual exports have a fixed patch grid, and cannot pool over a region.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoredTensor } from '../safetensors.ts';
import { OnnxGraph } from './onnx.ts';

/** The values that are needed to run the graphs. */
export interface SiglipShape {
  width: number;
  heads: number;
  patchPx: number;
  textTokens: number;
  logitScale: number;
  logitBias: number;
}

interface Matrix {
  /** Row by row: one row for each output, as PyTorch stores a linear layer. */
  values: Float32Array;
  outputs: number;
  inputs: number;
}

type Multiply = (graph: OnnxGraph, x: string, matrix: Matrix, bias: string) => string;

const BLOCK = 128;
/** Seven bits: without VNNI, x86 sums pairs of products in 16 bits, and full-range weights overflow them. */
const COLUMN_LEVELS = 63;

const inFloat32: Multiply = (graph, x, { values, outputs, inputs }, bias) => {
  const weights = graph.op('Transpose', [graph.constant(values, [outputs, inputs])]);
  return graph.op('Add', [graph.op('MatMul', [x, weights]), bias]);
};

function largestOf(values: Float32Array): number {
  let largest = 1e-12;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest;
}

/** Twice as fast as float32. One scale serves all activations. */
const inInt8: Multiply = (graph, x, { values, outputs, inputs }, bias) => {
  const quantised = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let o = 0; o < outputs; o++) {
    scales[o] = largestOf(values.subarray(o * inputs, (o + 1) * inputs)) / COLUMN_LEVELS;
    for (let i = 0; i < inputs; i++) quantised[i * outputs + o] = Math.round(values[o * inputs + i] / scales[o]);
  }
  return graph.contribOp('DynamicQuantizeMatMul', [
    x,
    graph.constant(quantised, [inputs, outputs]),
    graph.constant(scales),
    '',
    bias,
  ]);
};

/** As slow as float32, but small, and accurate where a few large activations would dominate a single scale. */
const inInt8Blocks: Multiply = (graph, x, { values, outputs, inputs }, bias) => {
  const levels = new Uint8Array(values.length);
  const scales = new Float32Array(values.length / BLOCK);
  for (let block = 0; block < scales.length; block++) {
    scales[block] = largestOf(values.subarray(block * BLOCK, (block + 1) * BLOCK)) / 127;
    for (let i = block * BLOCK; i < (block + 1) * BLOCK; i++) levels[i] = 128 + Math.round(values[i] / scales[block]);
  }
  const weights = [graph.constant(levels, [outputs, inputs / BLOCK, BLOCK]), graph.constant(scales)];
  const shape = { K: inputs, N: outputs, bits: 8, block_size: BLOCK, accuracy_level: 4 };
  return graph.contribOp('MatMulNBits', [x, ...weights, '', '', bias], shape);
};

/** Adds the layers of a checkpoint to one graph. */
class Layers {
  readonly graph: OnnxGraph;
  readonly tensor: (name: string) => StoredTensor;
  readonly #heads: number;

  constructor(path: string, tensor: Layers['tensor'], heads: number) {
    this.graph = new OnnxGraph(path);
    this.tensor = tensor;
    this.#heads = heads;
  }

  async constant(name: string, dims?: number[]): Promise<string> {
    const tensor = this.tensor(name);
    return this.graph.constant(await tensor.read(), dims ?? tensor.shape);
  }

  async linear(x: string, name: string, multiply: Multiply): Promise<string> {
    const weight = this.tensor(`${name}.weight`);
    const values = await weight.read();
    const matrix = { values, outputs: weight.shape[0], inputs: values.length / weight.shape[0] };
    return multiply(this.graph, x, matrix, await this.constant(`${name}.bias`));
  }

  async norm(x: string, name: string): Promise<string> {
    const terms = [await this.constant(`${name}.weight`), await this.constant(`${name}.bias`)];
    return this.graph.op('LayerNormalization', [x, ...terms], { epsilon: 1e-6 });
  }

  async plusMlp(x: string, norm: string, mlp: string, first: Multiply, second: Multiply): Promise<string> {
    const hidden = await this.linear(await this.norm(x, norm), `${mlp}.fc1`, first);
    const activated = this.graph.contribOp('FastGelu', [hidden]);
    return this.graph.op('Add', [x, await this.linear(activated, `${mlp}.fc2`, second)]);
  }

  async block(x: string, name: string, last: Multiply): Promise<string> {
    const normed = await this.norm(x, `${name}.layer_norm1`);
    const qkv: string[] = [];
    for (const part of 'qkv') qkv.push(await this.linear(normed, `${name}.self_attn.${part}_proj`, inInt8));
    const attended = this.graph.contribOp('MultiHeadAttention', qkv, { num_heads: this.#heads });
    const mixed = this.graph.op('Add', [x, await this.linear(attended, `${name}.self_attn.out_proj`, inInt8)]);
    return this.plusMlp(mixed, `${name}.layer_norm2`, `${name}.mlp`, inInt8, last);
  }
}

/** Input: the patches of a grid of any size. Output: one token for each patch. */
async function writeVision(layers: Layers, depth: number, { width, patchPx }: SiglipShape): Promise<void> {
  const { graph } = layers;
  const positions = 'vision_model.embeddings.position_embedding.weight';
  const side = Math.sqrt(layers.tensor(positions).shape[0]);
  const learnt = graph.op('Transpose', [await layers.constant(positions, [1, side, side, width])], {
    perm: [0, 3, 1, 2],
  });
  const size = graph.op('Concat', [graph.integers(1, width), graph.input('grid', [2], 'BigInt64Array')], { axis: 0 });
  const resized = graph.op('Resize', [learnt, '', '', size], { mode: 'cubic' });
  const placed = graph.op('Transpose', [graph.op('Reshape', [resized, graph.integers(width, -1)])]);
  const embedded = await layers.linear(
    graph.input('patches', [1, 'patches', 3 * patchPx ** 2]),
    'vision_model.embeddings.patch_embedding',
    inFloat32,
  );
  let x = graph.op('Add', [embedded, placed]);
  for (let i = 0; i < depth; i++) x = await layers.block(x, `vision_model.encoder.layers.${i}`, inInt8);
  graph.save({ tokens: await layers.norm(x, 'vision_model.post_layernorm') });
}

/** The model's own attention pooling, once for each row of `masks`, with the patches weighted by that row. */
async function writePooling(layers: Layers, { width, heads }: SiglipShape): Promise<void> {
  const { graph } = layers;
  const head = 'vision_model.head';
  const [weights, biases] = await Promise.all(
    ['weight', 'bias'].map((part) => layers.tensor(`${head}.attention.in_proj_${part}`).read()),
  );
  function project(x: string, part: number): string {
    const values = weights.subarray(part * width ** 2, (part + 1) * width ** 2);
    const bias = graph.constant(biases.subarray(part * width, (part + 1) * width));
    const projected = inFloat32(graph, x, { values, outputs: width, inputs: width }, bias);
    return graph.op('Reshape', [projected, graph.integers(-1, heads, width / heads)]);
  }
  const tokens = graph.input('tokens', [1, 'patches', width]);
  const masks = graph.input('masks', ['regions', 'patches']);
  const query = graph.op('Div', [
    project(await layers.constant(`${head}.probe`), 0),
    graph.constant(Float32Array.of(Math.sqrt(width / heads))),
  ]);
  const logits = graph.op('ReduceSum', [graph.op('Mul', [project(tokens, 1), query]), graph.integers(2)]);
  const attention = graph.op('Softmax', [logits], { axis: 0 });
  function sumOverRegions(byPatch: string): string {
    const sums = graph.op('MatMul', [masks, graph.op('Flatten', [byPatch])]);
    return graph.op('Reshape', [sums, graph.integers(0, heads, -1)]);
  }
  const weighted = graph.op('Mul', [project(tokens, 2), attention]);
  const pooled = graph.op('Flatten', [graph.op('Div', [sumOverRegions(weighted), sumOverRegions(attention)])]);
  const x = await layers.linear(pooled, `${head}.attention.out_proj`, inInt8Blocks);
  const embeddings = await layers.plusMlp(x, `${head}.layernorm`, `${head}.mlp`, inInt8Blocks, inInt8Blocks);
  graph.save({ embeddings: graph.op('LpNormalization', [embeddings]) });
}

/** Input: rows of the token table. Output: the text's embedding. */
async function writeText(layers: Layers, depth: number, { width, textTokens }: SiglipShape): Promise<void> {
  const { graph } = layers;
  const positions = await layers.constant('text_model.embeddings.position_embedding.weight');
  let x = graph.op('Add', [graph.input('tokens', [1, textTokens, width]), positions]);
  for (let i = 0; i < depth; i++) x = await layers.block(x, `text_model.encoder.layers.${i}`, inInt8Blocks);
  const last = graph.op('Flatten', [graph.op('Gather', [x, graph.integers(-1)], { axis: 1 })]);
  const embedding = await layers.linear(
    await layers.norm(last, 'text_model.final_layer_norm'),
    'text_model.head',
    inInt8Blocks,
  );
  graph.save({ embeddings: graph.op('LpNormalization', [embedding]) });
}

/** Writes vision.onnx, pooling.onnx, text.onnx and tokens.f32. */
export async function writeSiglipGraphs(
  tensor: (name: string) => StoredTensor,
  { heads, depth }: { heads: number; depth: number },
  folder: string,
): Promise<SiglipShape> {
  const [width, , patchPx] = tensor('vision_model.embeddings.patch_embedding.weight').shape;
  const shape = {
    width,
    heads,
    patchPx,
    textTokens: tensor('text_model.embeddings.position_embedding.weight').shape[0],
    logitScale: Math.exp((await tensor('logit_scale').read())[0]),
    logitBias: (await tensor('logit_bias').read())[0],
  };
  const layersOf = (file: string): Layers => new Layers(join(folder, file), tensor, heads);
  await writeVision(layersOf('vision.onnx'), depth, shape);
  await writePooling(layersOf('pooling.onnx'), shape);
  await writeText(layersOf('text.onnx'), depth, shape);
  // A text needs a few rows of this table, which is as large as all the rest in SigLIP 2. So it stays on disk.
  await writeFile(join(folder, 'tokens.f32'), await tensor('text_model.embeddings.token_embedding.weight').read());
  return shape;
}
