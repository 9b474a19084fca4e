// Keeps each role of a task (target, obstacle, avoid) bound to a thing, and decides when to search.
import { fault } from '../contracts/fault.ts';
import type { Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { angleBetween, distance } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { pixelsOf } from '../prompts/choice.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import { laneOf, searchIn, type EngineContext } from './context.ts';
import { searchForRoles, tracksOf, type Bearing, type GroundingFailure, type SearchResult } from './role-search.ts';
import type { TaskSpec } from './task-spec.ts';
import { TASKS } from './thresholds.ts';

/** A role is bound to a track, or to a bearing if its thing has no range. */
export interface Bindings {
  tracks: Map<Role, number>;
  bearings: Map<Role, Bearing>;
  /** A role has lost its track, or has another one. */
  hasChanged: boolean;
  /** Set in the step after a search has ended: the frame that it was about. */
  searched?: WorldModel;
  /** Why a role is not bound. */
  failure?: GroundingFailure;
}

/** What the encoder finds, and what has no range, can come into view without a new track. */
const isOfView = (failure?: GroundingFailure): boolean => Boolean(failure?.closest) || failure?.status === 'no_depth';

/** Whether a search of the present frame could give another result than the last one. */
function isWorthRetrying(last: SearchResult, now: WorldModel, labels: LabelStore): boolean {
  const { world: then, bearings, failure } = last;
  const { retry } = TASKS;
  const ageNs = now.frame.stampNs - then.frame.stampNs;
  if (ageNs <= 0n) return false;
  if (failure?.candidates) return failure.candidates.some((id) => !now.tracks.some((track) => track.id === id));
  if (now.assumed && ageNs > (now.noDepth ? retry.pictureOnlyNs : retry.floorOnlyNs)) return true;
  const dependsOnView = isOfView(failure) || bearings.size > 0 || now.noDepth;
  const [was, is] = [then.frame.fixedFromOptical, now.frame.fixedFromOptical];
  const hasMoved = distance(was.translation, is.translation) > retry.movedM || angleBetween(was, is) > retry.turnedRad;
  if (dependsOnView && hasMoved) return true;
  return now.tracks.some(
    ({ id, hits }) => hits >= retry.minHits && now.visible.has(id) && labels.isNewView(id, now.visible.get(id)!),
  );
}

export class RoleBinder {
  /** The executor adds the obstacle here for a task that names none. */
  tracks = new Map<Role, number>();
  isSearching = false;
  /** False while the executor decides when a name is searched for again. */
  retriesByItself = true;
  readonly #spec: TaskSpec;
  readonly #upcomingNames: string[];
  readonly #context: EngineContext;
  #lastSearch?: SearchResult;
  #justSearched?: WorldModel;
  /** Reported during a retry. A moving camera starts one after another, and would otherwise only be `thinking`. */
  #heldFailure?: GroundingFailure;

  constructor(spec: TaskSpec, upcomingNames: string[], context: EngineContext) {
    [this.#spec, this.#upcomingNames, this.#context] = [spec, upcomingNames, context];
  }

  /** Starts a search if a role is not bound. With `onlyTarget`, the other roles are no longer needed. */
  bind(world: WorldModel, onlyTarget: boolean, nowNs: bigint): Bindings {
    const { things } = this.#spec;
    const { labels, scheduler } = this.#context;
    const isNeeded = (role: Role): boolean => role === 'target' || !onlyTarget;
    const tracks = tracksOf(this.#spec, labels, world);
    for (const [role, id] of this.tracks)
      if (!things.has(role) && world.tracks.some((track) => track.id === id)) tracks.set(role, id);
    const hasChanged = [...this.tracks].some(([role, id]) => tracks.get(role) !== id && isNeeded(role));
    this.tracks = tracks;

    if (Boolean(this.#lastSearch?.world.noDepth) !== Boolean(world.noDepth)) this.#lastSearch = undefined;
    const bearings = this.#lastSearch?.bearings ?? new Map<Role, Bearing>();
    for (const role of bearings.keys()) if (tracks.has(role) || !isNeeded(role)) bearings.delete(role);
    const bindings = { tracks, bearings, hasChanged, searched: this.#justSearched };
    this.#justSearched = undefined;

    const missing = [...things].filter(([role]) => isNeeded(role) && !tracks.has(role) && !bearings.has(role));
    if (missing.length === 0) {
      if (this.#lastSearch) this.#lastSearch.failure = undefined;
      return bindings;
    }
    const [unknownRole, id] = missing.find(([, reference]) => typeof reference === 'number') ?? [];
    const unknownId = `The ${unknownRole} id:${id} is not in memory; take an id from the objects or the picture, or describe it.`;
    if (unknownRole) return { ...bindings, failure: fault('not_found', unknownId) };
    if (!this.#lastSearch?.failure || (this.retriesByItself && isWorthRetrying(this.#lastSearch, world, labels)))
      this.#startSearch(world, nowNs, false);
    return { ...bindings, failure: this.#lastSearch?.failure ?? scheduler.failure ?? this.#heldFailure ?? THINKING };
  }

  /** Looks again for things that have no range. With `keepBearings`, one that is now hidden keeps its bearing. */
  retryForRange(world: WorldModel, keepBearings: boolean, nowNs: bigint): void {
    const { labels, scheduler } = this.#context;
    if (this.#lastSearch?.bearings.size && !scheduler.busy && isWorthRetrying(this.#lastSearch, world, labels))
      this.#startSearch(world, nowNs, keepBearings);
  }

  /** The frame of the last search, if that did not find a name. */
  get notFoundIn(): WorldModel | undefined {
    return this.#lastSearch?.failure?.status === 'not_found' ? this.#lastSearch.world : undefined;
  }

  searchAgain(world: WorldModel, nowNs: bigint): void {
    this.#startSearch(world, nowNs, false);
  }

  forgetSearch(): void {
    this.#lastSearch = this.#justSearched = this.#heldFailure = undefined;
  }

  #startSearch(world: WorldModel, nowNs: bigint, keepBearings: boolean): void {
    const { scheduler } = this.#context;
    const lane = world.noDepth ? 'vlm' : laneOf(this.#context);
    if (!this.isSearching && scheduler.mayStart(nowNs, lane))
      scheduler.start(this.#search(world, keepBearings), world.frame, nowNs, lane);
  }

  *#search(world: WorldModel, keepBearings: boolean): Inquiry<void> {
    const before = this.#lastSearch;
    const isRetry = before?.failure?.status === 'not_found';
    if (before?.failure && !world.noDepth) this.#lastSearch = undefined;
    const triesAll = this.#context.options.search?.enabled ?? false;
    // A robot that looks around has not given up yet.
    if (!triesAll && isOfView(before?.failure)) this.#heldFailure = before!.failure;
    this.isSearching = true;
    try {
      const search = { ...searchIn(world, this.#context), image: yield* pixelsOf(world.frame) };
      const cache = this.#context.answers.crops;
      const result = yield* searchForRoles(
        this.#spec,
        { ...search, cache, alsoAsk: this.#upcomingNames, isRetry },
        triesAll,
      );
      this.#lastSearch = result.failure && keepBearings ? { ...before!, world: result.world } : result;
      this.#justSearched = result.world;
    } catch (error) {
      // The old bearings are out of date, so the model's failure is reported in their place.
      if (!keepBearings) this.#lastSearch = undefined;
      throw error;
    } finally {
      [this.isSearching, this.#heldFailure] = [false, undefined];
    }
  }
}
