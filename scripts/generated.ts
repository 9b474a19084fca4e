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

Set them in a file (copy \`config/sidewise.yaml\`), with \`-p NAME:=VALUE\` for the node, or on the [command line](command-line.md). The later value is used, with a warning.
An unknown name or a bad value stops the start-up, or is refused by \`ros2 param set\`. A change to \`task.*\` [starts that task](robot.md#3-send-a-task).

| Name | Default | Allowed | Meaning |
| --- | --- | --- | --- |
${rows.join('\n')}

## Files

A file is read as ROS reads it: with repeated keys, several documents, nested or dotted names, and the keys \`/**\`, \`/ns/*\` or
\`/ns/sidewise\`. Anchors work too, and a bare \`sidewise\` applies in any namespace. Files must be UTF-8, or UTF-16 with a byte order mark.

- **An unknown name** under a wildcard is left to other nodes, with a warning. A near miss, such as \`robot_radius\`, is refused unless the file also sets the real one.
- **A parameter outside** \`ros__parameters\` is refused.
- **A named section** always overrides a wildcard, whereas ROS would use the later one.
- **No value,** \`null\` or \`~\` gives the default, with a warning.
- **With values for several robots,** the command line needs \`--node /robot1/sidewise\`.

\`npm run generate\` writes this page.
`;
}

export function generatedFiles(): [path: string, text: string][] {
  const files = { 'config/sidewise.yaml': `${sampleYaml()}\n`, 'docs/parameters.md': table() };
  return Object.entries(files).map(([name, text]) => [resolve(import.meta.dirname, '..', name), text]);
}

if (import.meta.main) for (const [path, text] of generatedFiles()) writeFileSync(path, text);
