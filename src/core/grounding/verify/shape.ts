// Fits simple solids to a segment. From above, depth shows a cone where the picture shows only a disc.
import { atHeight, bottomOf, minus, spanOf, type Vec3 } from '../../geometry/index.ts';
import type { Segment } from '../../perception/index.ts';
import { samplesOf } from '../../tracking/index.ts';
import { VERIFY } from './thresholds.ts';

export type Primitive = 'ball' | 'box' | 'cone' | 'cylinder';

/** An upright solid, with its lengths as shares of the segment's own size. */
type Fit = [x: number, y: number, height: number, radius: number, otherRadius: number, yawRad: number];

const { samples, minCells, minHeight, maxSize, search, maxError, maxErrorRatio } = VERIFY.shape;

/** The distance to each solid's surface. Points are relative to the centre of its base. */
const DISTANCE_TO: Record<Primitive, (point: Vec3, solid: Fit) => number> = {
  // Measured from the top, since the lower half is hidden from above.
  ball: ([x, y, z], [, , height, radius]) => Math.sqrt(x * x + y * y + (z - height + radius) ** 2) - radius,
  cylinder: ([x, y, z], [, , height, radius]) => Math.max(Math.sqrt(x * x + y * y) - radius, z - height),
  cone: ([x, y, z], [, , height, radius]) =>
    (Math.sqrt(x * x + y * y) * height + (z - height) * radius) / Math.sqrt(height * height + radius * radius),
  box([x, y, z], [, , height, radius, otherRadius, yawRad]) {
    const cos = Math.cos(yawRad);
    const sin = Math.sin(yawRad);
    return Math.max(Math.abs(x * cos + y * sin) - radius, Math.abs(y * cos - x * sin) - otherRadius, z - height);
  },
};

/** The minimum root mean square distance, found by a pattern search. */
function fitError(shape: Primitive, points: Vec3[], start: Fit): number {
  const maxRadius = maxSize * Math.max(start[3], start[4]);
  function errorOf(solid: Fit): number {
    const [x, y, height, radius, otherRadius] = solid;
    if (height > maxSize * start[2] || Math.max(radius, otherRadius) > maxRadius) return Infinity;
    let squares = 0;
    for (const point of points) squares += DISTANCE_TO[shape]([point[0] - x, point[1] - y, point[2]], solid) ** 2;
    return Math.sqrt(squares / points.length);
  }
  let best = start;
  let minError = errorOf(start);
  const free = shape === 'box' ? 6 : 4;
  for (let step = search.firstStep, round = 0; step > search.lastStep && round < search.maxRounds; round++) {
    const before = minError;
    for (let move = 0; move < 2 * free; move++) {
      const tried = best.with(move >> 1, best[move >> 1] + (move & 1 ? step : -step)) as Fit;
      const error = errorOf(tried);
      if (error < minError) {
        best = tried;
        minError = error;
      }
    }
    if (minError === before) step /= 2;
  }
  return minError;
}

/** The shapes that a standing thing may have; none if it is not a simple solid, or is too small in the picture. */
export function shapesOf(segment: Segment): Primitive[] {
  const { cells, box, noiseM, sensed } = segment;
  if (sensed || cells.length < minCells || box.size[2] < minHeight * spanOf(box)) return [];
  const sizeM = Math.max(spanOf(box) / Math.SQRT2, box.size[2]);
  const foot = atHeight(box.centre, bottomOf(box));
  const scaled = samplesOf(segment, samples).map((point) => minus(point, foot).map((metres) => metres / sizeM) as Vec3);
  const [length, width, height] = box.size.map((metres) => metres / sizeM);
  const shapes = Object.keys(DISTANCE_TO) as Primitive[];
  const errors = shapes.map((shape) => fitError(shape, scaled, [0, 0, height, length / 2, width / 2, box.yawRad]));
  const minError = Math.min(...errors);
  if (minError > maxError + noiseM / sizeM) return [];
  return shapes.filter((_, i) => errors[i] < maxErrorRatio * minError);
}
