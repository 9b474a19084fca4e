// SigLIP and SigLIP 2 as three ONNX graphs. The usual exports have a fixed patch grid, and cannot pool over a region.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Layers, type Precision, type TensorNamed } from '../onnx/layers.ts';
import { inFloat32, inInt8, inInt8Blocks } from '../onnx/multiply.ts';

/** The values that are needed to run the graphs. */
export interface SiglipShape {
  width: number;
  heads: number;
  patchPx: number;
  textTokens: number;
  logitScale: number;
  logitBias: number;
}

const IN_BLOCKS = inInt8Blocks(128);
const FAST = inInt8(7);
const VISION: Precision = { qkv: FAST, out: FAST, up: FAST, down: FAST };
const TEXT: Precision = { ...VISION, down: IN_BLOCKS };
const POOLING = { up: IN_BLOCKS, down: IN_BLOCKS };

/** Input: the patches of a grid of any size. Output: one token for each patch. */
async function writeVision(layers: Layers, depth: number, { width, heads, patchPx }: SiglipShape): Promise<void> {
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
  for (let i = 0; i < depth; i++) x = await layers.block(x, `vision_model.encoder.layers.${i}`, heads, VISION);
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
  const x = await layers.linear(pooled, `${head}.attention.out_proj`, IN_BLOCKS);
  const embeddings = await layers.plusMlp(x, `${head}.layernorm`, `${head}.mlp`, POOLING);
  graph.save({ embeddings: graph.op('LpNormalization', [embeddings]) });
}

/** Input: rows of the token table. Output: the text's embedding. */
async function writeText(layers: Layers, depth: number, { width, heads, textTokens }: SiglipShape): Promise<void> {
  const { graph } = layers;
  const positions = await layers.constant('text_model.embeddings.position_embedding.weight');
  let x = graph.op('Add', [graph.input('tokens', [1, textTokens, width]), positions]);
  for (let i = 0; i < depth; i++) x = await layers.block(x, `text_model.encoder.layers.${i}`, heads, TEXT);
  const last = graph.op('Flatten', [graph.op('Gather', [x, graph.integers(-1)], { axis: 1 })]);
  const embedding = await layers.linear(
    await layers.norm(last, 'text_model.final_layer_norm'),
    'text_model.head',
    IN_BLOCKS,
  );
  graph.save({ embeddings: graph.op('LpNormalization', [embedding]) });
}

/** Writes vision.onnx, pooling.onnx, text.onnx and tokens.f32. */
export async function writeSiglipGraphs(
  tensor: TensorNamed,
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
  const layersOf = (file: string): Layers => new Layers(join(folder, file), tensor);
  await writeVision(layersOf('vision.onnx'), depth, shape);
  await writePooling(layersOf('pooling.onnx'), shape);
  await writeText(layersOf('text.onnx'), depth, shape);
  // A text needs a few rows of this table, which is as large as all the rest in SigLIP 2. So it stays on disk.
  await writeFile(join(folder, 'tokens.f32'), await tensor('text_model.embeddings.token_embedding.weight').read());
  return shape;
}
