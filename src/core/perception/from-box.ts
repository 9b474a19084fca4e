// Finds the position of a thing from its box in the image.
import { median } from '../geometry/arrays.ts';
import type { PixelBox } from '../contracts/images.ts';
import { rayOf, type Pixel } from '../geometry/camera.ts';
import { footprint, planarDistance, type Box } from '../geometry/planar.ts';
import { atHeight, dot, leftOf, level, plus, rotate, unit, yawOf, type Vec3 } from '../geometry/rigid.ts';
import { backProject, type Sight } from './cloud.ts';
import { heightOver, type Plane } from './plane.ts';
import { describeSegment, type Segment } from './segment.ts';
import { PERCEPTION } from './thresholds.ts';

/** A box that the model drew, in image pixels. The model's picture may be a rotated copy of the image. */
export interface Quad {
  /** Top left, top right, bottom right and bottom left, as the model saw them. */
  corners: Pixel[];
  box: PixelBox;
  /** How far its edges may be off, if that is more than for a model's box. */
  errorPx?: number;
  /** The cells of the depth grid that show the thing, if they are known. */
  cells?: Int32Array;
}

export const rayThrough = ({ camera, fixedFromOptical }: Omit<Sight, 'depth'>, [u, v]: Pixel): Vec3 =>
  unit(rotate(fixedFromOptical, rayOf(camera, u - 0.5, v - 0.5)));

export const middleOf = ([x0, y0, x1, y1]: PixelBox): Pixel => [(x0 + x1) / 2, (y0 + y1) / 2];

export function isInside([x0, y0, x1, y1]: PixelBox, cell: number, { depth: { columns, stride } }: Sight): boolean {
  const [u, v] = [(cell % columns) * stride, Math.floor(cell / columns) * stride];
  return u >= x0 && u < x1 && v >= y0 && v < y1;
}

/** Uses the depth in the box that belongs to no other segment. Undefined if too little of the box has depth. */
export function cutFromDepth(
  box: PixelBox,
  sight: Sight,
  support: Plane,
  others: Segment[],
  maxRangeM: number,
): Segment | undefined {
  const { minCells, minKnownShare, minSurfaceShare } = PERCEPTION.fromBox.depth;
  const { depthM } = sight.depth;
  const taken = new Set(others.flatMap(({ cells }) => [...cells]));
  const inside = [...depthM.keys()].filter((cell) => isInside(box, cell, sight) && !taken.has(cell));
  const known = inside.filter((cell) => depthM[cell] > 0 && depthM[cell] <= maxRangeM);
  if (known.length < Math.max(minCells, minKnownShare * inside.length)) return undefined;
  const medianM = median(known.map((cell) => depthM[cell]));
  const sizeM = (Math.max(box[2] - box[0], box[3] - box[1]) * medianM) / sight.camera.fx;
  const cells = known.filter((cell) => Math.abs(depthM[cell] - medianM) < sizeM);
  // Widely spread depth is the floor behind a transparent thing.
  if (cells.length < minSurfaceShare * known.length) return undefined;
  const cloud = backProject(sight, maxRangeM);
  return { ...describeSegment({ cells, cut: true }, cloud, sight, support), placedBy: 'surface' };
}

/** For a thing that has no cells of depth. */
export function segmentOfBox(box: Box, errorM: number, pixelBox: PixelBox = [0, 0, 0, 0]): Segment {
  const [centroid, outline] = [box.centre, footprint(box)];
  const edges = { cut: false, isCutAtSide: false, exposure: 1 };
  return {
    cells: Int32Array.of(0),
    points: Float64Array.from(centroid),
    pixelBox,
    centroid,
    outline,
    box,
    errorM,
    ...edges,
  };
}

/** The pixels in the middle of its top, right, bottom and left edges. */
export const edgeMiddlesOf = ({ corners }: Quad): Pixel[] =>
  corners.map((corner, i) => middleOf([...corner, ...corners[(i + 1) % 4]]));

/** Uses the point where the box's bottom edge meets the floor. Undefined at the image border or near the horizon. */
export function standOnFloor(quad: Quad, sight: Sight, floor: Plane, maxRangeM: number): Segment | undefined {
  const { tiltErrorRad, boxErrorPx, maxErrorPerM, minHeightM } = PERCEPTION.fromBox.floor;
  const { box: pixelBox } = quad;
  const { camera } = sight;
  const eye = sight.fixedFromOptical.translation;
  const eyeM = heightOver(floor, eye);
  const edges = edgeMiddlesOf(quad);
  const [top, right, bottom, left] = edges.map((pixel) => rayThrough(sight, pixel));
  const isAtBorder = ([u, v]: Pixel): boolean => Math.min(u, v, camera.width - u, camera.height - v) < boxErrorPx;
  const foot = atHeight(plus(eye, bottom, eyeM / -bottom[2]), eye[2] - eyeM);
  const footM = planarDistance(foot, eye);
  if (!(eyeM > 0 && bottom[2] < 0 && footM < maxRangeM) || isAtBorder(edges[2])) return undefined;

  const away = level(rayThrough(sight, middleOf(pixelBox)));
  const heightM = Math.max(minHeightM, eyeM + (footM * top[2]) / Math.hypot(top[0], top[1]));
  const slantM = Math.hypot(footM, eyeM - heightM / 2);
  const widthM = slantM * Math.abs(dot(left, leftOf(away)) - dot(right, leftOf(away)));
  const depthM = Math.min(widthM, PERCEPTION.segment.unseenSide.maxDepthM);
  const rangeErrorM =
    ((footM ** 2 + eyeM ** 2) / eyeM) * Math.hypot(tiltErrorRad, (quad.errorPx ?? boxErrorPx) / camera.fy);
  if (!(rangeErrorM < maxErrorPerM * slantM)) return undefined;

  // The box is made deeper by the range error, so that a path avoids every possible position.
  const centre = plus(atHeight(eye, foot[2] + heightM / 2), away, footM + depthM / 2);
  const box: Box = { centre, size: [depthM + rangeErrorM, widthM, heightM], yawRad: yawOf(away) };
  return {
    ...segmentOfBox(box, rangeErrorM + depthM / 2, pixelBox),
    cut: edges.some(isAtBorder),
    isCutAtSide: [edges[1], edges[3]].some(isAtBorder),
    placedBy: 'floor',
  };
}
