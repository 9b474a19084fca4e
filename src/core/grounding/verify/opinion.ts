// The VLM's second opinion on a region. It is evidence with a fitted weight, and has no veto.
import type { Inquiry } from '../../contracts/index.ts';
import { isInside, level, medianDepthM, middleOf, minus, pointAlong, uprightOf } from '../../geometry/index.ts';
import { paletteAt, type Region, type Segment } from '../../perception/index.ts';
import { answerTo, askYesNo, eitherOr, forYesOrNo, isThis, memoryBlock, mostRelevant } from '../../prompts/index.ts';
import type { Shown } from '../../prompts/index.ts';
import type { Track } from '../../tracking/index.ts';
import { logOddsOf, type Features } from '../embedding/regression.ts';
import { WEIGHTS } from '../embedding/weights.ts';
import type { ScoredRegion, Search } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { leadingColor, shapeIn, shareOfColor } from './name-words.ts';
import { shapesOf } from './shape.ts';
import { VERIFY } from './thresholds.ts';

export interface Crop {
  region: Region & Pick<ScoredRegion, 'resembles' | 'isRendering'>;
  /** These are greyed out, or the VLM would say yes for one that shows at the edge of the crop. */
  rivals: Region[];
  /** Absent for a region that has no range, or no track yet. */
  segment?: Segment;
  track?: Track;
}

/** 1 if depth shows the shape that the name is, -1 if it shows another, and 0 if it does not tell. */
function shapeFitOf(name: string, segment?: Segment): number {
  const named = shapeIn(name);
  const possible = named && segment ? shapesOf(segment) : [];
  if (!named || possible.length === 0) return 0;
  if (!possible.includes(named)) return segment?.cut ? 0 : -1;
  // A book is square too, and an apple round.
  return Number(possible.length === 1 && !/ (?:box|block|cube|ball)$/.test(` ${name}`));
}

export const cellsOf = ({ cells, box }: Region, { frame }: Search): Int32Array =>
  cells ?? Int32Array.from(frame.depth.depthM.keys().filter((cell) => isInside(box, cell, frame)));

export function lacksColorOf(name: string, region: Region, search: Search): boolean {
  const color = leadingColor(name);
  return (
    color !== undefined && shareOfColor(paletteAt(cellsOf(region, search), search), color, 1) < VERIFY.minColorShare
  );
}

/** Log-odds for `first`. A rare word can start with a one-letter token, which `choose` would refuse. */
function* askEitherOr(shown: Shown, first: string, second: string): Inquiry<number> {
  const text = eitherOr(first, second);
  const top = (yield* answerTo({ ...shown, text, maxTokens: 1 })).tokens[0]?.top ?? [];
  function logprobOf(word: string): number {
    const starts = top.filter(({ token }) => token.trim() && word.startsWith(token.trim().toLowerCase()));
    return Math.max(VERIFY.minLogprob, ...starts.map(({ logprob }) => logprob));
  }
  return logprobOf(first) - logprobOf(second);
}

const lastWordOf = (name: string): string => name.replace(/ (of|with|on|in) .*/, '').replace(/.* /, '');

/** A small model says yes to "bowl" for any cup, but tells them apart when it is offered both, in both orders. */
function* preferenceFor(name: string, resembles: string | undefined, shown: Shown): Inquiry<number> {
  const noun = lastWordOf(name);
  const rival = lastWordOf(resembles ?? name);
  if (rival === noun || !/^[a-z]+$/.test(noun)) return 0;
  return ((yield* askEitherOr(shown, noun, rival)) - (yield* askEitherOr(shown, rival, noun))) / 2;
}

export function* opinionOn({ region, rivals, segment, track }: Crop, name: string, search: Search): Inquiry<Features> {
  const { world, frame, image, profile, labels } = search;
  const { depth } = frame;
  const cells = cellsOf(region, search);
  const at = pointAlong(frame, middleOf(region.box), medianDepthM(cells, depth) ?? GROUNDING.unknownRangeM);
  const upright = uprightOf(frame.fixedFromOptical, level(minus(at, frame.fixedFromBase.translation)));
  const things = mostRelevant([{ name: 'this object', track }], world, labels);
  const context = memoryBlock(forYesOrNo(things, [name], 1), upright, frame.stampNs);
  const hidden = new Set(rivals.flatMap((rival) => [...(rival.cells ?? [])])).difference(new Set(cells));
  const hide = { cells: Int32Array.from(hidden), columns: depth.columns, stride: depth.stride };
  const picture = { image, format: profile.picture, turnRad: upright.turnRad, mirror: false, crop: region.box, hide };
  const saysYes = yield* askYesNo({ context, picture }, isThis(name));
  const prefersIt = yield* preferenceFor(name, region.resembles, { context, picture });
  return { saysYes, prefersIt, shapeFit: shapeFitOf(name, segment) };
}

/** What the opinion adds to the log-odds of a region. The VLM is only asked if one of the `bars` is within its usual reach. */
export function* evidenceOn(
  crop: Crop,
  bars: number[],
  name: string,
  search: Search,
): Inquiry<{ evidence: number; wasAsked: boolean }> {
  const weights = crop.region.isRendering ? WEIGHTS.evidence : VERIFY.onPhotos;
  const evidenceOf = (opinion: number, shapeFit: number): number =>
    logOddsOf(weights, { saysYes: opinion, prefersIt: opinion, shapeFit }) - weights.bias;
  // A small model says yes to a thing of any colour, and the score has already counted the pixels.
  if (lacksColorOf(name, crop.region, search)) return { evidence: 0, wasAsked: false };
  const byShape = evidenceOf(0, shapeFitOf(name, crop.segment));
  const reach = evidenceOf(VERIFY.firmOpinion, 0);
  if (bars.every((bar) => Math.abs(bar - byShape) > reach)) return { evidence: byShape, wasAsked: false };
  return { evidence: logOddsOf(weights, yield* opinionOn(crop, name, search)), wasAsked: true };
}
