// A set of cases, or the part of it that --count asks for, and targets that scale with that part.
import { spread } from '../../src/core/geometry/arrays.ts';

/** Evenly spaced, so that a few cases come from several frames. */
export const sampleOf = <Case>(cases: Case[], count = Infinity): Case[] =>
  spread(cases.length, count).map((index) => cases[index]);

/** The limits are those of the whole set, and are rounded in favour of the part that has run. */
export const scaledMin = (min: number, ran: number, total: number): number => Math.floor((min * ran) / total);
export const scaledMax = (max: number, ran: number, total: number): number => Math.ceil((max * ran) / total);

export const countOf = <Item>(items: Item[], wanted: Item): number => items.filter((item) => item === wanted).length;
