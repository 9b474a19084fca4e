// Parameter files as robots have them, and what happens when two places set one parameter.
import { describe, expect, test } from 'vitest';
import { checkParameters } from '../../../src/io/config/parameters.ts';
import { readParamsFile } from '../../../src/io/config/params-file.ts';
import { splitArguments } from '../../../src/ros/client/arguments.ts';
import { frameFolder, scratchFile, sidewise } from '../../support/files.js';
import { box } from '../../../sim/world.ts';

const section = (key, ...lines) => `${key}:\n  ros__parameters:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const OURS = section('sidewise', 'robot.radius: 0.45');

function read(text, node) {
  const warnings = [];
  const values = readParamsFile(scratchFile('p.yaml', text), node, (warning) => warnings.push(warning));
  return { ...checkParameters(values), warnings };
}

// Each gives the same in rclpy on Jazzy.
test.each([
  ['a section in two parts', OURS + section('sidewise', 'robot.height: 1.0')],
  ['two documents', `---\n${section('sidewise', 'robot.height: 1.0')}---\n${OURS}`],
  ['a list that goes on in the first column', OURS + section('other', 'a: [1,\n2]')],
  ['braces that close in the first column', 'sidewise:\n  ros__parameters: {robot.radius: 0.45,\n  goal.rate: 5.0\n}'],
  ['a comment straight after a quote', `${OURS}    task.target: "cup"#red`],
  ['a name under a wildcard', '/**:\n  sidewise:\n    ros__parameters:\n      robot.radius: 45e-2'],
  ['a wildcard that the node’s section refines', section('/**', 'robot.radius: 0.1') + OURS],
])('%s is read as ROS reads it', (_, text) =>
  expect(read(text, '/sidewise')).toMatchObject({ 'robot.radius': 0.45, warnings: [] }),
);

test('no-break spaces, as copied from a web page, are spaces', () =>
  expect(read(OURS.replaceAll(' ', '\u00A0'))['robot.radius']).toBe(0.45));

test('a text that looks like a number keeps its digits', () =>
  expect(read(section('sidewise', 'model.name: 1.10'))['model.name']).toBe('1.10'));

test.each([
  [
    'beside ros__parameters',
    'sidewise:\n  ros__parameters:\n  robot.radius: 0.45',
    /line 3: "robot.radius" is not indented/,
  ],
  ['at the top', `${OURS}robot.height: 1.0`, /line 4: "robot.height" is not indented/],
  ['under a misspelt mark', 'sidewise:\n  ros_parameters:\n    robot.radius: 0.45', /two underscores/],
  ['beside its group', section('/**', 'robot:', 'radius: 0.45'), /line 3: nothing is indented under "robot"/],
  ['with no space after the colon', section('sidewise', 'robot.radius:0.45'), /with a space/],
  ['misspelt under the node’s own name', section('sidewise', 'wheel_radius: 0.1'), /no parameter "wheel_radius"/],
])('a value %s is refused', (_, text, cause) => expect(() => read(text)).toThrow(cause));

test.each([
  ['robot.hieght: 1.0', 'robot.height'],
  ['robot: {raduis: 0.45}', 'robot.radius'],
  ['robot_radius: 0.45', 'robot.radius'],
  ['Robot.Radius: 0.45', 'robot.radius'],
  ['robot.radius_metres: 0.45', 'robot.radius'],
  ['frame.base: base_footprint', 'frames.base'],
  ['side.rule: keep right', 'side.rules'],
])('the near miss "%s" under a wildcard is refused', (line, meant) =>
  expect(() => read(section('/**', line))).toThrow(new RegExp(`line 3.*did you mean ${meant}`)),
);

test.each([
  [
    'other nodes’ names under a wildcard',
    section('/**', 'wheel_separation: 0.4', 'spare:') + OURS,
    /has no wheel_separation, spare/,
  ],
  ['a near miss of a name that is also set', section('/**', 'robot_radius: 0.2') + OURS, /did you mean robot.radius/],
  ['a name set twice', section('sidewise', 'robot: {radius: 0.3}', 'robot.radius: 0.45'), /line 4 is used, and line 3/],
  ['a wildcard after the node’s section', OURS + section('/**', 'robot.radius: 0.3'), /line 3 is used, and line 6/],
  ['a name with no value', `${OURS}    robot.height:`, /robot.height has no value/],
  [
    'a misspelt node',
    section('/**', 'robot.radius: 0.45') + section('sidewize', 'goal.rate: 5'),
    /sidewize is not used/,
  ],
])('%s gets a warning', (_, text, warning) => {
  for (const node of ['/sidewise', undefined])
    expect(read(text, node)).toMatchObject({ 'robot.radius': 0.45, warnings: [expect.stringMatching(warning)] });
});

test('the node names a value of a file that -p displaces', () => {
  const path = scratchFile('p.yaml', OURS);
  const warnings = [];
  const given = splitArguments(['--ros-args', '--params-file', path, '-p', 'robot.radius:=0.3']);
  expect(given.overridesFor('/sidewise', (text) => warnings.push(text))).toEqual({ 'robot.radius': '0.3' });
  expect(warnings).toEqual([`robot.radius is 0.3 from -p, not 0.45 from ${path}.`]);
});

describe('on the command line', () => {
  const file = (text) => ['--params', scratchFile('p.yaml', text)];
  const FLEET = section('/a/sidewise', 'robot.radius: 0.25') + section('/b/sidewise', 'robot.radius: 0.45');
  const WIDE = expect.closeTo(-0.85, 1);

  async function ask(...words) {
    const frame = await frameFolder([box('blue box', 2, 0, [0.4, 0.4, 0.4])]);
    const task = ['--obstacle', 'id:1', '--side', 'right', '--json'];
    const { code, stderr, messages } = await sidewise(['ask', frame, ...task, ...words]);
    return { code, stderr, y: messages[0]?.goal.position.y };
  }

  test('a file for the whole robot gives its radius, and its warnings are printed', async () =>
    expect(await ask(...file(section('/**', 'robot_name: rover') + OURS))).toEqual({
      code: 0,
      stderr: expect.stringMatching(/has no robot_name/),
      y: WIDE,
    }));

  test('a file for two robots needs --node', async () => {
    expect(await ask(...file(FLEET))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/\/a\/sidewise, \/b\/sidewise; say which with --node/),
    });
    expect(await ask(...file(FLEET), '--node', 'b/sidewise')).toEqual({ code: 0, stderr: '', y: WIDE });
  });

  test('a --node that the file does not name gets a warning', async () =>
    expect(await ask(...file(section('/**', 'goal.rate: 5') + FLEET), '--node', '/b')).toMatchObject({
      stderr: expect.stringMatching(/no section for \/b, so what it sets for \/a\/sidewise, \/b\/sidewise is not used/),
    }));

  test('each value that another displaces is named', async () => {
    const { stderr, y } = await ask(
      ...file(section('sidewise', 'robot.radius: 0.1', 'task.side: ""')),
      ...file(section('sidewise', 'robot.radius: 0.2')),
      ...'--set robot.radius=0.45 --set robot.kind=arm --robot arm --robot mobile'.split(' '),
    );
    expect(y).toEqual(WIDE);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringMatching(/--robot is given twice; "mobile" is used, and "arm" is not/),
      expect.stringMatching(/robot.radius is 0.2 from .*p.yaml, not 0.1 from .*p.yaml/),
      expect.stringMatching(/robot.radius is 0.45 from --set, not 0.2 from .*p.yaml/),
      expect.stringMatching(/robot.kind is mobile from --robot, not arm from --set/),
    ]);
  });

  test('a parameter that the command has no use for is named', async () =>
    expect((await ask('--set', 'frames.fixed=map')).stderr).toMatch(/does not use frames.fixed/));
});
