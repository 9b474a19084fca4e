// Checks the labels of things that were out of view, and of things that depth does not show.
import type { Inquiry } from '../contracts/question.ts';
import { project } from '../geometry/camera.ts';
import { bottomOf, footprint, spanOf } from '../geometry/planar.ts';
import { apply, atHeight, invert, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { placeIn } from '../language/place.ts';
import type { Quad } from '../perception/from-box.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { Frame } from '../perception/frame.ts';
import { DepthProbe } from '../perception/probe.ts';
import type { Boxes } from '../prompts/box-question.ts';
import { InquiryFailed, pixelsOf } from '../prompts/choice.ts';
import { refined } from '../tracking/floor-fix.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Track } from '../tracking/track.ts';
import { drawBoxes, otherQuads } from './boxes.ts';
import { searchFrameOf } from './embedding/locator.ts';
import { EMBEDDING } from './embedding/thresholds.ts';
import { hasNewcomers, recogniseLost } from './recognise.ts';
import { paletteAt, type Search } from './search.ts';
import { GROUNDING } from './thresholds.ts';
import { placeWithoutDepth, quadOfRegion } from './without-depth.ts';

/** The depth cells of the points; undefined if any is outside the picture. */
export function cellsAt(points: Vec3[], { camera, depth, fixedFromOptical }: Frame): Int32Array | undefined {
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
    .filter(({ id, placedBy }) => placedBy && placedBy !== 'lidar' && inUse.has(id) && labels.labelOf(id))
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

/** Compares colours, which needs no model. Without depth, the things must be found again. */
export function* recheck(given: Omit<Search, 'image'>, inUse: Set<number>): Inquiry<void> {
  const { world, labels } = given;
  const { frame, visible } = world;
  const search = { ...given, image: yield* pixelsOf(frame) };
  const recheckColors = (id: number, cells: Int32Array): boolean => labels.recheck(id, paletteAt(cells, search));
  for (const id of doubtedIn(world, labels)) recheckColors(id, visible.get(id)!.cells);
  recogniseLost(search);

  const due = dueForConfirmation(world, labels, inUse);
  if (world.assumed) return yield* placeAgain(due, search);
  for (const { id, samples } of due) {
    if (recheckColors(id, cellsAt(samples, frame)!)) world.confirmTrack(id);
    else world.replaceTracks([id], []);
  }
}

/** The outlines that may be a thing, with the others that could hide it. `isSure` if it may have moved there. */
type Sighting = { quad: Quad; others: Quad[]; isSure: boolean };

function* sightingsOf(name: string, boxes: Boxes | undefined, search: Search): Inquiry<Sighting[]> {
  const quads = boxes?.get(name);
  if (quads) return quads.map((quad) => ({ quad, others: otherQuads(quad, boxes!), isSure: quads.length === 1 }));
  const reply = yield { kind: 'search', name, frame: searchFrameOf(search) };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  const { refuse, accept } = EMBEDDING.verdict;
  return (reply.kind === 'regions' ? reply.regions : [])
    .filter(({ score }) => score >= refuse)
    .map((region, _, all) => ({
      quad: quadOfRegion(region, search),
      others: [],
      isSure: all.length === 1 && region.score >= accept,
    }));
}

/** Each new bearing refines a thing's place. */
function* placeAgain(due: Track[], search: Search): Inquiry<void> {
  const { world, labels, profile } = search;
  const names = due.map(({ id }) => labels.labelOf(id)).map((name) => placeIn(name)?.head ?? name);
  const boxes = profile.locator === 'boxes' && due.length > 0 ? yield* drawBoxes(names, search) : undefined;
  for (const [i, track] of due.entries()) {
    const sightings = (yield* sightingsOf(names[i], boxes, search)).map(({ quad, others, isSure }) => ({
      isSure,
      thing: placeWithoutDepth(quad, others, search),
    }));
    const eye = world.frame.fixedFromOptical.translation;
    const [same] = sightings.flatMap(
      ({ thing }) => (thing?.placedBy === 'floor' && !thing.cut && refined(track, thing, eye)) || [],
    );
    const { thing } = sightings.find(({ isSure }) => isSure) ?? {};
    if (same) world.confirmTrack(track.id, { box: same.box, errorM: same.errorM, fix: same.fix });
    else if (thing && !thing.cut) world.replaceTracks([track.id], [thing], [track.id]);
    else if (sightings.some(({ isSure }) => isSure)) world.confirmTrack(track.id);
    // The encoder misses a thing now and then.
    else if (!boxes && track.misses === 0) world.confirmTrack(track.id, { misses: 1 });
    else world.replaceTracks([track.id], []);
  }
}
