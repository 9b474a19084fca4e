// Writes an ONNX graph. Weights go into a file beside it, which ONNX Runtime memory-maps instead of parsing.
import { appendFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import protobuf from 'protobufjs';
import { getOrCreate } from '../../core/geometry/index.ts';

/** The fields of onnx.proto that these graphs use. */
const SCHEMA = `
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor weights = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4; repeated Attribute attributes = 5; optional string domain = 7; }
  message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional string s = 4; repeated int64 ints = 8; optional int32 type = 20; }
  message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes raw = 9; repeated Entry external = 13; optional int32 location = 14; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 type = 1; optional Shape shape = 2; }
  message Shape { repeated Dimension dims = 1; }
  message Dimension { optional int64 size = 1; optional string name = 2; }`;

const TENSOR_TYPES = { Float32Array: 1, Uint8Array: 2, Int8Array: 3, Int32Array: 6, BigInt64Array: 7 };
const CONTRIB = 'com.microsoft';
const PAGE_BYTES = 4096;

type Values = Float32Array | Uint8Array | Int8Array | Int32Array | BigInt64Array;
type Attributes = Record<string, number | string | number[]>;

function attributeOf([name, value]: [string, Attributes[string]]): object {
  if (typeof value === 'string') return { name, type: 3, s: value };
  if (Array.isArray(value)) return { name, type: 7, ints: value };
  return Number.isInteger(value) ? { name, type: 2, i: value } : { name, type: 1, f: value };
}

const valueOf = (name: string, type: keyof typeof TENSOR_TYPES, shape?: object): object => ({
  name,
  type: { tensor: { type: TENSOR_TYPES[type], shape } },
});

/** Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #path: string;
  readonly #graph = { name: 'graph', nodes: [] as object[], weights: [] as object[], inputs: [] as object[] };
  readonly #shared = new Map<string, string[]>();
  #weightBytes = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** A dimension that is given by a name may have any size. */
  input(name: string, sizes: (number | string)[], type: keyof typeof TENSOR_TYPES = 'Float32Array'): string {
    const dims = sizes.map((size) => (typeof size === 'string' ? { name: size } : { size }));
    this.#graph.inputs.push(valueOf(name, type, { dims }));
    return name;
  }

  constant(values: Values, dims = [values.length]): string {
    const name = `weight${this.#graph.weights.length}`;
    const tensor = { name, dims, type: TENSOR_TYPES[values[Symbol.toStringTag]] };
    const raw = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    // Shape inference reads small tensors, and only from the graph itself.
    if (raw.length < PAGE_BYTES) {
      this.#graph.weights.push({ ...tensor, raw });
      return name;
    }
    const place = { location: `${basename(this.#path)}.weights`, offset: this.#weightBytes, length: raw.length };
    const external = Object.entries(place).map(([key, value]) => ({ key, value: String(value) }));
    this.#graph.weights.push({ ...tensor, external, location: 1 });
    const padding = new Uint8Array(-raw.length & (PAGE_BYTES - 1));
    for (const bytes of [raw, padding]) appendFileSync(`${this.#path}.weights`, bytes);
    this.#weightBytes += raw.length + padding.length;
    return name;
  }

  integers(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  op(op: string, inputs: string[], attributes: Attributes = {}): string {
    return this.#node(op, inputs, attributes, '', 1)[0];
  }

  /** One of ONNX Runtime's own operators. */
  contribOp(op: string, inputs: string[], attributes: Attributes = {}): string {
    return this.contribOutputs(op, inputs, attributes, 1)[0];
  }

  contribOutputs(op: string, inputs: string[], attributes: Attributes, count: number): string[] {
    return this.#node(op, inputs, attributes, CONTRIB, count);
  }

  /** Values that several layers use are added only once. */
  shared(key: string, add: () => string[]): string[] {
    return getOrCreate(this.#shared, key, add);
  }

  #node(op: string, inputs: string[], attributes: Attributes, domain: string, count: number): string[] {
    const first = `value${this.#graph.nodes.length}`;
    const outputs = Array.from({ length: count }, (_, i) => (i === 0 ? first : `${first}.${i}`));
    this.#graph.nodes.push({ op, inputs, outputs, attributes: Object.entries(attributes).map(attributeOf), domain });
    return outputs;
  }

  save(outputs: Record<string, string>): void {
    writeFileSync(this.#path, this.encode(outputs));
  }

  encode(outputs: Record<string, string>): Uint8Array {
    for (const [name, value] of Object.entries(outputs))
      this.#graph.nodes.push({ op: 'Identity', inputs: [value], outputs: [name] });
    const model = {
      irVersion: 9,
      opsets: [
        { domain: '', version: 17 },
        { domain: CONTRIB, version: 1 },
      ],
      graph: { ...this.#graph, outputs: Object.keys(outputs).map((name) => valueOf(name, 'Float32Array')) },
    };
    return protobuf.parse(SCHEMA).root.lookupType('Model').encode(model).finish();
  }
}
