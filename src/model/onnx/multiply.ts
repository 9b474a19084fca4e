// Ways to multiply by a layer's weights, which trade speed for accuracy.
import type { OnnxGraph } from './graph.ts';

export interface Matrix {
  /** Row by row: one row for each output, as PyTorch stores a linear layer. */
  values: Float32Array;
  outputs: number;
  inputs: number;
}

/** `x` has the shape [1, tokens, inputs]. An empty `bias` is none. */
export type Multiply = (graph: OnnxGraph, x: string, matrix: Matrix, bias: string) => string;

const LEVELS = 127;
const ZERO_LEVEL = 128;
const MAX_MIXED_AT_ONCE = 64;

const plusBias = (graph: OnnxGraph, x: string, bias: string): string => (bias ? graph.op('Add', [x, bias]) : x);

function largestOf(values: Float32Array): number {
  let largest = 1e-12;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest;
}

/** The weights as integers, and one scale for each output. */
function quantisedByOutput(graph: OnnxGraph, { values, outputs, inputs }: Matrix, levels: number): [string, string] {
  const quantised = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let o = 0; o < outputs; o++) {
    scales[o] = largestOf(values.subarray(o * inputs, (o + 1) * inputs)) / levels;
    for (let i = 0; i < inputs; i++) quantised[i * outputs + o] = Math.round(values[o * inputs + i] / scales[o]);
  }
  return [graph.constant(quantised, [inputs, outputs]), graph.constant(scales)];
}

/** The orthonormal Walsh-Hadamard transform of each run of `size` channels. It is its own inverse. */
export function hadamard(values: Float32Array, size: number): Float32Array {
  const mixed = values.slice();
  for (let half = 1; half < size; half *= 2)
    for (let start = 0; start < mixed.length; start += 2 * half)
      for (let i = start; i < start + half; i++) {
        const first = mixed[i];
        mixed[i] = (first + mixed[i + half]) * Math.SQRT1_2;
        mixed[i + half] = (first - mixed[i + half]) * Math.SQRT1_2;
      }
  return mixed;
}

function hadamardMatrix(graph: OnnxGraph, size: number): string {
  const identity = Float32Array.from({ length: size ** 2 }, (_, i) => Number(i % (size + 1) === 0));
  return graph.shared(`hadamard ${size}`, () => [graph.constant(hadamard(identity, size), [size, size])])[0];
}

/** A long run is laid out as a table. Mixing its rows and then its columns is the same, for far fewer products. */
function hadamardOf(graph: OnnxGraph, x: string, width: number, size: number): string {
  const columns = Math.min(size, MAX_MIXED_AT_ONCE);
  const rows = size / columns;
  let mixed = graph.op('MatMul', [
    graph.op('Reshape', [x, graph.integers(-1, columns)]),
    hadamardMatrix(graph, columns),
  ]);
  if (rows > 1) {
    const tables = graph.op('Reshape', [mixed, graph.integers(-1, rows, columns)]);
    mixed = graph.op('MatMul', [hadamardMatrix(graph, rows), tables]);
  }
  return graph.op('Reshape', [mixed, graph.integers(1, -1, width)]);
}

/** The activations as integers, and one scale for each token. */
function quantisedByToken(graph: OnnxGraph, x: string): [string, string] {
  const largest = graph.op('ReduceMax', [graph.op('Abs', [x])], { axes: [2] });
  const nonZero = graph.op('Max', [largest, graph.constant(Float32Array.of(1e-12))]);
  const scales = graph.op('Div', [nonZero, graph.constant(Float32Array.of(LEVELS))]);
  const listed = graph.op('Reshape', [scales, graph.integers(-1)]);
  const zeros = graph.op('Expand', [graph.constant(Uint8Array.of(ZERO_LEVEL)), graph.op('Shape', [listed])]);
  return [graph.op('QuantizeLinear', [x, listed, zeros], { axis: 1 }), scales];
}

export const inFloat32: Multiply = (graph, x, { values, outputs, inputs }, bias) => {
  const weights = graph.op('Transpose', [graph.constant(values, [outputs, inputs])]);
  return plusBias(graph, graph.op('MatMul', [x, weights]), bias);
};

/** The fastest. One scale serves all activations. Weights of seven bits are as fast also where eight would overflow. */
export function inInt8(weightBits: 7 | 8): Multiply {
  const levels = 2 ** (weightBits - 1) - 1;
  return (graph, x, matrix, bias) =>
    graph.contribOp('DynamicQuantizeMatMul', [x, ...quantisedByOutput(graph, matrix, levels), '', bias]);
}

/** A scale for each block. Accurate where a few large activations would dominate a single one, but slow for many tokens. */
export function inInt8Blocks(size: number): Multiply {
  return (graph, x, { values, outputs, inputs }, bias) => {
    const levels = new Uint8Array(values.length);
    const scales = new Float32Array(values.length / size);
    for (let block = 0; block < scales.length; block++) {
      scales[block] = largestOf(values.subarray(block * size, (block + 1) * size)) / LEVELS;
      for (let i = block * size; i < (block + 1) * size; i++)
        levels[i] = ZERO_LEVEL + Math.round(values[i] / scales[block]);
    }
    const weights = [graph.constant(levels, [outputs, inputs / size, size]), graph.constant(scales)];
    const shape = { K: inputs, N: outputs, bits: 8, block_size: size, accuracy_level: 4 };
    return graph.contribOp('MatMulNBits', [x, ...weights, '', '', bias], shape);
  };
}

/** A scale for each token, so that its result does not depend on the others. */
export const inInt8ByToken: Multiply = (graph, x, matrix, bias) => {
  const [levels, tokenScales] = graph.shared(`quantised ${x}`, () => quantisedByToken(graph, x));
  const [weights, outputScales] = quantisedByOutput(graph, matrix, LEVELS);
  const zero = graph.constant(Uint8Array.of(ZERO_LEVEL), []);
  const product = graph.contribOp('MatMulIntegerToFloat', [levels, weights, tokenScales, outputScales, zero]);
  return plusBias(graph, product, bias);
};

/** Rotates activations and weights alike. That keeps their product, and spreads a large value over several channels. */
export function rotated(maxChannels: number, multiply: Multiply): Multiply {
  return (graph, x, matrix, bias) => {
    const largestPowerOfTwo = matrix.inputs & -matrix.inputs;
    const size = Math.min(maxChannels, largestPowerOfTwo);
    const [mixed] = graph.shared(`rotated ${x}`, () => [hadamardOf(graph, x, matrix.inputs, size)]);
    return multiply(graph, mixed, { ...matrix, values: hadamard(matrix.values, size) }, bias);
  };
}
