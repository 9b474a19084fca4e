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
import type { StandingRule } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { isWalking, TRACKING, type Track } from '../tracking/index.ts';
import type { Situation } from './goals.ts';
import { PLANNING } from './thresholds.ts';

const { crowd, oncomingRad } = PLANNING.movers;

function holdsAny(cells: readonly Vec3[], { box, errorM }: Track): boolean {
  const outline = footprint(box);
  const isNear = (cell: Vec3): boolean => planarDistance(cell, box.centre) < spanOf(box) + errorM;
  return cells.some((cell) => isNear(cell) && distanceToPolygon(cell, outline) < errorM);
}

/** People are about, and the grid holds nothing of it any more. */
const hasWalkedOff = (track: Track, world: WorldModel): boolean =>
  world.amongPeople.length > 0 && !track.sensed && !holdsAny(world.occupied, track);

export const mayBePerson = (track: Track, world: WorldModel): boolean =>
  holdsAny(world.amongPeople, track) || hasWalkedOff(track, world);

/** A person who is at the edge of the view, or in the box of a room's corner, would be taken for a thing of another kind. */
export const isKnownBy = ({ box, isConfirmed, isCutAtSide }: Track, cell: Vec3, world: WorldModel): boolean =>
  !world.amongPeople.includes(cell) || (isConfirmed && !isCutAtSide && spanOf(box) <= TRACKING.walking.maxSpanM);

function isInCrowd({ world, fixedFromBase }: Situation): boolean {
  const isNear = ({ box }: Track): boolean => planarDistance(box.centre, fixedFromBase.translation) < crowd.nearM;
  return world.tracks.filter((track) => isWalking(track) && isNear(track)).length >= crowd.minWalkers;
}

/**
 * Whether a thing that the task does not name is passed on a side. A walker who is not oncoming is let by, or followed.
 * In a crowd, a step aside for one person leads into another's way, so only a strict rule asks for it.
 */
export function hasSide(track: Track, end: Vec3, rules: StandingRule[], situation: Situation): boolean {
  const { world, fixedFromBase, options } = situation;
  if (options.robot.kind !== 'mobile') return true;
  const isOneOfCrowd = isInCrowd(situation) && (isWalking(track) || mayBePerson(track, world));
  if (isOneOfCrowd && !rules.some(({ isStrict }) => isStrict)) return false;
  if (!isWalking(track)) return !hasWalkedOff(track, world);
  return dot(level(track.velocity), level(minus(fixedFromBase.translation, end))) > Math.cos(oncomingRad);
}
