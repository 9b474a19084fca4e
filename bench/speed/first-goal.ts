// Task to first goal in real frames, each time with nothing known. The models are loaded, as they are in an active node.
import { settingsFrom } from '../../src/io/config/settings.ts';
import type { Decision, Task } from '../../src/core/contracts/messages.ts';
import type { Engine } from '../../src/core/engine.ts';
import { EMPTY_TASK } from '../../src/core/tasks/task-spec.ts';
import { median } from '../../src/core/geometry/arrays.ts';
import { openEncoder } from '../../src/model/encoder/client.ts';
import { answererOf } from '../../src/runtime/answer.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import { frankaPairs } from '../../sim/truth.ts';
import { shared } from '../../sim/shared.ts';
import { engineAfter } from '../still-frame.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

interface Place {
  title: string;
  folder: string;
  robot: 'arm' | 'mobile';
  /** Each id is the right side, if one is known. */
  tasks: Partial<Task>[];
  present: string[];
  absent: string[];
}

const PAIRS = 9;
const MAX_RATIO = 0.7;
const MAX_RATIO_BY_MODEL = 0.5;

async function* measure(
  workbench: Workbench,
  { title, folder, robot, tasks, present, absent }: Place,
): AsyncGenerator<Line> {
  const parameters = { 'robot.kind': robot, 'model.api': 'embedded' };
  const settings = settingsFrom(parameters);
  const { capture, image } = await readFrameFolder(folder, settings);
  await workbench.fetchModels();
  const model = await workbench.embedded();
  const encoder = openEncoder(settings.model, () => {}, console.error);
  const { sideQuestion = 'auto' } = model.listing();
  let frames = 0;
  function onNewFrame(source = 'checked'): Promise<Engine> {
    frames++;
    return engineAfter(
      capture,
      settingsFrom({ ...parameters, 'model.side_question': sideQuestion, 'side.source': source }),
    );
  }
  /** The VLM would otherwise remember the pictures of an earlier task. A JPEG ignores what follows its end. */
  const answer = answererOf(
    (prompt, signal) =>
      model.ask({ ...prompt, picture: Buffer.concat([prompt.picture!, Buffer.alloc(frames)]) }, signal),
    (question, signal) => encoder.search(question, signal),
  );
  async function timed(engine: Engine, task: Partial<Task>): Promise<Decision & { seconds: number }> {
    const startMs = performance.now();
    let step = engine.step({ kind: 'task', atNs: 0n, task: { ...EMPTY_TASK, ...task } });
    while (step.ask && step.decision.status === 'thinking')
      step = engine.step({ kind: 'replied', atNs: 0n, id: step.ask.id, reply: await answer(step.ask) });
    return { ...step.decision, seconds: (performance.now() - startMs) / 1000 };
  }
  await timed(await onNewFrame(), { target: present[0] });

  const bare: number[] = [];
  const first: number[] = [];
  const refusals: number[] = [];
  const seconds: number[] = [];
  let wrongSides = 0;
  for (const task of tasks) {
    bare.push(await workbench.bareQuestion(image));
    const { status, side, seconds: takenS } = await timed(await onNewFrame(), task);
    first.push(status === 'ok' ? takenS : Infinity);
    wrongSides += Number(status === 'ok' && task.id !== undefined && side !== task.id);
  }
  const byModel: number[] = [];
  for (const task of tasks.filter(({ obstacle }) => obstacle)) {
    const { status, seconds: takenS } = await timed(await onNewFrame('model'), task);
    byModel.push(status === 'ok' ? takenS : Infinity);
  }
  for (const target of absent) {
    const { status, seconds: takenS } = await timed(await onNewFrame(), { target });
    refusals.push(status === 'not_found' ? takenS : Infinity);
  }
  for (const [i, target] of present.entries()) {
    const engine = await onNewFrame();
    await timed(engine, { target: present.at(i - 1) });
    const { status, seconds: takenS } = await timed(engine, { target });
    seconds.push(status === 'ok' ? takenS : Infinity);
  }
  encoder.close();

  function line(what: string, takenS: number[], maxRatio: number, wrong = 0): Line {
    const ratio = median(takenS) / median(bare);
    const failed = takenS.filter((one) => one === Infinity).length;
    return {
      what: `${what}, ${title}, the median of ${takenS.length}`,
      measured: `${times(ratio)} a bare question (${median(takenS).toFixed(2)} s against ${median(bare).toFixed(2)}); ${failed} failed, ${wrong} wrong sides`,
      target: `at most ${times(maxRatio)}`,
      held: ratio <= maxRatio && wrong === 0,
    };
  }
  yield line('Task to first goal', first, MAX_RATIO, wrongSides);
  yield line('The same with side.source model', byModel, MAX_RATIO_BY_MODEL);
  yield line('An absent name to its refusal', refusals, MAX_RATIO);
  yield line('A second name on the same frame to its goal', seconds, MAX_RATIO / 3);
}

export async function* franka(workbench: Workbench): AsyncGenerator<Line> {
  const all = frankaPairs('00');
  yield* measure(workbench, {
    title: 'on the Franka table',
    folder: shared('real/franka-table/00'),
    robot: 'arm',
    tasks: Array.from({ length: PAIRS }, (_, i) => all[Math.floor(((i + 0.5) * all.length) / PAIRS)]),
    present: ['red bowl', 'yellow cup', 'ketchup bottle', 'Cheez-It box', 'toy aeroplane'],
    absent: ['dog', 'shoe', 'hammer', 'blue bowl', 'wine bottle'],
  });
}

export async function* lounge(workbench: Workbench): AsyncGenerator<Line> {
  const present = ['sofa', 'coffee table', 'white cushion', 'calendar', 'television'];
  yield* measure(workbench, {
    title: 'in the lounge',
    folder: shared('real/rooms/lounge'),
    robot: 'mobile',
    tasks: present.map((target) => ({ target, obstacle: target === 'coffee table' ? '' : 'coffee table' })),
    present,
    absent: ['person', 'dog', 'refrigerator', 'blue sofa', 'potted plant'],
  });
}
