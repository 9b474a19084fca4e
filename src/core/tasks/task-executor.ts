// Runs one task: finds its things, chooses the side, and follows a path. `step` is the whole algorithm.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import { directionFromBase, distanceToPolygon, footprint, planarDistance, spanOf } from '../geometry/planar.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { guessPosition } from '../grounding/no-range.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import type { RobotState } from '../options.ts';
import { endsBesideObstacle, type Situation } from '../planning/goals.ts';
import { isAlongside, progressPast } from '../planning/progress.ts';
import { firstInTheWay } from '../planning/side-room.ts';
import { Replanner, type Route } from '../planning/replanner.ts';
import { measureSide, type PassingAxis, type Placed, type SideConstraint } from '../planning/sides.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import type { Track } from '../tracking/track.ts';
import type { EngineContext } from './context.ts';
import { Destination } from './destination.ts';
import { KindMatcher } from './kind-matcher.ts';
import { Lookout } from './lookout.ts';
import type { Outcome } from './report.ts';
import { RoleBinder, type Bindings } from './role-binder.ts';
import { RuleMatcher } from './rule-matcher.ts';
import { SideAsker } from './side-asker.ts';
import { chooseSide } from './side-rules.ts';
import { hasMoved, situationOf } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';

interface Passing {
  axis: PassingAxis;
  /** As last known. */
  obstacle?: Placed;
  /** The robot is alongside the obstacle or past it. */
  isThere?: boolean;
}

/** `foundIn` is the situation in which the things were found. */
type Choosing = Passing & { phase: 'choosing'; foundIn: Situation };
type Following = Passing & { phase: 'following'; replanner: Replanner };
type TaskState = { phase: 'grounding' } | Choosing | Following;

const TARGET_NOT_REACHED: Fault = {
  ...fault(
    'no_depth',
    'The robot is past the obstacle, but the target is not reached, since it still has no depth; move nearer to it.',
  ),
  isDeadEnd: true,
};

export class TaskExecutor {
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  readonly #binder: RoleBinder;
  readonly #asker: SideAsker;
  readonly #kinds: KindMatcher;
  readonly #rules: RuleMatcher;
  readonly #destination?: Destination;
  #lookout?: Lookout;
  #state: TaskState = { phase: 'grounding' };

  /** `upcomingNames` belong to later tasks about the same frame. */
  constructor(spec: TaskSpec, upcomingNames: string[], context: EngineContext) {
    [this.#spec, this.#context] = [spec, context];
    this.#binder = new RoleBinder(spec, upcomingNames, context);
    this.#asker = new SideAsker(spec, context);
    this.#kinds = new KindMatcher(context);
    this.#rules = new RuleMatcher(context, this.#kinds);
    this.#destination = spec.destination && new Destination(spec.destination);
  }

  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const [spec, { options }] = [this.#spec, this.#context];
    const destination = this.#destination?.poseFor(robot, options);
    if (isFault(destination)) return { result: destination };

    // Find the things.
    const bindings = this.#binder.bind(world, this.#keptObstacle(world) !== undefined, nowNs);
    if (bindings.hasChanged && !this.#isCommitted) this.#restart();
    else if (bindings.failure || bindings.hasChanged) this.#asker.forget();
    const withoutThings = this.#whileNotFound(bindings, world, nowNs);
    if (withoutThings) return { ...withoutThings, bindings };
    const now = this.#adoptObstacleInTheWay(
      situationOf({ ...robot, spec, options, world, destination }, bindings),
      bindings,
    );
    const state = this.#advanceState(now, bindings);

    // Choose the side.
    const { axis } = state;
    const depth = now.spec.end === 'target' && now.obstacle ? measureSide(now.target!, now.obstacle, axis) : undefined;
    const depthSide = depth?.isDecisive ? depth.side : undefined;
    const model = this.#asker.update({ world, bindings, axis }, depthSide, nowNs);
    const noRange = [...bindings.bearings.values()].at(-1)?.cause;
    const held = state.phase === 'following' ? state.replanner.constraint : undefined;
    const rule = now.obstacle && this.#rules.ruleFor(spec, now.obstacle.id, world, nowNs);
    const isOfKind = (track: Track, name: string): boolean | Fault => {
      const kind = this.#kinds.kindOf(track, [name], world, nowNs);
      return isFault(kind) ? kind : kind !== undefined;
    };
    const constraint = chooseSide(spec, { now, axis, model, noRange, held, rule, isOfKind });
    const evidence = { bindings, depthSide, answer: this.#asker.answer, rule: isFault(rule) ? undefined : rule };
    if (noRange) this.#binder.retryForRange(world, held !== undefined, nowNs);
    if (isFault(constraint)) return { ...evidence, result: this.#waitForSide(state, constraint, now) };
    if (noRange && (!now.obstacle || spec.end !== 'target')) return { ...evidence, result: noRange, constraint };

    // Follow a path on that side.
    const { replanner } = state.phase === 'following' ? state : this.#startFollowing(state, constraint, now);
    const result = this.#unlessShortOfTarget(replanner.advance(now, constraint), now);
    const isLooking = bindings.failure !== undefined;
    return {
      ...evidence,
      result,
      isLooking,
      constraint: now.obstacle && replanner.constraint,
      keepout: replanner.keepout,
    };
  }

  /** Fixes the destination in the world. This must not wait for a frame, since the robot may move meanwhile. */
  placeDestination(robot: RobotState): void {
    this.#destination?.poseFor(robot, this.#context.options);
  }

  /** Whether a picture without depth can give this task a side. Once the robot is on its way, the side is kept. */
  get canUsePicture(): boolean {
    const { things, sideFrom } = this.#spec;
    const hasOnlyNames = [...things.values()].every((reference) => typeof reference === 'string');
    return (
      hasOnlyNames &&
      sideFrom !== 'depth' &&
      this.#state.phase !== 'following' &&
      !('isThere' in this.#state && this.#state.isThere)
    );
  }

  /** The tracks that the task needs. Predicted positions are used to avoid a thing, never to place a goal. */
  get retention(): { inUse: Set<number>; predicted: Set<number> } {
    const { tracks } = this.#binder;
    const isGoalAtObstacle = endsBesideObstacle(this.#spec) || this.#spec.end === 'past-obstacle';
    const avoided = [...tracks].filter(([role]) => role === 'avoid' || (role === 'obstacle' && !isGoalAtObstacle));
    return { inUse: new Set(tracks.values()), predicted: new Set(avoided.map(([, id]) => id)) };
  }

  /** For a new model, or a new side.source. */
  forgetAnswers(): void {
    this.#asker.forget();
    this.#kinds.forget();
    this.#binder.forgetSearch();
  }

  /** Called when the odometry or the clock has jumped. */
  forgetPositions(): void {
    this.#restart();
    this.#binder.forgetSearch();
    this.#binder.tracks.clear();
    this.#destination?.forgetPosition();
  }

  /** The obstacle as last known, if the task can go on without its track: the robot has got there, or the grid holds it. */
  #keptObstacle({ occupied }: WorldModel): Placed | undefined {
    if (this.#state.phase === 'grounding' || !this.#state.obstacle || endsBesideObstacle(this.#spec)) return undefined;
    const { phase, obstacle, isThere } = this.#state;
    const outline = footprint(obstacle.box);
    const isInside = (point: Vec3): boolean =>
      planarDistance(point, obstacle.box.centre) < spanOf(obstacle.box) &&
      distanceToPolygon(point, outline) < obstacle.errorM;
    // A moving obstacle is lost when it stops out of view. The goal does not depend on it, unless it is just past it.
    const mayHaveStopped = obstacle.isMoving && this.#spec.end !== 'past-obstacle';
    return isThere || (phase === 'following' && (mayHaveStopped || occupied.some(isInside))) ? obstacle : undefined;
  }

  /** The robot is at the named obstacle. A new axis from there would give its side another meaning. */
  get #isCommitted(): boolean {
    const isThere = this.#state.phase === 'following' && Boolean(this.#state.isThere);
    return isThere && this.#spec.things.has('obstacle') && !endsBesideObstacle(this.#spec);
  }

  #isPast(now: Situation): boolean {
    return 'axis' in this.#state && progressPast(now, this.#state.axis) > 0;
  }

  #restart(): void {
    this.#state = { phase: 'grounding' };
    this.#asker.forget();
  }

  /** Undefined if the step goes on: the things are found, or the robot is passing the obstacle to look for the target. */
  #whileNotFound({ failure, tracks }: Bindings, world: WorldModel, nowNs: bigint): Outcome | undefined {
    const { search, robot } = this.#context.options;
    const { notFoundIn } = this.#binder;
    const canLook = search?.enabled && robot.kind === 'mobile' && world.frame.body && !world.noDepth;
    if (!failure || !canLook) this.#lookout = undefined;
    else if (notFoundIn) this.#lookout ??= new Lookout();
    const mayPass = this.#spec.end === 'target' && this.#spec.things.has('obstacle') && tracks.has('obstacle');
    const turn =
      notFoundIn && this.#lookout?.phase === 'turning' ? this.#lookout.turn(world, notFoundIn, mayPass) : undefined;
    this.#binder.retriesByItself = turn === undefined;
    if (turn === 'search') this.#binder.searchAgain(world, nowNs);
    if (turn === 'search') return { result: this.#context.scheduler.failure ?? THINKING };
    if (turn)
      return {
        result: { goal: turn, waypoints: [], clearanceM: NaN, isReached: false, isVetoed: false },
        isLooking: true,
      };
    const isPassing = this.#lookout?.phase === 'passing' && mayPass && (notFoundIn || failure === THINKING);
    return failure && !isPassing ? { result: failure } : undefined;
  }

  /** If the task names no obstacle, the first thing on the straight way to the target becomes the obstacle. */
  #adoptObstacleInTheWay(now: Situation, bindings: Bindings): Situation {
    const kept = this.#keptObstacle(now.world);
    const needsOne =
      !this.#spec.things.has('obstacle') &&
      (!(now.obstacle ?? kept) || this.#isPast({ ...now, obstacle: now.obstacle ?? kept }));
    const id = needsOne ? firstInTheWay(now, this.#rules.rules.length > 0) : undefined;
    if (id === undefined || id === kept?.id) return { ...now, obstacle: now.obstacle ?? kept };
    this.#restart();
    bindings.tracks.set('obstacle', id);
    return situationOf(now, bindings);
  }

  /** Freezes the passing axis once the things are found, and notes when the robot is past the obstacle. */
  #advanceState(now: Situation, bindings: Bindings): Choosing | Following {
    const { seenIn, box } = bindings.bearings.get('obstacle') ?? {};
    if (seenIn) {
      // An axis to a guessed position is not frozen, since a range may still come.
      const axis = directionFromBase(guessPosition(seenIn.frame, box), seenIn.frame.fixedFromBase);
      return { phase: 'choosing', axis, foundIn: now };
    }
    const state = 'axis' in this.#state ? this.#state : this.#startChoosing(now, bindings);
    const isThere = state.phase === 'following' ? isAlongside(now, state.axis) : progressPast(now, state.axis) > 0;
    return (this.#state = { ...state, obstacle: now.obstacle, isThere: state.isThere || isThere });
  }

  /** The axis and the goal come from the frame that was searched, so they do not depend on how long the model took. */
  #startChoosing(now: Situation, bindings: Bindings): Choosing {
    const { searched } = bindings;
    const then = searched && situationOf({ ...now, ...searched.frame, world: searched }, bindings);
    const foundIn = then && !hasMoved(then, now) ? then : now;
    const axis = directionFromBase(
      (foundIn.obstacle ?? foundIn.target)?.box.centre ?? foundIn.destination!.translation,
      foundIn.fixedFromBase,
    );
    return { phase: 'choosing', axis, foundIn };
  }

  /** While the side is ambiguous, a new point of view gets a new axis and a new question. */
  #waitForSide(state: TaskState, reason: Fault, { world, options }: Situation): Fault {
    if (state.phase !== 'choosing' || reason.status !== 'ambiguous') return reason;
    const [was, is] = [state.foundIn.world, world].map(({ frame }) => frame.fixedFromOptical.translation);
    if (distance(was, is) > options.robot.radius) this.#restart();
    return reason;
  }

  #startFollowing({ foundIn, ...passing }: Choosing, constraint: SideConstraint, now: Situation): Following {
    const chosenIn = hasMoved(foundIn, now) ? now : foundIn;
    const replanner = new Replanner(constraint, chosenIn, this.#spec.things.has('obstacle'), this.#context.labels);
    return (this.#state = { ...passing, phase: 'following', replanner });
  }

  /** While the target has no range the path ends before it, so that end does not count as reached. */
  #unlessShortOfTarget(progress: Route | Fault, now: Situation): Route | Fault {
    if (this.#lookout && !isFault(progress) && progress.isReached) {
      this.#lookout.endPassing();
      return THINKING;
    }
    if (isFault(progress) || !progress.isReached || now.spec.end === this.#spec.end) return progress;
    return this.#binder.isSearching ? THINKING : TARGET_NOT_REACHED;
  }
}
