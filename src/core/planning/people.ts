// Which things may be people, and which of those the robot passes on a side.
import {
  distanceToPolygon,
  dot,
  footprint,
  level,
  minus,
  planarDistance,
  spanOf,
  type Vec3,
} from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { isWalking, type Track } from '../tracking/index.ts';
import type { Situation } from './goals.ts';
import { PLANNING } from './thresholds.ts';

const { crowd, oncomingRad } = PLANNING.movers;

function holdsAny(cells: readonly Vec3[], { box, errorM }: Track): boolean {
  const outline = footprint(box);
  const isNear = (cell: Vec3): boolean => planarDistance(cell, box.centre) < spanOf(box) + errorM;
  return cells.some((cell) => isNear(cell) && distanceToPolygon(cell, outline) < errorM);
}

/** People are about, and the grid holds nothing of it any more. */
export const hasWalkedOff = (track: Track, world: WorldModel): boolean =>
  world.amongPeople.length > 0 && !track.sensed && !holdsAny(world.occupied, track);

export const mayBePerson = (track: Track, world: WorldModel): boolean =>
  holdsAny(world.amongPeople, track) || hasWalkedOff(track, world);

/** A step aside for one walker would lead into another's way. */
function isInCrowd({ world, fixedFromBase }: Situation): boolean {
  const isNear = ({ box }: Track): boolean => planarDistance(box.centre, fixedFromBase.translation) < crowd.nearM;
  return world.tracks.filter((track) => isWalking(track) && isNear(track)).length >= crowd.minWalkers;
}

/** Whether a thing that the task does not name is passed on a side. Other walkers are let by, or followed. */
export function hasSide(track: Track, end: Vec3, situation: Situation): boolean {
  if (!isWalking(track)) return !hasWalkedOff(track, situation.world);
  const back = level(minus(situation.fixedFromBase.translation, end));
  return dot(level(track.velocity), back) > Math.cos(oncomingRad) && !isInCrowd(situation);
}
