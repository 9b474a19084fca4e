// Drives the whole engine through a furnished world, in simulated time, until the judge ends the run.
import type { ImageMessage, Rgb } from '../../src/core/contracts/images.ts';
import type { Decision } from '../../src/core/contracts/messages.ts';
import type { Reply } from '../../src/core/contracts/question.ts';
import { Engine, type Event } from '../../src/core/engine.ts';
import type { Workspace } from '../../src/core/geometry/arrays.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { compose, type Rigid } from '../../src/core/geometry/rigid.ts';
import { toNs } from '../../src/core/geometry/time.ts';
import { perceive } from '../../src/core/perception/depth/observe.ts';
import type { Asked } from '../../src/core/prompts/index.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { commandFor, move, rigidOf, ROBOT, type FloorPose } from '../rooms/robot.ts';
import { START_S, taskWith } from '../world.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { gridRasterOf, photoOf, stereoDepthOf } from '../../src/evaluation/worlds/camera.ts';
import type { Episode } from './episode.ts';
import { ErrandJudge } from './errand-judge.ts';
import type { Errand } from './errand.ts';
import { Judge, type Verdict } from './judge.ts';
import type { Raster } from '../../src/evaluation/worlds/rasteriser.ts';
import { Walker } from '../../src/evaluation/worlds/walker.ts';

/** Where the camera and the bodies truly were in one frame. */
export interface Truth {
  worldFromOptical: Rigid;
  bodies: Body[];
}

export type Models = (question: Asked, truth: Truth) => Promise<Reply>;

export interface Run {
  episode: Episode | Errand;
  engine: Engine;
  verdict: Verdict;
  /** The last one. */
  decision: Decision;
  trail: FloorPose[];
  /** Where the odometry ended. */
  odometry: FloorPose;
  timeS: number;
  walkers: Walker[];
  searches: { question: Asked; reply: Reply }[];
}

/** A robot that follows must be faster than the walker. */
const PACES = { still: { stepS: 0.2, speed: ROBOT.speed }, amongWalkers: { stepS: 0.1, speed: 0.8 } };
/** Several times what the default models take on two cores. */
const DELAYS_S = { decode: 0, search: 1.5, model: 2.5 };

export async function driveThrough(
  episode: Episode | Errand,
  models: Models,
  parameters: Overrides = {},
): Promise<Run> {
  const walkers = (('walks' in episode && episode.walks) || []).map((walk, i) => new Walker(walk, `person_${i}`));
  const { stepS, speed } = walkers.length > 0 ? PACES.amongWalkers : PACES.still;
  const { camera, mount, start, needsSearch, robotHeightM } = episode;
  const settings = settingsFrom({
    'search.enabled': needsSearch,
    'robot.height': robotHeightM,
    'robot.speed': speed,
    ...parameters,
  });
  const engine = new Engine(settings);
  const judge = 'duties' in episode ? new ErrandJudge(episode) : new Judge(episode, settings.search.enabled);
  const random = seededRandom(1);
  const workspace: Workspace = new Map();
  const truths = new Map<bigint, Truth>();
  const pending = new Map<number, { question: Asked; dueNs: bigint }>();
  const searches: Run['searches'] = [];
  let photo: { truth?: Truth; image?: Rgb } = {};

  function step(event: Event): Decision {
    const { decision, ask, cancel } = engine.step(event);
    if (cancel !== undefined) pending.delete(cancel);
    if (ask) pending.set(ask.id, { question: ask, dueNs: event.atNs + toNs(DELAYS_S[ask.kind]) });
    return decision;
  }

  async function answer(question: Asked): Promise<Reply> {
    const truth = truths.get(question.frameStampNs)!;
    if (question.kind !== 'decode') return models(question, truth);
    if (photo.truth !== truth)
      photo = { truth, image: photoOf({ ...episode, ...truth }, camera, truth.worldFromOptical) };
    return { kind: 'pixels', image: photo.image! };
  }

  function viewFrom(pose: FloorPose): { truth: Truth; raster: Raster } {
    const bodies = [...episode.bodies, ...walkers.map(({ body }) => body)];
    const worldFromOptical = compose(rigidOf(pose), mountPose(mount));
    return { truth: { bodies, worldFromOptical }, raster: gridRasterOf(bodies, camera, worldFromOptical) };
  }

  step({ kind: 'task', atNs: toNs(START_S), task: taskWith({ instruction: episode.sentence }) });
  const trail = [start];
  let view = viewFrom(start);
  let odometry = start;
  for (let timeS = 0, restS = 0; ; timeS += stepS) {
    const atNs = toNs(START_S + timeS);
    const fixedFromBase = rigidOf(odometry);
    const frame = {
      stampNs: atNs,
      camera,
      depth: stereoDepthOf(view.raster, camera, random),
      color: {} as ImageMessage,
      fixedFromBase,
      fixedFromOptical: compose(fixedFromBase, mountPose(mount)),
      body: [],
      workspace,
    };
    truths.set(atNs, view.truth);
    let decision = step({ kind: 'seen', atNs, frame, observation: perceive(frame, settings) });
    // This loop also visits the questions that are added while it runs.
    for (const [id, { question, dueNs }] of pending) {
      if (dueNs > atNs) continue;
      pending.delete(id);
      const reply = await answer(question);
      if (question.kind !== 'decode') searches.push({ question, reply });
      decision = step({ kind: 'replied', atNs, id, reply });
    }

    const pose = trail.at(-1)!;
    const verdict = judge.verdictAt({ pose, decision, timeS, restS, walkers });
    if (verdict) return { episode, engine, verdict, decision, trail, odometry, timeS, searches, walkers };
    const command = commandFor(decision, stepS, speed);
    restS = command.forwardM > 0 ? 0 : restS + (decision.status === 'thinking' ? 0 : stepS);
    for (const walker of walkers) walker.advance([pose.x, pose.y, 0], timeS, stepS);
    if (command.forwardM === 0 && command.turnRad === 0 && walkers.length === 0) continue;
    trail.push(move(pose, command));
    odometry = move(odometry, command, episode.odometry);
    view = viewFrom(trail.at(-1)!);
  }
}
