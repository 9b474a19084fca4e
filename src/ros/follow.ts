// The ~/follow action: one task, until it is reached, fails, times out, or is pre-empted.
import { fault, type Decision, type Fault, type Status, type Task } from '../core/contracts/index.ts';
import { toNs } from '../core/geometry/index.ts';
import { withdrawn, type Request } from '../core/tasks/index.ts';
import type { GoalHandle, Node, Rcl } from './client/rcl.ts';

interface FollowGoal {
  task: Task;
  timeout: number;
  stop_at_decision: boolean;
}

interface FollowHost {
  isActive(): boolean;
  nowNs(): bigint;
  /** Calls `onDecision`, without waiting for the next frame or tick. */
  decideNow(this: void): void;
  read(task: Task): Request;
  /** For "wait" or a remark, which leaves the running task in place: the decision after it, or `bad_task`. */
  takeAside(request: Request, adviceOnly: boolean): Decision | undefined;
  /** Starts a task; any goal in progress has ended by then. */
  begin(request: Request): void;
  /** A goal has ended. With `replaced`, another task follows at once. */
  end(last: Decision, replaced: boolean): void;
}

interface Running {
  handle: GoalHandle<FollowGoal>;
  goal: FollowGoal;
  resolve(result: { decision: Decision }): void;
  startNs: bigint;
  latest?: Decision;
  stuckSinceNs?: bigint;
  feedback: { key: string; atMs: number };
}

/** These statuses last until the scene changes. */
const STUCK: Status[] = ['not_found', 'ambiguous', 'blocked'];
const DECIDED: Status[] = ['ok', ...STUCK, 'model_unavailable', 'bad_answer'];
const MAX_STUCK_NS = toNs(10);
const FEEDBACK_MS = 200;

export class Follow {
  readonly #host: FollowHost;
  #running?: Running;

  constructor(rcl: Rcl, node: Node, host: FollowHost) {
    this.#host = host;
    const accept = (): number => (host.isActive() ? rcl.GoalResponse.ACCEPT : rcl.GoalResponse.REJECT);
    function onCancel(): number {
      // The goal counts as cancelled only after this has returned.
      setImmediate(host.decideNow);
      return rcl.CancelResponse.ACCEPT;
    }
    new rcl.ActionServer<FollowGoal>(
      node,
      'sidewise_msgs/action/Follow',
      '~/follow',
      (handle) => this.#execute(handle),
      accept,
      undefined,
      onCancel,
    );
  }

  /** The present goal asks only for a decision, which must not move the robot. */
  get adviceOnly(): boolean {
    return this.#running?.goal.stop_at_decision ?? false;
  }

  preempt(detail = 'A newer task has taken over.'): void {
    if (this.#running?.latest) this.#finish('abort', withdrawn(this.#running.latest, fault('preempted', detail)), true);
  }

  onDecision(decision: Decision, isAtDeadEnd: boolean): void {
    const running = this.#running;
    if (!running) return;
    const { timeout, stop_at_decision } = running.goal;
    const { status } = decision;
    const key = `${decision.step} ${status}`;
    const nowNs = this.#host.nowNs();
    running.latest = decision;
    // Simulated time may not have begun, or may have started again.
    if (running.startNs === 0n || nowNs < running.startNs) running.startNs = nowNs;
    const isStuck = STUCK.includes(status) || isAtDeadEnd;
    running.stuckSinceNs = isStuck ? (running.stuckSinceNs ?? nowNs) : undefined;
    const stuckNs = nowNs - (running.stuckSinceNs ?? nowNs);
    const stop = (how: 'abort' | 'canceled', why: Fault): void => this.#finish(how, withdrawn(decision, why));

    if (running.handle.isCancelRequested) stop('canceled', fault('cancelled', 'The goal was cancelled.'));
    else if (status === 'reached' || status === 'idle') this.#finish('succeed', decision);
    else if (status === 'bad_task') this.#finish('abort', decision);
    // The robot does not move for such a goal, so a pose that is not final would never become so.
    else if (stop_at_decision && DECIDED.includes(status))
      this.#finish(decision.is_final ? 'succeed' : 'abort', decision);
    else if (!(timeout > 0) && stuckNs > MAX_STUCK_NS) this.#finish('abort', decision);
    else if (timeout > 0 && Number(nowNs - running.startNs) > timeout * 1e9)
      stop('abort', fault('timeout', `The time ran out with status ${status}. ${decision.detail}`));
    else if (key !== running.feedback.key || performance.now() - running.feedback.atMs > FEEDBACK_MS) {
      running.feedback = { key, atMs: performance.now() };
      running.handle.publishFeedback({ decision });
    }
  }

  #execute(handle: GoalHandle<FollowGoal>): Promise<{ decision: Decision }> {
    return new Promise((resolve) => {
      const goal = handle.request.toPlainObject();
      const request = this.#host.read(goal.task);
      const decision = this.#host.takeAside(request, goal.stop_at_decision);
      if (decision) {
        handle[decision.status === 'bad_task' ? 'abort' : 'succeed']();
        return resolve({ decision });
      }
      this.preempt();
      this.#running = { handle, goal, resolve, startNs: this.#host.nowNs(), feedback: { key: '', atMs: 0 } };
      this.#host.begin(request);
    });
  }

  #finish(how: 'succeed' | 'abort' | 'canceled', decision: Decision, replaced = false): void {
    const running = this.#running!;
    this.#running = undefined;
    running.handle[how]();
    running.resolve({ decision });
    this.#host.end(decision, replaced);
  }
}
