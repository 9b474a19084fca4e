// Whether a thing stands in a relation to another, by their boxes.
import { bottomOf, distanceToPolygon, dot, footprint, isOblong, leftOf, level, minus } from '../geometry/index.ts';
import { longAxisOf, planarDistance, reachAlong, spanOf, topOf, type Vec3 } from '../geometry/index.ts';
import type { Relation } from '../language/index.ts';
import type { Track } from '../tracking/index.ts';
import { GROUNDING } from './thresholds.ts';

const { maxGapM, maxGapSpans, maxOverhangM, minOppositeGapM, endShare } = GROUNDING.places;

/** All that a place needs to know of a thing. An opening has this too, and no track. */
export type Sited = Pick<Track, 'id' | 'box' | 'errorM' | 'wallNormal'>;

export function gapM(a: Sited, b: Sited): number {
  const first = footprint(a.box);
  const second = footprint(b.box);
  return Math.min(
    ...[a.box.centre, ...first].map((point) => distanceToPolygon(point, second)),
    ...second.map((point) => distanceToPolygon(point, first)),
  );
}

/** A cabinet on a wall is shallower than the counter below it, so neither need hold the other's centre. */
function isAbove(upper: Sited, lower: Sited, errorM: number): boolean {
  const holdsCentre = (a: Sited, b: Sited): boolean =>
    distanceToPolygon(a.box.centre, footprint(b.box)) < errorM + maxOverhangM;
  const isHigher = upper.box.centre[2] > topOf(lower.box) && bottomOf(upper.box) > lower.box.centre[2];
  return isHigher && (holdsCentre(upper, lower) || holdsCentre(lower, upper));
}

/** Straight out from a face of the anchor, with a way between them. The ends of a long thing are no faces. */
function isOpposite(thing: Sited, anchor: Sited): boolean {
  const offset = minus(thing.box.centre, anchor.box.centre);
  const along = longAxisOf(anchor.box);
  const faces = isOblong(anchor.box) ? [along] : [along, leftOf(along)];
  const overlaps = (face: Vec3): boolean =>
    Math.abs(dot(offset, face)) < reachAlong(anchor.box, face) + reachAlong(thing.box, face);
  return gapM(thing, anchor) > minOppositeGapM && faces.some(overlaps);
}

/** On the line from one to the other, as far as their widths allow. */
export function isBetween(thing: Sited, first: Sited, second: Sited): boolean {
  const along = level(minus(second.box.centre, first.box.centre));
  const offset = minus(thing.box.centre, first.box.centre);
  const [own, ...others] = [thing, first, second].map(({ box }) => reachAlong(box, leftOf(along)));
  const isOnLine = Math.abs(dot(offset, leftOf(along))) < own + Math.max(...others) + thing.errorM;
  const alongM = dot(offset, along);
  return isOnLine && alongM > 0 && alongM < planarDistance(first.box.centre, second.box.centre);
}

/** Sides are as seen from `at`. */
export function holds(relation: Relation, thing: Sited, anchor: Sited, at: Vec3): boolean {
  const errorM = Math.min(thing.errorM + anchor.errorM, spanOf(anchor.box) / 2);
  const isOver = distanceToPolygon(thing.box.centre, footprint(anchor.box)) < errorM;
  const sizeM = Math.max(spanOf(thing.box), thing.box.size[2], spanOf(anchor.box));
  const aboveFeetZ = bottomOf(anchor.box) + anchor.box.size[2] / 4;
  const ahead = level(minus(anchor.box.centre, at));
  const offset = minus(thing.box.centre, anchor.box.centre);
  const beyondM = dot(offset, ahead);
  const leftM = dot(offset, leftOf(ahead));
  const isAmongLegs = isOver && topOf(thing.box) < topOf(anchor.box) && bottomOf(thing.box) < aboveFeetZ;
  const isNear = gapM(thing, anchor) < Math.min(maxGapM, maxGapSpans * sizeM);
  return {
    // A sofa's box reaches above its seat, and a table's may hold what is on it.
    on: isOver && bottomOf(thing.box) > aboveFeetZ,
    // Depth sees only what stands out above the rim.
    in: isOver && bottomOf(thing.box) < topOf(anchor.box) + errorM && topOf(thing.box) > bottomOf(anchor.box),
    under: isAmongLegs || isAbove(anchor, thing, errorM),
    above: isAbove(thing, anchor, errorM),
    'next to': isNear,
    'at the end of': isNear && Math.abs(dot(offset, longAxisOf(anchor.box))) > (endShare - 0.5) * spanOf(anchor.box),
    opposite: isOpposite(thing, anchor),
    'nearest to': true,
    'farthest from': true,
    behind: beyondM > Math.abs(leftM) / 2,
    'in front of': -beyondM > Math.abs(leftM) / 2,
    'left of': leftM > Math.max(errorM, Math.abs(beyondM) / 2),
    'right of': -leftM > Math.max(errorM, Math.abs(beyondM) / 2),
  }[relation];
}
