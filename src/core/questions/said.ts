// What every kind of answer is made from, and made of.
import type { Fault, PassingSide, SceneAnswer } from '../contracts/index.ts';
import { distance, planarDistance, type Vec3 } from '../geometry/index.ts';
import { placeInWords, type SceneQuestion } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { boxAt } from '../tracking/index.ts';
import { type Found, type Lookup } from './lookup.ts';
import type { Moment } from './moment.ts';

/** `lookups` are of the question's name and of its anchor, as far as the first that is not found. */
export interface Findings {
  lookups: Lookup[];
  /** A fault if the model could not be asked. */
  modelSide?: PassingSide | Fault;
}

export type Now = Moment & { options: EngineOptions };
export type Named = Found & { name: string };
export type Said = Partial<Omit<SceneAnswer, 'header' | 'objects'>> & { answer: string; afterS?: number };
export type Of<Kind> = SceneQuestion & { kind: Kind };

export const metres = (value: number): string => `${value.toFixed(value < 1 ? 2 : 1)} m`;
export const unsure = (answer: string): Said => ({ status: 'ambiguous', answer });
export const refusal = ({ status, detail }: Fault): Said => ({ status, answer: detail });
export const centreOf = ({ track }: Found, stampNs: bigint): Vec3 => boxAt(track, stampNs).centre;
export const placeOf = (thing: Found, { robot }: Now): string =>
  placeInWords(centreOf(thing, robot.stampNs), robot.fixedFromBase);

/** A mobile robot's distances are over the floor. */
export function rangeOf(point: Vec3, { robot, options }: Now): number {
  return (options.robot.kind === 'arm' ? distance : planarDistance)(point, robot.fixedFromBase.translation);
}
