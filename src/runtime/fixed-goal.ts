// When to send ~/fixed_goal. Each message pre-empts a planner, so it goes out only when the pose has really changed.
import type { Decision, PoseStamped } from '../core/contracts/index.ts';
import { angleBetween, distance, fromPose, fromXyz, stampToNs, toNs } from '../core/geometry/index.ts';

const MAX_TURN_RAD = 0.5;
/** By default, two times goal.min_change is goal.tolerance. */
const REST = { withinM: 0.02, withinRad: 0.02, turnedRad: 0.05, forNs: toNs(1), arrivedChanges: 2 };

/** A pose from longer before the goal was lost is behind a moving robot, and would send it back. */
const MAX_STOP_AGE_NS = toNs(0.25);

const gapM = (a: PoseStamped, b: PoseStamped): number => distance(fromXyz(a.pose.position), fromXyz(b.pose.position));

export const isSamePose = (a: PoseStamped, b: PoseStamped, withinM: number, withinRad = MAX_TURN_RAD): boolean =>
  a.header.frame_id === b.header.frame_id &&
  gapM(a, b) < withinM &&
  angleBetween(fromPose(a.pose), fromPose(b.pose)) < withinRad;

const isExactly = (a: PoseStamped, b: PoseStamped): boolean => isSamePose(a, b, REST.withinM, REST.withinRad);

export class FixedGoal {
  #sent?: PoseStamped;
  #stepKey = '';
  #resting?: PoseStamped;
  /** When the goal was lost, until the stop has been sent. */
  #lostAtNs?: bigint;

  /** `own` is the robot's pose in the route's frame, with the stamp that it has in TF. */
  next(
    { route, status, task, step }: Decision,
    own: PoseStamped | undefined,
    minChangeM: number,
    nowNs: bigint,
  ): PoseStamped | undefined {
    const wanted = route.poses.at(0);
    if (!wanted) return this.stop(own, nowNs);
    const sent = this.#sent;
    this.#lostAtNs = undefined;
    const restsShort = status === 'ok' && sent && own && this.#restsShortOf(own, wanted, sent, minChangeM);
    // A new step may ask for only a short move, or a small turn.
    const stepKey = `${task.id} ${step}`;
    const isSent =
      stepKey === this.#stepKey ? sent && isSamePose(wanted, sent, minChangeM) : sent && isExactly(wanted, sent);
    this.#stepKey = stepKey;
    return isSent && !restsShort ? undefined : (this.#sent = wanted);
  }

  get owesStop(): boolean {
    return this.#lostAtNs !== undefined;
  }

  /** No stop is sent for the last pose. */
  forget(): void {
    this.#sent = undefined;
  }

  /** A published pose cannot be cancelled, so the robot is sent to where it is, as soon as TF says where that is. */
  stop(own: PoseStamped | undefined, nowNs: bigint): PoseStamped | undefined {
    const hasClockJumpedBack = this.#lostAtNs !== undefined && nowNs < this.#lostAtNs;
    if (this.#sent || hasClockJumpedBack) this.#lostAtNs = nowNs;
    this.#sent = undefined;
    if (!own || this.#lostAtNs === undefined) return undefined;
    if (this.#lostAtNs - stampToNs(own.header.stamp) > MAX_STOP_AGE_NS) return undefined;
    this.#lostAtNs = undefined;
    return own;
  }

  /** A planner stops within its own tolerance of the pose that was sent, which may be too far from the place or heading now wanted. */
  #restsShortOf(own: PoseStamped, wanted: PoseStamped, sent: PoseStamped, minChangeM: number): boolean {
    if (!this.#resting || !isSamePose(own, this.#resting, REST.withinM)) this.#resting = own;
    const ageOf = ({ header }: PoseStamped): bigint => stampToNs(wanted.header.stamp) - stampToNs(header.stamp);
    const hasArrived = gapM(own, sent) < REST.arrivedChanges * minChangeM;
    const hasChanged = !isSamePose(wanted, sent, REST.withinM, REST.turnedRad);
    return hasArrived && hasChanged && [this.#resting, sent].every((pose) => ageOf(pose) > REST.forNs);
  }
}
