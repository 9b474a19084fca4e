// The files that follow from the parameter schema. `npm run generate` writes them, and a test checks them.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { PARAMETERS, type ParameterInfo } from '../src/io/config/schema.ts';

/** ROS reads `1` as an integer, so a double keeps its point. */
const literal = (value: ParameterInfo['initial']): string =>
  Number.isInteger(value) ? (value as number).toFixed(1) : JSON.stringify(value);

function sampleYaml(): string {
  const lines = PARAMETERS.flatMap(({ name, initial, description, allowed }) => [
    `    # ${description}${allowed && ` (${allowed})`}`,
    `    ${name}: ${literal(initial)}`,
  ]);
  return [
    '# Every parameter, at its default. Copy this file and pass it as params_file.',
    '/**:',
    '  ros__parameters:',
    ...lines,
  ].join('\n');
}

function table(): string {
  const rows = PARAMETERS.map(
    ({ name, initial, description, allowed, fixed }) =>
      `| \`${name}\` | \`${literal(initial)}\` | ${allowed} | ${description}${fixed ? ' Start-up only.' : ''} |`,
  );
  return `# Parameters

Set them in a parameter file (\`config/sidewise.yaml\` is one to copy), with \`-p NAME:=VALUE\` for the node, or with
\`--params FILE\` and \`--set NAME=VALUE\` on the command line.
An unknown name or a bad value stops the start-up with a list of all problems. At run time, \`ros2 param set\` is refused
with the same message, and the old value is kept. A change to a \`task.*\` parameter [starts the task](robot.md#3-send-a-task) that these parameters then describe.

| Name | Default | Allowed | Meaning |
| --- | --- | --- | --- |
${rows.join('\n')}

## Files

A file is read as ROS reads it: with repeated keys, several documents, nested or dotted names, and the keys \`/**\`, \`/ns/*\` or
\`/ns/sidewise\`. Anchors work too, and a bare \`sidewise\` applies in any namespace. Files must be UTF-8, or UTF-16 with a byte order mark.

| In the file | Result |
| --- | --- |
| An unknown name under the node's own key | Refused, with the most similar known name. |
| An unknown name under a wildcard | Left to other nodes, with a warning. One that is spelt like a parameter, such as \`robot_radius\`, is refused unless the file also sets that parameter. |
| A sidewise parameter that is not indented under \`ros__parameters\` | Refused, with its line number. |
| One name twice, with different values | The later value is used, with a warning. A named section always overrides a wildcard, whereas ROS would use the later one. |
| A name with no value, \`null\` or \`~\` | The default, with a warning. |
| Different values for several robots | The node uses its own values. The command line needs \`--node /robot1/sidewise\`. |

Between files, \`-p\`, \`--set\` and flags, the later value is used, and a warning names the value that it overrides.

This page is written by \`npm run generate\` from \`src/io/config/schema.ts\`.
`;
}

export function generatedFiles(): [path: string, text: string][] {
  const files = { 'config/sidewise.yaml': `${sampleYaml()}\n`, 'docs/parameters.md': table() };
  return Object.entries(files).map(([name, text]) => [resolve(import.meta.dirname, '..', name), text]);
}

if (import.meta.main) for (const [path, text] of generatedFiles()) writeFileSync(path, text);
