// Keeps a side and a path from frame to frame. If the wanted side has no room, the other side is taken.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { distance } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { Path } from './corner-search.ts';
import type { GoalSpec, Situation } from './goals.ts';
import { isAlongside, keepPath, planPath, problemOf } from './path.ts';
import { posesOf, type Poses } from './poses.ts';
import { keepTo, opposite, type SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Progress extends Poses {
  isReached: boolean;
  /** The wanted side has no room, so the other is taken. */
  isVetoed: boolean;
  goesOver?: boolean;
}

export class Replanner {
  constraint: SideConstraint;
  readonly #mayChangeSide: boolean;
  #path?: Path;
  /** The last chosen goal. Each kind of end has its own list of goals. */
  #goal: { end: GoalSpec['end']; index?: number };
  #hasStarted = false;
  #isReached = false;
  #otherSideSinceNs?: bigint;
  /** The world model in which each side had no path. It is not searched again until there is a new one. */
  readonly #failedIn = new Map<PassingSide | undefined, WorldModel>();

  /** The best goal in `chosenIn` is preferred from then on. */
  constructor(constraint: SideConstraint, chosenIn: Situation, mayChangeSide: boolean) {
    this.constraint = constraint;
    this.#mayChangeSide = mayChangeSide;
    this.#goal = { end: chosenIn.spec.end, index: planPath(chosenIn, constraint)?.goalIndex };
  }

  /** `wanted` is the side that the evidence now favours. */
  advance(situation: Situation, wanted = this.constraint.side): Progress | Fault {
    const { spec, options, world, tool } = situation;
    const { tolerance } = options.goal;
    if (spec.end !== this.#goal.end) [this.#goal, this.#path] = [{ end: spec.end }, undefined];
    let problem = problemOf(situation, this.constraint);
    const kept = this.#path && keepPath(this.#path, problem, tolerance);
    this.#path = kept ?? this.#plan(situation, this.constraint, this.#goal.index);
    if (this.#changeSide(situation, wanted)) problem = problemOf(situation, this.constraint);
    if (!this.#path) return fault('blocked', this.#whyBlocked(situation));
    this.#goal.index = this.#path.goalIndex;

    const poses = posesOf(this.#path, problem, situation);
    if (isFault(poses)) return poses;
    this.#hasStarted = true;
    const isMeasurable = options.robot.kind === 'mobile' || tool !== undefined;
    const nearM = (this.#isReached ? PLANNING.reachedTolerances : 1) * tolerance;
    const isNear = distance(problem.start, poses.goal.translation) <= nearM;
    this.#isReached = isMeasurable && isNear && poses.vias.length === 0;
    const isVetoed = wanted !== this.constraint.side && this.#failedIn.get(wanted) === world;
    return { ...poses, isReached: this.#isReached, isVetoed, goesOver: this.#path.goesOver && poses.vias.length > 0 };
  }

  #plan(situation: Situation, constraint: SideConstraint, goalIndex?: number): Path | undefined {
    if (this.#failedIn.get(constraint.side) === situation.world) return undefined;
    const path = planPath(situation, constraint, goalIndex);
    if (!path) this.#failedIn.set(constraint.side, situation.world);
    return path;
  }

  #isTooLateToChange(situation: Situation): boolean {
    return this.#hasStarted && isAlongside(situation, this.constraint.axis);
  }

  #changeSide(situation: Situation, wanted: PassingSide | undefined): boolean {
    const { side, axis } = this.constraint;
    const hasReason = wanted !== side || (!this.#path && this.#mayChangeSide);
    const other = side && hasReason && !this.#isTooLateToChange(situation) ? keepTo(opposite(side), axis) : undefined;
    const path = other && this.#plan(situation, other);
    this.#otherSideSinceNs = path && (this.#otherSideSinceNs ?? situation.stampNs);
    if (!path || (this.#hasStarted && situation.stampNs - this.#otherSideSinceNs! < PLANNING.sideHoldNs)) return false;
    [this.constraint, this.#path, this.#otherSideSinceNs] = [other, path, undefined];
    return true;
  }

  #whyBlocked(situation: Situation): string {
    const { side } = this.constraint;
    const advice = 'clear the way, or lower robot.radius or the standoff';
    if (this.#otherSideSinceNs !== undefined)
      return `The ${side} side has no room; if this continues, the robot takes the other side.`;
    if (!side) return `There is no room at the goal, or no way to it; ${advice}.`;
    if (this.#isTooLateToChange(situation))
      return `The way ahead is blocked, and it is too late to change sides; ${advice}.`;
    return `There is no room ${this.#mayChangeSide ? 'on either side' : `on the ${side}`} of the obstacle, or none at the goal; ${advice}.`;
  }
}
