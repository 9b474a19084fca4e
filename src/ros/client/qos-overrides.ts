// ROS's standard parameters for a topic's QoS: qos_overrides.TOPIC.subscription.POLICY.
import { InputError } from '../../core/contracts/index.ts';
import type { Overrides } from '../../io/config/parameters.ts';
import { POLICY, type Policies } from './rcl.ts';

const NAME = /^qos_overrides\.(.+)\.subscription\.(history|depth|reliability|durability)$/;
const SYSTEM_DEFAULT = 0;
const MAX_DEPTH = 10_000;
const WORDS = {
  history: { keep_last: POLICY.keepLast, keep_all: POLICY.keepAll, system_default: SYSTEM_DEFAULT },
  reliability: { reliable: POLICY.reliable, best_effort: POLICY.bestEffort, system_default: SYSTEM_DEFAULT },
  durability: { volatile: POLICY.volatile, transient_local: POLICY.transientLocal, system_default: SYSTEM_DEFAULT },
};

function settingOf(name: string, policy: keyof Policies, value: unknown): number {
  const written = String(value).trim().toLowerCase();
  const refuse = (allowed: string): never => {
    throw new InputError(`${name} must be ${allowed}, not "${written}"; correct it.`);
  };
  if (policy === 'depth') {
    const depth = Number(written);
    return Number.isInteger(depth) && depth >= 1 && depth <= MAX_DEPTH ? depth : refuse(`from 1 to ${MAX_DEPTH}`);
  }
  const words = new Map(Object.entries(WORDS[policy]));
  return words.get(written) ?? refuse(`one of ${[...words.keys()].join(', ')}`);
}

export class QosOverrides {
  readonly #given: { name: string; topic?: string; policy: keyof Policies; value: unknown }[];

  constructor(overrides: Overrides) {
    this.#given = Object.entries(overrides)
      .filter(([name]) => name.startsWith('qos_overrides.'))
      .map(([name, value]) => {
        const [, topic, policy] = NAME.exec(name) ?? [];
        return { name, topic, policy: policy as keyof Policies, value };
      });
  }

  /** `topic` is the full name, after remapping. */
  of(topic: string): Partial<Policies> {
    return Object.fromEntries(
      this.#given
        .filter((given) => given.topic === topic)
        .map(({ name, policy, value }) => [policy, settingOf(name, policy, value)]),
    );
  }

  /** Refuses a bad value for any of the inputs, and returns a warning about the overrides that apply to none. */
  check(inputs: string[]): string | undefined {
    for (const topic of inputs) this.of(topic);
    const unused = this.#given.filter(({ topic }) => !topic || !inputs.includes(topic)).map(({ name }) => name);
    if (unused.length === 0) return undefined;
    return `${unused.join(', ')} has no effect here; write qos_overrides.TOPIC.subscription.POLICY, for the history, depth, reliability or durability of ${[...new Set(inputs.filter(Boolean))].join(', ')}.`;
  }
}
