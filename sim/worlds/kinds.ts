// What the bodies of a world are called. A node that sim/sets/world-kinds.json does not list is called by its own name.
import { labelledSet, readJson } from '../shared.ts';
import type { Body } from './body.ts';

export interface Kind {
  /** What it is asked for by. */
  names: string[];
  /** Other names that fit it, or a part of it. */
  also?: string[];
  color?: string;
  /** It is neither moved nor driven to. */
  isFixture?: boolean;
}

const KINDS = readJson<Partial<Record<string, Kind>>>(labelledSet('world-kinds.json'));
const STRUCTURE = /\b(wall|floor|ceiling|roof|ground)/;

/** Things that a room may lack. Those of the worlds are added, since they are the hardest to refuse. */
const OTHER_NAMES = `person, dog, cat, bicycle, potted plant, piano, washing machine, toilet, bathtub, ladder, suitcase,
  backpack, laptop, printer, fire extinguisher, microwave, office chair, stool, cardboard box, shopping cart, guitar,
  staircase, floor lamp, whiteboard, umbrella, bucket, teddy bear, radiator, wheelchair, vending machine`.split(/,\s+/);
export const ALL_NAMES = [...new Set([...OTHER_NAMES, ...Object.values(KINDS).flatMap((kind) => kind!.names)])];

export function kindOf({ node }: Pick<Body, 'node'>): Kind {
  const stem = node.replace(/([_. ]\d+)+$/, '');
  const name = stem.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
  return KINDS[stem] ?? (STRUCTURE.test(name) ? { names: [], isFixture: true } : { names: [name] });
}

export function fits(name: string, body: Body): boolean {
  const { names, also = [] } = kindOf(body);
  return names.includes(name) || also.includes(name);
}

export const namesAbsentFrom = (bodies: Body[]): string[] =>
  ALL_NAMES.filter((name) => !bodies.some((body) => fits(name, body)));
