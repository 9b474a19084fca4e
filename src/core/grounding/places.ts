// Chooses among the things that fit a name, by the place that the name gives.
import { bottomOf, distanceToPolygon, dot, footprint, leftOf, length, level, minus } from '../geometry/index.ts';
import { planarDistance, plus, rotate, spanOf, stands, topOf, yawOf } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import type { PlacedName, Relation } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { uprightOfFrame } from '../perception/index.ts';
import type { Track } from '../tracking/index.ts';
import { GROUNDING } from './thresholds.ts';

const { maxGapM, maxGapSpans, minOffCentreRad, minOffCentreM, tieShare, maxWallGapM, maxAheadRad } = GROUNDING.places;

type Counted = Extract<PlacedName, { ordinal: number }>;

/** All that a place needs to know of a thing. An opening has this too, and no track. */
export type Sited = Pick<Track, 'id' | 'box' | 'errorM' | 'wallNormal'>;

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

function gapM(a: Sited, b: Sited): number {
  const first = footprint(a.box);
  const second = footprint(b.box);
  return Math.min(
    ...[a.box.centre, ...first].map((point) => distanceToPolygon(point, second)),
    ...second.map((point) => distanceToPolygon(point, first)),
  );
}

function holds(relation: Relation, thing: Sited, anchor: Sited, { at }: Viewpoint): boolean {
  const errorM = Math.min(thing.errorM + anchor.errorM, spanOf(anchor.box) / 2);
  const isOver = distanceToPolygon(thing.box.centre, footprint(anchor.box)) < errorM;
  const sizeM = Math.max(spanOf(thing.box), thing.box.size[2], spanOf(anchor.box));
  const aboveFeetZ = bottomOf(anchor.box) + anchor.box.size[2] / 4;
  const ahead = level(minus(anchor.box.centre, at));
  const offset = minus(thing.box.centre, anchor.box.centre);
  const beyondM = dot(offset, ahead);
  const leftM = dot(offset, leftOf(ahead));
  return {
    // A sofa's box reaches above its seat, and a table's may hold what is on it.
    on: isOver && bottomOf(thing.box) > aboveFeetZ,
    // Depth sees only what stands out above the rim.
    in: isOver && bottomOf(thing.box) < topOf(anchor.box) + errorM && topOf(thing.box) > bottomOf(anchor.box),
    under: isOver && topOf(thing.box) < topOf(anchor.box) && bottomOf(thing.box) < aboveFeetZ,
    'next to': gapM(thing, anchor) < Math.min(maxGapM, maxGapSpans * sizeM),
    'nearest to': true,
    'farthest from': true,
    behind: beyondM > Math.abs(leftM) / 2,
    'in front of': -beyondM > Math.abs(leftM) / 2,
    'left of': leftM > Math.max(errorM, Math.abs(beyondM) / 2),
    'right of': -leftM > Math.max(errorM, Math.abs(beyondM) / 2),
  }[relation];
}

/** To the nearest wall in view. Only what rises above the thing counts, since depth takes long furniture for a wall. */
function wallGapM({ box }: Sited, { observation }: WorldModel): number {
  const outline = footprint(box);
  const above = observation.wallPoints().filter((point) => point[2] > topOf(box));
  return above.reduce((leastM, point) => Math.min(leastM, distanceToPolygon(point, outline)), Infinity);
}

/** On the floor, or on another thing. */
function rests({ id, box, errorM }: Sited, { support, visible, tracks }: WorldModel): boolean {
  const carries = (other: Track): boolean =>
    bottomOf(other.box) < bottomOf(box) &&
    topOf(other.box) > bottomOf(box) - errorM &&
    distanceToPolygon(box.centre, footprint(other.box)) < errorM;
  return stands(box, support) || Boolean(visible.get(id)?.isOnLevel) || tracks.some(carries);
}

/** Only a thing that is flush with its wall has a normal. A television may stand out on an arm. */
const isOnWall = (thing: Sited, world: WorldModel): boolean =>
  thing.wallNormal !== undefined || (!rests(thing, world) && wallGapM(thing, world) < maxWallGapM);

function thingsByWall(things: Sited[], world: WorldModel): Sited[] {
  const gapsM = new Map(things.map((thing) => [thing, thing.wallNormal ? 0 : wallGapM(thing, world)]));
  const near = things.filter((thing) => gapsM.get(thing)! < maxWallGapM);
  return least(near, (thing) => gapsM.get(thing)!);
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

/** None, one, or several that fit equally well. */
export function thingsAt(
  place: PlacedName,
  things: Sited[],
  anchors: Sited[],
  viewpoint: Viewpoint,
  world: WorldModel,
): Sited[] {
  if ('ordinal' in place) return thingsAtCount(place, things, viewpoint);
  if ('relation' in place) {
    const { relation } = place;
    const fitting = things.filter((thing) => anchors.some((anchor) => holds(relation, thing, anchor, viewpoint)));
    if (relation === 'on' || relation === 'in' || relation === 'under') return fitting;
    const sign = relation === 'farthest from' ? -1 : 1;
    return least(fitting, (thing) => sign * Math.min(...anchors.map((anchor) => gapM(thing, anchor))));
  }
  const rangeM = ({ box }: Sited): number => planarDistance(box.centre, viewpoint.at);
  const bearingRad = ({ box }: Sited): number => yawOf(seenFrom(viewpoint, box.centre));
  const leftM = (thing: Sited): number => bearingRad(thing) * Math.min(...things.map(rangeM));
  const { extreme } = place;
  if (extreme === 'on the floor') return things.filter(({ box }) => stands(box, world.support));
  if (extreme === 'on the wall') return things.filter((thing) => isOnWall(thing, world));
  if (extreme === 'by the wall') return thingsByWall(things, world);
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
