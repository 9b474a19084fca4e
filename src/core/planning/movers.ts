// A route goes round what stands. This decides when to drive it, among people and other things that pass.
import { distanceToLeg, distanceToPolygon, dot, leftOf, lerp, level, minus } from '../geometry/index.ts';
import { planarDistance, plus, type Vec3 } from '../geometry/index.ts';
import { roomOnLeg, type Mover } from './obstacles.ts';
import type { Problem } from './problem.ts';
import { turnRadiusOf } from './rectangle.ts';
import { PLANNING } from './thresholds.ts';

const { horizonS, stepS, gapRadii, commitS, yieldS, noiseM } = PLANNING.movers;
const stepsIn = (seconds: number): number => Math.round(seconds / stepS);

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
  const robotAt = Array.from({ length: stepsIn(yieldS) + 1 }, (_, step) =>
    pointAfter(points, body.speed * step * stepS),
  );

  const placeOf = ({ centre, velocity }: Mover, step: number): Vec3 => plus(centre, velocity, step * stepS);

  function drivesAt(mover: Mover, stopStep: number): boolean {
    return robotAt.slice(1, stopStep + 1).some((robot, before) => {
      const there = placeOf(mover, before + 1);
      const ahead = level(minus(robot, robotAt[before]));
      const roomM =
        distanceToLeg(there, robot, plus(robot, ahead, gapRadii.ahead * body.radiusM)) - reachM - mover.radiusM;
      return dot(minus(there, robot), ahead) > 0 && roomM < gapRadii.beside * body.radiusM;
    });
  }

  function cutsOff(mover: Mover, stopStep: number): boolean {
    const walksInto = (robot: Vec3, from: number, to: number): boolean =>
      from < to && distanceToLeg(robot, placeOf(mover, from), placeOf(mover, to)) < reachM + mover.radiusM;
    return walksInto(robotAt[stopStep], stopStep, stepsIn(yieldS)) && !walksInto(start, 0, stepsIn(horizonS));
  }

  const inTheWay = (stopStep: number): Mover | undefined =>
    obstacles.movers.find((mover) => drivesAt(mover, stopStep) || cutsOff(mover, stopStep));
  const stops = [...robotAt.keys()].slice(stepsIn(commitS));
  return stops.every(inTheWay) ? inTheWay(stops[0]) : undefined;
}

/**
 * The passing cell that the robot must stop short of, if any. One that no track accounts for may go any way, so it gets
 * more room, unless it is only noise beside something that stands.
 */
export function cellInTheWay({ start, startYawRad, body, obstacles }: Problem, points: Vec3[]): Vec3 | undefined {
  const [end, farEnd] = [commitS, yieldS].map((seconds) => pointAfter(points, body.speed * seconds));
  const isTracked = (cell: Vec3): boolean =>
    obstacles.movers.some(({ centre, radiusM }) => planarDistance(cell, centre) < radiusM + noiseM) ||
    obstacles.prisms.some(({ outline }) => distanceToPolygon(cell, outline) < noiseM);
  const isNoise = (cell: Vec3): boolean => obstacles.points.some((point) => planarDistance(point, cell) < noiseM);
  return obstacles.passing.find((cell) => {
    const radiiTo = (to: Vec3): number =>
      roomOnLeg({ points: [cell], prisms: [] }, [start, to], startYawRad, body, true) / body.radiusM;
    const roomRadii = radiiTo(end);
    // A track's velocity lags behind someone who turns towards the robot.
    const isAhead = roomRadii < gapRadii.beside || radiiTo(farEnd) < 0;
    if (!isAhead && roomRadii >= gapRadii.untracked) return false;
    return roomRadii < 0 || (!isNoise(cell) && (isAhead || !isTracked(cell)));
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
  const spot = plus(
    start,
    left,
    sign * Math.max(minStepM, (1 + PLANNING.margin.radii) * body.radiusM + radiusM - sign * leftM),
  );
  return roomOnLeg(obstacles, [start, spot], startYawRad, body, true) >= minRoomM ? spot : undefined;
}
