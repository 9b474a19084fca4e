// The messages that sidewise reads, wherever they come from.
import type { Detections, Fault, ImageMessage } from '../core/contracts/index.ts';
import type { TransformStamped } from '../core/geometry/index.ts';
import type { Bag } from '../io/bag/bag.ts';
import { decodeDetections, decodeGrid, decodeImage, decodeInfo, decodeLidar, decodeTf } from '../io/bag/cdr.ts';
import type { CameraInfo } from '../io/sensors/calibration.ts';
import type { Detection2DArray } from '../io/sensors/detections.ts';
import { namesOf, type Intake, type Topics } from '../io/sensors/intake.ts';
import type { LidarMessage } from '../io/sensors/lidar.ts';
import { mapOf, mapProblem, type GridMessage } from '../io/sensors/map.ts';
import type { Stream } from '../io/sensors/pairing.ts';

export type Input =
  | { kind: 'image'; stream: Stream; image: ImageMessage }
  | { kind: 'info'; stream: Stream; info: CameraInfo }
  | { kind: 'lidar'; message: LidarMessage }
  | { kind: 'map'; grid: GridMessage }
  | { kind: 'detections'; message: Detection2DArray }
  | { kind: 'tf'; transforms: TransformStamped[]; isStatic: boolean }
  | { kind: 'damaged'; topic: string };

interface Fed {
  /** Time has jumped back, and the intake has been reset. */
  restarted?: boolean;
  /** Why a message was ignored. */
  warning?: string;
  /** For the engine, which has the frames that they belong to. */
  detections?: Detections | Fault;
}

export function feed(intake: Intake, input: Input, nowNs: bigint): Fed {
  switch (input.kind) {
    case 'image':
      return { restarted: intake.addImage(input.stream, input.image, nowNs) };
    case 'lidar':
      intake.addLidar(input.message, nowNs);
      return {};
    case 'map': {
      const problem = mapProblem(input.grid);
      intake.map = problem || input.grid.data.length === 0 ? undefined : mapOf(input.grid);
      return { warning: problem && `The map is not used, since ${problem}.` };
    }
    case 'detections':
      return { detections: intake.readDetections(input.message) };
    case 'info':
      intake.info[input.stream] = input.info;
      return {};
    case 'tf':
      return {
        warning: input.transforms.map((transform) => intake.addTransform(transform, input.isStatic)).find(Boolean),
      };
    case 'damaged':
      return { warning: `A damaged message on ${input.topic} was ignored.` };
  }
}

/** Returns two inputs if both streams share an info topic. A topic that is not in `topics` is decoded as TF. */
export function decodeInputs(topics: Topics, topic: string, type: string, bytes: Uint8Array): Input[] {
  const damaged: Input[] = [{ kind: 'damaged', topic }];
  if (topic === topics.color || topic === topics.depth) {
    const image = decodeImage(type, bytes);
    return image ? [{ kind: 'image', stream: topic === topics.color ? 'color' : 'depth', image }] : damaged;
  }
  if (topic === topics.scan || topic === topics.points) {
    const message = decodeLidar(type, bytes);
    return message ? [{ kind: 'lidar', message }] : damaged;
  }
  if (topic === topics.map) {
    const grid = decodeGrid(bytes);
    return grid ? [{ kind: 'map', grid }] : damaged;
  }
  if (topic === topics.detections) {
    const message = decodeDetections(bytes);
    return message ? [{ kind: 'detections', message }] : damaged;
  }
  const streams = (['color', 'depth'] as const).filter((stream) => topics[`${stream}Info`] === topic);
  if (streams.length > 0) {
    const info = decodeInfo(bytes);
    return info ? streams.map((stream) => ({ kind: 'info', stream, info })) : damaged;
  }
  const transforms = decodeTf(bytes);
  return transforms ? [{ kind: 'tf', transforms, isStatic: topic.endsWith('static') }] : damaged;
}

export async function* inputsOf(
  bag: Bag,
  topics: Topics,
  tfTopics: string[],
  onProgress?: (share: number) => void,
): AsyncGenerator<{ input: Input; atNs: bigint }> {
  const types = new Map(bag.topics.map(({ name, type }) => [name, type]));
  const wanted = new Set([...namesOf(topics), ...tfTopics]);
  for await (const { topic, data, logTimeNs } of bag.read(wanted, onProgress)) {
    for (const input of decodeInputs(topics, topic, types.get(topic)!, data)) yield { input, atNs: logTimeNs };
  }
}
