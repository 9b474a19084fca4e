// What a planner subscribes to.
import { setTimeout as sleep } from 'node:timers/promises';
import { isFault, type Decision, type Fault, type Pose, type PoseStamped } from '../../core/contracts/index.ts';
import { compose, fromPose, IDENTITY, invert, nsToStamp, toPose } from '../../core/geometry/index.ts';
import type { RobotState } from '../../core/options.ts';
import { withdrawn } from '../../core/tasks/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { FixedGoal } from '../../runtime/fixed-goal.ts';
import type { Advertiser, Publisher } from '../client/rcl.ts';

/** Decisions and routes are large, so between changes they go out at this period. */
const REPEAT_MS = 95;
const LAST_STOP = { pollMs: 20, waitMs: 2000 };

/** In the route's frame. */
function ownPose(robot: RobotState | Fault, settings: Settings): PoseStamped | undefined {
  if (isFault(robot)) return undefined;
  const { frames } = settings;
  const own = settings.robot.kind === 'arm' ? robot.fixedFrom.get(frames.tool) : robot.fixedFromBase;
  if (!own) return undefined;
  const fixedFromMap = robot.fixedFrom.get(frames.map);
  const stamp = nsToStamp(robot.toolStampNs ?? robot.stampNs);
  const header = { stamp, frame_id: fixedFromMap ? frames.map : frames.fixed };
  return { header, pose: toPose(compose(invert(fixedFromMap ?? IDENTITY), own)) };
}

/** Servo moves the tip of its IK solver, which need not be the tool. */
function forServo(toolPose: Pose, robot: RobotState | Fault, { frames }: Settings): Pose {
  const [tool, servo] = [frames.tool, frames.servo].map((frame) =>
    isFault(robot) ? undefined : robot.fixedFrom.get(frame),
  );
  return tool && servo ? toPose(compose(fromPose(toolPose), compose(invert(tool), servo))) : toolPose;
}

export class Outputs {
  readonly #goal: Publisher<PoseStamped>;
  readonly #fixedGoal: Publisher<PoseStamped>;
  readonly #route: Publisher<Decision['route']>;
  readonly #decision: Publisher<Decision>;
  readonly #whenToSend = new FixedGoal();
  readonly #nowNs: () => bigint;
  readonly #steadyMs: () => number;
  #last = { key: '', atMs: 0 };
  #next?: PoseStamped;

  constructor(node: Advertiser, nowNs: () => bigint, steadyMs = (): number => performance.now()) {
    this.#steadyMs = steadyMs;
    this.#nowNs = nowNs;
    this.#goal = node.createPublisher('geometry_msgs/msg/PoseStamped', '~/goal');
    this.#fixedGoal = node.createPublisher('geometry_msgs/msg/PoseStamped', '~/fixed_goal');
    this.#route = node.createPublisher('nav_msgs/msg/Path', '~/route');
    this.#decision = node.createPublisher('sidewise_msgs/msg/Decision', '~/decision');
  }

  /** With `adviceOnly`, the decision is published but nothing that would move the robot. */
  update(decision: Decision, robot: RobotState | Fault, settings: Settings, adviceOnly: boolean): void {
    const motion = adviceOnly ? withdrawn(decision, decision) : decision;
    this.#next =
      motion.route.poses.length > 0
        ? { header: motion.header, pose: forServo(motion.vias[0] ?? motion.goal, robot, settings) }
        : undefined;
    const own = ownPose(robot, settings);
    const fixedGoal = this.#whenToSend.next(motion, own, settings.goal.min_change, this.#nowNs());
    if (fixedGoal) this.#fixedGoal.publish(fixedGoal);

    const { task, step, status, side, image_side, vias } = decision;
    const key = [task.id, step, status, side, image_side, vias.length].join();
    if (key === this.#last.key && this.#steadyMs() - this.#last.atMs < REPEAT_MS) return;
    this.#last = { key, atMs: this.#steadyMs() };
    if (this.#route.subscriptionCount > 0) this.#route.publish(motion.route);
    this.publishDecision(decision);
  }

  /** After the last update: waits for a pose that is fresh enough for the stop on ~/fixed_goal, if that is still owed. */
  async finishStop(locate: () => RobotState | Fault, settings: Settings): Promise<void> {
    const endMs = performance.now() + LAST_STOP.waitMs;
    while (this.#whenToSend.owesStop && performance.now() < endMs) {
      const stop = this.#whenToSend.stop(ownPose(locate(), settings), this.#nowNs());
      if (stop) this.#fixedGoal.publish(stop);
      await sleep(LAST_STOP.pollMs);
    }
  }

  /** The planner keeps its last goal when the route ends, so that it can make its last turn. */
  leaveToFinish(): void {
    this.#whenToSend.forget();
  }

  /** Leaves the goals and the route as they are. */
  publishDecision(decision: Decision): void {
    if (this.#decision.subscriptionCount > 0) this.#decision.publish(decision);
  }

  /** Returns whether there was a goal to publish. */
  publishGoal(): boolean {
    if (this.#next) this.#goal.publish(this.#next);
    return this.#next !== undefined;
  }
}
