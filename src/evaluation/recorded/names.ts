// Names the things in one frame, from the sightings in the views round it. No name tells where a thing is.
import type { PixelBox } from '../../core/contracts/index.ts';
import { apply, cellFinder, countShared, invert, maxBy, minBy, overlapOf } from '../../core/geometry/index.ts';
import { pixelBoxOf, rotate, type Box, type Vec3 } from '../../core/geometry/index.ts';
import { isWingOf } from '../../core/grounding/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import { COLORS, pointAt, type Color, type Segment } from '../../core/perception/index.ts';
import { isMover } from '../../core/tracking/index.ts';
import type { LabelledObject } from '../labels.ts';
import { mean } from '../report/statistics.ts';
import { PERSON, type Sighting } from './sightings.ts';
import { RECORDED } from './thresholds.ts';

interface Surface {
  cells: Int32Array;
  pixelBox: PixelBox;
  /** The share of its points that are still in view. */
  shownShare: number;
}

/** A sighting, as the frame shows it. */
interface Shown extends Surface {
  sighting: Sighting;
  box: Box;
  velocity: Vec3;
}

/** For each kind, the best sighting of each view, best first. */
type Thing = Map<string, Shown[]>;

const { logOdds, minViews, fragment, color } = RECORDED;

/** Where a frame shows the points of a segment that another frame has measured. */
export function surfaceIn({ frame, observation }: WorldModel, segment: Segment): Surface | undefined {
  const probe = observation.ranges.probe();
  const points = Array.from(segment.cells, (_, i) => pointAt(segment.points, i));
  const shown = points.filter((point) => probe.test(point) === 'filled');
  const cells = Int32Array.from(new Set(shown.map(cellFinder(frame)))).filter((cell) => cell >= 0);
  if (cells.length === 0) return undefined;
  return { cells, pixelBox: pixelBoxOf(cells, frame.depth, frame.camera), shownShare: shown.length / points.length };
}

/** A mover is found by its track, and anything else by the points of its surface. */
function shownIn(world: WorldModel, sighting: Sighting): Shown[] {
  const track = world.tracks.find(({ id }) => id === sighting.track?.id);
  if ([sighting.track, track].some((one) => one && isMover(one))) {
    const seen = track && world.visible.get(track.id);
    if (!seen) return [];
    const { cells, pixelBox } = seen;
    return [{ sighting, cells, pixelBox, shownShare: 1, box: track.box, velocity: track.velocity }];
  }
  const surface = surfaceIn(world, sighting.segment);
  return surface ? [{ sighting, ...surface, box: sighting.segment.box, velocity: [0, 0, 0] }] : [];
}

function thingsAmong(all: Shown[]): Thing[] {
  const groups: Shown[][] = [];
  for (const one of all.toSorted((a, b) => b.sighting.logOdds - a.sighting.logOdds)) {
    const group = groups.find(([best]) => overlapOf(best.pixelBox, one.pixelBox) > RECORDED.sameIou);
    const repeats = ({ sighting: { kind, stampNs } }: Shown): boolean =>
      kind === one.sighting.kind && stampNs === one.sighting.stampNs;
    if (!group) groups.push([one]);
    else if (!group.some(repeats)) group.push(one);
  }
  return groups.map((group) => Map.groupBy(group, ({ sighting }) => sighting.kind));
}

/** Views of one thing err alike, so they are averaged and not added. A view that is missing counts against it. */
const beliefIn = (views: Shown[]): number =>
  mean(Array.from({ length: minViews }, (_, i) => views[i]?.sighting.logOdds ?? logOdds.possible));

const looksIt = (views: Shown[]): boolean => views.some(({ sighting }) => sighting.looksIt);

const shareOf = (wanted: Color, views: Shown[]): number => mean(views.map(({ sighting }) => sighting.palette[wanted]));

const liesOn = (part: Shown, whole: Shown): boolean =>
  countShared(part.cells, new Set(whole.cells)) > fragment.maxSharedShare * part.cells.length;

/** The views of its kind, unless that is in doubt. A crop looks like two kinds only if they are akin, as desk and table. */
function viewsOfKind(thing: Thing): Shown[] | undefined {
  const [best, ...others] = [...thing.values()].sort((a, b) => beliefIn(b) - beliefIn(a));
  const leads = others.every((other) => looksIt(other) || beliefIn(best) - beliefIn(other) > logOdds.overKinds);
  return best.length >= minViews && beliefIn(best) >= logOdds.named && looksIt(best) && leads ? best : undefined;
}

/** Such as the top and the front of a counter. */
function arePieces({ sighting: a }: Shown, { sighting: b }: Shown): boolean {
  if (a.kind !== b.kind || a.kind === PERSON) return false;
  return isWingOf(a.segment, b.segment, a.maxSizeM) || isWingOf(b.segment, a.segment, a.maxSizeM);
}

/** Undefined if the name would fit another thing in the picture nearly as well. */
function nameOf(views: Shown[], things: Thing[]): string | undefined {
  const [best] = views;
  const { kind } = best.sighting;
  // People score unevenly, so any other that may be one counts.
  const isClose = (other: Shown[]): boolean =>
    kind === PERSON
      ? other[0].sighting.logOdds > logOdds.possible
      : beliefIn(views) - beliefIn(other) < logOdds.overThings;
  const rivals = things
    .flatMap((thing) => (thing.has(kind) ? [thing.get(kind)!] : []))
    .filter((other) => other !== views && isClose(other) && !liesOn(other[0], best) && !arePieces(other[0], best));
  if (rivals.length === 0) return kind;
  const own = maxBy(COLORS, (one) => shareOf(one, views));
  if (shareOf(own, views) < color.minShare || rivals.some((other) => shareOf(own, other) >= color.maxOtherShare))
    return undefined;
  return kind === PERSON ? `${kind} in ${own}` : `${own} ${kind}`;
}

/** Surest first, in the base frame. */
export function namedThingsIn(world: WorldModel, sightings: Sighting[]): LabelledObject[] {
  const { camera, fixedFromBase, stampNs } = world.frame;
  const baseFromFixed = invert(fixedFromBase);
  const things = thingsAmong(sightings.flatMap((sighting) => shownIn(world, sighting)));
  const sure = things
    .map(viewsOfKind)
    .filter((views) => views !== undefined)
    .sort((a, b) => beliefIn(b) - beliefIn(a));
  const named = sure.flatMap((views) => {
    const good = views.slice(0, minViews);
    const shown = minBy(good, ({ sighting }) => Math.abs(Number(sighting.stampNs - stampNs)));
    const { cells, pixelBox, box, velocity, shownShare } = shown;
    const larger = sure.filter((other) => other !== views && other[0].cells.length > cells.length);
    const isPart = larger.some(([other]) => liesOn(shown, other) || arePieces(shown, other));
    const isFragment = isPart || shownShare < fragment.minShownShare || cells.length < fragment.minCells;
    const name = nameOf(views, things);
    if (!name || isFragment || pixelBox[2] - pixelBox[0] > RECORDED.maxWidthShare * camera.width) return [];
    return {
      name,
      box_xyxy: pixelBox,
      centre_m: apply(baseFromFixed, box.centre),
      size_m: shown.sighting.segment.cut ? undefined : box.size,
      velocity_mps: rotate(baseFromFixed, velocity),
    };
  });
  return named.filter((one) => named.every((other) => other === one || other.name !== one.name));
}
