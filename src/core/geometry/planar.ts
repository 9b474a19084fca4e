// Geometry as seen from above: z is ignored unless a name says otherwise.
import { apply, dot, heading, leftOf, level, minus, plus, rotate, yawOf, type Rigid, type Vec3 } from './rigid.ts';

/** An upright box. `size` is along its yaw, across it, and up. */
export interface Box {
  centre: Vec3;
  size: Vec3;
  yawRad: number;
}

/** Convex and counter-clockwise; may be a single point. */
export type Polygon = Vec3[];
/** A line segment, by its ends. */
export type Leg = [Vec3, Vec3];

export const planarDistance = (a: Vec3, b: Vec3): number => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** The yaw of a pose's x axis. */
export const headingRadOf = (pose: Rigid): number => yawOf(rotate(pose, [1, 0, 0]));

/** The same direction, from -π to π. */
export const wrapAngle = (rad: number): number => Math.atan2(Math.sin(rad), Math.cos(rad));

/** The horizontal direction from the base to a point, or the base's forward direction for a point directly above. */
export function directionFromBase(point: Vec3, fixedFromBase: Rigid): Vec3 {
  const isOverBase = planarDistance(point, fixedFromBase.translation) < 1e-6;
  return level(isOverBase ? rotate(fixedFromBase, [1, 0, 0]) : minus(point, fixedFromBase.translation));
}

export const topOf = (box: Box): number => box.centre[2] + box.size[2] / 2;
export const bottomOf = (box: Box): number => box.centre[2] - box.size[2] / 2;
export const spanOf = (box: Box): number => Math.max(box.size[0], box.size[1]);
export const widthOf = (box: Box): number => Math.min(box.size[0], box.size[1]);
export const longAxisOf = ({ yawRad, size }: Box): Vec3 => heading(yawRad + (size[0] > size[1] ? 0 : Math.PI / 2));
/** Any other has no ends that differ from its sides. */
export const isOblong = (box: Box): boolean => spanOf(box) > 1.25 * widthOf(box);

/** Positive if `point` is left of the line from a to b. */
const turn = (a: Vec3, b: Vec3, point: Vec3): number =>
  (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);

export function footprint({ centre, size, yawRad }: Box): Polygon {
  const along = heading(yawRad);
  const corner = (x: number, y: number): Vec3 =>
    plus(plus(centre, along, (x * size[0]) / 2), leftOf(along), (y * size[1]) / 2);
  return [corner(1, 1), corner(-1, 1), corner(-1, -1), corner(1, -1)];
}

/** A box of frame b, in frame a. The two frames have the same up. */
export function boxIn(aFromB: Rigid, { centre, size, yawRad }: Box): Box {
  return { centre: apply(aFromB, centre), size, yawRad: yawOf(rotate(aFromB, heading(yawRad))) };
}

/** How far either box reaches out of the other, in height too. */
export function boxShiftM(a: Box, b: Box): number {
  const beyond = (one: Box, other: Box): number[] =>
    footprint(one).map((corner) => distanceToPolygon(corner, footprint(other)));
  return Math.max(...beyond(a, b), ...beyond(b, a), Math.abs(topOf(a) - topOf(b)), Math.abs(bottomOf(a) - bottomOf(b)));
}

/** The smallest box of the given yaw and heights around the points. */
export function enclose(points: Vec3[], yawRad: number, bottom: number, top: number): Box {
  const along = heading(yawRad);
  const [xs, ys] = [along, leftOf(along)].map((axis) => points.map((point) => dot(point, axis)));
  const x0 = Math.min(...xs);
  const x1 = Math.max(...xs);
  const y0 = Math.min(...ys);
  const y1 = Math.max(...ys);
  const centre = plus(plus([0, 0, (bottom + top) / 2], along, (x0 + x1) / 2), leftOf(along), (y0 + y1) / 2);
  return { centre, size: [x1 - x0, y1 - y0, top - bottom], yawRad };
}

export function convexHull(points: Vec3[]): Polygon {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const half = (ordered: Vec3[]): Vec3[] => {
    const chain: Vec3[] = [];
    for (const point of ordered) {
      while (chain.length >= 2 && turn(chain.at(-2)!, chain.at(-1)!, point) <= 1e-12) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return sorted.length < 2 ? sorted : [...half(sorted), ...half(sorted.toReversed())];
}

export function distanceToLeg(point: Vec3, a: Vec3, b: Vec3): number {
  const dx = b[0] - a[0];
  const dy = b[1] - a[1];
  const along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.sqrt((a[0] + share * dx - point[0]) ** 2 + (a[1] + share * dy - point[1]) ** 2);
}

export function legsCross(a: Vec3, b: Vec3, c: Vec3, d: Vec3): boolean {
  return turn(a, b, c) > 0 !== turn(a, b, d) > 0 && turn(c, d, a) > 0 !== turn(c, d, b) > 0;
}

/** Zero inside. */
export function distanceToPolygon(point: Vec3, polygon: Polygon): number {
  let inside = polygon.length > 2;
  let nearest = Infinity;
  for (let i = 0, previous = polygon.length - 1; i < polygon.length; previous = i++) {
    if (turn(polygon[previous], polygon[i], point) <= 0) inside = false;
    nearest = Math.min(nearest, distanceToLeg(point, polygon[previous], polygon[i]));
  }
  return inside ? 0 : nearest;
}

/** Tells whether a point is in the box, or within a small margin of it. Far points are ruled out quickly. */
export function nearBoxTest(box: Box, marginM: number): (point: Vec3) => boolean {
  const outline = footprint(box);
  return (point) => planarDistance(point, box.centre) < spanOf(box) && distanceToPolygon(point, outline) < marginM;
}

/** The shortest distance between the leg from a to b and the polygon. */
export function legToPolygon(a: Vec3, b: Vec3, polygon: Polygon): number {
  if (polygon.length === 1) return distanceToLeg(polygon[0], a, b);
  let nearest = Math.min(distanceToPolygon(a, polygon), distanceToPolygon(b, polygon));
  for (let i = 0, previous = polygon.length - 1; i < polygon.length; previous = i++) {
    if (legsCross(a, b, polygon[previous], polygon[i])) return 0;
    nearest = Math.min(nearest, distanceToLeg(polygon[i], a, b));
  }
  return nearest;
}

/** How far a box extends from its centre along a horizontal unit vector. */
export function reachAlong({ size, yawRad }: Box, direction: Vec3): number {
  const along = heading(yawRad);
  return (Math.abs(dot(direction, along)) * size[0] + Math.abs(dot(direction, leftOf(along))) * size[1]) / 2;
}

/** The point on the ray from a box's centre that is `gap` from its surface. */
export function pointOffBox(box: Box, direction: Vec3, gap: number): Vec3 {
  const outline = footprint(box);
  let near = 0;
  let far = spanOf(box) + gap;
  for (let i = 0; i < 20; i++) {
    const middle = (near + far) / 2;
    if (distanceToPolygon(plus(box.centre, direction, middle), outline) < gap) near = middle;
    else far = middle;
  }
  return plus(box.centre, direction, far);
}
