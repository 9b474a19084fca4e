// The `crops` locator: shows the model one segment at a time, and asks whether it is the named thing.
import type { Inquiry } from '../../contracts/question.ts';
import { colorsAt } from '../../perception/colors.ts';
import { middleOf } from '../../perception/from-box.ts';
import { areaOf, pixelBoxOf, regionsOf } from '../../perception/grid-regions.ts';
import { getOrCreate } from '../../geometry/arrays.ts';
import { paletteAt, pointAlong, type Located } from '../search.ts';
import type { Candidate, CropSearch } from './candidates.ts';
import { likeliestFirst, lookAlike, splitsOf, thingsIn, wholesOf } from './candidates.ts';
import { judgeCrop } from './crop-question.ts';
import { leadingColor } from './name-words.ts';
import { CROPS } from './thresholds.ts';

const { maxCrops } = CROPS;
const { match, sure, tie } = CROPS.logOdds;

const scoreOf = ({ scores }: Candidate, name: string): number => scores.get(name) ?? -Infinity;

/** Best first. */
const matchesIn = (candidates: Candidate[], name: string): Candidate[] =>
  candidates.filter((one) => scoreOf(one, name) >= match).sort((a, b) => scoreOf(b, name) - scoreOf(a, name));

function cellsToHide({ segment, ids, siblings = [] }: Candidate, search: CropSearch): number[] {
  const { world, image } = search;
  // A flat patch without a track may belong to this thing, so it stays visible.
  const others = wholesOf(search).filter((other) => other.ids.length > 0 && !other.ids.some((id) => ids.includes(id)));
  const hidden = [...others, ...siblings].flatMap((other) =>
    other.segment === segment ? [] : [...other.segment.cells],
  );
  if (areaOf(segment.pixelBox) <= CROPS.largeShare * image.width * image.height) return hidden;
  const { depthM } = world.frame.depth;
  const own = new Set(segment.cells);
  return [...hidden, ...depthM.keys().filter((cell) => depthM[cell] > 0 && !own.has(cell))];
}

function* judge(candidate: Candidate, name: string, search: CropSearch): Inquiry<void> {
  if (candidate.scores.has(name)) return;
  const { pixelBox: box, centroid: at } = candidate.segment;
  yield* judgeCrop({ ...candidate, box, at, hidden: cellsToHide(candidate, search) }, name, search, search.alsoAsk);
}

/** After a sure match, only candidates that look like it are shown: they could make the name ambiguous. */
function* findMatches(candidates: Candidate[], name: string, search: CropSearch): Inquiry<Candidate[]> {
  for (const candidate of candidates) {
    const [best] = matchesIn(candidates, name);
    if (!best || search.wantsAll || scoreOf(best, name) < sure || lookAlike(best, candidate))
      yield* judge(candidate, name, search);
  }
  return matchesIn(candidates, name);
}

function* matchThings(wholes: Candidate[], name: string, search: CropSearch): Inquiry<Candidate[]> {
  const all = wholes.flatMap((whole) => thingsIn(whole, search));
  const things = likeliestFirst(all, name, search).slice(0, maxCrops.things);
  let matches = yield* findMatches(things, name, search);
  // If two parts of a segment match, or nothing does, the parts may be one thing with two colours.
  const parts = matches.length > 0 ? matches : things;
  const rejoined = wholes.filter(({ track }) => track && parts.filter((part) => part.track === track).length > 1);
  for (const whole of rejoined.slice(0, maxCrops.rejoined)) {
    yield* judge(whole, name, search);
    matches = matchesIn([whole, ...matches.filter(({ track }) => track !== whole.track)], name);
  }
  return matches;
}

/** The thing may touch another. Splits the segments with the best scores, and those that another name has taken. */
function* matchParts(wholes: Candidate[], free: Candidate[], name: string, search: CropSearch): Inquiry<Candidate[]> {
  const priority = (whole: Candidate): number => whole.scores.get(name) ?? (free.includes(whole) ? -Infinity : 0);
  const toSplit = wholes.filter((whole) => priority(whole) > -Infinity).sort((a, b) => priority(b) - priority(a));
  const parts = toSplit.flatMap((whole) => splitsOf(whole, search).flat()).slice(0, maxCrops.parts);
  const matches = yield* findMatches(parts, name, search);
  return matches.filter((part) => scoreOf(part, name) >= sure && matchesIn(part.siblings!, name).length === 1);
}

/** A part or a flat thing becomes a track here. */
function trackIdOf(found: Candidate, { world, labels }: CropSearch): number {
  if (found.track && !found.siblings) return found.track.id;
  const parts = found.siblings ?? [found];
  const segments = parts.map(({ segment }) => segment);
  const ids = world.replaceTracks(found.ids, segments);
  for (const [i, part] of parts.entries()) labels.scoresOf(ids[i], part.segment, part.scores);
  return ids[parts.indexOf(found)];
}

/** Looks in the regions without depth: glass, something black or shiny, or something far away. */
function* findWithoutRange(name: string, search: CropSearch): Inquiry<Located['noRange']> {
  const { minCells, minFillShare, minWidthCells, assumedRangeM } = CROPS.blank;
  const { frame, visible } = search.world;
  const { depth } = frame;
  // The named colour separates a far thing from the far background.
  const color = leadingColor(name);
  const colors = colorsAt(Int32Array.from(depth.depthM.keys()), depth, search.image);
  const mask = Uint8Array.from(depth.depthM, (metres, cell) =>
    Number(!(metres > 0 && metres <= search.maxRangeM) && (!color || colors[cell] === color)),
  );
  const blanks = regionsOf(depth, mask, 1)
    .filter((cells) => cells.length >= minCells)
    .map((cells) => ({ cells: Int32Array.from(cells), box: pixelBoxOf(cells, depth, frame.camera) }))
    .filter(({ cells, box }) => cells.length * depth.stride ** 2 > minFillShare * areaOf(box))
    .filter(({ box }) => Math.min(box[2] - box[0], box[3] - box[1]) > minWidthCells * depth.stride);

  const hidden = [...visible.values()].flatMap(({ cells }) => [...cells]);
  const scoresByBox = getOrCreate(search.cache.blanks, frame, () => new Map());
  for (const { cells, box } of blanks.slice(0, maxCrops.blanks)) {
    const at = pointAlong(frame, middleOf(box), assumedRangeM);
    const scores = getOrCreate(scoresByBox, box.join(), () => new Map());
    const crop = { box, at, palette: paletteAt(cells, search), hidden, scores };
    if ((yield* judgeCrop(crop, name, search)) >= sure) return { box };
  }
  return undefined;
}

export function* locateByCrops(name: string, taken: Set<number>, search: CropSearch): Inquiry<Located> {
  const { world, labels } = search;
  const wholes = likeliestFirst(wholesOf(search), name, search).slice(0, 2 * maxCrops.things);
  const free = wholes.filter(({ ids }) => !ids.some((id) => taken.has(id)));
  let matches = yield* matchThings(free, name, search);
  if (matches.length === 0) matches = (yield* matchParts(wholes, free, name, search)).slice(0, 1);

  const outOfView = world.tracks.filter(({ id }) => !world.visible.has(id) && !taken.has(id));
  const ranked = [
    ...matches.map((found) => ({ score: scoreOf(found, name), id: (): number => trackIdOf(found, search) })),
    ...outOfView.map(({ id }) => ({ score: labels.scoresOf(id).get(name) ?? -Infinity, id: (): number => id })),
  ].filter(({ score }) => score >= match);
  const bestScore = Math.max(...ranked.map(({ score }) => score));
  const ids = ranked
    .filter(({ score }) => search.wantsAll || score >= sure || score > bestScore - tie)
    .map(({ id }) => id());
  return { ids, noRange: ids.length === 0 && !search.isRetry ? yield* findWithoutRange(name, search) : undefined };
}
