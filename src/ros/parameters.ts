// Declares the parameters, and checks changes at run time with the same rules and words as at start-up.
import { checkParameters } from '../config/parameters.ts';
import { PARAMETERS, type ParameterName, type Parameters } from '../config/schema.ts';
import { reasonOf } from '../contracts/fault.ts';
import type { Node, Parameter, Rcl } from './rcl.ts';

const TYPE: Record<string, number> = { boolean: 1, number: 3, string: 4 };

export function serveParameters(
  rcl: Rcl,
  node: Node,
  initial: Parameters,
  onChange: (parameters: Parameters, changed: string[]) => void,
): void {
  let current = initial;
  const typed = (name: ParameterName, values: Parameters): Parameter =>
    new rcl.Parameter(name, TYPE[typeof values[name]], values[name]);
  for (const { name, description, allowed, fixed } of PARAMETERS) {
    const parameter = typed(name, initial);
    const words = allowed ? `${description} (${allowed})` : description;
    node.declareParameter(parameter, new rcl.ParameterDescriptor(name, parameter.type, words, fixed ?? false));
  }

  // rclnodejs checks types before any callback may give a reason, and garbles its own. So the check happens first,
  // and a refused change goes on as a harmless one that the next callback turns down.
  let refusal = '';
  let proposed = current;
  node.addPreSetParametersCallback((changes) => {
    try {
      const fixed = changes.find(
        ({ name }) => name === 'use_sim_time' || PARAMETERS.some((info) => info.name === name && info.fixed),
      );
      if (fixed) throw new Error(`${fixed.name} can be set only at start-up; restart the node with it.`);
      proposed = checkParameters({
        ...current,
        ...Object.fromEntries(changes.map(({ name, value }) => [name, value ?? null])),
      });
      refusal = '';
      return changes.map(({ name }) =>
        name in proposed ? typed(name as ParameterName, proposed) : typed('goal.rate', current),
      );
    } catch (error) {
      refusal = reasonOf(error);
      return [typed('goal.rate', current)];
    }
  });
  node.addOnSetParametersCallback(() => ({ successful: refusal === '', reason: refusal }));
  node.addPostSetParametersCallback((changes) => {
    current = proposed;
    onChange(
      current,
      changes.map(({ name }) => name),
    );
  });
}
