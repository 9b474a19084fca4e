// One task from its arrival to its end: find the things, choose the side, hold the route.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PixelBox } from '../contracts/images.ts';
import type { PassingSide, Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { pixelsOf } from '../prompts/choice.ts';

import { askSide, sideOfBox, type SideAnswer, type SideQuery } from '../prompts/side-question.ts';
import type { WorldModel } from '../tracking/tracker.ts';
import { castOf, fillRoles, unknownId, worthAnotherSearch, type Cast, type Miscast } from './role-binder.ts';
import { progressPast } from '../planning/path.ts';
import { Glance } from './glance.ts';
import type { Situation } from '../planning/goals.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import type { RobotState } from '../options.ts';
import { searchIn, usesEncoder, type EngineContext, type Outcome } from './context.ts';
import { Replanner } from '../planning/replanner.ts';
import { lineTo, measureSide, sideTowards, type Placed } from '../planning/sides.ts';
import { blockerOf, hasMoved, pinDestination, rememberedFor, situationOf, type Destination } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';
import { chooseWay, needsModel } from './side-rules.ts';

const DESTINATION_LOST = fault(
  'no_transform',
  'The odometry or the clock started again, so the destination is lost; send the task again.',
);

export class TaskExecutor {
  readonly #order: TaskSpec;
  readonly #upcoming: string[];
  readonly #with: EngineContext;
  glance: Glance;
  cast: Cast = new Map();
  /** While the target has no depth: the way past the obstacle, on the side where it shows. */
  #detour?: { mission: TaskExecutor; opinion?: SideAnswer };
  #miscast?: Miscast;
  /** A search for the things is under way, in either lane. */
  #searching = false;
  #destination?: Destination | Fault;
  /** The frame in which the things were found, until a route has been made from it. */
  #foundIn?: WorldModel;
  #line?: Vec3;
  /** Where the camera was when the line was drawn. */
  #lineEye?: Vec3;
  /** With what depth said of the same frame. */
  #opinion?: SideAnswer & { leanThen?: PassingSide };
  #pursuit?: Replanner;
  /** The obstacle as last known, and whether the robot has passed it: it may then be forgotten. */
  #obstacle?: Placed & { passed: boolean };

  constructor(order: TaskSpec, upcoming: string[], faculties: EngineContext) {
    this.#order = order;
    this.#upcoming = upcoming;
    this.#with = faculties;
    this.glance = new Glance(order, faculties);
  }

  /** Moving things that are assumed to go on moving out of view. A goal is never hung on such a guess. */
  get feared(): (number | undefined)[] {
    const { kind, destination } = this.#order;
    const anchorsGoal = kind === 'visit' || kind === 'place' || (kind === 'pass' && !destination);
    return [anchorsGoal ? undefined : this.cast.get('obstacle'), this.cast.get('avoid')];
  }

  /** The fixed frame is another one now. Only a destination in the map outlives that. */
  forgetPlaces(): void {
    this.#startOver();
    this.forgetAnswers();
    this.cast = new Map();
    const pinned = this.#destination;
    if (!pinned || isFault(pinned) || pinned.inMap) return;
    this.#destination =
      this.#order.destination!.frame === this.#with.options.frames.base ? DESTINATION_LOST : undefined;
  }

  forgetAnswers(): void {
    this.#opinion = this.#miscast = this.#detour = undefined;
    this.glance = new Glance(this.#order, this.#with);
  }

  decide(scene: WorldModel, where: RobotState, nowNs: bigint): Outcome {
    const order = this.#order;
    const { options, scheduler } = this.#with;
    if (order.destination && !this.#destination) {
      const destination = pinDestination(order.destination, where, options);
      if (isFault(destination)) return { result: destination };
      this.#destination = destination;
    }
    const destination = this.#destination;
    if (isFault(destination)) return { result: destination };
    const uncast = this.#fillCast(scene, nowNs);
    if (!uncast || !this.cast.has('obstacle')) this.#detour = undefined;
    if (this.#detour)
      return {
        ...this.#detour.mission.decide(scene, where, nowNs),
        opinion: this.#detour.opinion,
        shortOfTarget: true,
      };
    if (uncast?.status === 'no_depth' && !this.#miscast?.unplaced)
      return this.glance.decide(scene.frame, where, nowNs, uncast);
    const { candidates, closest } = this.#miscast ?? {};
    if (uncast) return { result: uncast, cast: this.cast, candidates, closest };

    const situate = (seen: WorldModel, at: RobotState): Situation =>
      situationOf(order, options, seen, at, this.cast, destination);
    const now = situate(scene, where);
    if (order.kind === 'approach') this.#watchForBlocker(now);
    if (this.#obstacle?.passed) now.obstacle ??= this.#obstacle;
    const asked = this.#foundIn && situate(this.#foundIn, { ...where, ...this.#foundIn.frame });
    const then = asked && !hasMoved(asked, now) ? asked : now;
    if (!this.#line) this.#lineEye = then.scene.frame.fixedFromOptical.translation;
    const line = (this.#line ??= lineTo((then.obstacle ?? then.target)!.box, then.fixedFromBase));
    const passable = order.kind !== 'visit' && order.kind !== 'place';
    this.#obstacle = now.obstacle && {
      ...now.obstacle,
      passed: passable && (this.#obstacle?.passed || progressPast(now, line) > 0),
    };

    const measured =
      now.obstacle && now.target && order.kind !== 'place' ? measureSide(now.target, now.obstacle, line) : undefined;
    const geometrySide = measured?.decisive ? measured.lean : undefined;
    const { leanThen = geometrySide, askedAtNs = 0n } = this.#opinion ?? {};
    if (geometrySide && geometrySide !== leanThen && scene.frame.stampNs > askedAtNs) this.#opinion = undefined;
    if (!this.#opinion && !this.#searching && this.#canAsk(scene) && scheduler.mayStart(nowNs))
      scheduler.start(this.#inquire(scene), scene.frame, nowNs);
    const opinion = this.#opinion ?? scheduler.failure ?? (scheduler.busy ? THINKING : 'unasked');

    const wanted = chooseWay(now, where, line, opinion, this.#pursuit?.way);
    const known = { cast: this.cast, geometrySide, opinion: this.#opinion };
    if (isFault(wanted)) {
      // No side has been chosen, so a new point of view gets a new line and a new question.
      const movedM = distance(this.#lineEye!, scene.frame.fixedFromOptical.translation);
      if (!this.#pursuit && wanted.status === 'ambiguous' && movedM > options.robot.radius) this.#startOver();
      return { ...known, result: wanted };
    }
    this.#pursuit ??= new Replanner(wanted, then, order.side === undefined);
    this.#foundIn = undefined;
    const result = this.#pursuit.advance(now, wanted.keepTo);
    const { direction, keepTo } = this.#pursuit.way;
    return { ...known, result, side: now.obstacle && { name: keepTo ?? sideTowards(direction, line), direction } };
  }

  /** Brings the cast up to date, and starts a search if a role is open. Returns why the task cannot go on. */
  #fillCast(scene: WorldModel, nowNs: bigint): Fault | undefined {
    const { names, scheduler } = this.#with;
    const cast = castOf(this.#order, names, scene);
    const blocker = this.#order.kind === 'approach' ? this.cast.get('obstacle') : undefined;
    if (scene.tracks.some(({ id }) => id === blocker)) cast.set('obstacle', blocker!);
    const spent = (role: Role): boolean => role !== 'target' && (this.#obstacle?.passed ?? false);
    if ([...this.cast].some(([role, id]) => cast.get(role) !== id && !spent(role))) this.#startOver();
    this.cast = cast;
    if ([...this.#order.things.keys()].every((role) => cast.has(role) || spent(role)))
      return (this.#miscast = undefined);

    const lostId = unknownId(this.#order, cast);
    if (lostId) return lostId;
    const lane = usesEncoder(this.#with) ? 'encoder' : 'vlm';
    const isDue = !this.#searching && (!this.#miscast || worthAnotherSearch(this.#miscast, names, scene));
    if (isDue && scheduler.mayStart(nowNs, lane)) {
      const again = this.#miscast?.status === 'not_found';
      this.#miscast = undefined;
      scheduler.start(this.#inquire(scene, again), scene.frame, nowNs, lane);
    }
    return this.#miscast ?? scheduler.failure ?? THINKING;
  }

  #startOver(): void {
    this.#line = this.#opinion = this.#pursuit = this.#obstacle = this.#foundIn = undefined;
  }

  /** With no obstacle named, the first thing in the straight way becomes one. */
  #watchForBlocker(now: Situation): void {
    if (now.obstacle && !this.#obstacle?.passed) return;
    const blocker = blockerOf(now);
    if (!blocker || blocker.id === this.#obstacle?.id) return;
    if (this.#pursuit) this.#startOver();
    this.cast.set('obstacle', blocker.id);
    now.obstacle = blocker;
  }

  #canAsk({ visible }: WorldModel): boolean {
    const { options, names } = this.#with;
    const askable = (id: number): boolean =>
      visible.has(id) && (this.#order.kind === 'pass' || names.labelOf(id) !== '');
    return (
      needsModel(this.#order, options) &&
      this.cast.size === this.#order.things.size &&
      [...this.cast.values()].every(askable)
    );
  }

  /** Everything that is asked about one frame. */
  *#inquire(scene: WorldModel, again = false): Inquiry<void> {
    let ask: Inquiry<void> | undefined;
    this.#searching = true;
    try {
      ask = yield* this.#search(scene, again);
    } finally {
      this.#searching = false;
    }
    if (ask) yield* ask;
  }

  /** Finds the things. Returns the side question, if one is to follow. */
  *#search(scene: WorldModel, again: boolean): Inquiry<Inquiry<void> | undefined> {
    const order = this.#order;
    const { options, names } = this.#with;
    const { frame } = scene;
    const image = yield* pixelsOf(frame);
    const miscast = yield* fillRoles(order, { ...searchIn(scene, this.#with), image }, this.#upcoming, again);
    const cast = castOf(order, names, scene);
    const { target, obstacle } = situationOf(order, options, scene, { ...frame, fixedFrom: new Map() }, cast);
    const inView = obstacle && [...cast.values()].every((id) => scene.visible.has(id));
    const line = obstacle && (this.#line ?? lineTo(obstacle.box, frame.fixedFromBase));
    const query = (): SideQuery => ({
      frame,
      image,
      format: options.model.profile.picture,
      line: line!,
      ...rememberedFor(order, cast, scene, names),
    });

    if (miscast?.unplaced && inView && order.kind !== 'place')
      this.#detour ??= yield* this.#planDetour(query(), miscast.unplaced);
    this.#miscast = miscast;
    if (miscast) return undefined;
    if (!this.#pursuit) this.#foundIn = scene;
    if (!needsModel(order, options) || cast.size < order.things.size || !inView) return undefined;
    return this.#askSide(query(), cast, target && measureSide(target, obstacle, line!).lean);
  }

  *#askSide(query: SideQuery, cast: Cast, leanThen?: PassingSide): Inquiry<void> {
    const opinion = yield* askSide(query, this.#with.sideClaims);
    // The cast may have changed while the model was thinking; the answer is then about other things.
    if ([...cast].every(([role, id]) => this.cast.get(role) === id)) this.#opinion = { ...opinion, leanThen };
  }

  /** None if the model's word and the place where it found the target give no side, or differ. */
  *#planDetour(
    query: SideQuery,
    targetBox: PixelBox,
  ): Inquiry<{ mission: TaskExecutor; opinion?: SideAnswer } | undefined> {
    const order = this.#order;
    const opinions = order.side
      ? []
      : [yield* askSide(query, this.#with.sideClaims), sideOfBox(query, targetBox)].filter((one) => one?.modelSide);
    if (!order.side && new Set(opinions.map((one) => one!.modelSide)).size !== 1) return undefined;
    const things = new Map([...order.things].filter(([role]) => role === 'obstacle'));
    const mission = new TaskExecutor(
      { ...order, kind: 'pass', things, keepTo: opinions[0]?.modelSide },
      [],
      this.#with,
    );
    mission.#line = query.line;
    return { mission, opinion: opinions[0] };
  }
}
