// A scan shows a table or a chair as a few thin legs. Three at a right angle are taken to carry a top.
import { distanceToPolygon, dot, leftOf, level, minus, planarDistance, plus } from '../../geometry/index.ts';
import type { Polygon, Vec3 } from '../../geometry/index.ts';
import type { SceneOptions } from '../frame.ts';
import { columnOf } from '../grid-cells.ts';
import type { Sweep } from './sweep.ts';
import { LIDAR } from './thresholds.ts';

/** A wall that is seen at a low angle gives lone points too, but the next beam on one side ends before them. */
function standsFree(leg: Vec3, { origin, freeM, stepRad = 0 }: Sweep): boolean {
  const ray = minus(leg, origin);
  const rangeM = planarDistance(leg, origin);
  const asideM = LIDAR.legs.maxWidthM + stepRad * rangeM;
  return [-asideM, asideM].every((metres) => {
    const [x, y] = plus(ray, leftOf(level(ray)), metres);
    return freeM[columnOf(x, y, freeM.length)] > rangeM;
  });
}

/** The outlines, at the scan's height. None for a robot that is low enough to drive under them. */
export function tableTops(sweep: Sweep, { robot }: SceneOptions): Polygon[] {
  const { maxWidthM, maxApartM, maxRangeM, maxCount, maxCosine, minTopM } = LIDAR.legs;
  if (!sweep.stepRad || robot.height < minTopM) return [];
  const isThin = ([first, ...rest]: Vec3[]): boolean => rest.every((point) => planarDistance(point, first) < maxWidthM);
  const legs = sweep.clusters
    .filter(isThin)
    .map(([first]) => first)
    .filter((leg) => planarDistance(leg, sweep.origin) < maxRangeM && standsFree(leg, sweep))
    .slice(0, maxCount);
  const tops = legs.flatMap((corner) => {
    const near = legs.filter((leg) => leg !== corner && planarDistance(leg, corner) < maxApartM);
    return near.flatMap((a, i) =>
      near
        .slice(i + 1)
        .filter((b) => Math.abs(dot(level(minus(a, corner)), level(minus(b, corner)))) < maxCosine)
        .map((b) => [corner, a, plus(a, minus(b, corner)), b]),
    );
  });
  // No top can be where the robot stands.
  return tops.filter((top) => distanceToPolygon(sweep.fixedFromBase.translation, top) > robot.radius / 2);
}
