// Keeps a path on its side: a line from the obstacle outwards closes the other one.
import { dot, minus, plus, scaled, type Vec3 } from '../geometry/rigid.ts';
import { MAPPING } from '../mapping/thresholds.ts';
import type { Situation } from './goals.ts';
import { progressPast } from './progress.ts';
import type { PassingAxis, SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Cut {
  /** The obstacle's centre. */
  from: Vec3;
  /** Along the line. */
  direction: Vec3;
  /** Across the line, to where the path ends. */
  normal: Vec3;
  axis: PassingAxis;
  /** From the obstacle to the side that stays open. */
  open: Vec3;
}

/**
 * The line is square to the axis, unless the task ends level with the obstacle, or before it, on the closed side.
 * It is then turned towards the robot, so that the only way to that end is round the obstacle.
 */
export function turnOfCutRad({ obstacle, target, destination }: Situation, constraint: SideConstraint): number {
  const end = destination?.translation ?? target?.box.centre;
  if (!obstacle || !end || constraint.isPassed) return 0;
  const offset = minus(end, obstacle.box.centre);
  const closedM = -dot(offset, constraint.direction);
  const beforeM = -dot(offset, constraint.axis);
  if (closedM <= 0) return 0;
  const { leadRad, maxTurnRad } = PLANNING.cut;
  return Math.max(0, Math.min(maxTurnRad, Math.atan2(beforeM, closedM) + leadRad));
}

/** Undefined if there is no side, or once the robot is past the obstacle and has no reason to turn back. */
export function cutOf(situation: Situation, constraint: SideConstraint): Cut | undefined {
  const { axis, direction: open, side } = constraint;
  if (!side || !situation.obstacle) return undefined;
  const turnRad = turnOfCutRad(situation, constraint);
  if (turnRad === 0 && progressPast(situation, axis) >= 0) return undefined;
  const direction = plus(scaled(open, -Math.cos(turnRad)), axis, -Math.sin(turnRad));
  const normal = plus(scaled(axis, Math.cos(turnRad)), open, -Math.sin(turnRad));
  return { from: situation.obstacle.box.centre, direction, normal, axis, open };
}

export const lineOf = ({ from, direction }: Cut): [Vec3, Vec3] => [from, plus(from, direction, MAPPING.endlessM)];

/** Whether the robot would get to a point on the closed side without passing the obstacle. */
export function isShortOf({ from, normal, open }: Cut, point: Vec3): boolean {
  const offset = minus(point, from);
  return dot(offset, open) < 0 && dot(offset, normal) < 0;
}
