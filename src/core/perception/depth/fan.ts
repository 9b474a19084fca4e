// What a depth image covers, seen from above.
import { dot, heading, leftOf, level, minus, planarDistance, rayOf, rotate, yawOf } from '../../geometry/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import type { View } from '../frame.ts';
import type { Fan } from '../observation.ts';
import { DEPTH } from './thresholds.ts';

const { marginShare, maxBlankShare, minDepthShare } = DEPTH.fan;

/** The first and last of the image's lines that lie just inside its depth. Many cameras have a blank border. */
function linesWithDepth(count: number, length: number, depthAt: (line: number, along: number) => number): number[] {
  function isBlank(line: number): boolean {
    let known = 0;
    for (let along = 0; along < length; along++) if (depthAt(line, along) > 0) known++;
    return known < minDepthShare * length;
  }
  let first = 0;
  while (first < maxBlankShare * count && isBlank(first)) first++;
  let last = count - 1;
  while (last > (1 - maxBlankShare) * count && isBlank(last)) last--;
  return [first + marginShare * count, last - marginShare * count];
}

/** Undefined for a camera that looks down so steeply that it sees all round its foot. */
export function fanOf({ camera, depth, fixedFromOptical }: View): Fan | undefined {
  const { columns, rows, stride, depthM } = depth;
  const edgeColumns = linesWithDepth(columns, rows, (column, row) => depthM[row * columns + column]);
  const edgeRows = linesWithDepth(rows, columns, (row, column) => depthM[row * columns + column]);
  const corners = edgeColumns.flatMap((column) =>
    edgeRows.map((row) => rotate(fixedFromOptical, rayOf(camera, column * stride, row * stride))),
  );
  const eye = fixedFromOptical.translation;
  const ahead = level(rotate(fixedFromOptical, [0, 0, 1]));
  const left = leftOf(ahead);
  const angleOf = (ray: Vec3): number => Math.atan2(dot(ray, left), dot(ray, ahead));
  const anglesRad = corners.map(angleOf).sort((a, b) => a - b);
  if (!anglesRad.every((angleRad) => Math.abs(angleRad) < Math.PI / 2)) return undefined;
  // Of the two corners on a side, the one nearer to the middle counts.
  const outOfLeft = heading(yawOf(ahead) + anglesRad[2] + Math.PI / 2);
  const outOfRight = heading(yawOf(ahead) + anglesRad[1] - Math.PI / 2);
  const topSlope = Math.max(...corners.map(([x, y, z]) => z / Math.hypot(x, y)));
  return {
    eye,
    bearingOf: (point) => angleOf(minus(point, eye)),
    isAtEdge(point, sign) {
      const outwards = sign > 0 ? outOfLeft : outOfRight;
      return (point[0] - eye[0]) * outwards[0] + (point[1] - eye[1]) * outwards[1] > 0;
    },
    topZAt: (point) => eye[2] + topSlope * planarDistance(point, eye),
  };
}
