// The parameter services. Changes at run time are checked with the same rules and messages as at start-up.
import { reasonOf } from '../core/contracts/index.ts';
import { checkParameters } from '../io/config/parameters.ts';
import { PARAMETERS, type ParameterName, type Parameters } from '../io/config/schema.ts';
import { requireKnownHost } from '../model/server.ts';
import type { Log } from './client/log.ts';
import type { Node, Parameter, Rcl } from './client/rcl.ts';
import { serve } from './client/service.ts';
import { needDetections } from './inputs/subscriptions.ts';
import { replacedBy } from './parameter-task.ts';

interface Change {
  name: string;
  value: { type: number } & Record<string, unknown>;
}

const TYPE: Record<string, number> = { boolean: 1, number: 3, string: 4 };
const NOT_SET = 0;
/** The fields of a ParameterValue, in the order of its types from 1 on. */
const SCALARS = ['bool', 'integer', 'double', 'string'];
const ARRAYS = ['byte_array', 'bool_array', 'integer_array', 'double_array', 'string_array'];

const CHANGEABLE = new Set<string>(PARAMETERS.filter(({ fixed }) => !fixed).map(({ name }) => name));

function valueOf({ name, value }: Change): unknown {
  if (value.type === NOT_SET) return null;
  const kind = [...SCALARS, ...ARRAYS].at(value.type - 1);
  if (!kind) throw new Error(`${name} was given a value of the unknown type ${value.type}; use a type from 1 to 9.`);
  const given = value[`${kind}_value`];
  if (SCALARS.includes(kind)) return given;
  return Array.from(given as Iterable<unknown>, (item) => (typeof item === 'bigint' ? Number(item) : item));
}

/** As rclcpp lists them: `depth` counts the levels below the prefix, and 0 means all. */
function listed(all: string[], prefixes: string[], depth: number): object {
  const within = (rest: string): boolean => depth === 0 || rest.split('.').length <= depth;
  const isUnder = (name: string, prefix: string): boolean =>
    name === prefix || (name.startsWith(`${prefix}.`) && within(name.slice(prefix.length + 1)));
  const names = all.filter((name) =>
    prefixes.length === 0 ? within(name) : prefixes.some((prefix) => isUnder(name, prefix)),
  );
  return { names, prefixes: [...new Set(names.flatMap((name) => /^.*(?=\.)/.exec(name)?.[0] ?? []))] };
}

/** `onChange` is called once for each request, so that a task never runs with half of its new fields. */
export function serveParameters(
  rcl: Rcl,
  node: Node,
  initial: Parameters,
  log: Log,
  onChange: (parameters: Parameters, names: ParameterName[]) => void,
): void {
  let current = initial;
  const typed = (name: ParameterName): Parameter => new rcl.Parameter(name, TYPE[typeof current[name]], current[name]);
  for (const { name, description, allowed, fixed } of PARAMETERS) {
    const parameter = typed(name);
    const words = allowed ? `${description} (${allowed})` : description;
    node.declareParameter(parameter, new rcl.ParameterDescriptor(name, parameter.type, words, fixed ?? false));
  }

  /** Each group of changes is accepted or refused as a whole. */
  function set(groups: Change[][]): { successful: boolean; reason: string }[] {
    const accepted: ParameterName[] = [];
    const results = groups.map((changes) => {
      try {
        const fixed = changes.find(
          ({ name }) => !CHANGEABLE.has(name) && (node.hasParameter(name) || name.startsWith('qos_overrides.')),
        );
        if (fixed) throw new Error(`${fixed.name} can be set only at start-up; restart the node with it.`);
        const wanted = checkParameters(
          {
            ...current,
            ...Object.fromEntries(changes.map((change) => [change.name, valueOf(change)])),
          },
          log.warn,
        );
        if (wanted['model.url'] !== current['model.url']) requireKnownHost(wanted['model.url'], initial['model.url']);
        if (wanted['model.locator'] === 'detections') needDetections(rcl);
        current = wanted;
        accepted.push(...changes.map(({ name }) => name as ParameterName));
        return { successful: true, reason: '' };
      } catch (error) {
        return { successful: false, reason: reasonOf(error) };
      }
    });
    for (const name of replacedBy(accepted, current)) {
      current = { ...current, [name]: '' };
      accepted.push(name);
    }
    if (accepted.length > 0) {
      node.setParametersAtomically(accepted.map(typed));
      log.guard(onChange)(current, accepted);
    }
    return results;
  }

  type Request = { names: string[]; parameters: Change[]; prefixes: string[]; depth: bigint };
  const service = (type: string, name: string, answer: (request: Request) => object): void =>
    serve(node, log, `rcl_interfaces/srv/${type}`, name, answer);
  const find = (name: string): ReturnType<Node['getParameter']> | undefined =>
    node.hasParameter(name) ? node.getParameter(name) : undefined;

  service('SetParameters', 'set_parameters', ({ parameters }) => ({ results: set(parameters.map((one) => [one])) }));
  service('SetParametersAtomically', 'set_parameters_atomically', ({ parameters }) => ({
    result: set([parameters])[0],
  }));
  service('GetParameters', 'get_parameters', ({ names }) => ({
    values: names.map((name) => find(name)?.toParameterValueMessage() ?? { type: NOT_SET }),
  }));
  service('GetParameterTypes', 'get_parameter_types', ({ names }) => ({
    types: Uint8Array.from(names, (name) => find(name)?.type ?? NOT_SET),
  }));
  service('DescribeParameters', 'describe_parameters', ({ names }) => ({
    descriptors: names.map((name) => (find(name) ? node.getParameterDescriptor(name).toMessage() : { name })),
  }));
  service('ListParameters', 'list_parameters', ({ prefixes, depth }) => ({
    result: listed(node.getParameterNames(), prefixes, Number(depth)),
  }));
}
