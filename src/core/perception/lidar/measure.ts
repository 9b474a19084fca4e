// Places a thing by its bearing in the picture and its range from a lidar.
import { cellFinder, distanceToPolygon, dot, enclose, footprint, isInside, leftOf } from '../../geometry/index.ts';
import { level, middleOf, minus, planarDistance, plus, rayThrough, topOf, yawOf } from '../../geometry/index.ts';
import type { Plane, Sight, Vec3 } from '../../geometry/index.ts';
import { edgeMiddlesOf, isFootHidden, standOnFloor } from '../floor/measure.ts';
import { columnOf } from '../grid-cells.ts';
import type { Region } from '../observation.ts';
import { segmentOfBox, withUnseenSide, type Segment } from '../segment.ts';
import { PERCEPTION } from '../thresholds.ts';
import { floorZAt, type Sweep } from './sweep.ts';
import { LIDAR } from './thresholds.ts';

const { gapM, minWidthShare, minWallShare, minWallM, clearOfScanM, errorM } = LIDAR.measure;

/** A picture, and the sweep that goes with it. */
type Scene = { sight: Sight; sweep: Sweep; floor: Plane; maxRangeM: number };

/** The lidar's points that the picture shows on the thing, in groups of about one range. */
function pointsOn(region: Region, hiding: Region[], { sight, sweep }: Scene): Vec3[][] {
  const { hits, origin, stepRad, clusters } = sweep;
  const cellAt = cellFinder(sight);
  const cells = region.cells && new Set(region.cells);
  const isOnThing = (cell: number): boolean =>
    cells
      ? cells.has(cell)
      : isInside(region.box, cell, sight) && !hiding.some(({ box }) => isInside(box, cell, sight));
  const eye = sight.fixedFromOptical.translation;
  const points: Vec3[] = [];
  for (let at = 0; at < hits.length; at += 3) {
    const point: Vec3 = [hits[at] + origin[0], hits[at + 1] + origin[1], hits[at + 2] + origin[2]];
    const cell = cellAt(point);
    if (cell < 0 || (!stepRad && point[2] - floorZAt(sweep, point) < LIDAR.minHeight.baseM)) continue;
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
  const isAtOutline = (point: Vec3): boolean => steps.some((step) => !isOnThing(cellAt(point) + step));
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
function placeByLidar(region: Region, hiding: Region[], scene: Scene, onFloor?: Segment): Segment | undefined {
  const { sight, sweep } = scene;
  const eye = sight.fixedFromOptical.translation;
  const [top, right, , left] = edgeMiddlesOf(region).map((pixel) => rayThrough(sight, pixel));
  const away = level(rayThrough(sight, middleOf(region.box)));
  const [points] = pointsOn(region, hiding, scene).sort((a, b) => b.length - a.length);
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
  const floorZ = floorZAt(sweep, points[0]);
  const seen = enclose([...sampled, leftEdge, rightEdge], yawOf(away), floorZ, topZ);
  const box = withUnseenSide(seen, [eye[0], eye[1], floorZ]);
  const outline = footprint(box);
  const cells = [...sweep.occupied.keys()].filter((cell) => distanceToPolygon(sweep.occupied[cell], outline) < errorM);
  return {
    ...segmentOfBox(box, errorM + PERCEPTION.error.cutShare * Math.min(1, widthM)),
    cells: Int32Array.from(cells),
    points: Float64Array.from(cells.flatMap((cell) => sweep.occupied[cell])),
    pixelBox: region.box,
    sensed: 'partly',
  };
}

export function measureByLidar(region: Region, others: Region[], scene: Scene): Segment | undefined {
  const { sight, floor, maxRangeM } = scene;
  const onFloor = (one: Region): Segment | undefined => standOnFloor(one, sight, floor, maxRangeM);
  function rangeOf(one: Region): number {
    const thing = onFloor(one);
    return thing ? planarDistance(thing.centroid, sight.fixedFromOptical.translation) : Infinity;
  }
  const nearer = others.filter((other) => rangeOf(other) < rangeOf(region));
  return placeByLidar(region, nearer, scene, isFootHidden(region, others) ? undefined : onFloor(region));
}
