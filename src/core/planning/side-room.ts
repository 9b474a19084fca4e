// Which side has room, for tasks that leave the side to geometry.
import type { PassingSide } from '../contracts/index.ts';
import { distanceToLeg, distanceToPolygon, dot, footprint, lerp, level, minus } from '../geometry/index.ts';
import { planarDistance, plus, spanOf } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import type { StandingRule } from '../language/index.ts';
import { boxAt, isWalking, type Track } from '../tracking/index.ts';
import { endOf, type Situation } from './goals.ts';
import { clearanceOf, pointsAround } from './obstacles.ts';
import { lengthOf, pointsOf } from './path.ts';
import { hasSide, isKnownBy } from './people.ts';
import { planPath, problemOf, robotOf } from './plan.ts';
import { keepTo, type PassingAxis } from './sides.ts';
import { PLANNING } from './thresholds.ts';

const PASSING_SIDES = ['left', 'right'] as const;

export const openSides = (situation: Situation, axis: PassingAxis): PassingSide[] =>
  PASSING_SIDES.filter((side) => planPath(situation, keepTo(side, axis)));

/** The side with more room, or with the shorter path if both have enough. */
export function roomierSide(situation: Situation, axis: PassingAxis, ifEqual: PassingSide = 'left'): PassingSide {
  const { weight, enoughRadii, tieRadii, ownRadii } = PLANNING.room;
  const { radius } = situation.options.robot;
  const { id, box } = situation.obstacle!;
  const outline = footprint(box);
  const [left, right] = PASSING_SIDES.map((side) => {
    const constraint = keepTo(side, axis);
    const problem = problemOf(situation, constraint);
    const path = planPath(situation, constraint, undefined, problem);
    if (!path) return -Infinity;
    const { obstacles, body } = problem;
    // Room is measured beside the obstacle, since the two ends are the same for both sides.
    const route = pointsOf(path, problem);
    const pastM = route.map((point) => dot(minus(point, box.centre), axis));
    const leg = pastM.findIndex((metres, i) => i > 0 && metres > 0 && pastM[i - 1] <= 0);
    const abreast =
      leg > 0 ? lerp(route[leg - 1], route[leg], pastM[leg - 1] / (pastM[leg - 1] - pastM[leg])) : route[1];
    const beside = [abreast, abreast];
    const points = obstacles.points.filter((point) => distanceToPolygon(point, outline) > ownRadii * radius);
    const roomM = clearanceOf(beside, { points, prisms: obstacles.prisms.filter((prism) => prism.id !== id) }, body);
    const enoughM = enoughRadii * body.radiusM;
    return weight * (roomM < enoughM ? roomM : enoughM) - lengthOf(path, problem);
  });
  return Math.abs(left - right) > tieRadii * radius ? (left > right ? 'left' : 'right') : ifEqual;
}

/**
 * The id of the nearest track on the straight way to the target or the destination. With `rules`, that includes a
 * thing that the robot would only brush past, and one that walks towards it.
 */
export function firstInTheWay(situation: Situation, rules: StandingRule[]): number | undefined {
  const hasRules = rules.length > 0;
  const { target, tool, fixedFromBase, world, stampNs, options } = situation;
  const { radius } = options.robot;
  const start = tool ?? fixedFromBase.translation;
  const aim = endOf(situation)!;
  const shortM = target ? planarDistance(start, aim) - distanceToPolygon(start, footprint(target.box)) + radius : 0;
  if (planarDistance(start, aim) <= shortM) return undefined;
  const end = plus(aim, level(minus(start, aim)), shortM);
  const along = level(minus(end, start));
  const halfWidthM = radius * (hasRules ? 1 + PLANNING.margin.radii : 1);
  const robot = robotOf(situation);
  const { points, prisms, movers } = robot.obstaclesOf(situation);
  const atHeight = prisms.filter(({ top }) => !robot.canGoOver || top + radius > Math.min(start[2], aim[2]));
  const mayPass = (track: Track): boolean => hasSide(track, aim, rules, situation);
  const walkers = movers
    .filter(({ id }) => hasRules && world.tracks.some((track) => track.id === id && isWalking(track) && mayPass(track)))
    .filter(({ centre, radiusM }) => distanceToLeg(centre, start, end) < halfWidthM + radiusM);
  const onTheWay = [...points, ...atHeight.flatMap(({ outline }) => pointsAround(outline, radius / 2))]
    .filter((point) => distanceToLeg(point, start, end) < halfWidthM)
    .filter((point) => !target || distanceToPolygon(point, footprint(target.box)) > PLANNING.room.ownRadii * radius);
  const ahead = [...onTheWay, ...walkers.map(({ centre }) => centre)]
    .filter((point) => dot(minus(point, start), along) > 0)
    .sort((a, b) => planarDistance(a, start) - planarDistance(b, start));
  const candidates = world.tracks
    .filter((track) => track.id !== target?.id && !world.observation.isOfArm(track.samples))
    .sort((a, b) => spanOf(a.box) - spanOf(b.box))
    .map((track) => ({ track, outline: footprint(boxAt(track, stampNs)) }));
  function idAt(point: Vec3): number | undefined {
    const { track } =
      candidates.find(({ outline }) => distanceToPolygon(point, outline) < PLANNING.room.ownRadii * radius) ?? {};
    return track && mayPass(track) && isKnownBy(track, point, world) ? track.id : undefined;
  }
  // A wall beside the way has no track, and must not hide the things beyond it.
  const nearest = ahead.find((point) => distanceToLeg(point, start, end) < radius || idAt(point) !== undefined);
  return nearest && idAt(nearest);
}
