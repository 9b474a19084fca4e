// Measures a region of the picture with depth.
import type { PixelBox } from '../../contracts/index.ts';
import { bottomOf, cellOverlapOf, countShared, dot, enclose, heading, leftOf, median } from '../../geometry/index.ts';
import { minus, pixelBoxOf, planarDistance, scaled, spanOf, sumOf, topOf } from '../../geometry/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import { depthNoiseM, type View } from '../frame.ts';
import { pointAt, type Cloud, type Segment } from '../segment.ts';
import { describeSegment } from './describe.ts';
import type { DepthScene } from './find-things.ts';
import { groupCells } from './grouping.ts';
import { DEPTH } from './thresholds.ts';

/** `cloud` ends at depth.max_range. `ground` is 1 for each cell that shows the ground. */
export type Measurable = DepthScene & { view: View; cloud: Cloud; ground: Uint8Array };

const { sameSegmentIou, minDepthShare, minCells, minRaisedShare, minPieceShare, wall } = DEPTH.measure;

/** For a thing in or on a wall: the wall's normal, towards the camera. */
function wallNormalAt(thing: Segment, { view, cloud, segments }: Measurable): Vec3 | undefined {
  const { box, centroid } = thing;
  const reachM = Math.max(wall.reachM, spanOf(box) / 2);
  const offsets = [...view.depth.depthM.keys()]
    .filter((cell) => cloud[cell * 3 + 2] > box.centre[2] - box.size[2] / 4 && cloud[cell * 3 + 2] < topOf(box))
    .map((cell) => pointAt(cloud, cell))
    .filter((point) => planarDistance(point, centroid) < reachM)
    .map((point) => minus(point, centroid));
  const own = new Set(thing.cells);
  const standsFree = sumOf(segments, ({ cells }) => countShared(cells, own)) > own.size / 3;
  if (standsFree && offsets.length < 2 * own.size) return undefined;

  const mean = (value: (offset: Vec3) => number): number => sumOf(offsets, value) / offsets.length;
  const covariance = (a: number, b: number): number =>
    mean((one) => one[a] * one[b]) - mean((one) => one[a]) * mean((one) => one[b]);
  const normal = leftOf(heading(Math.atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2));
  const toCamera = minus(view.fixedFromOptical.translation, centroid);
  const roughnessM = Math.sqrt(mean((one) => dot(one, normal) ** 2));
  const isWall = roughnessM < wall.roughnessM + depthNoiseM(Math.hypot(...toCamera));
  return isWall ? scaled(normal, Math.sign(dot(normal, toCamera))) : undefined;
}

/** Undefined if too little of the region has depth. */
function thingOn(region: Int32Array, pixelBox: PixelBox, scene: Measurable): Segment | undefined {
  const { view, cloud, ground, support } = scene;
  const describe = (cells: number[], cut: boolean): Segment => describeSegment({ cells, cut }, cloud, view, support);
  const known = Array.from(region).filter((cell) => !Number.isNaN(cloud[cell * 3]));
  const raised = known.filter((cell) => !ground[cell]);
  if (known.length < Math.max(minCells, minDepthShare.raised * region.length)) return undefined;
  if (raised.length < minRaisedShare * known.length)
    return known.length < minDepthShare.flat * region.length
      ? undefined
      : { ...describe(known, true), pixelBox, sensed: 'not' };

  // The edge of a region includes some background.
  const pieces = groupCells(cloud, view, raised, 1);
  const rangeOf = ({ cells }: { cells: number[] }): number => median(cells.map((cell) => view.depth.depthM[cell]));
  const rangeM = rangeOf(pieces[0]);
  const sizeM = (Math.min(pixelBox[2] - pixelBox[0], pixelBox[3] - pixelBox[1]) * rangeM) / view.camera.fx;
  const own = pieces.filter(
    (piece) =>
      piece.cells.length >= minPieceShare * pieces[0].cells.length && Math.abs(rangeOf(piece) - rangeM) < sizeM,
  );
  // Its box in the picture also includes the parts that depth does not show.
  const background = new Set(pieces.filter((piece) => !own.includes(piece)).flatMap(({ cells }) => cells));
  const foreground = region.filter((cell) => !background.has(cell));
  const ownCells = own.flatMap(({ cells }) => cells);
  const thing = { ...describe(ownCells, pieces[0].cut), pixelBox: pixelBoxOf(foreground, view.depth, view.camera) };
  const wallNormal = wallNormalAt(thing, scene);
  if (!wallNormal) return thing;
  // A thing on a wall has no hidden back, so its box is not extended.
  const box = enclose(thing.outline, Math.atan2(wallNormal[1], wallNormal[0]), bottomOf(thing.box), topOf(thing.box));
  return { ...thing, box, wallNormal };
}

/** The thing that some cells show: a segment that is nearly the same, if there is one. */
export function measureCells(cells: Int32Array, box: PixelBox, scene: Measurable): Segment | undefined {
  const thing = thingOn(cells, box, scene);
  const own = new Set(thing?.cells);
  return scene.segments.find((segment) => cellOverlapOf(segment.cells, own) >= sameSegmentIou) ?? thing;
}
