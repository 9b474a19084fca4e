// Holds a side and a route from frame to frame. Geometry's veto lives here.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import type { WorldModel } from '../tracking/tracker.ts';
import { isAlongside, keepCourse, lengthOf, planCourse, problemOf, type Path, type SideConstraint } from './path.ts';
import type { Situation } from './goals.ts';
import { clearanceOf } from './obstacles.ts';
import { posesOf, type Poses } from './poses.ts';
import { directionOf, opposite } from './sides.ts';

export interface Headway extends Poses {
  reached: boolean;
  /** The wanted side has no room, so the other is taken. */
  vetoed: boolean;
  over: boolean;
}

/** A side changes only after this long with the evidence against it. */
const HOLD_NS = toNs(0.5);

export const wayBy = (side: PassingSide, line: Vec3): SideConstraint => ({
  line,
  direction: directionOf(side, line),
  keepTo: side,
});

export const openSides = (situation: Situation, line: Vec3): PassingSide[] =>
  (['left', 'right'] as const).filter((side) => planCourse(problemOf(situation, wayBy(side, line)), situation));

/** The side with more room, or with the shorter route if both have enough. */
export function roomierSide(situation: Situation, line: Vec3, ifEqual: PassingSide = 'left'): PassingSide {
  const [left, right] = (['left', 'right'] as const).map((side) => {
    const problem = problemOf(situation, wayBy(side, line));
    const course = planCourse(problem, situation);
    if (!course) return -Infinity;
    const others = problem.hazards.filter(({ id }) => id !== situation.obstacle?.id);
    // Room is measured beside the obstacle; the two ends are the same either way.
    const roomM = clearanceOf(
      course.vias.length > 0
        ? [course.vias[0], ...course.vias]
        : [problem.start, problem.goals[course.goalIndex].position],
      others,
      problem.body,
    );
    const enoughM = 4 * problem.body.radiusM;
    return 4 * (roomM < enoughM ? roomM : enoughM) - lengthOf(course, problem);
  });
  return Math.abs(left - right) > situation.options.robot.radius / 10 ? (left > right ? 'left' : 'right') : ifEqual;
}

export class Replanner {
  way: SideConstraint;
  readonly #mayVeto: boolean;
  #course?: Path;
  #goalIndex?: number;
  #setOff = false;
  #reached = false;
  #contrarySinceNs?: bigint;
  /** A search that failed fails again until there is a new frame. */
  readonly #failedIn = new Map<PassingSide | undefined, WorldModel>();

  /** The goal is chosen in `chosenIn`, the frame that was asked about, so it does not depend on how long the model took. */
  constructor(way: SideConstraint, chosenIn: Situation, mayVeto: boolean) {
    this.way = way;
    this.#mayVeto = mayVeto;
    this.#goalIndex = planCourse(problemOf(chosenIn, way), chosenIn)?.goalIndex;
  }

  /** `wanted` is the side that the evidence now favours. */
  advance(situation: Situation, wanted = this.way.keepTo): Headway | Fault {
    const { tolerance } = situation.options.goal;
    let problem = problemOf(situation, this.way);
    this.#course =
      (this.#course && keepCourse(this.#course, problem, tolerance)) ??
      this.#plan(situation, this.way, this.#goalIndex);
    if (this.#switchSide(situation, wanted)) problem = problemOf(situation, this.way);
    if (!this.#course) return fault('blocked', this.#whyBlocked(situation));
    this.#goalIndex = this.#course.goalIndex;

    const poses = posesOf(this.#course, problem, situation);
    if (isFault(poses)) return poses;
    this.#setOff = true;
    const measurable = situation.options.robot.kind === 'mobile' || situation.tool !== undefined;
    const near = distance(problem.start, poses.goal.translation) <= (this.#reached ? 1.5 : 1) * tolerance;
    this.#reached = measurable && near && poses.vias.length === 0;
    const vetoed = wanted !== undefined && wanted !== this.way.keepTo && this.#failedIn.get(wanted) === situation.scene;
    return { ...poses, reached: this.#reached, vetoed, over: this.#course.over && poses.vias.length > 0 };
  }

  #plan(situation: Situation, way: SideConstraint, goalIndex?: number): Path | undefined {
    if (this.#failedIn.get(way.keepTo) === situation.scene) return undefined;
    const course = planCourse(problemOf(situation, way), situation, goalIndex);
    if (!course) this.#failedIn.set(way.keepTo, situation.scene);
    return course;
  }

  #switchSide(situation: Situation, wanted: PassingSide | undefined): boolean {
    const { keepTo, line } = this.way;
    const hasReason = wanted !== keepTo || (!this.#course && this.#mayVeto);
    const other =
      keepTo && hasReason && !(this.#setOff && isAlongside(situation, line))
        ? wayBy(opposite(keepTo), line)
        : undefined;
    const course = other && this.#plan(situation, other);
    this.#contrarySinceNs = course && (this.#contrarySinceNs ?? situation.stampNs);
    if (!course || (this.#setOff && situation.stampNs - this.#contrarySinceNs! < HOLD_NS)) return false;
    [this.way, this.#course, this.#contrarySinceNs] = [other, course, undefined];
    return true;
  }

  #whyBlocked(situation: Situation): string {
    const { keepTo, line } = this.way;
    const advice = 'clear the way, or lower robot.radius or the standoff';
    if (this.#contrarySinceNs !== undefined) return `The ${keepTo} side has no room; the other is taken if that lasts.`;
    if (!keepTo) return `There is no room at the goal, or no way to it; ${advice}.`;
    if (this.#setOff && isAlongside(situation, line))
      return `The way on has closed, and it is too late to change sides; ${advice}.`;
    return `There is no room ${this.#mayVeto ? 'on either side' : `on the ${keepTo}`} of the obstacle, or none at the goal; ${advice}.`;
  }
}
