// One search of one frame for the two things that a robot goes between. Of several, two neighbours are meant.
import { fault, type Inquiry, type Role } from '../contracts/index.ts';
import {
  distanceToLeg,
  dot,
  footprint,
  leftOf,
  minus,
  planarDistance,
  preferring,
  type Box,
} from '../geometry/index.ts';
import { facedBy, gapBetween, Grounder, GROUNDING, isFaced, middleOfGap, recogniseLost } from '../grounding/index.ts';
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

/** A look-alike that stands near one of the two must not win by its narrow gap. A known thing has no confidence. */
function bestBelieved(pairs: Pair[], found: Located[]): Pair[] {
  function logOddsOf({ tracks }: Pair): number {
    const least = Math.min(...tracks.map(({ id }, i) => found[i].confidences.get(id) || 1));
    return Math.min(GROUNDING.logOdds.sure, Math.log(least / (1 - least)));
  }
  const best = Math.max(...pairs.map(logOddsOf));
  return pairs.filter((pair) => logOddsOf(pair) > best - GROUNDING.logOdds.tie);
}

/** Neighbours before others, and a gap that the robot fits through before one that it does not. Then the narrowest, clearly, or the one that it faces. */
function likeliest(pairs: Pair[], minWidthM: number, world: WorldModel): Pair[] {
  const all = pairs.flatMap(({ tracks }) => tracks);
  const areNeighbours = ({ tracks, gap }: Pair): boolean =>
    all.every((other) => tracks.includes(other) || planarDistance(other.box.centre, middleOfGap(gap)) > gap.widthM / 2);
  const open = preferring(preferring(pairs, areNeighbours), ({ gap }) => gap.widthM > minWidthM);
  const [first, ...others] = open.sort((a, b) => a.gap.widthM - b.gap.widthM);
  // Two pieces of one thing give the same gap twice.
  const isRival = ({ gap }: Pair): boolean =>
    gap.widthM < TASKS.pair.clearlyWiderTimes * first.gap.widthM &&
    distanceToLeg(middleOfGap(gap), ...first.gap.ends) > TASKS.pair.sameGapM;
  return preferring(first ? [first, ...others.filter(isRival)] : [], ({ gap }) => isFaced(gap, facedBy(world, false)));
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

/** Each name's candidates, or its track if it has one. */
class PairSearch {
  readonly #grounder: Grounder;
  readonly #names: [string, string];
  readonly #known: (number | undefined)[];

  constructor(grounder: Grounder, names: [string, string], known: (number | undefined)[]) {
    this.#grounder = grounder;
    this.#names = names;
    this.#known = known;
  }

  /** A thing that stands beside the one is likelier to be the other, so a name that fails gets a second try. */
  *findBoth(): Inquiry<Located[]> {
    const first = yield* this.#find(0);
    if (this.#names[0] === this.#names[1] && this.#known.every((id) => id === undefined)) return [first, first];
    const second = yield* this.#find(1, first);
    const isWorthRetrying = first.confidences.size === 0 && second.confidences.size > 0;
    return [isWorthRetrying ? yield* this.#find(0, second) : first, second];
  }

  *#find(index: number, other?: Located): Inquiry<Located> {
    const id = this.#known[index];
    if (id !== undefined) return { confidences: new Map([[id, NaN]]) };
    const others = this.#grounder.search.world.tracks.filter((track) => other?.confidences.has(track.id));
    const taken = new Set([...this.#known.flatMap((one) => one ?? []), ...(others.length === 1 ? [others[0].id] : [])]);
    const isBeside = (box: Box): boolean =>
      others.some((track) => {
        const { widthM } = gapBetween(footprint(box), footprint(track.box));
        return widthM > TASKS.pair.sameGapM && widthM < TASKS.pair.maxBesideM;
      });
    return yield* this.#grounder.find(
      this.#names[index],
      taken,
      this.#names[0] === this.#names[1] ? 'all' : 'likely',
      others.length > 0 ? (box) => (isBeside(box) ? 'inTheWay' : 'aside') : undefined,
    );
  }
}

export function* searchForPair(
  spec: TaskSpec,
  search: Search,
  context: EngineContext,
  beliefs: Beliefs,
): Inquiry<SearchResult> {
  const { memory, options, labels } = context;
  const names = spec.between!;
  const grounder = new Grounder(names, search, { ...context, beliefs }, spec.viewpoint === 'camera');
  const labelOf = (role: Role): string => spec.things.get(role) as string;
  const trackIds = (): Map<Role, number> => tracksOf(spec, labels, grounder.search.world);
  recogniseLost(search);
  const known = PAIR_ROLES.map((role) => trackIds().get(role));
  const found = yield* new PairSearch(grounder, names, known).findBoth();
  const { world } = grounder.search;

  const sides: Track[][] = [];
  for (const [i, role] of PAIR_ROLES.entries()) {
    const { confidences } = found[i];
    // A thing that an earlier step has found may be out of view.
    if (confidences.size === 0 && !bindName(labelOf(role), found[i], grounder.search, memory))
      return {
        world,
        untracked: new Map([[role, untrackedOf(role, names[i], found[i], spec, grounder.search, options)]]),
      };
    sides.push(
      world.tracks.filter(({ id }) => (confidences.size > 0 ? confidences.has(id) : id === trackIds().get(role))),
    );
  }
  const pairs = likeliest(
    bestBelieved(pairsOf(sides[0], sides[1], found[0] === found[1], world), found),
    2 * options.robot.radius,
    world,
  );
  const open = PAIR_ROLES.filter((role) => !trackIds().has(role));
  if (pairs.length !== 1) {
    const missing = { state: 'missing', failure: whyNoPair(pairs, names, world), searchedIn: world } as const;
    return { world, untracked: new Map(open.map((role) => [role, missing])) };
  }
  for (const role of open) {
    const i = PAIR_ROLES.indexOf(role);
    const { id } = pairs[0].tracks[i];
    const confidences = new Map([[id, found[i].confidences.get(id)!]]);
    bindName(labelOf(role), { confidences, restsOnWay: true }, grounder.search, memory);
  }
  return { world, untracked: new Map() };
}
