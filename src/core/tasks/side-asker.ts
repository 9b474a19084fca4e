// Decides when to ask the model which side, and holds its answer.
import { asksFromBase, type Fault, type Inquiry, type PassingSide, type Role } from '../contracts/index.ts';
import { guessPosition } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { measureSide, type PassingAxis } from '../planning/index.ts';
import { askSide, mostRelevant, pixelsOf, remembered, sideOfBox, THINKING } from '../prompts/index.ts';
import type { Remembered, SideAnswer, SideClaims, SideQuery } from '../prompts/index.ts';
import { isMoving } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { placed } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';
import { allIn, bearingOf, idOf, trackOf, type Thing, type Things } from './thing.ts';

/** A fault while the model is thinking or has failed; undefined if it cannot be asked. */
export type ModelSide = SideAnswer | Fault | undefined;

/** `searched` is the frame in which the things have just been found. */
type Subject = { world: WorldModel; things: Things; axis: PassingAxis; searched?: WorldModel; depthSide?: PassingSide };

const hasMover = (things: Things, world: WorldModel): boolean =>
  [things.get('target'), things.get('obstacle')]
    .map((thing) => trackOf(thing, world))
    .some((track) => track && isMoving(track));

/** If the target has no range, the position of its box in the picture also gives a side. */
export function* sideByModel(query: SideQuery, things: Things, claims: SideClaims): Inquiry<SideAnswer> {
  const targetBox = bearingOf(things.get('target'))?.box;
  const isObstacleTracked = things.get('obstacle')?.state === 'tracked';
  const isObstacleLocated = isObstacleTracked || bearingOf(things.get('obstacle'))?.box;
  const byBox = targetBox && isObstacleLocated && sideOfBox(query, targetBox);
  if (byBox && !isObstacleTracked) return byBox;
  // The robot will drive on this side and depth cannot check it, so the box and the model must not disagree.
  const byModel = yield* askSide(query, claims);
  if (!byBox || byBox.modelSide === byModel.modelSide) return byModel;
  return byModel.modelSide ? { ...byModel, imageSide: 'unsure', modelSide: undefined } : byBox;
}

export class SideAsker {
  /** The added fields describe the frame that was asked about, so that new evidence can be recognised. */
  answer?: SideAnswer & { depthSide?: PassingSide; hadRanges: boolean; hadMover: boolean };
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  #inquiry?: Inquiry<void>;

  constructor(spec: TaskSpec, context: EngineContext) {
    this.#spec = spec;
    this.#context = context;
  }

  forget(): void {
    this.answer = undefined;
    const { scheduler } = this.#context;
    if (scheduler.isRunning(this.#inquiry)) scheduler.cancelLane('vlm');
  }

  /** The model is asked once, and again only if there is new evidence. */
  update({ world, things, axis, searched, depthSide }: Subject, nowNs: bigint): ModelSide {
    const { scheduler } = this.#context;
    const [bearing] = allIn('bearing', things);
    const { depthSide: depthSideThen = depthSide, hadRanges, modelSide, askedAtNs = 0n } = this.answer ?? {};
    const hasDepthChanged = depthSide && depthSide !== depthSideThen && world.frame.stampNs > askedAtNs;
    // A thing with no range has no track, so each new view is asked about, until there is a side and an obstacle track.
    const hasNewerView =
      bearing?.seenIn.frame.stampNs > askedAtNs && (things.get('obstacle')?.state === 'bearing' || !modelSide);
    if (hasDepthChanged || (!hadRanges && !bearing) || (hasNewerView && scheduler.failure)) this.answer = undefined;

    const readsMemory = asksFromBase(this.#context.options.model.profile);
    const hasSetOff = readsMemory && hadRanges && !this.answer?.hadMover && hasMover(things, world);
    const askIn = bearing?.seenIn ?? (hasSetOff ? world : (searched ?? world));
    if ((!this.answer || hasNewerView || hasSetOff) && this.#canAsk(askIn, things) && scheduler.mayStart(nowNs))
      this.#inquiry = scheduler.start(this.#ask({ world: askIn, things, axis }), askIn.frame, nowNs);
    return this.answer ?? scheduler.failure ?? (scheduler.busy ? THINKING : undefined);
  }

  #canAsk({ visible }: WorldModel, things: Things): boolean {
    const { sideFrom, hintReading } = this.#spec;
    const { options, labels } = this.#context;
    if (sideFrom !== 'target' && sideFrom !== 'hint') return false;
    if (hintReading && hintReading.kind !== 'thing') return false;
    const isInView = (thing?: Thing): boolean => thing?.state === 'bearing' || visible.has(idOf(thing)!);
    if (!this.#spec.things.keys().every((role) => isInView(things.get(role)))) return false;
    // Without ranges, the picture is the only source of a side.
    if (allIn('bearing', things).length > 0) return true;
    // Depth cannot read a hint, whatever side.source is.
    if (sideFrom === 'hint') return true;
    return options.side.source !== 'geometry' && allIn('tracked', things).some(({ id }) => labels.labelOf(id) !== '');
  }

  *#ask({ world, things, axis }: Subject): Inquiry<void> {
    const { things: references, hint, hintReading } = this.#spec;
    const { options, labels } = this.#context;
    const { frame } = world;
    // A track can have several labels, so the task's own name is used.
    function describe(role: Role): Remembered {
      const name = references.get(role);
      const track = trackOf(things.get(role), world);
      return typeof name === 'string' ? { name, track } : remembered(track!, labels);
    }
    const hadRanges = allIn('bearing', things).length === 0;
    const target = trackOf(things.get('target'), world);
    const obstacle = trackOf(things.get('obstacle'), world);
    const query = {
      frame,
      image: yield* pixelsOf(frame),
      profile: options.model.profile,
      obstacleCells: obstacle && world.visible.get(obstacle.id)?.pixels,
      axis,
      obstacle: describe('obstacle'),
      obstacleAt: obstacle?.box.centre ?? guessPosition(frame, bearingOf(things.get('obstacle'))?.box),
      about: references.has('target')
        ? describe('target')
        : { hint, thing: hintReading?.kind === 'thing' ? hintReading : undefined },
      memory: mostRelevant([...references.keys()].map(describe), world, labels),
    };
    const measured = target && obstacle && measureSide(placed(target, frame), placed(obstacle, frame), axis);
    this.answer = {
      ...(yield* sideByModel(query, things, this.#context.sideClaims)),
      depthSide: measured?.side,
      hadRanges,
      hadMover: hasMover(things, world),
    };
  }
}
