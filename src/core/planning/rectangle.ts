// The room that a robot with a footprint has, as it drives straight and as it turns on the spot.
import { minus, planarDistance, radians, wrapAngle, yawOf, type Leg, type Vec3 } from '../geometry/index.ts';
import type { Rectangle } from '../perception/index.ts';
import { PLANNING } from './thresholds.ts';

const TURN_STEP_RAD = radians(6);

export const turnRadiusOf = ({ frontM, backM, halfWidthM }: Rectangle): number =>
  Math.hypot(Math.max(frontM, backM), halfWidthM);

/** From a point to the rectangle, at a pose. It is negative inside. */
function gapTo(point: Vec3, at: Vec3, cos: number, sin: number, { frontM, backM, halfWidthM }: Rectangle): number {
  const x = point[0] - at[0];
  const y = point[1] - at[1];
  const aheadM = x * cos + y * sin;
  const alongM = Math.max(aheadM - frontM, -aheadM - backM);
  const acrossM = Math.abs(y * cos - x * sin) - halfWidthM;
  return alongM > 0 && acrossM > 0 ? Math.sqrt(alongM * alongM + acrossM * acrossM) : Math.max(alongM, acrossM);
}

/**
 * The least room while the robot turns the shorter way from `fromYawRad` to face along a leg, and drives it. It is
 * negative where they overlap. With `isLeaving`, what comes no nearer than it is at the start does not count.
 */
export function roomToDrive(
  points: readonly Vec3[],
  [a, b]: Leg,
  fromYawRad: number | undefined,
  rectangle: Rectangle,
  isLeaving = false,
): number {
  const lengthM = planarDistance(a, b);
  const legYawRad = lengthM > 0 ? yawOf(minus(b, a)) : (fromYawRad ?? 0);
  const startYawRad = fromYawRad ?? legYawRad;
  const turnRad = wrapAngle(legYawRad - startYawRad);
  const steps = Math.ceil(Math.abs(turnRad) / TURN_STEP_RAD);
  const swept = { ...rectangle, frontM: rectangle.frontM + lengthM };
  const slackM = PLANNING.escapeSlackRadii * rectangle.halfWidthM;
  const turnRadiusM = turnRadiusOf(rectangle);
  const gapAt = (point: Vec3, yawRad: number): number => gapTo(point, a, Math.cos(yawRad), Math.sin(yawRad), rectangle);
  const cos = Math.cos(legYawRad);
  const sin = Math.sin(legYawRad);
  let minM = Infinity;
  for (const point of points) {
    let gapM = gapTo(point, a, cos, sin, swept);
    if (planarDistance(point, a) - turnRadiusM < Math.min(gapM, minM))
      for (let step = 0; step < steps; step++)
        gapM = Math.min(gapM, gapAt(point, startYawRad + (turnRad * step) / steps));
    if (gapM < minM && !(isLeaving && gapM > gapAt(point, startYawRad) - slackM)) minM = gapM;
  }
  return minM;
}
