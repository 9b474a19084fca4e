// The engine: a synchronous state machine with no ROS, file, HTTP or clock. Shells feed it events and carry out its questions.
import { fault, isFault, type Fault } from './contracts/fault.ts';
import type { Decision, Task, TrackedObjects } from './contracts/messages.ts';
import type { Reply } from './contracts/question.ts';
import { IDENTITY, type Vec3 } from './geometry/rigid.ts';
import { toSeconds } from './geometry/time.ts';
import { LabelStore } from './tracking/label-store.ts';
import { needsRecheck, recheck } from './grounding/recheck.ts';
import { Memory, type WorldModel } from './tracking/tracker.ts';
import type { Observation } from './perception/perceive.ts';
import type { Frame } from './perception/frame.ts';
import { QueryScheduler, type Asked } from './prompts/query-scheduler.ts';
import { TaskExecutor } from './tasks/task-executor.ts';
import { odometryJumped, OdometryWatch } from './tracking/odometry.ts';
import type { EngineOptions, RobotState } from './options.ts';
import { searchIn, type EngineContext, type Outcome } from './tasks/context.ts';
import { decisionMessage, objectsMessage } from './tasks/report.ts';
import { EMPTY_TASK, taskSpecOf } from './tasks/task-spec.ts';

export type Sighted =
  /** `observation` is a fault if the picture is all that there is. */
  | { kind: 'seen'; frame: Frame; observation: Observation | Fault }
  /** A frame could not be used, or none is coming. */
  | { kind: 'dropped'; fault: Fault };

export type Event = { atNs: bigint; where?: RobotState | Fault } & (
  | Sighted
  /** `upcoming`: later tasks about the same frame, whose names are cheap to ask about now. */
  | { kind: 'task'; task: Task; upcoming?: Task[] }
  | { kind: 'replied'; id: number; reply: Reply }
  | { kind: 'tick' }
  /** The clock has jumped back: nothing that is remembered still holds. */
  | { kind: 'reset' }
  | { kind: 'options'; options: EngineOptions }
);

export interface Step<HasEncoder extends boolean = false> {
  decision: Decision;
  ask?: HasEncoder extends true ? Asked : Exclude<Asked, { kind: 'search' }>;
  /** The id of a question whose answer is no longer wanted. */
  cancel?: number;
}

const NO_INPUT = fault('no_input', 'No frame has arrived yet; check the camera topics.');
const MAX_UPCOMING_NAMES = 16;
/** Long enough for one thing to be swapped for another unseen. */
const SWAP_S = 1.5;

const identityOf = ({ model }: EngineOptions): string => JSON.stringify([model.name, model.encoder, model.profile]);

export class Engine<HasEncoder extends boolean = false> {
  readonly #with: EngineContext;
  #task = { task: EMPTY_TASK, upcoming: [] as Task[] };
  #tasksMade = 0;
  #mission!: TaskExecutor | Fault;
  #where?: RobotState | Fault;
  #odometry = new OdometryWatch();
  #dropped?: Fault;
  /** The newest frame, if it had no depth. */
  #picture?: Frame;
  #outcome: Outcome = { result: NO_INPUT };

  /** With `encoder`, the shell also answers `search` questions. Without, `crops` stands in for the `embedding` locator. */
  constructor(options: EngineOptions, { encoder }: { encoder?: HasEncoder } = {}) {
    const [memory, names, scheduler] = [new Memory(options), new LabelStore(), new QueryScheduler()];
    this.#with = { options, memory, names, sideClaims: new WeakMap(), scheduler, hasEncoder: encoder ?? false };
    this.#startMission();
  }

  get scene(): WorldModel | undefined {
    return this.#with.memory.scene;
  }

  /** The newest frame, with or without depth. */
  get frame(): Frame | undefined {
    return this.#picture ?? this.scene?.frame;
  }

  /** While a name is not found: the corners, in the fixed frame, of the region that came closest. */
  get closest(): Vec3[] | undefined {
    return this.#outcome.closest?.corners;
  }

  /** Everything in memory, as expected at that time. */
  objects(stampNs: bigint): TrackedObjects {
    return objectsMessage(this.#outcome, this.#with, stampNs);
  }

  step(event: Event): Step<HasEncoder> {
    this.#absorb(event);
    const { frame } = this;
    const where =
      this.#where ??
      (frame ? { ...frame, fixedFrom: new Map([[this.#with.options.frames.base, frame.fixedFromBase]]) } : NO_INPUT);
    this.#outcome = this.#decide(where, event.atNs);
    this.#recheckIfIdle(event.atNs);

    const at = isFault(where) ? { stampNs: event.atNs, fixedFromBase: IDENTITY, fixedFrom: new Map() } : where;
    const outcome = isFault(where) ? unplaced(this.#outcome) : this.#outcome;
    return {
      decision: decisionMessage(this.#task.task, outcome, at, this.#with),
      ...this.#with.scheduler.takeOutbox(),
    } as Step<HasEncoder>;
  }

  #decide(where: RobotState | Fault, nowNs: bigint): Outcome {
    const mission = this.#mission;
    if (isFault(mission)) return { result: mission };
    const trouble = this.#inputFault(nowNs);
    if (!isFault(where) && !trouble) return mission.decide(this.scene!, where, nowNs);
    if (!isFault(where) && this.#picture && trouble === this.#dropped)
      return mission.glance.decide(this.#picture, where, nowNs, trouble!);
    // What was known of the task still is, goal or not.
    return { ...this.#outcome, result: trouble ?? (where as Fault) };
  }

  #recheckIfIdle(nowNs: bigint): void {
    const { scene } = this;
    const { names, scheduler } = this.#with;
    const inUse = new Set(this.#outcome.cast?.values());
    if (scene && !scheduler.busy && scheduler.mayStart(nowNs) && needsRecheck(scene, names, inUse))
      scheduler.start(recheck(searchIn(scene, this.#with), inUse), scene.frame, nowNs);
  }

  #absorb(event: Event): void {
    const { memory, scheduler, options } = this.#with;
    if (event.where || event.kind === 'seen') this.#where = event.where;
    if (event.kind === 'reset') this.#odometry = new OdometryWatch();
    else if (event.where && this.#odometry.jumps(isFault(event.where) ? undefined : event.where, options.robot.speed))
      this.#forget();
    switch (event.kind) {
      case 'seen':
        if (!isFault(event.observation)) return this.#see(event.frame, event.observation);
        [this.#picture, this.#dropped] = [event.frame, event.observation];
        return;
      case 'task': {
        const unnamed = !event.task.id && event.task !== EMPTY_TASK;
        this.#task = {
          task: unnamed ? { ...event.task, id: `task-${++this.#tasksMade}` } : event.task,
          upcoming: event.upcoming ?? [],
        };
        return this.#startMission();
      }
      case 'replied':
        return scheduler.reply(event.id, event.reply, event.atNs);
      case 'dropped':
        [this.#picture, this.#dropped] = [undefined, event.fault];
        return;
      case 'reset':
        return this.#forget();
      case 'options': {
        memory.options = this.#with.options = event.options;
        const otherModel = identityOf(options) !== identityOf(event.options);
        if (otherModel) {
          this.#with.names.forgetScores();
          this.#with.sideClaims = new WeakMap();
        }
        if (!otherModel && options.side.source === event.options.side.source) return;
        scheduler.cancel();
        if (!isFault(this.#mission)) this.#mission.forgetAnswers();
        return;
      }
      case 'tick':
    }
  }

  #see(frame: Frame, observation: Observation): void {
    const { memory, names, scheduler, options } = this.#with;
    if (frame.stampNs < this.#odometry.validFromNs || (this.scene && frame.stampNs <= this.scene.frame.stampNs)) return;
    if (this.scene && odometryJumped(this.scene.frame, frame, options.robot.speed)) this.#forget();
    const mission = isFault(this.#mission) ? undefined : this.#mission;
    const longUnseen = (this.scene?.tracks ?? []).filter(
      (track) => toSeconds(frame.stampNs - track.lastSeenNs) > SWAP_S,
    );
    memory.update(frame, observation, {
      named: names.namedIds,
      inUse: new Set(mission?.cast.values()),
      feared: new Set(mission?.feared),
    });
    for (const { id } of longUnseen) if (this.scene!.visible.has(id)) names.doubt(id);
    // An inquiry in progress is about an older frame, whose tracks it still needs.
    if (!scheduler.busy) names.retain(new Set(this.scene!.tracks.map(({ id }) => id)));
    this.#picture = this.#dropped = undefined;
  }

  #forget(): void {
    this.#with.memory.clear();
    this.#with.names.retain(new Set());
    this.#with.scheduler.cancel();
    [this.#picture, this.#dropped, this.#outcome] = [undefined, undefined, { result: NO_INPUT }];
    if (!isFault(this.#mission)) this.#mission.forgetPlaces();
  }

  #startMission(): void {
    const { options, scheduler } = this.#with;
    scheduler.cancel();
    this.#outcome = { result: NO_INPUT };
    const order = taskSpecOf(this.#task.task, options.robot.kind);
    const upcoming = this.#task.upcoming
      .map((task) => taskSpecOf(task, options.robot.kind))
      .flatMap((later) =>
        isFault(later) ? [] : [...later.things.values()].filter((name) => typeof name === 'string'),
      );
    this.#mission = isFault(order)
      ? order
      : new TaskExecutor(order, [...new Set(upcoming)].slice(0, MAX_UPCOMING_NAMES), this.#with);
  }

  /** One lost frame does not stop the robot. A wrong calibration does, at once, and so does the timeout. */
  #inputFault(nowNs: bigint): Fault | undefined {
    const { timeout } = this.#with.options.input;
    const isFresh = (frame?: Frame): boolean => frame !== undefined && toSeconds(nowNs - frame.stampNs) <= timeout;
    if (isFresh(this.scene?.frame) && this.#dropped?.status !== 'bad_calibration') return undefined;
    if (this.#dropped && (!this.#picture || isFresh(this.#picture))) return this.#dropped;
    if (!this.scene && !this.#picture) return NO_INPUT;
    return fault(
      'stale_input',
      `The last usable frame is over ${timeout} s old; check the camera, or raise input.timeout.`,
    );
  }
}

/** Without the robot's pose, nothing can be given in the base frame. */
function unplaced({ result, side, opinion }: Outcome): Outcome {
  return { result, opinion, side: side && { ...side, direction: [0, 0, 0] } };
}
