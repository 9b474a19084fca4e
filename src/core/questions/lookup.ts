// From the names of a question to tracks. Each name is searched for in its own copy of the memory, so that neither a
// task nor the other name is changed by it.
import { fault, type Fault, type Inquiry, type PixelBox } from '../contracts/index.ts';
import { cellOverlapOf, distance, overlapOf, spanOf } from '../geometry/index.ts';
import { beliefIn, Beliefs, confidenceOf, Grounder, GROUNDING, liesOn, searchedNameOf } from '../grounding/index.ts';
import type { Candidate, Located, Search } from '../grounding/index.ts';
import { isPlural, placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Segment } from '../perception/index.ts';
import { failureOf, isInFullView, type EngineContext } from '../tasks/index.ts';
import { isMover, isSpeedKnown, type Track } from '../tracking/index.ts';
import type { Moment } from './moment.ts';
import { QUESTIONS } from './thresholds.ts';

export interface Found {
  /** Its id is 0 if the memory has no track for it alone. */
  track: Track;
  /** That the name is right; NaN if that is not known. */
  confidence: number;
  /** What the searched frame shows of it; absent if it is out of view. */
  segment?: Segment;
  /** Its place has been watched for long enough to tell whether it moves. */
  isWatched: boolean;
  /** What the search made of it, if it was searched for. */
  sighting?: Candidate;
}

export interface Lookup {
  name: string;
  things: Found[];
  /** Set if `things` is empty. */
  failure?: Fault;
  /** It is in the picture, but has no range. */
  noRange?: { box?: PixelBox };
  /** Why `things` may not be all that fit the name, or may be too many. Only a census sets it. */
  doubt?: string;
}

export interface Searcher {
  search: Search;
  context: EngineContext;
  task?: Moment['task'];
  /** The tracks that earlier counts were sure of. */
  counted: ReadonlySet<number>;
  /** Left and right in a name are those of the picture. */
  isCameraView: boolean;
}

export const isInView = ({ segment }: Found): boolean => segment !== undefined;

const known = (track: Track, confidence: number, { segments }: WorldModel): Found => ({
  track,
  confidence,
  segment: segments.get(track.id),
  isWatched: isSpeedKnown(track),
});

/** A part of a thing that moves, such as a walker's coat, moves with it. */
function sighted(track: Track, confidence: number, sighting: Candidate | undefined, world: WorldModel): Found {
  if (!sighting) return known(track, confidence, world);
  const isShown = sighting.seenIn.frame === world.frame;
  const host = world.tracks.find(
    ({ id }) => id === track.id || (isShown && liesOn(sighting, world, (on) => on === id)),
  );
  if (host && isMover(host)) return known(host, confidence, world);
  // A thing on a wall lies on no track, and would have one if it moved.
  const isWatched = (host ? [host] : world.tracks).some(isSpeedKnown);
  const id = world.tracks.some((one) => one.id === track.id) ? track.id : 0;
  return { track: { ...track, id }, confidence, segment: isShown ? sighting.thing : undefined, isWatched, sighting };
}

export interface Searched {
  things: Found[];
  located: Located;
  /** Best first. */
  candidates: Candidate[];
  failure: Fault;
  /** If nothing is accepted: the one thing that comes near to it. */
  likeliest?: Found;
}

export function* searchFor(name: string, wants: 'best' | 'likely' | 'all', searcher: Searcher): Inquiry<Searched> {
  const { search, context, isCameraView } = searcher;
  const { views, options } = context;
  const memory = context.memory.fork();
  const beliefs = new Beliefs();
  const grounder = new Grounder([name], search, { memory, views, beliefs }, isCameraView);
  const located = yield* grounder.find(name, new Set(), wants);
  const { world } = grounder.search;
  const candidates = beliefs.of(searchedNameOf(name));
  function foundAs(id: number, confidence: number, { tracks }: WorldModel, sighting?: Candidate): Found[] {
    return tracks.filter((one) => one.id === id).map((track) => sighted(track, confidence, sighting, search.world));
  }
  const things = [...located.confidences]
    .flatMap(([id, confidence]) =>
      foundAs(
        id,
        confidence,
        world,
        candidates.find((one) => one.id === id),
      ),
    )
    .filter((one, i, all) => !all.slice(0, i).some((other) => areOne(one, other)));
  // No question makes the robot look round, so that must not be the advice.
  const failure = failureOf('target', name, located, world, { ...options, search: { enabled: true } });
  const [near, rival] = candidates.filter(
    (one) => one.seenIn.frame === world.frame && beliefIn(one) > QUESTIONS.minLogOdds,
  );
  if (things.length > 0 || !near?.thing || rival || placeIn(name)) return { things, located, candidates, failure };
  const adopted = memory.adopt(near.thing, world, search.labels.namedIds, near.points);
  const [likeliest] = foundAs(adopted.id, confidenceOf(beliefIn(near)), adopted.world, near);
  return { things, located, candidates, failure, likeliest };
}

/** A task would not take it for the named thing. */
export const isUnaccepted = ({ confidence }: Found): boolean => confidence < confidenceOf(GROUNDING.logOdds.accept);

/** For tracks that no one picture shows together. */
export const shareAPlace = ({ box: a }: Track, { box: b }: Track): boolean =>
  distance(a.centre, b.centre) < Math.max(spanOf(a), spanOf(b)) / 2;

export function areOne(a: Found, b: Found): boolean {
  if (a.track.id > 0 && a.track.id === b.track.id) return true;
  if (!a.segment || !b.segment) return false;
  const [first, second] = [a.segment, b.segment];
  const isByPicture = (first.sensed ?? second.sensed) && first.pixelBox && second.pixelBox;
  const overlap = isByPicture
    ? overlapOf(first.pixelBox!, second.pixelBox!)
    : cellOverlapOf(first.cells, new Set(second.cells));
  return overlap > QUESTIONS.sameThingIou;
}

/** The tracks that had the name when they were last in view, and that this picture cannot tell about. */
export function remembered(name: string, { world, labels }: Search): Found[] {
  const noun = placeIn(name) ? name : searchedNameOf(name);
  return world.tracks.flatMap((track) => {
    const bound = labels.lastLabelOf(noun);
    const best = labels.bestLabelOf(track.id);
    if (bound?.id === track.id) return isInFullView(track, world) ? [] : known(track, bound.confidence, world);
    const fits = best?.label === noun && best.confidence >= QUESTIONS.confidence.sure;
    return fits && !world.segments.has(track.id) && !isInFullView(track, world)
      ? known(track, best.confidence, world)
      : [];
  });
}

/** The thing that the running task means by the name, or that this very frame has already been searched for. */
function alreadyFound(name: string, { search: { world, labels }, task }: Searcher): Found | undefined {
  const label = labels.lastLabelOf(name);
  const track = world.tracks.find(({ id }) => id === label?.id);
  if (!label || !track) return undefined;
  const isCurrent = label.foundAtNs === world.frame.stampNs && !label.isOfOneTask;
  return isCurrent || task?.inUse.has(track.id) ? known(track, label.confidence, world) : undefined;
}

function lookUpId(id: number, { world }: Search): Lookup {
  const name = `id:${id}`;
  const track = world.tracks.find((one) => one.id === id);
  if (track) return { name, things: [known(track, NaN, world)] };
  const failure = fault('not_found', `There is no ${name} in memory; take an id from the objects, or describe it.`);
  return { name, things: [], failure };
}

/** "The chair". Several things mean that the name does not tell them apart. A plural means the nearest. */
export function* lookUp(name: string | number, searcher: Searcher): Inquiry<Lookup> {
  if (typeof name === 'number') return lookUpId(name, searcher.search);
  const found = alreadyFound(name, searcher);
  if (found) return { name, things: [found] };
  const { things, located, failure, likeliest } = yield* searchFor(name, isPlural(name) ? 'best' : 'likely', searcher);
  if (things.some(isInView)) return { name, things };
  if (located.noRange) return { name, things, failure, noRange: located.noRange };
  // An earlier view would give a second track to a thing that still has one.
  const earlier = [remembered(name, searcher.search), things, likeliest ? [likeliest] : []].find(
    ({ length }) => length > 0,
  );
  return earlier ? { name, things: earlier } : { name, things, failure };
}
