// How the work for one frame grows with the scene: decoding, perceiving, tracking and the route.
import { settingsFrom } from '../../src/io/config/settings.ts';
import { Engine } from '../../src/core/engine.ts';
import { EMPTY_TASK } from '../../src/core/tasks/task-spec.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { nsToStamp, toNs } from '../../src/core/geometry/time.ts';
import { eventOf, Observer } from '../../src/runtime/observer.ts';
import { infoOf } from '../../src/io/sensors/calibration.ts';
import { asMessages, render } from '../../src/evaluation/synthetic/render.ts';
import type { Solid } from '../../src/evaluation/synthetic/shapes.ts';
import { millisecondsOf } from './perception.ts';
import { BASE_FROM_OPTICAL, standing, threeThings } from './scene.ts';
import { times, type Line } from './workbench.ts';

async function frameCost(solids: Solid[], width: number): Promise<{ ms: number; tracks: number }> {
  const [camera, settings] = [pinhole(width, 0.75 * width), settingsFrom()];
  const header = { stamp: nsToStamp(0n), frame_id: 'optical' };
  const capture = {
    ...asMessages(render(solids, camera, BASE_FROM_OPTICAL, seededRandom(1)), header),
    colorInfo: infoOf(camera, header),
    fieldOfViewDeg: 0,
    rectified: { color: false, depth: false },
    placement: { fixedFromOptical: BASE_FROM_OPTICAL, fixedFromBase: IDENTITY, body: [] },
  };
  const [engine, observer] = [new Engine(settings), new Observer()];
  let atNs = 0n;
  engine.step({ kind: 'task', atNs, task: { ...EMPTY_TASK, target: 'id:2', obstacle: 'id:1' } });
  async function next(): Promise<void> {
    atNs += toNs(1 / 30);
    engine.step({ ...eventOf(await observer.observe({ ...capture, stampNs: atNs }, settings)), atNs });
  }
  await millisecondsOf(next, 150);
  return { ms: await millisecondsOf(next, 150), tracks: engine.scene!.tracks.length };
}

export async function* scaling(): AsyncGenerator<Line> {
  const small = Array.from({ length: 27 }, (_, i) => {
    const [row, column] = [Math.floor(i / 9), i % 9];
    const x = 1.05 + 0.27 * row;
    return standing('cylinder', x, (column - 4) * 0.135 * x, 0.06, [240, 210, 40]);
  });
  const usual = await frameCost(threeThings(), 640);
  for (const [what, factor, { ms, tracks }] of [
    ['10 times the objects', 10, await frameCost([...threeThings(), ...small], 640)],
    ['4 times the pixels', 4, await frameCost(threeThings(), 1280)],
  ] as const) {
    yield {
      what: `One frame with ${what}`,
      measured: `${times(ms / usual.ms)} (${ms.toFixed(1)} ms with ${tracks} tracks against ${usual.ms.toFixed(1)} ms with ${usual.tracks})`,
      target: `at most ${factor} times`,
      held: ms / usual.ms <= factor,
    };
  }
}
