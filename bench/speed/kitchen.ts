// The work for one frame of a real recording: decoding, perceiving and tracking.
import { replayBag } from '../../sim/bags.ts';
import { shared } from '../../sim/shared.ts';
import { isFault } from '../../src/core/contracts/fault.ts';
import { Engine } from '../../src/core/engine.ts';
import { median } from '../../src/core/geometry/arrays.ts';
import { perceive } from '../../src/core/perception/depth/observe.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { eventOf, Observer } from '../../src/runtime/observer.ts';
import { times, type Line } from '../workbench.ts';

const PERIOD_MS = 1000 / 30;

export async function* kitchen(): AsyncGenerator<Line> {
  const { frames } = await replayBag(shared('bags/kitchen'));
  const settings = settingsFrom();
  const ownMs: number[] = [];
  const wholeMs: number[] = [];
  let decodedMs = 0;
  const observer = new Observer((frame, options) => {
    decodedMs = performance.now();
    return perceive(frame, options);
  });
  const engine = new Engine(settings);
  for (const { capture } of frames) {
    if (isFault(capture)) throw new Error(capture.detail);
    const startMs = performance.now();
    engine.step({ ...eventOf(await observer.observe(capture, settings)), atNs: capture.stampNs });
    ownMs.push(performance.now() - decodedMs);
    wholeMs.push(performance.now() - startMs);
  }
  const ms = median(ownMs);
  yield {
    what: 'Perceiving and tracking one frame of the kitchen recording',
    measured: `${times(ms / PERIOD_MS)} a period at 30 Hz (${ms.toFixed(1)} ms with ${engine.world!.tracks.length} tracks; ${median(wholeMs).toFixed(1)} ms with the decoding of its compressed images)`,
    target: 'at most a third',
    held: ms <= PERIOD_MS / 3,
  };
}
