// One search of one frame for the things of a task.
import { fault, type Fault } from '../contracts/fault.ts';
import type { PixelBox } from '../contracts/images.ts';
import type { Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { footprint } from '../geometry/planar.ts';
import type { CropSearch } from '../grounding/crops/candidates.ts';
import { leadingColor } from '../grounding/crops/name-words.ts';
import { Grounder } from '../grounding/grounder.ts';
import { cellsAt } from '../grounding/recheck.ts';
import { recogniseLost } from '../grounding/recognise.ts';
import type { Closest, Located } from '../grounding/search.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { middleOf, rayThrough } from '../perception/from-box.ts';
import { placeIn } from '../language/place.ts';
import { placeInWords } from '../language/words.ts';
import { appearanceOf } from '../tracking/appearance.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Track } from '../tracking/track.ts';
import { namesIn, type TaskSpec } from './task-spec.ts';

/** A thing that is in the picture but has no range, and so no track. */
export interface Bearing {
  seenIn: WorldModel;
  box?: PixelBox;
  /** Why there is no range. */
  cause: Fault;
}

export interface GroundingFailure extends Fault {
  /** The tracks that an ambiguous name fits. */
  candidates?: number[];
  closest?: Closest;
}

/** Lists only things with no range. A thing with a range is recorded in the `LabelStore`, as a name on its track. */
export interface SearchResult {
  world: WorldModel;
  bearings: Map<Role, Bearing>;
  failure?: GroundingFailure;
}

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
function isInFullView(track: Track, world: WorldModel): boolean {
  const segment = world.visible.get(track.id);
  if (segment) return !segment.cut;
  return track.placedBy !== undefined && cellsAt(footprint(track.box), world.frame) !== undefined;
}

function failureOf(
  role: Role,
  name: string,
  { ids, noRange, closest, elsewhere, missingAnchor }: Located,
  world: WorldModel,
): GroundingFailure {
  const places = world.tracks
    .filter(({ id }) => (ids.length > 1 ? ids : elsewhere?.ids)?.includes(id))
    .map(({ id, box }) => `id:${id} is ${placeInWords(box.centre, world.frame.fixedFromBase)}`);
  if (ids.length > 1) {
    const detail = `"${name}" fits ${ids.map((id) => `id:${id}`).join(' and ')}; give one of these as the ${role}, or describe it more closely, as with "nearest".`;
    return { ...fault('ambiguous', `${detail} From the robot, ${places.join('; ')}.`), candidates: ids };
  }
  if (missingAnchor)
    return fault(
      'not_found',
      `No "${missingAnchor}" is found, so the place in "${name}" cannot be checked; bring it into view, or leave it out.`,
    );
  if (elsewhere)
    return fault(
      'not_found',
      `No "${name}" is found, though a "${elsewhere.name}" is: ${places.join('; ')}. Give its id, or another place.`,
    );
  const onFloor = `${world.sweep ? 'the lidar does not reach it, and ' : ''}its bottom edge is hidden or too far away`;
  const why = world.assumed ? onFloor : 'has no depth';
  if (noRange && !noRange.box && world.assumed && !world.noDepth)
    return fault(
      'no_depth',
      `"${name}" is in the picture, but only the encoder or a model that draws boxes can say where; check model.encoder.`,
    );
  if (noRange) return world.noDepth ?? fault('no_depth', `"${name}" is in the picture, but ${why}; move nearer to it.`);

  const advice = leadingColor(name) ? 'check its colour and noun' : 'try its colour and a plain noun';
  const notFound = (where: string, more = ''): Fault =>
    fault('not_found', `No "${name}" is found ${where}; ${advice}, or bring it into view.${more}`);
  if (closest) return { ...notFound('in the picture', ` The closest match ${closest.description}.`), closest };
  if (world.assumed) return notFound('in the picture');
  if (world.visible.size > 0) return notFound(`among the ${world.visible.size} things in view`);
  const nothing = `Depth shows nothing that could be "${name}"; bring it into view and within depth.max_range.`;
  return fault('not_found', nothing);
}

/**
 * Finds each thing that has no track yet. `search.alsoAsk` holds the names of later tasks about the same frame.
 * With `triesAll`, a name that is not found does not end the search.
 */
export function* searchForRoles(spec: TaskSpec, search: CropSearch, triesAll: boolean): Inquiry<SearchResult> {
  const { world, image, labels } = search;
  const grounder = new Grounder(namesIn(spec), spec.viewpoint === 'camera');
  const result: SearchResult = { world, bearings: new Map() };
  const notFound = new Set<Role>();
  recogniseLost(search);

  // Finding one name can split the track of another, which must then be found again among the parts.
  for (let round = 0; round <= 2 * spec.things.size; round++) {
    const tracks = tracksOf(spec, labels, world);
    const missing = [...spec.things].flatMap(([role, name]) =>
      tracks.has(role) || result.bearings.has(role) || notFound.has(role) || typeof name === 'number'
        ? []
        : { role, name },
    );
    if (missing.length === 0) return result;
    const [{ role, name }] = missing;
    const upcoming = search.alsoAsk.filter((other) => labels.idOf(other) === undefined);
    const alsoAsk = [...missing.map((one) => one.name), ...upcoming];
    const located = yield* grounder.locate(name, new Set(tracks.values()), { ...search, alsoAsk });
    if (located.ids.length === 1) {
      const segment = world.visible.get(located.ids[0]);
      labels.bind(
        name,
        located.ids[0],
        world.frame.stampNs,
        segment && appearanceOf(segment, world.frame.depth, image),
      );
      continue;
    }
    const earlier = world.tracks.find(({ id }) => id === labels.lastIdOf(name));
    if (earlier && located.ids.length === 0 && !isInFullView(earlier, world)) {
      labels.bind(name, earlier.id, world.frame.stampNs);
      continue;
    }
    if (earlier) labels.unbind((other) => other === name);
    if (located.noRange) {
      const { box } = located.noRange;
      labels.addBearing(name, { stampNs: world.frame.stampNs, ray: box && rayThrough(world.frame, middleOf(box)) });
    }
    const failure = failureOf(role, name, located, world);
    if (triesAll && failure.status === 'not_found') {
      notFound.add(role);
      result.failure ??= failure;
      continue;
    }
    // A side that comes from depth needs the range of every thing, and so does a place in a name.
    if (!located.noRange || spec.sideFrom === 'depth' || placeIn(name)) return { ...result, failure };
    result.bearings.set(role, { seenIn: world, box: located.noRange.box, cause: failure });
  }
  const sameThing = 'The names of the task fit the same object; describe them so that they differ.';
  return { ...result, failure: fault('ambiguous', sameThing) };
}
