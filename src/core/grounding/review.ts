// Looks again at a named thing as the robot comes nearer, so that a wrong name corrects itself and the thing grows whole.
import type { Inquiry } from '../contracts/index.ts';
import { distance, dot, minus, unit } from '../geometry/index.ts';
import type { WorldMemory, WorldModel } from '../mapping/index.ts';
import { beliefIn, expectedOf, unaided, type Beliefs, type Candidate } from './beliefs.ts';
import type { Locate, Search } from './locator.ts';
import { GROUNDING } from './thresholds.ts';
import { getOpinion } from './verify/matches.ts';

const { nearerShare, newAngleRad, partial } = GROUNDING.views;
const { accept, keep, believed, overtakes } = GROUNDING.logOdds;

/** Without depth, nothing tells that a thing is hidden, so a view that misses it cannot count against it. */
export const canBeReviewed = ({ byViews, thing }: Candidate): boolean =>
  byViews < Infinity && thing !== undefined && !thing.sensed;

/** Whether the frame shows it from much nearer, or from another side. For a view of only a part, it must be nearer still. */
export function isDueForReview(candidate: Candidate, world: WorldModel): boolean {
  if (!canBeReviewed(candidate)) return false;
  const { frame, tracks } = world;
  const { lookedFrom, thing } = candidate;
  if (!lookedFrom) return frame.stampNs > candidate.seenIn.frame.stampNs && expectedOf(candidate, world).isGoodView;
  const at = tracks.find(({ id }) => id === candidate.id)?.box.centre ?? thing!.centroid;
  const eye = frame.fixedFromOptical.translation;
  const rangeShare = distance(at, eye) / distance(at, lookedFrom);
  const isFromAside = dot(unit(minus(lookedFrom, at)), unit(minus(eye, at))) < Math.cos(newAngleRad);
  if (rangeShare > nearerShare && !isFromAside) return false;
  const { isGoodView, shownShare } = expectedOf(candidate, world);
  return isGoodView || (rangeShare < partial.nearerShare && shownShare > partial.minShownShare);
}

/** `isDoubted` asks the VLM too, however sure the encoder is. */
export function* review(
  { name, candidate, isDoubted }: { name: string; candidate: Candidate; isDoubted: boolean },
  locate: Locate,
  search: Search,
  { beliefs, memory }: { beliefs: Beliefs; memory: WorldMemory },
): Inquiry<void> {
  const { world, frame } = search;
  const expected = Int32Array.from(expectedOf(candidate, world).cells);
  const shown = beliefs.see(name, yield* locate(name, search, { expected }), search);
  candidate.lookedFrom = frame.fixedFromOptical.translation;
  const sighted = shown.find((one) => one === candidate);
  if (!sighted) return;
  if (candidate.id !== undefined && sighted.region.score > keep)
    memory.outline(candidate.id, candidate.thing!, candidate.points, world);
  const bars = isDoubted ? [unaided(candidate)] : [keep, accept].filter((bar) => beliefIn(candidate) < bar);
  yield* getOpinion(sighted, shown, bars, name, search);
}

/** A rival that only earlier views have shown says nothing against the newest. */
const isShownSince = (rival: Candidate, { seenIn }: Candidate): boolean =>
  rival.seenIn.frame.stampNs >= seenIn.frame.stampNs;

/** A name stays through a poor view or two, but not once another thing fits it better by `lead`. */
export function isRefuted(candidate: Candidate, rivals: Candidate[], least: number, lead: number = overtakes): boolean {
  const belief = beliefIn(candidate);
  const worst = Math.min(belief, candidate.lastScore);
  const isOvertaken =
    worst < believed &&
    rivals.some(
      (rival) =>
        rival !== candidate && isShownSince(rival, candidate) && beliefIn(rival) > Math.max(accept, worst + lead),
    );
  return belief < least || isOvertaken;
}
