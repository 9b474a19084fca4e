// Places a thing where its outline in the picture meets the floor.
import { atHeight, dot, heightOver, leftOf, level, middleOf, planarDistance, plus } from '../../geometry/index.ts';
import { rayThrough, yawOf } from '../../geometry/index.ts';
import type { Box, Pixel, Plane, Sight } from '../../geometry/index.ts';
import type { Region } from '../observation.ts';
import { segmentOfBox, type Segment } from '../segment.ts';
import { PERCEPTION } from '../thresholds.ts';
import { FLOOR } from './thresholds.ts';

/** The pixels in the middle of its top, right, bottom and left edges. */
export const edgeMiddlesOf = ({ corners }: Region): Pixel[] =>
  corners.map((corner, i) => middleOf([...corner, ...corners[(i + 1) % 4]]));

/** Another thing that covers the bottom edge hides where this one stands. */
export const isFootHidden = ({ corners }: Region, others: Region[]): boolean =>
  others.some(({ box: [x0, y0, x1, y1] }) =>
    corners.slice(2).every(([u, v]) => u >= x0 && u <= x1 && v >= y0 && v <= y1),
  );

/** Uses the point where the box's bottom edge meets the floor. Undefined at the image border or near the horizon. */
export function standOnFloor(region: Region, sight: Sight, floor: Plane, maxRangeM: number): Segment | undefined {
  const { tiltErrorRad, boxErrorPx, maxErrorPerM, minHeightM } = FLOOR.measure;
  const { box: pixelBox } = region;
  const { camera } = sight;
  const eye = sight.fixedFromOptical.translation;
  const eyeM = heightOver(floor, eye);
  const edges = edgeMiddlesOf(region);
  const [top, right, bottom, left] = edges.map((pixel) => rayThrough(sight, pixel));
  const isAtBorder = ([u, v]: Pixel): boolean => Math.min(u, v, camera.width - u, camera.height - v) < boxErrorPx;
  const foot = atHeight(plus(eye, bottom, eyeM / -bottom[2]), eye[2] - eyeM);
  const footM = planarDistance(foot, eye);
  if (!(eyeM > 0 && bottom[2] < 0 && footM < maxRangeM) || isAtBorder(edges[2])) return undefined;

  const away = level(rayThrough(sight, middleOf(pixelBox)));
  const heightM = Math.max(minHeightM, eyeM + (footM * top[2]) / Math.hypot(top[0], top[1]));
  const slantM = Math.hypot(footM, eyeM - heightM / 2);
  const widthM = slantM * Math.abs(dot(left, leftOf(away)) - dot(right, leftOf(away)));
  const depthM = Math.min(widthM, PERCEPTION.unseenSide.maxDepthM);
  const rangeErrorM =
    ((footM ** 2 + eyeM ** 2) / eyeM) * Math.hypot(tiltErrorRad, (region.errorPx ?? boxErrorPx) / camera.fy);
  if (!(rangeErrorM < maxErrorPerM * slantM)) return undefined;

  // The box is made deeper by the range error, so that a path avoids every possible position.
  const centre = plus(atHeight(eye, foot[2] + heightM / 2), away, footM + depthM / 2);
  const box: Box = { centre, size: [depthM + rangeErrorM, widthM, heightM], yawRad: yawOf(away) };
  return {
    ...segmentOfBox(box, rangeErrorM + depthM / 2),
    pixelBox,
    cut: edges.some(isAtBorder),
    isCutAtSide: [edges[1], edges[3]].some(isAtBorder),
    sensed: 'not',
    isRangeEstimated: true,
  };
}
