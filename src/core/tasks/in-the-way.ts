// Of several things that fit an obstacle's name, the one in the way is meant.
import { dot, footprint, leftOf, legToPolygon, level, minus, planarDistance, plus, rotate } from '../geometry/index.ts';
import type { Box, Leg, Vec3 } from '../geometry/index.ts';
import type { Located, PlaceOf } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { NamedSide } from '../planning/index.ts';
import { TASKS } from './thresholds.ts';

const { aheadM, nearM, maxOffM, minFartherM } = TASKS.inTheWay;

/** The straight way to the target, or else straight ahead. */
export function wayTo(targetAt: Vec3 | undefined, { frame: { fixedFromBase } }: WorldModel): Leg {
  const start = fixedFromBase.translation;
  return [start, targetAt ?? plus(start, level(rotate(fixedFromBase, [1, 0, 0])), aheadM)];
}

/** `offM` is Infinity for a thing before the start, or beyond the end. */
function placeOn([start, end]: Leg, box: Box): { alongM: number; offM: number } {
  const alongM = dot(minus(box.centre, start), level(minus(end, start)));
  const isBetween = alongM > 0 && alongM < planarDistance(start, end);
  return { alongM, offM: isBetween ? legToPolygon(start, end, footprint(box)) : Infinity };
}

export const isOn = (way: Leg, box: Box): boolean => placeOn(way, box).offM < nearM;

/**
 * A thing that the straight way already passes well on the asked side counts as `away`. If it is meant after all, a route
 * on that side of a look-alike on the way keeps to that side of it too.
 */
export function placesBy(way: Leg, asked?: NamedSide): PlaceOf {
  const [start, end] = way;
  return (box) => {
    if (isOn(way, box)) return 'inTheWay';
    const passedOn = dot(minus(box.centre, start), leftOf(minus(end, start))) > 0 ? 'right' : 'left';
    return placeOn(way, box).offM < maxOffM && passedOn !== asked ? 'aside' : 'away';
  };
}

/** The first that the way runs into, or else the nearest to it. Those that are about as near all stay. */
export function nearestTo(way: Leg, located: Located, { tracks }: WorldModel): Located {
  const { confidences } = located;
  const between = tracks
    .filter(({ id }) => confidences.has(id))
    .map(({ id, box }) => ({ id, ...placeOn(way, box) }))
    .filter(({ offM }) => offM < maxOffM)
    .sort((a, b) => a.offM - b.offM || a.alongM - b.alongM);
  const [first] = between;
  if (!first) return located;
  const nearest = first.offM === 0 ? [first] : between.filter(({ offM }) => offM < first.offM + minFartherM);
  const restsOnWay = located.restsOnWay || nearest.length < confidences.size;
  return { ...located, restsOnWay, confidences: new Map(nearest.map(({ id }) => [id, confidences.get(id)!])) };
}
