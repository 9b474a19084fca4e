// For nav2.mode drive: sends the route's goal to Nav2, stops it when there is none, and says why Nav2 does not go.
import { fault, type Decision, type Fault, type PoseStamped } from '../../core/contracts/index.ts';
import { toNs } from '../../core/geometry/index.ts';
import { isSamePose } from '../../runtime/fixed-goal.ts';
import type { Keepout } from './keepout.ts';
import { isUnderWay, type Navigator } from './navigator.ts';
import type { OwnGoals } from './own-goals.ts';

/** A goal that is refused or lost is sent again, this long after the last try. */
const RETRY_MS = 2000;
/** Each goal pre-empts the one before. */
const MIN_PERIOD_MS = 500;
/** After Nav2's success the robot still brakes, and a step ends only when TF has shown it at rest. This is ROS time. */
const ARRIVAL_NS = toNs(3);
/** A goal that Nav2 has kept for this long is not about to be refused, even if there is no feedback. */
const KEPT_MS = 1000;
/** On a busy computer, Nav2 drops a goal whenever one of its own servers replies late. One that lasted is no repeat. */
const DROPS = { maxInARow: 5, lastedMs: 3000 };

const REFUSED = fault(
  'blocked',
  'Nav2 refuses the goal; check that its bt_navigator is active, that the robot is localised, and that no other navigation runs.',
);
const LOST = fault('blocked', 'Nav2 has stopped answering, or was restarted; the goal is sent again until it answers.');
const CANCELLED = fault('blocked', "Another node has cancelled Nav2's goal; send the task again to go on.");
const REPLACED = fault('blocked', "Another node has replaced Nav2's goal; send the task again to go on.");
const KEEPS_DROPPING = fault(
  'blocked',
  'Nav2 keeps aborting the goal with no error code; see its log, raise its default_server_timeout, and send the task again.',
);
const STOPS_SHORT = fault(
  'blocked',
  "Nav2 stops short of the goal; set goal.tolerance above Nav2's xy_goal_tolerance, and send the task again.",
);

/** How one task has fared with Nav2. */
interface Attempt {
  firstSentAtMs: number;
  /** When each of the goals that were dropped in a row was sent again. */
  resentAtMs: number[];
  /** Clears when Nav2 follows a goal. */
  setback?: Fault;
  /** Lasts until the next task. To try again would take the robot from whoever has stopped or replaced the goal. */
  failure?: Fault;
}

export class Driver {
  readonly #navigator: Navigator;
  readonly #goals: OwnGoals;
  readonly #nowNs: () => bigint;
  #attempt: Attempt = { firstSentAtMs: Infinity, resentAtMs: [] };
  #sent?: { pose: PoseStamped; atMs: number; isSecondTry: boolean; arrivedAtNs?: bigint };
  /** Nav2 makes its last turn, so the idle status that follows a success is not a stop. */
  #isFinishing = false;
  #step = 0;

  constructor(navigator: Navigator, goals: OwnGoals, nowNs: () => bigint) {
    this.#navigator = navigator;
    this.#goals = goals;
    this.#nowNs = nowNs;
  }

  startTask(letsNav2Finish: boolean): void {
    this.#attempt = { firstSentAtMs: Infinity, resentAtMs: [] };
    this.#isFinishing = letsNav2Finish;
    // The old goal must not be driven to while the new task's wall is on its way to the costmap.
    if (!letsNav2Finish) this.stop();
  }

  /** Returns why Nav2 does not follow a decision that has a goal. */
  update({ status, route, step }: Decision, keepout: Keepout, minChangeM: number): Fault | undefined {
    if (this.#isFinishing) return undefined;
    // Each step has its own wall, and its goal may differ from the last by only a small turn.
    if (step > this.#step) this.stop();
    this.#step = step;
    const attempt = this.#attempt;
    const wanted = route.poses.at(-1);
    if (!wanted) this.stop();
    // Once the goal is reached, Nav2 still has its last turn to make.
    if (!wanted || status === 'reached') return undefined;
    this.#noteSetback(attempt);
    attempt.failure ??= this.#failureOf(attempt);
    const problem = attempt.failure ?? (this.#navigator.isAvailable ? undefined : this.#noServer());
    if (problem) this.stop();
    else if (this.#isDue(wanted, keepout, minChangeM)) this.#send(wanted, attempt, minChangeM);
    return problem ?? attempt.setback;
  }

  get hasFailed(): boolean {
    return this.#attempt.failure !== undefined;
  }

  stop(): void {
    this.#isFinishing = false;
    this.#sent = undefined;
    this.#navigator.stop();
  }

  #noServer(): Fault {
    return fault('blocked', `Nothing serves ${this.#navigator.name}; start Nav2, or remap navigate_to_pose.`);
  }

  #noteSetback(attempt: Attempt): void {
    const phase = this.#navigator.navigation?.phase;
    if (phase === 'refused' || phase === 'lost') {
      attempt.setback = phase === 'lost' ? LOST : REFUSED;
      // Nav2 may still be following an earlier goal, which is not the one that is wanted.
      this.#goals.cancelAll();
    }
    const isKept = phase === 'accepted' && performance.now() - this.#sent!.atMs > KEPT_MS;
    if (phase === 'running' || phase === 'succeeded' || isKept) attempt.setback = undefined;
    const hasLasted = attempt.resentAtMs.every((atMs) => performance.now() - atMs > DROPS.lastedMs);
    if (phase === 'running' && hasLasted) attempt.resentAtMs = [];
  }

  #failureOf({ firstSentAtMs, resentAtMs }: Attempt): Fault | undefined {
    const { navigation } = this.#navigator;
    const sent = this.#sent;
    if (navigation && isUnderWay(navigation)) return undefined;
    if (this.#goals.hasOtherSince(firstSentAtMs)) return REPLACED;
    if (navigation?.phase === 'cancelled') return CANCELLED;
    if (navigation?.phase === 'dropped' && resentAtMs.length >= DROPS.maxInARow) return KEEPS_DROPPING;
    if (navigation?.phase === 'aborted') {
      const reason = navigation.reason || 'another goal may have replaced it';
      return fault('blocked', `Nav2 has aborted the goal (${reason}); see its log, and send the task again.`);
    }
    if (!sent || navigation?.phase !== 'succeeded') return undefined;
    sent.arrivedAtNs ??= this.#nowNs();
    return sent.isSecondTry && this.#nowNs() - sent.arrivedAtNs > ARRIVAL_NS ? STOPS_SHORT : undefined;
  }

  #isDue(wanted: PoseStamped, keepout: Keepout, minChangeM: number): boolean {
    // Nav2 ends a goal that comes while it is cancelling another.
    if (this.#goals.isStopping) return false;
    const sent = this.#sent;
    if (!sent) return keepout.isSettled;
    const navigation = this.#navigator.navigation!;
    const { phase } = navigation;
    // A goal that has replaced it shows in the meantime.
    if (phase === 'dropped') return performance.now() - navigation.atMs > MIN_PERIOD_MS;
    const ageMs = performance.now() - sent.atMs;
    if (phase === 'refused' || phase === 'lost') return ageMs > RETRY_MS;
    if (phase === 'sent' || ageMs < MIN_PERIOD_MS) return false;
    // Nav2's tolerance and an out-of-date pose can add up to more than goal.tolerance.
    return (sent.arrivedAtNs !== undefined && !sent.isSecondTry) || !isSamePose(wanted, sent.pose, minChangeM);
  }

  #send(pose: PoseStamped, attempt: Attempt, minChangeM: number): void {
    const isSecondTry = this.#sent?.arrivedAtNs !== undefined && isSamePose(pose, this.#sent.pose, minChangeM);
    this.#sent = { pose, atMs: performance.now(), isSecondTry };
    if (this.#navigator.navigation?.phase === 'dropped') attempt.resentAtMs.push(this.#sent.atMs);
    attempt.firstSentAtMs = Math.min(attempt.firstSentAtMs, this.#sent.atMs);
    this.#navigator.send(pose);
  }
}
