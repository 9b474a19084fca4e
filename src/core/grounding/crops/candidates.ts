// The things in a frame that a name might mean, and how likely each is before the model has looked.
import { median } from '../../geometry/arrays.ts';
import type { Rgb } from '../../contracts/images.ts';
import { planarDistance } from '../../geometry/planar.ts';
import { length } from '../../geometry/rigid.ts';
import { COLORS, colorsAt, likeness, paletteOf, type Color, type Palette } from '../../perception/colors.ts';
import { flatThings } from './flat.ts';
import type { WorldModel } from '../../mapping/world-model.ts';
import { stands } from '../../perception/plane.ts';
import type { Segment } from '../../perception/segment.ts';
import { splitByColor, splitByHeight, standApart } from './split.ts';
import type { Track } from '../../tracking/track.ts';
import type { Frame } from '../../perception/frame.ts';
import type { Search } from '../search.ts';
import type { Scores } from '../../tracking/label-store.ts';
import { sizeFit } from './size-words.ts';

export interface Candidate {
  /** Absent for a patch that depth does not show. */
  track?: Track;
  /** The tracks that it stands for: its own, or the pieces that colour has joined. */
  ids: number[];
  segment: Segment;
  palette: Palette;
  scores: Scores;
  /** For a part of a track's segment: all the parts, itself among them. */
  siblings?: Candidate[];
}

/** Lighting moves a colour to its neighbours. */
const NEIGHBOURS: Record<Color, Color[]> = {
  red: ['pink', 'orange', 'brown'],
  orange: ['red', 'yellow', 'brown'],
  yellow: ['orange'],
  green: ['cyan'],
  cyan: ['green', 'blue'],
  blue: ['cyan', 'purple'],
  purple: ['pink', 'blue'],
  pink: ['red', 'purple'],
  brown: ['orange', 'red'],
  black: ['grey'],
  grey: ['white', 'black'],
  white: ['grey'],
};

/** Candidates that are not tracks, with their scores. Each is kept for as long as its frame is in use. */
export class CropCache {
  readonly splits = new WeakMap<Segment, Candidate[][]>();
  readonly flats = new WeakMap<Frame, Candidate[]>();
  /** The scores of the patches without depth, by box. */
  readonly blanks = new WeakMap<Frame, Map<string, Scores>>();
}

type CachedSearch = Search & { cache: CropCache };

export const leadingColor = (name: string): Color | undefined =>
  COLORS.find((color) => name.replace(/^gray/, 'grey').startsWith(`${color} `));

function candidateOf(
  track: Track | undefined,
  segment: Segment,
  scores: Scores,
  world: WorldModel,
  image: Rgb,
): Candidate {
  return {
    track,
    ids: track ? [track.id] : [],
    segment,
    scores,
    palette: paletteOf(colorsAt(segment.cells, world.frame.depth, image)),
  };
}

/** Every segment in view, with flat things added, and in place of their pieces. */
export function wholesOf({ world, image, labels, cache: { flats } }: CachedSearch): Candidate[] {
  const { frame, support, visible } = world;
  if (!flats.has(frame)) {
    flats.set(
      frame,
      flatThings(frame, image, support, visible).map(({ segment, pieces }) => ({
        ...candidateOf(undefined, segment, new Map(), world, image),
        ids: pieces,
      })),
    );
  }
  const adopted = new Set(visible.values());
  const flat = flats
    .get(frame)!
    .filter(({ segment, ids }) => !adopted.has(segment) && ids.every((id) => visible.has(id)));
  const tracked = world.tracks.flatMap((track) => {
    const segment = visible.get(track.id);
    return segment ? candidateOf(track, segment, labels.scoresOf(track.id, segment), world, image) : [];
  });
  return [...tracked.filter(({ ids }) => !flat.some((one) => one.ids.includes(ids[0]))), ...flat];
}

/** The share of a surface that has a colour, and a little for those that lighting could have made of it. */
export function shareOfColor(palette: Palette, color: Color, forNeighbours: number): number {
  return palette[color] + forNeighbours * NEIGHBOURS[color].reduce((sum, near) => sum + palette[near], 0);
}

/** The ways to take a candidate apart: by colour, then by height. Either may be empty. */
export function splitsOf(
  { track, segment }: Candidate,
  { world, image, cache: { splits } }: CachedSearch,
): Candidate[][] {
  if (!track || track.isPart) return [[], []];
  if (!splits.has(segment)) {
    const ways = [
      splitByColor(segment, image, world.frame, world.support),
      splitByHeight(segment, world.frame, world.support),
    ];
    const candidates = ways.map((parts) => parts.map((part) => candidateOf(track, part, new Map(), world, image)));
    for (const siblings of candidates) for (const part of siblings) part.siblings = siblings;
    splits.set(segment, candidates);
  }
  return splits.get(segment)!;
}

/** The candidate itself, or its parts if it is plainly several: side by side, or a gripper with its load. */
export function thingsIn(whole: Candidate, search: CachedSearch): Candidate[] {
  const [parts] = splitsOf(whole, search);
  const segments = parts.map(({ segment }) => segment);
  const hangsIn = parts.length > 0 && whole.segment.cut && !stands(whole.segment.box, search.world.support);
  return hangsIn || standApart(segments, whole.segment) ? parts : [whole];
}

/** Large, whole, near things that stand on the support and have the named colour and size come first. */
export function likeliestFirst(candidates: Candidate[], name: string, { frame, support }: WorldModel): Candidate[] {
  const color = leadingColor(name);
  const usualM = median(candidates.map(({ segment }) => length(segment.box.size)));
  function prior({ segment: { cells, box, cut }, palette, ids }: Candidate): number {
    const colorShare = color ? shareOfColor(palette, color, 0.3) : 0;
    const rangeM = planarDistance(box.centre, frame.fixedFromBase.translation);
    return (
      2 * Math.sqrt(colorShare) +
      0.5 * sizeFit(name, box, usualM) +
      Math.min(1, cells.length / 150) +
      (stands(box, support) ? 0.5 : 0) -
      (cut ? 0.2 : 0) -
      (ids.length === 0 ? 0.3 : 0) -
      0.3 * Math.log1p(rangeM)
    );
  }
  return candidates.toSorted((a, b) => prior(b) - prior(a));
}

/** Whether two candidates could be two of a kind. */
export function lookAlike(a: Candidate, b: Candidate): boolean {
  const [first, second] = [a.segment.box, b.segment.box];
  const isNear = (ratio: number, most: number): boolean => ratio > 1 / most && ratio < most;
  return (
    likeness(a.palette, b.palette) > 0.6 &&
    isNear(length(first.size) / length(second.size), 2) &&
    // A twin may lie on its side, but it is not a patch on the table.
    (Math.min(first.size[2], second.size[2]) > 0.4 * Math.min(...first.size) ||
      isNear(first.size[2] / second.size[2], 2))
  );
}
