// Runs the engine over recorded inputs, using their stamps as the clock.
import {
  isFault,
  type Decision,
  type Fault,
  type Question,
  type SceneAnswer,
  type Task,
} from '../core/contracts/index.ts';
import { Engine, type Event } from '../core/engine.ts';
import type { RobotState } from '../core/options.ts';
import type { Asked } from '../core/prompts/index.ts';
import { EMPTY_TASK } from '../core/tasks/index.ts';
import type { Settings } from '../io/config/settings.ts';
import type { Capture } from '../io/sensors/capture.ts';
import { Intake, type Dropped, type Topics } from '../io/sensors/intake.ts';
import type { Answerer } from './answer.ts';
import { InputChecks } from './checks/input-checks.ts';
import { feed, type Input } from './inputs.ts';
import { eventOf, Observer } from './observer.ts';
import { robotStateAt } from './robot-state.ts';
import type { Observed } from './sensors/sensor.ts';

/** Is told what happens between the frames. */
export interface ReplayWatcher {
  onInput?(input: Input, atNs: bigint): Promise<void> | void;
  onQuestion?(question: Question): void;
}

interface ReplayJob {
  topics: Topics;
  settings: Settings;
  task?: Task;
  answer: Answerer;
  /** The model's replies arrive this long after the frame that they are about. */
  delayNs?: bigint;
  /** The task begins with the first frame from this time on, unless that is an hour or more away. */
  taskFromNs?: bigint;
  watchers?: ReplayWatcher[];
  warn(text: string): void;
}

const HOUR_NS = 3_600_000_000_000n;

export interface Replayed {
  capture: Capture | Dropped;
  seen: Observed | Fault;
  robot: RobotState | Fault;
  decision: Decision;
  engine: Engine;
  /** Answers a user's question as of this frame, with no delay. */
  answerTo(this: void, text: string): Promise<SceneAnswer>;
}

export async function* replayInputs(
  inputs: AsyncIterable<{ input: Input; atNs: bigint }> | Iterable<{ input: Input; atNs: bigint }>,
  job: ReplayJob,
): AsyncGenerator<Replayed> {
  const { settings, task = EMPTY_TASK, delayNs = 0n, watchers = [] } = job;
  const intake = new Intake(job.topics, settings);
  const checks = new InputChecks(job.topics, intake.tf, ({ text }) => job.warn(text));
  const observer = new Observer(undefined, checks);
  const engine = new Engine(settings);
  const pending = new Map<number, Asked>();
  let begun = false;
  let answered: SceneAnswer | undefined;
  function step(event: Event): Decision {
    const { decision, ask, cancel, answers } = engine.step(event);
    answered = answers.at(0)?.answer ?? answered;
    if (cancel !== undefined) pending.delete(cancel);
    if (ask) pending.set(ask.id, ask);
    if (ask) for (const watcher of watchers) watcher.onQuestion?.(ask);
    return decision;
  }

  async function answerAt(atNs: bigint, text: string): Promise<SceneAnswer> {
    const earlier = new Set(pending.keys());
    const before = answered;
    step({ kind: 'question', atNs, id: 0, text });
    for (const question of pending.values()) {
      if (answered !== before) break;
      if (earlier.has(question.id)) continue;
      pending.delete(question.id);
      const where = robotStateAt(intake, settings, task, atNs, engine.askedViewpoints);
      step({ kind: 'replied', atNs, where, id: question.id, reply: await job.answer(question) });
    }
    return answered!;
  }

  async function play(capture: Capture | Dropped): Promise<Replayed> {
    const atNs = capture.stampNs;
    const waitNs = (job.taskFromNs ?? 0n) - atNs;
    const seen = isFault(capture) ? capture : await observer.observe(capture, settings);
    const robot = robotStateAt(intake, settings, task, atNs);
    if (isFault(seen)) job.warn(seen.withdrawsGoal ? seen.detail : `A frame was dropped. ${seen.detail}`);
    else if (seen.baseChanged) step({ kind: 'reset', atNs });
    // Without a task, the decision does not report why depth is unusable.
    if (!isFault(seen) && isFault(seen.observation) && job.topics.depth) job.warn(seen.observation.detail);
    let decision = step({ ...eventOf(seen), atNs, where: robot });
    if (!begun && (waitNs <= 0n || waitNs > HOUR_NS)) {
      decision = step({ kind: 'task', atNs, task });
      begun = true;
    }
    // This loop also visits the questions that are added while it runs.
    for (const question of pending.values()) {
      if (atNs < question.frameStampNs + delayNs) continue;
      pending.delete(question.id);
      decision = step({ kind: 'replied', atNs, id: question.id, reply: await job.answer(question) });
    }
    return { capture, seen, robot, decision, engine, answerTo: (text) => answerAt(atNs, text) };
  }

  async function* playAll(nowNs: bigint, end: boolean): AsyncGenerator<Replayed> {
    for (const lidar of intake.takeLidar(nowNs, end)) {
      const measured = observer.lidar.observeAlone(lidar, settings);
      if (measured) step({ ...measured, atNs: lidar.stampNs });
    }
    for (const capture of intake.take(nowNs, end))
      if (isFault(capture) || !observer.isRepeat(capture)) yield await play(capture);
  }

  for await (const { input, atNs } of inputs) {
    for (const watcher of watchers) await watcher.onInput?.(input, atNs);
    const { restarted, warning, detections } = feed(intake, input, atNs);
    checks.checkMessage(input, settings, atNs);
    if (warning) job.warn(warning);
    if (restarted) step({ kind: 'reset', atNs });
    if (detections) step({ kind: 'detected', detections, atNs: engine.frame?.stampNs ?? atNs });
    yield* playAll(atNs, false);
  }
  yield* playAll(0n, true);
  checks.finish(settings);
}
