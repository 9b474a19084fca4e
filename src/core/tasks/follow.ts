// Keeps a standoff behind a person or another thing that moves.
import { isFault } from '../contracts/index.ts';
import {
  angleBetween,
  distanceToPolygon,
  dot,
  footprint,
  heading,
  level,
  minus,
  planarDistance,
} from '../geometry/index.ts';
import { pointOffBox, radians, yawOf, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { gapOf, type Blocked, type Placed, type Route, type Situation, type Spot } from '../planning/index.ts';
import { hasEverMoved, type Track } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { Leader } from './leader.ts';
import { facing, turnOnTheSpot } from './lookout.ts';
import type { Manoeuvre, Motion } from './executor.ts';
import { Pilot } from './pilot.ts';
import { Pursuit } from './pursuit.ts';
import { placed } from './situation.ts';
import { TASKS } from './thresholds.ts';

const { turnsDeg, fartherM, penaltyMPerDeg, penaltyPerM, replanNs, approachMps, facingRad, stands } = TASKS.follow;

/** On the robot's side of the leader if there is room, and else further round or further off. */
function spotsBehind({ box }: Placed, now: Situation): Spot[] {
  const toRobotRad = yawOf(minus(now.fixedFromBase.translation, box.centre));
  return fartherM.flatMap((extraM) =>
    turnsDeg.map((turn) => ({
      position: pointOffBox(box, heading(toRobotRad + radians(turn)), gapOf(now) + extraM),
      penaltyM: penaltyMPerDeg * Math.abs(turn) + penaltyPerM * extraM,
    })),
  );
}

/** A robot that turned to every sway would never be still. */
function holding(towards: Vec3, fixedFromBase: Rigid): Route {
  const view = facing(towards, fixedFromBase);
  return turnOnTheSpot(angleBetween(view, fixedFromBase) > facingRad ? view : fixedFromBase, fixedFromBase);
}

export class Follow implements Manoeuvre {
  readonly #name: string;
  /** Another step comes after this one. */
  readonly #ends: boolean;
  readonly #context: EngineContext;
  #leader?: Leader;
  readonly #pilot: Pilot;
  #pursuit?: Pursuit;
  #standing?: { at: Vec3; sinceNs: bigint; watchedNs: bigint };
  #hasWalked = false;
  #plannedNs = 0n;

  constructor(name: string, ends: boolean, context: EngineContext) {
    this.#name = name;
    this.#ends = ends;
    this.#context = context;
    this.#pilot = new Pilot(context.labels);
  }

  get followedId(): number | undefined {
    return this.#leader?.id;
  }

  /** Until it moves, a nearer view may show that the name is on the wrong thing. After that, the name may fit anyone. */
  isOnItsOwn({ tracks }: WorldModel): boolean {
    const track = tracks.find(({ id }) => id === this.followedId);
    this.#hasWalked ||= this.#leader !== undefined && (!track || hasEverMoved(track));
    return this.#hasWalked;
  }

  step(now: Situation, nowNs: bigint): Motion {
    const { world, target } = now;
    if (!this.#hasWalked && target && target.id !== this.#leader?.namedId)
      this.#leader = new Leader(
        world.tracks.find(({ id }) => id === target.id)!,
        this.#name,
        this.#context,
      );
    const track = this.#leader!.trackIn(world, nowNs);
    if (!track) {
      this.#standing = undefined;
      this.#pursuit ??= new Pursuit(this.#name, this.#context.labels);
      return { result: this.#pursuit.step(this.#leader!, now, nowNs), purpose: 'look', things: new Map() };
    }
    this.#pursuit = undefined;
    const things = new Map([['target', { state: 'tracked', id: track.id }]] as const);
    return { result: this.#keepUp(track, now, nowNs), purpose: 'task', things, goesOn: true, isFollowing: true };
  }

  forgetPositions(): void {
    this.#leader = this.#pursuit = this.#standing = undefined;
    this.#pilot.restart();
    this.#hasWalked = false;
  }

  #keepUp(track: Track, given: Situation, nowNs: bigint): Route | Blocked {
    const { fixedFromBase, options } = given;
    const target = placed(track, given);
    const base = fixedFromBase.translation;
    const axis = level(minus(target.box.centre, base));
    const hasStood = this.#hasStood(target.box.centre, nowNs);
    const hold = { ...holding(target.box.centre, fixedFromBase), isReached: this.#ends && hasStood };
    const isNear = distanceToPolygon(base, footprint(target.box)) < gapOf(given) + options.goal.tolerance;
    if (isNear || dot(track.velocity, axis) < -approachMps) return isNear ? hold : { ...hold, isReached: false };

    const now = {
      ...given,
      spec: { ...given.spec, end: 'target' as const },
      target,
      spots: spotsBehind(target, given),
    };
    // The spots turn with the robot, so one that was kept for long would lead it round the leader.
    if (nowNs - this.#plannedNs > replanNs) {
      this.#pilot.restart();
      this.#plannedNs = nowNs;
    }
    const route = this.#pilot.routeIn(now);
    return !isFault(route) && route.isReached ? hold : route;
  }

  /** One who has not yet set off gets longer. */
  #hasStood(at: Vec3, nowNs: bigint): boolean {
    const was = this.#standing;
    // While the robot was told to wait, the leader may only have waited for it.
    const standsOn = was && planarDistance(at, was.at) <= stands.withinM && nowNs - was.watchedNs < stands.maxGapNs;
    this.#standing = standsOn ? { ...was, watchedNs: nowNs } : { at, sinceNs: nowNs, watchedNs: nowNs };
    return nowNs - this.#standing.sinceNs >= (this.#hasWalked ? stands.forNs : stands.atFirstNs);
  }
}
