// Every prompt starts with the same token, and all later ones attend to it. It has a few activations that are thousands
// of times the others, and eight bits lose too much there. So its keys and values are computed once, in floating point.
import type { TensorNamed } from '../onnx/layers.ts';
import { joined } from '../onnx/runtime.ts';
import type { SmolVlmConfig } from '../smolvlm-config.ts';

const plus = (x: Float32Array, change: Float32Array): Float32Array => x.map((value, i) => value + change[i]);

/** The keys and then the values, layer by layer. */
export async function firstTokenCache(
  tensor: TensorNamed,
  { text_config: text }: SmolVlmConfig,
  embedding: Float32Array,
): Promise<Float32Array> {
  const headSize = text.hidden_size / text.num_attention_heads;

  async function project(x: Float32Array, name: string): Promise<Float32Array> {
    const weights = await tensor(`${name}.weight`).read();
    const y = new Float32Array(weights.length / x.length);
    for (let o = 0; o < y.length; o++) {
      let sum = 0;
      for (let i = 0; i < x.length; i++) sum += weights[o * x.length + i] * x[i];
      y[o] = sum;
    }
    return y;
  }

  async function norm(x: Float32Array, name: string): Promise<Float32Array> {
    const gains = await tensor(`${name}.weight`).read();
    const size = Math.sqrt(Math.hypot(...x) ** 2 / x.length + text.rms_norm_eps);
    return x.map((value, i) => (gains[i] * value) / size);
  }

  /** It attends only to itself, so each head gets the values of its group. */
  function attended(values: Float32Array): Float32Array {
    const groupWidth = (headSize * text.hidden_size) / values.length;
    return embedding.map((_, i) => values[Math.floor(i / groupWidth) * headSize + (i % headSize)]);
  }

  const cache: Float32Array[] = [];
  let x = embedding;
  for (let i = 0; i < text.num_hidden_layers; i++) {
    const layer = `model.text_model.layers.${i}`;
    const forAttention = await norm(x, `${layer}.input_layernorm`);
    // The rotary embedding does not turn the first position.
    const keys = await project(forAttention, `${layer}.self_attn.k_proj`);
    const values = await project(forAttention, `${layer}.self_attn.v_proj`);
    cache.push(keys, values);
    x = plus(x, await project(attended(values), `${layer}.self_attn.o_proj`));
    const forMlp = await norm(x, `${layer}.post_attention_layernorm`);
    const gate = await project(forMlp, `${layer}.mlp.gate_proj`);
    const up = await project(forMlp, `${layer}.mlp.up_proj`);
    const hidden = gate.map((value, k) => (up[k] * value) / (1 + Math.exp(-value)));
    x = plus(x, await project(hidden, `${layer}.mlp.down_proj`));
  }
  return joined(cache);
}
