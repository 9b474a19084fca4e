// The one path from a name to tracks: locate regions, weigh them with earlier views, and adopt the things that match.
import type { Inquiry, PixelBox } from '../contracts/index.ts';
import {
  cornersOf,
  countShared,
  getOrCreate,
  medianDepthM,
  middleOf,
  minBy,
  planarDistance,
  pointAlong,
} from '../geometry/index.ts';
import type { Box, Pixel, Vec3 } from '../geometry/index.ts';
import { anchorsOf, placeIn, placeInWords, plainNamesIn, type PlacedName } from '../language/index.ts';
import type { WorldMemory, WorldModel } from '../mapping/index.ts';
import { aboutFrame, pixelsOf } from '../prompts/index.ts';
import { holds, isMover, surfaceOf } from '../tracking/index.ts';
import { beliefIn, confidenceOf, expectedOf, rangeTo, type Beliefs, type Candidate, type Shown } from './beliefs.ts';
import { Count } from './count.ts';
import type { Locate, PastView, ScoredRegion, Search, Sightings } from './locator.ts';
import { openLocator } from './locators.ts';
import { hasGone, isPartOf, isWingOf, liesOn, withoutNeighbour } from './parts.ts';
import type { PastViews } from './past-views.ts';
import { facedBy, thingsAt, viewpointOf } from './places.ts';
import { GROUNDING } from './thresholds.ts';
import { matchesAmong, type Wants } from './verify/matches.ts';
import { nounOf } from './verify/name-words.ts';
import { cellsOf } from './verify/opinion.ts';

/** What is known before a search. `beliefs` are those of one task. */
export interface Knowledge {
  memory: WorldMemory;
  views: PastViews;
  beliefs: Beliefs;
}

/** Where a thing stands, for a task that expects it in a certain place. */
export type PlaceOf = (box: Box) => keyof typeof GROUNDING.logOdds.byPlace;

export interface Located {
  /** The tracks that a name may mean, each with the probability that it does: none, one, or several. */
  confidences: Map<number, number>;
  /** Another way might have given another thing, or none. */
  restsOnWay?: boolean;
  /** Set if the thing is in the picture but has no range. The box is absent if it is not known where. */
  noRange?: { box?: PixelBox };
  /** If nothing is found: the region that fitted best. */
  closest?: Closest;
  /** If nothing is found: what the locator has to say about that. */
  note?: string;
  /** For a name with a place in it: the things that fit the rest of the name. */
  elsewhere?: { name: string; ids: number[] };
  /** For a name with a place in it: the thing that gives the place, if that is not found. */
  missingAnchor?: string;
  /** For a name with an ordinal: where a thing is that may be of its kind, and would change the count. */
  uncounted?: Vec3;
}

export interface Closest {
  /** The corners of its box in the picture, at its range, in the fixed frame. */
  corners: Vec3[];
  /** It scored well enough for the task to keep a belief about it. */
  isCandidate: boolean;
  /** For a message. */
  place: string;
  resembles?: string;
  /** Set if it may well be the thing. */
  confidence?: number;
}

function closestOf(region: ScoredRegion, shown: Shown[], search: Search): Closest {
  const { frame } = search;
  const rangeM = medianDepthM(cellsOf(region, search), frame.depth);
  const pointOf = (pixel: Pixel): Vec3 => pointAlong(frame, pixel, rangeM ?? GROUNDING.unknownRangeM);
  const place = rangeM ? `is ${placeInWords(pointOf(middleOf(region.box)), frame.fixedFromBase)}` : 'has no depth';
  const belief = Math.max(...shown.map(beliefIn));
  const confidence = belief > GROUNDING.logOdds.worthALook ? confidenceOf(belief) : undefined;
  const corners = cornersOf(region.box).map(pointOf);
  return { corners, isCandidate: shown.length > 0, place, resembles: region.resembles, confidence };
}

/** A thing on the way gains only if it looks about as likely as the best. The others lose only if one on the way may be meant. */
function weighByPlace(shown: Shown[], placeOf?: PlaceOf): void {
  const { accept, tie, byPlace } = GROUNDING.logOdds;
  const rivalsFrom = Math.max(...shown.map(({ byViews }) => byViews)) - tie;
  const onTheWay = shown.filter(({ thing }) => thing && placeOf?.(thing.box) === 'inTheWay');
  const isContested = onTheWay.some(({ byViews }) => byViews > accept - tie);
  for (const candidate of shown) {
    const place = (candidate.thing && placeOf?.(candidate.thing.box)) ?? 'aside';
    const counts = place === 'inTheWay' ? candidate.byViews > rivalsFrom : isContested;
    candidate.byPlace = counts ? byPlace[place] : 0;
  }
}

/** For the names of one task, in one frame. */
export class Grounder {
  /** Its world gains a track for each thing that is found. */
  search: Search;
  readonly #knowledge: Knowledge;
  readonly #locate: Locate;
  readonly #isCameraView: boolean;

  /** With `isCameraView`, left and right in a name are those of the picture. */
  constructor(names: string[], search: Search, knowledge: Knowledge, isCameraView: boolean) {
    this.search = search;
    this.#knowledge = knowledge;
    this.#locate = openLocator([...new Set(names.flatMap(plainNamesIn).map(nounOf))], search, knowledge.views);
    this.#isCameraView = isCameraView;
  }

  /** `taken` are the tracks that already have another role in the task. They may be found again, but are never split. */
  *find(name: string, taken: Set<number>, wants: Wants = 'best', placeOf?: PlaceOf): Inquiry<Located> {
    const place = placeIn(name);
    if (place) return yield* this.#findByPlace(name, place, taken);

    const { beliefs } = this.#knowledge;
    const { world, frame } = this.search;
    const noun = nounOf(name);
    beliefs.forgetTracked(noun, taken);
    const sightings = yield* this.#sight(noun, taken, wants, placeOf);
    const shown = beliefs.see(noun, sightings, this.search);
    weighByPlace(shown, placeOf);
    // A sofa looks like an armchair too, but it cannot be both the target and the obstacle.
    const free = shown.filter((candidate) => !liesOn(candidate, world, (id) => taken.has(id)));
    const open = free.some((candidate) => beliefIn(candidate) >= GROUNDING.logOdds.accept) ? free : shown;
    const matches = yield* matchesAmong(open, noun, this.search, wants);
    const [best, second] = matches;
    if (!best) {
      const { regions, note, fitOfView } = sightings;
      const recalled = fitOfView && wants !== 'all' ? yield* this.#recall(noun, fitOfView, taken) : undefined;
      const closest = regions[0] && closestOf(regions[0], shown, this.search);
      return recalled ?? { confidences: new Map(), closest, note };
    }
    const isAnyOfThem = noun !== name && wants === 'best';
    const confidences = this.#adopt(
      isAnyOfThem ? [minBy(matches, (one) => rangeTo(one, frame))] : matches,
      taken,
      wants,
    );
    if (confidences.size === 1)
      this.#cutOutOfOthers(
        matches.find(({ id }) => id !== undefined && confidences.has(id))!,
        taken,
      );
    const hasRivals = open.some((one) => one !== best && one.byViews > best.byViews - GROUNDING.logOdds.tie);
    const restsOnWay = Boolean(best.byPlace) && (hasRivals || best.byViews < GROUNDING.logOdds.accept);
    if (confidences.size > 0) return { confidences, restsOnWay };
    const isAnywhere = best.region.isVague || best.region.score === second?.region.score;
    return { confidences, noRange: { box: isAnywhere ? undefined : best.region.box } };
  }

  /** If all that fits the name has another role or stands aside, the rest of the picture is searched for as good a match. */
  *#sight(noun: string, taken: Set<number>, wants: Wants, placeOf?: PlaceOf): Inquiry<Sightings> {
    const { search } = this;
    const first = yield* this.#locate(noun, search, wants === 'all' ? { wantsAll: true } : {});
    if (!first.mayHaveMore || (taken.size === 0 && !placeOf)) return first;
    function isRuledOut(region: ScoredRegion): boolean {
      const thing = search.world.observation.measure(region, first.others, search);
      return (
        thing !== undefined &&
        (liesOn({ thing }, search.world, (id) => taken.has(id)) ||
          (placeOf !== undefined && placeOf(thing.box) !== 'inTheWay'))
      );
    }
    const fitting = first.regions.filter(({ score }) => score >= GROUNDING.logOdds.accept);
    if (fitting.length === 0 || !fitting.every(isRuledOut)) return first;
    const { regions } = yield* this.#locate(noun, search, { wantsAll: true });
    const known = new Set(fitting.flatMap((region) => [...cellsOf(region, search)]));
    const isNew = (cells: Int32Array): boolean => countShared(cells, known) < GROUNDING.minSameShare * cells.length;
    const more = regions.filter(
      (region) =>
        region.score > fitting[0].score - GROUNDING.logOdds.tie &&
        isNew(cellsOf(region, search)) &&
        !isRuledOut(region),
    );
    return { ...first, regions: [...first.regions, ...more].sort((a, b) => b.score - a.score) };
  }

  #adopt(matches: Shown[], taken: Set<number>, wants: Wants): Located['confidences'] {
    const { memory } = this.#knowledge;
    const measured = matches.filter(({ thing }) => thing);
    const wholes = measured.filter(({ thing }) => !measured.some((other) => isPartOf(thing!, other.thing!)));
    const confidences = new Map<number, number>();
    for (const candidate of wholes) {
      const { thing, points } = candidate;
      if (wants !== 'all' && wholes.some((other) => isWingOf(thing!, other.thing!, candidate.region.maxSizeM)))
        continue;
      const kept = this.search.labels.namedIds.union(taken).union(confidences);
      const { id, world } = memory.adopt(thing!, this.search.world, kept, points);
      this.search = { ...this.search, world };
      candidate.id = id;
      if (!confidences.has(id)) confidences.set(id, confidenceOf(beliefIn(candidate)));
    }
    return confidences;
  }

  /** The table's outline may hold the bin in front of it, and a goal beside that is not at the table. */
  #cutOutOfOthers({ id, thing }: Candidate, taken: Set<number>): void {
    const { memory, beliefs } = this.#knowledge;
    for (const other of beliefs.names.flatMap((name) => beliefs.of(name))) {
      const { world } = this.search;
      if (other.id === undefined || other.id === id || !taken.has(other.id) || other.seenIn.frame !== world.frame)
        continue;
      const rest = withoutNeighbour(other.thing!, thing!, world);
      if (!rest) continue;
      Object.assign(other, { thing: rest, points: surfaceOf(rest) });
      this.search = { ...this.search, world: memory.outline(other.id, rest, other.points, world) };
    }
  }

  /** Searches the earlier views that are likeliest to show the name. */
  *#recall(name: string, fitOf: (view: PastView) => number, taken: Set<number>): Inquiry<Located | undefined> {
    const { memory, views, beliefs } = this.#knowledge;
    const now = this.search.world;
    const unsearched = views.likeliestBy(fitOf, now.frame).filter(({ frame }) => !beliefs.hasSeen(name, frame));
    for (const world of unsearched.slice(0, GROUNDING.memory.maxRecalls)) {
      const found = yield* aboutFrame(world.frame, this.#matchesIn(world, name));
      const matches = found.filter(
        ({ points }) => !now.tracks.some((track) => taken.has(track.id) && holds(track, points)),
      );
      if (matches.length === 0) continue;
      for (const match of matches) match.id = memory.recall(match.thing!, world);
      const recalled = memory.world!.tracks.filter(({ id }) => matches.some((match) => match.id === id));
      const others = now.tracks.filter(({ id }) => !recalled.some((track) => track.id === id));
      this.search = { ...this.search, world: { ...now, tracks: [...others, ...recalled] } };
      return { confidences: new Map(matches.map((match) => [match.id!, confidenceOf(beliefIn(match))])) };
    }
    return undefined;
  }

  /** Leaves out what was moving then, what should show now and does not, and what has been seen to go. */
  *#matchesIn(world: WorldModel, name: string): Inquiry<Shown[]> {
    const { views, beliefs } = this.#knowledge;
    const then = { ...this.search, world, frame: world.frame, image: yield* pixelsOf(world.frame) };
    const movers = new Set(world.tracks.filter(isMover).map(({ id }) => id));
    const outOfView = beliefs
      .see(name, yield* openLocator([name], then, views)(name, then), then)
      .filter((one) => one.thing && !liesOn(one, world, (id) => movers.has(id)))
      .filter((one) => !expectedOf(one, this.search.world).isGoodView && !hasGone(one.points, this.search.world));
    return yield* matchesAmong(outOfView, name, then, 'best');
  }

  *#findByPlace(name: string, place: PlacedName, taken: Set<number>): Inquiry<Located> {
    const { beliefs } = this.#knowledge;
    if ('ordinal' in place)
      getOrCreate(beliefs.counts, name, () => new Count(facedBy(this.search.world, this.#isCameraView)));
    const heads = yield* this.find(place.head, taken, 'all');
    const headIds = new Set(heads.confidences.keys());
    if (headIds.size === 0) return heads;
    const anchorIds: Set<number>[] = [];
    for (const anchor of anchorsOf(place)) {
      anchorIds.push(yield* this.#anchorsOf(anchor, headIds, taken));
      if (anchorIds.at(-1)!.size === 0) return { confidences: new Map(), missingAnchor: anchor };
    }

    const { world, labels } = this.search;
    const things = world.tracks.filter(({ id }) => headIds.has(id));
    const anchors = anchorIds.map((ids) => world.tracks.filter(({ id }) => ids.has(id)));
    const lost = labels.lost.get(name)?.track;
    // The robot has moved since the name was given, so the same words could now fit another thing.
    const count = beliefs.counts.get(name);
    const found = lost
      ? things.filter(({ box }) => planarDistance(box.centre, lost.box.centre) < GROUNDING.places.maxMovedM)
      : (count?.pick(place, things, world) ??
        thingsAt(place, things, anchors, viewpointOf(things, world, this.#isCameraView), world));
    const possible = beliefs.of(nounOf(place.head)).filter((one) => beliefIn(one) > GROUNDING.places.minCountedLogOdds);
    const uncounted = lost
      ? undefined
      : count?.doubtAbout(
          place,
          possible.flatMap(({ thing }) => thing ?? []),
          world,
        );
    if (uncounted && found.length > 0) return { confidences: new Map(), uncounted };
    return {
      confidences: new Map(found.map(({ id }) => [id, heads.confidences.get(id)!])),
      elsewhere: { name: place.head, ids: [...headIds] },
    };
  }

  *#anchorsOf(name: string, heads: Set<number>, taken: Set<number>): Inquiry<Set<number>> {
    const known = this.search.labels.idOf(name);
    const ids = known === undefined ? (yield* this.find(name, heads.union(taken), 'all')).confidences.keys() : [known];
    return new Set(ids).difference(heads);
  }
}
