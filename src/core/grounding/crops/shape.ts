// Which plain solid a segment is, if any. Depth knows a cone from above, where the picture shows only a disc.
import { spread } from '../../geometry/arrays.ts';
import { bottomOf, spanOf } from '../../geometry/planar.ts';
import { distance, type Vec3 } from '../../geometry/rigid.ts';
import { depthNoiseM, pointAt } from '../../perception/cloud.ts';
import type { Segment } from '../../perception/segment.ts';

export type Shape = 'ball' | 'box' | 'cone' | 'cylinder';

/** An upright solid, with its lengths as shares of the segment's own size. */
type Solid = [x: number, y: number, height: number, radius: number, otherRadius: number, yawRad: number];

const POINTS = 120;
const MIN_CELLS = 20;
/** Anything flat fits a box. */
const MIN_HEIGHT_SHARE = 0.45;
/** A shape is ruled out if the points lie this many times further from it than from the best one. */
const CLEARLY_WORSE = 1.2;

/** How far a point is from each solid's surface, given where it is from the middle of the foot. */
const OFF_SURFACE: Record<Shape, (point: Vec3, solid: Solid) => number> = {
  // Hung from its top: from above, the lower half is hidden, and the segment begins at the equator.
  ball: ([x, y, z], [, , height, radius]) => Math.sqrt(x * x + y * y + (z - height + radius) ** 2) - radius,
  cylinder: ([x, y, z], [, , height, radius]) => Math.max(Math.sqrt(x * x + y * y) - radius, z - height),
  cone: ([x, y, z], [, , height, radius]) =>
    (Math.sqrt(x * x + y * y) * height + (z - height) * radius) / Math.sqrt(height * height + radius * radius),
  box([x, y, z], [, , height, radius, otherRadius, yawRad]) {
    const [cos, sin] = [Math.cos(yawRad), Math.sin(yawRad)];
    return Math.max(Math.abs(x * cos + y * sin) - radius, Math.abs(y * cos - x * sin) - otherRadius, z - height);
  },
};

/** The least root mean square distance, by a pattern search. Sizes stay near the segment's, or a huge cone would fit a wall. */
function misfitOf(shape: Shape, points: Vec3[], start: Solid): number {
  const widest = 1.3 * Math.max(start[3], start[4]);
  function misfit(solid: Solid): number {
    const [x, y, height, radius, otherRadius] = solid;
    if (height > 1.3 * start[2] || Math.max(radius, otherRadius) > widest) return Infinity;
    let squares = 0;
    for (const point of points) squares += OFF_SURFACE[shape]([point[0] - x, point[1] - y, point[2]], solid) ** 2;
    return Math.sqrt(squares / points.length);
  }
  let [best, least] = [start, misfit(start)];
  const free = shape === 'box' ? 6 : 4;
  for (let step = 0.1, round = 0; step > 0.004 && round < 60; round++) {
    const before = least;
    for (let move = 0; move < 2 * free; move++) {
      const tried = best.with(move >> 1, best[move >> 1] + (move & 1 ? step : -step)) as Solid;
      const off = misfit(tried);
      if (off < least) [best, least] = [tried, off];
    }
    if (least === before) step /= 2;
  }
  return least;
}

/** The shapes that a standing thing may have; none if it is no plain solid, or too small in the picture to tell. */
export function shapesOf({ cells, points, box, centroid, placedBy }: Segment, eye: Vec3): Shape[] {
  if (placedBy || cells.length < MIN_CELLS || box.size[2] < MIN_HEIGHT_SHARE * spanOf(box)) return [];
  const sizeM = Math.max(spanOf(box) / Math.SQRT2, box.size[2]);
  const foot = [box.centre[0], box.centre[1], bottomOf(box)];
  const samples = spread(cells.length, POINTS).map(
    (i) => pointAt(points, i).map((metres, axis) => (metres - foot[axis]) / sizeM) as Vec3,
  );
  const [length, width, height] = box.size.map((metres) => metres / sizeM);
  const fits = (Object.keys(OFF_SURFACE) as Shape[]).map((shape) => ({
    shape,
    misfit: misfitOf(shape, samples, [0, 0, height, length / 2, width / 2, box.yawRad]),
  }));
  const least = Math.min(...fits.map(({ misfit }) => misfit));
  if (least > 0.015 + depthNoiseM(distance(centroid, eye)) / sizeM) return [];
  return fits.filter(({ misfit }) => misfit < CLEARLY_WORSE * least).map(({ shape }) => shape);
}
