// Finds the standing rule that applies to the obstacle.
import { isFault, type Fault } from '../contracts/index.ts';
import { readRules, type StandingRule } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { EngineContext } from './context.ts';
import type { KindMatcher } from './kind-matcher.ts';
import type { TaskSpec } from './task-spec.ts';

export class RuleMatcher {
  readonly #context: EngineContext;
  readonly #kinds: KindMatcher;
  #read = { text: '', rules: [] as StandingRule[] };

  constructor(context: EngineContext, kinds: KindMatcher) {
    this.#context = context;
    this.#kinds = kinds;
  }

  get rules(): StandingRule[] {
    const text = this.#context.options.side.rules;
    if (text !== this.#read.text) {
      const rules = readRules(text);
      this.#read = { text, rules: isFault(rules) ? [] : rules };
    }
    return this.#read.rules;
  }

  /** A fault while the thing is being compared. A thing of no named kind gets the rule for everything. */
  ruleFor({ sideFrom }: TaskSpec, id: number, world: WorldModel, nowNs: bigint): StandingRule | Fault | undefined {
    const { rules } = this;
    // A side that only follows from where the target is gives way to a strict rule, and to no other.
    const applies = ({ isStrict }: StandingRule): boolean =>
      sideFrom === 'depth' || (sideFrom === 'target' && isStrict);
    if (!rules.some(applies)) return undefined;
    const names = rules.flatMap(({ name }) => name ?? []);
    const track = world.tracks.find((one) => one.id === id);
    const kind = track && this.#kinds.kindOf(track, names, world, nowNs);
    if (isFault(kind)) return kind;
    const rule = rules.find(({ name }) => name === kind);
    return rule && applies(rule) ? rule : undefined;
  }
}
