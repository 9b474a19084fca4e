// Reads one moment of a task out of the memory.
import { fault, type Fault } from '../contracts/fault.ts';
import type { Role } from '../contracts/messages.ts';
import { planarDistance } from '../geometry/planar.ts';
import { compose, distance, IDENTITY, invert, type Rigid } from '../geometry/rigid.ts';
import { remembered, worthMentioning, type Remembered } from '../prompts/memory-block.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { SideQuery } from '../prompts/side-question.ts';
import type { WorldModel } from '../tracking/tracker.ts';
import { boxAt, errorAt, type Track } from '../tracking/track.ts';
import type { Cast } from './role-binder.ts';
import { problemOf } from '../planning/path.ts';
import type { Situation } from '../planning/goals.ts';
import { roomTo } from '../planning/obstacles.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import { lineTo, type Placed } from '../planning/sides.ts';
import type { TaskSpec } from './task-spec.ts';

/** Held in the map, where it follows corrections to the robot's localisation, or else in the fixed frame. */
export interface Destination {
  inMap?: Rigid;
  inFixed: Rigid;
}

/** Resolved once: a destination given in the base frame must not travel with the robot. */
export function pinDestination(
  { frame, pose }: NonNullable<TaskSpec['destination']>,
  where: RobotState,
  { frames }: EngineOptions,
): Destination | Fault {
  const fixedFromFrame =
    frame === frames.base ? where.fixedFromBase : frame === frames.fixed ? IDENTITY : where.fixedFrom.get(frame);
  if (!fixedFromFrame)
    return fault(
      'no_transform',
      `The destination's frame "${frame}" is not connected to ${frames.fixed} in TF; correct it, or publish it.`,
    );
  const inFixed = compose(fixedFromFrame, pose);
  const fixedFromMap = where.fixedFrom.get(frames.map);
  return {
    inFixed,
    inMap: fixedFromMap && frame !== frames.fixed ? compose(invert(fixedFromMap), inFixed) : undefined,
  };
}

const placed = (track: Track, stampNs: bigint): Placed => ({
  id: track.id,
  box: boxAt(track, stampNs),
  errorM: errorAt(track, stampNs),
  isEnclosed: track.isCarved,
  wallNormal: track.wallNormal,
  byFloor: track.placedBy === 'floor',
});

export function situationOf(
  order: TaskSpec,
  options: EngineOptions,
  scene: WorldModel,
  where: RobotState,
  cast: Cast,
  destination?: Destination,
): Situation {
  const { stampNs, fixedFromBase, fixedFrom } = where;
  const inRole = (role: Role): Placed | undefined =>
    scene.tracks.filter(({ id }) => id === cast.get(role)).map((track) => placed(track, stampNs))[0];
  const fixedFromMap = fixedFrom.get(options.frames.map);
  return {
    order,
    options,
    scene,
    stampNs,
    fixedFromBase,
    tool: options.robot.kind === 'arm' ? fixedFrom.get(options.frames.tool)?.translation : undefined,
    target: inRole('target'),
    obstacle: inRole('obstacle'),
    avoid: inRole('avoid'),
    destination: destination?.inMap && fixedFromMap ? compose(fixedFromMap, destination.inMap) : destination?.inFixed,
  };
}

/** Whether the things of a task are no longer where an earlier frame showed them. */
export function hasMoved(then: Situation, now: Situation): boolean {
  return (['target', 'obstacle', 'avoid'] as const).some((role) => {
    const [was, is] = [then[role], now[role]];
    return was && is ? planarDistance(was.box.centre, is.box.centre) > 2 * (was.errorM + is.errorM) : was !== is;
  });
}

/** The nearest thing in the straight way to the target. */
export function blockerOf(situation: Situation): Placed | undefined {
  const line = lineTo(situation.target!.box, situation.fixedFromBase);
  const { start, goals, hazards, body } = problemOf(situation, { line, direction: line });
  const [nearest] = hazards
    .filter(
      (hazard) =>
        hazard.id !== undefined &&
        hazard.id !== situation.target!.id &&
        roomTo(hazard, start, goals[0].position, body) < 0,
    )
    .sort((a, b) => distance(a.centre, start) - distance(b.centre, start));
  const track = nearest && situation.scene.tracks.find(({ id }) => id === nearest.id);
  return track && placed(track, situation.stampNs);
}

/** The things of a side question, and the others that deserve a line in its memory block: those named or moving. */
export function rememberedFor(
  order: TaskSpec,
  cast: Cast,
  scene: WorldModel,
  names: LabelStore,
): Pick<SideQuery, 'obstacle' | 'obstacleAt' | 'about' | 'others'> {
  const trackIn = (role: Role): Track | undefined => scene.tracks.find(({ id }) => id === cast.get(role));
  // A track may have several names; the task's own is the one to ask with.
  function inRole(role: Role): Remembered {
    const reference = order.things.get(role);
    return typeof reference === 'string'
      ? { name: reference, track: trackIn(role) }
      : remembered(trackIn(role)!, names);
  }
  return {
    obstacle: inRole('obstacle'),
    obstacleAt: trackIn('obstacle')!.box.centre,
    about: order.things.has('target') ? inRole('target') : { hint: order.hint },
    others: worthMentioning(scene, names).filter(({ track }) => ![...cast.values()].includes(track!.id)),
  };
}
