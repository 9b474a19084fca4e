// The `detections` locator: the boxes of another node's detector, with its scores as the evidence.
import type { Detection, Inquiry } from '../../contracts/index.ts';
import { cellFinder, getOrCreate, isInside, overlapOf, sumOf, uprightCornersOf } from '../../geometry/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import { paletteAt, uprightOfFrame, type Color, type Region, type Segment } from '../../perception/index.ts';
import { surfaceOf } from '../../tracking/index.ts';
import type { Locator, ScoredRegion, Search, Sightings } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { shareOfColor } from '../verify/name-words.ts';
import { cellsOf } from '../verify/opinion.ts';
import { VERIFY } from '../verify/thresholds.ts';
import { classFitOf, type ClassFit } from './class-words.ts';
import type { Detector } from './detector.ts';
import { isLikely } from './image-boxes.ts';
import { DETECTIONS } from './thresholds.ts';

type Match = ClassFit & { detection: Detection; probability: number; isTopClass: boolean };

const { hopeless, believed, missed } = GROUNDING.logOdds;
const { gain, minShownShare } = GROUNDING.views;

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

function logOddsOf({ probability }: Match): number {
  const limited = Math.min(probability, DETECTIONS.maxProbability);
  return Math.log(limited / (1 - limited));
}

/** What an earlier frame's boxes say of a surface. Undefined if that was hidden, out of view, or not yet there. */
function earlierLogOdds(name: string, points: Vec3[], then: WorldModel, detector: Detector): number | undefined {
  const probe = then.observation.ranges.probe();
  const cells = points
    .filter((point) => probe.test(point) === 'filled')
    .map(cellFinder(then.frame))
    .filter((cell) => cell >= 0);
  if (cells.length <= minShownShare * points.length) return undefined;
  const same = matchesOf(name, detector.boxesIn(then.frame)).find(
    ({ detection }) => cells.filter((cell) => isInside(detection.box, cell, then.frame)).length > cells.length / 2,
  );
  return Math.max(missed, same ? logOddsOf(same) : missed);
}

/** Over many frames, a detector gives a chair a weak "couch" now and then. The frames that did not are evidence too. */
function withEarlierViews(match: Match, name: string, thing: Segment | undefined, { frame, detector }: Search): number {
  const logOdds = logOddsOf(match);
  const points = thing ? surfaceOf(thing) : [];
  const earlier = detector!.before(frame).flatMap((then) => earlierLogOdds(name, points, then, detector!) ?? []);
  if (earlier.length > 0)
    return Math.min(logOdds, gain * logOdds + ((1 - gain) * sumOf(earlier, Number)) / earlier.length);
  const previous = detector!.previousBoxesOf(frame);
  const isSame = ({ detection }: Match): boolean =>
    overlapOf(detection.box, match.detection.box) > DETECTIONS.once.minSameIou;
  return !previous || matchesOf(name, previous).some(isSame) ? logOdds : Math.min(logOdds, DETECTIONS.once.logOdds);
}

function colorLogOdds(color: Color, cells: Int32Array, search: Search): number {
  const { logOddsPerShare, nearWeight } = DETECTIONS.color;
  return logOddsPerShare * (shareOfColor(paletteAt(cells, search), color, nearWeight) - VERIFY.minColorShare);
}

function scoreOf(match: Match, name: string, region: Region, others: Region[], search: Search): number {
  const { isNarrower, color } = match;
  const logOdds = logOddsOf(match);
  const isDoubtful = logOdds > hopeless && logOdds < believed;
  const thing = isDoubtful || color ? search.world.observation.measure(region, others, search) : undefined;
  return Math.min(
    isDoubtful ? withEarlierViews(match, name, thing, search) : logOdds,
    isNarrower ? DETECTIONS.narrowerLogOdds : Infinity,
    // A box also holds background, so only the thing's own pixels count where depth tells them.
    color ? colorLogOdds(color, thing?.pixels ?? cellsOf(region, search), search) : Infinity,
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
    return { ...region, score: scoreOf(match, name, region, others, search), resembles, isOfClass: !match.isNarrower };
  });
  return {
    regions: regions.sort((a, b) => b.score - a.score),
    others,
    classes: [...new Set(likely.map(({ classes }) => classes[0].name))],
    fitOfView: ({ world }) => matchesOf(name, detector!.boxesIn(world.frame)).at(0)?.probability ?? 0,
  };
}

export const detectionsLocator: Locator = { lane: 'encoder', usesDetector: true, open: () => locate };
