// Without VNNI, x86 sums pairs of products in 16 bits, which eight-bit weights can overflow.
import { OnnxGraph } from './graph.ts';

const SIZE = 16;
const LARGEST = { activation: 255, weight: 127 };

/** A product of the largest values, and what each of its entries must be. */
export function overflowProbe(): { model: Uint8Array; input: Uint8Array; dims: number[]; expected: number } {
  const graph = new OnnxGraph('');
  const dims = [SIZE, SIZE];
  const weights = graph.constant(new Int8Array(SIZE ** 2).fill(LARGEST.weight), dims);
  const one = graph.constant(Float32Array.of(1));
  const product = graph.contribOp('MatMulIntegerToFloat', [
    graph.input('input', dims, 'Uint8Array'),
    weights,
    one,
    one,
  ]);
  return {
    model: graph.encode({ product }),
    input: new Uint8Array(SIZE ** 2).fill(LARGEST.activation),
    dims,
    expected: SIZE * LARGEST.activation * LARGEST.weight,
  };
}
