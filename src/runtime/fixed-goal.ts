// When to send ~/fixed_goal. Each message pre-empts a planner, so it goes out only when the pose has really changed.
import type { Decision, PoseStamped } from '../core/contracts/messages.ts';
import { angleBetween, distance, fromPose } from '../core/geometry/rigid.ts';

const MAX_TURN_RAD = 0.5;

export class FixedGoal {
  #sent?: PoseStamped;
  #own?: PoseStamped;

  /** `own` is the robot's pose in the route's frame, if TF has it. */
  next({ route, header }: Decision, own: PoseStamped | undefined, minChangeM: number): PoseStamped | undefined {
    this.#own = own ?? this.#own;
    const [wanted, sent] = [route.poses.at(0), this.#sent];
    if (!wanted) {
      // A published pose cannot be cancelled, so the robot is stopped by sending it to its current pose.
      this.#sent = undefined;
      return sent && this.#own && { ...this.#own, header: { ...this.#own.header, stamp: header.stamp } };
    }
    const [now, before] = [wanted, sent ?? wanted].map(({ pose }) => fromPose(pose));
    const same =
      sent?.header.frame_id === wanted.header.frame_id &&
      distance(now.translation, before.translation) < minChangeM &&
      angleBetween(now, before) < MAX_TURN_RAD;
    return same ? undefined : (this.#sent = wanted);
  }
}
