// Takes users' questions, and works on one at a time, beside the task.
import { fault, isFault, type Fault, type Inquiry, type SceneAnswer } from '../contracts/index.ts';
import { frameName } from '../geometry/index.ts';
import { searchedNameOf } from '../grounding/index.ts';
import { isPlural, readUtterance, type SceneQuestion } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import { InquiryFailed } from '../prompts/index.ts';
import { referenceOf, searchOf, type EngineContext } from '../tasks/index.ts';
import { answerOf, isCamera, unanswered } from './answers.ts';
import { census } from './census.ts';
import { areOne, lookUp, type Lookup, type Searcher } from './lookup.ts';
import { modelSideOf } from './model-side.ts';
import type { Moment } from './moment.ts';
import { remember } from './remember.ts';
import type { Findings } from './said.ts';
import { viewpointFor } from './side-answer.ts';
import { QUESTIONS } from './thresholds.ts';

export interface Answered {
  /** The one that the question came with. */
  id: number;
  answer: SceneAnswer;
}

interface Read {
  question: SceneQuestion;
  /** Of the thing and its anchor: each a name or a track id. */
  references: (string | number)[];
}

/** `searching` and `comparing` wait for a model. A fault is the answer, unless the things had been found by then. */
type Phase = 'waiting' | 'searching' | 'searched' | 'comparing' | 'done' | Fault;

interface Open {
  id: number;
  read: Read | Fault;
  phase: Phase;
  /** What was searched, from the phase `searched` on. */
  work?: { began: Moment; searcher: Searcher; findings: Findings };
}

const EXAMPLE = '"which side of the box is the ball on?"';
const NO_QUESTION = fault(
  'bad_task',
  `This is not a question of a known kind, and nothing was done; send a command as a task, or ask as in ${EXAMPLE}.`,
);
const TOO_MANY = fault('thinking', `${QUESTIONS.maxOpen} questions are open already; ask again when one is answered.`);
const TOO_FAR_AHEAD = fault('bad_task', `A place is predicted for at most ${QUESTIONS.maxFutureS} s; ask for less.`);

/** "Where are the chairs?" asks for all of them, "the camera" is the robot's own, and a frame is named as in a task. */
function asMeant(question: SceneQuestion): SceneQuestion {
  const { name } = question;
  if (question.kind === 'where' && isPlural(name) && searchedNameOf(name) !== name) return { kind: 'count', name };
  if (question.kind !== 'side') return question;
  if (isCamera(question.anchor)) return { ...question, anchor: undefined, viewpoint: 'camera' };
  return { ...question, viewpoint: frameName(question.viewpoint) };
}

/** The grammar words its refusals for commands. */
const asRefusedQuestion = (detail: string): string =>
  detail.replace('The instruction', 'The question').replace(/ (?:Understood:|Use plain) .*/, ` Ask as in ${EXAMPLE}.`);

function readQuestion(text: string, options: EngineOptions): Read | Fault {
  const utterance = readUtterance(text, options);
  if (isFault(utterance)) return { ...utterance, detail: asRefusedQuestion(utterance.detail) };
  if (utterance.kind !== 'question') return NO_QUESTION;
  const question = asMeant(utterance.question);
  if (question.kind === 'future' && !(question.afterS <= QUESTIONS.maxFutureS)) return TOO_FAR_AHEAD;
  const anchor = 'anchor' in question ? question.anchor : undefined;
  const names =
    anchor && !(question.kind === 'distance' && isCamera(anchor)) ? [question.name, anchor] : [question.name];
  const references = names.map((name) => referenceOf('name', name, options.model));
  return references.find(isFault) ?? { question, references: references as Read['references'] };
}

const areTwo = ([first, second]: Lookup[]): boolean =>
  second !== undefined && !first.things.some((one) => second.things.some((other) => areOne(one, other)));

const hasEnded = ({ phase }: Open): boolean => phase === 'done' || isFault(phase);

export class QuestionDesk {
  readonly #context: EngineContext;
  /** Oldest first. Only the first that has not ended is worked on. */
  #open: Open[] = [];
  #counted = new Set<number>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  get isIdle(): boolean {
    return this.#open.length === 0;
  }

  get viewpoints(): string[] {
    return this.#open.flatMap(({ read }) =>
      !isFault(read) && read.question.kind === 'side' ? read.question.viewpoint : [],
    );
  }

  add(id: number, text: string): void {
    const read = this.#open.length < QUESTIONS.maxOpen ? readQuestion(text, this.#context.options) : TOO_MANY;
    this.#open.push({ id, read, phase: isFault(read) ? read : 'waiting' });
  }

  giveUp(id: number, cause: Fault): void {
    const open = this.#open.find((one) => one.id === id);
    if (open?.phase === 'searching' || open?.phase === 'comparing') this.#context.scheduler.cancelBeside();
    if (open) open.phase = cause;
  }

  /** What was found so far no longer holds: the memory has been cleared, or the model changed. */
  restart(): void {
    this.#context.scheduler.cancelBeside();
    this.#open = this.#open.map(({ id, read }) => ({ id, read, phase: isFault(read) ? read : 'waiting' }));
  }

  /** Moves the work on, and gives the answers that are ready. `now` is a fault if there is no usable input. */
  update(now: Moment | Fault, nowNs: bigint): Answered[] {
    for (const open of this.#open) {
      if (!isFault(open.read)) this.#advance(open, open.read, now);
      if (!hasEnded(open)) break;
    }
    const ended = this.#open.filter(hasEnded);
    this.#open = this.#open.filter((open) => !hasEnded(open));
    return ended.map((open) => ({ id: open.id, answer: this.#answerTo(open, now, nowNs) }));
  }

  #advance(open: Open, read: Read, now: Moment | Fault): void {
    const { phase, work } = open;
    if (phase === 'waiting' && isFault(now)) open.phase = now;
    else if (phase === 'waiting' && !isFault(now)) this.#begin(open, read, now);
    else if (phase === 'searched')
      this.#run(open, this.#compare(open, read, isFault(now) ? undefined : now), work!.searcher.search.world);
  }

  /** No later frame may come, so with a detector the newest one that has boxes is searched. */
  #begin(open: Open, read: Read, now: Moment): void {
    const detector = read.references.some((one) => typeof one === 'string') ? this.#context.detector : undefined;
    const world = detector?.newest && detector.newest.frame !== now.world.frame ? detector.newest : now.world;
    if (detector?.fault) open.phase = detector.fault;
    else this.#run(open, this.#search(open, read, now, world), world);
  }

  #run(open: Open, inquiry: Inquiry<void>, about: WorldModel): void {
    function* untilFailure(): Inquiry<void> {
      try {
        yield* inquiry;
      } catch (error) {
        if (!(error instanceof InquiryFailed)) throw error;
        open.phase = error.fault;
      }
    }
    this.#context.scheduler.startBeside(untilFailure(), about.frame);
  }

  *#search(open: Open, { question, references }: Read, began: Moment, world: WorldModel): Inquiry<void> {
    open.phase = 'searching';
    const context = this.#context;
    const searcher = {
      search: yield* searchOf(world, context),
      context,
      task: began.task,
      counted: this.#counted,
      isCameraView: question.kind === 'side' && question.viewpoint === 'camera',
    };
    const lookups: Lookup[] = [];
    for (const reference of references) {
      const lookup = yield* (question.kind === 'count' && !question.asksIfAny ? census : lookUp)(reference, searcher);
      lookups.push(lookup);
      if (lookup.failure && !lookup.noRange) break;
    }
    open.work = { began, searcher, findings: { lookups } };
    open.phase = 'searched';
  }

  /** Keeps what was found, if that cannot disturb a task, and gets the model's own side. */
  *#compare(open: Open, { question }: Read, now?: Moment): Inquiry<void> {
    open.phase = 'comparing';
    const { began, searcher, findings } = open.work!;
    const isPair = areTwo(findings.lookups);
    // An earlier frame lacks the tracks that were made since, and would get them a second time.
    const isCurrent = searcher.search.world === began.world;
    if (now && !now.task && isCurrent && (isPair || findings.lookups.length === 1))
      findings.lookups = remember(findings.lookups, searcher);
    const { lookups } = findings;
    if (question.kind === 'count' && !question.asksIfAny && !lookups[0].doubt) this.#noteCounted(lookups[0]);
    const needsModel = this.#context.options.side.source !== 'geometry' || lookups.some(({ noRange }) => noRange);
    if (question.kind === 'side' && isPair && needsModel) {
      // The shell gives the pose of a viewpoint only from the step after the question.
      const robot = { ...began.robot, fixedFrom: (now ?? began).robot.fixedFrom };
      const viewpoint = viewpointFor(
        question,
        lookups.flatMap(({ things }) => things),
        { ...began, robot },
      );
      if (!isFault(viewpoint)) findings.modelSide = yield* modelSideOf(lookups, viewpoint, searcher);
    }
    open.phase = 'done';
  }

  #noteCounted({ things }: Lookup): void {
    const ids = this.#counted.union(new Set(things.map(({ track }) => track.id)));
    this.#counted = ids.intersection(new Set(this.#context.memory.world?.tracks.map(({ id }) => id)));
  }

  #answerTo({ read, phase, work }: Open, now: Moment | Fault, nowNs: bigint): SceneAnswer {
    const { options } = this.#context;
    if (isFault(read) || !work) return unanswered(phase as Fault, nowNs, options);
    const findings = isFault(phase) ? { ...work.findings, modelSide: phase } : work.findings;
    return answerOf(read.question, findings, { ...(isFault(now) ? work.began : now), options });
  }
}
