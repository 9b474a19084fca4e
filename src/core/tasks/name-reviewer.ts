// Keeps checking the names of a task while the robot drives, in the encoder's spare time.
import { fault, type Fault, type Inquiry, type Role } from '../contracts/index.ts';
import { planarDistance, type Leg, type Vec3 } from '../geometry/index.ts';
import { beliefIn, canBeReviewed, confidenceOf, GROUNDING, isDueForReview, isRefuted } from '../grounding/index.ts';
import { openLocator, review, searchedNameOf, type Beliefs, type Candidate, type Search } from '../grounding/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Frame } from '../perception/index.ts';
import { THINKING } from '../prompts/index.ts';
import { startInBackground, type EngineContext } from './context.ts';
import { isOn, wayTo } from './in-the-way.ts';
import type { TaskSpec } from './task-spec.ts';
import { trackOf, type Things } from './thing.ts';
import { TASKS } from './thresholds.ts';

/** `label` is the task's name for it, and `name` what the locator is asked for. */
type Named = { role: Role; label: string; name: string; candidate: Candidate };

const { accept, believed, keep, hopeless, worthALook } = GROUNDING.logOdds;
const CHECKING = fault(THINKING.status, 'The robot is at its goal, and the target is being checked; wait for that.');

/** Such as a low thing behind the obstacle, which is under the camera's view once the robot has come round. */
function isSeenOnlyFromAfar(candidate: Candidate, { fixedFromOptical }: Frame): boolean {
  const { supportedFrom, points } = candidate;
  if (!canBeReviewed(candidate) || !supportedFrom) return false;
  const rangeFrom = (eye: Vec3): number => Math.min(...points.map((point) => planarDistance(point, eye)));
  const nearM = rangeFrom(fixedFromOptical.translation) / GROUNDING.views.nearerShare;
  return rangeFrom(supportedFrom) > Math.max(TASKS.farViewM, nearM);
}

export class NameReviewer {
  readonly #spec: TaskSpec;
  readonly #context: EngineContext;
  readonly #beliefs: Beliefs;
  /** Unsure candidates that the robot has gone to see, with their names, and those of them that are still unsure. */
  readonly #tried = new Map<Candidate, string>();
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

  /** A thing of the task is a candidate that the robot only goes to see better. */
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
  whyUnconfirmed(world: WorldModel, wouldTurnTo: (point: Vec3) => boolean): Fault | undefined {
    const { scheduler } = this.#context;
    const target = this.#named.find(({ role }) => role === 'target');
    if (!target || this.#confirmed === target.candidate) return undefined;
    if (scheduler.isRunning(this.#inquiry)) return CHECKING;
    if (isDueForReview(target.candidate, world)) return scheduler.backgroundFailure ?? CHECKING;
    const isFromAfar = isSeenOnlyFromAfar(target.candidate, world.frame);
    const outOfView = target.candidate.thing?.centroid;
    if (isFromAfar && wouldTurnTo(outOfView!)) return { ...CHECKING, outOfView };
    const isSupported =
      target.candidate.lastScore > worthALook && (!isFromAfar || beliefIn(target.candidate) > believed);
    // There is no later view to wait for, so a rival needs no lead.
    const isOutdone = isRefuted(target.candidate, this.#rivalsOf(target), keep, 0);
    const isSure = !this.isUnsure && !this.#refuted.has(target.candidate) && isSupported && !isOutdone;
    this.#confirmed = isSure ? target.candidate : undefined;
    if (isSure) return undefined;
    target.candidate.byViews = GROUNDING.logOdds.missed;
    this.#refuted.add(target.candidate);
    return CHECKING;
  }

  /** Gives each missing name to its likeliest candidate that the robot has not yet gone to see. False if one has none. */
  tryUnsure(things: Things, world: WorldModel): boolean {
    const { memory, labels } = this.#context;
    const trials = new Map<string, Candidate>();
    let targetAt = trackOf(things.get('target'), world)?.box.centre;
    for (const [role, { state }] of things) {
      if (state !== 'missing') continue;
      const label = this.#spec.things.get(role);
      if (typeof label !== 'string' || role === 'avoid') return false;
      const way = role === 'obstacle' ? wayTo(targetAt, world) : undefined;
      const candidate = this.#untriedFor(label, way);
      if (!candidate) return false;
      trials.set(label, candidate);
      targetAt ??= candidate.thing!.box.centre;
    }
    for (const [label, candidate] of trials) {
      candidate.id = memory.recall(candidate.thing!, candidate.seenIn);
      const confidence = confidenceOf(beliefIn(candidate));
      labels.bind(label, { id: candidate.id, confidence, foundAtNs: candidate.seenIn.frame.stampNs });
      this.#tried.set(candidate, label);
      this.#onTrial.add(candidate);
    }
    return trials.size > 0;
  }

  /** A side of the wrong thing is no side, so an obstacle that is still unsure when the robot is at it is given up. */
  refuteUnsureObstacle(): boolean {
    const obstacle = this.#named.find(({ role, candidate }) => role === 'obstacle' && this.#onTrial.has(candidate));
    if (obstacle) this.#refuted.add(obstacle.candidate);
    return obstacle !== undefined;
  }

  /** An unsure obstacle is worth a look only if it is on the `way`. */
  #untriedFor(label: string, way?: Leg): Candidate | undefined {
    const trialCount = [...this.#tried.values()].filter((other) => other === label).length;
    if (searchedNameOf(label) !== label || trialCount >= TASKS.lookAround.maxTrials) return undefined;
    return this.#beliefs
      .of(label)
      .filter((one) => canBeReviewed(one) && !this.#tried.has(one) && beliefIn(one) >= worthALook)
      .find(({ thing }) => !way || isOn(way, thing!.box));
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

  /** A name with a place has passed over the others that fit its noun. */
  #rivalsOf({ name, label }: Named): Candidate[] {
    return placeIn(label) ? [] : this.#beliefs.of(name);
  }

  #judge(named: Named): void {
    const { label, candidate } = named;
    this.#context.labels.setConfidence(label, candidate.id, confidenceOf(beliefIn(candidate)));
    if (beliefIn(candidate) >= accept) this.#onTrial.delete(candidate);
    if (isRefuted(candidate, this.#rivalsOf(named), this.#onTrial.has(candidate) ? hopeless : keep))
      this.#refuted.add(candidate);
  }

  #drop({ label, candidate }: Named): void {
    this.#context.labels.unbind((other) => other === label);
    this.#named = this.#named.filter((named) => named.candidate !== candidate);
    this.#onTrial.delete(candidate);
    candidate.id = undefined;
  }
}
