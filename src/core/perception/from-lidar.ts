// Places a thing by its bearing in the picture and its range from a lidar.
import { distanceToPolygon, enclose, footprint, planarDistance, topOf } from '../geometry/planar.ts';
import { dot, leftOf, level, minus, plus, yawOf, type Vec3 } from '../geometry/rigid.ts';
import { columnOf } from './beams.ts';
import type { Sight } from './cloud.ts';
import { edgeMiddlesOf, isInside, middleOf, rayThrough, segmentOfBox, type Quad } from './from-box.ts';
import { DepthProbe } from './probe.ts';
import { withUnseenSide, type Segment } from './segment.ts';
import type { Sweep } from './sweep.ts';
import { PERCEPTION } from './thresholds.ts';

const { gapM, minWidthShare, minWallShare, minWallM, clearOfScanM, errorM } = PERCEPTION.fromBox.lidar;

/** The lidar's points that the picture shows on the thing, in groups of about one range. */
function pointsOn(
  quad: Quad,
  hiding: Quad[],
  sight: Sight,
  { hits, origin, floorZ, stepRad, clusters }: Sweep,
): Vec3[][] {
  const probe = new DepthProbe(sight);
  const cells = quad.cells && new Set(quad.cells);
  const isOnThing = (cell: number): boolean =>
    cells ? cells.has(cell) : isInside(quad.box, cell, sight) && !hiding.some(({ box }) => isInside(box, cell, sight));
  const eye = sight.fixedFromOptical.translation;
  const points: Vec3[] = [];
  for (let at = 0; at < hits.length; at += 3) {
    const point: Vec3 = [hits[at] + origin[0], hits[at + 1] + origin[1], hits[at + 2] + origin[2]];
    const cell = probe.locate(point);
    if (cell < 0 || (!stepRad && point[2] - floorZ < PERCEPTION.sweep.minHeight.baseM)) continue;
    if (isOnThing(cell)) points.push(point);
  }
  const groups: Vec3[][] = [];
  for (const point of points.sort((a, b) => planarDistance(a, eye) - planarDistance(b, eye))) {
    const last = groups.at(-1)?.at(-1);
    if (last && planarDistance(point, eye) - planarDistance(last, eye) < gapM) groups.at(-1)!.push(point);
    else groups.push([point]);
  }

  // The corner of a wall that half hides the thing shares the pixels of its outline.
  const steps = [-1, 1, -sight.depth.columns, sight.depth.columns];
  const isAtOutline = (point: Vec3): boolean => steps.some((step) => !isOnThing(probe.locate(point) + step));
  const walls = clusters.filter((cluster) => cluster.some((point) => planarDistance(point, cluster[0]) > minWallM));
  const isOfWall = (point: Vec3): boolean =>
    walls.some((wall) => wall.some((one) => planarDistance(one, point) < gapM / 2));
  return groups.filter((group) => !(group.every(isAtOutline) && isOfWall(group[0])));
}

/** Whether the lidar's beams end by `at`, for a width of the thing to each side of it as well. */
function isWalledAt(at: Vec3, widthM: number, { origin, freeM }: Sweep): boolean {
  const across = leftOf(level(minus(at, origin)));
  const beside = [-1.5, -1.2, -0.9, 0, 0.9, 1.2, 1.5].map((share) => minus(plus(at, across, share * widthM), origin));
  const ended = beside.filter(
    ([x, y]) => freeM[columnOf(x, y, freeM.length)] > 0 && freeM[columnOf(x, y, freeM.length)] < Math.hypot(x, y),
  );
  return ended.length > minWallShare * beside.length;
}

/** A thing on a wall or a table would be put on the floor beyond it, where the lidar shows a wall, or nothing at all. */
function mayStandAt({ box, centroid, errorM: floorErrorM }: Segment, away: Vec3, sweep: Sweep): boolean {
  if (isWalledAt(plus(centroid, away, -floorErrorM), box.size[1], sweep)) return false;
  const crossesScan = sweep.stepRad !== undefined && topOf(box) > sweep.origin[2] + clearOfScanM;
  const isHidden = isWalledAt(centroid, 0, sweep);
  const outline = footprint(box);
  return !crossesScan || isHidden || sweep.occupied.some((point) => distanceToPolygon(point, outline) < gapM);
}

/**
 * `onFloor` is where the thing would be if it stood on the floor. That is used if the beams pass over or under it.
 * `hiding` are the boxes of things in front of it.
 */
export function placeByLidar(
  quad: Quad,
  hiding: Quad[],
  onFloor: Segment | undefined,
  sight: Sight,
  sweep: Sweep,
): Segment | undefined {
  const eye = sight.fixedFromOptical.translation;
  const [top, right, , left] = edgeMiddlesOf(quad).map((pixel) => rayThrough(sight, pixel));
  const away = level(rayThrough(sight, middleOf(quad.box)));
  const [points] = pointsOn(quad, hiding, sight, sweep).sort((a, b) => b.length - a.length);
  const fallback = onFloor && mayStandAt(onFloor, away, sweep) ? onFloor : undefined;
  if (!points) return fallback;

  const nearM = dot(minus(points[0], eye), away);
  const middleM = dot(minus(points[points.length >> 1], eye), away);
  const [leftEdge, rightEdge] = [left, right].map((ray) => plus(eye, ray, middleM / dot(ray, away)));
  const widthM = planarDistance(leftEdge, rightEdge);
  const spansM = points.map((point) => dot(point, leftOf(away)));
  const isWide =
    spansM.reduce((a, b) => Math.max(a, b)) - spansM.reduce((a, b) => Math.min(a, b)) > minWidthShare * widthM;
  const beyondFloorM = onFloor ? nearM - dot(minus(onFloor.centroid, eye), away) : 0;
  if (onFloor && (beyondFloorM > onFloor.errorM || (!isWide && beyondFloorM < -2 * onFloor.errorM))) return fallback;
  // From below the lidar, the wall behind a low thing has the same pixels as the thing.
  const mayBeWall = eye[2] < sweep.origin[2] && isWalledAt(plus(points[0], away, gapM), widthM, sweep);
  if (!onFloor && (!isWide || mayBeWall)) return undefined;
  if (onFloor && mayBeWall && beyondFloorM > 0) return fallback;

  const topZ = Math.max(eye[2] + (top[2] * nearM) / dot(top, away), points[0][2]);
  const near = points.filter((point) => dot(minus(point, eye), away) < nearM + Math.max(widthM, gapM));
  const sampled = near.filter((_, i) => i % Math.ceil(near.length / 500) === 0);
  const seen = enclose([...sampled, leftEdge, rightEdge], yawOf(away), sweep.floorZ, topZ);
  const box = withUnseenSide(seen, [eye[0], eye[1], sweep.floorZ]);
  return {
    ...segmentOfBox(box, errorM + PERCEPTION.segment.error.cutShare * Math.min(1, widthM), quad.box),
    placedBy: 'lidar',
  };
}
