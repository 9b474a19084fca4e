// Measures a region of the picture with depth, and turns it into a track.
import { median } from '../../geometry/arrays.ts';
import type { RankedRegion, SearchFrame } from '../../contracts/question.ts';
import { bottomOf, enclose, planarDistance, spanOf, topOf } from '../../geometry/planar.ts';
import { dot, heading, leftOf, minus, scaled, type Vec3 } from '../../geometry/rigid.ts';
import type { Search } from '../search.ts';
import { remainderOf } from '../../tracking/carve.ts';
import { backProject, depthNoiseM, pointAt, type Cloud } from '../../perception/cloud.ts';
import { pixelBoxOf } from '../../perception/grid-regions.ts';
import { groupCells } from '../../perception/grouping.ts';
import { describeSegment, type Segment } from '../../perception/segment.ts';
import { isMoving } from '../../tracking/track.ts';
import { countShared } from './proposals.ts';
import { EMBEDDING } from './thresholds.ts';

const { sameIou, minDepthShare, minCells, minRaisedShare, minPieceShare, wall } = EMBEDDING.extent;

function iouOf(cells: Int32Array, set: Set<number>): number {
  const common = countShared(cells, set);
  return common / (cells.length + set.size - common);
}

/** For a thing in or on a wall: the wall's normal, towards the camera. */
function wallNormalAt(thing: Segment, cloud: Cloud, { frame, segments }: Search['world']): Vec3 | undefined {
  const { box, centroid } = thing;
  const reachM = Math.max(wall.reachM, spanOf(box) / 2);
  const offsets = [...frame.depth.depthM.keys()]
    .filter((cell) => cloud[cell * 3 + 2] > box.centre[2] - box.size[2] / 4 && cloud[cell * 3 + 2] < topOf(box))
    .map((cell) => pointAt(cloud, cell))
    .filter((point) => planarDistance(point, centroid) < reachM)
    .map((point) => minus(point, centroid));
  const own = new Set(thing.cells);
  const standsFree = segments.reduce((sum, { cells }) => sum + countShared(cells, own), 0) > own.size / 3;
  if (standsFree && offsets.length < 2 * own.size) return undefined;

  const mean = (value: (offset: Vec3) => number): number =>
    offsets.reduce((sum, one) => sum + value(one), 0) / offsets.length;
  const covariance = (a: number, b: number): number =>
    mean((one) => one[a] * one[b]) - mean((one) => one[a]) * mean((one) => one[b]);
  const normal = leftOf(heading(Math.atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2));
  const toCamera = minus(frame.fixedFromOptical.translation, centroid);
  const roughnessM = Math.sqrt(mean((one) => dot(one, normal) ** 2));
  const isWall = roughnessM < wall.roughnessM + depthNoiseM(Math.hypot(...toCamera));
  return isWall ? scaled(normal, Math.sign(dot(normal, toCamera))) : undefined;
}

/** Undefined if too little of the region has depth. */
function measure(region: RankedRegion, { ground }: SearchFrame, { world, maxRangeM }: Search): Segment | undefined {
  const { frame, support } = world;
  const cloud = backProject(frame, maxRangeM);
  const describe = (cells: number[], cut: boolean): Segment => describeSegment({ cells, cut }, cloud, frame, support);
  const known = Array.from(region.cells).filter((cell) => !Number.isNaN(cloud[cell * 3]));
  const raised = known.filter((cell) => !ground[cell]);
  if (known.length < Math.max(minCells, minDepthShare.raised * region.cells.length)) return undefined;
  if (raised.length < minRaisedShare * known.length)
    return known.length < minDepthShare.flat * region.cells.length
      ? undefined
      : { ...describe(known, true), pixelBox: region.box, placedBy: 'surface' };

  // The edge of a region includes some background.
  const pieces = groupCells(cloud, frame, raised, 1);
  const rangeOf = ({ cells }: { cells: number[] }): number => median(cells.map((cell) => frame.depth.depthM[cell]));
  const rangeM = rangeOf(pieces[0]);
  const sizeM = (Math.min(region.box[2] - region.box[0], region.box[3] - region.box[1]) * rangeM) / frame.camera.fx;
  const own = pieces.filter(
    (piece) =>
      piece.cells.length >= minPieceShare * pieces[0].cells.length && Math.abs(rangeOf(piece) - rangeM) < sizeM,
  );
  // Its box in the picture also includes the parts that depth does not show.
  const background = new Set(pieces.filter((piece) => !own.includes(piece)).flatMap(({ cells }) => cells));
  const foreground = region.cells.filter((cell) => !background.has(cell));
  const ownCells = own.flatMap(({ cells }) => cells);
  const thing = { ...describe(ownCells, pieces[0].cut), pixelBox: pixelBoxOf(foreground, frame.depth, frame.camera) };
  const wallNormal = wallNormalAt(thing, cloud, world);
  if (!wallNormal) return thing;
  // A thing on a wall has no hidden back, so its box is not extended.
  const box = enclose(thing.outline, Math.atan2(wallNormal[1], wallNormal[0]), bottomOf(thing.box), topOf(thing.box));
  return { ...thing, box, wallNormal };
}

/** Reuses a depth segment that is nearly the same as the region. Undefined if depth cannot place the region. */
export function segmentOf(region: RankedRegion, searched: SearchFrame, search: Search): Segment | undefined {
  const measured = measure(region, searched, search);
  const own = new Set(measured?.cells);
  return search.world.segments.find(({ cells }) => iouOf(cells, own) >= sameIou.segment) ?? measured;
}

/** A known track, or a new one cut out of the tracks that contain the thing. Tracks in `kept` are never changed. */
export function trackOf(thing: Segment, kept: Set<number>, { world }: Search): number {
  const own = new Set(thing.cells);
  const inView = world.tracks.flatMap((track) => {
    const segment = world.visible.get(track.id);
    return segment ? [{ track, segment, overlap: iouOf(segment.cells, own) }] : [];
  });
  const known = inView.find(({ track, overlap }) =>
    isMoving(track)
      ? overlap >= sameIou.movingTrack
      : overlap >= sameIou.track && (!track.isPart || track.isCarved || track.placedBy),
  );
  if (known) return known.track.id;

  for (const { track, segment, overlap } of inView) {
    if (overlap === 0 || track.isCarved || kept.has(track.id)) continue;
    const [largest, ...others] = remainderOf(segment, (cell) => own.has(cell), world.frame, world.support);
    world.replaceTracks([track.id], largest ? [largest] : [], largest ? [track.id] : []);
    world.replaceTracks([], others);
  }
  return world.replaceTracks([], [{ ...thing, isCarved: !thing.placedBy }])[0];
}
