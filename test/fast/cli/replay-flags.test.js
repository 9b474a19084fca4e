// The flags of `replay` and `doctor`, with every depth.source.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { recordsOf, writeMcap } from '../../../sim/bags.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { readJson, scratch, scratchFile, sidewise } from '../../support/files.js';
import { box, World } from '../../../sim/world.ts';

const SHOTS = [...new World().film(0.4, () => ({ solids: [box('blue box', 2, 0)] }))];
const RECORDS = recordsOf(SHOTS);
const mcapOf = (records) => writeMcap(join(scratch(), 'a.mcap'), records);
const movedAside = (record) => ({ ...record, topic: record.topic === '/tf' ? '/odometry_tf' : record.topic });
const serverFlags = async () => ['--model', 'qwen3-vl:4b-instruct', '--set', `model.url=${(await fakeOllama()).url}`];

test('replay answers a question at the last frame, or at --at', async () => {
  const stampOf = async (...words) => {
    const { code, messages } = await sidewise([
      'replay',
      await mcapOf(RECORDS),
      '--json',
      '--question',
      'where is id:1?',
      ...words,
    ]);
    expect([code, messages]).toMatchObject([0, [{ status: 'ok', side: 'front' }]]);
    return messages[0].header.stamp.nanosec;
  };
  expect([await stampOf(), await stampOf('--at', '0.1')]).toEqual([3e8, 1e8]);
});

describe.each(['sensor', 'floor', 'none'])('with depth.source %s', (source) => {
  const twoCameras = () => mcapOf([...RECORDS, ...recordsOf(SHOTS, '/rear')].map(movedAside));
  const choice = ['--image', '/rear/color/image_raw', '--depth', '/rear/depth/image_raw', '--tf', '/odometry_tf'];
  const flags = [...choice, '--json', '--set', `depth.source=${source}`];

  test('replay takes its topics, lists objects or says why not, and saves a frame', async () => {
    const folder = join(scratch(), 'frame');
    const words = ['replay', await twoCameras(), ...flags, '--objects', '--delay', '0.1', '--save-frame', folder];
    const { code, messages, stderr } = await sidewise(words);
    const withDepth = source === 'sensor';
    expect(code).toBe(0);
    expect(messages.map(({ objects }) => objects.length)).toEqual(SHOTS.map(() => Number(withDepth)));
    expect(/--objects lists/.test(stderr)).toBe(!withDepth);
    expect(/--depth is not used/.test(stderr)).toBe(!withDepth);
    expect(readdirSync(folder).sort()).toEqual(['camera.json', 'color.png', ...(withDepth ? ['depth.png'] : [])]);
    expect(readJson(join(folder, 'camera.json')).base_from_optical.translation[2]).toBeCloseTo(0.7);
  });

  test('doctor takes its topics, and puts them into the launch line', async () => {
    const { code, messages } = await sidewise(['doctor', await twoCameras(), ...flags, ...(await serverFlags())]);
    expect(code).toBe(0);
    expect(messages.at(-1).text).toMatch(/image:=\/rear\/color\/image_raw .* tf:=\/odometry_tf/);
    expect(messages.at(-1).text).toMatch(source === 'sensor' ? 'depth:=/rear/depth' : `depth_source:=${source}`);
  });
});

test('--save-frame leaves a folder that is not empty as it was', async () => {
  const mine = scratchFile('color.png', 'mine');
  const { code, stderr } = await sidewise(['replay', await mcapOf(RECORDS), '--save-frame', dirname(mine)]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/not an empty folder/);
  expect(readdirSync(dirname(mine))).toEqual(['color.png']);
  expect(readFileSync(mine, 'utf8')).toBe('mine');
});

test('a replay whose odometry is on another topic points to --tf', async () => {
  const { stderr } = await sidewise(['replay', await mcapOf(RECORDS.map(movedAside)), '--objects']);
  expect(stderr).toMatch(/\/odometry_tf are not read.*--tf/);
});

test('doctor says which camera it took, and what its launch line leaves out', async () => {
  const copies = RECORDS.filter(({ topic }) => topic.endsWith('color/image_raw'));
  const path = await mcapOf([...RECORDS, ...copies.map((record) => ({ ...record, topic: '/camera/color/wide' }))]);
  const { stdout } = await sidewise(['doctor', path, '--set', 'depth.unit=0.0001', ...(await serverFlags())]);
  expect(stdout).toMatch('/camera/color/image_raw is used, not /camera/color/wide');
  expect(stdout).toMatch('leaves out depth.unit;');
});

test.each([
  [['--seconds', '5'], 1],
  [[], 0],
])('doctor on a bag with the flags %j warns %i times that --seconds is not used', async (flags, count) => {
  const words = ['doctor', await mcapOf(RECORDS), '--json', ...flags, ...(await serverFlags())];
  const { code, messages } = await sidewise(words);
  const warnings = messages.filter(({ level, text }) => level === 'warning' && text.includes('--seconds is not used'));
  expect(code).toBe(0);
  expect(warnings).toHaveLength(count);
});
