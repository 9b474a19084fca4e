// Decides when to ask the model which side, and holds its answer.
import type { Fault } from '../contracts/fault.ts';
import type { PassingSide, Role } from '../contracts/messages.ts';
import type { Inquiry } from '../contracts/question.ts';
import { guessPosition } from '../grounding/no-range.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { measureSide, type PassingAxis } from '../planning/sides.ts';
import { pixelsOf } from '../prompts/choice.ts';
import { mostRelevant, remembered, type Remembered } from '../prompts/memory-block.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import { askSide, sideOfBox, type SideAnswer, type SideQuery } from '../prompts/side-question.ts';
import type { Track } from '../tracking/track.ts';
import type { EngineContext } from './context.ts';
import type { Bindings } from './role-binder.ts';
import { placed } from './situation.ts';
import type { TaskSpec } from './task-spec.ts';

/** A fault while the model is thinking or has failed; undefined if it cannot be asked. */
export type ModelSide = SideAnswer | Fault | undefined;

type Subject = { world: WorldModel; bindings: Bindings; axis: PassingAxis };

export class SideAsker {
  /** `depthSide` and `hadRanges` describe the frame that was asked about, so that new evidence can be recognised. */
  answer?: SideAnswer & { depthSide?: PassingSide; hadRanges: boolean };
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  #isAsking = false;

  constructor(spec: TaskSpec, context: EngineContext) {
    [this.#spec, this.#context] = [spec, context];
  }

  forget(): void {
    this.answer = undefined;
    if (this.#isAsking) this.#context.scheduler.cancelLane('vlm');
  }

  /** The model is asked once, and again only if there is new evidence. */
  update({ world, bindings, axis }: Subject, depthSide: PassingSide | undefined, nowNs: bigint): ModelSide {
    const { scheduler } = this.#context;
    const [bearing] = bindings.bearings.values();
    const { depthSide: depthSideThen = depthSide, hadRanges, modelSide, askedAtNs = 0n } = this.answer ?? {};
    const hasDepthChanged = depthSide && depthSide !== depthSideThen && world.frame.stampNs > askedAtNs;
    // A thing with no range has no track, so each new view is asked about, until there is a side and an obstacle track.
    const hasNewerView = bearing?.seenIn.frame.stampNs > askedAtNs && (bindings.bearings.has('obstacle') || !modelSide);
    if (hasDepthChanged || (!hadRanges && !bearing) || (hasNewerView && scheduler.failure)) this.answer = undefined;

    const askIn = bearing?.seenIn ?? bindings.searched ?? world;
    if ((!this.answer || hasNewerView) && this.#canAsk(askIn, bindings) && scheduler.mayStart(nowNs))
      scheduler.start(this.#ask({ world: askIn, bindings, axis }), askIn.frame, nowNs);
    return this.answer ?? scheduler.failure ?? (scheduler.busy ? THINKING : undefined);
  }

  #canAsk({ visible }: WorldModel, { tracks, bearings }: Bindings): boolean {
    const { things, sideFrom, hintReading } = this.#spec;
    const { options, labels } = this.#context;
    if (sideFrom !== 'target' && sideFrom !== 'hint') return false;
    if (hintReading && hintReading.kind !== 'thing') return false;
    if (![...things.keys()].every((role) => bearings.has(role) || visible.has(tracks.get(role)!))) return false;
    // Without ranges, the picture is the only source of a side.
    if (bearings.size > 0) return true;
    // Depth cannot read a hint, whatever side.source is.
    if (sideFrom === 'hint') return true;
    return options.side.source !== 'geometry' && [...tracks.values()].some((id) => labels.labelOf(id) !== '');
  }

  *#ask({ world, bindings, axis }: Subject): Inquiry<void> {
    const { things, hint, hintReading } = this.#spec;
    const { options, labels } = this.#context;
    const { frame } = world;
    const trackOf = (role: Role): Track | undefined => world.tracks.find(({ id }) => id === bindings.tracks.get(role));
    // A track can have several labels, so the task's own name is used.
    function describe(role: Role): Remembered {
      const name = things.get(role);
      return typeof name === 'string' ? { name, track: trackOf(role) } : remembered(trackOf(role)!, labels);
    }
    const hadRanges = bindings.bearings.size === 0;
    const [target, obstacle] = [trackOf('target'), trackOf('obstacle')];
    this.#isAsking = true;
    try {
      const query = {
        frame,
        image: yield* pixelsOf(frame),
        profile: options.model.profile,
        obstacleCells: obstacle?.placedBy ? undefined : obstacle && world.visible.get(obstacle.id)?.cells,
        axis,
        obstacle: describe('obstacle'),
        obstacleAt: obstacle?.box.centre ?? guessPosition(frame, bindings.bearings.get('obstacle')?.box),
        about: things.has('target')
          ? describe('target')
          : { hint, thing: hintReading?.kind === 'thing' ? hintReading : undefined },
        memory: mostRelevant([...things.keys()].map(describe), world, labels),
      };
      const measured = target && obstacle && measureSide(placed(target, frame), placed(obstacle, frame), axis);
      this.answer = { ...(yield* this.#answerTo(query, bindings)), depthSide: measured?.side, hadRanges };
    } finally {
      this.#isAsking = false;
    }
  }

  /** If the target has no range, the position of its box in the picture also gives a side. */
  *#answerTo(query: SideQuery, { tracks, bearings }: Bindings): Inquiry<SideAnswer> {
    const targetBox = bearings.get('target')?.box;
    const isObstacleLocated = tracks.has('obstacle') || bearings.get('obstacle')?.box;
    const byBox = targetBox && isObstacleLocated && sideOfBox(query, targetBox);
    if (byBox && !tracks.has('obstacle')) return byBox;
    // The robot will drive on this side and depth cannot check it, so the box and the model must not disagree.
    const byModel = yield* askSide(query, this.#context.answers.sides);
    if (!byBox || byBox.modelSide === byModel.modelSide) return byModel;
    return byModel.modelSide ? { ...byModel, imageSide: 'unsure', modelSide: undefined } : byBox;
  }
}
