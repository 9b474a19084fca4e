// The `detections` locator: the boxes of another node's detector, with its scores as the evidence.
import type { Detection, Inquiry } from '../../contracts/index.ts';
import { getOrCreate, maxBy, overlapOf, uprightCornersOf } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import { paletteAt, uprightOfFrame, type Color, type Region } from '../../perception/index.ts';
import type { LabelStore } from '../../tracking/index.ts';
import type { Locator, ScoredRegion, Search, Sightings } from '../locator.ts';
import { shareOfColor } from '../verify/name-words.ts';
import { cellsOf } from '../verify/opinion.ts';
import { VERIFY } from '../verify/thresholds.ts';
import { classFitOf, type ClassFit } from './class-words.ts';
import { isLikely } from './image-boxes.ts';
import { DETECTIONS } from './thresholds.ts';

type Match = ClassFit & { detection: Detection; probability: number; isTopClass: boolean };

const isSameBox = (a: Detection, b: Detection): boolean => overlapOf(a.box, b.box) > DETECTIONS.duplicateIou;

/** Likeliest first, and one for each thing. */
function matchesOf(name: string, detections: Detection[]): Match[] {
  const fits = new Map<string, ClassFit | undefined>();
  const all = detections.flatMap((detection) =>
    detection.classes.flatMap(({ name: className, probability }, i) => {
      const fit = getOrCreate(fits, className, () => classFitOf(name, className));
      return fit ? { ...fit, detection, probability, isTopClass: i === 0 } : [];
    }),
  );
  const kept: Match[] = [];
  for (const match of all.sort((a, b) => b.probability - a.probability))
    if (!kept.some(({ detection }) => isSameBox(detection, match.detection))) kept.push(match);
  return kept;
}

/** A box also holds background, so only the thing's own pixels count where depth tells them. */
function colorLogOdds(color: Color, region: Region, others: Region[], search: Search): number {
  const { logOddsPerShare, nearWeight } = DETECTIONS.color;
  const cells = search.world.observation.measure(region, others, search)?.pixels ?? cellsOf(region, search);
  return logOddsPerShare * (shareOfColor(paletteAt(cells, search), color, nearWeight) - VERIFY.minColorShare);
}

function scoreOf({ probability, isNarrower, color }: Match, region: Region, others: Region[], search: Search): number {
  const limited = Math.min(probability, DETECTIONS.maxProbability);
  return Math.min(
    Math.log(limited / (1 - limited)),
    isNarrower ? DETECTIONS.narrowerLogOdds : Infinity,
    color ? colorLogOdds(color, region, others, search) : Infinity,
  );
}

// oxlint-disable-next-line require-yield -- The boxes are there already.
function* locate(name: string, search: Search): Inquiry<Sightings> {
  const { frame, detector } = search;
  const { turnRad } = uprightOfFrame(frame);
  const regionOf = ({ box }: Detection): Region => ({ box, corners: uprightCornersOf(box, turnRad) });
  const detections = detector!.boxesIn(frame);
  const matches = matchesOf(name, detections);
  const likely = detections.filter(isLikely);
  const others = likely.filter((one) => !matches.some(({ detection }) => isSameBox(detection, one))).map(regionOf);
  const regions = matches.map((match): ScoredRegion => {
    const region = regionOf(match.detection);
    const resembles = match.isTopClass ? undefined : match.detection.classes[0].name;
    return { ...region, score: scoreOf(match, region, others, search), resembles, isOfClass: !match.isNarrower };
  });
  return {
    regions: regions.sort((a, b) => b.score - a.score),
    others,
    classes: [...new Set(likely.map(({ classes }) => classes[0].name))],
    fitOfView: ({ world }) => matchesOf(name, detector!.boxesIn(world.frame)).at(0)?.probability ?? 0,
  };
}

export const detectionsLocator: Locator = { lane: 'encoder', usesDetector: true, open: () => locate };

/** Gives each track in view the class of its box. Two things may have shared a track, so the newest view counts. */
export function labelByClass({ visible }: WorldModel, detections: Detection[], labels: LabelStore): void {
  const likely = detections.filter(isLikely);
  for (const [id, { pixelBox }] of visible) {
    const own = likely.filter(({ box }) => overlapOf(box, pixelBox) > DETECTIONS.minLabelIou);
    if (own.length === 0) continue;
    const [{ name, probability }] = maxBy(own, ({ classes }) => classes[0].probability).classes;
    labels.relabel(id, { label: name, confidence: probability });
  }
}
