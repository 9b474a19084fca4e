// The names of the things in the public worlds, and names that a room may lack.
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { isCalled, readKinds } from '../../src/evaluation/worlds/kinds.ts';
import { labelledSet } from '../shared.ts';

export const KINDS = readKinds(labelledSet('world-kinds.json'));

/** Things that a room may lack. Those of the worlds are added, since they are the hardest to refuse. */
const OTHER_NAMES = `person, dog, cat, bicycle, potted plant, piano, washing machine, toilet, bathtub, ladder, suitcase,
  backpack, laptop, printer, fire extinguisher, microwave, office chair, stool, cardboard box, shopping cart, guitar,
  staircase, floor lamp, whiteboard, umbrella, bucket, teddy bear, radiator, wheelchair, vending machine`.split(/,\s+/);
export const ALL_NAMES = [...new Set([...OTHER_NAMES, ...KINDS.values().flatMap(({ names }) => names)])];

export const fits = (name: string, { kind }: Body): boolean => isCalled(kind, name);

export const namesAbsentFrom = (bodies: Body[]): string[] =>
  ALL_NAMES.filter((name) => !bodies.some((body) => fits(name, body)));
