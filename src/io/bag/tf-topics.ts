// Which topics of a bag hold the robot's transform tree.
import { InputError } from '../../core/contracts/index.ts';
import { TYPES } from './cdr.ts';
import { absoluteTopic, type Topic } from './storage.ts';

const TF_NAME = /\/tf(_static)?$/;

const namespaceOf = (name: string): string => name.replace(TF_NAME, '');

export const tfTopicsIn = (all: Topic[]): string[] =>
  all.filter(({ type }) => type === TYPES.tf).map(({ name }) => name);

/**
 * `tf` and `tf_static`, global or in the camera's namespace; otherwise, in the only namespace that has them.
 * TF messages on any other topic are ground truth, or were remapped on purpose. `given` replaces `/tf`.
 */
export function findTf(all: Topic[], colorTopic: string, given?: string): string[] {
  const names = tfTopicsIn(all);
  const standard = names.filter((name) => TF_NAME.test(name));
  const own = standard.filter((name) => colorTopic.startsWith(`${namespaceOf(name)}/`));
  if (!given) return own.length > 0 || new Set(standard.map(namespaceOf)).size > 1 ? own : standard;

  const dynamic = absoluteTopic(given);
  const pair = names.filter((name) => name === dynamic || name === `${dynamic}_static`);
  if (pair.length === 0)
    throw new InputError(`There are no transforms on ${given}; TF topics here are: ${names.join(', ') || 'none'}.`);
  return pair.includes(`${dynamic}_static`) ? pair : [...pair, ...own.filter((name) => name.endsWith('_static'))];
}
