// A mobile robot drives on the floor, and is sent no farther than that floor is known.
import { fault, isFault, type Fault } from '../../contracts/index.ts';
import { dot, footprint, lerp, level, minus, planarDistance, rotate, yawOf, yawPose } from '../../geometry/index.ts';
import { atHeight, plus, surfaceZ, UP } from '../../geometry/index.ts';
import type { Leg, Rigid, Vec3 } from '../../geometry/index.ts';
import { subjectOf, type Situation } from '../goals.ts';
import { gridPointsOf } from '../obstacles.ts';
import { planAround } from '../path.ts';
import type { Robot } from '../problem.ts';
import { roomToDrive } from '../rectangle.ts';
import { sightOfObstacle, sightOfTarget } from '../sight.ts';
import { PLANNING } from '../thresholds.ts';
import { spotsOf } from './goals.ts';
import { unseenWallsOf } from './hidden-walls.ts';
import { obstaclesOf } from './obstacles.ts';

const NO_GROUND = fault(
  'no_depth',
  'Nothing has been measured just ahead on the route, so it may not be safe; check the sensor, or find another way.',
);

/** How far towards `next` the robot may be sent: to ground that was seen, or that is too near for the sensor to see. */
function lastKnownGround(start: Vec3, next: Vec3, { world, options }: Situation): Vec3 | Fault {
  const { stepM, maxUnseenM, maxBlindM, minDropSteps } = PLANNING.ground;
  const steps = Math.ceil(planarDistance(start, next) / stepM);
  const hasBlindArea = world.observation.blindRadiusM !== undefined;
  const nearM = Math.max(world.blindRadiusM + 2 * stepM, 2 * options.goal.tolerance);
  const blindM = hasBlindArea ? Math.min(maxBlindM, nearM) : 0;
  let known = start;
  for (let step = 1, missing = 0; step <= steps; step++) {
    const point = step === steps ? next : lerp(start, next, step / steps);
    const ground = world.groundAt(point);
    const awayM = planarDistance(start, point);
    missing = ground === 'missing' ? missing + 1 : 0;
    if (missing >= minDropSteps || (missing > 0 && step === steps))
      return fault('blocked', `The ground drops away ${awayM.toFixed(1)} m along the route; find another way.`);
    if (ground === 'seen' || (ground !== 'blank' && awayM <= blindM)) known = point;
    else if (planarDistance(known, point) > maxUnseenM) break;
  }
  if (steps === 0 || planarDistance(known, next) < options.goal.tolerance) return next;
  return planarDistance(start, known) > options.goal.tolerance ? known : NO_GROUND;
}

function faces({ fixedFromBase }: Situation, point: Vec3): boolean {
  const ahead = level(rotate(fixedFromBase, [1, 0, 0]));
  return dot(ahead, level(minus(point, fixedFromBase.translation))) > Math.cos(PLANNING.facingRad);
}

function headingAt(end: Vec3, start: Vec3, situation: Situation): Vec3 {
  const { obstacle, destination, lookAt } = situation;
  if (destination) return rotate(destination, [1, 0, 0]);
  const faced = subjectOf(situation) ?? lookAt;
  return faced ? minus(faced, end) : minus(end, obstacle?.box.centre ?? start);
}

/** On a slope the floor goes on in the plane of the base. A base that leans over a level floor does not. */
function baseZAt(point: Vec3, { fixedFromBase, world: { support } }: Situation): number {
  const baseUp = rotate(fixedFromBase, UP);
  const isOnSlope = dot(support.normal, baseUp) > support.normal[2];
  const plane = { normal: baseUp, offset: dot(baseUp, fixedFromBase.translation) };
  return isOnSlope ? surfaceZ(plane, point) : fixedFromBase.translation[2];
}

/** Whether a robot that stands at a place can turn from one heading to another. */
export function canTurn(
  at: Vec3,
  from: Vec3,
  to: Vec3,
  { world, options }: Pick<Situation, 'world' | 'options'>,
): boolean {
  const { rectangle } = options.robot;
  const leg: Leg = [at, plus(at, level(to), 1e-3)];
  return !rectangle || roomToDrive(gridPointsOf({ world, options }), leg, yawOf(from), rectangle, true) > 0;
}

function posesOf([start, ...points]: Vec3[], situation: Situation): Rigid[] | Fault {
  const next = lastKnownGround(start, points[0], situation);
  // A sensor that does not look all round may see the way once the robot faces it.
  const mustTurn = next === NO_GROUND && !faces(situation, points[0]);
  if (mustTurn) points.unshift(start);
  else if (isFault(next)) return next;
  else if (next !== points[0]) points.unshift(next);
  const end = points.at(-1)!;
  const arriving = minus(end, points.at(-2) ?? start);
  const wanted = headingAt(end, start, situation);
  const atEnd = canTurn(end, arriving, wanted, situation) ? wanted : arriving;
  return points.map((point, i) => {
    const onwards = i + 1 < points.length ? minus(points[i + 1], point) : atEnd;
    return yawPose(atHeight(point, baseZAt(point, situation)), yawOf(onwards));
  });
}

export const mobile: Robot = {
  canGoOver: false,
  knowsWhereItIs: () => true,
  bodyOf: ({ options: { robot } }) => ({
    radiusM: robot.radius,
    halfHeightM: Infinity,
    speed: robot.speed,
    rectangle: robot.rectangle,
  }),
  spotsOf,
  obstaclesOf,
  floorOf: (situation) => ({ ground: situation.world.ground, unseenWalls: unseenWallsOf(situation) }),
  sightOf(situation, obstacles, body, { side }) {
    const { obstacle, spec } = situation;
    if (obstacle && (spec.end === 'side' || spec.end === 'past-obstacle'))
      return sightOfObstacle(obstacle, situation, body);
    if (!obstacle || !side) return sightOfTarget(situation, obstacles, body);
    // An obstacle that must be passed hides the target too, however low it is.
    const passed = { id: obstacle.id, outline: footprint(obstacle.box), bottom: -Infinity, top: Infinity };
    return sightOfTarget(situation, { ...obstacles, prisms: [...obstacles.prisms, passed] }, body);
  },
  plan: planAround,
  posesOf,
};
