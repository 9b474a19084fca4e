// Drives the robot through a room, with a scripted model that is always right, until the judge ends the run.
import { isFault } from '../../src/core/contracts/fault.ts';
import type { ImageMessage } from '../../src/core/contracts/images.ts';
import type { Decision } from '../../src/core/contracts/messages.ts';
import { Engine, type Event } from '../../src/core/engine.ts';
import { getOrCreate, type Workspace } from '../../src/core/geometry/arrays.ts';
import { compose } from '../../src/core/geometry/rigid.ts';
import { toNs } from '../../src/core/geometry/time.ts';
import { perceive } from '../../src/core/perception/depth/observe.ts';
import { emptyGrid, type Frame } from '../../src/core/perception/frame.ts';
import { observeSweep } from '../../src/core/perception/lidar/observe.ts';
import type { Asked } from '../../src/core/prompts/index.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import { lidarKindOf } from '../../src/io/bag/range-topics.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { settingsFrom, type Settings } from '../../src/io/config/settings.ts';
import type { LidarCapture } from '../../src/io/sensors/lidar.ts';
import type { Answerer } from '../../src/runtime/answer.ts';
import { LidarReader } from '../../src/runtime/sensors/lidar-reader.ts';
import { scriptedModel, type ShownThing } from '../scripted.ts';
import type { Part } from '../solids.ts';
import { START_S, taskWith } from '../world.ts';
import { colorImageOf, photograph, thingsIn, type Photo } from './camera.ts';
import { Judge, type Verdict } from './judge.ts';
import { captureScan } from './lidar.ts';
import { peopleOf, solidsAt, walk } from './movers.ts';
import { Chassis, commandFor, move, rigidOf, START, type FloorPose } from './robot.ts';
import type { Room } from './room.ts';

const CHASSIS_STEP_S = 0.1;

export interface DriveOptions {
  parameters?: Overrides;
  onStep?: (step: { engine: Engine; decision: Decision }) => void;
}

export interface Run {
  room: Room;
  engine: Engine;
  verdict: Verdict;
  /** The last one. */
  decision: Decision;
  /** Where each thing was at the end. */
  solids: Part[];
  trail: FloorPose[];
  timeS: number;
  drivenM: number;
  leastGapM: number;
}

/** The engine, with a model that knows the truth about each frame. */
class Pilot {
  readonly engine: Engine;
  readonly #settings: Settings;
  readonly #delayNs: bigint;
  readonly #answer: Answerer;
  readonly #lidar = new LidarReader();
  readonly #photos = new Map<bigint, Photo>();
  readonly #pending = new Map<number, Asked>();

  constructor(room: Room, settings: Settings) {
    this.engine = new Engine(settings);
    this.#settings = settings;
    this.#delayNs = toNs(room.delayS ?? 0);
    this.#answer = modelOf(room, this.#photos);
    this.#step({ kind: 'task', atNs: toNs(START_S), task: taskWith(room.task) });
  }

  /** Gives the engine a frame, and then the replies that are due. */
  async decide(frame: Frame, scan: LidarCapture | undefined, photo: Photo): Promise<Decision> {
    const atNs = frame.stampNs;
    this.#photos.set(atNs, photo);
    let decision = this.#feed(frame, scan);
    // This loop also visits the questions that are added while it runs.
    for (const question of this.#pending.values()) {
      if (atNs < question.frameStampNs + this.#delayNs) continue;
      this.#pending.delete(question.id);
      decision = this.#step({ kind: 'replied', atNs, id: question.id, reply: await this.#answer(question) });
    }
    return decision;
  }

  /** Between frames, the node gives goals from the odometry alone. */
  tick(timeS: number, odometry: FloorPose): Decision {
    const atNs = toNs(START_S + timeS);
    const fixedFromBase = rigidOf(odometry);
    const fixedFrom = new Map([[this.#settings.frames.base, fixedFromBase]]);
    return this.#step({ kind: 'tick', atNs, where: { stampNs: atNs, fixedFromBase, fixedFrom } });
  }

  #feed(frame: Frame, scan?: LidarCapture): Decision {
    const sweep = scan && this.#lidar.sweep(scan, this.#settings);
    const observed = isFault(sweep) ? sweep : sweep && observeSweep(sweep, this.#settings);
    const isBeside = this.#settings.lidar.source !== 'none' && observed && !isFault(observed);
    if (isBeside) this.#step({ kind: 'measured beside', atNs: frame.stampNs, observation: observed });
    const observation = isBeside || !observed ? perceive(frame, this.#settings) : observed;
    return this.#step({ kind: 'seen', atNs: frame.stampNs, frame, observation });
  }

  #step(event: Event): Decision {
    const { decision, ask, cancel } = this.engine.step(event);
    if (cancel !== undefined) this.#pending.delete(cancel);
    if (ask) this.#pending.set(ask.id, ask);
    return decision;
  }
}

function modelOf(room: Room, photos: Map<bigint, Photo>): Answerer {
  const things = new Map<bigint, ShownThing[]>();
  const model = scriptedModel(({ frameStampNs }) =>
    getOrCreate(things, frameStampNs, () => thingsIn(photos.get(frameStampNs)!, room)),
  );
  return async (question) =>
    question.kind === 'decode'
      ? { kind: 'pixels', image: colorImageOf(photos.get(question.frameStampNs)!, room) }
      : model(question);
}

/** It has no depth yet. Its colour is only drawn if the engine asks for the pixels. */
function frameAt(timeS: number, odometry: FloorPose, { camera, mount }: Room, workspace: Workspace): Frame {
  const fixedFromBase = rigidOf(odometry);
  return {
    stampNs: toNs(START_S + timeS),
    camera,
    depth: emptyGrid(camera),
    color: {} as ImageMessage,
    fixedFromBase,
    fixedFromOptical: compose(fixedFromBase, mountPose(mount)),
    body: [],
    workspace,
  };
}

function footprintOf({ rectangle }: Room): string {
  if (!rectangle) return '';
  const { frontM, backM, halfWidthM } = rectangle;
  return JSON.stringify([
    [frontM, halfWidthM],
    [frontM, -halfWidthM],
    [-backM, -halfWidthM],
    [-backM, halfWidthM],
  ]);
}

export async function driveThrough(room: Room, { parameters, onStep }: DriveOptions = {}): Promise<Run> {
  const settings = settingsFrom({
    'search.enabled': Boolean(room.needsSearch),
    'robot.footprint': footprintOf(room),
    ...parameters,
  });
  const framePeriodS = room.framePeriodS ?? (room.walkers.length > 0 || room.slide || room.crowdAt ? 0.1 : 0.2);
  const stepS = room.hasInertia ? CHASSIS_STEP_S : framePeriodS;
  const chassis = room.hasInertia ? new Chassis(stepS) : undefined;
  const pilot = new Pilot(room, settings);
  const judge = new Judge(room);
  const people = peopleOf(room);
  const workspace: Workspace = new Map();
  const trail = [START];
  let odometry = START;
  let drivenM = 0;
  let stepsAtRest = 0;

  async function look(solids: Part[], pose: FloorPose, timeS: number): Promise<Decision> {
    const { depthM, ...photo } = photograph(room, solids, pose);
    const frame = frameAt(timeS, odometry, room, workspace);
    const scan = lidarKindOf(settings) && captureScan(room, solids, pose, frame);
    if (settings.depth.source === 'sensor') frame.depth.depthM = depthM;
    return pilot.decide(frame, scan, photo);
  }

  for (let timeS = 0; ; timeS += stepS) {
    const pose = trail.at(-1)!;
    const solids = solidsAt(room, people, timeS);
    const hasFrame = Math.round(timeS / stepS) % Math.round(framePeriodS / stepS) === 0;
    const decision = hasFrame ? await look(solids, pose, timeS) : pilot.tick(timeS, odometry);
    if (hasFrame) onStep?.({ engine: pilot.engine, decision });
    const verdict = judge.verdictAt({ solids, trail, decision, timeS, restS: stepsAtRest * stepS });

    const command = chassis?.follow(decision) ?? commandFor(decision, stepS);
    trail.push(move(pose, command));
    odometry = move(odometry, command, room.odometry);
    drivenM += command.forwardM;
    stepsAtRest = command.forwardM > 0 ? 0 : stepsAtRest + 1;
    for (const person of people) walk(person, trail.at(-1)!, timeS, stepS);
    if (verdict) {
      const { leastGapM } = judge;
      return { room, engine: pilot.engine, verdict, decision, solids, trail, timeS: timeS + stepS, drivenM, leastGapM };
    }
  }
}
