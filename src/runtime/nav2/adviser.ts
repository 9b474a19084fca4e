// For nav2.mode advise: turns Nav2's own plan into the task that decides which side to close.
import { isFault, type Decision, type Header, type Pose, type Task } from '../../core/contracts/index.ts';
import { apply, frameName, fromXyz, IDENTITY, invert, planarDistance, toPose } from '../../core/geometry/index.ts';
import { distanceToPolygon, footprint, type Vec3 } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import type { EngineOptions, RobotState } from '../../core/options.ts';
import { HORIZON_M, type KeepoutZone } from '../../core/planning/index.ts';
import { EMPTY_TASK, readRequest, type Request } from '../../core/tasks/index.ts';
import { footOf, pointAhead, shortOfLaterLegs, stretchAhead, thinned } from './plan-shape.ts';

export interface Plan {
  header: Header;
  poses: { pose: Pose }[];
}

/** A plan, read once. The points are in its frame. */
interface Mission {
  plan: Plan;
  frame: string;
  points: Vec3[];
  goal: Vec3;
}

interface Moment {
  decision: Decision;
  robot: RobotState;
  world?: Pick<WorldModel, 'occupied' | 'tracks'>;
  isSideClosed: boolean;
}

const ADVICE = {
  /** The destination is renewed when the point ahead has moved by this much. */
  renewM: 1,
  /** Nav2 moves a blocked goal by up to this much, so only a larger change is a new mission. */
  sameGoalM: 0.5,
  /** A wall that starts this near to one that left no way would leave none either. */
  samePlaceM: 1,
  /** The point ahead keeps this much more than the robot's radius from all that has been seen. */
  spareM: 0.3,
};

function missionOf(plan: Plan): Mission {
  const points = thinned(plan.poses.map(({ pose }) => fromXyz(pose.position)));
  return { plan, frame: frameName(plan.header.frame_id), points, goal: points.at(-1)! };
}

const hasSameGoal = (a: Pick<Mission, 'frame' | 'goal'>, b: Mission | undefined): boolean =>
  a.frame === b?.frame && planarDistance(a.goal, b.goal) <= ADVICE.sameGoalM;

const isClear = (
  point: Vec3,
  byM: number,
  { occupied, tracks }: Moment['world'] = { occupied: [], tracks: [] },
): boolean =>
  occupied.every((cell) => planarDistance(cell, point) > byM) &&
  tracks.every(({ box }) => distanceToPolygon(point, footprint(box)) > byM);

/** No task, or one that says only how to pass a thing. Any other runs as it is. */
function needsDestination({ task, steps }: Request): boolean {
  if (isFault(steps)) return steps.status === 'idle';
  const [{ command, readings }] = steps;
  return steps.length === 1 && command.kind === 'go' && !readings && !task.target && !task.destination.header.frame_id;
}

export class Adviser {
  #request: Task = EMPTY_TASK;
  #read?: Request;
  #mission?: Mission;
  /** What the running task was made from, in the plan's frame. */
  #given?: { frame: string; goal: Vec3; destination: Vec3 };
  /** The next stretch of the plan, and its end, in the fixed frame. */
  #inFixed?: { ahead: Vec3[]; goal: Vec3 };
  /** The walls with which Nav2 found no way in this mission. */
  #givenUp: KeepoutZone[] = [];

  /** Call with each task from the user, which runs as it is until `next` adds a destination to it. */
  setRequest(request: Task): void {
    this.#request = request;
    this.#read = undefined;
    this.#given = undefined;
    this.#givenUp = [];
  }

  /** Where the mission ends, in the fixed frame. */
  get goal(): Vec3 | undefined {
    return this.#inFixed?.goal;
  }

  /** The task that replaces the running one, if any does. `plan` is absent while Nav2 has no mission. */
  next(
    plan: Plan | undefined,
    { decision, robot, world, isSideClosed }: Moment,
    options: EngineOptions,
  ): Task | undefined {
    const given = this.#given;
    const mission = this.#follow(plan);
    if (!mission) {
      this.#given = undefined;
      return given && this.#request;
    }
    const { frame, points, goal } = mission;
    const fixedFromPlan = frame === options.frames.fixed ? IDENTITY : robot.fixedFrom.get(frame);
    const at = fixedFromPlan ? apply(invert(fixedFromPlan), robot.fixedFromBase.translation) : points[0];
    const ahead = stretchAhead(points, at);
    this.#inFixed = fixedFromPlan && {
      ahead: ahead.map((point) => apply(fixedFromPlan, point)),
      goal: apply(fixedFromPlan, goal),
    };
    const { task } = (this.#read ??= readRequest(this.#request, options));
    if (!needsDestination(this.#read)) return undefined;

    const hasRoom = (point: Vec3): boolean =>
      !fixedFromPlan || isClear(apply(fixedFromPlan, point), options.robot.radius + ADVICE.spareM, world);
    const destination = task.obstacle ? goal : pointAhead(ahead, at, HORIZON_M, hasRoom);
    const isTaken = given && decision.status === 'blocked' && !hasRoom(given.destination) && hasRoom(destination);
    if (given && hasSameGoal(given, mission) && !isTaken) {
      // A new task would choose the side afresh, and the wall itself bends the plan.
      const isBusy = isSideClosed || decision.status === 'thinking';
      const hasLeft = planarDistance(at, given.destination) > HORIZON_M + ADVICE.renewM;
      if ((isBusy && !hasLeft) || planarDistance(destination, given.destination) < ADVICE.renewM) return undefined;
    }
    this.#given = { frame, goal, destination };
    const pose = toPose({ ...IDENTITY, translation: destination });
    // The sentence does not give this destination, so the two together would be refused.
    return { ...task, instruction: '', destination: { header: { ...mission.plan.header, frame_id: frame }, pose } };
  }

  /** Nav2 has found no way with this wall up. */
  giveUp(wall: KeepoutZone): void {
    this.#givenUp.push(wall);
  }

  /** As much of the wall as the mission can bear, if any. */
  allowed(wall: KeepoutZone): KeepoutZone | undefined {
    const isSame = ({ obstacleId, box }: KeepoutZone): boolean =>
      obstacleId === wall.obstacleId || planarDistance(footOf(box), footOf(wall.box)) < ADVICE.samePlaceM;
    if (this.#givenUp.some(isSame)) return undefined;
    return { ...wall, box: shortOfLaterLegs(wall.box, this.#inFixed?.ahead ?? []) };
  }

  #follow(plan: Plan | undefined): Mission | undefined {
    const before = this.#mission;
    if (plan === before?.plan) return before;
    this.#mission = plan && missionOf(plan);
    this.#inFixed = undefined;
    if (before && !hasSameGoal(before, this.#mission)) this.#givenUp = [];
    return this.#mission;
  }
}
