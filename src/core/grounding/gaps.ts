// A gap is the free stretch between two things, seen from above.
import { dot, leftOf, legsCross, lerp, level, minus, planarDistance, plus, scaled } from '../geometry/index.ts';
import type { Leg, Vec3 } from '../geometry/index.ts';
import { MAPPING } from '../mapping/index.ts';
import { cellKey } from '../perception/index.ts';
import type { Viewpoint } from './places.ts';
import { GROUNDING } from './thresholds.ts';

export interface Gap {
  ends: Leg;
  /** At its narrowest. */
  widthM: number;
  /** Points of what stands on its two sides. */
  flanks: Vec3[];
}

const { cellM, minWidthM, sideM } = GROUNDING.gaps;

export const middleOfGap = ({ ends }: Gap): Vec3 => lerp(...ends, 0.5);

/** The way through, for someone who has its first end on the left. */
export const onwardsOf = ({ ends: [left, right] }: Gap): Vec3 => leftOf(level(minus(right, left)));

/** How far a point is beyond the gap's line; negative before it. */
export const pastGapM = (gap: Gap, point: Vec3): number => dot(minus(point, gap.ends[0]), onwardsOf(gap));

export const isFaced = ({ ends }: Gap, { at, ahead }: Viewpoint): boolean =>
  legsCross(at, plus(at, ahead, MAPPING.endlessM), ...ends);

export const thinned = (points: readonly Vec3[]): Vec3[] => [
  ...new Map(points.map((point) => [cellKey(point, cellM), point])).values(),
];

/** Between two faces that are parallel, its line is halfway along them. */
export function gapBetween(first: Vec3[], second: Vec3[]): Gap {
  const sides = [first, second].map(thinned);
  const awayM = sides.map((side, i) =>
    side.map((point) => Math.min(...sides[1 - i].map((other) => planarDistance(point, other)))),
  );
  const widthM = Math.min(...awayM[0]);
  const [a, b] = sides.map((side, i) => {
    const facing = side.filter((_, j) => awayM[i][j] < widthM + sideM);
    return scaled(
      facing.reduce((sum, point) => plus(sum, point)),
      1 / facing.length,
    );
  });
  return { ends: [a, b], widthM, flanks: sides.flat() };
}

/**
 * The places where the free floor among some points narrows, narrowest first. Each is a pair of points with no other in
 * the circle that has them as its diameter: an edge of their Gabriel graph.
 */
export function narrowsAmong(points: Vec3[], maxWidthM: number): Gap[] {
  const neighbours = points.map((point) => points.filter((other) => planarDistance(point, other) < minWidthM));
  const narrows: Gap[] = [];
  for (const [i, a] of points.entries()) {
    for (let j = 0; j < i; j++) {
      const b = points[j];
      const widthM = planarDistance(a, b);
      if (widthM < minWidthM || widthM > maxWidthM) continue;
      const isInCircle = ([x, y]: Vec3): boolean => (x - a[0]) * (x - b[0]) + (y - a[1]) * (y - b[1]) < 0;
      // Its neighbours rule out nearly every pair, and quickly.
      if (neighbours[i].some(isInCircle) || neighbours[j].some(isInCircle) || points.some(isInCircle)) continue;
      const flanks = points.filter((point) => [a, b].some((end) => planarDistance(point, end) < 1));
      narrows.push({ ends: [a, b], widthM, flanks });
    }
  }
  return narrows.sort((a, b) => a.widthM - b.widthM);
}
