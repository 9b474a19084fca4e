// Tells whether a given track is a thing of a named kind.
import type { Inquiry } from '../contracts/index.ts';
import { cellFinder, countShared, isInside, overlapOf } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Region } from '../perception/index.ts';
import type { Track } from '../tracking/index.ts';
import type { Search } from './locator.ts';
import { locatorFor } from './locators.ts';
import { GROUNDING } from './thresholds.ts';
import { evidenceOn } from './verify/opinion.ts';

/** Its own pixels, or else where the picture shows its samples; none if most of those are outside it. */
function pixelsOfTrack({ id, samples }: Track, { segments, frame }: WorldModel): Int32Array {
  const segment = segments.get(id);
  if (!segment || segment.pixels) return segment?.pixels ?? new Int32Array();
  const cells = Int32Array.from(samples, cellFinder(frame)).filter((cell) => cell >= 0);
  return cells.length > samples.length / 2 ? cells : new Int32Array();
}

export const isInPicture = (track: Track, world: WorldModel): boolean =>
  world.visible.has(track.id) || pixelsOfTrack(track, world).length > 0;

/** Compares outlines if both are known, else boxes, else the track's few points with the region's box. */
function showsTrack({ cells, box }: Region, track: Track, world: WorldModel): boolean {
  const { minSameShare } = GROUNDING;
  const segment = world.visible.get(track.id);
  if (cells && segment?.pixels)
    return countShared(cells, new Set(segment.pixels)) > minSameShare * Math.max(cells.length, segment.pixels.length);
  if (segment) return overlapOf(box, segment.pixelBox) > minSameShare;
  const points = pixelsOfTrack(track, world);
  return points.filter((cell) => isInside(box, cell, world.frame)).length > points.length / 2;
}

/** Undefined if the picture, which may be later than the track was chosen, does not show it. */
export function* isOfKind(id: number, name: string, search: Search): Inquiry<boolean | undefined> {
  const { world, labels, profile } = search;
  const track = world.tracks.find((one) => one.id === id);
  if (!track || !isInPicture(track, world)) return undefined;
  // A word of the label is not enough, since a dog bowl is no dog.
  if (labels.labelOf(track.id) === name) return true;
  const { regions } = yield* locatorFor(profile, world).open([name])(name, search, { wantsAll: true });
  const region = regions.find((one) => showsTrack(one, track, world));
  if (!region) return false;
  const bar = GROUNDING.logOdds.accept - region.score;
  const crop = { region, rivals: [], track, segment: world.visible.get(track.id) };
  return (yield* evidenceOn(crop, [bar], name, search)).evidence >= bar;
}
