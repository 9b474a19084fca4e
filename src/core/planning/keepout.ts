// The fence that closes the other side, as a prism for another planner to avoid.
import { atHeight, bottomOf, distanceToLeg, dot, maxBy, minus, plus, radians, scaled } from '../geometry/index.ts';
import { topOf, yawOf } from '../geometry/index.ts';
import type { Box, Vec3 } from '../geometry/index.ts';
import type { Problem } from './problem.ts';
import type { Placed } from './sides.ts';
import { PLANNING } from './thresholds.ts';

export interface KeepoutZone {
  obstacleId: number;
  /** In the fixed frame. It starts at the obstacle's centre, and its yaw points away from there. */
  box: Box;
}

/** Undefined if no side is closed. `end` is where the path ends. */
export function keepoutOf({ fence, start, body }: Problem, obstacle: Placed, end: Vec3): KeepoutZone | undefined {
  if (!fence || fence.isBehind) return undefined;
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
  return {
    obstacleId: obstacle.id,
    box: {
      centre: atHeight(plus(from, outwards, lengthM / 2), (bottom + top) / 2),
      // Nav2 does not inflate a keepout zone, so the thickness includes the robot's radius.
      size: [lengthM, 2 * body.radiusM, top - bottom],
      yawRad: yawOf(outwards),
    },
  };
}
