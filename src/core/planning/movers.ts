// Lets people and other fast things pass: the robot waits for one that will cross its way, and steps out of its path.
import { distanceToLeg, dot, leftOf, lerp, level, minus, planarDistance, plus, type Vec3 } from '../geometry/index.ts';
import { allPointsOf, roomAlong, type Mover } from './obstacles.ts';
import type { Problem } from './problem.ts';
import { roomToDrive, turnRadiusOf } from './rectangle.ts';
import { PLANNING } from './thresholds.ts';

const { horizonS, stepS, gapRadii, speedShares } = PLANNING.movers;

function pointAfter(points: Vec3[], drivenM: number): Vec3 {
  for (let leg = 1, leftM = drivenM; leg < points.length; leg++) {
    const lengthM = planarDistance(points[leg - 1], points[leg]);
    if (leftM < lengthM) return lerp(points[leg - 1], points[leg], leftM / lengthM);
    leftM -= lengthM;
  }
  return points.at(-1)!;
}

/** The first mover that the robot would come too near if it drove along `points` now. */
export function moverInTheWay({ start, body, obstacles }: Problem, points: Vec3[]): Mover | undefined {
  return obstacles.movers.find(({ centre, velocity, radiusM }) => {
    const wantedM = Math.min(
      (body.rectangle ? turnRadiusOf(body.rectangle) : body.radiusM) + gapRadii * body.radiusM + radiusM,
      planarDistance(start, centre),
    );
    for (let seconds = stepS; seconds <= horizonS; seconds += stepS) {
      const there = plus(centre, velocity, seconds);
      // The robot is slower while it turns.
      const robots = speedShares.map((share) => pointAfter(points, share * body.speed * seconds));
      if (robots.some((robot) => planarDistance(robot, there) < wantedM)) return true;
    }
    return false;
  });
}

/** A free spot beside the mover's path, if the robot stands in that path. */
export function spotAside(
  { start, startYawRad, body, obstacles, minRoomM, fence }: Problem,
  mover: Mover,
  minStepM: number,
): Vec3 | undefined {
  const { centre, velocity, radiusM } = mover;
  if (distanceToLeg(start, centre, plus(centre, velocity, horizonS)) > body.radiusM + radiusM) return undefined;
  const left = leftOf(level(velocity));
  const leftM = dot(minus(start, centre), left);
  // If the mover is the task's obstacle, the robot steps to the side on which it will pass.
  const sign = (fence && planarDistance(fence.from, centre) < radiusM ? dot(fence.open, left) : leftM) < 0 ? -1 : 1;
  const spot = plus(start, left, sign * Math.max(minStepM, (1 + gapRadii) * body.radiusM + radiusM - sign * leftM));
  const roomM = body.rectangle
    ? roomToDrive(allPointsOf(obstacles, body), [start, spot], startYawRad, body.rectangle, true)
    : roomAlong(obstacles, [start, spot], body, true);
  return roomM >= minRoomM ? spot : undefined;
}
