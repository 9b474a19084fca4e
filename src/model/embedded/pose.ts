// The pose input of a model from `./run train`: words before the question, or a small graph over the picture's features.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import type { PictureCamera } from '../../core/geometry/index.ts';
import { Layers, type TensorNamed } from '../onnx/layers.ts';
import { inFloat32 } from '../onnx/multiply.ts';
import { loadRuntime, openGraph } from '../onnx/runtime.ts';
import { poseEncoding, poseInWords } from './pose-encoding.ts';

export const POSE_INPUTS = ['none', 'text', 'adapter', 'rays'] as const;
export type PoseInput = (typeof POSE_INPUTS)[number];

export interface Pose {
  input: PoseInput;
  /** Turns of the conversation. */
  wordsFor(camera: PictureCamera): string[];
  addTo(features: Float32Array, camera: PictureCamera): Promise<Float32Array>;
}

/** Only a wired model reads the encoding's last two columns. */
const RAY_COLUMNS = { wired: 20, plain: 18 };
const RAY_GAIN = 4;
const ADAPTER_COLUMNS = 77;
const ADAPTER_WIDTH = 512;

export const poseFileOf = (input: PoseInput): string[] =>
  input === 'rays' || input === 'adapter' ? [`pose-${input}.pt`] : [];

/** PyTorch saves a zip with one numbered entry for each tensor, in order. Its pickle is code, and is not read. */
async function tensorsIn(path: string, shapes: Record<string, number[]>): Promise<TensorNamed> {
  const entries = Object.entries(unzipSync(await readFile(path)));
  return (name) => {
    const shape = shapes[name];
    const index = Object.keys(shapes).indexOf(name);
    const [, bytes] = entries.find(([entry]) => entry.endsWith(`/data/${index}`)) ?? [];
    if (bytes?.length !== shape.reduce((product, size) => product * size, Float32Array.BYTES_PER_ELEMENT))
      throw new Error(`${path} has no ${name} for this model`);
    return { name, shape, read: () => Promise.resolve(new Float32Array(new Uint8Array(bytes).buffer)) };
  };
}

const adapterShapes = (width: number): Record<string, number[]> => ({
  'picture.weight': [ADAPTER_WIDTH, width],
  'picture.bias': [ADAPTER_WIDTH],
  'pose.weight': [ADAPTER_WIDTH, ADAPTER_COLUMNS],
  'pose.bias': [ADAPTER_WIDTH],
  'out.weight': [width, ADAPTER_WIDTH],
  'out.bias': [width],
});

/** Input: the features and the pose's encoding. The change to a feature is in units of that feature's size. */
export async function writePoseGraph(
  { input, isWired }: { input: PoseInput; isWired: boolean },
  run: string,
  width: number,
  folder: string,
): Promise<void> {
  const [file] = poseFileOf(input);
  if (!file) return;
  const rayColumns = RAY_COLUMNS[isWired ? 'wired' : 'plain'];
  const shapes = input === 'rays' ? { 'out.weight': [width, rayColumns] } : adapterShapes(width);
  const layers = new Layers(join(folder, 'pose.onnx'), await tensorsIn(join(run, file), shapes));
  const { graph } = layers;
  const features = graph.input('features', [1, 'cells', width]);
  const encoding = graph.input('encoding', [1, 'cells', 'columns']);
  const size = graph.op('Sqrt', [graph.op('ReduceMean', [graph.op('Mul', [features, features])], { axes: [2] })]);

  async function fromRays(): Promise<string> {
    const read = graph.op('Slice', [encoding, graph.integers(0), graph.integers(rayColumns), graph.integers(2)]);
    const embedding = await layers.project(read, 'out', inFloat32);
    return graph.op('Mul', [embedding, graph.constant(Float32Array.of(RAY_GAIN))]);
  }
  async function fromAdapter(): Promise<string> {
    const ofPicture = await layers.linear(graph.op('Div', [features, size]), 'picture', inFloat32);
    const ofPose = await layers.linear(encoding, 'pose', inFloat32);
    return layers.linear(graph.contribOp('Gelu', [graph.op('Add', [ofPicture, ofPose])]), 'out', inFloat32);
  }
  const change = await (input === 'rays' ? fromRays() : fromAdapter());
  graph.save({ posed: graph.op('Add', [features, graph.op('Mul', [size, change])]) });
}

export async function loadPose(
  input: PoseInput,
  { width, cellColumns }: Record<'width' | 'cellColumns', number>,
  folder: string,
): Promise<Pose> {
  const wordsFor = (camera: PictureCamera): string[] => (input === 'text' ? [poseInWords(camera)] : []);
  if (input === 'none' || input === 'text') return { input, wordsFor, addTo: (features) => Promise.resolve(features) };
  const { Tensor } = loadRuntime();
  const graph = await openGraph(join(folder, 'pose.onnx'), 1);
  const cells = cellColumns ** 2;
  return {
    input,
    wordsFor,
    async addTo(features, camera) {
      const encoding = poseEncoding(input, camera, cellColumns);
      const { posed } = await graph.run({
        features: new Tensor(features, [1, cells, width]),
        encoding: new Tensor(encoding, [1, cells, encoding.length / cells]),
      });
      return posed.data;
    },
  };
}
