// Keeps a side and a path from frame to frame. If the wanted side has no room, the other side is taken.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { planarDistance } from '../geometry/planar.ts';
import { distance } from '../geometry/rigid.ts';
import { placeInWords } from '../language/words.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import { blockageOf, type Blockage, type Blocker } from './blockers.ts';
import type { GoalSpec, Situation } from './goals.ts';
import { moverInTheWay, spotAside } from './movers.ts';
import { keepPath, planPath, type Path } from './path.ts';
import { posesOf, type Poses } from './poses.ts';
import { isAlongside, problemOf, type Problem } from './problem.ts';
import { sideWallOf, type SideWall } from './side-wall.ts';
import { keepTo, opposite, type SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Progress extends Poses {
  isReached: boolean;
  /** The wanted side has no room, so the other is taken. */
  isVetoed: boolean;
  goesOver?: boolean;
}

export interface Blocked extends Fault {
  blockers?: Blocker[];
}

/** `fixed`: the task gives the side. `chosen`: the other may be taken. `optional`: the task names no obstacle at all. */
export type SideFreedom = 'fixed' | 'chosen' | 'optional';

export class Replanner {
  constraint: SideConstraint;
  /** Closes the other side, while this side has a path and the robot is not yet past the obstacle. */
  wall?: SideWall;
  readonly #freedom: SideFreedom;
  readonly #labels: LabelStore;
  #path?: Path;
  /** The last chosen goal. Each kind of end has its own list of goals. */
  #goal: { end: GoalSpec['end']; index?: number };
  #hasStarted = false;
  #isReached = false;
  #otherSideSinceNs?: bigint;
  /** The frame in which each side had no path. A search that fails is slow, so it is not repeated at once. */
  readonly #failures = new Map<PassingSide | undefined, bigint>();
  #blockage?: Blockage & { side?: PassingSide; stampNs: bigint };

  /** The first path is planned in `chosenIn`, and kept if it is still clear. */
  constructor(constraint: SideConstraint, chosenIn: Situation, freedom: SideFreedom, labels: LabelStore) {
    [this.constraint, this.#freedom, this.#labels] = [constraint, freedom, labels];
    this.#path = this.#plan(chosenIn, constraint);
    this.#goal = { end: chosenIn.spec.end, index: this.#path?.goalIndex };
  }

  /** `wanted` is the side that the evidence now favours. */
  advance(situation: Situation, wanted = this.constraint.side): Progress | Blocked {
    const { spec, options, tool } = situation;
    const { tolerance } = options.goal;
    if (spec.end !== this.#goal.end) [this.#goal, this.#path] = [{ end: spec.end }, undefined];
    let problem = problemOf(situation, this.constraint);
    const kept = this.#path && keepPath(this.#path, problem, tolerance);
    this.#path = kept ?? this.#plan(situation, this.constraint, this.#goal.index, problem);
    if (this.#changeSide(situation, wanted) || this.#dropSide(situation))
      problem = problemOf(situation, this.constraint);
    this.wall = undefined;
    if (!this.#path) return this.#whyBlocked(situation);
    [this.#goal.index, this.#blockage] = [this.#path.goalIndex, undefined];

    const end = problem.goals[this.#path.goalIndex].position;
    if (situation.obstacle && !this.#path.goesOver) this.wall = sideWallOf(problem, situation.obstacle, end);
    const isMeasurable = options.robot.kind === 'mobile' || tool !== undefined;
    const nearM = (this.#isReached ? PLANNING.reachedTolerances : 1) * tolerance;
    this.#isReached = isMeasurable && distance(problem.start, end) <= nearM && this.#path.vias.length === 0;
    const mover = this.#isReached ? undefined : moverInTheWay(problem, [...this.#path.vias, end]);
    const aside = mover && spotAside(problem, mover, PLANNING.viaLeadTolerances * tolerance);
    if (mover && !aside) {
      const blocker = { at: mover.centre, what: mover.id };
      const detail = `The robot waits for ${this.#nameOf(blocker)} to pass, ${placeInWords(mover.centre, situation.fixedFromBase)}.`;
      return { ...fault('blocked', detail), blockers: [blocker] };
    }

    const poses = posesOf(
      aside ? { ...this.#path, vias: [aside, ...this.#path.vias] } : this.#path,
      problem,
      situation,
    );
    if (isFault(poses)) return poses;
    this.#hasStarted = true;
    const isVetoed =
      wanted !== this.constraint.side && this.constraint.side !== undefined && this.#hasJustFailed(wanted, situation);
    const goesOver = this.#path.goesOver && poses.vias.length > 0;
    return { ...poses, isReached: this.#isReached, isVetoed, goesOver };
  }

  #hasJustFailed(side: PassingSide | undefined, { world }: Situation): boolean {
    const stampNs = this.#failures.get(side);
    return stampNs !== undefined && world.frame.stampNs - stampNs < PLANNING.retryNs;
  }

  #plan(situation: Situation, constraint: SideConstraint, goalIndex?: number, problem?: Problem): Path | undefined {
    if (this.#hasJustFailed(constraint.side, situation)) return undefined;
    const path = planPath(situation, constraint, goalIndex, problem);
    if (!path) this.#failures.set(constraint.side, situation.world.frame.stampNs);
    return path;
  }

  #isTooLateToChange(situation: Situation): boolean {
    return this.#hasStarted && isAlongside(situation, this.constraint.axis);
  }

  #changeSide(situation: Situation, wanted: PassingSide | undefined): boolean {
    const { side, axis } = this.constraint;
    const hasReason = wanted !== side || (!this.#path && this.#freedom !== 'fixed');
    const other = side && hasReason && !this.#isTooLateToChange(situation) ? keepTo(opposite(side), axis) : undefined;
    const path = other && this.#plan(situation, other);
    this.#otherSideSinceNs = path && (this.#otherSideSinceNs ?? situation.stampNs);
    if (!path || (this.#hasStarted && situation.stampNs - this.#otherSideSinceNs! < PLANNING.sideHoldNs)) return false;
    [this.constraint, this.#path, this.#otherSideSinceNs] = [other, path, undefined];
    return true;
  }

  /** A side of an obstacle that the task does not name is given up if it has no path. */
  #dropSide(situation: Situation): boolean {
    const { side, axis } = this.constraint;
    if (this.#path || !side || this.#freedom !== 'optional' || this.#otherSideSinceNs !== undefined) return false;
    this.#path = this.#plan(situation, { axis, direction: axis });
    if (this.#path) this.constraint = { axis, direction: this.constraint.direction };
    return this.#path !== undefined;
  }

  #nameOf({ what, isPredicted }: Blocker): string {
    if (typeof what !== 'number') return what === 'drop' ? 'a drop' : 'a wall or another fixed thing';
    const label = this.#labels.labelOf(what);
    const name = label ? `the ${label} (id:${what})` : `id:${what}`;
    return isPredicted ? `the predicted path of ${name}` : name;
  }

  #whyBlocked(situation: Situation): Blocked {
    const { side } = this.constraint;
    const { stampNs } = situation;
    if (!this.#blockage || this.#blockage.side !== side || stampNs - this.#blockage.stampNs > PLANNING.blockers.keptNs)
      this.#blockage = { ...blockageOf(situation, this.constraint), side, stampNs };
    const { blockers, isAtGoal, isUnsupported } = this.#blockage;
    if (isUnsupported)
      return fault(
        'blocked',
        'No surface has been seen where the target would be put down; bring that place into view and near the robot, or choose another side.',
      );
    let problem = `There is no room ${this.#freedom === 'fixed' ? `on the ${side}` : 'on either side'} of the obstacle`;
    if (this.#isTooLateToChange(situation)) problem = 'The way ahead is blocked, and it is too late to change sides';
    if (this.#otherSideSinceNs !== undefined)
      problem = `The ${side} side has no room, and the other will be taken if this continues`;
    if (!side) problem = 'There is no way to the goal';
    if (isAtGoal) problem = 'There is no room at the goal';
    if (blockers.length === 0)
      return fault('blocked', `${problem}; move the robot to where it sees more, or change the task.`);

    const names = [...new Set(blockers.map((blocker) => this.#nameOf(blocker)))];
    const place = placeInWords(blockers[0].at, situation.fixedFromBase);
    const cause =
      names.length === 2
        ? `the gap between ${names.join(' and ')}, ${place}, is ${planarDistance(blockers[0].at, blockers[1].at).toFixed(2)} m wide`
        : `${names[0]} is in the way, ${place}`;
    const isMovable = blockers.some(({ what }) => typeof what === 'number' && what !== situation.obstacle?.id);
    const other = isAtGoal
      ? 'lower the standoff or choose another goal'
      : side
        ? 'choose another side'
        : 'choose another goal';
    const fix = [isMovable && 'clear the way', other, names.length === 2 && 'check robot.radius']
      .filter(Boolean)
      .join(', or ');
    return { ...fault('blocked', `${problem}: ${cause}; ${fix}.`), blockers };
  }
}
