// What a decision's route passes.
import { planarDistance } from '../../src/core/geometry/planar.ts';
import { fromXyz, lerp } from '../../src/core/geometry/rigid.ts';

/** Points along the route, in the base frame. */
export function wayOf({ vias, goal }) {
  const corners = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
  return corners.slice(1).flatMap((to, leg) => Array.from({ length: 50 }, (_, i) => lerp(corners[leg], to, i / 50)));
}

export const nearestApproachM = (decision, [x, y]) =>
  Math.min(...wayOf(decision).map((point) => planarDistance(point, [x, y, 0])));
