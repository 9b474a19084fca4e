// Turns a path into the poses that a planner is given.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import { planarDistance } from '../geometry/planar.ts';
import {
  angleBetween,
  IDENTITY,
  lerp,
  level,
  minus,
  poseWithAxes,
  rotate,
  unit,
  yawOf,
  yawPose,
  type Rigid,
  type Vec3,
} from '../geometry/rigid.ts';
import type { Path } from './path.ts';
import { endsBesideObstacle, type Situation } from './goals.ts';
import { clearanceOf } from './obstacles.ts';
import type { Problem } from './corner-search.ts';

/** In the fixed frame. */
export interface Poses {
  vias: Rigid[];
  goal: Rigid;
  clearanceM: number;
}

const STEP_M = 0.1;
/** A shadow or a patch without depth that is wider than this could hide something. */
const MAX_UNSEEN_M = 0.5;
const DOWN: Vec3 = [0, 0, -1];

/** How far towards `next` the robot may be sent: to ground that has been seen, or within the blind patch at its feet. */
function lastKnownGround(start: Vec3, next: Vec3, { world, options }: Situation): Vec3 | Fault {
  const lengthM = planarDistance(start, next);
  const steps = Math.ceil(lengthM / STEP_M);
  const blindM = Math.min(2, Math.max(world.blindRadiusM + 2 * STEP_M, 2 * options.goal.tolerance));
  let known = start;
  for (let step = 1, missing = 0; step <= steps; step++) {
    const point = step === steps ? next : lerp(start, next, step / steps);
    const ground = world.groundAt(point);
    missing = ground === 'missing' ? missing + 1 : 0;
    if (missing >= 3 || (missing > 0 && step === steps))
      return fault(
        'blocked',
        `The ground drops away ${planarDistance(start, point).toFixed(1)} m along the route; find another constraint.`,
      );
    if (ground === 'seen' || (ground !== 'blank' && planarDistance(start, point) <= blindM)) known = point;
    else if (planarDistance(known, point) > MAX_UNSEEN_M) break;
  }
  if (steps === 0 || planarDistance(known, next) < options.goal.tolerance) return next;
  return planarDistance(start, known) > options.goal.tolerance
    ? known
    : fault(
        'no_depth',
        'The ground just ahead gives no depth, so it is not known to be there; check the sensor, or find another constraint.',
      );
}

export function posesOf(path: Path, problem: Problem, situation: Situation): Poses | Fault {
  const { spec, options, target, obstacle, destination, lookAt } = situation;
  const end = problem.goals[path.goalIndex].position;
  const points = [...path.vias, end];
  const clearanceM = clearanceOf([problem.start, ...points], problem.obstacles, problem.body);
  const subject = (endsBesideObstacle(spec) ? obstacle : target)?.box.centre;

  if (options.robot.kind === 'arm') {
    const fromAbove = spec.end === 'placement' || !subject || planarDistance(subject, end) < 1e-3;
    const outwards = level(minus(end, situation.fixedFromBase.translation));
    // A destination with no orientation of its own would point the tool at the ceiling.
    const turned = spec.destination && angleBetween(spec.destination.pose, IDENTITY) > 1e-6 ? destination : undefined;
    const { rotation } =
      turned ?? (fromAbove ? poseWithAxes(end, outwards, DOWN) : poseWithAxes(end, DOWN, unit(minus(subject, end))));
    return {
      vias: path.vias.map((translation) => ({ translation, rotation })),
      goal: { translation: end, rotation },
      clearanceM,
    };
  }

  const next = lastKnownGround(problem.start, points[0], situation);
  if (isFault(next)) return next;
  if (next !== points[0]) points.unshift(next);
  const faced = subject ?? lookAt;
  const onwards = faced ? minus(faced, end) : minus(end, obstacle!.box.centre);
  const facing = destination ? rotate(destination, [1, 0, 0]) : onwards;
  return {
    vias: points.slice(0, -1).map((via, i) => yawPose(via, yawOf(minus(points[i + 1], via)))),
    goal: yawPose(end, yawOf(facing)),
    clearanceM,
  };
}
