// Keeps checking the names of a task while the robot drives, in the encoder's spare time.
import { fault, type Fault, type Inquiry, type Role } from '../contracts/index.ts';
import { beliefIn, canBeReviewed, confidenceOf, GROUNDING, isDueForReview, isRefuted } from '../grounding/index.ts';
import { openLocator, review, searchedNameOf, type Beliefs, type Candidate, type Search } from '../grounding/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { THINKING } from '../prompts/index.ts';
import { startInBackground, type EngineContext } from './context.ts';
import type { TaskSpec } from './task-spec.ts';
import { trackOf, type Things } from './thing.ts';
import { TASKS } from './thresholds.ts';

/** `label` is the task's name for it, and `name` what the locator is asked for. */
type Named = { role: Role; label: string; name: string; candidate: Candidate };

const { accept, keep, hopeless, worthALook } = GROUNDING.logOdds;
const CHECKING = fault(THINKING.status, 'The robot is at its goal, and the target is being checked; wait for that.');

export class NameReviewer {
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  readonly #beliefs: Beliefs;
  /** Unsure candidates that the robot has gone to see, and those of them that are still unsure. */
  readonly #tried = new Set<Candidate>();
  readonly #onTrial = new Set<Candidate>();
  readonly #refuted = new Set<Candidate>();
  readonly #doubted = new Set<Candidate>();
  #named: Named[] = [];
  #inquiry?: Inquiry<void>;
  #hasDoubted = false;
  #confirmed?: Candidate;

  constructor(spec: TaskSpec, context: EngineContext, beliefs: Beliefs) {
    this.#spec = spec;
    this.#context = context;
    this.#beliefs = beliefs;
  }

  /** The target is a candidate that the robot only goes to see better. */
  get isUnsure(): boolean {
    return this.#named.some(({ candidate }) => this.#onTrial.has(candidate));
  }

  /** Takes each name that the views have refuted from its track, and says whether there was one. */
  dropRefuted(): boolean {
    const refuted = this.#named.filter(({ candidate }) => this.#refuted.delete(candidate));
    for (const named of refuted) this.#drop(named);
    return refuted.length > 0;
  }

  /** `roles` are those whose names still matter. */
  update(things: Things, roles: readonly Role[], world: WorldModel, nowNs: bigint): void {
    this.#named = roles.flatMap((role) => this.#namedFor(role, things, world));
    const due = this.#named.filter(({ candidate }) => this.#isDue(candidate, world));
    if (due.length > 0)
      this.#inquiry =
        startInBackground((search) => this.#review(due, search), world, this.#context, nowNs) ?? this.#inquiry;
  }

  /** Asks for another look at each name, with the VLM's opinion. Once is enough. */
  doubt(): void {
    if (this.#hasDoubted) return;
    for (const { candidate } of this.#named) if (canBeReviewed(candidate)) this.#doubted.add(candidate);
    this.#hasDoubted = true;
  }

  /** Why a robot at its goal may not say `reached` yet. */
  whyUnconfirmed(world: WorldModel): Fault | undefined {
    const { scheduler } = this.#context;
    const target = this.#named.find(({ role }) => role === 'target');
    if (!target || this.#confirmed === target.candidate) return undefined;
    if (scheduler.isRunning(this.#inquiry)) return CHECKING;
    if (isDueForReview(target.candidate, world)) return scheduler.backgroundFailure ?? CHECKING;
    const isSure = !this.isUnsure && !this.#refuted.has(target.candidate) && target.candidate.lastScore > worthALook;
    this.#confirmed = isSure ? target.candidate : undefined;
    if (isSure) return undefined;
    target.candidate.byViews = GROUNDING.logOdds.missed;
    this.#refuted.add(target.candidate);
    return CHECKING;
  }

  /** Gives the target's name to the likeliest candidate that the robot has not yet gone to see. False if there is none. */
  tryUnsure(things: Things): boolean {
    const { memory, labels } = this.#context;
    const label = this.#spec.things.get('target');
    const isOnlyMissing = things.entries().every(([role, { state }]) => (state === 'missing') === (role === 'target'));
    if (typeof label !== 'string' || searchedNameOf(label) !== label || !isOnlyMissing) return false;
    const candidate = this.#beliefs.of(label).find((one) => canBeReviewed(one) && !this.#tried.has(one));
    if (!candidate || beliefIn(candidate) < worthALook || this.#tried.size >= TASKS.lookAround.maxTrials) return false;
    candidate.id = memory.recall(candidate.thing!, candidate.seenIn);
    labels.bind(label, {
      id: candidate.id,
      confidence: confidenceOf(beliefIn(candidate)),
      foundAtNs: candidate.seenIn.frame.stampNs,
    });
    this.#tried.add(candidate);
    this.#onTrial.add(candidate);
    return true;
  }

  #namedFor(role: Role, things: Things, world: WorldModel): Named[] {
    const label = this.#spec.things.get(role);
    const track = trackOf(things.get(role), world);
    const known = typeof label === 'string' && this.#context.labels.lastLabelOf(label);
    if (!known || !track) return [];
    const name = searchedNameOf(label);
    const candidate = this.#beliefs.onTrack(name, track, known.confidence, world);
    // Such as a candidate that an earlier task only went to see.
    if (!candidate.lookedFrom && beliefIn(candidate) < accept) this.#refuted.add(candidate);
    return [{ role, label, name, candidate }];
  }

  #isDue(candidate: Candidate, world: WorldModel): boolean {
    const isNewer = world.frame.stampNs > candidate.seenIn.frame.stampNs;
    return (
      isDueForReview(candidate, world) || (this.#doubted.has(candidate) && isNewer && world.visible.has(candidate.id!))
    );
  }

  *#review(due: Named[], search: Search): Inquiry<void> {
    const { memory, views } = this.#context;
    const locate = openLocator(
      due.map(({ name }) => name),
      search,
      views,
    );
    for (const named of due) {
      const { name, candidate } = named;
      if (candidate.id === undefined) continue;
      const isDoubted = this.#doubted.delete(candidate);
      try {
        yield* review({ name, candidate, isDoubted }, locate, search, { beliefs: this.#beliefs, memory });
      } finally {
        // What the encoder has said counts, even if the VLM then fails or is busy.
        this.#judge(named);
      }
    }
  }

  #judge({ name, label, candidate }: Named): void {
    this.#context.labels.setConfidence(label, candidate.id, confidenceOf(beliefIn(candidate)));
    if (beliefIn(candidate) >= accept) this.#onTrial.delete(candidate);
    // A name with a place has passed over the others that fit its noun.
    const rivals = placeIn(label) ? [] : this.#beliefs.of(name);
    if (isRefuted(candidate, rivals, this.#onTrial.has(candidate) ? hopeless : keep)) this.#refuted.add(candidate);
  }

  #drop({ label, candidate }: Named): void {
    this.#context.labels.unbind((other) => other === label);
    this.#named = this.#named.filter((named) => named.candidate !== candidate);
    this.#onTrial.delete(candidate);
    candidate.id = undefined;
  }
}
