// Checks the labels of things that were out of view, and of things that depth does not show.
import type { Inquiry } from '../contracts/question.ts';
import { project } from '../geometry/camera.ts';
import { bottomOf, footprint, spanOf } from '../geometry/planar.ts';
import { apply, atHeight, invert, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { Frame } from '../perception/frame.ts';
import { DepthProbe } from '../perception/probe.ts';
import { pixelsOf } from '../prompts/choice.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Track } from '../tracking/track.ts';
import { drawBoxes, placeOnFloor } from './boxes.ts';
import { hasNewcomers, recogniseLost } from './recognise.ts';
import { paletteAt, type Search } from './search.ts';
import { GROUNDING } from './thresholds.ts';

/** The depth cells of the points; undefined if any is outside the picture. */
function cellsAt(points: Vec3[], { camera, depth, fixedFromOptical }: Frame): Int32Array | undefined {
  const opticalFromFixed = invert(fixedFromOptical);
  const cells = Int32Array.from(points, (point) => {
    const pixel = project(camera, apply(opticalFromFixed, point));
    const [column, row] = pixel?.map((px) => Math.round(px / depth.stride)) ?? [-1, -1];
    return column >= 0 && row >= 0 && column < depth.columns && row < depth.rows ? row * depth.columns + column : -1;
  });
  return cells.includes(-1) ? undefined : cells;
}

function dueForConfirmation({ tracks, frame }: WorldModel, labels: LabelStore, inUse: Set<number>): Track[] {
  const { everyS, maxUnknownShare } = GROUNDING.recheck;
  const isInView = ({ placedBy, box, samples }: Track): boolean =>
    placedBy === 'floor'
      ? cellsAt(footprint({ ...box, centre: atHeight(box.centre, bottomOf(box)) }), frame) !== undefined
      : cellsAt(samples, frame) !== undefined && new DepthProbe(frame).shareOf('unknown', samples) < maxUnknownShare;
  return tracks
    .filter(({ id, placedBy }) => placedBy && inUse.has(id) && labels.labelOf(id))
    .filter((track) => frame.stampNs - track.lastSeenNs > toNs(everyS) && isInView(track));
}

/** A small piece at the edge of the view says too little about a thing's colours, so its check waits. */
function doubtedIn({ tracks, visible }: WorldModel, labels: LabelStore): number[] {
  return labels.doubted(visible).filter((id) => {
    const [{ cut, box }, track] = [visible.get(id)!, tracks.find((one) => one.id === id)!];
    const { minSizeShare } = GROUNDING.recheck;
    return !cut || (box.size[2] > minSizeShare * track.box.size[2] && spanOf(box) > minSizeShare * spanOf(track.box));
  });
}

export const needsRecheck = (world: WorldModel, labels: LabelStore, inUse: Set<number>): boolean =>
  doubtedIn(world, labels).length > 0 ||
  hasNewcomers(world, labels) ||
  dueForConfirmation(world, labels, inUse).length > 0;

/** Compares colours, which needs no model. Without depth, the model must draw the boxes again. */
export function* recheck(given: Omit<Search, 'image'>, inUse: Set<number>): Inquiry<void> {
  const { world, labels } = given;
  const { frame, visible } = world;
  const search = { ...given, image: yield* pixelsOf(frame) };
  const recheckColors = (id: number, cells: Int32Array): boolean => labels.recheck(id, paletteAt(cells, search));
  for (const id of doubtedIn(world, labels)) recheckColors(id, visible.get(id)!.cells);
  recogniseLost(search);

  const due = dueForConfirmation(world, labels, inUse);
  const names = due.map(({ id }) => labels.labelOf(id));
  const boxes = world.assumed && due.length > 0 ? yield* drawBoxes(names, search) : undefined;
  for (const { id, samples } of due) {
    const quads = boxes?.get(labels.labelOf(id)) ?? [];
    const moved = quads.length === 1 ? placeOnFloor(quads[0], boxes!, search) : undefined;
    if (moved && !moved.cut) world.replaceTracks([id], [moved], [id]);
    else if (boxes ? quads.length === 1 : recheckColors(id, cellsAt(samples, frame)!)) world.confirmTrack(id);
    else world.replaceTracks([id], []);
  }
}
