// Finds which cells inside a model's box show its thing.
import type { PixelBox } from '../../contracts/index.ts';
import { areaOf, isInside, median, overlapOf, pixelBoxOf, sharedArea } from '../../geometry/index.ts';
import type { Region } from '../observation.ts';
import type { Group, Segment } from '../segment.ts';
import type { DepthSegment } from './describe.ts';
import { groupCells } from './grouping.ts';
import type { Measurable } from './measure.ts';
import { SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';

const { sameThingIou, otherThingIou, surroundShare, minPieceIou, secondThing, minPartCells } = DEPTH.boxes;

function isTwoThings({ pixelBox }: DepthSegment, box: PixelBox, others: Region[]): boolean {
  return others.some(
    (other) =>
      sharedArea(other.box, pixelBox) > secondThing.minShareInSegment * areaOf(other.box) &&
      sharedArea(other.box, box) < secondThing.maxShareInBox * areaOf(other.box),
  );
}

/** A segment that fits the box, or that lies in it and fills enough of it. */
function segmentFor(box: PixelBox, others: Region[], free: DepthSegment[], { view }: Measurable): Segment | undefined {
  const fitOf = ({ pixelBox }: DepthSegment): number => overlapOf(pixelBox, box);
  const [best] = free.toSorted((a, b) => fitOf(b) - fitOf(a));
  if (best && fitOf(best) > sameThingIou && !isTwoThings(best, box, others)) return best;
  const countInside = ({ cells }: Segment): number => cells.filter((cell) => isInside(box, cell, view)).length;
  const [fullest] = free.toSorted((a, b) => countInside(b) - countInside(a));
  if (!fullest || fullest.cells.length - countInside(fullest) >= minPartCells) return undefined;
  const fillShare = (countInside(fullest) * view.depth.stride ** 2) / areaOf(box);
  return fillShare > DEPTH.boxes.minFillShare ? fullest : undefined;
}

/**
 * A box also holds what is in front of the thing and behind it. Those go on outside the box, so the thing is the
 * connected piece whose own extent fits the box best.
 */
function pieceFor(
  box: PixelBox,
  open: number[],
  { view, cloud, surfaces, segments }: Measurable,
): number[] | undefined {
  const { depth, camera } = view;
  const acrossPx = surroundShare * (box[2] - box[0]);
  const downPx = surroundShare * (box[3] - box[1]);
  const around: PixelBox = [box[0] - acrossPx, box[1] - downPx, box[2] + acrossPx, box[3] + downPx];
  const isRaised = (cell: number): boolean => surfaces[cell] === SURFACE.thing || surfaces[cell] === SURFACE.wall;
  const raised = open.filter((cell) => isRaised(cell) && isInside(around, cell, view));
  const fitOf = ({ cells }: Group): number => overlapOf(pixelBoxOf(cells, depth, camera), box);
  // A thing that touches another, or hangs on a wall, goes on outside its box too, but it fills the box.
  function mayBeThing({ cells }: Group): boolean {
    const inside = cells.filter((cell) => isInside(box, cell, view)).length;
    const whole = segments.find((segment) => segment.cells.includes(cells[0]))?.cells ?? cells;
    return inside > DEPTH.boxes.minOwnShare * Math.min(whole.length, areaOf(box) / depth.stride ** 2);
  }
  const [best, ...others] = groupCells(cloud, view, raised, minPartCells)
    .filter(mayBeThing)
    .sort((a, b) => fitOf(b) - fitOf(a));
  if (!best || fitOf(best) <= minPieceIou) return undefined;
  // No one piece fills the box of a table that stands behind its chairs, so the pieces near the best are taken too.
  const rangeOf = ({ cells }: Group): number => depth.depthM[cells[cells.length >> 1]];
  const widthM = ((box[2] - box[0]) * rangeOf(best)) / camera.fx;
  const isNear = (other: Group): boolean => Math.abs(rangeOf(other) - rangeOf(best)) < widthM;
  const pieces = fitOf(best) > sameThingIou ? [best] : [best, ...others.filter(isNear)];
  const cells = pieces.flatMap((piece) => piece.cells).filter((cell) => isInside(box, cell, view));
  return cells.length < minPartCells ? undefined : cells.sort((a, b) => a - b);
}

/** For a flat thing: the whole box. None if its depth is widely spread, like the floor behind a transparent thing. */
function surfaceFor(box: PixelBox, open: number[], { view }: Measurable): number[] {
  const inside = open.filter((cell) => isInside(box, cell, view));
  const depthsM = inside.map((cell) => view.depth.depthM[cell]).filter((metres) => metres > 0);
  const medianM = median(depthsM);
  const sizeM = (Math.max(box[2] - box[0], box[3] - box[1]) * medianM) / view.camera.fx;
  const near = depthsM.filter((metres) => Math.abs(metres - medianM) < sizeM);
  return near.length < DEPTH.boxes.minSurfaceShare * depthsM.length ? [] : inside;
}

export function cellsInBox(box: PixelBox, others: Region[], scene: Measurable): Int32Array {
  const isOther = ({ pixelBox }: DepthSegment): boolean =>
    others.some((other) => overlapOf(pixelBox, other.box) > Math.max(otherThingIou, overlapOf(pixelBox, box)));
  const { free = [], taken = [] } = Object.groupBy(scene.segments, (segment) => (isOther(segment) ? 'taken' : 'free'));
  const segment = segmentFor(box, others, free, scene);
  if (segment) return segment.cells;
  const takenCells = new Set(taken.flatMap(({ cells }) => [...cells]));
  const open = [...scene.surfaces.keys()].filter((cell) => !takenCells.has(cell));
  return Int32Array.from(pieceFor(box, open, scene) ?? surfaceFor(box, open, scene));
}
