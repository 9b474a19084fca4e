// Takes the parameters out of ROS's arguments, because rclnodejs loses those written for a namespaced node.
import { InputError } from '../../core/contracts/index.ts';
import { merged, parseAssignment, type Overrides, type Source } from '../../io/config/parameters.ts';
import { readParamsFile, type Warn } from '../../io/config/params-file.ts';

interface NodeArguments {
  /** Remappings, log levels and the like. */
  forRcl: string[];
  /** Later arguments win, as in any ROS node. */
  overridesFor(fullName: string, warn: Warn): Overrides;
}

function assignmentFor(assignment: string, fullName: string): Overrides {
  const [, node, rest] = /^([\w/]+):(?!=)(.*)$/s.exec(assignment) ?? [];
  if (!node) return parseAssignment(assignment);
  return `/${fullName}`.endsWith(`/${node}`) ? parseAssignment(rest) : {};
}

export function splitArguments(argv: string[]): NodeArguments {
  const forRcl: string[] = [];
  const sources: ((fullName: string, warn: Warn) => Source)[] = [];
  for (let i = 0, inside = false; i < argv.length; i++) {
    const word = argv[i];
    if (word === '--ros-args' || word === '--') inside = word === '--ros-args';
    else if (!inside)
      throw new InputError(
        `"${word}" is not an argument of the node; set parameters as in --ros-args -p task.target:="red cup".`,
      );
    if (!['-p', '--param', '--params-file'].includes(word)) {
      forRcl.push(word);
      continue;
    }
    const value = argv[++i];
    if (value === undefined) throw new InputError(`${word} needs a value after it.`);
    sources.push((fullName, warn) =>
      word === '--params-file'
        ? { place: value, values: readParamsFile(value, fullName, warn), isFile: true }
        : { place: word, values: assignmentFor(value, fullName) },
    );
  }
  return {
    forRcl,
    overridesFor: (fullName, warn) =>
      merged(
        sources.map((source) => source(fullName, warn)),
        warn,
      ),
  };
}
