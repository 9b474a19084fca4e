// Keeps a path on its side: a line from the obstacle outwards closes the other one.
import { dot, minus, plus, reachAlong, scaled, wrapAngle, type Leg, type Vec3 } from '../geometry/index.ts';
import { MAPPING } from '../mapping/index.ts';
import { endOf, type Situation } from './goals.ts';
import type { PassingAxis, SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface Fence {
  /** The obstacle's centre. */
  from: Vec3;
  /** Along the line. */
  direction: Vec3;
  /** Across the line, to where the path ends. */
  normal: Vec3;
  axis: PassingAxis;
  /** From the obstacle to the side that stays open. */
  open: Vec3;
  /** How far the line reaches into the open side, so that an arm does not cross over the obstacle. */
  openM: number;
  /** How far the obstacle itself reaches into the open side. */
  reachM: number;
  /** The robot is past it, and it only keeps the robot from going back and round the other side. */
  isBehind: boolean;
}

/** The angle round the obstacle from the closed side to where the task ends: 0 if level, a quarter turn if straight in front. */
function bearingOfEndRad(situation: Situation, constraint: SideConstraint): number {
  const { obstacle } = situation;
  const end = endOf(situation);
  if (!obstacle || !end || !constraint.side || constraint.isPassed) return -Math.PI / 2;
  const offset = minus(end, obstacle.box.centre);
  return Math.atan2(-dot(offset, constraint.axis), -dot(offset, constraint.direction));
}

/** No way to such an end passes the obstacle, on either side. */
export const endsInFront = (situation: Situation, constraint: SideConstraint): boolean =>
  Math.abs(bearingOfEndRad(situation, constraint) - Math.PI / 2) < Math.PI / 2 - PLANNING.fence.maxTurnRad;

/**
 * The line is square to the axis, unless the task ends level with the obstacle, or before it, on the closed side.
 * It is then turned towards the robot, so that the only way to that end is round the obstacle.
 */
export function turnOfFenceRad(situation: Situation, constraint: SideConstraint): number {
  const { leadRad, maxTurnRad } = PLANNING.fence;
  const bearingRad = bearingOfEndRad(situation, constraint);
  return bearingRad >= Math.PI / 2 ? 0 : Math.max(0, Math.min(maxTurnRad, bearingRad + leadRad));
}

/** Undefined if there is no side. Once the robot is past the obstacle, only a fixed side of a still thing stays closed. */
export function fenceOf(situation: Situation, constraint: SideConstraint, canGoOver: boolean): Fence | undefined {
  const { axis, direction: open, side, isFixed } = constraint;
  const { obstacle } = situation;
  if (!side || !obstacle) return undefined;
  const turnRad = turnOfFenceRad(situation, constraint);
  const isBehind = turnRad === 0 && progressPast(situation, axis) >= 0;
  if (isBehind && (!isFixed || obstacle.isMoving)) return undefined;
  const reachM = reachAlong(obstacle.box, open);
  const openM = isFixed && canGoOver ? reachM : 0;
  const direction = plus(scaled(open, -Math.cos(turnRad)), axis, -Math.sin(turnRad));
  const normal = plus(scaled(axis, Math.cos(turnRad)), open, -Math.sin(turnRad));
  return { from: obstacle.box.centre, direction, normal, axis, open, openM, reachM, isBehind };
}

export const linesOf = ({ from, direction, open, openM }: Fence): Leg[] => [
  [from, plus(from, direction, MAPPING.endlessM)],
  ...(openM > 0 ? [[from, plus(from, open, openM)] as Leg] : []),
];

/**
 * The angle round the obstacle from straight beyond it to the robot, through the open side: half a turn before it, and
 * a quarter when abreast. It is continued from `lastRad`, so a robot that has gone the other way has more than 3/4.
 */
export function windingOf(situation: Situation, { axis, direction }: SideConstraint, lastRad = Math.PI): number {
  const { tool, fixedFromBase, obstacle } = situation;
  const offset = minus(tool ?? fixedFromBase.translation, obstacle!.box.centre);
  const stepRad = Math.atan2(dot(offset, direction), dot(offset, axis)) - lastRad;
  return lastRad + wrapAngle(stepRad);
}

/** Whether the robot would get to a point on the closed side without passing the obstacle. */
export function isShortOf({ from, normal, open }: Fence, point: Vec3): boolean {
  const offset = minus(point, from);
  return dot(offset, open) < 0 && dot(offset, normal) < 0;
}

/**
 * Whether a goal that is short of the fence is ruled out. A robot that has passed would get there by going back, as to
 * the near end of a long sofa, which only a target that has moved there can call for.
 */
export function mustEndBeyond(
  fence: Fence,
  situation: Situation,
  { isFixed, isPassed }: SideConstraint,
  canGoOver: boolean,
): boolean {
  if (!isPassed) return !canGoOver || Boolean(isFixed);
  const end = endOf(situation);
  return Boolean(isFixed) && end !== undefined && !isShortOf(fence, end);
}

/** How far the robot has come past the obstacle's centre, along the axis; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, axis: PassingAxis): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), axis) : -Infinity;
}

export function isAlongside(situation: Situation, axis: PassingAxis): boolean {
  return situation.obstacle !== undefined && progressPast(situation, axis) > -reachAlong(situation.obstacle.box, axis);
}
