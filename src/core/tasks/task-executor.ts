// Runs one task: finds its things, looks round for them, chooses the side, and follows a path. `#decide` is the algorithm.
import { fault, isFault, type Fault, type PassingSide, type Role } from '../contracts/index.ts';
import { directionFromBase, distance, type Vec3 } from '../geometry/index.ts';
import { Beliefs, guessPosition } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import type { Frame } from '../perception/index.ts';
import { endsBesideObstacle, firstInTheWay, measureSide, progressPast, Replanner } from '../planning/index.ts';
import type { Route, Situation } from '../planning/index.ts';
import { THINKING } from '../prompts/index.ts';
import type { Track } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { Destination, withToleranceFor } from './destination.ts';
import type { Executor, Manoeuvre, NeededTracks } from './executor.ts';
import { Glancer } from './glance.ts';
import { KindMatcher } from './kind-matcher.ts';
import { LookRound } from './lookout.ts';
import { NameReviewer } from './name-reviewer.ts';
import type { Outcome } from './report.ts';
import { RoleBinder } from './role-binder.ts';
import { SideAsker } from './side-asker.ts';
import { chooseSide, type SideChoice } from './side-rules.ts';
import { hasLeftTheWay, hasMoved, situationOf } from './situation.ts';
import { ROLES, type TaskSpec } from './task-spec.ts';
import { advanced, isCommitted, keptObstacleOf, passingOf, startChoosing } from './task-state.ts';
import type { Choosing, Following, TaskState } from './task-state.ts';
import { allIn, bearingOf, idOf, type Things } from './thing.ts';
import { TASKS } from './thresholds.ts';

const TARGET_NOT_REACHED = fault(
  'no_depth',
  'The robot is past the obstacle, but the target is not reached, since it still has no depth; move nearer to it.',
);

/** What the phase `choosing` leaves for `following`, and for the report. */
interface Chosen {
  state: Choosing | Following;
  choice: SideChoice | Fault;
  noRange?: Fault;
  report: Pick<Outcome, 'depthSide' | 'answer' | 'rule'>;
}

export class TaskExecutor implements Executor {
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  readonly #beliefs = new Beliefs();
  readonly #binder: RoleBinder;
  readonly #reviewer: NameReviewer;
  readonly #asker: SideAsker;
  readonly #kinds: KindMatcher;
  readonly #glancer = new Glancer();
  readonly #manoeuvre?: Manoeuvre;
  readonly #destination?: Destination;
  #state: TaskState = { phase: 'grounding' };
  /** Since a thing went missing. The first is where the robot stands, and the second past the obstacle. */
  #turnsMade = 0;

  constructor(spec: TaskSpec, context: EngineContext) {
    this.#spec = spec;
    this.#context = context;
    this.#binder = new RoleBinder(spec, context, this.#beliefs);
    this.#reviewer = new NameReviewer(spec, context, this.#beliefs);
    this.#asker = new SideAsker(spec, context);
    this.#kinds = new KindMatcher(context, spec.rules);
    this.#manoeuvre = spec.manoeuvre?.(context);
    this.#destination = spec.destination && new Destination(spec.destination);
  }

  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const outcome = this.#decide(world, robot, nowNs);
    const turn = this.#canTurn(world) && this.#glancer.turnFor(outcome.result, robot.fixedFromBase, nowNs);
    return turn ? { ...outcome, result: turn, purpose: 'glance' } : outcome;
  }

  #decide(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const options = withToleranceFor(this.#spec.distanceM ?? Infinity, this.#context.options);
    const destination = this.#destination?.poseFor(robot, options);
    if (isFault(destination)) return { result: destination };

    const given = { ...robot, spec: this.#spec, options, world, destination };
    if (this.#manoeuvre?.isOnItsOwn?.(world)) return this.#perform(this.#manoeuvre, given, nowNs);

    const searched = this.#bindThings(world, nowNs);
    const looking = this.#look(world, nowNs);
    if (looking) return this.#outcomeOf(looking);
    const failure = this.#waitForThings(world, nowNs);
    if (failure) return this.#outcomeOf(failure);

    if (this.#manoeuvre) return this.#perform(this.#manoeuvre, given, nowNs);
    const now = this.#situate(given);
    const { state, choice, noRange, report } = this.#choose(now, searched, nowNs);
    if (isFault(choice)) return { ...this.#outcomeOf(this.#waitForSide(state, choice, now)), ...report };
    const unreachable = this.#whyNoGoal(now, noRange);
    if (unreachable) return { ...this.#outcomeOf(unreachable), ...report, ...choice };

    return { ...this.#follow(state, choice, now), ...report };
  }

  placeDestination(robot: RobotState): void {
    this.#destination?.poseFor(robot, this.#context.options);
  }

  /** Once the robot is on its way, the side is kept. */
  get canUsePicture(): boolean {
    const { things, sideFrom } = this.#spec;
    const passing = passingOf(this.#state);
    if (sideFrom === 'depth' || passing?.phase === 'following' || passing?.isThere) return false;
    return things.values().every((reference) => typeof reference === 'string');
  }

  get retention(): NeededTracks {
    const followedId = this.#manoeuvre?.followedId;
    if (followedId !== undefined) return { inUse: new Set([followedId]), predicted: new Set([followedId]) };
    const idsOf = (roles: readonly Role[]): Set<number> =>
      new Set(roles.flatMap((role) => idOf(this.#binder.things.get(role)) ?? []));
    const isGoalAtObstacle = endsBesideObstacle(this.#spec) || this.#spec.end === 'past-obstacle';
    return { inUse: idsOf(ROLES), predicted: idsOf(isGoalAtObstacle ? ['avoid'] : ['avoid', 'obstacle']) };
  }

  forgetAnswers(): void {
    this.#asker.forget();
    this.#kinds.forget();
    this.#binder.forgetSearches();
  }

  forgetPositions(): void {
    this.#stopLooking();
    this.#turnsMade = 0;
    this.#restart();
    this.#binder.forgetAll();
    this.#destination?.forgetPosition();
    this.#manoeuvre?.forgetPositions?.();
  }

  #outcomeOf(result: Outcome['result']): Outcome {
    const { things, failure } = this.#binder;
    const purpose = failure || this.#reviewer.isUnsure ? 'look' : 'task';
    return { result, things, failure, beliefs: this.#beliefs, purpose };
  }

  #perform(manoeuvre: Manoeuvre, given: Situation, nowNs: bigint): Outcome {
    const motion = manoeuvre.step(situationOf(given, this.#binder.things), nowNs);
    return { ...this.#outcomeOf(motion.result), ...motion };
  }

  #canTurn({ frame, observation }: WorldModel): boolean {
    return this.#context.options.robot.kind === 'mobile' && Boolean(frame.body) && !observation.fault;
  }

  #restart(): void {
    const grounding = { phase: 'grounding' } as const;
    this.#state = this.#state.phase === 'looking' ? { ...this.#state, before: grounding } : grounding;
    this.#asker.forget();
  }

  /** In the step after a search has ended, returns the frame that it was about. */
  #bindThings(world: WorldModel, nowNs: bigint): WorldModel | undefined {
    const isWrongObstacle = isCommitted(this.#state, this.#spec) && this.#reviewer.refuteUnsureObstacle();
    if (this.#reviewer.dropRefuted() && (isWrongObstacle || !isCommitted(this.#state, this.#spec))) this.#restart();
    const onlyTarget = keptObstacleOf(this.#state, this.#spec, world) !== undefined;
    const { hasChanged, searched } = this.#binder.bind(world, onlyTarget);
    if (hasChanged && !isCommitted(this.#state, this.#spec)) this.#restart();
    if (hasChanged || this.#binder.failure) this.#asker.forget();
    const isPast = isCommitted(this.#state, this.#spec);
    this.#reviewer.update(this.#binder.things, isPast ? ['target'] : ROLES, world, nowNs);
    return searched;
  }

  /** While the robot turns to look for a thing: the pose to turn to, or the wait for the search there. */
  #look(world: WorldModel, nowNs: bigint): Route | Fault | undefined {
    const { frame } = world;
    const { options, scheduler } = this.#context;
    const canLook = (options.search.enabled || this.#spec.mayLookAround) && this.#canTurn(world);
    if (!canLook || !this.#binder.failure) {
      this.#turnsMade = 0;
      return this.#stopLooking();
    }
    const notFoundIn = this.#binder.notFoundIn;
    if (!notFoundIn) return undefined;
    if (this.#turnsMade === 0) this.#startLooking(frame);
    const state = this.#state;
    if (state.phase !== 'looking') return undefined;

    const next = state.round.next(notFoundIn.frame, frame);
    if (next === 'done') {
      this.#stopLooking();
      return options.search.enabled && this.#reviewer.tryUnsure(this.#binder.things, world) ? THINKING : undefined;
    }
    if (next !== 'search') return next;
    this.#binder.search(world, nowNs);
    return scheduler.failure ?? THINKING;
  }

  #startLooking(frame: Frame): void {
    if (this.#state.phase === 'looking') return;
    this.#state = { phase: 'looking', round: new LookRound(frame), before: this.#state };
    this.#turnsMade++;
  }

  #stopLooking(): undefined {
    if (this.#state.phase === 'looking') this.#state = this.#state.before;
  }

  /** Undefined if the step goes on: the things are found, or the robot passes the obstacle to look for the target. */
  #waitForThings(world: WorldModel, nowNs: bigint): Fault | undefined {
    this.#binder.searchIfDue(world, nowNs);
    const { things, failure, notFoundIn } = this.#binder;
    const isBetweenTurns = this.#turnsMade === 1 && this.#state.phase !== 'looking';
    const hasObstacle = this.#spec.things.has('obstacle') && things.get('obstacle')?.state === 'tracked';
    const mayPass = isBetweenTurns && hasObstacle && this.#spec.end === 'target';
    return mayPass && (notFoundIn || failure === THINKING) ? undefined : failure;
  }

  /** If the task names no obstacle, the first thing on the straight way to the target becomes the obstacle. */
  #situate(given: Situation): Situation {
    const found = situationOf(given, this.#binder.things);
    const kept = keptObstacleOf(this.#state, this.#spec, given.world);
    const now = { ...found, obstacle: found.obstacle ?? kept };
    const axis = passingOf(this.#state)?.axis;
    const isPast = axis !== undefined && progressPast(now, axis) > 0;
    if (this.#spec.things.has('obstacle')) return now;
    const hasLeft = hasLeftTheWay(now, this.#kinds.rules, found.obstacle === undefined);
    if (now.obstacle && !isPast && !hasLeft) return now;
    const id = firstInTheWay(found, this.#kinds.rules);
    if (hasLeft && id === undefined) {
      this.#restart();
      return situationOf(found, this.#binder.setObstacle(undefined));
    }
    if (id === undefined || id === kept?.id) return now;
    this.#restart();
    return situationOf(found, this.#binder.setObstacle(id));
  }

  /** Freezes the passing axis once the things are found, unless the obstacle's position is only a guess. */
  #passingFor(now: Situation, things: Things, searched?: WorldModel): Choosing | Following {
    const { seenIn, box } = bearingOf(things.get('obstacle')) ?? {};
    if (!seenIn) return (this.#state = advanced(passingOf(this.#state) ?? startChoosing(now, things, searched), now));
    const axis = directionFromBase(guessPosition(seenIn.frame, box), seenIn.frame.fixedFromBase);
    return { phase: 'choosing', axis, foundIn: now };
  }

  #choose(now: Situation, searched: WorldModel | undefined, nowNs: bigint): Chosen {
    const spec = this.#spec;
    const { world, target, obstacle } = now;
    const { things } = this.#binder;
    const state = this.#passingFor(now, things, searched);
    const { axis } = state;
    const depth = target && obstacle && spec.end === 'target' ? measureSide(target, obstacle, axis) : undefined;
    const depthSide = depth?.isDecisive ? depth.side : undefined;
    const model = this.#asker.update({ world, things, axis, searched, depthSide }, nowNs);
    this.#doubtNamesIfSidesDiffer(depthSide);
    const noRange = allIn('bearing', things).at(-1)?.cause;
    const rule = obstacle && this.#kinds.ruleFor(spec, obstacle.id, world, nowNs);
    const isOfKind = (track: Track, name: string): boolean | Fault => this.#kinds.isOfKind(track, name, world, nowNs);
    const held =
      state.phase === 'following' ? { constraint: state.replanner.constraint, reason: state.reason } : undefined;
    const choice = chooseSide({ spec, now, axis, depth, model, noRange, rule, isOfKind }, held);
    this.#binder.searchForRange(world, held !== undefined, nowNs);
    const report = { depthSide, answer: this.#asker.answer, rule: isFault(rule) ? undefined : rule };
    return { state, choice, noRange, report };
  }

  /** If the model and depth are both sure of the side, and differ, they may not mean the same things. */
  #doubtNamesIfSidesDiffer(depthSide?: PassingSide): void {
    const { answer } = this.#asker;
    const differs = depthSide && answer?.modelSide && !answer.isForecast && answer.modelSide !== depthSide;
    if (differs && answer.confidence >= TASKS.minConfidence) this.#reviewer.doubt();
  }

  /** While the side is ambiguous, a new point of view gets a new axis and a new question. */
  #waitForSide(state: TaskState, reason: Fault, { world, options }: Situation): Fault {
    if (state.phase !== 'choosing' || reason.status !== 'ambiguous') return reason;
    const [was, is] = [state.foundIn.world, world].map(({ frame }) => frame.fixedFromOptical.translation);
    if (distance(was, is) > options.robot.radius) this.#restart();
    return reason;
  }

  /** Only a target may lack a range, since the robot can pass the obstacle and look again. */
  #whyNoGoal({ obstacle }: Situation, noRange?: Fault): Fault | undefined {
    return obstacle && this.#spec.end === 'target' ? undefined : noRange;
  }

  #follow(state: Choosing | Following, choice: SideChoice, now: Situation): Outcome {
    const following = state.phase === 'following' ? state : this.#startFollowing(state, choice, now);
    const { replanner } = following;
    const sideBefore = replanner.constraint.side;
    const route = replanner.advance(now, choice.constraint);
    const { constraint, keepout } = replanner;
    const isAsChosen = constraint.side === choice.constraint.side;
    const ownReason = constraint.side === sideBefore ? following.reason : 'room';
    const reason = isAsChosen ? choice.reason : ownReason;
    this.#state = { ...following, reason };
    const hasArrived = !isFault(route) && route.isReached;
    const outcome = this.#outcomeOf(hasArrived ? this.#onArrival(route, now) : route);
    return now.obstacle ? { ...outcome, constraint, reason, keepout } : outcome;
  }

  #startFollowing({ foundIn, ...passing }: Choosing, { constraint }: SideChoice, now: Situation): Following {
    const chosenIn = hasMoved(foundIn, now) ? now : foundIn;
    const replanner = new Replanner(constraint, chosenIn, this.#spec.things.has('obstacle'), this.#context.labels);
    return { ...passing, phase: 'following', replanner };
  }

  /** While the target has no position the path ends past the obstacle, and that end does not count as reached. */
  #onArrival(route: Route, now: Situation): Route | Fault {
    const wouldTurnTo = (point: Vec3): boolean =>
      this.#canTurn(now.world) && this.#glancer.wouldTurnTo(point, now.fixedFromBase);
    if (this.#spec.end !== 'target' || now.target)
      return this.#reviewer.whyUnconfirmed(now.world, wouldTurnTo) ?? route;
    if (!this.#binder.failure) return this.#binder.isSearching ? THINKING : { ...TARGET_NOT_REACHED, isDeadEnd: true };
    this.#startLooking(now.world.frame);
    return THINKING;
  }
}
