// A route goes round what stands. This decides when to drive it, among people and other things that pass.
import {
  distanceToLeg,
  dot,
  leftOf,
  lerp,
  level,
  minBy,
  minus,
  planarDistance,
  plus,
  type Vec3,
} from '../geometry/index.ts';
import { roomOnLeg, type Mover } from './obstacles.ts';
import type { Problem } from './problem.ts';
import { turnRadiusOf } from './rectangle.ts';
import { PLANNING } from './thresholds.ts';

const { horizonS, stepS, gapRadii, commitS, yieldS } = PLANNING.movers;
const STEPS = Math.round(horizonS / stepS);

function pointAfter(points: Vec3[], drivenM: number): Vec3 {
  for (let leg = 1, leftM = drivenM; leg < points.length; leg++) {
    const lengthM = planarDistance(points[leg - 1], points[leg]);
    if (leftM < lengthM) return lerp(points[leg - 1], points[leg], leftM / lengthM);
    leftM -= lengthM;
  }
  return points.at(-1)!;
}

/**
 * The mover that the robot must wait for, if any. It may drive if some stop on the route can be reached without driving
 * at anyone, and is in the way of nobody who would otherwise have missed it.
 */
export function moverInTheWay({ start, body, obstacles }: Problem, points: Vec3[]): Mover | undefined {
  const reachM = body.rectangle ? turnRadiusOf(body.rectangle) : body.radiusM;
  const robotAt = Array.from({ length: STEPS + 2 }, (_, step) => pointAfter(points, body.speed * step * stepS));

  function conflicts({ centre, velocity, radiusM }: Mover, stopStep: number): boolean {
    const touchM = reachM + radiusM;
    const at = (step: number): Vec3 => plus(centre, velocity, step * stepS);
    for (let step = 1; step <= stopStep; step++) {
      const ahead = level(minus(robotAt[step], robotAt[step - 1]));
      const isAhead = dot(minus(at(step), robotAt[step]), ahead) > 0;
      const front = plus(robotAt[step], ahead, gapRadii.ahead * body.radiusM);
      if (isAhead && distanceToLeg(at(step), robotAt[step], front) < touchM + gapRadii.beside * body.radiusM)
        return true;
    }
    const lastStep = Math.round(yieldS / stepS);
    const meetsAtStop = stopStep < lastStep && distanceToLeg(robotAt[stopStep], at(stopStep), at(lastStep)) < touchM;
    return meetsAtStop && distanceToLeg(start, centre, at(STEPS)) >= touchM;
  }

  const firstStop = Math.round(commitS / stepS);
  const inTheWay = (stopStep: number): Mover | undefined => obstacles.movers.find((one) => conflicts(one, stopStep));
  for (let stopStep = firstStop; stopStep <= STEPS; stopStep++) if (!inTheWay(stopStep)) return undefined;
  return inTheWay(firstStop);
}

/** The passing cell that the robot must stop short of, if any. Noise beside a wall is no nearer than that wall. */
export function cellInTheWay(
  { start, startYawRad, body, obstacles, marginM }: Problem,
  points: Vec3[],
): Vec3 | undefined {
  const end = pointAfter(points, body.speed * commitS);
  const roomTo = (cells: readonly Vec3[]): number =>
    roomOnLeg({ points: cells, prisms: [] }, [start, end], startYawRad, body, true);
  const roomM = roomTo(obstacles.passing);
  const isTight = roomM < PLANNING.margin.keptShare * Math.min(marginM, Math.max(0, roomTo(obstacles.points)));
  return isTight ? minBy(obstacles.passing, (cell) => roomTo([cell])) : undefined;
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
  const spot = plus(
    start,
    left,
    sign * Math.max(minStepM, (1 + PLANNING.margin.radii) * body.radiusM + radiusM - sign * leftM),
  );
  return roomOnLeg(obstacles, [start, spot], startYawRad, body, true) >= minRoomM ? spot : undefined;
}
