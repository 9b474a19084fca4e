// Fits a track's box to a new view of its thing.
import { bottomOf, convexHull, dot, enclose, footprint, heading, leftOf, lerp, minus } from '../geometry/index.ts';
import { planarDistance, plus, spanOf, topOf, widthOf } from '../geometry/index.ts';
import type { Box, Polygon, Vec3 } from '../geometry/index.ts';
import { withUnseenSide, type Segment } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';

export interface Shape {
  box: Box;
  errorM: number;
  /** Set until it has been seen whole: the outline of all parts seen so far, and the width of the widest one. */
  pieced?: { outline: Polygon; widestM: number };
}

const { blendShare, minWidthShareForPosition, minWidthShareForYaw, minWidthShareForDrift } = TRACKING.box;

/** Moves a box by the smallest distance that makes it cover an outline. */
export function slideOver(box: Box, outline: Polygon): Box {
  const seen = enclose(outline, box.yawRad, 0, 0);
  const centre = [heading(box.yawRad), leftOf(heading(box.yawRad))].reduce((moved, axis, i) => {
    const offset = dot(minus(seen.centre, box.centre), axis);
    const slackM = Math.abs(box.size[i] - seen.size[i]) / 2;
    return plus(moved, axis, Math.sign(offset) * Math.max(0, Math.abs(offset) - slackM));
  }, box.centre);
  return { ...box, centre };
}

function blend(old: Box, seen: Box, share: number): Box {
  const quarters = Math.round((seen.yawRad - old.yawRad) / (Math.PI / 2));
  const size: Vec3 = quarters % 2 === 0 ? seen.size : [seen.size[1], seen.size[0], seen.size[2]];
  return {
    centre: lerp(old.centre, seen.centre, share),
    size: lerp(old.size, size, share),
    yawRad: old.yawRad + share * (seen.yawRad - (quarters * Math.PI) / 2 - old.yawRad),
  };
}

export function shapeOf({ box, errorM, cut, outline }: Segment): Shape {
  return { box, errorM, pieced: cut ? { outline, widestM: spanOf(box) } : undefined };
}

/** For a thing that is moving. A narrow part of it moves its box, but does not shrink it. */
export function followShape(known: Shape, segment: Segment): Shape {
  const { box: seen, isCutAtSide, outline } = segment;
  const isNarrow = spanOf(seen) < minWidthShareForPosition * (known.pieced?.widestM ?? Infinity);
  if (segment.cut && isNarrow && (isCutAtSide || !known.pieced))
    return { ...known, box: slideOver(known.box, outline), pieced: known.pieced && { ...known.pieced, outline } };
  if (!segment.cut) return shapeOf(segment);
  const bottom = Math.min(bottomOf(known.box), bottomOf(seen));
  const top = Math.max(topOf(known.box), topOf(seen));
  return { ...shapeOf(segment), box: enclose(footprint(seen), seen.yawRad, bottom, top) };
}

/** For a thing that stands still. A cut segment may grow its box, but never shrinks it. */
export function growShape(known: Shape, segment: Segment, eye: Vec3): Shape {
  const { box: seen, errorM } = segment;
  const { box, pieced } = known;
  if (segment.isShared) return known;
  if (!segment.cut) {
    const isSame = !pieced && planarDistance(box.centre, seen.centre) < known.errorM + errorM;
    return { box: isSame ? blend(box, seen, blendShare) : seen, errorM, pieced: undefined };
  }
  const bottom = Math.min(bottomOf(box), bottomOf(seen));
  const top = Math.max(topOf(box), topOf(seen));
  const isAsWide = [spanOf, widthOf].every((sizeOf) => sizeOf(seen) > minWidthShareForDrift * sizeOf(box));
  // A view of its whole width corrects the drift of odometry, which would otherwise only ever widen the box.
  if (!segment.isCutAtSide && isAsWide) {
    const blended = blend(box, enclose(footprint(seen), seen.yawRad, bottom, top), pieced ? 1 : blendShare);
    return { ...known, box: blended, pieced: pieced && { outline: segment.outline, widestM: spanOf(seen) } };
  }
  if (!pieced) return { ...known, box: enclose([...footprint(box), ...segment.outline], box.yawRad, bottom, top) };
  const widestM = Math.max(pieced.widestM, spanOf(seen));
  const outline = convexHull([...pieced.outline, ...segment.outline]);
  const yawRad = spanOf(seen) > minWidthShareForYaw * widestM ? seen.yawRad : box.yawRad;
  return { box: withUnseenSide(enclose(outline, yawRad, bottom, top), eye), errorM, pieced: { outline, widestM } };
}
