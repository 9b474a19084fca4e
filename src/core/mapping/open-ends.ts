// Finds where the picture's edge cuts a wall or another large thing, which must be taken to go on out of view.
import { heading, leftOf, minus, planarDistance, plus, scaled, yawOf, type Leg, type Vec3 } from '../geometry/index.ts';
import { cellKey, groundAt, type Fan, type GroundCells, type Observation } from '../perception/index.ts';
import { takeLinked } from './linked.ts';
import { MAPPING } from './thresholds.ts';

export interface OpenEnd {
  /** The last point of the thing that was seen. */
  at: Vec3;
  /** Level: across the picture's edge, out of the view. */
  sideways: Vec3;
  /** Level: along that edge, away from the camera. */
  away: Vec3;
}

export interface Barrier {
  end: Vec3;
  legs: Leg[];
}

const { minSpanM, minHeightM, nearEndM, linkM, sameBearingRad, outwardsRad, maxAsideM, clearM, stepM } =
  MAPPING.openEnds;

const isInside = (point: Vec3, fan: Fan): boolean => !fan.isAtEdge(point, 1) && !fan.isAtEdge(point, -1);

/** `sign` is 1 for the left edge, and -1 for the right one. The nearest and the farthest may be a table and the wall behind it. */
function endsAtEdge(thing: Vec3[], sign: number, fan: Fan): OpenEnd[] {
  const atEdge = thing.filter((point) => fan.isAtEdge(point, sign));
  if (atEdge.length === 0) return [];
  const outwardRad = atEdge.map((point) => sign * fan.bearingOf(point));
  const outermostRad = outwardRad.reduce((a, b) => Math.max(a, b));
  const nearestFirst = atEdge
    .filter((_, i) => outwardRad[i] > outermostRad - sameBearingRad)
    .sort((a, b) => planarDistance(a, fan.eye) - planarDistance(b, fan.eye));
  return [...new Set([nearestFirst[0], nearestFirst.at(-1)!])].map((at) => {
    const away = heading(yawOf(minus(at, fan.eye)) + sign * outwardsRad);
    return { at, away, sideways: scaled(leftOf(away), sign) };
  });
}

/** `occupied` is what this view shows. */
function endsIn(fan: Fan, occupied: Vec3[], floorZ: number): OpenEnd[] {
  const buckets = Map.groupBy(occupied, (point) => cellKey(point, linkM));
  const ends: OpenEnd[] = [];
  for (const seed of occupied) {
    if (isInside(seed, fan) || !buckets.has(cellKey(seed, linkM))) continue;
    const thing = takeLinked([seed], buckets, linkM);
    const cut = [1, -1].flatMap((sign) => endsAtEdge(thing, sign, fan));
    const isHigh = (point: Vec3): boolean => point[2] > Math.min(floorZ + minHeightM, fan.topZAt(point));
    const isLarge = ({ at }: OpenEnd): boolean =>
      thing.some(
        (point) => planarDistance(point, at) > minSpanM || (planarDistance(point, at) < nearEndM && isHigh(point)),
      );
    ends.push(...cut.filter(isLarge));
  }
  return ends;
}

/** The open ends after one more view: those that it cannot check, and those that it shows. */
export function openEndsAfter(known: readonly OpenEnd[], observation: Observation): OpenEnd[] {
  const fan = observation.fan();
  if (!fan) return [];
  const fresh = endsIn(fan, observation.occupied.points, observation.fixedFromBase.translation[2]);
  const isRenewed = ({ at }: OpenEnd): boolean => fresh.some((end) => planarDistance(end.at, at) < linkM);
  const kept = known.filter((end) => !isInside(end.at, fan) && !isRenewed(end));
  return [...kept, ...fresh];
}

/**
 * The lines that keep a route from going round an open end: out of the view, and then along its edge for as long as
 * the ground there has never been in view. Undefined once it has been.
 */
export function barrierAt({ at, sideways, away }: OpenEnd, ground: GroundCells): Barrier | undefined {
  const isUnseen = ([x, y]: Vec3): boolean => groundAt(ground, x, y) === 'unseen';
  let asideM = 0;
  while (asideM < maxAsideM && !isUnseen(plus(at, sideways, asideM))) asideM += stepM;
  const corner = plus(at, sideways, asideM + clearM);
  if (asideM >= maxAsideM || !isUnseen(corner)) return undefined;
  const gridM = ground.side * ground.cellM;
  let awayM = 0;
  while (awayM < gridM && isUnseen(plus(corner, away, awayM + stepM))) awayM += stepM;
  const far = plus(corner, away, awayM < gridM ? awayM : MAPPING.endlessM);
  return {
    end: at,
    legs: [
      [at, corner],
      [corner, far],
    ],
  };
}
