// The things in a frame that a name might mean, and the order in which to show them to the model.
import { planarDistance } from '../../geometry/planar.ts';
import { length } from '../../geometry/rigid.ts';
import { likeness, type Palette } from '../../perception/colors.ts';
import type { Frame } from '../../perception/frame.ts';
import { stands } from '../../perception/plane.ts';
import type { Segment } from '../../perception/segment.ts';
import { getOrCreate, median } from '../../geometry/arrays.ts';
import type { Scores } from '../../tracking/label-store.ts';
import type { Track } from '../../tracking/track.ts';
import { paletteAt, type Search } from '../search.ts';
import { flatThings } from './flat.ts';
import { leadingColor, shareOfColor, sizeFit } from './name-words.ts';
import { areSideBySide, splitByColor, splitByHeight } from './split.ts';
import { CROPS } from './thresholds.ts';

export interface Candidate {
  /** Absent for a flat thing that was found by colour. */
  track?: Track;
  /** Its own track, or the tracks that are pieces of a flat thing. */
  ids: number[];
  segment: Segment;
  palette: Palette;
  scores: Scores;
  /** For a part of a segment: all the parts, including this one. */
  siblings?: Candidate[];
}

/** Candidates that are not tracks, with their scores, for as long as their frame is in use. */
export class CropCache {
  readonly splits = new WeakMap<Segment, Candidate[][]>();
  readonly flats = new WeakMap<Frame, Candidate[]>();
  /** The scores of the regions without depth, by box. */
  readonly blanks = new WeakMap<Frame, Map<string, Scores>>();
}

export interface CropSearch extends Search {
  /** Also asked about each crop: a second question costs 1/40 of a second picture. */
  alsoAsk: string[];
  /** An earlier search failed, and something new has come into view. */
  isRetry: boolean;
  cache: CropCache;
}

function candidateOf(segment: Segment, search: Search, track?: Track, scores: Scores = new Map()): Candidate {
  return { track, ids: track ? [track.id] : [], segment, scores, palette: paletteAt(segment.cells, search) };
}

/** Every segment in view. A flat thing replaces the segments that are its pieces. */
export function wholesOf(search: CropSearch): Candidate[] {
  const { frame, tracks, visible } = search.world;
  const segments = new Set(visible.values());
  const flats = getOrCreate(search.cache.flats, frame, () =>
    flatThings(search).map(({ segment, ids }) => ({ ...candidateOf(segment, search), ids })),
  ).filter(({ segment, ids }) => !segments.has(segment) && ids.every((id) => visible.has(id)));
  const tracked = tracks.flatMap((track) => {
    const segment = visible.get(track.id);
    return segment ? candidateOf(segment, search, track, search.labels.scoresOf(track.id, segment)) : [];
  });
  return [...tracked.filter(({ ids }) => !flats.some((flat) => flat.ids.includes(ids[0]))), ...flats];
}

/** A candidate's parts by colour, and its parts by height. Either list may be empty. */
export function splitsOf({ track, segment }: Candidate, search: CropSearch): Candidate[][] {
  if (!track || track.isPart) return [[], []];
  return getOrCreate(search.cache.splits, segment, () =>
    [splitByColor, splitByHeight].map((split) => {
      const siblings = split(segment, search).map((part) => candidateOf(part, search, track));
      for (const part of siblings) part.siblings = siblings;
      return siblings;
    }),
  );
}

/** The candidate, or its parts if it is clearly several things: side by side, or a gripper with its load. */
export function thingsIn(whole: Candidate, search: CropSearch): Candidate[] {
  const [parts] = splitsOf(whole, search);
  const segments = parts.map(({ segment }) => segment);
  const isHanging = whole.segment.cut && !stands(whole.segment.box, search.world.support);
  return parts.length > 0 && (isHanging || areSideBySide(segments, whole.segment)) ? parts : [whole];
}

/** Large, whole, near things that stand on the support and have the named colour and size come first. */
export function likeliestFirst(candidates: Candidate[], name: string, { world }: Search): Candidate[] {
  const weights = CROPS.prior;
  const color = leadingColor(name);
  const medianM = median(candidates.map(({ segment }) => length(segment.box.size)));
  const prior = ({ segment: { cells, box, cut }, palette, ids }: Candidate): number =>
    weights.color * Math.sqrt(color ? shareOfColor(palette, color, weights.nearColor) : 0) +
    weights.size * sizeFit(name, box, medianM) +
    Math.min(1, cells.length / weights.fullCells) +
    (stands(box, world.support) ? weights.standing : 0) -
    (cut ? weights.cut : 0) -
    (ids.length === 0 ? weights.flat : 0) -
    weights.range * Math.log1p(planarDistance(box.centre, world.frame.fixedFromBase.translation));
  return candidates.toSorted((a, b) => prior(b) - prior(a));
}

export function lookAlike(a: Candidate, b: Candidate): boolean {
  const { minColorShare, maxSizeRatio, minHeightShare } = CROPS.lookAlike;
  const [first, second] = [a.segment.box.size, b.segment.box.size];
  const isSimilar = (ratio: number): boolean => ratio > 1 / maxSizeRatio && ratio < maxSizeRatio;
  // One of them may lie on its side, but must not be a flat patch.
  const haveHeight = Math.min(first[2], second[2]) > minHeightShare * Math.min(...first);
  return (
    likeness(a.palette, b.palette) > minColorShare &&
    isSimilar(length(first) / length(second)) &&
    (haveHeight || isSimilar(first[2] / second[2]))
  );
}
