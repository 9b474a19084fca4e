// Goes through a door, a doorway or a gap.
import { fault, isFault, type Fault, type Inquiry } from '../contracts/index.ts';
import { distanceToLeg, minBy, planarDistance, plus, scaled } from '../geometry/index.ts';
import { yawOf, yawPose } from '../geometry/index.ts';
import {
  Beliefs,
  doorwaysIn,
  facedBy,
  middleOfGap,
  onwardsOf,
  pastGapM,
  type Gap,
  type Search,
  type Viewpoint,
} from '../grounding/index.ts';
import { placeIn, placeInWords } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Situation } from '../planning/index.ts';
import { THINKING } from '../prompts/index.ts';
import { laneOf, startSearch, type EngineContext } from './context.ts';
import { Crossing } from './crossing.ts';
import { LookRound } from './lookout.ts';
import type { Manoeuvre, Motion } from './executor.ts';
import { searchForOpening, type Entrance } from './opening-search.ts';
import { Pilot } from './pilot.ts';
import { SearchHistory } from './retry.ts';
import { TASKS } from './thresholds.ts';

const { everyNs, sameM, aroundM, viewFromM, maxViewM, minFrontalCosine } = TASKS.through;

const LOST = {
  ...fault('no_transform', 'The odometry or the clock has restarted, so the opening is lost; send the task again.'),
  isDeadEnd: true,
};

/** The same opening, as the grid now has it. */
function measuredAgain({ gap, finder = doorwaysIn }: Entrance, world: WorldModel): Entrance | undefined {
  const offM = (other: Gap): number =>
    Math.min(distanceToLeg(middleOfGap(other), ...gap.ends), distanceToLeg(middleOfGap(gap), ...other.ends));
  const near = finder(world, { at: middleOfGap(gap), radiusM: gap.widthM / 2 + aroundM }).filter(
    (other) => offM(other) < sameM,
  );
  return near.length > 0 ? { gap: minBy(near, offM), finder } : undefined;
}

export class Through implements Manoeuvre {
  readonly #name: string;
  readonly #mayLookAround: boolean;
  readonly #context: EngineContext;
  readonly #crossing: Crossing;
  readonly #beliefs = new Beliefs();
  readonly #history = new SearchHistory();
  /** Where the robot stood when it was told, which is what a place in the name is about. */
  #viewpoint?: Viewpoint;
  #inquiry?: Inquiry<void>;
  #found?: Entrance | Fault;
  #searchedIn?: WorldModel;
  #measuredNs = 0n;
  #mostDoorways = 0;
  #hasSetOut = false;
  #round?: LookRound;
  #toDoor?: Pilot;

  constructor(name: string, mayLookAround: boolean, context: EngineContext) {
    this.#name = name;
    this.#mayLookAround = mayLookAround;
    this.#context = context;
    this.#crossing = new Crossing(name, true, context.labels);
  }

  isOnItsOwn(): boolean {
    return true;
  }

  step(now: Situation, nowNs: bigint): Motion {
    if (this.#found === LOST) return { result: LOST };
    const { world, fixedFromBase } = now;
    if (world.frame.stampNs - this.#measuredNs >= everyNs && !this.#crossing.isAtGap(fixedFromBase))
      this.#measure(world);
    if (!this.#found || isFault(this.#found)) return this.#search(now, nowNs);
    const { gap, finder } = this.#found;
    const motion = finder ? { result: this.#crossing.advance(gap, now, nowNs) } : this.#goToSee(gap, now);
    // A place in the name would be another door's from where the robot has gone.
    this.#hasSetOut ||= !isFault(motion.result) && Boolean(finder ?? placeIn(this.#name));
    return motion;
  }

  /** One frame may miss an opening, and a door may be opened, so a robot that has no way yet then searches again. */
  #measure(world: WorldModel): void {
    const found = this.#found;
    this.#measuredNs = world.frame.stampNs;
    if (found && !isFault(found)) this.#found = measuredAgain(found, world) ?? found;
    if (this.#hasSetOut || !found) return;
    const count = doorwaysIn(world).length;
    if (count > this.#mostDoorways) this.#found = undefined;
    this.#mostDoorways = Math.max(count, this.#mostDoorways);
  }

  forgetPositions(): void {
    if (this.#viewpoint) this.#found = LOST;
  }

  #search({ world, options }: Situation, nowNs: bigint): Motion {
    const { scheduler } = this.#context;
    const { frame } = world;
    const failure = this.#found as Fault | undefined;
    const looks = failure?.status === 'not_found' && (this.#mayLookAround || options.search.enabled) && frame.body;
    const searched = this.#searchedIn?.frame;
    const next = looks && searched ? (this.#round ??= new LookRound(searched)).next(searched, frame) : 'done';
    if (typeof next !== 'string') return { result: next, purpose: 'look' };
    const isAtView = next === 'search';
    const isDue = isAtView || !failure || this.#history.isWorthRetrying(world, this.#context);
    if (isDue && !scheduler.isRunning(this.#inquiry) && scheduler.mayStart(nowNs, laneOf(world, this.#context)))
      this.#inquiry = startSearch((search) => this.#find(search), world, this.#context, nowNs);
    return { result: scheduler.failure ?? (isAtView ? THINKING : (failure ?? THINKING)) };
  }

  *#find(search: Search): Inquiry<void> {
    const { world } = search;
    const now = facedBy(world, false);
    this.#viewpoint ??= now;
    const knowledge = { ...this.#context, beliefs: this.#beliefs };
    this.#found = yield* searchForOpening(this.#name, this.#round ? this.#viewpoint : now, search, knowledge);
    this.#searchedIn = world;
    this.#mostDoorways = Math.max(doorwaysIn(world).length, this.#mostDoorways);
    this.#history.add(world);
  }

  /** From far along its wall, an open door looks the same as a closed one. */
  #goToSee(door: Gap, given: Situation): Motion {
    const { fixedFromBase } = given;
    const middle = middleOfGap(door);
    const pastM = pastGapM(door, fixedFromBase.translation);
    const awayM = planarDistance(middle, fixedFromBase.translation);
    const isInFront = awayM < maxViewM && Math.abs(pastM) > minFrontalCosine * awayM;
    const place = placeInWords(middle, fixedFromBase);
    const closed = fault('blocked', `The ${this.#name}, ${place}, is closed; open it, or choose another way.`);
    if (isInFront) return { result: this.#toDoor ? { ...closed, outOfView: middle } : closed };

    const outwards = scaled(onwardsOf(door), Math.sign(pastM));
    const spots = viewFromM.map((metres, i) => ({ position: plus(middle, outwards, metres), penaltyM: i }));
    const now = { ...given, destination: yawPose(middle, yawOf(scaled(outwards, -1))), spots };
    const route = (this.#toDoor ??= new Pilot(this.#context.labels)).routeIn(now);
    return { result: !isFault(route) && route.isReached ? { ...closed, outOfView: middle } : route, purpose: 'look' };
  }
}
