// One search of one frame for the things of a task.
import { fault, type Inquiry, type Role } from '../contracts/index.ts';
import { middleOf, planarDistance, pointAlong, rayThrough, type Vec3 } from '../geometry/index.ts';
import { cellsInView, Grounder, GROUNDING, recogniseLost } from '../grounding/index.ts';
import type { Beliefs, Located, Search } from '../grounding/index.ts';
import { placeIn } from '../language/index.ts';
import { WorldMemory, type WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import type { Frame } from '../perception/index.ts';
import { endsBesideObstacle } from '../planning/index.ts';
import { appearanceOf, type LabelStore, type Track } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { nearestTo, placesBy, wayTo } from './in-the-way.ts';
import { failureOf } from './refusals.ts';
import type { TaskSpec } from './task-spec.ts';
import type { Thing } from './thing.ts';
import { TASKS } from './thresholds.ts';

/** `untracked` has only things with no track. One that has a track is in the `LabelStore`, as a name on it. */
export interface SearchResult {
  world: WorldModel;
  untracked: Map<Role, Thing>;
}

const SAME_THING = fault('ambiguous', 'The names of the task fit the same object; describe them so that they differ.');

/** The track id of each role whose thing is known. */
export function tracksOf({ things }: TaskSpec, labels: LabelStore, world: WorldModel): Map<Role, number> {
  const tracks = new Map<Role, number>();
  for (const [role, reference] of things) {
    const id = typeof reference === 'number' ? reference : labels.idOf(reference);
    if (id !== undefined && world.tracks.some((track) => track.id === id) && ![...tracks.values()].includes(id))
      tracks.set(role, id);
  }
  return tracks;
}

/** Only then does a search that misses a thing count against the name that it had. */
export function isInFullView(track: Track, world: WorldModel): boolean {
  const segment = world.visible.get(track.id);
  if (segment) return !segment.cut;
  return track.sensed !== undefined && cellsInView(track, world.frame) !== undefined;
}

/** Gives the name to the one track that it fits, or leaves it with one that is out of view. False if there is none. */
export function bindName(
  name: string,
  { confidences, restsOnWay }: Located,
  search: Search,
  memory: WorldMemory,
): boolean {
  const { world, frame, labels } = search;
  const label = labels.lastLabelOf(name);
  const earlier = world.tracks.find(({ id }) => id === label?.id);
  if (confidences.size === 1) {
    const [[id, confidence]] = confidences;
    const segment = world.visible.get(id);
    const found = { id, confidence, foundAtNs: frame.stampNs, isOfOneTask: restsOnWay };
    labels.bind(name, found, segment && appearanceOf(segment, search));
    // No sensor would show that the track from an earlier picture is a copy of this one.
    const isNear = earlier?.fix && segment && planarDistance(earlier.box.centre, segment.box.centre) < segment.errorM;
    if (isNear && !labels.labelOf(earlier.id)) memory.revise(earlier.id, undefined);
    return true;
  }
  if (!label || !earlier) return false;
  const isKept = confidences.size === 0 && !isInFullView(earlier, world);
  if (isKept) labels.bind(name, { ...label, foundAtNs: frame.stampNs });
  else labels.unbind((other) => other === name);
  return isKept;
}

/** Where a thing with no range is, if it is at the picture's edge, which many cameras do not measure. */
function cutPartOf({ noRange }: Located, frame: Frame): Vec3 | undefined {
  const box = noRange?.box;
  if (!box) return undefined;
  const edgePx = TASKS.glance.edgeShare * frame.camera.width;
  const isAtEdge = box[0] < edgePx || box[2] > frame.camera.width - edgePx;
  return isAtEdge ? pointAlong(frame, middleOf(box), GROUNDING.unknownRangeM) : undefined;
}

export function untrackedOf(
  role: Role,
  name: string,
  located: Located,
  spec: TaskSpec,
  search: Search,
  options: EngineOptions,
): Thing {
  const { world, frame, labels } = search;
  const failure = { ...failureOf(role, name, located, world, options), outOfView: cutPartOf(located, frame) };
  const missing = { state: 'missing', failure, searchedIn: world } as const;
  if (!located.noRange) return missing;
  const { box } = located.noRange;
  labels.addBearing(name, { stampNs: frame.stampNs, ray: box && rayThrough(frame, middleOf(box)) });
  // A side that comes from depth needs the range of every thing, and so does a place in a name.
  const needsRange = spec.sideFrom === 'depth' || placeIn(name);
  return needsRange ? missing : { state: 'bearing', seenIn: world, box, cause: failure };
}

/** Without a target, the way is too unsure to speak for a weak match. */
function* findInTheWay(
  name: string,
  { side, viewpoint }: TaskSpec,
  tracks: Map<Role, number>,
  grounder: Grounder,
): Inquiry<Located> {
  const { world } = grounder.search;
  const way = wayTo(world.tracks.find(({ id }) => id === tracks.get('target'))?.box.centre, world);
  const located = yield* grounder.find(
    name,
    new Set(tracks.values()),
    'likely',
    tracks.has('target') ? placesBy(way, viewpoint === 'robot' ? side : undefined) : undefined,
  );
  return nearestTo(way, located, grounder.search.world);
}

/** Another name of the task fits the same track better, so this one moves, but only to a thing that it fits as well. */
function* moveName(name: string, taken: Set<number>, grounder: Grounder, memory: WorldMemory): Inquiry<void> {
  const { confidence } = grounder.search.labels.lastLabelOf(name)!;
  const located = yield* grounder.find(name, taken);
  const [best, ...others] = located.confidences.values();
  if (best >= confidence && others.length === 0) bindName(name, located, grounder.search, memory);
}

function isOutdoneBy(name: string, other: string, labels: LabelStore): boolean {
  const { id, confidence } = labels.lastLabelOf(other)!;
  return labels.idOf(name) === id && labels.lastLabelOf(name)!.confidence < confidence;
}

/** Finds each thing that has no track yet. Unless the robot may look around, the first that is missing ends it. */
export function* searchForRoles(
  spec: TaskSpec,
  search: Search,
  context: EngineContext,
  beliefs: Beliefs,
): Inquiry<SearchResult> {
  const names = [...spec.things.values()].filter((reference) => typeof reference === 'string');
  const grounder = new Grounder(names, search, { ...context, beliefs }, spec.viewpoint === 'camera');
  const untracked = new Map<Role, Thing>();
  const mayMove = new Set(names);
  recogniseLost(search);

  // Finding one name can split the track of another, which must then be found again among the parts.
  for (let round = 0; ; round++) {
    const { world } = grounder.search;
    const tracks = tracksOf(spec, search.labels, world);
    const isOpen = ([role, name]: [Role, unknown]): boolean =>
      typeof name === 'string' && !tracks.has(role) && !untracked.has(role);
    const [role, name] = [...spec.things].find(isOpen) ?? [];
    if (!role || typeof name !== 'string') break;
    if (round > 2 * spec.things.size) {
      untracked.set(role, { state: 'missing', failure: SAME_THING, searchedIn: world });
      break;
    }
    const isPassed = role === 'obstacle' && !endsBesideObstacle(spec) && !placeIn(name);
    const located = yield* isPassed
      ? findInTheWay(name, spec, tracks, grounder)
      : grounder.find(name, new Set(tracks.values()));
    if (bindName(name, located, grounder.search, context.memory)) {
      const outdone = names.find((other) => !placeIn(other) && isOutdoneBy(other, name, search.labels));
      if (outdone && mayMove.delete(outdone))
        yield* moveName(outdone, new Set(tracks.values()), grounder, context.memory);
      continue;
    }
    const thing = untrackedOf(role, name, located, spec, grounder.search, context.options);
    untracked.set(role, thing);
    const mayLookForIt =
      (context.options.search.enabled || spec.mayLookAround) &&
      thing.state === 'missing' &&
      thing.failure.status === 'not_found';
    if (thing.state === 'missing' && !mayLookForIt) break;
  }
  // A bearing's frame must also hold the tracks that were found after it.
  const { world } = grounder.search;
  for (const [role, thing] of untracked)
    if (thing.state === 'bearing') untracked.set(role, { ...thing, seenIn: world });
  return { world, untracked };
}
