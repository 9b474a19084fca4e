// A rendered world that speaks in the messages of a real robot.
import { checkParameters } from '../../src/io/config/parameters.ts';
import { settingsOf } from '../../src/io/config/settings.ts';
import { EMPTY_TASK } from '../../src/core/tasks/task-spec.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { compose, distance, IDENTITY, toPose } from '../../src/core/geometry/rigid.ts';
import { nsToStamp, toNs } from '../../src/core/geometry/time.ts';
import { replayInputs } from '../../src/runtime/replay.ts';
import { infoOf } from '../../src/io/sensors/calibration.ts';
import { asMessages, mountPose, render } from '../../src/evaluation/synthetic/render.ts';
import { scriptedModel } from './scripted.js';

export const TOPICS = { color: '/image', depth: '/depth', colorInfo: '/camera_info', depthInfo: '/depth_camera_info' };
export const START_S = 100;
export const FORWARD = { position: [0.15, 0, 0.7], pitch: 15 };

const COLORS = { red: [225, 40, 35], blue: [40, 85, 225], green: [45, 170, 80], yellow: [240, 210, 40] };
const colorOf = (name) => COLORS[name.split(' ')[0]] ?? [230, 230, 225];

export const box = (name, x, y, size = [0.5, 0.5, 0.5], yawRad = 0) => ({
  name,
  shape: 'box',
  centre: [x, y, size[2] / 2],
  size,
  yawRad,
  color: colorOf(name),
});
export const ball = (name, x, y, d = 0.35) => ({
  name,
  shape: 'sphere',
  centre: [x, y, d / 2],
  size: [d, d, d],
  color: colorOf(name),
});
export const wall = (x, y, lengthX, lengthY) => box('wall', x, y, [lengthX, lengthY, 2]);

export const settingsWith = (overrides = {}) => settingsOf(checkParameters(overrides));
export const taskWith = (fields) => ({ ...EMPTY_TASK, ...fields });
export const headerAt = (seconds, frame_id) => ({ stamp: nsToStamp(toNs(seconds)), frame_id });

export function transformOf(parent, child, pose, seconds = 0) {
  const { position, orientation } = toPose(pose);
  return {
    header: headerAt(seconds, parent),
    child_frame_id: child,
    transform: { translation: position, rotation: orientation },
  };
}

export const tfInput = (parent, child, pose, seconds) => ({
  kind: 'tf',
  isStatic: seconds === undefined,
  transforms: [transformOf(parent, child, pose, seconds)],
});

function thingsIn(solids, { solidAt, color: { width } }, eye) {
  const things = solids.map(({ name, centre }, i) => ({
    name,
    rangeM: distance(centre, eye),
    pixels: 0,
    shows: (pixel) => solidAt[pixel] === i,
  }));
  for (let pixel = 0; pixel < solidAt.length; pixel++) {
    const thing = things[solidAt[pixel]];
    if (!thing) continue;
    const [u, v] = [pixel % width, Math.floor(pixel / width)];
    const [x0, y0, x1, y1] = thing.box ?? [u, v, u, v];
    thing.box = [Math.min(x0, u), Math.min(y0, v), Math.max(x1, u + 1), Math.max(y1, v + 1)];
    thing.pixels++;
  }
  return things;
}

export class World {
  #shots = new Map();

  constructor({ mount = FORWARD, camera = pinhole(160, 120), random, sideWord, encoder } = {}) {
    Object.assign(this, { camera, random, baseFromOptical: mountPose(mount) });
    this.model = scriptedModel(({ frameStampNs }) => this.#shots.get(frameStampNs), sideWord, encoder);
  }

  /** Everything that is published for one frame; `things` is the truth about it. */
  shoot(seconds, solids, odomFromBase = IDENTITY) {
    const pose = compose(odomFromBase, this.baseFromOptical);
    const rendering = render(solids, this.camera, pose, this.random);
    const things = thingsIn(solids, rendering, pose.translation);
    this.#shots.set(toNs(seconds), things);
    const header = headerAt(seconds, 'optical');
    const { color, depth } = asMessages(rendering, header);
    const info = infoOf(this.camera, header);
    const inputs = [
      tfInput('base_link', 'optical', this.baseFromOptical),
      tfInput('odom', 'base_link', odomFromBase, seconds),
      { kind: 'info', stream: 'color', info },
      { kind: 'image', stream: 'color', image: color },
      { kind: 'image', stream: 'depth', image: depth },
    ];
    return { seconds, inputs, things, color, depth, info };
  }

  /** Runs the whole pipeline over shots, which may be made lazily. */
  replay(shots, task, { parameters, delayS = 0, taskFromS = 0, answer = this.model, warn = () => {} } = {}) {
    function* inputs() {
      for (const shot of shots) for (const input of shot.inputs) yield { input, atNs: toNs(shot.seconds) };
    }
    const settings = settingsWith(parameters);
    const { source } = settings.depth;
    const withDepth = source === 'sensor';
    return replayInputs(
      inputs().filter(({ input }) => withDepth || input.stream !== 'depth'),
      {
        topics: withDepth
          ? TOPICS
          : { ...TOPICS, depth: '', ...(['scan', 'points'].includes(source) && { [source]: `/${source}` }) },
        settings,
        task: taskWith(task),
        answer,
        delayNs: toNs(delayS),
        taskFromNs: toNs(taskFromS),
        warn,
      },
    );
  }

  async decisions(shots, task, options) {
    return (await Array.fromAsync(this.replay(shots, task, options))).map(({ decision }) => decision);
  }

  /** The decision for one still frame. */
  async decide(solids, task, options) {
    return (await this.decisions([this.shoot(START_S, solids)], task, options)).at(-1);
  }

  /** Ten frames a second; `at(t)` gives { solids, pose }. */
  *film(durationS, at) {
    for (let frame = 0; frame < durationS * 10; frame++) {
      const { solids, pose } = at(frame / 10);
      yield this.shoot(START_S + frame / 10, solids, pose);
    }
  }
}
