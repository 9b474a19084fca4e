// A rendered world that speaks in the messages of a real robot.
import type { PixelBox, RawImage } from '../src/core/contracts/images.ts';
import type { Decision, Task, Header } from '../src/core/contracts/messages.ts';
import { pinhole, type Camera } from '../src/core/geometry/camera.ts';
import { compose, distance, IDENTITY, toPose, type Rigid, type Vec3 } from '../src/core/geometry/rigid.ts';
import type { TransformStamped } from '../src/core/geometry/tf-buffer.ts';
import { nsToStamp, toNs } from '../src/core/geometry/time.ts';
import { EMPTY_TASK } from '../src/core/tasks/task-spec.ts';
import { mountPose, render, type Mount, type Rendering } from '../src/evaluation/synthetic/render.ts';
import { lidarKindOf } from '../src/io/bag/range-topics.ts';
import type { Overrides } from '../src/io/config/parameters.ts';
import { settingsFrom, type Settings } from '../src/io/config/settings.ts';
import type { CameraInfo } from '../src/io/sensors/calibration.ts';
import type { Topics } from '../src/io/sensors/intake.ts';
import type { Answerer } from '../src/runtime/answer.ts';
import type { Input } from '../src/runtime/inputs.ts';
import { replayInputs } from '../src/runtime/replay.ts';
import { scriptedModel, type ScriptedModel, type Search, type ShownThing, type SideWord } from './scripted.ts';
import { asMessages, infoOf } from './camera-messages.ts';
import type { NamedSolid } from './solids.ts';

export { ball, box, wall } from './solids.ts';
export { settingsFrom as settingsWith };

export const TOPICS: Topics = {
  color: '/image',
  depth: '/depth',
  colorInfo: '/camera_info',
  depthInfo: '/depth_camera_info',
};
export const START_S = 100;
export const FORWARD: Mount = { position: [0.15, 0, 0.7], pitch: 15 };

/** Everything that is published for one frame; `things` is the truth about it. */
export interface Shot {
  seconds: number;
  inputs: Input[];
  things: (ShownThing & { pixels: number })[];
  color: RawImage;
  depth: RawImage;
  info: CameraInfo;
}

interface WorldOptions {
  mount?: Mount;
  camera?: Camera;
  /** With it, depth has noise. */
  random?: () => number;
  sideWord?: SideWord;
  encoder?: Search;
}

export interface ReplayOptions {
  parameters?: Overrides;
  delayS?: number;
  taskFromS?: number;
  answer?: Answerer;
  warn?: (text: string) => void;
}

export const taskWith = (fields?: Partial<Task>): Task => ({ ...EMPTY_TASK, ...fields });
export const headerAt = (seconds: number, frame_id: string): Header => ({ stamp: nsToStamp(toNs(seconds)), frame_id });

export function transformOf(parent: string, child: string, parentFromChild: Rigid, seconds = 0): TransformStamped {
  const { position, orientation } = toPose(parentFromChild);
  return {
    header: headerAt(seconds, parent),
    child_frame_id: child,
    transform: { translation: position, rotation: orientation },
  };
}

/** Without a time, it is static. */
export const tfInput = (parent: string, child: string, parentFromChild: Rigid, seconds?: number): Input => ({
  kind: 'tf',
  isStatic: seconds === undefined,
  transforms: [transformOf(parent, child, parentFromChild, seconds)],
});

export function topicsFor(settings: Settings): Topics {
  const lidar = lidarKindOf(settings);
  const depth = settings.depth.source === 'sensor' ? TOPICS.depth : '';
  return { ...TOPICS, depth, ...(lidar && { [lidar]: `/${lidar}` }) };
}

/** What a node that subscribes to these topics would get, and when. */
export function* inputsOn(topics: Topics, shots: Iterable<Shot>): Generator<{ input: Input; atNs: bigint }> {
  for (const { inputs, seconds } of shots) {
    for (const input of inputs) {
      const isDepth = 'stream' in input && input.stream === 'depth';
      if (topics.depth || !isDepth) yield { input, atNs: toNs(seconds) };
    }
  }
}

function thingsIn(solids: NamedSolid[], { solidAt, color: { width } }: Rendering, eye: Vec3): Shot['things'] {
  const owners = solids.map(({ name, joins }, i) => (joins ? solids.findIndex((other) => other.name === name) : i));
  const things: Shot['things'] = solids.map(({ name, centre }, i) => ({
    name,
    rangeM: distance(centre, eye),
    pixels: 0,
    shows: (pixel) => owners[solidAt[pixel]] === i,
  }));
  for (let pixel = 0; pixel < solidAt.length; pixel++) {
    const thing = things[owners[solidAt[pixel]]];
    if (!thing) continue;
    const u = pixel % width;
    const v = Math.floor(pixel / width);
    const [x0, y0, x1, y1]: PixelBox = thing.box ?? [u, v, u, v];
    thing.box = [Math.min(x0, u), Math.min(y0, v), Math.max(x1, u + 1), Math.max(y1, v + 1)];
    thing.pixels++;
  }
  return things;
}

export class World {
  readonly camera: Camera;
  readonly random?: () => number;
  baseFromOptical: Rigid;
  model: ScriptedModel;
  readonly #things = new Map<bigint, ShownThing[]>();

  constructor({ mount = FORWARD, camera = pinhole(160, 120), random, sideWord, encoder }: WorldOptions = {}) {
    this.camera = camera;
    this.random = random;
    this.baseFromOptical = mountPose(mount);
    this.model = scriptedModel(({ frameStampNs }) => this.#things.get(frameStampNs)!, sideWord, encoder);
  }

  shoot(seconds: number, solids: NamedSolid[], odomFromBase = IDENTITY): Shot {
    const odomFromOptical = compose(odomFromBase, this.baseFromOptical);
    const rendering = render(solids, this.camera, odomFromOptical, this.random);
    const things = thingsIn(solids, rendering, odomFromOptical.translation);
    this.#things.set(toNs(seconds), things);
    const header = headerAt(seconds, 'optical');
    const { color, depth } = asMessages(rendering, header);
    const info = infoOf(this.camera, header);
    const inputs: Input[] = [
      tfInput('base_link', 'optical', this.baseFromOptical),
      tfInput('odom', 'base_link', odomFromBase, seconds),
      { kind: 'info', stream: 'color', info },
      { kind: 'image', stream: 'color', image: color },
      { kind: 'image', stream: 'depth', image: depth },
    ];
    return { seconds, inputs, things, color, depth, info };
  }

  /** Runs the whole pipeline over shots, which may be made lazily. */
  replay(
    shots: Iterable<Shot>,
    task: Partial<Task>,
    { parameters, delayS = 0, taskFromS = 0, answer = this.model, warn = () => {} }: ReplayOptions = {},
  ): ReturnType<typeof replayInputs> {
    const settings = settingsFrom(parameters);
    const topics = topicsFor(settings);
    return replayInputs(inputsOn(topics, shots), {
      topics,
      settings,
      task: taskWith(task),
      answer,
      delayNs: toNs(delayS),
      taskFromNs: toNs(taskFromS),
      warn,
    });
  }

  async decisions(shots: Iterable<Shot>, task: Partial<Task>, options?: ReplayOptions): Promise<Decision[]> {
    const decisions = [];
    for await (const { decision } of this.replay(shots, task, options)) decisions.push(decision);
    return decisions;
  }

  /** The decision for one still frame. */
  async decide(solids: NamedSolid[], task: Partial<Task>, options?: ReplayOptions): Promise<Decision> {
    return (await this.decisions([this.shoot(START_S, solids)], task, options)).at(-1)!;
  }

  /** Ten frames a second. */
  *film(durationS: number, at: (seconds: number) => { solids: NamedSolid[]; pose?: Rigid }): Generator<Shot> {
    for (let frame = 0; frame < durationS * 10; frame++) {
      const { solids, pose } = at(frame / 10);
      yield this.shoot(START_S + frame / 10, solids, pose);
    }
  }
}
