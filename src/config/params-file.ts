// ROS parameter files. rclnodejs's own reader ignores namespaced keys, and throws on another node's integer list.
import { parse } from 'yaml';
import { InputError } from '../contracts/fault.ts';
import type { Overrides } from './parameters.ts';
import { readText } from './text-file.ts';

type Tree = Record<string, unknown>;

const MARK = 'ros__parameters';

const isTree = (value: unknown): value is Tree => typeof value === 'object' && value !== null && !Array.isArray(value);

function flatten(tree: Tree, prefix = ''): Overrides {
  return Object.fromEntries(
    Object.entries(tree).flatMap(([key, value]) =>
      isTree(value) ? Object.entries(flatten(value, `${prefix}${key}.`)) : [[prefix + key, value]],
    ),
  );
}

/** Namespaces may be written as nested keys. */
function sectionsOf(tree: Tree, path = ''): { key: string; values: Overrides }[] {
  return Object.entries(tree).flatMap(([key, value]) => {
    if (key === MARK) return [{ key: path || '/**', values: isTree(value) ? flatten(value) : {} }];
    return isTree(value) ? sectionsOf(value, path ? `${path}/${key}`.replace('//', '/') : key) : [];
  });
}

function addresses(key: string, fullName: string): boolean {
  // A bare name also applies inside a namespace: that is how people write a file for a node, wherever it runs.
  const parts = (key.includes('/') ? key : `**/${key}`).split('/').filter(Boolean);
  const pattern = parts.map((part) =>
    part === '**' ? '(/[^/]+)*' : part === '*' ? '/[^/]+' : `/${part.replace(/\W/g, '.')}`,
  );
  return new RegExp(`^${pattern.join('')}$`).test(fullName);
}

/** What a file sets for the node `fullName`. Without one, as on the command line, for a node that it takes to be sidewise. */
export function readParamsFile(path: string, fullName?: string): Overrides {
  const text = readText(path, 'give a ROS parameter file such as config/sidewise.yaml');
  // A failed export leaves one. With the defaults instead, the robot would have another size.
  if (!text.trim()) throw new InputError(`${path} is empty; save it again, or leave it out to use the defaults.`);
  let sections: ReturnType<typeof sectionsOf>;
  try {
    // launch_ros writes Python tags, which need no warning.
    const tree: unknown = parse(text, { logLevel: 'error', merge: true }) ?? {};
    if (!isTree(tree)) throw new Error('it holds no names and values');
    sections = sectionsOf(tree);
    if (sections.length === 0) return flatten(tree);
  } catch (error) {
    throw new InputError(
      `${path} is not a YAML parameter file: ${(error as Error).message.split('\n')[0].replace(/:$/, '')}; correct it.`,
    );
  }

  const ours = sections.filter(({ key }) =>
    fullName ? addresses(key, fullName) : sections.length === 1 || /(sidewise|\*)$/.test(key),
  );
  if (ours.length === 0) {
    const keys = sections.map(({ key }) => key).join(', ');
    throw new InputError(
      `${path} has parameters for ${keys}, but none for ${fullName ?? 'sidewise'}; use that name or /** as the key.`,
    );
  }
  const wildcardsFirst = ours.toSorted((a, b) => Number(b.key.includes('*')) - Number(a.key.includes('*')));
  return Object.assign({}, ...wildcardsFirst.map(({ values }) => values)) as Overrides;
}
