// The geometry of Nav2's plan. However long or dense the plan is, only a bounded stretch of it is searched.
import { distanceToLeg, dot, heading, leftOf, minus, planarDistance, plus } from '../../core/geometry/index.ts';
import type { Box, Vec3 } from '../../core/geometry/index.ts';

const PLAN = {
  spacingM: 0.1,
  /** At least 40 m, at that spacing. */
  stretchPoints: 400,
  /** A plan that leaves the straight line by more than this is turning a corner, not passing a thing. */
  maxBendM: 1.5,
  /** So many points at the end are tried for one that has room. */
  backOffPoints: 20,
};

/** Keeps both ends. */
export function thinned(points: Vec3[]): Vec3[] {
  const kept = [points[0]];
  for (const point of points.slice(1, -1)) if (planarDistance(point, kept.at(-1)!) >= PLAN.spacingM) kept.push(point);
  return [...kept, points.at(-1)!];
}

function indexOfNearest(points: Vec3[], to: Vec3): number {
  let nearest = { index: 0, rangeM: Infinity };
  for (let index = 0; index < points.length; index++) {
    const rangeM = planarDistance(points[index], to);
    if (rangeM < nearest.rangeM) nearest = { index, rangeM };
  }
  return nearest.index;
}

/** The next points of a thinned plan, from the one nearest to the robot. */
export function stretchAhead(points: Vec3[], robot: Vec3): Vec3[] {
  const first = indexOfNearest(points, robot);
  return points.slice(first, first + PLAN.stretchPoints);
}

/**
 * The farthest point that is within range, and to which the plan is roughly straight. Unless the plan ends there, it is
 * one that has room: Nav2 plans through whatever is beyond the range of its own sensors.
 */
export function pointAhead(ahead: Vec3[], robot: Vec3, maxRangeM: number, hasRoom: (point: Vec3) => boolean): Vec3 {
  const isTooFar = (end: Vec3, index: number): boolean =>
    planarDistance(end, robot) > maxRangeM ||
    ahead.slice(0, index).some((point) => distanceToLeg(point, robot, end) > PLAN.maxBendM);
  const beyond = ahead.findIndex((point, index) => index > 0 && isTooFar(point, index));
  if (beyond < 0) return ahead.at(-1)!;
  return ahead.slice(0, beyond).slice(-PLAN.backOffPoints).findLast(hasRoom) ?? ahead[beyond - 1];
}

/** The end of a wall that is at the obstacle. */
export const footOf = ({ centre, size, yawRad }: Box): Vec3 => plus(centre, heading(yawRad), -size[0] / 2);

/** Shortens a wall that the plan crosses again after it has passed the obstacle, such as in the next aisle. */
export function shortOfLaterLegs(wall: Box, ahead: Vec3[]): Box {
  const foot = footOf(wall);
  const outwards = heading(wall.yawRad);
  const marginM = wall.size[1];
  const places = ahead.map((point) => ({
    outM: dot(minus(point, foot), outwards),
    acrossM: dot(minus(point, foot), leftOf(outwards)),
  }));
  const crossesAt = (index: number): boolean =>
    index > 0 && places[index - 1].acrossM < 0 !== places[index].acrossM < 0;
  const firstCrossing = places.findIndex((_, index) => crossesAt(index));
  const passing = Math.max(firstCrossing, indexOfNearest(ahead, foot));
  const past = places.findIndex(({ acrossM }, index) => index >= passing && Math.abs(acrossM) > marginM);
  const later = places.filter(({ outM }, index) => past >= 0 && index > past && outM > marginM && crossesAt(index));
  const lengthM = Math.min(wall.size[0], ...later.map(({ outM }) => outM - marginM));
  return { ...wall, centre: plus(foot, outwards, lengthM / 2), size: [lengthM, wall.size[1], wall.size[2]] };
}
