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
import { commandFor, move, rigidOf, type FloorPose } from '../rooms/robot.ts';
import { START_S, taskWith } from '../world.ts';
import { gridRasterOf, photoOf, stereoDepthOf } from './camera.ts';
import type { Episode } from './episode.ts';
import { Judge, type Verdict } from './judge.ts';

/** `worldFromOptical` is where the camera truly was, in the frame that is asked about. */
export type Models = (question: Asked, worldFromOptical: Rigid) => Promise<Reply>;

export interface Run {
  episode: Episode;
  engine: Engine;
  verdict: Verdict;
  /** The last one. */
  decision: Decision;
  trail: FloorPose[];
  /** Where the odometry ended. */
  odometry: FloorPose;
  timeS: number;
  searches: { question: Asked; reply: Reply }[];
}

const STEP_S = 0.2;
/** Several times what the default models take on two cores. */
const DELAYS_S = { decode: 0, search: 1.5, model: 2.5 };

export async function driveThrough(episode: Episode, models: Models, parameters: Overrides = {}): Promise<Run> {
  const { bodies, camera, mount, start, needsSearch, robotHeightM } = episode;
  const settings = settingsFrom({ 'search.enabled': needsSearch, 'robot.height': robotHeightM, ...parameters });
  const engine = new Engine(settings);
  const judge = new Judge(episode, settings.search.enabled);
  const random = seededRandom(1);
  const workspace: Workspace = new Map();
  const truePoses = new Map<bigint, Rigid>();
  const pending = new Map<number, { question: Asked; dueNs: bigint }>();
  const searches: Run['searches'] = [];
  let photo: { pose?: Rigid; image?: Rgb } = {};

  function step(event: Event): Decision {
    const { decision, ask, cancel } = engine.step(event);
    if (cancel !== undefined) pending.delete(cancel);
    if (ask) pending.set(ask.id, { question: ask, dueNs: event.atNs + toNs(DELAYS_S[ask.kind]) });
    return decision;
  }

  async function answer(question: Asked): Promise<Reply> {
    const pose = truePoses.get(question.frameStampNs)!;
    if (question.kind !== 'decode') return models(question, pose);
    if (photo.pose !== pose) photo = { pose, image: photoOf(episode, camera, pose) };
    return { kind: 'pixels', image: photo.image! };
  }

  step({ kind: 'task', atNs: toNs(START_S), task: taskWith({ instruction: episode.sentence }) });
  const trail = [start];
  let raster = gridRasterOf(bodies, camera, compose(rigidOf(start), mountPose(mount)));
  let odometry = start;
  for (let timeS = 0, restS = 0; ; timeS += STEP_S) {
    const atNs = toNs(START_S + timeS);
    const fixedFromBase = rigidOf(odometry);
    const frame = {
      stampNs: atNs,
      camera,
      depth: stereoDepthOf(raster, camera, random),
      color: {} as ImageMessage,
      fixedFromBase,
      fixedFromOptical: compose(fixedFromBase, mountPose(mount)),
      body: [],
      workspace,
    };
    truePoses.set(atNs, raster.worldFromOptical);
    let decision = step({ kind: 'seen', atNs, frame, observation: perceive(frame, settings) });
    // This loop also visits the questions that are added while it runs.
    for (const [id, { question, dueNs }] of pending) {
      if (dueNs > atNs) continue;
      pending.delete(id);
      const reply = await answer(question);
      if (question.kind !== 'decode') searches.push({ question, reply });
      decision = step({ kind: 'replied', atNs, id, reply });
    }

    const verdict = judge.verdictAt(trail.at(-1)!, decision, timeS, restS);
    if (verdict) return { episode, engine, verdict, decision, trail, odometry, timeS, searches };
    const command = commandFor(decision, STEP_S);
    restS = command.forwardM > 0 ? 0 : restS + (decision.status === 'thinking' ? 0 : STEP_S);
    if (command.forwardM === 0 && command.turnRad === 0) continue;
    trail.push(move(trail.at(-1)!, command));
    odometry = move(odometry, command, episode.odometry);
    raster = gridRasterOf(bodies, camera, compose(rigidOf(trail.at(-1)!), mountPose(mount)));
  }
}
