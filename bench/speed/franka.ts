// Task to first goal on a crowded real table, each pair with nothing known.
import { join } from 'node:path';
import { median } from '../../src/geometry/arrays.ts';
import { settingsFrom } from '../../src/config/settings.ts';
import { Engine } from '../../src/decision/engine.ts';
import { EMPTY_TASK } from '../../src/decision/task.ts';
import { openModel } from '../../src/model/model.ts';
import { answererOf } from '../../src/pipeline/answer.ts';
import { readFrameFolder } from '../../src/pipeline/frame-folder.ts';
import { eventOf, Observer } from '../../src/pipeline/observer.ts';
import { frankaPairs } from '../../test/support/truth.js';
import { recordings, times, type Line, type Workbench } from './workbench.ts';

/** All of its pairs would take half an hour. */
const PAIRS = 9;

export async function* franka(workbench: Workbench): AsyncGenerator<Line> {
  const shared = recordings('franka');
  if (!shared) return;
  const settings = settingsFrom({ 'robot.kind': 'arm', 'model.url': await workbench.modelUrl() });
  const { capture, image } = await readFrameFolder(join(shared, 'real/franka-table/00'), settings);
  const model = openModel(settings.model, () => {});
  const all = frankaPairs('00') as { id: string; target: string; obstacle: string }[];
  const [taken, bare]: number[][] = [[], []];
  let right = 0;
  for (let i = 0; i < PAIRS; i++) {
    bare.push(await workbench.bareQuestion(image));
    // A byte after the JPEG's end: a server that kept a crop from the last pair would seem faster than it is.
    const answer = answererOf((prompt, signal) =>
      model.ask({ ...prompt, picture: Buffer.concat([prompt.picture!, Buffer.of(i)]) }, signal),
    );
    const engine = new Engine(settings);
    engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });
    const task = { ...EMPTY_TASK, ...all[Math.floor(((i + 0.5) * all.length) / PAIRS)] };
    const startMs = performance.now();
    let step = engine.step({ kind: 'task', atNs: 0n, task });
    while (step.ask && step.decision.status === 'thinking')
      step = engine.step({ kind: 'replied', atNs: 0n, id: step.ask.id, reply: await answer(step.ask) });
    taken.push(step.decision.status === 'ok' ? (performance.now() - startMs) / 1000 : Infinity);
    right += Number(step.decision.side === task.id);
  }
  await model.close();
  const [takenS, bareS] = [median(taken), median(bare)];
  yield {
    what: `Task to first goal on the Franka table, the median of ${PAIRS} of its ${all.length} pairs`,
    measured: `${times(takenS / bareS)} a bare question (${takenS.toFixed(1)} s against ${bareS.toFixed(2)}; from ${Math.min(...taken).toFixed(0)} to ${Math.max(...taken).toFixed(0)} s); ${right} sides right`,
    target: 'at most 6 times',
    held: takenS <= 6 * bareS && right === PAIRS,
  };
}
