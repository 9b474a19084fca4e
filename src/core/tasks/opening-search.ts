// One search of one frame for the door, doorway or gap that a name means. The grid gives the openings, and the locator
// the doors that are closed, and all that a name says of their looks.
import { fault, type Fault, type Inquiry } from '../contracts/index.ts';
import {
  footprint,
  legsCross,
  legToPolygon,
  longAxisOf,
  planarDistance,
  plus,
  preferring,
  spanOf,
} from '../geometry/index.ts';
import {
  doorwaysIn,
  gapsIn,
  Grounder,
  GROUNDING,
  isFaced,
  middleOfGap,
  seenFrom,
  sitedAt,
  thingsAt,
} from '../grounding/index.ts';
import type { Gap, Knowledge, Opening, Search, Sited, Viewpoint } from '../grounding/index.ts';
import { anchorsOf, placeIn, placeInWords } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import type { Track } from '../tracking/index.ts';
import { TASKS } from './thresholds.ts';

/** `finder` gave its gap, and is absent for a door at which no opening is seen. */
export interface Entrance {
  gap: Gap;
  finder?: typeof doorwaysIn;
}

type Candidate = Sited & Entrance;

const DOORWAY =
  /^(?:open )?(?:door ?way|door ?frame|opening|entrance|entry(?:way)?|exit|arch(?:way)?|passage(?:way)?)$/;
const GAP = /^(?:gap|space|opening|passage(?:way)?)$/;
const DOOR = /^(?:open )?(?:door|gate)$/;
const IN_WALL = /(?:gap|space|hole|opening) in the wall/;

const isDoorLike = ({ isFramed, widthM }: Opening): boolean =>
  isFramed && widthM > TASKS.through.minDoorM && widthM < TASKS.through.maxDoorM;

const isAt = ({ box }: Track, { ends }: Gap): boolean =>
  legToPolygon(...ends, footprint(box)) < GROUNDING.gaps.ownDoorM;

/** The door's own width. */
function gapOfDoor({ box }: Track): Gap {
  const along = longAxisOf(box);
  const widthM = spanOf(box);
  return { ends: [plus(box.centre, along, widthM / 2), plus(box.centre, along, -widthM / 2)], widthM, flanks: [] };
}

class OpeningSearch {
  readonly #grounder: Grounder;
  readonly #viewpoint: Viewpoint;
  #lastId = 0;

  constructor(grounder: Grounder, viewpoint: Viewpoint) {
    this.#grounder = grounder;
    this.#viewpoint = viewpoint;
  }

  get #world(): WorldModel {
    return this.#grounder.search.world;
  }

  /** A place chooses among all that may be meant. Without one, only the likeliest are wanted. */
  *find(name: string, wantsAll: boolean): Inquiry<Candidate[]> {
    const place = placeIn(name);
    if (!place) return yield* this.#named(name, wantsAll);
    const heads = yield* this.find(place.head, true);
    if (heads.length === 0) return [];
    const anchors: Track[][] = [];
    for (const anchor of anchorsOf(place)) anchors.push(yield* this.#tracksOf(anchor));
    const picked = thingsAt(place, heads, anchors, this.#viewpoint, this.#world);
    return heads.filter((one) => picked.includes(one));
  }

  *#named(name: string, wantsAll: boolean): Inquiry<Candidate[]> {
    const doorways = this.#ahead(doorwaysIn(this.#world));
    const asCandidates = (some: Opening[], finder = doorwaysIn): Candidate[] =>
      some.map((gap) => this.#candidateOf({ gap, finder }));
    const framed = doorways.filter(({ isFramed }) => isFramed === doorways[0].isFramed);
    if (DOORWAY.test(name) && (framed.length > 0 || !GAP.test(name))) return asCandidates(framed);
    if (GAP.test(name)) return asCandidates(this.#inFront(this.#ahead(gapsIn(this.#world))), gapsIn);

    const doorLike = DOOR.test(name) ? doorways.filter(isDoorLike) : [];
    if (doorLike.length > 0 && !wantsAll) return asCandidates(doorLike);
    const doors = yield* this.#tracksOf(name.replace(/^open /, ''));
    const open = doorways.filter((gap) => doorLike.includes(gap) || doors.some((door) => isAt(door, gap)));
    const closed = doors.filter((door) => !doorways.some((gap) => isAt(door, gap)));
    if (open.length > 0 && (!wantsAll || name.startsWith('open '))) return asCandidates(open);
    if (name.startsWith('open ') && framed.length > 0 && DOOR.test(name)) return asCandidates(framed);
    const found = [...asCandidates(open), ...closed.map((door) => this.#candidateOf({ gap: gapOfDoor(door) }))];
    return found.length === 0 && DOOR.test(name) ? asCandidates(framed) : found;
  }

  #candidateOf(entrance: Entrance): Candidate {
    return { ...sitedAt(entrance.gap, --this.#lastId, this.#world), ...entrance };
  }

  *#tracksOf(name: string): Inquiry<Track[]> {
    const { confidences } = yield* this.#grounder.find(name, new Set(), 'all');
    return this.#world.tracks.filter(({ id }) => confidences.has(id));
  }

  /** One that is behind the robot, or only on the map, is meant only if there is no other. The one just left is never meant. */
  #ahead(openings: Opening[]): Opening[] {
    const ahead = openings.filter((gap) => seenFrom(this.#viewpoint, middleOfGap(gap))[0] > 0);
    const isFar = (gap: Gap): boolean =>
      planarDistance(middleOfGap(gap), this.#viewpoint.at) > TASKS.through.justPassedM;
    return ahead.length > 0 ? preferring(ahead, ({ isSeen }) => isSeen) : openings.filter(isFar);
  }

  /** A room has many gaps. Those that the robot sees through another are not yet its choice. */
  #inFront(gaps: Opening[]): Opening[] {
    const { at } = this.#viewpoint;
    return gaps.filter((gap) => !gaps.some((other) => other !== gap && legsCross(at, middleOfGap(gap), ...other.ends)));
  }
}

/** A person does not count a crack among the ways through, or a gap to one side if the robot faces one. */
function meantAmong(candidates: Candidate[], viewpoint: Viewpoint, minWidthM: number): Candidate[] {
  const some = preferring(candidates, ({ gap }) => gap.widthM > minWidthM);
  const faced = some.filter(({ gap }) => isFaced(gap, viewpoint));
  return faced.length === 1 ? faced : some;
}

export function* searchForOpening(
  name: string,
  viewpoint: Viewpoint,
  search: Search,
  knowledge: Knowledge & { options: EngineOptions },
): Inquiry<Entrance | Fault> {
  const plain = name.replace(IN_WALL, 'doorway');
  const candidates = yield* new OpeningSearch(new Grounder([plain], search, knowledge, false), viewpoint).find(
    plain,
    false,
  );
  const found = placeIn(plain) ? candidates : meantAmong(candidates, viewpoint, 2 * knowledge.options.robot.radius);
  if (found.length === 1) return found[0];
  if (found.length === 0)
    return fault(
      'not_found',
      `No "${name}" is found with floor seen through it; bring both its sides into view, or open it.`,
    );
  const places = found.map(({ gap }) => placeInWords(middleOfGap(gap), search.frame.fixedFromBase));
  const advice = 'add a place, such as "on the left" or "nearest"';
  return fault(
    'ambiguous',
    `"${name}" fits ${found.length} places; ${advice}. From the robot, they are ${places.join('; ')}.`,
  );
}
