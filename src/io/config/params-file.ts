// ROS parameter files. rclnodejs's own reader ignores namespaced keys, and throws on another node's integer list.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../core/contracts/index.ts';
import { belongsToRos, differ, parameterLike, parameterNamed, type Overrides } from './parameters.ts';
import { parseEntries, type Entry } from './ros-yaml.ts';
import { PARAMETER_NAMES } from './schema.ts';
import { listOf, readText, spelledLike, suggestion } from './text-file.ts';

export type Warn = (text: string) => void;

interface Setting extends Entry {
  name: string;
  /** The key of its section; empty in a file that names no node. */
  node: string;
}

interface ParamsFile {
  path: string;
  /** The keys of the sections, in the order in which each first appears. */
  nodes: string[];
  settings: Setting[];
  /** The values that are under no `ros__parameters`. */
  strays: Entry[];
}

const PARAMETERS_KEY = 'ros__parameters';
const NODE_NAME = 'sidewise';

const nodeKeyOf = (keys: string[]): string => keys.join('/').replace(/\/+/g, '/');
const isForAnyNode = (key: string): boolean => key.endsWith('*');
const isEmptyMap = ({ value }: Entry): boolean => isDeepStrictEqual(value, {});
/** For example `robot:`, when the lines that belong under it are not indented. */
const isEmptyGroup = ({ name, value }: Setting): boolean =>
  value === null && PARAMETER_NAMES.some((known) => known.startsWith(`${name}.`));

function appliesTo(key: string, fullName: string): boolean {
  // A bare name also applies inside a namespace: that is how people write a file for a node, wherever it runs.
  const parts = (/[/*]/.test(key) ? key : `**/${key}`).split('/').filter(Boolean);
  const pattern = parts.map((part) =>
    part === '**' ? '(/[^/]+)*' : part === '*' ? '/[^/]+' : `/${part.replace(/\W/g, '.')}`,
  );
  return new RegExp(`^${pattern.join('')}$`).test(fullName);
}

function checkParametersKey(path: string, { path: keys, value, line }: Entry): void {
  const misspelt = keys.find((key) => key !== PARAMETERS_KEY && suggestion(key, [PARAMETERS_KEY]));
  const problem = keys.includes(PARAMETERS_KEY)
    ? keys.indexOf(PARAMETERS_KEY) < keys.lastIndexOf(PARAMETERS_KEY) &&
      `this ${PARAMETERS_KEY} is inside another; indent its node less`
    : misspelt && `"${misspelt}" must be ${PARAMETERS_KEY}, with two underscores`;
  if (problem) throw new InputError(`${path}, line ${line}: ${problem}.`);
  if (keys.at(-1) === PARAMETERS_KEY && value !== null && !isDeepStrictEqual(value, {}))
    throw new InputError(
      `${path}, line ${line}: write "name: value" under ${PARAMETERS_KEY}, with a space and no dash.`,
    );
}

function parseFile(path: string): ParamsFile {
  const text = readText(path, 'give a ROS parameter file such as config/sidewise.yaml');
  // A failed export leaves an empty file. Using the defaults silently would give the robot the wrong size.
  if (!text.trim()) throw new InputError(`${path} is empty; save it again, or leave it out to use the defaults.`);
  const entries = parseEntries(text, `${path} is not a YAML parameter file`);
  for (const entry of entries) checkParametersKey(path, entry);
  // A file with no sections is a plain list of sidewise's parameters.
  const isPlain = entries.every(({ path: keys }) => !keys.includes(PARAMETERS_KEY) && !/^\/|sidewise$/.test(keys[0]));
  const { marked = [], strays = [] } = Object.groupBy(
    isPlain ? entries.map((entry) => ({ ...entry, path: [PARAMETERS_KEY, ...entry.path] })) : entries,
    ({ path: keys }) => (keys.includes(PARAMETERS_KEY) ? 'marked' : 'strays'),
  );
  const settings = marked.map((entry) => {
    const at = entry.path.indexOf(PARAMETERS_KEY);
    return { ...entry, node: nodeKeyOf(entry.path.slice(0, at)), name: entry.path.slice(at + 1).join('.') };
  });
  return {
    path,
    nodes: [...new Set(settings.map(({ node }) => node))],
    settings: settings.filter((setting) => setting.name && !isEmptyMap(setting)),
    strays: strays.filter((entry) => entry.value !== null && !entry.isAnchored && !isEmptyMap(entry)),
  };
}

/** ROS refuses a file with any stray value. Here, one that clearly belongs to another node only gets a warning. */
function checkStrays({ path, strays }: ParamsFile, fullName: string, warn: Warn): void {
  const describe = ({ path: keys, line }: Entry): string =>
    `${path}, line ${line}: "${keys.at(-1)!.slice(0, 60)}" is not indented under a node’s ${PARAMETERS_KEY}`;
  const ours = strays.find(({ path: keys }) =>
    keys.some(
      (_, i) => parameterNamed(keys.slice(i).join('.')) || (i > 0 && appliesTo(nodeKeyOf(keys.slice(0, i)), fullName)),
    ),
  );
  if (ours) throw new InputError(`${describe(ours)}; move it there.`);
  if (strays.length > 0) warn(`${describe(strays[0])}, so it is not used; ROS’s own nodes refuse such a file.`);
}

/** The value of each name for one node. A named section overrides a wildcard, and a later value an earlier one. */
function settingsFor({ path, nodes, settings }: ParamsFile, fullName: string, warn: Warn): Map<string, Setting> {
  const rankOf = (key: string): number =>
    !key || key.includes('*') ? 0 : key.replace(/^\/?/, '/') === fullName ? 2 : 1;
  const order = nodes.filter((key) => appliesTo(key, fullName)).sort((a, b) => rankOf(a) - rankOf(b));
  const byNode = Map.groupBy(settings, ({ node }) => node);
  const chosen = new Map<string, Setting>();
  for (const setting of order.flatMap((key) => byNode.get(key) ?? [])) {
    const { name, node, line, value } = setting;
    // Under a wildcard, the other names belong to the other nodes.
    if (isForAnyNode(node) && !parameterNamed(name) && !belongsToRos(name) && !isEmptyGroup(setting)) continue;
    if (isEmptyGroup(setting))
      throw new InputError(
        `${path}, line ${line}: nothing is indented under "${name}"; indent its values, or remove it.`,
      );
    const earlier = chosen.get(name);
    const refinesEarlier =
      earlier && rankOf(earlier.node) < rankOf(node) && nodes.indexOf(earlier.node) < nodes.indexOf(node);
    if (earlier && !refinesEarlier && differ(name, earlier.value, value))
      warn(`${path} sets ${name} twice; line ${line} is used, and line ${earlier.line} is not.`);
    chosen.set(name, setting);
  }
  return chosen;
}

/** The one sidewise node that the file configures. The command line uses this, because it has no node name. */
function inferNodeName(file: ParamsFile): string {
  const { path, nodes, settings } = file;
  const withOurs = new Set(settings.filter(({ name }) => parameterNamed(name)).map(({ node }) => node));
  const keys = nodes.filter(
    (key) => nodes.length === 1 || key.endsWith(NODE_NAME) || (isForAnyNode(key) && withOurs.has(key)),
  );
  const nameOf = (key: string): string =>
    `/${key || '*'}`.replace(/\*+$/, NODE_NAME).replaceAll('/**', '').replace(/^\/+/, '/');
  const coversAnother = (key: string): boolean =>
    key.includes('*') && keys.some((other) => nameOf(other) !== nameOf(key) && appliesTo(key, nameOf(other)));
  const names = [...new Set(keys.filter((key) => !coversAnother(key)).map(nameOf))];
  const valuesFor = (name: string): Overrides => valuesOf(settingsFor(file, name, () => {}));
  if (names.some((name) => !isDeepStrictEqual(valuesFor(name), valuesFor(names[0]))))
    throw new InputError(`${path} has different parameters for ${listOf(names)}; say which with --node.`);
  return names[0] ?? `/${NODE_NAME}`;
}

function valuesOf(chosen: Map<string, Setting>): Overrides {
  return Object.fromEntries(
    chosen.values().map(({ name, value, written }) => {
      const isText = typeof parameterNamed(name)?.initial === 'string';
      return [name, isText && value !== null ? (written ?? value) : value];
    }),
  );
}

/** A near miss under a wildcard may be another node's name, but must not leave one of ours at its default. */
function checkNearMisses(path: string, unused: Setting[], chosen: Map<string, Setting>): void {
  for (const { name, line } of unused) {
    const meant = spelledLike(name, PARAMETER_NAMES) ?? PARAMETER_NAMES.find((one) => name.startsWith(`${one}_`));
    if (meant && meant !== 'autostart' && !chosen.has(meant))
      throw new InputError(
        `${path}, line ${line}: there is no parameter "${name}"; did you mean ${meant}? If it is for another node, set ${meant} in this file too.`,
      );
  }
}

function checkUnused(file: ParamsFile, fullName: string, chosen: Map<string, Setting>, warn: Warn): void {
  const { path, nodes, settings } = file;
  const applying = new Set(nodes.filter((key) => appliesTo(key, fullName)));
  const unused = settings.filter(({ node, name }) => applying.has(node) && !chosen.has(name));
  checkNearMisses(path, unused, chosen);
  const { near = [], foreign = [] } = Object.groupBy(unused, ({ name }) => (parameterLike(name) ? 'near' : 'foreign'));
  for (const { name, line } of near.slice(0, 10))
    warn(`${path}, line ${line}: "${name}" is left to other nodes; did you mean ${parameterLike(name)}?`);
  if (foreign.length > 0)
    warn(`${path}: sidewise has no ${listOf(foreign.map(({ name }) => name))}, and leaves that to other nodes.`);
  for (const { name, value, line } of chosen.values())
    if (value === null && parameterNamed(name))
      warn(`${path}, line ${line}: ${name} has no value, so its default is used.`);

  // A misspelt name or a missing namespace would otherwise leave the node with only the wildcard's values.
  if ([...applying].some((key) => !isForAnyNode(key))) return;
  const missed = settings.filter(
    ({ node, name }) => !applying.has(node) && name.includes('.') && parameterNamed(name) && !isForAnyNode(node),
  );
  if (missed.length > 0)
    warn(
      `${path} has no section for ${fullName}, so what it sets for ${listOf(missed.map(({ node }) => node))} is not used.`,
    );
}

/** The values that a file sets for the node `fullName`, or by default for the one sidewise node in the file. */
export function readParamsFile(path: string, fullName?: string, warn: Warn = () => {}): Overrides {
  const file = parseFile(path);
  const node = fullName ?? inferNodeName(file);
  checkStrays(file, node, warn);
  if (file.nodes.length > 0 && !file.nodes.some((key) => appliesTo(key, node))) {
    const fix = `use that name or /** as the key${fullName ? '' : ', or name the node with --node'}`;
    throw new InputError(
      `${path} has parameters for ${listOf(file.nodes)}, but none for ${fullName ?? NODE_NAME}; ${fix}.`,
    );
  }
  const chosen = settingsFor(file, node, warn);
  checkUnused(file, node, chosen, warn);
  return valuesOf(chosen);
}
