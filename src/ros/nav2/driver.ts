// For nav2.mode drive: sends the route's goal to Nav2, stops it when there is none, and says why Nav2 does not go.
import { fault, reasonOf, type Fault } from '../../core/contracts/fault.ts';
import type { Decision, PoseStamped, Task } from '../../core/contracts/messages.ts';
import { isSamePose } from '../../runtime/fixed-goal.ts';
import type { Log } from '../client/log.ts';
import type { Keepout } from './keepout.ts';
import type { Navigator } from './navigator.ts';

/** A goal that is refused, or gets no reply, is sent again after this time. */
const RETRY_MS = 2000;
/** Each goal pre-empts the one before. */
const MIN_PERIOD_MS = 500;
/** TF may show the robot's arrival later than Nav2 reports it. */
const ARRIVAL_MS = 1000;

const REFUSED = fault('blocked', 'Nav2 refuses the goal; activate its bt_navigator, or end its other navigation.');
const STOPS_SHORT = fault(
  'blocked',
  "Nav2 stops short of the goal; set goal.tolerance above Nav2's xy_goal_tolerance, and send the task again.",
);

export class Driver {
  readonly #navigator: Navigator;
  readonly #log: Log;
  #task?: Task;
  #sent?: { pose: PoseStamped; atMs: number; isSecondTry: boolean; arrivedAtMs?: number };
  /** Lasts until the next task. To try again would take the robot from whoever has stopped or replaced the goal. */
  #failure?: Fault;
  #wasRefused = false;
  /** Set while Nav2 makes its last turn. `idle` is the empty task that follows a success, which is not a stop. */
  #finishing?: { idle?: Task };
  #stopping: Promise<void> = Promise.resolve();

  constructor(navigator: Navigator, log: Log) {
    [this.#navigator, this.#log] = [navigator, log];
  }

  /** Returns why Nav2 does not follow a decision that has a goal. */
  update({ task, status, route }: Decision, keepout: Keepout, minChangeM: number): Fault | undefined {
    if (this.#finishing && task === (this.#finishing.idle ??= task)) return undefined;
    if (task !== this.#task) {
      [this.#task, this.#failure, this.#wasRefused] = [task, undefined, false];
      // The old goal must not be driven to while the new task's wall is on its way to the costmap.
      this.stop();
    }
    const wanted = route.poses.at(-1);
    if (!wanted) this.stop();
    // Once the goal is reached, Nav2 still has its last turn to make.
    if (!wanted || status === 'reached') return undefined;
    this.#failure ??= this.#failureOfGoal();
    const problem = this.#failure ?? (this.#navigator.isAvailable ? undefined : this.#noServer());
    if (problem) this.stop();
    else if (this.#isDue(wanted, minChangeM) && (this.#sent || keepout.isSettled)) this.#send(wanted, minChangeM);
    return problem ?? (this.#wasRefused ? REFUSED : undefined);
  }

  hasFailed(task: Task): boolean {
    return task === this.#task && this.#failure !== undefined;
  }

  /** The task has ended at its goal, so Nav2 is not stopped by the idle status that follows. */
  leaveToFinish(): void {
    this.#finishing = {};
  }

  stop(): void {
    this.#finishing = undefined;
    if (!this.#sent) return;
    this.#sent = undefined;
    this.#stopping = this.#navigator
      .stop()
      .catch((error: unknown) => this.#log.warn(`Nav2 could not be stopped: ${reasonOf(error)}`));
  }

  get stopped(): Promise<void> {
    return this.#stopping;
  }

  #noServer(): Fault {
    return fault('blocked', `Nothing serves ${this.#navigator.name}; start Nav2, or remap navigate_to_pose.`);
  }

  #failureOfGoal(): Fault | undefined {
    const [sent, { navigation }] = [this.#sent, this.#navigator];
    if (!sent || !navigation) return undefined;
    if (navigation.phase !== 'sent') this.#wasRefused = navigation.phase === 'refused';
    if (navigation.phase === 'cancelled')
      return fault('blocked', "Another node has cancelled Nav2's goal; send the task again to go on.");
    if (navigation.phase === 'aborted') {
      const reason = navigation.reason || 'another goal may have replaced it';
      return fault('blocked', `Nav2 has aborted the goal (${reason}); see its log, and send the task again.`);
    }
    if (navigation.phase !== 'succeeded') return undefined;
    sent.arrivedAtMs ??= performance.now();
    return sent.isSecondTry && performance.now() - sent.arrivedAtMs > ARRIVAL_MS ? STOPS_SHORT : undefined;
  }

  #isDue(wanted: PoseStamped, minChangeM: number): boolean {
    const [sent, nowMs] = [this.#sent, performance.now()];
    if (!sent) return true;
    if (['sent', 'refused'].includes(this.#navigator.navigation!.phase)) return nowMs - sent.atMs > RETRY_MS;
    if (nowMs - sent.atMs < MIN_PERIOD_MS) return false;
    // Nav2's tolerance and an out-of-date pose can add up to more than goal.tolerance.
    return (sent.arrivedAtMs !== undefined && !sent.isSecondTry) || !isSamePose(wanted, sent.pose, minChangeM);
  }

  #send(pose: PoseStamped, minChangeM: number): void {
    const isSecondTry = this.#sent?.arrivedAtMs !== undefined && isSamePose(pose, this.#sent.pose, minChangeM);
    this.#sent = { pose, atMs: performance.now(), isSecondTry };
    this.#navigator.send(pose);
  }
}
