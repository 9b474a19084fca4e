// How the work for one frame grows with the scene: decoding, perceiving, tracking and the route.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { Engine } from '../../src/core/engine.ts';
import { EMPTY_TASK } from '../../src/core/tasks/task-spec.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { compose, yawPose, type Rigid } from '../../src/core/geometry/rigid.ts';
import { nsToStamp, toNs } from '../../src/core/geometry/time.ts';
import { eventOf, Observer } from '../../src/runtime/observer.ts';
import { render } from '../../src/evaluation/synthetic/render.ts';
import type { Solid } from '../../src/evaluation/synthetic/shapes.ts';
import { millisecondsOf } from './perception.ts';
import { BASE_FROM_OPTICAL, FURNISHED_ROOM, standing, threeThings } from '../../sim/scenes/timed-room.ts';
import { times, type Line } from '../workbench.ts';
import { asMessages, infoOf } from '../../sim/camera-messages.ts';

interface Cost {
  ms: number;
  /** What the engine holds at the end. */
  megabytes: number;
  tracks: number;
}

/** The robot drives along a row of things that repeats, so one stretch is rendered and played again. */
const ROW = { stretchM: 2, frames: 20 };

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc') as () => void;
function megabytesInUse(): number {
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

async function frameCost(solids: Solid[], width: number, driveM = 0): Promise<Cost> {
  const camera = pinhole(width, 0.75 * width);
  const settings = settingsFrom();
  const header = { stamp: nsToStamp(0n), frame_id: 'optical' };
  const stepM = driveM && ROW.stretchM / ROW.frames;
  const poseAt = (frame: number): Rigid => yawPose([frame * stepM, 0, 0], 0);
  const film = Array.from({ length: driveM ? ROW.frames : 1 }, (_, i) =>
    asMessages(render(solids, camera, compose(poseAt(i), BASE_FROM_OPTICAL), seededRandom(1)), header),
  );
  const engines = [new Engine(settings)];
  const observer = new Observer();
  if (!driveM) engines[0].step({ kind: 'task', atNs: 0n, task: { ...EMPTY_TASK, target: 'id:2', obstacle: 'id:1' } });
  let frame = 0;
  async function next(): Promise<void> {
    const atNs = toNs(++frame / (driveM ? 5 : 30));
    const fixedFromBase = poseAt(frame);
    const capture = {
      ...film[frame % film.length],
      stampNs: atNs,
      colorInfo: infoOf(camera, header),
      fieldOfViewDeg: 0,
      rectified: { color: false, depth: false },
      placement: { fixedFromOptical: compose(fixedFromBase, BASE_FROM_OPTICAL), fixedFromBase, body: [] },
    };
    engines[0].step({ ...eventOf(await observer.observe(capture, settings)), atNs });
  }
  const frames = driveM ? driveM / stepM : 300;
  await millisecondsOf(next, frames - 100);
  const ms = await millisecondsOf(next, 100);
  const tracks = engines[0].world!.tracks.length;
  const before = megabytesInUse();
  engines.pop();
  return { ms, tracks, megabytes: before - megabytesInUse() };
}

export async function* scaling(): AsyncGenerator<Line> {
  const small = Array.from({ length: 27 }, (_, i) => {
    const row = Math.floor(i / 9);
    const column = i % 9;
    const x = 1.05 + 0.27 * row;
    return standing('cylinder', x, (column - 4) * 0.135 * x, 0.06, [240, 210, 40]);
  });
  const row = Array.from({ length: 12 }, (_, i) => standing('box', i, i % 2 ? 1 : -1, 0.4, [40, 85, 225]));
  const usual = await frameCost([...threeThings(), ...FURNISHED_ROOM], 640);
  for (const [what, factor, less, more, mayGrow] of [
    ['10 times the objects', 2, usual, await frameCost([...threeThings(), ...small, ...FURNISHED_ROOM], 640)],
    ['10 times the driving', 2, await frameCost(row, 640, 40), await frameCost(row, 640, 400)],
    ['4 times the pixels', 4, usual, await frameCost([...threeThings(), ...FURNISHED_ROOM], 1280), true],
  ] as const) {
    yield {
      what: `One frame with ${what}`,
      measured:
        `${times(more.ms / less.ms)} (${more.ms.toFixed(1)} ms with ${more.tracks} tracks against ${less.ms.toFixed(1)} ms with ${less.tracks}); ` +
        `the engine holds ${more.megabytes.toFixed(1)} MB against ${less.megabytes.toFixed(1)}`,
      target: `at most ${factor} times${mayGrow ? '' : ', and the same memory within 1 MB'}`,
      held: more.ms / less.ms <= factor && (mayGrow || more.megabytes <= less.megabytes + 1),
    };
  }
}
