// A name is a belief: each thing that it may mean is a candidate, with log-odds that every later view revises.
import { bottomOf, atHeight, cellFinder, cellSetOf, distance, dot, footprint, getOrCreate } from '../geometry/index.ts';
import { isInside, maxBy, minus, rotate, spread, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { depthNoiseM, segmentOfBox, type Frame, type Region, type Segment } from '../perception/index.ts';
import { hasEverMoved, surfaceOf, type Track } from '../tracking/index.ts';
import type { Count } from './count.ts';
import type { ScoredRegion, Search, Sightings } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

export interface Candidate {
  /** What the views say, with the newest counting most. */
  byViews: number;
  /** What the second opinion adds, and from how far it was given. */
  opinion?: { evidence: number; rangeM: number };
  /** What the task adds: a thing in the way is likelier to be its obstacle. */
  byPlace?: number;
  /** As last seen. It is absent if it has no range. */
  thing?: Segment;
  seenIn: WorldModel;
  /** Of its surface, from all sightings. */
  points: Vec3[];
  /** The last view that counted, for it or against it: what it said, and where the camera was. */
  lastScore: number;
  lookedFrom?: Vec3;
  /** Where the camera was when a view, even of a part, last spoke for it. */
  supportedFrom?: Vec3;
  /** Its track, while the name is on that. */
  id?: number;
}

/** One that the newest view shows. */
export type Shown = Candidate & { region: ScoredRegion };

const { hopeless, missed, worthALook } = GROUNDING.logOdds;
const { gain, minShownShare, minSameShare, maxPoints, maxCandidates, hiddenErrors, leftOut } = GROUNDING.views;

/** The belief without the second opinion. */
export const unaided = ({ byViews, byPlace = 0 }: Candidate): number => byViews + byPlace;

export const beliefIn = (candidate: Candidate): number => unaided(candidate) + (candidate.opinion?.evidence ?? 0);

/** NaN if the locator gives its word and no probability. */
export const confidenceOf = (logOdds: number): number => (logOdds < Infinity ? 1 / (1 + Math.exp(-logOdds)) : NaN);

export const rangeTo = ({ thing }: Candidate, { fixedFromOptical }: Frame): number =>
  thing ? distance(thing.centroid, fixedFromOptical.translation) : Infinity;

/** A thing that the picture alone has placed has only its box. */
function pointsOf(thing: Segment): Vec3[] {
  const { box, sensed } = thing;
  return sensed ? [box.centre, ...footprint(box).map((corner) => atHeight(corner, bottomOf(box)))] : surfaceOf(thing);
}

function depthFinder({ fixedFromOptical }: Frame): (point: Vec3) => number {
  const ahead = rotate(fixedFromOptical, [0, 0, 1]);
  return (point) => dot(minus(point, fixedFromOptical.translation), ahead);
}

/** Tells which cell shows a point; -1 if that is outside the picture, or hidden. */
function unhiddenCellFinder(frame: Frame, { noiseM }: Segment): (point: Vec3) => number {
  const cellOf = cellFinder(frame);
  const depthOf = depthFinder(frame);
  return (point) => {
    const cell = cellOf(point);
    const depthM = depthOf(point);
    const shownM = frame.depth.depthM[cell];
    return shownM > 0 &&
      shownM < depthM * (1 - GROUNDING.views.hiddenShare) - hiddenErrors * (depthNoiseM(depthM) + noiseM)
      ? -1
      : cell;
  };
}

/** Where a picture should show a candidate, and whether it shows enough of it to count against it. */
export function expectedOf(
  { id, points, thing }: Candidate,
  { tracks, frame }: WorldModel,
): { cells: number[]; shownShare: number; isGoodView: boolean } {
  const track = tracks.find((one) => one.id === id);
  const present = track && hasEverMoved(track) ? track.samples : points;
  const cells = present.map(unhiddenCellFinder(frame, thing!)).filter((cell) => cell >= 0);
  const shownShare = cells.length / present.length;
  return { cells, shownShare, isGoodView: shownShare > minShownShare };
}

function shareIn({ cells, box }: Region, expected: number[], isExact: boolean, frame: Frame): number {
  const own = isExact && cells && cellSetOf(cells, frame.depth.depthM.length);
  return expected.filter((cell) => (own ? own.has(cell) : isInside(box, cell, frame))).length / (expected.length || 1);
}

/** A view that shows a little of a thing can speak for it, but not against it. */
function revise(candidate: Candidate, score: number, isGoodView: boolean, { frame }: Search): void {
  if (score > worthALook) candidate.supportedFrom = frame.fixedFromOptical.translation;
  if (!isGoodView && score < candidate.byViews) return;
  const isWord = score === Infinity || candidate.byViews === Infinity;
  candidate.byViews = isWord ? score : candidate.byViews + gain * (Math.max(missed, score) - candidate.byViews);
  candidate.lastScore = score;
  candidate.lookedFrom = frame.fixedFromOptical.translation;
}

const distanceToAny = (points: Vec3[], point: Vec3): number =>
  Math.min(...points.map((other) => distance(other, point)));

/** The points that depth still shows, but as something else than the thing. A few of them are noise. */
function leftOutOf(points: Vec3[], thing: Segment, shown: Vec3[], frame: Frame): Vec3[] {
  const cellOf = cellFinder(frame);
  const depthOf = depthFinder(frame);
  const own = cellSetOf(thing.cells, frame.depth.depthM.length);
  const nearM = leftOut.awayM + thing.errorM;
  const isMeasured = (point: Vec3): boolean => Math.abs(frame.depth.depthM[cellOf(point)] - depthOf(point)) < nearM;
  const others = points.filter(
    (point) => isMeasured(point) && !own.has(cellOf(point)) && distanceToAny(shown, point) > nearM,
  );
  return others.length >= leftOut.minPoints ? others : [];
}

/**
 * The points that this view could show are replaced by what it does show. If it leaves out a neighbour that an earlier
 * outline took in, the unseen rest of that neighbour goes too.
 */
function pointsAfter({ points, thing: before }: Candidate, thing: Segment, frame: Frame): Vec3[] {
  const shown = pointsOf(thing);
  if (thing.sensed) return shown;
  const cellOf = unhiddenCellFinder(frame, before ?? thing);
  const neighbour = leftOutOf(points, thing, shown, frame);
  const isOwn = (point: Vec3): boolean => distanceToAny(shown, point) <= distanceToAny(neighbour, point);
  const all = [...points.filter((point) => cellOf(point) < 0 && isOwn(point)), ...shown];
  return spread(all.length, maxPoints).map((i) => all[i]);
}

/** The candidates of each name of one task. */
export class Beliefs {
  /** By name with an ordinal. */
  readonly counts = new Map<string, Count>();
  readonly #byName = new Map<string, Candidate[]>();
  /** The stamps of the last views that were searched for each name. */
  readonly #searchedNs = new Map<string, bigint[]>();

  get names(): string[] {
    return [...this.#byName.keys()];
  }

  /** Best first. */
  of(name: string): Candidate[] {
    return getOrCreate(this.#byName, name, () => []).sort((a, b) => beliefIn(b) - beliefIn(a));
  }

  hasSeen(name: string, { stampNs }: Frame): boolean {
    return this.#searchedNs.get(name)?.includes(stampNs) ?? false;
  }

  clear(): void {
    this.#byName.clear();
    this.counts.clear();
    this.#searchedNs.clear();
  }

  /** Before a name is searched for anew. What had it has gone, or has changed, so its evidence no longer holds. */
  forgetTracked(name: string, taken: Set<number>): void {
    this.#byName.set(
      name,
      this.of(name).filter(({ id }) => id === undefined || taken.has(id)),
    );
  }

  /** The candidate for a track that has the name. If an earlier task or its looks gave it that, no view has checked it yet. */
  onTrack(name: string, track: Track, confidence: number, world: WorldModel): Candidate {
    const known = this.of(name).find(({ id }) => id === track.id);
    if (known) return known;
    const byViews = confidence < 1 ? Math.log(confidence / (1 - confidence)) : Infinity;
    const thing = { ...segmentOfBox(track.box, track.errorM), sensed: track.sensed };
    const candidate = {
      id: track.id,
      byViews,
      lastScore: byViews,
      thing,
      seenIn: world,
      points: track.cells ?? track.samples,
    };
    const alive = this.of(name).filter(({ id }) => id === undefined || world.tracks.some((one) => one.id === id));
    this.#byName.set(name, [...alive, candidate]);
    return candidate;
  }

  /** Adds one view. Returns the candidates that it shows. */
  see(name: string, { regions, others }: Sightings, search: Search): Shown[] {
    const { world, frame } = search;
    this.#searchedNs.set(
      name,
      [...(this.#searchedNs.get(name) ?? []), frame.stampNs].slice(-2 * GROUNDING.memory.maxViews),
    );
    const known = this.of(name).filter(({ thing }) => thing);
    const sighted = new Map<ScoredRegion, Candidate>();
    // The one that has the name gets the first claim to a region.
    for (const candidate of known.toSorted((a, b) => Number(b.id !== undefined) - Number(a.id !== undefined))) {
      const { cells, isGoodView } = expectedOf(candidate, world);
      const shareOf = (region: ScoredRegion): number => shareIn(region, cells, !candidate.thing!.sensed, frame);
      const same = regions.filter((region) => !sighted.has(region) && shareOf(region) > minSameShare);
      const region = same.length > 0 ? maxBy(same, ({ score }) => score) : undefined;
      revise(candidate, region?.score ?? missed, isGoodView, search);
      if (region) sighted.set(region, candidate);
    }
    const possible = regions.filter(({ score }) => score > hopeless);
    const shown = possible.map((region) => {
      const around = [...others, ...possible.filter((other) => other !== region && !other.cells)];
      const thing = world.observation.measure(region, around, search);
      const first = {
        byViews: region.score,
        lastScore: region.score,
        points: [],
        lookedFrom: frame.fixedFromOptical.translation,
        supportedFrom: frame.fixedFromOptical.translation,
        seenIn: world,
      };
      const candidate: Candidate = sighted.get(region) ?? first;
      const points = thing ? pointsAfter(candidate, thing, frame) : candidate.points;
      return Object.assign(candidate, {
        region,
        thing: thing ?? (candidate.id === undefined ? undefined : candidate.thing),
        seenIn: world,
        points,
      });
    });
    const all = [...new Set([...known, ...shown])].sort((a, b) => beliefIn(b) - beliefIn(a));
    this.#byName.set(
      name,
      all.filter(({ id }, i) => i < maxCandidates || id !== undefined),
    );
    return shown;
  }
}
