// Where the robot is along the passing axis.
import { dot, minus, reachAlong } from '../geometry/index.ts';
import type { Situation } from './goals.ts';
import type { PassingAxis } from './sides.ts';

/** How far the robot has come past the obstacle's centre, along the axis; negative before it. */
export function progressPast({ obstacle, tool, fixedFromBase }: Situation, axis: PassingAxis): number {
  return obstacle ? dot(minus(tool ?? fixedFromBase.translation, obstacle.box.centre), axis) : -Infinity;
}

export function isAlongside(situation: Situation, axis: PassingAxis): boolean {
  return situation.obstacle !== undefined && progressPast(situation, axis) > -reachAlong(situation.obstacle.box, axis);
}
