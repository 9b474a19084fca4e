// The names to ask about in a view, and how well a region outlines a thing.
import { cellSetOf, countShared, maxBy, sumOf } from '../../src/core/geometry/arrays.ts';
import { pick, shuffled, type Random } from '../../src/core/geometry/random.ts';
import { ALL_NAMES } from '../../sim/worlds/kinds.ts';
import { isCalled } from '../../src/evaluation/worlds/kinds.ts';
import { PAINTS } from '../../src/evaluation/worlds/solids.ts';
import type { Thing, View } from './views.ts';

/**
 * `trueFit` is from 0 to 1. A region `isRight` if it is the thing, or a good part of it and little else.
 * `shownShare` is how much of the picture the largest such thing fills.
 */
export type Truth = (cells: Int32Array) => { trueFit: number; isRight: number; shownShare: number };

const MIN_CELLS = 30;
const PER_VIEW = { present: 4, absent: 2 };
const NEAR_COLORS = ['red orange', 'orange yellow', 'blue purple', 'red pink', 'orange brown'];

export function truthOf(things: Thing[], { frame }: View): Truth {
  const masks = things.map(({ cells }) => ({
    size: cells.length,
    set: cellSetOf(Int32Array.from(cells), frame.depth.depthM.length),
  }));
  return (cells) => {
    if (masks.length === 0) return { trueFit: 0, isRight: 0, shownShare: 0 };
    const overlaps = masks.map(({ size, set }) => ({ size, shared: countShared(cells, set) }));
    const iouOf = ({ size, shared }: (typeof overlaps)[number]): number => shared / (size + cells.length - shared);
    const best = maxBy(overlaps, iouOf);
    const isPart = sumOf(overlaps, ({ shared }) => shared) > 0.7 * cells.length && best.shared > 0.2 * best.size;
    return {
      trueFit: Math.max(0, Math.min(1, (iouOf(best) - 0.25) / 0.6)),
      isRight: Number(iouOf(best) > 0.45 || isPart),
      shownShare: Math.max(...masks.map(({ size }) => size)) / frame.depth.depthM.length,
    };
  };
}

/** Each name with the things that it means. One that could also mean something else in view is left out. */
export function namesIn({ things }: View, random: Random): Map<string, Thing[]> {
  const shown = things.filter(({ cells, names }) => cells.length >= MIN_CELLS && names.length > 0);
  const present = new Map<string, Thing[]>();
  // A room has many windows and pictures, which would crowd out its furniture.
  for (const thing of shuffled(random, shown).filter(({ isFixture }) => !isFixture || random() < 0.35)) {
    const noun = pick(random, thing.names);
    const color = random() < 0.5 ? thing.color : undefined;
    const meant = things.filter((other) => isCalled(other, noun) && (!color || (other.color ?? color) === color));
    const isClear = meant.every(
      (other) => other.cells.length < MIN_CELLS || (other.names.includes(noun) && (!color || other.color)),
    );
    if (isClear && present.size < PER_VIEW.present) present.set([color, noun].join(' ').trim().toLowerCase(), meant);
  }
  const absent = shuffled(
    random,
    ALL_NAMES.filter((name) => !things.some((thing) => isCalled(thing, name))),
  ).slice(0, PER_VIEW.absent);
  const painted = shown.filter(({ color }) => color);
  if (painted.length > 0) {
    const { names, color } = pick(random, painted);
    const other = pick(random, Object.keys(PAINTS));
    const couldBe = ({ color: own }: Thing): boolean =>
      !own || own === other || NEAR_COLORS.some((pair) => pair.includes(own) && pair.includes(other));
    if (random() < 0.4) absent[0] = `${color} ${absent[0]}`;
    if (random() < 0.6 && !things.some((thing) => isCalled(thing, names[0]) && couldBe(thing)))
      absent.push(`${other} ${names[0]}`);
  }
  return new Map([...present, ...absent.map((name): [string, Thing[]] => [name.toLowerCase(), []])]);
}
