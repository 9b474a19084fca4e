// The node: wires topics, parameters and the action to the live loop.
import { TYPES } from '../bag/cdr.ts';
import type { Parameters } from '../config/schema.ts';
import { settingsOf, type Settings } from '../config/settings.ts';
import { taskOf } from '../config/tasks.ts';
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { Decision, Task } from '../contracts/messages.ts';
import type { Whereabouts } from '../decision/options.ts';
import { withdrawn } from '../decision/report.ts';
import { EMPTY_TASK } from '../decision/task.ts';
import { invert, toPose } from '../geometry/rigid.ts';
import { frameName } from '../geometry/tf-buffer.ts';
import { LiveLoop } from '../pipeline/live.ts';
import type { Observed } from '../pipeline/observer.ts';
import { perceiveInWorker } from '../pipeline/perceive-worker.ts';
import { Diagnostics } from './diagnostics.ts';
import { Displays } from './displays.ts';
import { every } from './every.ts';
import { Follow } from './follow.ts';
import { logOf, type Log } from './log.ts';
import { ModelLink } from './model-link.ts';
import { Outputs } from './outputs.ts';
import { serveParameters } from './parameters.ts';
import { qosOf, type Node, type Publisher, type Rcl } from './rcl.ts';
import { subscribeInputs } from './subscriptions.ts';

export class SidewiseNode {
  readonly log: Log;
  readonly #worker = perceiveInWorker();
  readonly #model: ModelLink;
  readonly #loop: LiveLoop;
  readonly #outputs: Outputs;
  readonly #displays: Displays;
  readonly #diagnostics: Diagnostics;
  readonly #follow: Follow;
  readonly #autoBase?: Publisher;
  #parameters: Parameters;
  #settings: Settings;
  #latest?: { decision: Decision; where: Whereabouts | Fault };
  /** Empty while inactive. The timers run on a steady clock, so a paused simulator does not stop the diagnostics. */
  #timerStops: (() => void)[] = [];

  constructor(rcl: Rcl, node: Node, parameters: Parameters, nowNs: () => bigint) {
    const { guard, warn } = (this.log = logOf(node));
    const [color, depth, colorInfo, depthInfo] = ['image', 'depth', 'camera_info', 'depth_camera_info'].map((name) =>
      node.resolveTopicName(name),
    );
    const topics = {
      color,
      colorInfo,
      ...(parameters['depth.source'] === 'sensor' ? { depth, depthInfo } : { depth: '', depthInfo: '' }),
    };
    this.#parameters = parameters;
    this.#settings = settingsOf(parameters);
    this.#model = new ModelLink(this.#settings, this.log);
    this.#outputs = new Outputs(node);
    this.#displays = new Displays(node, warn);
    this.#autoBase = this.#settings.autoBase
      ? node.createPublisher(TYPES.tf, '/tf_static', qosOf(rcl, 'latched', 1))
      : undefined;
    this.#loop = new LiveLoop(topics, this.#settings, {
      nowNs,
      warn,
      answer: this.#model.answer,
      perceiver: this.#worker.perceiver,
      onDecision: (decision, where) => this.#onDecision(decision, where),
      onFrame: (seen) => this.#onFrame(seen),
      onQuestion: (question) => this.#displays.showQuestion(question),
    });
    this.#diagnostics = new Diagnostics(node, topics, this.#loop);
    this.#follow = new Follow(rcl, node, {
      nowNs,
      isActive: () => this.#active,
      begin: (task) => this.#loop.setTask(task),
      end: (last, replaced) => {
        // The next task may have a goal at once, and a stop in between would jolt the planner.
        if (replaced) return this.#outputs.announce(last);
        this.#outputs.update(last, this.#latest!.where, this.#settings, true);
        this.#loop.setTask(EMPTY_TASK);
      },
    });

    subscribeInputs(
      rcl,
      node,
      topics,
      guard((input) => this.#loop.receive(input)),
    );
    node.createSubscription(
      'sidewise_msgs/msg/Task',
      '~/task',
      qosOf(rcl, 'reliable', 10),
      guard((task: Task) => this.#setTask(task)),
    );
    serveParameters(
      rcl,
      node,
      parameters,
      guard((changed, names) => this.#configure(changed, names)),
    );
  }

  get #active(): boolean {
    return this.#timerStops.length > 0;
  }

  activate(): void {
    this.#startTimers();
    this.#displays.enabled = true;
    this.#model.prepare();
    this.#loop.setActive(true);
    this.#setTask(taskOf(this.#parameters));
  }

  /** Tells the planner to stop, and then publishes nothing more. */
  deactivate(): void {
    if (!this.#active) return;
    const stopped = fault('cancelled', 'The node has been stopped.');
    for (const stop of this.#timerStops.splice(0)) stop();
    this.log.guard(() => this.#follow.preempt(stopped.detail))();
    if (this.#latest)
      this.#outputs.update(withdrawn(this.#latest.decision, stopped), this.#latest.where, this.#settings, false);

    this.#displays.enabled = false;
    this.#loop.setActive(false);
    this.#loop.setTask(EMPTY_TASK);
  }

  async close(): Promise<void> {
    this.log.guard(() => this.deactivate())();
    await Promise.all([this.#model.close(), this.#worker.close()]);
  }

  #startTimers(): void {
    const { guard, warn } = this.log;
    const tick = (): void => {
      this.#loop.tick();
      this.#outputs.publishGoal();
    };
    const report = (): void => {
      const { decision, where } = this.#latest!;
      const model = { name: this.#settings.model.name, fault: this.#model.fault };
      this.#diagnostics
        .report({
          decision,
          model,
          tfFault: isFault(where) ? where : undefined,
          timeoutS: this.#settings.input.timeout,
        })
        .forEach(warn);
    };
    for (const stop of this.#timerStops) stop();
    this.#timerStops = [every(1000 / this.#settings.goal.rate, guard(tick)), every(1000, guard(report))];
  }

  #setTask(task: Task): void {
    if (!this.#active)
      return this.log.warn('A task was ignored, because the node is not active; activate it, or set autostart.');
    this.#follow.preempt();
    this.#loop.setTask(task);
  }

  #configure(parameters: Parameters, changed: string[]): void {
    const touches = (prefix: string): boolean => changed.some((name) => name.startsWith(prefix));
    [this.#parameters, this.#settings] = [parameters, settingsOf(parameters)];
    if (touches('model.')) this.#model.reopen(this.#settings.model);
    this.#loop.configure(this.#settings);
    if (this.#active && touches('goal.rate')) this.#startTimers();
    if (this.#active && touches('task.')) this.#setTask(taskOf(parameters));
  }

  #onDecision(decision: Decision, where: Whereabouts | Fault): void {
    if (!this.#active) return;
    const before = this.#latest?.decision;
    this.#latest = { decision, where };
    if (decision.status !== before?.status || decision.side !== before.side || decision.task.id !== before.task.id) {
      const line = `${decision.status}: ${decision.detail}`;
      if (['ok', 'reached', 'idle', 'thinking'].includes(decision.status))
        this.log.logger.info({ task: decision.task.id, side: decision.side }, line);
      else this.log.warn(line);
    }
    this.#outputs.update(decision, where, this.#settings, this.#follow.adviceOnly);
    this.#follow.onDecision(decision);
  }

  #onFrame({ frame, rebased }: Observed): void {
    if (rebased) {
      const { position, orientation } = toPose(invert(frame.fixedFromOptical));
      const header = { ...frame.color.header, frame_id: frameName(frame.color.header.frame_id) };
      this.#autoBase?.publish({
        transforms: [
          {
            header,
            child_frame_id: this.#settings.frames.base,
            transform: { translation: position, rotation: orientation },
          },
        ],
      });
    }
    const { decision, where } = this.#latest!;
    this.#displays.showFrame(this.#loop.engine, decision, isFault(where) ? undefined : where, this.#settings);
  }
}
