// ROS parameter files. rclnodejs's own reader ignores namespaced keys, and throws on another node's integer list.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../core/contracts/fault.ts';
import { belongsToRos, differ, parameterLike, parameterNamed, type Overrides } from './parameters.ts';
import { parseEntries, type Entry } from './ros-yaml.ts';
import { PARAMETERS } from './schema.ts';
import { listOf, readText, suggestion } from './text-file.ts';

type Warn = (text: string) => void;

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

const MARK = 'ros__parameters';
const NODE_NAME = 'sidewise';

const nodeKeyOf = (keys: string[]): string => keys.join('/').replace(/\/+/g, '/');
const isForAnyNode = (key: string): boolean => key.endsWith('*');
const isEmptyMap = ({ value }: Entry): boolean => isDeepStrictEqual(value, {});
/** Such as `robot:` when the lines that belong under it are not indented. */
const isEmptyGroup = ({ name, value }: Setting): boolean =>
  value === null && PARAMETERS.some((parameter) => parameter.name.startsWith(`${name}.`));

function addresses(key: string, fullName: string): boolean {
  // A bare name also applies inside a namespace: that is how people write a file for a node, wherever it runs.
  const parts = (/[/*]/.test(key) ? key : `**/${key}`).split('/').filter(Boolean);
  const pattern = parts.map((part) =>
    part === '**' ? '(/[^/]+)*' : part === '*' ? '/[^/]+' : `/${part.replace(/\W/g, '.')}`,
  );
  return new RegExp(`^${pattern.join('')}$`).test(fullName);
}

function checkMarks(path: string, { path: keys, value, line }: Entry): void {
  const misspelt = keys.find((key) => key !== MARK && suggestion(key, [MARK]));
  const problem = keys.includes(MARK)
    ? keys.indexOf(MARK) < keys.lastIndexOf(MARK) && `this ${MARK} is inside another; indent its node less`
    : misspelt && `"${misspelt}" must be ${MARK}, with two underscores`;
  if (problem) throw new InputError(`${path}, line ${line}: ${problem}.`);
  if (keys.at(-1) === MARK && value !== null && !isDeepStrictEqual(value, {}))
    throw new InputError(`${path}, line ${line}: write "name: value" under ${MARK}, with a space and no dash.`);
}

function parseFile(path: string): ParamsFile {
  const text = readText(path, 'give a ROS parameter file such as config/sidewise.yaml');
  // A failed export leaves one. With the defaults instead, the robot would have another size.
  if (!text.trim()) throw new InputError(`${path} is empty; save it again, or leave it out to use the defaults.`);
  const entries = parseEntries(text, `${path} is not a YAML parameter file`);
  for (const entry of entries) checkMarks(path, entry);
  // A file with no sections is a plain list of sidewise's parameters.
  const isPlain = entries.every(({ path: keys }) => !keys.includes(MARK) && !/^\/|sidewise$/.test(keys[0]));
  const { marked = [], strays = [] } = Object.groupBy(
    isPlain ? entries.map((entry) => ({ ...entry, path: [MARK, ...entry.path] })) : entries,
    ({ path: keys }) => (keys.includes(MARK) ? 'marked' : 'strays'),
  );
  const settings = marked.map((entry) => {
    const at = entry.path.indexOf(MARK);
    return { ...entry, node: nodeKeyOf(entry.path.slice(0, at)), name: entry.path.slice(at + 1).join('.') };
  });
  return {
    path,
    nodes: [...new Set(settings.map(({ node }) => node))],
    settings: settings.filter((setting) => setting.name && !isEmptyMap(setting)),
    strays: strays.filter((entry) => entry.value !== null && !entry.isAnchored && !isEmptyMap(entry)),
  };
}

/** ROS refuses a file with any stray value. One that is plainly another node's only gets a warning here. */
function checkStrays({ path, strays }: ParamsFile, fullName: string, warn: Warn): void {
  const describe = ({ path: keys, line }: Entry): string =>
    `${path}, line ${line}: "${keys.at(-1)!.slice(0, 60)}" is not indented under a node’s ${MARK}`;
  const ours = strays.find(({ path: keys }) =>
    keys.some(
      (_, i) => parameterNamed(keys.slice(i).join('.')) || (i > 0 && addresses(nodeKeyOf(keys.slice(0, i)), fullName)),
    ),
  );
  if (ours) throw new InputError(`${describe(ours)}; move it there.`);
  if (strays.length > 0) warn(`${describe(strays[0])}, so it is not used; ROS’s own nodes refuse such a file.`);
}

/** The value of each name for one node. A wildcard's value gives way to a named section's, and an earlier one to a later. */
function settingsFor({ path, nodes, settings }: ParamsFile, fullName: string, warn: Warn): Map<string, Setting> {
  const rankOf = (key: string): number =>
    !key || key.includes('*') ? 0 : key.replace(/^\/?/, '/') === fullName ? 2 : 1;
  const order = nodes.filter((key) => addresses(key, fullName)).sort((a, b) => rankOf(a) - rankOf(b));
  const byNode = Map.groupBy(settings, ({ node }) => node);
  const chosen = new Map<string, Setting>();
  for (const setting of order.flatMap((key) => byNode.get(key) ?? [])) {
    const { name, node, line, value } = setting;
    // Under a wildcard, the other names belong to the other nodes.
    if (isForAnyNode(node) && !parameterNamed(name) && !belongsToRos(name) && !isEmptyGroup(setting)) continue;
    if (isEmptyGroup(setting))
      throw new InputError(
        `${path}, line ${line}: nothing is indented under "${name}"; indent its values, or take it out.`,
      );
    const loser = chosen.get(name);
    const refinesEarlier =
      loser && rankOf(loser.node) < rankOf(node) && nodes.indexOf(loser.node) < nodes.indexOf(node);
    if (loser && !refinesEarlier && differ(name, loser.value, value))
      warn(`${path} sets ${name} twice; line ${line} is used, and line ${loser.line} is not.`);
    chosen.set(name, setting);
  }
  return chosen;
}

/** For the command line, which has no name of its own: the one sidewise node that the file is about. */
function nodeMeant(file: ParamsFile): string {
  const { path, nodes, settings } = file;
  const withOurs = new Set(settings.filter(({ name }) => parameterNamed(name)).map(({ node }) => node));
  const keys = nodes.filter(
    (key) => nodes.length === 1 || key.endsWith(NODE_NAME) || (isForAnyNode(key) && withOurs.has(key)),
  );
  const nameOf = (key: string): string =>
    `/${key || '*'}`.replace(/\*+$/, NODE_NAME).replaceAll('/**', '').replace(/^\/+/, '/');
  const coversAnother = (key: string): boolean =>
    key.includes('*') && keys.some((other) => nameOf(other) !== nameOf(key) && addresses(key, nameOf(other)));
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

function warnOfUnused(file: ParamsFile, fullName: string, chosen: Map<string, Setting>, warn: Warn): void {
  const { path, nodes, settings } = file;
  const applying = new Set(nodes.filter((key) => addresses(key, fullName)));
  const { near = [], foreign = [] } = Object.groupBy(
    settings.filter(({ node, name }) => applying.has(node) && !chosen.has(name)),
    ({ name }) => (parameterLike(name) ? 'near' : 'foreign'),
  );
  for (const { name, line } of near.slice(0, 10))
    warn(`${path}, line ${line}: "${name}" is left to other nodes; did you mean ${parameterLike(name)}?`);
  if (foreign.length > 0)
    warn(`${path}: sidewise has no ${listOf(foreign.map(({ name }) => name))}, and leaves that to other nodes.`);
  for (const { name, value, line } of chosen.values())
    if (value === null && parameterNamed(name))
      warn(`${path}, line ${line}: ${name} has no value, so its default is used.`);

  // A misspelt name or a missing namespace would otherwise leave the node with the wildcard's values alone.
  if ([...applying].some((key) => !isForAnyNode(key))) return;
  const missed = settings.filter(
    ({ node, name }) => !applying.has(node) && name.includes('.') && parameterNamed(name) && !isForAnyNode(node),
  );
  if (missed.length > 0)
    warn(
      `${path} has no section for ${fullName}, so what it sets for ${listOf(missed.map(({ node }) => node))} is not used.`,
    );
}

/** What a file sets for the node `fullName`. Without one, as on the command line, for the sidewise node that it is about. */
export function readParamsFile(path: string, fullName?: string, warn: Warn = () => {}): Overrides {
  const file = parseFile(path);
  const node = fullName ?? nodeMeant(file);
  checkStrays(file, node, warn);
  if (file.nodes.length > 0 && !file.nodes.some((key) => addresses(key, node))) {
    const fix = `use that name or /** as the key${fullName ? '' : ', or name the node with --node'}`;
    throw new InputError(
      `${path} has parameters for ${listOf(file.nodes)}, but none for ${fullName ?? NODE_NAME}; ${fix}.`,
    );
  }
  const chosen = settingsFor(file, node, warn);
  warnOfUnused(file, node, chosen, warn);
  return valuesOf(chosen);
}
