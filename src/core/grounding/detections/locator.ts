// The `detections` locator: the boxes of another node's detector, with its scores as the evidence.
import type { Detection, Inquiry } from '../../contracts/index.ts';
import { cellFinder, getOrCreate, isInside, overlapOf, sumOf, uprightCornersOf } from '../../geometry/index.ts';
import { dot, minus, rotate, type Vec3 } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import { paletteAt, uprightOfFrame, type Color, type Region, type Segment } from '../../perception/index.ts';
import { surfaceOf } from '../../tracking/index.ts';
import type { Locator, ScoredRegion, Search, Sightings } from '../locator.ts';
import { GROUNDING } from '../thresholds.ts';
import { shareOfColor } from '../verify/name-words.ts';
import { cellsOf } from '../verify/opinion.ts';
import { VERIFY } from '../verify/thresholds.ts';
import { classFitOf, usualMaxSizeM, type ClassFit } from './class-words.ts';
import type { Detector } from './detector.ts';
import { classesAmong, isLikely } from './image-boxes.ts';
import { DETECTIONS } from './thresholds.ts';

type Match = ClassFit & { detection: Detection; className: string; probability: number; isTopClass: boolean };

const { hopeless, believed, missed } = GROUNDING.logOdds;
const { gain, minShownShare } = GROUNDING.views;

const isSameBox = (a: Detection, b: Detection): boolean => overlapOf(a.box, b.box) > DETECTIONS.duplicateIou;

/** Likeliest first, and one for each thing. */
function matchesOf(name: string, detections: Detection[]): Match[] {
  const fits = new Map<string, ClassFit | undefined>();
  const all = detections.flatMap((detection) =>
    detection.classes.flatMap(({ name: className, probability }, i) => {
      const fit = getOrCreate(fits, className, () => classFitOf(name, className));
      return fit ? { ...fit, detection, className, probability, isTopClass: i === 0 } : [];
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

/** Over many frames, a detector gives a chair a "couch" now and then. The frames that did not are evidence too. */
function withEarlierViews(match: Match, name: string, thing: Segment | undefined, { frame, detector }: Search): number {
  const logOdds = logOddsOf(match);
  const points = thing ? surfaceOf(thing) : [];
  const earlier = detector!.before(frame).flatMap((then) => earlierLogOdds(name, points, then, detector!) ?? []);
  if (earlier.length > 0)
    return Math.min(logOdds, gain * logOdds + ((1 - gain) * sumOf(earlier, Number)) / earlier.length);
  if (logOdds >= believed) return logOdds;
  const previous = detector!.previousBoxesOf(frame);
  const isSame = ({ detection }: Match): boolean =>
    overlapOf(detection.box, match.detection.box) > DETECTIONS.once.minSameIou;
  return !previous || matchesOf(name, previous).some(isSame) ? logOdds : Math.min(logOdds, DETECTIONS.once.logOdds);
}

function colorLogOdds(color: Color, cells: Int32Array, search: Search): number {
  const { logOddsPerShare, nearWeight } = DETECTIONS.color;
  return logOddsPerShare * (shareOfColor(paletteAt(cells, search), color, nearWeight) - VERIFY.minColorShare);
}

function isTooLarge({ className, detection }: Match, { centroid }: Segment, { frame }: Search): boolean {
  const [x0, y0, x1, y1] = detection.box;
  const depthM = dot(minus(centroid, frame.fixedFromOptical.translation), rotate(frame.fixedFromOptical, [0, 0, 1]));
  const sizeM = (Math.max(x1 - x0, y1 - y0) * depthM) / frame.camera.fx;
  return sizeM > DETECTIONS.maxSizeTimes * usualMaxSizeM(className);
}

function scoreOf(match: Match, name: string, region: Region, others: Region[], search: Search): number {
  const { isNarrower, color } = match;
  const logOdds = logOddsOf(match);
  if (logOdds <= hopeless) return logOdds;
  const thing = search.world.observation.measure(region, others, search);
  const isUndecided = isNarrower || !search.detector!.isPictureKnown || (thing && isTooLarge(match, thing, search));
  return Math.min(
    withEarlierViews(match, name, thing, search),
    isUndecided ? DETECTIONS.undecidedLogOdds : Infinity,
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
  const { width, height } = frame.camera;
  const doubt =
    matches.length > 0 && !detector!.isPictureKnown
      ? ` Its boxes may be from a smaller picture; set detections.size to its size, or to the image's ${width}x${height}.`
      : '';
  return {
    regions: regions.sort((a, b) => b.score - a.score),
    others,
    note: `The detector finds: ${classesAmong(detections)}.${doubt}`,
    fitOfView: ({ world }) => matchesOf(name, detector!.boxesIn(world.frame)).at(0)?.probability ?? 0,
  };
}

export const detectionsLocator: Locator = { lane: 'encoder', usesDetector: true, open: () => locate };
