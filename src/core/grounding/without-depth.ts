// Places a thing from its outline in the picture: by a lidar if there is one, or else where it meets the floor.
import type { RankedRegion } from '../contracts/question.ts';
import type { Pixel } from '../geometry/camera.ts';
import { planarDistance, spanOf } from '../geometry/planar.ts';
import { standOnFloor, type Quad } from '../perception/from-box.ts';
import { placeByLidar } from '../perception/from-lidar.ts';
import { overlapOf } from '../perception/grid-regions.ts';
import type { Segment } from '../perception/segment.ts';
import { cornersOf } from '../prompts/box-question.ts';
import { pixelsToFloor } from './foot.ts';
import { uprightOfFrame, type Search } from './search.ts';
import { GROUNDING } from './thresholds.ts';

/** A region of the encoder may lack a thing's feet, or take in its shadow. */
export function quadOfRegion({ box, cells }: RankedRegion, { world: { frame, sweep }, image }: Search): Quad {
  const quarters = (Math.round(uprightOfFrame(frame).turnRad / (Math.PI / 2)) + 4) % 4;
  const seen = cornersOf(box).map((_, i, all) => all[(i + 4 - quarters) % 4]);
  const heightPx = quarters % 2 === 0 ? box[3] - box[1] : box[2] - box[0];
  const errorPxOf = (px: number): number => frame.depth.stride + GROUNDING.regionErrorShare * px;
  const down = [0, 1].map((axis) => (seen[3][axis] - seen[0][axis]) / heightPx) as Pixel;
  // What lies below a region may also be a nearer thing, whose range must not overrule the lidar's.
  const morePx = sweep ? 0 : pixelsToFloor(seen.slice(2), down, errorPxOf(heightPx), image, frame);
  const corners = seen.map(([u, v], i): Pixel => (i < 2 ? [u, v] : [u + down[0] * morePx, v + down[1] * morePx]));
  return { corners, box, cells, errorPx: errorPxOf(heightPx + morePx) };
}

/** `others` are the boxes of the other named things. One that covers the bottom edge hides where the thing stands. */
export function placeWithoutDepth(quad: Quad, others: Quad[], { world, maxRangeM }: Search): Segment | undefined {
  const { frame, support, sweep } = world;
  const [left, top, right, low] = quad.box;
  // The corners may have been moved down, over the very thing that hides the foot.
  const bottom = quad.corners
    .slice(2)
    .map(([u, v]) => [Math.min(right, Math.max(left, u)), Math.min(low, Math.max(top, v))]);
  const isFootHidden = others.some(({ box: [x0, y0, x1, y1] }) =>
    bottom.every(([u, v]) => u >= x0 && u <= x1 && v >= y0 && v <= y1),
  );
  const onFloor = isFootHidden ? undefined : standOnFloor(quad, frame, support, maxRangeM);
  if (!sweep) return onFloor;
  const rangeOf = (one: Quad): number => {
    const placed = standOnFloor(one, frame, support, maxRangeM);
    return placed ? planarDistance(placed.centroid, frame.fixedFromOptical.translation) : Infinity;
  };
  const ownRangeM = rangeOf(quad);
  return placeByLidar(
    quad,
    others.filter((other) => rangeOf(other) < ownRangeM),
    onFloor,
    frame,
    sweep,
  );
}

/** Two regions that stand in one place are parts of one thing, such as a head and a body. The wider one is kept. */
export function oneForEachPlace(things: Segment[]): Segment[] {
  const widthOf = ({ box }: Segment): number => Math.min(box.size[0], box.size[1]);
  return things.filter((thing) =>
    things.every(
      (other) =>
        widthOf(other) <= widthOf(thing) || planarDistance(other.centroid, thing.centroid) > widthOf(other) / 2,
    ),
  );
}

/** Reuses the track that this search has made for the same thing, and replaces the lidar's own clusters of it. */
export function trackWithoutDepth(thing: Segment, kept: Set<number>, { world }: Search): number {
  const [known] =
    [...world.visible].find(
      ([, { pixelBox }]) => overlapOf(pixelBox, thing.pixelBox) > GROUNDING.boxes.otherThingIou,
    ) ?? [];
  if (known !== undefined) return known;
  const pieces = world.tracks.filter(
    ({ id, box, isPart }) =>
      thing.placedBy === 'lidar' &&
      !isPart &&
      !kept.has(id) &&
      planarDistance(box.centre, thing.centroid) < spanOf(thing.box) / 2,
  );
  return world.replaceTracks(
    pieces.map(({ id }) => id),
    [thing],
  )[0];
}
