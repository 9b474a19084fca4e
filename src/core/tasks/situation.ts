// Reads the positions of a task's things and destination out of the world model.
import { fault, type Fault } from '../contracts/fault.ts';
import type { Role } from '../contracts/messages.ts';
import { planarDistance } from '../geometry/planar.ts';
import { compose, IDENTITY, invert, plus, type Rigid } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import { middleOf, rayThrough } from '../perception/from-box.ts';
import type { GoalSpec, Situation } from '../planning/goals.ts';
import type { Placed } from '../planning/sides.ts';
import { boxAt, errorAt, type Track } from '../tracking/track.ts';
import type { Bindings } from './role-binder.ts';
import { TASKS } from './thresholds.ts';

/** `inMap` is used if TF has a map, so that the destination follows corrections to the robot's localisation. */
export interface PinnedDestination {
  inMap?: Rigid;
  inFixed: Rigid;
}

/** Done once, since a destination in the base frame must not move with the robot. */
export function pinDestination(
  { frame, pose }: NonNullable<GoalSpec['destination']>,
  robot: RobotState,
  { frames }: EngineOptions,
): PinnedDestination | Fault {
  const fixedFromFrame =
    frame === frames.base ? robot.fixedFromBase : frame === frames.fixed ? IDENTITY : robot.fixedFrom.get(frame);
  const unknown = `The destination's frame "${frame}" is not connected to ${frames.fixed} in TF; correct it, or publish it.`;
  if (!fixedFromFrame) return fault('no_transform', unknown);
  const inFixed = compose(fixedFromFrame, pose);
  const fixedFromMap = frame === frames.fixed ? undefined : robot.fixedFrom.get(frames.map);
  return { inFixed, inMap: fixedFromMap && compose(invert(fixedFromMap), inFixed) };
}

export const placed = (track: Track, { stampNs }: { stampNs: bigint }): Placed => ({
  id: track.id,
  box: boxAt(track, stampNs),
  errorM: errorAt(track, stampNs),
  isEnclosed: track.isCarved,
  wallNormal: track.wallNormal,
  isPlacedByFloor: track.placedBy === 'floor',
});

export function situationOf(
  spec: GoalSpec,
  { tracks, bearings }: Bindings,
  destination: PinnedDestination | undefined,
  { world, robot, options }: { world: WorldModel; robot: RobotState; options: EngineOptions },
): Situation {
  const { fixedFrom } = robot;
  const [target, obstacle, avoid] = (['target', 'obstacle', 'avoid'] as Role[]).map((role) => {
    const track = world.tracks.find(({ id }) => id === tracks.get(role));
    return track && placed(track, robot);
  });
  const fixedFromMap = fixedFrom.get(options.frames.map);
  const situation = {
    ...robot,
    spec,
    options,
    world,
    target,
    obstacle,
    avoid,
    tool: options.robot.kind === 'arm' ? fixedFrom.get(options.frames.tool)?.translation : undefined,
    destination: destination?.inMap && fixedFromMap ? compose(fixedFromMap, destination.inMap) : destination?.inFixed,
  };
  const bearing = bearings.get('target');
  if (!bearing?.box) return situation;
  // A goal beside the target needs its range. Until it has one, the robot passes the obstacle and faces the target.
  const { frame } = bearing.seenIn;
  const ray = rayThrough(frame, middleOf(bearing.box));
  const lookAt = plus(frame.fixedFromOptical.translation, ray, options.depth.max_range);
  return { ...situation, spec: { ...spec, end: 'past-obstacle' }, lookAt };
}

/** Whether the things of a task are no longer where an earlier frame showed them. */
export function hasMoved(then: Situation, now: Situation): boolean {
  return (['target', 'obstacle', 'avoid'] as const).some((role) => {
    const [was, is] = [then[role], now[role]];
    if (!was || !is) return was !== is;
    return planarDistance(was.box.centre, is.box.centre) > TASKS.movedErrors * (was.errorM + is.errorM);
  });
}
