// Which track plays which role in a task.
import { fault, type Fault } from '../contracts/fault.ts';
import type { PixelBox } from '../contracts/images.ts';
import type { Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { angleBetween, distance, radians, type Rigid } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { Grounder } from '../grounding/grounder.ts';
import { leadingColor } from '../grounding/crops/candidates.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Closest, Located, Search } from '../grounding/search.ts';
import { placeInWords } from '../prompts/words.ts';
import { colorsAt, paletteOf } from '../perception/colors.ts';
import type { WorldModel } from '../tracking/tracker.ts';
import type { TaskSpec } from './task-spec.ts';

export type Cast = Map<Role, number>;

export interface Miscast extends Fault {
  candidates: number[];
  stampNs: bigint;
  /** Where the target is in the picture, if it alone has no place. */
  unplaced?: PixelBox;
  /** What the encoder found nearest to the name, and where the camera was. */
  closest?: Closest & { fixedFromOptical: Rigid };
}

/** A thing must have lasted this many frames before it is worth a picture. */
const SETTLED_HITS = 3;
/** With no depth, nothing else tells that something has come into view. */
const BLIND_RETRY_NS = toNs(3);
const NEW_VIEW = { movedM: 0.5, turnedRad: radians(15) };

/** The roles that are filled. */
export function castOf({ things }: TaskSpec, names: LabelStore, scene: WorldModel): Cast {
  const cast: Cast = new Map();
  for (const [role, reference] of things) {
    const id = typeof reference === 'number' ? reference : names.idOf(reference);
    if (id !== undefined && scene.tracks.some((track) => track.id === id) && ![...cast.values()].includes(id))
      cast.set(role, id);
  }
  return cast;
}

export function unknownId({ things }: TaskSpec, cast: Cast): Fault | undefined {
  const [role, id] = [...things].find(([one, reference]) => typeof reference === 'number' && !cast.has(one)) ?? [];
  return (
    role &&
    fault(
      'not_found',
      `The ${role} id:${id} is not in memory; take an id from the objects or the picture, or describe it.`,
    )
  );
}

/** Whether a search that failed could now end otherwise. */
export function worthAnotherSearch(
  { candidates, stampNs, closest }: Miscast,
  names: LabelStore,
  scene: WorldModel,
): boolean {
  if (scene.frame.stampNs <= stampNs) return false;
  if (scene.assumed && candidates.length === 0) return scene.frame.stampNs - stampNs > BLIND_RETRY_NS;
  if (candidates.length > 0) return candidates.some((id) => !scene.tracks.some((track) => track.id === id));
  // The encoder also finds what is no track, such as a door.
  const [then, now] = [closest?.fixedFromOptical, scene.frame.fixedFromOptical];
  if (
    then &&
    (distance(then.translation, now.translation) > NEW_VIEW.movedM || angleBetween(then, now) > NEW_VIEW.turnedRad)
  )
    return true;
  return scene.tracks.some(
    ({ id, hits }) => hits >= SETTLED_HITS && scene.visible.has(id) && names.isNewView(id, scene.visible.get(id)!),
  );
}

/** Has the model fill the open roles. `upcoming` are the names of later tasks about the same frame. */
export function* fillRoles(
  order: TaskSpec,
  search: Search,
  upcoming: string[],
  again: boolean,
): Inquiry<Miscast | undefined> {
  const { scene, image, names } = search;
  const { stampNs } = scene.frame;
  let unplaced: (Miscast & { unplaced: PixelBox }) | undefined;
  const openIn = (cast: Cast): { role: Role; name: string }[] =>
    [...order.things].flatMap(([role, name]) =>
      cast.has(role) || typeof name === 'number' || (role === 'target' && unplaced) ? [] : { role, name },
    );
  const grounder = new Grounder([...order.things.values()].filter((name) => typeof name === 'string'));

  // Splitting a segment for one name takes it from the other, which is then looked for again among the parts.
  for (let round = 0; round <= 2 * order.things.size; round++) {
    const cast = castOf(order, names, scene);
    const open = openIn(cast);
    if (open.length === 0) return unplaced;
    const [{ role, name }] = open;
    const alsoAsk = [...open.map((one) => one.name), ...upcoming.filter((other) => names.idOf(other) === undefined)];
    const located = yield* grounder.locate(name, new Set(cast.values()), { ...search, alsoAsk, again });
    const problem = whyNot(role, name, located, scene);
    if (problem && role === 'target' && located.unplaced)
      unplaced = { ...problem, candidates: [], stampNs, unplaced: located.unplaced };
    else if (problem) {
      const closest = located.closest && { ...located.closest, fixedFromOptical: scene.frame.fixedFromOptical };
      return { ...problem, candidates: located.ids, stampNs, closest };
    } else {
      const segment = scene.visible.get(located.ids[0]);
      names.bind(name, located.ids[0], segment && paletteOf(colorsAt(segment.cells, scene.frame.depth, image)));
    }
  }
  return {
    ...fault('ambiguous', 'The names of the task fit the same object; describe them so that they differ.'),
    candidates: [],
    stampNs,
  };
}

export function notSeen(name: string, where = 'in the picture'): Fault {
  const advice = leadingColor(name) ? 'check its colour and noun' : 'try its colour and a plain noun';
  return fault('not_found', `No "${name}" is found ${where}; ${advice}, or bring it into view.`);
}

function whyNot(role: Role, name: string, { ids, unplaced, closest }: Located, scene: WorldModel): Fault | undefined {
  const { visible, assumed, tracks, frame } = scene;
  if (ids.length > 1) {
    const places = tracks
      .filter(({ id }) => ids.includes(id))
      .map(({ id, box }) => `id:${id} is ${placeInWords(box.centre, frame.fixedFromBase)}`);
    return fault(
      'ambiguous',
      `"${name}" fits ${ids.map((id) => `id:${id}`).join(' and ')}; give one of these as the ${role}, or describe it more closely. From the robot, ${places.join('; ')}.`,
    );
  }
  if (ids.length === 1) return undefined;
  if (unplaced)
    return fault(
      'no_depth',
      `"${name}" is in the picture, but ${assumed ? 'its foot is hidden or too far off' : 'has no depth'}; move nearer to it.`,
    );
  if (closest) return fault('not_found', `${notSeen(name).detail} The closest match ${closest.description}.`);
  if (assumed) return notSeen(name);
  if (visible.size > 0) return notSeen(name, `among the ${visible.size} things in view`);
  return fault(
    'not_found',
    `Depth shows nothing that could be "${name}"; bring it into view and within depth.max_range.`,
  );
}
