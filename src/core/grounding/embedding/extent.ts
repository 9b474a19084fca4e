// Appearance finds a thing, and depth measures it: from a region of the picture to a track.
import { median } from '../../geometry/arrays.ts';
import type { RankedRegion, SearchFrame } from '../../contracts/question.ts';
import { bottomOf, enclose, planarDistance, spanOf, topOf } from '../../geometry/planar.ts';
import { dot, heading, leftOf, minus, scaled, type Vec3 } from '../../geometry/rigid.ts';
import type { Search } from '../search.ts';
import { remainderOf } from '../../tracking/carve.ts';
import { backProject, depthNoiseM, pointAt, type Cloud } from '../../perception/cloud.ts';
import { pixelBoxOf } from '../../perception/grid-regions.ts';
import { groupCells } from '../../perception/grouping.ts';
import type { WorldModel } from '../../mapping/world-model.ts';
import { describeSegment, type Segment } from '../../perception/segment.ts';
import { isMoving } from '../../tracking/track.ts';

const EXTENT = {
  /** Cells in common over cells in either, from which a region is a depth segment, and a thing is a known track. */
  sameSegment: 0.75,
  sameTrack: 0.85,
  /** A moving track has been followed while the encoder worked, so a looser fit is better than a new track. */
  sameMover: 0.3,
  /** The share of a region that must have depth. Glass and far things have less. */
  minDepthShare: 0.25,
  minCells: 6,
  /** With less of it above the ground, it lies flat; nearly all of it must then have depth. */
  minRaisedShare: 0.25,
  minFlatDepthShare: 0.7,
  /** A loose piece of a region with a smaller share of its cells is background. */
  minPieceShare: 0.05,
  /** How far round a thing its wall is looked for, and the standard deviation of a wall's points from its plane. */
  wallReachM: 0.25,
  wallRoughnessM: 0.03,
};

const countIn = (cells: Int32Array, set: Set<number>): number => cells.filter((cell) => set.has(cell)).length;

function overlapOfCells(cells: Int32Array, set: Set<number>): number {
  const common = countIn(cells, set);
  return common / (cells.length + set.size - common);
}

/** For a thing in or on a wall: the wall's normal, towards the camera. */
function wallNormalAt(thing: Segment, cloud: Cloud, { frame, segments }: WorldModel): Vec3 | undefined {
  const { box, centroid } = thing;
  const reachM = Math.max(EXTENT.wallReachM, spanOf(box) / 2);
  const offsets = [...frame.depth.depthM.keys()]
    .filter((cell) => cloud[cell * 3 + 2] > box.centre[2] - box.size[2] / 4 && cloud[cell * 3 + 2] < topOf(box))
    .map((cell) => pointAt(cloud, cell))
    .filter((point) => planarDistance(point, centroid) < reachM)
    .map((point) => minus(point, centroid));
  const own = new Set(thing.cells);
  const standsFree = segments.reduce((sum, { cells }) => sum + countIn(cells, own), 0) > own.size / 3;
  if (standsFree && offsets.length < 2 * own.size) return undefined;

  const mean = (value: (offset: Vec3) => number): number =>
    offsets.reduce((sum, one) => sum + value(one), 0) / offsets.length;
  const covariance = (a: number, b: number): number =>
    mean((one) => one[a] * one[b]) - mean((one) => one[a]) * mean((one) => one[b]);
  const normal = leftOf(heading(Math.atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2));
  const toCamera = minus(frame.fixedFromOptical.translation, centroid);
  const roughnessM = Math.sqrt(mean((one) => dot(one, normal) ** 2));
  const isWall = roughnessM < EXTENT.wallRoughnessM + depthNoiseM(Math.hypot(...toCamera));
  return isWall ? scaled(normal, Math.sign(dot(normal, toCamera))) : undefined;
}

/** Undefined if too little of the region has depth. */
function measure(region: RankedRegion, { ground }: SearchFrame, { world, maxRangeM }: Search): Segment | undefined {
  const { frame, support } = world;
  const cloud = backProject(frame, maxRangeM);
  const describe = (cells: number[], cut: boolean): Segment =>
    describeSegment({ cells, cut }, { cloud, indices: cells }, frame, support);
  const known = Array.from(region.cells).filter((cell) => !Number.isNaN(cloud[cell * 3]));
  const raised = known.filter((cell) => !ground[cell]);
  if (known.length < Math.max(EXTENT.minCells, EXTENT.minDepthShare * region.cells.length)) return undefined;
  if (raised.length < EXTENT.minRaisedShare * known.length)
    return known.length < EXTENT.minFlatDepthShare * region.cells.length
      ? undefined
      : { ...describe(known, true), pixelBox: region.box, placedBy: 'surface' };

  // The edge of a region takes in some of what is behind it.
  const pieces = groupCells(cloud, frame, raised, 1).sort((a, b) => b.cells.length - a.cells.length);
  const rangeOf = ({ cells }: { cells: number[] }): number => median(cells.map((cell) => frame.depth.depthM[cell]));
  const rangeM = rangeOf(pieces[0]);
  const sizeM = (Math.min(region.box[2] - region.box[0], region.box[3] - region.box[1]) * rangeM) / frame.camera.fx;
  const own = pieces.filter(
    (piece) =>
      piece.cells.length >= EXTENT.minPieceShare * pieces[0].cells.length && Math.abs(rangeOf(piece) - rangeM) < sizeM,
  );
  // Its box in the picture also takes in the parts that depth does not show.
  const background = new Set(pieces.filter((piece) => !own.includes(piece)).flatMap(({ cells }) => cells));
  const pixelBox = pixelBoxOf(
    region.cells.filter((cell) => !background.has(cell)),
    frame.depth,
    frame.camera,
  );
  const thing = {
    ...describe(
      own.flatMap(({ cells }) => cells),
      pieces[0].cut,
    ),
    pixelBox,
  };
  const wallNormal = wallNormalAt(thing, cloud, world);
  if (!wallNormal) return thing;
  // It has no unseen side.
  const box = enclose(thing.outline, Math.atan2(wallNormal[1], wallNormal[0]), bottomOf(thing.box), topOf(thing.box));
  return { ...thing, box, wallNormal };
}

/** The thing in a region: the depth segment that is nearly the same, if there is one. Undefined if depth cannot place it. */
export function segmentOf(region: RankedRegion, searched: SearchFrame, search: Search): Segment | undefined {
  const measured = measure(region, searched, search);
  const own = new Set(measured?.cells);
  return search.world.segments.find(({ cells }) => overlapOfCells(cells, own) >= EXTENT.sameSegment) ?? measured;
}

/**
 * The track of a thing: one that is known, or a new one carved out of those that hold it. Tracks in `kept` are never
 * changed, so that finding one name does not undo another.
 */
export function trackOf(thing: Segment, kept: Set<number>, { world }: Search): number {
  const own = new Set(thing.cells);
  const inView = world.tracks.flatMap((track) => {
    const segment = world.visible.get(track.id);
    return segment ? [{ track, segment, overlap: overlapOfCells(segment.cells, own) }] : [];
  });
  const known = inView.find(({ track, overlap }) =>
    isMoving(track)
      ? overlap >= EXTENT.sameMover
      : overlap >= EXTENT.sameTrack && (!track.isPart || track.isCarved || track.placedBy),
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
