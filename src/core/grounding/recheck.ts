// Checks the labels of things that were out of view or lost, and of things that only the picture shows.
import type { Inquiry } from '../contracts/index.ts';
import { atHeight, bottomOf, cellFinder, footprint, planarDistance, spanOf, toNs } from '../geometry/index.ts';
import { placeIn } from '../language/index.ts';
import { WorldMemory, type WorldModel } from '../mapping/index.ts';
import { paletteAt, shareOf, type Frame } from '../perception/index.ts';
import { appearanceOf, looksTheSame, partTrackOf, refined } from '../tracking/index.ts';
import type { LabelStore, LostThing, Track } from '../tracking/index.ts';
import type { Search, Sightings } from './locator.ts';
import { locatorFor, searchedNameOf } from './locators.ts';
import { GROUNDING } from './thresholds.ts';

/** The picture's cells for a track's samples, or for its foot if it has none. Undefined if any is out of view. */
export function cellsInView({ samples, box }: Track, frame: Frame): Int32Array | undefined {
  const points = samples.length > 0 ? samples : footprint(box).map((corner) => atHeight(corner, bottomOf(box)));
  const cells = Int32Array.from(points, cellFinder(frame));
  return cells.includes(-1) ? undefined : cells;
}

function dueForConfirmation(
  { tracks, frame, observation }: WorldModel,
  labels: LabelStore,
  inUse: Set<number>,
): Track[] {
  const { everyS, maxUnknownShare } = GROUNDING.recheck;
  const isHidden = ({ samples }: Track): boolean =>
    shareOf('unknown', samples, observation.ranges.probe()) >= maxUnknownShare;
  return tracks
    .filter(({ id, sensed }) => sensed === 'not' && inUse.has(id) && labels.labelOf(id))
    .filter(({ lastSeenNs }) => frame.stampNs - lastSeenNs > toNs(everyS))
    .filter((track) => cellsInView(track, frame) && !isHidden(track));
}

/** A small piece at the edge of the view says too little about a thing's colours, so its check waits. */
function doubtedIn({ tracks, visible }: WorldModel, labels: LabelStore): number[] {
  return labels.doubted(visible).filter((id) => {
    const { cut, box } = visible.get(id)!;
    const track = tracks.find((one) => one.id === id)!;
    const { minSizeShare } = GROUNDING.recheck;
    return !cut || (box.size[2] > minSizeShare * track.box.size[2] && spanOf(box) > minSizeShare * spanOf(track.box));
  });
}

/**
 * A track that was there before the thing was last seen is a look-alike, and not the thing. One that appears somewhere
 * else may be, so it is left to the locator.
 */
function newcomersFor([name, lost]: [string, LostThing], { tracks, visible }: WorldModel, labels: LabelStore): Track[] {
  if (!lost.appearance) return [];
  const maxMovedM = placeIn(name) ? GROUNDING.places.maxMovedM : GROUNDING.maxReturnM;
  return tracks
    .filter(({ id, isConfirmed }) => isConfirmed && visible.get(id)?.pixels && !labels.labelOf(id))
    .filter(({ firstSeenNs }) => firstSeenNs > lost.track.lastSeenNs)
    .filter(({ box }) => planarDistance(box.centre, lost.track.box.centre) < maxMovedM);
}

/** Whether a new thing is in full view, and has not been compared with a lost one. */
const hasNewcomers = (world: WorldModel, labels: LabelStore): boolean =>
  [...labels.lost].some(([name, lost]) =>
    newcomersFor([name, lost], world, labels).some(({ id, isCutAtSide }) => !isCutAtSide && !lost.compared.has(id)),
  );

/** Gives a lost thing its name back, by its appearance and with no model, if one thing alone looks the same. */
export function recogniseLost(search: Search): void {
  const { world, labels, frame } = search;
  for (const [name, lost] of labels.lost) {
    const newcomers = newcomersFor([name, lost], world, labels);
    lost.compared = new Set(
      newcomers.filter(({ id, isCutAtSide }) => !isCutAtSide || lost.compared.has(id)).map(({ id }) => id),
    );
    const same = newcomers.filter(({ id }) =>
      looksTheSame(lost.appearance!, appearanceOf(world.visible.get(id)!, search)!),
    );
    if (same.length !== 1) continue;
    labels.bind(name, { id: same[0].id, confidence: lost.confidence, foundAtNs: frame.stampNs }, lost.appearance);
  }
}

export const needsRecheck = (world: WorldModel, labels: LabelStore, inUse: Set<number>): boolean =>
  doubtedIn(world, labels).length > 0 ||
  hasNewcomers(world, labels) ||
  dueForConfirmation(world, labels, inUse).length > 0;

/** Whether a recheck will ask the locator. */
export const needsLocating = (world: WorldModel, labels: LabelStore, inUse: Set<number>): boolean =>
  dueForConfirmation(world, labels, inUse).some(({ fix }) => fix);

/** What a new look makes of a thing whose range is estimated. Each new bearing refines its place. */
function placedAgain(track: Track, { regions, others }: Sightings, search: Search): Track | undefined {
  const { observation } = search.world;
  const { keep, believed } = GROUNDING.logOdds;
  const possible = regions.filter(({ score }) => score >= keep);
  const things = possible.map((region) => observation.measure(region, others, search));
  const confirmed = { ...track, lastSeenNs: search.frame.stampNs, misses: 0 };
  const eye = search.frame.fixedFromOptical.translation;
  const [same] = things.flatMap((thing) => (thing?.isRangeEstimated && !thing.cut && refined(track, thing, eye)) || []);
  if (same) return { ...confirmed, box: same.box, errorM: same.errorM, fix: same.fix };
  // If only one thing surely fits the name, it has moved there.
  if (possible.length === 1 && possible[0].score >= believed)
    return things[0] && !things[0].cut ? partTrackOf(track.id, things[0], observation) : confirmed;
  // A thing gets a low score now and then.
  return regions.length > 0 && track.misses === 0 ? { ...confirmed, misses: 1 } : undefined;
}

/** Compares colours, which needs no model. A thing with no measured points must be located again. */
export function* recheck(search: Search, inUse: Set<number>, memory: WorldMemory): Inquiry<void> {
  const { world, frame, labels, profile } = search;
  const hasItsColors = (id: number, cells: Int32Array): boolean => labels.recheck(id, paletteAt(cells, search));
  for (const id of doubtedIn(world, labels)) hasItsColors(id, world.visible.get(id)!.pixels!);
  recogniseLost(search);

  const due = dueForConfirmation(world, labels, inUse);
  const names = due.map(({ id }) => searchedNameOf(labels.labelOf(id)));
  const locate = locatorFor(profile, world).open(names);
  for (const [i, track] of due.entries()) {
    if (track.fix) memory.revise(track.id, placedAgain(track, yield* locate(names[i], search), search));
    else if (!hasItsColors(track.id, cellsInView(track, frame)!)) memory.revise(track.id, undefined);
    else memory.revise(track.id, { ...track, lastSeenNs: frame.stampNs, misses: 0 });
  }
}
