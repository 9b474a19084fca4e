// Adds the layers of a checkpoint to a graph. The encoder's towers and the VLM's vision tower have the same blocks.
import type { StoredTensor } from '../safetensors.ts';
import { OnnxGraph } from './graph.ts';
import type { Multiply } from './multiply.ts';

export type TensorNamed = (name: string) => StoredTensor;

/** How each part of a block multiplies. */
export type Precision = Record<'qkv' | 'out' | 'up' | 'down', Multiply>;

export class Layers {
  readonly graph: OnnxGraph;
  readonly tensor: TensorNamed;

  constructor(path: string, tensor: TensorNamed) {
    this.graph = new OnnxGraph(path);
    this.tensor = tensor;
  }

  async constant(name: string, dims?: number[]): Promise<string> {
    const tensor = this.tensor(name);
    return this.graph.constant(await tensor.read(), dims ?? tensor.shape);
  }

  async linear(x: string, name: string, multiply: Multiply): Promise<string> {
    return this.project(x, name, multiply, await this.constant(`${name}.bias`));
  }

  async project(x: string, name: string, multiply: Multiply, bias = ''): Promise<string> {
    const weight = this.tensor(`${name}.weight`);
    const values = await weight.read();
    const [outputs] = weight.shape;
    return multiply(this.graph, x, { values, outputs, inputs: values.length / outputs }, bias);
  }

  async norm(x: string, name: string): Promise<string> {
    const terms = [await this.constant(`${name}.weight`), await this.constant(`${name}.bias`)];
    return this.graph.op('LayerNormalization', [x, ...terms], { epsilon: 1e-6 });
  }

  async plusMlp(x: string, norm: string, mlp: string, { up, down }: Pick<Precision, 'up' | 'down'>): Promise<string> {
    const hidden = await this.linear(await this.norm(x, norm), `${mlp}.fc1`, up);
    const activated = this.graph.contribOp('FastGelu', [hidden]);
    return this.graph.op('Add', [x, await this.linear(activated, `${mlp}.fc2`, down)]);
  }

  async block(x: string, name: string, heads: number, precision: Precision): Promise<string> {
    const normed = await this.norm(x, `${name}.layer_norm1`);
    const qkv: string[] = [];
    for (const part of 'qkv') qkv.push(await this.linear(normed, `${name}.self_attn.${part}_proj`, precision.qkv));
    const attended = this.graph.contribOp('MultiHeadAttention', qkv, { num_heads: heads });
    const mixed = this.graph.op('Add', [x, await this.linear(attended, `${name}.self_attn.out_proj`, precision.out)]);
    return this.plusMlp(mixed, `${name}.layer_norm2`, `${name}.mlp`, precision);
  }
}
