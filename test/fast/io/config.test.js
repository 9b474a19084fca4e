import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { generatedFiles } from '../../../scripts/generated.ts';
import { checkParameters } from '../../../src/io/config/parameters.ts';
import { readParamsFile } from '../../../src/io/config/params-file.ts';
import { parseDestination, readTasks } from '../../../src/io/config/tasks.ts';
import { InputError } from '../../../src/core/contracts/fault.ts';
import { splitArguments } from '../../../src/ros/client/arguments.ts';
import { ROOT, scratchFile } from '../../support/files.js';

const SAVED_AS = {
  plain: (text) => text,
  'with CRLF and a BOM': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'as UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};

test.each([
  ['Windows-1252', Buffer.from('{"target": "café"}', 'latin1')],
  ['UTF-8 with one stray byte', Buffer.concat([Buffer.from('{"target": "Kühlschrank"} // '), Buffer.of(0xb0)])],
  ['UTF-16 with no byte order mark', Buffer.from('{"target": "cup"}', 'utf16le')],
])('a file in %s is refused, and not guessed at', (_, bytes) => {
  for (const read of [readTasks, readParamsFile])
    expect(() => read(scratchFile('any', bytes))).toThrow(/it is not UTF-8 text; save it as UTF-8/);
});

describe('parameters', () => {
  const BODY = '{ros__parameters: {robot: {kind: Arm, radius: 1}, task.target: café}}';
  const read = (text, name = '/left/sidewise') => checkParameters(readParamsFile(scratchFile('p.yaml', text), name));
  const WANTED = { 'robot.kind': 'arm', 'robot.radius': 1, 'task.target': 'café' };

  test.each(['/**', 'sidewise', '/left/sidewise', 'left/sidewise', '/left/*', '/**/sidewise'])(
    'the key %s reaches a namespaced node',
    (key) => {
      expect(read(`other: {ros__parameters: {list: [1, 2]}}\n${key}: ${BODY}\n`)).toMatchObject(WANTED);
    },
  );

  test('a namespace may be a key of its own, and the node’s section beats a wildcard', () => {
    expect(read(`left:\n  sidewise: ${BODY}\n/**: {ros__parameters: {robot.radius: 2}}`)).toMatchObject(WANTED);
  });

  test.each(Object.keys(SAVED_AS))('a file saved %s reads the same', (how) =>
    expect(read(SAVED_AS[how](`/**:\n  ${BODY}\n`))).toMatchObject(WANTED),
  );

  test('an empty file is refused, and one of comments alone sets nothing', () => {
    expect(() => read('\n')).toThrow(/is empty/);
    expect(read('# robot.radius: 1\n')).toEqual(checkParameters({}));
  });

  test('a file for another node is refused, not ignored', () =>
    expect(() => read(`/right/sidewise: ${BODY}`)).toThrow(/none for \/left\/sidewise/));

  test('every problem is listed, and a misspelt name gets a suggestion', () => {
    expect(() => checkParameters({ 'robot.raduis': 1, 'goal.rate': 'fast', 'side.source': 'both' })).toThrow(
      /did you mean robot.radius.*goal.rate must be a number from 0.1 to 200.*one of checked, model, geometry/,
    );
  });

  test.each([
    [{ 'robot.radius': 1e-6, 'robot.kind': 'arm' }, /robot.radius must be 0, or at least 0.005/],
    [{ 'robot.radius': 0.01 }, /robot.radius must be at least 0.05 for a mobile robot/],
    [{ 'robot.height': 0.02 }, /robot.height must be at least 0.05 for a mobile robot/],
    [{ 'input.field_of_view': 1.2 }, /field_of_view must be 0, or at least 5/],
    [{ 'model.picture_size': 2 }, /picture_size must be 0, or at least 32/],
    [{ 'goal.tolerance': 1e-9 }, /tolerance must be 0, or at least 0.001/],
    [{ 'goal.rate': '0x10' }, /goal.rate must be a number/],
  ])('a value that cannot work is refused: %j', (values, cause) =>
    expect(() => checkParameters(values)).toThrow(cause),
  );

  test('ROS arguments are split into parameters and the rest', () => {
    const given = splitArguments([
      '--ros-args',
      '-p',
      'task.target:=id:7',
      '-r',
      'a:=b',
      '-p',
      'other:goal.rate:=1',
      '-p',
      'sidewise:task.hint:="a: b"',
    ]);
    expect(given.forRcl).toEqual(['--ros-args', '-r', 'a:=b']);
    expect(given.overridesFor('/sidewise')).toEqual({ 'task.target': 'id:7', 'task.hint': 'a: b' });
  });

  test('the sample file and the table in the docs match the schema, and the sample holds the defaults', async () => {
    for (const [path, text] of generatedFiles()) expect(readFileSync(path, 'utf8'), 'run npm run generate').toBe(text);
    expect(checkParameters(readParamsFile(join(ROOT, 'config/sidewise.yaml')))).toEqual(checkParameters({}));
  });
});

describe('a destination', () => {
  test.each([
    ['4,-0.5,map', [4, -0.5, 0]],
    ['1,5,2,map', [1, 5, 2]],
    ['1, 200, 30, map', [1, 200, 30]],
    ['100,200,0,robot1/odom', [100, 200, 0]],
    ['1.5,2.5, 0.5,map', [1.5, 2.5, 0.5]],
    ['1e1,+2,map', [10, 2, 0]],
  ])('"%s" is at %j', (text, [x, y, z]) => expect(parseDestination(text).pose.position).toEqual({ x, y, z }));

  test.each(['1,5, 2,map', '1, 2,5, map', '1,200,30,map', '1,5,2,5,map', '4,–1,map', '4,1,–2', '4,1,2m', '0x10,1,map'])(
    '"%s" is refused',
    (text) => expect(() => parseDestination(text)).toThrow(/write X,Y,FRAME/),
  );
});

describe('a tasks file', () => {
  const read = (text) => readTasks(scratchFile('t.jsonl', text));

  test('a list over several lines may have comment lines, numbers in quotes and empty cells', () =>
    expect(
      read('[\n// two\n{"target": "a", "standoff": "0.5"},\n{"target": "b", "standoff": "", "side": null}\n]'),
    ).toMatchObject([
      { target: 'a', standoff: 0.5 },
      { target: 'b', standoff: 0, side: '' },
    ]));

  test.each([
    '[\n{"target": "a"}, // the first\n{"target": "b",},\n]',
    '{"target": "a"} // the first\n{"target": /* the second */ "b",}',
  ])('comments and trailing commas are passed over in %j', (text) =>
    expect(read(text)).toMatchObject([{ target: 'a' }, { target: 'b' }]),
  );

  test.each([
    ['{"target": "a", "target": "b"}', /"target" twice/],
    ['{"target": "a", "standoff": true}', /standoff.*true is not a plain number/],
    ['{"target": "a", "standoff": "0,5"}', /standoff.*"0,5" is not a plain number/],
    ['{}\n{"obstacle": "a", "destination": "4 1 map"}', /line 2: "4 1 map" is not a valid destination/],
    ['{"destination": ["1,5", 2, "map"]}', /a comma may be part of a number/],
    ['{}\n{“target”: “a”}', /line 2.*straight double quotes/],
    ['['.repeat(101), /over 100 levels/],
    ["{'target': 'a'}", /double quotes/],
    ['[\n{"target": "a"}\n{"target": "b"}\n]', /line 3/],
  ])('%s is refused by its cause', (text, cause) => expect(() => read(text)).toThrow(cause));

  const LINES = '{"target": "café"}\n\n# a comment\n{"id": 7, "obstacle": "box", "destination": "4,1,map"},\n';

  test.each(Object.keys(SAVED_AS))('saved %s', (how) => {
    expect(readTasks(scratchFile('t.jsonl', SAVED_AS[how](LINES)))).toMatchObject([
      { target: 'café', standoff: 0 },
      { id: '7', destination: { header: { frame_id: 'map' }, pose: { position: { x: 4, y: 1 } } } },
    ]);
  });

  test('a mistake is named with its line', () => {
    expect(() => readTasks(scratchFile('t.jsonl', '{}\n{"obstacel": "box"}'))).toThrow(
      /line 2.*did you mean "obstacle"/,
    );
    expect(() => readTasks(scratchFile('t.jsonl', '{}\n{target'))).toThrow(/line 2 is not JSON/);
  });
});

test('whatever a file holds, it is read or refused with a message', async () => {
  const keys = fc.constantFrom('target', 'standoff', 'destination', 'ros__parameters', 'robot', 'goal.rate', '/**', '');
  const contents = fc.oneof(fc.string(), fc.json(), fc.dictionary(keys, fc.jsonValue()).map(JSON.stringify));
  const property = fc.property(contents, (text) => {
    const path = scratchFile('any', text);
    for (const read of [readTasks, (file) => checkParameters(readParamsFile(file))]) {
      try {
        read(path);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }
  });
  await fc.assert(property, { seed: 1 });
});
