// Places a thing of which only a box in the picture is known.
import { median } from '../geometry/arrays.ts';
import type { PixelBox } from '../contracts/images.ts';
import { rayOf, type Pixel } from '../geometry/camera.ts';
import { footprint, planarDistance, type Box } from '../geometry/planar.ts';
import { atHeight, dot, leftOf, level, plus, radians, rotate, unit, yawOf, type Vec3 } from '../geometry/rigid.ts';
import { backProject, type Sight } from './cloud.ts';
import { heightOver, type Plane } from './plane.ts';
import { describeSegment, MAX_ASSUMED_DEPTH_M, type Segment } from './segment.ts';

/** In the picture's own directions, which need not be the image's. */
export interface Quad {
  /** Top left, top right, bottom right, bottom left. */
  corners: Pixel[];
  box: PixelBox;
}

/** A camera's tilt is rarely known better, and a model's box is a few pixels off. */
const TILT_ERROR_RAD = radians(0.5);
const BOX_ERROR_PX = 3;

export const rayThrough = ({ camera, fixedFromOptical }: Omit<Sight, 'depth'>, [u, v]: Pixel): Vec3 =>
  unit(rotate(fixedFromOptical, rayOf(camera, u - 0.5, v - 0.5)));

export const middleOf = ([x0, y0, x1, y1]: PixelBox): Pixel => [(x0 + x1) / 2, (y0 + y1) / 2];

export function isInside([x0, y0, x1, y1]: PixelBox, cell: number, { depth: { columns, stride } }: Sight): boolean {
  const [u, v] = [(cell % columns) * stride, Math.floor(cell / columns) * stride];
  return u >= x0 && u < x1 && v >= y0 && v < y1;
}

/** By the depth inside the box that belongs to no other thing; undefined if most of it has none. */
export function cutFromDepth(
  box: PixelBox,
  sight: Sight,
  support: Plane,
  others: Segment[],
  maxRangeM: number,
): Segment | undefined {
  const { depthM } = sight.depth;
  const taken = new Set(others.flatMap(({ cells }) => [...cells]));
  const inside = [...depthM.keys()].filter((cell) => isInside(box, cell, sight) && !taken.has(cell));
  const known = inside.filter((cell) => depthM[cell] > 0 && depthM[cell] <= maxRangeM);
  if (known.length < Math.max(6, 0.7 * inside.length)) return undefined;
  const medianM = median(known.map((cell) => depthM[cell]));
  const sizeM = (Math.max(box[2] - box[0], box[3] - box[1]) * medianM) / sight.camera.fx;
  const cells = known.filter((cell) => Math.abs(depthM[cell] - medianM) < sizeM);
  // Depth that runs far back is the floor behind something that the sensor looks through.
  if (cells.length < 0.9 * known.length) return undefined;
  const cloud = backProject(sight, maxRangeM);
  return { ...describeSegment({ cells, cut: true }, { cloud, indices: cells }, sight, support), placedBy: 'surface' };
}

/** By where the foot of its box meets the floor; undefined if the foot is out of the picture or near the horizon. */
export function standOnFloor(
  { corners, box: pixelBox }: Quad,
  sight: Sight,
  floor: Plane,
  maxRangeM: number,
): Segment | undefined {
  const { camera } = sight;
  const eye = sight.fixedFromOptical.translation;
  const eyeM = heightOver(floor, eye);
  const edges = corners.map((corner, i): Pixel => [
    (corner[0] + corners[(i + 1) % 4][0]) / 2,
    (corner[1] + corners[(i + 1) % 4][1]) / 2,
  ]);
  const [top, right, bottom, left] = edges.map((pixel) => rayThrough(sight, pixel));
  const isAtBorder = ([u, v]: Pixel): boolean => Math.min(u, v, camera.width - u, camera.height - v) < BOX_ERROR_PX;
  const foot = atHeight(plus(eye, bottom, eyeM / -bottom[2]), eye[2] - eyeM);
  const footM = planarDistance(foot, eye);
  if (!(eyeM > 0 && bottom[2] < 0 && footM < maxRangeM) || isAtBorder(edges[2])) return undefined;

  const away = level(rayThrough(sight, middleOf(pixelBox)));
  const overGround = (ray: Vec3): number => Math.hypot(ray[0], ray[1]);
  const heightM = Math.max(0.02, eyeM + (footM * top[2]) / overGround(top));
  const slantM = Math.hypot(footM, eyeM - heightM / 2);
  const widthM = slantM * Math.abs(dot(left, leftOf(away)) - dot(right, leftOf(away)));
  const depthM = Math.min(widthM, MAX_ASSUMED_DEPTH_M);
  const rangeErrorM = ((footM ** 2 + eyeM ** 2) / eyeM) * Math.hypot(TILT_ERROR_RAD, BOX_ERROR_PX / camera.fy);
  if (!(rangeErrorM < 0.4 * slantM)) return undefined;

  // The box takes in the doubt about its range, so that a route keeps clear of all of it.
  const centre = plus(atHeight(eye, foot[2] + heightM / 2), away, footM + depthM / 2);
  const box: Box = { centre, size: [depthM + rangeErrorM, widthM, heightM], yawRad: yawOf(away) };
  return {
    cells: Int32Array.of(0),
    points: Float64Array.from(centre),
    pixelBox,
    centroid: centre,
    outline: footprint(box),
    box,
    errorM: rangeErrorM + depthM / 2,
    cut: edges.some(isAtBorder),
    placedBy: 'floor',
  };
}
