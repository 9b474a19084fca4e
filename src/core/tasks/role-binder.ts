// Keeps one value for each role of a task (target, obstacle, avoid), and searches for the things that have none.
import { fault, type Inquiry, type Role } from '../contracts/index.ts';
import { cellFinder, type Vec3 } from '../geometry/index.ts';
import type { Beliefs, Search } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { THINKING } from '../prompts/index.ts';
import { isMoving, type Track } from '../tracking/index.ts';
import { laneOf, startSearch, type EngineContext } from './context.ts';
import { searchForPair } from './pair-search.ts';
import { SearchHistory } from './retry.ts';
import { searchForRoles, tracksOf, type SearchResult } from './role-search.ts';
import type { Reference, TaskSpec } from './task-spec.ts';
import { allIn, bearingOf, idOf, trackOf, type GroundingFailure, type Thing, type Things } from './thing.ts';

interface Bindings {
  /** A role has lost its track, or has another one. */
  hasChanged: boolean;
  /** Set in the step after a search has ended: the frame that it was about. */
  searched?: WorldModel;
}

const SEARCHING: Thing = { state: 'searching' };

function unknownId(role: Role, id: number): Thing {
  const detail = `The ${role} id:${id} is not in memory; take an id from the objects or the picture, or describe it.`;
  return { state: 'missing', failure: fault('not_found', detail) };
}

/** What a search has said of a thing with no track holds until the ranges come or go. */
function stillHolds(thing: Thing | undefined, { observation }: WorldModel): thing is Thing {
  const then = thing?.state === 'missing' ? thing.searchedIn : bearingOf(thing)?.seenIn;
  return then !== undefined && Boolean(then.observation.fault) === Boolean(observation.fault);
}

export class RoleBinder {
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  readonly #beliefs: Beliefs;
  things: Things = new Map();
  /** Where the track of each role last was, in the fixed frame, until a search has shown that it is not there. */
  readonly #lastPlaces = new Map<Role, Vec3>();
  #history = new SearchHistory();
  #inquiry?: Inquiry<void>;
  #justSearched?: WorldModel;

  constructor(spec: TaskSpec, context: EngineContext, beliefs: Beliefs) {
    this.#spec = spec;
    this.#beliefs = beliefs;
    this.#context = context;
  }

  get isSearching(): boolean {
    return this.#context.scheduler.isRunning(this.#inquiry);
  }

  /** Why a role has neither a track nor a bearing. A model that has failed comes before what it said earlier. */
  get failure(): GroundingFailure | undefined {
    const missing = allIn('missing', this.things);
    const unknown = missing.find(({ searchedIn }) => !searchedIn);
    if (unknown) return unknown.failure;
    if (missing.length === 0 && allIn('searching', this.things).length === 0) return undefined;
    return this.#context.scheduler.failure ?? missing.at(0)?.failure ?? THINKING;
  }

  /** The frame of the last search, if that did not find a name. */
  get notFoundIn(): WorldModel | undefined {
    const [missing] = allIn('missing', this.things);
    return missing?.failure.status === 'not_found' ? missing.searchedIn : undefined;
  }

  /** Brings each role up to date. With `onlyTarget`, the others may go without a track. */
  bind(world: WorldModel, onlyTarget: boolean): Bindings {
    const before = this.things;
    const tracks = tracksOf(this.#spec, this.#context.labels, world);
    const isNeeded = (role: Role): boolean => role === 'target' || !onlyTarget;
    function thingOf(role: Role, reference: Reference): Thing {
      const known = before.get(role);
      if (tracks.has(role)) return { state: 'tracked', id: tracks.get(role)! };
      if (!isNeeded(role)) return { state: 'passed' };
      if (typeof reference === 'number') return unknownId(role, reference);
      return stillHolds(known, world) ? known : SEARCHING;
    }
    const things = new Map([...this.#spec.things].map(([role, reference]) => [role, thingOf(role, reference)]));
    const unnamed = things.has('obstacle') ? undefined : trackOf(before.get('obstacle'), world);
    if (unnamed) things.set('obstacle', { state: 'tracked', id: unnamed.id });

    const lostRoles = [...before].filter(([role, was]) => was.state === 'tracked' && idOf(things.get(role)) !== was.id);
    const bindings = { hasChanged: lostRoles.some(([role]) => isNeeded(role)), searched: this.#justSearched };
    for (const [role, thing] of things) this.#notePlace(role, trackOf(thing, world));
    this.things = things;
    this.#justSearched = undefined;
    return bindings;
  }

  /** For a task that names no obstacle. */
  setObstacle(id: number | undefined): Things {
    const things = new Map([...this.things].filter(([role]) => role !== 'obstacle'));
    return (this.things = id === undefined ? things : things.set('obstacle', { state: 'tracked', id }));
  }

  /** Searches for a name that has not been searched for, or that may now be found. */
  searchIfDue(world: WorldModel, nowNs: bigint): void {
    const missing = allIn('missing', this.things);
    if (!this.failure || missing.some(({ searchedIn }) => !searchedIn)) return;
    const isUnanswered = missing.length === 0 || this.#context.scheduler.failure;
    if (isUnanswered || this.#history.isWorthRetrying(world, this.#context, missing[0].failure.candidates))
      this.search(world, nowNs);
  }

  /** Looks again for things that have no range. With `keepsBearings`, one that is now hidden keeps its bearing. */
  searchForRange(world: WorldModel, keepsBearings: boolean, nowNs: bigint): void {
    if (allIn('bearing', this.things).length === 0 || this.#context.scheduler.busy) return;
    if (this.#history.isWorthRetrying(world, this.#context)) this.search(world, nowNs, keepsBearings);
  }

  search(world: WorldModel, nowNs: bigint, keepsBearings = false): void {
    const context = this.#context;
    if (this.isSearching || !context.scheduler.mayStart(nowNs, laneOf(world, context))) return;
    this.#inquiry = startSearch((search) => this.#findAll(search, keepsBearings), world, context, nowNs);
  }

  forgetSearches(): void {
    this.#history = new SearchHistory();
    this.#beliefs.clear();
    this.#justSearched = undefined;
    this.#replace(['missing', 'bearing']);
  }

  forgetAll(): void {
    this.forgetSearches();
    this.things = new Map();
    this.#lastPlaces.clear();
  }

  *#findAll(search: Search, keepsBearings: boolean): Inquiry<void> {
    try {
      const searchFor = this.#spec.between ? searchForPair : searchForRoles;
      this.#take(yield* searchFor(this.#spec, search, this.#context, this.#beliefs), keepsBearings);
    } catch (error) {
      // The old bearings are out of date, so the model's failure is reported in their place.
      if (!keepsBearings) this.#replace(['bearing']);
      throw error;
    }
  }

  #take({ world, untracked }: SearchResult, keepsBearings: boolean): void {
    this.#history.add(world);
    this.#justSearched = world;
    if (keepsBearings && allIn('missing', untracked).length > 0) return;
    const found = [...untracked].map(([role, thing]) => [role, this.#withLastPlace(role, thing, world)] as const);
    this.#replace(['missing', 'bearing', 'searching'], new Map(found));
  }

  /** A thing that moves has not stayed where it was lost. */
  #notePlace(role: Role, track?: Track): void {
    if (track && isMoving(track)) this.#lastPlaces.delete(role);
    else if (track) this.#lastPlaces.set(role, track.box.centre);
  }

  /** A picture that does not show where a lost thing was says nothing about it, so the robot turns there. */
  #withLastPlace(role: Role, thing: Thing, { frame }: WorldModel): Thing {
    const place = this.#lastPlaces.get(role);
    if (!place || thing.state !== 'missing' || thing.failure.status !== 'not_found') return thing;
    if (cellFinder(frame)(place) < 0) return { ...thing, failure: { ...thing.failure, outOfView: place } };
    this.#lastPlaces.delete(role);
    return thing;
  }

  /** Each thing in one of these states becomes what a search has made of it, or else is searched for. */
  #replace(states: Thing['state'][], found?: Things): void {
    const next = (role: Role, thing: Thing): Thing =>
      states.includes(thing.state) ? (found?.get(role) ?? SEARCHING) : thing;
    this.things = new Map([...this.things].map(([role, thing]) => [role, next(role, thing)]));
  }
}
