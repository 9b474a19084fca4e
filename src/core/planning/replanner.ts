// Keeps a side and a path from frame to frame. If the wanted side has no room, the other is taken, unless it is fixed.
import { fault, isFault, opposite, type PassingSide } from '../contracts/index.ts';
import type { Rigid, Vec3 } from '../geometry/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import { Arrival } from './arrival.ts';
import { ENDS_IN_FRONT, explainBlockage, notKept, waitingFor, type Blocked } from './blocked.ts';
import { blockageOf, type Blockage } from './blockers.ts';
import { Detour } from './detour.ts';
import { endsInFront, isAlongside, turnOfFenceRad, windingOf } from './fence.ts';
import type { GoalSpec, Situation } from './goals.ts';
import { keepoutOf, type KeepoutZone } from './keepout.ts';
import { cutBesideRobot } from './mobile/hidden-walls.ts';
import { Overhang } from './mobile/overhang.ts';
import { cellInTheWay, moverInTheWay, spotAside } from './movers.ts';
import { clearanceOf } from './obstacles.ts';
import { crossesUnseenFloor, keepPath, pointsOf, type ChosenGoal } from './path.ts';
import { planPath, problemOf, robotOf } from './plan.ts';
import type { Path, Problem } from './problem.ts';
import { keepTo, type SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

/** In the fixed frame. */
export interface Route {
  waypoints: Rigid[];
  goal: Rigid;
  clearanceM: number;
  isReached: boolean;
  /** The wanted side has no room, so the other is taken. */
  isVetoed: boolean;
  goesOver?: boolean;
  /** The waypoint that another planner may not leave out, such as the one in a doorway. */
  mustPass?: Rigid;
  /** Part of the route has never been in view. */
  crossesUnseen?: boolean;
  /** The route is a squeeze, and a turn to this point may show a better one. */
  outOfView?: Vec3;
}

export class Replanner {
  constraint: SideConstraint;
  /** Closes the other side, while this side has a path and another planner might take the other. */
  keepout?: KeepoutZone;
  readonly #isObstacleNamed: boolean;
  readonly #labels: LabelStore;
  #path?: Path;
  readonly #detour = new Detour();
  readonly #overhang = new Overhang();
  /** The last chosen goal. Each kind of end has its own list of goals. */
  #goal: { end: GoalSpec['end']; chosen?: ChosenGoal };
  #hasStarted = false;
  #hasTriedRoundBlank = false;
  /** See `windingOf`. It stops once the obstacle is passed. */
  #windingRad?: number;
  readonly #arrival = new Arrival();
  #otherSideSinceNs?: bigint;
  /** The frame in which each side had no path. A search that fails is slow, so it is not repeated at once. */
  readonly #failures = new Map<PassingSide | undefined, bigint>();
  #blockage?: Blockage & { side?: PassingSide; stampNs: bigint };

  /** The first path is planned in `chosenIn`, and kept if it is still clear. */
  constructor(constraint: SideConstraint, chosenIn: Situation, isObstacleNamed: boolean, labels: LabelStore) {
    this.constraint = constraint;
    this.#isObstacleNamed = isObstacleNamed;
    this.#labels = labels;
    this.#path = this.#plan(this.#withOverhang(chosenIn, constraint), constraint);
    this.#goal = { end: chosenIn.spec.end, chosen: this.#path };
  }

  /** `wanted` is the side that the evidence now favours. */
  advance(given: Situation, wanted: SideConstraint): Route | Blocked {
    const situation = this.#withOverhang(given, wanted);
    this.keepout = undefined;
    this.#updateConstraint(situation, wanted);
    if (this.#hasGoneTheOtherWay(situation)) return notKept(this.constraint.side!);
    if (this.#cannotPass(situation)) return ENDS_IN_FRONT;
    const problem = this.#replan(situation, wanted);
    if (this.#isOnForbiddenSide(wanted)) return this.#whyNotChanged(situation, wanted);
    if (!this.#path) return this.#whyBlocked(situation, this.constraint);
    return this.#follow(this.#path, problem, situation, wanted);
  }

  /** A way under the obstacle is on neither side of it. That does not matter for a thing that is merely in the way. */
  #withOverhang(situation: Situation, { isFixed }: SideConstraint): Situation {
    return this.#isObstacleNamed || isFixed ? this.#overhang.closedIn(situation) : situation;
  }

  /** Keeps the path or plans another, on the other side if need be. Returns the problem that the path is for. */
  #replan(situation: Situation, wanted: SideConstraint): Problem {
    if (situation.spec.end !== this.#goal.end) {
      this.#goal = { end: situation.spec.end };
      this.#path = undefined;
    }
    const problem = problemOf(situation, this.constraint);
    this.#path &&= this.#keep(this.#path, problem, situation);
    this.#path ??= this.#plan(situation, this.constraint, this.#goal.chosen, problem);
    const isAnotherSide = this.#changeSide(situation, wanted) || this.#dropSide(situation);
    return isAnotherSide ? problemOf(situation, this.constraint) : problem;
  }

  #keep(path: Path, problem: Problem, situation: Situation): Path | undefined {
    const kept = keepPath(path, problem, situation.options.goal.tolerance);
    if (!kept) return undefined;
    const plan = (): Path | undefined => planPath(situation, this.constraint, kept, problem);
    return this.#detour.shortened(kept, problem, situation, plan);
  }

  #follow(path: Path, problem: Problem, situation: Situation, wanted: SideConstraint): Route | Blocked {
    this.#goal.chosen = path;
    this.#blockage = undefined;
    const planned = pointsOf(path, problem);
    if (!path.ignoresSide) this.keepout = keepoutOf(problem, situation.obstacle!, planned);
    const isReached = this.#arrival.isReached(planned, situation);

    const mover = isReached ? undefined : moverInTheWay(problem, planned);
    const leadM = PLANNING.waypointLeadTolerances * situation.options.goal.tolerance;
    const aside = mover && mover.id === situation.obstacle?.id ? spotAside(problem, mover, leadM) : undefined;
    if (mover && !aside) return waitingFor(mover.centre, mover.id, situation, this.#labels);
    const points = aside ? planned.toSpliced(1, 0, aside) : planned;
    const cell = isReached ? undefined : cellInTheWay(problem, points);
    if (cell) return waitingFor(cell, undefined, situation, this.#labels);

    const poses = robotOf(situation).posesOf(points, situation);
    if (isFault(poses)) {
      if (poses.status === 'no_depth') this.#goRoundBlank(path, problem, situation);
      return poses;
    }
    this.#hasStarted = true;
    const outOfView = path.avoidsGuesses || isReached ? undefined : cutBesideRobot(situation);
    if (outOfView) this.#path = undefined;
    return {
      waypoints: poses.slice(0, -1),
      goal: poses.at(-1)!,
      clearanceM: clearanceOf(points, problem.obstacles, problem.body),
      isReached,
      isVetoed: this.#isVetoed(situation, wanted),
      goesOver: path.goesOver && poses.length > 1,
      crossesUnseen: crossesUnseenFloor(problem, planned),
      outOfView,
    };
  }

  /** From its edge, ground that gave no depth is too near to measure again. One try is all, so the robot cannot dither. */
  #goRoundBlank(path: Path, problem: Problem, situation: Situation): void {
    if (this.#hasTriedRoundBlank) return;
    this.#hasTriedRoundBlank = true;
    this.#path = planPath(situation, this.constraint, path, { ...problem, avoidsBlank: true }) ?? path;
  }

  #isVetoed(situation: Situation, wanted: SideConstraint): boolean {
    const { side } = this.constraint;
    return side !== undefined && wanted.side !== side && this.#hasJustFailed(wanted.side, situation);
  }

  #cannotPass(situation: Situation): boolean {
    return Boolean(this.constraint.isFixed) && this.#isObstacleNamed && endsInFront(situation, this.constraint);
  }

  #updateConstraint(situation: Situation, wanted: SideConstraint): void {
    const { side, isPassed } = this.constraint;
    if (side && situation.obstacle && !isPassed)
      this.#windingRad = windingOf(situation, this.constraint, this.#windingRad);
    const isAbreast = this.#windingRad !== undefined && this.#windingRad < Math.PI / 2;
    const isPast = isAbreast && turnOfFenceRad(situation, this.constraint) === 0;
    this.constraint = {
      ...this.constraint,
      isFixed: wanted.isFixed && wanted.side === side,
      isPassed: isPassed || isPast,
    };
  }

  /** The obstacle may be too quick, or another planner may have driven. */
  #hasGoneTheOtherWay(situation: Situation): boolean {
    if (!this.constraint.isFixed || this.#windingRad === undefined) return false;
    return this.#windingRad > 1.5 * Math.PI - turnOfFenceRad(situation, this.constraint);
  }

  /** The same words can come to mean the other side, as when the thing to avoid moves across. */
  #isOnForbiddenSide(wanted: SideConstraint): boolean {
    return Boolean(wanted.isFixed) && wanted.side !== this.constraint.side && !this.constraint.isPassed;
  }

  #whyNotChanged(situation: Situation, wanted: SideConstraint): Blocked {
    const problem = `The task now asks for the ${wanted.side} side`;
    if (this.#isTooLateToChange(situation))
      return fault('blocked', `${problem}, and it is too late to change sides; wait, or change the task.`);
    if (this.#otherSideSinceNs !== undefined)
      return fault('blocked', `${problem}, which will be taken if this continues.`);
    return this.#whyBlocked(situation, wanted);
  }

  #hasJustFailed(side: PassingSide | undefined, { world }: Situation): boolean {
    const stampNs = this.#failures.get(side);
    return stampNs !== undefined && world.frame.stampNs - stampNs < PLANNING.retryNs;
  }

  #plan(situation: Situation, constraint: SideConstraint, chosen?: ChosenGoal, problem?: Problem): Path | undefined {
    if (this.#hasJustFailed(constraint.side, situation)) return undefined;
    const path = planPath(situation, constraint, chosen, problem);
    if (!path) this.#failures.set(constraint.side, situation.world.frame.stampNs);
    return path;
  }

  #isTooLateToChange(situation: Situation): boolean {
    return this.#hasStarted && isAlongside(situation, this.constraint.axis);
  }

  #changeSide(situation: Situation, wanted: SideConstraint): boolean {
    const { side, axis } = this.constraint;
    const hasReason = wanted.side !== side || (!this.#path && !wanted.isFixed);
    const mayChange = hasReason && !this.#isTooLateToChange(situation);
    const otherSide = side ? opposite(side) : wanted.isFixed ? wanted.side : undefined;
    const other = otherSide && mayChange ? { ...keepTo(otherSide, axis), isFixed: wanted.isFixed } : undefined;
    const path = other && this.#plan(situation, other);
    this.#otherSideSinceNs = path && (this.#otherSideSinceNs ?? situation.stampNs);
    if (!path || (this.#hasStarted && situation.stampNs - this.#otherSideSinceNs! < PLANNING.sideHoldNs)) return false;
    this.constraint = other;
    this.#path = path;
    this.#otherSideSinceNs = undefined;
    this.#windingRad = undefined;
    return true;
  }

  /** A side of an obstacle that the task does not name is given up if it has no path. */
  #dropSide(situation: Situation): boolean {
    const { side, axis, isFixed } = this.constraint;
    const mustKeep = isFixed && !endsInFront(situation, this.constraint);
    if (this.#path || !side || mustKeep || this.#isObstacleNamed || this.#otherSideSinceNs !== undefined) return false;
    this.#path = this.#plan(situation, { axis, direction: axis });
    if (this.#path) this.constraint = { axis, direction: this.constraint.direction };
    return this.#path !== undefined;
  }

  #whyBlocked(situation: Situation, constraint: SideConstraint): Blocked {
    const { side } = constraint;
    const { stampNs } = situation;
    if (!this.#blockage || this.#blockage.side !== side || stampNs - this.#blockage.stampNs > PLANNING.blockers.keptNs)
      this.#blockage = { ...blockageOf(situation, constraint), side, stampNs };
    const wayProblem = this.#wayProblem(situation, constraint);
    return explainBlockage(this.#blockage, wayProblem, situation, constraint, this.#labels);
  }

  #wayProblem(situation: Situation, { side, isFixed }: SideConstraint): string {
    if (!side) return 'There is no way to the goal';
    if (this.#otherSideSinceNs !== undefined)
      return `The ${side} side has no room, and the other will be taken if this continues`;
    if (this.#isTooLateToChange(situation)) return 'The way ahead is blocked, and it is too late to change sides';
    return `There is no room ${isFixed ? `on the ${side}` : 'on either side'} of the obstacle`;
  }
}
