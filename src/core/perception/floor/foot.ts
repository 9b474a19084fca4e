// An encoder's region is often only a part, such as a shirt or a table top. This follows the thing down to the floor.
import type { Rgb } from '../../contracts/index.ts';
import { distance, length, rayThrough, type Pixel, type Vec3 } from '../../geometry/index.ts';
import type { Frame, Picture } from '../frame.ts';
import type { Region } from '../observation.ts';
import { FLOOR } from './thresholds.ts';

const { gridSteps, floorShare, minAlikeShare, alike, startShare, goOnShare, samples, errorShare } = FLOOR.foot;

function colorAt({ width, height, data }: Rgb, [u, v]: Pixel): Vec3 | undefined {
  const at = 3 * (Math.floor(v) * width + Math.floor(u));
  return u >= 0 && v >= 0 && u < width && v < height ? [data[at], data[at + 1], data[at + 2]] : undefined;
}

/** The colours where the camera looks down most steeply, which are mostly the floor's. */
function floorColors(image: Rgb, frame: Frame): Vec3[] {
  const pixels = Array.from({ length: gridSteps ** 2 }, (_, i): Pixel => [
    (((i % gridSteps) + 0.5) * image.width) / gridSteps,
    ((Math.floor(i / gridSteps) + 0.5) * image.height) / gridSteps,
  ]);
  return pixels
    .map((pixel) => ({ pixel, z: rayThrough(frame, pixel)[2] }))
    .sort((a, b) => a.z - b.z)
    .slice(0, floorShare * pixels.length)
    .map(({ pixel }) => colorAt(image, pixel)!);
}

/** How many pixels below the edge from `a` to `b` the floor begins. `down` is one pixel long. Zero if it is there at once. */
function pixelsToFloor([a, b]: Pixel[], down: Pixel, fromPx: number, image: Rgb, frame: Frame): number {
  const floor = floorColors(image, frame);
  const isFloor = (color: Vec3): boolean =>
    floor.filter((one) => distance(one, color) < alike.levels + alike.share * length(one)).length >
    minAlikeShare * floor.length;
  function coveredShare(px: number): number {
    const pixelAt = (i: number): Pixel =>
      [0, 1].map((axis) => a[axis] + ((b[axis] - a[axis]) * (i + 0.5)) / samples + down[axis] * px) as Pixel;
    const colors = Array.from({ length: samples }, (_, i) => colorAt(image, pixelAt(i)));
    return colors.filter((color) => color && !isFloor(color)).length / samples;
  }
  if (coveredShare(fromPx) < startShare) return 0;
  let px = fromPx;
  while (coveredShare(px) > goOnShare) px += frame.depth.stride / 2;
  return px;
}

/** A box that a model drew holds the whole thing already. */
export function downToFloor(region: Region, { frame, image }: Picture): Region {
  const { corners, cells, errorPx = 0 } = region;
  if (!cells) return region;
  const [top, , , bottom] = corners;
  const heightPx = Math.hypot(bottom[0] - top[0], bottom[1] - top[1]);
  const down: Pixel = [(bottom[0] - top[0]) / heightPx, (bottom[1] - top[1]) / heightPx];
  const morePx = pixelsToFloor(corners.slice(2), down, errorPx, image, frame);
  return {
    ...region,
    corners: corners.map(([u, v], i) => (i < 2 ? [u, v] : [u + down[0] * morePx, v + down[1] * morePx])),
    errorPx: errorPx + errorShare * morePx,
  };
}
