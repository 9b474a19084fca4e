// Which track plays which role in a task.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { Rgb } from '../contracts/images.ts';
import type { Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { locateByCrops } from '../language/crops.ts';
import type { Names } from '../language/names.ts';
import { colorsAt, paletteOf } from '../scene/colors.ts';
import type { Memory, Scene } from '../scene/memory.ts';
import type { Order } from './task.ts';

export type Cast = Map<Role, number>;

export interface Miscast extends Fault {
  candidates: number[];
}

/** A thing must have lasted this many frames before it is worth a picture. */
const SETTLED_HITS = 3;

/** The roles that are filled. */
export function castOf({ things }: Order, names: Names, scene: Scene): Cast {
  const cast: Cast = new Map();
  for (const [role, reference] of things) {
    const id = typeof reference === 'number' ? reference : names.idOf(reference);
    if (id !== undefined && scene.tracks.some((track) => track.id === id) && ![...cast.values()].includes(id))
      cast.set(role, id);
  }
  return cast;
}

export function unknownId({ things }: Order, cast: Cast): Fault | undefined {
  const [role, id] = [...things].find(([one, reference]) => typeof reference === 'number' && !cast.has(one)) ?? [];
  return (
    role &&
    fault('not_found', `The ${role} id:${id} is not in memory; take an id from the objects topic, or describe it.`)
  );
}

/** Whether a search that failed could now end otherwise. */
export function worthAnotherSearch({ candidates }: Miscast, names: Names, scene: Scene): boolean {
  if (candidates.length > 0) return candidates.some((id) => !scene.tracks.some((track) => track.id === id));
  return scene.tracks.some(
    ({ id, hits }) => hits >= SETTLED_HITS && scene.visible.has(id) && names.isNewView(id, scene.visible.get(id)!),
  );
}

/** Has the model fill the open roles. `upcoming` are the names of later tasks about the same frame. */
export function* fillRoles(
  order: Order,
  { scene, image, upcoming }: { scene: Scene; image: Rgb; upcoming: string[] },
  names: Names,
  memory: Memory,
): Inquiry<Miscast | undefined> {
  const split = memory.split.bind(memory, scene);
  // Splitting a segment for one name takes it from the other, which is then looked for again among the parts.
  for (let round = 0; round < 2 * order.things.size; round++) {
    const cast = castOf(order, names, scene);
    const open = [...order.things].flatMap(([role, name]) =>
      cast.has(role) || typeof name === 'number' ? [] : { role, name },
    );
    if (open.length === 0) return undefined;
    const [{ role, name }] = open;
    const alsoAsk = [...open.map((one) => one.name), ...upcoming.filter((other) => names.idOf(other) === undefined)];
    const ids = yield* locateByCrops(name, new Set(cast.values()), { scene, image, names, alsoAsk, split });
    const problem = whyNot(role, name, ids, scene);
    if (isFault(problem)) return { ...problem, candidates: ids };
    const segment = scene.visible.get(ids[0]);
    names.bind(name, ids[0], segment && paletteOf(colorsAt(segment.cells, scene.frame.depth, image)));
  }
  return {
    ...fault('ambiguous', 'The names of the task fit the same object; describe them so that they differ.'),
    candidates: [],
  };
}

function whyNot(role: Role, name: string, ids: number[], { visible }: Scene): Fault | undefined {
  if (ids.length > 1) {
    return fault(
      'ambiguous',
      `"${name}" fits ${ids.map((id) => `id:${id}`).join(' and ')}; give one of these as the ${role}, or describe it more closely.`,
    );
  }
  if (ids.length === 1) return undefined;
  if (visible.size === 0)
    return fault(
      'not_found',
      `Depth shows nothing that could be "${name}"; bring it into view and within depth.max_range.`,
    );
  return fault(
    'not_found',
    `The model sees no "${name}" among the ${visible.size} things in view; try its colour and a plain noun, or bring it into view.`,
  );
}
