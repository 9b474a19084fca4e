// The `crops` locator: show the model one segment at a time and ask whether it is the named thing.
import type { Rgb } from '../contracts/images.ts';
import type { Inquiry, PictureSpec } from '../contracts/question.ts';
import { level, minus } from '../geometry/rigid.ts';
import type { Scene } from '../scene/memory.ts';
import type { Segment } from '../scene/segment.ts';
import { leadingColor, likeliestFirst, lookAlike, splitsOf, thingsIn, wholesOf, type Candidate } from './candidates.ts';
import { choose } from './choice.ts';
import { memoryBlock } from './memory-block.ts';
import type { Names } from './names.ts';
import { uprightOf } from './upright.ts';
import { withArticle } from './words.ts';

export interface Search {
  scene: Scene;
  image: Rgb;
  names: Names;
  /** Asked about every crop that is shown: a second question costs a fortieth of a second picture. */
  alsoAsk: string[];
  /** Makes a track's parts tracks of their own, and returns their ids. */
  split(id: number, parts: Segment[]): number[];
}

/** Log-odds of "yes": 0.85 and 0.97. */
const MATCH = 1.7;
const SURE = 3.5;
const CLOSE = 1.2;
const MOST_THINGS = 12;
const MOST_PARTS = 6;

function cropOf({ segment, track, siblings }: Candidate, { scene, image }: Search, turnRad: number): PictureSpec {
  const others = [...scene.visible].filter(([id]) => id !== track.id).map(([, other]) => other);
  const hidden = [...others, ...(siblings ?? []).map((part) => part.segment).filter((other) => other !== segment)];
  const { columns, stride } = scene.frame.depth;
  const cells = Int32Array.from(hidden.flatMap((other) => [...other.cells]));
  return { image, turnRad, mirror: false, crop: segment.pixelBox, hide: { cells, columns, stride } };
}

function* judge(candidate: Candidate, name: string, search: Search): Inquiry<number> {
  if (candidate.scores.has(name)) return candidate.scores.get(name)!;
  const { frame } = search.scene;
  const upright = uprightOf(
    frame.fixedFromOptical,
    level(minus(candidate.segment.centroid, frame.fixedFromBase.translation)),
  );
  // Not its label: the model would take our word for it.
  const context = memoryBlock([{ name: 'this object', track: candidate.track }], upright, frame.stampNs);
  const picture = cropOf(candidate, search, upright.turnRad);
  function* isIt(what: string): Inquiry<number> {
    return (yield* choose({ context, picture, text: `Is this ${withArticle(what)}? Answer yes or no.` }, ['yes', 'no']))
      .logOdds;
  }
  for (const each of [name, ...search.alsoAsk].filter(
    (one, i, all) => all.indexOf(one) === i && !candidate.scores.has(one),
  )) {
    let score = yield* isIt(each);
    // The colour alone gets a yellow cup a yes for "yellow bottle", and a shade gets a red bowl a no. So the noun
    // must hold without the colour, and counts for half where the pixels themselves have that colour.
    const color = leadingColor(each);
    const colorHolds = color !== undefined && candidate.palette[color] > 0.5;
    if (color && (colorHolds || score >= MATCH)) {
      const noun = yield* isIt(each.slice(each.indexOf(' ') + 1));
      score = noun < MATCH ? noun : Math.min((score + noun) / 2, colorHolds ? Infinity : score);
    }
    candidate.scores.set(each, score);
  }
  return candidate.scores.get(name)!;
}

const bestOf = (candidates: Candidate[], name: string): Candidate[] =>
  candidates
    .filter(({ scores }) => (scores.get(name) ?? -Infinity) >= MATCH)
    .sort((a, b) => b.scores.get(name)! - a.scores.get(name)!);

/** Stops when sure, except for what looks like the thing found: that could be a second one. */
function* judgeUntilSure(candidates: Candidate[], name: string, search: Search): Inquiry<void> {
  for (const candidate of candidates) {
    const [best] = bestOf(candidates, name);
    if (!best || best.scores.get(name)! < SURE || lookAlike(best, candidate)) yield* judge(candidate, name, search);
  }
}

function idOf(found: Candidate, search: Search): number {
  if (!found.siblings) return found.track.id;
  const ids = search.split(
    found.track.id,
    found.siblings.map(({ segment }) => segment),
  );
  for (const [i, part] of found.siblings.entries()) search.names.scoresOf(ids[i], part.segment, part.scores);
  return ids[found.siblings.indexOf(found)];
}

/**
 * The tracks that a name may mean: none, one, or several that are too close to call.
 * `taken` are the tracks that already play another role in the task.
 */
export function* locateByCrops(name: string, taken: Set<number>, search: Search): Inquiry<number[]> {
  const { scene, image, names } = search;
  const wholes = likeliestFirst(wholesOf(scene, image, names), name, scene).slice(0, 2 * MOST_THINGS);
  const free = wholes.filter(({ track }) => !taken.has(track.id));
  const things = likeliestFirst(
    free.flatMap((whole) => thingsIn(whole, scene, image)),
    name,
    scene,
  ).slice(0, MOST_THINGS);
  yield* judgeUntilSure(things, name, search);

  let matches = bestOf(things, name);
  // Two parts of one segment that both match are the two colours of one thing. So may be parts of which none does.
  const inTrack = (some: Candidate[], { track }: Candidate): Candidate[] =>
    some.filter((one) => one.track.id === track.id);
  const doubted = free.filter((whole) => inTrack(matches.length > 0 ? matches : things, whole).length > 1);
  for (const whole of doubted.slice(0, 2)) {
    yield* judge(whole, name, search);
    matches = bestOf([whole, ...matches.filter(({ track }) => track.id !== whole.track.id)], name);
  }
  if (matches.length === 0) {
    // It may be touching something else: first the segments that came nearest, and those that another name took.
    const nearness = (whole: Candidate): number =>
      whole.scores.get(name) ?? (taken.has(whole.track.id) ? 0 : -Infinity);
    const suspects = wholes.filter((whole) => nearness(whole) > -Infinity).sort((a, b) => nearness(b) - nearness(a));
    const parts = suspects.flatMap((whole) => splitsOf(whole, scene, image).flat()).slice(0, MOST_PARTS);
    yield* judgeUntilSure(parts, name, search);
    matches = bestOf(parts, name)
      .filter((part) => part.scores.get(name)! >= SURE && bestOf(part.siblings!, name).length === 1)
      .slice(0, 1);
  }

  const outOfView = scene.tracks.filter(({ id }) => !scene.visible.has(id) && !taken.has(id));
  const ranked = [
    ...matches.map((match) => ({ score: match.scores.get(name)!, id: (): number => idOf(match, search) })),
    ...outOfView.map(({ id }) => ({ score: names.scoresOf(id).get(name) ?? -Infinity, id: (): number => id })),
  ].filter(({ score }) => score >= MATCH);
  const bestScore = Math.max(...ranked.map(({ score }) => score));
  return ranked.filter(({ score }) => score >= SURE || score > bestScore - CLOSE).map(({ id }) => id());
}
