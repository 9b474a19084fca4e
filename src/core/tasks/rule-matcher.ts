// Finds the standing rule that applies to the obstacle.
import { isFault, type Fault } from '../contracts/fault.ts';
import type { Inquiry } from '../contracts/question.ts';
import { isInPicture, isOfKind } from '../grounding/classify.ts';
import { readRules, type StandingRule } from '../language/rules.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { pixelsOf } from '../prompts/choice.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import type { Track } from '../tracking/track.ts';
import { laneOf, searchIn, type EngineContext } from './context.ts';

/** Enough for every thing that a robot passes before they expire. */
const MAX_MATCHES = 64;

export class RuleMatcher {
  readonly #context: EngineContext;
  #read = { text: '', rules: [] as StandingRule[] };
  /** By track id; undefined if no rule fits. */
  readonly #matches = new Map<number, StandingRule | undefined>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  get rules(): StandingRule[] {
    const text = this.#context.options.side.rules ?? '';
    if (text !== this.#read.text) {
      const rules = readRules(text);
      this.#read = { text, rules: isFault(rules) ? [] : rules };
      this.#matches.clear();
    }
    return this.#read.rules;
  }

  /** A fault while the thing is being compared. One that is out of view can only get the rule for everything. */
  ruleFor(id: number, world: WorldModel, nowNs: bigint): StandingRule | Fault | undefined {
    const { rules } = this;
    if (this.#matches.has(id)) return this.#matches.get(id);
    const track = rules.some(({ name }) => name) ? world.tracks.find((one) => one.id === id) : undefined;
    if (!track || !isInPicture(track, world)) return rules.find(({ name }) => !name);
    const { scheduler } = this.#context;
    if (!scheduler.busy && scheduler.mayStart(nowNs))
      scheduler.start(this.#match(track, rules, world), world.frame, nowNs, laneOf(this.#context));
    return scheduler.failure ?? THINKING;
  }

  *#match(track: Track, rules: StandingRule[], world: WorldModel): Inquiry<void> {
    const search = { ...searchIn(world, this.#context), image: yield* pixelsOf(world.frame) };
    let match: StandingRule | undefined;
    for (const rule of rules) if (!match && (!rule.name || (yield* isOfKind(track, rule.name, search)))) match = rule;
    if (this.#matches.size >= MAX_MATCHES) this.#matches.clear();
    this.#matches.set(track.id, match);
  }
}
