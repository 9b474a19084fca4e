// Tells whether a given track is a thing of a named kind.
import { fault } from '../contracts/fault.ts';
import type { Inquiry } from '../contracts/question.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { isInside } from '../perception/from-box.ts';
import { DepthProbe } from '../perception/probe.ts';
import type { Segment } from '../perception/segment.ts';
import { InquiryFailed } from '../prompts/choice.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Track } from '../tracking/track.ts';
import { judgeCrop } from './crops/crop-question.ts';
import { CROPS } from './crops/thresholds.ts';
import { searchFrameOf } from './embedding/locator.ts';
import { countShared } from './embedding/proposals.ts';
import { EMBEDDING } from './embedding/thresholds.ts';
import { paletteAt, type Search } from './search.ts';
import { GROUNDING } from './thresholds.ts';

const NEEDS_ENCODER = fault(
  'model_unavailable',
  'Only the encoder can tell what a lidar has found; check model.encoder.',
);

/** Undefined if the encoder is absent or unsure. */
function* encoderVerdict(segment: Segment, name: string, search: Search): Inquiry<boolean | undefined> {
  const reply = yield { kind: 'search', name, frame: searchFrameOf(search), wantsAll: true };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  if (reply.kind !== 'regions') return undefined;
  const own = new Set(segment.cells);
  const scores = reply.regions
    .filter(({ cells }) => countShared(cells, own) > GROUNDING.minSameShare * Math.max(cells.length, own.size))
    .map(({ score }) => score);
  const score = Math.max(...scores);
  return score >= EMBEDDING.verdict.accept ? true : score < EMBEDDING.verdict.refuse ? false : undefined;
}

/** Where the picture shows the points of a lidar's track; none if most are outside it. */
function cellsOfPoints({ placedBy, samples }: Track, { frame }: WorldModel): number[] {
  const probe = new DepthProbe(frame);
  const cells = placedBy === 'lidar' ? samples.map((point) => probe.locate(point)).filter((cell) => cell >= 0) : [];
  return cells.length > samples.length / 2 ? cells : [];
}

export const isInPicture = (track: Track, world: WorldModel): boolean =>
  world.visible.has(track.id) || cellsOfPoints(track, world).length > 0;

/** A lidar's track has no outline in the picture, so the name is looked for, and must be found where its points are. */
function* isFoundAt(cells: number[], name: string, search: Search): Inquiry<boolean> {
  const reply = yield { kind: 'search', name, frame: searchFrameOf(search), wantsAll: true };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  // "No" would switch the rule off without a word.
  if (reply.kind !== 'regions') throw new InquiryFailed(NEEDS_ENCODER);
  return reply.regions.some(
    ({ score, box }) =>
      score >= EMBEDDING.verdict.accept &&
      cells.filter((cell) => isInside(box, cell, search.world.frame)).length > cells.length / 2,
  );
}

/** A word of the label is not enough, since a dog bowl is no dog. */
export const isLabelledAs = ({ id }: Track, name: string, labels: LabelStore): boolean => labels.labelOf(id) === name;

/** The track must be in the picture. */
export function* isOfKind(track: Track, name: string, search: Search): Inquiry<boolean> {
  const { world, labels, profile } = search;
  if (isLabelledAs(track, name, labels)) return true;
  const segment = world.visible.get(track.id);
  if (!segment) return yield* isFoundAt(cellsOfPoints(track, world), name, search);
  const verdict = profile.locator === 'embedding' ? yield* encoderVerdict(segment, name, search) : undefined;
  if (verdict !== undefined) return verdict;
  const crop = {
    track,
    segment,
    box: segment.pixelBox,
    at: segment.centroid,
    palette: paletteAt(segment.cells, search),
  };
  return (yield* judgeCrop({ ...crop, hidden: [], scores: new Map() }, name, search)) >= CROPS.logOdds.match;
}
