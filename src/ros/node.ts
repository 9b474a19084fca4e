// The node: wires topics, parameters and the action to the live loop.
import { fault, isFault, type Decision, type Fault, type Task } from '../core/contracts/index.ts';
import type { RobotState } from '../core/options.ts';
import { EMPTY_TASK, withdrawn, type Request } from '../core/tasks/index.ts';
import { TYPES } from '../io/bag/cdr.ts';
import type { ParameterName, Parameters } from '../io/config/schema.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import { viewOf } from '../io/drawing/view.ts';
import { namesOf, type Topics } from '../io/sensors/intake.ts';
import { withSideQuestion } from '../runtime/answer.ts';
import type { Input } from '../runtime/inputs.ts';
import { LiveLoop } from '../runtime/live.ts';
import { perceiveInWorker } from '../runtime/perceive-worker.ts';
import { robotStateAt } from '../runtime/robot-state.ts';
import type { Observed } from '../runtime/sensors/sensor.ts';
import { serveQuestions } from './ask.ts';
import { every } from './client/every.ts';
import type { Log } from './client/log.ts';
import { hasInterface } from './client/optional.ts';
import type { QosOverrides } from './client/qos-overrides.ts';
import { qosOf, type Node, type Publisher, type Rcl } from './client/rcl.ts';
import { Follow } from './follow.ts';
import { cameraChoices, detectionsTopicOf, settingsFor, watchForFallback } from './inputs/camera-topics.ts';
import { needDetections, subscribeInputs } from './inputs/subscriptions.ts';
import { subscribeTasks, TASK_TOPICS } from './inputs/task-topics.ts';
import { ModelLink } from './model-link.ts';
import { PlanningScene } from './moveit/planning-scene.ts';
import { Nav2Link } from './nav2/nav2-link.ts';
import { autoBaseMessageOf } from './outputs/auto-base.ts';
import { DETECTIONS_3D } from './outputs/detections.ts';
import { Diagnostics } from './outputs/diagnostics.ts';
import { Displays } from './outputs/displays.ts';
import { Outputs } from './outputs/outputs.ts';
import { ParameterTask } from './parameter-task.ts';
import { serveParameters } from './parameters.ts';

interface Setup {
  parameters: Parameters;
  qosOverrides: QosOverrides;
  log: Log;
  nowNs(this: void): bigint;
}

/** Each leaves the running task as it is. */
const REFUSED_ASIDES = {
  question: 'The instruction is a question, so the task goes on; ask it on ~/ask.',
  wait: "With nav2.mode advise this node cannot make the robot wait, so the task goes on; cancel Nav2's goal.",
  continue: 'A goal with stop_at_decision may not move the robot; send "continue" without it.',
};

const headlineKeyOf = ({ task, step, status, side }: Decision): string => [task.id, step, status, side].join();

export class SidewiseNode {
  /** Resolves when the planners have taken the stop of the last deactivation. */
  released?: Promise<unknown>;
  readonly #log: Log;
  readonly #nowNs: () => bigint;
  readonly #nav2: Nav2Link;
  readonly #planningScene?: PlanningScene;
  readonly #worker: ReturnType<typeof perceiveInWorker>;
  readonly #model: ModelLink;
  readonly #loop: LiveLoop;
  readonly #outputs: Outputs;
  readonly #displays: Displays;
  readonly #diagnostics: Diagnostics;
  readonly #follow: Follow;
  readonly #autoBase?: Publisher;
  readonly #parameterTask: ParameterTask;
  readonly #stopWatching: () => void;
  readonly #topics: Topics;
  #settings: Settings;
  #latest?: { decision: Decision; robot: RobotState | Fault };
  /** Empty while inactive. The timers run on a steady clock, so a paused simulator does not stop the diagnostics. */
  #timerStops: (() => void)[] = [];

  constructor(rcl: Rcl, node: Node, { parameters, qosOverrides, log, nowNs }: Setup) {
    const { guard, warn } = (this.#log = log);
    this.#nowNs = nowNs;
    this.#settings = settingsOf(parameters);
    const choices = cameraChoices(node, this.#settings);
    // Shared with the loop and the diagnostics, so that they see a switch to the fallback topics.
    const topics = (this.#topics = { ...choices[0].topics });
    this.#parameterTask = new ParameterTask(parameters, warn, process.env.SIDEWISE_TASK_ENDED_FILE);
    // These refuse to start without their packages, so they come before anything that must be closed.
    if (topics.detections) needDetections(rcl);
    this.#nav2 = new Nav2Link(rcl, node, this.#settings, log, nowNs);
    if (this.#settings.moveit.scene) this.#planningScene = new PlanningScene(rcl, node, this.#settings, log);
    this.#worker = perceiveInWorker();
    this.#model = new ModelLink(this.#settings, this.#log, () => this.#configureLoop());
    this.#outputs = new Outputs(node, nowNs);
    this.#displays = new Displays(node, warn, { hasVisionMsgs: hasInterface(rcl, DETECTIONS_3D) });
    this.#autoBase = this.#settings.autoBase
      ? node.createPublisher(TYPES.tf, '/tf_static', qosOf(rcl, 'latched', 1))
      : undefined;
    this.#loop = new LiveLoop(topics, this.#settings, {
      nowNs,
      warn,
      answer: this.#model.answer,
      perceiver: this.#worker.perceiver,
      onDecision: (decision, robot) => this.#onDecision(decision, robot),
      onFrame: (seen) => this.#onFrame(seen),
      onQuestion: (question) => this.#displays.showQuestion(question),
    });
    this.#diagnostics = new Diagnostics(node, topics, this.#loop, log);
    this.#follow = new Follow(rcl, node, {
      nowNs,
      isActive: () => this.#active,
      decideNow: guard(() => this.#decide()),
      read: (task) => this.#loop.read(task),
      takeAside: (request, adviceOnly) => this.#takeAside(request, adviceOnly),
      begin: (request) => {
        this.#parameterTask.end();
        this.#run(request);
      },
      end: (last, replaced) => {
        // The next task may have a goal at once, and a stop in between would interrupt the planner.
        if (replaced) return this.#outputs.publishDecision(last);
        const isReached = last.status === 'reached';
        if (isReached) this.#outputs.leaveToFinish();
        this.#outputs.update(last, this.#latest!.robot, this.#settings, true);
        this.#run(this.#loop.read(EMPTY_TASK), isReached);
      },
    });

    const receive = guard((input: Input) => this.#loop.receive(input));
    let unsubscribe = subscribeInputs(rcl, node, topics, receive, qosOverrides);
    function useTopics(changed: Partial<Topics>): void {
      unsubscribe();
      Object.assign(topics, changed);
      unsubscribe = subscribeInputs(rcl, node, topics, receive, qosOverrides);
    }
    this.#stopWatching = watchForFallback(node, choices, log, (published) => {
      useTopics({ ...published, detections: topics.detections });
      this.#configureLoop();
      // The calibration of the other topics must not be applied to these.
      this.#loop.intake.info.color = this.#loop.intake.info.depth = undefined;
      this.#loop.intake.reset();
    });
    const onTask = guard((request: Task) => this.#onTask(request));
    subscribeTasks(rcl, node, qosOverrides, onTask);
    const others = [...TASK_TOPICS, '/tf', '/tf_static'].map((name) => node.resolveTopicName(name));
    const unused = qosOverrides.check([...choices.flatMap((choice) => namesOf(choice.topics)), ...others]);
    if (unused) warn(unused);
    serveQuestions(node, log, (text) => this.#loop.answer(text));
    serveParameters(rcl, node, parameters, log, (changed, names) => {
      this.#configure(changed, names);
      const detections = detectionsTopicOf(node, this.#settings);
      if (detections !== topics.detections) useTopics({ detections });
    });
  }

  get #active(): boolean {
    return this.#timerStops.length > 0;
  }

  activate(): void {
    this.#diagnostics.start();
    this.#startTimers();
    this.#displays.enabled = true;
    this.#model.prepare();
    this.#loop.setActive(true);
    this.#setTask(this.#loop.read(this.#parameterTask.task));
  }

  /** Tells the planner to stop, and then publishes nothing more. */
  deactivate(): void {
    if (!this.#active) return;
    const stopped = fault('cancelled', 'The node has been stopped.');
    for (const stop of this.#timerStops.splice(0)) stop();
    this.#log.guard(() => this.#follow.preempt(stopped.detail))();
    this.#displays.enabled = false;
    const planners = Promise.allSettled([this.#nav2.stop(), this.#planningScene?.clear()]);
    try {
      if (this.#latest)
        this.#outputs.update(withdrawn(this.#latest.decision, stopped), this.#latest.robot, this.#settings, false);
    } finally {
      const locate = (): RobotState | Fault =>
        robotStateAt(this.#loop.intake, this.#settings, EMPTY_TASK, this.#nowNs());
      this.released = Promise.allSettled([planners, this.#outputs.finishStop(locate, this.#settings)]);
      this.#loop.setActive(false);
      this.#run(this.#loop.read(EMPTY_TASK));
    }
  }

  async close(): Promise<void> {
    this.#stopWatching();
    this.#log.guard(() => this.deactivate())();
    // The planners' replies are waited for, whatever else fails to close.
    await Promise.allSettled([this.#model.close(), this.#worker.close(), this.released]);
    this.#nav2.close();
  }

  #startTimers(): void {
    const { guard } = this.#log;
    const tick = (): void => {
      this.#decide();
      this.#outputs.publishGoal();
      const { world, keepout } = this.#loop.engine;
      this.#planningScene?.update(world, keepout);
      const advice = this.#nav2.taskFromPlan(this.#latest!, world, this.#settings);
      if (advice) this.#loop.take({ ...this.#loop.read(advice), isRenewal: true });
    };
    const report = (): void => {
      const { decision, robot } = this.#latest!;
      this.#diagnostics.report({
        decision,
        model: this.#model,
        tfFault: isFault(robot) ? robot : undefined,
        timeoutS: this.#settings.input.timeout,
      });
    };
    for (const stop of this.#timerStops) stop();
    this.#timerStops = [every(1000 / this.#settings.goal.rate, guard(tick)), every(1000, guard(report))];
  }

  /** Nav2 would drive on unwatched for as long as an error keeps the decisions from coming. */
  #decide(): void {
    try {
      this.#loop.tick();
    } catch (error) {
      void this.#nav2.stop();
      throw error;
    }
  }

  /** The decision after it; undefined if the task is not something that may be said while another one runs. */
  #takeAside(request: Request, adviceOnly = false): Decision | undefined {
    const { aside } = request;
    if (!aside || !this.#active || !this.#latest?.decision.step) return undefined;
    if (aside === 'question' || (aside === 'wait' && this.#nav2.isAdvising) || (aside === 'continue' && adviceOnly)) {
      this.#log.warn(REFUSED_ASIDES[aside]);
      return withdrawn(this.#latest.decision, fault('bad_task', REFUSED_ASIDES[aside]));
    }
    // Or a respawn, an activation or a changed task.* parameter would set the robot off again.
    if (aside === 'wait') this.#parameterTask.end();
    this.#loop.take(request);
    return this.#latest.decision;
  }

  #onTask(task: Task): void {
    const request = this.#loop.read(task);
    if (this.#takeAside(request)) return;
    // Also while inactive, or activating would start a task that has been stopped.
    this.#parameterTask.end();
    if (this.#active) this.#setTask(request);
    else
      this.#log.warn('A task was not started, because the node is not active; activate it, and send the task again.');
  }

  #setTask(request: Request): void {
    this.#follow.preempt();
    this.#run(request);
  }

  #run(request: Request, afterSuccess = false): void {
    this.#nav2.onTask(request.given, afterSuccess);
    this.#loop.take(request);
  }

  #configure(parameters: Parameters, changed: ParameterName[]): void {
    const touches = (prefix: string): boolean => changed.some((name) => name.startsWith(prefix));
    const task = this.#parameterTask.update(parameters, changed);
    this.#settings = settingsOf(parameters);
    if (touches('model.')) this.#model.reopen(this.#settings);
    this.#configureLoop();
    if (this.#active && touches('goal.rate')) this.#startTimers();
    if (!this.#active || !task) return;
    const request = this.#loop.read(task);
    // A "continue" that stays in task.instruction must not be said again when another task.* parameter changes.
    if (this.#takeAside(request)) this.#parameterTask.end();
    else this.#setTask(request);
  }

  #configureLoop(): void {
    this.#loop.configure(withSideQuestion(settingsFor(this.#topics, this.#settings), this.#model.fineTunedQuestion));
  }

  #onDecision(own: Decision, robot: RobotState | Fault): void {
    if (!this.#active) return;
    const { adviceOnly } = this.#follow;
    const decision = this.#nav2.update(
      { decision: own, robot, wall: this.#loop.engine.keepout, requiredPose: this.#loop.engine.requiredPose },
      this.#settings,
      adviceOnly,
    );
    const before = this.#latest?.decision;
    this.#latest = { decision, robot };
    if (!before || headlineKeyOf(decision) !== headlineKeyOf(before)) {
      const line = `${decision.status}: ${decision.detail}`;
      if (['ok', 'reached', 'idle', 'thinking', 'paused'].includes(decision.status))
        this.#log.logger.info({ task: decision.task.id, side: decision.side }, line);
      else this.#log.warn(line);
    }
    this.#outputs.update(decision, robot, this.#settings, adviceOnly || this.#nav2.isAdvising);
    this.#follow.onDecision(decision, this.#loop.engine.isAtDeadEnd);
  }

  #onFrame({ frame, baseChanged }: Observed): void {
    if (baseChanged) this.#autoBase?.publish(autoBaseMessageOf(frame, this.#settings));
    const { decision, robot } = this.#latest!;
    void this.#displays.showFrame(() => viewOf(decision, this.#loop.engine, this.#settings, robot));
  }
}
