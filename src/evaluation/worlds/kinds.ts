// What the bodies of a world are called. A node that no file of names lists is called by its own name.
import { z } from 'zod';
import { InputError } from '../../core/contracts/index.ts';
import { readJson } from '../../io/config/json.ts';

const Kind = z.strictObject({
  /** What it is asked for by. */
  names: z.array(z.string().trim().min(1)),
  /** Other names that fit it, or a part of it. */
  also: z.array(z.string()).optional(),
  color: z.string().optional(),
  /** It is neither moved nor driven to. */
  isFixture: z.boolean().optional(),
  /** A fixture that could also stand on a table. */
  isOrnament: z.boolean().optional(),
});
export type Kind = z.infer<typeof Kind>;

/** By the name of a node, without its number. */
export type Kinds = ReadonlyMap<string, Kind>;

const STRUCTURE = /\b(wall|floor|ceiling|roof|ground)/;

export function readKinds(path: string): Kinds {
  const { data, error } = z.record(z.string(), Kind).safeParse(readJson(path, 'give a JSON file of names'));
  if (data) return new Map(Object.entries(data));
  const [{ path: place, message }] = error.issues;
  throw new InputError(`${path} has no usable ${place.join('.') || 'names'} (${message}); correct it.`);
}

export function kindOfNode(node: string, kinds?: Kinds): Kind {
  const stem = node.replace(/([_. ]\d+)+$/, '');
  const name = stem.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
  return kinds?.get(stem) ?? (STRUCTURE.test(name) || !name ? { names: [], isFixture: true } : { names: [name] });
}

export const isCalled = ({ names, also = [] }: Kind, name: string): boolean =>
  names.includes(name) || also.includes(name);
