// One task from its arrival to its end: find the things, choose the side, hold the route.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide, Role, Side } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { distance, type Vec3 } from '../geometry/rigid.ts';
import { pixelsOf } from '../language/choice.ts';
import type { Names } from '../language/names.ts';
import { askSide, type Opinion } from '../language/side-question.ts';
import type { Memory, Scene } from '../scene/memory.ts';
import { castOf, fillRoles, unknownId, worthAnotherSearch, type Cast, type Miscast } from './casting.ts';
import { progressPast } from './course.ts';
import type { Situation } from './goals.ts';
import type { Inquirer } from './inquirer.ts';
import type { DecisionOptions, Whereabouts } from './options.ts';
import { Pursuit, type Progress } from './pursuit.ts';
import { lineTo, measureSide, sideTowards, type Placed } from './sides.ts';
import { blockerOf, hasMoved, pinDestination, rememberedFor, situationOf, type Destination } from './situation.ts';
import type { Order } from './task.ts';
import { chooseWay, needsModel } from './ways.ts';

/** What outlives a task. */
export interface Faculties {
  options: DecisionOptions;
  memory: Memory;
  names: Names;
  inquirer: Inquirer;
}

/** A decision, still in the fixed frame. */
export interface Outcome {
  result: Progress | Fault;
  cast?: Cast;
  candidates?: number[];
  side?: { name: Side; direction: Vec3 };
  geometrySide?: PassingSide;
  opinion?: Opinion;
}

const THINKING = fault('thinking', 'The model is looking at the picture; wait for its answer.');

const DESTINATION_LOST = fault(
  'no_transform',
  'The odometry or the clock started again, so the destination is lost; send the task again.',
);

export class Mission {
  readonly #order: Order;
  readonly #upcoming: string[];
  readonly #with: Faculties;
  cast: Cast = new Map();
  #miscast?: Miscast;
  #destination?: Destination | Fault;
  /** The frame in which the things were found, until a route has been made from it. */
  #foundIn?: Scene;
  #line?: Vec3;
  /** Where the camera was when the line was drawn. */
  #lineEye?: Vec3;
  /** With what depth said of the same frame. */
  #opinion?: Opinion & { leanThen?: PassingSide };
  #pursuit?: Pursuit;
  /** The obstacle as last known, and whether the robot has passed it: it may then be forgotten. */
  #obstacle?: Placed & { passed: boolean };

  constructor(order: Order, upcoming: string[], faculties: Faculties) {
    this.#order = order;
    this.#upcoming = upcoming;
    this.#with = faculties;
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
    [this.cast, this.#miscast] = [new Map(), undefined];
    const pinned = this.#destination;
    if (!pinned || isFault(pinned) || pinned.inMap) return;
    this.#destination =
      this.#order.destination!.frame === this.#with.options.frames.base ? DESTINATION_LOST : undefined;
  }

  forgetAnswers(): void {
    [this.#opinion, this.#miscast] = [undefined, undefined];
  }

  decide(scene: Scene, where: Whereabouts, nowNs: bigint): Outcome {
    const order = this.#order;
    const { options, inquirer } = this.#with;
    if (order.destination && !this.#destination) {
      const destination = pinDestination(order.destination, where, options);
      if (isFault(destination)) return { result: destination };
      this.#destination = destination;
    }
    const destination = this.#destination;
    if (isFault(destination)) return { result: destination };
    const uncast = this.#fillCast(scene, nowNs);
    if (uncast) return { result: uncast, cast: this.cast, candidates: this.#miscast?.candidates };

    const situate = (seen: Scene, at: Whereabouts): Situation =>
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
    if (geometrySide && geometrySide !== (this.#opinion?.leanThen ?? geometrySide)) this.#opinion = undefined;
    if (!this.#opinion && this.#canAsk(scene) && inquirer.mayStart(nowNs))
      inquirer.start(this.#inquire(scene), scene.frame.stampNs, nowNs);
    const opinion = this.#opinion ?? inquirer.failure ?? (inquirer.busy ? THINKING : 'unasked');

    const wanted = chooseWay(now, where, line, opinion, this.#pursuit?.way);
    const known = { cast: this.cast, geometrySide, opinion: this.#opinion };
    if (isFault(wanted)) {
      // No side has been chosen, so a new point of view gets a new line and a new question.
      const movedM = distance(this.#lineEye!, scene.frame.fixedFromOptical.translation);
      if (!this.#pursuit && wanted.status === 'ambiguous' && movedM > options.robot.radius) this.#startOver();
      return { ...known, result: wanted };
    }
    this.#pursuit ??= new Pursuit(wanted, then, order.side === undefined);
    this.#foundIn = undefined;
    const result = this.#pursuit.advance(now, wanted.keepTo);
    const { direction, keepTo } = this.#pursuit.way;
    return { ...known, result, side: now.obstacle && { name: keepTo ?? sideTowards(direction, line), direction } };
  }

  /** Brings the cast up to date, and starts a search if a role is open. Returns why the task cannot go on. */
  #fillCast(scene: Scene, nowNs: bigint): Fault | undefined {
    const { names, inquirer } = this.#with;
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
    if ((!this.#miscast || worthAnotherSearch(this.#miscast, names, scene)) && inquirer.mayStart(nowNs)) {
      this.#miscast = undefined;
      inquirer.start(this.#inquire(scene), scene.frame.stampNs, nowNs);
    }
    return this.#miscast ?? inquirer.failure ?? THINKING;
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

  #canAsk({ visible }: Scene): boolean {
    const { options, names } = this.#with;
    const askable = (id: number): boolean =>
      visible.has(id) && (this.#order.kind === 'pass' || names.labelOf(id) !== '');
    return (
      needsModel(this.#order, options) &&
      this.cast.size === this.#order.things.size &&
      [...this.cast.values()].every(askable)
    );
  }

  /** Everything that the model is asked about one frame. */
  *#inquire(scene: Scene): Inquiry<void> {
    const order = this.#order;
    const { options, names, memory } = this.#with;
    const { frame } = scene;
    const image = yield* pixelsOf(frame);

    this.#miscast = yield* fillRoles(order, { scene, image, upcoming: this.#upcoming }, names, memory);
    if (this.#miscast) return;
    if (!this.#pursuit) this.#foundIn = scene;
    const cast = castOf(order, names, scene);
    if (
      !needsModel(order, options) ||
      cast.size < order.things.size ||
      ![...cast.values()].every((id) => scene.visible.has(id))
    )
      return;

    const { target, obstacle } = situationOf(order, options, scene, { ...frame, fixedFrom: new Map() }, cast);
    const line = this.#line ?? lineTo(obstacle!.box, frame.fixedFromBase);
    const opinion = yield* askSide({ frame, image, line, ...rememberedFor(order, cast, scene, names) });
    // The cast may have changed while the model was thinking; the answer is then about other things.
    const stillCast = [...cast].every(([role, id]) => this.cast.get(role) === id);
    if (stillCast) this.#opinion = { ...opinion, leanThen: target && measureSide(target, obstacle!, line).lean };
  }
}
