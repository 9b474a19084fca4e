// Finds out which of some named kinds a track is, and so which standing rule applies to it.
import { isFault, type Fault, type Inquiry } from '../contracts/index.ts';
import { isInPicture, isOfKind, type Search } from '../grounding/index.ts';
import { readRules, type StandingRule } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { THINKING } from '../prompts/index.ts';
import type { Track } from '../tracking/index.ts';
import { startSearch, type EngineContext } from './context.ts';
import type { TaskSpec } from './task-spec.ts';

/** Enough for every thing that a robot passes before they expire. */
const MAX_MATCHES = 64;

const keyOf = ({ id }: Track, names: string[]): string => JSON.stringify([id, names]);

export class KindMatcher {
  readonly #context: EngineContext;
  readonly #ofTask: StandingRule[];
  /** Undefined if no name fits. */
  readonly #matches = new Map<string, string | undefined>();
  #read = { text: '', rules: [] as StandingRule[] };

  constructor(context: EngineContext, ofTask: StandingRule[]) {
    this.#context = context;
    this.#ofTask = ofTask;
  }

  get rules(): StandingRule[] {
    const text = this.#context.options.side.rules;
    if (text !== this.#read.text) {
      const rules = readRules(text);
      this.#read = { text, rules: isFault(rules) ? [] : rules };
    }
    return [...this.#ofTask, ...this.#read.rules];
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
    const kind = track && this.#kindOf(track, names, world, nowNs);
    if (isFault(kind)) return kind;
    const rule = rules.find(({ name }) => name === kind);
    return rule && applies(rule) ? rule : undefined;
  }

  isOfKind(track: Track, name: string, world: WorldModel, nowNs: bigint): boolean | Fault {
    const kind = this.#kindOf(track, [name], world, nowNs);
    return isFault(kind) ? kind : kind !== undefined;
  }

  forget(): void {
    this.#matches.clear();
  }

  /** The first name that fits; a fault while the thing is being compared. Out of view, only its label can fit. */
  #kindOf(track: Track, names: string[], world: WorldModel, nowNs: bigint): string | Fault | undefined {
    const { scheduler, labels } = this.#context;
    const key = keyOf(track, names);
    if (names.length === 0 || this.#matches.has(key)) return this.#matches.get(key);
    if (!isInPicture(track, world)) return names.find((name) => labels.labelOf(track.id) === name);
    if (!scheduler.busy && scheduler.mayStart(nowNs))
      startSearch((search) => this.#match(track, names, search), world, this.#context, nowNs);
    return scheduler.failure ?? THINKING;
  }

  *#match(track: Track, names: string[], search: Search): Inquiry<void> {
    let match: string | undefined;
    for (const name of names) {
      const fits: boolean | undefined = !match && (yield* isOfKind(track.id, name, search));
      if (fits === undefined) return;
      if (fits) match = name;
    }
    if (this.#matches.size >= MAX_MATCHES) this.forget();
    this.#matches.set(keyOf(track, names), match);
  }
}
