// Chooses among the things that fit a name, by the place that the name gives.
import { dot, leftOf, length, level, minus, planarDistance, plus, reachAlong, rotate } from '../geometry/index.ts';
import { stands, yawOf, type Vec3 } from '../geometry/index.ts';
import type { PlacedName } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { uprightOfFrame } from '../perception/index.ts';
import { gapM, holds, isBetween, type Sited } from './relations.ts';
import { GROUNDING } from './thresholds.ts';
import { isInCorner, isOnWall, wallGapM } from './walls.ts';

const { minOffCentreRad, minOffCentreM, tieShare, maxWallGapM, maxAheadRad, across } = GROUNDING.places;

type Counted = Extract<PlacedName, { ordinal: number }>;
type Anchored = Extract<PlacedName, { anchor: string }>;

/** From where left and right are meant. */
export interface Viewpoint {
  at: Vec3;
  ahead: Vec3;
}

export function facedBy({ frame }: WorldModel, isCamera: boolean): Viewpoint {
  const { eye, ahead } = uprightOfFrame(frame);
  const { fixedFromBase } = frame;
  return isCamera
    ? { at: eye, ahead }
    : { at: fixedFromBase.translation, ahead: level(rotate(fixedFromBase, [1, 0, 0])) };
}

/** The robot looks towards the things, which its camera may see beside or behind it. */
export function viewpointOf(things: Sited[], world: WorldModel, isCamera: boolean): Viewpoint {
  const camera = facedBy(world, true);
  if (isCamera) return camera;
  const { ahead } = camera;
  const { at, ahead: forward } = facedBy(world, false);
  const towards = level(things.reduce<Vec3>((sum, { box }) => plus(sum, minus(box.centre, at)), [0, 0, 0]));
  return { at, ahead: dot(towards, forward) > 0.5 ? forward : dot(towards, ahead) > 0.5 ? ahead : towards };
}

/** The things whose score is least, within their errors. */
function least(things: Sited[], scoreM: (thing: Sited) => number): Sited[] {
  const best = things.reduce((a, b) => (scoreM(b) < scoreM(a) ? b : a), things[0]);
  return things.filter((thing) => scoreM(thing) - scoreM(best) <= tieShare * Math.min(thing.errorM, best.errorM));
}

/** In the viewpoint's own frame: x is ahead, and y to the left. */
export function seenFrom({ at, ahead }: Viewpoint, point: Vec3): Vec3 {
  const offset = minus(point, at);
  return [dot(offset, ahead), dot(offset, leftOf(ahead)), 0];
}

/** The thing at that place in the count, with any whose order against it is within their errors. */
function thingsAtCount({ ordinal, along, from }: Counted, things: Sited[], viewpoint: Viewpoint): Sited[] {
  const offsetOf = ({ box }: Sited): Vec3 => seenFrom(viewpoint, box.centre);
  const sign = (along ?? from) === 'left' ? 1 : -1;
  const isOnThatSide = (thing: Sited): boolean => offsetOf(thing)[0] > 0 && sign * offsetOf(thing)[1] > thing.errorM;
  const counted = along ? things.filter(isOnThatSide) : things;
  const nearestM = Math.min(...counted.map((thing) => length(offsetOf(thing))));
  function orderM(thing: Sited): number {
    if (from) return -sign * yawOf(offsetOf(thing)) * nearestM;
    return along ? offsetOf(thing)[0] : length(offsetOf(thing));
  }
  const picked = counted.toSorted((a, b) => orderM(a) - orderM(b)).at(ordinal - 1);
  if (!picked) return [];
  // Things in a row across the way are all about as far, and none of them is the second.
  const tieM = (thing: Sited): number =>
    Math.max(
      tieShare * Math.min(thing.errorM, picked.errorM),
      from ? 0 : planarDistance(thing.box.centre, picked.box.centre) / 3,
    );
  return counted.filter((thing) => Math.abs(orderM(thing) - orderM(picked)) <= tieM(thing));
}

function thingsByWall(things: Sited[], world: WorldModel): Sited[] {
  const gapsM = new Map(things.map((thing) => [thing, wallGapM(thing, world)]));
  const near = things.filter((thing) => gapsM.get(thing)! < maxWallGapM);
  return least(near, (thing) => gapsM.get(thing)!);
}

function thingsByAnchors(
  { relation }: Anchored,
  things: Sited[],
  [anchors, seconds]: Sited[][],
  { at }: Viewpoint,
): Sited[] {
  const fits = (thing: Sited, anchor: Sited): boolean =>
    relation === 'between'
      ? seconds.some((second) => second.id !== anchor.id && isBetween(thing, anchor, second))
      : holds(relation, thing, anchor, at);
  const fitting = things.filter((thing) => anchors.some((anchor) => fits(thing, anchor)));
  if (['on', 'in', 'under', 'above', 'between', 'opposite', 'at the end of'].includes(relation)) return fitting;
  const sign = relation === 'farthest from' ? -1 : 1;
  return least(fitting, (thing) => sign * Math.min(...anchors.map((anchor) => gapM(thing, anchor))));
}

function thingsAcross(things: Sited[], { at }: Viewpoint): Sited[] {
  const rangesM = things.map(({ box }) => planarDistance(box.centre, at));
  return things.filter((_, i) => rangesM[i] > Math.max(across.minRangeM, across.minShare * Math.max(...rangesM)));
}

/** A door in the side of a hall is as far ahead as one at its end may be, but it is not across the robot's way. */
function isAcrossTheWay({ box, errorM }: Sited, viewpoint: Viewpoint): boolean {
  const [aheadM, leftM] = seenFrom(viewpoint, box.centre);
  return aheadM > 0 && Math.abs(leftM) < reachAlong(box, leftOf(viewpoint.ahead)) + minOffCentreM + errorM;
}

/** None, one, or several that fit equally well. `anchors` has the things of each anchor's name. */
export function thingsAt(
  place: PlacedName,
  things: Sited[],
  anchors: Sited[][],
  viewpoint: Viewpoint,
  world: WorldModel,
): Sited[] {
  if ('ordinal' in place) return thingsAtCount(place, things, viewpoint);
  if ('relation' in place) return thingsByAnchors(place, things, anchors, viewpoint);
  const rangeM = ({ box }: Sited): number => planarDistance(box.centre, viewpoint.at);
  const bearingRad = ({ box }: Sited): number => yawOf(seenFrom(viewpoint, box.centre));
  const leftM = (thing: Sited): number => bearingRad(thing) * Math.min(...things.map(rangeM));
  const { extreme } = place;
  if (extreme === 'on the floor') return things.filter(({ box }) => stands(box, world.support));
  if (extreme === 'on the wall') return things.filter((thing) => isOnWall(thing, world));
  if (extreme === 'by the wall') return thingsByWall(things, world);
  if (extreme === 'in the corner') return things.filter((thing) => isInCorner(thing, world));
  if (extreme === 'across the room') return thingsAcross(things, viewpoint);
  if (extreme === 'at the end of the hall')
    return thingsAcross(things, viewpoint).filter((thing) => isAcrossTheWay(thing, viewpoint));
  // A search takes a thing that has a role only if it finds no other.
  if (extreme === 'other') return things;
  if (extreme === 'nearest' || extreme === 'farthest')
    return least(things, (thing) => (extreme === 'nearest' ? 1 : -1) * rangeM(thing));
  if (extreme === 'ahead') {
    const inFront = things.filter((thing) => Math.abs(bearingRad(thing)) < maxAheadRad);
    // Of two in line, the nearer is in front of the robot.
    const straightest = Math.min(...inFront.map((thing) => Math.abs(bearingRad(thing))));
    const inLine = inFront.filter((thing) => Math.abs(bearingRad(thing)) < straightest + 2 * minOffCentreRad);
    const nearestM = Math.min(...inLine.map(rangeM));
    return inLine.filter((thing) => rangeM(thing) < nearestM + minOffCentreM);
  }

  const isClearlyTo = (sign: number, thing: Sited): boolean =>
    sign * bearingRad(thing) > minOffCentreRad || sign * Math.sin(bearingRad(thing)) * rangeM(thing) > minOffCentreM;
  if (extreme === 'middle') {
    // Two have no middle, and one that stands aside is the end of a row whose others have been missed.
    if (things.length === 2) return [];
    if (things.length === 1) return things.filter((thing) => !isClearlyTo(1, thing) && !isClearlyTo(-1, thing));
    const sorted = things.toSorted((a, b) => leftM(a) - leftM(b));
    return sorted.slice((things.length - 1) >> 1, (things.length >> 1) + 1);
  }
  const sign = extreme.startsWith('left') ? 1 : -1;
  // If all the doors that are found are on the left, the one on the right has been missed.
  const onSide = extreme.endsWith('most') ? things : things.filter((thing) => !isClearlyTo(-sign, thing));
  return least(onSide, (thing) => -sign * leftM(thing));
}
