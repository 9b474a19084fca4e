// One search of one frame for the two things that a robot goes between. Of several, two neighbours are meant.
import { fault, type Inquiry, type Role } from '../contracts/index.ts';
import { distanceToLeg, dot, leftOf, minus, planarDistance } from '../geometry/index.ts';
import { Grounder, middleOfGap, recogniseLost } from '../grounding/index.ts';
import type { Beliefs, Gap, Located, Search } from '../grounding/index.ts';
import { placeInWords, singularOf } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Track } from '../tracking/index.ts';
import { gapOfPair } from './between.ts';
import type { EngineContext } from './context.ts';
import { bindName, tracksOf, untrackedOf, type SearchResult } from './role-search.ts';
import { placed } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';
import type { GroundingFailure } from './thing.ts';
import { TASKS } from './thresholds.ts';

type Pair = { tracks: [Track, Track]; gap: Gap };

const PAIR_ROLES = ['target', 'obstacle'] as const;

/** A name belongs to one track, so two things of one kind are told apart by their side. */
export function namesOfPair([first, second]: [string, string]): [string, string] {
  return first === second ? [`leftmost ${singularOf(first)}`, `rightmost ${singularOf(first)}`] : [first, second];
}

/** The first of each is on the robot's left if the things are of one kind. */
function pairsOf(firsts: Track[], seconds: Track[], isOneKind: boolean, world: WorldModel): Pair[] {
  const base = world.frame.fixedFromBase.translation;
  const isLeftOf = (a: Track, b: Track): boolean =>
    dot(minus(a.box.centre, base), leftOf(minus(b.box.centre, base))) > 0;
  return firsts.flatMap((a) =>
    seconds
      .filter((b) => a.id !== b.id && (!isOneKind || isLeftOf(a, b)))
      .map((b): Pair => ({ tracks: [a, b], gap: gapOfPair(placed(a, world.frame), placed(b, world.frame), world) })),
  );
}

/** Neighbours before others, and a gap that the robot fits through before one that it does not. Then the narrowest, clearly. */
function likeliest(pairs: Pair[], minWidthM: number): Pair[] {
  const all = pairs.flatMap(({ tracks }) => tracks);
  const areNeighbours = ({ tracks, gap }: Pair): boolean =>
    all.every((other) => tracks.includes(other) || planarDistance(other.box.centre, middleOfGap(gap)) > gap.widthM / 2);
  const preferring = (some: Pair[], test: (pair: Pair) => boolean): Pair[] =>
    some.some(test) ? some.filter(test) : some;
  const open = preferring(preferring(pairs, areNeighbours), ({ gap }) => gap.widthM > minWidthM);
  const [first, ...others] = open.sort((a, b) => a.gap.widthM - b.gap.widthM);
  // Two pieces of one thing give the same gap twice.
  const isRival = ({ gap }: Pair): boolean =>
    gap.widthM < TASKS.pair.clearlyWiderTimes * first.gap.widthM &&
    distanceToLeg(middleOfGap(gap), ...first.gap.ends) > TASKS.pair.sameGapM;
  return first ? [first, ...others.filter(isRival)] : [];
}

function whyNoPair(pairs: Pair[], names: string[], { frame }: WorldModel): GroundingFailure {
  if (pairs.length === 0)
    return fault(
      'not_found',
      `Only one thing is found that fits "${[...new Set(names)].join('" and "')}"; bring both into view.`,
    );
  const gaps = pairs.map(
    ({ tracks: [a, b], gap }) => `id:${a.id} and id:${b.id}, ${placeInWords(middleOfGap(gap), frame.fixedFromBase)}`,
  );
  const detail = `The names fit several gaps: between ${gaps.join('; between ')}. Give two ids, or add a place such as "nearest".`;
  return { ...fault('ambiguous', detail), candidates: pairs.flatMap(({ tracks }) => tracks.map(({ id }) => id)) };
}

export function* searchForPair(
  spec: TaskSpec,
  search: Search,
  context: EngineContext,
  beliefs: Beliefs,
): Inquiry<SearchResult> {
  const names = spec.between!;
  const isOneKind = names[0] === names[1];
  const grounder = new Grounder(names, search, { ...context, beliefs }, spec.viewpoint === 'camera');
  recogniseLost(search);
  const known = tracksOf(spec, search.labels, search.world);
  const missing = (role: Role, failure: GroundingFailure): SearchResult => ({
    world: grounder.search.world,
    untracked: new Map([[role, { state: 'missing', failure, searchedIn: grounder.search.world }]]),
  });

  const found: Located[] = [];
  let ofOneKind: Located | undefined;
  for (const [i, role] of PAIR_ROLES.entries()) {
    const taken = new Set([
      ...known.values(),
      ...(found[0]?.confidences.size === 1 ? found[0].confidences.keys() : []),
    ]);
    if (known.has(role)) found.push({ confidences: new Map([[known.get(role)!, NaN]]) });
    else if (isOneKind) found.push((ofOneKind ??= yield* grounder.find(names[i], taken, 'all')));
    else found.push(yield* grounder.find(names[i], taken, 'likely'));
    if (found[i].confidences.size > 0) continue;
    // A thing that an earlier task found may be out of view.
    const label = spec.things.get(role) as string;
    if (bindName(label, found[i], grounder.search, context.memory)) {
      known.set(role, search.labels.idOf(label)!);
      found[i] = { confidences: new Map([[known.get(role)!, NaN]]) };
      continue;
    }
    const thing = untrackedOf(role, names[i], found[i], spec, grounder.search, context.options);
    return { world: grounder.search.world, untracked: new Map([[role, thing]]) };
  }

  const { world } = grounder.search;
  const [firsts, seconds] = found.map(({ confidences }) => world.tracks.filter(({ id }) => confidences.has(id)));
  const pairs = likeliest(
    pairsOf(firsts, seconds, isOneKind && known.size === 0, world),
    2 * context.options.robot.radius,
  );
  const open = PAIR_ROLES.filter((role) => !known.has(role));
  if (pairs.length !== 1) return missing(open[0], whyNoPair(pairs, names, world));
  for (const role of open) {
    const i = PAIR_ROLES.indexOf(role);
    const { id } = pairs[0].tracks[i];
    const located = { confidences: new Map([[id, found[i].confidences.get(id)!]]), restsOnWay: true };
    bindName(spec.things.get(role) as string, located, grounder.search, context.memory);
  }
  return { world, untracked: new Map() };
}
