// Turns a path into the poses that are sent to the robot's planner.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import { planarDistance } from '../geometry/planar.ts';
import { angleBetween, dot, IDENTITY, lerp, level, minus, rotate, unit } from '../geometry/rigid.ts';
import { poseWithAxes, yawOf, yawPose, type Rigid, type Vec3 } from '../geometry/rigid.ts';
import { endsBesideObstacle, type Situation } from './goals.ts';
import { clearanceOf } from './obstacles.ts';
import type { Path } from './path.ts';
import type { Problem } from './problem.ts';
import { PLANNING } from './thresholds.ts';

/** In the fixed frame. */
export interface Poses {
  waypoints: Rigid[];
  goal: Rigid;
  clearanceM: number;
}

const NO_GROUND = fault(
  'no_depth',
  'Nothing has been measured just ahead on the route, so it may not be safe; check the sensor, or find another way.',
);
const DOWN: Vec3 = [0, 0, -1];

/** How far towards `next` the robot may be sent: to ground that was seen, or that is too near for the camera to see. */
function lastKnownGround(start: Vec3, next: Vec3, { world, options }: Situation): Vec3 | Fault {
  const { stepM, maxUnseenM, maxBlindM, minDropSteps } = PLANNING.ground;
  const steps = Math.ceil(planarDistance(start, next) / stepM);
  const cameraBlindM = Math.min(maxBlindM, Math.max(world.blindRadiusM + 2 * stepM, 2 * options.goal.tolerance));
  // A lidar has no such blind area: what it does not see from here, it will not see from nearer.
  const blindM = world.sweep ? 0 : cameraBlindM;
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

export function posesOf(path: Path, problem: Problem, situation: Situation): Poses | Fault {
  const { spec, options, target, obstacle, destination, lookAt } = situation;
  const end = problem.goals[path.goalIndex].position;
  const points = [...path.waypoints, end];
  const clearanceM = clearanceOf([problem.start, ...points], problem.obstacles, problem.body);
  const subject = (endsBesideObstacle(spec) ? obstacle : target)?.box.centre;

  if (options.robot.kind === 'arm') {
    const isFromAbove = spec.end === 'placement' || !subject || planarDistance(subject, end) < 1e-3;
    const outwards = level(minus(end, situation.fixedFromBase.translation));
    // A destination with no orientation of its own would point the tool at the ceiling.
    const turned = spec.destination && angleBetween(spec.destination.pose, IDENTITY) > 1e-6 ? destination : undefined;
    const { rotation } =
      turned ?? (isFromAbove ? poseWithAxes(end, outwards, DOWN) : poseWithAxes(end, DOWN, unit(minus(subject, end))));
    const poseAt = (translation: Vec3): Rigid => ({ translation, rotation });
    return { waypoints: path.waypoints.map(poseAt), goal: poseAt(end), clearanceM };
  }

  const next = lastKnownGround(problem.start, points[0], situation);
  // A lidar that does not look all round may see the way once the robot faces it.
  const mustTurn = next === NO_GROUND && situation.world.sweep && !faces(situation, points[0]);
  if (mustTurn) points.unshift(problem.start);
  else if (isFault(next)) return next;
  else if (next !== points[0]) points.unshift(next);
  const faced = subject ?? lookAt;
  const onwards = faced ? minus(faced, end) : minus(end, obstacle?.box.centre ?? problem.start);
  const facing = destination ? rotate(destination, [1, 0, 0]) : onwards;
  const waypoints = points.slice(0, -1).map((waypoint, i) => yawPose(waypoint, yawOf(minus(points[i + 1], waypoint))));
  return { waypoints, goal: yawPose(end, yawOf(facing)), clearanceM };
}
