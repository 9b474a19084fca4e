// For nav2.mode advise: turns Nav2's own plan into the task that decides which side to close.
import type { Decision, Header, Pose } from '../../core/contracts/messages.ts';
import { distanceToLeg, planarDistance } from '../../core/geometry/planar.ts';
import { apply, fromXyz, IDENTITY, invert, toPose, type Vec3 } from '../../core/geometry/rigid.ts';
import { frameName } from '../../core/geometry/tf-buffer.ts';
import type { EngineOptions, RobotState } from '../../core/options.ts';
import { EMPTY_TASK, readRequest, type TaskRequest } from '../../core/tasks/task-spec.ts';

export interface Plan {
  header: Header;
  poses: { pose: Pose }[];
}

const ADVICE = {
  /** Depth is too noisy to plan on beyond this. */
  aheadM: 6,
  /** A plan that leaves the straight line by more than this is turning a corner, not passing a thing. */
  maxBendM: 1.5,
  /** The destination is renewed when the point ahead has moved by this much. */
  renewM: 1,
  /** Nav2 moves a blocked goal by up to this much, so only a larger change is a new mission. */
  sameGoalM: 0.5,
};

/** The farthest point of the plan that is near enough, and to which the plan is roughly straight. */
function pointAhead(points: Vec3[], robot: Vec3): Vec3 {
  const ranges = points.map((point) => planarDistance(point, robot));
  const first = ranges.reduce((best, range, i) => (range < ranges[best] ? i : best), 0);
  let last = first;
  for (let next = first + 1; next < points.length && ranges[next] <= ADVICE.aheadM; last = next++)
    if (points.slice(first, next).some((point) => distanceToLeg(point, robot, points[next]) > ADVICE.maxBendM)) break;
  return points[last];
}

export class Adviser {
  #request: TaskRequest = EMPTY_TASK;
  #read?: ReturnType<typeof readRequest>;
  /** What the running task was made from, in the plan's frame. */
  #given?: { frame: string; goal: Vec3; destination: Vec3 };

  /** Call with each task from the user, which runs as it is until `next` adds a destination to it. */
  setRequest(request: TaskRequest): void {
    [this.#request, this.#read, this.#given] = [request, undefined, undefined];
  }

  /** The task that replaces the running one, if any does. `plan` is absent while Nav2 has no mission. */
  next(
    plan: Plan | undefined,
    { decision, robot, isSideClosed }: { decision: Decision; robot: RobotState; isSideClosed: boolean },
    options: EngineOptions,
  ): TaskRequest | undefined {
    const given = this.#given;
    if (!plan) {
      this.#given = undefined;
      return given && this.#request;
    }
    const frame = frameName(plan.header.frame_id);
    const points = plan.poses.map(({ pose }) => fromXyz(pose.position));
    const fixedFromPlan = frame === options.frames.fixed ? IDENTITY : robot.fixedFrom.get(frame);
    const at = fixedFromPlan ? apply(invert(fixedFromPlan), robot.fixedFromBase.translation) : points[0];
    const goal = points.at(-1)!;
    const isSameMission = given?.frame === frame && planarDistance(given.goal, goal) <= ADVICE.sameGoalM;
    const { task, refusal } = (this.#read ??= readRequest(this.#request, options));
    if (refusal || task.target || task.destination.header.frame_id) return undefined;

    const destination = task.obstacle ? goal : pointAhead(points, at);
    if (isSameMission) {
      // A new task would choose the side afresh, and the wall itself bends the plan.
      const isBusy = isSideClosed || decision.status === 'thinking';
      const hasLeft = planarDistance(at, given.destination) > ADVICE.aheadM + ADVICE.renewM;
      if ((isBusy && !hasLeft) || planarDistance(destination, given.destination) < ADVICE.renewM) return undefined;
    }
    this.#given = { frame, goal, destination };
    const pose = toPose({ ...IDENTITY, translation: destination });
    return { ...task, destination: { header: { ...plan.header, frame_id: frame }, pose } };
  }
}
