// Runs the engine in real time, without ROS. Frames are processed while the model answers.
import { fault, isFault, reasonOf } from '../core/contracts/index.ts';
import type { Decision, Fault, ImageMessage, Question, SceneAnswer, Task } from '../core/contracts/index.ts';
import { Engine, type Event } from '../core/engine.ts';
import { frameName, stampToNs, toNs, toSeconds, type TransformStamped } from '../core/geometry/index.ts';
import type { RobotState } from '../core/options.ts';
import type { Asked } from '../core/prompts/index.ts';
import { EMPTY_TASK, readRequest, type Request } from '../core/tasks/index.ts';
import { unanswered } from '../core/questions/index.ts';
import type { Settings } from '../io/config/settings.ts';
import type { Capture } from '../io/sensors/capture.ts';
import { Intake, type Topics } from '../io/sensors/intake.ts';
import { OWN_CLOCK_ADVICE, type LidarMessage } from '../io/sensors/lidar.ts';
import type { Answerer } from './answer.ts';
import { InputChecks } from './checks/input-checks.ts';
import { feed, type Input } from './inputs.ts';
import { eventOf, Observer } from './observer.ts';
import { robotStateAt } from './robot-state.ts';
import type { Observed, Perceiver } from './sensors/sensor.ts';

interface LiveHost {
  /** ROS time; 0 while simulated time has not begun. */
  nowNs(): bigint;
  answer: Answerer;
  perceiver?: Perceiver;
  onDecision(decision: Decision, robot: RobotState | Fault): void;
  onFrame(seen: Observed): void;
  onQuestion(question: Question): void;
  warn(text: string): void;
}

type WithoutTime<Each> = Each extends Event ? Omit<Each, 'atNs' | 'where'> : never;

const MAX_IMAGE_AHEAD_S = 1;
/** Ordinary time synchronisation can set a wall clock back by this much. */
const MAX_CLOCK_STEP_NS = toNs(0.1);
/** Localisation stamps its transforms one or two seconds in the future. */
const MAX_TF_AHEAD_NS = toNs(3);
/** On a steady clock, so that a paused simulator does not keep a caller waiting. */
const MAX_ANSWER_S = 30;
const TOO_SLOW = fault(
  'timeout',
  `The models have not answered in ${MAX_ANSWER_S} s; ask fewer questions at once, or see the diagnostics.`,
);
const NOT_ACTIVE = fault('cancelled', 'The node is not active; activate it, and ask again.');
const NO_CLOCK = fault(
  'no_input',
  'use_sim_time is on but nothing has come on /clock; start the simulator, play the bag with --clock, or turn it off.',
);

function stampProblem(
  topic: string,
  message: ImageMessage | LidarMessage,
  nowNs: bigint,
  timeoutS: number,
): Fault | undefined {
  if (nowNs === 0n) return NO_CLOCK;
  const stampNs = stampToNs(message.header.stamp);
  const ageS = toSeconds(nowNs - stampNs);
  if (stampNs === 0n || (ageS <= timeoutS && ageS >= -MAX_IMAGE_AHEAD_S)) return undefined;
  const isLidar = 'ranges' in message || 'fields' in message;
  const otherClock = `set use_sim_time to the same value on every node.${isLidar ? ` ${OWN_CLOCK_ADVICE}` : ''}`;
  const advice = Math.abs(ageS) > 60 ? otherClock : 'synchronise the clocks, or raise input.timeout.';
  return fault(
    'stale_input',
    `${isLidar ? 'Messages' : 'Images'} on ${topic} are stamped ${Math.abs(ageS).toFixed(1)} s ${ageS > 0 ? 'before' : 'after'} this node's time; ${advice}`,
  );
}

export class LiveLoop {
  readonly engine: Engine;
  readonly intake: Intake;
  readonly checks: InputChecks;
  /** Why the last frame was dropped. Cleared when a frame is used. */
  dropCause?: Fault;
  framesUsed = 0;
  readonly #topics: Topics;
  readonly #host: LiveHost;
  readonly #observer: Observer;
  #settings: Settings;
  #task = EMPTY_TASK;
  #active = false;
  #lastNs = 0n;

  /** Counts resets, so that a frame from before a reset can be discarded. */
  #epoch = 0;
  #nextCapture?: Capture;
  #observing = false;
  /** The open questions, by id. */
  readonly #asking = new Map<number, AbortController>();
  /** The users who wait for an answer, by the id of their question. */
  readonly #callers = new Map<number, (answer: SceneAnswer) => void>();
  #lastCaller = 0;

  constructor(topics: Topics, settings: Settings, host: LiveHost) {
    this.#topics = topics;
    this.#settings = settings;
    this.#host = host;
    this.engine = new Engine(settings);
    this.intake = new Intake(topics, settings);
    this.checks = new InputChecks(topics, this.intake.tf, ({ text }) => host.warn(text));
    this.#observer = new Observer(host.perceiver, this.checks);
  }

  /** While inactive it keeps TF and the calibration, ignores images and reports no decision. */
  setActive(active: boolean): void {
    if (!active) for (const id of this.#callers.keys()) this.#step({ kind: 'question expired', id, cause: NOT_ACTIVE });
    if (!active) this.#reset();
    this.#active = active;
  }

  read(task: Task): Request {
    return readRequest(task, this.#settings);
  }

  take(request: Request): void {
    if (!request.aside) this.#task = request.given;
    this.#step({ kind: 'request', request });
  }

  /** Answers a user's question about the scene. */
  async answer(text: string): Promise<SceneAnswer> {
    if (!this.#active) return unanswered(NOT_ACTIVE, this.#host.nowNs(), this.#settings);
    const id = ++this.#lastCaller;
    const { promise, resolve, reject } = Promise.withResolvers<SceneAnswer>();
    const expire = async (): Promise<void> => this.#step({ kind: 'question expired', id, cause: TOO_SLOW });
    const deadline = setTimeout(() => void expire().catch(reject), 1000 * MAX_ANSWER_S);
    this.#callers.set(id, resolve);
    try {
      this.#step({ kind: 'question', id, text });
      return await promise;
    } finally {
      clearTimeout(deadline);
      this.#callers.delete(id);
    }
  }

  configure(settings: Settings): void {
    this.#settings = this.intake.options = settings;
    this.#step({ kind: 'options', options: settings });
  }

  receive(input: Input): void {
    const nowNs = this.#now();
    if (input.kind === 'image') {
      if (!this.#active || (input.stream === 'depth' && this.#settings.depth.source !== 'sensor')) return;
      const problem = stampProblem(this.#topics[input.stream], input.image, nowNs, this.#settings.input.timeout);
      if (problem) return this.drop(problem);
    }
    if (input.kind === 'lidar') {
      if (!this.#active) return;
      const topic = this.#topics.scan ?? this.#topics.points!;
      const problem = stampProblem(topic, input.message, nowNs, this.#settings.input.timeout);
      if (problem) {
        this.intake.lidar?.refuse(problem);
        return this.drop(problem);
      }
    }
    if (input.kind === 'tf' && !input.isStatic) this.#forgetFutureTransforms(input.transforms, nowNs);
    const { restarted, warning, detections } = feed(this.intake, input, nowNs);
    if (warning) this.#host.warn(warning);
    this.checks.checkMessage(input, this.#settings, nowNs);
    if (restarted) this.#reset();
    if (detections && this.#active) this.#step({ kind: 'detected', detections });
    this.#takeCaptures(nowNs);
  }

  tick(): void {
    const nowNs = this.#now();
    this.#takeCaptures(nowNs);
    if (nowNs === 0n) this.drop(NO_CLOCK);
    else this.#step({ kind: 'tick' });
  }

  drop(cause: Fault): void {
    this.dropCause = cause;
    this.#step({ kind: 'dropped', fault: cause });
  }

  #now(): bigint {
    const nowNs = this.#host.nowNs();
    const jumped = nowNs < this.#lastNs - MAX_CLOCK_STEP_NS;
    this.#lastNs = nowNs;
    if (jumped) {
      this.#host.warn('The clock has jumped back; TF and the memory are cleared.');
      this.intake.reset();
      this.#reset();
    }
    return nowNs;
  }

  /** A stored transform far in the future would block all new ones for its frame, so a timely one removes it. */
  #forgetFutureTransforms(transforms: TransformStamped[], nowNs: bigint): void {
    for (const { header, child_frame_id } of transforms) {
      if (stampToNs(header.stamp) < nowNs + MAX_TF_AHEAD_NS)
        this.intake.tf.forgetAfter(frameName(child_frame_id), nowNs + MAX_TF_AHEAD_NS);
    }
  }

  #reset(): void {
    this.#epoch++;
    this.#nextCapture = undefined;
    this.#step({ kind: 'reset' });
  }

  #takeCaptures(nowNs: bigint): void {
    for (const lidar of this.intake.takeLidar(nowNs)) {
      const measured = this.#observer.lidar.observeAlone(lidar, this.#settings);
      if (measured) this.#step(measured);
    }
    for (const capture of this.intake.take(nowNs)) {
      if (isFault(capture)) this.drop(capture);
      else if (this.#active && !this.#observer.isRepeat(capture)) this.#nextCapture = capture;
    }
    if (this.#nextCapture && !this.#observing) void this.#observeNewest();
  }

  async #observeNewest(): Promise<void> {
    this.#observing = true;
    for (let capture; (capture = this.#nextCapture);) {
      const epoch = this.#epoch;
      this.#nextCapture = undefined;
      try {
        const seen = await this.#observer.observe(capture, this.#settings);
        if (epoch === this.#epoch) this.#see(seen);
      } catch (error) {
        this.#host.warn(`A frame was dropped after an unexpected error: ${reasonOf(error)}`);
      }
    }
    this.#observing = false;
  }

  #see(seen: Observed | Fault): void {
    if (isFault(seen)) return this.drop(seen);
    if (seen.baseChanged && this.engine.frame) this.#step({ kind: 'reset' });
    this.dropCause = undefined;
    this.framesUsed++;
    this.#step(eventOf(seen));
    this.#host.onFrame(seen);
  }

  #step(event: WithoutTime<Event>): void {
    const atNs = this.#host.nowNs();
    const robot = robotStateAt(this.intake, this.#settings, this.#task, atNs, this.engine.askedViewpoints);
    const { decision, ask, cancel, answers } = this.engine.step({ ...event, atNs, where: robot });
    for (const { id, answer } of answers) this.#callers.get(id)?.(answer);
    if (cancel !== undefined) this.#asking.get(cancel)?.abort();
    if (ask)
      this.#ask(ask).catch((error: unknown) =>
        this.#host.warn(`A reply was dropped after an unexpected error: ${reasonOf(error)}`),
      );
    if (this.#active) this.#host.onDecision(decision, robot);
  }

  async #ask(question: Asked): Promise<void> {
    const asking = new AbortController();
    const { signal } = asking;
    this.#asking.set(question.id, asking);
    if (question.kind !== 'search') this.#host.onQuestion(question);
    const reply = await this.#host
      .answer(question, signal)
      .catch((error: unknown) => fault('bad_answer', `The model could not be asked: ${reasonOf(error)}`));
    this.#asking.delete(question.id);
    if (!signal.aborted) this.#step({ kind: 'replied', id: question.id, reply });
  }
}
