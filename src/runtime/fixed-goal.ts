// When to send ~/fixed_goal. Each message pre-empts a planner, so it goes out only when the pose has really changed.
import type { Decision, PoseStamped } from '../core/contracts/messages.ts';
import { angleBetween, distance, fromPose, fromXyz } from '../core/geometry/rigid.ts';
import { stampToNs, toNs } from '../core/geometry/time.ts';

const MAX_TURN_RAD = 0.5;
/** By default, two times goal.min_change is goal.tolerance. */
const REST = { withinM: 0.02, forNs: toNs(1), arrivedChanges: 2 };

const gapM = (a: PoseStamped, b: PoseStamped): number => distance(fromXyz(a.pose.position), fromXyz(b.pose.position));

export const isSamePose = (a: PoseStamped, b: PoseStamped, withinM: number): boolean =>
  a.header.frame_id === b.header.frame_id &&
  gapM(a, b) < withinM &&
  angleBetween(fromPose(a.pose), fromPose(b.pose)) < MAX_TURN_RAD;

export class FixedGoal {
  #sent?: PoseStamped;
  #own?: PoseStamped;
  #resting?: PoseStamped;

  /** `own` is the robot's pose in the route's frame, if TF has it. */
  next({ route, header, status }: Decision, own: PoseStamped | undefined, minChangeM: number): PoseStamped | undefined {
    this.#own = own ?? this.#own;
    const [wanted, sent] = [route.poses.at(0), this.#sent];
    if (!wanted) {
      // A published pose cannot be cancelled, so the robot is stopped by sending it to its current pose.
      this.#sent = undefined;
      return sent && this.#own && { ...this.#own, header: { ...this.#own.header, stamp: header.stamp } };
    }
    const restsShort = status === 'ok' && sent && this.#restsShortOf(wanted, sent, minChangeM);
    return sent && isSamePose(wanted, sent, minChangeM) && !restsShort ? undefined : (this.#sent = wanted);
  }

  /** No stop is sent for the last pose. */
  forget(): void {
    this.#sent = undefined;
  }

  /** A planner stops within its own tolerance of the pose that was sent, which may be too far from the one now wanted. */
  #restsShortOf(wanted: PoseStamped, sent: PoseStamped, minChangeM: number): boolean {
    const own = this.#own;
    if (!own) return false;
    if (!this.#resting || !isSamePose(own, this.#resting, REST.withinM)) this.#resting = own;
    const ageOf = ({ header }: PoseStamped): bigint => stampToNs(wanted.header.stamp) - stampToNs(header.stamp);
    const hasArrived = gapM(own, sent) < REST.arrivedChanges * minChangeM;
    return (
      hasArrived && gapM(wanted, sent) > REST.withinM && [this.#resting, sent].every((pose) => ageOf(pose) > REST.forNs)
    );
  }
}
