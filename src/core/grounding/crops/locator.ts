// The `crops` locator: show the model one segment at a time and ask whether it is the named thing.
import type { Inquiry } from '../../contracts/question.ts';
import { plus } from '../../geometry/rigid.ts';
import { colorsAt, paletteOf, type Color } from '../../perception/colors.ts';
import { middleOf, rayThrough } from '../../perception/from-box.ts';
import { areaOf, pixelBoxOf, regionsOf } from '../../perception/grid-regions.ts';
import { leadingColor, likeliestFirst, lookAlike, splitsOf, thingsIn, wholesOf, type Candidate } from './candidates.ts';
import { judgeCrop, MATCH, SURE, type Crop, type CropSearch } from './crop-question.ts';
import type { Scores } from '../../tracking/label-store.ts';
import type { Located } from '../search.ts';

const CLOSE = 1.2;
const MAX_THINGS = 12;
const MAX_PARTS = 6;
const LARGE_SHARE = 0.3;
const MAX_BLANKS = 3;
const MIN_BLANK_CELLS = 25;

function* judge(
  { segment, track, ids, siblings = [], palette, scores }: Candidate,
  name: string,
  search: CropSearch,
): Inquiry<void> {
  if (scores.has(name)) return;
  const { world, image } = search;
  // A patch that depth shows nothing of may be a part of this very thing, so it stays.
  const others = wholesOf(search).filter((other) => other.ids.length > 0 && !other.ids.some((id) => ids.includes(id)));
  const hidden: ArrayLike<number>[] = [...others, ...siblings]
    .filter((other) => other.segment !== segment)
    .map((other) => other.segment.cells);
  // The crop of a crate shows all that lies in it.
  if (areaOf(segment.pixelBox) > LARGE_SHARE * image.width * image.height) {
    const own = new Set(segment.cells);
    hidden.push(
      [...world.frame.depth.depthM.keys()].filter((cell) => world.frame.depth.depthM[cell] > 0 && !own.has(cell)),
    );
  }
  yield* judgeCrop(
    { box: segment.pixelBox, at: segment.centroid, palette, track, segment, hidden, scores },
    name,
    search,
  );
}

const bestOf = (candidates: Candidate[], name: string): Candidate[] =>
  candidates
    .filter(({ scores }) => (scores.get(name) ?? -Infinity) >= MATCH)
    .sort((a, b) => b.scores.get(name)! - a.scores.get(name)!);

/** Stops when sure, except for what looks like the thing found: that could be a second one. */
function* judgeUntilSure(candidates: Candidate[], name: string, search: CropSearch): Inquiry<void> {
  for (const candidate of candidates) {
    const [best] = bestOf(candidates, name);
    if (!best || best.scores.get(name)! < SURE || lookAlike(best, candidate)) yield* judge(candidate, name, search);
  }
}

function idOf(found: Candidate, { world, labels }: CropSearch): number {
  if (found.track && !found.siblings) return found.track.id;
  const parts = found.siblings ?? [found];
  const ids = world.replaceTracks(
    found.ids,
    parts.map(({ segment }) => segment),
  );
  for (const [i, part] of parts.entries()) labels.scoresOf(ids[i], part.segment, part.scores);
  return ids[parts.indexOf(found)];
}

/** The parts of the picture that have no depth: glass, something black or shiny, or something far away. */
function blanksOf(
  color: Color | undefined,
  { world: { frame, visible }, image, maxRangeM }: CropSearch,
): Omit<Crop, 'scores'>[] {
  const { depth, camera, fixedFromOptical } = frame;
  // The named colour tells a far thing from the rest of the distance.
  const colors = colorsAt(Int32Array.from(depth.depthM.keys()), depth, image);
  const isBlank = (metres: number, cell: number): boolean =>
    !(metres > 0 && metres <= maxRangeM) && (!color || colors[cell] === color);
  return (
    regionsOf(
      depth,
      Uint8Array.from(depth.depthM, (metres, cell) => Number(isBlank(metres, cell))),
      1,
    )
      .filter((cells) => cells.length >= MIN_BLANK_CELLS)
      .map((cells) => ({ cells, box: pixelBoxOf(cells, depth, camera) }))
      // A thin one is a depth shadow along an edge.
      .filter(
        ({ cells, box }) =>
          cells.length * depth.stride ** 2 > 0.25 * areaOf(box) &&
          Math.min(box[2] - box[0], box[3] - box[1]) > 5 * depth.stride,
      )
      .slice(0, MAX_BLANKS)
      .map(({ cells, box }) => ({
        box,
        at: plus(fixedFromOptical.translation, rayThrough(frame, middleOf(box)), 2),
        palette: paletteOf(cells.map((cell) => colors[cell])),
        hidden: [...visible.values()].map((segment) => segment.cells),
      }))
  );
}

function* findWithoutRange(name: string, search: CropSearch): Inquiry<Located['noRange']> {
  const known = search.cache.blanks.get(search.world.frame) ?? new Map<string, Scores>();
  search.cache.blanks.set(search.world.frame, known);
  for (const blank of blanksOf(leadingColor(name), search)) {
    const scores = known.get(blank.box.join()) ?? new Map<string, number>();
    known.set(blank.box.join(), scores);
    yield* judgeCrop({ ...blank, scores }, name, { ...search, alsoAsk: [] });
    if (scores.get(name)! >= SURE) return { box: blank.box };
  }
  return undefined;
}

/** `taken` are the tracks that already play another role in the task. */
export function* locateByCrops(name: string, taken: Set<number>, search: CropSearch): Inquiry<Located> {
  const { world, labels } = search;
  const isTaken = ({ ids }: Candidate): boolean => ids.some((id) => taken.has(id));
  const wholes = likeliestFirst(wholesOf(search), name, world).slice(0, 2 * MAX_THINGS);
  const free = wholes.filter((whole) => !isTaken(whole));
  const things = likeliestFirst(
    free.flatMap((whole) => thingsIn(whole, search)),
    name,
    world,
  ).slice(0, MAX_THINGS);
  yield* judgeUntilSure(things, name, search);

  let matches = bestOf(things, name);
  // Two parts of one segment that both match are the two colours of one thing. So may be parts of which none does.
  const doubted = free.filter(
    ({ track }) => track && (matches.length > 0 ? matches : things).filter((one) => one.track === track).length > 1,
  );
  for (const whole of doubted.slice(0, 2)) {
    yield* judge(whole, name, search);
    matches = bestOf([whole, ...matches.filter(({ track }) => track !== whole.track)], name);
  }
  if (matches.length === 0) {
    // It may be touching something else: first the segments that came nearest, and those that another name took.
    const nearness = (whole: Candidate): number => whole.scores.get(name) ?? (isTaken(whole) ? 0 : -Infinity);
    const suspects = wholes.filter((whole) => nearness(whole) > -Infinity).sort((a, b) => nearness(b) - nearness(a));
    const parts = suspects.flatMap((whole) => splitsOf(whole, search).flat()).slice(0, MAX_PARTS);
    yield* judgeUntilSure(parts, name, search);
    matches = bestOf(parts, name)
      .filter((part) => part.scores.get(name)! >= SURE && bestOf(part.siblings!, name).length === 1)
      .slice(0, 1);
  }

  const outOfView = world.tracks.filter(({ id }) => !world.visible.has(id) && !taken.has(id));
  const ranked = [
    ...matches.map((match) => ({ score: match.scores.get(name)!, id: (): number => idOf(match, search) })),
    ...outOfView.map(({ id }) => ({ score: labels.scoresOf(id).get(name) ?? -Infinity, id: (): number => id })),
  ].filter(({ score }) => score >= MATCH);
  const bestScore = Math.max(...ranked.map(({ score }) => score));
  const ids = ranked.filter(({ score }) => score >= SURE || score > bestScore - CLOSE).map(({ id }) => id());
  return { ids, noRange: ids.length === 0 && !search.isRetry ? yield* findWithoutRange(name, search) : undefined };
}
