// The fence that closes the other side, as a prism for another planner to avoid.
import { atHeight, bottomOf, distanceToLeg, dot, maxBy, minus, plus, radians, scaled } from '../geometry/index.ts';
import { legsCross, lerp, planarDistance, topOf, yawOf } from '../geometry/index.ts';
import type { Box, Leg, Vec3 } from '../geometry/index.ts';
import { lengthAlong } from './path.ts';
import type { Problem } from './problem.ts';
import type { Placed } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface KeepoutZone {
  obstacleId: number;
  /** In the fixed frame. It starts at the obstacle's centre, and its yaw points away from there. */
  box: Box;
  /** They close the ways under an obstacle that is higher than the robot. */
  spokes: Box[];
}

/** From past the obstacle's centre, the shortest way may still lead back round it, or under it. */
function hasShortcut({ fence, start, closedLines = [] }: Problem, route: Vec3[]): boolean {
  const end = route.at(-1)!;
  const isShorterBack = planarDistance(start, fence!.from) + planarDistance(fence!.from, end) < lengthAlong(route);
  return isShorterBack || closedLines.some((line) => legsCross(start, end, ...line));
}

/** Undefined if no side need be closed. `route` starts at the robot. */
export function keepoutOf(problem: Problem, obstacle: Placed, route: Vec3[]): KeepoutZone | undefined {
  const { fence, start, body, closedLines = [] } = problem;
  if (!fence || (fence.isBehind && !hasShortcut(problem, route))) return undefined;
  const end = route.at(-1)!;
  const { lengthRadii, clearRadii, aboveRadii, turnsDeg } = PLANNING.keepout;
  const { from, direction, normal } = fence;
  const lengthM = lengthRadii * body.radiusM;
  const turned = (angleRad: number): Vec3 => plus(scaled(direction, Math.cos(angleRad)), normal, Math.sin(angleRad));
  // A planner cannot start or end in the zone, so it is turned away from both, but never past either.
  function roomAt(angleRad: number): number {
    const rooms = [start, end].map((point) => {
      const offset = minus(point, from);
      const bearingRad = Math.atan2(dot(offset, normal), dot(offset, direction));
      if (bearingRad * angleRad > 0 && Math.abs(bearingRad) < Math.abs(angleRad)) return 0;
      return distanceToLeg(point, from, plus(from, turned(angleRad), lengthM));
    });
    return Math.min(...rooms, clearRadii * body.radiusM);
  }
  const outwards = turned(maxBy(turnsDeg.map(radians), roomAt));
  const bottom = bottomOf(obstacle.box);
  const top = Math.max(topOf(obstacle.box), start[2], end[2]) + aboveRadii * body.radiusM;
  const wallAlong = ([a, b]: Leg, thicknessM: number): Box => ({
    centre: atHeight(lerp(a, b, 0.5), (bottom + top) / 2),
    size: [planarDistance(a, b), thicknessM, top - bottom],
    yawRad: yawOf(minus(b, a)),
  });
  return {
    obstacleId: obstacle.id,
    // Nav2 does not inflate a keepout zone, so the thickness includes the robot's radius.
    box: wallAlong([from, plus(from, outwards, lengthM)], 2 * body.radiusM),
    spokes: closedLines.map((line) => wallAlong(line, body.radiusM)),
  };
}
