// The public surface, as lines of text. Its snapshot shows each change in review.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PARAMETERS } from '../../src/io/config/schema.ts';
import { ROOT, sidewise } from './files.js';

export const released = (...parts) => join(ROOT, 'test/released', ...parts);

/** The path and the type of every value. */
function fieldsOf(value, path) {
  if (Array.isArray(value)) return [...new Set(value.flatMap((item) => fieldsOf(item, `${path}[]`)))];
  if (value === null) return [];
  if (typeof value !== 'object') return [`${path} ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${path}.${key}`));
}

export const messages = () =>
  globSync('{msg,srv,action}/*', { cwd: ROOT })
    .sort()
    .flatMap((file) =>
      readFileSync(join(ROOT, file), 'utf8')
        .split('\n')
        .map((line) => line.replace(/#.*/, '').trim().replace(/\s+/g, ' '))
        .filter(Boolean)
        .map((line) => `message ${file} ${line}`),
    );

export const parameters = () =>
  PARAMETERS.flatMap(({ name, initial, allowed }) => [
    `parameter ${name} = ${JSON.stringify(initial)}`,
    ...(allowed ? allowed.split(', ').map((value) => `parameter ${name} allows ${value}`) : []),
  ]);

export async function flags() {
  const lines = [];
  for (const command of ['ask', 'replay', 'node', 'doctor', 'eval', 'synth', 'model import', 'model fetch']) {
    const { stdout } = await sidewise([...command.split(' '), '--help']);
    for (const [, flag, value] of stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( <)?/gm))
      lines.push(`flag ${command} ${flag}${value ? ' VALUE' : ''}`);
  }
  const launch = readFileSync(join(ROOT, 'launch/sidewise.launch.py'), 'utf8')
    .split('SHORTCUTS = ')[1]
    .split('\ndef ')[0];
  const train = readFileSync(join(ROOT, 'training/sidewise_training/__main__.py'), 'utf8');
  return [
    ...lines,
    ...[...launch.matchAll(/^ {4}'(\w+)':/gm)].map(([, name]) => `flag launch ${name}`),
    ...[...train.matchAll(/(\w+)\.add_argument\(\s*'([\w-]+)'/g)].map(
      ([, command, name]) => `flag train ${command} ${name}`,
    ),
  ];
}

export async function exportsOf() {
  const types = [...readFileSync(join(ROOT, 'src/index.ts'), 'utf8').matchAll(/^export (type )?\{([^}]*)\}/gm)]
    .flatMap(([, kind = '', list]) => list.split(',').map((name) => kind + name.trim()))
    .filter((name) => /^type \w/.test(name));
  return [
    ...Object.keys(await import('../../src/index.ts')).map((name) => `export ${name}`),
    ...types.map((name) => `export ${name}`),
  ];
}

/** What the commands print and write, with `url` as the model server and `out` as a folder to write to. */
export async function jsonFields(url, bag, out) {
  const model = ['--json', '--model', 'some-vlm', '--set', `model.url=${url}`];
  const printed = async (name, ...words) => fieldsOf((await sidewise(words)).messages, name);
  const written = (name, text) => fieldsOf(JSON.parse(text), name);
  const read = (...parts) => readFileSync(join(out, ...parts), 'utf8').trim();
  const lines = [
    ...(await printed(
      'replay',
      'replay',
      bag,
      '--target',
      'red ball',
      '--obstacle',
      'blue box',
      '--record',
      join(out, 'replies'),
      ...model,
    )),
    ...(await printed('objects', 'replay', bag, '--objects', '--json')),
    ...(await printed('doctor', 'doctor', bag, ...model)),
    ...(await printed('synth', 'synth', join(out, 'scenes'), '--count', '1', '--still', '--json')),
    ...(await printed('export', 'synth', join(out, 'data'), '--export', released('scene'), '--json')),
    ...(await printed(
      'eval',
      'eval',
      released('scene'),
      '--measure',
      'direction',
      '--out',
      join(out, 'eval'),
      ...model,
    )),
    ...written('report.json', read('eval/report.json')),
    ...read('replies/replies.jsonl')
      .split('\n')
      .flatMap((line) => written('replies.jsonl', line)),
    ...written('train.jsonl', `[${read('data/train.jsonl').replaceAll('\n', ',')}]`),
    ...['camera.json', 'objects.json'].flatMap((file) => written(file, read('scenes/0000', file))),
  ];
  return lines.map((line) => `json ${line}`);
}
