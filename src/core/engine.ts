// The engine: a synchronous state machine with no ROS, file, HTTP or clock.
// Its caller, the "shell" (the node, or a command), feeds it events and answers its questions.
import { fault, isFault } from './contracts/index.ts';
import type { Decision, Detections, Fault, Reply, Task, TrackedObjects } from './contracts/index.ts';
import { planarDistance, rotate, toSeconds, type Vec3 } from './geometry/index.ts';
import { contendersIn, detectorFor, needsLocating, needsRecheck, PastViews } from './grounding/index.ts';
import { recheck, type Contender } from './grounding/index.ts';
import { WorldMemory, worldOfPicture, type WorldModel } from './mapping/index.ts';
import type { EngineOptions, RobotState } from './options.ts';
import type { Frame, Observation } from './perception/index.ts';
import { canTurn, type KeepoutZone } from './planning/index.ts';
import { QueryScheduler, type Asked } from './prompts/index.ts';
import { QuestionDesk, type Answered, type Moment } from './questions/index.ts';
import { decisionMessage, EMPTY_TASK, LidarTrial, objectsMessage, readRequest, startSearch } from './tasks/index.ts';
import { noTracks, PAUSED, Sequence, Surveyor, TASKS, turnOnTheSpot } from './tasks/index.ts';
import type { EngineContext, NeededTracks, Outcome, Request } from './tasks/index.ts';
import { LabelStore, odometryJumped, OdometryWatch } from './tracking/index.ts';

export type Sighted =
  /** `observation` is a fault if the frame has a picture but no usable ranges. */
  | { kind: 'seen'; frame: Frame; observation: Observation | Fault }
  /** From a sensor that has its own rate, and no picture. */
  | { kind: 'measured'; observation: Observation }
  /** From a lidar beside a depth camera. It adds to the grid, and the camera alone gives the tracks. */
  | { kind: 'measured beside'; observation: Observation }
  /** A frame could not be used, or none is coming. */
  | { kind: 'dropped'; fault: Fault };

/** `where` is the robot's state at `atNs`. Without it, the pose of the newest frame is used. */
export type Event = { atNs: bigint; where?: RobotState | Fault } & (
  | Sighted
  /** For the `detections` locator: one message of the detector, or why that cannot be used. */
  | { kind: 'detected'; detections: Detections | Fault }
  | { kind: 'task'; task: Task }
  /** A task that the shell had to read first, with the engine's options. */
  | { kind: 'request'; request: Request }
  /** A user's question about the scene. This step or a later one has its answer, under the same id. */
  | { kind: 'question'; id: number; text: string }
  /** The wait for that answer is over. It is given now: with what is known, or else with this cause. */
  | { kind: 'question expired'; id: number; cause: Fault }
  | { kind: 'replied'; id: number; reply: Reply }
  | { kind: 'tick' }
  /** Forgets all that was seen, and keeps the task: for example, after the clock has jumped back. */
  | { kind: 'reset' }
  | { kind: 'options'; options: EngineOptions }
);

export interface Step {
  decision: Decision;
  ask?: Asked;
  /** The id of a question whose answer is no longer wanted. */
  cancel?: number;
  answers: Answered[];
}

const NO_INPUT = fault('no_input', 'No frame has arrived yet; check the camera topics.');

const NOT_MEASURED_SINCE = fault(
  'no_depth',
  'The odometry has restarted, and nothing has been measured since; check the lidar or the depth camera.',
);

const NO_ROOM_TO_TURN = fault(
  'blocked',
  'The robot must turn on the spot to see more, and its corners would hit something; move it to where it has room.',
);

/** A model tells its side question only once it has loaded. The robot may be on its way by then, so the names must stay. */
const modelKeyOf = ({ model }: EngineOptions): string =>
  JSON.stringify([model.name, model.encoder, { ...model.profile, sideQuestion: undefined }]);
const sideKeyOf = ({ model, side }: EngineOptions): string => [side.source, model.profile.sideQuestion].join();

export class Engine {
  readonly #context: EngineContext;
  readonly #desk: QuestionDesk;
  #request = EMPTY_TASK;
  #lastTaskNumber = 0;
  /** A fault if there is no task, or a bad one. */
  #sequence!: Sequence | Fault;
  #robot?: RobotState | Fault;
  #odometry = new OdometryWatch();
  #surveyor = new Surveyor();
  /** Why the newest frame did not update the world model, with its picture if it had one. */
  #unusable?: { cause: Fault; picture?: WorldModel };
  /** The world model may not be used until a frame has updated it. */
  #isWithdrawn = false;
  #outcome: Outcome = { result: NO_INPUT };
  /** While the lidar is doubted; `needless` if the robot was at its goal when that began. */
  #trial?: LidarTrial | 'needless';

  constructor(options: EngineOptions) {
    this.#context = {
      options,
      memory: new WorldMemory(),
      labels: new LabelStore(),
      views: new PastViews(),
      detector: detectorFor(options.model.profile),
      scheduler: new QueryScheduler(),
      sideClaims: new WeakMap(),
    };
    this.#desk = new QuestionDesk(this.#context);
    this.#takeRequest(readRequest(EMPTY_TASK, options));
  }

  /** With the fields of the step that is being carried out. */
  get task(): Task {
    if (isFault(this.#sequence)) return this.#request;
    return { ...(this.#outcome.task ?? this.#sequence.task), id: this.#request.id };
  }

  /** The newest world model. */
  get world(): WorldModel | undefined {
    return this.#context.memory.world;
  }

  /** The newest frame, with or without depth. */
  get frame(): Frame | undefined {
    return this.#pictured?.frame;
  }

  get #pictured(): WorldModel | undefined {
    return this.#unusable?.picture ?? this.world;
  }

  /** What the task's names may mean. For a name that nothing fits, the region that came closest. */
  get contenders(): Contender[] {
    const { beliefs, failure } = this.#outcome;
    const believed = beliefs && this.world ? contendersIn(beliefs, this.world) : [];
    const closest = failure?.closest;
    if (!closest || closest.isCandidate) return believed;
    return [...believed, { name: 'closest match', confidence: NaN, points: closest.corners }];
  }

  /** While the status is `blocked`: where the things in the way are, in the fixed frame. */
  get blockers(): Vec3[] {
    const { result } = this.#outcome;
    return (isFault(result) && result.blockers?.map(({ at }) => at)) || [];
  }

  /** There is no goal, and waiting will not help, although the status does not say so. */
  get isAtDeadEnd(): boolean {
    const { result } = this.#outcome;
    return isFault(result) && result.isDeadEnd === true;
  }

  /** The zone that makes another planner keep to the side. There is none without fresh input, or once the goal is reached. */
  get keepout(): KeepoutZone | undefined {
    const { result, keepout } = this.#outcome;
    return (isFault(result) ? result.status === 'blocked' : !result.isReached) ? keepout : undefined;
  }

  /** Why the `detections` locator has no boxes to work with. */
  get detectorFault(): Fault | undefined {
    return this.#context.detector?.fault;
  }

  /** The viewpoints of the open questions. `where` should give the poses of those that are TF frames. */
  get askedViewpoints(): string[] {
    return this.#desk.viewpoints;
  }

  /** The index of the route's pose that another planner may not leave out, such as the one in a doorway. */
  get requiredPose(): number | undefined {
    const { result } = this.#outcome;
    return isFault(result) || !result.mustPass ? undefined : result.waypoints.indexOf(result.mustPass);
  }

  /** Every track, as predicted for that time. */
  objects(stampNs: bigint): TrackedObjects {
    return objectsMessage({ ...this.#outcome, context: this.#context, stampNs });
  }

  step(event: Event): Step {
    this.#updatePoseAndReset(event);
    this.#apply(event);
    this.#feedDetector(event);
    const robot = this.#robot ?? this.#robotAtFrame();
    this.#outcome = this.#unlessDetectorFails(this.#unlessCornersHit(this.#decide(robot, event.atNs), robot));
    this.#recheckIfIdle(event.atNs);
    if (event.kind === 'seen' && this.world && !this.#unusable)
      this.#surveyor.update(this.world, this.#context, event.atNs);
    const pose = isFault(robot) ? undefined : robot;
    const progress = isFault(this.#sequence) ? undefined : this.#sequence.progress;
    const report = { ...this.#outcome, progress, context: this.#context, stampNs: pose?.stampNs ?? event.atNs };
    const decision = decisionMessage(this.task, report, pose);
    const answers = this.#desk.isIdle ? [] : this.#desk.update(this.#momentOf(robot, event.atNs), event.atNs);
    return { decision, answers, ...this.#context.scheduler.takeOutbox() };
  }

  #momentOf(robot: RobotState | Fault, nowNs: bigint): Moment | Fault {
    const world = this.#usableWorld(true, nowNs);
    if (isFault(world)) return world;
    const task = isFault(this.#sequence) ? undefined : { ...this.#outcome, ...this.#neededByTask() };
    return isFault(robot) ? robot : { world, robot, task };
  }

  #updatePoseAndReset({ kind, where }: Event): void {
    if (where || kind === 'seen' || kind === 'reset') this.#robot = where;
    if (where && !isFault(where)) this.#context.memory.others.map = where.map;
    const { speed } = this.#context.options.robot;
    if (kind === 'reset') this.#odometry = new OdometryWatch();
    if (kind === 'reset' || (where && this.#odometry.jumps(isFault(where) ? undefined : where, speed))) this.#forget();
  }

  #apply(event: Event): void {
    if (event.kind === 'measured') this.#remember(event.observation);
    if (event.kind === 'measured beside' && event.observation.ranges.stampNs >= this.#odometry.validFromNs)
      this.#context.memory.others.beside = event.observation;
    if (event.kind === 'seen') this.#see(event);
    if (event.kind === 'dropped') this.#unusable = { cause: event.fault };
    const cause = this.#unusable?.cause;
    if (!cause) this.#isWithdrawn = false;
    else if (cause.status === 'bad_calibration' || cause.withdrawsGoal) this.#isWithdrawn = true;
    if (event.kind === 'task') this.#takeRequest(readRequest(event.task, this.#context.options));
    if (event.kind === 'request') this.#takeRequest(event.request);
    if (event.kind === 'replied') this.#context.scheduler.reply(event.id, event.reply, event.atNs);
    if (event.kind === 'question') this.#desk.add(event.id, event.text);
    if (event.kind === 'question expired') this.#desk.giveUp(event.id, event.cause);
    if (event.kind === 'options') this.#setOptions(event.options);
  }

  #feedDetector(event: Event): void {
    const { detector, labels, scheduler, options } = this.#context;
    if (!detector) return;
    const everyday = options.memory.labels ? labels : undefined;
    if (event.kind === 'seen' && this.#pictured) detector.addFrame(this.#pictured, everyday);
    if (event.kind === 'detected') detector.add(event.detections, everyday);
    scheduler.wake(event.atNs);
  }

  /** A search waits for as long as the detector is silent, and the status says why. */
  #unlessDetectorFails(outcome: Outcome): Outcome {
    const { result } = outcome;
    const isWaiting = isFault(result) && this.#context.scheduler.isWaiting;
    const restsOnBoxes = isWaiting && (result.status === 'thinking' || result === outcome.failure);
    return restsOnBoxes && this.detectorFault ? { ...outcome, result: this.detectorFault } : outcome;
  }

  #robotAtFrame(): RobotState | Fault {
    const { frame } = this;
    if (!frame) return NO_INPUT;
    return { ...frame, fixedFrom: new Map([[this.#context.options.frames.base, frame.fixedFromBase]]) };
  }

  #decide(robot: RobotState | Fault, nowNs: bigint): Outcome {
    const sequence = this.#sequence;
    if (isFault(sequence)) return { result: sequence };
    if (!isFault(robot)) sequence.executor.placeDestination(robot);
    if (sequence.isPaused) return { ...this.#outcome, result: PAUSED };
    const world = this.#usableWorld(sequence.executor.canUsePicture, nowNs);
    // A wrong calibration may have swapped the sides.
    if (isFault(world) && world.status === 'bad_calibration') return { result: world };
    const turn = isFault(robot) ? undefined : this.#turnToTestLidar(world, robot, nowNs);
    if (turn) return turn;
    // There is no goal, but the side and the things that were found are still reported.
    if (isFault(world)) return { ...this.#outcome, result: world };
    return isFault(robot) ? { ...this.#outcome, result: robot } : sequence.step(world, robot, nowNs);
  }

  /** A turn on the spot, to look for something, is not planned as a route is. */
  #unlessCornersHit(outcome: Outcome, robot: RobotState | Fault): Outcome {
    const { result } = outcome;
    const { world } = this;
    if (isFault(result) || isFault(robot) || !world || result.waypoints.length > 0 || result.isReached) return outcome;
    const { translation } = robot.fixedFromBase;
    const [from, to] = [robot.fixedFromBase, result.goal].map((pose) => rotate(pose, [1, 0, 0]));
    const isOnTheSpot = planarDistance(translation, result.goal.translation) < this.#context.options.goal.tolerance;
    const mayTurn = !isOnTheSpot || canTurn(translation, from, to, { world, options: this.#context.options });
    return mayTurn ? outcome : { ...outcome, result: NO_ROOM_TO_TURN };
  }

  #turnToTestLidar(world: WorldModel | Fault, { fixedFromBase }: RobotState, nowNs: bigint): Outcome | undefined {
    const doubt = isFault(world) ? world : world.observation.fault;
    const { result } = this.#outcome;
    if (doubt) this.#trial ??= !isFault(result) && result.isReached ? 'needless' : new LidarTrial();
    const goal = this.#trial === 'needless' ? undefined : this.#trial?.next(doubt, fixedFromBase, nowNs);
    if (!doubt && !goal) this.#trial = undefined;
    if (!goal) return undefined;
    return { ...this.#outcome, result: turnOnTheSpot(goal, fixedFromBase), keepout: undefined, purpose: 'test-lidar' };
  }

  /** A lost frame does not stop the robot: the last world model is used until the timeout, or input that is wrong. */
  #usableWorld(canUsePicture: boolean, nowNs: bigint): WorldModel | Fault {
    const { timeout } = this.#context.options.input;
    const { cause, picture } = this.#unusable ?? {};
    const isFresh = ({ stampNs }: { stampNs: bigint }): boolean => toSeconds(nowNs - stampNs) <= timeout;
    const { world, others } = this.#context.memory;
    // A frame may have been given a scan that was already old.
    const inputs = world && [world.frame, world.observation.ranges, others.beside?.ranges ?? world.frame];
    if (inputs?.every(isFresh) && !this.#isWithdrawn) return world!;
    if (cause && (!picture || isFresh(picture.frame))) return picture && canUsePicture ? picture : cause;
    const stale = `The last usable frame is over ${timeout} s old; check the camera, or raise input.timeout.`;
    return this.frame ? fault('stale_input', stale) : NO_INPUT;
  }

  #recheckIfIdle(nowNs: bigint): void {
    const world = this.world;
    const { memory, labels, scheduler } = this.#context;
    if (!world || scheduler.busy || !scheduler.mayStart(nowNs)) return;
    const { inUse } = this.#neededByTask();
    if (!needsRecheck(world, labels, inUse)) return;
    const locates = needsLocating(world, labels, inUse);
    startSearch((search) => recheck(search, inUse, memory), world, this.#context, nowNs, locates);
  }

  #neededByTask(): NeededTracks {
    return isFault(this.#sequence) ? noTracks() : this.#sequence.executor.retention;
  }

  #see({ frame, observation }: Sighted & { kind: 'seen' }): void {
    if (isFault(observation)) {
      this.#unusable = { cause: observation, picture: worldOfPicture(frame, observation) };
      return;
    }
    const before = this.world?.frame;
    if (frame.stampNs < this.#odometry.validFromNs || (before && frame.stampNs <= before.stampNs)) return;
    if (before && odometryJumped(before, frame, this.#context.options.robot.speed)) {
      this.#forget();
      this.#odometry.validFromNs = frame.stampNs;
    }
    this.#unusable = this.#remember(observation, frame) ? undefined : { cause: NOT_MEASURED_SINCE };
  }

  /** False if the observation may be from before a restart of the odometry. */
  #remember(observation: Observation, frame?: Frame): boolean {
    const { memory, labels, scheduler, options } = this.#context;
    const { stampNs } = observation.ranges;
    if (stampNs < this.#odometry.validFromNs) return false;
    const before = this.world;
    memory.update(observation, { labelled: labels.namedIds, ...this.#neededByTask() }, options, frame);
    const { tracks, visible } = this.world ?? {};
    for (const { id, lastSeenNs } of before?.tracks ?? [])
      if (visible?.has(id) && toSeconds(stampNs - lastSeenNs) > TASKS.maxUnseenS) labels.doubt(id);
    // A question in progress is about an older frame, and still needs the labels of its tracks.
    if (tracks && !scheduler.busy) labels.retain(tracks);
    return true;
  }

  #forget(): void {
    this.#context.memory.clear();
    this.#context.scheduler.cancel();
    this.#forgetWhatModelsSaid();
    this.#surveyor = new Surveyor();
    this.#trial = undefined;
    this.#unusable = undefined;
    this.#outcome = { result: NO_INPUT };
    if (!isFault(this.#sequence)) this.#sequence.executor.forgetPositions();
  }

  #forgetWhatModelsSaid(): void {
    this.#context.labels.clear();
    this.#context.views = new PastViews();
    this.#context.detector = detectorFor(this.#context.options.model.profile);
    this.#context.sideClaims = new WeakMap();
    this.#desk.restart();
  }

  #setOptions(options: EngineOptions): void {
    const before = this.#context.options;
    this.#context.options = options;
    if (modelKeyOf(before) !== modelKeyOf(options)) this.#forgetWhatModelsSaid();
    else if (sideKeyOf(before) === sideKeyOf(options)) return;
    this.#context.sideClaims = new WeakMap();
    this.#context.scheduler.cancel();
    if (!isFault(this.#sequence)) this.#sequence.executor.forgetAnswers();
  }

  #takeRequest({ given, task, steps, aside, isRenewal }: Request): void {
    if (aside && !isFault(this.#sequence)) {
      if (aside === 'wait' || aside === 'continue') this.#sequence.isPaused = aside === 'wait';
      return;
    }
    this.#context.scheduler.cancel();
    this.#request = task.id || given === EMPTY_TASK ? task : { ...task, id: `task-${++this.#lastTaskNumber}` };
    this.#outcome = { result: NO_INPUT };
    this.#trial = undefined;
    this.#sequence = isFault(steps) ? steps : new Sequence(steps, this.#context, isRenewal ? undefined : this.frame);
  }
}
