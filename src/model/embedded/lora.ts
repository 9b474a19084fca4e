// A LoRA from `./run train`: what training has changed in a model, as two thin matrices for each layer.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { sha256Of } from '../hub.ts';
import type { TensorNamed } from '../onnx/layers.ts';
import { listTensors, type StoredTensor } from '../safetensors.ts';
import { readJson, requireFiles } from '../worker/conversion.ts';
import { POSE_INPUTS, poseFileOf } from './pose.ts';

/** What `./run train` adds to a configuration. */
export const Training = z.object({
  sidewise_pose: z.enum(POSE_INPUTS).nullish(),
  /** The measures of the questions that it was fine-tuned on. */
  sidewise_taught: z.array(z.string()).default([]),
  /** Empty unless `./run train wire` has wired it. */
  sidewise_pointing_heads: z.array(z.unknown()).default([]),
});

/** `base` is the hub id or the folder of the model that it changes. */
const About = Training.extend({ format: z.literal(1), base: z.string().min(1) });

export interface Lora extends z.infer<typeof About> {
  folder: string;
  /** Of its files' contents, so that a copy on another machine is the same. */
  digests: string[];
}

const ABOUT = 'lora.json';
const WEIGHTS = 'lora.safetensors';

export const holdsLora = (folder: string): boolean => existsSync(join(folder, ABOUT));

export async function readLora(folder: string): Promise<Lora> {
  const { data: about } = About.safeParse(await readJson(folder, ABOUT));
  if (!about) throw new Error(`its ${ABOUT} is not one that this release's \`./run train\` writes`);
  const files = [ABOUT, WEIGHTS, ...poseFileOf(about.sidewise_pose ?? 'none')];
  requireFiles(folder, files);
  return { ...about, folder, digests: await Promise.all(files.map((file) => sha256Of(join(folder, file)))) };
}

/** The layer's weight gains `up` times `down`. */
interface Change {
  up: StoredTensor;
  down: StoredTensor;
}

/** By the name of a layer. */
export type Changes = (layer: string) => Change | undefined;

export async function changesOf({ folder }: Lora, base: TensorNamed): Promise<Changes> {
  const stored = new Map((await listTensors(join(folder, WEIGHTS))).map((one) => [one.name, one]));
  return (layer) => {
    const [up, down] = [stored.get(`${layer}.up`), stored.get(`${layer}.down`)];
    if (!up || !down) return undefined;
    const [[rows, columns], [rank]] = [base(`${layer}.weight`).shape, down.shape];
    if (`${up.shape.join()} ${down.shape.join()}` !== `${rows},${rank} ${rank},${columns}`)
      throw new Error(`its ${WEIGHTS} does not fit the ${layer} of its base model`);
    return { up, down };
  };
}

async function plusProduct(weight: StoredTensor, { up, down }: Change): Promise<Float32Array> {
  const [[rows, columns], [rank]] = [weight.shape, down.shape];
  const [sum, ups, downs] = await Promise.all([weight.read(), up.read(), down.read()]);
  for (let row = 0; row < rows; row++)
    for (let inner = 0; inner < rank; inner++) {
      const factor = ups[row * rank + inner];
      for (let column = 0; column < columns; column++)
        sum[row * columns + column] += factor * downs[inner * columns + column];
    }
  return sum;
}

/** The base model's tensors, each with its change. */
export const merged =
  (changes: Changes, base: TensorNamed): TensorNamed =>
  (name) => {
    const [weight, change] = [base(name), changes(name.replace(/\.weight$/, ''))];
    return change ? { ...weight, read: () => plusProduct(weight, change) } : weight;
  };
