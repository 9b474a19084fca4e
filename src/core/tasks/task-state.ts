// The phases of a task, each with what it must remember, and what follows from them.
import type { SideReason } from '../contracts/index.ts';
import { directionFromBase, nearBoxTest } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { endsBesideObstacle, isAlongside, progressPast, Replanner } from '../planning/index.ts';
import type { PassingAxis, Placed, Situation } from '../planning/index.ts';
import type { LookRound } from './lookout.ts';
import { hasMoved, situationOf } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';
import type { Things } from './thing.ts';

interface Passing {
  axis: PassingAxis;
  /** As last known. */
  obstacle?: Placed;
  /** The robot is alongside the obstacle or past it. */
  isThere?: boolean;
}

type Grounding = { phase: 'grounding' };
/** `foundIn` is the situation in which the things were found. */
export type Choosing = Passing & { phase: 'choosing'; foundIn: Situation };
export type Following = Passing & { phase: 'following'; replanner: Replanner; reason?: SideReason };
/** The robot turns on the spot to find a thing. `before` goes on afterwards, so that a side is not forgotten. */
type Looking = { phase: 'looking'; round: LookRound; before: Grounding | Choosing | Following };
export type TaskState = Grounding | Looking | Choosing | Following;

export function passingOf(state: TaskState): Choosing | Following | undefined {
  if (state.phase === 'looking') return passingOf(state.before);
  return state.phase === 'grounding' ? undefined : state;
}

/** The obstacle as last known, if the task can go on without its track: the robot has got there, or the grid holds it. */
export function keptObstacleOf(state: TaskState, spec: TaskSpec, { occupied }: WorldModel): Placed | undefined {
  const { phase, obstacle, isThere } = passingOf(state) ?? {};
  if (!obstacle || endsBesideObstacle(spec)) return undefined;
  if (isThere) return obstacle;
  if (phase !== 'following') return undefined;
  // A moving obstacle is lost when it stops out of view. The goal does not depend on it, unless it is just past it.
  const mayHaveStopped = obstacle.isMoving && spec.end !== 'past-obstacle';
  return mayHaveStopped || occupied.some(nearBoxTest(obstacle.box, obstacle.errorM)) ? obstacle : undefined;
}

/** The robot is at the named obstacle. A new axis from there would give its side another meaning. */
export function isCommitted(state: TaskState, spec: TaskSpec): boolean {
  const passing = passingOf(state);
  const isThere = passing?.phase === 'following' && Boolean(passing.isThere);
  return isThere && spec.things.has('obstacle') && !endsBesideObstacle(spec);
}

/** The axis and the goal come from the frame that was searched, so they do not depend on how long the model took. */
export function startChoosing(now: Situation, things: Things, searched?: WorldModel): Choosing {
  const then = searched && situationOf({ ...now, ...searched.frame, world: searched }, things);
  const foundIn = then && !hasMoved(then, now) ? then : now;
  const aim = (foundIn.obstacle ?? foundIn.target)?.box.centre ?? foundIn.destination!.translation;
  return { phase: 'choosing', axis: directionFromBase(aim, foundIn.fixedFromBase), foundIn };
}

/** Notes where the obstacle is, and when the robot has got there. */
export function advanced(state: Choosing | Following, now: Situation): Choosing | Following {
  const isThere = state.phase === 'following' ? isAlongside(now, state.axis) : progressPast(now, state.axis) > 0;
  return { ...state, obstacle: now.obstacle, isThere: state.isThere || isThere };
}
