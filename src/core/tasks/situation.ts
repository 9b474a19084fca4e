// Reads the positions of a task's things from the world model.
import type { Role } from '../contracts/index.ts';
import { distanceToLeg, middleOf, planarDistance, pointAlong } from '../geometry/index.ts';
import type { StandingRule } from '../language/index.ts';
import { endOf, hasSide, predictionTime, type Placed, type Situation } from '../planning/index.ts';
import { boxAt, errorAt, isMoving, type Track } from '../tracking/index.ts';
import { ROLES } from './task-spec.ts';
import { bearingOf, trackOf, type Things } from './thing.ts';
import { TASKS } from './thresholds.ts';

export const placed = (track: Track, { stampNs }: { stampNs: bigint }): Placed => ({
  id: track.id,
  box: boxAt(track, predictionTime(track, stampNs)),
  errorM: errorAt(track, stampNs),
  isEnclosed: track.isCarved,
  isMoving: isMoving(track),
  cells: track.cells,
  wallNormal: track.wallNormal,
  isRangeEstimated: track.fix !== undefined,
  isPartlySensed: track.sensed === 'partly',
});

/** Fills in where the task's things are in `given.world`. While the target has no position, `end` is `past-obstacle`. */
export function situationOf(given: Situation, things: Things): Situation {
  const { spec, options, world, fixedFrom } = given;
  function placedAs(role: Role): Placed | undefined {
    const track = trackOf(things.get(role), world);
    return track && placed(track, given);
  }
  const target = placedAs('target');
  const tool = options.robot.kind === 'arm' ? fixedFrom.get(options.frames.tool)?.translation : undefined;
  const situation = { ...given, target, obstacle: placedAs('obstacle'), avoid: placedAs('avoid'), tool };
  const bearing = bearingOf(things.get('target'));
  const lookAt = bearing?.box && pointAlong(bearing.seenIn.frame, middleOf(bearing.box), options.depth.max_range);
  if (!lookAt && (spec.end !== 'target' || target)) return situation;
  // A goal beside the target needs its range. Until it has one, the robot passes the obstacle and faces the target.
  return { ...situation, spec: { ...spec, end: 'past-obstacle' }, lookAt };
}

/** Whether the things of a task are no longer where an earlier frame showed them. */
export function hasMoved(then: Situation, now: Situation): boolean {
  return ROLES.some((role) => {
    const was = then[role];
    const is = now[role];
    if (!was || !is) return was !== is;
    return planarDistance(was.box.centre, is.box.centre) > TASKS.movedErrors * (was.errorM + is.errorM);
  });
}

/** A passer-by who was in the way has no side any more, once they have walked off it or out of sight. */
export function hasLeftTheWay(situation: Situation, rules: StandingRule[], isLost: boolean): boolean {
  const { obstacle, target, fixedFromBase, world } = situation;
  const end = endOf(situation);
  if (!obstacle || !end) return false;
  // A target that has been moved is an unnamed thing until its name is found again.
  if (obstacle.id === target?.id) return true;
  const track = world.tracks.find(({ id }) => id === obstacle.id);
  if (track && !hasSide(track, end, rules, situation)) return true;
  if (!obstacle.isMoving && !(isLost && world.amongPeople.length > 0)) return false;
  return isLost || distanceToLeg(obstacle.box.centre, fixedFromBase.translation, end) > TASKS.inTheWay.leftM;
}
